/* Lays a scene's overlay on a picture: labels filled or outlined, and a field filled or as
 * contours.
 */
#include "render/array/picture.h"
#include "render/array/view-kind.h"

#include <math.h>

#define OUTLINE_WIDTH 1.4
#define CONTOUR_WIDTH 1.1
#define CONTOURS_WANTED 12
#define STRIP_BINS (1 << 18)

typedef struct {
  const TsPlane *plane;
  const TsBinning *binning;
  double *values; /* of each bin */
  int size[2];    /* of the layer */
  int *bins[2];   /* under each column and row of it */
  uint32_t *pixels;
} Layer;

TsColouring
ts_plane_colour_overlay (const TsPlane *plane)
{
  const TsOverlay *overlay = plane->scene->overlay;
  const char *name = plane->spec.settings[TS_SET_OVERLAY_COLORMAP];
  TsViewSpec spec = { &ts_heatmap_kind, { -1, -1, -1, -1, -1 } };
  double range[2];

  if (ts_parse_range (plane->spec.settings[TS_SET_OVERLAY_RANGE], range)) {
    spec.range = TS_RANGE_FIXED;
    spec.low = range[0];
    spec.high = range[1];
  }
  if (name != NULL)
    ts_colormap_parse (name, &spec.colormap, &spec.reversed);

  TsColouring colouring =
      ts_colouring_choose (&spec, overlay->array, &overlay->measures, &overlay->measures);
  if (name == NULL && colouring.colormap == TS_COLORMAP_VIRIDIS)
    colouring.colormap = TS_COLORMAP_INFERNO;
  return colouring;
}

int
ts_list_contour_levels (const TsColouring *colouring, double levels[TS_MAX_VALUE_TICKS])
{
  TsValueTick ticks[TS_MAX_VALUE_TICKS];
  int count = ts_value_scale_get_ticks (&colouring->scale, CONTOURS_WANTED, ticks);

  for (int i = 0; i < count; i++)
    levels[i] = g_ascii_strtod (ticks[i].text, NULL);
  return count;
}

/* A pixel that covers a label and the background shows the label, so none is lost in shrinking. */
static void
read_values (Layer *layer, const TsOverlay *overlay, bool sampled, GCancellable *cancellable)
{
  const int64_t *n = layer->binning->n_bins;
  int64_t strip = CLAMP (STRIP_BINS / n[0], 1, n[1]);
  g_autofree TsBin *bins = g_new0 (TsBin, n[0] * strip);
  TsPlane plane = *layer->plane;

  plane.array = overlay->array;
  for (int64_t row = 0; row < n[1]; row += strip) {
    int64_t n_rows = MIN (strip, n[1] - row);

    ts_plane_fill_bins (&plane, 0, layer->binning, row, n_rows, sampled, bins, cancellable);
    for (int64_t i = 0; i < n_rows * n[0]; i++)
      layer->values[row * n[0] + i] = !overlay->has_labels
                                          ? (bins[i].has_finite ? bins[i].mean : NAN)
                                      : !bins[i].has_finite ? 0
                                      : bins[i].max != 0    ? bins[i].max
                                                            : bins[i].min;
  }
}

/* Where the cells start, and how far they reach, in cells of the mean size. */
static void
get_span (const Layer *layer, int d, double *start, double *length)
{
  const TsCells *cells = &layer->binning->cells;

  *start = ts_ruler_stretch (&layer->plane->rulers[d], (double) cells->start[d]);
  *length =
      ts_ruler_stretch (&layer->plane->rulers[d], (double) (cells->start[d] + cells->count[d]))
      - *start;
}

static int *
list_bins (const Layer *layer, int d)
{
  int *bins = g_new (int, layer->size[d]);
  double start, length;

  get_span (layer, d, &start, &length);
  for (int i = 0; i < layer->size[d]; i++) {
    int64_t bin = ts_binning_find (
        layer->binning, d,
        ts_ruler_unstretch (&layer->plane->rulers[d], start + (i + 0.5) * length / layer->size[d]));

    bins[i] = (int) MAX (bin, 0);
  }
  return bins;
}

static double
get_value (const Layer *layer, int x, int y)
{
  return layer->values[layer->bins[1][CLAMP (y, 0, layer->size[1] - 1)] * layer->binning->n_bins[0]
                       + layer->bins[0][CLAMP (x, 0, layer->size[0] - 1)]];
}

/* An outline lies inside its label, so that both show where two meet. */
static bool
is_on_edge (const Layer *layer, int x, int y, int width)
{
  double label = get_value (layer, x, y);
  int reach = width > 1 ? width * 3 / 4 : 0;

  return get_value (layer, x - width, y) != label || get_value (layer, x + width, y) != label
         || get_value (layer, x, y - width) != label || get_value (layer, x, y + width) != label
         || get_value (layer, x - reach, y - reach) != label
         || get_value (layer, x + reach, y - reach) != label
         || get_value (layer, x - reach, y + reach) != label
         || get_value (layer, x + reach, y + reach) != label;
}

static void
paint_labels (const Layer *layer, const TsOverlay *overlay, bool outlined)
{
  int width = (int) MAX (round (OUTLINE_WIDTH * layer->plane->resolution), 1);
  uint32_t colour = 0;
  double last = 0;

  for (int y = 0; y < layer->size[1]; y++)
    for (int x = 0; x < layer->size[0]; x++) {
      double label = get_value (layer, x, y);

      if (label == 0 || (outlined && !is_on_edge (layer, x, y, width)))
        continue;
      if (label != last)
        colour = 0xFF000000 | ts_overlay_get_colour (overlay, label);
      last = label;
      layer->pixels[(int64_t) y * layer->size[0] + x] = colour;
    }
}

