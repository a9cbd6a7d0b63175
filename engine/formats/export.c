#include "formats/export.h"

#include "array/chunked.h"

/* A small compressed member is unpacked when it is opened, and a writer wants all its arrays at
 * once. So beyond this many bytes, small members stand in as one chunk each, which opens them. */
#define OPEN_AT_ONCE (64 << 20)

typedef struct {
  TsFile *file;
  const TsMember *member;
} Deferred;

static bool
read_whole (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  const Deferred *deferred = data;
  g_autoptr (TsArray) array =
      ts_file_open_member (deferred->file, deferred->member, TS_ACCESS_ONE_PASS, NULL, error);

  if (array == NULL)
    return false;
  if (array->dtype != deferred->member->dtype
      || !ts_ints_equal (ts_array_get_shape (array), deferred->member->shape))
    return ts_format_error (error, "it is not what its header says");
  ts_array_copy_flat (array, 0, ts_array_get_numel (array), items);
  return ts_array_check (array, error);
}

static void
free_deferred (gpointer data)
{
  ts_file_unref (((Deferred *) data)->file);
  g_free (data);
}

static TsArray *
defer (TsFile *file, const TsMember *member, GError **error)
{
  Deferred deferred = { ts_file_ref (file), member };
  TsChunkGrid grid = { member->shape.n };

  for (int axis = 0; axis < grid.rank; axis++)
    grid.shape[axis] = grid.chunk[axis] = member->shape.v[axis];
  return ts_array_new_chunked (grid, member->dtype, false, NULL, read_whole,
                               g_memdup2 (&deferred, sizeof deferred), free_deferred, error);
}

/* 0 for what cannot stand in as a chunk. */
static double
measure_small (const TsMember *member)
{
  double size = member->problem == NULL && member->dtype != TS_DTYPE_AUTO
                    ? (double) ts_dtype_get_size (member->dtype)
                    : 0;

  for (int axis = 0; axis < member->shape.n; axis++)
    size *= (double) member->shape.v[axis];
  return size <= OPEN_AT_ONCE ? size : 0;
}

bool
ts_save_members (const char *path, TsSaveMode mode, TsFile *file, const TsMember *const *members,
                 guint count, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);
  g_autofree const char **names = g_new (const char *, count);
  const TsMonitor *quiet = TS_MONITOR (ts_monitor_get_cancellable (monitor));
  double total = 0;

  for (guint i = 0; i < count; i++) {
    double size = measure_small (members[i]);

    total += size;

    TsArray *array = size > 0 && total > OPEN_AT_ONCE
                         ? defer (file, members[i], error)
                         : ts_file_open_member (file, members[i], TS_ACCESS_ONE_PASS, quiet, error);
    if (array == NULL)
      return false;
    g_ptr_array_add (arrays, array);
    names[i] = members[i]->name;
  }
  return ts_save_arrays_as (path, mode, names, (TsArray *const *) arrays->pdata, count, monitor,
                            error);
}
