/* The stack machine that turns a pickle, of protocols 0 to 5, into plain data. It imports nothing
 * and calls nothing. Its time is linear in the pickle's size, and its memory is limited. */
#pragma once

#include "formats/pickle/value.h"

/* One or more pickles that lie in the same bytes, and the values loaded from them. */
typedef struct {
  GBytes *contents;
  size_t position; /* where the next pickle starts */
  size_t memory;   /* what the values take, in bytes */

  /* Of TsPickled: each TS_PICKLED_REFERENCE so far. */
  GArray *references;

  /* PyTorch's TsTorchStorage for each key that a reference may give, or NULL. */
  GHashTable *storages;

  /*< private >*/
  TsPickledItems *newest;
  GStringChunk *names;
} TsPickle;

TsPickle *ts_pickle_new (GBytes *contents);
TsPickle *ts_pickle_ref (TsPickle *pickle);
void ts_pickle_unref (TsPickle *pickle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsPickle, ts_pickle_unref)

/* Loads the pickle at `position`, and moves that past it. The error gives just the cause. */
bool ts_pickle_load (TsPickle *pickle, TsPickled *value, const TsMonitor *monitor, GError **error);

/* Passes over bytes between two pickles, and gives the first. Fails if they are not there. */
const uint8_t *ts_pickle_skip (TsPickle *pickle, uint64_t count, uint64_t size, GError **error);
