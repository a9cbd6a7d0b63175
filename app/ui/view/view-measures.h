/* Keeps a view model's figures, colours and histogram up to date: first from a sample, if the array
 * is slow to read, and then exactly. */
#pragma once

#include "ui/view/view-model.h"

/* `afresh`: the values have changed, so the whole array is sampled again. */
void ts_view_model_measure_slice (TsViewModel *self, bool afresh);
void ts_view_model_measure_region (TsViewModel *self);

/* Chooses the colours from what is known, and emits `changes` with those that follow. */
void ts_view_model_recolour (TsViewModel *self, TsChange changes);
