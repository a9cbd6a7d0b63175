#include "ui/train/charts.h"

#include "common/state.h"
#include "render/chart/run-chart.h"
#include "ui/common/resources.h"
#include "ui/train/card-grid.h"
#include "ui/train/figure-card.h"
#include "ui/train/parameter-charts.h"
#include "ui/train/past-charts.h"
#include "ui/train/run-plot.h"
#include "ui/train/run-table.h"
#include "ui/train/script-diff.h"

#include <glib/gi18n.h>

typedef enum { LOSS, ACCURACY, RATE, OTHER, N_PLOTS } PlotKind;

/* A plot shows one series, and its validation twin, of every run that is shown; or else all the
 * series of the selected run that start with a prefix. */
static const struct {
  const char *id, *title, *series, *test_series, *prefix;
  bool as_percent;
} kinds[N_PLOTS] = {
  { "loss", N_ ("Loss"), TS_SERIES_LOSS, TS_SERIES_TEST_LOSS },
  { "accuracy", N_ ("Accuracy"), TS_SERIES_ACCURACY, TS_SERIES_TEST_ACCURACY, .as_percent = true },
  { "rate", N_ ("Learning Rate"), TS_SERIES_RATE },
  { "other", N_ ("Other Columns"), .prefix = "" },
};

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
  TsPlot *plots[N_PLOTS];
  TsFigureCard *confusion, *worst;
  TsRunTable *run_table;

  TsChart shared;
  GHashTable *curves; /* for each run, its TsCurve by series */
};

G_DEFINE_FINAL_TYPE (TsCharts, ts_charts, ADW_TYPE_BIN)

static TsCurve *
get_curve (TsCharts *self, TsRun *run, const char *series)
{
  GHashTable *curves = g_hash_table_lookup (self->curves, run);

  if (!curves) {
    curves =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) ts_curve_free);
    g_hash_table_insert (self->curves, ts_run_ref (run), curves);
  }
  if (!g_hash_table_contains (curves, series))
    g_hash_table_insert (curves, g_strdup (series), ts_curve_new ());

  TsCurve *curve = g_hash_table_lookup (curves, series);
  ts_curve_follow (curve, run, series);
  return curve;
}

static void
clear_line (gpointer line)
{
  g_free ((char *) ((TsChartLine *) line)->label);
}

static bool
has_series (TsRun *run, const char *series)
{
  return series && ts_run_find_value (run, series, G_MAXINT64, NULL, NULL);
}

static void
add_run_lines (TsCharts *self, PlotKind kind, int index, bool is_alone, GArray *lines)
{
  TsRun *run = ts_run_list_get_runs (self->training->runs)->pdata[index];
  g_autofree char *name = ts_run_dup_name (run);

  for (int test = 0; test < 2; test++) {
    const char *series = test ? kinds[kind].test_series : kinds[kind].series;
    if (!has_series (run, series))
      continue;

    TsChartLine line = { is_alone ? g_strdup (test ? _ ("validation") : _ ("training"))
                         : test   ? g_strdup_printf (_ ("%s, validation"), name)
                                  : g_strdup (name),
                         get_curve (self, run, series), index + (is_alone && test), test,
                         .unlisted = !is_alone && test };
    g_array_append_val (lines, line);
  }
}

/* The selected run comes first, and so lies on top; then the others, newest first. */
static void
overlay_runs (TsCharts *self, PlotKind kind, GArray *lines)
{
  GPtrArray *runs = ts_run_list_get_runs (self->training->runs);
  TsRun *selected = ts_transport_get_run (self->training->transport);
  int n_shown = 0;

  for (guint i = 0; i < runs->len; i++)
    n_shown += ts_run_list_is_shown (self->training->runs, runs->pdata[i]);
  for (int others = 0; others < 2; others++)
    for (int i = (int) runs->len; i-- > 0;)
      if ((runs->pdata[i] != selected) == others
          && ts_run_list_is_shown (self->training->runs, runs->pdata[i]))
        add_run_lines (self, kind, i, n_shown == 1, lines);
}

