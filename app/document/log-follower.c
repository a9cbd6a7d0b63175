#include "config.h"

#include "document/log-follower.h"

#include "common/signals.h"
#include "jobs/later.h"

#include <glib/gi18n.h>

/* Logs often lie on a network's disk, which announces no change. So they are looked at now and
 * then, in at most a tenth of the time. */
#define LEAST_PAUSE_MS 1000
#define PAUSE_FACTOR 10

/* Counted. Jobs of one lane read the log, and leave the news for their end. */
typedef struct {
  char *path, *name;
  TsEventLog *log;
  bool has_failed;

  /* The main thread's. */
  TsRun *run;
  bool is_resumed, is_dropped;
} Watch;

typedef struct {
  Watch *watch;
  TsRun *run;
  TsLogChange change;
  char *problem;
} News;

typedef struct {
  GPtrArray *roots, *watches;
  GHashTable *known; /* paths */
  GArray *news;
  bool is_asked_for;
  int64_t microseconds;
} Job;

struct _TsLogFollower {
  GObject parent;
  TsServices services;
  TsRunList *runs;
  GPtrArray *roots;
  GHashTable *watches; /* by path */
  TsJob *poll;
};

G_DEFINE_FINAL_TYPE (TsLogFollower, ts_log_follower, G_TYPE_OBJECT)

static Watch *
new_watch (const char *path, char *name, TsRun *stored)
{
  Watch *watch = g_atomic_rc_box_new (Watch);

  *watch = (Watch){ g_strdup (path), name, ts_event_log_new (path, stored),
                    .run = stored ? ts_run_ref (stored) : NULL, .is_resumed = stored != NULL };
  return watch;
}

static void
clear_watch (gpointer data)
{
  Watch *watch = data;

  g_clear_pointer (&watch->run, ts_run_unref);
  ts_event_log_free (watch->log);
  g_free (watch->path);
  g_free (watch->name);
}

static void
unref_watch (gpointer watch)
{
  g_atomic_rc_box_release_full (watch, clear_watch);
}

static void
find_new_logs (Job *job, const char *root, GCancellable *cancellable)
{
  g_auto (GStrv) logs = ts_find_event_logs (root, cancellable);
  g_autofree char *stem = g_filename_display_basename (root);

  for (char **log = logs; *log; log++)
    if (g_hash_table_add (job->known, g_strdup (*log)))
      g_ptr_array_add (job->watches,
                       new_watch (*log, ts_name_event_log (stem, root, *log, false), NULL));
}

static bool
read_logs (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  int64_t start = g_get_monotonic_time ();

  for (guint i = 0; i < job->roots->len; i++)
    find_new_logs (job, job->roots->pdata[i], monitor->cancellable);
  for (guint i = 0; i < job->watches->len; i++) {
    Watch *watch = job->watches->pdata[i];
    g_autoptr (GError) failure = NULL;
    TsLogNews news = { 0 };

    if (!ts_monitor_update (monitor, (double) i / job->watches->len, error))
      return false;
    ts_event_log_read (watch->log, &news,
                       job->watches->len > 1 ? TS_MONITOR (monitor->cancellable) : monitor,
                       &failure);

    /* A file that stays unreadable is told of once. */
    const char *problem =
        ts_error_is_news (failure) && !watch->has_failed ? failure->message : news.warning;
    watch->has_failed = failure != NULL;
    g_array_append_vals (
        job->news,
        &(News){ watch, news.run ? ts_run_ref (news.run) : NULL, news.change, g_strdup (problem) },
        1);
  }
  job->microseconds = g_get_monotonic_time () - start;
  return !g_cancellable_set_error_if_cancelled (monitor->cancellable, error);
}

/* A stored run stays as it is if its folder now holds another job's log. A new run goes into
 * `added`. */
static void
take_news (TsLogFollower *self, const News *news, GPtrArray *added)
{
  Watch *watch = news->watch;
  g_autoptr (TsRun) old = watch->run ? ts_run_ref (watch->run) : NULL;

  if (!g_hash_table_contains (self->watches, watch->path))
    g_hash_table_insert (self->watches, watch->path, g_atomic_rc_box_acquire (watch));
  watch->is_dropped |= g_hash_table_lookup (self->watches, watch->path) != watch
                       || (old && !g_ptr_array_find (ts_run_list_get_runs (self->runs), old, NULL))
                       || (watch->is_resumed && news->change == TS_LOG_OTHER);
  if (watch->is_dropped)
    return;
  if (news->problem && !watch->is_resumed)
    ts_messages_problem (self->services.messages, news->problem);
  watch->is_resumed = false;
  if (!news->run || news->run == old)
    return;

  g_clear_pointer (&watch->run, ts_run_unref);
  watch->run = ts_run_ref (news->run);
  if (old && news->change == TS_LOG_REWRITTEN) {
    ts_run_list_replace (self->runs, old, news->run);
    g_signal_emit_by_name (self, "imported", news->run);
  } else {
    ts_run_set_name (news->run, watch->name);
    g_ptr_array_add (added, news->run);
  }
}

static void look_again (gpointer data);