static uint32_t
get_colour (const TsColouring *colouring, const uint32_t *palette, double value)
{
  double place = ts_value_scale_place (&colouring->scale, value) * TS_COLORMAP_SIZE;

  return isnan (value) ? 0 : palette[(int) CLAMP (place, 0, TS_COLORMAP_SIZE - 1)];
}

/* Where the middles of the bins lie on the layer. */
static double *
list_middles (const Layer *layer, int d)
{
  double *middles = g_new (double, layer->binning->n_bins[d]), start, length;

  get_span (layer, d, &start, &length);
  for (int64_t i = 0; i < layer->binning->n_bins[d]; i++)
    middles[i] = (ts_ruler_stretch (&layer->plane->rulers[d],
                                    ts_binning_get_place (layer->binning, d, (double) i + 0.5))
                  - start)
                 / length * layer->size[d];
  return middles;
}

/* Marching squares: the level crosses the sides of the square between four bins in pairs. */
static void
trace_row (cairo_t *cr, const Layer *layer, double *const middles[2], int64_t y, double level)
{
  static const int corners[5][2] = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 }, { 0, 0 } };
  int64_t width = layer->binning->n_bins[0];

  for (int64_t x = 0; x + 1 < width; x++) {
    const double *at = &layer->values[y * width + x];
    const double v[5] = { at[0], at[1], at[width + 1], at[width], at[0] };

    for (int i = 0, n_crossed = 0; i < 4 && !isnan (v[0] + v[1] + v[2] + v[3]); i++) {
      if ((v[i] < level) == (v[i + 1] < level))
        continue;

      double t = (level - v[i]) / (v[i + 1] - v[i]);
      (n_crossed++ % 2 == 0 ? cairo_move_to : cairo_line_to) (
          cr, (1 - t) * middles[0][x + corners[i][0]] + t * middles[0][x + corners[i + 1][0]],
          (1 - t) * middles[1][y + corners[i][1]] + t * middles[1][y + corners[i + 1][1]]);
    }
  }
}

static void
paint_field (const Layer *layer, cairo_surface_t *surface, bool outlined, GCancellable *cancellable)
{
  TsColouring colouring = ts_plane_colour_overlay (layer->plane);
  uint32_t palette[TS_COLORMAP_SIZE];

  ts_colormap_fill (colouring.colormap, colouring.reversed, palette);
  for (int y = 0; !outlined && y < layer->size[1]; y++)
    for (int x = 0; x < layer->size[0]; x++)
      layer->pixels[(int64_t) y * layer->size[0] + x] =
          get_colour (&colouring, palette, get_value (layer, x, y));
  if (!outlined)
    return;

  double levels[TS_MAX_VALUE_TICKS],
      *middles[] = { list_middles (layer, 0), list_middles (layer, 1) };
  cairo_t *cr = cairo_create (surface);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  /* A wider line under each, pale under a dark colour, lets it show on any picture. */
  for (int i = 0, count = ts_list_contour_levels (&colouring, levels); i < 2 * count; i++) {
    uint32_t colour = get_colour (&colouring, palette, levels[i % count]);
    uint32_t under = (colour >> 8 & 0xFF) < 128 ? 0xFFFFFF : 0x303030;

    cairo_set_line_width (cr, CONTOUR_WIDTH * layer->plane->resolution * (i < count ? 1.9 : 1));
    ts_pen_use_colour (&(TsPen){ cr }, i < count ? under : colour, 1);
    for (int64_t y = 0;
         y + 1 < layer->binning->n_bins[1] && !g_cancellable_is_cancelled (cancellable); y++) {
      trace_row (cr, layer, middles, y, levels[i % count]);
      cairo_stroke (cr);
    }
  }
  cairo_destroy (cr);
  g_free (middles[0]);
  g_free (middles[1]);
}

void
ts_picture_paint_overlay (TsPicture *picture, const TsPictureOrder *order)
{
  const TsPlane *plane = order->plane;
  const TsOverlay *overlay = plane->scene != NULL ? plane->scene->overlay : NULL;
  bool outlined = plane->spec.settings[TS_SET_OUTLINE] != NULL;
  Layer layer = { plane, &picture->binning };

  if (overlay == NULL)
    return;
  for (int d = 0; d < 2; d++)
    layer.size[d] = (int) CLAMP (order->pixels[d], 1, G_MAXINT16);
  picture->layer = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, layer.size[0], layer.size[1]);
  layer.pixels = (uint32_t *) cairo_image_surface_get_data (picture->layer);
  if (layer.pixels == NULL)
    return;

  g_autofree double *values = layer.values =
      g_new0 (double, picture->binning.n_bins[0] * picture->binning.n_bins[1]);
  g_autofree int *columns = layer.bins[0] = list_bins (&layer, 0);
  g_autofree int *rows = layer.bins[1] = list_bins (&layer, 1);
  read_values (&layer, overlay, !picture->exact, order->cancellable);
  if (overlay->has_labels)
    paint_labels (&layer, overlay, outlined);
  else
    paint_field (&layer, picture->layer, outlined, order->cancellable);
  cairo_surface_mark_dirty (picture->layer);
}
