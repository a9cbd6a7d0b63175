#include "train/logs/tensorboard.h"

#include "train/logs/events.h"
#include "train/logs/records.h"

#include <sys/stat.h>

#define MARK "tfevents"
#define MOST_DEPTH 8
#define MOST_ENTRIES 200000

typedef struct {
  char *path;
  int64_t stamp; /* the second in its name */
  double time;   /* of its first event */
  TsRecordPlace place;
  TsEvents *events;
} File;

struct TsEventLog {
  char *path;
  TsRun *run;
  GPtrArray *files;   /* oldest first */
  GHashTable *owners; /* a series' name to the newest file that has it */
  GHashTable *warned; /* a file's path to how much of its damage has been told */
  GString *warning;
};

static bool
is_event_name (const char *name)
{
  return strstr (name, MARK) && *name != '.' && !g_str_has_suffix (name, ".profile-empty");
}

/* Links to folders are followed, but no folder is entered twice. */
static void
search (const char *path, int depth, GPtrArray *found, GHashTable *seen, int *budget,
        GCancellable *cancellable)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  bool has_events = false;

  if (!folder || !g_hash_table_add (seen, realpath (path, NULL) ?: strdup (path)))
    return;
  for (const char *name;
       (name = g_dir_read_name (folder)) && !g_cancellable_is_cancelled (cancellable);) {
    g_autofree char *inner = g_build_filename (path, name, NULL);

    if (is_event_name (name) && g_file_test (inner, G_FILE_TEST_IS_REGULAR))
      has_events = true;
    else if (*name != '.' && depth < MOST_DEPTH && --*budget > 0)
      search (inner, depth + 1, found, seen, budget, cancellable);
  }
  if (has_events)
    g_ptr_array_add (found, g_strdup (path));
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

GStrv
ts_find_event_logs (const char *path, GCancellable *cancellable)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *name = g_path_get_basename (whole);
  GPtrArray *found = g_ptr_array_new ();
  int budget = MOST_ENTRIES;

  if (is_event_name (name) && g_file_test (whole, G_FILE_TEST_IS_REGULAR))
    g_ptr_array_add (found, g_strdup (whole));
  search (whole, 0, found, seen, &budget, cancellable);
  g_ptr_array_sort (found, compare_paths);
  g_ptr_array_add (found, NULL);
  return (GStrv) g_ptr_array_free (found, FALSE);
}

char *
ts_name_event_log (const char *stem, const char *root, const char *log, bool is_alone)
{
  g_autofree char *whole = g_canonicalize_filename (root, NULL);
  g_autofree char *name = g_strconcat (
      stem, is_alone || !g_str_has_prefix (log, whole) ? "" : log + strlen (whole), NULL);

  return g_utf8_make_valid (name, -1);
}

static void
free_file (gpointer data)
{
  File *file = data;

  ts_events_free (file->events);
  g_free (file->path);
  g_free (file);
}

TsEventLog *
ts_event_log_new (const char *path, TsRun *stored)
{
  TsEventLog log = { g_strdup (path),
                     stored ? ts_run_ref (stored) : NULL,
                     g_ptr_array_new_with_free_func (free_file),
                     g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                     g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                     g_string_new (NULL) };

  return g_memdup2 (&log, sizeof log);
}

void
ts_event_log_free (TsEventLog *log)
{
  g_clear_pointer (&log->run, ts_run_unref);
  g_ptr_array_unref (log->files);
  g_hash_table_unref (log->owners);
  g_hash_table_unref (log->warned);
  g_string_free (log->warning, TRUE);
  g_free (log->path);
  g_free (log);
}

static bool
note_time (TsProtobuf event, gpointer file)
{
  ((File *) file)->time = ts_event_get_time (event);
  return false;
}

static int
compare_files (gconstpointer first, gconstpointer second)
{
  const File *a = *(File *const *) first, *b = *(File *const *) second;

  return (a->stamp > b->stamp) - (a->stamp < b->stamp) ?: (a->time > b->time) - (a->time < b->time) ?: strverscmp (a->path, b->path);
}

