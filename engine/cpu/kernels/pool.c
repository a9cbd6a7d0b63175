/* Max pooling, with the channels of a pixel side by side in a vector. */
#include "cpu/kernels/vector.h"

#include <math.h>
#include <string.h>

#ifdef FOR_INT64
#define LOWEST INT64_MIN
#else
#define LOWEST ((T) -INFINITY)
#endif

#define MOST_TAPS 64
#define AHEAD 512 /* elements; writing waits for memory too, unless it is fetched */

typedef struct {
  const TsSlidingWindow *w;
  T *x, *y;
  int32_t *where;
  /* The positions in a window, if none reaches outside the image and they are few. */
  int32_t taps[MOST_TAPS];
  int n_taps;
  bool are_apart, cover_all; /* the windows */
} Job;

static void
pool_pixel (const TsSlidingWindow *w, const T *image, const int64_t at[3], T *best, int32_t *where)
{
  int64_t channels = w->in_channels, begin[3], end[3];
  bool first = true;

  for (int i = 0; i < 3; i++) {
    begin[i] = at[i] * w->stride[i] - w->padding[i];
    end[i] = MIN (begin[i] + (w->kernel[i] - 1) * w->dilation[i] + 1, w->input[i]);
    while (begin[i] < 0)
      begin[i] += w->dilation[i];
  }
  for (int64_t z = begin[0]; z < end[0]; z += w->dilation[0])
    for (int64_t y = begin[1]; y < end[1]; y += w->dilation[1])
      for (int64_t x = begin[2]; x < end[2]; x += w->dilation[2], first = false) {
        int32_t position = (int32_t) ((z * w->input[1] + y) * w->input[2] + x);
        const T *pixel = image + position * channels;

        if (first)
          EACH (i, channels) {
            best[i] = pixel[i];
            where[i] = position;
          }
        else
          EACH (i, channels) {
            T value = pixel[i], old = best[i];
            int32_t old_position = where[i];
            bool wins = (value > old) | is_nan (value);

            best[i] = wins ? value : old;
            where[i] = wins ? position : old_position;
          }
      }

  /* A dilated window can miss the image altogether. */
  for (int64_t i = 0; i < channels && first; i++) {
    best[i] = LOWEST;
    where[i] = 0;
  }
}

#ifdef FOR_FLOAT32
static int32_t
find_corner (const TsSlidingWindow *w, int64_t z, int64_t y)
{
  return (int32_t) ((z * w->stride[0] * w->input[1] + y * w->stride[1]) * w->input[2]);
}

/* A row of listed windows, of which the first has its corner at a position of the image. */
static void
pool_listed (const Job *job, const T *image, int32_t corner, T *y, int32_t *where)
{
  int64_t channels = job->w->in_channels, count = job->w->output[2], stride = job->w->stride[2];

  for (; count > 0; count--, corner += (int32_t) stride, y += channels, where += channels)
    for (int64_t i = 0; i < channels; i += LANES) {
      int64_t part = MIN (LANES, channels - i);
      const T *x = image + corner * channels + i;
      Vector best = load_part (x, part);
      Bits tap = { 0 };

      for (int t = 1; t < job->n_taps; t++) {
        Vector value = load_part (x + job->taps[t] * channels, part);
        Bits wins = (value > best) | find_nans (value);

        best = (Vector) choose (wins, (Bits) value, (Bits) best);
        tap = choose (wins, (Bits){ 0 } + job->taps[t], tap);
      }
      __builtin_prefetch (y + i + AHEAD, 1, 2);
      __builtin_prefetch (where + i + AHEAD, 1, 2);
      store_part (y + i, best, part);
      store_part ((T *) where + i, (Vector) (tap + corner), part);
    }
}

