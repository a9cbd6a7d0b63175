/* Writing a table as text, with every number at its own precision. */
#include "formats/text/csv.h"

#define FLUSH_SIZE (1 << 16)

static void
append_text (GString *line, const char *text)
{
  bool quoted = *text == '\0' || strcmp (text, "NA") == 0 || strpbrk (text, "\",;|\t\r\n ") != NULL
                || strchr ("#%", *text) != NULL;

  if (quoted)
    g_string_append_c (line, '"');
  /* A spreadsheet would run it as a formula. */
  if (*text != '\0' && strchr ("=+-@\t\r", *text) != NULL)
    g_string_append_c (line, '\'');
  for (const char *c = text; *c != '\0'; c++) {
    if (*c == '"')
      g_string_append_c (line, '"');
    g_string_append_c (line, *c);
  }
  if (quoted)
    g_string_append_c (line, '"');
}

static void
append_names (GString *text, const TsArray *table, char delimiter)
{
  bool named = false;

  for (int64_t i = 0; ts_array_get_column_axis (table) == 1 && i < table->shape[1]; i++)
    named |= ts_array_get_column_name (table, i) != NULL;
  for (int64_t i = 0; named && i < table->shape[1]; i++) {
    const char *name = ts_array_get_column_name (table, i);

    append_text (text, name != NULL ? name : "");
    g_string_append_c (text, i + 1 < table->shape[1] ? delimiter : '\n');
  }
}

/* Text reads back as float64, for which a shorter float's own digits are too few. */
static void
append_widened (GString *text, const TsArray *table, const int64_t *index)
{
  double value;

  ts_array_read_line (table, index, 0, 1, TS_PART_REAL, &value);
  ts_dtype_append_element (text, TS_FLOAT64, &value);
}

static void
append_cell (GString *text, const TsArray *table, const int64_t *index, bool exact)
{
  const char *label = ts_array_get_label (table, index);

  if (label != NULL) {
    append_text (text, label);
  } else if (exact && table->element == TS_ELEMENT_NUMBER && ts_dtype_is_float (table->dtype)) {
    append_widened (text, table, index);
  } else if (table->element == TS_ELEMENT_NUMBER) {
    ts_array_append_element (table, index, text);
  } else {
    g_autoptr (GString) element = g_string_new (NULL);

    ts_array_append_element (table, index, element);
    append_text (text, element->str);
  }
}

bool
ts_csv_write (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
              GError **error)
{
  const TsArray *table = arrays[0];
  char delimiter = strcmp (output->extension, "csv") == 0   ? ','
                   : strcmp (output->extension, "tsv") == 0 ? '\t'
                                                            : ' ';
  int64_t n_cells = ts_array_get_numel (table), width = table->rank == 2 ? table->shape[1] : 1;
  g_autoptr (GString) text = g_string_new (NULL);

  if (table->rank > 2)
    return ts_format_error (error, "text holds at most 2 axes, not %d; reshape it or take a slice",
                            table->rank);
  append_names (text, table, delimiter);
  for (int64_t i = 0, reported = 0; i < n_cells; i++) {
    append_cell (text, table, (const int64_t[]){ i / width, i % width }, output->exact);
    g_string_append_c (text, (i + 1) % width != 0 ? delimiter : '\n');
    if (text->len < FLUSH_SIZE)
      continue;
    if (!ts_output_write (output, text->str, text->len, error)
        || !ts_output_advance (output, i - reported, error))
      return false;
    reported = i;
    g_string_truncate (text, 0);
  }
  return ts_output_write (output, text->str, text->len, error);
}

static bool
collect (const void *bytes, size_t size, gpointer text, GError **error)
{
  g_string_append_len (text, bytes, (gssize) size);
  return true;
}

char *
ts_array_to_text (TsArray *array, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  TsOutput output = { collect, text, "tsv" };

  if (!ts_csv_write (&output, NULL, &array, 1, error) || !ts_array_verify (array, NULL, error))
    return NULL;
  return g_string_free (g_steal_pointer (&text), FALSE);
}
