/* Reads cells into a picture's pixels, marks and texts. */
#include "render/array/picture.h"
#include "render/array/spikes.h"

#include <math.h>

#define STRIP_BINS (1 << 16)
#define MAX_MARKS 100
#define MAX_TEXTS 4096
#define MIN_TEXT_PIXELS 12
#define NOTICEABLE_STEP 0.15 /* of the colour range */

typedef struct {
  const TsPlane *plane;
  const TsColouring *colouring;
  TsPicture *picture;
  uint32_t palette[TS_COLORMAP_SIZE];
  /* One strip of one channel. */
  TsBin *bins;
  double *values;
  bool *lonely, *special;
  TsSpikes spikes;
  TsSigns signs;
  bool is_composed;
} Painter;

/* The gaps between tiles are clear. */
static uint32_t
get_special_colour (const Painter *p, double value)
{
  TsColormap colormap = p->colouring->colormap;

  if (ts_is_absent (value))
    return p->plane->n_tiles == 1 ? 0xFF000000 | ts_colormap_get_absent (colormap) : 0;
  return 0xFF000000 | ts_colormap_get_special (colormap, value);
}

static double
get_place (const Painter *p, double value)
{
  double place = ts_value_scale_place (&p->colouring->scale, value);

  return place > 0 ? MIN (place, 1) : 0;
}

static uint32_t
premultiply (uint32_t pixel, uint32_t alpha)
{
  uint32_t result = alpha << 24;

  for (int shift = 0; shift < 24; shift += 8)
    result |= ((pixel >> shift & 0xFF) * alpha + 127) / 255 << shift;
  return result;
}

/* Lights add up, as far as white. */
static uint32_t
add_light (uint32_t pixel, const struct TsChannelColouring *channel, double value)
{
  double place = ts_value_scale_place (&channel->scale, value);
  uint32_t sum = 0xFF000000;

  place = place > 0 ? MIN (place, 1) : 0;
  for (int shift = 0; shift < 24; shift += 8)
    sum |=
        MIN ((pixel >> shift & 0xFF) + (uint32_t) ((channel->colour >> shift & 0xFF) * place + 0.5),
             255U)
        << shift;
  return sum;
}

static uint32_t
add_channel (const Painter *p, uint32_t pixel, int channel, double value)
{
  if (p->is_composed)
    return add_light (pixel, &p->colouring->channels[channel], value);

  double place = get_place (p, value);
  if (p->plane->n_channels == 1)
    return p->palette[MIN ((int) (place * TS_COLORMAP_SIZE), TS_COLORMAP_SIZE - 1)];

  uint32_t level = (uint32_t) (place * 255 + 0.5);
  return channel == 3 ? premultiply (pixel, level)
                      : pixel | 0xFF000000 | level << (16 - 8 * channel);
}

static void
add_mark (Painter *p, int64_t x, int64_t y, int channel, double value, uint32_t colour)
{
  const TsBinning *binning = &p->picture->binning;
  TsMark mark = { { ts_binning_get_start (binning, 0, x), ts_binning_get_start (binning, 1, y) },
                  value,
                  colour };
  int64_t end[2] = { ts_binning_get_start (binning, 0, x + 1),
                     ts_binning_get_start (binning, 1, y + 1) };
  int64_t left = mark.cell[0], cell[2] = { left, mark.cell[1] };
  double values[256];

  /* Looks for the very cell, so that pointing at the mark can name it. */
  while (p->picture->marks->len <= MAX_MARKS && cell[1] < end[1]) {
    int64_t count = MIN (end[0] - cell[0], (int64_t) G_N_ELEMENTS (values));

    ts_plane_read (p->plane, channel, cell, 0, count, values);
    for (int64_t i = 0; i < count; i++)
      if (values[i] == value || (isnan (value) && isnan (values[i]) && !ts_is_absent (values[i]))) {
        mark.cell[0] = cell[0] + i;
        mark.cell[1] = cell[1];
        end[1] = 0;
        break;
      }
    cell[1] += cell[0] + count == end[0];
    cell[0] = cell[0] + count == end[0] ? left : cell[0] + count;
  }
  g_array_append_val (p->picture->marks, mark);
}

