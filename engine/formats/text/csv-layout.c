/* Works out a table's delimiter, width, header and decimal mark from its first rows. */
#include "formats/text/csv-sample.h"

#include <inttypes.h>

#define SAMPLE_ROWS 500
#define SAMPLE_CELLS 200000
#define DECIMAL_SEARCH_CELLS 2000000

static void
clear_sample (TsSample *sample)
{
  g_clear_pointer (&sample->rows, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsSample, clear_sample)

static void
clear_row (gpointer row)
{
  g_array_unref (((TsSampleRow *) row)->row.cells);
}

static void
rate_sample (TsSample *sample)
{
  double best = 0, numbers = 0, words = 0, full = 0, all = 0;

  /* Titles and notes hold few numbers, and so weigh little. The later row wins a tie. */
  for (guint i = 0; i < sample->rows->len; i++) {
    guint width = ts_sample_get_row (sample, i)->row.cells->len;
    double weight = 0;

    for (guint j = 0; j < sample->rows->len; j++) {
      const TsSampleRow *r = ts_sample_get_row (sample, j);

      if (!r->row.is_comment && r->row.cells->len == width)
        weight += r->n_numbers > 0 ? 1 : 0.1;
    }
    if (weight > 0 && weight >= best) {
      best = weight;
      sample->width = width;
    }
  }

  for (guint i = 0; i < sample->rows->len; i++) {
    const TsSampleRow *r = ts_sample_get_row (sample, i);

    all += !r->row.is_comment;
    if (!r->row.is_comment && r->row.cells->len == sample->width) {
      full++;
      numbers += r->n_numbers;
      words += r->n_words;
    }
  }
  sample->score = sample->width > 1 ? numbers / MAX (numbers + words, 1) + full / all : 0;
}

static bool
take_sample (TsCsvScanner scanner, TsSample *sample, GError **error)
{
  guint n_cells = 0, n_rows = 0;
  bool marks_are_text = scanner.marks_are_text;
  TsCsvScanner start = scanner;

  *sample = (TsSample){ g_array_new (FALSE, FALSE, sizeof (TsSampleRow)) };
  g_array_set_clear_func (sample->rows, clear_row);
  while (scanner.at < scanner.end && n_rows < SAMPLE_ROWS
         && (n_cells < SAMPLE_CELLS || n_rows < 3)) {
    g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (TsCsvCell));
    TsSampleRow r = { { cells }, start };
    double value;

    /* Above all other rows, "#seed,42" is a comment, and only the likes of "#1" are names. */
    scanner.marks_are_text =
        marks_are_text
        && (n_rows > 0 || (scanner.end - scanner.at > 1 && g_ascii_isdigit (scanner.at[1])));
    if (!ts_csv_scan_row (&scanner, &r.row, error))
      return false;
    if (!r.row.is_quoted_gaps && !(r.row.is_comment && n_rows > 0))
      start = scanner;
    if (r.row.n_filled == 0)
      continue;
    for (guint i = 0; i < cells->len; i++) {
      TsCsvKind kind = ts_csv_classify (ts_csv_get_cell (&r.row, i), &value);

      r.n_numbers += kind == TS_CSV_NUMBER;
      r.n_words += kind == TS_CSV_WORD;
    }

    /* Of a run of comments only the last can name the columns. */
    guint last = sample->rows->len - 1;
    if (r.row.is_comment && sample->rows->len > 0
        && ts_sample_get_row (sample, last)->row.is_comment)
      g_array_remove_index (sample->rows, last);
    n_rows += !r.row.is_comment;
    n_cells += r.row.is_comment ? 0 : cells->len;
    g_array_ref (cells);
    g_array_append_val (sample->rows, r);
  }
  rate_sample (sample);
  return true;
}

static bool
choose_delimiter (TsCsvScanner *scanner, TsSample *best, GError **error)
{
  /* Excel's way of naming the delimiter. */
  if (scanner->end - scanner->at > 6 && g_ascii_strncasecmp (scanner->at, "sep=", 4) == 0
      && (scanner->at[5] == '\r' || scanner->at[5] == '\n')) {
    scanner->delimiter = scanner->at[4];
    scanner->at += 5;
    return take_sample (*scanner, best, error);
  }

  TsCsvScanner trial = *scanner;
  if (!take_sample (trial, best, error))
    return false;
  for (const char *delimiter = "\t;|, "; *delimiter != '\0'; delimiter++) {
    g_auto (TsSample) sample = { 0 };

    trial.delimiter = *delimiter;
    if (!take_sample (trial, &sample, error))
      return false;

    /* Decimal commas can pass for delimiters, and words with spaces for columns, so these two must
     * do clearly better than what came before. */
    double margin = *delimiter == ' ' ? 0.3 : 0.15;
    if (*delimiter == ' ' && best->width == 1)
      margin = 1.05;
    if (sample.score > best->score + margin) {
      TsSample beaten = *best;

      *best = sample;
      sample = beaten;
      scanner->delimiter = *delimiter;
    }
  }
  return true;
}