static void
finish (gpointer owner, gpointer data, const GError *error)
{
  TsLogFollower *self = owner;
  Job *job = data;
  g_autoptr (GPtrArray) added = g_ptr_array_new ();
  bool grew = false;

  for (guint i = 0; i < job->news->len; i++) {
    const News *news = &g_array_index (job->news, News, i);

    take_news (self, news, added);
    grew |= news->run && ts_run_list_note_progress (self->runs, news->run);
  }
  if (job->is_asked_for && !error) {
    g_autofree char *name = g_filename_display_basename (job->roots->pdata[0]);

    if (!g_ptr_array_find_with_equal_func (self->roots, job->roots->pdata[0], g_str_equal, NULL))
      g_ptr_array_add (self->roots, g_strdup (job->roots->pdata[0]));
    if (added->len == 0)
      ts_messages_toast (self->services.messages, _ ("“%s” has no new scalars or histograms yet"),
                         name);
  }
  if (added->len > 0) {
    ts_run_list_add_all (self->runs, added);
    g_signal_emit_by_name (self, "imported", added->pdata[added->len - 1]);
  }
  if (grew)
    g_signal_emit_by_name (self, "grew");
  ts_call_later (self, look_again,
                 (guint) MAX (LEAST_PAUSE_MS,
                              job->is_asked_for ? 0 : PAUSE_FACTOR * job->microseconds / 1000));
}

static void
clear_news (gpointer news)
{
  g_clear_pointer (&((News *) news)->run, ts_run_unref);
  g_free (((News *) news)->problem);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_array_unref (job->news);
  g_ptr_array_unref (job->roots);
  g_ptr_array_unref (job->watches);
  g_hash_table_unref (job->known);
  g_free (job);
}

/* With a `root`, it reads just the logs under that which are not yet followed. */
static TsJob *
start (TsLogFollower *self, const char *root)
{
  static const TsJobKind kind = { read_logs, finish, free_job };
  Job job = { g_ptr_array_new_with_free_func (g_free), g_ptr_array_new_with_free_func (unref_watch),
              g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
              g_array_new (FALSE, FALSE, sizeof (News)), root != NULL };
  GHashTableIter iter;
  Watch *watch;

  g_array_set_clear_func (job.news, clear_news);
  for (guint i = 0; i < (root ? 1 : self->roots->len); i++)
    g_ptr_array_add (job.roots, g_strdup (root ?: self->roots->pdata[i]));
  for (g_hash_table_iter_init (&iter, self->watches);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &watch);) {
    bool is_gone =
        watch->is_dropped
        || (watch->run && !g_ptr_array_find (ts_run_list_get_runs (self->runs), watch->run, NULL));

    if (root && is_gone && g_str_has_prefix (watch->path, root)) {
      g_hash_table_iter_remove (&iter);
      continue;
    }
    g_hash_table_add (job.known, g_strdup (watch->path));
    if (!root && !is_gone)
      g_ptr_array_add (job.watches, g_atomic_rc_box_acquire (watch));
  }
  return ts_jobs_start (self->services.jobs, TS_LANE_LOGS, &kind, self,
                        g_memdup2 (&job, sizeof job), root ? _ ("Reading the log") : NULL);
}

static void
look_again (gpointer data)
{
  TsLogFollower *self = data;

  if (!self->poll && (self->roots->len > 0 || g_hash_table_size (self->watches) > 0))
    ts_job_track (start (self, NULL), &self->poll);
}

void
ts_log_follower_open (TsLogFollower *self, const char *path)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);

  start (self, whole);
}

void
ts_log_follower_resume (TsLogFollower *self)
{
  GPtrArray *runs = ts_run_list_get_runs (self->runs);

  for (guint i = runs->len; i-- > 0;) {
    const char *path = ts_run_get_script (runs->pdata[i]) ? NULL : ts_run_get_file (runs->pdata[i]);

    if (path && !g_hash_table_contains (self->watches, path)) {
      Watch *watch = new_watch (path, ts_run_dup_name (runs->pdata[i]), runs->pdata[i]);

      g_hash_table_insert (self->watches, watch->path, watch);
    }
  }
  look_again (self);
}

TsLogFollower *
ts_log_follower_new (TsServices services, TsRunList *runs)
{
  TsLogFollower *self = g_object_new (TS_TYPE_LOG_FOLLOWER, NULL);

  self->services = services;
  self->runs = runs;
  return self;
}

static void
ts_log_follower_finalize (GObject *object)
{
  g_ptr_array_unref (TS_LOG_FOLLOWER (object)->roots);
  g_hash_table_unref (TS_LOG_FOLLOWER (object)->watches);
  G_OBJECT_CLASS (ts_log_follower_parent_class)->finalize (object);
}

static void
ts_log_follower_class_init (TsLogFollowerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_log_follower_finalize;
  ts_add_signals (TS_TYPE_LOG_FOLLOWER, "grew");
  g_signal_new ("imported", TS_TYPE_LOG_FOLLOWER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
ts_log_follower_init (TsLogFollower *self)
{
  self->roots = g_ptr_array_new_with_free_func (g_free);
  self->watches = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, unref_watch);
}
