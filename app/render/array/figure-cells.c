/* The cells of a heatmap, an image or a grid, with their numbers and marks. */
#include "render/array/figure.h"

#include <math.h>

#define MAX_MARKED_CELL_SIZE 9
#define MAX_VECTOR_CELLS 10000
#define VECTOR_RESOLUTION 3
#define CHECK 8
#define MAX_SNAPPED_CELL_SIZE 3
#define SNAP_DISTANCE 8

static cairo_rectangle_t
get_box (const TsFrame *frame, const TsCells *cells)
{
  return (cairo_rectangle_t){ ts_frame_to_point (frame, 0, (double) cells->start[0]),
                              ts_frame_to_point (frame, 1, (double) cells->start[1]),
                              cells->count[0] * frame->cell_size[0],
                              cells->count[1] * frame->cell_size[1] };
}

static uint32_t
get_pixel (const TsPicture *picture, int64_t at)
{
  return ((const uint32_t *) cairo_image_surface_get_data (picture->surface))[at];
}

/* Which bin lies under each of `count` pixels across the plot, or -1. Cairo's own scaling works in
 * fixed point, which drifts and overflows far into a zoom. */
static int *
list_bins (const TsFrame *frame, const TsBinning *binning, int direction, int count)
{
  int *bins = g_new (int, count);

  for (int i = 0; i < count; i++) {
    double cell = ts_frame_to_cell (
        frame, direction, frame->origin[direction] + (i + 0.5) * frame->extent[direction] / count);
    double bin = (cell - binning->cells.start[direction]) * binning->n_bins[direction]
                 / binning->cells.count[direction];

    bins[i] = bin >= 0 && bin < binning->n_bins[direction] ? (int) bin : -1;
  }
  return bins;
}

static void
copy_picture (cairo_surface_t *plot, const TsFrame *frame, const TsPicture *picture)
{
  if (picture == NULL || picture->surface == NULL
      || cairo_image_surface_get_data (picture->surface) == NULL)
    return;

  int width = cairo_image_surface_get_width (plot), height = cairo_image_surface_get_height (plot);
  g_autofree int *columns = list_bins (frame, &picture->binning, 0, width);
  g_autofree int *rows = list_bins (frame, &picture->binning, 1, height);
  const uint32_t *from = (const uint32_t *) cairo_image_surface_get_data (picture->surface);
  uint32_t *to = (uint32_t *) cairo_image_surface_get_data (plot);

  for (int64_t y = 0; y < height; y++)
    for (int64_t x = 0, row = rows[y] * picture->binning.n_bins[0]; rows[y] >= 0 && x < width; x++)
      if (columns[x] >= 0)
        to[y * width + x] = from[row + columns[x]];
}

static bool
covers (const TsPicture *picture, const TsCells *cells)
{
  return picture != NULL && memcmp (&picture->binning.cells, cells, sizeof *cells) == 0;
}

static void
paint_pixels (cairo_t *cr, const TsFigure *figure, double resolution)
{
  const TsFrame *frame = figure->frame;
  cairo_surface_t *plot =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) ceil (frame->extent[0] * resolution),
                                  (int) ceil (frame->extent[1] * resolution));

  if (cairo_surface_status (plot) == CAIRO_STATUS_SUCCESS) {
    if (!covers (figure->picture, &frame->cells))
      copy_picture (plot, frame, figure->backdrop);
    copy_picture (plot, frame, figure->picture);
    cairo_surface_mark_dirty (plot);
  }
  cairo_save (cr);
  cairo_translate (cr, frame->origin[0], frame->origin[1]);
  cairo_scale (cr, 1 / resolution, 1 / resolution);
  cairo_set_source_surface (cr, plot, 0, 0);
  cairo_pattern_set_filter (cairo_get_source (cr), CAIRO_FILTER_NEAREST);
  cairo_paint (cr);
  cairo_restore (cr);
  cairo_surface_destroy (plot);
}

