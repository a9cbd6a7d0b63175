/* A card with one picture of the evaluation on show. It hides itself where there is none. Its
 * widget name says which: "confusion", "worst" or "regions". */
#pragma once

#include "training/training.h"

#include <gtk/gtk.h>

#define TS_TYPE_FIGURE_CARD (ts_figure_card_get_type ())
G_DECLARE_FINAL_TYPE (TsFigureCard, ts_figure_card, TS, FIGURE_CARD, GtkDrawingArea)

void ts_figure_card_attach (TsFigureCard *self, TsTraining *training);
