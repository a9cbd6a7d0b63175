/* Max pooling, with the channels of a pixel side by side in a vector. */
#include "cpu/kernels/variant.h"

#include <math.h>
#include <string.h>

#ifdef FOR_INT64
#define LOWEST INT64_MIN
#else
#define LOWEST ((T) -INFINITY)
#endif

static void
pool_pixel (const TsWindow *w, const T *image, const int64_t at[3], T *best, int32_t *where)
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

static void
pool_row (void *data, int64_t row)
{
  const TsPoolCommand *c = data;
  const TsWindow *w = &c->window;
  int64_t at[3] = { row / w->output[1] % w->output[0], row % w->output[1], 0 };
  int64_t image = row / w->output[1] / w->output[0], offset = row * w->output[2] * w->in_channels;
  const T *x =
      (const T *) ts_tensor_get_data (c->x) + image * ts_volume (w->input) * w->in_channels;
  T *y = ts_tensor_get_data (c->y);
  int32_t *where = ts_tensor_get_data (c->where);

  for (; at[2] < w->output[2]; at[2]++, offset += w->in_channels)
    pool_pixel (w, x, at, y + offset, where + offset);
}

static void
unpool_image (void *data, int64_t image)
{
  const TsPoolCommand *c = data;
  int64_t channels = c->window.in_channels, size = ts_volume (c->window.input) * channels;
  int64_t pooled = ts_volume (c->window.output) * channels;
  const int32_t *where = (const int32_t *) ts_tensor_get_data (c->where) + image * pooled;
  const T *y = (const T *) ts_tensor_get_data (c->y) + image * pooled;
  T *x = (T *) ts_tensor_get_data (c->x) + image * size;

  memset (x, 0, size * sizeof (T));
  for (int64_t pixel = 0; pixel < pooled; pixel += channels)
    for (int64_t i = 0; i < channels; i++)
      x[where[pixel + i] * channels + i] += y[pixel + i];
}

bool
KERNEL (pool) (const TsPoolCommand *c, GError **error)
{
  const TsWindow *w = &c->window;
  int64_t cost = ts_tensor_get_numel (c->x);

  if (c->direction == TS_FORWARD)
    ts_cpu_run (w->batch * w->output[0] * w->output[1], cost, pool_row, (void *) c);
  else
    ts_cpu_run (w->batch, cost, unpool_image, (void *) c);
  return true;
}
