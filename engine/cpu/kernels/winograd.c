/* 3x3 convolutions and their gradients by Winograd's F(2x2, 3x3), with 16 products for a tile of
 * 2x2 results where the direct way takes 36. A 4x4 patch d and a filter g give the tile
 *
 *   A' ((G g G') * (B' d B)) A
 *
 * and the sum over channels makes each of the 16 places of `*` a matrix product. */
#include "cpu/kernels/image.h"
#include "cpu/kernels/vector.h"

#include <string.h>

#define PLACES 16
#define BLOCK 48 /* tiles that are transformed at once */
#define BAND 64  /* input channels, and filters, in a task of the weight's gradient */
#define FEWEST_CHANNELS 16
#define FEWEST_TILES 256 /* that repay transforming the filters; their gradient needs a quarter */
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
  T *filters;     /* transformed: [panel, place, in.channels, padded width] */
  T *sums;        /* of the weight's gradient: [part, tap, in.channels, out.channels] */
  const T *zeros; /* a pixel of the border */
  T *scratch;     /* for each worker: transformed patches, results, and then sums */
  int64_t scratch_size;
  const TsChain *chain;
} Job;

typedef struct {
  int64_t image, y, x; /* of its first result */
} Tile;

static Tile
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

static void
spread_patches (const Job *job, Tile tile, int64_t n, int64_t channel, int64_t width, T *to)
{
  spread (job, 4, tile, n, channel, width, to, job->row, PLACE_SIZE (BLOCK, job->row));
}

static void
collect_tiles (const Job *job, Tile tile, int64_t n, int64_t channel, int64_t width, const T *from)
{
  const T *bias = job->c->bias ? ts_tensor_get_data (job->c->bias) : job->zeros;
  const Batch out = job->out;

  for (; n > 0; n--, from += get_padded_width (width), advance (job, &tile)) {
    T *pixels[4];

    UNROLL for (int i = 0; i < 4; i++) pixels[i] =
        find_pixel (&out, tile.image, tile.y + i / 2, tile.x + i % 2);
    for (int64_t j = 0; j < width; j += LANES) {
      int64_t part = MIN (LANES, width - j);
      Vector block[4][4], start = load_part (bias + channel + j, part);

      load_places (block, from + j, RESULTS_SIZE);
      collect_tile (block);
      UNROLL for (int i = 0; i < 4; i++) if (pixels[i])
          store_part (pixels[i] + channel + j, block[i / 2][i % 2] + start, part);
    }
  }
}

/* For the input's gradient, filters and channels swap, and each filter is turned round. */
static void
spread_filters (void *data, int64_t task)
{
  const Job *job = data;
  int64_t depth = job->in.channels, k = task % depth, first = task / depth * PANEL_WIDTH;
  int64_t width = MIN (PANEL_WIDTH, job->out.channels - first), padded = get_padded_width (width);
  const T *weight = ts_tensor_get_data (job->c->weight);
  T taps[9][PANEL_WIDTH] ALIGNED = { 0 };

  for (int64_t t = 0; t < 9; t++)
    if (job->c->direction == TS_FORWARD)
      for (int64_t j = 0; j < width; j++)
        taps[t][j] = weight[((first + j) * 9 + t) * depth + k];
    else
      memcpy (taps[8 - t], weight + (k * 9 + t) * job->out.channels + first, width * sizeof (T));
  for (int64_t j = 0; j < padded; j += LANES) {
    Vector block[4][4] = { 0 };

    UNROLL for (int t = 0; t < 9; t++) block[t / 3][t % 3] = *(Vector *) (taps[t] + j);
    spread_filter (block);
    store_places (job->filters + first * PLACES * depth + k * padded + j, depth * padded, block);
  }
}

/* Tiles lie in a batch's memory roughly in their order. */
static void
look_at_tiles (Ahead *ahead, const Job *job, const Batch *batch, int64_t first, int64_t steps)
{
  double per_tile = (double) (batch->height * batch->width * batch->channels)
                    / (double) (job->across * job->down);

  look_ahead (ahead, batch->data + (int64_t) (per_tile * (double) first),
              (int64_t) (per_tile * BLOCK), steps);
}

