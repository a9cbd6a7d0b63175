#include "train/inspect/fault.h"

#include "ops/ops.h"
#include "script/origin.h"

#include <float.h>
#include <math.h>

static int64_t
first_bad_place (const TsSurvey *survey)
{
  return survey->n_nan ? survey->first_nan : survey->first_inf;
}

static double
read_place (TsTensor *tensor, int64_t place)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);

  ts_scope_set_flags (s, TS_SCOPE_NO_GRAD);
  while (tensor && tensor->rank > 0 && ts_tensor_get_numel (tensor) > 0) {
    int64_t length = tensor->shape[tensor->rank - 1];

    tensor = ts_select (s, tensor, -1, place % length);
    place /= length;
  }

  double value = ts_item (s, tensor);
  return ts_scope_check (s, NULL) ? value : 0;
}

/* How likely it is that the bad values of `vertex` came from `input`; 0 if they did not. */
static int
suspect (const TsVertex *vertex, const TsVertex *input)
{
  bool seeking_nan = vertex->value_survey.n_nan > 0;
  int weight = seeking_nan && input->value_survey.n_nan > 0 ? 3
               : input->value_survey.n_inf == 0             ? 0
               : !input->deliberate                         ? 2
                                                            : vertex->deliberate && !seeking_nan;

  if (weight
      && ts_ints_equal (ts_tensor_get_shape (vertex->value), ts_tensor_get_shape (input->value))
      && !isfinite (read_place (input->value, first_bad_place (&vertex->value_survey))))
    return 2 * weight + 1;
  return 2 * weight;
}

int
ts_trace_find_origin (const TsTrace *trace, int vertex)
{
  while (true) {
    const TsVertex *v = &trace->vertices[vertex];
    int strongest = 0;

    for (int i = 0; i < v->n_inputs; i++) {
      int weight = suspect (v, &trace->vertices[v->inputs[i]]);
      if (weight > strongest) {
        strongest = weight;
        vertex = v->inputs[i];
      }
    }
    if (strongest == 0)
      return vertex;
  }
}

int
ts_trace_find_non_finite (const TsTrace *trace)
{
  for (int i = 0; i < trace->n_vertices; i++) {
    const TsVertex *v = &trace->vertices[i];
    if (v->value_survey.n_nan > 0 || (v->value_survey.n_inf > 0 && !v->deliberate))
      return i;
  }
  return -1;
}

/* Notes the first bad cell, and gives "NaN at [3, 7]". */
static char *
locate_surveyed (TsFault *fault, TsTensor *tensor, const TsSurvey *survey)
{
  if (ts_survey_is_finite (survey))
    return g_strdup ("a non-finite value");

  int64_t place = first_bad_place (survey);
  double value = read_place (tensor, place);
  GString *text = g_string_new (survey->n_nan ? "NaN" : value < 0 ? "-inf" : "inf");

  fault->rank = tensor->rank;
  for (int axis = tensor->rank; axis-- > 0; place /= tensor->shape[axis])
    fault->cell[axis] = place % tensor->shape[axis];
  for (int axis = 0; axis < tensor->rank; axis++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, axis ? ", " : " at [", fault->cell[axis]);
  g_string_append (text, tensor->rank ? "]" : "");
  return g_string_free (text, FALSE);
}

static char *
locate (TsFault *fault, TsTensor *tensor)
{
  TsSurvey survey;

  return locate_surveyed (fault, tensor,
                          ts_survey_tensor (tensor, &survey, NULL) ? &survey : &(TsSurvey){ 0 });
}

/* Where its gradient is bad is found at once, since there may be too many to keep. */
typedef struct {
  TsNode *node;
  TsFault cell;
} Sender;

static void
free_sender (gpointer data)
{
  g_free (((Sender *) data)->cell.message);
  g_free (data);
}

GHashTable *
ts_senders_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, free_sender);
}

