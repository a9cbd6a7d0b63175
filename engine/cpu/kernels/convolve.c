/* A convolution, and the gradient of its input: both slide a window of weights over an image. */
#include "cpu/kernels/image.h"

/* With a stride, a pixel of the input's gradient meets only the taps that fall in step with it. The
 * pixels that are a whole number of strides apart meet the same ones, and make one phase. The
 * forward pass has one phase. */
typedef struct {
  Grid grid;
  int64_t start; /* in an image of the result */
  int64_t first_tap, n_taps;
} Phase;

typedef struct {
  Image im;
  const T *bias;
  T *out;
  int64_t groups, depth, width; /* channels read and written, in each group */
  Phase *phases;
  int64_t n_phases;
  int64_t *taps, n_taps; /* offsets into the image */
  int64_t *weight_taps;  /* and into the weight */
  const T *weight;
  int64_t weight_steps[3]; /* group, channel read, channel written */
  T *packed;               /* [group, panel, tap, depth, PANEL_WIDTH] */
  int64_t steps;           /* that the panel kernel takes for an image */
  const TsChain *chain;
  TsCpuBuffer buffers[3];
} Slide;

static void
slide_clear (Slide *s)
{
  image_clear (&s->im);
  for (size_t i = 0; i < G_N_ELEMENTS (s->buffers); i++)
    ts_cpu_buffer_clear (&s->buffers[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Slide, slide_clear)

static bool
allocate_slide (Slide *s, const TsSlidingWindow *w, GError **error)
{
  int64_t volume = ts_volume (w->kernel), panels = s->groups * ts_ceil_div (s->width, PANEL_WIDTH);
  double weights = (double) (panels * volume * s->depth * PANEL_WIDTH);

  if (!ts_cpu_buffer_allocate (&s->buffers[0], 2.0 * (double) volume, sizeof (int64_t), error)
      || !ts_cpu_buffer_allocate (&s->buffers[1], weights, sizeof (T), error)
      || !ts_cpu_buffer_allocate (&s->buffers[2], (double) s->n_phases, sizeof (Phase), error))
    return false;
  s->taps = s->buffers[0].data;
  s->weight_taps = s->taps + volume;
  s->packed = s->buffers[1].data;
  s->phases = s->buffers[2].data;
  return true;
}

static void
pack_weight_panel (void *data, int64_t panel)
{
  const Slide *s = data;
  int64_t per_group = ts_ceil_div (s->width, PANEL_WIDTH), j = panel % per_group * PANEL_WIDTH;
  int64_t width = MIN (PANEL_WIDTH, s->width - j), padded = get_padded_width (width);
  const T *weight = s->weight + panel / per_group * s->weight_steps[0] + j * s->weight_steps[2];
  T *to = s->packed + panel * s->n_taps * s->depth * PANEL_WIDTH;

  for (int64_t t = 0; t < s->n_taps; t++, to += s->depth * padded) {
    KERNEL (pack)
    (to, padded, weight + s->weight_taps[t], s->weight_steps[1], s->weight_steps[2], s->depth,
     width);
  }
}

/* The rows of `p` are listed already. */
static void
slide_pixels (const Slide *s, const Phase *phase, Panel *p, const T *in, T *out)
{
  const T *packed = s->packed;

  p->taps = s->taps + phase->first_tap;
  p->n_taps = phase->n_taps;
  for (int64_t group = 0; group < s->groups; group++)
    for (int64_t j = 0; j < s->width;
         j += PANEL_WIDTH, packed += s->n_taps * s->depth * PANEL_WIDTH) {
      p->width = MIN (PANEL_WIDTH, s->width - j);
      p->a = in + group * s->depth;
      p->b = packed + phase->first_tap * s->depth * get_padded_width (p->width);
      p->out = out + group * s->width + j;
      p->bias = s->bias ? s->bias + group * s->width + j : NULL;
      KERNEL (multiply_panel) (p);
    }
}

static void
slide_chunks (void *data, TsCpuWorker *worker)
{
  const Slide *s = data;
  const Image *im = &s->im;
  int64_t rows[PANEL_ROWS], out_rows[PANEL_ROWS], out_size = s->phases->grid.out_steps[0];
  Panel p = { .rows = rows, .run = s->depth, .step = 1, .out_rows = out_rows };

  for (int64_t task; ts_cpu_take_task (worker, &task);) {
    int64_t chunk = task / im->n_pieces, steps = s->steps * im->chunk;
    const T *in = KERNEL (image_get_chunk) (im, chunk, worker);
    T *out = s->out + chunk * im->chunk * out_size;
    Ahead ahead = { 0 };

    p.ahead = &ahead;
    look_past_chunk (&ahead, im, im->source, ts_volume (im->inner) * im->channels, chunk, steps);
    look_past_chunk (&ahead, im, s->out, out_size, chunk, steps);
    look_ahead_of_chain (&ahead, s->chain, chunk * im->chunk, im->chunk, steps);
    for (const Phase *phase = s->phases; phase < s->phases + s->n_phases; phase++) {
      int64_t n = count_images (im, chunk) * ts_volume (phase->grid.sizes);

      for (int64_t first = task % im->n_pieces * PANEL_ROWS; first < n && !ts_is_interrupted ();
           first += im->n_pieces * PANEL_ROWS) {
        p.n_rows = MIN (PANEL_ROWS, n - first);
        KERNEL (list_pixels) (&phase->grid, first, p.n_rows, rows, out_rows);
        slide_pixels (s, phase, &p, in, out + phase->start);
      }
    }
    ts_chain_follow (s->chain, chunk * im->chunk, count_images (im, chunk));
  }
}

static void
slide (Slide *s)
{
  int64_t panels = s->groups * ts_ceil_div (s->width, PANEL_WIDTH);
  int64_t height = get_tile_height (s->width);

  for (const Phase *phase = s->phases; phase < s->phases + s->n_phases; phase++)
    s->steps +=
        ts_ceil_div (ts_volume (phase->grid.sizes), height) * panels * phase->n_taps * s->depth;
  ts_cpu_run (panels, s->groups * s->width * s->depth * s->n_taps, pack_weight_panel, s);
  if (s->im.n_pieces == 1)
    s->chain = ts_chain_lead ();
  ts_cpu_share (s->im.n_chunks * s->im.n_pieces, s->im.batch * s->steps * 32, slide_chunks, s);
}

static bool
forward (const TsConvolutionCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  int64_t depth = w->in_channels / w->groups, width = w->out_channels / w->groups;
  int64_t volume = ts_volume (w->kernel);
  g_auto (Slide) s = {
    .out = ts_tensor_get_data (c->y),
    .bias = c->bias ? ts_tensor_get_data (c->bias) : NULL,
    .groups = w->groups,
    .depth = depth,
    .width = width,
    .n_phases = 1,
    .weight = ts_tensor_get_data (c->weight),
    .weight_steps = { width * volume * depth, 1, volume * depth },
  };

  if (!KERNEL (image_init_input) (&s.im, c, error) || !allocate_slide (&s, w, error))
    return false;

  /* Taps that lie side by side in the image and in the weight are one longer run. */
  int64_t joined = w->groups == 1 && w->dilation[2] == 1 ? w->kernel[2] : 1;
  s.n_taps = volume / joined;
  s.depth *= joined;
  for (int64_t t = 0; t < s.n_taps; t++) {
    s.taps[t] = get_tap_offset (w, &s.im, t * joined);
    s.weight_taps[t] = t * s.depth;
  }
  s.phases[0] = (Phase){ get_output_grid (w, &s.im), .n_taps = s.n_taps };
  slide (&s);
  return true;
}

/* Each tap belongs to one phase at most. */
static Phase
add_phase (Slide *s, const TsSlidingWindow *w, int64_t number)
{
  const Image *im = &s->im;
  Phase phase = { .first_tap = s->n_taps };
  int64_t first[3], step = w->in_channels;

  for (int i = 2; i >= 0; i--) {
    first[i] = number % MIN (w->stride[i], w->input[i]);
    number /= MIN (w->stride[i], w->input[i]);
    phase.start += first[i] * step;
    phase.grid.sizes[i] = ts_ceil_div (w->input[i] - first[i], w->stride[i]);
    phase.grid.in_steps[i + 1] = im->strides[i + 1];
    phase.grid.out_steps[i + 1] = w->stride[i] * step;
    step *= w->input[i];
  }
  phase.grid.in_steps[0] = im->strides[0];
  phase.grid.out_steps[0] = step;
  for (int64_t t = 0; t < ts_volume (w->kernel); t++) {
    int64_t at[3], offset = 0;
    bool in_step = true;

    get_tap (w, t, at);
    for (int i = 0; i < 3; i++) {
      int64_t distance = first[i] + w->padding[i] - at[i];

      in_step &= distance % w->stride[i] == 0;
      offset += (distance / w->stride[i] + im->before[i]) * im->strides[i + 1];
    }
    if (in_step) {
      s->taps[s->n_taps] = offset;
      s->weight_taps[s->n_taps++] = t * s->width;
    }
  }
  phase.n_taps = s->n_taps - phase.first_tap;
  return phase;
}

static bool
input_gradient (const TsConvolutionCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  int64_t depth = w->out_channels / w->groups, width = w->in_channels / w->groups;
  int64_t volume = ts_volume (w->kernel), before[3], end[3], pixels = 1;
  g_auto (Slide) s = {
    .out = ts_tensor_get_data (c->x),
    .groups = w->groups,
    .depth = depth,
    .width = width,
    .n_phases = 1,
    .weight = ts_tensor_get_data (c->weight),
    .weight_steps = { depth * volume * width, volume * width, 1 },
  };

  for (int i = 0; i < 3; i++) {
    before[i] = ((w->kernel[i] - 1) * w->dilation[i] - w->padding[i]) / w->stride[i];
    end[i] = (w->input[i] - 1 + w->padding[i]) / w->stride[i] + 1;
    s.n_phases *= MIN (w->stride[i], w->input[i]);
    pixels *= ts_ceil_div (w->input[i], w->stride[i]);
  }
  if (!KERNEL (image_init) (&s.im, c->y, w->output, before, end, pixels, error)
      || !allocate_slide (&s, w, error))
    return false;
  for (int64_t i = 0; i < s.n_phases; i++)
    s.phases[i] = add_phase (&s, w, i);
  slide (&s);
  return true;
}

bool
KERNEL (convolve) (const TsConvolutionCommand *c, GError **error)
{
#ifdef FOR_FLOAT32
  if (KERNEL (suits_depthwise) (c))
    return KERNEL (depthwise) (c, error);
  if (KERNEL (suits_winograd) (c))
    return KERNEL (suits_sparse) (c) ? KERNEL (sparse) (c, error) : KERNEL (winograd) (c, error);
#endif
  if (c->direction == TS_FORWARD)
    return forward (c, error);
  return c->direction == TS_INPUT_GRADIENT ? input_gradient (c, error)
                                           : KERNEL (correlate) (c, error);
}
