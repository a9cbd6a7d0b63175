#include "formats/scientific/matlab/values.h"

#include "array/computed.h"
#include "formats/sparse.h"

#define MAX_ROWS 4096

static TsDType
get_dtype (const TsMatlabArray *array)
{
  return !array->is_complex           ? array->dtype
         : array->dtype == TS_FLOAT32 ? TS_COMPLEX64
                                      : TS_COMPLEX128;
}

static void
convert (const TsElementRun *run, const TsArray *real, const TsArray *imaginary, gconstpointer data,
         void *items)
{
  TsDType dtype = *(const TsDType *) data, part_dtype = imaginary == NULL       ? dtype
                                                        : dtype == TS_COMPLEX64 ? TS_FLOAT32
                                                                                : TS_FLOAT64;
  int n_parts = imaginary != NULL ? 2 : 1;
  uint64_t stored[TS_RUN_LENGTH];

  for (int i = 0; i < n_parts; i++) {
    const TsArray *part = i == 0 ? real : imaginary;

    ts_element_run_copy (run, part, stored);
    ts_dtype_convert ((char *) items + i * ts_dtype_get_size (part_dtype), part_dtype, n_parts,
                      stored, part->dtype, 1, run->count);
  }
}

static TsArray *
open_part (const TsMatlabArray *array, TsMatlabPart part, GError **error)
{
  g_autoptr (TsArray) stored = array->open_part (array->data, part, error);
  TsInts shape = { array->shape, array->rank };

  if (stored == NULL
      || (stored->element == TS_ELEMENT_NUMBER && !ts_dtype_is_complex (stored->dtype)
          && (array->is_sparse ? stored->rank == 1
                               : ts_ints_equal (ts_array_get_shape (stored), shape))))
    return g_steal_pointer (&stored);
  ts_format_error (error, "it is damaged: its parts do not fit together");
  return NULL;
}

/* A sparse matrix may have room for more values than it holds, in some of its parts. */
static void
shorten (TsArray **vector, int64_t count)
{
  g_autoptr (TsArray) whole = *vector;

  *vector = whole != NULL ? ts_array_slice (whole, 0, 0, count, 1) : NULL;
}

static TsArray *
read_array (gpointer data, const TsMonitor *monitor, GError **error)
{
  const TsMatlabArray *array = data;
  TsDType dtype = get_dtype (array);
  g_autoptr (TsArray) real = open_part (array, TS_MATLAB_REAL, error);
  g_autoptr (TsArray) imaginary = NULL;
  g_autoptr (TsArray) rows = NULL;
  g_autoptr (TsArray) starts = NULL;

  if (real == NULL
      || (array->is_complex && (imaginary = open_part (array, TS_MATLAB_IMAGINARY, error)) == NULL)
      || (array->is_sparse
          && ((rows = open_part (array, TS_MATLAB_ROWS, error)) == NULL
              || (starts = open_part (array, TS_MATLAB_STARTS, error)) == NULL)))
    return NULL;
  if (rows != NULL) {
    int64_t count = MIN (MIN (real->shape[0], rows->shape[0]),
                         imaginary != NULL ? imaginary->shape[0] : INT64_MAX);

    shorten (&real, count);
    shorten (&imaginary, count);
    shorten (&rows, count);
  }

  g_autoptr (TsArray) values = real->dtype == dtype
                                   ? ts_array_ref (real)
                                   : ts_array_new_computed (real, imaginary, dtype, convert,
                                                            g_memdup2 (&dtype, sizeof dtype));
  if (rows == NULL)
    return g_steal_pointer (&values);
  return ts_array_new_sparse (&(TsSparse){ TS_SPARSE_COLUMNS, values, rows, starts },
                              (TsInts){ array->shape, array->rank }, monitor, error);
}

static void
free_array (gpointer data)
{
  TsMatlabArray *array = data;

  array->destroy (array->data);
  g_free (array);
}

void
ts_matlab_add_array (TsFile *file, const char *name, const TsMatlabArray *array)
{
  TsMember member = { name,
                      NULL,
                      get_dtype (array),
                      { array->shape, array->rank },
                      .note = array->is_sparse ? TS_SPARSE_NOTE : NULL };

  ts_file_add_member (file, &member, read_array, g_memdup2 (array, sizeof *array), free_array);
}

static GVariant *
new_row (const gunichar *codes, int64_t length, int64_t stride)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int64_t i = 0; i < length && text->len < TS_MAX_ATTRIBUTE_SIZE; i++) {
    gunichar c = codes[i * stride];

    if (c >> 10 == 0xD800 >> 10 && i + 1 < length)
      c = 0x10000 + ((c & 0x3FF) << 10) + (codes[++i * stride] & 0x3FF);
    g_string_append_unichar (text, g_unichar_validate (c) ? c : 0xFFFD);
  }
  return ts_attribute_new_text (stride > 1 ? g_strchomp (text->str) : text->str, -1);
}

void
ts_matlab_add_text (TsFile *file, const char *name, const gunichar *codes, int64_t count,
                    int64_t n_rows)
{
  GVariant *rows[MAX_ROWS];

  if (count == 0 || n_rows <= 1) {
    ts_file_set_attribute (file, NULL, name, new_row (codes, count, 1));
    return;
  }
  for (int64_t i = 0; i < MIN (n_rows, MAX_ROWS); i++)
    rows[i] = new_row (codes + MIN (i, count), count / n_rows, n_rows);
  ts_file_set_attribute (file, NULL, name,
                         g_variant_new_array (NULL, rows, MIN (n_rows, MAX_ROWS)));
}

char *
ts_matlab_name_element (const char *name, int64_t position, int64_t count)
{
  return count == 1 ? g_strdup (name) : g_strdup_printf ("%s.%" G_GINT64_FORMAT, name, position);
}
