/* Play, the steps and the timeline, over a line that says where the run stands or why it stopped.
 * Both the Train page and the Graph page have one. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_TRANSPORT (ts_transport_get_type ())
G_DECLARE_FINAL_TYPE (TsTransport, ts_transport, TS, TRANSPORT, AdwBin)

void ts_transport_attach (TsTransport *self, TsTraining *training);

/* Puts a page's own controls at either end. */
void ts_transport_add_controls (TsTransport *self, GtkWidget *start, GtkWidget *end);
