#include "ui/train/curve-cards.h"

#include "common/signals.h"
#include "render/chart/run-chart.h"
#include "ui/common/resources.h"
#include "ui/train/card-grid.h"
#include "ui/train/run-plot.h"

#include <glib/gi18n.h>

/* More of either could not be told apart, and would be slow to draw. */
#define MOST_CARDS 12
#define MOST_GROUPS 20
#define UNSEARCHED_CARDS 6

struct _TsCurveCards {
  GtkBox parent_instance;
  GtkWidget *grid, *search;
  GtkLabel *note;
  TsTraining *training;
  TsChart *shared, look;
  TsCurves *curves;
  TsPlot *plots[MOST_CARDS];

  GPtrArray *groups; /* NULL until they are next needed */
  GArray *colours;
  GPtrArray *metrics; /* of the plots that show */
  guint n_shown;      /* groups, with those that are too many */
};

G_DEFINE_FINAL_TYPE (TsCurveCards, ts_curve_cards, GTK_TYPE_BOX)

static bool
has_begun (const GPtrArray *group)
{
  for (guint i = 0; i < group->len; i++)
    if (ts_run_get_n_steps (group->pdata[i]) > 0 || !ts_run_get_script (group->pdata[i]))
      return true;
  return false;
}

static void
choose_groups (TsCurveCards *self)
{
  g_clear_pointer (&self->groups, g_ptr_array_unref);
  g_array_set_size (self->colours, 0);
  self->groups = ts_training_dup_shown_groups (self->training, self->colours);
  for (guint i = self->groups->len; i-- > 0;)
    if (!has_begun (self->groups->pdata[i])) {
      g_ptr_array_remove_index (self->groups, i);
      g_array_remove_index (self->colours, i);
    }
  self->n_shown = self->groups->len;
  g_ptr_array_set_size (self->groups, (int) MIN (self->n_shown, MOST_GROUPS));
}

static GArray *
list_lines (TsCurveCards *self, const char *metric)
{
  GArray *lines = ts_chart_lines_new ();

  for (guint i = 0; i < self->groups->len; i++)
    ts_curves_add_lines (self->curves, self->groups->pdata[i], metric,
                         g_array_index (self->colours, int, i), self->n_shown == 1, lines);
  return lines;
}

static TsChartFrame
draw_plot (TsPlot *plot, cairo_t *cr, int width, int height, gpointer data)
{
  TsCurveCards *self = data;
  guint place = 0;

  while (self->plots[place] != plot)
    place++;

  const char *metric = place < self->metrics->len ? self->metrics->pdata[place] : TS_SERIES_LOSS;
  g_autoptr (GArray) lines = list_lines (self, metric);
  TsChart chart =
      ts_run_plot_begin (self->shared, ts_transport_get_run (self->training->transport), metric);

  chart.lines = (TsChartLine *) lines->data;
  chart.n_lines = (int) lines->len;
  chart.log_scale = self->look.log_scale;
  chart.smoothing = self->look.smoothing;
  ts_chart_fit_metric (&chart, metric);

  TsChartFrame frame = ts_chart_draw (cr, &chart, width, height);
  ts_run_plot_end (&chart);
  return frame;
}

/* The rate gets a chart only once some run's is not one number throughout. */
static bool
is_rate_worth_showing (TsCurveCards *self)
{
  for (guint i = 0; i < self->groups->len; i++) {
    g_autoptr (GArray) lines = ts_chart_lines_new ();

    ts_curves_add_lines (self->curves, self->groups->pdata[i], TS_SERIES_RATE, 0, false, lines);

    const TsCurve *curve = lines->len ? g_array_index (lines, TsChartLine, 0).curve : NULL;
    TsExtent extent =
        curve ? ts_curve_measure (curve, 0, ts_curve_get_length (curve)) : TS_NO_EXTENT;
    if (extent.min < extent.max)
      return true;
  }
  return false;
}

static GStrv
list_metrics (TsCurveCards *self)
{
  g_autoptr (GPtrArray) runs = g_ptr_array_new ();

  for (guint i = 0; i < self->groups->len; i++)
    g_ptr_array_extend (runs, self->groups->pdata[i], NULL, NULL);
  return ts_runs_list_metrics ((TsRun *const *) runs->pdata, runs->len);
}

static void
write_note (TsCurveCards *self, guint n_matches)
{
  g_autofree char *text =
      n_matches > MOST_CARDS
          ? g_strdup_printf (_ ("%d of %u metrics; search for others"), MOST_CARDS, n_matches)
      : self->n_shown > MOST_GROUPS ? g_strdup_printf (
            _ ("The newest %d of %u; choose others under Runs"), MOST_GROUPS, self->n_shown)
      : self->metrics->len == 0 ? g_strdup (_ ("No metric is called so"))
                                : g_strdup ("");

  gtk_label_set_text (self->note, text);
  gtk_widget_set_visible (GTK_WIDGET (self->note), *text != '\0');
}

