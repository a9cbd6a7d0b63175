#include "formats/scientific/fits/table.h"

#include "array/chunked.h"
#include "array/computed.h"

#include <math.h>

#define MAX_COLUMNS 999

TsDType
ts_fits_find_dtype (char code)
{
  static const char codes[] = "BIJKEDCM";
  static const TsDType dtypes[] = { TS_UINT8,   TS_INT16,   TS_INT32,     TS_INT64,
                                    TS_FLOAT32, TS_FLOAT64, TS_COMPLEX64, TS_COMPLEX128 };
  const char *found = memchr (codes, code, G_N_ELEMENTS (dtypes));

  return found != NULL ? dtypes[found - codes] : TS_DTYPE_AUTO;
}

/* -1 for an unknown letter. */
static int64_t
measure_column (const TsFitsColumn *column)
{
  TsDType dtype = ts_fits_find_dtype (column->code);

  switch (column->code) {
  case 'X':
    return (column->repeat + 7) / 8;
  case 'A':
  case 'L':
    return column->repeat;
  case 'P':
  case 'Q':
    return column->repeat * (column->code == 'P' ? 8 : 16);
  default:
    return dtype != TS_DTYPE_AUTO ? column->repeat * (int64_t) ts_dtype_get_size (dtype) : -1;
  }
}

static bool
measure_table (TsFitsTable *table, const TsFitsUnit *unit, int *n_columns, GError **error)
{
  int64_t count = ts_fits_get_integer (unit, "TFIELDS", 0, -1);
  TsLayout layout;

  if (!ts_fits_get_layout (unit, "", &layout, error)
      || !ts_layout_check (&layout, (int64_t) g_bytes_get_size (unit->contents), error))
    return false;
  if (layout.rank != 2 || count < 0 || count > MAX_COLUMNS)
    return ts_format_error (error, "it is damaged: its header describes no table");
  table->n_rows = layout.shape[0];
  table->row_size = layout.shape[1];
  *n_columns = (int) count;
  return true;
}

static bool
refuse_column (const TsFitsUnit *unit, int number, GError **error)
{
  return ts_format_error (error, "its column %d has the form “%s”, which is unknown or too wide",
                          number, ts_fits_get_text (unit, "TFORM", number));
}

bool
ts_fits_table_read (TsFitsTable *table, const TsFitsUnit *unit, GError **error)
{
  int64_t offset = 0;
  int count = 0;

  table->columns = g_array_new (FALSE, FALSE, sizeof (TsFitsColumn));
  if (!measure_table (table, unit, &count, error))
    return false;
  for (int number = 1; number <= count; number++) {
    const char *form = ts_fits_get_text (unit, "TFORM", number);
    char *letters;
    guint64 repeat = g_ascii_strtoull (form, &letters, 10);

    repeat = letters == form ? 1 : MIN (repeat, G_GUINT64_CONSTANT (1) << 56);
    letters += strspn (letters, " ");

    TsFitsColumn column = { number, g_ascii_toupper (letters[0]),
                            g_ascii_toupper (letters[letters[0] != '\0']), (int64_t) repeat,
                            offset };
    int64_t size = measure_column (&column);
    offset += size;
    if (size < 0 || offset > table->row_size)
      return refuse_column (unit, number, error);
    g_array_append_val (table->columns, column);
  }
  return true;
}

void
ts_fits_table_clear (TsFitsTable *table)
{
  g_clear_pointer (&table->columns, g_array_unref);
}

static char *
name_column (const char *name, const TsFitsUnit *unit, const char *key, int number)
{
  const char *title = ts_fits_get_text (unit, key, number);

  return *title != '\0' ? g_strjoin (".", name, title, NULL)
                        : g_strdup_printf ("%s.col%d", name, number);
}

static void
add_column (TsFile *file, const char *name, const TsFitsUnit *unit, int number, TsArray *array)
{
  g_autofree char *full_name = name_column (name, unit, "TTYPE", number);
  const char *units = ts_fits_get_text (unit, "TUNIT", number);
  int64_t null = ts_fits_get_integer (unit, "TNULL", number, G_MAXINT64);
  g_autofree char *note =
      null != G_MAXINT64
          ? g_strdup_printf ("A stored %" G_GINT64_FORMAT " marks a missing value.", null)
          : NULL;

  ts_file_add_array (file, full_name, array, note);
  ts_file_rescale_member (file, ts_file_get_newest (file),
                          &(TsRescaling){ ts_fits_get_real (unit, "TSCAL", number, 1),
                                          ts_fits_get_real (unit, "TZERO", number, 0) });
  if (*units != '\0')
    ts_file_set_attribute (file, ts_file_get_newest (file), "units", g_variant_new_string (units));
}