void
ts_senders_note (GHashTable *senders, TsBackward *pass, TsNode *node)
{
  for (int i = 0; i < ts_node_get_n_inputs (node); i++) {
    TsNode *parent = ts_node_get_parent (node, i);
    TsTensor *sent = ts_backward_get_sent (pass, i);
    Sender sender = { node };

    if (!sent || !parent || g_hash_table_contains (senders, parent)
        || ts_tensor_is_all_finite (sent))
      continue;

    /* Only the first of a chain can be blamed. */
    if (!g_hash_table_contains (senders, node))
      sender.cell.message = locate (&sender.cell, sent);
    g_hash_table_insert (senders, parent, g_memdup2 (&sender, sizeof sender));
  }
}

/* "FILE:LINE:COLUMN: " of a vertex, or else of the first operation that uses it. */
static char *
describe_place (const TsTrace *trace, int vertex)
{
  const TsSite *site = vertex >= 0 ? trace->vertices[vertex].site : NULL;

  for (int i = vertex + 1; vertex >= 0 && !site && i < trace->n_vertices; i++)
    for (int k = 0; k < trace->vertices[i].n_inputs; k++)
      if (trace->vertices[i].inputs[k] == vertex)
        site = trace->vertices[i].site;
  return site ? g_strdup_printf ("%s:%d:%d: ", site->file, site->line, site->column)
              : g_strdup ("");
}

static void
set_message (TsStep *step, const char *cause, const char *effect)
{
  g_autofree char *place = describe_place (step->trace, step->fault.vertex);

  step->fault.message = g_strdup_printf ("step %" G_GINT64_FORMAT ": %s%s%s%s", step->number, place,
                                         cause, effect ? ", so " : "", effect ?: "");
}

void
ts_step_blame_vertex (TsStep *step, int vertex)
{
  const TsVertex *v = &step->trace->vertices[vertex];
  TsFault *fault = &step->fault;
  g_autofree char *what = v->value_survey.count
                              ? locate_surveyed (fault, v->value, &v->value_survey)
                              : locate (fault, v->value);
  g_autofree char *cause = NULL;
  bool is_batch = false;

  for (guint i = 0; i < step->n_batch_tensors; i++)
    is_batch |= g_strcmp0 (v->name, ts_tensor_map_get_names (step->tensors)[i]) == 0;
  if (v->kind == TS_VERTEX_OPERATION)
    cause = g_strdup_printf ("%s made %s", v->operation, what);
  else if (is_batch && fault->rank > 0 && fault->cell[0] < step->samples->shape[0])
    cause = g_strdup_printf ("the batch's %s holds %s, from sample %.0f of the data", v->name, what,
                             read_place (step->samples, fault->cell[0]));
  else
    cause = g_strdup_printf ("%s holds %s", v->name ?: "a constant", what);

  fault->phase = TS_PHASE_FORWARD;
  fault->vertex = vertex;
  set_message (step, cause, isfinite (step->loss) ? NULL : "the loss is not finite");
}

static void
blame_gradient (TsStep *step, TsTracer *tracer, GHashTable *senders, const char *name, TsTensor *p)
{
  TsFault *fault = &step->fault;
  TsNode *receiver = ts_tensor_get_node (p);
  const Sender *sender = g_hash_table_lookup (senders, receiver);
  g_autofree char *effect = g_strconcat (name, ".grad is not finite", NULL);

  while (sender && g_hash_table_contains (senders, sender->node)) {
    receiver = sender->node;
    sender = g_hash_table_lookup (senders, receiver);
  }

  if (sender)
    *fault = sender->cell;

  g_autofree char *what =
      sender ? g_strdup (sender->cell.message) : locate (fault, ts_tensor_get_grad (p));
  fault->phase = TS_PHASE_BACKWARD;
  fault->vertex = ts_tracer_find_vertex (tracer, sender ? sender->node : receiver);
  fault->receiver = ts_tracer_find_vertex (tracer, receiver);

  g_autofree char *cause =
      sender && fault->vertex >= 0
          ? g_strdup_printf ("the gradient of %s made %s",
                             step->trace->vertices[fault->vertex].operation, what)
          : g_strdup_printf ("adding up the gradients of %s made %s", name, what);
  set_message (step, cause, effect);
}

