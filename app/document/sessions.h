/* Sessions: named sets of the pages' states. There is always one. Main thread only.
 *
 * Signals:
 *   "changed"        one came, went or was renamed, or another is the present one
 *   "save-state"     each page should now call ts_sessions_set_state()
 *   "restore-state"  a project or session was opened; each page reads ts_sessions_get_state() */
#pragma once

#include "common/state.h"
#include "document/draft.h"

#define TS_TYPE_SESSIONS (ts_sessions_get_type ())
G_DECLARE_FINAL_TYPE (TsSessions, ts_sessions, TS, SESSIONS, GObject)

TsSessions *ts_sessions_new (TsDraft *draft);

/* A page's part of the present session, under a name of its own. What is read may come from a
 * stranger's file, or be NULL. Setting takes the object. */
JsonObject *ts_sessions_get_state (TsSessions *self, const char *page);
void ts_sessions_set_state (TsSessions *self, const char *page, JsonObject *state);

const char *ts_sessions_get_current (TsSessions *self);
GPtrArray *ts_sessions_list (TsSessions *self); /* the strings are lent */

/* Whether what is on screen differs from the session in the project's file. Looking around does not
 * make a project modified, so closing asks this as well. */
bool ts_sessions_has_unsaved_view (TsSessions *self);

/* Turns to the session of that name. A new one starts as a copy of the present one. */
void ts_sessions_switch (TsSessions *self, const char *name);

/* Both apply to the present session. The name must be free. Deleting gives the session, or NULL if
 * it is the last and stays. */
void ts_sessions_rename (TsSessions *self, const char *name);
JsonObject *ts_sessions_delete (TsSessions *self);

/* Brings back a deleted session and turns to it. False if its name has been taken. */
bool ts_sessions_restore (TsSessions *self, const char *name, JsonObject *session);

/* A project's sessions, as they are read on another thread. */
typedef struct {
  JsonObject *by_name;
  char *current;
  char *unreadable; /* the name of one that starts afresh, or NULL */
} TsStoredSessions;

bool ts_stored_sessions_read (TsStoredSessions *stored, TsProject *project, GError **error);
void ts_stored_sessions_clear (TsStoredSessions *stored);

/* Replaces all sessions, and emits "restore-state". */
void ts_sessions_adopt (TsSessions *self, const TsStoredSessions *stored);

/* Asks the pages for their states first. */
TsSnapshot ts_sessions_snapshot (TsSessions *self);
