/* Waiting in the main loop. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Runs the main loop until the condition holds, and fails the test after two minutes. */
#define wait_until(condition)                                                                      \
  for (gint64 since_ = g_get_monotonic_time (); !(condition);)                                     \
  iterate (since_, G_STRLOC ": " #condition)
void iterate (gint64 since, const char *what);

/* Whether every job has ended, and all that they led to. The second waits for it. */
bool is_settled (void);
void settle (void);

/* Keeps the main loop as busy as a window that never finishes drawing. Returns the source. */
guint draw_without_end (void);
