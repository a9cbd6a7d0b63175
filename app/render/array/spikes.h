/* Tells a picture's lone spikes from the largest values of a long tail.
 *
 * In data such as incomes or gradients some values always stand out from their neighbours. But they
 * thin out steadily: the largest is about as far beyond the tenth as that is beyond the hundredth.
 * A spike is lone only if it lies much further out than the tail would lead one to expect. */
#pragma once

#include "render/array/bins.h"

#define TS_MAX_SPIKES 8
#define TS_TAIL_LENGTH 45

typedef struct {
  int64_t bin;
  double value;
} TsSpike;

/* It starts as zeros, but for `middle`. */
typedef struct {
  double middle;               /* of the ordinary values */
  double tail[TS_TAIL_LENGTH]; /* the greatest distances of bins from that, largest first */
  TsSpike found[TS_MAX_SPIKES];
  int64_t count;
} TsSpikes;

/* Takes in every bin that has a finite value, with `spike` if it stands out where it is. */
void ts_spikes_add (TsSpikes *spikes, const TsBin *bin, const TsSpike *spike);

/* Moves the lone ones to the start of `found`, and returns how many they are. */
int ts_spikes_keep_lone (TsSpikes *spikes);
