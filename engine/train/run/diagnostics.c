/* The figures that say why a network does not learn: gradient norms, update ratios, histograms of
 * the parameters and the share of dead units. */
#include "train/run/trainer-private.h"

#include <math.h>

#define HISTOGRAM_WIDTH (2 + TS_SERIES_BINS)
#define CHUNK 256

/* Neighbours often share a bin, and would wait for each other in one set of counters. */
#define LANES 4

/* Rows wait here until their step is known to be finite. */
typedef struct {
  char *series;
  guint width;
  double values[HISTOGRAM_WIDTH];
} Row;

typedef struct {
  TsTensor *result; /* only compared, to learn its name */
  char *name;
  TsTensor *alive; /* on the device: for each unit, its sum over the batch */
} Activation;

typedef struct {
  TsTrainer *trainer;
  GArray *rows, *activations;
} Diagnosis;

static void
clear_row (gpointer row)
{
  g_free (((Row *) row)->series);
}

static void
clear_activation (gpointer data)
{
  Activation *activation = data;

  ts_tensor_unref (activation->result);
  ts_tensor_unref (activation->alive);
  g_free (activation->name);
}

static double *
add_row (Diagnosis *diagnosis, const char *prefix, const char *name, guint width)
{
  Row row = { g_strconcat (prefix, name, NULL), width };

  g_array_append_val (diagnosis->rows, row);
  return g_array_index (diagnosis->rows, Row, diagnosis->rows->len - 1).values;
}

/* A unit is a channel of pictures, and otherwise a place along the last axis. */
static TsTensor *
sum_units (TsScope *s, TsTensor *result)
{
  int unit_axis = result->rank >= 4 ? 1 : result->rank - 1, n_others = 0;
  int64_t others[TS_MAX_RANK];

  for (int axis = 0; axis < result->rank; axis++)
    if (axis != unit_axis)
      others[n_others++] = axis;
  return ts_sum (s, ts_detach (s, result), (TsInts){ others, n_others }, false);
}

static void
hear_operation (TsSite *site, TsValue *const *args, int n_args, TsValue *result, gpointer data)
{
  static const char *const rectifiers[] = { "relu", "relu_", "relu6", NULL };
  Diagnosis *diagnosis = data;

  if (!g_strv_contains (rectifiers, site->operation) || result->kind != TS_VALUE_TENSOR
      || result->tensor->rank < 2)
    return;

  TsTensor *alive = sum_units (diagnosis->trainer->s, result->tensor);
  if (alive) {
    Activation activation = { ts_tensor_ref (result->tensor),
                              g_strdup_printf ("%s:%d", site->operation, site->line),
                              ts_tensor_ref (alive) };
    g_array_append_val (diagnosis->activations, activation);
  }
}

static void
hear_assignment (const char *name, TsTensor *tensor, gpointer data)
{
  GArray *activations = ((Diagnosis *) data)->activations;
  Activation *last =
      activations->len ? &g_array_index (activations, Activation, activations->len - 1) : NULL;

  if (last && last->result == tensor && strchr (last->name, ':')) {
    g_free (last->name);
    last->name = g_strdup (name);
  }
}

static void
survey (TsTrainer *t, TsTensor *tensor, TsSurvey *result)
{
  GError *error = NULL;

  *result = (TsSurvey){ 0 };
  if (!ts_scope_failed (t->s) && !ts_survey_tensor (tensor, result, &error))
    ts_scope_take_error (t->s, error);
}

static void
count_dead_units (Diagnosis *diagnosis)
{
  TsScope *s = diagnosis->trainer->s;
  g_autoptr (GHashTable) uses = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < diagnosis->activations->len; i++) {
    const Activation *activation = &g_array_index (diagnosis->activations, Activation, i);
    int earlier = GPOINTER_TO_INT (g_hash_table_lookup (uses, activation->name));
    g_autofree char *name = earlier ? g_strdup_printf ("%s#%d", activation->name, earlier + 1)
                                    : g_strdup (activation->name);
    TsSurvey dead;

    g_hash_table_insert (uses, activation->name, GINT_TO_POINTER (earlier + 1));
    survey (diagnosis->trainer, ts_eq (s, activation->alive, ts_scalar (s, 0)), &dead);
    *add_row (diagnosis, TS_SERIES_DEAD, name, 1) = dead.mean;
  }
}

