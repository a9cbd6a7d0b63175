#include "jobs/jobs.h"

struct _TsJobs {
  GObject parent;
  GThreadPool *lanes[TS_N_LANES];
  GQueue tickets;
  bool is_closed;
};

/* A job that is awaited. */
typedef struct {
  GList link;
  TsJobs *jobs;
  TsJob *job;
  gpointer owner;
  char *label;
} Ticket;

G_DEFINE_FINAL_TYPE (TsJobs, ts_jobs, G_TYPE_OBJECT)

static guint changed_signal;

static void
leave (TsJob *job, gpointer data)
{
  g_autofree Ticket *ticket = data;
  g_autofree char *label = ticket->label;

  g_queue_unlink (&ticket->jobs->tickets, &ticket->link);
  if (label)
    g_signal_emit (ticket->jobs, changed_signal, 0);
}

static void
run (gpointer job, gpointer unused)
{
  ts_job_run (job);
}

TsJob *
ts_jobs_start (TsJobs *self, TsLane lane, const TsJobKind *kind, gpointer owner, gpointer data,
               const char *label)
{
  Ticket *ticket = g_new (Ticket, 1);
  TsJob *job = ts_job_new (kind, owner, data, leave, ticket);

  *ticket = (Ticket){ { ticket }, self, job, owner, g_strdup (label) };
  g_queue_push_tail_link (&self->tickets, &ticket->link);
  if (self->is_closed) {
    ts_job_abandon (job);
    return NULL;
  }
  g_thread_pool_push (self->lanes[lane], ts_job_commit (job), NULL);
  if (label)
    g_signal_emit (self, changed_signal, 0);
  return job;
}

static const Ticket *
find_current (TsJobs *self)
{
  for (GList *link = self->tickets.head; link; link = link->next)
    if (((Ticket *) link->data)->label)
      return link->data;
  return NULL;
}

const char *
ts_jobs_get_current (TsJobs *self, double *fraction)
{
  const Ticket *ticket = find_current (self);

  *fraction = ticket ? ts_job_get_fraction (ticket->job) : 0;
  return ticket ? ticket->label : NULL;
}

void
ts_jobs_cancel_current (TsJobs *self)
{
  const Ticket *ticket = find_current (self);

  if (ticket)
    ts_job_cancel (ticket->job);
}

void
ts_jobs_cancel_owned (TsJobs *self, gpointer owner)
{
  /* The newest first, or it could start when the one before it stops. */
  for (GList *link = self->tickets.tail; link; link = link->prev)
    if (((Ticket *) link->data)->owner == owner)
      ts_job_cancel (((Ticket *) link->data)->job);
}

void
ts_jobs_close (TsJobs *self)
{
  self->is_closed = true;
  while (self->tickets.tail)
    ts_job_abandon (((Ticket *) self->tickets.tail->data)->job);
}

TsJobs *
ts_jobs_new (void)
{
  return g_object_new (TS_TYPE_JOBS, NULL);
}

static void
ts_jobs_dispose (GObject *object)
{
  ts_jobs_close (TS_JOBS (object));
  G_OBJECT_CLASS (ts_jobs_parent_class)->dispose (object);
}

static void
ts_jobs_finalize (GObject *object)
{
  for (int i = 0; i < TS_N_LANES; i++)
    g_thread_pool_free (TS_JOBS (object)->lanes[i], FALSE, FALSE);
  G_OBJECT_CLASS (ts_jobs_parent_class)->finalize (object);
}

static void
ts_jobs_class_init (TsJobsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_jobs_dispose;
  G_OBJECT_CLASS (klass)->finalize = ts_jobs_finalize;
  changed_signal = g_signal_new ("changed", TS_TYPE_JOBS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
ts_jobs_init (TsJobs *self)
{
  for (int i = 0; i < TS_N_LANES; i++)
    self->lanes[i] = g_thread_pool_new (run, NULL, 1, FALSE, NULL);
}
