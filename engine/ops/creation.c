/* Making tensors. */
#include "ops/define.h"

#include <math.h>

#define FAMILY "Creation"

TsTensor *
ts_scalar (TsScope *s, double number)
{
  return ts_prim_number (s, TS_FLOAT64, &number);
}

TsTensor *
ts_integer (TsScope *s, int64_t integer)
{
  return ts_prim_number (s, TS_INT64, &integer);
}

static TsDType
or_else (TsDType dtype, TsDType fallback)
{
  return dtype == TS_DTYPE_AUTO ? fallback : dtype;
}

static TsTensor *
fill_new (TsScope *s, TsDevice *device, TsDType dtype, TsInts shape, const int *order,
          TsTensor *value)
{
  TsTensor *out = ts_need_rank (s, value, "the value", 0, 0)
                      ? ts_prim_new (s, device, dtype, shape, order)
                      : NULL;

  return ts_prim_copy (s, out, value) ? out : NULL;
}

TsTensor *
ts_full (TsScope *s, TsInts shape, TsTensor *value, TsDType dtype)
{
  TS_ENTER (s);
  return fill_new (s, s->device, or_else (dtype, ts_result_type (&value, 1)), shape, NULL, value);
}

TsTensor *
ts_zeros (TsScope *s, TsInts shape, TsDType dtype)
{
  TS_ENTER (s);
  return ts_full (s, shape, ts_scalar (s, 0), dtype);
}

TsTensor *
ts_ones (TsScope *s, TsInts shape, TsDType dtype)
{
  TS_ENTER (s);
  return ts_full (s, shape, ts_scalar (s, 1), dtype);
}

TsTensor *
ts_full_like (TsScope *s, TsTensor *x, TsTensor *value)
{
  int order[TS_MAX_RANK];

  TS_ENTER (s);
  ts_tensor_get_order (x, order);
  return fill_new (s, x->storage->device, x->dtype, TS_SHAPE (x), order, value);
}

TsTensor *
ts_zeros_like (TsScope *s, TsTensor *x)
{
  return ts_full_like (s, x, ts_integer (s, 0));
}

TsTensor *
ts_ones_like (TsScope *s, TsTensor *x)
{
  return ts_full_like (s, x, ts_integer (s, 1));
}

TsTensor *
ts_new_full (TsScope *s, TsTensor *x, TsInts shape, TsTensor *value)
{
  TS_ENTER (s);
  return fill_new (s, x->storage->device, x->dtype, shape, NULL, value);
}

TsTensor *
ts_new_zeros (TsScope *s, TsTensor *x, TsInts shape)
{
  return ts_new_full (s, x, shape, ts_integer (s, 0));
}

/* `made` is the dtype and the device, either of which overrides the template's. */
static TsTensor *
fill_after (TsScope *s, TsTensor *x, TsInts shape, TsTensor *value, const TsArg *made)
{
  return fill_new (s, made[1].given ? made[1].device : x->storage->device,
                   or_else (made[0].dtype, x->dtype), shape, NULL, value);
}

#define FILLED(name, number, help, origins, like_origins)                                          \
  TS_OP (name, "*size:I" TS_MADE, "A tensor " help ".", #name "(2, 3)", origins,                   \
         ts_full (s, a[0].ints, ts_scalar (s, number), a[1].dtype));                               \
  TS_OP (name##_like, "input:T" TS_MADE, "A tensor " help ", with another's shape and dtype.",     \
         #name "_like(arange(3))", like_origins,                                                   \
         fill_after (s, a[0].t, TS_SHAPE (a[0].t), ts_scalar (s, number), a + 1));                 \
  TS_OP (new_##name, "input:T, *size:I" TS_MADE, "A tensor " help ", with another's dtype.",       \
         "arange(3).new_" #name "(2, 2)", like_origins,                                            \
         fill_after (s, a[0].t, a[1].ints, ts_scalar (s, number), a + 2))

FILLED (zeros, 0, "of zeros", "C zeros; E zeros", "D zerosLike");
FILLED (ones, 1, "of ones", "C ones; E ones", "D onesLike");
FILLED (empty, 0, "to be filled later (it holds zeros)", "C init; E Tensor; N Tensor", "");
TS_OP (full, "size:I, fill_value:T" TS_MADE, "A tensor of one value.", "full((2, 3), 7.5)",
       "E full", ts_full (s, a[0].ints, a[1].t, a[2].dtype));
