/* What every writer needs. */
#include "formats/file-private.h"

#include <math.h>

#define BATCH 1024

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
  int64_t step = ts_array_get_copy_step (array);
  int64_t size = convert ? (int64_t) ts_dtype_get_size (dtype) : array->item_size;
  g_autofree void *elements = g_malloc_n (step, array->item_size);
  g_autofree void *converted = convert ? g_malloc_n (step, size) : NULL;

  for (int64_t done = 0; done < count; done += step) {
    int64_t n = MIN (step, count - done);

    ts_array_copy_flat (array, done, n, elements);
    if (ts_array_source_has_failed (array->source))
      return ts_array_verify (array, NULL, error);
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

  for (int64_t done = 0; done < count; done += BATCH) {
    int64_t n = MIN (BATCH, count - done), size = array->item_size;
    uint64_t before[BATCH], between[BATCH], after[BATCH];
    double values[BATCH];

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
