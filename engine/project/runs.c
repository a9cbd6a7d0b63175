/* A run's record, settings and metrics in the database. */
#include "project/runs.h"

#include "project/database.h"
#include "train/run/run-private.h"

#include <zlib.h>

/* Numbers are stored as they lie in memory. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define MOST_BLOCK_ROWS 65536
#define MOST_WIDTH 4096

GStrv
ts_project_list_runs (TsProject *project, GError **error)
{
  return ts_db_list (project, "SELECT name FROM runs ORDER BY id", NULL, error);
}

GStrv
ts_project_list_queued_runs (TsProject *project, GError **error)
{
  return ts_db_list (project,
                     "SELECT name FROM runs WHERE uuid IN (SELECT name FROM texts WHERE kind = "
                     "'queued') ORDER BY id",
                     NULL, error);
}

static int64_t
write_record (TsProject *project, TsRun *run, int64_t n_steps)
{
  g_autofree char *name = ts_run_dup_name (run);
  g_autofree char *failure = ts_run_dup_failure (run);

  ts_db_require_name (project, name);
  if (ts_db_read_integer (project, "SELECT 1 FROM runs WHERE name = ? AND uuid != ?", "tt", name,
                          run->id))
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_EXISTS, "there already is a run '%s'", name);
  ts_db_run (
      project,
      "INSERT INTO runs (uuid, name, steps, goal, failure, created, file, script, parent, "
      "branch_step, split) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, nullif (?10, 0), ?11) "
      "ON CONFLICT (uuid) DO UPDATE SET name = ?2, steps = ?3, goal = ?4, failure = ?5 "
      "WHERE name != ?2 OR steps != ?3 OR goal != ?4 OR failure IS NOT ?5",
      "ttiititttid", run->id, name, n_steps, ts_run_get_goal (run), failure,
      g_get_real_time () / G_USEC_PER_SEC, run->file, run->script, run->parent, run->branch_step,
      run->split);
  ts_db_run (project,
             ts_run_is_queued (run)
                 ? "INSERT OR IGNORE INTO texts (kind, name, text) VALUES ('queued', ?, '')"
                 : "DELETE FROM texts WHERE kind = 'queued' AND name = ?",
             "t", run->id);
  return ts_db_find_run (project, run);
}

/* An era that ends where it begins took no step. */
static void
write_eras (TsProject *project, TsRun *run)
{
  if (ts_run_awaits_carry_over (run))
    ts_db_fail (project, TS_ERROR, TS_ERROR_PROJECT,
                "an edited branch needs a trainer before it is stored");
  for (guint i = 0; i < run->eras->len; i++) {
    const TsEra *era = &g_array_index (run->eras, TsEra, i);

    if (era->end > (i > 0 ? era[-1].end : 1))
      ts_db_run (project,
                 "INSERT OR IGNORE INTO texts (kind, name, text) "
                 "VALUES ('earlier-script', ? || ' ' || ? || ' ' || ?, ?)",
                 "titt", run->id, era->end, era->file, era->script);
  }
}

static int
compare_eras (gconstpointer a, gconstpointer b)
{
  return (((const TsEra *) a)->end > ((const TsEra *) b)->end)
         - (((const TsEra *) a)->end < ((const TsEra *) b)->end);
}

static void
read_eras (TsProject *project, TsRun *run)
{
  g_autoptr (TsRows) rows =
      ts_db_query (project,
                   "SELECT substr (name, length (?1) + 2), text FROM texts "
                   "WHERE kind = 'earlier-script' AND name > ?1 AND name < ?1 || '!'",
                   "t", run->id);

  while (ts_db_next (project, rows)) {
    char *file;
    int64_t end = g_ascii_strtoll (ts_db_get_text (project, rows, 0), &file, 10);
    TsEra era = { end, g_strdup (file + (*file == ' ')),
                  g_strdup (ts_db_get_text (project, rows, 1)) };

    g_array_append_val (run->eras, era);
  }
  g_array_sort (run->eras, compare_eras);
}

