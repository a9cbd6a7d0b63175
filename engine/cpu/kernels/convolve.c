/* Convolutions and their gradients, as products whose left operand is the padded image itself. */
#include "cpu/kernels/panel.h"

#include <string.h>

#define MAX_PARTS 16 /* of the batch, for the weight's gradient */
#define PIXELS_PER_PASS 128

typedef struct {
  void *data;
  size_t size;
} Buffer;

static void
buffer_clear (Buffer *buffer)
{
  ts_cpu_free (buffer->data, buffer->size);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Buffer, buffer_clear)

static void *
buffer_allocate (Buffer *buffer, double count, size_t size, GError **error)
{
  buffer->size = (size_t) CLAMP (count * (double) size, 1, 0x1p62);
  buffer->data = ts_cpu_allocate (buffer->size, error);
  return buffer->data;
}

/* A channels-last batch, with a border of zeros if one was asked for. */
typedef struct {
  const T *data, *source;
  int64_t sizes[3], inner[3], before[3], channels;
  int64_t strides[4]; /* image, then the three axes */
} Image;

static void
pad_plane (void *data, int64_t plane)
{
  const Image *im = data;
  int64_t z = plane % im->sizes[0] - im->before[0], row = im->inner[2] * im->channels;
  int64_t left = im->before[2] * im->channels;
  T *to = (T *) im->data + plane * im->strides[1];

  for (int64_t y = -im->before[1]; y < im->sizes[1] - im->before[1]; y++, to += im->strides[2]) {
    if (z < 0 || z >= im->inner[0] || y < 0 || y >= im->inner[1]) {
      memset (to, 0, im->strides[2] * sizeof (T));
      continue;
    }
    memset (to, 0, left * sizeof (T));
    memcpy (to + left,
            im->source + ((plane / im->sizes[0] * im->inner[0] + z) * im->inner[1] + y) * row,
            row * sizeof (T));
    memset (to + left + row, 0, (im->strides[2] - left - row) * sizeof (T));
  }
}

/* Makes the coordinates from -before up to `end` readable. */
static bool
pad_image (Image *im, Buffer *buffer, TsTensor *x, const int64_t inner[3], const int64_t before[3],
           const int64_t end[3], GError **error)
{
  double count = (double) x->shape[0];
  bool padded = false;

  *im =
      (Image){ ts_tensor_get_data (x), ts_tensor_get_data (x), .channels = x->shape[x->rank - 1] };
  for (int i = 0; i < 3; i++) {
    im->inner[i] = inner[i];
    im->before[i] = MAX (before[i], 0);
    im->sizes[i] = im->before[i] + MAX (inner[i], end[i]);
    padded |= im->sizes[i] != inner[i];
    count *= (double) im->sizes[i];
  }
  if (padded
      && !(im->data = buffer_allocate (buffer, count * (double) im->channels, sizeof (T), error)))
    return false;
  im->strides[3] = im->channels;
  for (int i = 2; i >= 0; i--)
    im->strides[i] = im->strides[i + 1] * im->sizes[i];
  if (padded)
    ts_cpu_run (x->shape[0] * im->sizes[0], x->shape[0] * im->strides[0], pad_plane, im);
  return true;
}

static bool
pad_input (Image *im, Buffer *buffer, const TsConvolutionCommand *c, GError **error)
{
  const TsWindow *w = &c->window;
  int64_t end[3];

  for (int i = 0; i < 3; i++)
    end[i] =
        (w->output[i] - 1) * w->stride[i] + (w->kernel[i] - 1) * w->dilation[i] + 1 - w->padding[i];
  return pad_image (im, buffer, c->x, w->input, w->padding, end, error);
}

/* A regular grid of pixels in each image of a batch: where they are read, and where written. */
typedef struct {
  int64_t sizes[4], in_steps[4], out_steps[4];
} Grid;

