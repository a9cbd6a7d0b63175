/* The scene's points: one column against another, or principal components. */
#include "render/kinds/candidates.h"
#include "render/kinds/cloud.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_VECTOR_DOTS 20000
#define SNAP_DISTANCE 9

static TsFit
fit (const TsArray *array)
{
  return array->rank > 0 ? TS_FIT_POSSIBLE : TS_FIT_NOT;
}

/* Without an axis of features, all the axes after the points' own make a row. */
static void
place_axes (int axes[TS_N_ROLES], const TsArray *array, bool asked)
{
  int last = array->rank - 1;
  bool lies_flat = last == 1 && array->shape[0] <= 3 && array->shape[1] > 4 * array->shape[0]
                   && ts_array_get_column_axis (array) != 1;

  axes[TS_ROLE_ROWS] = 0;
  if (last == 1 || (last > 1 && array->shape[last] <= 3 && array->shape[last - 1] > 3)) {
    axes[TS_ROLE_ROWS] = lies_flat ? last : last - 1;
    axes[TS_ROLE_COLUMNS] = lies_flat ? 0 : last;
  }
}

static const TsPoints *
get_points (const TsFigure *figure)
{
  return figure->plane->scene != NULL ? figure->plane->scene->points : NULL;
}

static const TsCloud *
get_cloud (const TsFigure *figure)
{
  return figure->picture != NULL ? figure->picture->data : NULL;
}

/* Where the picture lies, which may have been made at another zoom. */
static cairo_rectangle_t
get_box (const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsCells *cells = &figure->picture->binning.cells;

  return (cairo_rectangle_t){ ts_frame_to_point (frame, 0, (double) cells->start[0]),
                              ts_frame_to_point (frame, 1, (double) cells->start[1]),
                              (double) cells->count[0] * frame->cell_size[0],
                              (double) cells->count[1] * frame->cell_size[1] };
}

static void
draw_axis (TsPen *pen, const TsFigure *figure, int d)
{
  const TsPoints *points = get_points (figure);
  const TsFrame *frame = figure->frame;
  const TsValueScale *all = &points->scales[d];
  TsAxisLabel label = points->labels[d];
  double ends[2];

  for (int end = 0; end < 2; end++) {
    double place =
        ts_frame_to_cell (frame, d, frame->origin[d] + end * frame->extent[d]) / TS_CLOUD_SIDE;

    ends[end] = ts_value_scale_get_value (all, d == 0 ? place : 1 - place);
  }

  TsValueScale shown = ts_value_scale_narrow (all, MIN (ends[0], ends[1]), MAX (ends[0], ends[1]));
  label.unit = points->shares[d] ?: label.unit;
  ts_figure_draw_labelled_axis (pen, figure, &label, &shown, d);
}

static void
draw_key (TsPen *pen, const TsFigure *figure)
{
  const TsPoints *points = get_points (figure);
  const TsCloud *cloud = get_cloud (figure);
  const GPtrArray *names = points->classes.names;
  const char *own = figure->plane->spec.settings[TS_SET_BAR_LABEL];
  g_autofree char *title = ts_axis_label_dup_title (&points->labels[TS_POINT_COLOUR]);
  TsKey keys[TS_MAX_LISTED_CLASSES];

  if (names != NULL && names->len > TS_MAX_LISTED_CLASSES) {
    g_autofree char *text = g_strdup_printf (_ ("%u classes"), names->len);

    ts_figure_draw_key (pen, figure, own ?: title, &(TsKey){ text, NULL, ts_get_class_colour (0) },
                        1);
  } else if (names != NULL) {
    for (guint i = 0; i < names->len; i++)
      keys[i] = (TsKey){ names->pdata[i], NULL, ts_get_class_colour (i) };
    ts_figure_draw_key (pen, figure, own ?: title, keys, (int) names->len);
  } else if (points->values[TS_POINT_COLOUR] != NULL) {
    ts_figure_draw_colour_bar (pen, figure, figure->colouring, own ?: title, 0);
  } else if (cloud != NULL ? cloud->dots == NULL : points->count > TS_MAX_DOTS) {
    TsColouring density =
        ts_colour_density (figure->colouring, cloud != NULL ? cloud->most : (double) points->count);

    ts_figure_draw_colour_bar (pen, figure, &density, own ?: _ ("points in a bin"), 0);
  }
}

static void
draw_notes (TsPen *pen, const TsFigure *figure)
{
  const TsPoints *points = get_points (figure);
  const TsCloud *cloud = get_cloud (figure);
  const TsFrame *frame = figure->frame;
  g_autofree char *x = ts_axis_label_dup_title (&points->labels[0]);
  g_autofree char *y = ts_axis_label_dup_title (&points->labels[1]);
  g_autofree char *axes =
      points->shares[0] != NULL
          ? g_strdup_printf ("%s %.*s · %s %.*s", x, (int) strcspn (points->shares[0], " "),
                             points->shares[0], y, (int) strcspn (points->shares[1], " "),
                             points->shares[1])
          : g_strjoin (" · ", x ?: "x", y, NULL);
  g_autofree char *lost =
      cloud != NULL && cloud->n_unplaced > 0 && figure->picture->exact
          ? g_strdup_printf (_ ("%'" G_GINT64_FORMAT " without a place"), cloud->n_unplaced)
          : NULL;

  ts_pen_use_ink (pen, 0.62);
  if (frame->style == TS_FRAME_COMPACT)
    ts_pen_write (pen, axes, frame->size[0] / 2, frame->origin[1] + frame->extent[1] + 3, 0.5, 0,
                  frame->extent[0]);
  if (lost != NULL)
    ts_pen_write (pen, lost, frame->origin[0] + frame->extent[0] - 3, frame->origin[1] + 2, 1, 0,
                  frame->extent[0]);
}