/* A file counts from its first whole record on, which says when it began. */
static bool
add_file (TsEventLog *log, const char *path, const TsMonitor *monitor, GError **error)
{
  File file = { .stamp = g_ascii_strtoll (g_strrstr (path, MARK) + strlen (MARK)
                                              + !g_str_has_suffix (path, MARK),
                                          NULL, 10) };
  TsRecordPlace place = { 0 };

  if (!ts_read_records (path, &place, note_time, &file, monitor, error))
    return false;
  if (place.offset > 0) {
    file.path = g_strdup (path);
    file.events = ts_events_new ();
    g_ptr_array_add (log->files, g_memdup2 (&file, sizeof file));
  }
  return true;
}

static bool
find_new_files (TsEventLog *log, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GDir) folder = g_dir_open (log->path, 0, NULL);
  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *own_name = g_path_get_basename (log->path);

  if (!folder)
    return log->files->len > 0 || !is_event_name (own_name)
           || !g_file_test (log->path, G_FILE_TEST_IS_REGULAR)
           || add_file (log, log->path, monitor, error);
  for (guint i = 0; i < log->files->len; i++)
    g_hash_table_add (known, ((File *) log->files->pdata[i])->path);
  for (const char *name; (name = g_dir_read_name (folder));) {
    g_autofree char *path = g_build_filename (log->path, name, NULL);

    if (is_event_name (name) && !g_hash_table_contains (known, path)
        && g_file_test (path, G_FILE_TEST_IS_REGULAR) && !add_file (log, path, monitor, error))
      return false;
  }
  g_ptr_array_sort (log->files, compare_files);
  return true;
}

static void
warn_of_damage (TsEventLog *log, const File *file)
{
  int64_t count = file->place.n_damaged;

  if (count <= (int64_t) GPOINTER_TO_SIZE (g_hash_table_lookup (log->warned, file->path)))
    return;
  g_hash_table_insert (log->warned, g_strdup (file->path), GSIZE_TO_POINTER (count));
  g_string_append_printf (log->warning, "%s%s: ", log->warning->len ? "\n" : "", file->path);
  if (count == 1)
    g_string_append (log->warning, "a record is damaged, at");
  else
    g_string_append_printf (log->warning,
                            "records are damaged in %" G_GINT64_FORMAT " places, from", count);
  g_string_append_printf (log->warning, " byte %" G_GINT64_FORMAT "; the rest is kept",
                          file->place.first_damage);
}

/* Drops the rows from `step` on, of a run that nobody else has yet. */
static void
cut_series (TsRun *run, const char *name, int64_t step)
{
  TsSeries *series = g_hash_table_lookup (run->series_by_name, name);
  guint count = series ? series->steps->len : 0;

  while (count > 0 && g_array_index (series->steps, int64_t, count - 1) >= step)
    count--;
  if (series) {
    g_array_set_size (series->steps, count);
    g_array_set_size (series->values, count * series->width);
  }
}

/* False if the rows do not simply follow those of a run that `is_shared`. */
static bool
take_rows (TsEventLog *log, File *file, const TsSeries *series, TsRun *run, bool is_shared)
{
  const int64_t *steps = (int64_t *) series->steps->data;
  File *owner = g_hash_table_lookup (log->owners, series->name);
  int64_t last;

  if (is_shared && owner && owner != file
      && (compare_files (&file, &owner) < 0
          || (ts_run_find_value (run, series->name, G_MAXINT64, &last, NULL) && steps[0] <= last)))
    return false;
  if (!is_shared)
    cut_series (run, series->name, steps[0]);
  g_hash_table_insert (log->owners, g_strdup (series->name), file);
  return ts_run_append_rows (run, series->name, series->width, steps,
                             (double *) series->values->data, series->steps->len);
}

static void
count_steps (TsRun *run)
{
  g_auto (GStrv) names = ts_run_dup_series_names (run);
  int64_t most = 0, last;

  for (char **name = names; *name; name++)
    if (ts_run_find_value (run, *name, G_MAXINT64, &last, NULL))
      most = MAX (most, last);
  if (most != ts_run_get_n_steps (run))
    ts_run_set_n_steps (run, most);
}

