/* The primitives that multiply and add, or slide a window: products, attention, convolution and
 * pooling. */
#include "primitives/primitives.h"

#include <string.h>

static TsTensor *
fill_with (TsScope *s, TsTensor *out, TsTensor *bias)
{
  return ts_prim_copy (s, out, bias ? bias : ts_prim_number (s, TS_BOOL, &(bool){ false })) ? out
                                                                                            : NULL;
}

static TsTensor *
as_four_axes (TsScope *s, TsTensor *x)
{
  if (ts_scope_failed (s))
    return NULL;

  int64_t sizes[4] = { 1, 1, 1, 1 };
  for (int i = 0; i < x->rank; i++)
    sizes[MAX (4 - x->rank + i, 0)] *= x->shape[i];
  return ts_prim_reshape (s, x, (TsInts){ sizes, 4 });
}

TsTensor *
ts_prim_product (TsScope *s, TsTensor *a, TsTensor *b, TsTensor *bias, TsTensor *like)
{
  if (ts_scope_failed (s))
    return NULL;

  TsDType dtype = a->dtype, compute = ts_compute_type (dtype);
  TsTensor *placed[] = { a, b, bias };
  TsDevice *device = ts_prim_place (s, compute, placed, 3);
  TsShape shape = ts_shape_from (ts_tensor_get_shape (a));
  int order[TS_MAX_RANK], last = a->rank - 1;
  bool follow = like && like->rank == a->rank && a->rank <= 4;

  shape.v[last] = b->shape[last];
  if (follow) {
    ts_tensor_get_order (like, order);
    follow = order[last] == last;
  }

  TsTensor *out = ts_prim_new (s, device, compute, TS_AS_INTS (shape), follow ? order : NULL);
  TsProductCommand c = {
    .a = as_four_axes (s, ts_prim_cast (s, placed[0], compute)),
    .b = as_four_axes (s, ts_prim_cast (s, placed[1], compute)),
    .bias = bias ? ts_prim_prepare (s, placed[2], compute) : NULL,
    .out = as_four_axes (s, out),
  };

  if (a->shape[last] == 0)
    fill_with (s, out, c.bias);
  else if (c.out && ts_tensor_get_numel (out) > 0)
    TS_DISPATCH (s, device, product, &c);
  return ts_prim_cast (s, out, dtype);
}

bool
ts_prim_has_attention (TsTensor *const qkv[3])
{
  for (int i = 0; i < 3; i++)
    if (qkv[i]->dtype != TS_FLOAT32 || ts_tensor_get_numel (qkv[i]) == 0 || qkv[i]->storage->lazy
        || qkv[i]->storage->device != qkv[0]->storage->device)
      return false;
  return qkv[0]->storage->device->backend->attend != NULL;
}

static TsTensor *
with_adjacent_columns (TsScope *s, TsTensor *x)
{
  x = as_four_axes (s, x);
  return x && x->strides[3] != 1 ? ts_prim_contiguous (s, x) : x;
}

/* In the order of `like`, so that a head's place in a row of all heads is kept. */
static TsTensor *
new_matrices (TsScope *s, TsTensor *like, int64_t width)
{
  TsShape shape = ts_shape_from (ts_tensor_get_shape (like));
  int order[TS_MAX_RANK], last = like->rank - 1;

  shape.v[last] = width;
  ts_tensor_get_order (like, order);
  return ts_prim_new (s, like->storage->device, TS_FLOAT32, TS_AS_INTS (shape),
                      like->rank <= 4 && order[last] == last ? order : NULL);
}

/* If q, k and v are the thirds of one tensor, their gradients are made the thirds of another, which
 * saves joining them. */
