#include "ui/train/charts.h"

#include "common/state.h"
#include "ui/common/resources.h"
#include "ui/train/card-grid.h"
#include "ui/train/curve-cards.h"
#include "ui/train/figure-card.h"
#include "ui/train/parameter-charts.h"
#include "ui/train/past-charts.h"
#include "ui/train/queue-bar.h"
#include "ui/train/run-table.h"
#include "ui/train/script-diff.h"

#include <glib/gi18n.h>

struct _TsCharts {
  AdwBin parent_instance;
  TsTraining *training;
  GtkStack *tabs;
  GtkToggleButton *log_button;
  GtkWidget *fit_button, *options, *no_samples, *sample_cards;
  GtkAdjustment *smoothing;
  TsParameterCharts *parameter_charts;
  TsPastCharts *past_charts;
  TsScriptDiff *script_diff;
  TsCurveCards *curve_cards;
  TsQueueBar *queue_bar;
  TsFigureCard *confusion, *regression, *worst;
  TsRunTable *run_table;

  TsChart shared;
};

G_DEFINE_FINAL_TYPE (TsCharts, ts_charts, ADW_TYPE_BIN)

GStrv
ts_charts_dup_metrics (TsCharts *self)
{
  return ts_curve_cards_dup_metrics (self->curve_cards);
}

TsChart
ts_charts_get_look (TsCharts *self)
{
  double strength = gtk_adjustment_get_value (self->smoothing);

  return (TsChart){ .title = _ ("Loss"),
                    .first = self->shared.first,
                    .last = self->shared.last,
                    .log_scale = gtk_toggle_button_get_active (self->log_button),
                    .smoothing = 1 - pow (10, -strength) };
}

static void
redraw (TsCharts *self)
{
  TsChart look = ts_charts_get_look (self);

  gtk_widget_set_visible (self->fit_button, self->shared.first < self->shared.last);
  ts_curve_cards_redraw (self->curve_cards, &look);
  ts_parameter_charts_redraw (self->parameter_charts);
  ts_past_charts_redraw (self->past_charts, gtk_toggle_button_get_active (self->log_button));
}

static void
update (TsCharts *self)
{
  const TsEvaluation *evaluation = ts_transport_get_evaluation (self->training->transport, NULL);
  const char *tab = gtk_stack_get_visible_child_name (self->tabs);

  self->shared.cursor = ts_transport_is_playing (self->training->transport)
                            ? 0
                            : (double) ts_transport_get_position (self->training->transport);
  gtk_widget_set_visible (
      self->no_samples,
      !evaluation || (!evaluation->confusion && !evaluation->worst_x && !evaluation->pairs));
  gtk_widget_set_visible (self->sample_cards, !gtk_widget_get_visible (self->no_samples));
  gtk_widget_set_visible (self->options,
                          g_strcmp0 (tab, "curves") == 0 || g_strcmp0 (tab, "parameters") == 0);
  redraw (self);
}

static void
zoom_to_fit (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TsCharts *self = data;

  self->shared.first = self->shared.last = 0;
  redraw (self);
}

void
ts_charts_save_state (TsCharts *self, JsonObject *state)
{
  json_object_set_string_member (state, "tab", gtk_stack_get_visible_child_name (self->tabs));
  json_object_set_boolean_member (state, "log", gtk_toggle_button_get_active (self->log_button));
  json_object_set_double_member (state, "smoothing", gtk_adjustment_get_value (self->smoothing));
  json_object_set_double_member (state, "first", self->shared.first);
  json_object_set_double_member (state, "last", self->shared.last);
}

void
ts_charts_restore_state (TsCharts *self, JsonObject *state)
{
  const char *tab = ts_state_get_string (state, "tab");

  if (tab && gtk_stack_get_child_by_name (self->tabs, tab))
    gtk_stack_set_visible_child_name (self->tabs, tab);
  gtk_toggle_button_set_active (self->log_button, ts_state_get_boolean (state, "log", false));
  gtk_adjustment_set_value (self->smoothing, ts_state_get_number (state, "smoothing", 0, 3, 1.3));
  self->shared.first = ts_state_get_number (state, "first", 0, 1e15, 0);
  self->shared.last = ts_state_get_number (state, "last", self->shared.first + 1, 1e15, 0);
  redraw (self);
}

void
ts_charts_attach (TsCharts *self, TsTraining *training, GActionMap *window)
{
  g_autoptr (GPropertyAction) tab =
      g_property_action_new ("train-tab", self->tabs, "visible-child-name");
  g_autoptr (GPropertyAction) log =
      g_property_action_new ("train-log-scale", self->log_button, "active");

  self->training = training;
  g_action_map_add_action (window, G_ACTION (tab));
  g_action_map_add_action (window, G_ACTION (log));
  g_action_map_add_action_entries (window, &(GActionEntry){ "train-zoom-fit", zoom_to_fit }, 1,
                                   self);

  ts_curve_cards_attach (self->curve_cards, training, &self->shared);
  ts_queue_bar_attach (self->queue_bar, training, window);
  ts_figure_card_attach (self->regression, training);
  ts_figure_card_attach (self->confusion, training);
  ts_figure_card_attach (self->worst, training);
  ts_run_table_attach (self->run_table, training, window);
  ts_script_diff_attach (self->script_diff, training);
  ts_parameter_charts_attach (self->parameter_charts, training, &self->shared, window);
  ts_past_charts_attach (self->past_charts, training, &self->shared, window);
  g_signal_connect_swapped (self->curve_cards, "view-changed", G_CALLBACK (redraw), self);
  g_signal_connect_swapped (self->parameter_charts, "view-changed", G_CALLBACK (redraw), self);
  g_signal_connect_swapped (self->past_charts, "view-changed", G_CALLBACK (redraw), self);

  g_signal_connect_object (training, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->tabs, "notify::visible-child", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (redraw),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->log_button, "toggled", G_CALLBACK (redraw), self);
  g_signal_connect_swapped (self->smoothing, "value-changed", G_CALLBACK (redraw), self);
  update (self);
}

static void
ts_charts_class_init (TsChartsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (TS_TYPE_CARD_GRID);
  g_type_ensure (TS_TYPE_FIGURE_CARD);
  g_type_ensure (TS_TYPE_PARAMETER_CHARTS);
  g_type_ensure (TS_TYPE_PAST_CHARTS);
  g_type_ensure (TS_TYPE_QUEUE_BAR);
  g_type_ensure (TS_TYPE_CURVE_CARDS);
  g_type_ensure (TS_TYPE_SCRIPT_DIFF);
  g_type_ensure (TS_TYPE_RUN_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/charts.ui");
  gtk_widget_class_bind_template_child (widget_class, TsCharts, tabs);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, log_button);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, fit_button);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, options);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, no_samples);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, parameter_charts);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, past_charts);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, sample_cards);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, smoothing);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, script_diff);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, confusion);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, worst);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, run_table);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, regression);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, curve_cards);
  gtk_widget_class_bind_template_child (widget_class, TsCharts, queue_bar);
}

static void
ts_charts_init (TsCharts *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
