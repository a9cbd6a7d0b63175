/* What a document has to tell its user. Main thread only.
 *
 * Signals, each with a text:
 *   "toast"     news
 *   "undoable"  a change was made; a second text names the window's action that takes it back
 *   "problem"   an error, to stay in view until it is dismissed
 *   "output"    whole lines that a command or a model has printed */
#pragma once

#include <glib-object.h>

#define TS_TYPE_MESSAGES (ts_messages_get_type ())
G_DECLARE_FINAL_TYPE (TsMessages, ts_messages, TS, MESSAGES, GObject)

void ts_messages_toast (TsMessages *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void ts_messages_offer_undo (TsMessages *self, const char *text, const char *action);
void ts_messages_problem (TsMessages *self, const char *text);
void ts_messages_report (TsMessages *self, const GError *error); /* unless NULL, or cancelled */
void ts_messages_print (TsMessages *self, const char *lines);
