/* Named sessions, and the pages' states in them. */
#include "config.h"

#include "document-private.h"
#include "state.h"

#include <glib/gi18n.h>

static JsonObject *
get_current (TsDocument *self)
{
  if (!ts_state_get_object (self->sessions, self->session))
    json_object_set_object_member (self->sessions, self->session, json_object_new ());
  return json_object_get_object_member (self->sessions, self->session);
}

JsonObject *
ts_document_get_state (TsDocument *self, const char *page)
{
  return ts_state_get_object (get_current (self), page);
}

void
ts_document_set_state (TsDocument *self, const char *page, JsonObject *state)
{
  json_object_set_object_member (get_current (self), page, state);
}

const char *
ts_document_get_session (TsDocument *self)
{
  return self->session;
}

GPtrArray *
ts_document_list_sessions (TsDocument *self)
{
  g_autoptr (GList) members = json_object_get_members (self->sessions);
  GPtrArray *names = g_ptr_array_new ();

  for (GList *member = members; member; member = member->next)
    g_ptr_array_add (names, member->data);
  return names;
}

static void
set_current (TsDocument *self, const char *name)
{
  char *copy = g_strdup (name);

  g_free (self->session);
  self->session = copy;
  get_current (self);
  g_signal_emit_by_name (self, "sessions-changed");
}

static void
enter_or_first (TsDocument *self, const char *name)
{
  g_autoptr (GList) names = json_object_get_members (self->sessions);

  if (!name || !json_object_has_member (self->sessions, name))
    name = names ? names->data : C_ ("session", "Main");
  set_current (self, name);
  if (self->project)
    g_signal_emit_by_name (self, "restore-state");
}

void
ts_document_set_sessions (TsDocument *self, JsonObject *sessions, const char *current)
{
  json_object_unref (self->sessions);
  self->sessions = sessions;

  g_autofree char *text = ts_state_get_object (sessions, current)
                              ? ts_state_to_string (ts_state_get_object (sessions, current))
                              : NULL;
  ts_document_note_session_saved (self, text);
  enter_or_first (self, current);
}

void
ts_document_note_session_saved (TsDocument *self, const char *json)
{
  g_clear_pointer (&self->saved_session, json_object_unref);
  self->saved_session = ts_state_parse (json);
}

bool
ts_document_has_unsaved_view (TsDocument *self)
{
  if (!self->saved_session || !ts_document_is_loaded (self))
    return false;
  g_signal_emit_by_name (self, "save-state");

  /* As text, a whole number is the same whether it was a double or not. */
  g_autofree char *text = ts_state_to_string (get_current (self));
  g_autoptr (JsonObject) now = ts_state_parse (text);
  g_autoptr (GList) pages = json_object_get_members (self->saved_session);

  /* The place in a graph does not count, since the graph itself is not saved. */
  for (GList *page = pages; now && page; page = page->next)
    if (!g_str_equal (page->data, "graph") && json_object_has_member (now, page->data)
        && !json_node_equal (json_object_get_member (now, page->data),
                             json_object_get_member (self->saved_session, page->data)))
      return true;
  return false;
}

void
ts_document_switch_session (TsDocument *self, const char *name)
{
  if (g_str_equal (name, self->session))
    return;
  g_signal_emit_by_name (self, "save-state");
  if (json_object_has_member (self->sessions, name)) {
    enter_or_first (self, name);
  } else {
    g_autofree char *text = ts_state_to_string (get_current (self));

    json_object_set_object_member (self->sessions, name, ts_state_parse (text));
    set_current (self, name);
  }
  ts_document_mark_modified (self);
}

void
ts_document_rename_session (TsDocument *self, const char *name)
{
  if (json_object_has_member (self->sessions, name))
    return;
  json_object_set_object_member (self->sessions, name, json_object_ref (get_current (self)));
  json_object_remove_member (self->sessions, self->session);
  set_current (self, name);
  ts_document_mark_modified (self);
}

void
ts_document_delete_session (TsDocument *self)
{
  if (json_object_get_size (self->sessions) < 2)
    return;
  g_signal_emit_by_name (self, "save-state");
  ts_document_offer_session_undo (self, self->session, get_current (self));
  json_object_remove_member (self->sessions, self->session);
  enter_or_first (self, NULL);
  ts_document_mark_modified (self);
}

bool
ts_document_restore_session (TsDocument *self, const char *name, JsonObject *session)
{
  if (json_object_has_member (self->sessions, name))
    return false;
  json_object_set_object_member (self->sessions, name, json_object_ref (session));
  ts_document_switch_session (self, name);
  return true;
}
