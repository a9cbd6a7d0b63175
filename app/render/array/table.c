#include "render/array/table.h"

#include "render/array/picture.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

#define PADDING 10
#define FONT_SIZE 13
#define CHARACTER_WIDTH 7.8
#define MAX_CHARACTERS 44
#define N_FIGURES 5
#define FIGURE_HEIGHT 17
#define FOOTER_HEIGHT (N_FIGURES * FIGURE_HEIGHT + 14)
#define MIN_SUMMED_HEIGHT 300

void
ts_table_block_clear (TsTableBlock *block)
{
  ts_plane_release (&block->plane);
  g_clear_pointer (&block->texts, g_ptr_array_unref);
  g_free (block->values);
  *block = (TsTableBlock){ 0 };
}

char *
ts_table_name_column (const TsPlane *plane, int64_t column)
{
  const char *name = ts_plane_get_name (plane, 0, column);

  for (int64_t i = 0; name != NULL && i < column; i++)
    name = g_strcmp0 (name, ts_plane_get_name (plane, 0, i)) != 0 ? name : NULL;
  return name != NULL && *name != '\0' ? g_strdup (name) : g_strdup_printf ("%" PRId64, column);
}

/* NULL if there are none, or no room for them. */
static const TsColumnFigures *
get_figures (const TsPlane *plane, double height)
{
  const TsScene *scene = plane->scene;

  return scene != NULL && height >= MIN_SUMMED_HEIGHT && plane->size[1] > 1
                 && scene->spec.axes[TS_ROLE_COLUMNS] == plane->spec.axes[TS_ROLE_COLUMNS]
             ? scene->columns
             : NULL;
}

/* A table's matrix is all floats, but a column of integers or of truths shows as one. */
static void
use_own_type (const TsPlane *plane, int64_t column, double value, GString *text)
{
  const TsColumnFigures *figures = get_figures (plane, INFINITY);

  if (figures == NULL || figures[column].n_words > 0 || !g_str_has_suffix (text->str, ".0"))
    return;
  if (figures[column].dtype == TS_BOOL)
    g_string_assign (text, value != 0 ? "true" : "false");
  else if (figures[column].dtype == TS_INT64)
    g_string_truncate (text, text->len - strlen (".0"));
}

void
ts_table_block_read (TsTableBlock *block)
{
  const TsCells *cells = &block->cells;
  const TsArray *array = block->plane.array;
  int64_t count = cells->count[0] * cells->count[1], index[TS_MAX_RANK];

  block->texts = g_ptr_array_new_with_free_func (g_free);
  block->values = array->element == TS_ELEMENT_NUMBER ? g_new (double, count) : NULL;
  for (int64_t at = 0; at < count; at++) {
    int64_t cell[2] = { cells->start[0] + at % cells->count[0],
                        cells->start[1] + at / cells->count[0] };
    const char *name = ts_plane_get_name (&block->plane, 0, cell[0]);
    g_autoptr (GString) text = g_string_new (NULL);

    ts_plane_get_index (&block->plane, cell, index);
    ts_append_cell_text (array, index, block->plane.spec.part, 0, text);
    if (block->values != NULL)
      ts_array_read_line (array, index, 0, 1, block->plane.spec.part, &block->values[at]);
    if (block->values != NULL)
      use_own_type (&block->plane, cell[0], block->values[at], text);

    long length = MIN (g_utf8_strlen (text->str, -1), 4 * MAX_CHARACTERS);
    g_ptr_array_add (block->texts,
                     g_strdelimit (g_utf8_substring (text->str, 0, length), "\r\n\t", ' '));
    block->longest = MAX (block->longest,
                          MAX (length, name != NULL ? MIN (g_utf8_strlen (name, -1), 18) + 1 : 0));
  }
}

TsFrame
ts_table_make_frame (const TsPlane *plane, long characters, const double first_cell[2],
                     double width, double height)
{
  double digits = ts_plane_get_name (plane, 1, 0) != NULL
                      ? 16
                      : floor (log10 ((double) MAX (plane->size[1], 10))) + 1;
  bool has_footer = get_figures (plane, height) != NULL;

  digits = has_footer ? MAX (digits, 5) : digits;
  characters = has_footer ? MAX (characters, 8) : characters;

  TsFrame frame = {
    .size = { width, height },
    .origin = { round (digits * CHARACTER_WIDTH) + 2 * PADDING, TS_TABLE_ROW_HEIGHT + 2 },
    .cell_size = { round (CLAMP (characters, 5, MAX_CHARACTERS) * CHARACTER_WIDTH) + 2 * PADDING,
                   TS_TABLE_ROW_HEIGHT },
  };

  for (int d = 0; d < 2; d++) {
    frame.extent[d] =
        MAX (frame.size[d] - frame.origin[d] - (d == 1 && has_footer ? FOOTER_HEIGHT : 0), 1);
    frame.first_cell[d] = first_cell[d];
    frame.cells.start[d] = MIN ((int64_t) frame.first_cell[d], plane->size[d] - 1);
    frame.cells.count[d] = MIN ((int64_t) (frame.extent[d] / frame.cell_size[d]) + 2,
                                plane->size[d] - frame.cells.start[d]);
  }
  return frame;
}

