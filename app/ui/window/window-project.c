/* Saving the project, closing it, and its sessions. */
#include "config.h"

#include "jobs/later.h"
#include "ui/common/actions.h"
#include "ui/common/recent.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>

static void save (TsWindow *self, const char *path, bool overwrite);

static char *
dup_project_name (TsWindow *self)
{
  g_autofree char *path = ts_draft_dup_path (self->document->draft);

  return path ? g_filename_display_basename (path) : NULL;
}

static void
update_title (TsWindow *self)
{
  g_autofree char *name = dup_project_name (self);
  bool is_modified = ts_draft_is_modified (self->document->draft);
  g_autofree char *label = g_strconcat (is_modified ? "• " : "",
                                        name          ? name
                                        : is_modified ? _ ("Untitled Project")
                                                      : "",
                                        NULL);
  g_autoptr (TsSource) first =
      g_list_model_get_item (ts_file_list_get_sources (self->document->files), 0);
  const char *subject = *label || !first ? label : first->name;
  g_autofree char *title = g_strconcat (subject, *subject ? " – " : "", _ ("Tensorscope"), NULL);

  gtk_label_set_text (self->project_name, label);
  gtk_window_set_title (GTK_WINDOW (self), title);
}

static void
ask (TsWindow *self, const char *heading, const char *body, const char *destroying,
     const char *saving, GCallback on_response)
{
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG (adw_message_dialog_new (GTK_WINDOW (self), heading, body));

  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "destroy", destroying, "save",
                                    saving, NULL);
  adw_message_dialog_set_response_appearance (dialog, "destroy", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  g_signal_connect_object (dialog, "response", on_response, self, G_CONNECT_SWAPPED);
  g_set_weak_pointer (&self->question, GTK_WINDOW (dialog));
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
save_as_chosen (GtkWidget *self, const char *const *paths, gpointer closes)
{
  TS_WINDOW (self)->closes_after_saving = closes != NULL;
  save (TS_WINDOW (self), paths[0], true);
}

static void
save_as (TsWindow *self)
{
  g_autofree char *name = dup_project_name (self);
  TsChooser chooser = { TS_CHOOSE_SAVE, _ ("Save Project"), name ? name : _ ("Untitled.tscope"),
                        _ ("Projects"), (const char *[]){ "tscope", NULL } };

  ts_choose_files (GTK_WIDGET (self), &chooser, save_as_chosen,
                   self->closes_after_saving ? self : NULL, NULL);
  self->closes_after_saving = false;
}

static void
save_in_place (TsWindow *self, bool overwrite)
{
  g_autofree char *path = ts_draft_dup_path (self->document->draft);

  if (path)
    save (self, path, overwrite);
  else
    save_as (self);
}

static void
on_conflict_answered (TsWindow *self, const char *response)
{
  if (g_str_equal (response, "destroy"))
    save_in_place (self, true);
  else if (g_str_equal (response, "save"))
    save_as (self);
  else
    self->closes_after_saving = false;
}

static void
close_window (gpointer self)
{
  TS_WINDOW (self)->is_closing = true;
  gtk_window_close (self);
}

/* Not from within a dialog's answer, since the dialog would outlive its parent. */
static void
close_soon (TsWindow *self)
{
  ts_call_later (self, close_window, 0);
}

static char *
dup_caveat (TsWindow *self)
{
  const char *names = ts_workspace_get_variables (self->document->workspace)->left_out;

  return names ? g_strdup_printf (
             _ ("A project cannot hold these variables: %s. It leaves out functions that use "
                "another function’s variables, graph nodes, and lists of over a million items."),
             names)
               : NULL;
}

/* As a project is that the Flatpak was given by its real path. The file chooser grants writing. */
static bool
is_read_only (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_READ_ONLY)
         || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED);
}

static void
on_saved (gpointer owner, const GError *error)
{
  TsWindow *self = owner;

  g_autofree char *path = ts_draft_dup_path (self->document->draft);
  g_autofree char *name = dup_project_name (self);

  if (!error) {
    g_autofree char *caveat = dup_caveat (self);

    ts_recent_add (path);
    ts_messages_toast (self->document->messages, _ ("“%s” saved"), name);
    if (caveat)
      ts_messages_problem (self->document->messages, caveat);
    if (self->closes_after_saving)
      close_soon (self);
  } else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG)) {
    g_autofree char *body = g_strdup_printf (_ ("Another program has changed “%s” since it was "
                                                "opened here. Overwriting loses those changes."),
                                             name);

    ask (self, _ ("Project Changed on Disk"), body, _ ("_Overwrite"), _ ("Save _As…"),
         G_CALLBACK (on_conflict_answered));
  } else if (is_read_only (error)) {
    ts_messages_report (self->document->messages, error);
    save_as (self);
  } else {
    self->closes_after_saving = false;
    ts_messages_report (self->document->messages, error);
  }
}

