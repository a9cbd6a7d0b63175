#include "ui/view/table-view.h"

#include "ui/view/canvas.h"

#include <inttypes.h>
#include <math.h>

#define ROW_HEIGHT 26
#define PADDING 10
#define FONT_SIZE 13
#define CHARACTER_WIDTH 7.8
#define MAX_CHARACTERS 44
#define WHEEL_CELLS 3

/* Cells that have been read, row by row. */
typedef struct {
  TsPlane plane; /* with a reference to its array */
  TsCells cells;
  GPtrArray *texts;
  double *values; /* NULL for text */
  long longest;
} Block;

struct _TsTableView {
  GtkWidget parent_instance;

  TsViewModel *model;
  GtkWidget *scrollbars[2];
  GtkAdjustment *adjustments[2]; /* in cells */
  TsWorker worker;
  Block block;
  long characters; /* that a column has room for */
  int64_t anchor[2];
  bool is_adjusting;
};

G_DEFINE_FINAL_TYPE (TsTableView, ts_table_view, GTK_TYPE_WIDGET)

static void
clear_block (Block *block)
{
  g_clear_pointer (&block->plane.array, ts_array_unref);
  g_clear_pointer (&block->texts, g_ptr_array_unref);
  g_free (block->values);
  *block = (Block){ 0 };
}

static void
free_block (gpointer block)
{
  clear_block (block);
  g_free (block);
}

static const char *
get_name (const TsPlane *plane, int direction, int64_t position)
{
  int axis = plane->spec.axes[direction == 0 ? TS_ROLE_COLUMNS : TS_ROLE_ROWS];

  return axis >= 0 && axis == ts_array_get_column_axis (plane->array)
             ? ts_array_get_column_name (plane->array, position)
             : NULL;
}

static bool
read_block (gpointer data, const TsMonitor *monitor, GError **error)
{
  Block *block = data;
  const TsCells *cells = &block->cells;
  const TsArray *array = block->plane.array;
  int64_t count = cells->count[0] * cells->count[1], index[TS_MAX_RANK];

  block->texts = g_ptr_array_new_with_free_func (g_free);
  block->values = array->element == TS_ELEMENT_NUMBER ? g_new (double, count) : NULL;
  for (int64_t at = 0; at < count; at++) {
    int64_t cell[2] = { cells->start[0] + at % cells->count[0],
                        cells->start[1] + at / cells->count[0] };
    const char *name = get_name (&block->plane, 0, cell[0]);
    g_autoptr (GString) text = g_string_new (NULL);

    ts_plane_get_index (&block->plane, cell, index);
    ts_append_cell_text (array, index, block->plane.spec.part, 0, text);
    if (block->values != NULL)
      ts_array_read_line (array, index, 0, 1, block->plane.spec.part, &block->values[at]);

    long length = MIN (g_utf8_strlen (text->str, -1), 4 * MAX_CHARACTERS);
    g_ptr_array_add (block->texts,
                     g_strdelimit (g_utf8_substring (text->str, 0, length), "\r\n\t", ' '));
    block->longest =
        MAX (block->longest, MAX (length, name != NULL ? MIN (g_utf8_strlen (name, -1), 18) : 0));
  }
  return true;
}

static bool
is_shown (TsTableView *self)
{
  const TsViewModel *model = self->model;

  return model != NULL && model->array != NULL && model->spec.kind == TS_VIEW_TABLE
         && ts_array_get_numel (model->array) > 0;
}

