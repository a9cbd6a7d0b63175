/* Commands on a tensor or a file. Each takes an id, or "" for the selected tensor. */
#include "config.h"

#include "document/export.h"
#include "ui/common/actions.h"
#include "ui/explore/compare-dialog.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>

static TsEntry *
find_entry (TsWindow *self, GVariant *target)
{
  const char *id = g_variant_get_string (target, NULL);

  return *id ? ts_document_find_entry (self->document, id)
             : ts_document_get_selected (self->document);
}

static TsSource *
find_source (TsWindow *self, GVariant *target)
{
  return ts_file_list_find (self->document->files, g_variant_get_string (target, NULL));
}

/* A file's tensors or one tensor, as a list that may be empty. */
static GListModel *
list_entries (TsWindow *self, GVariant *target)
{
  TsSource *source = find_source (self, target);
  GListStore *list = source ? g_object_ref (source->entries) : g_list_store_new (TS_TYPE_ENTRY);

  if (!source && find_entry (self, target))
    g_list_store_append (list, find_entry (self, target));
  return G_LIST_MODEL (list);
}

static void
on_compare (GSimpleAction *action, GVariant *pair, gpointer self)
{
  const char *a, *b;

  g_variant_get (pair, "(&s&s)", &a, &b);
  ts_explore_page_compare (TS_WINDOW (self)->explore, a, b);
  ts_window_show_page (self, "explore");
}

static void
on_compare_with (GSimpleAction *action, GVariant *target, gpointer self)
{
  TsDocument *document = TS_WINDOW (self)->document;
  TsEntry *entry = find_entry (self, target);

  if (g_list_model_get_n_items (ts_document_get_entries (document)) < 2)
    ts_window_toast (self, _ ("Comparing takes two tensors"), _ ("_Open…"), "win.open", NULL);
  else
    ts_compare_dialog_show (self, document,
                            entry ? ts_entry_get_id (entry) : g_variant_get_string (target, NULL));
}

static void
on_insert (GSimpleAction *action, GVariant *target, gpointer self)
{
  TsEntry *entry = find_entry (self, target);
  const char *name = entry ? ts_document_get_name_of (TS_WINDOW (self)->document, entry) : NULL;

  if (name)
    ts_window_type_in_console (self, name);
  else if (entry)
    ts_messages_toast (TS_WINDOW (self)->document->messages,
                       _ ("Other tensors have taken this one’s names"));
}

static void
on_graph (GSimpleAction *action, GVariant *target, gpointer self)
{
  TsEntry *entry = find_entry (self, target);

  if (entry && ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE) {
    ts_document_select (TS_WINDOW (self)->document, entry);
    ts_window_build_pages (self);
    ts_graph_page_show_variable (TS_WINDOW (self)->graph, ts_entry_get_name (entry));
    ts_window_show_page (self, "graph");
  }
}

static void
on_keep (GSimpleAction *action, GVariant *target, gpointer self)
{
  g_autoptr (GListModel) entries = list_entries (self, target);

  ts_saved_list_keep (TS_WINDOW (self)->document->saved, entries);
}

static void
export_to (GtkWidget *self, const char *const *paths, gpointer entries)
{
  ts_document_export (TS_WINDOW (self)->document, entries, paths[0]);
}

static void
on_export (GSimpleAction *action, GVariant *target, gpointer self)
{
  g_autoptr (GListModel) entries = list_entries (self, target);
  g_autoptr (TsEntry) first = g_list_model_get_item (entries, 0);

  if (!first)
    return;

  g_auto (GStrv) extensions = ts_list_extensions (true);
  g_autofree char *name = g_list_model_get_n_items (entries) > 1
                              ? g_strdup ("tensors.npz")
                              : g_strconcat (ts_entry_get_name (first), ".npy", NULL);
  TsChooser chooser = { TS_CHOOSE_SAVE, _ ("Export Tensor"), g_strdelimit (name, "/", '_'),
                        _ ("Tensors"), (const char *const *) extensions };
  ts_choose_files (self, &chooser, export_to, g_steal_pointer (&entries), g_object_unref);
}

static void
rename_to (GtkWidget *self, const char *name, gpointer entry)
{
  ts_document_rename (TS_WINDOW (self)->document, entry, name);
}

