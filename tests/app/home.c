#include "app/home.h"

#include <glib/gstdio.h>

void
home_init (void)
{
  g_autofree char *home = g_dir_make_tmp ("tensorscope-test-XXXXXX", NULL);

  g_setenv ("XDG_DATA_HOME", home, TRUE);
}

void
home_enter (void)
{
  g_assert_no_errno (g_mkdir_with_parents (g_get_user_data_dir (), 0700));
  g_assert_no_errno (g_chdir (g_get_user_data_dir ()));
}

static void
remove_tree (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  for (const char *name; folder && (name = g_dir_read_name (folder));) {
    g_autofree char *child = g_build_filename (path, name, NULL);

    remove_tree (child);
  }
  g_remove (path);
}

void
home_leave (void)
{
  g_assert_no_errno (g_chdir ("/"));
  remove_tree (g_get_user_data_dir ());
}
