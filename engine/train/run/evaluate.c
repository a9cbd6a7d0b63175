/* Running the model without training it: validation, and the closer look of a TsEvaluation.
 *
 * A model may change its globals or draw random numbers whatever `training` says, so its state is
 * put back afterwards. That is why validating changes no bit of a run. */
#include "train/run/regression.h"
#include "train/run/trainer-private.h"

#include <math.h>

#define MOST_CLASSES 256
#define GRID 64
#define MOST_POINTS 1000

static TsExcursion
leave_training (TsTrainer *t)
{
  TsExcursion excursion = ts_trainer_leave (t);

  if (excursion.state) {
    t->settings = ts_run_get_settings (t->run, t->position.step);
    ts_scope_set_random (t->s, (TsRandom){ t->settings.seed, t->position.counter });
    ts_model_set_training (t->model, false);
    ts_script_set_step (t->model->script, t->position.step);
  }
  return excursion;
}

static void
return_to_training (TsTrainer *t, TsExcursion excursion)
{
  if (excursion.state)
    ts_model_set_training (t->model, true);
  ts_trainer_come_back (t, excursion);
}

static TsTensor *
take_or_fail (TsScope *s, TsTensor *tensor, GError **error)
{
  return tensor ? ts_scope_take (s, tensor) : ts_scope_take_error (s, g_steal_pointer (error));
}

static TsDataPart
get_validation_part (const TsTrainer *t)
{
  return t->parts[TS_DATA_TEST_X] ? TS_DATA_TEST_X : TS_DATA_X;
}

static TsTensor *
accumulate (TsScope *s, TsTensor *total, TsTensor *more)
{
  return total ? ts_add (s, total, more) : more;
}

static TsValue *
predict (TsTrainer *t, TsDataPart part, TsTensor *rows)
{
  TsInputs inputs = ts_trainer_gather_inputs (t, part, rows);

  return ts_model_forward (t->model, &inputs, NULL);
}

static void
log_errors (TsTrainer *t, const TsRegression *regression, int64_t step)
{
  TsErrors errors;

  if (ts_regression_get_errors (regression, &errors)) {
    ts_run_append (t->run, TS_SERIES_TEST_MAE, step, errors.mae);
    ts_run_append (t->run, TS_SERIES_TEST_RMSE, step, errors.rmse);
  }
}

static void
measure (TsTrainer *t, int64_t step)
{
  TsScope *s = t->s;
  TsDataPart part = get_validation_part (t);
  GError *error = NULL;
  TsTensor *all = take_or_fail (s, ts_dataset_dup_validation_rows (t->data, &error), &error);
  TsTensor *losses = NULL, *hits = NULL;
  int64_t count = ts_trainer_count_usable (t, ts_dataset_count_validation (t->data)), n_guesses = 0;
  g_autoptr (GArray) means = g_array_new (FALSE, FALSE, sizeof (TsMean));
  g_autoptr (TsRegression) regression = ts_regression_new ();

  ts_script_set_step (t->model->script, step);
  all = ts_to_device (s, all, ts_tensor_get_device (t->parts[part]));
  for (int64_t first = 0; first < count && !ts_scope_failed (s); first += t->settings.batch) {
    guint mark = ts_scope_mark (s);
    int64_t length = MIN (t->settings.batch, count - first);
    TsTensor *rows = ts_narrow (s, all, 0, first, length);
    TsTensor *y = ts_trainer_gather (t, part + 1, rows);
    g_autoptr (TsValue) output = predict (t, part, rows);
    TsTensor *loss = ts_model_loss (t->model, output, y, NULL);
    TsTensor *guess = ts_trainer_guess (t, output, &y, NULL);

    ts_tracked_add_up (s, t->model->tracked, (double) length, means);
    if (!guess)
      ts_regression_add (regression, t->model, y);
    losses = accumulate (s, losses, ts_mul (s, loss, ts_scalar (s, (double) length)));
    if (guess) {
      TsTensor *right = ts_eq (s, guess, ts_to_dtype (s, y, TS_INT64));
      hits = accumulate (s, hits, ts_sum (s, right, TS_NO_INTS, false));
      n_guesses += ts_tensor_get_numel (guess);
    }

    TsTensor *held = hits ? ts_tensor_ref (hits) : NULL;
    losses = ts_scope_keep (s, mark, losses);
    hits = ts_scope_take (s, held);
  }

  double loss = ts_item (s, losses) / (double) count;
  double accuracy = hits ? ts_item (s, hits) / (double) n_guesses : NAN;
  ts_trainer_check_data (t);
  if (ts_scope_failed (s))
    return;
  ts_run_append (t->run, TS_SERIES_TEST_LOSS, step, loss);
  ts_run_append_means (t->run, TS_SERIES_TEST, step, means);
  if (hits)
    ts_run_append (t->run, TS_SERIES_TEST_ACCURACY, step, accuracy);
  log_errors (t, regression, step);
}

