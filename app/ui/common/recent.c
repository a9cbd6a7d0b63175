#include "ui/common/recent.h"

#define APPLICATION "tensorscope"

void
ts_recent_add (const char *path)
{
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);
  g_autofree char *type = g_content_type_guess (path, NULL, 0, NULL);
  GtkRecentData data = { .mime_type = type,
                         .app_name = APPLICATION,
                         .app_exec = APPLICATION " %f" };

  if (uri)
    gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri, &data);
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

GStrv
ts_recent_list (guint limit)
{
  g_autolist (GtkRecentInfo) items =
      g_list_sort (gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), compare_ages);
  GStrv paths = g_new0 (char *, limit + 1);
  guint n = 0;

  for (GList *item = items; item && n < limit; item = item->next)
    if (gtk_recent_info_has_application (item->data, APPLICATION)
        && (paths[n] = g_filename_from_uri (gtk_recent_info_get_uri (item->data), NULL, NULL)))
      n++;
  return paths;
}
