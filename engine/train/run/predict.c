#include "train/run/predict.h"

#include "array/array-private.h"
#include "array/derived.h"
#include "array/spool.h"
#include "core/scope-private.h"
#include "formats/table.h"
#include "train/data/dataset-private.h"
#include "train/run/trainer-private.h"

#define MOST_DEPTH 4

/* One tensor of the output, for all samples so far. */
typedef struct {
  char *name;
  TsSpool *spool;
  TsDType dtype;
  int rank;
  int64_t shape[TS_MAX_RANK];
} Output;

typedef struct {
  TsTrainer *t;
  TsInputs all; /* on the host, and perhaps still in their files */
  int64_t count;
  GPtrArray *outputs;
  bool holds_many;
  const TsMonitor *monitor;
} Prediction;

static void
free_output (gpointer data)
{
  Output *output = data;

  ts_spool_free (output->spool);
  g_free (output->name);
  g_free (output);
}

/* One row with the columns and the words that the run has kept; or NULL. */
static TsArray *
dup_kept_table (TsTrainer *t, TsDataPart part, GArray *columns)
{
  const TsTensor *own = ts_dataset_get_part (t->data, part)->tensor;
  const char *kept = t->run->parts[part].columns;
  void *values;
  g_autoptr (TsArray) table =
      kept && own->rank == 2
          ? ts_array_allocate (TS_FLOAT64, TS_INTS (1, own->shape[1]), &values, NULL)
          : NULL;

  if (!table || !ts_array_restore_columns (table, kept))
    return NULL;
  for (int64_t column = 0; column < own->shape[1]; column++)
    g_array_append_val (columns, column);
  return g_steal_pointer (&table);
}

static bool
is_trained_on (TsTrainer *t, TsDataPart part, const TsDataChoice *choice)
{
  GCancellable *cancellable = ts_scope_get_cancellable (t->s);
  g_autoptr (GString) unheard = g_string_new (NULL);
  g_autoptr (TsTensor) x =
      choice->array ? ts_table_dup_matched (choice, NULL, unheard, cancellable, NULL) : NULL;
  g_autofree char *fingerprint = x ? ts_tensor_dup_fingerprint (x, cancellable, NULL) : NULL;

  return g_strcmp0 (fingerprint, ts_dataset_get_fingerprint (t->data, part)) == 0;
}

/* Without the training table, nothing says which code a word had. */
static bool
match_by_position (const TsDataChoice *given, const char *trained, GString *notice, GError **error)
{
  for (int64_t column = 0; column < given->array->shape[1]; column++)
    if (ts_array_count_words (given->array, column) > 0) {
      g_set_error (error, TS_ERROR, TS_ERROR_TRAIN,
                   "%s holds words, but the run has not kept their codes, and %s as it is now does "
                   "not give them",
                   given->input.label, trained);
      return false;
    }
  g_string_printf (notice,
                   "%s: its columns are taken in their order, since the names that %s had in "
                   "training are not known",
                   given->input.label, trained);
  return true;
}

static TsTensor *
dup_matched (TsTrainer *t, TsDataPart part, const TsDataChoice *given, const TsDataChoice *trained,
             GString *notice, GError **error)
{
  const TsDataInput *own = ts_dataset_get_part (t->data, part);
  GCancellable *cancellable = ts_scope_get_cancellable (t->s);
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (TsArray) table = dup_kept_table (t, part, columns);
  TsDataChoice partner = { { .label = own->label }, table, table ? columns : NULL };

  if (!table && given->array && ts_array_get_column_axis (given->array) == 1) {
    if (trained && trained->array)
      partner = (TsDataChoice){ partner.input, trained->array, trained->columns };
    else if (own->source)
      partner.array = table = ts_source_open_array (own->source, TS_MONITOR (cancellable), NULL);
    if (!is_trained_on (t, part, &partner)) {
      partner = (TsDataChoice){ partner.input };
      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || !match_by_position (given, own->label, notice, error))
        return NULL;
    }
  }
  return ts_table_dup_matched (given, &partner, notice, cancellable, error);
}