static void
list_pixels (const Grid *grid, int64_t first, int64_t n, int64_t *in, int64_t *out)
{
  int64_t position[4], from = 0, to = 0;

  for (int i = 3; i >= 0; i--) {
    position[i] = first % grid->sizes[i];
    first /= grid->sizes[i];
    from += position[i] * grid->in_steps[i];
    to += position[i] * grid->out_steps[i];
  }
  for (int64_t k = 0; k < n; k++) {
    in[k] = from;
    out[k] = to;
    for (int i = 3; i >= 0; i--) {
      from += grid->in_steps[i];
      to += grid->out_steps[i];
      if (++position[i] < grid->sizes[i])
        break;
      from -= position[i] * grid->in_steps[i];
      to -= position[i] * grid->out_steps[i];
      position[i] = 0;
    }
  }
}

/* A window slid over a grid: the forward pass, or one phase of the input's gradient. */
typedef struct {
  Grid grid;
  const T *in, *bias;
  T *out;
  int64_t groups, depth, width; /* channels read and written, in each group */
  int64_t *taps, n_taps;        /* offsets into the image */
  int64_t *weight_taps;         /* and into the weight */
  const T *weight;
  int64_t weight_steps[3]; /* group, channel read, channel written */
  T *packed;               /* [group, panel, tap, depth, PANEL_WIDTH] */
} Slide;

static void
pack_weight_panel (void *data, int64_t panel)
{
  const Slide *s = data;
  int64_t per_group = ts_ceil_div (s->width, PANEL_WIDTH), j = panel % per_group * PANEL_WIDTH;
  int64_t width = MIN (PANEL_WIDTH, s->width - j), padded = get_padded_width (width);
  const T *weight = s->weight + panel / per_group * s->weight_steps[0] + j * s->weight_steps[2];
  T *to = s->packed + panel * s->n_taps * s->depth * PANEL_WIDTH;

  for (int64_t t = 0; t < s->n_taps; t++)
    KERNEL (pack)
  (to + t * s->depth * padded, padded, weight + s->weight_taps[t], s->weight_steps[1],
   s->weight_steps[2], s->depth, width);
}

static void
slide_pixels (void *data, int64_t task)
{
  const Slide *s = data;
  int64_t rows[PANEL_ROWS], out_rows[PANEL_ROWS], first = task * PANEL_ROWS;
  int64_t n = MIN (PANEL_ROWS, s->grid.sizes[0] * ts_volume (s->grid.sizes + 1) - first);
  Panel p = { .rows = rows, .n_rows = n, .run = s->depth, .step = 1, .out_rows = out_rows };
  const T *packed = s->packed;

  list_pixels (&s->grid, first, n, rows, out_rows);
  for (int64_t group = 0; group < s->groups; group++)
    for (int64_t j = 0; j < s->width;
         j += PANEL_WIDTH, packed += s->n_taps * s->depth * PANEL_WIDTH) {
      p.width = MIN (PANEL_WIDTH, s->width - j);
      p.b_stride = get_padded_width (p.width);
      p.a = s->in + group * s->depth;
      p.out = s->out + group * s->width + j;
      p.bias = s->bias ? s->bias + group * s->width + j : NULL;

      /* As many taps at a time as keep their weights in the first-level cache. */
      int64_t at_once = MAX (1, (int64_t) (24576 / sizeof (T)) / (s->depth * p.b_stride));
      for (int64_t t = 0; t == 0 || t < s->n_taps; t += at_once) {
        p.taps = s->taps + t;
        p.n_taps = MIN (at_once, s->n_taps - t);
        p.b = packed + t * s->depth * p.b_stride;
        p.accumulate = t > 0;
        KERNEL (multiply_panel) (&p);
      }
    }
}

