/* Building a tensor out of copies: joining, repeating, padding and rearranging. */
#include "ops/define.h"

#define FAMILY "Joining and padding"

/* The attributes are the axis, then where each input starts on it. */
static TsTensor *
cat_gradient (TsScope *s, TsFlow *f)
{
  const int64_t *axis = f->attributes, *starts = axis + 1;
  TsTensor *like = ts_flow_like (f, f->input);

  return ts_reshape (
      s, ts_narrow (s, f->g, *axis, starts[f->input], starts[f->input + 1] - starts[f->input]),
      TS_SHAPE (like));
}

/* PyTorch lets an empty vector join anything. */
static bool
is_placeholder (const TsTensor *x)
{
  return x->rank == 1 && x->shape[0] == 0;
}

TsTensor *
ts_cat (TsScope *s, TsTensor *const *tensors, int n, int64_t dim)
{
  TS_ENTER (s);
  if (n == 0)
    return ts_fail (s, "there are no tensors to join");

  TsTensor *first = tensors[0];
  TsDevice *device = first->storage->device;
  for (int i = 1; i < n && is_placeholder (first); i++)
    first = tensors[i];

  int axis = ts_need_rank (s, first, "each tensor", 1, TS_MAX_RANK)
                 ? ts_resolve_axis (s, dim, first->rank)
                 : -1;
  g_autofree int64_t *attributes = g_new0 (int64_t, n + 2);
  int64_t *starts = attributes + 1;
  TsShape shape = ts_shape_from (TS_SHAPE (first));

  if (axis < 0)
    return NULL;
  attributes[0] = axis;
  for (int i = 0; i < n; i++) {
    shape.v[axis] = tensors[i]->rank == first->rank ? tensors[i]->shape[axis] : 0;
    if (!is_placeholder (tensors[i]) && !ts_ints_equal (TS_AS_INTS (shape), TS_SHAPE (tensors[i])))
      return ts_fail (s, "the shapes %s and %s differ on an axis other than %d", TS_SHOW (first),
                      TS_SHOW (tensors[i]), axis);
    starts[i + 1] = MIN (starts[i] + shape.v[axis], INT64_MAX / 2);
    device = device == ts_device_get_cpu () ? tensors[i]->storage->device : device;
  }
  shape.v[axis] = starts[n];

  TsTensor *out = ts_prim_new (s, device, ts_result_type (tensors, n), TS_AS_INTS (shape), NULL);
  for (int i = 0; i < n && out; i++) {
    guint mark = ts_scope_mark (s);

    if (starts[i + 1] > starts[i])
      ts_prim_copy (s,
                    ts_narrow (s, ts_detach (s, out), axis, starts[i], starts[i + 1] - starts[i]),
                    tensors[i]);
    ts_scope_release (s, mark);
  }
  return TS_RECORD (s, out, "cat", cat_gradient, tensors, n, attributes,
                    (n + 2) * sizeof (int64_t));
}

TsTensor *
ts_stack (TsScope *s, TsTensor *const *tensors, int n, int64_t dim)
{
  TS_ENTER (s);

  g_autofree TsTensor **slices = g_new0 (TsTensor *, n + 1);
  for (int i = 0; i < n; i++) {
    if (!ts_ints_equal (TS_SHAPE (tensors[i]), TS_SHAPE (tensors[0])))
      return ts_fail (s, "the shapes %s and %s differ", TS_SHOW (tensors[0]), TS_SHOW (tensors[i]));
    slices[i] = ts_unsqueeze (s, tensors[i], dim);
  }
  return ts_cat (s, slices, n, dim);
}

/* Repeats one axis as a whole, or each of its slices. */
static TsTensor *
repeat_axis (TsScope *s, TsTensor *x, int axis, int64_t count, bool each)
{
  TsTensor *wider = ts_unsqueeze (s, x, axis + each);
  TsShape shape = ts_shape_from (TS_SHAPE (wider));

  if (count < 0 || !wider)
    return ts_fail (s, "the number of repeats cannot be %" PRId64, count);
  shape.v[axis + each] = count;
  return ts_flatten (s, ts_expand (s, wider, TS_AS_INTS (shape)), axis, axis + 1);
}

/* A view would let a change in place reach the original. */
static TsTensor *
own_copy (TsScope *s, TsTensor *result, TsTensor *x)
{
  return result && result->storage == x->storage ? ts_clone (s, result) : result;
}