static TsTensor *
take_input (TsTrainer *t, int index, const TsDataChoice *given, const TsDataChoice *trained)
{
  TsDataPart part = ts_data_part_for_input (index, false);
  const TsDataInput *own = ts_dataset_get_part (t->data, part);
  bool is_table = given->array && ts_array_get_column_axis (given->array) >= 0;
  g_autoptr (GString) notice = g_string_new (NULL);
  GError *error = NULL;
  TsTensor *x = ts_scope_take (t->s, dup_matched (t, part, given, trained, notice, &error));

  if (!x)
    return ts_scope_take_error (t->s, error);
  if (notice->len > 0)
    ts_scope_say (t->s, TS_MESSAGE_NOTICE, notice->str);
  if (x->rank != own->tensor->rank || x->shape[0] == 0
      || (is_table && x->shape[1] != own->tensor->shape[1]))
    return ts_fail (t->s,
                    "%s has the shape %s, but needs a row for each sample as in %s, which is %s",
                    given->input.label, TS_SHOW (x), own->label, TS_SHOW (own->tensor));
  return x;
}

static void
take_inputs (Prediction *p, const TsDataChoice *inputs, const TsDataChoice *trained)
{
  for (int i = 0; i < p->all.count && !ts_scope_failed (p->t->s); i++) {
    TsTensor *x = p->all.tensors[i] =
        take_input (p->t, i, &inputs[i], trained ? &trained[i] : NULL);

    if (x && i > 0 && x->shape[0] != p->count)
      ts_fail (p->t->s, "%s has %" G_GINT64_FORMAT " samples, but %s has %" G_GINT64_FORMAT,
               inputs[i].input.label, x->shape[0], inputs[0].input.label, p->count);
    p->count = x ? x->shape[0] : 0;
  }
}

/* A model that takes only whole batches gets the last sample several times. */
static TsInputs
gather (Prediction *p, int64_t first, int64_t length)
{
  TsScope *s = p->t->s;
  TsInputs batch = p->all;
  TsTensor *rows = ts_arange (s, ts_integer (s, first), ts_integer (s, first + length),
                              ts_integer (s, 1), TS_INT64);

  rows =
      ts_to_device (s, ts_clamp_max (s, rows, ts_integer (s, p->count - 1)), ts_device_get_cpu ());
  for (int i = 0; i < batch.count; i++) {
    TsDType trained = p->t->parts[ts_data_part_for_input (i, false)]->dtype;
    TsTensor *x = ts_index_select (s, batch.tensors[i], 0, rows);

    if (x
        && (ts_dtype_is_float (trained) || (ts_dtype_is_integer (x->dtype) && trained == TS_INT64)))
      x = ts_to_dtype (s, x, trained);
    batch.tensors[i] = x && x->dtype == TS_FLOAT64 ? x : ts_to_device (s, x, p->t->device);
  }
  return batch;
}

static void
list_tensors (const TsValue *value, const char *name, int depth, TsTensorMap *tensors)
{
  TsValuePart part;

  if (value->kind == TS_VALUE_TENSOR)
    ts_tensor_map_add (tensors, name, value->tensor);
  else if (depth < MOST_DEPTH && (value->kind == TS_VALUE_DICT || ts_value_is_sequence (value)))
    for (guint cursor = 0; ts_value_next_part (value, &cursor, &part);) {
      g_autofree char *inner = ts_value_dup_part_name (value, name, &part);
      bool is_plain = depth == 0 && value->kind == TS_VALUE_DICT;

      list_tensors (part.value, inner + (is_plain ? strlen (name) + 1 : 0), depth + 1, tensors);
    }
}

/* The first batch says what there is: the tensors that have a row for each sample. */
static void
choose_outputs (Prediction *p, const TsTensorMap *tensors, const TsTensor *scores, int64_t length)
{
  for (const char *const *name = ts_tensor_map_get_names (tensors); *name; name++) {
    const TsTensor *x = ts_tensor_map_lookup (tensors, *name);
    Output output = { .dtype = x->dtype, .rank = x->rank };

    if (x->rank == 0 || x->shape[0] != length) {
      ts_scope_notice (p->t->s, "%s is left out, since it has no row for each sample", *name);
    } else if (!p->holds_many && (p->outputs->len > 0 || (scores && x != scores))) {
      ts_scope_notice (p->t->s, "%s is left out; a .npz or .safetensors file would hold it too",
                       *name);
    } else {
      output.name = g_strdup (*name);
      output.spool = ts_spool_new ();
      memcpy (output.shape, x->shape, sizeof output.shape);
      output.shape[0] = p->count;
      g_ptr_array_add (p->outputs, g_memdup2 (&output, sizeof output));
    }
  }
  if (p->outputs->len == 0)
    ts_fail (p->t->s, "%s: forward() returns no tensor with a row for each sample",
             p->t->model->file);
}

