/* What a watched expression gave at one step. It does not change, so any thread may read it. */
#pragma once

#include <tensorscope.h>

/* A tensor, or else words: another value as Python prints it, or an error. */
typedef struct {
  TsTensor *tensor;
  char *text;
} TsAnswer;

/* An empty table from texts to their TsAnswer. */
GHashTable *ts_answers_new (void);

/* Adds those of the `texts` that name no tensor of the step. */
bool ts_answers_find (GHashTable *answers, TsTrainer *trainer, const TsStep *step, GStrv texts,
                      GCancellable *cancellable, GError **error);
