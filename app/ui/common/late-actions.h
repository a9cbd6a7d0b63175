/* Actions whose widgets are built on first need. To a key, a button or a client on D-Bus they are
 * always there: asking for one, or for the list, has them added first. Main thread only. */
#pragma once

#include <gio/gio.h>

/* `name` is the action that was asked for and is not there, or NULL for the list. */
typedef void (*TsAddActionsFunc) (gpointer owner, const char *name);

/* For G_IMPLEMENT_INTERFACE in a final type whose parent is a GActionGroup and a GActionMap. */
void ts_late_actions_interface_init (GActionGroupInterface *interface);

#define TS_TYPE_LATE_ACTIONS (ts_late_actions_get_type ())
G_DECLARE_FINAL_TYPE (TsLateActions, ts_late_actions, TS, LATE_ACTIONS, GSimpleActionGroup)

/* `group` has that interface. Nothing is called once `owner` has been disposed. */
void ts_late_actions_set_source (gpointer group, TsAddActionsFunc add, gpointer owner);
