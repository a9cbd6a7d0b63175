/* MATLAB's oldest files: matrices, each behind five numbers and its name. */
#include "formats/scientific/matlab/values.h"
#include "formats/sparse.h"

#define HEADER_SIZE 20

enum { NUMBERS, TEXT, SPARSE };

/* The stored matrices are the last axis of one array. */
static TsArray *
open_dense (gpointer stored, TsMatlabPart part, GError **error)
{
  return ts_array_select (stored, 2, part);
}

/* A row of the table has a value's row and column, counted from 1, and then its parts. The last row
 * has the shape. */
static TsArray *
read_sparse (gpointer data, const TsMonitor *monitor, GError **error)
{
  const TsArray *table = data;
  int64_t count = table->shape[0] - 1, shape[2];
  double *values = NULL, *numbers = NULL;
  int64_t *places = NULL;
  g_autoptr (TsArray) scratch =
      ts_array_allocate (TS_FLOAT64, TS_INTS (count + 1), (void **) &numbers, error);
  TsSparse sparse = { TS_SPARSE_COORDINATES };
  g_autoptr (TsArray) indices = sparse.indices =
      scratch != NULL ? ts_array_allocate (TS_INT64, TS_INTS (2, count), (void **) &places, error)
                      : NULL;
  g_autoptr (TsArray) stored = sparse.values =
      indices != NULL ? ts_array_allocate (table->shape[1] == 3 ? TS_FLOAT64 : TS_COMPLEX128,
                                           TS_INTS (count), (void **) &values, error)
                      : NULL;

  for (int64_t column = 0; stored != NULL && column < table->shape[1]; column++) {
    ts_array_read_line (table, (int64_t[]){ 0, column, 0 }, 0, count + 1, TS_PART_REAL, numbers);
    for (int64_t i = 0; i < count; i++)
      if (column >= 2)
        values[i * (table->shape[1] - 2) + column - 2] = numbers[i];
      else
        places[column * count + i] =
            numbers[i] >= 1 && numbers[i] <= G_MAXINT32 ? (int64_t) numbers[i] - 1 : -1;
    if (column < 2)
      shape[column] = (int64_t) numbers[count];
  }
  return stored != NULL ? ts_array_new_sparse (&sparse, (TsInts){ shape, 2 }, monitor, error)
                        : NULL;
}

static void
add_sparse (TsFile *file, const char *name, TsArray *table)
{
  double sides[2] = { -1, -1 };

  if (table->shape[0] > 0 && (table->shape[1] == 3 || table->shape[1] == 4))
    ts_array_read_line (table, (int64_t[]){ table->shape[0] - 1, 0, 0 }, 1, 2, TS_PART_REAL, sides);
  if (!(sides[0] >= 0 && sides[0] <= G_MAXINT32 && sides[1] >= 0 && sides[1] <= G_MAXINT32)) {
    ts_file_add_problem (file, name, "float64", TS_NO_INTS, "it is damaged: it has no shape");
    return;
  }

  TsMember member = { name, NULL, table->shape[1] == 3 ? TS_FLOAT64 : TS_COMPLEX128,
                      TS_INTS ((int64_t) sides[0], (int64_t) sides[1]), .note = TS_SPARSE_NOTE };
  ts_file_add_member (file, &member, read_sparse, ts_array_ref (table),
                      (GDestroyNotify) ts_array_unref);
}

static void
add_text (TsFile *file, const char *name, TsArray *stored)
{
  g_autoptr (TsArray) by_columns = ts_array_permute (stored, (int[]){ 2, 1, 0 });
  int64_t count = MIN (stored->shape[0] * stored->shape[1], TS_MATLAB_MAX_CHARACTERS);
  g_autofree double *numbers = g_new (double, count + 1);
  g_autofree gunichar *codes = g_new (gunichar, count + 1);

  ts_array_read_flat (by_columns, 0, count, TS_PART_REAL, numbers);
  ts_dtype_convert (codes, TS_UINT32, 1, numbers, TS_FLOAT64, 1, count);
  ts_matlab_add_text (file, name, codes, count, stored->shape[0]);
}

/* The decimal digits of the first number are the byte order, 0, the precision and the kind. */
static bool
add_matrix (TsFile *file, GBytes *contents, int64_t *at, GError **error)
{
  static const TsDType dtypes[] = {
    TS_FLOAT64, TS_FLOAT32, TS_INT32, TS_INT16, TS_UINT16, TS_UINT8
  };
  int64_t size = (int64_t) g_bytes_get_size (contents), numbers[5];
  const uint8_t *bytes = (const uint8_t *) g_bytes_get_data (contents, NULL) + *at;

  if (size - *at < HEADER_SIZE)
    return ts_format_error (error, "it is truncated within a matrix's header");

  bool swapped = ts_read_le (bytes, 4) >= 1000;
  for (int i = 0; i < 5; i++)
    numbers[i] = (int64_t) (swapped ? ts_read_be : ts_read_le) (bytes + 4 * i, 4);

  int64_t code = numbers[0] - 1000 * swapped;
  if (code < 0 || code / 10 >= (int64_t) G_N_ELEMENTS (dtypes) || code % 10 > SPARSE
      || numbers[3] > 1 || numbers[4] > MIN (size - *at - HEADER_SIZE, 4096))
    return ts_format_error (error, "it is damaged at byte %" G_GINT64_FORMAT ", or no MATLAB file",
                            *at);

  g_autofree char *name = g_strndup ((const char *) bytes + HEADER_SIZE, numbers[4]);
  TsLayout layout = { .dtype = dtypes[code / 10],
                      .swapped = swapped,
                      .fortran = true,
                      .offset = *at + HEADER_SIZE + numbers[4],
                      .rank = 3,
                      .shape = { numbers[1], numbers[2], 1 + numbers[3] } };
  g_autoptr (TsArray) stored = ts_array_new_from_layout (contents, &layout, error);
  if (stored == NULL) {
    g_autofree char *valid = g_utf8_make_valid (name, -1);

    g_prefix_error (error, "%s: ", valid);
    return false;
  }
  *at = layout.offset + ts_array_get_numel (stored) * stored->item_size;
  if (code % 10 == TEXT)
    add_text (file, name, stored);
  else if (code % 10 == SPARSE)
    add_sparse (file, name, stored);
  else
    ts_matlab_add_array (file, name,
                         &(TsMatlabArray){ layout.dtype,
                                           numbers[3],
                                           false,
                                           2,
                                           { numbers[1], numbers[2] },
                                           open_dense,
                                           ts_array_ref (stored),
                                           (GDestroyNotify) ts_array_unref });
  return true;
}

bool
ts_matlab_list_level4 (TsFile *file, GBytes *contents, GError **error)
{
  g_autoptr (GError) cause = NULL;
  int64_t at = 0;

  for (int count = 0; cause == NULL && at < (int64_t) g_bytes_get_size (contents); count++) {
    if (count == TS_MAX_MEMBERS)
      return ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);
    add_matrix (file, contents, &at, &cause);
  }
  if (cause != NULL && at == 0)
    return ts_format_error (error, "%s", cause->message);
  if (cause != NULL)
    ts_file_warn (file, "its end is left out: %s", cause->message);
  return true;
}
