/* 3x3 convolutions and their gradients by Winograd's F(2x2, 3x3), with 16 products for a tile of
 * 2x2 results where the direct way takes 36. A 4x4 patch d and a filter g give the tile
 *
 *   A' ((G g G') * (B' d B)) A
 *
 * and the sum over channels makes each of the 16 places of `*` a matrix product. */
#pragma once

#include "cpu/kernels/image.h"
#include "cpu/kernels/vector.h"

#include <string.h>

#define PLACES 16
#define BLOCK 48 /* tiles that are transformed at once */
#define BAND 64  /* input channels, and filters, in a task of the weight's gradient */
#define ENOUGH_TASKS 8

/* The extra vector keeps the places from meeting in one set of the cache. */
#define PLACE_SIZE(rows, columns) ((rows) * (columns) + LANES)
#define RESULTS_SIZE PLACE_SIZE (BLOCK, PANEL_WIDTH)
#define SUMS_SIZE PLACE_SIZE (BAND, PANEL_WIDTH)

typedef struct {
  T *data;
  int64_t height, width, channels;
} Batch;

typedef struct {
  const TsConvolutionCommand *c;
  Batch in, out;
  int64_t before[2];             /* the border of `in` */
  int64_t across, down, n_tiles; /* in a row, in a column, and in all */
  int64_t per_task;              /* tiles */
  int64_t n_panels, n_bands;
  int64_t row;    /* elements between tiles, in transformed patches */
  T *filters;     /* transformed: [panel, place, in.channels + 1, padded width] */
  T *patches;     /* with few tiles, all of them transformed: [block, place, tile, row] */
  T *sums;        /* of the weight's gradient: [part, tap, in.channels, out.channels] */
  const T *zeros; /* a pixel of the border */
  T *scratch;     /* for each worker: transformed patches, results, and then sums */
  int64_t scratch_size;
  const TsChain *chain;
} Job;

typedef struct {
  int64_t image, y, x; /* of its first result */
} Tile;

static inline Tile
find_tile (const Job *job, int64_t number)
{
  int64_t line = number / job->across;

  return (Tile){ line / job->down, line % job->down * 2, number % job->across * 2 };
}

INLINE void
advance (const Job *job, Tile *tile)
{
  if ((tile->x += 2) < job->out.width)
    return;
  tile->x = 0;
  if ((tile->y += 2) < job->out.height)
    return;
  tile->y = 0;
  tile->image++;
}

/* NULL outside the image. */
INLINE T *
find_pixel (const Batch *batch, int64_t image, int64_t y, int64_t x)
{
  if ((uint64_t) y >= (uint64_t) batch->height || (uint64_t) x >= (uint64_t) batch->width)
    return NULL;
  return batch->data + ((image * batch->height + y) * batch->width + x) * batch->channels;
}

/* The matrices and their transposes, in place on one row or column of a 4x4 block. */
#define TRANSFORM(name, ...)                                                                       \
  INLINE void name (Vector block[4][4])                                                            \
  {                                                                                                \
    UNROLL for (int i = 0; i < 8; i++)                                                             \
    {                                                                                              \
      Vector *line = i < 4 ? block[i] : (Vector *) block + i - 4;                                  \
      int64_t step = i < 4 ? 1 : 4;                                                                \
      G_GNUC_UNUSED Vector a = line[0], b = line[step], c = line[2 * step], d = line[3 * step];    \
      Vector result[4] = { __VA_ARGS__ };                                                          \
                                                                                                   \
      UNROLL for (int k = 0; k < 4; k++) line[k * step] = result[k];                               \
    }                                                                                              \
  }

TRANSFORM (spread_patch, a - c, b + c, c - b, b - d)
TRANSFORM (spread_filter, a, (a + c + b) * 0.5F, (a + c - b) * 0.5F, c)
TRANSFORM (spread_tile, a, a + b, a - b, -b)
TRANSFORM (collect_tile, a + b + c, b - c - d)
TRANSFORM (collect_filter, a + (b + c) * 0.5F, (b - c) * 0.5F, (b + c) * 0.5F + d)

INLINE void
store_places (T *to, int64_t place_size, Vector block[4][4])
{
  UNROLL for (int i = 0; i < PLACES; i++, to += place_size) * (Vector *) to = block[i / 4][i % 4];
}

INLINE void
load_places (Vector block[4][4], const T *from, int64_t place_size)
{
  UNROLL for (int i = 0; i < PLACES; i++, from += place_size) block[i / 4][i % 4] =
      *(const Vector *) from;
}

/* Reads `side` by `side` pixels for each of n tiles: patches of the input, or tiles of the
 * result's gradient. Writes [place, tile, row] for `width` channels. */
INLINE void
spread (const Job *job, int side, Tile tile, int64_t n, int64_t channel, int64_t width, T *to,
        int64_t row, int64_t place_size)
{
  const Batch batch = side == 4 ? job->in : job->out;
  int64_t top = side == 4 ? job->before[0] : 0, left = side == 4 ? job->before[1] : 0;

  for (; n > 0; n--, to += row, advance (job, &tile)) {
    const T *pixels[PLACES];

    UNROLL for (int i = 0; i < side * side; i++) pixels[i] =
        find_pixel (&batch, tile.image, tile.y - top + i / side, tile.x - left + i % side)
            ?: job->zeros;
    for (int64_t j = 0; j < width; j += LANES) {
      Vector block[4][4] = { 0 };

      UNROLL for (int i = 0; i < side * side; i++) block[i / side][i % side] =
          load_part (pixels[i] + channel + j, MIN (LANES, width - j));
      if (side == 4)
        spread_patch (block);
      else
        spread_tile (block);
      store_places (to + j, place_size, block);
    }
  }
}

static inline void
spread_patches (const Job *job, Tile tile, int64_t n, int64_t channel, int64_t width, T *to)
{
  spread (job, 4, tile, n, channel, width, to, job->row, PLACE_SIZE (BLOCK, job->row));
}

/* Tiles lie in a batch's memory roughly in their order. */
static inline void
look_at_tiles (Ahead *ahead, const Job *job, const Batch *batch, int64_t first, int64_t steps)
{
  double per_tile = (double) (batch->height * batch->width * batch->channels)
                    / (double) (job->across * job->down);

  look_ahead (ahead, batch->data + (int64_t) (per_tile * (double) first),
              (int64_t) (per_tile * BLOCK), steps);
}

/* Allocates, for patches of `depth` channels, all but the filters or their sums. */
static inline bool
prepare_scratch (Job *job, TsCpuBuffer *buffer, int64_t depth, int64_t n_tasks, GError **error)
{
  int64_t n_zeros = ts_ceil_div (MAX (job->in.channels, job->out.channels), LANES) * LANES;
  int workers = ts_cpu_count_workers (n_tasks, G_MAXINT64);

  job->row = (ts_ceil_div (depth, LANES) + (depth >= 128)) * LANES;
  job->scratch_size =
      PLACES * (PLACE_SIZE (BLOCK, job->row) + RESULTS_SIZE + BAND / PANEL_WIDTH * SUMS_SIZE);
  if (!ts_cpu_buffer_allocate (buffer, (double) (n_zeros + workers * job->scratch_size), sizeof (T),
                               error))
    return false;
  job->zeros = memset (buffer->data, 0, n_zeros * sizeof (T));
  job->scratch = (T *) buffer->data + n_zeros;
  return true;
}

#pragma GCC visibility push(hidden)
bool KERNEL (winograd_correlate) (Job *job, GError **error);
#pragma GCC visibility pop