/* A cell at the edge of a bright thing is alone in its pixel, but the next pixel is like it. */
static bool
has_neighbour_alike (const Painter *p, int64_t at, int64_t count)
{
  int64_t width = p->picture->binning.n_bins[0];
  double reach = p->values[at] - p->bins[at].mean;

  for (int i = 0; i < 9; i++) {
    int64_t x = at % width + i % 3 - 1, other = at + (i / 3 - 1) * width + i % 3 - 1;

    if (other != at && x >= 0 && x < width && other >= 0 && other < count
        && p->bins[other].has_finite && (p->bins[other].mean - p->bins[at].mean) / reach > 0.5)
      return true;
  }
  return false;
}

/* Alone among the cells of its pixel, or far outside a range that was chosen to leave it out. */
static bool
is_spike (const Painter *p, int64_t at, int64_t count)
{
  const TsValueScale *scale = &p->colouring->scale;
  const TsBin *bin = &p->bins[at];
  double value = p->values[at];

  if (p->plane->spec.range == TS_RANGE_AUTO && (value < scale->low || value > scale->high))
    return fabs (ts_value_scale_place (scale, value) - 0.5) > 1.5;
  return p->lonely[at]
         && fabs (get_place (p, value) - get_place (p, value == bin->max ? bin->min : bin->max))
                > NOTICEABLE_STEP
         && !has_neighbour_alike (p, at, count);
}

static void
paint_strip (Painter *p, int channel, int64_t first_row, int64_t n_rows)
{
  int64_t width = p->picture->binning.n_bins[0];
  uint32_t *pixels =
      (uint32_t *) cairo_image_surface_get_data (p->picture->surface) + first_row * width;

  ts_bins_choose_values (p->bins, width, n_rows, p->plane->spec.shrink, p->signs, p->values,
                         p->lonely);
  for (int64_t at = 0; at < width * n_rows; at++) {
    double value = p->values[at];

    if (channel > 0 && p->special[at])
      continue;
    p->special[at] = !isfinite (value);
    pixels[at] = p->special[at] ? get_special_colour (p, value)
                                : add_channel (p, pixels[at], channel, value);
    if (p->special[at] && p->lonely[at])
      add_mark (p, at % width, first_row + at / width, channel, value, pixels[at]);
    else if (!p->special[at] && p->plane->n_channels == 1)
      ts_spikes_add (&p->spikes, &p->bins[at],
                     is_spike (p, at, width * n_rows) ? &(TsSpike){ first_row * width + at, value }
                                                      : NULL);
  }
}

static void
finish_marks (Painter *p)
{
  const uint32_t *pixels = (const uint32_t *) cairo_image_surface_get_data (p->picture->surface);
  int64_t width = p->picture->binning.n_bins[0];

  /* Many marks would hide the picture. */
  if (p->picture->marks->len > MAX_MARKS)
    g_array_set_size (p->picture->marks, 0);
  for (int i = 0, count = ts_spikes_keep_lone (&p->spikes); i < count; i++) {
    const TsSpike *spike = &p->spikes.found[i];

    add_mark (p, spike->bin % width, spike->bin / width, 0, spike->value, pixels[spike->bin]);
  }
}

static void
paint (TsPicture *picture, const TsPlane *plane, const TsColouring *colouring,
       GCancellable *cancellable)
{
  int64_t width = picture->binning.n_bins[0], height = picture->binning.n_bins[1];
  int64_t strip = MIN (MAX (STRIP_BINS / width / TS_BIN_BLOCK, 1) * TS_BIN_BLOCK, height);
  g_autofree TsBin *bins = g_new (TsBin, width * strip);
  g_autofree double *values = g_new (double, width *strip);
  g_autofree bool *flags = g_new (bool, 2 * width * strip);
  Painter p = { plane, colouring, picture, { 0 }, bins, values, flags, flags + width * strip };

  if (picture->exact && plane->n_channels == 1 && plane->spec.shrink == TS_SHRINK_AUTO
      && colouring->scale.low < 0 && colouring->scale.high > 0
      && width * height < picture->binning.cells.count[0] * picture->binning.cells.count[1])
    p.signs = ts_plane_probe_signs (plane, cancellable);
  p.is_composed = ts_view_spec_is_composed (&plane->spec);
  p.spikes.middle = colouring->scale.low < 0 && colouring->scale.high > 0
                        ? 0
                        : ts_value_scale_get_value (&colouring->scale, 0.5);
  ts_colormap_fill (colouring->colormap, colouring->reversed, p.palette);
  picture->surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) width, (int) height);
  if (cairo_surface_status (picture->surface) != CAIRO_STATUS_SUCCESS)
    return;
  for (int64_t row = 0; row < height; row += strip)
    for (int channel = 0; channel < plane->n_channels; channel++) {
      int64_t n_rows = MIN (strip, height - row);

      if (p.is_composed && channel > 0 && colouring->channels[channel].colour == 0)
        continue;
      ts_plane_fill_bins (plane, channel, &picture->binning, row, n_rows, !picture->exact, bins,
                          cancellable);
      if (g_cancellable_is_cancelled (cancellable))
        return;
      paint_strip (&p, channel, row, n_rows);
    }
  cairo_surface_mark_dirty (picture->surface);
  finish_marks (&p);
}