/* The frame's plot is the part under and beside the headings. */
static TsFrame
get_frame (TsTableView *self)
{
  const TsPlane *plane = &self->model->plane;
  double digits =
      get_name (plane, 1, 0) != NULL ? 16 : floor (log10 ((double) MAX (plane->size[1], 10))) + 1;
  TsFrame frame = {
    .size = { gtk_widget_get_width (GTK_WIDGET (self)), gtk_widget_get_height (GTK_WIDGET (self)) },
    .origin = { round (digits * CHARACTER_WIDTH) + 2 * PADDING, ROW_HEIGHT + 2 },
    .cell_size = { round (CLAMP (self->characters, 5, MAX_CHARACTERS) * CHARACTER_WIDTH)
                       + 2 * PADDING,
                   ROW_HEIGHT },
  };

  for (int d = 0; d < 2; d++) {
    frame.extent[d] = MAX (frame.size[d] - frame.origin[d], 1);
    frame.first_cell[d] = gtk_adjustment_get_value (self->adjustments[d]);
    frame.cells.start[d] = MIN ((int64_t) frame.first_cell[d], plane->size[d] - 1);
    frame.cells.count[d] = MIN ((int64_t) (frame.extent[d] / frame.cell_size[d]) + 2,
                                plane->size[d] - frame.cells.start[d]);
  }
  return frame;
}

