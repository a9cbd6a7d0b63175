/* Paths that Flatpak's document portal has given out. */
#include "project/database.h"

#include <limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>

bool
ts_db_is_behind_portal (const char *path)
{
  g_autofree char *portal = g_build_filename (g_get_user_runtime_dir (), "doc", "/", NULL);
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);

  return g_str_has_prefix (absolute, portal) || g_str_has_prefix (absolute, "/run/flatpak/doc/");
}

char *
ts_path_dup_lasting (const char *path)
{
  char host[PATH_MAX + 1] = { 0 };
  struct stat shown, real;

  /* The sandbox has a /tmp and a /usr of its own, so the same name may be another file here. */
  bool is_same = ts_db_is_behind_portal (path)
                 && getxattr (path, "user.document-portal.host-path", host, PATH_MAX) > 0
                 && stat (path, &shown) == 0 && stat (host, &real) == 0
                 && shown.st_size == real.st_size && shown.st_mtime == real.st_mtime;

  return g_canonicalize_filename (is_same ? host : path, NULL);
}