static void
slide (Slide *s)
{
  int64_t pixels = s->grid.sizes[0] * ts_volume (s->grid.sizes + 1);
  int64_t weights = s->groups * s->width * s->depth * MAX (s->n_taps, 1);

  ts_cpu_run (s->groups * ts_ceil_div (s->width, PANEL_WIDTH), weights, pack_weight_panel, s);
  ts_cpu_run (ts_ceil_div (pixels, PANEL_ROWS), pixels * weights / 8, slide_pixels, s);
}

static bool
allocate_slide (Slide *s, const TsWindow *w, Buffer *taps, Buffer *packed, GError **error)
{
  int64_t volume = ts_volume (w->kernel), panels = s->groups * ts_ceil_div (s->width, PANEL_WIDTH);

  s->taps = buffer_allocate (taps, 2.0 * (double) volume, sizeof (int64_t), error);
  if (!s->taps)
    return false;
  s->weight_taps = s->taps + volume;
  s->packed = buffer_allocate (packed, (double) (panels * volume * s->depth * PANEL_WIDTH),
                               sizeof (T), error);
  return s->packed != NULL;
}

static void
get_tap (const TsWindow *w, int64_t tap, int64_t at[3])
{
  for (int i = 2; i >= 0; i--) {
    at[i] = tap % w->kernel[i] * w->dilation[i];
    tap /= w->kernel[i];
  }
}

static int64_t
get_tap_offset (const TsWindow *w, const Image *im, int64_t tap)
{
  int64_t at[3];

  get_tap (w, tap, at);
  return at[0] * im->strides[1] + at[1] * im->strides[2] + at[2] * im->strides[3];
}

/* The output's pixels, and the corners of their windows in the padded input. */
static Grid
get_output_grid (const TsWindow *w, const Image *im)
{
  Grid grid = { { w->batch }, { im->strides[0] }, { [3] = w->out_channels } };

  for (int i = 2; i >= 0; i--) {
    grid.sizes[i + 1] = w->output[i];
    grid.in_steps[i + 1] = w->stride[i] * im->strides[i + 1];
    grid.out_steps[i] = grid.out_steps[i + 1] * w->output[i];
  }
  return grid;
}

static bool
forward (const TsConvolutionCommand *c, GError **error)
{
  const TsWindow *w = &c->window;
  g_auto (Buffer) padded = { 0 }, taps = { 0 }, packed = { 0 };
  int64_t depth = w->in_channels / w->groups, width = w->out_channels / w->groups;
  int64_t volume = ts_volume (w->kernel);
  Slide s = {
    .out = ts_tensor_get_data (c->y),
    .bias = c->bias ? ts_tensor_get_data (c->bias) : NULL,
    .groups = w->groups,
    .depth = depth,
    .width = width,
    .n_taps = volume,
    .weight = ts_tensor_get_data (c->weight),
    .weight_steps = { width * volume * depth, 1, volume * depth },
  };
  Image im;

  if (!pad_input (&im, &padded, c, error) || !allocate_slide (&s, w, &taps, &packed, error))
    return false;
  s.in = im.data;
  s.grid = get_output_grid (w, &im);

  /* Taps that lie side by side in the image and in the weight are one longer run. */
  int64_t joined = w->groups == 1 && w->dilation[2] == 1 ? w->kernel[2] : 1;
  s.n_taps /= joined;
  s.depth *= joined;
  for (int64_t t = 0; t < s.n_taps; t++) {
    s.taps[t] = get_tap_offset (w, &im, t * joined);
    s.weight_taps[t] = t * s.depth;
  }
  slide (&s);
  return true;
}

/* With a stride, an input pixel meets only the taps that fall in step with it. The pixels that are
 * a whole number of strides apart meet the same ones, and make one phase. */