static bool
is_usual (const char *series)
{
  for (PlotKind kind = 0; kind < N_PLOTS; kind++)
    if (g_strcmp0 (series, kinds[kind].series) == 0
        || g_strcmp0 (series, kinds[kind].test_series) == 0)
      return true;
  return g_str_has_prefix (series, TS_SERIES_HISTOGRAM)
         || g_str_has_prefix (series, TS_SERIES_GRAD_NORM)
         || g_str_has_prefix (series, TS_SERIES_UPDATE_RATIO)
         || g_str_has_prefix (series, TS_SERIES_DEAD)
         || g_str_has_prefix (series, TS_SERIES_ACTIVATION);
}

static void
add_prefixed_lines (TsCharts *self, PlotKind kind, TsRun *run, GArray *lines)
{
  g_auto (GStrv) names = ts_run_dup_series_names (run);

  for (char **name = names; *name; name++)
    if (!is_usual (*name)) {
      const char *label = *name + strlen (kinds[kind].prefix);
      TsChartLine line = { g_strdup (label), get_curve (self, run, *name), (int) lines->len };
      g_array_append_val (lines, line);
    }
}

static GArray *
list_lines (TsCharts *self, PlotKind kind)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (TsChartLine));
  TsRun *run = ts_transport_get_run (self->training->transport);

  g_array_set_clear_func (lines, clear_line);
  if (kinds[kind].series)
    overlay_runs (self, kind, lines);
  else if (kinds[kind].prefix && run)
    add_prefixed_lines (self, kind, run, lines);
  return lines;
}

static TsChartFrame
draw_plot (TsPlot *plot, cairo_t *cr, int width, int height, gpointer data)
{
  TsCharts *self = data;
  PlotKind kind = 0;

  while (self->plots[kind] != plot)
    kind++;

  TsChart look = ts_charts_get_look (self);
  TsChart chart = ts_run_plot_begin (
      &self->shared, ts_transport_get_run (self->training->transport), _ (kinds[kind].title));
  g_autoptr (GArray) lines = list_lines (self, kind);

  chart.lines = (TsChartLine *) lines->data;
  chart.n_lines = (int) lines->len;
  chart.as_percent = kinds[kind].as_percent;
  chart.log_scale = look.log_scale && !chart.as_percent;
  chart.smoothing = kind <= ACCURACY ? look.smoothing : 0;

  TsChartFrame frame = ts_chart_draw (cr, &chart, width, height);
  ts_run_plot_end (&chart);
  return frame;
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
  gtk_widget_set_visible (self->fit_button, self->shared.first < self->shared.last);
  for (PlotKind kind = 0; kind < N_PLOTS; kind++)
    gtk_widget_queue_draw (GTK_WIDGET (self->plots[kind]));
  ts_parameter_charts_redraw (self->parameter_charts);
  ts_past_charts_redraw (self->past_charts, gtk_toggle_button_get_active (self->log_button));
}

/* The rate gets a chart only once it is not one number throughout. */
static bool
is_worth_showing (PlotKind kind, GArray *lines)
{
  for (guint i = 0; kind == RATE && i < lines->len; i++) {
    const TsCurve *curve = g_array_index (lines, TsChartLine, i).curve;
    TsExtent extent = ts_curve_measure (curve, 0, ts_curve_get_length (curve));
    if (extent.min < extent.max)
      return true;
  }
  return kind == LOSS || (kind != RATE && lines->len > 0);
}

