/* Saving arrays in the format that a path names. */
#include "formats/export.h"
#include "formats/replace.h"
#include "formats/table.h"

typedef struct {
  const char *path;
  const char *const *names;
  TsArray *const *arrays;
  guint count;
  const TsMonitor *monitor;
  TsSaveMode mode;
} Save;

static GPtrArray *
complete_names (const Save *save, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < save->count; i++) {
    char *name = save->names != NULL && save->names[i] != NULL
                     ? g_utf8_make_valid (save->names[i], -1)
                     : g_strdup_printf ("arr_%u", i);

    g_ptr_array_add (names, name);
    if (!g_hash_table_add (seen, name)) {
      ts_format_error (error, "two tensors are called “%s”", name);
      return NULL;
    }
  }
  return g_steal_pointer (&names);
}

static bool
produce (TsSinkFunc sink, gpointer sink_data, gpointer data, GError **error)
{
  const Save *save = data;
  const TsFormat *format = ts_format_for_writing (save->path, error);
  g_autoptr (GPtrArray) names = format != NULL ? complete_names (save, error) : NULL;
  g_autofree char *extension = ts_path_dup_extension (save->path);
  TsOutput output = { sink, sink_data, extension, save->monitor,
                      .exact = save->mode == TS_SAVE_EXACT };

  if (names == NULL)
    return false;
  if (!format->holds_many && save->count != 1)
    return ts_format_error (
        error, "a .%s file holds one array, not %u; name one, or use .npz or .safetensors",
        extension, save->count);
  for (guint i = 0; i < save->count; i++)
    output.elements += (double) ts_array_get_numel (save->arrays[i]);
  if (!format->write (&output, (const char *const *) names->pdata, save->arrays, save->count,
                      error))
    return false;
  for (guint i = 0; i < save->count; i++)
    if (!ts_array_check (save->arrays[i], error))
      return false;
  return true;
}

bool
ts_save_arrays_as (const char *path, TsSaveMode mode, const char *const *names,
                   TsArray *const *arrays, guint count, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GPtrArray) views = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);

  for (guint i = 0; i < count; i++)
    g_ptr_array_add (views,
                     ts_array_with_cancellable (arrays[i], ts_monitor_get_cancellable (monitor)));

  Save save = { path, names, (TsArray *const *) views->pdata, count, monitor, mode };
  return ts_replace_file (path, produce, &save, error);
}

bool
ts_save_arrays (const char *path, const char *const *names, TsArray *const *arrays, guint count,
                const TsMonitor *monitor, GError **error)
{
  return ts_save_arrays_as (path, TS_SAVE_PLAIN, names, arrays, count, monitor, error);
}

bool
ts_save (const char *path, const char *const *names, TsTensor *const *tensors, guint count,
         const TsMonitor *monitor, GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);

  for (guint i = 0; i < count; i++) {
    TsArray *array = ts_tensor_check_file (tensors[i], error)
                         ? ts_array_new_sharing_tensor (tensors[i], error)
                         : NULL;

    if (array == NULL)
      return false;
    g_ptr_array_add (arrays, array);
  }
  return ts_save_arrays (path, names, (TsArray *const *) arrays->pdata, count, monitor, error);
}