void
ts_trainer_validate (TsTrainer *t)
{
  TsExcursion excursion = leave_training (t);
  GError *error = NULL;

  if (excursion.state)
    measure (t, t->position.step - 1);
  if (excursion.state && !ts_scope_check (t->s, &error)) {
    g_prefix_error (&error, "in the validation before it: ");
    ts_scope_take_error (t->s, error);
  }
  return_to_training (t, excursion);
}

void
ts_trainer_run_aside (TsTrainer *t, void (*func) (gpointer data), gpointer data)
{
  TsExcursion excursion = leave_training (t);

  if (excursion.state)
    func (data);
  return_to_training (t, excursion);
}

static void
clear_evaluation (gpointer data)
{
  TsEvaluation *evaluation = data;

  g_strfreev (evaluation->classes);
  g_strfreev (evaluation->worst_text);
  g_strfreev (evaluation->worst_guessed_text);
  g_clear_pointer (&evaluation->pairs, ts_tensor_unref);
  g_clear_pointer (&evaluation->confusion, ts_tensor_unref);
  g_clear_pointer (&evaluation->worst_x, ts_tensor_unref);
  g_clear_pointer (&evaluation->worst_output, ts_tensor_unref);
  g_clear_pointer (&evaluation->regions, ts_tensor_unref);
  g_clear_pointer (&evaluation->points, ts_tensor_unref);
}

TsEvaluation *
ts_evaluation_ref (TsEvaluation *evaluation)
{
  return g_atomic_rc_box_acquire (evaluation);
}

void
ts_evaluation_unref (TsEvaluation *evaluation)
{
  g_atomic_rc_box_release_full (evaluation, clear_evaluation);
}

/* A row-major host copy in `dtype`, or in its own if that is TS_DTYPE_AUTO. */
static TsTensor *
fetch (TsScope *s, TsTensor *tensor, TsDType dtype)
{
  GError *error = NULL;

  if (ts_scope_failed (s))
    return NULL;

  TsTensor *copy = take_or_fail (s, ts_tensor_dup_to_host (tensor, &error), &error);
  return dtype == TS_DTYPE_AUTO ? copy : ts_contiguous (s, ts_to_dtype (s, copy, dtype));
}

static TsTensor *
dup_fetched (TsScope *s, TsTensor *tensor, TsDType dtype)
{
  TsTensor *copy = fetch (s, tensor, dtype);

  return copy ? ts_tensor_ref (copy) : NULL;
}

static TsTensor *
new_on_host (TsScope *s, TsDType dtype, TsInts shape)
{
  GError *error = NULL;

  return take_or_fail (s, ts_tensor_new (dtype, shape, &error), &error);
}

/* At most `limit` of the rows, evenly spread. */
static TsTensor *
choose_rows (TsTrainer *t, bool validation, int64_t limit)
{
  GError *error = NULL;
  TsTensor *all = take_or_fail (t->s,
                                validation ? ts_dataset_dup_validation_rows (t->data, &error)
                                           : ts_dataset_dup_order (t->data, false, 0, 0, &error),
                                &error);
  if (!all || all->shape[0] <= limit)
    return all;

  int64_t *rows = ts_tensor_get_data (all);
  for (int64_t i = 0; i < limit; i++)
    rows[i] = rows[i * all->shape[0] / limit];
  return ts_narrow (t->s, all, 0, 0, limit);
}

