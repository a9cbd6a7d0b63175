#include "training/past.h"

#include "common/signals.h"
#include "training/step-link.h"
#include "training/transport-private.h"

#define MOST_POINTS 500
#define TURN_MICROSECONDS 200000

struct _TsPast {
  GObject parent;
  TsTransport *transport;
  TsRun *run;
  char *text, *problem;
  GArray *plan, *points;
  guint n_done;
  TsJob *job;
};

G_DEFINE_FINAL_TYPE (TsPast, ts_past, G_TYPE_OBJECT)

typedef struct {
  TsStepLink *link;
  char *text;
  GArray *plan, *points;
  guint next;
} Turn;

static bool
take_turn (gpointer data, const TsMonitor *monitor, GError **error)
{
  Turn *turn = data;
  int64_t end = g_get_monotonic_time () + TURN_MICROSECONDS;

  do {
    TsPastPoint point = { g_array_index (turn->plan, int64_t, turn->next) };
    g_auto (TsQuestion) question = { turn->text };

    if (!ts_step_link_ask_at (turn->link, point.step, &question, NULL, monitor->cancellable, error))
      return false;
    if (question.error)
      g_propagate_error (error, g_steal_pointer (&question.error));
    if (!question.answer || !ts_answer_survey (question.answer, &point.survey, error)) {
      g_prefix_error (error, "step %" G_GINT64_FORMAT ": ", point.step);
      return false;
    }
    g_array_append_val (turn->points, point);
  } while (++turn->next < turn->plan->len && g_get_monotonic_time () < end);
  return true;
}

static void
free_turn (gpointer data)
{
  Turn *turn = data;

  turn->link->free (turn->link);
  g_free (turn->text);
  g_array_unref (turn->plan);
  g_array_unref (turn->points);
  g_free (turn);
}

static int
compare_points (gconstpointer a, gconstpointer b)
{
  return ((const TsPastPoint *) a)->step < ((const TsPastPoint *) b)->step ? -1 : 1;
}

static void end_turn (gpointer owner, gpointer data, const GError *error);

static void
start_turn (TsPast *self)
{
  static const TsJobKind kind = { take_turn, end_turn, free_turn };
  Turn turn = { ts_transport_link_run (self->transport), g_strdup (self->text),
                g_array_ref (self->plan), g_array_new (FALSE, FALSE, sizeof (TsPastPoint)),
                self->n_done };

  ts_job_track (ts_jobs_start (self->transport->document->jobs, TS_LANE_TRAINING, &kind, self,
                               g_memdup2 (&turn, sizeof turn), NULL),
                &self->job);
}

static void
end_turn (gpointer owner, gpointer data, const GError *error)
{
  TsPast *self = owner;
  const Turn *turn = data;

  g_array_append_vals (self->points, turn->points->data, turn->points->len);
  g_array_sort (self->points, compare_points);
  self->n_done = turn->next;
  if (ts_error_is_news (error))
    self->problem = g_utf8_make_valid (error->message, -1);
  if (!error && self->n_done < self->plan->len)
    start_turn (self);
  g_signal_emit_by_name (self, "changed");
}

void
ts_past_cancel (TsPast *self)
{
  ts_job_abandon (self->job);
  g_signal_emit_by_name (self, "changed");
}

static void
on_run_changed (TsPast *self)
{
  if (ts_transport_get_run (self->transport) != self->run)
    ts_past_cancel (self);
}

TsPast *
ts_past_new (TsTransport *transport, const char *text, int64_t first, int64_t last)
{
  TsRun *run = ts_transport_get_run (transport);
  int64_t end = ts_transport_get_last_position (transport);

  if (!run || !ts_run_get_script (run))
    return NULL;
  if (ts_transport_get_state (transport) == TS_TRANSPORT_PLAYING)
    ts_transport_pause (transport);

  TsPast *self = g_object_new (TS_TYPE_PAST, NULL);
  first = CLAMP (first, 1, end);
  self->transport = transport;
  self->run = ts_run_ref (run);
  self->text = g_strdup (text);
  self->plan = ts_run_plan_replay (run, first, CLAMP (last, first, end), MOST_POINTS);
  g_signal_connect_object (transport, "run-changed", G_CALLBACK (on_run_changed), self,
                           G_CONNECT_SWAPPED);
  start_turn (self);
  return self;
}

const GArray *
ts_past_get_points (TsPast *self)
{
  return self->points;
}

bool
ts_past_is_busy (TsPast *self)
{
  return self->job != NULL;
}

double
ts_past_get_fraction (TsPast *self)
{
  return (double) self->n_done / self->plan->len;
}

const char *
ts_past_get_problem (TsPast *self)
{
  return self->problem;
}

static void
ts_past_finalize (GObject *object)
{
  TsPast *self = TS_PAST (object);

  ts_run_unref (self->run);
  g_free (self->text);
  g_free (self->problem);
  g_array_unref (self->plan);
  g_array_unref (self->points);
  G_OBJECT_CLASS (ts_past_parent_class)->finalize (object);
}

static void
ts_past_class_init (TsPastClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_past_finalize;
  ts_add_signals (TS_TYPE_PAST, "changed");
}

static void
ts_past_init (TsPast *self)
{
  self->points = g_array_new (FALSE, FALSE, sizeof (TsPastPoint));
}
