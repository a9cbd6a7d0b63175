/* The cells of a heatmap, an image or a grid, with their numbers and marks. */
#include "render/array/figure.h"

#include <math.h>

#define MAX_MARKED_CELL_SIZE 9
#define MAX_VECTOR_CELLS 10000
#define VECTOR_RESOLUTION 3
#define CHECK 8
#define MAX_SNAPPED_CELL_SIZE 3
#define SNAP_DISTANCE 8

static uint32_t
get_pixel (const TsPicture *picture, int64_t at)
{
  return ((const uint32_t *) cairo_image_surface_get_data (picture->surface))[at];
}

/* Which pixel of a picture's surface, or of its layer, lies under each of `count` pixels across the
 * plot; or -1. Cairo's own scaling works in fixed point, which drifts and overflows far into a
 * zoom.
 */
static int *
list_pixels (const TsFrame *frame, const TsPicture *picture, bool is_layer, int d, int count)
{
  const TsCells *cells = &picture->binning.cells;
  double start = ts_frame_to_point (frame, d, (double) cells->start[d]);
  double end = ts_frame_to_point (frame, d, (double) (cells->start[d] + cells->count[d]));
  int size = !is_layer ? 0
             : d == 0  ? cairo_image_surface_get_width (picture->layer)
                       : cairo_image_surface_get_height (picture->layer);
  int *pixels = g_new (int, count);

  for (int i = 0; i < count; i++) {
    double point = frame->origin[d] + (i + 0.5) * frame->extent[d] / count;
    double at = (point - start) / (end - start) * size;

    pixels[i] =
        !is_layer ? (int) ts_binning_find (&picture->binning, d, ts_frame_to_cell (frame, d, point))
        : at >= 0 && at < size ? (int) at
                               : -1;
  }
  return pixels;
}

static void
copy_picture (cairo_surface_t *plot, const TsFrame *frame, const TsPicture *picture, bool is_layer)
{
  cairo_surface_t *source = picture == NULL ? NULL : is_layer ? picture->layer : picture->surface;

  if (source == NULL || cairo_image_surface_get_data (source) == NULL)
    return;

  int width = cairo_image_surface_get_width (plot), height = cairo_image_surface_get_height (plot);
  g_autofree int *columns = list_pixels (frame, picture, is_layer, 0, width);
  g_autofree int *rows = list_pixels (frame, picture, is_layer, 1, height);
  const uint32_t *from = (const uint32_t *) cairo_image_surface_get_data (source);
  uint32_t *to = (uint32_t *) cairo_image_surface_get_data (plot);
  int64_t stride = cairo_image_surface_get_width (source);

  for (int64_t y = 0; y < height; y++)
    for (int64_t x = 0, row = rows[y] * stride; rows[y] >= 0 && x < width; x++)
      if (columns[x] >= 0)
        to[y * width + x] = from[row + columns[x]];
}

static bool
covers (const TsPicture *picture, const TsCells *cells)
{
  return picture != NULL && memcmp (&picture->binning.cells, cells, sizeof *cells) == 0;
}

/* Viewers of SVG and PDF smooth an image as they enlarge it, so it is enlarged here. */
static void
paint_pixels (cairo_t *cr, const TsFigure *figure, bool is_layer, double opacity)
{
  const TsFrame *frame = figure->frame;
  double resolution = figure->resolution > 0 ? figure->resolution : 1;

  if (ts_draws_vectors (cr) && resolution == 1 && frame->extent[0] * frame->extent[1] < 2e6)
    resolution = VECTOR_RESOLUTION;

  int width = (int) ceil (frame->extent[0] * resolution),
      height = (int) ceil (frame->extent[1] * resolution);
  cairo_surface_t *plot = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  if (cairo_surface_status (plot) == CAIRO_STATUS_SUCCESS) {
    if (!covers (figure->picture, &frame->cells))
      copy_picture (plot, frame, figure->backdrop, is_layer);
    copy_picture (plot, frame, figure->picture, is_layer);
    cairo_surface_mark_dirty (plot);
  }
  cairo_save (cr);
  cairo_translate (cr, frame->origin[0], frame->origin[1]);
  cairo_scale (cr, 1 / resolution, 1 / resolution);
  cairo_set_source_surface (cr, plot, 0, 0);
  cairo_pattern_set_filter (cairo_get_source (cr), CAIRO_FILTER_NEAREST);
  cairo_paint_with_alpha (cr, opacity);
  cairo_restore (cr);
  cairo_surface_destroy (plot);
}

void
ts_figure_paint_layer (TsPen *pen, const TsFigure *figure, double opacity)
{
  if (figure->picture != NULL && figure->picture->layer != NULL && opacity > 0)
    paint_pixels (pen->cr, figure, true, opacity);
}

