/* A document's training: the recipe, and the debugger's place in a run. It keeps both in the
 * session. The Train and Graph pages show it. Main thread only.
 *
 * Signals, for views that show several of its parts:
 *   "changed"       anything has changed, or the run has gained steps
 *   "runs-changed"  a run came, went, failed, was renamed, selected, hidden or shown
 *   "answered" (const char *text, TsTensor *answer)  the console's question gave a large tensor
 *   "predicted" (const char *path)  predictions have been written */
#pragma once

#include "training/queue.h"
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
  TsQueue *queue;
  bool is_ungrouped;

  /*< private >*/
  GPtrArray *groups; /* overlay.c; NULL until it is needed again */
  guint n_setting_changes;
};

/* Lends the document's own, which is made on first use. */
TsTraining *ts_training_get (TsDocument *document);

/* Whether runs that differ only in their seed are drawn and listed as one. */
void ts_training_set_grouped (TsTraining *self, bool is_grouped);

/* overlay.c. All runs as ts_runs_group_by_seed() gives them, lent until "runs-changed". A group's
 * index is its colour. */
GPtrArray *ts_training_get_groups (TsTraining *self);

/* Just the runs that are shown: the selected one's group, then the others, newest first. `colours`
 * may be NULL, or gets an int for each. */
GPtrArray *ts_training_dup_shown_groups (TsTraining *self, GArray *colours);

/* prediction.c. The step at whose start the selected run has the weights that matter: at the end of
 * the timeline, those after the last update. */
int64_t ts_training_get_weights_step (TsTraining *self);

/* Writes what those weights make of open tensors, given by an id for each input. */
void ts_training_predict (TsTraining *self, const char *const *ids, const char *path);

/* examples.c: "fashion-mnist" or "spirals". */
void ts_training_start_example (TsTraining *self, const char *name);
