/* The arrays that Python's tensorscope.show() hands over. They share one window. */
#include "ui/window/window-private.h"

#define MARK "shows-arrays-from-python"

static bool
is_shown_array (const char *location)
{
  g_autofree char *folder = g_path_get_dirname (location);

  return g_str_has_suffix (folder, "/tensorscope/shown");
}

static TsWindow *
find_window (GtkApplication *application)
{
  for (GList *window = gtk_application_get_windows (application); window; window = window->next)
    if (g_object_get_data (window->data, MARK) && !TS_WINDOW (window->data)->is_closing)
      return window->data;
  return ts_window_find_blank (application);
}

bool
ts_window_open_shown (GtkApplication *application, const char *const *locations)
{
  if (!locations[0] || !is_shown_array (locations[0]))
    return false;

  TsWindow *window = find_window (application);
  TsFileList *files = window->document->files;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  /* One that is open is only read again: a script's loop must not take the focus or the view. */
  for (; *locations; locations++)
    if (ts_file_list_find_path (files, *locations))
      ts_file_list_open (files, *locations, window, NULL, NULL, NULL);
    else
      g_strv_builder_add (builder, *locations);

  g_auto (GStrv) fresh = g_strv_builder_end (builder);
  g_object_set_data (G_OBJECT (window), MARK, window);
  if (fresh[0]) {
    ts_window_open (window, (const char *const *) fresh, TS_GROUP_OFFER);
    ts_window_present (window);
  }
  return true;
}
