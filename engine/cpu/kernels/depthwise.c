/* A convolution with one filter for each channel. The lanes of a vector are channels, and the
 * image is read where it lies: taps that would fall on the padding are left out. */
#include "cpu/kernels/image.h"
#include "cpu/kernels/vector.h"

#include <string.h>

#define MOST_SIDE 32 /* of a filter */
#define TILE 4       /* pixels that share each load of a weight */
#define MOST_PARTS 16

/* Along one axis: the taps that a place of the result meets, and the places that they read. */
typedef struct {
  int count, tap, tap_step;
  int64_t place, place_step;
} Reach;

typedef struct {
  const TsSlidingWindow *w;
  const T *in, *bias;
  T *out, *weights; /* [tap, channel]; for the weight's gradient, sums for each part */
  const T *y;
  const int64_t *in_sizes, *out_sizes;
  int64_t period, stride; /* pixels so far apart meet the same taps, and read so far apart */
  Reach *reaches[2];      /* down and across */
  int64_t n_parts;
} Job;

static Reach
find_reach (const TsSlidingWindow *w, bool forward, int axis, int64_t at)
{
  int64_t stride = w->stride[axis], size = (forward ? w->input : w->output)[axis];
  Reach reach = { 0 };

  for (int tap = 0; tap < w->kernel[axis]; tap++) {
    int64_t shift = tap * w->dilation[axis] - w->padding[axis];
    int64_t place = forward ? at * stride + shift : (at - shift) / stride;

    if (place < 0 || place >= size || (!forward && (at - shift) % stride != 0))
      continue;
    if (reach.count == 0)
      reach = (Reach){ .tap = tap, .place = place };
    if (reach.count++ == 1) {
      reach.tap_step = tap - reach.tap;
      reach.place_step = place - reach.place;
    }
  }
  return reach;
}

/* Memory that the next row will want. The taps jump about, so the processor does not foresee it. */
typedef struct {
  const T *at;
  int64_t pace; /* elements at each turn */
} Stream;

INLINE void
fetch (Stream *stream, int64_t turns)
{
  const T *end = stream->at + stream->pace * turns;

  for (const T *line = stream->at; line < end; line += 64 / sizeof (T))
    __builtin_prefetch (line, 0, 2);
  stream->at = end;
}

/* The rows of the input that follow those which `down` reaches. */
static Stream
look_below (const Job *job, const T *image, Reach down, int64_t rows, int64_t turns)
{
  int64_t row = job->in_sizes[2] * job->w->in_channels;
  int64_t last = MAX (down.place, down.place + (down.count - 1) * down.place_step);

  return (Stream){ image + (last + 1) * row, ts_ceil_div (rows * row, turns) };
}

INLINE void
slide_tile (const Job *job, const T *image, T *out, Reach down, Reach across, int n_pixels,
            Stream ahead[2])
{
  int64_t n = job->w->in_channels, row = job->in_sizes[2] * n, taps = job->w->kernel[2] * n;
  int64_t in_step = job->stride * n, out_step = job->period * n;
  const T *in = image + down.place * row + across.place * n, *bias = job->bias;
  const T *weights = job->weights + down.tap * taps + across.tap * n;

  for (int64_t c = 0; c < n; c += LANES) {
    int64_t part = MIN (LANES, n - c);
    Vector sums[TILE], start = bias ? load_part (bias + c, part) : (Vector){ 0 };

    fetch (&ahead[0], n_pixels);
    fetch (&ahead[1], n_pixels);
    UNROLL for (int p = 0; p < n_pixels; p++) sums[p] = start;
    for (int64_t i = 0; i < down.count; i++) {
      const T *from = in + i * down.place_step * row + c;
      const T *weight = weights + i * down.tap_step * taps + c;

      for (int j = 0; j < across.count; j++) {
        Vector factor = load_part (weight, part);

        UNROLL for (int p = 0; p < n_pixels; p++) sums[p] +=
            load_part (from + p * in_step, part) * factor;
        from += across.place_step * n;
        weight += across.tap_step * n;
      }
    }
    UNROLL for (int p = 0; p < n_pixels; p++) store_part (out + p * out_step + c, sums[p], part);
  }
}

static void
slide_row (void *data, int64_t row)
{
  const Job *job = data;
  int64_t n = job->w->in_channels, width = job->out_sizes[2], span = (TILE - 1) * job->period;
  const T *image = job->in + row / job->out_sizes[1] * ts_volume (job->in_sizes) * n;
  const Reach *across = job->reaches[1], down = job->reaches[0][row % job->out_sizes[1]];
  T *out = job->out + row * width * n;
  Stream ahead[] = { look_below (job, image, down, job->stride, width * ts_ceil_div (n, LANES)),
                     { out + width * n, LANES } };

  for (int64_t phase = 0; phase < MIN (job->period, width); phase++)
    for (int64_t x = phase; x < width; x += job->period)
      if (x + span < width && across[x].count > 0 && across[x].count == across[x + span].count
          && across[x].tap == across[x + span].tap) {
        slide_tile (job, image, out + x * n, down, across[x], TILE, ahead);
        x += span;
      } else {
        slide_tile (job, image, out + x * n, down, across[x], 1, ahead);
      }
}