static void
count_bins (const void *block, int64_t first, int64_t count, TsDType dtype, gpointer data)
{
  const float *values = block;
  double *row = data;
  float low = (float) row[0];
  float scale = row[1] > row[0] ? (float) (TS_SERIES_BINS / (row[1] - row[0])) : 0;
  int counts[LANES][TS_SERIES_BINS] = { 0 }, bins[CHUNK];

  for (int64_t start = 0; start < count; start += CHUNK) {
    int length = (int) MIN (CHUNK, count - start);

#pragma omp simd
    for (int i = 0; i < length; i++) {
      float place = (values[start + i] - low) * scale;

      place = place > 0 ? place : 0;
      bins[i] = (int) (place < TS_SERIES_BINS - 1 ? place : TS_SERIES_BINS - 1);
    }
    for (int i = 0; i < length; i++)
      counts[i % LANES][bins[i]]++;
  }
  for (int lane = 0; lane < LANES; lane++)
    for (int bin = 0; bin < TS_SERIES_BINS; bin++)
      row[2 + bin] += counts[lane][bin];
}

/* Returns the root mean square. */
static double
describe_values (Diagnosis *diagnosis, const char *name, TsTensor *values)
{
  double *row = add_row (diagnosis, TS_SERIES_HISTOGRAM, name, HISTOGRAM_WIDTH);
  TsSurvey all;

  survey (diagnosis->trainer, values, &all);
  row[0] = all.min;
  row[1] = all.max;
  if (all.count > 0 && ts_visit_blocks (values, TS_FLOAT32, count_bins, row, NULL))
    for (int bin = 0; bin < TS_SERIES_BINS; bin++)
      row[2 + bin] /= (double) all.count;
  return all.rms;
}

static double
measure_norm (TsScope *s, TsTensor *tensor)
{
  return sqrt (ts_item (s, ts_sum (s, ts_square (s, tensor), TS_NO_INTS, false)));
}

static void
update_and_measure (Diagnosis *diagnosis, TsPass *pass)
{
  TsTrainer *t = diagnosis->trainer;
  TsScope *s = t->s;
  const char *const *names = ts_tensor_map_get_names (t->model->parameters);
  TsTensor *const *parameters = ts_tensor_map_get_tensors (t->model->parameters);
  g_autofree TsTensor **before = g_new0 (TsTensor *, ts_tensor_map_get_size (t->model->parameters));

  ts_trainer_set_grad_mode (t, false);
  ts_optimizer_inherit_gradients (s, t->optimizer);
  count_dead_units (diagnosis);
  for (guint i = 0; names[i]; i++)
    if (ts_tensor_get_grad (parameters[i])) {
      before[i] = ts_clone (s, parameters[i]);
      *add_row (diagnosis, TS_SERIES_GRAD_NORM, names[i], 1) =
          measure_norm (s, ts_tensor_get_grad (parameters[i]));
    }

  ts_pass_update (t, pass);
  for (guint i = 0; names[i] && !ts_scope_failed (s); i++)
    if (before[i]) {
      double size = describe_values (diagnosis, names[i], before[i])
                    * sqrt ((double) ts_tensor_get_numel (before[i]));
      if (size > 0)
        *add_row (diagnosis, TS_SERIES_UPDATE_RATIO, names[i], 1) =
            measure_norm (s, ts_sub (s, parameters[i], before[i])) / size;
    }
}

int64_t
ts_trainer_take_diagnosed_step (TsTrainer *t)
{
  static const TsScriptHooks hooks = { .operation = hear_operation, .assignment = hear_assignment };
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));
  g_autoptr (GArray) activations = g_array_new (FALSE, FALSE, sizeof (Activation));
  Diagnosis diagnosis = { t, rows, activations };
  int64_t step = t->position.step;
  TsPass pass;

  g_array_set_clear_func (rows, clear_row);
  g_array_set_clear_func (activations, clear_activation);
  ts_pass_begin (t, &pass);
  if (!ts_scope_failed (t->s)) {
    ts_script_set_hooks (t->model->script, &hooks, &diagnosis);
    ts_pass_forward (t, &pass, NULL, NULL);
    ts_script_set_hooks (t->model->script, NULL, NULL);
  }
  if (!ts_scope_failed (t->s) && ts_backward (t->s, pass.loss, NULL, TS_BACKWARD_RELEASE))
    update_and_measure (&diagnosis, &pass);
  ts_pass_end (t, &pass);

  int64_t bad = ts_trainer_settle (t);
  for (guint i = 0; i < rows->len && !bad && !ts_scope_failed (t->s); i++) {
    const Row *row = &g_array_index (rows, Row, i);
    ts_run_append_rows (t->run, row->series, row->width, &step, row->values, 1);
  }
  return bad;
}
