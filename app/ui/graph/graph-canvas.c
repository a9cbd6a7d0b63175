#include "ui/graph/graph-canvas.h"

#include <math.h>

#define READABLE_ZOOM 0.8
#define MOST_ZOOM 4
#define CLICK_SLACK 4
#define MARGIN 40
#define LEGEND_ROOM (TS_GRAPH_LEGEND_HEIGHT + 8)

struct _TsGraphCanvas {
  GtkDrawingArea parent_instance;
  const TsGraphLook *look;
  TsDiagram *diagram;

  double zoom, centre[2]; /* the point of the diagram in the middle */
  bool is_placed;         /* by the user; until then it follows the size */
  int wanted;             /* the vertex to reveal when it next draws, or -1 */
  double pointer[2], drag_centre[2], pinch_zoom;
};

G_DEFINE_FINAL_TYPE (TsGraphCanvas, ts_graph_canvas, GTK_TYPE_DRAWING_AREA)

static double
get_size (TsGraphCanvas *self, int axis)
{
  return MAX (1, gtk_widget_get_size (GTK_WIDGET (self), axis));
}

static double
get_extent (TsGraphCanvas *self, int axis)
{
  return axis ? self->diagram->height + LEGEND_ROOM : self->diagram->width;
}

static double
to_diagram (TsGraphCanvas *self, int axis, double point)
{
  return self->centre[axis] + (point - get_size (self, axis) / 2) / self->zoom;
}

static double
get_fitting_zoom (TsGraphCanvas *self)
{
  return MIN (1, MIN (get_size (self, 0) / get_extent (self, 0),
                      get_size (self, 1) / get_extent (self, 1)));
}

/* The diagram is centred where it fits, and otherwise stays against the edges. */
static void
hold_in_view (TsGraphCanvas *self)
{
  for (int axis = 0; axis < 2; axis++) {
    double half = get_size (self, axis) / 2 / self->zoom, extent = get_extent (self, axis);
    double slack = MARGIN / self->zoom;

    self->centre[axis] = extent <= 2 * half + 1
                             ? extent / 2
                             : CLAMP (self->centre[axis], half - slack, extent - half + slack);
  }
}

static void
bring_into_view (TsGraphCanvas *self, int vertex)
{
  const cairo_rectangle_t *area =
      &ts_diagram_get_box (self->diagram, self->diagram->box_of_vertex[vertex])->area;
  double middle[2] = { area->x + area->width / 2, area->y + area->height / 2 };
  double halves[2] = { area->width / 2, area->height / 2 };

  self->zoom = MAX (self->zoom, READABLE_ZOOM);
  for (int axis = 0; axis < 2; axis++) {
    double reach = MAX (0, (get_size (self, axis) / 2 - (axis ? 2 : 0.3) * MARGIN) / self->zoom
                               - halves[axis]);
    self->centre[axis] = CLAMP (self->centre[axis], middle[axis] - reach, middle[axis] + reach);
  }
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer unused)
{
  TsGraphCanvas *self = TS_GRAPH_CANVAS (area);

  if (!self->diagram)
    return;
  if (!self->is_placed)
    self->zoom = MAX (get_fitting_zoom (self), READABLE_ZOOM);
  if (self->wanted >= 0 && self->wanted < self->diagram->trace->n_vertices)
    bring_into_view (self, self->wanted);
  self->wanted = -1;
  hold_in_view (self);

  cairo_save (cr);
  cairo_translate (cr, round (width / 2.0 - self->centre[0] * self->zoom),
                   round (height / 2.0 - self->centre[1] * self->zoom));
  cairo_scale (cr, self->zoom, self->zoom);
  ts_diagram_draw (cr, self->diagram, self->look);
  cairo_restore (cr);
  cairo_translate (cr, 8, height - TS_GRAPH_LEGEND_HEIGHT - 8);
  ts_diagram_draw_legend (cr, self->diagram, self->look);
}

