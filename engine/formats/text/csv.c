/* Reading CSV, TSV and plain text as one float64 matrix, and its columns. */
#include "formats/text/csv.h"

#include "array/mapping.h"

#define MAX_TEXT_SIZE (INT64_C (2) << 30)

static void
clear_table (TsCsvTable *table)
{
  for (guint column = 0; table->words != NULL && column < table->layout.width; column++) {
    ts_csv_words_clear (&table->words[column]);
    g_clear_pointer (&table->spellings[column].large, g_array_unref);
  }
  ts_csv_layout_clear (&table->layout);
  g_free (table->words);
  g_free (table->spellings);
  g_free (table->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsCsvTable, clear_table)

/* Its first reading gives the file its members. */
static TsArray *
finish_table (TsFile *file, TsCsvTable *table, GError **error)
{
  guint width = table->layout.width;
  g_autoptr (TsColumns) columns = ts_columns_new (width);
  bool described = false;

  for (guint column = 0; column < width; column++) {
    columns->names->pdata[column] = g_strdup (table->layout.names->pdata[column]);
    if (table->words[column].list != NULL)
      columns->labels->pdata[column] = ts_csv_sort_words (
          file, &table->layout, column, &table->words[column], table->values, table->n_rows);
    described |= columns->names->pdata[column] != NULL || columns->labels->pdata[column] != NULL;
  }

  g_autoptr (GBytes) bytes =
      g_bytes_new_take (g_steal_pointer (&table->values), table->n_rows * width * sizeof (double));
  g_autoptr (TsArray) matrix =
      ts_array_new (bytes, 0, TS_FLOAT64, TS_INTS (table->n_rows, width), error);
  if (matrix == NULL)
    return NULL;
  if (described)
    ts_array_set_columns (matrix, columns);

  /* A delimiter at the start or the end of every row makes no column. */
  int64_t first = !table->first_is_used && columns->names->pdata[0] == NULL;
  int64_t end = width - (!table->last_is_used && columns->names->pdata[width - 1] == NULL);
  TsArray *used = ts_array_slice (matrix, 1, first, MAX (end - first, 0), 1);

  if (ts_file_get_n_members (file) == 0) {
    ts_file_add_array (file, NULL, used, NULL);
    ts_csv_add_columns (file, table, used, (guint) first);
  }
  return used;
}

/* The text after any byte-order mark. Spreadsheets mark their "Unicode text" as UTF-16. */
static GBytes *
decode (GBytes *contents, GError **error)
{
  size_t size;
  const char *text = g_bytes_get_data (contents, &size);

  if (size >= 2 && (memcmp (text, "\xff\xfe", 2) == 0 || memcmp (text, "\xfe\xff", 2) == 0)) {
    char *converted = g_convert (text, (gssize) size, "UTF-8", "UTF-16", NULL, &size, error);

    return converted != NULL ? g_bytes_new_take (converted, size) : NULL;
  }
  if (memchr (text, '\0', MIN (size, 4096)) != NULL) {
    ts_format_error (error, "it is not UTF-8 text: it holds zero bytes");
    return NULL;
  }

  size_t mark = size >= 3 && memcmp (text, "\ufeff", 3) == 0 ? 3 : 0;
  return g_bytes_new_from_bytes (contents, mark, size - mark);
}

static TsArray *
read_table (TsFile *file, GBytes *contents, bool marks_nan, const TsMonitor *monitor,
            GError **error)
{
  g_autoptr (GBytes) text = decode (contents, error);
  g_auto (TsCsvTable) table = { .marks_nan = marks_nan };

  if (text != NULL && g_bytes_get_size (text) == 0)
    ts_format_error (error, "the file is empty");
  if (text == NULL || g_bytes_get_size (text) == 0
      || !ts_csv_find_layout (file, g_bytes_get_data (text, NULL), g_bytes_get_size (text),
                              &table.layout, error))
    return NULL;

  table.words = g_new0 (TsCsvWords, table.layout.width);
  table.spellings = g_new0 (TsCsvSpelling, table.layout.width);
  if (!ts_csv_read_rows (file, &table, monitor, error)
      || !ts_mapping_check (g_bytes_get_data (text, NULL), error))
    return NULL;
  return finish_table (file, &table, error);
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  if ((int64_t) g_bytes_get_size (contents) > MAX_TEXT_SIZE)
    return ts_format_error (error, "it is too large: the limit for text is 2 GiB; save it as .npy");

  g_autoptr (TsArray) array = read_table (file, contents, false, monitor, error);
  return array != NULL;
}

TsArray *
ts_csv_read_marking_nan (TsFile *file)
{
  g_autoptr (GBytes) contents = g_str_equal (ts_file_get_format_name (file), "CSV")
                                    ? ts_map_file (ts_file_get_path (file), NULL)
                                    : NULL;

  return contents != NULL ? read_table (file, contents, true, NULL, NULL) : NULL;
}

bool
ts_csv_is_spelled_nan (double value)
{
  union {
    double number;
    uint64_t bits;
  } given = { value }, mark = { TS_CSV_SPELLED_NAN };

  return given.bits == mark.bits;
}

const TsFormat ts_csv_format = { "CSV", "csv tsv txt dat", NULL, list, ts_csv_write };
