#include "ui/view/range-histogram.h"

#include <math.h>

#define INSET 7
#define STRIP_HEIGHT 8
#define LABEL_HEIGHT 20
#define HANDLE_RADIUS 6

struct _TsRangeHistogram {
  GtkWidget parent_instance;

  TsViewModel *model;
  int dragged_end;
};

G_DEFINE_FINAL_TYPE (TsRangeHistogram, ts_range_histogram, GTK_TYPE_WIDGET)

static bool
is_ready (TsRangeHistogram *self)
{
  return self->model != NULL && self->model->slice.is_set && self->model->histogram.n_bins > 0;
}

static double
get_span (TsRangeHistogram *self)
{
  return MAX (gtk_widget_get_width (GTK_WIDGET (self)) - 2 * INSET, 1);
}

static double
get_handle (TsRangeHistogram *self, int end)
{
  const TsValueScale *range = &self->model->colouring.scale;
  double place =
      ts_value_scale_place (&self->model->histogram.scale, end == 0 ? range->low : range->high);

  return INSET + CLAMP (place, 0, 1) * get_span (self);
}

/* Heights go by the square root, so that the tails show beside the peak. */
static void
draw_bars (TsRangeHistogram *self, TsPen *pen, double bottom)
{
  const TsViewHistogram *histogram = &self->model->histogram;
  double width = get_span (self) / histogram->n_bins;
  int64_t most = 1;

  for (int i = 0; i < histogram->n_bins; i++)
    most = MAX (most, histogram->counts[i]);
  for (int i = 0; i < histogram->n_bins; i++) {
    double height = MAX (sqrt ((double) histogram->counts[i] / most) * (bottom - 2), 2);
    double middle = INSET + (i + 0.5) * width;

    ts_pen_use_ink (pen,
                    middle >= get_handle (self, 0) && middle <= get_handle (self, 1) ? 0.45 : 0.15);
    if (histogram->counts[i] > 0)
      ts_pen_fill (pen, INSET + i * width, bottom - height, width - (width > 5), height);
  }
}

static void
draw (TsRangeHistogram *self, cairo_t *cr, double height)
{
  PangoContext *context = gtk_widget_get_pango_context (GTK_WIDGET (self));
  g_auto (TsPen) pen = ts_pen_make (
      cr, pango_font_description_get_family (pango_context_get_font_description (context)),
      adw_style_manager_get_dark (adw_style_manager_get_default ()));
  const TsValueScale *scale = &self->model->histogram.scale;
  cairo_rectangle_t strip = { INSET, height - LABEL_HEIGHT - STRIP_HEIGHT, get_span (self),
                              STRIP_HEIGHT };
  char text[TS_NUMBER_TEXT_SIZE];

  draw_bars (self, &pen, strip.y - 2);
  if (ts_view_kind_has_colours (self->model->spec.kind)) {
    ts_draw_colour_strip (cr, &self->model->colouring, scale, &strip, false);
  } else {
    ts_pen_use_ink (&pen, 0.15);
    ts_pen_fill (&pen, strip.x, strip.y + 2, strip.width, 4);
  }
  ts_pen_use_ink (&pen, 0.55);
  ts_pen_write (&pen, ts_print_number (text, self->model->counted_scale.low, 3), 0, height, 0, 1,
                0);
  ts_pen_write (&pen, ts_print_number (text, self->model->counted_scale.high, 3),
                strip.width + 2 * INSET, height, 1, 1, 0);

  for (int end = 0; end < 2; end++) {
    cairo_arc (cr, get_handle (self, end), strip.y + STRIP_HEIGHT / 2.0, HANDLE_RADIUS, 0,
               2 * G_PI);
    ts_pen_use_colour (&pen, 0xFFFFFF, 1);
    cairo_fill_preserve (cr);
    ts_pen_use_colour (&pen, 0x000000, 0.4);
    cairo_set_line_width (cr, 1);
    cairo_stroke (cr);
  }
}

static void
ts_range_histogram_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);

  if (!is_ready (TS_RANGE_HISTOGRAM (widget)))
    return;

  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, width, height));
  draw (TS_RANGE_HISTOGRAM (widget), cr, height);
  cairo_destroy (cr);
}

static void
on_drag_begin (TsRangeHistogram *self, double x, double y, GtkGesture *gesture)
{
  if (!is_ready (self))
    return;
  self->dragged_end = x > (get_handle (self, 0) + get_handle (self, 1)) / 2;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
on_drag_update (TsRangeHistogram *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x, y;

  if (!is_ready (self) || !gtk_gesture_drag_get_start_point (gesture, &x, &y))
    return;

  double range[2] = { self->model->colouring.scale.low, self->model->colouring.scale.high };
  double place = (x + dx - INSET) / get_span (self);
  /* The middle of a diverging map stays on zero. */
  bool centred = ts_view_kind_has_colours (self->model->spec.kind)
                 && ts_colormap_is_diverging (self->model->colouring.colormap)
                 && range[0] == -range[1];

  range[self->dragged_end] =
      ts_value_scale_get_value (&self->model->histogram.scale, CLAMP (place, 0, 1));
  if (centred)
    range[!self->dragged_end] = -range[self->dragged_end];
  gtk_widget_activate_action (GTK_WIDGET (self), "view.set-range", "(dd)", range[0], range[1]);
}

static void
on_model_changed (TsRangeHistogram *self, TsChange changes)
{
  if (changes & TS_CHANGE_FIGURES)
    gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
ts_range_histogram_set_model (TsRangeHistogram *self, TsViewModel *model)
{
  self->model = g_object_ref (model);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
}

static void
ts_range_histogram_dispose (GObject *object)
{
  g_clear_object (&TS_RANGE_HISTOGRAM (object)->model);
  G_OBJECT_CLASS (ts_range_histogram_parent_class)->dispose (object);
}

static void
ts_range_histogram_class_init (TsRangeHistogramClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_range_histogram_dispose;
  GTK_WIDGET_CLASS (klass)->snapshot = ts_range_histogram_snapshot;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ts_range_histogram_init (TsRangeHistogram *self)
{
  GtkGesture *drag = gtk_gesture_drag_new ();

  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "ew-resize");
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}
