#include "ui/train/run-plot.h"

#include <adwaita.h>

TsChart
ts_run_plot_begin (const TsChart *shared, TsRun *run, const char *title)
{
  g_autoptr (GArray) changes = run ? ts_run_dup_changes (run) : NULL;
  g_autofree char *failure = run ? ts_run_dup_failure (run) : NULL;
  int n_changes = changes ? (int) changes->len - 1 : 0;
  double *steps = g_new (double, n_changes);

  for (int i = 0; i < n_changes; i++)
    steps[i] = (double) g_array_index (changes, TsSettingsChange, i + 1).step;
  return (TsChart){ .title = title,
                    .first = shared->first,
                    .last = shared->last,
                    .cursor = shared->cursor,
                    .hover = shared->hover,
                    .failure = failure ? (double) ts_run_get_n_steps (run) + 1 : 0,
                    .changes = steps,
                    .n_changes = n_changes,
                    .dark = adw_style_manager_get_dark (adw_style_manager_get_default ()) };
}

void
ts_run_plot_end (TsChart *chart)
{
  g_free ((double *) chart->changes);
}

static void
rewind_to (TsTransport *transport, double step)
{
  ts_transport_rewind (transport, (int64_t) step);
}

static void
pass_on (gpointer owner)
{
  g_signal_emit_by_name (owner, "view-changed");
}

void
ts_run_plot_set_up (TsPlot *plot, TsTraining *training, TsChart *shared, TsPlotFunc draw,
                    gpointer owner, const char *title)
{
  ts_plot_set_up (plot, shared, draw, owner);
  gtk_accessible_update_property (GTK_ACCESSIBLE (plot), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  g_signal_connect_object (plot, "picked", G_CALLBACK (rewind_to), training->transport,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (plot, "view-changed", G_CALLBACK (pass_on), owner, G_CONNECT_SWAPPED);
}