TsTensor *
ts_tile (TsScope *s, TsTensor *x, TsInts counts)
{
  TS_ENTER (s);

  TsTensor *out = x;
  while (out && out->rank < counts.n)
    out = ts_unsqueeze (s, out, 0);
  for (int i = counts.n - 1; i >= 0 && out; i--)
    if (counts.v[i] != 1)
      out = repeat_axis (s, out, out->rank - counts.n + i, counts.v[i], false);
  return own_copy (s, out, x);
}

TsTensor *
ts_repeat_interleave (TsScope *s, TsTensor *x, TsTensor *repeats, int64_t dim)
{
  TS_ENTER (s);

  int axis =
      ts_need_rank (s, x, "the input", 1, TS_MAX_RANK) ? ts_resolve_axis (s, dim, x->rank) : -1;
  if (!ts_need_index (s, repeats, "repeats") || !ts_need_rank (s, repeats, "repeats", 0, 1))
    return NULL;
  if (ts_tensor_get_numel (repeats) == 1)
    return own_copy (
        s, repeat_axis (s, x, axis, (int64_t) CLAMP (ts_item (s, repeats), -0x1p62, 0x1p62), true),
        x);
  if (repeats->shape[0] != x->shape[axis])
    return ts_fail (s, "there are %" PRId64 " counts for an axis of size %" PRId64,
                    repeats->shape[0], x->shape[axis]);
  if (ts_is_any (s, ts_lt (s, repeats, ts_integer (s, 0))))
    return ts_fail (s, "a number of repeats cannot be negative");

  /* Marking where each slice ends, and counting the marks, numbers the copies. */
  int64_t total = (int64_t) CLAMP (ts_item (s, ts_sum (s, repeats, TS_NO_INTS, false)), 0, 0x1p62);
  TsTensor *ends = ts_cumsum (s, repeats, 0);
  TsTensor *marks =
      ts_scatter_add (s, ts_new_zeros (s, ends, TS_INTS (total + 1)), 0, ends, ts_integer (s, 1));
  return ts_index_select (s, x, axis, ts_cumsum (s, ts_narrow (s, marks, 0, 0, total), 0));
}

TsTensor *
ts_flip (TsScope *s, TsTensor *x, TsInts dims)
{
  TS_ENTER (s);

  uint64_t axes = dims.n ? ts_resolve_axes (s, dims, x->rank) : 0;
  for (int axis = 0; axes >> axis; axis++)
    if (axes >> axis & 1)
      x = ts_slice (s, x, axis, INT64_MAX, INT64_MIN, -1);
  return ts_clone (s, x);
}

TsTensor *
ts_roll (TsScope *s, TsTensor *x, TsInts shifts, TsInts dims)
{
  TS_ENTER (s);
  if (shifts.n != MAX (dims.n, 1))
    return ts_fail (s, "the shifts %s do not pair with the axes %s", ts_show (shifts),
                    ts_show (dims));
  if (dims.n == 0)
    return ts_reshape (s, ts_roll (s, ts_flatten (s, x, 0, -1), shifts, TS_INTS (0)), TS_SHAPE (x));
  for (int i = 0; i < dims.n; i++) {
    int axis = ts_need_rank (s, x, "the input", 1, TS_MAX_RANK)
                   ? ts_resolve_axis (s, dims.v[i], x->rank)
                   : -1;

    if (axis < 0)
      return NULL;

    int64_t size = x->shape[axis], shift = size ? (shifts.v[i] % size + size) % size : 0;
    x = ts_cat (s,
                TS_LIST (ts_narrow (s, x, axis, size - shift, shift),
                         ts_narrow (s, x, axis, 0, size - shift)),
                axis);
  }
  return x;
}

/* Pairs of amounts, from the last axis backwards. Negative ones crop. */
static TsTensor *
crop (TsScope *s, TsTensor *x, TsInts amounts, int sign)
{
  for (int i = 0; i < amounts.n && x; i += 2) {
    int axis = x->rank - 1 - i / 2;
    int64_t before = MAX (sign * amounts.v[i], 0), after = MAX (sign * amounts.v[i + 1], 0);

    if (before + after > 0)
      x = ts_narrow (s, x, axis, before, x->shape[axis] - before - after);
  }
  return x;
}

static TsTensor *
pad_gradient (TsScope *s, TsFlow *f)
{
  return crop (s, f->g, (TsInts){ f->attributes, 2 * f->g->rank }, 1);
}

