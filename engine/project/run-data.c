/* The data of a run: stored once under its fingerprint, or linked. */
#include "formats/stack.h"
#include "project/database.h"
#include "project/runs.h"
#include "train/data/dataset-private.h"
#include "train/run/run-private.h"

#define LARGEST_EMBEDDED (INT64_C (16) << 20)

/* "y", "x" or, for an input with a name, "x2=mask". */
static char *
dup_key (const TsRun *run, TsDataPart part)
{
  int input = ts_data_part_get_input (part);

  return g_strjoin ("=", ts_data_part_get_name (part),
                    run->input_names && input >= 0 ? run->input_names[input] : NULL, NULL);
}

static int
count_parts (const TsRun *run)
{
  return ts_data_count_parts ((const char *const *) run->input_names);
}

static void
write_part (TsProject *project, int64_t id, const char *key, const TsDataRecord *record)
{
  g_autofree char *member = NULL;
  g_autofree char *path = record->source ? ts_source_split (record->source, &member) : NULL;
  g_autofree char *lasting = path ? ts_path_dup_lasting (path) : NULL;
  g_autofree char *uri = lasting ? g_filename_to_uri (lasting, NULL, NULL) : NULL;
  g_autofree char *project_path = ts_project_dup_path (project);
  g_autofree char *relative = ts_relate_uri (project_path, uri);
  g_autofree char *label = g_utf8_make_valid (record->label, -1);

  ts_db_run (project,
             "INSERT INTO run_data VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (run, part) "
             "DO UPDATE SET uri = ?5, relative = ?6, member = ?7 "
             "WHERE ?5 IS NOT NULL AND (uri IS NOT ?5 OR member IS NOT ?7) AND ?8",
             "itttttti", id, key, label, record->fingerprint, uri, relative, member,
             (int64_t) (path && ts_path_exists (path)));
}

void
ts_db_write_run_data (TsProject *project, int64_t id, TsRun *run, bool embed,
                      GCancellable *cancellable)
{
  g_autoptr (TsDataset) data = ts_run_dup_dataset (run);

  for (int part = 0; part < count_parts (run); part++) {
    TsDataRecord record = run->parts[part];
    const TsDataInput *input = data ? ts_dataset_get_part (data, part) : NULL;

    if (!record.label)
      continue;
    if (input) {
      record.source = (char *) input->source;
      record.fingerprint = (char *) ts_dataset_get_fingerprint (data, part);
    }

    g_autofree char *key = dup_key (run, part);
    write_part (project, id, key, &record);
    if (record.columns && strlen (record.columns) <= LARGEST_EMBEDDED)
      ts_db_run (project,
                 "INSERT OR IGNORE INTO texts (kind, name, text) "
                 "VALUES ('input-columns', ? || ' ' || ?, ?)",
                 "ttt", run->id, key, record.columns);

    if (input && !ts_db_find_tensor (project, TS_SHELF_DATA, record.fingerprint)
        && (embed || !input->source
            || ts_tensor_get_numel (input->tensor)
                       * (int64_t) ts_dtype_get_size (input->tensor->dtype)
                   <= LARGEST_EMBEDDED))
      ts_db_put_tensor (project, TS_SHELF_DATA, record.fingerprint, input->tensor, cancellable);
  }
}

static GStrv
read_input_names (TsProject *project, int64_t id)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (int input = 0; input < TS_MOST_INPUTS; input++) {
    g_autofree char *name =
        ts_db_read_text (project,
                         "SELECT substr (part, length (?2) + 2) FROM run_data WHERE run = ?1 AND "
                         "part GLOB ?2 || '=*'",
                         "it", id, ts_data_part_get_name (ts_data_part_for_input (input, false)));

    if (!name && input == 0)
      return NULL;
    if (!name)
      break;
    g_strv_builder_add (names, name);
  }
  return g_strv_builder_end (names);
}

void
ts_db_read_run_data (TsProject *project, int64_t id, TsRun *run)
{
  run->input_names = read_input_names (project, id);
  for (int part = 0; part < count_parts (run); part++) {
    g_autofree char *key = dup_key (run, part);
    g_autoptr (TsRows) rows = ts_db_query (
        project,
        "SELECT label, fingerprint, uri, relative, member FROM run_data WHERE run = ? AND part = ?",
        "it", id, key);

    if (!ts_db_next (project, rows))
      continue;

    g_autofree char *uri = ts_db_dup_optional_text (project, rows, 2);
    g_autofree char *relative = ts_db_dup_optional_text (project, rows, 3);
    g_autofree char *member = ts_db_dup_optional_text (project, rows, 4);
    g_autofree char *path = uri ? ts_db_locate (project, uri, relative) : NULL;
    run->parts[part] = (TsDataRecord){ g_strdup (ts_db_get_text (project, rows, 0)),
                                       path ? g_strjoin (":", path, member, NULL) : NULL,
                                       g_strdup (ts_db_get_text (project, rows, 1)) };
    run->parts[part].columns = ts_db_read_text (
        project, "SELECT text FROM texts WHERE kind = 'input-columns' AND name = ? || ' ' || ?",
        "tt", run->id, key);
  }
}

/* A run may have taken only some of a table's columns, or other codes for its words. `partner` is
 * the source of the training table, if this is a test one. */
