#include "app/loop.h"

#include "jobs/job.h"
#include "jobs/later.h"

#define PATIENCE (120 * G_USEC_PER_SEC)
#define DRAWING_PRIORITY (G_PRIORITY_HIGH_IDLE + 20)

static gboolean
wake (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

void
iterate (gint64 since, const char *what)
{
  guint source = g_timeout_add (20, wake, NULL);

  if (g_get_monotonic_time () - since > PATIENCE)
    g_error ("%s never held", what);
  g_main_context_iteration (NULL, TRUE);
  g_source_remove (source);
}

bool
is_settled (void)
{
  return !ts_job_any_awaited () && !ts_call_any_due ();
}

void
settle (void)
{
  wait_until (is_settled ());
}

static gboolean
draw (gpointer unused)
{
  g_thread_yield ();
  return G_SOURCE_CONTINUE;
}

guint
draw_without_end (void)
{
  return g_idle_add_full (DRAWING_PRIORITY, draw, NULL, NULL);
}