static void
on_block_read (gpointer data, gpointer result, const GError *error)
{
  TsTableView *self = data;

  clear_block (&self->block);
  self->block = *(Block *) result;
  *(Block *) result = (Block){ 0 };
  if (self->block.longest > self->characters) {
    self->characters = self->block.longest;
    gtk_widget_queue_allocate (GTK_WIDGET (self));
  }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* It reaches a little beyond what shows, so that scrolling does not uncover blanks. */
static void
request_block (TsTableView *self)
{
  static const TsWork work = { read_block, on_block_read, free_block };

  if (!is_shown (self))
    return;

  Block block = { self->model->plane, get_frame (self).cells };
  for (int d = 0; d < 2; d++) {
    int64_t margin = d == 0 ? 3 : 20;
    int64_t end = MIN (block.cells.start[d] + block.cells.count[d] + margin, block.plane.size[d]);

    block.cells.start[d] = MAX (block.cells.start[d] - margin, 0);
    block.cells.count[d] = end - block.cells.start[d];
  }
  ts_array_ref (block.plane.array);
  ts_worker_queue (&self->worker, &work, self, g_memdup2 (&block, sizeof block));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* The model's viewport holds the place, so that it is saved and linked as a picture's is. */
static void
on_scrolled (TsTableView *self)
{
  TsViewport viewport = { 0 };

  if (self->is_adjusting || !is_shown (self))
    return;
  for (int d = 0; d < 2; d++)
    viewport.centre[d] =
        gtk_adjustment_get_value (self->adjustments[d]) / (double) self->model->plane.size[d];
  ts_view_model_set_viewport (self->model, viewport);
}

static void
adjust (TsTableView *self)
{
  if (!is_shown (self))
    return;

  TsFrame frame = get_frame (self);
  self->is_adjusting = true;
  for (int d = 0; d < 2; d++) {
    double size = (double) self->model->plane.size[d],
           page = MIN (frame.extent[d] / frame.cell_size[d], size);

    gtk_adjustment_configure (self->adjustments[d], self->model->viewport.centre[d] * size, 0, size,
                              1, page, page);
    gtk_widget_set_child_visible (self->scrollbars[d], page < size);
  }
  self->is_adjusting = false;
  request_block (self);
}

static void
scroll_to (TsTableView *self, const int64_t cell[2], int64_t margin)
{
  for (int d = 0; d < 2; d++)
    gtk_adjustment_clamp_page (self->adjustments[d], (double) (cell[d] - d * margin),
                               (double) (cell[d] + 1 + d * margin));
}

static void
on_model_changed (TsTableView *self, TsChange changes)
{
  int64_t cell[2];

  if (changes & TS_CHANGE_LAYOUT) {
    ts_worker_cancel (&self->worker);
    clear_block (&self->block);
    self->characters = 0;
    gtk_widget_queue_allocate (GTK_WIDGET (self));
  }
  if (changes & (TS_CHANGE_DATA | TS_CHANGE_SPEC | TS_CHANGE_VIEWPORT))
    adjust (self);
  if (changes & TS_CHANGE_REVEAL && is_shown (self)) {
    ts_plane_get_cell (&self->model->plane, self->model->cursor.index, cell);
    scroll_to (self, cell, 3);
  }
  if (changes & (TS_CHANGE_SELECTION | TS_CHANGE_FIGURES))
    gtk_widget_queue_draw (GTK_WIDGET (self));
}

static int64_t
find_in_block (const Block *block, int64_t x, int64_t y)
{
  x -= block->cells.start[0];
  y -= block->cells.start[1];
  return x >= 0 && y >= 0 && x < block->cells.count[0] && y < block->cells.count[1]
             ? y * block->cells.count[0] + x
             : -1;
}

const char *
ts_table_view_get_text (TsTableView *self, int64_t row, int64_t column)
{
  int64_t at = find_in_block (&self->block, column, row);

  return at >= 0 ? self->block.texts->pdata[at] : NULL;
}

static void
draw_cells (TsTableView *self, TsPen *pen, const TsFrame *frame)
{
  const TsCells *cells = &frame->cells;
  double width = frame->cell_size[0];

  for (int64_t y = cells->start[1]; y < cells->start[1] + cells->count[1]; y++) {
    double top = ts_frame_to_point (frame, 1, (double) y);

    ts_pen_use_ink (pen, y % 2 == 1 ? 0.035 : 0);
    ts_pen_fill (pen, frame->origin[0], top, frame->extent[0], ROW_HEIGHT);
    for (int64_t x = cells->start[0]; x < cells->start[0] + cells->count[0]; x++) {
      int64_t at = find_in_block (&self->block, x, y);
      double left = ts_frame_to_point (frame, 0, (double) x);
      bool is_number = self->block.values != NULL;
      double value = at >= 0 && is_number ? self->block.values[at] : 1;

      if (at < 0)
        continue;
      if (!isfinite (value)) {
        ts_pen_use_colour (pen,
                           isnan (value) ? TS_NAN_COLOUR
                           : value > 0   ? TS_POSINF_COLOUR
                                         : TS_NEGINF_COLOUR,
                           0.28);
        ts_pen_fill (pen, left, top, width, ROW_HEIGHT);
      }
      ts_pen_use_ink (pen, 0.85);
      ts_pen_write (pen, self->block.texts->pdata[at],
                    left + (is_number ? width - PADDING : PADDING), top + ROW_HEIGHT / 2.0,
                    is_number, 0.5, width - PADDING);
    }
  }
}

static void
add_rectangle (TsPen *pen, const TsFrame *frame, const TsCells *cells)
{
  double from[2], to[2];

  for (int d = 0; d < 2; d++) {
    from[d] = round (
        CLAMP (ts_frame_to_point (frame, d, (double) cells->start[d]), -9, frame->size[d] + 9));
    to[d] =
        round (CLAMP (ts_frame_to_point (frame, d, (double) (cells->start[d] + cells->count[d])),
                      -9, frame->size[d] + 9));
  }
  cairo_rectangle (pen->cr, from[0] + 1, from[1] + 1, to[0] - from[0] - 2, to[1] - from[1] - 2);
}

static void
draw_selection (TsTableView *self, TsPen *pen, const TsFrame *frame)
{
  TsCells cursor = { .count = { 1, 1 } };

  if (ts_view_model_has_region (self->model)) {
    ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 0), 0.2);
    add_rectangle (pen, frame, &self->model->region);
    cairo_fill (pen->cr);
  }
  if (self->model->cursor.is_set) {
    ts_plane_get_cell (&self->model->plane, self->model->cursor.index, cursor.start);
    ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 0), 1);
    add_rectangle (pen, frame, &cursor);
    cairo_set_line_width (pen->cr, 2);
    cairo_stroke (pen->cr);
  }
}