/* TDIM, as in "(3,4)", gives a cell's axes, fastest first. That of text is the strings' length. */
static void
shape_cells (const char *sizes, const TsFitsColumn *column, TsLayout *layout)
{
  int64_t found[TS_MAX_RANK] = { column->repeat }, product = 1;
  int count = 0, first = column->code == 'A';

  for (char *at = (char *) sizes; (*at == '(' || *at == ',') && count < TS_MAX_RANK - 1;
       at += strspn (at, " ")) {
    found[count] = g_ascii_strtoll (at + 1, &at, 10);
    if (found[count] < 1 || __builtin_mul_overflow (product, found[count++], &product))
      product = G_MAXINT64, at += strlen (at);
  }
  if (count == 0 || product > column->repeat || column->code == 'X') {
    found[0] = column->code == 'X' ? measure_column (column) : column->repeat;
    count = first || found[0] != 1 || column->code == 'X';
  }
  layout->item_size = found[0];
  for (; count > first; layout->field_rank++)
    layout->shape[layout->rank++] = found[--count];
}

static void
read_flags (const TsElementRun *run, const TsArray *letters, const TsArray *unused,
            gconstpointer data, void *items)
{
  uint8_t *flags = items;

  ts_element_run_copy (run, letters, flags);
  for (int64_t i = 0; i < run->count; i++)
    flags[i] = flags[i] == 'T';
}

static bool
read_bits (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  const TsArray *bytes = data;
  const uint8_t *row = bytes->data + start[0] * bytes->strides[0];

  for (int64_t i = 0; i < size; i++)
    ((uint8_t *) items)[i] = row[i / 8] >> (7 - i % 8) & 1;
  return true;
}

static TsArray *
map_column (const TsFitsUnit *unit, const TsFitsTable *table, const TsFitsColumn *column,
            GError **error)
{
  TsDType dtype = ts_fits_find_dtype (column->code);
  TsLayout layout = { column->code == 'A' ? TS_ELEMENT_BYTES : TS_ELEMENT_NUMBER,
                      dtype != TS_DTYPE_AUTO ? dtype : TS_UINT8,
                      .swapped = column->code != 'A',
                      .offset = unit->data + column->offset,
                      .record_size = table->row_size,
                      .rank = 1,
                      .shape = { table->n_rows } };

  shape_cells (ts_fits_get_text (unit, "TDIM", column->number), column, &layout);

  g_autoptr (TsArray) stored = ts_array_new_from_layout (unit->contents, &layout, error);
  if (stored != NULL && column->code == 'L')
    return ts_array_new_computed (stored, NULL, TS_BOOL, read_flags, NULL);
  if (stored == NULL || column->code != 'X')
    return g_steal_pointer (&stored);
  return ts_array_new_chunked (
      (TsChunkGrid){ 2, 1, { table->n_rows, column->repeat }, { 1, column->repeat } }, TS_BOOL,
      false, unit->contents, read_bits, g_steal_pointer (&stored), (GDestroyNotify) ts_array_unref,
      error);
}

bool
ts_fits_add_binary_table (TsFile *file, const char *name, const TsFitsUnit *unit, GError **error)
{
  g_auto (TsFitsTable) table = { 0 };

  if (ts_fits_get_integer (unit, "ZTABLE", 0, 0) != 0)
    return ts_format_error (error, "it is a compressed table; unpack it with funpack");
  if (!ts_fits_table_read (&table, unit, error))
    return false;
  for (guint i = 0; i < table.columns->len; i++) {
    const TsFitsColumn *column = &g_array_index (table.columns, TsFitsColumn, i);

    if (column->code == 'P' || column->code == 'Q') {
      g_autofree char *full_name = name_column (name, unit, "TTYPE", column->number);

      ts_file_add_problem (file, full_name, "list", TS_INTS (table.n_rows),
                           "its rows are lists, each of its own length");
    } else if (column->repeat > 0) {
      g_autoptr (TsArray) array = map_column (unit, &table, column, error);

      if (array == NULL)
        return false;
      add_column (file, name, unit, column->number, array);
    }
  }
  return true;
}

typedef struct {
  TsArray *cells;
  char *null;      /* the text of a missing value */
  bool is_integer; /* and has no such text */
} TextColumn;

static void
free_text_column (gpointer data)
{
  ts_array_unref (((TextColumn *) data)->cells);
  g_free (((TextColumn *) data)->null);
  g_free (data);
}

