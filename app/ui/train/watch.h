/* The pinned tensors of the step on show, each in a small tensor view. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_WATCH (ts_watch_get_type ())
G_DECLARE_FINAL_TYPE (TsWatch, ts_watch, TS, WATCH, AdwBin)

/* Adds the actions train-pin, train-unpin and train-keep, which take a tensor's name. */
void ts_watch_attach (TsWatch *self, TsTraining *training, GActionMap *window);

void ts_watch_save_state (TsWatch *self, JsonObject *state);
void ts_watch_restore_state (TsWatch *self, JsonObject *state);
