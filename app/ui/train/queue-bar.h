/* A line about the runs that are queued, with Pause and Resume. It shows only while there are some.
 */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_QUEUE_BAR (ts_queue_bar_get_type ())
G_DECLARE_FINAL_TYPE (TsQueueBar, ts_queue_bar, TS, QUEUE_BAR, GtkBox)

/* Adds the actions train-queue-resume, train-queue-pause and train-queue-clear. */
void ts_queue_bar_attach (TsQueueBar *self, TsTraining *training, GActionMap *window);