static bool
read_number (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  const TextColumn *column = data;
  const TsArray *cells = column->cells;
  g_autofree char *text =
      g_strndup ((const char *) cells->data + start[0] * cells->strides[0], cells->item_size);

  g_strstrip (text);
  if (column->is_integer)
    return g_ascii_string_to_signed (*text != '\0' ? text : "0", 10, G_MININT64, G_MAXINT64, items,
                                     NULL)
           || ts_format_error (error, "it holds no 64-bit integer");
  *(double *) items = NAN;
  return *text == '\0' || g_str_equal (text, column->null) || ts_fits_parse_real (text, items)
         || ts_format_error (error, "it holds no number");
}

bool
ts_fits_add_text_table (TsFile *file, const char *name, const TsFitsUnit *unit, GError **error)
{
  TsFitsTable table = { 0 };
  int count = 0;

  if (!measure_table (&table, unit, &count, error))
    return false;
  for (int number = 1; number <= count; number++) {
    const char *form = ts_fits_get_text (unit, "TFORM", number);
    int64_t width = *form != '\0' ? g_ascii_strtoll (form + 1, NULL, 10) : 0;
    int64_t start = ts_fits_get_integer (unit, "TBCOL", number, 0);

    if (width < 1 || start < 1 || width - 1 > table.row_size - start)
      return refuse_column (unit, number, error);

    TsLayout layout = { TS_ELEMENT_BYTES,
                        .item_size = width,
                        .offset = unit->data + start - 1,
                        .record_size = table.row_size,
                        .rank = 1,
                        .shape = { table.n_rows } };
    g_autoptr (TsArray) array = ts_array_new_from_layout (unit->contents, &layout, error);
    if (array != NULL && g_ascii_toupper (*form) != 'A') {
      TextColumn column = { array, g_strstrip (g_strdup (ts_fits_get_text (unit, "TNULL", number))),
                            g_ascii_toupper (*form) == 'I'
                                && !ts_fits_has (unit, "TNULL", number) };

      array = ts_array_new_chunked ((TsChunkGrid){ 1, 8, { table.n_rows }, { 1 } },
                                    column.is_integer ? TS_INT64 : TS_FLOAT64, false,
                                    unit->contents, read_number, g_memdup2 (&column, sizeof column),
                                    free_text_column, error);
    }
    if (array == NULL)
      return false;
    add_column (file, name, unit, number, array);
  }
  return true;
}

static bool
add_group_field (TsFile *file, const char *name, const TsFitsUnit *unit, const TsLayout *layout,
                 TsRescaling rescaling, GError **error)
{
  g_autoptr (TsArray) array = ts_array_new_from_layout (unit->contents, layout, error);

  if (array == NULL)
    return false;
  ts_file_add_array (file, name, array, NULL);
  ts_file_rescale_member (file, ts_file_get_newest (file), &rescaling);
  return true;
}

bool
ts_fits_add_groups (TsFile *file, const char *name, const TsFitsUnit *unit, GError **error)
{
  int64_t n_groups = ts_fits_get_integer (unit, "GCOUNT", 0, 1);
  int64_t n_parameters = ts_fits_get_integer (unit, "PCOUNT", 0, 0);
  TsLayout cells;

  if (!ts_fits_get_layout (unit, "", &cells, error))
    return false;
  if (n_parameters > MAX_COLUMNS || n_groups < 1 || cells.rank < 1)
    return ts_format_error (error, "it is damaged: its header describes no groups");

  TsLayout layout = { .dtype = cells.dtype,
                      .swapped = true,
                      .offset = unit->data,
                      .record_size = unit->size / n_groups,
                      .rank = 1,
                      .shape = { n_groups } };
  for (int number = 1; number <= n_parameters; number++) {
    g_autofree char *full_name = name_column (name, unit, "PTYPE", number);

    if (!add_group_field (file, full_name, unit, &layout,
                          (TsRescaling){ ts_fits_get_real (unit, "PSCAL", number, 1),
                                         ts_fits_get_real (unit, "PZERO", number, 0) },
                          error))
      return false;
    layout.offset += (int64_t) ts_dtype_get_size (layout.dtype);
  }

  g_autofree char *full_name = g_strconcat (name, ".DATA", NULL);
  for (; layout.rank < cells.rank; layout.field_rank++)
    layout.shape[layout.rank++] = cells.shape[layout.field_rank];
  return add_group_field (file, full_name, unit, &layout,
                          (TsRescaling){ ts_fits_get_real (unit, "BSCALE", 0, 1),
                                         ts_fits_get_real (unit, "BZERO", 0, 0) },
                          error);
}
