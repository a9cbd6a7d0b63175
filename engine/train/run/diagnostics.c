/* The figures that say why a network does not learn: gradient norms, update ratios, histograms of
 * the parameters, the size of activations and the share of dead units. */
#include "train/run/trainer-private.h"

#include <math.h>

#define HISTOGRAM_WIDTH (2 + TS_SERIES_BINS)
#define CHUNK 256

/* Before a failure, as many steps are diagnosed as took this long to train, within these bounds. */
#define LAST_SECONDS 5
#define FEWEST_LAST 3
#define MOST_LAST 50

/* Neighbours often share a bin, and would wait for each other in one set of counters. */
#define LANES 4

/* Rows wait here until their step is known to be finite. */
typedef struct {
  char *series;
  guint width;
  double values[HISTOGRAM_WIDTH];
} Row;

typedef struct {
  TsTensor *result; /* only compared, to learn its name; NULL once that cannot come */
  char *name;
  int64_t count;

  /* On the device. */
  TsTensor *squares; /* their sum */
  TsTensor *alive;   /* of a rectifier: for each unit, its sum over the batch */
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

  g_clear_pointer (&activation->result, ts_tensor_unref);
  g_clear_pointer (&activation->alive, ts_tensor_unref);
  ts_tensor_unref (activation->squares);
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

static TsTensor *
sum_squares (TsScope *s, TsTensor *tensor)
{
  tensor = ts_detach (s, tensor);
  if (tensor && tensor->dtype != TS_FLOAT64)
    tensor = ts_to_dtype (s, tensor, TS_FLOAT32);
  return ts_sum (s, ts_square (s, tensor), TS_NO_INTS, false);
}

/* By its module, unless it gets a variable of its own. */
static char *
name_activation (const TsSite *site)
{
  const char *call = strrchr (site->call, '/');

  return call && !g_str_has_suffix (call, "[0]") && (strchr (call, '.') || !strchr (call, '['))
             ? g_strdup (call + 1)
             : g_strdup_printf ("%s:%d", site->operation, site->line);
}

static void
hear_operation (TsSite *site, TsValue *const *args, int n_args, TsValue *result, gpointer data)
{
  static const char *const rectifiers[] = { "relu", "relu_", "relu6", NULL };
  static const char *const others[] = { "gelu", "silu", "tanh", "sigmoid",   "leaky_relu",
                                        "elu",  "selu", "mish", "hardswish", NULL };
  Diagnosis *diagnosis = data;
  TsScope *s = diagnosis->trainer->s;
  bool is_rectifier = g_strv_contains (rectifiers, site->operation);

  if ((!is_rectifier && !g_strv_contains (others, site->operation))
      || result->kind != TS_VALUE_TENSOR || result->tensor->rank < 2)
    return;

  guint mark = ts_scope_mark (s);
  TsTensor *alive = is_rectifier ? sum_units (s, result->tensor) : NULL;
  TsTensor *squares = sum_squares (s, result->tensor);
  GArray *activations = diagnosis->activations;

  if (activations->len > 0)
    g_clear_pointer (&g_array_index (activations, Activation, activations->len - 1).result,
                     ts_tensor_unref);
  if (squares) {
    Activation activation = { ts_tensor_ref (result->tensor), name_activation (site),
                              ts_tensor_get_numel (result->tensor), ts_tensor_ref (squares),
                              alive ? ts_tensor_ref (alive) : NULL };
    g_array_append_val (activations, activation);
  }
  ts_scope_release (s, mark);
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
describe_activations (Diagnosis *diagnosis)
{
  TsScope *s = diagnosis->trainer->s;
  g_autoptr (GHashTable) uses = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < diagnosis->activations->len; i++) {
    const Activation *activation = &g_array_index (diagnosis->activations, Activation, i);
    int earlier = GPOINTER_TO_INT (g_hash_table_lookup (uses, activation->name));
    g_autofree char *name = earlier ? g_strdup_printf ("%s[%d]", activation->name, earlier)
                                    : g_strdup (activation->name);
    TsSurvey dead;

    g_hash_table_insert (uses, activation->name, GINT_TO_POINTER (earlier + 1));
    *add_row (diagnosis, TS_SERIES_ACTIVATION, name, 1) =
        sqrt (ts_item (s, activation->squares) / (double) activation->count);
    if (!activation->alive)
      continue;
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
  guint mark = ts_scope_mark (s);
  double norm = sqrt (ts_item (s, sum_squares (s, tensor)));

  ts_scope_release (s, mark);
  return norm;
}

static void
describe_parameter (const char *name, TsTensor *before, TsTensor *after, TsTensor *mean_square,
                    gpointer data)
{
  Diagnosis *diagnosis = data;
  TsScope *s = diagnosis->trainer->s;
  double size =
      describe_values (diagnosis, name, before) * sqrt ((double) ts_tensor_get_numel (before));

  if (size > 0)
    *add_row (diagnosis, TS_SERIES_UPDATE_RATIO, name, 1) =
        measure_norm (s, ts_sub (s, after, before)) / size;
}

static void
measure_and_update (Diagnosis *diagnosis, TsPass *pass)
{
  TsTrainer *t = diagnosis->trainer;
  TsScope *s = t->s;
  const char *const *names = ts_tensor_map_get_names (t->model->parameters);
  TsTensor *const *parameters = ts_tensor_map_get_tensors (t->model->parameters);

  ts_trainer_set_grad_mode (t, false);
  ts_optimizer_inherit_gradients (s, t->optimizer);
  describe_activations (diagnosis);
  for (guint i = 0; names[i]; i++)
    if (ts_tensor_get_grad (parameters[i]))
      *add_row (diagnosis, TS_SERIES_GRAD_NORM, names[i], 1) =
          measure_norm (s, ts_tensor_get_grad (parameters[i]));
  ts_optimizer_preview (s, t->optimizer, &t->settings,
                        ts_settings_get_rate (&t->settings, t->position.step), NULL,
                        describe_parameter, diagnosis);
  ts_pass_update (t, pass);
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
    measure_and_update (&diagnosis, &pass);
  ts_pass_end (t, &pass);

  int64_t bad = ts_trainer_settle (t);
  for (guint i = 0; i < rows->len && !bad && !ts_scope_failed (t->s); i++) {
    const Row *row = &g_array_index (rows, Row, i);
    ts_run_insert_row (t->run, row->series, row->width, step, row->values);
  }
  return bad;
}

static bool
is_diagnosed (TsRun *run, const char *const *series, int64_t step)
{
  int64_t at;

  for (; *series; series++)
    if (g_str_has_prefix (*series, TS_SERIES_GRAD_NORM)
        && ts_run_find_value (run, *series, step, &at, NULL) && at == step)
      return true;
  return false;
}

void
ts_trainer_diagnose_last_steps (TsTrainer *t)
{
  g_auto (GStrv) series = ts_run_dup_series_names (t->run);
  int64_t last = ts_run_get_n_steps (t->run);
  int64_t count = (int64_t) CLAMP (LAST_SECONDS / MAX (t->step_cost, 1e-9), FEWEST_LAST, MOST_LAST);

  for (int64_t step = MAX (1, last - count + 1); step <= last && !ts_scope_failed (t->s); step++)
    if (!is_diagnosed (t->run, (const char *const *) series, step)) {
      ts_trainer_seek (t, step);
      if (!ts_scope_failed (t->s))
        ts_trainer_take_diagnosed_step (t);
    }
}
