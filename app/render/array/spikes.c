#include "render/array/spikes.h"

#include <math.h>

/* If the tail falls by a factor from its ninth value to its last, its first lies beyond the ninth
 * by this power of that factor about once in a thousand times. */
#define LONE_POWER 6
#define SHORT_TAIL_BELOW 1.12

static double
get_distance (const TsSpikes *spikes, double value)
{
  return fabs (value / 2 - spikes->middle / 2);
}

void
ts_spikes_add (TsSpikes *spikes, const TsBin *bin, const TsSpike *spike)
{
  double distance = MAX (get_distance (spikes, bin->min), get_distance (spikes, bin->max));
  int at = TS_TAIL_LENGTH - 1;

  if (distance > spikes->tail[at]) {
    for (; at > 0 && spikes->tail[at - 1] < distance; at--)
      spikes->tail[at] = spikes->tail[at - 1];
    spikes->tail[at] = distance;
  }
  if (spike == NULL)
    return;

  /* Of too many, those furthest out stay. */
  TsSpike *slot = &spikes->found[spikes->count < TS_MAX_SPIKES ? spikes->count : 0];
  for (int i = 1; spikes->count >= TS_MAX_SPIKES && i < TS_MAX_SPIKES; i++)
    if (get_distance (spikes, spikes->found[i].value) < get_distance (spikes, slot->value))
      slot = &spikes->found[i];
  if (spikes->count++ < TS_MAX_SPIKES
      || get_distance (spikes, spike->value) > get_distance (spikes, slot->value))
    *slot = *spike;
}

int
ts_spikes_keep_lone (TsSpikes *spikes)
{
  double ninth = spikes->tail[TS_MAX_SPIKES];
  double fall = ninth > 0 ? ninth / spikes->tail[TS_TAIL_LENGTH - 1] : 1;
  bool are_few = spikes->count <= TS_MAX_SPIKES && fall < SHORT_TAIL_BELOW;
  int kept = 0;

  for (int i = 0; i < MIN (spikes->count, TS_MAX_SPIKES); i++)
    if (are_few
        || get_distance (spikes, spikes->found[i].value) > 2 * ninth * pow (fall, LONE_POWER))
      spikes->found[kept++] = spikes->found[i];
  return kept;
}
