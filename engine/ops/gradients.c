/* Autograd as users meet it: backward, gradients as values, and checking them. */
#include "ops/define.h"

#include <math.h>

#define FAMILY "Autograd"
#define MAX_CHECKED_ENTRIES ((int64_t) 1 << 22)

static TsValue *
nothing (bool done)
{
  return done ? ts_value_new_none () : NULL;
}

/* One tensor or several, as a new array. */
static TsTensor **
collect (TsScope *s, const TsValue *value, const char *what, int *n)
{
  bool several = ts_value_is_sequence (value);
  TsTensor **tensors;

  *n = several ? (int) value->items->len : 1;
  tensors = g_new0 (TsTensor *, *n + 1);
  for (int i = 0; i < *n; i++) {
    const TsValue *item = several ? ts_value_get_item (value, i) : value;

    if (item->kind != TS_VALUE_TENSOR)
      ts_fail (s, "%s must be tensors, not %s", what, ts_value_get_type_name (item));
    else
      tensors[i] = item->tensor;
  }
  return tensors;
}

static TsValue *
take_gradients (TsScope *s, const TsArg *a)
{
  int n_outputs, n_inputs, n_seeds = 0;
  g_autofree TsTensor **outputs = collect (s, a[0].v, "the outputs", &n_outputs);
  g_autofree TsTensor **inputs = collect (s, a[1].v, "the inputs", &n_inputs);
  g_autofree TsTensor **seeds = a[2].given ? collect (s, a[2].v, "grad_outputs", &n_seeds) : NULL;
  g_autofree TsTensor **parts = g_new0 (TsTensor *, n_inputs + 1);
  g_autofree TsTensor **sums = g_new0 (TsTensor *, n_inputs + 1);

  for (int i = 0; i < n_inputs && inputs[i]; i++)
    inputs[i]->is_variable = true;
  if (seeds && n_seeds != n_outputs)
    return ts_fail (s, "there are %d outputs, but %d grad_outputs", n_outputs, n_seeds);
  for (int k = 0;
       k < n_outputs
       && ts_grad (s, outputs[k], seeds ? seeds[k] : NULL, inputs, n_inputs, a[4].b, parts);
       k++)
    for (int i = 0; i < n_inputs; i++)
      if (parts[i])
        sums[i] = sums[i] ? ts_add (s, sums[i], parts[i]) : ts_clone (s, parts[i]);
  for (int i = 0; i < n_inputs && !a[5].b; i++)
    if (!sums[i])
      return ts_fail (
          s, "the outputs do not depend on input %d; allow_unused=True gives None for it", i);
  return ts_value_new_tensors (sums, n_inputs);
}

typedef struct {
  TsTensorFunc function;
  gpointer data;
  TsTensor **inputs;
  int n_inputs;
  TsRandom random; /* every evaluation draws the same numbers */
} Probe;

static TsTensor *
evaluate (TsScope *s, const Probe *p)
{
  s->random = p->random;

  TsTensor *out = ts_scope_failed (s) ? NULL : p->function (s, p->inputs, p->n_inputs, p->data);

  return ts_flatten (s, ts_clone (s, ts_to_dtype (s, out, TS_FLOAT64)), 0, -1);
}

/* The Jacobian to one input by backward, with a row for each element of the output. */
static TsTensor *
find_jacobian (TsScope *s, TsTensor *out, TsTensor *input)
{
  int64_t rows = out->shape[0], columns = ts_tensor_get_numel (input);

  if ((double) rows * (double) columns > (double) MAX_CHECKED_ENTRIES)
    return ts_fail (
        s, "a Jacobian of %" PRId64 " by %" PRId64 " is too large to check; use smaller inputs",
        rows, columns);

  TsTensor *jacobian = ts_zeros (s, TS_INTS (rows, columns), TS_FLOAT64), *gradient;
  for (int64_t row = 0; row < rows && ts_tensor_get_requires_grad (out); row++) {
    guint mark = ts_scope_mark (s);

    if (ts_grad (s, out, ts_unit_vector (s, rows, row, TS_FLOAT64), &input, 1, false, &gradient)
        && gradient)
      ts_prim_copy (s, ts_select (s, jacobian, 0, row), ts_flatten (s, gradient, 0, -1));
    ts_scope_release (s, mark);
  }
  return ts_scope_failed (s) ? NULL : jacobian;
}