static void
on_rename (GSimpleAction *action, GVariant *target, gpointer self)
{
  TsEntry *entry = find_entry (self, target);

  if (entry && ts_document_can_edit (entry))
    ts_ask_name (self, _ ("Rename Tensor"), _ ("_Rename"), ts_entry_get_name (entry), rename_to,
                 g_object_ref (entry), g_object_unref);
}

static void
on_delete (GSimpleAction *action, GVariant *target, gpointer self)
{
  TsEntry *entry = find_entry (self, target);

  if (entry && ts_document_can_edit (entry))
    ts_document_delete (TS_WINDOW (self)->document, entry);
}

static void
on_undo (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ts_document_undo (TS_WINDOW (self)->document);
}

static void
relocate_to (GtkWidget *self, const char *const *paths, gpointer source)
{
  ts_file_list_relocate (TS_WINDOW (self)->document->files, source, paths[0]);
}

static void
on_locate (GSimpleAction *action, GVariant *target, gpointer self)
{
  TsSource *source = find_source (self, target);
  g_autofree char *title = source ? g_strdup_printf (_ ("Locate “%s”"), source->name) : NULL;

  if (source)
    ts_choose_files (self,
                     &(TsChooser){ ts_source_is_stack (source) || ts_source_is_folder (source)
                                       ? TS_CHOOSE_FOLDER
                                       : TS_CHOOSE_ONE,
                                   title },
                     relocate_to, g_object_ref (source), g_object_unref);
}

static void
on_explain (GSimpleAction *action, GVariant *target, gpointer self)
{
  TsSource *source = find_source (self, target);

  if (source && source->problem) {
    ts_messages_problem (TS_WINDOW (self)->document->messages, source->problem);
    ts_window_toast (self, _ ("Has the file moved?"), _ ("_Locate…"), "win.file-locate", target);
  }
}

static void
on_attributes (GSimpleAction *action, GVariant *target, gpointer self)
{
  if (find_source (self, target)) {
    ts_explore_page_show_file (TS_WINDOW (self)->explore, g_variant_get_string (target, NULL));
    ts_window_show_page (self, "explore");
  }
}

static void
on_overview (GSimpleAction *action, GVariant *target, gpointer self)
{
  if (find_source (self, target)) {
    ts_explore_page_show_overview (TS_WINDOW (self)->explore, g_variant_get_string (target, NULL));
    ts_window_show_page (self, "explore");
  }
}

static void
on_stack (GSimpleAction *action, GVariant *target, gpointer self)
{
  if (find_source (self, target))
    g_action_group_activate_action (self, "open-stack",
                                    g_variant_new_bytestring (find_source (self, target)->path));
}

static void
on_close_file (GSimpleAction *action, GVariant *target, gpointer self)
{
  if (find_source (self, target))
    ts_file_list_close (TS_WINDOW (self)->document->files, find_source (self, target));
}

static void
on_select (GSimpleAction *action, GVariant *target, gpointer self)
{
  if (find_entry (self, target))
    ts_document_select (TS_WINDOW (self)->document, find_entry (self, target));
}

static void
update_actions (TsWindow *self)
{
  static const char *const names[] = { "tensor-compare", "tensor-keep", "tensor-export" };

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    ts_enable_action (self, names[i],
                      g_list_model_get_n_items (ts_document_get_entries (self->document)) > 0);
}

void
ts_window_init_tensors (TsWindow *self)
{
  static const GActionEntry actions[] = {
    { "compare", on_compare, "(ss)" },          { "tensor-select", on_select, "s" },
    { "tensor-compare", on_compare_with, "s" }, { "tensor-insert", on_insert, "s" },
    { "tensor-graph", on_graph, "s" },          { "tensor-keep", on_keep, "s" },
    { "tensor-export", on_export, "s" },        { "tensor-rename", on_rename, "s" },
    { "tensor-delete", on_delete, "s" },        { "undo", on_undo },
    { "file-locate", on_locate, "s" },          { "file-explain", on_explain, "s" },
    { "file-attributes", on_attributes, "s" },  { "file-stack", on_stack, "s" },
    { "file-overview", on_overview, "s" },      { "file-close", on_close_file, "s" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (self->document, "entries-changed", G_CALLBACK (update_actions), self,
                           G_CONNECT_SWAPPED);
  update_actions (self);
}