static void
count_confusion (TsScope *s, TsEvaluation *evaluation, TsTensor *labels, TsTensor *guesses,
                 int64_t n_classes)
{
  if (!evaluation->confusion && n_classes <= MOST_CLASSES)
    evaluation->confusion =
        dup_fetched (s, ts_zeros (s, TS_INTS (n_classes, n_classes), TS_INT64), TS_INT64);
  if (!evaluation->confusion || ts_scope_failed (s) || evaluation->confusion->shape[0] != n_classes)
    return;

  int64_t *counts = ts_tensor_get_data (evaluation->confusion);
  const int64_t *label = ts_tensor_get_data (labels), *guess = ts_tensor_get_data (guesses);
  for (int64_t i = 0; i < ts_tensor_get_numel (labels); i++)
    if (label[i] >= 0 && label[i] < n_classes)
      counts[label[i] * n_classes + guess[i]]++;
}

static void
rank_sample (TsEvaluation *evaluation, int64_t row, int64_t label, int64_t guess, double loss)
{
  int place = evaluation->n_worst, room = G_N_ELEMENTS (evaluation->worst);

  while (place > 0 && !(evaluation->worst[place - 1].loss >= loss)
         && !isnan (evaluation->worst[place - 1].loss))
    place--;
  if (place == room)
    return;
  evaluation->n_worst = MIN (room, evaluation->n_worst + 1);
  memmove (&evaluation->worst[place + 1], &evaluation->worst[place],
           (evaluation->n_worst - 1 - place) * sizeof *evaluation->worst);
  evaluation->worst[place] = (typeof (*evaluation->worst)){ row, label, guess, loss };
}

typedef struct {
  int64_t index, count;
} Sample;

static TsTensor *
take_sample (TsScope *s, TsTensor *tensor, gpointer data)
{
  const Sample *sample = data;

  return tensor->rank > 0 && tensor->shape[0] == sample->count
             ? ts_narrow (s, tensor, 0, sample->index, 1)
             : tensor;
}

static TsTensor *
fetch_as_it_is (TsScope *s, TsTensor *tensor, gpointer unused)
{
  return fetch (s, tensor, TS_DTYPE_AUTO);
}

/* The model's own loss, on each sample alone. A loss that needs whole batches ranks none. */
static void
rank_batch (TsTrainer *t, TsEvaluation *evaluation, TsTensor *rows, TsValue *output, TsTensor *y,
            TsTensor *labels, TsTensor *guesses)
{
  TsScope *s = t->s;
  int64_t count = rows->shape[0];
  bool has_class = guesses && ts_tensor_get_numel (guesses) == count;
  const TsTensor *scores = ts_output_find_scores (output, y);

  if (ts_scope_failed (s) || !scores || scores->rank == 0 || scores->shape[0] != count)
    return;
  for (int64_t i = 0; i < count && !ts_scope_failed (s); i++) {
    guint mark = ts_scope_mark (s);
    g_autoptr (TsValue) one = ts_output_map (s, output, take_sample, &(Sample){ i, count });
    double loss = ts_item (s, ts_model_loss (t->model, one, ts_narrow (s, y, 0, i, 1), NULL));

    if (!ts_scope_failed (s))
      rank_sample (evaluation, ((int64_t *) ts_tensor_get_data (rows))[i],
                   has_class ? ((int64_t *) ts_tensor_get_data (labels))[i] : -1,
                   has_class ? ((int64_t *) ts_tensor_get_data (guesses))[i] : -1, loss);
    ts_scope_release (s, mark);
  }
  ts_scope_check (s, NULL);
}

static void
evaluate_batch (TsTrainer *t, TsEvaluation *evaluation, TsDataPart part, TsTensor *rows,
                TsRegression *regression)
{
  TsScope *s = t->s;
  TsTensor *y = ts_trainer_gather (t, part + 1, rows);
  g_autoptr (TsValue) output = predict (t, part, rows);
  int64_t n_classes = 0;

  ts_model_loss (t->model, output, y, NULL);

  TsTensor *labels = y, *guesses = ts_trainer_guess (t, output, &labels, &n_classes);

  if (guesses) {
    guesses = fetch (s, guesses, TS_INT64);
    labels = fetch (s, labels, TS_INT64);
    count_confusion (s, evaluation, labels, guesses, n_classes);
  } else {
    ts_regression_add (regression, t->model, y);
  }
  if (ts_scope_failed (s))
    return;

  g_autoptr (TsValue) on_host = ts_output_map (s, output, fetch_as_it_is, NULL);
  rank_batch (t, evaluation, rows, on_host, fetch (s, y, TS_DTYPE_AUTO), labels, guesses);
}

