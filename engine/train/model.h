/* A model's script after its top level has run: its parameters, and all else in it that a step can
 * change. It belongs to the thread of its scope. Private to the engine.
 *
 * As with operations, a failure is left in the scope. */
#pragma once

#include "script/script.h"
#include "train/tensor-map.h"

#define TS_MODEL_MAX_NESTING 16

typedef struct {
  char *name;
  TsValue *list;
  TsValue *original; /* a tuple of the items that the top level left in it */
} TsModelList;

typedef struct {
  TsScope *s;
  TsScript *script;
  const char *file;
  TsTensorMap *parameters;
  TsTensorMap *tensors; /* the parameters and the other global tensors */
  GArray *lists;        /* of TsModelList */
  GHashTable *globals;  /* interned name to TsValue, as the top level left them */
} TsModel;

TsModel *ts_model_new (TsScope *s, const char *file, const char *text);
void ts_model_free (TsModel *model);

void ts_model_set_training (TsModel *model, bool training);

/* The output is a new reference, and the loss belongs to the scope. `locals` is as for
 * ts_script_call(). */
TsValue *ts_model_forward (TsModel *model, TsTensor *x, GArray *locals);
TsTensor *ts_model_loss (TsModel *model, TsValue *output, TsTensor *y, GArray *locals);

/* Copies in starting weights: one for each parameter, and any for the other global tensors. */
void ts_model_load_weights (TsModel *model, const TsTensorMap *weights);

/* Adds the live tensors to `state`, and returns JSON for the variables that have changed. */
char *ts_model_describe_state (TsModel *model, TsTensorMap *state);
void ts_model_restore_state (TsModel *model, const TsTensorMap *state, const char *variables);

/* Copies a tensor of a checkpoint into `target`, if it is there and fits. */
void ts_restore_tensor (TsScope *s, TsTensor *target, const TsTensorMap *state, const char *name);