void
ts_graph_canvas_set_diagram (TsGraphCanvas *self, TsDiagram *diagram)
{
  if (diagram
      && (!self->diagram || diagram->trace->n_vertices != self->diagram->trace->n_vertices)) {
    self->is_placed = false;
    self->centre[0] = diagram->width / 2;
    self->centre[1] = 0;
  }
  g_clear_pointer (&self->diagram, ts_diagram_unref);
  self->diagram = diagram ? ts_diagram_ref (diagram) : NULL;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
ts_graph_canvas_reveal (TsGraphCanvas *self, int vertex)
{
  self->wanted = vertex;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
zoom_at (TsGraphCanvas *self, double zoom, const double point[2])
{
  if (!self->diagram)
    return;

  double under[2] = { to_diagram (self, 0, point[0]), to_diagram (self, 1, point[1]) };
  self->is_placed = true;
  self->zoom = CLAMP (zoom, get_fitting_zoom (self), MOST_ZOOM);
  for (int axis = 0; axis < 2; axis++)
    self->centre[axis] += under[axis] - to_diagram (self, axis, point[axis]);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
ts_graph_canvas_zoom (TsGraphCanvas *self, double factor)
{
  zoom_at (self, self->zoom * factor, (double[]){ get_size (self, 0) / 2, get_size (self, 1) / 2 });
}

static int
find_box (TsGraphCanvas *self, double x, double y)
{
  return self->diagram
             ? ts_diagram_find_box (self->diagram, to_diagram (self, 0, x), to_diagram (self, 1, y))
             : -1;
}

static void
pick (TsGraphCanvas *self, int box)
{
  g_signal_emit_by_name (self, "picked", ts_diagram_get_box (self->diagram, box)->vertex);
}

static void
fold (TsGraphCanvas *self, const char *call)
{
  g_autofree char *copy = g_strdup (call);

  if (copy && *copy)
    g_signal_emit_by_name (self, "fold", copy);
}

static void
on_pressed (TsGraphCanvas *self, int n_presses, double x, double y, GtkGestureSingle *click)
{
  int box = find_box (self, x, y);
  bool wants_menu = gtk_gesture_single_get_current_button (click) == GDK_BUTTON_SECONDARY;

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (box >= 0 && n_presses == 2 && ts_diagram_get_box (self->diagram, box)->folded)
    fold (self, ts_diagram_get_box (self->diagram, box)->call);
  else if (box >= 0)
    pick (self, box);
  else if (self->diagram && !wants_menu && n_presses == 1)
    fold (self,
          ts_diagram_find_frame (self->diagram, to_diagram (self, 0, x), to_diagram (self, 1, y)));
  if (wants_menu && box >= 0)
    g_signal_emit_by_name (self, "menu", x, y);
}

static void
on_drag_begin (TsGraphCanvas *self)
{
  memcpy (self->drag_centre, self->centre, sizeof self->centre);
}

static void
on_drag_update (TsGraphCanvas *self, double dx, double dy)
{
  if (hypot (dx, dy) < CLICK_SLACK)
    return;
  self->centre[0] = self->drag_centre[0] - dx / self->zoom;
  self->centre[1] = self->drag_centre[1] - dy / self->zoom;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_motion (TsGraphCanvas *self, double x, double y)
{
  self->pointer[0] = x;
  self->pointer[1] = y;
}

static gboolean
on_scroll (TsGraphCanvas *self, double dx, double dy, GtkEventControllerScroll *scroll)
{
  GdkModifierType held =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (scroll));
  double pixels = gtk_event_controller_scroll_get_unit (scroll) == GDK_SCROLL_UNIT_WHEEL ? 60 : 1.5;

  if (held & GDK_CONTROL_MASK) {
    zoom_at (self, self->zoom * pow (1.2, -dy * pixels / 60), self->pointer);
  } else {
    self->centre[0] += (held & GDK_SHIFT_MASK ? dy : dx) * pixels / self->zoom;
    self->centre[1] += (held & GDK_SHIFT_MASK ? dx : dy) * pixels / self->zoom;
    gtk_widget_queue_draw (GTK_WIDGET (self));
  }
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (TsGraphCanvas *self)
{
  self->pinch_zoom = self->zoom;
}

static void
on_pinch (TsGraphCanvas *self, double scale)
{
  zoom_at (self, self->pinch_zoom * scale, self->pointer);
}

static int
find_next_box (TsGraphCanvas *self, int box, guint key)
{
  int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left),
      dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);

  if (key == GDK_KEY_Home || key == GDK_KEY_End)
    return key == GDK_KEY_Home ? 0 : (int) self->diagram->boxes->len - 1;
  return dx || dy ? ts_diagram_find_neighbour (self->diagram, box, dx, dy) : -1;
}

static gboolean
on_key (TsGraphCanvas *self, guint key, guint code, GdkModifierType held)
{
  if (!self->diagram || held & GDK_ALT_MASK)
    return GDK_EVENT_PROPAGATE;

  int box = self->diagram->box_of_vertex[MAX (0, self->look->selected)],
      next = find_next_box (self, box, key);
  if (next >= 0) {
    ts_graph_canvas_reveal (self, ts_diagram_get_box (self->diagram, next)->vertex);
    pick (self, next);
  } else if (key == GDK_KEY_Return || key == GDK_KEY_space) {
    fold (self, ts_diagram_get_box (self->diagram, box)->call);
  } else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_minus
             || key == GDK_KEY_0) {
    ts_graph_canvas_zoom (self, key == GDK_KEY_0 ? 0 : key == GDK_KEY_minus ? 0.8 : 1.25);
  } else if (key == GDK_KEY_b && !(held & GDK_CONTROL_MASK)) {
    gtk_widget_activate_action (GTK_WIDGET (self), "win.graph-breakpoint", NULL);
  } else if (key == GDK_KEY_slash) {
    gtk_widget_activate_action (GTK_WIDGET (self), "win.graph-search", "s", "");
  } else if (key == GDK_KEY_Menu) {
    g_signal_emit_by_name (self, "menu", get_size (self, 0) / 2, get_size (self, 1) / 2);
  } else {
    return GDK_EVENT_PROPAGATE;
  }
  return GDK_EVENT_STOP;
}

static void
connect_to (TsGraphCanvas *self, gpointer controller, const char *signal, GCallback handler)
{
  g_signal_connect_swapped (controller, signal, handler, self);
  if (!gtk_event_controller_get_widget (controller))
    gtk_widget_add_controller (GTK_WIDGET (self), controller);
}

void
ts_graph_canvas_set_up (TsGraphCanvas *self, const TsGraphLook *look)
{
  GtkGesture *click = gtk_gesture_click_new (), *drag = gtk_gesture_drag_new (),
             *pinch = gtk_gesture_zoom_new ();

  self->look = look;
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), 0);
  connect_to (self, click, "pressed", G_CALLBACK (on_pressed));
  connect_to (self, drag, "drag-begin", G_CALLBACK (on_drag_begin));
  connect_to (self, drag, "drag-update", G_CALLBACK (on_drag_update));
  connect_to (self, pinch, "begin", G_CALLBACK (on_pinch_begin));
  connect_to (self, pinch, "scale-changed", G_CALLBACK (on_pinch));
  connect_to (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  connect_to (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
              "scroll", G_CALLBACK (on_scroll));
  connect_to (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
}

static void
ts_graph_canvas_dispose (GObject *object)
{
  g_clear_pointer (&TS_GRAPH_CANVAS (object)->diagram, ts_diagram_unref);
  G_OBJECT_CLASS (ts_graph_canvas_parent_class)->dispose (object);
}

static void
ts_graph_canvas_class_init (TsGraphCanvasClass *klass)
{
  GType type = TS_TYPE_GRAPH_CANVAS;

  G_OBJECT_CLASS (klass)->dispose = ts_graph_canvas_dispose;
  g_signal_new ("picked", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT);
  g_signal_new ("fold", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
  g_signal_new ("menu", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_DOUBLE,
                G_TYPE_DOUBLE);
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ts_graph_canvas_init (TsGraphCanvas *self)
{
  self->zoom = 1;
  self->wanted = -1;
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "graph-canvas");
}
