/* sgd, adam and adamw, with PyTorch's formulas. Private to the engine. Failures stay in the scope,
 * which must record no history. */
#pragma once

#include "core/scope.h"
#include "train/data/tensor-map.h"
#include "train/model/settings.h"

typedef struct TsOptimizer TsOptimizer;

TsOptimizer *ts_optimizer_new (TsTensorMap *parameters, TsOptimizerKind kind);
void ts_optimizer_free (TsOptimizer *optimizer);
TsOptimizerKind ts_optimizer_get_kind (const TsOptimizer *optimizer);

/* The live moment that a checkpoint calls `key`, which is made if need be; NULL for another key. */
TsTensor *ts_optimizer_make_moment (TsScope *s, TsOptimizer *optimizer, const char *key);

/* Goes on with these parameters. A new one starts afresh, unless it replaces one of its own name
 * and shape. */
void ts_optimizer_follow (TsOptimizer *optimizer, TsTensorMap *parameters);

/* After the backward pass: such a replacement also gets the gradient of the one that it replaced.
 */
void ts_optimizer_inherit_gradients (TsScope *s, TsOptimizer *optimizer);

/* Updates each parameter that has a gradient, and drops the gradient. Another kind of optimiser
 * than before starts afresh. `alarm` is set if a parameter, a moment or the norm for
 * clipping becomes non-finite. */
void ts_optimizer_step (TsScope *s, TsOptimizer *optimizer, const TsSettings *settings, double rate,
                        TsTensor *alarm);

/* Shows what that would make of each parameter that has a gradient, or `only` of one, and changes
 * nothing. The tensors last until `show` returns; `mean_square` is Adam's, or NULL. */
typedef void (*TsPreviewFunc) (const char *name, TsTensor *before, TsTensor *after,
                               TsTensor *mean_square, gpointer data);
void ts_optimizer_preview (TsScope *s, TsOptimizer *optimizer, const TsSettings *settings,
                           double rate, const TsTensor *only, TsPreviewFunc show, gpointer data);

/* Adds the live tensors to `state`. */
void ts_optimizer_describe_state (TsOptimizer *optimizer, TsTensorMap *state);
void ts_optimizer_restore_state (TsScope *s, TsOptimizer *optimizer, TsOptimizerKind kind,
                                 const TsTensorMap *state);

/* Starting weights may bring moments under PyTorch's names: NAME.exp_avg, NAME.exp_avg_sq and
 * NAME.step for Adam, and NAME.momentum_buffer for SGD. */
bool ts_is_moment_name (const TsTensorMap *parameters, const char *name);
void ts_optimizer_load_moments (TsScope *s, TsOptimizer *optimizer, const TsTensorMap *weights);