void
ts_step_check_loss (TsStep *step)
{
  if (!isfinite (step->loss))
    ts_step_blame_vertex (step, ts_trace_find_origin (step->trace, step->trace->n_vertices - 1));
}

void
ts_step_check_gradients (TsStep *step, TsTracer *tracer, GHashTable *senders,
                         const TsTensorMap *parameters)
{
  for (const char *const *name = ts_tensor_map_get_names (parameters); *name; name++) {
    TsTensor *p = ts_tensor_map_lookup (parameters, *name);

    if (!step->fault.message && ts_tensor_get_grad (p)
        && !ts_tensor_is_all_finite (ts_tensor_get_grad (p)))
      blame_gradient (step, tracer, senders, *name, p);
  }
}

void
ts_step_check_update (TsStep *step, TsTracer *tracer, const char *name, TsTensor *p,
                      TsTensor *update, const TsSettings *settings)
{
  if (step->fault.message || ts_tensor_is_all_finite (update))
    return;

  g_autofree char *what = locate (&step->fault, update);
  g_autofree char *optimizer = ts_settings_dup_text (settings, "optimizer");
  g_autofree char *cause = g_strdup_printf ("the %s update of %s made %s", optimizer, name, what);

  step->fault.phase = TS_PHASE_UPDATE;
  step->fault.vertex = ts_tracer_find_vertex (tracer, ts_tensor_get_node (p));
  set_message (step, cause, NULL);
}

void
ts_step_check_moment (TsStep *step, TsTracer *tracer, const char *name, TsTensor *p,
                      TsTensor *mean_square)
{
  if (step->fault.message || !mean_square || ts_tensor_is_all_finite (mean_square))
    return;

  g_autofree char *what = locate (&step->fault, mean_square);
  g_autofree char *cause = g_strdup_printf (
      "the square of %s.grad overflowed and made %s of Adam's second moment", name, what);

  step->fault.phase = TS_PHASE_UPDATE;
  step->fault.vertex = ts_tracer_find_vertex (tracer, ts_tensor_get_node (p));
  set_message (step, cause, "that weight would never move again");
}

/* Names the largest gradient, if the sum of all their squares is more than its dtype holds. */
void
ts_step_check_clipping (TsStep *step, TsTracer *tracer, const TsTensorMap *parameters)
{
  const char *largest = NULL;
  double total = 0, most = 0, limit = FLT_MAX;

  for (const char *const *name = ts_tensor_map_get_names (parameters); *name; name++) {
    TsTensor *grad = ts_tensor_get_grad (ts_tensor_map_lookup (parameters, *name));
    TsSurvey survey;

    if (step->fault.message || !grad || !ts_survey_tensor (grad, &survey, NULL)
        || survey.count == 0)
      continue;

    double squares = survey.rms * survey.rms * (double) survey.count;
    total += squares;
    if (squares > most) {
      most = squares;
      largest = *name;
      limit = grad->dtype == TS_FLOAT64 ? DBL_MAX : grad->dtype == TS_FLOAT16 ? 65504 : FLT_MAX;
    }
  }
  if (!largest || total <= limit)
    return;

  g_autofree char *cause =
      g_strdup_printf ("the squares of %s.grad overflowed in the norm for clipping", largest);
  step->fault.phase = TS_PHASE_UPDATE;
  step->fault.vertex = ts_tracer_find_vertex (
      tracer, ts_tensor_get_node (ts_tensor_map_lookup (parameters, largest)));
  set_message (step, cause, "every gradient would be scaled to zero");
}

void
ts_step_add_fault_origin (TsStep *step, const char *script)
{
  const TsVertex *v = step->fault.vertex >= 0 ? &step->trace->vertices[step->fault.vertex] : NULL;

  if (!v || !v->site || v->kind != TS_VERTEX_OPERATION)
    return;

  g_autofree char *module = ts_site_dup_module (v->site, script);
  g_autofree char *origin = ts_script_dup_origin (script, v->site->line);
  g_autofree char *message = step->fault.message;
  step->fault.message = g_strconcat (message, module ? "; in " : "", module ?: "",
                                     !origin  ? ""
                                     : module ? ", at "
                                              : "; at ",
                                     origin, NULL);
}