static void
draw_headings (TsTableView *self, TsPen *pen, const TsFrame *frame, int d)
{
  const TsPlane *plane = &self->model->plane;
  bool is_number = plane->array->element == TS_ELEMENT_NUMBER;

  ts_pen_use_ink (pen, 0.12);
  ts_pen_fill (pen, d == 0 ? 0 : frame->origin[0] - 1, d == 0 ? frame->origin[1] - 1 : 0,
               d == 0 ? frame->size[0] : 1, d == 0 ? 1 : frame->size[1]);
  cairo_save (pen->cr);
  cairo_rectangle (pen->cr, d == 0 ? frame->origin[0] : 0, d == 0 ? 0 : frame->origin[1],
                   frame->size[0], frame->size[1]);
  cairo_clip (pen->cr);
  ts_pen_set_font (pen, FONT_SIZE - 1, d == 0);
  ts_pen_use_ink (pen, 0.55);
  for (int64_t i = frame->cells.start[d]; i < frame->cells.start[d] + frame->cells.count[d]; i++) {
    const char *name = get_name (plane, d, i);
    g_autofree char *text = name != NULL ? g_strdelimit (g_strdup (name), "\r\n\t", ' ')
                                         : g_strdup_printf ("%" PRId64, i);
    double start = ts_frame_to_point (frame, d, (double) i), width = frame->cell_size[0];

    if (d == 1)
      ts_pen_write (pen, text, frame->origin[0] - PADDING, start + ROW_HEIGHT / 2.0, 1, 0.5,
                    frame->origin[0] - PADDING);
    else if (plane->spec.axes[TS_ROLE_COLUMNS] >= 0)
      ts_pen_write (pen, text, start + (is_number ? width - PADDING : PADDING),
                    frame->origin[1] / 2, is_number, 0.5, width - PADDING);
  }
  cairo_restore (pen->cr);
}

static void
draw_table (TsTableView *self, cairo_t *cr, const TsFrame *frame)
{
  PangoContext *context = gtk_widget_get_pango_context (GTK_WIDGET (self));
  g_auto (TsPen) pen = ts_pen_make (
      cr, pango_font_description_get_family (pango_context_get_font_description (context)),
      adw_style_manager_get_dark (adw_style_manager_get_default ()));

  draw_headings (self, &pen, frame, 0);
  draw_headings (self, &pen, frame, 1);
  cairo_rectangle (cr, frame->origin[0], frame->origin[1], frame->extent[0], frame->extent[1]);
  cairo_clip (cr);
  ts_pen_set_font (&pen, FONT_SIZE, false);
  draw_cells (self, &pen, frame);
  draw_selection (self, &pen, frame);
}

static void
ts_table_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  TsTableView *self = TS_TABLE_VIEW (widget);

  if (!is_shown (self))
    return;

  TsFrame frame = get_frame (self);
  cairo_t *cr = gtk_snapshot_append_cairo (
      snapshot, &GRAPHENE_RECT_INIT (0, 0, frame.size[0], frame.size[1]));

  draw_table (self, cr, &frame);
  cairo_destroy (cr);
  GTK_WIDGET_CLASS (ts_table_view_parent_class)->snapshot (widget, snapshot);
}

static void
ts_table_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  TsTableView *self = TS_TABLE_VIEW (widget);

  adjust (self);
  for (int d = 0; d < 2; d++) {
    GtkRequisition least;

    gtk_widget_get_preferred_size (self->scrollbars[d], &least, NULL);

    GtkAllocation across = { 0, height - least.height, MAX (width, least.width), least.height };
    GtkAllocation down = { width - least.width, ROW_HEIGHT, least.width,
                           MAX (height - ROW_HEIGHT, least.height) };
    gtk_widget_size_allocate (self->scrollbars[d], d == 0 ? &across : &down, -1);
  }
}

/* The index at a point, or NULL if no cell is there. */
static const int64_t *
locate (TsTableView *self, double x, double y, int64_t cell[2], int64_t *index)
{
  cell[0] = cell[1] = 0;
  if (!is_shown (self))
    return NULL;

  TsFrame frame = get_frame (self);
  cell[0] = (int64_t) floor (ts_frame_to_cell (&frame, 0, x));
  cell[1] = (int64_t) floor (ts_frame_to_cell (&frame, 1, y));
  return x >= frame.origin[0] && y >= frame.origin[1]
                 && ts_plane_get_index (&self->model->plane, cell, index)
             ? index
             : NULL;
}

static void
on_motion (TsTableView *self, double x, double y)
{
  int64_t cell[2], index[TS_MAX_RANK];

  ts_view_model_set_pointer (self->model, locate (self, x, y, cell, index));
}

