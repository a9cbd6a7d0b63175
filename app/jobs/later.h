/* Calls that wait for the main loop, under the rule of jobs/job.h: none comes after its owner has
 * been disposed, and drawing cannot starve one, as it can an idle call. Main thread only. */
#pragma once

#include <glib-object.h>
#include <stdbool.h>

typedef void (*TsLaterFunc) (gpointer owner);

/* Calls `func (owner)` once. While that call waits, asking again can only bring it forward. */
void ts_call_later (gpointer owner, TsLaterFunc func, guint milliseconds);

void ts_call_cancel (gpointer owner, TsLaterFunc func);
bool ts_call_is_waiting (gpointer owner, TsLaterFunc func);

/* Whether any call in the process is to come with no delay. */
bool ts_call_any_due (void);
