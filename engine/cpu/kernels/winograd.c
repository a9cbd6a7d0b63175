/* The convolution itself, and the gradient of its input. */
#include "cpu/kernels/winograd.h"

#define FEWEST_CHANNELS 16
#define FEWEST_TILES 64
#define MANY_TILES 256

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

static int64_t
get_panel_size (const Job *job)
{
  return PLACES * (job->in.channels + 1) * PANEL_WIDTH;
}

/* Up to LANES channels from k on, of the panel of filters from `first` on. For the input's
 * gradient, filters and channels swap, and each filter is turned round. */
static void
spread_channels (const Job *job, int64_t first, int64_t k, T *panel)
{
  int64_t depth = job->in.channels, count = MIN (LANES, depth - k), filters = job->out.channels;
  int64_t width = MIN (PANEL_WIDTH, filters - first), padded = get_padded_width (width);
  const T *weight = ts_tensor_get_data (job->c->weight);

  for (int64_t j = 0; j < width; j += LANES) {
    int64_t part = MIN (LANES, width - j);
    Vector taps[9][LANES];

    for (int64_t t = 0; t < 9; t++)
      if (job->c->direction == TS_FORWARD)
        load_columns (taps[t], weight + ((first + j) * 9 + t) * depth + k, part, count, 9 * depth);
      else
        for (int64_t i = 0; i < count; i++)
          taps[8 - t][i] = load_part (weight + ((k + i) * 9 + t) * filters + first + j, part);
    for (int64_t i = 0; i < count; i++) {
      Vector block[4][4] = { 0 };

      UNROLL for (int t = 0; t < 9; t++) block[t / 3][t % 3] = taps[t][i];
      spread_filter (block);
      store_places (panel + (k + i) * padded + j, (depth + 1) * padded, block);
    }
  }
}

static void
spread_filters (void *data, int64_t task)
{
  const Job *job = data;
  int64_t panel = task % job->n_panels;

  spread_channels (job, panel * PANEL_WIDTH, task / job->n_panels * LANES,
                   job->filters + panel * get_panel_size (job));
}

/* A block of n tiles, and the panel of filters from j on. */
static void
multiply_places (const Job *job, Tile tile, int64_t n, const T *patches, int64_t j, const T *panel,
                 T *results, Ahead *ahead)
{
  Panel p = { .row_stride = job->row,
              .n_rows = n,
              .run = job->in.channels,
              .step = 1,
              .width = MIN (PANEL_WIDTH, job->out.channels - j),
              .ahead = ahead };

  p.out_stride = get_padded_width (p.width);
  for (int64_t place = 0; place < PLACES; place++) {
    p.a = patches + place * PLACE_SIZE (BLOCK, job->row);
    p.b = panel + place * p.out_stride * (p.run + 1);
    p.out = results + place * RESULTS_SIZE;
    KERNEL (multiply_panel) (&p);
  }
  collect_tiles (job, tile, n, j, p.width, results);
}

static void
convolve_block (const Job *job, int64_t first, int64_t n, T *patches, Ahead *ahead)
{
  int64_t depth = job->in.channels;
  Tile tile = find_tile (job, first);

  spread_patches (job, tile, n, 0, depth, patches);
  for (int64_t j = 0; j < job->out.channels; j += PANEL_WIDTH)
    multiply_places (job, tile, n, patches, j,
                     job->filters + j / PANEL_WIDTH * get_panel_size (job),
                     patches + PLACES * PLACE_SIZE (BLOCK, job->row), ahead);
}

static T *
find_patches (const Job *job, int64_t first)
{
  return job->patches + first / BLOCK * PLACES * PLACE_SIZE (BLOCK, job->row);
}

static void
spread_block (void *data, int64_t block)
{
  const Job *job = data;
  int64_t first = block * BLOCK;

  spread_patches (job, find_tile (job, first), MIN (BLOCK, job->n_tiles - first), 0,
                  job->in.channels, find_patches (job, first));
}

/* Each panel of filters meets every tile while it is still in the cache. */
static void
convolve_panels (void *data, TsCpuWorker *worker)
{
  const Job *job = data;
  T *panel = job->filters + worker->index * get_panel_size (job);

  for (int64_t task; ts_cpu_take_task (worker, &task);) {
    for (int64_t k = 0; k < job->in.channels; k += LANES)
      spread_channels (job, task * PANEL_WIDTH, k, panel);
    for (int64_t first = 0; first < job->n_tiles; first += BLOCK)
      multiply_places (job, find_tile (job, first), MIN (BLOCK, job->n_tiles - first),
                       find_patches (job, first), task * PANEL_WIDTH, panel,
                       job->scratch + worker->index * job->scratch_size, NULL);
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

static bool
convolve_few_tiles (Job *job, GError **error)
{
  int64_t depth = job->in.channels, n_blocks = ts_ceil_div (job->n_tiles, BLOCK);
  int64_t size = ts_cpu_count_workers (job->n_panels, G_MAXINT64) * get_panel_size (job);
  g_auto (TsCpuBuffer) scratch = { 0 }, filters = { 0 }, patches = { 0 };

  if (!prepare_scratch (job, &scratch, depth, job->n_panels, error)
      || !ts_cpu_buffer_allocate (&filters, (double) size, sizeof (T), error)
      || !ts_cpu_buffer_allocate (
          &patches, (double) (n_blocks * PLACES * PLACE_SIZE (BLOCK, job->row)), sizeof (T), error))
    return false;
  job->filters = filters.data;
  job->patches = patches.data;
  ts_cpu_run (n_blocks, job->n_tiles * depth, spread_block, job);
  ts_cpu_share (job->n_panels, G_MAXINT64, convolve_panels, job);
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
  int64_t size = job->n_panels * get_panel_size (job);

  job->filters = ts_cpu_buffer_allocate (&filters, (double) size, sizeof (T), error);
  if (!job->filters || !prepare_scratch (job, &scratch, job->in.channels, n_tasks, error))
    return false;
  ts_cpu_run (job->n_panels * ts_ceil_div (job->in.channels, LANES), size, spread_filters, job);
  job->chain = by_images ? ts_chain_lead () : NULL;
  ts_cpu_share (n_tasks, G_MAXINT64, convolve_tasks, job);
  return true;
}

bool
KERNEL (suits_winograd) (const TsConvolutionCommand *c)
{
  const TsSlidingWindow *w = &c->window;
  bool suits = c->fast_convolution && w->groups == 1
               && MIN (w->in_channels, w->out_channels) >= FEWEST_CHANNELS
               && w->batch * ts_volume (w->output) >= 4 * FEWEST_TILES && w->kernel[0] == 1
               && w->input[0] == 1 && w->output[0] == 1 && w->padding[0] == 0;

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
  if (c->direction == TS_WEIGHT_GRADIENT)
    return KERNEL (winograd_correlate) (&job, error);

  /* Of the filters and the patches, the smaller are transformed beforehand. */
  return job.n_tiles < MANY_TILES || job.n_tiles <= job.out.channels
             ? convolve_few_tiles (&job, error)
             : convolve (&job, error);
}
