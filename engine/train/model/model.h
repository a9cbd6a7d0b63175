/* A model's script after its top level has run: its parameters, and all else in it that a step can
 * change. It belongs to the thread of its scope. Private to the engine.
 *
 * As with operations, a failure is left in the scope. */
#pragma once

#include "script/walk.h"
#include "train/data/dataset.h"
#include "train/data/tensor-map.h"
#include "train/model/tracked.h"

#include <json-glib/json-glib.h>

/* A value with an identity, as the top level left it. Checkpoints keep the differences. */
typedef struct {
  char *name;
  TsValue *value;
  TsValue *items;     /* of a list: a tuple of them */
  JsonObject *traits; /* of a tensor: all but its values */
  TsTensor *memory;   /* of a tensor: its values, unless another origin's cover them */
  char *key;          /* of `memory` in a checkpoint */
  bool is_hidden;     /* from format 1's first writers, who kept nothing of it */
} TsOrigin;

/* What the loss takes the output for, if there are two classes and one number for each sample. */
typedef enum { TS_OUTPUT_UNKNOWN, TS_OUTPUT_LOGIT, TS_OUTPUT_PROBABILITY } TsOutputKind;

typedef struct {
  TsScope *s;
  TsScript *script;
  const char *file;
  TsSyntax *tree;
  TsTensorMap *parameters;  /* replaced by another map when they change */
  TsOutputKind output_kind; /* as of the last loss */
  bool began_from_weights;

  /* If the last loss classified just some of the targets, as a language model's does after shifting
   * them: the scores that it took, and those targets. */
  TsTensor *classified[2];

  /* If the last loss outside training took a difference: its predictions and its targets. */
  TsTensor *regressed[2];
  bool is_training;

  GArray *tracked; /* of TsTracked, since forward() was last called */

  /* A run whose checkpoints named no parameters goes on with those that it always had. */
  bool finds_parameters;
  bool may_lack_state; /* it was restored from such a checkpoint, which left something out */

  /*< private >*/
  GArray *origins;        /* of TsOrigin, in the order of `first_walk` */
  TsWalk *first_walk;     /* as the top level left the variables */
  GPtrArray *first_names; /* of the globals */
  GHashTable *first_globals;
  TsTensorMap *first_parameters; /* made by param(), and not hidden */
  bool has_run;

  TsWalk *walk;        /* as the last step left them */
  TsWalk *next_walk;   /* as this step's loss left them */
  bool has_stumps;     /* see history.c */
  GHashTable *logs;    /* a list to a tuple of the items that those walks pass over */
  GHashTable *logged;  /* the tensors among them, and their storage */
  GPtrArray *newborn;  /* the results of this step's param() */
  int64_t n_targets;   /* during the loss, and else 0 */
  GPtrArray *followed; /* during the loss: the output, and what was computed from it */
} TsModel;

TsModel *ts_model_new (TsScope *s, const char *file, const char *text);
void ts_model_free (TsModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsModel, ts_model_free)

void ts_model_set_training (TsModel *model, bool training);

/* The arguments of forward(). Without names there is one, which is given by its place. */
typedef struct {
  int count;
  const char *const *names;
  TsTensor *tensors[TS_MOST_INPUTS];
} TsInputs;

/* The output is a new reference, and the loss belongs to the scope. `locals` is as for
 * ts_script_call(). */
TsValue *ts_model_forward (TsModel *model, const TsInputs *inputs, GArray *locals);
TsTensor *ts_model_loss (TsModel *model, TsValue *output, TsTensor *y, GArray *locals);

/* output.c: an output may be a tensor, or a tuple, list or dictionary of them. */

/* Lends the tensor that holds the predictions for the targets `y`, which may be NULL: the output
 * itself, its "logits" or the like, or else its first part with a row for each. NULL if none. */
TsTensor *ts_output_find_scores (const TsValue *output, const TsTensor *y);

/* The output with `change` applied to each of its tensors. */
typedef TsTensor *(*TsChangeFunc) (TsScope *s, TsTensor *tensor, gpointer data);
TsValue *ts_output_map (TsScope *s, TsValue *output, TsChangeFunc change, gpointer data);

/* vocabulary.c */

/* The word of each token, some perhaps NULL; or NULL if the script has no vocabulary. */
GPtrArray *ts_model_dup_vocabulary (TsModel *model);