static TsTensor *
load_source (const char *source, const char *partner, const char *fingerprint,
             GCancellable *cancellable, GError **error)
{
  const TsMonitor *monitor = TS_MONITOR (cancellable);
  g_autoptr (TsArray) array = ts_source_open_array (source, monitor, error);

  if (!array)
    return NULL;
  if (ts_array_get_column_axis (array) < 0) {
    TsTensor *tensor = ts_array_to_lazy_tensor (array, monitor, error);
    if (!tensor)
      g_prefix_error (error, "%s: ", source);
    return tensor;
  }

  g_autoptr (TsArray) training = partner ? ts_source_read (partner, monitor, NULL) : NULL;
  TsTensor *tensor = ts_table_recover_tensor (array, training, fingerprint, cancellable);
  if (!tensor && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error (error, TS_ERROR, TS_ERROR_TRAIN,
                 "%s does not give the values that the run had, so a replay would be wrong. If the "
                 "file has not changed, an earlier release took other rows from it: open the "
                 "project there, and choose Embed Data in Project",
                 source);
  return tensor;
}

static TsTensor *
load_part (TsProject *project, TsRun *run, TsDataPart part, const char *moved_to,
           const char *partner, GCancellable *cancellable, GError **error)
{
  const TsDataRecord *record = &run->parts[part];
  g_autoptr (GError) absent = NULL;

  if (!moved_to) {
    TsTensor *stored =
        ts_project_dup_tensor (project, TS_SHELF_DATA, record->fingerprint, cancellable, &absent);
    if (stored)
      return stored;
    if (!record->source) {
      g_propagate_error (error, g_steal_pointer (&absent));
      return NULL;
    }
  }

  TsTensor *tensor = load_source (moved_to ?: record->source, partner, record->fingerprint ?: "",
                                  cancellable, error);
  g_autofree char *name = ts_run_dup_name (run);
  if (!tensor)
    g_prefix_error (
        error, "the %s of the run '%s' cannot be read: ", ts_run_get_part_name (run, part), name);
  return tensor;
}

bool
ts_project_load_run_data (TsProject *project, TsRun *run,
                          const char *const sources[TS_N_DATA_PARTS], GCancellable *cancellable,
                          GError **error)
{
  const char *all[TS_MOST_DATA_PARTS] = { 0 };

  if (sources)
    memcpy (all, sources, TS_N_DATA_PARTS * sizeof *all);
  return ts_project_load_moved_run_data (project, run, all, cancellable, error);
}

bool
ts_project_load_moved_run_data (TsProject *project, TsRun *run,
                                const char *const sources[TS_MOST_DATA_PARTS],
                                GCancellable *cancellable, GError **error)
{
  g_autoptr (TsDataset) data = ts_run_dup_dataset (run);
  g_autoptr (GPtrArray) loaded = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_tensor_unref);
  TsDataInput parts[TS_MOST_DATA_PARTS] = { 0 };

  if (data)
    return true;
  if (!ts_run_check_step (run, 1, error))
    return false;

  for (int part = 0; part < count_parts (run); part++) {
    const char *moved_to = sources[part];
    const char *source = moved_to ?: run->parts[part].source;
    const char *partner = parts[ts_data_part_get_training (part)].source;

    if (!moved_to && !run->parts[part].label)
      continue;
    parts[part] =
        (TsDataInput){ load_part (project, run, part, moved_to, partner, cancellable, error),
                       source ?: run->parts[part].label, source };
    if (!parts[part].tensor)
      return false;
    g_ptr_array_add (loaded, parts[part].tensor);
  }
  data = ts_dataset_new_named (parts, ts_run_get_input_names (run), run->split, error);
  return data && ts_dataset_take_fingerprints (data, cancellable, error)
         && ts_run_set_dataset (run, data, error);
}

bool
ts_project_embed_run_data (TsProject *project, TsRun *run, GCancellable *cancellable,
                           GError **error)
{
  ts_db_begin (project, TS_DB_WRITE);
  ts_db_write_run_data (project, ts_db_find_run (project, run), run, true, cancellable);
  return ts_db_end (project, error);
}

bool
ts_project_find_run_data (TsProject *project, TsRun *run, const char *path,
                          GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder = g_path_get_dirname (path);

  g_ptr_array_set_size (sources, TS_MOST_DATA_PARTS);
  ts_db_begin (project, TS_DB_READ);
  for (int part = 0; part < count_parts (run); part++) {
    g_autofree char *key = dup_key (run, part);
    g_autoptr (TsRows) rows =
        ts_db_query (project,
                     "SELECT uri, member FROM run_data WHERE run = ? AND part = ? AND uri NOT NULL "
                     "AND fingerprint NOT IN (SELECT name FROM tensors WHERE shelf = 'data')",
                     "it", ts_db_find_run (project, run), key);

    if (!ts_db_next (project, rows))
      continue;

    g_autofree char *old = ts_db_locate (project, ts_db_get_text (project, rows, 0), NULL);
    g_autofree char *member = ts_db_dup_optional_text (project, rows, 1);
    g_autofree char *name = g_path_get_basename (old);
    g_autofree char *beside = g_build_filename (folder, name, NULL);
    bool is_beside = ts_path_exists (beside) && !g_str_equal (beside, old);
    sources->pdata[part] = g_strjoin (":", is_beside ? beside : path, member, NULL);
  }
  return ts_db_end (project, error)
         && ts_project_load_moved_run_data (project, run, (const char *const *) sources->pdata,
                                            cancellable, error);
}

int64_t
ts_db_find_run (TsProject *project, const TsRun *run)
{
  return ts_db_read_integer (project, "SELECT id FROM runs WHERE uuid = ?", "t", run->id);
}
