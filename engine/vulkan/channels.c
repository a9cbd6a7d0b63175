/* The kernels in which each channel keeps to itself: depthwise convolutions, and a batch norm's
 * sums. A long sum is cut by its shape into parts, which a reduction then adds. */
#include "vulkan/gpu.h"

#define ENOUGH_THREADS (1 << 18)
#define SHORTEST_SPAN 4 /* the reduction rounds less than a thread's running sum */
#define LONGEST_SPAN 1024

enum { MEAN, VARIANCE, GRADIENT };

static int32_t
choose_span (int64_t length, int64_t n_sums)
{
  return (int32_t) CLAMP (length * n_sums / ENOUGH_THREADS, SHORTEST_SPAN, LONGEST_SPAN);
}

static TsTensor *
new_parts (TsGpu *gpu, int64_t length, int64_t span, int64_t n_sums, GError **error)
{
  int64_t n_parts = ts_ceil_div (length, span);

  return ts_gpu_check_count (n_parts * n_sums, error)
             ? ts_tensor_new_on (&gpu->parent, TS_FLOAT32, TS_INTS (n_parts, n_sums), NULL, error)
             : NULL;
}

bool
ts_gpu_suits_depthwise (const TsConvolutionCommand *c)
{
  const TsSlidingWindow *w = &c->window;

  return c->x->dtype == TS_FLOAT32 && w->groups > 1 && w->groups == w->in_channels
         && w->groups == w->out_channels && ts_volume (w->kernel) <= LONGEST_SPAN;
}

bool
ts_gpu_depthwise (TsGpu *gpu, const TsConvolutionCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  bool to_input = c->direction == TS_INPUT_GRADIENT, to_weight = c->direction == TS_WEIGHT_GRADIENT;
  int64_t taps = ts_volume (w->kernel), n_pixels = w->batch * ts_volume (w->output);
  int32_t span = choose_span (n_pixels, taps * w->groups);
  g_autoptr (TsTensor) out = to_weight ? new_parts (gpu, n_pixels, span, taps * w->groups, error)
                                       : ts_tensor_ref (to_input ? c->x : c->y);

  if (!out)
    return false;

  int64_t count = ts_tensor_get_numel (out);
  TsLaunch launch = { TS_SHADER_DEPTHWISE, TS_FLOAT32, TS_CONSTANTS (TS_GPU_THREADS, c->direction),
                      .groups = ts_ceil_div (count, TS_GPU_THREADS),
                      .work = TS_GPU_ELEMENT_WORK * (double) (count * (to_weight ? span : taps)) };
  struct {
    uint64_t image, factors, bias, results;
    uint32_t count;
    int32_t span, n_pixels;
  } p = { ts_launch_reads (&launch, to_input ? c->y : c->x),
          ts_launch_reads (&launch, to_weight ? c->y : c->weight),
          ts_launch_reads (&launch, c->bias),
          ts_launch_writes (&launch, out),
          count,
          span,
          (int32_t) n_pixels };

  ts_launch_set_window (&launch, w);
  TS_PARAMETERS (launch, p);
  return ts_gpu_launch (gpu, &launch, error)
         && (!to_weight || ts_gpu_add_parts (gpu, out, c->weight, error));
}

static bool
sum_columns (TsGpu *gpu, const TsMomentsCommand *c, int kind, TsTensor *mean, TsTensor *const *out,
             GError **error)
{
  int32_t span = choose_span (c->rows, c->length);
  g_autoptr (TsTensor) first = new_parts (gpu, c->rows, span, c->length, error);
  g_autoptr (TsTensor) second = NULL;

  if (!first || (kind == GRADIENT && !(second = new_parts (gpu, c->rows, span, c->length, error))))
    return false;

  int64_t count = ts_tensor_get_numel (first);
  TsLaunch launch = { TS_SHADER_MOMENTS, TS_FLOAT32, TS_CONSTANTS (TS_GPU_THREADS, kind),
                      .groups = ts_ceil_div (count, TS_GPU_THREADS),
                      .work = TS_GPU_ELEMENT_WORK * (double) (count * span) };
  struct {
    uint64_t x, g, mean, first, second;
    uint32_t count;
    int32_t span, rows, columns;
  } p = { ts_launch_reads (&launch, c->x),
          ts_launch_reads (&launch, c->g),
          ts_launch_reads (&launch, mean),
          ts_launch_writes (&launch, first),
          ts_launch_writes (&launch, second),
          count,
          span,
          (int32_t) c->rows,
          (int32_t) c->length };

  TS_PARAMETERS (launch, p);
  return ts_gpu_launch (gpu, &launch, error) && ts_gpu_add_parts (gpu, first, out[0], error)
         && (!second || ts_gpu_add_parts (gpu, second, out[1], error));
}

/* The variance takes a second pass, since float32 cannot hold both sums of one pass well. */
bool
ts_gpu_moments (TsGpu *gpu, const TsMomentsCommand *c, GError **error)
{
  if (c->g)
    return sum_columns (gpu, c, GRADIENT, c->mean, c->out, error);
  return sum_columns (gpu, c, MEAN, NULL, c->out, error)
         && sum_columns (gpu, c, VARIANCE, c->out[0], c->out + 1, error);
}