static void
unpool_listed (const Job *job, T *image, int32_t corner, const T *y, const int32_t *where)
{
  int64_t channels = job->w->in_channels, count = job->w->output[2], stride = job->w->stride[2];
  int64_t below = find_corner (job->w, 0, 1) * channels;

  for (; count > 0; count--, corner += (int32_t) stride, y += channels, where += channels)
    for (int64_t i = 0; i < channels; i += LANES) {
      int64_t part = MIN (LANES, channels - i);
      T *x = image + corner * channels + i;
      Bits g = (Bits) (load_part (y + i, part) + 0); /* as if added to zeros */
      Bits tap = (Bits) load_part ((const T *) where + i, part) - corner;

      for (int t = 0; t < job->n_taps; t++) {
        __builtin_prefetch (x + job->taps[t] * channels + below, 1, 2);
        store_part (x + job->taps[t] * channels, (Vector) (g & (tap == job->taps[t])), part);
      }
    }
}
#endif

static void
pool_row (void *data, int64_t row)
{
  const Job *job = data;
  const TsSlidingWindow *w = job->w;
  int64_t at[3] = { row / w->output[1] % w->output[0], row % w->output[1], 0 };
  int64_t image = row / w->output[1] / w->output[0], offset = row * w->output[2] * w->in_channels;
  const T *x = job->x + image * ts_volume (w->input) * w->in_channels;

#ifdef FOR_FLOAT32
  if (job->n_taps > 0) {
    pool_listed (job, x, find_corner (w, at[0], at[1]), job->y + offset, job->where + offset);
    return;
  }
#endif
  bool is_wide = ts_volume (w->kernel) > MOST_TAPS;
  for (; at[2] < w->output[2] && !(is_wide && ts_is_interrupted ());
       at[2]++, offset += w->in_channels)
    pool_pixel (w, x, at, job->y + offset, job->where + offset);
}

static void
unpool_image (void *data, int64_t image)
{
  const Job *job = data;
  const TsSlidingWindow *w = job->w;
  int64_t channels = w->in_channels, size = ts_volume (w->input) * channels;
  int64_t pooled = ts_volume (w->output) * channels;
  const int32_t *where = job->where + image * pooled;
  const T *y = job->y + image * pooled;
  T *x = job->x + image * size;

#ifdef FOR_FLOAT32
  if (job->n_taps > 0 && job->are_apart && 2 * channels >= LANES) {
    if (!job->cover_all)
      memset (x, 0, size * sizeof (T));
    for (int64_t z = 0, at = 0; z < w->output[0]; z++)
      for (int64_t row = 0; row < w->output[1]; row++, at += w->output[2] * channels)
        unpool_listed (job, x, find_corner (w, z, row), y + at, where + at);
    return;
  }
#endif
  memset (x, 0, size * sizeof (T));
  for (int64_t pixel = 0; pixel < pooled; pixel += channels)
    for (int64_t i = 0; i < channels; i++)
      x[where[pixel + i] * channels + i] += y[pixel + i];
}

static void
list_taps (Job *job)
{
  const TsSlidingWindow *w = job->w;

  job->are_apart = job->cover_all = true;
  for (int i = 0; i < 3; i++) {
    int64_t reach = (w->kernel[i] - 1) * w->dilation[i] + 1;

    if (w->padding[i] > 0 || (w->output[i] - 1) * w->stride[i] + reach > w->input[i])
      return;
    job->are_apart &= reach <= w->stride[i];
    job->cover_all &= w->output[i] * w->kernel[i] == w->input[i];
  }
  for (int64_t z = 0; z < w->kernel[0] && ts_volume (w->kernel) <= MOST_TAPS; z++)
    for (int64_t y = 0; y < w->kernel[1]; y++)
      for (int64_t x = 0; x < w->kernel[2]; x++)
        job->taps[job->n_taps++] =
            (int32_t) ((z * w->dilation[0] * w->input[1] + y * w->dilation[1]) * w->input[2]
                       + x * w->dilation[2]);
}

bool
KERNEL (pool) (const TsPoolCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  int64_t cost = w->batch * ts_volume (w->input) * w->in_channels;
  Job job = { w, ts_tensor_get_data (c->x), ts_tensor_get_data (c->y),
              ts_tensor_get_data (c->where) };

  list_taps (&job);
  if (c->direction == TS_FORWARD)
    ts_cpu_run (w->batch * w->output[0] * w->output[1], cost, pool_row, &job);
  else
    ts_cpu_run (w->batch, cost, unpool_image, &job);
  return true;
}
