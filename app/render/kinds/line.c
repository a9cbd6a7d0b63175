/* One axis as a line, or several lines. A picture's data is a row of TsBin for each line. */
#include "render/kinds/candidates.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_SERIES 12
#define MAX_CHOSEN_SERIES 4
#define MIN_CHOSEN_LENGTH 1000
#define MIN_DOT_SPACING 9
#define MIN_MARK_SPACING 12
#define STROKE_BINS 16
#define PADDING 0.04 /* of the plot's height, above and below the lines */

static TsFit
fit (const TsArray *array)
{
  TsCandidates c = ts_list_candidates (array);
  bool is_narrow = c.n_long == 2 && MIN (c.sizes[0], c.sizes[1]) <= MAX_CHOSEN_SERIES
                   && MAX (c.sizes[0], c.sizes[1]) >= MIN_CHOSEN_LENGTH;

  if (array->rank < 1)
    return TS_FIT_NOT;
  return c.n_long == 1 || is_narrow ? TS_FIT_GOOD : TS_FIT_POSSIBLE;
}

static void
place_axes (int axes[TS_N_ROLES], const TsArray *array, bool asked)
{
  TsCandidates c = ts_list_candidates (array);
  int along = c.sizes[0] <= MAX_SERIES && c.sizes[1] > c.sizes[0];

  /* A table's columns are the lines, however few its rows. */
  if (c.n_long > 1 && c.axes[along] == ts_array_get_column_axis (array))
    along = !along;
  axes[TS_ROLE_COLUMNS] = c.axes[along];
  axes[TS_ROLE_ROWS] = c.n_long > 1 && c.sizes[!along] <= MAX_SERIES ? c.axes[!along] : -1;
}

static void
load (TsPicture *picture, const TsPictureOrder *order)
{
  TsBinning *binning = &picture->binning;

  binning->n_bins[1] = binning->cells.count[1];
  picture->data = g_new (TsBin, binning->n_bins[0] * binning->n_bins[1]);
  picture->free_data = g_free;
  ts_plane_fill_bins (order->plane, 0, binning, 0, binning->n_bins[1], !picture->exact,
                      picture->data, order->cancellable);
}

static const TsBin *
get_bins (const TsPicture *picture, int64_t series)
{
  return (const TsBin *) picture->data + series * picture->binning.n_bins[0];
}

static double
get_x (const TsFigure *figure, const TsPicture *picture, int64_t bin)
{
  double cell = ts_binning_get_place (&picture->binning, 0, (double) bin + 0.5);

  /* Cairo's coordinates are fixed-point. */
  return CLAMP (ts_frame_to_point (figure->frame, 0, cell), -1e5, 1e5);
}

static double
get_y (const TsFigure *figure, double value)
{
  double place = ts_value_scale_place (&figure->colouring->scale, value);

  return figure->frame->origin[1] + 0.5
         + (figure->frame->extent[1] - 1) * (1 - CLAMP (place, -20, 20));
}

/* Where a bin has many values, a bar spans them all, and reaches to the bin before. */
static void
draw_envelope (TsPen *pen, const TsFigure *figure, const TsPicture *picture, const TsBin *bins)
{
  double width = MAX (get_x (figure, picture, 1) - get_x (figure, picture, 0), 1);

  for (int64_t i = 0; i < picture->binning.n_bins[0]; i++) {
    const TsBin *before = i > 0 && bins[i - 1].has_finite ? &bins[i - 1] : &bins[i];

    if (!bins[i].has_finite)
      continue;

    double top = get_y (figure, MAX (bins[i].max, before->min)) - 0.7;
    double bottom = get_y (figure, MIN (bins[i].min, before->max)) + 0.7;
    cairo_rectangle (pen->cr, floor (get_x (figure, picture, i) - width / 2 + 0.5), top,
                     ceil (width - 0.01), bottom - top);
  }
  cairo_fill (pen->cr);
}

/* The same as a stroke through each bin's extremes, for bins that are uneven or finer than a line.
 */
