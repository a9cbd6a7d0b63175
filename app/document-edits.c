/* Keeping, renaming and deleting tensors, and undoing that or the deletion of a session. */
#include "config.h"

#include "document-private.h"

#include <glib/gi18n.h>

/* A tensor moves between two names. A deleted one has, in place of a name, a ticket. */
typedef struct {
  TsDocument *document;
  TsEntryKind kind;
  char *from, *to;
  int64_t ticket;
  bool is_undo;
  GPtrArray *saved;
  JsonObject *session; /* in place of a tensor: a deleted session, to come back as `to` */
} Edit;

typedef struct {
  TsDocument *document;
  GPtrArray *entries;
  GPtrArray *names;
  GPtrArray *saved;
} Keeping;

void
ts_document_set_saved (TsDocument *self, GPtrArray *infos)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < infos->len; i++) {
    g_autoptr (TsEntry) entry = ts_entry_new_saved (self->project, infos->pdata[i]);
    TsEntry *old = ts_document_find_entry (self, ts_entry_get_id (entry));

    g_ptr_array_add (entries, g_object_ref (old ? old : entry));
  }
  ts_list_store_update (self->saved, entries, NULL);
  ts_document_update_entries (self);
}

static bool
keep_each (Keeping *keeping, GHashTable *taken, const TsMonitor *monitor, GError **error)
{
  for (guint i = 0; i < keeping->entries->len; i++) {
    const char *wanted = ts_entry_get_name (keeping->entries->pdata[i]);
    g_autofree char *name = g_strdup (wanted);

    for (int n = 2; g_hash_table_contains (taken, name); n++) {
      g_free (name);
      name = g_strdup_printf ("%s_%d", wanted, n);
    }

    g_autoptr (TsTensor) tensor =
        ts_entry_read_tensor (keeping->entries->pdata[i], monitor->cancellable, error);
    if (!tensor
        || !ts_project_put_tensor (keeping->document->project, TS_SHELF_SAVED, name, tensor,
                                   monitor->cancellable, error))
      return false;
    g_hash_table_add (taken, name);
    g_ptr_array_add (keeping->names, g_steal_pointer (&name));
    monitor->report ((i + 1.0) / keeping->entries->len, monitor->data);
  }
  return ts_check_mapped_tensors (error);
}

static bool
keep (gpointer data, const TsMonitor *monitor, GError **error)
{
  Keeping *keeping = data;
  TsProject *project = keeping->document->project;
  g_autoptr (GPtrArray) before = ts_project_list_tensors (project, TS_SHELF_SAVED, error);
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);

  if (!before)
    return false;
  for (guint i = 0; i < before->len; i++)
    g_hash_table_add (taken, ((TsStoredInfo *) before->pdata[i])->name);

  bool done = keep_each (keeping, taken, monitor, error);
  keeping->saved = ts_project_list_tensors (project, TS_SHELF_SAVED, done ? error : NULL);
  return done && keeping->saved;
}

static void
finish_keeping (gpointer data, const GError *error)
{
  Keeping *keeping = data;
  TsDocument *self = keeping->document;
  guint n = keeping->names->len;

  ts_document_report (self, error);
  if (n == 0 || !keeping->saved)
    return;
  ts_document_set_saved (self, keeping->saved);
  ts_document_mark_modified (self);
  if (n == 1)
    ts_document_toast (self, _ ("Kept in the project as “%s”"), (char *) keeping->names->pdata[0]);
  else
    ts_document_toast (
        self, ngettext ("%u tensor kept in the project", "%u tensors kept in the project", n), n);
}

static void
free_keeping (gpointer data)
{
  Keeping *keeping = data;

  g_ptr_array_unref (keeping->entries);
  g_ptr_array_unref (keeping->names);
  g_clear_pointer (&keeping->saved, g_ptr_array_unref);
  g_free (keeping);
}

void
ts_document_keep (TsDocument *self, GListModel *entries)
{
  static const TsJobKind kind = { TS_LANE_PROJECT, keep, finish_keeping, free_keeping };

  if (!self->project)
    return;

  Keeping keeping = { self, g_ptr_array_new_with_free_func (g_object_unref),
                      g_ptr_array_new_with_free_func (g_free) };
  for (guint i = 0; i < g_list_model_get_n_items (entries); i++)
    g_ptr_array_add (keeping.entries, g_list_model_get_item (entries, i));
  ts_jobs_start (self->jobs, &kind, self, g_memdup2 (&keeping, sizeof keeping),
                 _ ("Copying into the project"), NULL);
}

static void
free_edit (gpointer data)
{
  Edit *edit = data;

  g_free (edit->from);
  g_free (edit->to);
  g_clear_pointer (&edit->session, json_object_unref);
  g_clear_pointer (&edit->saved, g_ptr_array_unref);
  g_free (edit);
}

