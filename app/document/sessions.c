#include "config.h"

#include "document/sessions.h"

#include "common/signals.h"

#include <glib/gi18n.h>

struct _TsSessions {
  GObject parent;
  TsDraft *draft;
  JsonObject *by_name; /* name → page → state */
  JsonObject *saved;   /* the present one as the project's file has it, or NULL */
  char *current;
};

G_DEFINE_FINAL_TYPE (TsSessions, ts_sessions, G_TYPE_OBJECT)

TsSessions *
ts_sessions_new (TsDraft *draft)
{
  TsSessions *self = g_object_new (TS_TYPE_SESSIONS, NULL);

  self->draft = draft;
  return self;
}

static JsonObject *
get_current (TsSessions *self)
{
  if (!ts_state_get_object (self->by_name, self->current))
    json_object_set_object_member (self->by_name, self->current, json_object_new ());
  return json_object_get_object_member (self->by_name, self->current);
}

JsonObject *
ts_sessions_get_state (TsSessions *self, const char *page)
{
  return ts_state_get_object (get_current (self), page);
}

void
ts_sessions_set_state (TsSessions *self, const char *page, JsonObject *state)
{
  json_object_set_object_member (get_current (self), page, state);
}

const char *
ts_sessions_get_current (TsSessions *self)
{
  return self->current;
}

GPtrArray *
ts_sessions_list (TsSessions *self)
{
  g_autoptr (GList) members = json_object_get_members (self->by_name);
  GPtrArray *names = g_ptr_array_new ();

  for (GList *member = members; member; member = member->next)
    g_ptr_array_add (names, member->data);
  return names;
}

static void
set_current (TsSessions *self, const char *name)
{
  char *copy = g_strdup (name);

  g_free (self->current);
  self->current = copy;
  get_current (self);
  g_signal_emit_by_name (self, "changed");
}

static void
enter_or_first (TsSessions *self, const char *name)
{
  g_autoptr (GList) names = json_object_get_members (self->by_name);

  if (!name || !json_object_has_member (self->by_name, name))
    name = names ? names->data : C_ ("session", "Main");
  set_current (self, name);
  if (ts_draft_get_project (self->draft))
    g_signal_emit_by_name (self, "restore-state");
}

bool
ts_sessions_has_unsaved_view (TsSessions *self)
{
  if (!self->saved)
    return false;
  g_signal_emit_by_name (self, "save-state");

  /* In a copy, a whole number is the same whether it was a double or not. */
  g_autoptr (JsonObject) now = ts_state_copy (get_current (self));
  g_autoptr (GList) pages = json_object_get_members (self->saved);

  /* The place in a graph does not count, since the graph itself is not saved. */
  for (GList *page = pages; now && page; page = page->next)
    if (!g_str_equal (page->data, "graph") && json_object_has_member (now, page->data)
        && !json_node_equal (json_object_get_member (now, page->data),
                             json_object_get_member (self->saved, page->data)))
      return true;
  return false;
}

void
ts_sessions_switch (TsSessions *self, const char *name)
{
  if (!*name || g_str_equal (name, self->current))
    return;
  g_signal_emit_by_name (self, "save-state");
  if (json_object_has_member (self->by_name, name)) {
    enter_or_first (self, name);
  } else {
    json_object_set_object_member (self->by_name, name, ts_state_copy (get_current (self)));
    set_current (self, name);
  }
  ts_draft_mark_modified (self->draft);
}

void
ts_sessions_rename (TsSessions *self, const char *name)
{
  if (json_object_has_member (self->by_name, name))
    return;
  json_object_set_object_member (self->by_name, name, json_object_ref (get_current (self)));
  json_object_remove_member (self->by_name, self->current);
  set_current (self, name);
  ts_draft_mark_modified (self->draft);
}

JsonObject *
ts_sessions_delete (TsSessions *self)
{
  if (json_object_get_size (self->by_name) < 2)
    return NULL;
  g_signal_emit_by_name (self, "save-state");

  JsonObject *session = json_object_ref (get_current (self));
  json_object_remove_member (self->by_name, self->current);
  enter_or_first (self, NULL);
  ts_draft_mark_modified (self->draft);
  return session;
}

bool
ts_sessions_restore (TsSessions *self, const char *name, JsonObject *session)
{
  if (json_object_has_member (self->by_name, name))
    return false;
  json_object_set_object_member (self->by_name, name, json_object_ref (session));
  ts_sessions_switch (self, name);
  return true;
}

