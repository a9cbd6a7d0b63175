/* Reading CSV, TSV and plain text as one float64 matrix. */
#include "formats/csv.h"

#include "formats/mapping.h"

#include <inttypes.h>
#include <math.h>

#define MAX_TEXT_SIZE (INT64_C (2) << 30)
#define MAX_QUOTED 40
#define MAX_CLASSES 1000

typedef struct {
  TsCsvLayout layout;
  double *values;
  int64_t n_rows, capacity;
  GPtrArray *codes; /* for each column of words, a table from a word to its code plus one */
  bool first_is_used, last_is_used;
  int64_t first_note_line; /* of rows of text alone that so far have no data after them */
  int64_t n_comments;
} Table;

static void
clear_table (Table *table)
{
  ts_csv_layout_clear (&table->layout);
  g_free (table->values);
  g_clear_pointer (&table->codes, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, clear_table)

static void
free_codes (gpointer codes)
{
  if (codes != NULL)
    g_hash_table_unref (codes);
}

static double
encode_word (Table *table, guint column, TsCsvCell cell)
{
  if (table->codes->pdata[column] == NULL)
    table->codes->pdata[column] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  GHashTable *codes = table->codes->pdata[column];
  g_autofree char *word = ts_csv_dup_text (cell);

  /* One word can be spelled with composed or with separate accents. */
  if (!g_str_is_ascii (word) && g_utf8_validate (word, -1, NULL)) {
    g_autofree char *typed = word;

    word = g_utf8_normalize (typed, -1, G_NORMALIZE_NFC);
  }

  guint code = GPOINTER_TO_UINT (g_hash_table_lookup (codes, word));

  if (code == 0) {
    code = g_hash_table_size (codes) + 1;
    g_hash_table_insert (codes, g_steal_pointer (&word), GUINT_TO_POINTER (code));
  }
  return code - 1;
}

static int
compare_words (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Codes follow the words' order, so that a training and a test file agree on them. */
static GPtrArray *
sort_labels (Table *table, guint column)
{
  GHashTable *codes = table->codes->pdata[column];
  guint count;
  g_autofree gpointer *words = g_hash_table_get_keys_as_array (codes, &count);
  g_autofree guint *new_codes = g_new (guint, count);
  GPtrArray *labels = g_ptr_array_new_with_free_func (g_free);

  qsort (words, count, sizeof *words, compare_words);
  for (guint i = 0; i < count; i++) {
    new_codes[GPOINTER_TO_UINT (g_hash_table_lookup (codes, words[i])) - 1] = i;
    g_ptr_array_add (labels, g_utf8_make_valid (words[i], -1));
  }
  for (int64_t row = 0; row < table->n_rows; row++) {
    double *value = &table->values[row * table->layout.width + column];

    if (!isnan (*value))
      *value = new_codes[(guint) *value];
  }
  return labels;
}

/* "Setosa" beside "setosa." is more likely a slip than a class, but that is the user's to say. */
static void
warn_of_twins (TsFile *file, const GPtrArray *labels)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; labels->len <= MAX_CLASSES && i < labels->len; i++) {
    g_autofree char *plain = g_utf8_normalize (labels->pdata[i], -1, G_NORMALIZE_NFKC);
    g_autofree char *key = g_strchomp (g_strdelimit (g_utf8_casefold (plain, -1), ".", ' '));
    const char *twin = g_hash_table_lookup (seen, key);

    if (twin != NULL) {
      ts_file_warn (file, "“%s” and “%s” get different codes", twin,
                    (const char *) labels->pdata[i]);
      return;
    }
    g_hash_table_insert (seen, g_steal_pointer (&key), labels->pdata[i]);
  }
}

static bool
repeats_header (const TsCsvLayout *layout, const TsCsvRow *row)
{
  for (guint column = 0; column < layout->width; column++) {
    g_autofree char *text = ts_csv_dup_text (ts_csv_get_cell (row, column));
    const char *name = layout->names->pdata[column];

    if (strcmp (text, name != NULL ? name : "") != 0)
      return false;
  }
  return true;
}

/* A row such as "Source: the survey" may follow the table. */
static bool
is_note (const TsCsvLayout *layout, const TsCsvRow *row)
{
  double value;

  for (guint column = 0; column < row->n_filled; column++)
    if (ts_csv_classify (ts_csv_get_cell (row, column), &value) == TS_CSV_NUMBER)
      return false;
  return layout->width > 1
         && (row->n_filled == 1 || row->cells->len < layout->shortest_row
             || row->n_filled > layout->width);
}

