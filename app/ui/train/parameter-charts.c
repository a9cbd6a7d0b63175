#include "ui/train/parameter-charts.h"

#include "common/signals.h"
#include "training/name-groups.h"
#include "ui/common/resources.h"
#include "ui/train/card-grid.h"
#include "ui/train/module-list.h"
#include "ui/train/run-plot.h"

#include <glib/gi18n.h>

#define MOST_LINES 16

typedef enum { GRADIENTS, UPDATES, ACTIVATIONS, DEAD, HISTOGRAM, N_PLOTS } PlotKind;

/* A module's line is the norm of its norms, or else the mean of its figures. */
static const struct {
  const char *id, *title, *prefix;
} kinds[N_PLOTS] = {
  { "gradients", N_ ("Gradient Norm"), TS_SERIES_GRAD_NORM },
  { "updates", N_ ("Update ÷ Weight"), TS_SERIES_UPDATE_RATIO },
  { "activations", N_ ("Activation RMS"), TS_SERIES_ACTIVATION },
  { "dead", N_ ("Dead Units"), TS_SERIES_DEAD },
  { "histogram", N_ ("Histogram"), TS_SERIES_HISTOGRAM },
};

struct _TsParameterCharts {
  AdwBin parent_instance;
  TsTraining *training;
  TsChart *shared;
  GtkWidget *message, *tools, *cards, *histogram_card;
  GtkEditable *search;
  GtkMenuButton *modules_button;
  TsModuleList *modules;
  GtkDropDown *parameter_choice;
  GtkStringList *parameters;
  TsPlot *plots[N_PLOTS];

  int64_t edition; /* of the run's series, as the lines have them; -1 for none */
  GArray *lines[HISTOGRAM];
  GArray *histogram_steps, *histogram_rows;
};

G_DEFINE_FINAL_TYPE (TsParameterCharts, ts_parameter_charts, ADW_TYPE_BIN)

typedef struct {
  int64_t step;
  double value;
} Point;

static int
compare_points (gconstpointer a, gconstpointer b)
{
  return (((const Point *) a)->step > ((const Point *) b)->step)
         - (((const Point *) a)->step < ((const Point *) b)->step);
}

static TsCurve *
combine (TsRun *run, PlotKind kind, const GPtrArray *names)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) array = g_array_new (FALSE, FALSE, sizeof (Point));
  TsCurve *curve = ts_curve_new ();

  for (guint i = 0; i < names->len; i++) {
    g_autofree char *series = g_strconcat (kinds[kind].prefix, names->pdata[i], NULL);

    ts_run_read_series (run, series, 0, steps, values);
  }
  for (guint i = 0; i < steps->len; i++)
    g_array_append_vals (
        array, &(Point){ g_array_index (steps, int64_t, i), g_array_index (values, double, i) }, 1);
  g_array_sort (array, compare_points);

  const Point *points = (Point *) array->data;
  for (guint first = 0, end = 0; first < array->len; first = end) {
    double total = 0;

    for (; end < array->len && points[end].step == points[first].step; end++)
      total = kind == GRADIENTS ? hypot (total, points[end].value) : total + points[end].value;
    ts_curve_append (curve, (double) points[first].step,
                     kind == GRADIENTS ? total : total / (end - first));
  }
  return curve;
}

static GStrv
list_names (char **series, PlotKind kind, const char *search)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  size_t length = strlen (kinds[kind].prefix);

  for (; series && *series; series++)
    if (g_str_has_prefix (*series, kinds[kind].prefix)
        && ts_name_matches (*series + length, search))
      g_strv_builder_add (names, *series + length);
  return g_strv_builder_end (names);
}

/* A parameter's name decides its colour, so that it has the same in each chart. */
static int
choose_colour (GHashTable *colours, const char *label)
{
  if (!g_hash_table_contains (colours, label))
    g_hash_table_insert (colours, g_strdup (label), GUINT_TO_POINTER (g_hash_table_size (colours)));
  return GPOINTER_TO_INT (g_hash_table_lookup (colours, label));
}

static void
make_lines (TsParameterCharts *self, TsRun *run, PlotKind kind, GStrv names, GHashTable *colours)
{
  g_autoptr (GPtrArray) groups = ts_group_names ((const char *const *) names, "", MOST_LINES);
  size_t stem = ts_name_groups_measure_stem (groups);

  g_array_set_size (self->lines[kind], 0);
  for (guint i = 0; i < groups->len; i++) {
    const TsNameGroup *group = groups->pdata[i];
    TsChartLine line = { g_strdup (group->label + stem), combine (run, kind, group->names),
                         choose_colour (colours, group->label) };

    g_array_append_val (self->lines[kind], line);
  }
  gtk_widget_set_visible (GTK_WIDGET (self->plots[kind]), groups->len > 0);
}