/* Each step's settings are whole. Only those from the last stored step on can have changed. */
static void
write_settings (TsProject *project, int64_t id, TsRun *run)
{
  g_autoptr (GArray) array = ts_run_dup_changes (run);
  const TsSettingsChange *changes = (TsSettingsChange *) array->data;
  int64_t stored =
      ts_db_read_integer (project, "SELECT max (step) FROM settings WHERE run = ?", "i", id);
  bool still_there = false;

  for (guint i = 0; i < array->len; i++) {
    still_there |= changes[i].step == stored;
    for (guint k = 0; changes[i].step >= stored && ts_settings_get_info (k); k++) {
      const char *key = ts_settings_get_info (k)->key;
      g_autofree char *value = ts_settings_dup_text (&changes[i].settings, key);

      if (g_str_equal (key, "budget") && changes[i].settings.budget == TS_BUDGET_AUTO) {
        ts_db_run (project, "DELETE FROM settings WHERE run = ? AND step = ? AND key = ?", "iit",
                   id, changes[i].step, key);
        continue;
      }
      ts_db_run (project,
                 "INSERT INTO settings VALUES (?1, ?2, ?3, ?4) "
                 "ON CONFLICT (run, step, key) DO UPDATE SET value = ?4 WHERE value != ?4",
                 "iitt", id, changes[i].step, key, value);
    }
  }
  if (!still_there)
    ts_db_run (project, "DELETE FROM settings WHERE run = ? AND step = ?", "ii", id, stored);
}

static int64_t
sum_block (const void *steps, size_t step_bytes, const void *values, size_t value_bytes)
{
  return (int64_t) crc32_z (crc32_z (0, steps, step_bytes), values, value_bytes);
}

/* How many rows are stored. If some were filled in among them since, they are all dropped. */
static int64_t
count_stored_rows (TsProject *project, int64_t id, TsRun *run, const char *name)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  int64_t stored = ts_db_read_integer (
      project, "SELECT first + count FROM metrics WHERE run = ? AND name = ? ORDER BY first DESC",
      "it", id, name);

  if (stored > 0 && strchr (name, '/') && ts_run_get_script (run))
    ts_run_read_series (run, name, stored - 1, steps, values);
  if (steps->len == 0
      || ts_db_read_integer (
          project,
          "SELECT substr (steps, -8) = ? FROM metrics WHERE run = ? AND name = ? "
          "ORDER BY first DESC",
          "bit", steps->data, sizeof (int64_t), id, name))
    return stored;
  ts_db_run (project, "DELETE FROM metrics WHERE run = ? AND name = ?", "it", id, name);
  return 0;
}

static void
write_series (TsProject *project, int64_t id, TsRun *run, const char *name, int64_t n_steps)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  int64_t stored = count_stored_rows (project, id, run, name);
  int64_t width = ts_run_read_series (run, name, stored, steps, values), count = steps->len;

  while (count > 0 && g_array_index (steps, int64_t, count - 1) > n_steps)
    count--;
  for (int64_t first = 0; first < count; first += MOST_BLOCK_ROWS) {
    int64_t rows = MIN (MOST_BLOCK_ROWS, count - first);
    const void *block_steps = &g_array_index (steps, int64_t, first);
    const void *block = &g_array_index (values, double, first *width);
    size_t step_bytes = rows * sizeof (int64_t), bytes = rows * width * sizeof (double);

    ts_db_run (project, "INSERT INTO metrics VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", "itiiiibb", id,
               name, stored + first, rows, width, sum_block (block_steps, step_bytes, block, bytes),
               block_steps, step_bytes, block, bytes);
  }
}

/* Over all that decides how a run goes on, and has no checksum of its own. */
static uint32_t
sum_recipe (TsProject *project, int64_t id, double split)
{
  static const char *const queries[] = {
    "SELECT script FROM runs WHERE id = ?",
    "SELECT step, key, value FROM settings WHERE run = ? ORDER BY step, key",
    ("SELECT step, epoch, used, counter, optimizer, variables FROM checkpoints "
     "WHERE run = ? ORDER BY step"),
    ("SELECT step, name, array FROM checkpoints JOIN checkpoint_tensors ON checkpoint = id "
     "WHERE run = ? ORDER BY step, name"),
    ("SELECT texts.name, text FROM runs JOIN texts ON kind = 'earlier-script' "
     "AND texts.name > uuid AND texts.name < uuid || '!' WHERE runs.id = ? ORDER BY texts.name"),
  };
  uint32_t sum = crc32_z (0, (const void *) &split, sizeof split);

  for (size_t i = 0; i < G_N_ELEMENTS (queries); i++) {
    g_autoptr (TsRows) rows = ts_db_query (project, queries[i], "i", id);

    while (ts_db_next (project, rows))
      for (int column = 0; column < sqlite3_column_count (rows); column++) {
        const char *text = (const char *) sqlite3_column_text (rows, column) ?: "";

        sum = crc32_z (sum, (const void *) text, strlen (text) + 1);
      }
  }
  return sum;
}

