/* Products, convolutions and pooling: choosing tiles and splits for shaders/product.comp. The
 * choice depends on the shape alone, so that the order of every sum is fixed. */
#include "vulkan/gpu.h"

#include <string.h>

#define ENOUGH_GROUPS 256
#define LONGEST_SPAN 8192 /* of k in one invocation */

enum {
  MODE = 1,
  TILE_M,
  TILE_N,
  QUADS_M,
  QUADS_N,
  A_ALONG_K,
  B_ALONG_K,
  A_VECTOR,
  B_VECTOR,
  OUT_VECTOR,
  DEPTH,
};

typedef struct {
  uint64_t a, b, bias, results;
  int32_t m, n, k, span, n_batches, n_inner;
  int32_t a_strides[4], b_strides[4], out_strides[3], split_stride, bias_stride;
} Parameters;

static int64_t
count_tiles (const Parameters *p, int64_t rows, int64_t columns)
{
  return ts_ceil_div (p->m, rows) * ts_ceil_div (p->n, columns) * p->n_batches;
}

/* The largest tile that wastes little and, with any splitting of k, still fills the device. */
static void
choose_tile (TsGpu *gpu, TsLaunch *launch, const Parameters *p)
{
  static const struct {
    int rows, columns, quads_m, quads_n, depth;
  } tiles[] = { { 128, 128, 2, 2, 16 }, { 128, 64, 2, 1, 16 }, { 64, 128, 1, 2, 16 },
                { 64, 64, 1, 1, 16 },   { 128, 32, 2, 1, 16 }, { 32, 32, 1, 1, 32 },
                { 32, 32, 1, 1, 4 } };
  int last = G_N_ELEMENTS (tiles) - 1,
      i = launch->compute == TS_FLOAT32 && ts_gpu_is_tuned (gpu) ? 0 : last;

  for (; i < last - 1; i++) {
    int64_t count = count_tiles (p, tiles[i].rows, tiles[i].columns),
            splits = p->k >= 1024 ? p->k / 128 : 1;

    if (count * splits >= ENOUGH_GROUPS * 3 / 4
        && 3 * count * tiles[i].rows * tiles[i].columns <= 4 * count_tiles (p, 32, 32) * 32 * 32)
      break;
  }
  launch->constants[0] =
      tiles[i].rows * tiles[i].columns / (16 * tiles[i].quads_m * tiles[i].quads_n);
  launch->constants[TILE_M] = tiles[i].rows;
  launch->constants[TILE_N] = tiles[i].columns;
  launch->constants[QUADS_M] = tiles[i].quads_m;
  launch->constants[QUADS_N] = tiles[i].quads_n;
  launch->constants[DEPTH] = tiles[i].depth;
  launch->n_constants = MAX (launch->n_constants, DEPTH + 1);
}

/* Whether quads along one axis of a matrix stack, `size` long, can be loaded as vec4s. */
static bool
is_vector (uint64_t address, const int32_t *strides, int n_axes, int axis, int64_t size)
{
  bool aligned = address % 16 == 0 && size % 4 == 0 && (axis == n_axes || strides[axis] == 1);

  for (int i = 0; i < n_axes; i++)
    aligned &= i == axis || strides[i] % 4 == 0;
  return aligned;
}

static void
take_strides (int32_t *strides, const TsTensor *x, int n)
{
  for (int i = 0; i < n; i++)
    strides[i] = i < 2 && x->shape[i] == 1 ? 0 : (int32_t) x->strides[i];
}

/* The operands and k are filled in. `out` is [outer, inner, m, n]. */
static bool
multiply (TsGpu *gpu, TsLaunch *launch, Parameters *p, TsTensor *out, GError **error)
{
  p->m = (int32_t) out->shape[2];
  p->n = (int32_t) out->shape[3];
  p->n_inner = (int32_t) out->shape[1];
  p->n_batches = (int32_t) (out->shape[0] * out->shape[1]);
  choose_tile (gpu, launch, p);

  int64_t tiles = count_tiles (p, launch->constants[TILE_M], launch->constants[TILE_N]),
          count = ts_tensor_get_numel (out);
  int64_t wanted =
      p->k >= 1024 && ts_gpu_is_tuned (gpu)
          ? CLAMP (ENOUGH_GROUPS * (TS_GPU_THREADS / launch->constants[0]) / tiles, 1, p->k / 128)
          : 1;
  int64_t longest =
      gpu->parent.info.is_software || tiles < ENOUGH_GROUPS ? LONGEST_SPAN : INT32_MAX / 2;
  p->span = (int32_t) MIN (ts_ceil_div (ts_ceil_div (p->k, wanted), 32) * 32, longest);

  int64_t splits = ts_ceil_div (p->k, p->span);
  g_autoptr (TsTensor) parts = NULL;
  if (splits > 1
      && !(ts_gpu_check_count (splits * count, error)
           && (parts = ts_tensor_new_on (&gpu->parent, out->dtype, TS_INTS (splits, count), NULL,
                                         error))))
    return false;
  if (parts)
    memcpy (p->out_strides, (int32_t[]){ p->n_inner * p->m * p->n, p->m * p->n, p->n },
            sizeof p->out_strides);
  else
    take_strides (p->out_strides, out, 3);
  p->split_stride = (int32_t) count;
  p->results = ts_launch_writes (launch, parts ? parts : out);
  launch->constants[OUT_VECTOR] = is_vector (p->results, p->out_strides, 3, 3, p->n);
  for (int i = A_VECTOR; i <= OUT_VECTOR; i++)
    launch->constants[i] &= launch->compute == TS_FLOAT32 && ts_gpu_is_tuned (gpu);
  launch->groups = tiles * splits;
  /* A tile at the edge costs as much as a whole one, and few GPUs multiply int64 directly. */
  launch->work = (double) tiles * launch->constants[TILE_M] * launch->constants[TILE_N]
                 * (p->k * (launch->compute == TS_INT64 ? 8.0 : 1.0) + TS_GPU_ELEMENT_WORK);
  TS_PARAMETERS (*launch, *p);
  return ts_gpu_launch (gpu, launch, error)
         && (!parts || ts_gpu_add_parts (gpu, parts, out, error));
}

