/* The tensors that share a nominal layout, as primitives/nominal.h describes it. */
#pragma once

#include "core/tensor-private.h"

typedef struct {
  GHashTable *members; /* of TsTensor, not owned */
  int64_t count;       /* of the elements in the nominal block */
  bool may_be_spread;  /* over several blocks */
} TsFamily;

struct TsNominal {
  TsTensor actual, wanted; /* all of the storage, for the geometry alone */
  TsFamily *family;        /* counted */
};

/* Guards the members of all families. */
extern GRecMutex ts_family_lock;

/* For a tensor or storage that is being freed, on any thread. */
void ts_nominal_leave (TsTensor *member);
void ts_nominal_free (TsNominal *nominal);