bool
ts_stored_sessions_read (TsStoredSessions *stored, TsProject *project, GError **error)
{
  g_auto (GStrv) names = ts_project_list_texts (project, TS_TEXT_SESSION, error);

  stored->by_name = json_object_new ();
  for (char **name = names; name && *name; name++) {
    g_autofree char *text = ts_project_dup_text (project, TS_TEXT_SESSION, *name, NULL);
    JsonObject *session = ts_state_parse (text);

    if (!session && !stored->unreadable)
      stored->unreadable = g_strdup (*name);
    json_object_set_object_member (stored->by_name, *name, session ?: json_object_new ());
  }
  stored->current = ts_project_dup_text (project, TS_TEXT_PROPERTY, "session", NULL);
  return names != NULL;
}

void
ts_stored_sessions_clear (TsStoredSessions *stored)
{
  g_clear_pointer (&stored->by_name, json_object_unref);
  g_clear_pointer (&stored->current, g_free);
  g_clear_pointer (&stored->unreadable, g_free);
}

void
ts_sessions_adopt (TsSessions *self, const TsStoredSessions *stored)
{
  JsonObject *saved = ts_state_get_object (stored->by_name, stored->current ?: "");

  json_object_unref (self->by_name);
  self->by_name = json_object_ref (stored->by_name);
  g_clear_pointer (&self->saved, json_object_unref);
  self->saved = saved ? ts_state_copy (saved) : NULL;
  enter_or_first (self, stored->current);
}

typedef struct {
  GPtrArray *names, *texts;
  guint current;
} Texts;

static bool
write_texts (gpointer data, TsProject *project, GCancellable *cancellable, GError **error)
{
  const Texts *all = data;
  g_auto (GStrv) old = ts_project_list_texts (project, TS_TEXT_SESSION, error);

  if (!old)
    return false;
  for (guint i = 0; i < all->names->len; i++)
    if (!ts_project_put_text (project, TS_TEXT_SESSION, all->names->pdata[i], all->texts->pdata[i],
                              error))
      return false;
  for (char **name = old; *name; name++)
    if (!g_ptr_array_find_with_equal_func (all->names, *name, g_str_equal, NULL)
        && !ts_project_delete_text (project, TS_TEXT_SESSION, *name, error))
      return false;
  return ts_project_put_text (project, TS_TEXT_PROPERTY, "session", all->names->pdata[all->current],
                              error);
}

static void
note_written (gpointer part, gpointer data, bool is_saved)
{
  TsSessions *self = part;
  const Texts *all = data;

  if (!is_saved)
    return;
  g_clear_pointer (&self->saved, json_object_unref);
  self->saved = ts_state_parse (all->texts->pdata[all->current]);
}

static void
free_texts (gpointer data)
{
  g_ptr_array_unref (((Texts *) data)->names);
  g_ptr_array_unref (((Texts *) data)->texts);
  g_free (data);
}

TsSnapshot
ts_sessions_snapshot (TsSessions *self)
{
  Texts all = { g_ptr_array_new_with_free_func (g_free), g_ptr_array_new_with_free_func (g_free) };

  get_current (self);
  g_signal_emit_by_name (self, "save-state");

  g_autoptr (GList) names = json_object_get_members (self->by_name);
  for (GList *name = names; name; name = name->next) {
    if (g_str_equal (name->data, self->current))
      all.current = all.names->len;
    g_ptr_array_add (all.names, g_strdup (name->data));
    g_ptr_array_add (all.texts,
                     ts_state_to_string (ts_state_get_object (self->by_name, name->data)));
  }
  return (TsSnapshot){ self, g_memdup2 (&all, sizeof all), write_texts, note_written, free_texts };
}

static void
ts_sessions_finalize (GObject *object)
{
  TsSessions *self = TS_SESSIONS (object);

  json_object_unref (self->by_name);
  g_clear_pointer (&self->saved, json_object_unref);
  g_free (self->current);
  G_OBJECT_CLASS (ts_sessions_parent_class)->finalize (object);
}

static void
ts_sessions_class_init (TsSessionsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_sessions_finalize;
  ts_add_signals (TS_TYPE_SESSIONS, "changed", "save-state", "restore-state");
}

static void
ts_sessions_init (TsSessions *self)
{
  self->by_name = json_object_new ();
  self->current = g_strdup (C_ ("session", "Main"));
}