/* Each cell reaches under the next, so that no seam shows between them. */
static void
paint_rectangles (TsPen *pen, const TsFrame *frame, const TsPicture *picture)
{
  const int64_t *n = picture->binning.n_bins;

  for (int64_t at = 0; at < n[0] * n[1]; at++) {
    int64_t bin[2] = { at % n[0], at / n[0] };
    double start[2], size[2];

    for (int d = 0; d < 2; d++) {
      start[d] = ts_frame_to_point (frame, d,
                                    ts_binning_get_place (&picture->binning, d, (double) bin[d]));
      size[d] = ts_frame_to_point (frame, d,
                                   ts_binning_get_place (&picture->binning, d, (double) bin[d] + 1))
                - start[d];
    }
    if (get_pixel (picture, at) == 0)
      continue;
    ts_pen_use_colour (pen, get_pixel (picture, at), 1);
    cairo_rectangle (pen->cr, start[0], start[1], size[0] + MIN (size[0] / 2, 1.5),
                     size[1] + MIN (size[1] / 2, 1.5));
    cairo_fill (pen->cr);
  }
}

static void
paint_checks (TsPen *pen, const TsFrame *frame)
{
  ts_pen_use_ink (pen, 0.12);
  for (int y = 0; y * CHECK < frame->extent[1]; y++)
    for (int x = y % 2; x * CHECK < frame->extent[0]; x += 2)
      cairo_rectangle (pen->cr, frame->origin[0] + x * CHECK, frame->origin[1] + y * CHECK, CHECK,
                       CHECK);
  cairo_fill (pen->cr);
}

static bool
has_opacity (const TsPlane *plane)
{
  return plane->n_channels == 4 && !ts_view_spec_is_composed (&plane->spec);
}

static void
paint_cells (TsPen *pen, const TsFigure *figure)
{
  const TsPicture *picture = figure->picture;
  const char *const *settings = figure->plane->spec.settings;

  if (ts_draws_vectors (pen->cr)
      && picture->binning.n_bins[0] * picture->binning.n_bins[1] <= MAX_VECTOR_CELLS
      && !has_opacity (figure->plane))
    paint_rectangles (pen, figure->frame, picture);
  else
    paint_pixels (pen->cr, figure, false, 1);
  ts_figure_paint_layer (pen, figure, ts_get_overlay_opacity (settings));
}

static bool
is_light (const TsPen *pen, uint32_t pixel)
{
  double behind = pen->dark ? 0 : 255 - (pixel >> 24);

  return 0.299 * (pixel >> 16 & 0xFF) + 0.587 * (pixel >> 8 & 0xFF) + 0.114 * (pixel & 0xFF)
             + behind
         > 140;
}

static void
write_numbers (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsPicture *picture = figure->picture;
  const TsCells *cells = &picture->binning.cells;
  const char *longest = "";
  size_t most = 0;

  for (guint i = 0; i < picture->texts->len; i++) {
    const char *text = picture->texts->pdata[i];

    if (text != NULL && strlen (text) > most && strcspn (text, "\n") <= 12) {
      most = strlen (text);
      longest = text;
    }
  }

  double size = MIN (11 * (frame->cell_size[0] - 5) / MAX (ts_pen_measure (pen, longest), 1),
                     frame->cell_size[1] / figure->plane->n_channels / 1.4);
  if (size < 8.5 || picture->binning.n_bins[0] != cells->count[0]
      || picture->binning.n_bins[1] != cells->count[1])
    return;

  ts_pen_set_font (pen, floor (MIN (size, 13) * 2) / 2, false);
  for (guint i = 0; i < picture->texts->len; i++) {
    int64_t x = cells->start[0] + i % cells->count[0], y = cells->start[1] + i / cells->count[0];

    if (picture->texts->pdata[i] == NULL)
      continue;
    ts_pen_use_colour (pen, is_light (pen, get_pixel (picture, i)) ? 0x000000 : 0xFFFFFF, 0.88);
    ts_pen_write (pen, picture->texts->pdata[i], ts_frame_to_point (frame, 0, x + 0.5),
                  ts_frame_to_point (frame, 1, y + 0.5), 0.5, 0.5, frame->cell_size[0]);
  }
  ts_pen_set_font (pen, 11, false);
}

