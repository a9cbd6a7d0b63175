/* The console: a transcript, and a line to type in with history, completion and hints. */
#pragma once

#include "document/document.h"

#include <adwaita.h>

#define TS_TYPE_CONSOLE (ts_console_get_type ())
G_DECLARE_FINAL_TYPE (TsConsole, ts_console, TS, CONSOLE, AdwBin)

/* Call once. Adds the actions "console-run" (s), "console-stop" and "console-clear" to the window.
 */
void ts_console_attach (TsConsole *self, TsDocument *document, GActionMap *window);

/* Types `text` at the cursor and takes the focus. */
void ts_console_insert (TsConsole *self, const char *text);

/* Whether commands go to the paused step, when there is one. The user can switch that too. */
void ts_console_set_asking (TsConsole *self, bool asks);