/* The start of each row as text. NULL unless `tokens` is a matrix of integers. */
GStrv ts_spell_tokens (TsScope *s, const GPtrArray *words, TsTensor *tokens);

/* source.c */

/* Whether some function of the script has a node that passes the test. */
bool ts_model_search_functions (const TsModel *model, bool (*test) (const TsSyntax *node));
bool ts_model_may_make_parameters (const TsModel *model);

/* Fails or gives a notice, with the site's place in front. `site` may be NULL. */
void ts_model_report (TsModel *model, bool is_error, const TsSite *site, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* parameters.c */

/* After a training step's loss: takes up the parameters that it made, and lets go of those that it
 * dropped. At the top level, `loss` is NULL. */
void ts_model_find_parameters (TsModel *model, TsTensor *loss);

/* The parameters, and the other tensors that the variables now hold, by name. */
TsTensorMap *ts_model_dup_tensors (TsModel *model);

/* state-dict.c */

/* An exported script holds only the shapes of its tensors. It names the file of their values in
 * one global, and keeps those that PyTorch does not save in another. */
#define TS_STARTING_WEIGHTS "starting_weights"
#define TS_CONSTANTS "constants."

TsTensorMap *ts_model_dup_state_dict (TsModel *model); /* NULL if the script has none */

/* What a file of the model's weights holds: its state_dict, or else all its tensors. */
TsTensorMap *ts_model_dup_saved_tensors (TsModel *model);

/* `weights`, with a tensor that state_dict has under several keys under the first of them. */
TsTensorMap *ts_model_dup_untied (TsModel *model, const TsTensorMap *weights);

/* history.c */

/* Between steps: leaves the variables with nothing that a checkpoint could not keep. */
void ts_model_cut_history (TsModel *model);

/* The nodes that a backward pass from `root` would reach. */
GPtrArray *ts_list_gradient_path (TsTensor *root);

/* Fails if the gradient of `root` would have to go back past such a cut. */
void ts_model_check_history (TsModel *model, TsTensor *root);

/* "leaf", or the kind of a cut history: "top-level" or "earlier-step". NULL for any other. */
const char *ts_tensor_get_history (TsTensor *tensor);
bool ts_tensor_set_history (TsTensor *tensor, const char *history, TsSite *site);

/* logs.c */

/* A walk that passes over the logs, as they were noted after the last step. */
TsWalk *ts_model_walk (TsModel *model);
void ts_model_note_logs (TsModel *model);
void ts_model_forget_logs (TsModel *model);

/* run/starting-weights.c */

/* Copies in starting weights by name, with a notice of all that did not match. Unless `lenient`, a
 * parameter that is missing or has another shape is an error. */
void ts_model_load_weights (TsModel *model, const TsTensorMap *weights, bool lenient);

/* The weights, or the group of them that has most of the parameters, as a training checkpoint's
 * "state_dict" does. Of two that fit as well it takes the first if `lenient`, and else fails. */
TsTensorMap *ts_model_choose_weights (TsModel *model, const TsTensorMap *weights, bool lenient);

/* Fails if the script names a file of starting weights. */
void ts_model_check_self_made (TsModel *model);

/* describe.c */

/* Notes the origins, once the top level has run. */
void ts_model_note_origins (TsModel *model);

/* Adds the live tensors to `state`, and returns JSON for the variables that have changed. */
char *ts_model_describe_state (TsModel *model, TsTensorMap *state);

/* restore.c */

/* False if that needs a new model, because the checkpoint leaves some of it as it is. */
bool ts_model_can_restore (const TsModel *model, const char *variables);
void ts_model_restore_state (TsModel *model, const TsTensorMap *state, const char *variables,
                             int64_t step);

/* False if the variables say that their run began from the script's own values. */
bool ts_state_may_be_given (const char *variables);
bool ts_state_is_given (const char *variables); /* they say that it did not */

/* Copies a tensor of a checkpoint into `target`, if it is there and fits. */
void ts_restore_tensor (TsScope *s, TsTensor *target, const TsTensorMap *state, const char *name);

/* gaps.c: notes what a checkpoint that names no parameters may have left out, and gives a
 * notice unless it is the first. */
void ts_model_report_gaps (TsModel *model, int64_t step);
