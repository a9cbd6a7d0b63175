#include "vulkan/hazards.h"

static bool
overlap (const TsRange *a, int n_a, const TsRange *b, int n_b)
{
  for (int i = 0; i < n_a; i++)
    for (int j = 0; j < n_b; j++)
      if (a[i].start < b[j].end && b[j].start < a[i].end)
        return true;
  return false;
}

bool
ts_hazards_add (TsHazards *h, const TsRange *reads, int n_reads, const TsRange *writes,
                int n_writes)
{
  bool barrier = h->n_reads + n_reads > TS_MAX_HAZARDS || h->n_writes + n_writes > TS_MAX_HAZARDS
                 || overlap (reads, n_reads, h->writes, h->n_writes)
                 || overlap (writes, n_writes, h->writes, h->n_writes)
                 || overlap (writes, n_writes, h->reads, h->n_reads);

  if (barrier)
    h->n_reads = h->n_writes = 0;
  for (int i = 0; i < n_reads; i++)
    h->reads[h->n_reads++] = reads[i];
  for (int i = 0; i < n_writes; i++)
    h->writes[h->n_writes++] = writes[i];
  return barrier;
}