static void
forget_histogram (TsParameterCharts *self)
{
  g_array_set_size (self->histogram_steps, 0);
  g_array_set_size (self->histogram_rows, 0);
  gtk_widget_queue_draw (GTK_WIDGET (self->plots[HISTOGRAM]));
}

static void
list_histograms (TsParameterCharts *self, GStrv names)
{
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->parameters));
  bool same = g_strv_length (names) == count;

  for (guint i = 0; same && i < count; i++)
    same = g_str_equal (names[i], gtk_string_list_get_string (self->parameters, i));
  if (!same)
    gtk_string_list_splice (self->parameters, 0, count, (const char *const *) names);
  gtk_widget_set_visible (self->histogram_card, names[0] != NULL);
  forget_histogram (self);
}

/* Changes whenever a series gains a row, or the rows before a failure are filled in. */
static int64_t
find_edition (TsRun *run, char **series)
{
  g_autofree char *failure = run ? ts_run_dup_failure (run) : NULL;
  int64_t edition = failure != NULL, step;

  for (; series && *series; series++)
    if (strchr (*series, '/') && ts_run_find_value (run, *series, G_MAXINT64, &step, NULL))
      edition += 2 * (step % G_MAXINT + 1);
  return edition;
}

static void
update (TsParameterCharts *self)
{
  TsRun *run = ts_transport_get_run (self->training->transport);
  bool is_mapped = gtk_widget_get_mapped (GTK_WIDGET (self));
  g_auto (GStrv) series = run && is_mapped ? ts_run_dup_series_names (run) : NULL;
  int64_t edition = find_edition (run, series);

  if (!is_mapped || edition == self->edition)
    return;

  g_autoptr (GHashTable) colours = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const char *search = gtk_editable_get_text (self->search);
  guint n_found = 0;
  self->edition = edition;
  for (PlotKind kind = 0; kind < N_PLOTS; kind++) {
    g_auto (GStrv) names = list_names (series, kind, search);

    n_found += g_strv_length (names);
    if (kind == ACTIVATIONS)
      g_hash_table_remove_all (colours);
    if (kind == HISTOGRAM)
      list_histograms (self, names);
    else
      make_lines (self, run, kind, names, colours);
  }
  gtk_label_set_text (GTK_LABEL (self->message),
                      *search ? _ ("No parameter or activation has that name")
                              : _ ("Gradient norms, updates, activations and histograms appear "
                                   "once the selected run has taken a step"));
  gtk_widget_set_visible (self->message, n_found == 0);
  gtk_widget_set_visible (self->cards, n_found > 0);
  gtk_widget_set_visible (self->tools,
                          n_found > 0 || *search || gtk_widget_get_focus_child (self->tools));
  ts_parameter_charts_redraw (self);
}

static void
start_afresh (TsParameterCharts *self)
{
  self->edition = -1;
  update (self);
}

static void
read_histogram (TsParameterCharts *self, TsRun *run)
{
  GtkStringObject *choice = gtk_drop_down_get_selected_item (self->parameter_choice);
  g_autofree char *series =
      g_strconcat (TS_SERIES_HISTOGRAM, choice ? gtk_string_object_get_string (choice) : "", NULL);

  if (run && self->histogram_steps->len == 0
      && ts_run_read_series (run, series, 0, self->histogram_steps, self->histogram_rows)
             != 2 + TS_SERIES_BINS)
    g_array_set_size (self->histogram_steps, 0);
}

static TsChartFrame
draw (TsPlot *plot, cairo_t *cr, int width, int height, gpointer data)
{
  TsParameterCharts *self = data;
  TsRun *run = ts_transport_get_run (self->training->transport);
  PlotKind kind = 0;
  TsChartFrame frame;

  while (self->plots[kind] != plot)
    kind++;

  TsChart chart = ts_run_plot_begin (self->shared, run, _ (kinds[kind].title));
  if (kind == HISTOGRAM) {
    read_histogram (self, run);
    frame = ts_chart_draw_histograms (cr, &chart, self->histogram_steps, self->histogram_rows,
                                      width, height);
  } else {
    chart.lines = (TsChartLine *) self->lines[kind]->data;
    chart.n_lines = (int) self->lines[kind]->len;
    chart.as_percent = kind == DEAD;
    chart.log_scale = kind != DEAD;
    frame = ts_chart_draw (cr, &chart, width, height);
  }
  ts_run_plot_end (&chart);
  return frame;
}

void
ts_parameter_charts_redraw (TsParameterCharts *self)
{
  for (PlotKind kind = 0; kind < N_PLOTS; kind++)
    gtk_widget_queue_draw (GTK_WIDGET (self->plots[kind]));
}