TS_OP (full_like, "input:T, fill_value:T" TS_MADE,
       "A tensor of one value, with another's shape and dtype.", "full_like(arange(3), 7)",
       "D fullLike", fill_after (s, a[0].t, TS_SHAPE (a[0].t), a[1].t, a + 2));
TS_OP (new_full, "input:T, size:I, fill_value:T" TS_MADE,
       "A tensor of one value, with another's dtype.", "arange(3).new_full((2, 2), 7)",
       "D fullLike", fill_after (s, a[0].t, a[1].ints, a[2].t, a + 3));

/* Floats are worked out on the host in double precision, so that they neither drift nor differ
 * from one device to another. */
static TsTensor *
generate (TsScope *s, const char *formula, double count, TsDType dtype, TsTensor *const *inputs)
{
  if (!(count < 0x1p56))
    return ts_fail (s, "%g elements are too many", count);

  bool integers = formula[0] == 'i';
  TsDevice *device =
      integers && s->device->backend->supports (dtype) ? s->device : ts_device_get_cpu ();
  TsTensor *out = ts_prim_new (s, device, dtype, TS_INTS ((int64_t) count), NULL);

  if (!ts_formula_run (s, ts_formula_get (formula), integers ? TS_INT64 : TS_FLOAT64, inputs, &out,
                       NULL))
    return NULL;
  return ts_prim_move (s, out, s->device);
}

static TsTensor *
count_off (TsScope *s, TsTensor *start, TsTensor *end, TsTensor *step, bool inclusive,
           TsDType dtype)
{
  double from = ts_item (s, start), to = ts_item (s, end), by = ts_item (s, step);

  if (ts_scope_failed (s))
    return NULL;
  if (by == 0 || !isfinite (from + to + by) || (to - from) / by < 0)
    return ts_fail (s, "steps of %g do not lead from %g to %g", by, from, to);

  bool integers = ts_result_type (TS_LIST (start, end, step)) <= TS_INT64;
  double count = inclusive ? floor ((to - from) / by + 1e-9) + 1 : ceil ((to - from) / by);
  if (integers && fabs (to - from) < 0x1p52) {
    /* Large integers lose their last digits as doubles, but their difference does not. */
    double span = ts_item (s, ts_sub (s, ts_to_device (s, end, ts_device_get_cpu ()), start));

    count = inclusive ? floor (span / by) + 1 : ceil (span / by);
  }
  if (!integers || !start->is_number || !step->is_number) {
    start = ts_scalar (s, from);
    step = ts_scalar (s, by);
  }
  return generate (
      s, integers ? "i0, step -> i0 + index() * step" : "x0, step -> x0 + index() * step", count,
      or_else (dtype, integers ? TS_INT64 : TS_FLOAT32), (TsTensor *[]){ start, step });
}

TsTensor *
ts_arange (TsScope *s, TsTensor *start, TsTensor *end, TsTensor *step, TsDType dtype)
{
  TS_ENTER (s);
  return count_off (s, start, end, step, false, dtype);
}

TsTensor *
ts_arange_inclusive (TsScope *s, TsTensor *start, TsTensor *end, TsTensor *step, TsDType dtype)
{
  TS_ENTER (s);
  return count_off (s, start, end, step, true, dtype);
}

TS_OP (arange, "start:T=0, end:T=None, step:T=1" TS_MADE,
       "Evenly stepped values, without the end. One argument is the end.", "arange(1, 2, 0.25)",
       "D arangeLike; E arange",
       ts_arange (s, a[1].t ? a[0].t : ts_integer (s, 0), a[1].t ? a[1].t : a[0].t, a[2].t,
                  a[3].dtype));
TS_OP (arange_inclusive, "start:T, end:T, step:T=1" TS_MADE, "Evenly stepped values, with the end.",
       "arange_inclusive(1, 4)", "E range",
       ts_arange_inclusive (s, a[0].t, a[1].t, a[2].t, a[3].dtype));

TsTensor *
ts_iota (TsScope *s, TsInts shape, TsDType dtype)
{
  TS_ENTER (s);

  TsTensor *out = ts_prim_new (s, s->device, or_else (dtype, TS_INT64), shape, NULL);
  return ts_formula_run (s, ts_formula_get ("-> index()"), TS_INT64, NULL, &out, NULL) ? out : NULL;
}

