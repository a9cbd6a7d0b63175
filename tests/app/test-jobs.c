/* How long jobs and delayed calls live. */
#include "app/loop.h"
#include "jobs/jobs.h"
#include "jobs/later.h"
#include "jobs/worker.h"

typedef struct {
  bool waits; /* until it is cancelled */
  int has_begun, n_done, n_freed;
  bool heard_cancelled;
} Probe;

static bool
work (gpointer data, const TsMonitor *monitor, GError **error)
{
  Probe *probe = data;

  g_atomic_int_set (&probe->has_begun, 1);
  while (probe->waits && !g_cancellable_set_error_if_cancelled (monitor->cancellable, error))
    g_thread_yield ();
  return !probe->waits;
}

static void
done (gpointer owner, gpointer data, const GError *error)
{
  ((Probe *) data)->n_done++;
  ((Probe *) data)->heard_cancelled = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
note_freed (gpointer data)
{
  ((Probe *) data)->n_freed++;
}

static const TsJobKind kind = { work, done, note_freed };

static GObject *
new_owner (void)
{
  return g_object_new (G_TYPE_OBJECT, NULL);
}

static void
test_ends_with_owner (void)
{
  g_autoptr (TsJobs) jobs = ts_jobs_new ();
  GObject *owner = new_owner ();
  Probe probes[4] = { { true }, { false }, { true }, { false } };
  TsWorker worker = { 0 };
  TsJob *slot;

  ts_job_track (ts_jobs_start (jobs, TS_LANE_FILES, &kind, owner, &probes[0], "first"), &slot);
  ts_jobs_start (jobs, TS_LANE_FILES, &kind, owner, &probes[1], NULL);
  ts_worker_queue (&worker, &kind, owner, &probes[2]);
  ts_worker_queue (&worker, &kind, owner, &probes[3]);
  wait_until (g_atomic_int_get (&probes[0].has_begun) && g_atomic_int_get (&probes[2].has_begun));
  g_assert_finalize_object (owner);

  g_assert_null (slot);
  g_assert_false (ts_worker_is_busy (&worker));
  g_assert_null (ts_jobs_get_current (jobs, &(double){ 0 }));
  for (size_t i = 0; i < G_N_ELEMENTS (probes); i++) {
    wait_until (probes[i].n_freed > 0);
    g_assert_cmpint (probes[i].n_freed, ==, 1);
    g_assert_cmpint (probes[i].n_done, ==, 0);
  }
}

static void
test_cancel_and_close (void)
{
  g_autoptr (TsJobs) jobs = ts_jobs_new ();
  g_autoptr (GObject) owner = new_owner ();
  Probe cancelled = { true }, closed = { true }, late = { false };

  ts_jobs_start (jobs, TS_LANE_FILES, &kind, owner, &cancelled, "shown");
  ts_jobs_cancel_current (jobs);
  settle ();
  g_assert_true (cancelled.heard_cancelled);

  ts_jobs_start (jobs, TS_LANE_FILES, &kind, owner, &closed, NULL);
  ts_jobs_close (jobs);
  g_assert_null (ts_jobs_start (jobs, TS_LANE_FILES, &kind, owner, &late, NULL));
  wait_until (closed.n_freed && late.n_freed);
  g_assert_cmpint (closed.n_done + late.n_done + late.has_begun, ==, 0);
}

static void
test_worker_keeps_newest (void)
{
  g_autoptr (GObject) owner = new_owner ();
  Probe first = { false }, second = { false }, third = { false };
  TsWorker worker = { 0 };

  ts_worker_queue (&worker, &kind, owner, &first);
  ts_worker_queue (&worker, &kind, owner, &second);
  ts_worker_queue (&worker, &kind, owner, &third);
  settle ();
  g_assert_cmpint (first.n_done, ==, 1);
  g_assert_cmpint (second.has_begun + second.n_done, ==, 0);
  g_assert_cmpint (third.n_done, ==, 1);
}

static int n_calls;

static void
count_call (gpointer owner)
{
  n_calls++;
}

static void
test_outranks_drawing (void)
{
  g_autoptr (TsJobs) jobs = ts_jobs_new ();
  g_autoptr (GObject) owner = new_owner ();
  GObject *gone = new_owner ();
  guint drawing = draw_without_end ();
  Probe probe = { false };

  ts_jobs_start (jobs, TS_LANE_VIEW, &kind, owner, &probe, NULL);
  ts_call_later (owner, count_call, 3600 * 1000);
  ts_call_later (owner, count_call, 0);
  ts_call_later (owner, count_call, 0);
  ts_call_later (gone, count_call, 0);
  g_assert_finalize_object (gone);
  settle ();
  g_assert_cmpint (probe.n_done, ==, 1);
  g_assert_cmpint (n_calls, ==, 1);
  g_assert_false (ts_call_is_waiting (owner, count_call));
  g_source_remove (drawing);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/jobs/ends-with-owner", test_ends_with_owner);
  g_test_add_func ("/jobs/cancel-and-close", test_cancel_and_close);
  g_test_add_func ("/jobs/worker-keeps-newest", test_worker_keeps_newest);
  g_test_add_func ("/jobs/outranks-drawing", test_outranks_drawing);
  return g_test_run ();
}