static TsTensor *
pad_constant (TsScope *s, TsTensor *x, TsInts amounts, double value)
{
  int64_t all[2 * TS_MAX_RANK] = { 0 };
  int order[TS_MAX_RANK];

  if (!(x = crop (s, x, amounts, -1)))
    return NULL;

  TsShape shape = ts_shape_from (TS_SHAPE (x));
  for (int i = 0; i < amounts.n; i++) {
    all[i] = amounts.v[i];
    shape.v[x->rank - 1 - i / 2] += MAX (amounts.v[i], 0);
  }
  ts_tensor_get_order (x, order);

  TsTensor *out = ts_prim_new (s, x->storage->device, x->dtype, TS_AS_INTS (shape), order);
  ts_prim_copy (s, out, ts_scalar (s, value));
  ts_prim_copy (s, crop (s, ts_detach (s, out), amounts, 1), x);
  return TS_RECORD (s, out, "pad", pad_gradient, TS_INPUTS (x), TS_ATTRIBUTES (all));
}

TsTensor *
ts_pad (TsScope *s, TsTensor *x, TsInts amounts, const char *mode, double value)
{
  static const char *const sources[] = {
    NULL,
    "i, before, n -> n - 1 - abs(n - 1 - abs(i - before))",
    "i, before, n -> min(max(i - before, 0), n - 1)",
    "i, before, n -> fmod(i - before + n, n)",
  };

  TS_ENTER (s);

  int kind = ts_choose (s, "mode", mode,
                        (const char *[]){ "constant", "reflect", "replicate", "circular", NULL });
  if (amounts.n % 2 != 0 || amounts.n > 2 * x->rank || kind < 0)
    return ts_fail (s, "the amounts %s are not pairs for the last axes of shape %s",
                    ts_show (amounts), TS_SHOW (x));
  for (int i = 0; i < amounts.n; i++) {
    int64_t size = x->shape[x->rank - 1 - i / 2], limit = kind == 1   ? size - 1
                                                          : kind == 3 ? size
                                                                      : (int64_t) 1 << 56;

    if (amounts.v[i] > limit || amounts.v[i] < -size)
      return ts_fail (s, "%s padding of %" PRId64 " does not suit an axis of size %" PRId64, mode,
                      amounts.v[i], size);
  }
  if (kind == 0 || amounts.n == 0)
    return pad_constant (s, x, amounts, value);

  /* What is cut off an axis does not come round on its other side. */
  int64_t least = kind == 3 ? 0 : G_MININT64;
  x = kind == 3 ? crop (s, x, amounts, -1) : x;
  for (int i = 0; i < amounts.n && x; i += 2) {
    int axis = x->rank - 1 - i / 2;
    int64_t before = MAX (amounts.v[i], least), after = MAX (amounts.v[i + 1], least);
    TsTensor *places = ts_count_to (s, x->shape[axis] + before + after, x);

    x = ts_index_select (s, x, axis,
                         TS_COMPUTE (s, sources[kind], places, ts_integer (s, before),
                                     ts_integer (s, x->shape[axis])));
  }
  return x;
}

static bool
need_one_each (TsScope *s, TsTensor *x, TsInts numbers, int64_t least)
{
  bool good = numbers.n == x->rank;

  for (int i = 0; i < numbers.n; i++)
    good &= numbers.v[i] >= least;
  return good
         || ts_fail (s, "the shape %s needs one number from %" PRId64 " up for each axis, not %s",
                     TS_SHOW (x), least, ts_show (numbers));
}

TsTensor *
ts_pad_axes (TsScope *s, TsTensor *x, TsInts counts)
{
  int64_t amounts[2 * TS_MAX_RANK];

  TS_ENTER (s);
  if (!need_one_each (s, x, counts, 0))
    return NULL;
  for (int i = 0; i < 2 * counts.n; i++)
    amounts[i] = counts.v[counts.n - 1 - i / 2];
  return ts_pad (s, x, (TsInts){ amounts, 2 * counts.n }, "constant", 0);
}

TsTensor *
ts_undilate (TsScope *s, TsTensor *x, TsInts factors)
{
  TS_ENTER (s);
  if (!need_one_each (s, x, factors, 1))
    return NULL;
  for (int i = 0; i < factors.n; i++)
    x = ts_slice (s, x, i, 0, INT64_MAX, factors.v[i]);
  return x;
}

static TsTensor *
dilate_gradient (TsScope *s, TsFlow *f)
{
  return ts_undilate (s, f->g, TS_AS_INTS (*(const TsShape *) f->attributes));
}

