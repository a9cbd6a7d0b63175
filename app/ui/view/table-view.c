#include "ui/view/table-view.h"

#include "render/array/table.h"
#include "ui/view/canvas-input.h"

#include <math.h>

#define WHEEL_CELLS 3

struct _TsTableView {
  GtkWidget parent_instance;

  TsViewModel *model;
  GtkWidget *scrollbars[2];
  GtkAdjustment *adjustments[2]; /* in cells */
  TsWorker worker;
  TsTableBlock block;
  long characters; /* that a column has room for */
  int64_t anchor[2];
  bool is_adjusting;
};

G_DEFINE_FINAL_TYPE (TsTableView, ts_table_view, GTK_TYPE_WIDGET)

static void
free_block (gpointer block)
{
  ts_table_block_clear (block);
  g_free (block);
}

static bool
read_block (gpointer block, const TsMonitor *monitor, GError **error)
{
  ts_table_block_read (block);
  return true;
}

static bool
is_shown (TsTableView *self)
{
  const TsViewModel *model = self->model;

  return model != NULL && model->array != NULL && model->spec.kind->is_table
         && ts_array_get_numel (model->array) > 0;
}

static TsFrame
get_frame (TsTableView *self)
{
  double first_cell[2] = { gtk_adjustment_get_value (self->adjustments[0]),
                           gtk_adjustment_get_value (self->adjustments[1]) };

  return ts_table_make_frame (&self->model->plane, self->characters, first_cell,
                              gtk_widget_get_width (GTK_WIDGET (self)),
                              gtk_widget_get_height (GTK_WIDGET (self)));
}

static void
on_block_read (gpointer data, gpointer result, const GError *error)
{
  TsTableView *self = data;

  if (!ts_view_model_verify (self->model))
    return;
  ts_table_block_clear (&self->block);
  self->block = *(TsTableBlock *) result;
  *(TsTableBlock *) result = (TsTableBlock){ 0 };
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
  static const TsJobKind work = { read_block, on_block_read, free_block };

  if (!is_shown (self))
    return;

  TsTableBlock block = { self->model->plane, get_frame (self).cells };
  for (int d = 0; d < 2; d++) {
    int64_t margin = d == 0 ? 3 : 20;
    int64_t end = MIN (block.cells.start[d] + block.cells.count[d] + margin, block.plane.size[d]);

    block.cells.start[d] = MAX (block.cells.start[d] - margin, 0);
    block.cells.count[d] = end - block.cells.start[d];
  }
  ts_plane_hold (&block.plane);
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
    ts_table_block_clear (&self->block);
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

const char *
ts_table_view_get_text (TsTableView *self, int64_t row, int64_t column)
{
  int64_t at = ts_table_block_find (&self->block, column, row);

  return at >= 0 ? self->block.texts->pdata[at] : NULL;
}

static void
draw_table (TsTableView *self, cairo_t *cr, const TsFrame *frame)
{
  PangoContext *context = gtk_widget_get_pango_context (GTK_WIDGET (self));
  TsViewModel *model = self->model;
  g_auto (TsPen) pen = ts_pen_make (
      cr, pango_font_description_get_family (pango_context_get_font_description (context)),
      adw_style_manager_get_dark (adw_style_manager_get_default ()));

  ts_table_draw (&pen, &(TsTable){ &model->plane, frame, &self->block,
                                   ts_view_model_has_region (model) ? &model->region : NULL,
                                   model->cursor.is_set ? model->cursor.index : NULL });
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
    GtkAllocation down = { width - least.width, TS_TABLE_ROW_HEIGHT, least.width,
                           MAX (height - TS_TABLE_ROW_HEIGHT, least.height) };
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
  return x >= frame.origin[0] && y >= frame.origin[1] && y < frame.origin[1] + frame.extent[1]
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

  const int64_t *found = locate (self, x, y, self->anchor, index);
  if (is_shown (self) && y < get_frame (self).origin[1] && x >= get_frame (self).origin[0])
    gtk_widget_activate_action (GTK_WIDGET (self), "view.sort-by", "x", self->anchor[0]);
  ts_view_model_set_region (self->model, NULL);
  ts_view_model_set_cursor (self->model, found);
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
  ts_table_block_clear (&self->block);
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
