#include "cpu/kernels/image.h"

#include <string.h>

#define PIXELS_PER_TASK 384
#define LARGEST_CHUNK 262144.0 /* bytes */
#define ENOUGH_CHUNKS 8

/* Writes all of a plane of the batch but its border. */
static void
copy_plane (const Image *im, T *to, int64_t plane)
{
  int64_t row = im->inner[2] * im->channels;
  const T *from = im->source + plane * im->inner[1] * row;

  to += plane / im->inner[0] * im->strides[0]
        + (plane % im->inner[0] + im->before[0]) * im->strides[1] + im->before[1] * im->strides[2]
        + im->before[2] * im->strides[3];
  for (int64_t y = 0; y < im->inner[1]; y++, to += im->strides[2], from += row)
    EACH (i, row)
      to[i] = from[i];
}

static void
clear_row (void *data, int64_t row)
{
  const Image *im = data;

  memset (im->padded + row * im->strides[2], 0, im->strides[2] * sizeof (T));
}

static void
copy_shared_plane (void *data, int64_t plane)
{
  copy_plane (data, ((const Image *) data)->padded, plane);
}

bool
KERNEL (image_init) (Image *im, TsTensor *x, const int64_t inner[3], const int64_t before[3],
                     const int64_t end[3], int64_t pixels, GError **error)
{
  double size = (double) x->shape[x->rank - 1];
  bool has_border = false;

  *im = (Image){ ts_tensor_get_data (x), .batch = x->shape[0], .channels = x->shape[x->rank - 1] };
  for (int i = 0; i < 3; i++) {
    im->inner[i] = inner[i];
    im->before[i] = MAX (before[i], 0);
    im->sizes[i] = im->before[i] + MAX (inner[i], end[i]);
    has_border |= im->sizes[i] != inner[i];
    size *= (double) im->sizes[i];
  }

  int64_t that_fit = (int64_t) (LARGEST_CHUNK / sizeof (T) / size);
  im->chunk = CLAMP (MIN (ts_ceil_div (PIXELS_PER_TASK, pixels), that_fit), 1, im->batch);
  im->n_chunks = ts_ceil_div (im->batch, im->chunk);
  im->n_pieces = that_fit > 0 && im->n_chunks >= ENOUGH_CHUNKS
                     ? 1
                     : ts_ceil_div (im->chunk * pixels, PANEL_ROWS);

  int64_t held =
      im->n_pieces > 1 ? im->batch : im->chunk * ts_cpu_count_workers (G_MAXINT64, G_MAXINT64);
  if (has_border
      && !(im->padded =
               ts_cpu_buffer_allocate (&im->memory, (double) held * size, sizeof (T), error)))
    return false;
  im->strides[3] = im->channels;
  for (int i = 2; i >= 0; i--)
    im->strides[i] = im->strides[i + 1] * im->sizes[i];
  if (has_border && im->n_pieces > 1) {
    ts_cpu_run (held * im->sizes[0] * im->sizes[1], held * im->strides[0], clear_row, im);
    ts_cpu_run (held * inner[0], held * im->strides[0], copy_shared_plane, im);
  }
  return true;
}

bool
KERNEL (image_init_input) (Image *im, const TsConvolutionCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  int64_t end[3];

  for (int i = 0; i < 3; i++)
    end[i] =
        (w->output[i] - 1) * w->stride[i] + (w->kernel[i] - 1) * w->dilation[i] + 1 - w->padding[i];
  return KERNEL (image_init) (im, c->x, w->input, w->padding, end, ts_volume (w->output), error);
}

const T *
KERNEL (image_get_chunk) (const Image *im, int64_t chunk, const TsCpuWorker *worker)
{
  if (!im->padded || im->n_pieces > 1)
    return (im->padded ?: im->source) + chunk * im->chunk * im->strides[0];

  Image own = *im;
  T *to = im->padded + worker->index * im->chunk * im->strides[0];

  memset (to, 0, im->chunk * im->strides[0] * sizeof (T));
  own.source += chunk * im->chunk * ts_volume (im->inner) * im->channels;
  for (int64_t plane = 0; plane < count_images (im, chunk) * im->inner[0]; plane++)
    copy_plane (&own, to, plane);
  return to;
}

void
KERNEL (list_pixels) (const Grid *grid, int64_t first, int64_t n, int64_t *in, int64_t *out)
{
  const int64_t *sizes = grid->sizes, in_step = grid->in_steps[3], out_step = grid->out_steps[3];
  int64_t x = first % sizes[2], row = first / sizes[2], plane = row / sizes[1];
  int64_t at[3] = { plane / sizes[0], plane % sizes[0], row % sizes[1] };

  for (int64_t run; n > 0; n -= run, in += run, out += run, x = 0) {
    int64_t from = x * in_step, to = x * out_step;

    for (int i = 0; i < 3; i++) {
      from += at[i] * grid->in_steps[i];
      to += at[i] * grid->out_steps[i];
    }
    run = MIN (n, sizes[2] - x);
    for (int64_t i = 0; i < run; i++) {
      in[i] = from + i * in_step;
      out[i] = to + i * out_step;
    }
    at[2]++;
    for (int i = 2; i > 0 && at[i] == sizes[i - 1]; i--) {
      at[i] = 0;
      at[i - 1]++;
    }
  }
}
