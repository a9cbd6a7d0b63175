/* Giving an address to an array that is read in blocks. */
#include "array/array-private.h"
#include "array/spool.h"

static GBytes *
spool_elements (TsArray *array, const TsMonitor *monitor, GError **error)
{
  int64_t count = ts_array_get_numel (array), step = ts_array_get_copy_step (array);
  g_autofree void *elements = ts_allocate_bytes (step * array->item_size, error);
  g_autoptr (TsSpool) spool = ts_spool_new ();

  if (elements == NULL || !ts_spool_check_room (count * array->item_size, error))
    return NULL;
  for (int64_t done = 0; done < count && !ts_array_source_has_failed (array->source);
       done += step) {
    int64_t n = MIN (step, count - done);

    ts_array_copy_flat (array, done, n, elements);
    if (!ts_spool_append (spool, elements, n * array->item_size, error)
        || !ts_monitor_update (monitor, (double) (done + n) / (double) count, error))
      return NULL;
  }
  return ts_array_check (array, error) ? ts_spool_finish (spool, error) : NULL;
}

TsArray *
ts_array_unpack (TsArray *array, const TsMonitor *monitor, GError **error)
{
  int axes[TS_MAX_RANK], back[TS_MAX_RANK];

  if (array->data != NULL)
    return ts_array_ref (array);

  g_autoptr (TsArray) view =
      ts_array_with_cancellable (array, ts_monitor_get_cancellable (monitor));
  g_autoptr (TsArray) sorted = ts_array_sort_axes (view, axes);
  g_autoptr (GBytes) bytes = spool_elements (sorted, monitor, error);
  TsLayout layout = { array->element, array->dtype, .item_size = array->item_size,
                      .rank = array->rank };

  for (int i = 0; i < array->rank; i++) {
    layout.shape[i] = sorted->shape[i];
    back[axes[i]] = i;
  }

  g_autoptr (TsArray) unpacked =
      bytes != NULL ? ts_array_new_from_layout (bytes, &layout, error) : NULL;
  return unpacked != NULL ? ts_array_permute (unpacked, back) : NULL;
}