static void
update (TsCharts *self)
{
  const TsEvaluation *evaluation = ts_transport_get_evaluation (self->training->transport, NULL);
  const char *tab = gtk_stack_get_visible_child_name (self->tabs);

  self->shared.cursor = ts_transport_is_playing (self->training->transport)
                            ? 0
                            : (double) ts_transport_get_position (self->training->transport);
  for (PlotKind kind = 0; kind < N_PLOTS; kind++) {
    g_autoptr (GArray) lines = list_lines (self, kind);
    gtk_widget_set_visible (GTK_WIDGET (self->plots[kind]), is_worth_showing (kind, lines));
  }
  gtk_widget_set_visible (self->no_samples,
                          !evaluation || (!evaluation->confusion && !evaluation->worst_x));
  gtk_widget_set_visible (self->sample_cards, !gtk_widget_get_visible (self->no_samples));
  gtk_widget_set_visible (self->options,
                          g_strcmp0 (tab, "curves") == 0 || g_strcmp0 (tab, "parameters") == 0);
  redraw (self);
}

static gboolean
is_gone (gpointer run, gpointer curves, gpointer runs)
{
  return !g_ptr_array_find (runs, run, NULL);
}

static void
on_runs_changed (TsCharts *self)
{
  g_hash_table_foreach_remove (self->curves, is_gone, ts_run_list_get_runs (self->training->runs));
  update (self);
}

static void
on_picked (TsCharts *self, double step)
{
  ts_transport_rewind (self->training->transport, (int64_t) step);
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

  for (PlotKind kind = 0; kind < N_PLOTS; kind++) {
    ts_plot_set_up (self->plots[kind], &self->shared, draw_plot, self);
    gtk_accessible_update_property (GTK_ACCESSIBLE (self->plots[kind]),
                                    GTK_ACCESSIBLE_PROPERTY_LABEL, _ (kinds[kind].title), -1);
    g_signal_connect_swapped (self->plots[kind], "view-changed", G_CALLBACK (redraw), self);
    g_signal_connect_swapped (self->plots[kind], "picked", G_CALLBACK (on_picked), self);
  }
  ts_figure_card_attach (self->confusion, training);
  ts_figure_card_attach (self->worst, training);
  ts_run_table_attach (self->run_table, training);
  ts_script_diff_attach (self->script_diff, training);
  ts_parameter_charts_attach (self->parameter_charts, training, &self->shared, window);
  ts_past_charts_attach (self->past_charts, training, &self->shared, window);
  g_signal_connect_swapped (self->parameter_charts, "view-changed", G_CALLBACK (redraw), self);
  g_signal_connect_swapped (self->past_charts, "view-changed", G_CALLBACK (redraw), self);

  g_signal_connect_object (training, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (on_runs_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->tabs, "notify::visible-child", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (redraw),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->log_button, "toggled", G_CALLBACK (redraw), self);
  g_signal_connect_swapped (self->smoothing, "value-changed", G_CALLBACK (redraw), self);
  update (self);
}

static void
ts_charts_finalize (GObject *object)
{
  TsCharts *self = TS_CHARTS (object);

  g_hash_table_unref (self->curves);
  G_OBJECT_CLASS (ts_charts_parent_class)->finalize (object);
}

static void
ts_charts_class_init (TsChartsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_charts_finalize;
  g_type_ensure (TS_TYPE_CARD_GRID);
  g_type_ensure (TS_TYPE_FIGURE_CARD);
  g_type_ensure (TS_TYPE_PARAMETER_CHARTS);
  g_type_ensure (TS_TYPE_PAST_CHARTS);
  g_type_ensure (TS_TYPE_PLOT);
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
  for (PlotKind kind = 0; kind < N_PLOTS; kind++)
    gtk_widget_class_bind_template_child_full (
        widget_class, kinds[kind].id, FALSE,
        (gssize) (offsetof (TsCharts, plots) + kind * sizeof (TsPlot *)));
}

static void
ts_charts_init (TsCharts *self)
{
  self->curves = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) ts_run_unref,
                                        (GDestroyNotify) g_hash_table_unref);
  gtk_widget_init_template (GTK_WIDGET (self));
}