static void
draw (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsCloud *cloud = get_cloud (figure);

  if (get_points (figure) == NULL)
    return;
  if (cloud != NULL && cloud->dots != NULL && cloud->dots->len <= MAX_VECTOR_DOTS
      && ts_draws_vectors (pen->cr)) {
    cairo_rectangle_t box = get_box (figure);

    ts_cloud_paint_dots (pen->cr, cloud, &box, 1);
  } else if (cloud != NULL) {
    ts_figure_paint_layer (pen, figure, 1);
  }
  if (frame->style < TS_FRAME_NONE)
    draw_notes (pen, figure);
  if (frame->style != TS_FRAME_FULL)
    return;
  ts_figure_draw_spines (pen, frame);
  draw_axis (pen, figure, 0);
  draw_axis (pen, figure, 1);
  draw_key (pen, figure);
}

/* The nearest point, if one is near. */
static bool
find (const TsFigure *figure, const double point[2], int64_t *index)
{
  const TsCloud *cloud = get_cloud (figure);
  double nearest = SNAP_DISTANCE;
  int64_t number = -1, cell[2];

  if (cloud == NULL || get_points (figure) == NULL
      || !ts_frame_find_cell (figure->frame, point, cell))
    return false;

  cairo_rectangle_t box = get_box (figure);
  double width = box.width / cloud->size[0], height = box.height / cloud->size[1];
  double middle[2] = { (point[0] - box.x) / width, (point[1] - box.y) / height };
  for (int i = 0; i < (2 * SNAP_DISTANCE + 1) * (2 * SNAP_DISTANCE + 1); i++) {
    int across = i % (2 * SNAP_DISTANCE + 1) - SNAP_DISTANCE,
        down = i / (2 * SNAP_DISTANCE + 1) - SNAP_DISTANCE;
    double x = floor (middle[0]) + across, y = floor (middle[1]) + down;
    double distance = hypot ((x + 0.5 - middle[0]) * width, (y + 0.5 - middle[1]) * height);

    if (x >= 0 && y >= 0 && x < cloud->size[0] && y < cloud->size[1] && distance < nearest
        && cloud->numbers[(int64_t) y * cloud->size[0] + (int64_t) x] > 0) {
      nearest = distance;
      number = cloud->numbers[(int64_t) y * cloud->size[0] + (int64_t) x] - 1;
    }
  }
  if (number >= 0)
    ts_points_find_index (get_points (figure), figure->plane->array, number, index);
  return number >= 0;
}

static bool
locate (const TsCloud *cloud, int64_t number, double at[2])
{
  for (guint i = 0; cloud->dots != NULL && i < cloud->dots->len; i++)
    if (g_array_index (cloud->dots, TsDot, i).number == number) {
      at[0] = g_array_index (cloud->dots, TsDot, i).at[0];
      at[1] = g_array_index (cloud->dots, TsDot, i).at[1];
      return true;
    }
  for (int64_t y = 0; cloud->dots == NULL && y < cloud->size[1]; y++)
    for (int64_t x = 0; x < cloud->size[0]; x++)
      if (cloud->numbers[y * cloud->size[0] + x] == number + 1) {
        at[0] = ((double) x + 0.5) / cloud->size[0];
        at[1] = ((double) y + 0.5) / cloud->size[1];
        return true;
      }
  return false;
}

static void
draw_selection (TsPen *pen, const TsFigure *figure, const TsCells *region, const int64_t *cursor)
{
  const TsCloud *cloud = get_cloud (figure);
  double at[2];

  if (cursor == NULL || cloud == NULL || get_points (figure) == NULL
      || !locate (cloud, ts_points_find_number (get_points (figure), figure->plane->array, cursor),
                  at))
    return;

  cairo_rectangle_t box = get_box (figure);
  ts_pen_mark (pen, box.x + at[0] * box.width, box.y + at[1] * box.height, 6.5, 0, 0xFFFFFF);
}

const TsViewKind ts_scatter_kind = {
  .name = "scatter",
  .label = N_ ("Scatter"),
  .fit = fit,
  .roles = {
    [TS_ROLE_ROWS] = { N_ ("Points") },
    [TS_ROLE_COLUMNS] = { N_ ("Features"), .optional = true },
  },
  .options = TS_OPTION_RANGE | TS_OPTION_COLOURS,
  .place_axes = place_axes,
  .is_cloud = true,
  .lay_out = ts_frame_lay_out_stretched,
  .load = ts_cloud_load,
  .draw = draw,
  .find = find,
  .draw_selection = draw_selection,
};
