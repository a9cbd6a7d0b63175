/* Saving arrays, and what every writer needs for it. */
#include "formats/file-private.h"
#include "formats/replace.h"

#include <math.h>

#define CHUNK_BYTES (1 << 20)
#define BLOCK 1024

bool
ts_output_write (TsOutput *output, const void *bytes, size_t size, GError **error)
{
  output->position += (int64_t) size;
  return output->sink (bytes, size, output->data, error);
}

bool
ts_output_advance (TsOutput *output, int64_t elements, GError **error)
{
  output->elements_done += (double) elements;
  return ts_monitor_update (output->monitor, output->elements_done / MAX (output->elements, 1),
                            error);
}

bool
ts_output_write_elements (TsOutput *output, TsArray *array, TsDType dtype, GError **error)
{
  bool convert = dtype != TS_DTYPE_AUTO && dtype != array->dtype;
  int64_t count = array->item_size > 0 ? ts_array_get_numel (array) : 0;
  int64_t step = CLAMP (CHUNK_BYTES / MAX (array->item_size, 1), 1, MAX (count, 1));
  int64_t size = convert ? (int64_t) ts_dtype_get_size (dtype) : array->item_size;
  g_autofree void *elements = g_malloc_n (step, array->item_size);
  g_autofree void *converted = convert ? g_malloc_n (step, size) : NULL;

  for (int64_t done = 0; done < count; done += step) {
    int64_t n = MIN (step, count - done);

    ts_array_copy_flat (array, done, n, elements);
    if (convert)
      ts_dtype_convert (converted, dtype, 1, elements, array->dtype, 1, n);
    if (!ts_output_write (output, convert ? converted : elements, n * size, error)
        || !ts_output_advance (output, n, error))
      return false;
  }
  return true;
}

bool
ts_require_exact (TsArray *array, TsDType dtype, GError **error)
{
  int64_t count = ts_array_get_numel (array);

  if (!ts_array_require_numbers (array, error))
    return false;
  if (ts_dtype_is_complex (array->dtype))
    return ts_format_error (error, "this format cannot hold complex numbers");
  if (array->dtype == dtype)
    return true;

  for (int64_t done = 0; done < count; done += BLOCK) {
    int64_t n = MIN (BLOCK, count - done), size = array->item_size;
    uint64_t before[BLOCK], between[BLOCK], after[BLOCK];
    double values[BLOCK];

    ts_array_read_flat (array, done, n, TS_PART_REAL, values);
    ts_array_copy_flat (array, done, n, before);
    ts_dtype_convert (between, dtype, 1, before, array->dtype, 1, n);
    ts_dtype_convert (after, array->dtype, 1, between, dtype, 1, n);
    for (int64_t i = 0; i < n; i++)
      if (!isnan (values[i])
          && memcmp ((uint8_t *) before + i * size, (uint8_t *) after + i * size, size) != 0) {
        g_autoptr (GString) value = g_string_new (NULL);

        ts_dtype_append_element (value, array->dtype, (uint8_t *) before + i * size);
        return ts_format_error (error,
                                "this format holds %s, which would round %s; convert it first "
                                "with .to(%s)",
                                ts_dtype_get_name (dtype), value->str, ts_dtype_get_name (dtype));
      }
  }
  return true;
}

typedef struct {
  const char *path;
  const char *const *names;
  TsArray *const *arrays;
  guint count;
  const TsMonitor *monitor;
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
  TsOutput output = { sink, sink_data, extension, save->monitor };

  if (names == NULL)
    return false;
  if (!format->holds_many && save->count != 1)
    return ts_format_error (error, "a .%s file holds one array, not %u; use .npz or .safetensors",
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
ts_save_arrays (const char *path, const char *const *names, TsArray *const *arrays, guint count,
                const TsMonitor *monitor, GError **error)
{
  return ts_replace_file (path, produce, &(Save){ path, names, arrays, count, monitor }, error);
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
