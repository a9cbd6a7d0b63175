/* The settings of a training run. Plain values, for any thread. */
#pragma once

#include "core/device.h"

typedef enum { TS_OPTIMIZER_SGD, TS_OPTIMIZER_ADAM, TS_OPTIMIZER_ADAMW } TsOptimizerKind;

typedef enum {
  TS_SCHEDULE_CONSTANT,
  TS_SCHEDULE_COSINE, /* half a cosine, down to zero at the horizon */
  TS_SCHEDULE_LINEAR, /* a line, down to zero at the horizon */
  TS_SCHEDULE_STEP,   /* a tenth from half the horizon on, a hundredth from three quarters */
} TsSchedule;

typedef struct {
  TsOptimizerKind optimizer;
  double lr, momentum, beta1, beta2, weight_decay;
  double clip; /* the largest norm of all gradients together; 0 for none */
  TsSchedule schedule;
  int64_t warmup, horizon; /* in steps */
  int64_t batch, seed;
  bool shuffle;
  char device[32];        /* as in TsDeviceInfo */
  int64_t validate_every; /* steps; 0 to go by epochs */
  int64_t budget;         /* for checkpoints, in MB, or TS_BUDGET_AUTO */
} TsSettings;

#define TS_BUDGET_AUTO (-1) /* sized to the model */

TsSettings ts_settings_default (void);

/* Each setting has a key, which is also its flag and its name in a project: "weight-decay". */
typedef struct {
  const char *key, *placeholder, *help;
} TsSettingInfo;

/* Number `index`, or NULL past the last. */
const TsSettingInfo *ts_settings_get_info (guint index);

/* The value as text that reads back exactly, in any locale. */
char *ts_settings_dup_text (const TsSettings *settings, const char *key);

/* Fails, and changes nothing, if the key is unknown or the value is not one that it can take. */
bool ts_settings_set_text (TsSettings *settings, const char *key, const char *text, GError **error);

bool ts_settings_equal (const TsSettings *a, const TsSettings *b);

/* The learning rate of a step, after warm-up and schedule. */
double ts_settings_get_rate (const TsSettings *settings, int64_t step);
