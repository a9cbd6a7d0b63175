/* A document's training: the recipe, and the debugger's place in a run. It keeps both in the
 * session. The Train and Graph pages show it. Main thread only.
 *
 * Signals, for views that show several of its parts:
 *   "changed"       anything has changed, or the run has gained steps
 *   "runs-changed"  a run came, went, failed, was renamed, selected, hidden or shown
 *   "answered" (const char *text, TsTensor *answer)  the console's question gave a large tensor */
#pragma once

#include "training/transport.h"

#define TS_TYPE_TRAINING (ts_training_get_type ())
G_DECLARE_FINAL_TYPE (TsTraining, ts_training, TS, TRAINING, GObject)

/* The parts last as long as the document, which owns it. */
struct _TsTraining {
  GObject parent;
  TsDocument *document;
  TsRunList *runs; /* the document's */
  TsRecipeEditor *editor;
  TsTransport *transport;
};

/* Lends the document's own, which is made on first use. */
TsTraining *ts_training_get (TsDocument *document);

/* examples.c: "fashion-mnist" or "spirals". */
void ts_training_start_example (TsTraining *self, const char *name);