static void
find_word_columns (const TsSample *sample, TsCsvLayout *layout)
{
  guint first = 0;
  double value;

  /* Rows of words above the first with a number are the header, unless they come again. */
  for (; first < sample->rows->len; first++)
    if (ts_sample_is_full (sample, first)
        && (ts_sample_get_row (sample, first)->n_numbers > 0
            || (first > 0 && sample->width == 1 && ts_sample_cell_recurs (sample, first, 0))))
      break;

  bool has_numbers = first < sample->rows->len;
  for (guint column = 0; column < sample->width; column++) {
    guint numbers = 0, words = 0, summaries = 0;

    for (guint i = has_numbers ? first : 0; i < sample->rows->len; i++) {
      TsCsvCell cell = ts_sample_get_cell (sample, i, column);
      TsCsvKind kind =
          ts_sample_is_full (sample, i) ? ts_csv_classify (cell, &value) : TS_CSV_EMPTY;

      numbers += kind == TS_CSV_NUMBER;
      if (kind == TS_CSV_WORD && !ts_csv_is_marker (cell))
        ++*(ts_csv_read_summary (cell) != TS_CSV_NO_SUMMARY ? &summaries : &words);
    }

    /* A lone number on top of words is their name, as pandas writes it. */
    bool is_name =
        numbers == 1 && words > 0
        && ts_csv_classify (ts_sample_get_cell (sample, first, column), &value) == TS_CSV_NUMBER
        && value == column && first == 0;
    g_array_index (layout->has_words, bool, column) =
        words > numbers || is_name || (numbers == 0 && summaries > 0) || summaries > numbers + 2;
  }
}

/* Whether the rows that start with # can be data: only if no other has a number in that place. */
static bool
marks_fit (const TsSample *sample)
{
  bool has_marked = false;
  double value;

  for (guint i = 0; i < sample->rows->len; i++)
    has_marked |= ts_sample_get_row (sample, i)->row.is_marked;
  for (guint i = 0; has_marked && i < sample->rows->len; i++)
    if (ts_sample_is_full (sample, i)
        && ts_csv_classify (ts_sample_get_cell (sample, i, 0), &value) == TS_CSV_NUMBER)
      return false;
  return true;
}

/* Of the rows just above the data, the first of those that name the most columns. */
static const TsCsvRow *
read_names (const TsSample *sample, guint first_data, TsCsvLayout *layout)
{
  const TsCsvRow *header = NULL;

  for (guint i = first_data; i-- > 0;) {
    const TsCsvRow *row = &ts_sample_get_row (sample, i)->row;

    if (header == NULL && row->is_comment && i > 0 && ts_sample_is_full (sample, i - 1)
        && ts_sample_get_row (sample, i - 1)->row.n_filled == layout->width)
      continue;
    if (row->n_filled > layout->width || row->cells->len + 1 < layout->width
        || (row->n_filled == 1 && layout->shortest_row > 2)
        || (row->is_comment && (header != NULL || row->n_filled < layout->shortest_row))) {
      if (header != NULL || !row->is_comment)
        break;
      continue;
    }
    if (header != NULL && (header->line != row->line + 1 || layout->width == 1))
      break;
    if (header == NULL || row->n_filled >= header->n_filled)
      header = row;
  }
  /* One word alone is a title, unless it is quoted as R quotes names. */
  if (header == NULL
      || (header->n_filled == 1 && header->cells->len < layout->shortest_row
          && !ts_csv_get_cell (header, 0).quoted))
    return NULL;

  /* R writes no name over its column of row names. */
  guint shift = header->cells->len < layout->shortest_row;
  for (guint column = shift; column < layout->width; column++) {
    TsCsvCell cell = ts_csv_get_cell (header, column - shift);
    g_autofree char *name = ts_csv_dup_text (cell);

    if (cell.length > 0)
      layout->names->pdata[column] = g_utf8_make_valid (name, -1);
  }
  return header;
}

static void
warn_of_units (TsFile *file, const TsSample *sample, guint first_data, const TsCsvRow *header)
{
  const TsCsvRow *above = first_data > 1 ? &ts_sample_get_row (sample, first_data - 2)->row : NULL;

  /* In a lone column, a title, a name, a unit and a stray word all look the same. */
  if (sample->width == 1 && header != NULL && above != NULL && !above->is_comment
      && above->line + 1 == header->line)
    ts_file_warn (
        file, "line %" PRId64 " is taken for the column's name, and the text above it is left out",
        header->line);
  for (guint i = 0; header != NULL && i < first_data; i++)
    if (ts_sample_get_row (sample, i)->row.line > header->line
        && !ts_sample_get_row (sample, i)->row.is_comment) {
      ts_file_warn (file,
                    "line %" PRId64 ", under the column names, is taken for units and left out",
                    ts_sample_get_row (sample, i)->row.line);
      return;
    }
}

