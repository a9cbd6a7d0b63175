/* The Train page: transport on top, charts in the middle, the model and its settings on one side
 * and watched tensors on the other. */
#pragma once

#include <adwaita.h>

#include "document/document.h"

#define TS_TYPE_TRAIN_PAGE (ts_train_page_get_type ())
G_DECLARE_FINAL_TYPE (TsTrainPage, ts_train_page, TS, TRAIN_PAGE, AdwBin)

/* Call once. Adds the page's actions, all named "train-...", to the window. One serves other parts
 * of the window: "train-show-run" (s) selects a run. */
void ts_train_page_attach (TsTrainPage *self, TsDocument *document, GActionMap *window);

/* Opens "fashion-mnist" or "spirals", and trains it. */
void ts_train_page_start_example (TsTrainPage *self, const char *name);

/* Puts a model in the editor. `name` is what messages call it: "mlp.tscript". The action signal
 * "open-model" does the same. */
void ts_train_page_open_model (TsTrainPage *self, const char *path, const char *text);

/* Signal "present": the page has something to show, and the window should turn to it. */
