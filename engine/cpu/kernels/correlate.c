/* The gradient of a convolution's weight. The panel's rows are the weights of one filter, and the
 * sum runs over pixels. Each part of the batch has sums of its own, [weight of a filter, filter].
 */
#include "cpu/kernels/image.h"
#include "cpu/kernels/vector.h"

#define MOST_PARTS 16
#define PIXELS_PER_PASS 256

typedef struct {
  const TsConvolutionCommand *c;
  Image im;
  Grid lines;   /* pieces of the output's rows */
  int64_t line; /* pixels in a piece */
  int64_t n_parts, n_weights, panels_per_group;
  int64_t *rows, *out_rows;
  T *sums;
} Job;

/* Adds the lines from `begin` to `end` of a chunk, whose output's gradient is at `y`. */
static void
add_lines (const Job *job, Panel *p, const T *y, int64_t begin, int64_t end)
{
  int64_t filters = job->c->window.out_channels;
  int64_t passes = ts_ceil_div (end - begin, PIXELS_PER_PASS / job->line);
  int64_t taps[PIXELS_PER_PASS], starts[PIXELS_PER_PASS];
  T packed[PIXELS_PER_PASS * PANEL_WIDTH] ALIGNED;
  Panel pass = *p;

  pass.taps = taps;
  for (int64_t first = begin; first < end && !ts_is_interrupted ();
       first += pass.n_taps, pass.accumulate = true) {
    pass.n_taps = ts_ceil_div (end - first, passes--);
    KERNEL (list_pixels) (&job->lines, first, pass.n_taps, taps, starts);
    pass.b = y + starts[0];
    if (get_padded_width (pass.width) != filters || pass.width != filters) {
      KERNEL (pack) (packed, PANEL_WIDTH, pass.b, filters, 1, pass.n_taps * pass.run, pass.width);
      pass.b = packed;
    }
    KERNEL (multiply_panel) (&pass);
  }
  p->accumulate = true;
}

static void
correlate_part (const Job *job, int64_t task, const TsCpuWorker *worker)
{
  const TsSlidingWindow *w = &job->c->window;
  const Image *im = &job->im;
  const T *y = ts_tensor_get_data (job->c->y);
  int64_t panels = w->groups * job->panels_per_group, part = task / panels;
  int64_t group = task % panels / job->panels_per_group, filters = w->out_channels / w->groups;
  int64_t j = task % job->panels_per_group * PANEL_WIDTH, column = group * filters + j;
  int64_t per_image = ts_volume (job->lines.sizes), per_chunk = im->chunk * per_image;
  int64_t begin = w->batch * per_image * part / job->n_parts;
  int64_t end = w->batch * per_image * (part + 1) / job->n_parts, y_size = job->lines.out_steps[0];
  Ahead ahead;
  Panel p = {
    .ahead = &ahead,
    .rows = job->rows,
    .n_rows = job->n_weights,
    .run = job->line,
    .step = w->stride[2] * w->in_channels,
    .out = job->sums + part * job->n_weights * w->out_channels + column,
    .out_rows = job->out_rows,
    .width = MIN (PANEL_WIDTH, filters - j),
  };
  int64_t steps = per_chunk * job->line * ts_ceil_div (p.n_rows, get_tile_height (p.width));

  for (int64_t chunk = begin / per_chunk; chunk * per_chunk < end && !ts_is_interrupted ();
       chunk++) {
    p.a = KERNEL (image_get_chunk) (im, chunk, worker) + group * (w->in_channels / w->groups);
    ahead = (Ahead){ 0 };
    look_past_chunk (&ahead, im, im->source, ts_volume (im->inner) * im->channels, chunk, steps);
    look_past_chunk (&ahead, im, y, y_size, chunk, steps);
    add_lines (job, &p, y + chunk * im->chunk * y_size + column, MAX (begin - chunk * per_chunk, 0),
               MIN (end - chunk * per_chunk, per_chunk));
  }
}

static void
correlate_parts (void *data, TsCpuWorker *worker)
{
  for (int64_t task; ts_cpu_take_task (worker, &task);)
    correlate_part (data, task, worker);
}

/* A band of LANES weights of every filter. */
static void
add_parts (void *data, int64_t band)
{
  const Job *job = data;
  int64_t filters = job->c->window.out_channels, stride = job->n_weights * filters;
  int64_t height = MIN (LANES, job->n_weights - band * LANES);
  T *total = job->sums + band * LANES * filters;
  T *out = (T *) ts_tensor_get_data (job->c->weight) + band * LANES;

  add_runs (total, total + stride, job->n_parts - 1, stride, height * filters);
  for (int64_t j = 0; j < filters; j += LANES) {
    int64_t width = MIN (LANES, filters - j);
    Vector block[LANES];

    load_columns (block, total + j, height, width, filters);
    UNROLL for (int i = 0; i < LANES; i++) if (i < width)
        store_part (out + (j + i) * job->n_weights, block[i], height);
  }
}

void
KERNEL (add_weight_parts) (const TsConvolutionCommand *c, T *sums, int64_t n_parts)
{
  const TsSlidingWindow *w = &c->window;
  Job job = { c, .n_parts = n_parts,
              .n_weights = ts_volume (w->kernel) * w->in_channels / w->groups, .sums = sums };

  ts_cpu_run (ts_ceil_div (job.n_weights, LANES), n_parts * job.n_weights * w->out_channels,
              add_parts, &job);
}

bool
KERNEL (correlate) (const TsConvolutionCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  g_auto (TsCpuBuffer) rows = { 0 }, sums = { 0 };
  g_auto (Image) im = { 0 };
  int64_t depth = w->in_channels / w->groups;

  if (!KERNEL (image_init_input) (&im, c, error))
    return false;

  Job job = {
    .c = c,
    .im = im,
    .lines = get_output_grid (w, &im),
    .line = MIN (w->output[2], PIXELS_PER_PASS),
    .n_weights = ts_volume (w->kernel) * depth,
    .panels_per_group = ts_ceil_div (w->out_channels / w->groups, PANEL_WIDTH),
  };
  while (w->output[2] % job.line != 0)
    job.line--;
  job.lines.sizes[2] /= job.line;
  job.lines.in_steps[3] *= job.line;
  job.lines.out_steps[3] *= job.line;

  int64_t n_lines = w->batch * ts_volume (job.lines.sizes);
  int64_t panels = w->groups * job.panels_per_group, n_sums = job.n_weights * w->out_channels;
  job.n_parts = CLAMP (n_lines * job.line / 1024, 1, ts_ceil_div (MOST_PARTS, panels));
  job.n_parts = MIN (job.n_parts, n_lines);
  job.rows = ts_cpu_buffer_allocate (&rows, 2.0 * (double) job.n_weights, sizeof (int64_t), error);
  if (!job.rows
      || !ts_cpu_buffer_allocate (&sums, (double) (job.n_parts * n_sums), sizeof (T), error))
    return false;
  job.sums = sums.data;
  job.out_rows = job.rows + job.n_weights;
  for (int64_t i = 0; i < job.n_weights; i++) {
    job.rows[i] = get_tap_offset (w, &im, i / depth) + i % depth;
    job.out_rows[i] = i * w->out_channels;
  }
  ts_cpu_share (job.n_parts * panels, n_lines * job.line * n_sums / 8, correlate_parts, &job);
  KERNEL (add_weight_parts) (c, job.sums, job.n_parts);
  return true;
}