static void
draw_extremes (TsPen *pen, const TsFigure *figure, const TsPicture *picture, const TsBin *bins)
{
  cairo_set_line_width (pen->cr, 1.1);
  cairo_set_line_join (pen->cr, CAIRO_LINE_JOIN_BEVEL);
  cairo_set_line_cap (pen->cr, CAIRO_LINE_CAP_ROUND);
  for (int64_t i = 0; i < picture->binning.n_bins[0]; i++) {
    bool falls = i > 0 && bins[i - 1].has_finite && bins[i - 1].mean > bins[i].mean;
    double x = get_x (figure, picture, i), y = get_y (figure, falls ? bins[i].min : bins[i].max);

    if (!bins[i].has_finite) {
      cairo_new_sub_path (pen->cr);
      continue;
    }
    cairo_line_to (pen->cr, x, get_y (figure, falls ? bins[i].max : bins[i].min));
    cairo_line_to (pen->cr, x, y);

    /* Cairo takes far longer over one long path that crosses itself than over its pieces. */
    if (i % STROKE_BINS == STROKE_BINS - 1 && !pen->is_fine) {
      cairo_stroke (pen->cr);
      cairo_move_to (pen->cr, x, y);
    }
  }
  cairo_stroke (pen->cr);
}

static void
draw_points (TsPen *pen, const TsFigure *figure, const TsPicture *picture, const TsBin *bins)
{
  int64_t count = picture->binning.n_bins[0];
  bool dotted =
      figure->frame->cell_size[0] >= MIN_DOT_SPACING && figure->frame->style < TS_FRAME_NONE;

  for (int64_t i = 0; i < count; i++)
    if (bins[i].has_finite)
      cairo_line_to (pen->cr, get_x (figure, picture, i), get_y (figure, bins[i].mean));
    else
      cairo_new_sub_path (pen->cr);
  cairo_set_line_width (pen->cr, dotted ? 1.6 : 1.1);
  cairo_set_line_join (pen->cr, CAIRO_LINE_JOIN_BEVEL);
  cairo_stroke (pen->cr);

  for (int64_t i = 0; i < count; i++) {
    bool joined = (i > 0 && bins[i - 1].has_finite) || (i + 1 < count && bins[i + 1].has_finite);

    if (bins[i].has_finite && (dotted || !joined)) {
      cairo_arc (pen->cr, get_x (figure, picture, i), get_y (figure, bins[i].mean), 2.4, 0,
                 2 * G_PI);
      cairo_fill (pen->cr);
    }
  }
}

static void
mark_non_finite (TsPen *pen, const TsFigure *figure, const TsPicture *picture, const TsBin *bins)
{
  static const struct {
    uint8_t flag;
    double value, height;
    uint32_t colour;
  } kinds[] = {
    { TS_BIN_NAN, NAN, 0.5, TS_NAN_COLOUR },
    { TS_BIN_POSINF, INFINITY, 0, TS_POSINF_COLOUR },
    { TS_BIN_NEGINF, -INFINITY, 1, TS_NEGINF_COLOUR },
  };
  const TsFrame *frame = figure->frame;

  for (size_t k = 0; k < G_N_ELEMENTS (kinds); k++) {
    double last = -INFINITY;

    for (int64_t i = 0; i < picture->binning.n_bins[0]; i++) {
      double x = get_x (figure, picture, i);

      if ((bins[i].flags & kinds[k].flag) == 0)
        continue;
      ts_pen_use_colour (pen, kinds[k].colour, frame->style == TS_FRAME_BARE ? 1 : 0.5);
      ts_pen_fill (pen, floor (x), frame->origin[1], 1, frame->extent[1]);
      if (x - last >= MIN_MARK_SPACING && frame->style != TS_FRAME_BARE
          && g_strcmp0 (figure->plane->spec.settings[TS_SET_RINGS], "off") != 0) {
        ts_pen_mark (pen, floor (x) + 0.5,
                     frame->origin[1] + 5 + kinds[k].height * (frame->extent[1] - 10), 4,
                     kinds[k].value, kinds[k].colour);
        last = x;
      }
    }
  }
}

static bool
has_series_names (const TsFigure *figure)
{
  int axis = figure->plane->spec.axes[TS_ROLE_ROWS];

  return axis >= 0 && axis == ts_array_get_column_axis (figure->plane->array);
}

static char *
dup_series_name (const TsFigure *figure, int64_t series)
{
  return g_strdup (has_series_names (figure) ? ts_array_get_column_name (figure->plane->array, series) : NULL)
             ?: ts_labels_dup_position (figure->labels, figure->plane->spec.axes[TS_ROLE_ROWS], series)
             ?: g_strdup_printf ("%d", (int) series);
}

static void
draw_series_names (TsPen *pen, const TsFigure *figure)
{
  const TsPlane *plane = figure->plane;
  const TsFrame *frame = figure->frame;
  double x = frame->origin[0], y = frame->origin[1] - 18;

  for (int64_t series = 0; series < plane->size[1]; series++) {
    g_autofree char *name = dup_series_name (figure, series);

    ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, series), 1);
    ts_pen_fill (pen, x, y - 1, 12, 3);
    ts_pen_use_ink (pen, 0.8);
    x += 28
         + ts_pen_write (pen, name, x + 16, y, 0, 0.5,
                         MAX (frame->extent[0] / plane->size[1] - 28, 14));
  }
}