static void
choose_metrics (TsCurveCards *self)
{
  g_auto (GStrv) all = list_metrics (self);
  bool is_searched = g_strv_length (all) > UNSEARCHED_CARDS;
  const char *query = is_searched ? gtk_editable_get_text (GTK_EDITABLE (self->search)) : "";
  guint n_matches = 0;

  g_ptr_array_set_size (self->metrics, 0);
  for (char **metric = all; *metric; metric++)
    if (g_str_match_string (query, *metric, FALSE)
        && (!g_str_equal (*metric, TS_SERIES_RATE) || *query || is_rate_worth_showing (self))
        && n_matches++ < MOST_CARDS)
      g_ptr_array_add (self->metrics, g_strdup (*metric));
  if (n_matches == 0 && !*query)
    g_ptr_array_add (self->metrics, g_strdup (TS_SERIES_LOSS));
  gtk_widget_set_visible (self->search, is_searched);
  write_note (self, n_matches);
}

static void
update (TsCurveCards *self)
{
  choose_groups (self);
  choose_metrics (self);
  for (guint i = 0; i < MOST_CARDS; i++) {
    TsChart named = { .title = "" };

    if (i < self->metrics->len)
      ts_chart_fit_metric (&named, self->metrics->pdata[i]);
    if (g_strcmp0 (named.title, gtk_widget_get_name (GTK_WIDGET (self->plots[i]))) != 0) {
      gtk_widget_set_name (GTK_WIDGET (self->plots[i]), named.title);
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->plots[i]),
                                      GTK_ACCESSIBLE_PROPERTY_LABEL, named.title, -1);
    }
    gtk_widget_set_visible (GTK_WIDGET (self->plots[i]), i < self->metrics->len);
    gtk_widget_queue_draw (GTK_WIDGET (self->plots[i]));
  }
}

static void
update_if_seen (TsCurveCards *self)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    update (self);
}

void
ts_curve_cards_redraw (TsCurveCards *self, const TsChart *look)
{
  self->look = *look;
  for (guint i = 0; i < self->metrics->len; i++)
    gtk_widget_queue_draw (GTK_WIDGET (self->plots[i]));
}

GStrv
ts_curve_cards_dup_metrics (TsCurveCards *self)
{
  update (self);
  return g_strdupv ((GStrv) self->metrics->pdata);
}

static void
on_runs_changed (TsCurveCards *self)
{
  ts_curves_keep (self->curves, ts_run_list_get_runs (self->training->runs));
}

static void
on_view_changed (TsCurveCards *self)
{
  g_signal_emit_by_name (self, "view-changed");
}

static void
on_picked (TsCurveCards *self, double step)
{
  ts_transport_rewind (self->training->transport, (int64_t) step);
}

void
ts_curve_cards_attach (TsCurveCards *self, TsTraining *training, TsChart *shared)
{
  self->training = training;
  self->shared = shared;
  for (int i = 0; i < MOST_CARDS; i++) {
    self->plots[i] = g_object_new (TS_TYPE_PLOT, NULL);
    gtk_widget_set_parent (GTK_WIDGET (self->plots[i]), self->grid);
    ts_plot_set_up (self->plots[i], shared, draw_plot, self);
    g_signal_connect_swapped (self->plots[i], "view-changed", G_CALLBACK (on_view_changed), self);
    g_signal_connect_swapped (self->plots[i], "picked", G_CALLBACK (on_picked), self);
  }
  g_signal_connect_object (training, "changed", G_CALLBACK (update_if_seen), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (on_runs_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->search, "search-changed", G_CALLBACK (update_if_seen), self);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
  update (self);
}

static void
ts_curve_cards_finalize (GObject *object)
{
  TsCurveCards *self = TS_CURVE_CARDS (object);

  ts_curves_free (self->curves);
  g_clear_pointer (&self->groups, g_ptr_array_unref);
  g_array_unref (self->colours);
  g_ptr_array_unref (self->metrics);
  G_OBJECT_CLASS (ts_curve_cards_parent_class)->finalize (object);
}

static void
ts_curve_cards_class_init (TsCurveCardsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_curve_cards_finalize;
  ts_add_signals (TS_TYPE_CURVE_CARDS, "view-changed");
  g_type_ensure (TS_TYPE_CARD_GRID);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/curve-cards.ui");
  gtk_widget_class_bind_template_child (widget_class, TsCurveCards, grid);
  gtk_widget_class_bind_template_child (widget_class, TsCurveCards, search);
  gtk_widget_class_bind_template_child (widget_class, TsCurveCards, note);
}

static void
ts_curve_cards_init (TsCurveCards *self)
{
  self->curves = ts_curves_new ();
  self->colours = g_array_new (FALSE, FALSE, sizeof (int));
  self->metrics = g_ptr_array_new_null_terminated (MOST_CARDS, g_free, TRUE);
  gtk_widget_init_template (GTK_WIDGET (self));
}
