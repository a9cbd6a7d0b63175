/* Makes the snapshots of a step within some room, and outlines of the rest. Private to the engine.
 * Failures stay in the scope. */
#pragma once

#include "core/scope.h"

typedef struct {
  TsScope *s;
  int64_t room;       /* the bytes that are left */
  GHashTable *copies; /* so that a tensor with several names is copied once */
} TsKeeper;

TsKeeper ts_keeper_make (TsScope *s, int64_t room);

/* Lets go of the tensors that it has copied. */
void ts_keeper_clear (TsKeeper *keeper);

/* Whether that many bytes may be kept, which are then counted. A few always may. */
bool ts_keeper_claim (TsKeeper *keeper, int64_t bytes, bool insists);

/* A snapshot if there is room, or else an outline, with a glimpse if wanted. */
TsTensor *ts_keeper_dup (TsKeeper *keeper, TsTensor *live, bool insists, bool wants_glimpse);

/* A snapshot if `keeps`, whatever room there is, and else an outline. NULL gives NULL. */
TsTensor *ts_dup_or_outline (TsScope *s, TsTensor *live, bool keeps);