TS_OP (iota, "*size:I" TS_MADE, "0, 1, 2 and so on, in a given shape.", "iota(2, 3)", "C arange",
       ts_iota (s, a[0].ints, a[1].dtype));

#define SPACED                                                                                     \
  "a, b, n, base -> i = index(); d = (b - a) / max(n, 1); x = select(2 * i <= n, a + i * d, b - "  \
  "(n - i) * d);"

static TsTensor *
space (TsScope *s, const char *formula, double start, double end, int64_t steps, double base,
       TsDType dtype)
{
  if (steps < 0)
    return ts_fail (s, "the number of steps cannot be %" PRId64, steps);
  return generate (s, formula, (double) steps, or_else (dtype, TS_FLOAT32),
                   (TsTensor *[]){ ts_scalar (s, start), ts_scalar (s, end),
                                   ts_integer (s, steps - 1), ts_scalar (s, base) });
}

TsTensor *
ts_linspace (TsScope *s, double start, double end, int64_t steps, TsDType dtype)
{
  TS_ENTER (s);
  return space (s, SPACED "x", start, end, steps, 0, dtype);
}

TsTensor *
ts_logspace (TsScope *s, double start, double end, int64_t steps, double base, TsDType dtype)
{
  TS_ENTER (s);
  return space (s, SPACED "pow(base, x)", start, end, steps, base, dtype);
}

TS_OP (linspace, "start:f, end:f, steps:i" TS_MADE, "Evenly spaced values, with both ends.",
       "linspace(0, 1, 5)", "D linspaceLike; E linspace",
       ts_linspace (s, a[0].f, a[1].f, a[2].i, a[3].dtype));
TS_OP (logspace, "start:f, end:f, steps:i, base:f=10.0" TS_MADE,
       "A base raised to evenly spaced powers.", "logspace(0, 3, 4)", "D logspaceLike; E logspace",
       ts_logspace (s, a[0].f, a[1].f, a[2].i, a[3].f, a[4].dtype));

TsTensor *
ts_eye (TsScope *s, int64_t n, int64_t m, int64_t offset, TsDType dtype)
{
  TS_ENTER (s);

  TsTensor *out = ts_zeros (s, TS_INTS (n, m), dtype),
           *diagonal = ts_diagonal (s, ts_detach (s, out), offset, 0, 1);
  return ts_prim_copy (s, diagonal, ts_integer (s, 1)) ? out : NULL;
}

TS_OP (eye, "n:i, m:i=None, offset:i=0" TS_MADE, "Ones on a diagonal, and zeros elsewhere.",
       "eye(3, offset=1)", "E eye",
       ts_eye (s, a[0].i, a[1].given ? a[1].i : a[0].i, a[2].i, a[3].dtype));

TsTensor *
ts_one_hot (TsScope *s, TsTensor *ids, int64_t num_classes)
{
  TS_ENTER (s);
  if (!ts_need_index (s, ids, "the ids"))
    return NULL;
  if (num_classes == -1)
    num_classes = (int64_t) MIN (ts_item (s, ts_amax (s, ids, TS_NO_INTS, false)), 0x1p60) + 1;

  TsTensor *column = ts_unsqueeze (s, ids, -1);
  TsShape shape = ts_shape_from (TS_SHAPE (column));
  shape.v[MAX (shape.n - 1, 0)] = num_classes;
  return ts_scatter (
      s, fill_new (s, ids->storage->device, TS_INT64, TS_AS_INTS (shape), NULL, ts_integer (s, 0)),
      -1, column, ts_integer (s, 1));
}

TsTensor *
ts_unit_vector (TsScope *s, int64_t length, int64_t hot, TsDType dtype)
{
  TS_ENTER (s);
  if (hot < 0 || hot >= length)
    return ts_fail (s, "position %" PRId64 " is out of range for a length of %" PRId64, hot,
                    length);
  return ts_select (s, ts_eye (s, 1, length, hot, dtype), 0, 0);
}

TS_OP (one_hot, "input:T, num_classes:i=-1", "A new last axis that is 1 at each id.",
       "one_hot(tensor([2, 0]), 3)", "E onehot", ts_one_hot (s, a[0].t, a[1].i));
TS_OP (unit_vector, "length:i, hot:i" TS_MADE, "A vector of zeros with a single 1.",
       "unit_vector(5, 2)", "D onehotLike", ts_unit_vector (s, a[0].i, a[1].i, a[2].dtype));