void
ts_append_cell_text (const TsArray *array, const int64_t *index, TsPart part, int digits,
                     GString *text)
{
  const char *label = ts_array_get_label (array, index);
  size_t start = text->len;
  char number[TS_NUMBER_TEXT_SIZE];
  double value;

  if (label != NULL) {
    g_string_append (text, label);
    return;
  }
  if (array->element == TS_ELEMENT_NUMBER && ts_dtype_is_float (array->dtype)) {
    ts_array_read_line (array, index, 0, 1, part, &value);
    if (ts_is_absent (value)) {
      g_string_append (text, "–");
      return;
    }
  }
  ts_array_append_element (array, index, text);
  if (digits == 0 || array->element != TS_ELEMENT_NUMBER
      || (!ts_dtype_is_complex (array->dtype) && text->len - start <= (size_t) digits + 3))
    return;
  ts_array_read_line (array, index, 0, 1, part, &value);
  g_string_append (g_string_truncate (text, start), ts_print_number (number, value, digits));
}

static GPtrArray *
list_texts (const TsPlane *plane, const TsCells *cells, int digits)
{
  GPtrArray *texts = g_ptr_array_new_with_free_func (g_free);
  int64_t index[TS_MAX_RANK];

  for (int64_t at = 0; at < cells->count[0] * cells->count[1]; at++) {
    int64_t cell[2] = { cells->start[0] + at % cells->count[0],
                        cells->start[1] + at / cells->count[0] };
    bool filled = ts_plane_get_index (plane, cell, index);
    GString *text = g_string_new (NULL);
    double value = 0;

    if (filled)
      ts_array_read_line (plane->array, index, 0, 1, plane->spec.part, &value);
    filled &= !ts_is_absent (value);
    for (int channel = 0; filled && channel < plane->n_channels; channel++) {
      if (channel > 0) {
        index[plane->spec.axes[TS_ROLE_CHANNELS]] = channel;
        g_string_append_c (text, '\n');
      }
      ts_append_cell_text (plane->array, index, plane->spec.part, digits, text);
    }
    g_ptr_array_add (texts, g_string_free (text, !filled));
  }
  return texts;
}

void
ts_picture_paint_cells (TsPicture *picture, const TsPictureOrder *order)
{
  const TsPlane *plane = order->plane;
  const TsCells *cells = &picture->binning.cells;
  const int64_t *pixels = order->pixels;
  /* Each cell of a scattered slice costs a page. */
  bool scattered = MIN (ts_plane_get_stride (plane, 0), ts_plane_get_stride (plane, 1)) > 256;

  for (int d = 0; d < 2 && !picture->exact; d++)
    picture->binning.n_bins[d] = MIN (picture->binning.n_bins[d], scattered ? 96 : 256);
  paint (picture, plane, order->colouring, order->cancellable);
  ts_picture_paint_overlay (picture, order);

  if (cells->count[0] * cells->count[1] <= MAX_TEXTS && !plane->rulers[0].is_uneven
      && !plane->rulers[1].is_uneven && pixels[0] >= 2 * MIN_TEXT_PIXELS * (cells->count[0] - 2)
      && pixels[1] >= MIN_TEXT_PIXELS * (cells->count[1] - 2)) {
    double cell_width = (double) pixels[0] / plane->resolution / (double) cells->count[0];

    picture->texts = list_texts (plane, cells,
                                 plane->size[0] * plane->size[1] == 1 ? 0
                                 : cell_width > 100                   ? 6
                                 : cell_width > 56                    ? 3
                                                                      : 2);
  }
}