static void
draw_marks (TsPen *pen, const TsFrame *frame, const TsPicture *picture, bool with_spikes)
{
  for (guint i = 0; i < picture->marks->len; i++) {
    const TsMark *mark = &g_array_index (picture->marks, TsMark, i);
    double x = ts_frame_to_point (frame, 0, mark->cell[0] + 0.5),
           y = ts_frame_to_point (frame, 1, mark->cell[1] + 0.5);

    if (x < frame->origin[0] || x > frame->origin[0] + frame->extent[0] || y < frame->origin[1]
        || y > frame->origin[1] + frame->extent[1] || (isfinite (mark->value) && !with_spikes))
      continue;
    if (frame->style == TS_FRAME_NONE) {
      ts_pen_use_colour (pen, mark->colour, 1);
      ts_pen_fill (pen, x - 1.5, y - 1.5, 3, 3);
    } else {
      ts_pen_mark (pen, x, y, 7, mark->value, mark->colour);
    }
  }
}

void
ts_figure_draw_picture (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsPicture *picture = figure->picture;
  const char *rings = figure->plane->spec.settings[TS_SET_RINGS];
  cairo_t *cr = pen->cr;

  if (picture == NULL || picture->surface == NULL)
    return;
  cairo_save (cr);
  cairo_rectangle (cr, frame->origin[0], frame->origin[1], frame->extent[0], frame->extent[1]);
  cairo_clip (cr);
  if (has_opacity (figure->plane) && frame->style < TS_FRAME_NONE)
    paint_checks (pen, frame);
  paint_cells (pen, figure);
  if (picture->texts != NULL && frame->style < TS_FRAME_NONE)
    write_numbers (pen, figure);
  cairo_restore (cr);

  if (frame->style < TS_FRAME_NONE && figure->plane->n_tiles == 1)
    ts_pen_frame (pen, frame->origin[0], frame->origin[1], frame->extent[0], frame->extent[1]);
  if (frame->style != TS_FRAME_BARE && g_strcmp0 (rings, "off") != 0
      && MIN (frame->cell_size[0], frame->cell_size[1]) < MAX_MARKED_CELL_SIZE)
    draw_marks (pen, frame, picture, rings != NULL || !figure->is_print);
  ts_figure_draw_scale_bar (pen, figure);
}

void
ts_figure_draw_cells (TsPen *pen, const TsFigure *figure)
{
  ts_figure_draw_picture (pen, figure);
  for (int d = 0; d < 2 && figure->frame->style == TS_FRAME_FULL; d++)
    ts_figure_draw_index_axis (pen, figure, d);
  ts_figure_draw_colour_keys (pen, figure);
}

/* A pixel that shows a NaN or a spike stands for that cell, not for the one at its middle. */
static void
snap_to_mark (const TsFrame *frame, const GArray *marks, const double point[2], int64_t cell[2])
{
  for (guint i = 0; i < marks->len; i++) {
    const TsMark *mark = &g_array_index (marks, TsMark, i);

    if (hypot (ts_frame_to_point (frame, 0, mark->cell[0] + 0.5) - point[0],
               ts_frame_to_point (frame, 1, mark->cell[1] + 0.5) - point[1])
        <= SNAP_DISTANCE) {
      cell[0] = mark->cell[0];
      cell[1] = mark->cell[1];
    }
  }
}

bool
ts_figure_find_cell (const TsFigure *figure, const double point[2], int64_t *index)
{
  const TsFrame *frame = figure->frame;
  int64_t cell[2];

  if (!ts_frame_find_cell (frame, point, cell))
    return false;
  if (figure->picture != NULL
      && MIN (frame->cell_size[0], frame->cell_size[1]) < MAX_SNAPPED_CELL_SIZE)
    snap_to_mark (frame, figure->picture->marks, point, cell);
  return ts_plane_get_index (figure->plane, cell, index);
}

static void
outline (TsPen *pen, cairo_rectangle_t box)
{
  cairo_rectangle (pen->cr, box.x, box.y, box.width, box.height);
  ts_pen_use_colour (pen, 0x000000, 0.75);
  cairo_set_line_width (pen->cr, 3.5);
  cairo_stroke_preserve (pen->cr);
  ts_pen_use_colour (pen, 0xFFFFFF, 1);
  cairo_set_line_width (pen->cr, 1.5);
  cairo_stroke (pen->cr);
}

void
ts_figure_outline_cells (TsPen *pen, const TsFigure *figure, const TsCells *region,
                         const int64_t *cursor)
{
  TsCells cell = { .count = { 1, 1 } };

  if (region != NULL)
    outline (pen, ts_frame_enclose (figure->frame, region, 0));
  if (cursor != NULL) {
    ts_plane_get_cell (figure->plane, cursor, cell.start);
    outline (pen, ts_frame_enclose (figure->frame, &cell, TS_MIN_CURSOR_SIZE));
  }
}
