/* Play, the steps and the timeline, over a line that says where the run stands or why it stopped.
 * Both the Train page and the Graph page have one. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_TRANSPORT_BAR (ts_transport_bar_get_type ())
G_DECLARE_FINAL_TYPE (TsTransportBar, ts_transport_bar, TS, TRANSPORT_BAR, AdwBin)

void ts_transport_bar_attach (TsTransportBar *self, TsTraining *training);

/* Puts a page's own controls at either end. */
void ts_transport_bar_add_controls (TsTransportBar *self, GtkWidget *start, GtkWidget *end);