int64_t
ts_table_block_find (const TsTableBlock *block, int64_t x, int64_t y)
{
  x -= block->cells.start[0];
  y -= block->cells.start[1];
  return x >= 0 && y >= 0 && x < block->cells.count[0] && y < block->cells.count[1]
             ? y * block->cells.count[0] + x
             : -1;
}

static void
draw_cells (TsPen *pen, const TsTableBlock *block, const TsFrame *frame)
{
  const TsCells *cells = &frame->cells;
  double width = frame->cell_size[0];

  for (int64_t y = cells->start[1]; y < cells->start[1] + cells->count[1]; y++) {
    double top = ts_frame_to_point (frame, 1, (double) y);

    ts_pen_use_ink (pen, y % 2 == 1 ? 0.035 : 0);
    ts_pen_fill (pen, frame->origin[0], top, frame->extent[0], TS_TABLE_ROW_HEIGHT);
    for (int64_t x = cells->start[0]; x < cells->start[0] + cells->count[0]; x++) {
      int64_t at = ts_table_block_find (block, x, y);
      double left = ts_frame_to_point (frame, 0, (double) x);
      bool is_number = block->values != NULL;
      double value = at >= 0 && is_number ? block->values[at] : 1;

      if (at < 0)
        continue;
      if (!isfinite (value) && !ts_is_absent (value)) {
        ts_pen_use_colour (pen, ts_colormap_get_special (TS_COLORMAP_AUTO, value), 0.28);
        ts_pen_fill (pen, left, top, width, TS_TABLE_ROW_HEIGHT);
      }
      ts_pen_use_ink (pen, 0.85);
      ts_pen_write (pen, block->texts->pdata[at], left + (is_number ? width - PADDING : PADDING),
                    top + TS_TABLE_ROW_HEIGHT / 2.0, is_number, 0.5, width - PADDING);
    }
  }
}

static void
add_rectangle (TsPen *pen, const TsFrame *frame, const TsCells *cells)
{
  cairo_rectangle_t box = ts_frame_enclose (frame, cells, 0);

  cairo_rectangle (pen->cr, box.x + 1, box.y + 1, box.width - 2, box.height - 2);
}

static void
draw_selection (TsPen *pen, const TsTable *table)
{
  if (table->region != NULL) {
    ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 0), 0.2);
    add_rectangle (pen, table->frame, table->region);
    cairo_fill (pen->cr);
  }
  if (table->cursor != NULL) {
    TsCells cursor = { .count = { 1, 1 } };

    ts_plane_get_cell (table->plane, table->cursor, cursor.start);
    ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 0), 1);
    add_rectangle (pen, table->frame, &cursor);
    cairo_set_line_width (pen->cr, 2);
    cairo_stroke (pen->cr);
  }
}

/* A row that has been sorted keeps its number, and the column that sorts has an arrow. */
static char *
dup_heading (const TsPlane *plane, int d, int64_t i)
{
  const char *const *settings =
      plane->scene != NULL ? plane->scene->spec.settings : plane->spec.settings;
  int axis = plane->spec.axes[d == 0 ? TS_ROLE_COLUMNS : TS_ROLE_ROWS];
  const char *name = axis >= 0 ? ts_plane_get_name (plane, d, i) : "";
  g_autofree char *number =
      g_strdup_printf ("%" PRId64, ts_scene_trace_index (plane->scene, axis, i));
  bool sorts = d == 0
               && (g_strcmp0 (settings[TS_SET_SORT], name) == 0
                   || g_strcmp0 (settings[TS_SET_SORT], number) == 0)
               && settings[TS_SET_SORT] != NULL;

  return g_strdelimit (g_strconcat (!sorts                                ? ""
                                    : settings[TS_SET_DESCENDING] != NULL ? "▾ "
                                                                          : "▴ ",
                                    name ?: number, NULL),
                       "\r\n\t", ' ');
}

