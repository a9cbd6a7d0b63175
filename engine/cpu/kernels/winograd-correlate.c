/* The gradient of the weight. */
#include "cpu/kernels/winograd.h"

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

bool
KERNEL (winograd_correlate) (Job *job, GError **error)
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