bool
ts_gpu_product (TsGpu *gpu, const TsProductCommand *c, GError **error)
{
  TsLaunch launch = { TS_SHADER_PRODUCT, c->out->dtype };
  Parameters p = { ts_launch_reads (&launch, c->a), ts_launch_reads (&launch, c->b),
                   ts_launch_reads (&launch, c->bias), .k = (int32_t) c->a->shape[3] };
  int a_axis = ABS (c->a->strides[3]) <= ABS (c->a->strides[2]) ? 3 : 2,
      b_axis = ABS (c->b->strides[3]) <= ABS (c->b->strides[2]) ? 3 : 2;

  take_strides (p.a_strides, c->a, 4);
  take_strides (p.b_strides, c->b, 4);
  launch.constants[A_ALONG_K] = a_axis == 3;
  launch.constants[B_ALONG_K] = b_axis == 2;
  launch.constants[A_VECTOR] = is_vector (p.a, p.a_strides, 4, a_axis, c->a->shape[a_axis]);
  launch.constants[B_VECTOR] = is_vector (p.b, p.b_strides, 4, b_axis, c->b->shape[b_axis]);
  return multiply (gpu, &launch, &p, c->out, error);
}

/* Each group of channels is one product of the batch. */
static bool
convolve_by_product (TsGpu *gpu, const TsConvolutionCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  int32_t deep = (int32_t) (w->in_channels / w->groups),
          wide = (int32_t) (w->out_channels / w->groups), taps = (int32_t) ts_volume (w->kernel);
  bool forward = c->direction == TS_FORWARD, to_weight = c->direction == TS_WEIGHT_GRADIENT;
  TsLaunch launch = {
    TS_SHADER_PRODUCT, c->x->dtype,
    .constants = { [MODE] = 1 + c->direction, [A_ALONG_K] = !to_weight, [B_ALONG_K] = forward }
  };
  Parameters p = {
    ts_launch_reads (&launch, forward ? c->x : c->y),
    ts_launch_reads (&launch, to_weight ? c->x : c->weight),
    ts_launch_reads (&launch, c->bias),
    .k = to_weight ? (int32_t) (w->batch * ts_volume (w->output)) : taps * (forward ? deep : wide),
    .a_strides = { 0, forward ? deep : wide, 1, (int32_t) w->out_channels },
    .b_strides = { 0, to_weight ? deep : wide * taps * deep, 1, taps * deep },
    .bias_stride = wide,
  };
  int64_t n = to_weight ? taps * deep : forward ? wide : deep;
  int64_t m = to_weight ? wide : w->batch * ts_volume (forward ? w->output : w->input);
  g_autoptr (TsTensor) out = ts_tensor_new_alias (to_weight ? c->weight : forward ? c->y : c->x);

  out->rank = 4;
  memcpy (out->shape, (int64_t[]){ 1, w->groups, m, n }, 4 * sizeof (int64_t));
  memcpy (out->strides, (int64_t[]){ 0, to_weight ? m * n : n, to_weight ? n : n * w->groups, 1 },
          4 * sizeof (int64_t));
  ts_launch_set_window (&launch, w);
  launch.constants[A_VECTOR] = p.a % 16 == 0 && (forward ? deep : wide) % 4 == 0;
  launch.constants[B_VECTOR] = p.b % 16 == 0 && deep % 4 == 0;
  return multiply (gpu, &launch, &p, out, error);
}

bool
ts_gpu_convolve (TsGpu *gpu, const TsConvolutionCommand *c, GError **error)
{
  return (ts_gpu_suits_depthwise (c) ? ts_gpu_depthwise : convolve_by_product) (gpu, c, error);
}

bool
ts_gpu_pool (TsGpu *gpu, const TsPoolCommand *c, GError **error)
{
  bool forward = c->direction == TS_FORWARD;
  int64_t count = ts_tensor_get_numel (forward ? c->y : c->x);
  TsLaunch launch = { TS_SHADER_POOL, c->x->dtype, TS_CONSTANTS (TS_GPU_THREADS, !forward),
                      .groups = ts_ceil_div (count, TS_GPU_THREADS) };
  uint64_t (*pooled) (TsLaunch *, const TsTensor *) = forward ? ts_launch_writes : ts_launch_reads;
  struct {
    uint64_t x, y, where;
    uint32_t count;
  } p = { (forward ? ts_launch_reads : ts_launch_writes) (&launch, c->x), pooled (&launch, c->y),
          pooled (&launch, c->where), count };

  launch.work = TS_GPU_ELEMENT_WORK * (double) count * (double) ts_volume (c->window.kernel);
  ts_launch_set_window (&launch, &c->window);
  TS_PARAMETERS (launch, p);
  return ts_gpu_launch (gpu, &launch, error);
}