static void
convolve_block (const Job *job, int64_t first, int64_t n, T *patches, Ahead *ahead)
{
  int64_t depth = job->in.channels, place_size = PLACE_SIZE (BLOCK, job->row);
  T *results = patches + PLACES * place_size;
  Tile tile = find_tile (job, first);
  Panel p = { .row_stride = job->row, .n_rows = n, .run = depth, .step = 1, .ahead = ahead };

  spread_patches (job, tile, n, 0, depth, patches);
  for (int64_t j = 0; j < job->out.channels; j += PANEL_WIDTH) {
    p.width = MIN (PANEL_WIDTH, job->out.channels - j);
    p.out_stride = get_padded_width (p.width);
    for (int64_t place = 0; place < PLACES; place++) {
      p.a = patches + place * place_size;
      p.b = job->filters + (j * PLACES + place * p.out_stride) * depth;
      p.out = results + place * RESULTS_SIZE;
      KERNEL (multiply_panel) (&p);
    }
    collect_tiles (job, tile, n, j, p.width, results);
  }
}

static void
convolve_tasks (void *data, TsCpuWorker *worker)
{
  const Job *job = data;
  int64_t per_image = job->across * job->down;
  int64_t steps =
      PLACES * job->n_panels * job->in.channels * BLOCK / get_tile_height (job->out.channels);

  for (int64_t task; ts_cpu_take_task (worker, &task);) {
    int64_t first = task * job->per_task, end = MIN (first + job->per_task, job->n_tiles);
    Ahead ahead = { 0 };

    look_at_tiles (&ahead, job, &job->in, first + BLOCK + job->across, steps);
    look_at_tiles (&ahead, job, &job->out, first + job->across, steps);
    look_ahead_of_chain (&ahead, job->chain, first / per_image, BLOCK, steps * per_image);
    for (int64_t n; first < end && !ts_is_interrupted (); first += n) {
      n = MIN (BLOCK, end - first);
      convolve_block (job, first, n, job->scratch + worker->index * job->scratch_size, &ahead);
      ts_chain_follow (job->chain, first / per_image, (first + n) / per_image - first / per_image);
    }
  }
}

/* `from` is [place, channel of the band, padded width]. */
static void
collect_filters (const Job *job, const Panel *p, const T *from, T *to)
{
  int64_t filters = job->out.channels;

  for (int64_t k = 0; k < p->n_rows; k++)
    for (int64_t j = 0; j < p->width; j += LANES) {
      Vector block[4][4];

      load_places (block, from + k * p->out_stride + j, SUMS_SIZE);
      collect_filter (block);
      UNROLL for (int t = 0; t < 9; t++)
          store_part (to + (t * job->in.channels + k) * filters + j, block[t / 3][t % 3],
                      MIN (LANES, p->width - j));
    }
}

/* One part of the batch, for a band of channels and one of filters. */
static void
correlate_task (const Job *job, int64_t task, T *patches)
{
  int64_t n_columns = ts_ceil_div (job->out.channels, BAND), left = task % n_columns * BAND;
  int64_t channel = task / n_columns % job->n_bands * BAND;
  int64_t part = task / n_columns / job->n_bands, start = part * job->per_task;
  int64_t end = MIN (start + job->per_task, job->n_tiles);
  int64_t width = MIN (BAND, job->out.channels - left), place_size = PLACE_SIZE (BLOCK, job->row);
  T *slopes = patches + PLACES * place_size;
  T *to = job->sums + (part * 9 * job->in.channels + channel) * job->out.channels;
  Panel p = { .row_stride = 1,
              .n_rows = MIN (BAND, job->in.channels - channel),
              .step = job->row,
              .ahead = &(Ahead){ 0 } };
  int64_t steps = PLACES * BLOCK * ts_ceil_div (p.n_rows, get_tile_height (width))
                  * ts_ceil_div (width, PANEL_WIDTH);

  look_at_tiles (p.ahead, job, &job->in, start + BLOCK + job->across, steps);
  look_at_tiles (p.ahead, job, &job->out, start + BLOCK + job->across, steps);
  for (int64_t first = start; first < end && !ts_is_interrupted (); first += BLOCK) {
    Tile tile = find_tile (job, first);
    T *sums = slopes + PLACES * RESULTS_SIZE;

    p.run = MIN (BLOCK, end - first);
    p.accumulate = first > start;
    spread_patches (job, tile, p.run, channel, p.n_rows, patches);
    for (int64_t j = 0; j < width; j += PANEL_WIDTH, sums += PLACES * SUMS_SIZE) {
      p.width = MIN (PANEL_WIDTH, width - j);
      p.out_stride = get_padded_width (p.width);
      spread (job, 2, tile, p.run, left + j, p.width, slopes, p.out_stride, RESULTS_SIZE);
      for (int64_t place = 0; place < PLACES; place++) {
        p.a = patches + place * place_size;
        p.b = slopes + place * RESULTS_SIZE;
        p.out = sums + place * SUMS_SIZE;
        KERNEL (multiply_panel) (&p);
      }
      if (first + BLOCK >= end)
        collect_filters (job, &p, sums, to + left + j);
    }
  }
}

