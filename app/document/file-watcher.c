#include "document/file-watcher.h"

#include "jobs/later.h"
#include "jobs/worker.h"

#define QUIET_MS 120         /* after the last change, before reading */
#define LONGEST_WAIT_MS 1500 /* for a file that never goes quiet */
#define RETRY_MS 700         /* a broken file may be half written */

/* A monitor hears nothing of a file on a network or behind the portal, so the file is also looked
 * at this often, and for no more than this share of the time. */
#define POLL_MS 2000
#define POLL_SHARE 0.05
#define MAX_MONITORS 64 /* a file of more parts is left to that */

struct _TsFileWatcher {
  GObject parent_instance;

  TsFile *file;         /* as last read */
  GHashTable *monitors; /* by path */
  TsWorker worker;
  int64_t first_change; /* since the last read began, or 0 */
  bool is_retry, has_failed;
};

G_DEFINE_FINAL_TYPE (TsFileWatcher, ts_file_watcher, G_TYPE_OBJECT)

enum { SIGNAL_RELOADED, SIGNAL_FAILED, N_SIGNALS };
static guint signals[N_SIGNALS];

typedef struct {
  TsFile *old, *file;
  bool insists;
  int64_t began;
} Job;

/* A notice need not mean other contents: it may be of a write from before the file was read, or of
 * new permissions. Reloading then would make a run's data count as changed. */
static bool
open_again (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  if (!job->insists && ts_file_is_current (job->old))
    return true;
  job->file = ts_file_open (ts_file_get_path (job->old), monitor, error);
  return job->file != NULL;
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->file, ts_file_unref);
  ts_file_unref (job->old);
  g_free (job);
}

static void watch_sources (TsFileWatcher *self, TsFile *file);
static void reload (gpointer data);

static void
poll_file (gpointer self)
{
  if (!ts_call_is_waiting (self, reload))
    reload (self);
}

static void
on_opened (gpointer data, gpointer result, const GError *error)
{
  TsFileWatcher *self = data;
  const Job *job = result;
  bool is_stale = ts_call_is_waiting (self, reload) || ts_worker_is_busy (&self->worker);
  double spent_ms = (double) (g_get_monotonic_time () - job->began) / 1000;

  ts_call_later (self, poll_file, (guint) MAX (POLL_MS, spent_ms / POLL_SHARE));
  if (error == NULL && job->file == NULL)
    return;
  if (error == NULL) {
    self->has_failed = self->is_retry = false;
    watch_sources (self, job->file);
    g_signal_emit (self, signals[SIGNAL_RELOADED], 0, job->file);
  } else if (!is_stale && !self->is_retry) {
    self->is_retry = true;
    ts_call_later (self, reload, RETRY_MS);
  } else if (!is_stale && !self->has_failed) {
    self->has_failed = true;
    g_signal_emit (self, signals[SIGNAL_FAILED], 0, error->message);
  }
}

static void
reload (gpointer data)
{
  static const TsJobKind kind = { open_again, on_opened, free_job };
  TsFileWatcher *self = data;
  Job job = { ts_file_ref (self->file), NULL, self->has_failed, g_get_monotonic_time () };

  self->first_change = 0;
  ts_call_cancel (self, poll_file);
  ts_worker_queue (&self->worker, &kind, self, g_memdup2 (&job, sizeof job));
}

static void
on_changed (TsFileWatcher *self)
{
  int64_t now = g_get_monotonic_time () / 1000;

  self->is_retry = false;
  if (self->first_change == 0)
    self->first_change = now;
  else if (now - self->first_change > LONGEST_WAIT_MS)
    return;
  ts_call_cancel (self, reload);
  ts_call_later (self, reload, QUIET_MS);
}

/* GLib may still use a monitor that was not cancelled before its last reference went. */
static void
drop_monitor (gpointer monitor)
{
  g_file_monitor_cancel (monitor);
  g_object_unref (monitor);
}

static void
watch_path (TsFileWatcher *self, const char *path)
{
  g_autoptr (GFile) location = g_file_new_for_path (path);
  GFileMonitor *monitor = !g_hash_table_contains (self->monitors, path)
                              ? g_file_monitor_file (location, G_FILE_MONITOR_NONE, NULL, NULL)
                              : NULL;

  if (monitor == NULL)
    return;
  g_file_monitor_set_rate_limit (monitor, QUIET_MS / 2);
  g_signal_connect_object (monitor, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  g_hash_table_insert (self->monitors, g_strdup (path), monitor);
}

/* A link can be pointed elsewhere, and what it points to can be rewritten. */
static void
watch_sources (TsFileWatcher *self, TsFile *file)
{
  g_clear_pointer (&self->file, ts_file_unref);
  self->file = ts_file_ref (file);
  for (const char *const *path = ts_file_get_sources (file);
       *path != NULL && g_hash_table_size (self->monitors) < MAX_MONITORS; path++) {
    g_autofree char *absolute = g_canonicalize_filename (*path, NULL);
    g_autofree char *target = realpath (*path, NULL);

    watch_path (self, absolute);
    if (target != NULL)
      watch_path (self, target);
  }
}

TsFileWatcher *
ts_file_watcher_new (TsFile *file)
{
  TsFileWatcher *self = g_object_new (TS_TYPE_FILE_WATCHER, NULL);

  watch_sources (self, file);
  on_changed (self); /* it may have been written since it was read */
  return self;
}

static void
ts_file_watcher_dispose (GObject *object)
{
  TsFileWatcher *self = TS_FILE_WATCHER (object);

  g_clear_pointer (&self->monitors, g_hash_table_unref);
  g_clear_pointer (&self->file, ts_file_unref);
  G_OBJECT_CLASS (ts_file_watcher_parent_class)->dispose (object);
}

static void
ts_file_watcher_class_init (TsFileWatcherClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_file_watcher_dispose;
  signals[SIGNAL_RELOADED] = g_signal_new ("reloaded", TS_TYPE_FILE_WATCHER, G_SIGNAL_RUN_LAST, 0,
                                           NULL, NULL, NULL, G_TYPE_NONE, 1, TS_TYPE_FILE);
  signals[SIGNAL_FAILED] = g_signal_new ("failed", TS_TYPE_FILE_WATCHER, G_SIGNAL_RUN_LAST, 0, NULL,
                                         NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
ts_file_watcher_init (TsFileWatcher *self)
{
  self->monitors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, drop_monitor);
}
