/* Renaming and deleting tensors, and undoing that or the deletion of a session. */
#include "config.h"

#include "document/document.h"

#include <glib/gi18n.h>

/* A tensor moves between two names. A deleted one has, in place of a name, a ticket. */
typedef struct {
  TsEntryKind kind;
  char *from, *to;
  int64_t ticket;
  bool is_undo;
  TsProject *project; /* while a saved tensor moves */
  GPtrArray *saved;
  JsonObject *session; /* in place of a tensor: a deleted session, to come back as `to` */
} Edit;

static void
free_edit (gpointer data)
{
  Edit *edit = data;

  g_free (edit->from);
  g_free (edit->to);
  g_clear_pointer (&edit->project, ts_project_unref);
  g_clear_pointer (&edit->session, json_object_unref);
  g_clear_pointer (&edit->saved, g_ptr_array_unref);
  g_free (edit);
}

static bool
edit_saved (gpointer data, const TsMonitor *monitor, GError **error)
{
  Edit *edit = data;
  TsProject *project = edit->project;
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
edit_variable (TsInterpreter *interpreter, gpointer data, GError **error)
{
  Edit *edit = data;
  g_autofree char *ticket = g_strdup_printf ("%" G_GINT64_FORMAT, edit->ticket);

  return ts_interpreter_rename_variable (interpreter, edit->from ? edit->from : ticket,
                                         edit->to ? edit->to : ticket, error);
}

static void
push_undo (TsDocument *self, Edit edit)
{
  if (!self->undo_stack)
    self->undo_stack = g_ptr_array_new_with_free_func (free_edit);
  g_ptr_array_add (self->undo_stack, g_memdup2 (&edit, sizeof edit));
}

/* `inverse` leads from what is now to what was. */
static void
offer_undo (TsDocument *self, Edit inverse)
{
  g_autofree char *text =
      inverse.from ? g_strdup_printf (_ ("“%s” renamed to “%s”"), inverse.to, inverse.from)
                   : g_strdup_printf (_ ("“%s” deleted"), inverse.to);

  push_undo (self, inverse);
  ts_messages_offer_undo (self->messages, text, "win.undo");
}

static void
finish_edit (gpointer owner, gpointer data, const GError *error)
{
  TsDocument *self = owner;
  Edit *edit = data;

  /* It can be tried again once the name is free. */
  if (error && edit->is_undo)
    push_undo (
        self, (Edit){ edit->kind, g_strdup (edit->from), g_strdup (edit->to), edit->ticket, true });
  ts_messages_report (self->messages, error);
  if (error)
    return;
  if (edit->saved)
    ts_saved_list_set (self->saved, edit->saved);
  ts_draft_mark_modified (self->draft);
  if (edit->to) {
    g_autofree char *id = g_strconcat (edit->saved ? "saved:" : "variable:", edit->to, NULL);

    ts_document_select_id (self, id);
  }
  if (edit->is_undo)
    ts_messages_toast (self->messages, _ ("“%s” is back"), edit->to);
  else
    offer_undo (
        self, (Edit){ edit->kind, g_strdup (edit->to), g_strdup (edit->from), edit->ticket, true });
}

static void
start_edit (TsDocument *self, Edit *edit)
{
  static const TsJobKind saved = { edit_saved, finish_edit, free_edit };
  static const TsWorkspaceJob variable = { edit_variable, finish_edit, free_edit };

  if (edit->kind == TS_ENTRY_SAVED) {
    edit->project = ts_project_ref (ts_draft_get_project (self->draft));
    ts_jobs_start (self->jobs, TS_LANE_PROJECT, &saved, self, edit, NULL);
  } else {
    ts_workspace_start (self->workspace, &variable, self, edit, NULL);
  }
}

static void
move_entry (TsDocument *self, TsEntry *entry, const char *to)
{
  static int64_t next_ticket;
  Edit edit = { ts_entry_get_kind (entry), g_strdup (ts_entry_get_name (entry)), g_strdup (to),
                next_ticket++ };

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
    ts_messages_problem (
        self->messages,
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
ts_document_delete_session (TsDocument *self)
{
  g_autofree char *name = g_strdup (ts_sessions_get_current (self->sessions));
  JsonObject *session = ts_sessions_delete (self->sessions);

  if (session)
    offer_undo (self, (Edit){ .to = g_steal_pointer (&name), .session = session });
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
  } else if (ts_sessions_restore (self->sessions, edit->to, edit->session)) {
    ts_messages_toast (self->messages, _ ("“%s” is back"), edit->to);
    g_ptr_array_remove_index (self->undo_stack, last);
  } else {
    ts_messages_toast (self->messages, _ ("There is a session named “%s” already"), edit->to);
  }
}
