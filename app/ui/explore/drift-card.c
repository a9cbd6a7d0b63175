#include "ui/explore/drift-card.h"

#include "render/chart/drift-chart.h"
#include "ui/common/resources.h"
#include "ui/train/plot.h"

struct _TsDriftCard {
  GtkBox parent_instance;
  TsPlot *plot;
  GtkDropDown *kind;
  GtkToggleButton *log_button;
  GtkAdjustment *place;
  GtkLabel *file_name;
  TsFileSurvey *survey;
  GPtrArray *rows;
  TsChart shared;
};

G_DEFINE_FINAL_TYPE (TsDriftCard, ts_drift_card, GTK_TYPE_BOX)

static TsChartFrame
draw (TsPlot *plot, cairo_t *cr, int width, int height, gpointer data)
{
  TsDriftCard *self = data;
  TsDriftKind kind = gtk_drop_down_get_selected (self->kind);
  g_autoptr (GArray) lines = ts_drift_lines_new (self->survey->overview, self->rows, kind);
  TsChart chart = self->shared;

  chart.dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  chart.log_scale = gtk_toggle_button_get_active (self->log_button);
  ts_chart_fit_drift (&chart, lines, kind);
  return ts_chart_draw (cr, &chart, width, height);
}

static void
update (TsDriftCard *self)
{
  const TsOverview *overview = self->survey->overview;
  GVariant *names = ts_file_get_attribute (overview->file, NULL, "files");
  g_autoptr (GVariant) name = g_variant_get_child_value (names, self->survey->place);

  self->shared.cursor = (double) overview->numbers[self->survey->place];
  gtk_label_set_text (self->file_name, g_variant_get_string (name, NULL));
  gtk_adjustment_configure (self->place, (double) self->survey->place + 1, 1,
                            (double) overview->n_files, 1, 1, 0);
  gtk_widget_queue_draw (GTK_WIDGET (self->plot));
}

static void
on_slid (TsDriftCard *self)
{
  if (self->survey)
    ts_file_survey_set_place (self->survey,
                              (int64_t) round (gtk_adjustment_get_value (self->place)) - 1);
}

/* An arrow key picks the next number, which means the next file. */
static void
on_picked (TsDriftCard *self, double number)
{
  const TsOverview *overview = self->survey->overview;
  double stride = number - self->shared.cursor;
  int64_t nearest = 0;

  for (int64_t i = 1; i < overview->n_files; i++)
    if (fabs ((double) overview->numbers[i] - number)
        < fabs ((double) overview->numbers[nearest] - number))
      nearest = i;
  ts_file_survey_set_place (self->survey,
                            fabs (stride) == 1 ? self->survey->place + (int64_t) stride : nearest);
}

/* There are too few files to zoom. */
static void
on_view_changed (TsDriftCard *self)
{
  self->shared.first = self->shared.last = 0;
  gtk_widget_queue_draw (GTK_WIDGET (self->plot));
}

void
ts_drift_card_show (TsDriftCard *self, TsFileSurvey *survey, GPtrArray *rows)
{
  bool is_stack = survey && survey->place >= 0;

  if (self->survey)
    g_signal_handlers_disconnect_by_data (self->survey, self);
  g_clear_object (&self->survey);
  g_clear_pointer (&self->rows, g_ptr_array_unref);
  gtk_widget_set_visible (GTK_WIDGET (self), is_stack);
  if (!is_stack)
    return;
  self->survey = g_object_ref (survey);
  self->rows = g_ptr_array_ref (rows);
  g_signal_connect_object (survey, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}

static void
ts_drift_card_finalize (GObject *object)
{
  g_clear_object (&TS_DRIFT_CARD (object)->survey);
  g_clear_pointer (&TS_DRIFT_CARD (object)->rows, g_ptr_array_unref);
  G_OBJECT_CLASS (ts_drift_card_parent_class)->finalize (object);
}

static void
ts_drift_card_class_init (TsDriftCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_drift_card_finalize;
  g_type_ensure (TS_TYPE_PLOT);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/explore/drift-card.ui");
  gtk_widget_class_bind_template_child (widget_class, TsDriftCard, plot);
  gtk_widget_class_bind_template_child (widget_class, TsDriftCard, kind);
  gtk_widget_class_bind_template_child (widget_class, TsDriftCard, log_button);
  gtk_widget_class_bind_template_child (widget_class, TsDriftCard, place);
  gtk_widget_class_bind_template_child (widget_class, TsDriftCard, file_name);
}

static void
ts_drift_card_init (TsDriftCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ts_plot_set_up (self->plot, &self->shared, draw, self);
  g_signal_connect_swapped (self->plot, "picked", G_CALLBACK (on_picked), self);
  g_signal_connect_swapped (self->plot, "view-changed", G_CALLBACK (on_view_changed), self);
  g_signal_connect_swapped (self->place, "value-changed", G_CALLBACK (on_slid), self);
  g_signal_connect_swapped (self->kind, "notify::selected", G_CALLBACK (on_view_changed), self);
  g_signal_connect_swapped (self->log_button, "toggled", G_CALLBACK (on_view_changed), self);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (on_view_changed), self, G_CONNECT_SWAPPED);
}