static bool
edit_saved (gpointer data, const TsMonitor *monitor, GError **error)
{
  Edit *edit = data;
  TsProject *project = edit->document->project;
  bool done;

  if (!edit->to)
    done = ts_project_delete_tensor (project, TS_SHELF_SAVED, edit->from, &edit->ticket, error);
  else if (!edit->from)
    done = ts_project_restore_tensor (project, TS_SHELF_SAVED, edit->to, edit->ticket, error);
  else
    done = ts_project_rename_tensor (project, TS_SHELF_SAVED, edit->from, edit->to, error);
  return done && (edit->saved = ts_project_list_tensors (project, TS_SHELF_SAVED, error));
}

static bool
edit_variable (TsKernel *kernel, gpointer data, GError **error)
{
  Edit *edit = data;
  g_autofree char *ticket = g_strdup_printf ("%" G_GINT64_FORMAT, edit->ticket);

  return ts_kernel_rename_variable (kernel, edit->from ? edit->from : ticket,
                                    edit->to ? edit->to : ticket, error);
}

/* `inverse` leads from what is now to what was. */
static void
offer_undo (TsDocument *self, Edit inverse)
{
  g_autofree char *text =
      inverse.from ? g_strdup_printf (_ ("“%s” renamed to “%s”"), inverse.to, inverse.from)
                   : g_strdup_printf (_ ("“%s” deleted"), inverse.to);

  if (!self->undo_stack)
    self->undo_stack = g_ptr_array_new_with_free_func (free_edit);
  g_ptr_array_add (self->undo_stack, g_memdup2 (&inverse, sizeof inverse));
  g_signal_emit_by_name (self, "undoable", text);
}

void
ts_document_offer_session_undo (TsDocument *self, const char *name, JsonObject *session)
{
  offer_undo (self, (Edit){ self, .to = g_strdup (name), .session = json_object_ref (session) });
}

static void
finish_edit (TsDocument *self, gpointer data, const GError *error)
{
  Edit *edit = data;

  if (error && edit->is_undo) {
    /* It can be tried again once the name is free. */
    g_ptr_array_add (self->undo_stack, g_memdup2 (edit, sizeof *edit));
    *edit = (Edit){ 0 };
  }
  ts_document_report (self, error);
  if (error)
    return;
  if (edit->saved)
    ts_document_set_saved (self, edit->saved);
  ts_document_mark_modified (self);
  if (edit->to) {
    g_autofree char *id = g_strconcat (edit->saved ? "saved:" : "variable:", edit->to, NULL);

    ts_document_select_id (self, id);
  }
  if (edit->is_undo)
    ts_document_toast (self, _ ("“%s” is back"), edit->to);
  else
    offer_undo (self, (Edit){ self, edit->kind, g_strdup (edit->to), g_strdup (edit->from),
                              edit->ticket, true });
}

static void
finish_saved_edit (gpointer data, const GError *error)
{
  finish_edit (((Edit *) data)->document, data, error);
}

static void
start_edit (TsDocument *self, Edit *edit)
{
  static const TsJobKind saved = { TS_LANE_PROJECT, edit_saved, finish_saved_edit, free_edit };
  static const TsKernelJob variable = { edit_variable, finish_edit, free_edit };

  if (edit->kind == TS_ENTRY_SAVED)
    ts_jobs_start (self->jobs, &saved, self, edit, NULL, NULL);
  else
    ts_document_use_kernel (self, &variable, edit, NULL, NULL);
}

static void
move_entry (TsDocument *self, TsEntry *entry, const char *to)
{
  static int64_t next_ticket;
  Edit edit = { self, ts_entry_get_kind (entry), g_strdup (ts_entry_get_name (entry)),
                g_strdup (to), next_ticket++ };

  start_edit (self, g_memdup2 (&edit, sizeof edit));
}

bool
ts_document_can_edit (TsEntry *entry)
{
  return ts_entry_get_kind (entry) == TS_ENTRY_SAVED
         || (ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE
             && !strchr (ts_entry_get_name (entry), '['));
}

void
ts_document_rename (TsDocument *self, TsEntry *entry, const char *name)
{
  if (ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE && !ts_syntax_is_name (name))
    g_signal_emit_by_name (
        self, "problem",
        _ ("A variable’s name has only letters, digits and “_”, and does not start with a digit"));
  else if (!g_str_equal (name, ts_entry_get_name (entry)))
    move_entry (self, entry, name);
}

void
ts_document_delete (TsDocument *self, TsEntry *entry)
{
  move_entry (self, entry, NULL);
}

void
ts_document_undo (TsDocument *self)
{
  if (!self->undo_stack || self->undo_stack->len == 0)
    return;

  guint last = self->undo_stack->len - 1;
  const Edit *edit = self->undo_stack->pdata[last];
  if (!edit->session) {
    start_edit (self, g_ptr_array_steal_index (self->undo_stack, last));
  } else if (ts_document_restore_session (self, edit->to, edit->session)) {
    ts_document_toast (self, _ ("“%s” is back"), edit->to);
    g_ptr_array_remove_index (self->undo_stack, last);
  } else {
    ts_document_toast (self, _ ("There is a session named “%s” already"), edit->to);
  }
}
