#include "ui/train/past-charts.h"

#include "common/signals.h"
#include "training/past.h"
#include "ui/common/resources.h"
#include "ui/train/run-plot.h"

#include <glib/gi18n.h>

#define MOST_CARDS 8
#define N_LINES 3

typedef struct {
  char *text, *title;
  TsRun *run;
  TsPast *past;
  GtkWidget *box, *plot, *busy, *progress, *problem;
  TsChartLine lines[N_LINES];
  int n_lines;
} Card;

struct _TsPastCharts {
  GtkBox parent_instance;
  TsTraining *training;
  TsChart *shared;
  GPtrArray *cards;
  bool log_scale;
};

G_DEFINE_FINAL_TYPE (TsPastCharts, ts_past_charts, GTK_TYPE_BOX)

static void
free_card (gpointer data)
{
  Card *card = data;

  g_signal_handlers_disconnect_by_data (card->past, card);
  g_object_unref (card->past);
  for (int i = 0; i < N_LINES; i++)
    g_clear_pointer (&card->lines[i].curve, ts_curve_free);
  ts_run_unref (card->run);
  g_free (card->text);
  g_free (card->title);
  g_free (card);
}

/* One number is a line. A tensor is three: its mean and its extremes. */
static void
update_card (Card *card)
{
  const GArray *points = ts_past_get_points (card->past);
  const char *const labels[N_LINES] = { _ ("mean"), _ ("greatest"), _ ("least") };
  const char *problem = ts_past_get_problem (card->past);

  card->n_lines = 1;
  for (int i = 0; i < N_LINES; i++) {
    g_clear_pointer (&card->lines[i].curve, ts_curve_free);
    card->lines[i] = (TsChartLine){ labels[i], ts_curve_new (), i };
  }
  for (guint k = 0; k < points->len; k++) {
    const TsPastPoint *point = &g_array_index (points, TsPastPoint, k);
    const double figures[N_LINES] = { point->survey.mean, point->survey.max, point->survey.min };

    card->n_lines = point->survey.count > 1 ? N_LINES : card->n_lines;
    for (int i = 0; i < N_LINES; i++)
      ts_curve_append (card->lines[i].curve, (double) point->step, figures[i]);
  }
  if (card->n_lines == 1)
    card->lines[0].label = _ ("value");
  card->lines[0].unlisted = card->n_lines == 1;

  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (card->progress),
                                 ts_past_get_fraction (card->past));
  if (!ts_past_is_busy (card->past) && gtk_widget_get_focus_child (card->busy))
    gtk_widget_grab_focus (card->plot);
  gtk_widget_set_visible (card->busy, ts_past_is_busy (card->past));
  gtk_label_set_text (GTK_LABEL (card->problem), problem ?: "");
  gtk_widget_set_visible (card->problem, problem != NULL);
  gtk_widget_queue_draw (card->plot);
}

static TsChartFrame
draw (TsPlot *plot, cairo_t *cr, int width, int height, gpointer data)
{
  TsPastCharts *self = data;
  const Card *card = g_object_get_data (G_OBJECT (plot), "card");
  TsChart chart = ts_run_plot_begin (self->shared, card->run, card->title);

  chart.lines = card->lines;
  chart.n_lines = card->n_lines;
  chart.log_scale = self->log_scale;

  TsChartFrame frame = ts_chart_draw (cr, &chart, width, height);
  ts_run_plot_end (&chart);
  return frame;
}

void
ts_past_charts_redraw (TsPastCharts *self, bool log_scale)
{
  self->log_scale = log_scale;
  for (guint i = 0; i < self->cards->len; i++)
    gtk_widget_queue_draw (((Card *) self->cards->pdata[i])->plot);
}

static Card *
find_card (TsPastCharts *self, GVariant *text)
{
  TsRun *run = ts_transport_get_run (self->training->transport);

  for (guint i = 0; i < self->cards->len; i++) {
    Card *card = self->cards->pdata[i];

    if (card->run == run && g_str_equal (card->text, g_variant_get_string (text, NULL)))
      return card;
  }
  return NULL;
}

static void
remove_card (TsPastCharts *self, Card *card)
{
  if (card)
    gtk_box_remove (GTK_BOX (self), card->box);
  g_ptr_array_remove (self->cards, card);
}