static bool
new_thirds (TsScope *s, TsTensor *const qkv[3], TsTensor *gradients[3])
{
  TsTensor whole = *qkv[0];
  int64_t step = qkv[1]->offset - whole.offset;

  if (whole.rank > 4 || whole.strides[whole.rank - 1] != 1 || step <= 0)
    return false;
  for (int i = 1; i < 3; i++)
    if (qkv[i]->storage != whole.storage || qkv[i]->offset != whole.offset + i * step
        || !ts_ints_equal (ts_tensor_get_shape (qkv[i]), ts_tensor_get_shape (&whole))
        || memcmp (qkv[i]->strides, whole.strides, whole.rank * sizeof (int64_t)) != 0)
      return false;
  whole.shape[whole.rank] = 3;
  whole.strides[whole.rank++] = step;
  if (!ts_tensor_is_dense (&whole))
    return false;

  TsTensor *memory = ts_prim_new (s, whole.storage->device, TS_FLOAT32,
                                  TS_INTS (ts_tensor_get_numel (&whole)), NULL);
  for (int i = 0; i < 3 && (gradients[i] = ts_prim_alias (s, memory)); i++) {
    gradients[i]->rank = whole.rank - 1;
    gradients[i]->offset = i * step;
    memcpy (gradients[i]->shape, whole.shape, sizeof whole.shape);
    memcpy (gradients[i]->strides, whole.strides, sizeof whole.strides);
  }
  return true;
}

TsTensor *
ts_prim_attend (TsScope *s, TsAttentionCommand *command)
{
  if (ts_scope_failed (s))
    return NULL;

  TsTensor *qkv[] = { command->q, command->k, command->v };
  int last = qkv[0]->rank - 1;
  TsTensor *out = command->out ?: new_matrices (s, qkv[0], qkv[2]->shape[last]);
  TsAttentionCommand c = { with_adjacent_columns (s, qkv[0]),
                           with_adjacent_columns (s, qkv[1]),
                           with_adjacent_columns (s, qkv[2]),
                           command->out ? with_adjacent_columns (s, out) : as_four_axes (s, out),
                           .scale = command->scale,
                           .causal = command->causal };

  bool are_thirds = command->out && new_thirds (s, qkv, command->gradients);

  for (int i = 0; i < 3 && command->out; i++) {
    if (!are_thirds)
      command->gradients[i] = new_matrices (s, qkv[i], qkv[i]->shape[last]);
    c.gradients[i] = as_four_axes (s, command->gradients[i]);
  }
  TS_DISPATCH (s, qkv[0]->storage->device, attend, &c);
  return ts_scope_failed (s) ? NULL : out;
}

static void
get_channels_last (int rank, int *order)
{
  for (int i = 0; i < rank; i++)
    order[i] = i == 0 ? 0 : i == rank - 1 ? 1 : i + 1;
}

static TsTensor *
to_channels_last (TsScope *s, TsTensor *x, TsDType dtype)
{
  int order[TS_MAX_RANK];

  if (ts_scope_failed (s))
    return NULL;
  get_channels_last (x->rank, order);
  return ts_prim_prepare (s, ts_prim_permute (s, x, order), dtype);
}

static TsTensor *
new_channels_last (TsScope *s, TsDevice *device, TsDType dtype, int rank, int64_t count,
                   int64_t channels, const int64_t sizes[3])
{
  TsShape shape = { rank, { count, channels } };
  int order[TS_MAX_RANK];

  for (int i = 2; i < rank; i++)
    shape.v[i] = sizes[3 - rank + i];
  get_channels_last (rank, order);
  return ts_prim_new (s, device, dtype, TS_AS_INTS (shape), order);
}

TsTensor *
ts_prim_convolve (TsScope *s, TsDirection direction, const TsSlidingWindow *w, TsTensor *a,
                  TsTensor *b, TsTensor *bias)
{
  if (ts_scope_failed (s))
    return NULL;

  TsDType dtype = a->dtype, compute = ts_compute_type (dtype);
  TsTensor *placed[] = { a, b, bias }, *out;
  TsDevice *device = ts_prim_place (s, compute, placed, 3);
  TsConvolutionCommand c = { direction, *w,
                             .bias = bias ? ts_prim_prepare (s, placed[2], compute) : NULL,
                             .fast_convolution = s->flags & TS_SCOPE_FAST_CONVOLUTION };
  TsTensor *first = to_channels_last (s, placed[0], compute);
  TsTensor *second = to_channels_last (s, placed[1], compute);

  if (direction == TS_FORWARD) {
    c.x = first;
    c.weight = second;
    c.y = out =
        new_channels_last (s, device, compute, a->rank, w->batch, w->out_channels, w->output);
  } else if (direction == TS_INPUT_GRADIENT) {
    c.y = first;
    c.weight = second;
    c.x = out = new_channels_last (s, device, compute, a->rank, w->batch, w->in_channels, w->input);
  } else {
    c.x = first;
    c.y = second;
    c.weight = out = new_channels_last (s, device, compute, a->rank, w->out_channels,
                                        w->in_channels / w->groups, w->kernel);
  }
  if (ts_tensor_get_numel (a) == 0 || ts_tensor_get_numel (b) == 0)
    fill_with (s, to_channels_last (s, out, compute), c.bias);
  else if (out && ts_tensor_get_numel (out) > 0)
    TS_DISPATCH (s, device, convolve, &c);
  return ts_prim_cast (s, out, dtype);
}