/* "Wert", "1,5", "2,25" may be one column or two. */
static bool
check_lone_column (const TsSample *sample, guint first_data, char delimiter, GError **error)
{
  if (delimiter != ',' || sample->width != 2 || first_data != 1
      || ts_sample_get_row (sample, 0)->row.cells->len != 1
      || ts_sample_get_row (sample, 0)->row.is_comment)
    return true;
  for (guint i = 1; i < sample->rows->len; i++) {
    const TsSampleRow *r = ts_sample_get_row (sample, i);

    for (guint column = 0; column < r->row.cells->len; column++) {
      TsCsvCell cell = ts_csv_get_cell (&r->row, column);

      if (r->n_words > 0 || memchr (cell.text, '.', cell.length) != NULL)
        return true;
    }
  }
  return ts_format_error (error,
                          "line %" PRId64 " has two columns under one name, or a decimal comma; "
                          "name both columns, or make “sep=;” the first line",
                          ts_sample_get_row (sample, 1)->row.line);
}

/* The first number that can be read only one way settles the mark for the whole file. */
static bool
find_decimal_mark (TsFile *file, TsCsvLayout *layout, GError **error)
{
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (TsCsvCell));
  TsCsvScanner scanner = layout->data;
  TsCsvRow row = { cells };
  TsCsvCell doubtful = { NULL };
  int64_t doubtful_line = 0;

  for (guint seen = 0; scanner.at < scanner.end && seen < DECIMAL_SEARCH_CELLS;
       seen += cells->len) {
    if (!ts_csv_scan_row (&scanner, &row, error))
      return false;
    for (guint i = 0; !row.is_comment && i < MIN (cells->len, layout->width); i++) {
      TsCsvCell cell = ts_csv_get_cell (&row, i);
      double with_point, with_comma;
      bool point = ts_csv_parse_cell (cell, '.', &with_point) == TS_CSV_NUMBER;
      bool comma = ts_csv_parse_cell (cell, ',', &with_comma) == TS_CSV_NUMBER;

      if (g_array_index (layout->has_words, bool, i) || (!point && !comma))
        continue;
      if (point != comma
          || (scanner.delimiter == ',' && !cell.quoted && with_point != with_comma)) {
        layout->decimal = point ? '.' : ',';
        return true;
      }
      if (with_point != with_comma && doubtful.text == NULL) {
        doubtful = cell;
        doubtful_line = row.line;
      }
    }
  }
  if (doubtful.text == NULL)
    return true;

  if (memchr (doubtful.text, ',', doubtful.length) != NULL)
    return ts_format_error (error,
                            "line %" PRId64 ": the comma in “%.*s” could mark decimals or "
                            "thousands; save the numbers without grouping and with a decimal point",
                            doubtful_line, (int) doubtful.length, doubtful.text);
  if (scanner.delimiter == ';')
    ts_file_warn (file, "the point in “%.*s” on line %" PRId64 " is read as a decimal point",
                  (int) doubtful.length, doubtful.text, doubtful_line);
  return true;
}

bool
ts_csv_find_layout (TsFile *file, const char *text, size_t size, TsCsvLayout *layout,
                    GError **error)
{
  TsCsvScanner scanner = { text, text + size, .line = 1, .marks_are_text = true };
  g_auto (TsSample) sample = { 0 };

  if (!choose_delimiter (&scanner, &sample, error))
    return false;
  if (!marks_fit (&sample)) {
    scanner = (TsCsvScanner){ text, text + size, .line = 1 };
    clear_sample (&sample);
    if (!choose_delimiter (&scanner, &sample, error))
      return false;
  }

  *layout = (TsCsvLayout){ .decimal = '.', .width = sample.width };
  layout->names = g_ptr_array_new_with_free_func (g_free);
  layout->has_words = g_array_new (FALSE, TRUE, sizeof (bool));
  g_ptr_array_set_size (layout->names, (int) sample.width);
  g_array_set_size (layout->has_words, sample.width);
  find_word_columns (&sample, layout);

  guint first = ts_sample_find_data (file, &sample, layout);
  if (first == sample.rows->len)
    return ts_format_error (error, "it holds no rows of numbers");

  layout->data = ts_sample_get_row (&sample, first)->start;
  layout->data.marks_are_text =
      scanner.marks_are_text && g_array_index (layout->has_words, bool, 0);
  layout->shortest_row = MAX (sample.width - 1, 1);
  for (guint i = first; i < sample.rows->len; i++)
    if (!ts_sample_get_row (&sample, i)->row.is_comment
        && ts_sample_get_row (&sample, i)->row.n_filled >= sample.width)
      layout->shortest_row = sample.width;
  warn_of_units (file, &sample, first, read_names (&sample, first, layout));
  return check_lone_column (&sample, first, scanner.delimiter, error)
         && find_decimal_mark (file, layout, error);
}

char *
ts_csv_name_column (const TsCsvLayout *layout, guint column)
{
  const char *name = layout->names->pdata[column];

  return name != NULL ? g_strdup_printf ("column “%.60s”", name)
                      : g_strdup_printf ("column %u", column + 1);
}

void
ts_csv_layout_clear (TsCsvLayout *layout)
{
  g_clear_pointer (&layout->names, g_ptr_array_unref);
  g_clear_pointer (&layout->has_words, g_array_unref);
}
