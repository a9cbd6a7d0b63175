#include "array/pass.h"

#define STRETCH (INT64_C (1) << 20)
#define STRETCHES_PER_THREAD 8

/* No less than a tile, or several threads would wait for one to decode it. */
static int64_t
choose_stretch (const TsArray *array)
{
  int64_t tile = 1;

  for (int axis = 0; array->by_tiles && axis < array->rank; axis++)
    tile *= MIN (array->grain[axis], array->shape[axis]);
  return MAX (STRETCH, tile);
}

bool
ts_pass_run (const TsArrayPass *pass, const TsArray *array, int64_t start, int64_t end, void *data,
             const TsMonitor *monitor, GError **error)
{
  int64_t stretch = choose_stretch (array), n_stretches = (end - start + stretch - 1) / stretch;
  int64_t batch =
      MIN (n_stretches, MIN (STRETCHES_PER_THREAD * (int64_t) g_get_num_processors (), 128));
  size_t stride = (pass->state_size + 127) / 64 * 64; /* no two share a cache line */
  g_autofree uint8_t *states = g_malloc (MAX (batch, 1) * stride);

  for (int64_t first = 0; first < n_stretches && !ts_array_source_has_failed (array->source);
       first += batch) {
    int64_t count = MIN (batch, n_stretches - first);

    if (!ts_monitor_update (monitor, (double) first / (double) n_stretches, error))
      return false;

#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (int64_t i = 0; i < count; i++) {
      int64_t from = start + (first + i) * stretch, to = MIN (from + stretch, end);

      memset (states + i * stride, 0, pass->state_size);
      for (int64_t at = from; at < to && !ts_monitor_is_cancelled (monitor); at += TS_PASS_BATCH)
        pass->visit (states + i * stride, at, MIN (TS_PASS_BATCH, to - at), data);
    }

    if (ts_monitor_is_cancelled (monitor))
      break;
    for (int64_t i = 0; i < count; i++)
      if (!pass->merge (states + i * stride, data))
        return ts_array_verify (array, monitor, error);
  }
  return ts_array_verify (array, monitor, error) && ts_monitor_update (monitor, 1, error);
}