static char *
dup_figure (const TsPlane *plane, const TsColumnFigures *figures, int64_t column, int row)
{
  const TsColumnFigures *f = &figures[column];
  const double numbers[] = { f->min, f->max, f->mean, f->std };
  char text[TS_NUMBER_TEXT_SIZE];

  if (row == N_FIGURES - 1)
    return g_strdup_printf ("%'" PRId64, f->n_missing);
  if (f->n_words > 0 && row == 2)
    return g_strdup_printf (_ ("%'u distinct"), f->n_words);
  if (f->n_words > 0)
    return g_strdup ((row < 2 && isfinite (numbers[row])
                          ? ts_array_get_word (plane->array, column, (guint) numbers[row])
                          : NULL)
                         ?: "");
  return g_strdup (isnan (numbers[row]) ? "–"
                                        : ts_print_number (text, numbers[row], row < 2 ? 7 : 5));
}

static void
draw_footer (TsPen *pen, const TsPlane *plane, const TsFrame *frame)
{
  const char *names[N_FIGURES] = { _ ("Min"), _ ("Max"), _ ("Mean"), _ ("Std"), _ ("Missing") };
  const TsColumnFigures *figures = get_figures (plane, frame->size[1]);
  double top = frame->origin[1]
               + MIN (frame->extent[1],
                      ((double) plane->size[1] - frame->first_cell[1]) * TS_TABLE_ROW_HEIGHT);
  double width = frame->cell_size[0];

  if (figures == NULL)
    return;
  ts_pen_use_ink (pen, 0.12);
  ts_pen_fill (pen, 0, top, frame->size[0], 1);
  ts_pen_set_font (pen, FONT_SIZE - 2, false);
  for (int row = 0; row < N_FIGURES; row++) {
    double y = top + 4 + (row + 0.5) * FIGURE_HEIGHT;

    ts_pen_use_ink (pen, 0.55);
    ts_pen_write (pen, names[row], frame->origin[0] - PADDING, y, 1, 0.5,
                  frame->origin[0] - PADDING);
    ts_pen_use_ink (pen, 0.7);
    cairo_save (pen->cr);
    cairo_rectangle (pen->cr, frame->origin[0], top, frame->extent[0], FOOTER_HEIGHT);
    cairo_clip (pen->cr);
    for (int64_t x = frame->cells.start[0]; x < frame->cells.start[0] + frame->cells.count[0];
         x++) {
      g_autofree char *text = g_strdelimit (dup_figure (plane, figures, x, row), "\r\n\t", ' ');

      ts_pen_write (pen, text, ts_frame_to_point (frame, 0, (double) x) + width - PADDING, y, 1,
                    0.5, width - PADDING);
    }
    cairo_restore (pen->cr);
  }
}

static void
draw_headings (TsPen *pen, const TsPlane *plane, const TsFrame *frame, int d)
{
  bool is_number = plane->array->element == TS_ELEMENT_NUMBER;

  ts_pen_use_ink (pen, 0.12);
  ts_pen_fill (pen, d == 0 ? 0 : frame->origin[0] - 1, d == 0 ? frame->origin[1] - 1 : 0,
               d == 0 ? frame->size[0] : 1, d == 0 ? 1 : frame->size[1]);
  cairo_save (pen->cr);
  cairo_rectangle (pen->cr, d == 0 ? frame->origin[0] : 0, d == 0 ? 0 : frame->origin[1],
                   frame->size[0], d == 0 ? frame->origin[1] : frame->extent[1]);
  cairo_clip (pen->cr);
  ts_pen_set_font (pen, FONT_SIZE - 1, d == 0);
  ts_pen_use_ink (pen, 0.55);
  for (int64_t i = frame->cells.start[d]; i < frame->cells.start[d] + frame->cells.count[d]; i++) {
    g_autofree char *text = dup_heading (plane, d, i);
    double start = ts_frame_to_point (frame, d, (double) i), width = frame->cell_size[0];

    if (d == 1)
      ts_pen_write (pen, text, frame->origin[0] - PADDING, start + TS_TABLE_ROW_HEIGHT / 2.0, 1,
                    0.5, frame->origin[0] - PADDING);
    else
      ts_pen_write (pen, text, start + (is_number ? width - PADDING : PADDING),
                    frame->origin[1] / 2, is_number, 0.5, width - PADDING);
  }
  cairo_restore (pen->cr);
}

void
ts_table_draw (TsPen *pen, const TsTable *table)
{
  const TsFrame *frame = table->frame;

  draw_headings (pen, table->plane, frame, 0);
  draw_headings (pen, table->plane, frame, 1);
  draw_footer (pen, table->plane, frame);
  cairo_rectangle (pen->cr, frame->origin[0], frame->origin[1], frame->extent[0], frame->extent[1]);
  cairo_clip (pen->cr);
  ts_pen_set_font (pen, FONT_SIZE, false);
  draw_cells (pen, table->block, frame);
  draw_selection (pen, table);
}
