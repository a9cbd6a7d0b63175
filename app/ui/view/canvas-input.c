#include "ui/view/canvas-input.h"

#include <math.h>

#define WHEEL_STEP 0.4
#define TOUCHPAD_STEP 0.012
#define CLICK_DISTANCE 4

typedef struct {
  TsViewCanvas *canvas;
  double pointer[2];
  double dragged[2];
  double pinch_scale;
  int64_t anchor[2];
  bool pans, aims, has_moved;
} Input;

/* The cell at a point, or the nearest one. */
static void
find_cell (Input *input, const double point[2], int64_t cell[2])
{
  TsFrame frame;

  cell[0] = cell[1] = 0;
  if (ts_view_canvas_get_frame (input->canvas, &frame))
    ts_frame_find_cell (&frame, point, cell);
}

static const int64_t *
find_index (Input *input, const double point[2], int64_t *index)
{
  return ts_view_canvas_find (input->canvas, point, index) ? index : NULL;
}

static void
on_motion (Input *input, double x, double y)
{
  TsViewModel *model = ts_view_canvas_get_model (input->canvas);
  int64_t index[TS_MAX_RANK];

  input->pointer[0] = x;
  input->pointer[1] = y;
  ts_view_model_set_pointer (model, find_index (input, input->pointer, index));
  gtk_widget_set_cursor_from_name (GTK_WIDGET (input->canvas), input->pans && input->has_moved
                                                                   ? "grabbing"
                                                               : model->pointer.is_set ? "crosshair"
                                                                                       : NULL);
}

/* GTK reports motion again whenever a widget moves, which must not undo a jump or a key press. */
static void
on_reported_motion (Input *input, double x, double y)
{
  if (x != input->pointer[0] || y != input->pointer[1])
    on_motion (input, x, y);
}

static void
on_leave (Input *input)
{
  ts_view_model_set_pointer (ts_view_canvas_get_model (input->canvas), NULL);
}

static gboolean
on_scroll (Input *input, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  bool wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  bool in_list =
      gtk_widget_get_ancestor (GTK_WIDGET (input->canvas), GTK_TYPE_SCROLLED_WINDOW) != NULL;

  /* Among others in a list, the plain wheel is for the list. */
  if (in_list && (state & GDK_CONTROL_MASK) == 0)
    return FALSE;
  if (wheel || state & GDK_CONTROL_MASK)
    ts_view_canvas_zoom (input->canvas, -dy * (wheel ? WHEEL_STEP : TOUCHPAD_STEP), input->pointer);
  else
    ts_view_canvas_pan (input->canvas, -dx, -dy);
  on_motion (input, input->pointer[0], input->pointer[1]);
  return TRUE;
}

static void
on_pinch_begin (Input *input)
{
  input->pinch_scale = 1;
}

static void
on_pinch (Input *input, double scale, GtkGesture *gesture)
{
  double centre[2];

  if (scale > 0 && gtk_gesture_get_bounding_box_center (gesture, &centre[0], &centre[1])) {
    ts_view_canvas_zoom (input->canvas, log2 (scale / input->pinch_scale), centre);
    input->pinch_scale = scale;
  }
}

static void
on_drag_begin (Input *input, double x, double y, GtkGesture *gesture)
{
  TsViewModel *model = ts_view_canvas_get_model (input->canvas);
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));
  bool selects = model->selecting || (state & GDK_SHIFT_MASK) != 0;

  gtk_widget_grab_focus (GTK_WIDGET (input->canvas));
  if (button == GDK_BUTTON_SECONDARY || model->spec.kind->is_histogram) {
    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_DENIED);
    return;
  }
  find_cell (input, (double[]){ x, y }, input->anchor);
  input->pans = button == GDK_BUTTON_MIDDLE || model->spec.kind->is_cloud
                || (model->viewport.zoom > 0 && !selects);
  input->aims = model->spec.kind->has_crosshair && !selects;
  input->has_moved = false;
  input->dragged[0] = input->dragged[1] = 0;
}

static void
on_drag_update (Input *input, double dx, double dy, GtkGestureDrag *gesture)
{
  double x, y;
  int64_t cell[2], index[TS_MAX_RANK];

  input->has_moved |= hypot (dx, dy) > CLICK_DISTANCE;
  if (!input->has_moved || !gtk_gesture_drag_get_start_point (gesture, &x, &y))
    return;
  if (input->pans) {
    ts_view_canvas_pan (input->canvas, dx - input->dragged[0], dy - input->dragged[1]);
    input->dragged[0] = dx;
    input->dragged[1] = dy;
  } else if (input->aims) {
    if (find_index (input, (double[]){ x + dx, y + dy }, index) != NULL)
      ts_view_model_set_cursor (ts_view_canvas_get_model (input->canvas), index);
  } else {
    find_cell (input, (double[]){ x + dx, y + dy }, cell);
    ts_view_model_select_between (ts_view_canvas_get_model (input->canvas), input->anchor, cell);
  }
}

static void
on_drag_end (Input *input, double dx, double dy, GtkGestureDrag *gesture)
{
  TsViewModel *model = ts_view_canvas_get_model (input->canvas);
  int64_t index[TS_MAX_RANK];
  double point[2];

  if (!input->has_moved
      && gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture))
             != GDK_BUTTON_SECONDARY
      && gtk_gesture_drag_get_start_point (gesture, &point[0], &point[1])) {
    ts_view_model_set_region (model, NULL);
    ts_view_model_set_cursor (model, find_index (input, point, index));
  }
  input->pans = false;
}

