#include "ui/window/job-bar.h"

#include "ui/common/resources.h"

#define TICK_MS 100
#define TICKS_BEFORE_SHOWING 4

struct _TsJobBar {
  AdwBin parent;
  GtkLabel *label;
  GtkProgressBar *progress;
  TsJobs *jobs;
  guint tick_source;
  int n_ticks;
};

G_DEFINE_FINAL_TYPE (TsJobBar, ts_job_bar, ADW_TYPE_BIN)

static gboolean
tick (gpointer data)
{
  TsJobBar *self = data;
  double fraction;

  gtk_label_set_text (self->label, ts_jobs_get_current (self->jobs, &fraction));
  if (fraction > 0)
    gtk_progress_bar_set_fraction (self->progress, fraction);
  else
    gtk_progress_bar_pulse (self->progress);
  gtk_widget_set_visible (GTK_WIDGET (self), ++self->n_ticks >= TICKS_BEFORE_SHOWING);
  return G_SOURCE_CONTINUE;
}

static void
on_jobs_changed (TsJobBar *self)
{
  double fraction;

  if (!ts_jobs_get_current (self->jobs, &fraction)) {
    g_clear_handle_id (&self->tick_source, g_source_remove);
    gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
    self->n_ticks = 0;
  } else if (!self->tick_source) {
    self->tick_source = g_timeout_add (TICK_MS, tick, self);
  }
}

static void
on_cancel (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ts_jobs_cancel_current (TS_JOB_BAR (self)->jobs);
}

void
ts_job_bar_attach (TsJobBar *self, TsJobs *jobs, GActionMap *window)
{
  self->jobs = g_object_ref (jobs);
  g_action_map_add_action_entries (window, &(GActionEntry){ "cancel-job", on_cancel }, 1, self);
  g_signal_connect_object (jobs, "changed", G_CALLBACK (on_jobs_changed), self, G_CONNECT_SWAPPED);
}

static void
ts_job_bar_dispose (GObject *object)
{
  TsJobBar *self = TS_JOB_BAR (object);

  g_clear_handle_id (&self->tick_source, g_source_remove);
  g_clear_object (&self->jobs);
  G_OBJECT_CLASS (ts_job_bar_parent_class)->dispose (object);
}

static void
ts_job_bar_class_init (TsJobBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_job_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/window/job-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, TsJobBar, label);
  gtk_widget_class_bind_template_child (widget_class, TsJobBar, progress);
}

static void
ts_job_bar_init (TsJobBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