/* Adds x times y, over `count` pixels, to one tap's sums. */
INLINE void
correlate_run (T *sums, const T *x, int64_t x_step, const T *y, int64_t n, int64_t count,
               int64_t part)
{
  Vector totals[TILE] = { load_part (sums, part) };
  int64_t i = 0;

  for (; i + TILE <= count; i += TILE)
    UNROLL for (int64_t p = 0; p < TILE; p++) totals[p] +=
        load_part (x + (i + p) * x_step, part) * load_part (y + (i + p) * n, part);
  for (; i < count; i++)
    totals[0] += load_part (x + i * x_step, part) * load_part (y + i * n, part);
  store_part (sums, (totals[0] + totals[1]) + (totals[2] + totals[3]), part);
}

static void
correlate_part (void *data, int64_t part)
{
  const Job *job = data;
  const TsSlidingWindow *w = job->w;
  int64_t n = w->in_channels, rows = w->batch * w->output[1], stride = w->stride[2];
  int64_t firsts[MOST_SIDE], counts[MOST_SIDE], shifts[MOST_SIDE];
  T *sums = job->weights + part * ts_volume (w->kernel) * n;

  for (int64_t j = 0; j < w->kernel[2]; j++) {
    shifts[j] = j * w->dilation[2] - w->padding[2];
    firsts[j] = ts_ceil_div (MAX (-shifts[j], 0), stride);
    counts[j] =
        MIN (w->output[2], ts_ceil_div (MAX (w->input[2] - shifts[j], 0), stride)) - firsts[j];
  }
  memset (sums, 0, ts_volume (w->kernel) * n * sizeof (T));
  for (int64_t row = rows * part / job->n_parts;
       row < rows * (part + 1) / job->n_parts && !ts_is_interrupted (); row++) {
    const T *image = job->in + row / w->output[1] * ts_volume (w->input) * n;
    const T *y = job->y + row * w->output[2] * n;
    Reach down = job->reaches[0][row % w->output[1]];
    int64_t turns = MAX (1, down.count * w->kernel[2] * ts_ceil_div (n, LANES));
    Stream ahead[] = { look_below (job, image, down, w->stride[1], turns),
                       { y + w->output[2] * n, ts_ceil_div (w->output[2] * n, turns) } };

    for (int64_t i = 0; i < down.count; i++)
      for (int64_t j = 0; j < w->kernel[2]; j++) {
        int64_t pixel =
            (down.place + i * down.place_step) * w->input[2] + firsts[j] * stride + shifts[j];
        T *tap = sums + ((down.tap + i) * w->kernel[2] + j) * n;

        for (int64_t c = 0; c < n && counts[j] > 0; c += LANES) {
          fetch (&ahead[0], 1);
          fetch (&ahead[1], 1);
          correlate_run (tap + c, image + pixel * n + c, stride * n, y + firsts[j] * n + c, n,
                         counts[j], MIN (LANES, n - c));
        }
      }
  }
}

bool
KERNEL (suits_depthwise) (const TsConvolutionCommand *c)
{
  const TsSlidingWindow *w = &c->window;

  return w->groups > 1 && w->groups == w->in_channels && w->groups == w->out_channels
         && w->input[0] == 1 && w->output[0] == 1 && w->kernel[0] == 1 && w->padding[0] == 0
         && w->kernel[2] <= MOST_SIDE;
}

bool
KERNEL (depthwise) (const TsConvolutionCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  bool forward = c->direction != TS_INPUT_GRADIENT, is_weight = c->direction == TS_WEIGHT_GRADIENT;
  int64_t n = w->in_channels, taps = ts_volume (w->kernel);
  int64_t cost = ts_tensor_get_numel (c->y) * ts_ceil_div (taps, 8);
  g_auto (TsCpuBuffer) weights = { 0 }, reaches = { 0 };
  Job job = {
    .w = w,
    .in = data_of (forward ? c->x : c->y),
    .out = data_of (forward ? c->y : c->x),
    .y = data_of (c->y),
    .bias = data_of (c->bias),
    .in_sizes = forward ? w->input : w->output,
    .out_sizes = forward ? w->output : w->input,
    .period = forward ? 1 : w->stride[2],
    .stride = forward ? w->stride[2] : 1,
    .n_parts = is_weight ? CLAMP (w->batch * ts_volume (w->output) / 128, 1, MOST_PARTS) : 1,
  };

  if (!ts_cpu_buffer_allocate (&weights, (double) (job.n_parts * taps * n), sizeof (T), error)
      || !ts_cpu_buffer_allocate (&reaches, (double) (job.out_sizes[1] + job.out_sizes[2]),
                                  sizeof (Reach), error))
    return false;
  job.weights = weights.data;
  job.reaches[0] = reaches.data;
  job.reaches[1] = job.reaches[0] + job.out_sizes[1];
  for (int axis = 1; axis < 3; axis++)
    for (int64_t at = 0; at < job.out_sizes[axis]; at++)
      job.reaches[axis - 1][at] = find_reach (w, forward, axis, at);

  if (is_weight) {
    ts_cpu_run (job.n_parts, cost, correlate_part, &job);
    KERNEL (add_weight_parts) (c, job.weights, job.n_parts);
    return true;
  }

  const T *given = data_of (c->weight);
  for (int64_t channel = 0; channel < n; channel++)
    for (int64_t tap = 0; tap < taps; tap++)
      job.weights[tap * n + channel] = given[channel * taps + tap];
  ts_cpu_run (w->batch * job.out_sizes[1], cost, slide_row, &job);
  return true;
}