/* The one with most to see: a picture rather than its size, and tokens rather than their mask. */
static TsTensor *
choose_pictured_input (const TsInputs *inputs)
{
  TsTensor *best = NULL;
  int64_t most = -1;

  for (int i = 0; i < inputs->count && inputs->tensors[i]; i++) {
    bool is_aid = inputs->names && g_regex_match_simple ("mask|type|pos", inputs->names[i], 0, 0);
    int64_t size = is_aid ? 0 : ts_tensor_get_numel (inputs->tensors[i]);

    best = size > most ? inputs->tensors[i] : best;
    most = MAX (most, size);
  }
  return best;
}

static void
picture_worst (TsTrainer *t, TsEvaluation *evaluation, TsDataPart part)
{
  TsScope *s = t->s;
  TsTensor *rows = new_on_host (s, TS_INT64, TS_INTS (evaluation->n_worst));

  for (int i = 0; rows && i < evaluation->n_worst; i++)
    ((int64_t *) ts_tensor_get_data (rows))[i] = evaluation->worst[i].row;

  TsInputs inputs = ts_trainer_gather_inputs (t, part, rows);
  evaluation->worst_x = dup_fetched (s, choose_pictured_input (&inputs), TS_DTYPE_AUTO);

  if (t->fixed_batch)
    return;

  g_autoptr (TsValue) output = ts_model_forward (t->model, &inputs, NULL);
  TsTensor *scores = ts_output_find_scores (output, rows);
  if (scores)
    evaluation->worst_output = dup_fetched (s, scores, TS_DTYPE_AUTO);
}

static void
place_points (TsTrainer *t, TsEvaluation *evaluation)
{
  TsScope *s = t->s;
  TsTensor *rows = choose_rows (t, false, MOST_POINTS);
  TsTensor *x = fetch (s, ts_trainer_gather (t, TS_DATA_X, rows), TS_FLOAT64);
  TsTensor *y = fetch (s, ts_trainer_gather (t, TS_DATA_Y, rows), TS_FLOAT64);
  TsTensor *points = y ? new_on_host (s, TS_FLOAT64, TS_INTS (y->shape[0], 3)) : NULL;

  if (ts_scope_failed (s))
    return;
  evaluation->points = ts_tensor_ref (points);
  ts_copy_ (s, ts_narrow (s, points, 1, 0, 2), x);
  ts_copy_ (s, ts_select (s, points, 1, 2), ts_reshape (s, y, TS_INTS (-1)));

  for (int64_t axis = 0; axis < 2 && !ts_scope_failed (s); axis++) {
    TsTensor *column = ts_select (s, x, 1, axis);
    TsSurvey survey;

    if (!column || !ts_survey_tensor (column, &survey, NULL))
      return;

    double margin = survey.max > survey.min ? (survey.max - survey.min) * 0.08 : 1;
    evaluation->bounds[2 * axis] = survey.min - margin;
    evaluation->bounds[2 * axis + 1] = survey.max + margin;
  }
}

static void
map_regions (TsTrainer *t, TsEvaluation *evaluation)
{
  TsScope *s = t->s;
  TsTensor *grid = new_on_host (s, TS_FLOAT64, TS_INTS ((int64_t) GRID * GRID, 2));
  const double *bounds = evaluation->bounds;
  bool is_probability = t->model->output_kind == TS_OUTPUT_PROBABILITY;

  place_points (t, evaluation);
  if (ts_scope_failed (s))
    return;

  double *cell = ts_tensor_get_data (grid);
  for (int row = 0; row < GRID; row++)
    for (int column = 0; column < GRID; column++) {
      *cell++ = bounds[0] + (bounds[1] - bounds[0]) * (column + 0.5) / GRID;
      *cell++ = bounds[2] + (bounds[3] - bounds[2]) * (row + 0.5) / GRID;
    }
  grid = ts_to_device (s, ts_to_dtype (s, grid, t->parts[TS_DATA_X]->dtype),
                       ts_tensor_get_device (t->parts[TS_DATA_X]));

  TsInputs inputs = { 1, ts_dataset_get_input_names (t->data), { grid } };
  g_autoptr (TsValue) output = ts_model_forward (t->model, &inputs, NULL);
  TsTensor *scores = ts_output_find_scores (output, grid);
  if (!scores)
    return;

  /* A single logit is class 1's score, against 0 for class 0; a probability, against a half. */
  scores = ts_reshape (s, scores, TS_INTS (GRID, GRID, -1));
  if (scores && scores->shape[2] == 1)
    scores = ts_pad (s, scores, TS_INTS (1, 0), "constant", is_probability ? 0.5 : 0);
  evaluation->regions = dup_fetched (s, scores, TS_FLOAT32);
}