/* `follows` becomes false if the run cannot take what is new. */
static bool
read_files (TsEventLog *log, TsRun *run, bool is_shared, bool *follows, const TsMonitor *monitor,
            GError **error)
{
  if (!find_new_files (log, monitor, error))
    return false;
  for (guint i = 0; i < log->files->len && *follows; i++) {
    File *file = log->files->pdata[i];

    if (!ts_read_records (file->path, &file->place, ts_events_add, file->events, monitor, error))
      return false;
    warn_of_damage (log, file);

    GPtrArray *all = ts_events_get_series (file->events);
    for (guint k = 0; k < all->len && *follows; k++)
      if (((TsSeries *) all->pdata[k])->steps->len > 0)
        *follows = take_rows (log, file, all->pdata[k], run, is_shared);
    ts_events_clear_rows (file->events);
  }
  count_steps (run);
  return true;
}

static bool
has_lost_data (const TsEventLog *log)
{
  struct stat status;

  for (guint i = 0; i < log->files->len; i++) {
    const File *file = log->files->pdata[i];

    if (stat (file->path, &status) != 0 || status.st_size < file->place.offset)
      return true;
  }
  return false;
}

/* Whether `run` has the first `limit` rows of each of old's series. */
static bool
starts_like (TsRun *run, TsRun *old, guint limit)
{
  for (guint i = 0; i < old->series->len; i++) {
    const TsSeries *a = old->series->pdata[i],
                   *b = g_hash_table_lookup (run->series_by_name, a->name);
    size_t count = MIN (a->steps->len, limit);

    if (!b || b->width != a->width || b->steps->len < count
        || memcmp (a->steps->data, b->steps->data, count * sizeof (int64_t)) != 0
        || memcmp (a->values->data, b->values->data, count * a->width * sizeof (double)) != 0)
      return false;
  }
  return true;
}

static void
catch_up (TsRun *old, TsRun *run)
{
  for (guint i = 0; i < run->series->len; i++) {
    const TsSeries *all = run->series->pdata[i],
                   *known = g_hash_table_lookup (old->series_by_name, all->name);
    size_t first = known ? known->steps->len : 0;

    ts_run_append_rows (old, all->name, all->width, (int64_t *) all->steps->data + first,
                        (double *) all->values->data + first * all->width, all->steps->len - first);
  }
  count_steps (old);
}

static void
forget_files (TsEventLog *log)
{
  g_hash_table_remove_all (log->owners);
  g_ptr_array_set_size (log->files, 0);
}

/* `is_same_job` if the files that gave the run are known to be there still. */
static bool
read_anew (TsEventLog *log, bool is_same_job, TsLogChange *change, const TsMonitor *monitor,
           GError **error)
{
  g_autofree char *name = g_filename_display_basename (log->path);
  g_autoptr (TsRun) run = ts_run_new_empty (name);
  bool follows = true;

  run->file = g_strdup (log->path);
  forget_files (log);

  bool was_read = read_files (log, run, false, &follows, monitor, error);
  if (!was_read || run->series->len == 0) {
    forget_files (log);
    return was_read;
  }
  if (log->run && starts_like (run, log->run, G_MAXUINT)) {
    catch_up (log->run, run);
    return true;
  }
  *change =
      log->run && (is_same_job || starts_like (run, log->run, 1)) ? TS_LOG_REWRITTEN : TS_LOG_OTHER;
  g_clear_pointer (&log->run, ts_run_unref);
  log->run = g_steal_pointer (&run);
  return true;
}

bool
ts_event_log_read (TsEventLog *log, TsLogNews *news, const TsMonitor *monitor, GError **error)
{
  bool is_same_job = log->files->len > 0 && !has_lost_data (log), follows = is_same_job;

  *news = (TsLogNews){ 0 };
  g_string_truncate (log->warning, 0);
  if ((follows && !read_files (log, log->run, true, &follows, monitor, error))
      || (!follows && !read_anew (log, is_same_job, &news->change, monitor, error)))
    return false;
  news->run = log->run;
  news->warning = log->warning->len > 0 ? log->warning->str : NULL;
  return true;
}