static void
list_modules (GtkMenuButton *button, gpointer data)
{
  TsParameterCharts *self = data;
  TsRun *run = ts_transport_get_run (self->training->transport);
  g_auto (GStrv) series = run ? ts_run_dup_series_names (run) : NULL;
  g_auto (GStrv) names = list_names (series, HISTOGRAM, "");

  ts_module_list_set_names (self->modules, (const char *const *) names);
}

static void
on_chosen (TsParameterCharts *self, const char *name)
{
  gtk_menu_button_popdown (self->modules_button);
  gtk_editable_set_text (self->search, name);
}

static void
on_find (GSimpleAction *action, GVariant *text, gpointer self)
{
  gtk_editable_set_text (TS_PARAMETER_CHARTS (self)->search, g_variant_get_string (text, NULL));
}

void
ts_parameter_charts_attach (TsParameterCharts *self, TsTraining *training, TsChart *shared,
                            GActionMap *window)
{
  self->training = training;
  self->shared = shared;
  for (PlotKind kind = 0; kind < N_PLOTS; kind++)
    ts_run_plot_set_up (self->plots[kind], training, shared, draw, self, _ (kinds[kind].title));
  ts_module_list_set_search (self->modules, self->search);
  gtk_menu_button_set_create_popup_func (self->modules_button, list_modules, self, NULL);
  g_action_map_add_action_entries (window, &(GActionEntry){ "train-find-parameter", on_find, "s" },
                                   1, self);

  g_signal_connect_object (training, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (start_afresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->search, "changed", G_CALLBACK (start_afresh), self);
  g_signal_connect_swapped (self->modules, "chosen", G_CALLBACK (on_chosen), self);
  g_signal_connect_swapped (self->parameter_choice, "notify::selected-item",
                            G_CALLBACK (forget_histogram), self);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
}

static void
clear_line (gpointer line)
{
  g_free ((char *) ((TsChartLine *) line)->label);
  ts_curve_free (((TsChartLine *) line)->curve);
}

static void
ts_parameter_charts_finalize (GObject *object)
{
  TsParameterCharts *self = TS_PARAMETER_CHARTS (object);

  for (PlotKind kind = 0; kind < HISTOGRAM; kind++)
    g_array_unref (self->lines[kind]);
  g_array_unref (self->histogram_steps);
  g_array_unref (self->histogram_rows);
  G_OBJECT_CLASS (ts_parameter_charts_parent_class)->finalize (object);
}

static void
ts_parameter_charts_class_init (TsParameterChartsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_parameter_charts_finalize;
  ts_add_signals (TS_TYPE_PARAMETER_CHARTS, "view-changed");
  g_type_ensure (TS_TYPE_CARD_GRID);
  g_type_ensure (TS_TYPE_MODULE_LIST);
  g_type_ensure (TS_TYPE_PLOT);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               TS_RESOURCES "/train/parameter-charts.ui");
  gtk_widget_class_bind_template_child (widget_class, TsParameterCharts, message);
  gtk_widget_class_bind_template_child (widget_class, TsParameterCharts, tools);
  gtk_widget_class_bind_template_child (widget_class, TsParameterCharts, cards);
  gtk_widget_class_bind_template_child (widget_class, TsParameterCharts, histogram_card);
  gtk_widget_class_bind_template_child (widget_class, TsParameterCharts, search);
  gtk_widget_class_bind_template_child (widget_class, TsParameterCharts, modules_button);
  gtk_widget_class_bind_template_child (widget_class, TsParameterCharts, modules);
  gtk_widget_class_bind_template_child (widget_class, TsParameterCharts, parameter_choice);
  gtk_widget_class_bind_template_child (widget_class, TsParameterCharts, parameters);
  for (PlotKind kind = 0; kind < N_PLOTS; kind++)
    gtk_widget_class_bind_template_child_full (
        widget_class, kinds[kind].id, FALSE,
        (gssize) (offsetof (TsParameterCharts, plots) + kind * sizeof (TsPlot *)));
}

static void
ts_parameter_charts_init (TsParameterCharts *self)
{
  self->edition = -1;
  for (PlotKind kind = 0; kind < HISTOGRAM; kind++) {
    self->lines[kind] = g_array_new (FALSE, FALSE, sizeof (TsChartLine));
    g_array_set_clear_func (self->lines[kind], clear_line);
  }
  self->histogram_steps = g_array_new (FALSE, FALSE, sizeof (int64_t));
  self->histogram_rows = g_array_new (FALSE, FALSE, sizeof (double));
  gtk_widget_init_template (GTK_WIDGET (self));
}
