/* A table's columns as members of their own types. Each is made from the matrix when it is read. */
#include "formats/text/csv.h"
#include "formats/text/times.h"

#include <math.h>

#define MAX_NAMED_COLUMNS 10000
#define MAX_NAMELESS_COLUMNS 32
#define NOT_A_TIME INT64_MIN
#define GIGA 1000000000

typedef struct {
  TsArray *values; /* the column of the matrix */
  TsDType dtype;   /* TS_DTYPE_AUTO for text */
  GArray *exact;   /* TsCsvInteger, or NULL */
  int64_t *times;  /* of each word, or NULL */
} Column;

static void
free_column (gpointer data)
{
  Column *column = data;

  ts_array_unref (column->values);
  g_clear_pointer (&column->exact, g_array_unref);
  g_free (column->times);
  g_free (column);
}

static double
get_value (const TsArray *column, int64_t row)
{
  return *(const double *) (column->data + row * column->strides[0]);
}

static TsArray *
read_words (const TsArray *column, GError **error)
{
  const GPtrArray *words = ts_array_get_words (column, 0);
  g_autofree const char **strings = g_new (const char *, column->shape[0]);

  for (int64_t row = 0; row < column->shape[0]; row++)
    strings[row] = ts_find_word (words, get_value (column, row)) ?: "";
  return ts_array_new_text (strings, column->shape[0], error);
}

static TsArray *
read_column (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Column *column = data;
  void *items;

  if (column->dtype == TS_FLOAT64)
    return ts_array_ref (column->values);
  if (column->dtype == TS_DTYPE_AUTO)
    return read_words (column->values, error);

  TsArray *array =
      ts_array_allocate (column->dtype, ts_array_get_shape (column->values), &items, error);
  for (int64_t row = 0; array != NULL && row < array->shape[0]; row++) {
    double value = get_value (column->values, row);

    if (column->times != NULL)
      ((int64_t *) items)[row] = isnan (value) ? NOT_A_TIME : column->times[(guint) value];
    else if (column->dtype == TS_BOOL)
      ((bool *) items)[row] = value != 0;
    else if (fabs (value) < 0x1p53)
      ((int64_t *) items)[row] = (int64_t) value;
  }
  for (guint i = 0; array != NULL && column->exact != NULL && i < column->exact->len; i++) {
    const TsCsvInteger *integer = &g_array_index (column->exact, TsCsvInteger, i);

    ((int64_t *) items)[integer->row] = integer->value;
  }
  return array;
}

/* Sets the column's times, if its words are dates or readings of a clock, and returns their type.
 * A key is too coarse for the parts of a second, so those come from the word. */
static char *
read_times (TsFile *file, Column *column, const GPtrArray *words, const double *keys)
{
  g_autofree double *fractions = g_new0 (double, words->len);
  TsTimeForm form = ts_get_time_form (words->pdata[0], fractions);
  double epoch = form == TS_TIME_DATE ? TS_KEY_OF_1970 : 0, farthest = 0;
  int64_t per_second = 1;

  for (guint i = 0; i < words->len; i++) {
    if (form == TS_TIME_PARTIAL
        || (isfinite (keys[i]) && ts_get_time_form (words->pdata[i], &fractions[i]) != form))
      return NULL;
    while (llround (fractions[i] * GIGA) % (GIGA / per_second) != 0)
      per_second *= 1000;
    farthest = fmax (farthest, fabs (keys[i] - epoch));
  }
  if ((farthest + 1) * (double) per_second >= 0x1p63) {
    per_second /= 1000;
    ts_file_warn (file, "times this far from 1970 are rounded to microseconds");
  }
  column->dtype = TS_INT64;
  column->times = g_new (int64_t, words->len);
  for (guint i = 0; i < words->len; i++)
    column->times[i] = isfinite (keys[i]) ? llround (keys[i] - epoch - fractions[i]) * per_second
                                                + llround (fractions[i] * (double) per_second)
                                          : NOT_A_TIME;
  return g_strdup_printf ("%s64[%s]", form == TS_TIME_DATE ? "datetime" : "timedelta",
                          per_second == 1      ? "s"
                          : per_second == 1000 ? "ms"
                          : per_second == GIGA ? "ns"
                                               : "us");
}

int64_t
ts_file_get_column_number (TsFile *file, const TsMember *member)
{
  bool is_table = g_str_equal (ts_file_get_format_name (file), "CSV");

  for (guint i = 0; is_table && ts_file_get_extra (file, i) != NULL; i++)
    if (ts_file_get_extra (file, i) == member)
      return i;
  return -1;
}

/* A column that has the file's own name gets a number, since the matrix comes first. */
const TsMember *
ts_file_find_column (TsFile *file, const char *name)
{
  const TsMember *member = ts_file_find_member (file, name, NULL);
  g_autofree char *numbered = g_strconcat (name, "~1", NULL);

  if (member == NULL || !g_str_equal (ts_file_get_format_name (file), "CSV"))
    return NULL;
  return ts_file_stands_for (file, member) ? ts_file_find_member (file, numbered, NULL) : member;
}

void
ts_csv_add_columns (TsFile *file, const TsCsvTable *table, TsArray *matrix, guint first)
{
  if (matrix->shape[1] > (matrix->column_axis >= 0 ? MAX_NAMED_COLUMNS : MAX_NAMELESS_COLUMNS)
      || (matrix->column_axis < 0 && matrix->shape[1] == 1))
    return;

  for (guint i = 0; i < matrix->shape[1]; i++) {
    const TsCsvSpelling *spelling = &table->spellings[first + i];
    const double *keys = table->words[first + i].times;
    Column column = { ts_array_select (matrix, 1, i), !spelling->not_integers ? TS_INT64
                                                      : !spelling->not_truths ? TS_BOOL
                                                                              : TS_FLOAT64 };
    const GPtrArray *words = ts_array_get_words (column.values, 0);
    g_autofree char *number = g_strdup_printf ("%u", i), *time_type = NULL;

    if (words != NULL) {
      column.dtype = TS_DTYPE_AUTO;
      time_type = keys != NULL && words->len > 0 ? read_times (file, &column, words, keys) : NULL;
    } else if (column.dtype == TS_INT64 && spelling->large != NULL) {
      column.exact = g_array_ref (spelling->large);
    }

    TsMember member = { ts_array_get_column_name (matrix, i) ?: number,
                        column.dtype == TS_DTYPE_AUTO ? "str" : time_type, column.dtype,
                        ts_array_get_shape (column.values) };
    ts_file_add_extra (file, &member, read_column, g_memdup2 (&column, sizeof column), free_column);
    if (matrix->shape[1] > 1 && ts_array_get_column_name (matrix, i) != NULL
        && g_str_equal (member.name, ts_file_get_member (file, 0)->name))
      ts_file_warn (file, "the member “%s” is the whole table, so the column of that name is “%s”",
                    member.name, ts_file_get_newest (file)->name);
  }
}