static void
write_checksum (TsProject *project, int64_t id, TsRun *run, int64_t n_steps)
{
  ts_db_run (project,
             "INSERT INTO texts (kind, name, text) VALUES ('checksum', ?, ? || ' ' || ?) "
             "ON CONFLICT (kind, name) DO UPDATE SET text = excluded.text "
             "WHERE text != excluded.text",
             "tii", run->id, n_steps, (int64_t) sum_recipe (project, id, run->split));
}

/* A program that knows no checksums leaves none, or one for fewer steps than it has trained. */
static void
verify_checksum (TsProject *project, int64_t id, TsRun *run)
{
  if (ts_db_read_integer (project,
                          "SELECT 1 FROM texts WHERE kind = 'checksum' AND name = ?1 "
                          "AND text GLOB ?2 || ' *' AND text != ?2 || ' ' || ?3",
                          "tii", run->id, run->n_steps,
                          (int64_t) sum_recipe (project, id, run->split)))
    ts_db_damaged (project,
                   "the script, settings or checkpoints of the run '%s' fail their checksum",
                   run->name);
}

bool
ts_project_put_run (TsProject *project, TsRun *run, GCancellable *cancellable, GError **error)
{
  g_autoptr (TsDataset) data = ts_run_dup_dataset (run);

  /* That may read a huge file, so it comes before the project is locked. Data that has become
   * unreadable must not keep the run from being stored. */
  if (data && !ts_dataset_take_fingerprints (data, cancellable, NULL)
      && g_cancellable_set_error_if_cancelled (cancellable, error))
    return false;
  ts_db_begin (project, TS_DB_WRITE);

  /* A trainer may add to the run meanwhile. In this order, no checkpoint is ahead of the steps. */
  g_autoptr (GPtrArray) checkpoints = ts_run_dup_checkpoints (run);
  int64_t n_steps = ts_run_get_n_steps (run);
  g_auto (GStrv) names = ts_run_dup_series_names (run);
  int64_t id = write_record (project, run, n_steps);

  ts_db_write_run_data (project, id, run, false, cancellable);
  write_eras (project, run);
  write_settings (project, id, run);
  for (char **name = names; *name; name++)
    write_series (project, id, run, *name, n_steps);

  g_autoptr (GHashTable) written = ts_db_write_checkpoints (project, id, checkpoints);
  write_checksum (project, id, run, n_steps);
  if (!ts_db_end (project, error))
    return false;
  ts_db_release_checkpoints (written);
  return true;
}

static void
read_settings (TsProject *project, int64_t id, TsRun *run)
{
  g_autoptr (TsRows) rows = ts_db_query (
      project, "SELECT step, key, value FROM settings WHERE run = ? ORDER BY step", "i", id);

  while (ts_db_next (project, rows)) {
    TsSettingsChange change = { sqlite3_column_int64 (rows, 0), ts_settings_default () };
    g_autoptr (GError) error = NULL;

    if (change.step > g_array_index (run->changes, TsSettingsChange, run->changes->len - 1).step)
      g_array_append_val (run->changes, change);
    if (!ts_settings_set_text (
            &g_array_index (run->changes, TsSettingsChange, run->changes->len - 1).settings,
            ts_db_get_text (project, rows, 1), ts_db_get_text (project, rows, 2), &error))
      ts_db_damaged (project, "in the run '%s', %s", run->name, error->message);
  }
}