static void
on_leave (TsTableView *self)
{
  ts_view_model_set_pointer (self->model, NULL);
}

static void
on_drag_begin (TsTableView *self, double x, double y, GtkGesture *gesture)
{
  int64_t index[TS_MAX_RANK];

  if (gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT) != GTK_WIDGET (self)) {
    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_DENIED);
    return;
  }
  gtk_widget_grab_focus (GTK_WIDGET (self));
  ts_view_model_set_region (self->model, NULL);
  ts_view_model_set_cursor (self->model, locate (self, x, y, self->anchor, index));
}

static void
on_drag_update (TsTableView *self, double dx, double dy, GtkGestureDrag *gesture)
{
  int64_t cell[2], index[TS_MAX_RANK];
  double x, y;

  if (!self->model->cursor.is_set || hypot (dx, dy) < 4
      || !gtk_gesture_drag_get_start_point (gesture, &x, &y))
    return;
  locate (self, x + dx, y + dy, cell, index);
  ts_view_model_select_between (self->model, self->anchor, cell);
  scroll_to (self, cell, 0);
}

static gboolean
on_scroll (TsTableView *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  bool sideways = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller))
                  & GDK_SHIFT_MASK;
  bool wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  double deltas[2] = { sideways ? dy : dx, sideways ? dx : dy };

  for (int d = 0; is_shown (self) && d < 2; d++)
    gtk_adjustment_set_value (self->adjustments[d],
                              gtk_adjustment_get_value (self->adjustments[d])
                                  + deltas[d]
                                        * (!wheel   ? 2 / get_frame (self).cell_size[d]
                                           : d == 0 ? 1
                                                    : WHEEL_CELLS));
  return TRUE;
}

static gboolean
on_key (TsTableView *self, guint key, guint code, GdkModifierType modifiers)
{
  int64_t cell[2];

  if (!is_shown (self))
    return FALSE;

  TsFrame frame = get_frame (self);
  if (!ts_view_handle_cursor_key (self->model, key, modifiers, &frame.cells, cell))
    return FALSE;
  scroll_to (self, cell, 0);
  return TRUE;
}

void
ts_table_view_set_model (TsTableView *self, TsViewModel *model)
{
  self->model = g_object_ref (model);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
}

static void
ts_table_view_dispose (GObject *object)
{
  TsTableView *self = TS_TABLE_VIEW (object);

  ts_worker_cancel (&self->worker);
  clear_block (&self->block);
  g_clear_object (&self->model);
  for (int d = 0; d < 2; d++)
    g_clear_pointer (&self->scrollbars[d], gtk_widget_unparent);
  G_OBJECT_CLASS (ts_table_view_parent_class)->dispose (object);
}

static void
ts_table_view_class_init (TsTableViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_table_view_dispose;
  widget_class->snapshot = ts_table_view_snapshot;
  widget_class->size_allocate = ts_table_view_size_allocate;
  gtk_widget_class_set_css_name (widget_class, "tensortable");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GRID);
}

static void
ts_table_view_init (TsTableView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkEventController *drag = GTK_EVENT_CONTROLLER (gtk_gesture_drag_new ());
  GtkEventController *controllers[] = { motion, scroll, keys, drag };

  for (int d = 0; d < 2; d++) {
    self->adjustments[d] = gtk_adjustment_new (0, 0, 0, 1, 1, 0);
    self->scrollbars[d] = gtk_scrollbar_new (
        d == 0 ? GTK_ORIENTATION_HORIZONTAL : GTK_ORIENTATION_VERTICAL, self->adjustments[d]);
    gtk_widget_add_css_class (self->scrollbars[d], "overlay-indicator");
    gtk_widget_set_parent (self->scrollbars[d], widget);
    g_signal_connect_object (self->adjustments[d], "value-changed", G_CALLBACK (on_scrolled), self,
                             G_CONNECT_SWAPPED);
  }
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  for (size_t i = 0; i < G_N_ELEMENTS (controllers); i++)
    gtk_widget_add_controller (widget, controllers[i]);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}
