/* Each thread's helpers. Unlike OpenMP's, they are not waited for unless they have begun, so a
 * core that another program has taken costs only its share of the speed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef void (*TsMemberFunc) (void *data, int index);

/* Calls `func` here with index 0, and offers the indices from 1 up to `count` to other threads. An
 * offer lapses when the first call returns, so that call must take on whatever work is left. */
void ts_team_run (int count, TsMemberFunc func, void *data);

/* Whether this thread is in such a call. */
bool ts_team_is_running (void);
