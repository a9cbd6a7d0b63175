/* Trains the runs that are queued, as those of a sweep are, one after another. It works in short
 * jobs on the training lane, so whatever the transport does comes between. Main thread only.
 *
 * Signals:
 *   "changed"   it has started or stopped, or a run has gained steps
 *   "run-done"  a run has left the queue */
#pragma once

#include "document/document.h"
#include "training/recipe.h"

#define TS_TYPE_QUEUE (ts_queue_get_type ())
G_DECLARE_FINAL_TYPE (TsQueue, ts_queue, TS, QUEUE, GObject)

TsQueue *ts_queue_new (TsDocument *document);

/* Queues a run of the recipe for each combination of `axes`, as ts_sweep_expand() takes them, and
 * starts. Their names begin with `stem`. */
void ts_queue_add_sweep (TsQueue *self, const TsRecipe *recipe, const char *stem,
                         const char *const *axes);

/* The first of "sweep-1", "sweep-2"... with which no run's name begins. */
char *ts_queue_find_free_stem (TsQueue *self);

/* The runs of a project that has just been opened wait until it is started. */
void ts_queue_set_running (TsQueue *self, bool is_running);
bool ts_queue_is_running (TsQueue *self);

/* Lends the run whose turn it is, or gives NULL. `count` gets how many are queued, with that. */
TsRun *ts_queue_get_next (TsQueue *self, guint *count);

/* The runs stay, as far as they have come. */
void ts_queue_clear (TsQueue *self);