static bool
parse_row (Table *table, const TsCsvRow *row, double *values, GError **error)
{
  const TsCsvLayout *layout = &table->layout;

  if (row->cells->len < layout->shortest_row || row->n_filled > layout->width)
    return ts_format_error (error, "line %" PRId64 " has %u columns, but most rows have %u",
                            row->line, row->cells->len, layout->width);

  for (guint column = 0; column < layout->width; column++) {
    TsCsvCell cell = ts_csv_get_cell (row, column);
    TsCsvKind kind = ts_csv_parse_cell (cell, layout->decimal, &values[column]);
    bool has_words = g_array_index (layout->has_words, bool, column);

    /* Among words, "none" is one of them. */
    if (has_words && kind == TS_CSV_MISSING && cell.length == 4
        && g_ascii_strncasecmp (cell.text, "none", 4) == 0)
      kind = TS_CSV_WORD;
    if (has_words && kind >= TS_CSV_NUMBER)
      values[column] = encode_word (table, column, cell);
    else if (kind == TS_CSV_WORD)
      return ts_format_error (
          error, "line %" PRId64 ", column %u: “%.*s” is not a number%s", row->line, column + 1,
          (int) MIN (cell.length, MAX_QUOTED), cell.text,
          ts_csv_classify (cell, &values[column]) != TS_CSV_NUMBER ? ", as the others there are"
          : layout->decimal == '.' ? " with a decimal point, as earlier ones are"
                                   : " with a decimal comma, as earlier ones are");
  }
  return true;
}

static bool
add_row (Table *table, const TsCsvRow *row, GError **error)
{
  int64_t width = table->layout.width;
  g_autoptr (GError) problem = NULL;

  if (table->n_rows == table->capacity) {
    table->capacity += table->capacity / 2 + 4;

    double *values = g_try_realloc_n (table->values, table->capacity * width, sizeof (double));
    if (values == NULL)
      return ts_format_error (error, "there is no memory for %" PRId64 " rows", table->capacity);
    table->values = values;
  }

  if (!parse_row (table, row, table->values + table->n_rows * width, &problem)) {
    if (repeats_header (&table->layout, row))
      return true;
    if (!is_note (&table->layout, row))
      return ts_format_error (error, "%s", problem->message);
    if (table->first_note_line == 0)
      table->first_note_line = row->line;
    return true;
  }
  if (table->first_note_line > 0)
    return ts_format_error (error,
                            "line %" PRId64 " is text amid the rows of numbers; remove it, or "
                            "start it with #",
                            table->first_note_line);
  table->n_rows++;
  table->first_is_used |= ts_csv_get_cell (row, 0).length > 0;
  table->last_is_used |= row->n_filled == width;
  return true;
}

static bool
read_rows (Table *table, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (TsCsvCell));
  TsCsvScanner scanner = table->layout.data;
  const char *start = scanner.at, *reported = start;
  TsCsvRow row = { cells };

  while (scanner.at < scanner.end) {
    if (scanner.at - reported > 1 << 20) {
      reported = scanner.at;
      if (!ts_monitor_update (monitor, (double) (reported - start) / (double) (scanner.end - start),
                              error))
        return false;
    }
    if (!ts_csv_scan_row (&scanner, &row, error))
      return false;
    table->n_comments += row.is_comment && row.n_filled == table->layout.width;
    if (row.n_filled > 0 && !row.is_comment && !add_row (table, &row, error))
      return false;
  }
  return table->n_rows > 0 || ts_format_error (error, "it holds no rows of numbers");
}

static TsArray *
finish_table (TsFile *file, Table *table, GError **error)
{
  guint width = table->layout.width;
  g_autoptr (TsColumns) columns = ts_columns_new (width);
  bool described = false;

  for (guint column = 0; column < width; column++) {
    columns->names->pdata[column] = g_strdup (table->layout.names->pdata[column]);
    if (table->codes->pdata[column] != NULL) {
      columns->labels->pdata[column] = sort_labels (table, column);
      warn_of_twins (file, columns->labels->pdata[column]);
    }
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
  return ts_array_slice (matrix, 1, first, MAX (end - first, 0), 1);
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

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  if ((int64_t) g_bytes_get_size (contents) > MAX_TEXT_SIZE)
    return ts_format_error (error, "it is too large: the limit for text is 2 GiB; save it as .npy");

  g_autoptr (GBytes) text = decode (contents, error);
  g_auto (Table) table = { 0 };

  if (text == NULL)
    return false;
  if (g_bytes_get_size (text) == 0)
    return ts_format_error (error, "the file is empty");
  if (!ts_csv_find_layout (file, g_bytes_get_data (text, NULL), g_bytes_get_size (text),
                           &table.layout, error))
    return false;

  table.codes = g_ptr_array_new_with_free_func (free_codes);
  g_ptr_array_set_size (table.codes, (int) table.layout.width);
  if (!read_rows (&table, monitor, error)
      || !ts_mapping_check (g_bytes_get_data (text, NULL), error))
    return false;
  if (table.first_note_line > 0)
    ts_file_warn (file, "the text from line %" PRId64 " on is left out", table.first_note_line);
  if (table.n_comments > 0)
    ts_file_warn (file, "rows that start with # or %% are left out (%" PRId64 ")",
                  table.n_comments);

  g_autoptr (TsArray) array = finish_table (file, &table, error);
  if (array != NULL)
    ts_file_add_array (file, NULL, array, NULL);
  return array != NULL;
}

const TsFormat ts_csv_format = { "CSV", "csv tsv txt dat", NULL, list, ts_csv_write };