/* Each cell reaches under the next, so that no seam shows between them. */
static void
paint_rectangles (TsPen *pen, const TsFrame *frame, const TsPicture *picture)
{
  const int64_t *n = picture->binning.n_bins;
  cairo_rectangle_t box = get_box (frame, &picture->binning.cells);
  double width = box.width / n[0], height = box.height / n[1];

  for (int64_t y = 0; y < n[1]; y++)
    for (int64_t x = 0; x < n[0]; x++) {
      uint32_t pixel = get_pixel (picture, y * n[0] + x);

      if (pixel == 0)
        continue;
      ts_pen_use_colour (pen, pixel, 1);
      cairo_rectangle (pen->cr, box.x + x * width, box.y + y * height, width + MIN (width / 4, 1),
                       height + MIN (height / 4, 1));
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

static void
paint_cells (TsPen *pen, const TsFigure *figure)
{
  cairo_surface_t *target = cairo_get_target (pen->cr);
  cairo_surface_type_t type = cairo_surface_get_type (target);
  const TsPicture *picture = figure->picture;

  if (type != CAIRO_SURFACE_TYPE_SVG && type != CAIRO_SURFACE_TYPE_PDF)
    paint_pixels (pen->cr, figure, MAX (figure->resolution, 1));
  else if (picture->binning.n_bins[0] * picture->binning.n_bins[1] <= MAX_VECTOR_CELLS
           && figure->plane->n_channels < 4)
    paint_rectangles (pen, figure->frame, picture);
  else /* Viewers smooth an image as they enlarge it, so it is enlarged here. */
    paint_pixels (pen->cr, figure,
                  figure->frame->extent[0] * figure->frame->extent[1] < 2e6 ? VECTOR_RESOLUTION
                                                                            : 1);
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
draw_marks (TsPen *pen, const TsFrame *frame, const TsPicture *picture)
{
  for (guint i = 0; i < picture->marks->len; i++) {
    const TsMark *mark = &g_array_index (picture->marks, TsMark, i);
    double x = ts_frame_to_point (frame, 0, mark->cell[0] + 0.5),
           y = ts_frame_to_point (frame, 1, mark->cell[1] + 0.5);

    if (x < frame->origin[0] || x > frame->origin[0] + frame->extent[0] || y < frame->origin[1]
        || y > frame->origin[1] + frame->extent[1])
      continue;
    if (frame->style == TS_FRAME_NONE) {
      ts_pen_use_colour (pen, mark->colour, 1);
      ts_pen_fill (pen, x - 1.5, y - 1.5, 3, 3);
    } else {
      ts_pen_mark (pen, x, y, 7, mark->value, mark->colour);
    }
  }
}

static void
draw_picture (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsPicture *picture = figure->picture;
  cairo_t *cr = pen->cr;

  if (picture == NULL || picture->surface == NULL)
    return;
  cairo_save (cr);
  cairo_rectangle (cr, frame->origin[0], frame->origin[1], frame->extent[0], frame->extent[1]);
  cairo_clip (cr);
  if (figure->plane->n_channels == 4 && frame->style < TS_FRAME_NONE)
    paint_checks (pen, frame);
  paint_cells (pen, figure);
  if (picture->texts != NULL && frame->style < TS_FRAME_NONE)
    write_numbers (pen, figure);
  cairo_restore (cr);

  if (frame->style < TS_FRAME_NONE && figure->plane->n_tiles == 1) {
    ts_pen_use_ink (pen, 0.18);
    cairo_set_line_width (cr, 1);
    cairo_rectangle (cr, frame->origin[0] - 0.5, frame->origin[1] - 0.5, frame->extent[0] + 1,
                     frame->extent[1] + 1);
    cairo_stroke (cr);
  }
  if (frame->style != TS_FRAME_BARE
      && MIN (frame->cell_size[0], frame->cell_size[1]) < MAX_MARKED_CELL_SIZE)
    draw_marks (pen, frame, picture);
}

void
ts_figure_draw_cells (TsPen *pen, const TsFigure *figure)
{
  draw_picture (pen, figure);
  for (int d = 0; d < 2 && figure->frame->style == TS_FRAME_FULL; d++)
    ts_figure_draw_index_axis (pen, figure, d);
  ts_figure_draw_colour_bar (pen, figure);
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