static void
draw (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *outer = figure->frame;
  const TsPicture *picture = figure->picture;
  double padding = round (PADDING * outer->extent[1]);
  TsFrame inner = *outer;
  TsFigure padded = *figure;

  inner.origin[1] += padding;
  inner.extent[1] -= 2 * padding;
  padded.frame = &inner;
  if (outer->style < TS_FRAME_NONE) {
    g_autofree char *quantity = figure->plane->size[1] == 1 && has_series_names (figure)
                                    ? dup_series_name (figure, 0)
                                    : ts_labels_dup_quantity (figure->labels);

    ts_figure_draw_value_axis (pen, &padded, &figure->colouring->scale, 1, quantity);
    ts_figure_draw_index_axis (pen, figure, 0);
    ts_figure_draw_spines (pen, outer);
  }
  if (outer->style == TS_FRAME_FULL && figure->plane->size[1] > 1)
    draw_series_names (pen, &padded);
  if (picture == NULL)
    return;

  const TsBinning *binning = &picture->binning;
  bool dense = binning->n_bins[0] < binning->cells.count[0] || outer->cell_size[0] < 1.5;

  cairo_save (pen->cr);
  cairo_rectangle (pen->cr, outer->origin[0], outer->origin[1], outer->extent[0], outer->extent[1]);
  cairo_clip (pen->cr);
  for (int64_t series = 0; series < binning->n_bins[1]; series++) {
    ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, series),
                       dense && binning->n_bins[1] > 1 ? 0.75 : 1);
    (dense && (binning->starts[0] != NULL || pen->is_fine) ? draw_extremes
     : dense                                               ? draw_envelope
             : draw_points) (pen, &padded, picture, get_bins (picture, series));
  }
  for (int64_t series = 0; series < binning->n_bins[1]; series++)
    mark_non_finite (pen, figure, picture, get_bins (picture, series));
  cairo_restore (pen->cr);
}

/* Of several lines, the one nearest the point. */
static bool
find (const TsFigure *figure, const double point[2], int64_t *index)
{
  const TsFrame *frame = figure->frame;
  const TsBinning *b = figure->picture != NULL ? &figure->picture->binning : NULL;
  double nearest = INFINITY, place = 1 - (point[1] - frame->origin[1]) / frame->extent[1];
  int64_t cell[2];

  if (!ts_frame_find_cell (frame, point, cell))
    return false;

  int64_t bin = b != NULL ? ts_binning_find (b, 0, (double) cell[0]) : -1;
  for (int64_t series = 0; b != NULL && bin >= 0 && series < b->n_bins[1]; series++) {
    double mean = get_bins (figure->picture, series)[bin].mean;
    double distance = fabs (ts_value_scale_place (&figure->colouring->scale, mean) - place);

    if (distance < nearest) {
      nearest = distance;
      cell[1] = series;
    }
  }
  return ts_plane_get_index (figure->plane, cell, index);
}

static void
draw_selection (TsPen *pen, const TsFigure *figure, const TsCells *region, const int64_t *cursor)
{
  const TsFrame *frame = figure->frame;
  TsCells cell = { .count = { 1, 1 } };

  if (region != NULL) {
    cairo_rectangle_t box = ts_frame_enclose (frame, region, 0);

    ts_pen_use_ink (pen, 0.12);
    ts_pen_fill (pen, box.x, frame->origin[1], MAX (box.width, 1), frame->extent[1]);
  }
  if (cursor != NULL) {
    ts_plane_get_cell (figure->plane, cursor, cell.start);

    cairo_rectangle_t box = ts_frame_enclose (frame, &cell, TS_MIN_CURSOR_SIZE);
    ts_pen_use_ink (pen, 0.5);
    ts_pen_fill (pen, floor (box.x + box.width / 2), frame->origin[1], 1, frame->extent[1]);
  }
}

const TsViewKind ts_line_kind = {
  .name = "line",
  .label = N_ ("Line"),
  .fit = fit,
  .roles = {
    [TS_ROLE_ROWS] = { N_ ("Lines"), .optional = true, .most = MAX_SERIES },
    [TS_ROLE_COLUMNS] = { N_ ("Along") },
  },
  .options = TS_OPTION_RANGE,
  .place_axes = place_axes,
  .is_chart = true,
  .lay_out = ts_frame_lay_out_chart,
  .load = load,
  .draw = draw,
  .find = find,
  .draw_selection = draw_selection,
};
