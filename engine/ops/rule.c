#include "ops/rule.h"
#include "ops/complex-private.h"

/* Later sums run in memory order, so a result in g's memory must be laid out as a new one would. */
static bool
can_overwrite (const TsFlow *f, TsTensor *const *inputs, int n)
{
  const TsTensor *g = f->g;

  for (int i = 0; i < n; i++)
    if (inputs[i] && !inputs[i]->is_number
        && (inputs[i]->dtype != g->dtype || inputs[i]->storage->device != g->storage->device
            || !ts_ints_equal (TS_SHAPE (inputs[i]), TS_SHAPE (g))
            || memcmp (inputs[i]->strides, g->strides, g->rank * sizeof (int64_t)) != 0))
      return false;
  return f->may_reuse_g;
}

/* Only the inputs that the formula reads are fetched, so only they are checked for changes. */
static TsTensor *
run_gradient (TsScope *s, TsFlow *f, const TsFormula *formula, bool takes_result)
{
  TsTensor *inputs[TS_FORMULA_MAX_INPUTS] = { NULL };
  int n = f->node->n_inputs;

  if (formula->n_steps == 1 && formula->used_inputs == 1U << (formula->n_inputs - 1))
    return f->g;
  for (int i = 0; i < n; i++)
    if (formula->used_inputs & 1U << i)
      inputs[i] = ts_flow_input (s, f, i);
  if (takes_result && formula->used_inputs & 1U << n)
    inputs[n] = ts_flow_output (s, f);
  inputs[formula->n_inputs - 1] = f->g;
  if (!can_overwrite (f, inputs, formula->n_inputs))
    return ts_compute (s, formula, inputs);
  return ts_formula_run (s, formula, ts_compute_type (f->g->dtype), inputs, &f->g, NULL) ? f->g
                                                                                         : NULL;
}

static TsTensor *
derived_gradient (TsScope *s, TsFlow *f)
{
  const TsFormula *formula =
      ts_formula_derive (*(const TsFormula *const *) f->attributes, f->input);

  if (!formula)
    return ts_fail (s, "a derivative of so high an order is not available");
  return run_gradient (s, f, formula, false);
}

TsTensor *
ts_compute (TsScope *s, const TsFormula *formula, TsTensor *const *inputs)
{
  TS_ENTER (s);

  TsDType dtype = ts_result_type (inputs, formula->n_inputs);
  TsTensor *out = ts_prim_map (s, formula, ts_compute_type (dtype), dtype, inputs);

  return TS_RECORD (s, out, s->operation, derived_gradient, inputs, formula->n_inputs, &formula,
                    sizeof (const TsFormula *));
}

static TsTensor *
rule_gradient (TsScope *s, TsFlow *f)
{
  const char *text = (*(const TsRule *const *) f->attributes)->gradients[f->input];

  return text ? run_gradient (s, f, ts_formula_get (text), true) : NULL;
}

/* Only x and its node know its memory, and that node's gradient does not read it. */
static bool
is_spare (TsScope *s, const TsTensor *x)
{
  static const char *const makers[] = { "matmul", "conv", "add", NULL };

  return x == s->spare && x->ref_count == 1 && ts_storage_count_users (x->storage) == 2 && x->node
         && x->node->ref_count == 1 && g_strv_contains (makers, x->node->operation);
}

static TsTensor *
overwrite (TsScope *s, const TsFormula *formula, TsTensor *x)
{
  TsTensor *out = ts_prim_alias (s, x);

  ts_formula_run (s, formula, ts_compute_type (x->dtype), &x, &out, NULL);
  return out;
}

TsTensor *
ts_apply_rule (TsScope *s, const TsRule *rule, TsTensor *const *inputs)
{
  TS_ENTER_AS (s, rule->name);

  const TsFormula *formula = ts_formula_get (rule->forward);
  int n = formula->n_inputs;
  TsDType dtype = ts_result_type (inputs, n);

  if (ts_dtype_is_complex (dtype))
    return ts_apply_complex (s, rule->name, inputs, n);
  for (int i = 0; i < n; i++)
    if (!ts_need_real (s, inputs[i]))
      return NULL;
  if (rule->kind == TS_RULE_FLOAT && !ts_dtype_is_float (dtype))
    dtype = TS_FLOAT32;
  if (rule->kind == TS_RULE_NUMERIC && dtype == TS_BOOL)
    return ts_fail (s, "it is not defined for bool; use ~, ^ or a conversion");
  if (rule->kind == TS_RULE_BITS && ts_dtype_is_float (dtype))
    return ts_fail (s, "it takes integers and bool, not %s", ts_dtype_get_name (dtype));

  TsTensor *out = is_spare (s, inputs[0])
                      ? overwrite (s, formula, inputs[0])
                      : ts_prim_map (s, formula, ts_compute_type (dtype),
                                     rule->kind == TS_RULE_TEST ? TS_BOOL : dtype, inputs);
  return TS_RECORD (s, out, rule->name, rule_gradient, inputs, n, &rule, sizeof (const TsRule *));
}