bool
ts_prim_moments (TsScope *s, TsTensor *x, TsTensor *g, TsTensor *mean, TsTensor *sums[2])
{
  TsDevice *device = x->storage->device;
  int64_t count = ts_tensor_get_numel (x);

  if (ts_scope_failed (s) || x->dtype != TS_FLOAT32 || count == 0 || x->strides[1] != 1
      || x->storage->lazy
      || (g && (g->storage->device != device || mean->storage->device != device)))
    return false;

  TsMomentsCommand c = { count / x->shape[1], x->shape[1], to_channels_last (s, x, TS_FLOAT32),
                         g ? to_channels_last (s, g, TS_FLOAT32) : NULL,
                         g ? ts_prim_prepare (s, mean, TS_FLOAT32) : NULL };
  TsShape shape = { x->rank };

  for (int i = 0; i < x->rank; i++)
    shape.v[i] = i == 1 ? c.length : 1;
  for (int i = 0; i < 2; i++)
    sums[i] = c.out[i] = ts_prim_new (s, device, TS_FLOAT32, TS_AS_INTS (shape), NULL);
  TS_DISPATCH (s, device, moments, &c);
  return true;
}

/* One thread of a GPU takes a whole window, and nothing can cut that work short. */
static TsTensor *
pool_on_cpu (TsScope *s, TsDevice *device, TsDirection direction, const TsSlidingWindow *w,
             TsTensor *a, TsTensor **where)
{
  TsDevice *cpu = ts_device_get_cpu ();
  TsTensor *positions = direction == TS_FORWARD ? NULL : ts_prim_move (s, *where, cpu);

  if (s->flags & TS_SCOPE_NO_FALLBACK)
    return ts_fail (s,
                    "%s takes windows of at most %" PRId64
                    " elements, and falling back to the CPU is turned off",
                    device->info.name, device->largest_window);
  ts_scope_notice (s,
                   "%s takes windows of at most %" PRId64 " elements, so that work ran on the CPU",
                   device->info.name, device->largest_window);

  TsTensor *out = ts_prim_pool (s, direction, w, ts_prim_move (s, a, cpu), &positions);
  if (direction == TS_FORWARD)
    *where = ts_prim_move (s, positions, device);
  return ts_prim_move (s, out, device);
}

TsTensor *
ts_prim_pool (TsScope *s, TsDirection direction, const TsSlidingWindow *w, TsTensor *a,
              TsTensor **where)
{
  if (ts_scope_failed (s))
    return NULL;

  TsDType dtype = a->dtype, compute = ts_compute_type (dtype);
  TsTensor *placed[] = { a, direction == TS_FORWARD ? NULL : *where }, *out;
  TsDevice *device = ts_prim_place (s, compute, placed, 2);

  if (device->largest_window && ts_volume (w->kernel) > device->largest_window)
    return pool_on_cpu (s, device, direction, w, a, where);

  TsTensor *given = to_channels_last (s, placed[0], compute);
  TsPoolCommand c = { direction, *w };

  if (direction == TS_FORWARD) {
    c.x = given;
    c.y = out =
        new_channels_last (s, device, compute, a->rank, w->batch, w->in_channels, w->output);
    c.where = *where =
        new_channels_last (s, device, TS_INT32, a->rank, w->batch, w->in_channels, w->output);
  } else {
    c.y = given;
    c.where = placed[1];
    c.x = out = new_channels_last (s, device, compute, a->rank, w->batch, w->in_channels, w->input);
  }
  if (ts_tensor_get_numel (a) > 0)
    TS_DISPATCH (s, device, pool, &c);
  return ts_prim_cast (s, out, dtype);
}
