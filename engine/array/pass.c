#include "array/pass.h"

#define STRETCH (INT64_C (1) << 20)
#define STRETCHES_PER_THREAD 8

bool
ts_scan (const TsScan *scan, int64_t start, int64_t end, void *data, const TsMonitor *monitor,
         GError **error)
{
  int64_t n_stretches = (end - start + STRETCH - 1) / STRETCH;
  int64_t batch =
      MIN (n_stretches, MIN (STRETCHES_PER_THREAD * (int64_t) g_get_num_processors (), 128));
  size_t stride = (scan->state_size + 127) / 64 * 64; /* no two share a cache line */
  g_autofree uint8_t *states = g_malloc (MAX (batch, 1) * stride);

  for (int64_t first = 0; first < n_stretches; first += batch) {
    int64_t count = MIN (batch, n_stretches - first);

    if (!ts_monitor_update (monitor, (double) first / (double) n_stretches, error))
      return false;

#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (int64_t i = 0; i < count; i++) {
      int64_t from = start + (first + i) * STRETCH, to = MIN (from + STRETCH, end);

      memset (states + i * stride, 0, scan->state_size);
      for (int64_t at = from; at < to && !ts_monitor_is_cancelled (monitor); at += TS_SCAN_BLOCK)
        scan->visit (states + i * stride, at, MIN (TS_SCAN_BLOCK, to - at), data);
    }

    if (ts_monitor_is_cancelled (monitor))
      break;
    for (int64_t i = 0; i < count; i++)
      if (!scan->merge (states + i * stride, data))
        return true;
  }
  return ts_monitor_update (monitor, 1, error);
}
