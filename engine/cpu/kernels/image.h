/* What the convolution kernels share: images with a border of zeros, and grids of pixels.
 *
 * A convolution is a product whose left operand is the padded image itself. The batch is taken in
 * chunks of a few images. Where a chunk is one thread's, that thread pads it in its own cache. */
#pragma once

#include "cpu/kernels/panel.h"

/* A channels-last batch. */
typedef struct {
  const T *source;
  T *padded; /* the batch, or a chunk for each worker; NULL if it needs no border */
  TsCpuBuffer memory;
  int64_t batch, channels, inner[3];
  int64_t before[3], sizes[3];
  int64_t strides[4];      /* with the border: image, then the three axes */
  int64_t chunk, n_chunks; /* images in a chunk */
  int64_t n_pieces;        /* tasks into which a chunk is cut */
} Image;

/* A regular grid of pixels in each image: where they are read, and where written. */
typedef struct {
  int64_t sizes[3], in_steps[4], out_steps[4];
} Grid;

#pragma GCC visibility push(hidden)
/* Makes the coordinates from -before up to `end` readable. Each image is worth `pixels` results. */
bool KERNEL (image_init) (Image *im, TsTensor *x, const int64_t inner[3], const int64_t before[3],
                          const int64_t end[3], int64_t pixels, GError **error);

/* The same, for a convolution's input. */
bool KERNEL (image_init_input) (Image *im, const TsConvolutionCommand *c, GError **error);

/* The first image of a chunk, which lasts until this worker asks for another. */
const T *KERNEL (image_get_chunk) (const Image *im, int64_t chunk, const TsCpuWorker *worker);

/* Pixels are counted through the images of a chunk. */
void KERNEL (list_pixels) (const Grid *grid, int64_t first, int64_t n, int64_t *in, int64_t *out);

bool KERNEL (correlate) (const TsConvolutionCommand *c, GError **error); /* the weight's gradient */

/* Writes the weight's gradient from sums [n_parts, weights of a filter, filters], which it spoils.
 */
void KERNEL (add_weight_parts) (const TsConvolutionCommand *c, T *sums, int64_t n_parts);

/* Float32 only. */
bool KERNEL (suits_depthwise) (const TsConvolutionCommand *c);
bool KERNEL (depthwise) (const TsConvolutionCommand *c, GError **error);
bool KERNEL (suits_winograd) (const TsConvolutionCommand *c);
bool KERNEL (winograd) (const TsConvolutionCommand *c, GError **error);
bool KERNEL (suits_sparse) (const TsConvolutionCommand *c); /* if it suits Winograd's method */
bool KERNEL (sparse) (const TsConvolutionCommand *c, GError **error);
#pragma GCC visibility pop

static inline void
image_clear (Image *im)
{
  ts_cpu_buffer_clear (&im->memory);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Image, image_clear)

static inline int64_t
count_images (const Image *im, int64_t chunk)
{
  return MIN (im->chunk, im->batch - chunk * im->chunk);
}

/* The unpadded chunk that a worker is likely to take after this one. */
static inline void
look_past_chunk (Ahead *ahead, const Image *im, const T *batch, int64_t image_size, int64_t chunk,
                 int64_t steps)
{
  if (im->n_pieces == 1 && chunk + 1 < im->n_chunks)
    look_ahead (ahead, batch + (chunk + 1) * im->chunk * image_size, im->chunk * image_size, steps);
}

static inline void
get_tap (const TsSlidingWindow *w, int64_t tap, int64_t at[3])
{
  for (int i = 2; i >= 0; i--) {
    at[i] = tap % w->kernel[i] * w->dilation[i];
    tap /= w->kernel[i];
  }
}

static inline int64_t
get_tap_offset (const TsSlidingWindow *w, const Image *im, int64_t tap)
{
  int64_t at[3];

  get_tap (w, tap, at);
  return at[0] * im->strides[1] + at[1] * im->strides[2] + at[2] * im->strides[3];
}

/* The output's pixels, and the corners of their windows in the padded input. */
static inline Grid
get_output_grid (const TsSlidingWindow *w, const Image *im)
{
  Grid grid = { .in_steps = { im->strides[0] }, .out_steps = { [3] = w->out_channels } };

  for (int i = 2; i >= 0; i--) {
    grid.sizes[i] = w->output[i];
    grid.in_steps[i + 1] = w->stride[i] * im->strides[i + 1];
    grid.out_steps[i] = grid.out_steps[i + 1] * w->output[i];
  }
  return grid;
}