static void
correlate_tasks (void *data, TsCpuWorker *worker)
{
  const Job *job = data;

  for (int64_t task; ts_cpu_take_task (worker, &task);)
    correlate_task (job, task, job->scratch + worker->index * job->scratch_size);
}

/* Allocates, for patches of `depth` channels, all but the filters or their sums. */
static bool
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

static bool
convolve (Job *job, GError **error)
{
  int64_t batch = job->c->window.batch, per_image = job->across * job->down;
  bool by_images = batch >= ENOUGH_TASKS;
  g_auto (TsCpuBuffer) scratch = { 0 }, filters = { 0 };

  job->per_task = by_images
                      ? MIN (ts_ceil_div (8 * BLOCK, per_image), batch / ENOUGH_TASKS) * per_image
                      : BLOCK;

  int64_t n_tasks = ts_ceil_div (job->n_tiles, job->per_task);
  int64_t n_rows = job->n_panels * job->in.channels;

  job->filters = ts_cpu_buffer_allocate (&filters, (double) (n_rows * PLACES * PANEL_WIDTH),
                                         sizeof (T), error);
  if (!job->filters || !prepare_scratch (job, &scratch, job->in.channels, n_tasks, error))
    return false;
  ts_cpu_run (n_rows, n_rows * PLACES * PANEL_WIDTH, spread_filters, job);
  job->chain = by_images ? ts_chain_lead () : NULL;
  ts_cpu_share (n_tasks, G_MAXINT64, convolve_tasks, job);
  return true;
}

static bool
correlate (Job *job, GError **error)
{
  g_auto (TsCpuBuffer) scratch = { 0 }, sums = { 0 };

  job->n_bands = ts_ceil_div (job->in.channels, BAND);

  int64_t per_part = job->n_bands * ts_ceil_div (job->out.channels, BAND);
  job->per_task = ts_ceil_div (job->n_tiles, ts_ceil_div (ENOUGH_TASKS, per_part));

  int64_t n_parts = ts_ceil_div (job->n_tiles, job->per_task);
  job->sums = ts_cpu_buffer_allocate (
      &sums, (double) (n_parts * 9 * job->in.channels * job->out.channels), sizeof (T), error);
  if (!job->sums
      || !prepare_scratch (job, &scratch, MIN (BAND, job->in.channels), n_parts * per_part, error))
    return false;
  ts_cpu_share (n_parts * per_part, G_MAXINT64, correlate_tasks, job);
  KERNEL (add_weight_parts) (job->c, job->sums, n_parts);
  return true;
}

bool
KERNEL (suits_winograd) (const TsConvolutionCommand *c)
{
  const TsSlidingWindow *w = &c->window;
  bool suits = c->fast_convolution && w->groups == 1
               && MIN (w->in_channels, w->out_channels) >= FEWEST_CHANNELS
               && w->batch * ts_volume (w->output)
                      >= (c->direction == TS_WEIGHT_GRADIENT ? 1 : 4) * FEWEST_TILES
               && w->kernel[0] == 1 && w->input[0] == 1 && w->output[0] == 1 && w->padding[0] == 0;

  for (int i = 1; i < 3; i++)
    suits &= w->kernel[i] == 3 && w->stride[i] == 1 && w->dilation[i] == 1 && w->output[i] >= 4;
  return suits;
}

bool
KERNEL (winograd) (const TsConvolutionCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  Batch x = { ts_tensor_get_data (c->x), w->input[1], w->input[2], w->in_channels };
  Batch y = { ts_tensor_get_data (c->y), w->output[1], w->output[2], w->out_channels };
  Job job = c->direction == TS_INPUT_GRADIENT
                ? (Job){ c, y, x, { 2 - w->padding[1], 2 - w->padding[2] } }
                : (Job){ c, x, y, { w->padding[1], w->padding[2] } };

  job.across = ts_ceil_div (job.out.width, 2);
  job.down = ts_ceil_div (job.out.height, 2);
  job.n_tiles = w->batch * job.across * job.down;
  job.n_panels = ts_ceil_div (job.out.channels, PANEL_WIDTH);
  return c->direction == TS_WEIGHT_GRADIENT ? correlate (&job, error) : convolve (&job, error);
}