TsTensor *
ts_dilate (TsScope *s, TsTensor *x, TsInts factors)
{
  TS_ENTER (s);
  if (!need_one_each (s, x, factors, 1))
    return NULL;

  TsShape shape = { x->rank }, kept = ts_shape_from (factors);
  for (int i = 0; i < x->rank; i++)
    shape.v[i] =
        x->shape[i] ? (int64_t) MIN ((double) (x->shape[i] - 1) * (double) factors.v[i], 0x1p62) + 1
                    : 0;

  TsTensor *out = ts_new_zeros (s, x, TS_AS_INTS (shape));
  ts_prim_copy (s, ts_undilate (s, ts_detach (s, out), factors), x);
  return TS_RECORD (s, out, "dilate", dilate_gradient, TS_INPUTS (x), TS_ATTRIBUTES (kept));
}

static TsValue *
make_grids (TsScope *s, const TsArg *a)
{
  bool swap =
      ts_choose (s, "indexing", a[1].s, (const char *[]){ "ij", "xy", NULL }) == 1 && a[0].n > 1;
  TsTensor *grids[TS_MAX_RANK];
  TsShape shape = { a[0].n };

  if (!ts_need_room (s, a[0].n))
    return NULL;
  for (int i = 0; i < shape.n; i++)
    shape.v[swap && i < 2 ? 1 - i : i] = ts_tensor_get_numel (a[0].list[i]);
  for (int i = 0; i < shape.n; i++)
    grids[i] = ts_expand (s, ts_lay_along (s, a[0].list[i], swap && i < 2 ? 1 - i : i, shape.n),
                          TS_AS_INTS (shape));
  return ts_value_new_tensors (grids, shape.n);
}

TS_OP (cat, "tensors:L, dim:i=0", "Joins tensors along an axis that they have.",
       "cat([ones(2), zeros(3)])", "D cat; E concat", ts_cat (s, a[0].list, a[0].n, a[1].i));
TS_OP (stack, "tensors:L, dim:i=0", "Joins tensors along a new axis.", "stack([ones(2), zeros(2)])",
       "D stack; E stack", ts_stack (s, a[0].list, a[0].n, a[1].i));
TS_OP (meshgrid, "*tensors:L, indexing:s='ij'", "Coordinate grids from vectors.",
       "meshgrid(arange(2), arange(3))", "", make_grids (s, a));
TS_OP (tile, "input:T, *dims:I", "Repeats the whole tensor along each axis.",
       "tile(arange(3), (2, 2))", "E tile", ts_tile (s, a[0].t, a[1].ints));
TS_OP (repeat, "input:T, *repeats:I", "As tile, with a count for every axis.",
       "arange(3).repeat(2, 1)", "",
       ts_need_rank (s, a[0].t, "for so few counts, the input", 0, a[1].ints.n)
           ? ts_tile (s, a[0].t, a[1].ints)
           : NULL);
TS_OP (repeat_interleave, "input:T, repeats:T, dim:i=None",
       "Repeats each slice along an axis, or each element.", "repeat_interleave(arange(3), 2)",
       "D repeat; E repeat",
       ts_repeat_interleave (s, a[2].given ? a[0].t : ts_flatten (s, a[0].t, 0, -1), a[1].t,
                             a[2].i));
TS_OP (flip, "input:T, *dims:I", "Reverses some axes.", "flip(iota(2, 3), (1,))", "D flip",
       ts_flip (s, a[0].t, a[1].ints));
TS_OP (roll, "input:T, shifts:I, dims:I=None", "Shifts along axes, wrapping around.",
       "roll(arange(5), 2)", "", ts_roll (s, a[0].t, a[1].ints, a[2].ints));
TS_OP (pad, "input:T, pad:I, mode:s='constant', value:f=None",
       "Pads the last axes by (before, after) pairs: constant, reflect, replicate or circular.",
       "pad(ones(2, 2), (1, 0, 0, 1))", "", ts_pad (s, a[0].t, a[1].ints, a[2].s, a[3].f));
TS_OP (pad_axes, "input:T, counts:I", "Pads each axis with zeros on both sides, first axis first.",
       "pad_axes(ones(1, 2), (1, 2))", "D pad", ts_pad_axes (s, a[0].t, a[1].ints));
TS_OP (dilate, "input:T, factors:I", "Puts d - 1 zeros between neighbours on each axis.",
       "dilate(ones(2, 2), (2, 3))", "D dilate", ts_dilate (s, a[0].t, a[1].ints));
TS_OP (undilate, "input:T, factors:I", "Keeps every d-th element of each axis.",
       "undilate(iota(3, 4), (2, 3))", "D undilate", ts_undilate (s, a[0].t, a[1].ints));