static GStrv
dup_class_names (TsTrainer *t)
{
  const TsValue *list = ts_script_get_global (t->model->script, "classes");
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  if (!list || !ts_value_is_sequence (list))
    return NULL;
  for (guint i = 0; i < list->items->len; i++) {
    if (ts_value_get_item (list, i)->kind != TS_VALUE_STRING)
      return NULL;
    g_strv_builder_add (names, ts_value_get_item (list, i)->string);
  }
  return g_strv_builder_end (names);
}

/* Classes that are as many as the words are those words. */
static void
spell_out (TsTrainer *t, TsEvaluation *evaluation)
{
  g_autoptr (GPtrArray) words = ts_scope_failed (t->s) ? NULL : ts_model_dup_vocabulary (t->model);
  TsTensor *scores = evaluation->worst_output;

  if (!words)
    return;
  evaluation->worst_text = ts_spell_tokens (t->s, words, evaluation->worst_x);
  if (evaluation->worst_text && scores && scores->rank == 3 && scores->shape[2] >= words->len)
    evaluation->worst_guessed_text =
        ts_spell_tokens (t->s, words, ts_argmax (t->s, scores, TS_INTS (2), false));
  if (evaluation->classes || !evaluation->confusion
      || evaluation->confusion->shape[0] != words->len)
    return;
  evaluation->classes = g_new0 (char *, words->len + 1);
  for (guint i = 0; i < words->len; i++)
    evaluation->classes[i] = g_strdelimit (g_strdup (words->pdata[i] ?: ""), "\n", ' ');
}

static void
evaluate (TsTrainer *t, TsEvaluation *evaluation, int64_t limit)
{
  TsScope *s = t->s;
  TsDataPart part = get_validation_part (t);
  TsTensor *all = choose_rows (t, evaluation->is_validation, limit);
  const TsTensor *x = t->parts[TS_DATA_X], *y = t->parts[TS_DATA_Y];
  g_autoptr (TsRegression) regression = ts_regression_new ();

  evaluation->classes = dup_class_names (t);
  evaluation->n_samples = all ? ts_trainer_count_usable (t, all->shape[0]) : 0;
  for (int64_t first = 0; first < evaluation->n_samples && !ts_scope_failed (s);
       first += t->settings.batch) {
    guint mark = ts_scope_mark (s);
    int64_t length = MIN (t->settings.batch, evaluation->n_samples - first);

    evaluate_batch (t, evaluation, part, ts_narrow (s, all, 0, first, length), regression);
    ts_scope_release (s, mark);
  }
  if (ts_regression_get_errors (regression, &evaluation->errors))
    evaluation->pairs = ts_regression_dup_pairs (regression);
  if (evaluation->n_worst > 0)
    picture_worst (t, evaluation, part);
  spell_out (t, evaluation);
  if (evaluation->confusion && !t->fixed_batch && x->rank == 2 && x->shape[1] == 2
      && !t->parts[ts_data_part_for_input (1, false)] && ts_tensor_get_numel (y) == y->shape[0])
    map_regions (t, evaluation);
}

TsEvaluation *
ts_trainer_evaluate (TsTrainer *t, int64_t step, int64_t limit, GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (TsEvaluation) evaluation = g_atomic_rc_box_new0 (TsEvaluation);

  ts_trainer_enter (t, cancellable);
  ts_trainer_seek (t, step);

  TsExcursion excursion = leave_training (t);
  evaluation->step = step;
  evaluation->is_validation = ts_dataset_count_validation (t->data) > 0;
  if (excursion.state)
    evaluate (t, evaluation, limit);
  ts_trainer_check_data (t);
  return_to_training (t, excursion);
  return ts_scope_check (t->s, error) ? g_steal_pointer (&evaluation) : NULL;
}
