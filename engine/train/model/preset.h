/* Model scripts written to fit some data. Any thread may call. */
#pragma once

#include "core/tensor.h"

typedef enum {
  TS_PRESET_LINEAR,
  TS_PRESET_MLP,
  TS_PRESET_CNN,
  TS_PRESET_AUTOENCODER,
  TS_PRESET_TRANSFORMER,
  TS_N_PRESETS,
} TsPreset;

/* "linear", "mlp", "cnn", "autoencoder" or "transformer". */
const char *ts_preset_get_name (TsPreset preset);

/* A script for these inputs and targets. It standardises the inputs, and classifies or regresses as
 * the targets suggest. An autoencoder ignores `y`, and is to be trained with x as its targets.
 * `classes` are the names of the labels from 0 up, or NULL. It reads all the data, and stops once
 * the thread's current GCancellable is cancelled. */
char *ts_preset_write (TsPreset preset, TsTensor *x, TsTensor *y, const char *const *classes,
                       GError **error);
