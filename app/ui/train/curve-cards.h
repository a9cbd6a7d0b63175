/* The Curves tab: a chart for each metric of the runs that are shown.
 *
 * Signal "view-changed": as a plot's. */
#pragma once

#include "render/chart/chart.h"
#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_CURVE_CARDS (ts_curve_cards_get_type ())
G_DECLARE_FINAL_TYPE (TsCurveCards, ts_curve_cards, TS, CURVE_CARDS, GtkBox)

/* `shared` is as for a plot. */
void ts_curve_cards_attach (TsCurveCards *self, TsTraining *training, TsChart *shared);
void ts_curve_cards_redraw (TsCurveCards *self, const TsChart *look);

/* Those that have a chart now. */
GStrv ts_curve_cards_dup_metrics (TsCurveCards *self);