/* A plot belongs to its run, and shows while that is selected. */
static void
follow_run (TsPastCharts *self)
{
  bool shows_any = false;

  for (guint i = self->cards->len; i-- > 0;) {
    Card *card = self->cards->pdata[i];
    bool shows = card->run == ts_transport_get_run (self->training->transport);

    gtk_widget_set_visible (card->box, shows);
    shows_any |= shows;
    if (!g_ptr_array_find (ts_run_list_get_runs (self->training->runs), card->run, NULL))
      remove_card (self, card);
  }
  gtk_widget_set_visible (GTK_WIDGET (self), shows_any);
}

static void
add_card (TsPastCharts *self, const char *text, TsPast *past)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (TS_RESOURCES "/train/past-chart.ui");
  Card *card = g_new (Card, 1);

  *card = (Card){ g_strdup (text),
                  g_strdelimit (g_strdup (text), "\n", ' '),
                  ts_run_ref (ts_transport_get_run (self->training->transport)),
                  past,
                  GTK_WIDGET (gtk_builder_get_object (builder, "box")),
                  GTK_WIDGET (gtk_builder_get_object (builder, "plot")),
                  GTK_WIDGET (gtk_builder_get_object (builder, "busy")),
                  GTK_WIDGET (gtk_builder_get_object (builder, "progress")),
                  GTK_WIDGET (gtk_builder_get_object (builder, "problem")) };
  for (const char *const *id = (const char *[]){ "cancel", "again", "close", NULL }; *id; id++)
    gtk_actionable_set_action_target (GTK_ACTIONABLE (gtk_builder_get_object (builder, *id)), "s",
                                      text);
  g_object_set_data (G_OBJECT (card->plot), "card", card);
  ts_run_plot_set_up (TS_PLOT (card->plot), self->training, self->shared, draw, self, card->title);
  g_signal_connect_swapped (past, "changed", G_CALLBACK (update_card), card);
  g_ptr_array_add (self->cards, card);
  gtk_box_prepend (GTK_BOX (self), card->box);
  update_card (card);
}

static void
on_plot (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TsPastCharts *self = data;
  g_autoptr (GVariant) held = g_variant_ref (parameter); /* its button may go */
  const char *text = g_variant_get_string (held, NULL);
  bool is_zoomed = self->shared->first < self->shared->last;
  TsPast *past =
      ts_past_new (self->training->transport, text, is_zoomed ? (int64_t) self->shared->first : 1,
                   is_zoomed ? (int64_t) ceil (self->shared->last) : G_MAXINT64);

  if (!past)
    return;
  remove_card (self, find_card (self, held)
                         ?: self->cards->len == MOST_CARDS ? self->cards->pdata[0]
                                                           : NULL);
  add_card (self, text, past);
  follow_run (self);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.train-tab", "s", "curves");
}

static void
on_cancel (GSimpleAction *action, GVariant *text, gpointer self)
{
  if (find_card (self, text))
    ts_past_cancel (find_card (self, text)->past);
}

static void
on_close (GSimpleAction *action, GVariant *text, gpointer self)
{
  remove_card (self, find_card (self, text));
  follow_run (self);
}

void
ts_past_charts_attach (TsPastCharts *self, TsTraining *training, TsChart *shared,
                       GActionMap *window)
{
  static const GActionEntry actions[] = { { "train-plot", on_plot, "s" },
                                          { "train-plot-cancel", on_cancel, "s" },
                                          { "train-plot-close", on_close, "s" } };

  self->training = training;
  self->shared = shared;
  g_action_map_add_action_entries (window, actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (follow_run), self,
                           G_CONNECT_SWAPPED);
  follow_run (self);
}

static void
ts_past_charts_finalize (GObject *object)
{
  g_ptr_array_unref (TS_PAST_CHARTS (object)->cards);
  G_OBJECT_CLASS (ts_past_charts_parent_class)->finalize (object);
}

static void
ts_past_charts_dispose (GObject *object)
{
  g_ptr_array_set_size (TS_PAST_CHARTS (object)->cards, 0);
  G_OBJECT_CLASS (ts_past_charts_parent_class)->dispose (object);
}

static void
ts_past_charts_class_init (TsPastChartsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_past_charts_dispose;
  G_OBJECT_CLASS (klass)->finalize = ts_past_charts_finalize;
  ts_add_signals (TS_TYPE_PAST_CHARTS, "view-changed");
  g_type_ensure (TS_TYPE_PLOT);
}

static void
ts_past_charts_init (TsPastCharts *self)
{
  self->cards = g_ptr_array_new_with_free_func (free_card);
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
}
