/* Asking a step questions in the script language. The rules of train/run/trainer.h hold.
 *
 * A question sees the model's variables and functions as the step begins, with the step's gradients
 * and random numbers, and every tensor of a TsStep by its name. A parameter also has NAME.update,
 * and the optimiser's NAME.exp_avg, NAME.exp_avg_sq or NAME.momentum_buffer before the update.
 * Whatever a question does, the run stays as it is. */
#pragma once

#include "script/copy.h"
#include "train/run/trainer.h"

typedef struct {
  const char *text;

  /* One of these is set, for the caller to clear. The answer is the final expression's value, with
   * its tensors copied to the host, and each function in it described by a string. */
  TsValue *answer;
  GError *error;
} TsQuestion;

void ts_question_clear (TsQuestion *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsQuestion, ts_question_clear)

/* The one who asks. Any member may be zero. */
typedef struct {
  TsScriptFlags flags;
  const char *prelude; /* runs before each question, as to define functions */

  /* Gives a name that the step lacks, as TsScriptHooks does. The question may change it. */
  TsValue *(*resolve) (TsScope *s, const char *name, gpointer data);

  /* Hears each variable that a question assigned, copied like an answer. `is_taken` says that the
   * step has that name too. */
  void (*keep) (const char *name, TsValue *value, bool is_taken, gpointer data);

  TsMessageFunc listener; /* for print() */
  gpointer data;
} TsAsker;

/* Runs only as much of the step as the questions need, once for them all. It fails if the step
 * cannot be reached. `asker` may be NULL. */
bool ts_trainer_ask (TsTrainer *t, int64_t step, TsQuestion *questions, int count,
                     const TsAsker *asker, GCancellable *cancellable, GError **error);

/* Whether the text names any tensor, variable or function of the step. Any thread may call. */
bool ts_step_is_mentioned (const TsStep *step, const char *text);

/* The figures of an answer, which must be a number or a tensor. */
bool ts_answer_survey (const TsValue *answer, TsSurvey *survey, GError **error);

/* At most `most` int64 steps from `first` to `last`, evenly spread, for asking each. Some that need
 * no replay come first, to give a coarse picture soon, and then the others in order. */
GArray *ts_run_plan_replay (TsRun *run, int64_t first, int64_t last, int most);