static bool
get_step (guint key, const TsCells *shown, const TsPlane *plane, int64_t step[2])
{
  step[0] = key == GDK_KEY_Left ? -1 : key == GDK_KEY_Right;
  step[1] = key == GDK_KEY_Up ? -1 : key == GDK_KEY_Down;
  if (key == GDK_KEY_Home || key == GDK_KEY_End)
    step[plane->spec.kind->is_table] =
        (key == GDK_KEY_End ? 1 : -1) * MAX (plane->size[0], plane->size[1]);
  if (plane->spec.kind->is_table && (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down))
    step[1] = (key == GDK_KEY_Page_Down ? 1 : -1) * MAX (shown->count[1] - 2, 1);
  return step[0] != 0 || step[1] != 0;
}

bool
ts_view_handle_cursor_key (TsViewModel *model, guint key, GdkModifierType modifiers,
                           const TsCells *shown, int64_t cell[2])
{
  const TsPlane *plane = &model->plane;
  const TsCells *region = &model->region;
  int64_t step[2], anchor[2] = { shown->start[0], shown->start[1] }, index[TS_MAX_RANK];
  bool extends = (modifiers & GDK_SHIFT_MASK) != 0;

  if (modifiers & GDK_ALT_MASK || !get_step (key, shown, plane, step))
    return false;
  if (model->cursor.is_set || plane->spec.kind->has_crosshair)
    ts_plane_get_cell (plane, model->cursor.is_set ? model->cursor.index : plane->spec.index,
                       anchor);

  for (int d = 0; d < 2; d++) {
    /* The corner that moves is the one away from the cursor. */
    int64_t from = !extends || !ts_view_model_has_region (model) ? anchor[d]
                   : region->start[d] < anchor[d]                ? region->start[d]
                                                  : region->start[d] + region->count[d] - 1;
    int64_t stride =
        modifiers & GDK_CONTROL_MASK && llabs (step[d]) == 1 ? MAX (shown->count[d] / 4, 1) : 1;

    cell[d] = CLAMP (from + (model->cursor.is_set ? step[d] * stride : 0), 0, plane->size[d] - 1);
    if (cell[d] % (plane->tile_size[d] + 1) == plane->tile_size[d])
      cell[d] += step[d] < 0 ? -1 : 1;
  }

  ts_view_model_set_pointer (model, NULL);
  if (extends && model->cursor.is_set) {
    ts_view_model_select_between (model, anchor, cell);
  } else if (ts_plane_get_index (plane, cell, index)) {
    ts_view_model_set_region (model, NULL);
    ts_view_model_set_cursor (model, index);
  }
  return true;
}

/* Among points, the arrows go from row to row. */
static bool
step_through_points (TsViewModel *model, guint key)
{
  const TsPoints *points = model->scene->points;
  int64_t step[2], index[TS_MAX_RANK];

  if (points == NULL || !get_step (key, &(TsCells){ 0 }, &model->plane, step))
    return false;

  int64_t number = ts_points_find_number (
      points, model->array, model->cursor.is_set ? model->cursor.index : model->plane.spec.index);
  int64_t first = number / points->count * points->count;
  number = !model->cursor.is_set || key == GDK_KEY_Home ? first
           : key == GDK_KEY_End                         ? INT64_MAX
                                                        : number + step[0] + step[1];
  ts_points_find_index (points, model->array, CLAMP (number, first, first + points->count - 1),
                        index);
  ts_view_model_set_pointer (model, NULL);
  ts_view_model_set_cursor (model, index);
  return true;
}

static gboolean
on_key (Input *input, guint key, guint code, GdkModifierType modifiers)
{
  TsViewModel *model = ts_view_canvas_get_model (input->canvas);
  int64_t cell[2];
  TsFrame frame;

  if (model->spec.kind->is_cloud)
    return (modifiers & GDK_ALT_MASK) == 0 && step_through_points (model, key);
  if (!ts_view_canvas_get_frame (input->canvas, &frame) || model->spec.kind->is_histogram
      || !ts_view_handle_cursor_key (model, key, modifiers, &frame.cells, cell))
    return FALSE;
  ts_view_canvas_scroll_to (input->canvas, cell);
  return TRUE;
}

void
ts_view_canvas_add_input (TsViewCanvas *self)
{
  Input *input = g_new0 (Input, 1);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkEventController *drag = GTK_EVENT_CONTROLLER (gtk_gesture_drag_new ());
  GtkEventController *pinch = GTK_EVENT_CONTROLLER (gtk_gesture_zoom_new ());
  GtkEventController *controllers[] = { motion, scroll, keys, drag, pinch };

  input->canvas = self;
  g_object_set_data_full (G_OBJECT (self), "input", input, g_free);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (drag), 0);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_reported_motion), input);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), input);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), input);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), input);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), input);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), input);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), input);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), input);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), input);
  for (size_t i = 0; i < G_N_ELEMENTS (controllers); i++)
    gtk_widget_add_controller (GTK_WIDGET (self), controllers[i]);
}
