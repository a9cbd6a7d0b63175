/* A sweep: a run for each combination of some settings' values. Plain values, for any thread. */
#pragma once

#include "train/model/settings.h"

#define TS_MOST_SWEPT_RUNS 1000

typedef struct {
  char *suffix; /* of the run's name: "seed=2 lr=0.01" */
  TsSettings settings;
} TsSweepPoint;

/* Each of `axes` is KEY=VALUE,VALUE... and 0..4 stands for five whole numbers. Returns
 * TsSweepPoint, with the last axis changing fastest. */
GArray *ts_sweep_expand (const TsSettings *settings, const char *const *axes, GError **error);
