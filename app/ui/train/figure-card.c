#include "ui/train/figure-card.h"

#include "render/chart/evaluation.h"

#include <adwaita.h>
#include <glib/gi18n.h>

typedef enum { CONFUSION, WORST, REGRESSION, REGIONS } Kind;

struct _TsFigureCard {
  GtkDrawingArea parent_instance;
  TsTraining *training;
  Kind kind;
  double pointer[2];
};

G_DEFINE_FINAL_TYPE (TsFigureCard, ts_figure_card, GTK_TYPE_DRAWING_AREA)

static const char *const titles[] = { N_ ("Confusion"), N_ ("Worst Samples"),
                                      N_ ("Predicted against True"), N_ ("Decision Boundary") };

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer unused)
{
  TsFigureCard *self = TS_FIGURE_CARD (area);
  GPtrArray *pictures;
  const TsEvaluation *evaluation =
      ts_transport_get_evaluation (self->training->transport, &pictures);
  g_auto (TsPen) pen =
      ts_pen_make (cr, NULL, adw_style_manager_get_dark (adw_style_manager_get_default ()));

  if (!evaluation)
    return;

  g_autofree char *about =
      g_strdup_printf (evaluation->is_validation ? _ ("step %ld, %ld validation samples")
                                                 : _ ("step %ld, %ld training samples"),
                       (long) evaluation->step, (long) evaluation->n_samples);
  ts_pen_set_font (&pen, 13, true);
  ts_pen_use_ink (&pen, 0.85);
  double left = 24 + ts_pen_write (&pen, _ (titles[self->kind]), 12, 16, 0, 0.5, 0);
  ts_pen_set_font (&pen, 11, false);
  ts_pen_use_ink (&pen, 0.6);
  if (self->kind != REGIONS)
    ts_pen_write (&pen, about, left, 16, 0, 0.5, MAX (1, width - left - 8));

  if (self->kind == CONFUSION)
    ts_draw_confusion (&pen, evaluation, self->pointer, width, height);
  else if (self->kind == REGRESSION)
    ts_draw_regression (&pen, evaluation, width, height);
  else if (self->kind == WORST && evaluation->worst_text)
    ts_draw_worst_texts (&pen, evaluation, width, height);
  else if (self->kind == WORST)
    ts_draw_worst_samples (&pen, evaluation, pictures, width, height);
  else
    ts_draw_regions (&pen, evaluation, width, height);
}

static void
update (TsFigureCard *self)
{
  const TsEvaluation *evaluation = ts_transport_get_evaluation (self->training->transport, NULL);

  gtk_widget_set_visible (GTK_WIDGET (self),
                          evaluation
                              && (self->kind == CONFUSION    ? evaluation->confusion
                                  : self->kind == WORST      ? evaluation->worst_x
                                  : self->kind == REGRESSION ? evaluation->pairs
                                                             : evaluation->regions));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_motion (TsFigureCard *self, double x, double y)
{
  self->pointer[0] = x;
  self->pointer[1] = y;
  if (self->kind == CONFUSION)
    gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_leave (TsFigureCard *self)
{
  on_motion (self, -1, -1);
}

static void
on_map (TsFigureCard *self)
{
  ts_transport_count_figure (self->training->transport, true);
}

static void
on_unmap (TsFigureCard *self)
{
  ts_transport_count_figure (self->training->transport, false);
}

void
ts_figure_card_attach (TsFigureCard *self, TsTraining *training)
{
  const char *name = gtk_widget_get_name (GTK_WIDGET (self));
  GtkEventController *motion = gtk_event_controller_motion_new ();

  self->training = training;
  self->kind = g_str_equal (name, "confusion")    ? CONFUSION
               : g_str_equal (name, "worst")      ? WORST
               : g_str_equal (name, "regression") ? REGRESSION
                                                  : REGIONS;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ (titles[self->kind]), -1);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);
  g_signal_connect (self, "map", G_CALLBACK (on_map), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (on_unmap), NULL);
  g_signal_connect_object (training->transport, "evaluation-changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
  update (self);
}

static void
ts_figure_card_class_init (TsFigureCardClass *klass)
{
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ts_figure_card_init (TsFigureCard *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "card");
}