static void
compare_column (TsScope *s, const Probe *p, int input, int64_t column, TsTensor *jacobian,
                double eps, double atol, double rtol)
{
  double *element = (double *) ts_tensor_get_data (p->inputs[input]) + column, before = *element;

  *element = before + eps;
  TsTensor *above = evaluate (s, p);
  *element = before - eps;
  TsTensor *below = evaluate (s, p);
  *element = before;

  TsTensor *change =
      ts_prim_contiguous (s, ts_to_device (s, ts_sub (s, above, below), ts_device_get_cpu ()));
  if (change && change->shape[0] != jacobian->shape[0])
    ts_fail (s, "the size of the result changes with the input");
  for (int64_t row = 0; !ts_scope_failed (s) && row < jacobian->shape[0]; row++) {
    double numerical = ((double *) ts_tensor_get_data (change))[row] / (2 * eps);
    double analytic = ((double *) ts_tensor_get_data (jacobian))[row * jacobian->shape[1] + column];

    if (!(fabs (analytic - numerical) <= atol + rtol * fabs (numerical)))
      ts_fail (s,
               "for element %" PRId64 " of the result and element %" PRId64
               " of input %d, backward gives %.9g but finite differences %.9g",
               row, column, input, analytic, numerical);
  }
}

bool
ts_gradcheck (TsScope *s, TsTensorFunc function, gpointer data, TsTensor *const *inputs,
              int n_inputs, double eps, double atol, double rtol)
{
  TS_ENTER (s);

  g_autofree TsTensor **copies = g_new0 (TsTensor *, n_inputs + 1);
  Probe p = { function, data, copies, n_inputs, s->random };
  TsDevice *device = s->device;
  TsScopeFlags flags = s->flags;

  s->device = ts_device_get_cpu ();
  s->flags &= ~(TS_SCOPE_NO_GRAD | TS_SCOPE_NO_FALLBACK);
  for (int i = 0; i < n_inputs; i++) {
    copies[i] = ts_prim_move (s, inputs[i], s->device);
    if (ts_dtype_is_float (inputs[i]->dtype))
      copies[i] = ts_requires_grad_ (s, ts_prim_copy_new (s, copies[i], TS_FLOAT64, NULL), true);
  }

  TsTensor *out = evaluate (s, &p);
  for (int i = 0; i < n_inputs && !ts_scope_failed (s); i++) {
    TsTensor *jacobian = copies[i]->dtype == TS_FLOAT64 ? find_jacobian (s, out, copies[i]) : NULL;

    for (int64_t column = 0; jacobian && column < jacobian->shape[1] && !ts_scope_failed (s);
         column++) {
      guint mark = ts_scope_mark (s);

      compare_column (s, &p, i, column, jacobian, eps, atol, rtol);
      ts_scope_release (s, mark);
    }
  }
  s->device = device;
  s->flags = flags;
  return !ts_scope_failed (s);
}

static bool
check_function (TsScope *s, const TsArg *a)
{
  int n;
  g_autofree TsTensor **inputs = collect (s, a[1].v, "the inputs", &n);

  return ts_gradcheck (s, ts_call_function, a[0].v, inputs, n, a[2].f, a[3].f, a[4].f);
}

TS_OP (detach, "input:T", "The same memory, with no history.", "ones(3).requires_grad_().detach()",
       "C detach", ts_detach (s, a[0].t));
TS_OP (requires_grad_, "input:T, requires_grad:b=True",
       "Makes the tensor a leaf that collects a gradient.", "ones(3).requires_grad_()",
       "N useGrad, requiresGrad", ts_requires_grad_ (s, a[0].t, a[1].b));
TS_OP (param, "input:T", "A trainable copy: a model's parameter.", "param(zeros(3))", "",
       ts_param (s, a[0].t));
TS_OP (retain_grad, "input:T", "Makes backward keep the gradient of a tensor that is not a leaf.",
       "h = param(ones(3)) * 2; h.retain_grad(); (h * h).sum().backward(); h.grad", "",
       nothing (ts_retain_grad (s, a[0].t)));
TS_OP (backward, "input:T, gradient:T=None, retain_graph:b=None",
       "Adds the tensor's gradient to the .grad of every leaf. The graph is kept.",
       "x = param(arange(3.0)); (x * x).sum().backward(); x.grad", "N backward",
       nothing (ts_backward (s, a[0].t, a[1].t, 0)));
TS_OP (
    grad,
    "outputs:v, inputs:v, grad_outputs:v=None, retain_graph:b=None, create_graph:b=False, "
    "allow_unused:b=False",
    "A tuple of the gradients to the inputs. With create_graph they can be differentiated again.",
    "x = param(tensor(2.0)); g = grad(x ** 3, x, create_graph=True)[0]; grad(g, x)[0]", "",
    take_gradients (s, a));
TS_OP (gradcheck, "func:v, inputs:v, eps:f=1e-06, atol:f=1e-05, rtol:f=0.001",
       "True if backward agrees with finite differences in float64; else an error that says where "
       "not.",
       "gradcheck(tanh, randn(3))", "", check_function (s, a));
