#include "config.h"

#include "document/export.h"

#include <glib/gi18n.h>

typedef struct {
  TsEntry *first;
  GPtrArray *members; /* if it is of a file */
  guint n_left_out;
  char *path;
} Export;

TsSaveMode
ts_choose_export_mode (const char *path)
{
  return g_regex_match_simple ("\\.tiff?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0)
             ? TS_SAVE_EXACT
             : TS_SAVE_PLAIN;
}

static bool
write_export (gpointer data, const TsMonitor *monitor, GError **error)
{
  Export *export = data;
  TsSaveMode mode = ts_choose_export_mode (export->path);
  const char *name = ts_entry_get_name (export->first);

  if (export->members->len > 0)
    return ts_save_members (export->path, mode, ts_entry_get_file (export->first),
                            (const TsMember **) export->members->pdata, export->members->len,
                            monitor, error);

  g_autoptr (TsArray) array = ts_entry_read_array (export->first, monitor, error);
  return array && ts_save_arrays_as (export->path, mode, &name, &array, 1, monitor, error);
}

static void
finish_export (gpointer document, gpointer data, const GError *error)
{
  Export *export = data;
  TsMessages *messages = TS_DOCUMENT (document)->messages;
  g_autofree char *name = g_filename_display_basename (export->path);

  ts_messages_report (messages, error);
  if (!error && export->n_left_out > 0)
    ts_messages_toast (messages,
                       ngettext ("Exported to “%s”, without %u tensor that cannot be read",
                                 "Exported to “%s”, without %u tensors that cannot be read",
                                 export->n_left_out),
                       name, export->n_left_out);
  else if (!error)
    ts_messages_toast (messages, _ ("Exported to “%s”"), name);
}

static void
free_export (gpointer data)
{
  Export *export = data;

  g_object_unref (export->first);
  g_ptr_array_unref (export->members);
  g_free (export->path);
  g_free (export);
}

void
ts_document_export (TsDocument *self, GListModel *entries, const char *path)
{
  static const TsJobKind kind = { write_export, finish_export, free_export };
  Export export = { g_list_model_get_item (entries, 0) };

  if (!export.first)
    return;
  export.members = g_ptr_array_new ();
  export.path = g_strdup (path);
  for (guint i = 0; i < g_list_model_get_n_items (entries); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);
    const TsMember *member = ts_entry_get_member (entry);

    if (member && member->problem)
      export.n_left_out++;
    else if (member)
      g_ptr_array_add (export.members, (gpointer) member);
  }
  ts_jobs_start (self->jobs, TS_LANE_FILES, &kind, self, g_memdup2 (&export, sizeof export),
                 _ ("Exporting"));
}
