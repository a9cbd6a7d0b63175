/* What the plots of the selected run have in common. */
#pragma once

#include "training/training.h"
#include "ui/train/plot.h"

/* A chart with the shared zoom, cursor and hover, in the application's colours, and marked with the
 * run's changes of settings and its failure. `run` may be NULL. */
TsChart ts_run_plot_begin (const TsChart *shared, TsRun *run, const char *title);
void ts_run_plot_end (TsChart *chart);

/* Sets a plot up so that a click rewinds. `owner` draws it, and passes its "view-changed" on. */
void ts_run_plot_set_up (TsPlot *plot, TsTraining *training, TsChart *shared, TsPlotFunc draw,
                         gpointer owner, const char *title);