static void
slide_phase (Slide *s, const TsConvolutionCommand *c, const Image *im, int64_t phase)
{
  const TsWindow *w = &c->window;
  int64_t first[3], step = w->in_channels;

  s->out = ts_tensor_get_data (c->x);
  for (int i = 2; i >= 0; i--) {
    first[i] = phase % MIN (w->stride[i], w->input[i]);
    phase /= MIN (w->stride[i], w->input[i]);
    s->out += first[i] * step;
    s->grid.sizes[i + 1] = ts_ceil_div (w->input[i] - first[i], w->stride[i]);
    s->grid.in_steps[i + 1] = im->strides[i + 1];
    s->grid.out_steps[i + 1] = w->stride[i] * step;
    step *= w->input[i];
  }
  s->grid.sizes[0] = w->batch;
  s->grid.in_steps[0] = im->strides[0];
  s->grid.out_steps[0] = step;
  s->n_taps = 0;
  for (int64_t t = 0; t < ts_volume (w->kernel); t++) {
    int64_t at[3], offset = 0;
    bool in_step = true;

    get_tap (w, t, at);
    for (int i = 0; i < 3; i++) {
      int64_t distance = first[i] + w->padding[i] - at[i];

      in_step &= distance % w->stride[i] == 0;
      offset += (distance / w->stride[i] + im->before[i]) * im->strides[i + 1];
    }
    s->taps[s->n_taps] = offset;
    s->weight_taps[s->n_taps] = t * s->width;
    s->n_taps += in_step;
  }
  slide (s);
}

static bool
input_gradient (const TsConvolutionCommand *c, GError **error)
{
  const TsWindow *w = &c->window;
  g_auto (Buffer) padded = { 0 }, taps = { 0 }, packed = { 0 };
  int64_t depth = w->out_channels / w->groups, width = w->in_channels / w->groups;
  int64_t volume = ts_volume (w->kernel), before[3], end[3], phases = 1;
  Slide s = {
    .groups = w->groups,
    .depth = depth,
    .width = width,
    .weight = ts_tensor_get_data (c->weight),
    .weight_steps = { depth * volume * width, volume * width, 1 },
  };
  Image im;

  for (int i = 0; i < 3; i++) {
    before[i] = ((w->kernel[i] - 1) * w->dilation[i] - w->padding[i]) / w->stride[i];
    end[i] = (w->input[i] - 1 + w->padding[i]) / w->stride[i] + 1;
    phases *= MIN (w->stride[i], w->input[i]);
  }
  if (!pad_image (&im, &padded, c->y, w->output, before, end, error)
      || !allocate_slide (&s, w, &taps, &packed, error))
    return false;
  s.in = im.data;
  for (int64_t phase = 0; phase < phases; phase++)
    slide_phase (&s, c, &im, phase);
  return true;
}

/* For the weight's gradient the rows are the weights of one filter, and the sum runs over pixels.
 * Each part of the batch has sums of its own, [weight of a filter, filter]. */
typedef struct {
  const TsConvolutionCommand *c;
  Image im;
  Grid lines;   /* pieces of the output's rows */
  int64_t line; /* pixels in a piece */
  int64_t n_parts, n_weights, panels_per_group;
  int64_t *rows, *out_rows;
  T *sums;
} Correlation;

