/* The names of files. */
#include "formats/file-private.h"

char *
ts_path_dup_extension (const char *path)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && strchr (dot, '/') == NULL ? g_ascii_strdown (dot + 1, -1) : g_strdup ("");
}

/* Symbolic links are followed: the caches of model hubs are made of them. */
char *
ts_path_resolve (const char *folder, const char *name, GError **error)
{
  g_autofree char *base = g_canonicalize_filename (folder, NULL);
  g_autofree char *path = g_canonicalize_filename (name, base);
  size_t length = strcmp (base, "/") == 0 ? 0 : strlen (base);

  if (strncmp (path, base, length) == 0 && path[length] == '/')
    return g_steal_pointer (&path);
  ts_format_error (error, "it refers to %s, which lies outside its folder and is not followed",
                   name);
  return NULL;
}
