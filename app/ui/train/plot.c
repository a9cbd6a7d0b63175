#include "ui/train/plot.h"

#define SHORTEST_DRAG 6
#define FEWEST_STEPS 4

struct _TsPlot {
  GtkDrawingArea parent_instance;
  TsChart *shared;
  TsPlotFunc draw;
  gpointer data;
  TsChartFrame frame; /* as last drawn */
  double pointer, drag_start, drag_length;
};

G_DEFINE_FINAL_TYPE (TsPlot, ts_plot, GTK_TYPE_DRAWING_AREA)

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer unused)
{
  TsPlot *self = TS_PLOT (area);

  self->frame = self->draw (self, cr, width, height, self->data);
  if (fabs (self->drag_length) >= SHORTEST_DRAG) {
    cairo_set_source_rgba (cr, 0.21, 0.52, 0.89, 0.2);
    cairo_rectangle (cr, self->drag_start, self->frame.box.y, self->drag_length,
                     self->frame.box.height);
    cairo_fill (cr);
  }
}

static double
get_step_at (TsPlot *self, double x)
{
  const TsChartFrame *frame = &self->frame;

  return frame->box.width > 0 ? CLAMP (ts_chart_frame_to_step (frame, x), frame->first, frame->last)
                              : 0;
}

static void
show_stretch (TsPlot *self, double first, double last)
{
  double length = CLAMP (last - first, FEWEST_STEPS, 1e15);

  self->shared->first = MAX (0, (first + last - length) / 2);
  self->shared->last = self->shared->first + length;
  g_signal_emit_by_name (self, "view-changed");
}

static void
zoom (TsPlot *self, double step, double factor)
{
  show_stretch (self, step - (step - self->frame.first) * factor,
                step + (self->frame.last - step) * factor);
}

static void
on_motion (TsPlot *self, double x, double y)
{
  const cairo_rectangle_t *box = &self->frame.box;
  double hover = x >= box->x - 4 && y >= box->y - 6 ? MAX (1, round (get_step_at (self, x))) : 0;

  self->pointer = x;
  if (hover != self->shared->hover) {
    self->shared->hover = hover;
    g_signal_emit_by_name (self, "view-changed");
  }
}

static void
on_leave (TsPlot *self)
{
  on_motion (self, -1, -1);
}

static void
on_drag_begin (TsPlot *self, double x, double y)
{
  self->drag_start = x;
  self->drag_length = 0;
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_drag_update (TsPlot *self, double dx, double dy)
{
  self->drag_length = dx;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_drag_end (TsPlot *self, double dx, double dy)
{
  double from = get_step_at (self, self->drag_start),
         to = get_step_at (self, self->drag_start + dx);

  self->drag_length = 0;
  if (fabs (dx) >= SHORTEST_DRAG)
    show_stretch (self, MIN (from, to), MAX (from, to));
  else if (self->shared->hover > 0)
    g_signal_emit_by_name (self, "picked", round (from));
}

static gboolean
on_scroll (TsPlot *self, double dx, double dy, GtkEventController *controller)
{
  GdkModifierType held = gtk_event_controller_get_current_event_state (controller);
  double shift = (held & GDK_SHIFT_MASK ? dy : dx) * (self->frame.last - self->frame.first) / 10;

  if (held & GDK_CONTROL_MASK)
    zoom (self, get_step_at (self, self->pointer), pow (1.25, CLAMP (dy, -4, 4)));
  else if (shift != 0 && self->shared->first < self->shared->last)
    show_stretch (self, self->frame.first + shift, self->frame.last + shift);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static gboolean
on_key (TsPlot *self, guint key, guint code, GdkModifierType held)
{
  double cursor = self->shared->cursor > 0 ? self->shared->cursor : self->frame.last;
  double stride = held & GDK_SHIFT_MASK ? ceil ((self->frame.last - self->frame.first) / 20) : 1;

  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    g_signal_emit_by_name (self, "picked", cursor + (key == GDK_KEY_Left ? -stride : stride));
  else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_minus)
    zoom (self, CLAMP (cursor, self->frame.first, self->frame.last),
          key == GDK_KEY_minus ? 2 : 0.5);
  else if (key == GDK_KEY_0)
    gtk_widget_activate_action (GTK_WIDGET (self), "win.train-zoom-fit", NULL);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

void
ts_plot_set_up (TsPlot *self, TsChart *shared, TsPlotFunc func, gpointer data)
{
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *drag = GTK_EVENT_CONTROLLER (gtk_gesture_drag_new ());
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->shared = shared;
  self->draw = func;
  self->data = data;
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);

  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);
  gtk_widget_add_controller (GTK_WIDGET (self), drag);
  gtk_widget_add_controller (GTK_WIDGET (self), scroll);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}

static void
ts_plot_class_init (TsPlotClass *klass)
{
  g_signal_new ("view-changed", TS_TYPE_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
  g_signal_new ("picked", TS_TYPE_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_DOUBLE);
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ts_plot_init (TsPlot *self)
{
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "card");
  gtk_widget_add_css_class (GTK_WIDGET (self), "plot");
}