static void
correlate_part (void *data, int64_t task)
{
  const Correlation *job = data;
  const TsWindow *w = &job->c->window;
  int64_t panels = w->groups * job->panels_per_group, part = task / panels;
  int64_t group = task % panels / job->panels_per_group, filters = w->out_channels / w->groups;
  int64_t j = task % job->panels_per_group * PANEL_WIDTH, column = group * filters + j;
  int64_t n_lines = w->batch * ts_volume (job->lines.sizes + 1),
          at_once = PIXELS_PER_PASS / job->line;
  int64_t begin = n_lines * part / job->n_parts, end = n_lines * (part + 1) / job->n_parts;
  int64_t taps[PIXELS_PER_PASS], starts[PIXELS_PER_PASS];
  T packed[PIXELS_PER_PASS * PANEL_WIDTH] ALIGNED;
  Panel p = {
    .a = job->im.data + group * (w->in_channels / w->groups),
    .rows = job->rows,
    .taps = taps,
    .n_rows = job->n_weights,
    .run = job->line,
    .step = w->stride[2] * w->in_channels,
    .out = job->sums + part * job->n_weights * w->out_channels + column,
    .out_rows = job->out_rows,
    .width = MIN (PANEL_WIDTH, filters - j),
  };

  p.b_stride = get_padded_width (p.width);
  for (int64_t first = begin; first < end; first += at_once) {
    p.n_taps = MIN (at_once, end - first);
    p.accumulate = first > begin;
    list_pixels (&job->lines, first, p.n_taps, taps, starts);
    p.b = (const T *) ts_tensor_get_data (job->c->y) + starts[0] + column;
    if (p.b_stride != w->out_channels || p.width != p.b_stride) {
      KERNEL (pack) (packed, p.b_stride, p.b, w->out_channels, 1, p.n_taps * p.run, p.width);
      p.b = packed;
    }
    KERNEL (multiply_panel) (&p);
  }
}

static void
add_parts (void *data, int64_t weight)
{
  const Correlation *job = data;
  int64_t filters = job->c->window.out_channels;
  T *total = job->sums + weight * filters, *out = ts_tensor_get_data (job->c->weight);

  for (int64_t part = 1; part < job->n_parts; part++)
    EACH (i, filters)
      total[i] += total[part * job->n_weights * filters + i];
  for (int64_t i = 0; i < filters; i++)
    out[i * job->n_weights + weight] = total[i];
}

static bool
weight_gradient (const TsConvolutionCommand *c, GError **error)
{
  const TsWindow *w = &c->window;
  g_auto (Buffer) padded = { 0 }, rows = { 0 }, sums = { 0 };
  int64_t depth = w->in_channels / w->groups;
  Correlation job = {
    .c = c,
    .line = MIN (w->output[2], PIXELS_PER_PASS),
    .n_weights = ts_volume (w->kernel) * depth,
    .panels_per_group = ts_ceil_div (w->out_channels / w->groups, PANEL_WIDTH),
  };

  if (!pad_input (&job.im, &padded, c, error))
    return false;
  while (w->output[2] % job.line != 0)
    job.line--;
  job.lines = get_output_grid (w, &job.im);
  job.lines.sizes[3] /= job.line;
  job.lines.in_steps[3] *= job.line;
  job.lines.out_steps[3] *= job.line;

  int64_t n_lines = w->batch * ts_volume (job.lines.sizes + 1),
          panels = w->groups * job.panels_per_group;
  int64_t n_sums = job.n_weights * w->out_channels;
  job.n_parts = CLAMP (n_lines * job.line / 1024, 1, ts_ceil_div (MAX_PARTS, panels));
  job.n_parts = MIN (job.n_parts, n_lines);
  if (!(job.rows = buffer_allocate (&rows, 2.0 * (double) job.n_weights, sizeof (int64_t), error))
      || !(job.sums = buffer_allocate (&sums, (double) (job.n_parts * n_sums), sizeof (T), error)))
    return false;
  job.out_rows = job.rows + job.n_weights;
  for (int64_t i = 0; i < job.n_weights; i++) {
    job.rows[i] = get_tap_offset (w, &job.im, i / depth) + i % depth;
    job.out_rows[i] = i * w->out_channels;
  }
  ts_cpu_run (job.n_parts * panels, n_lines * job.line * n_sums / 8, correlate_part, &job);
  ts_cpu_run (job.n_weights, job.n_parts * n_sums, add_parts, &job);
  return true;
}

bool
KERNEL (convolve) (const TsConvolutionCommand *c, GError **error)
{
  if (c->direction == TS_FORWARD)
    return forward (c, error);
  return c->direction == TS_INPUT_GRADIENT ? input_gradient (c, error) : weight_gradient (c, error);
}