static bool
read_block (TsProject *project, TsRows *rows, TsRun *run)
{
  const char *name = ts_db_get_text (project, rows, 0);
  int64_t count = sqlite3_column_int64 (rows, 1), width = sqlite3_column_int64 (rows, 2);
  const void *steps = sqlite3_column_blob (rows, 4), *values = sqlite3_column_blob (rows, 5);
  size_t step_bytes = sqlite3_column_bytes (rows, 4), bytes = sqlite3_column_bytes (rows, 5);
  const TsSeries *series = g_hash_table_lookup (run->series_by_name, name);

  if (count < 1 || count > MOST_BLOCK_ROWS || width < 1 || width > MOST_WIDTH
      || step_bytes != count * sizeof (int64_t) || bytes != count * width * sizeof (double)
      || sqlite3_column_int64 (rows, 6) != (series ? series->steps->len : 0)
      || sqlite3_column_int64 (rows, 3) != sum_block (steps, step_bytes, values, bytes))
    return false;

  /* SQLite's blobs are not aligned. */
  g_autofree int64_t *aligned_steps = g_memdup2 (steps, step_bytes);
  g_autofree double *aligned_values = g_memdup2 (values, bytes);
  return ts_run_append_rows (run, name, width, aligned_steps, aligned_values, count);
}

static void
read_metrics (TsProject *project, int64_t id, TsRun *run)
{
  g_autoptr (TsRows) rows = ts_db_query (project,
                                         "SELECT name, count, width, crc32, steps, data, first "
                                         "FROM metrics WHERE run = ? ORDER BY id",
                                         "i", id);
  int64_t last = 0;

  while (ts_db_next (project, rows))
    if (!read_block (project, rows, run))
      ts_db_damaged (project, "some metrics of the run '%s' fail their checksum", run->name);
  ts_run_find_value (run, TS_SERIES_LOSS, G_MAXINT64, &last, NULL);
  if (run->n_steps < 0 || (run->script && last != run->n_steps))
    ts_db_damaged (project, "the log of the run '%s' does not match its number of steps",
                   run->name);
}

static void
fail_as_missing (TsProject *project, const char *name)
{
  g_autofree char *others = ts_db_read_text (
      project, "SELECT group_concat (name, ', ') FROM (SELECT name FROM runs LIMIT 20)", "");

  ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no run '%s'; the project has %s",
              name, others ?: "none");
}

static void
read_run (TsProject *project, TsRun *run)
{
  g_autoptr (TsRows) rows =
      ts_db_query (project,
                   "SELECT id, uuid, file, script, parent, branch_step, split, "
                   "steps, goal, failure FROM runs WHERE name = ?",
                   "t", run->name);
  if (!ts_db_next (project, rows)) {
    fail_as_missing (project, run->name);
    return;
  }

  int64_t id = sqlite3_column_int64 (rows, 0);
  g_free (run->id);
  run->id = g_strdup (ts_db_get_text (project, rows, 1));
  run->script = ts_db_dup_optional_text (project, rows, 3);
  run->file = run->script ? g_strdup (ts_db_get_text (project, rows, 2))
                          : ts_db_dup_optional_text (project, rows, 2);
  run->parent = ts_db_dup_optional_text (project, rows, 4);
  run->branch_step = sqlite3_column_int64 (rows, 5);
  run->split = sqlite3_column_double (rows, 6);
  run->n_steps = sqlite3_column_int64 (rows, 7);
  run->goal = sqlite3_column_int64 (rows, 8);
  run->failure = ts_db_dup_optional_text (project, rows, 9);
  run->is_queued = ts_db_read_integer (
      project, "SELECT 1 FROM texts WHERE kind = 'queued' AND name = ?", "t", run->id);

  ts_db_read_run_data (project, id, run);
  read_eras (project, run);
  read_settings (project, id, run);
  read_metrics (project, id, run);
  ts_db_read_checkpoints (project, id, run);
  verify_checksum (project, id, run);
}

TsRun *
ts_project_dup_run (TsProject *project, const char *name, GError **error)
{
  g_autoptr (TsRun) run = ts_run_new_empty (name);

  ts_db_begin (project, TS_DB_READ);
  read_run (project, run);
  return ts_db_end (project, error) ? g_steal_pointer (&run) : NULL;
}

bool
ts_project_delete_run (TsProject *project, TsRun *run, GError **error)
{
  ts_db_begin (project, TS_DB_WRITE);
  ts_db_run (project, "DELETE FROM runs WHERE uuid = ?", "t", run->id);
  ts_db_run (project, "DELETE FROM texts WHERE kind IN ('checksum', 'queued') AND name = ?", "t",
             run->id);
  ts_db_run (project,
             "DELETE FROM texts WHERE kind IN ('earlier-script', 'input-columns') "
             "AND name > ?1 AND name < ?1 || '!'",
             "t", run->id);
  return ts_db_end (project, error);
}