static void
append_rows (TsScope *s, Output *output, TsTensor *x, int64_t length, int64_t n_kept)
{
  GError *error = NULL;

  if (!x || x->dtype != output->dtype || x->rank != output->rank || x->shape[0] != length
      || memcmp (x->shape + 1, output->shape + 1, (x->rank - 1) * sizeof *x->shape) != 0) {
    ts_fail (s, "%s changes its shape or dtype from one batch to the next", output->name);
    return;
  }
  x = ts_contiguous (s, ts_to_device (s, ts_narrow (s, x, 0, 0, n_kept), ts_device_get_cpu ()));
  if (x && ts_tensor_get_numel (x) > 0
      && !ts_spool_append (output->spool, ts_tensor_get_data (x),
                           ts_tensor_get_numel (x) * ts_dtype_get_size (x->dtype), &error))
    ts_scope_take_error (s, error);
}

static void
predict_batch (Prediction *p, int64_t first)
{
  TsScope *s = p->t->s;
  int64_t n_kept = MIN (p->t->settings.batch, p->count - first);
  int64_t length = p->t->fixed_batch ?: n_kept;
  TsInputs batch = gather (p, first, length);
  g_autoptr (TsValue) value = ts_model_forward (p->t->model, &batch, NULL);
  g_autoptr (TsTensorMap) tensors = ts_tensor_map_new ();

  if (!value)
    return;
  list_tensors (value, "output", 0, tensors);
  if (first == 0)
    choose_outputs (p, tensors, ts_output_find_scores (value, batch.tensors[0]), length);
  for (guint i = 0; i < p->outputs->len && !ts_scope_failed (s); i++) {
    Output *output = p->outputs->pdata[i];

    append_rows (s, output, ts_tensor_map_lookup (tensors, output->name), length, n_kept);
  }
}

static void
predict_all (gpointer data)
{
  Prediction *p = data;
  TsScope *s = p->t->s;
  GError *error = NULL;

  for (int64_t first = 0; first < p->count && !ts_scope_failed (s); first += p->t->settings.batch) {
    guint mark = ts_scope_mark (s);

    predict_batch (p, first);
    ts_scope_release (s, mark);
    if (!ts_monitor_update (p->monitor, (double) first / (double) p->count, &error))
      ts_scope_take_error (s, g_steal_pointer (&error));
  }
  for (int i = 0; i < p->all.count && !ts_scope_failed (s); i++)
    if (!ts_tensor_check_file (p->all.tensors[i], &error))
      ts_scope_take_error (s, g_steal_pointer (&error));
}

static bool
save (const GPtrArray *outputs, const char *path, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (guint i = 0; i < outputs->len; i++) {
    Output *output = outputs->pdata[i];
    g_autoptr (GBytes) bytes = ts_spool_finish (output->spool, error);
    TsArray *array = bytes ? ts_array_new (bytes, 0, output->dtype,
                                           (TsInts){ output->shape, output->rank }, error)
                           : NULL;

    if (!array)
      return false;
    g_ptr_array_add (arrays, array);
    g_ptr_array_add (names, output->name);
  }
  return ts_save_arrays (path, (const char *const *) names->pdata, (TsArray *const *) arrays->pdata,
                         arrays->len, monitor, error);
}

bool
ts_trainer_predict (TsTrainer *t, int64_t step, const TsDataChoice *inputs,
                    const TsDataChoice *trained, const char *path, const TsMonitor *monitor,
                    GError **error)
{
  const TsFormat *format = ts_format_for_writing (path, error);
  g_autoptr (GPtrArray) outputs = g_ptr_array_new_with_free_func (free_output);
  const char *const *names = ts_dataset_get_input_names (t->data);

  if (!format) {
    g_prefix_error (error, "%s: ", path);
    return false;
  }

  Prediction p = { t,
                   { names ? (int) g_strv_length ((GStrv) names) : 1, names },
                   .outputs = outputs,
                   .holds_many = format->holds_many,
                   .monitor = monitor };
  guint mark = ts_scope_mark (t->s);
  ts_trainer_enter (t, ts_monitor_get_cancellable (monitor));
  take_inputs (&p, inputs, trained);
  if (!ts_scope_failed (t->s))
    ts_trainer_seek (t, step);
  ts_trainer_run_aside (t, predict_all, &p);
  ts_scope_release (t->s, mark);
  return ts_scope_check (t->s, error) && save (outputs, path, monitor, error);
}
