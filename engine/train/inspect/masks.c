#include "train/inspect/masks.h"

#include "ops/ops.h"
#include "ops/table.h"

#include <math.h>

typedef enum { NEGATIVE = 1, POSITIVE = 2 } Sign;

typedef struct {
  TsTrace *trace;
  const TsVertexExtras *extras;
  TsScope *s;
  bool *from_batch;
} Marking;

/* Those of its infinities. */
static Sign
find_signs (TsScope *s, TsTensor *tensor)
{
  Sign signs = 0;

  for (Sign sign = NEGATIVE; sign <= POSITIVE && ts_dtype_is_float (tensor->dtype); sign++) {
    TsTensor *is_it = ts_eq (s, tensor, ts_scalar (s, sign == NEGATIVE ? -INFINITY : INFINITY));

    signs |= ts_item (s, ts_sum (s, is_it, TS_NO_INTS, false)) > 0 ? sign : 0;
  }
  return signs;
}

/* The tensors that may hand deliberate infinities to a vertex. */
static void
add_sources (const Marking *m, int vertex, GPtrArray *sources)
{
  const TsVertex *v = &m->trace->vertices[vertex];

  if (m->extras[vertex].constants)
    g_ptr_array_extend (sources, m->extras[vertex].constants, NULL, NULL);
  for (int i = 0; i < v->n_inputs; i++)
    if (m->trace->vertices[v->inputs[i]].deliberate)
      g_ptr_array_add (sources, m->trace->vertices[v->inputs[i]].value);
}

static bool
has_signs_of (TsScope *s, const TsVertex *v, GPtrArray *sources)
{
  Sign given = 0;

  for (guint i = 0; i < sources->len; i++)
    given |= find_signs (s, sources->pdata[i]);
  return given && !(find_signs (s, v->value) & ~given);
}

/* A mask may also hold the least number of its dtype, and two such add up to an infinity. */
static bool
has_cells_of (const Marking *m, TsVertex *v, GPtrArray *sources)
{
  TsScope *s = m->s;
  TsTensor *own = v->value;
  TsTensor *edge = ts_scalar (s, own->dtype == TS_FLOAT64   ? 1.79e308
                                 : own->dtype == TS_FLOAT16 ? 65500
                                                            : 3.38e38);
  TsSurvey survey;

  for (int i = 0; i < v->n_inputs; i++)
    if (m->trace->vertices[v->inputs[i]].value_survey.count > 0)
      g_ptr_array_add (sources, m->trace->vertices[v->inputs[i]].value);
  for (guint i = 0; i < sources->len; i++)
    if (ts_dtype_is_float (((TsTensor *) sources->pdata[i])->dtype))
      own = ts_where (s, ts_ge (s, ts_abs (s, sources->pdata[i]), edge), ts_scalar (s, 0), own);
  if (!own || !ts_survey_tensor (own, &survey, NULL) || survey.count != v->value_survey.count)
    return false;
  if (survey.n_inf > 0)
    v->value_survey.first_inf = survey.first_inf;
  return survey.n_inf == 0;
}

/* As in `log(tril(ones(n, n)))`. */
static bool
is_made_from_switches (const Marking *m, int vertex)
{
  const TsVertex *v = &m->trace->vertices[vertex];
  const TsSurvey *input = v->n_inputs == 1 ? &m->trace->vertices[v->inputs[0]].value_survey : NULL;

  return input && !v->requires_grad && !m->from_batch[vertex] && input->all_whole && input->min == 0
         && input->max == 1;
}

static bool
is_deliberate (const Marking *m, int vertex)
{
  static const char *const without_arithmetic[] = { "Joining and padding", "Shape", NULL };
  TsVertex *v = &m->trace->vertices[vertex];
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();

  if (v->kind != TS_VERTEX_OPERATION)
    return v->kind == TS_VERTEX_INPUT && !m->from_batch[vertex];
  for (int i = 0; i < v->n_inputs; i++) {
    const TsVertex *input = &m->trace->vertices[v->inputs[i]];

    if (input->value_survey.n_inf > 0 && !input->deliberate)
      return false;
  }
  if (is_made_from_switches (m, vertex))
    return true;

  /* A value that was changed in place shows what later operations wrote, too. */
  add_sources (m, vertex, sources);
  for (int i = vertex + 1; v->overwritten && i < m->trace->n_vertices; i++)
    if (m->extras[i].storage == m->extras[vertex].storage)
      add_sources (m, i, sources);

  const TsOp *op = ts_op_find_method (v->operation);
  const char *family = op && !v->overwritten ? ts_op_get_family (op) : "";
  if (g_str_equal (family, "Element-wise"))
    return has_cells_of (m, v, sources);
  return g_strv_contains (without_arithmetic, family) || has_signs_of (m->s, v, sources);
}

void
ts_trace_mark_masks (TsTrace *trace, const TsVertexExtras *extras, const char *const *batch,
                     guint n_batch)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autofree bool *from_batch = g_new0 (bool, trace->n_vertices);
  Marking m = { trace, extras, s, from_batch };

  ts_scope_set_flags (s, TS_SCOPE_NO_GRAD);
  for (int i = 0; i < trace->n_vertices; i++) {
    const TsVertex *v = &trace->vertices[i];

    for (guint k = 0; k < n_batch && v->kind == TS_VERTEX_INPUT; k++)
      from_batch[i] |= g_strcmp0 (v->name, batch[k]) == 0;
    for (int k = 0; k < v->n_inputs; k++)
      from_batch[i] |= from_batch[v->inputs[k]];
  }

  /* The mask that is written into a value may come after it, hence the further rounds. */
  for (bool again = true, found; again; again &= found) {
    again = found = false;
    for (int i = 0; i < trace->n_vertices; i++) {
      TsVertex *v = &trace->vertices[i];

      if (v->value_survey.n_inf == 0 || v->deliberate)
        continue;
      v->deliberate = is_deliberate (&m, i);
      v->deliberate &= ts_scope_check (s, NULL);
      ts_scope_release (s, 0);
      found |= v->deliberate;
      again |= v->overwritten && !v->deliberate;
    }
  }
}