static void
save (TsWindow *self, const char *path, bool overwrite)
{
  ts_document_save (self->document, path, overwrite, self, on_saved);
}

static void
on_closing_answered (TsWindow *self, const char *response)
{
  self->closes_after_saving = g_str_equal (response, "save");
  if (self->closes_after_saving)
    save_in_place (self, false);
  else if (g_str_equal (response, "destroy"))
    close_soon (self);
}

/* If closing would lose something, it asks whether to save, and closes unless the user cancels. */
static gboolean
on_close_request (TsWindow *self)
{
  if (self->is_closing)
    return FALSE;

  g_autofree char *name = dup_project_name (self);
  g_autofree char *caveat = dup_caveat (self);
  GCallback answered = G_CALLBACK (on_closing_answered);

  if (self->question && gtk_widget_get_visible (GTK_WIDGET (self->question))) {
    gtk_window_present (self->question);
  } else if (ts_draft_is_modified (self->document->draft)) {
    const char *loss = _ ("Variables, kept tensors and runs that are not saved will be lost.");
    g_autofree char *body = g_strjoin ("\n\n", loss, caveat, NULL);

    ask (self, _ ("Save Changes?"), body, _ ("_Discard"), name ? _ ("_Save") : _ ("_Save As…"),
         answered);
  } else if (ts_document_is_loaded (self->document)
             && ts_sessions_has_unsaved_view (self->document->sessions)) {
    const char *body =
        _ ("Only views and settings have changed. Save to find them as they are now.");

    ask (self, _ ("Save the Session?"), body, _ ("_Discard"), _ ("_Save"), answered);
  } else {
    return FALSE;
  }
  return TRUE;
}

static void
on_save (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  save_in_place (self, false);
}

static void
on_save_as (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  save_as (self);
}

static void
on_save_to (GSimpleAction *action, GVariant *path, gpointer self)
{
  save (self, g_variant_get_bytestring (path), false);
}

static void
update_sessions (TsWindow *self)
{
  g_autoptr (GPtrArray) names = ts_sessions_list (self->document->sessions);
  GActionMap *actions = G_ACTION_MAP (self);

  g_menu_remove_all (self->session_menu);
  for (guint i = 0; i < names->len; i++)
    ts_menu_append_text (self->session_menu, names->pdata[i], "win.session",
                         g_variant_new_string (names->pdata[i]));
  ts_set_action_state (actions, "session",
                       g_variant_new_string (ts_sessions_get_current (self->document->sessions)));
  ts_enable_action (actions, "session-delete", names->len > 1);
}

static void
on_session (GSimpleAction *action, GVariant *name, gpointer self)
{
  ts_sessions_switch (TS_WINDOW (self)->document->sessions, g_variant_get_string (name, NULL));
}

static void
name_session (GtkWidget *widget, const char *name, gpointer renames)
{
  TsDocument *document = TS_WINDOW (widget)->document;
  g_autoptr (GPtrArray) names = ts_sessions_list (document->sessions);

  if (g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
    ts_messages_toast (document->messages, _ ("There is a session named “%s” already"), name);
  else if (renames)
    ts_sessions_rename (document->sessions, name);
  else
    ts_sessions_switch (document->sessions, name);
}

static void
on_session_new (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ts_ask_name (self, _ ("New Session"), _ ("C_reate"), "", name_session, NULL, NULL);
}

static void
on_session_rename (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ts_ask_name (self, _ ("Rename Session"), _ ("_Rename"),
               ts_sessions_get_current (TS_WINDOW (self)->document->sessions), name_session, self,
               NULL);
}

static void
on_session_delete (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ts_document_delete_session (TS_WINDOW (self)->document);
}

void
ts_window_init_project (TsWindow *self)
{
  static const GActionEntry actions[] = {
    { "save", on_save },
    { "save-as", on_save_as },
    { "save-to", on_save_to, "ay" },
    { "session", NULL, "s", "''", on_session },
    { "session-new", on_session_new },
    { "session-rename", on_session_rename },
    { "session-delete", on_session_delete },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (self->document->draft, "modified-changed", G_CALLBACK (update_title),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "entries-changed", G_CALLBACK (update_title), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document->sessions, "changed", G_CALLBACK (update_sessions), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "close-request", G_CALLBACK (on_close_request), NULL);
  update_title (self);
  update_sessions (self);
}
