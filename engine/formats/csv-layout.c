/* Works out a table's delimiter, width, header and decimal mark from its first rows. */
#include "formats/csv.h"

#include <inttypes.h>
#include <math.h>

#define SAMPLE_ROWS 500
#define SAMPLE_CELLS 200000
#define DECIMAL_SEARCH_CELLS 2000000

typedef struct {
  TsCsvRow row;
  TsCsvScanner start;
  guint n_numbers, n_words;
} SampleRow;

/* The first rows that are not empty, split by one delimiter. */
typedef struct {
  GArray *rows;
  guint width;  /* the commonest */
  double score; /* how well the delimiter explains them */
} Sample;

static void
clear_sample (Sample *sample)
{
  g_clear_pointer (&sample->rows, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sample, clear_sample)

static void
clear_row (gpointer row)
{
  g_array_unref (((SampleRow *) row)->row.cells);
}

static const SampleRow *
get_row (const Sample *sample, guint i)
{
  return &g_array_index (sample->rows, SampleRow, i);
}

static bool
is_full (const Sample *sample, const SampleRow *r)
{
  return !r->row.is_comment && r->row.cells->len >= sample->width
         && r->row.n_filled <= sample->width;
}

static void
rate_sample (Sample *sample)
{
  double best = 0, numbers = 0, words = 0, full = 0, all = 0;

  /* Titles and notes hold few numbers, and so weigh little. The later row wins a tie. */
  for (guint i = 0; i < sample->rows->len; i++) {
    guint width = get_row (sample, i)->row.cells->len;
    double weight = 0;

    for (guint j = 0; j < sample->rows->len; j++) {
      const SampleRow *r = get_row (sample, j);

      if (!r->row.is_comment && r->row.cells->len == width)
        weight += r->n_numbers > 0 ? 1 : 0.1;
    }
    if (weight > 0 && weight >= best) {
      best = weight;
      sample->width = width;
    }
  }

  for (guint i = 0; i < sample->rows->len; i++) {
    const SampleRow *r = get_row (sample, i);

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
take_sample (TsCsvScanner scanner, Sample *sample, GError **error)
{
  guint n_cells = 0, n_rows = 0;

  *sample = (Sample){ g_array_new (FALSE, FALSE, sizeof (SampleRow)) };
  g_array_set_clear_func (sample->rows, clear_row);
  while (scanner.at < scanner.end && n_rows < SAMPLE_ROWS
         && (n_cells < SAMPLE_CELLS || n_rows < 3)) {
    g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (TsCsvCell));
    SampleRow r = { { cells }, scanner };
    double value;

    if (!ts_csv_scan_row (&scanner, &r.row, error))
      return false;
    if (r.row.n_filled == 0)
      continue;
    for (guint i = 0; i < cells->len; i++) {
      TsCsvKind kind = ts_csv_classify (ts_csv_get_cell (&r.row, i), &value);

      r.n_numbers += kind == TS_CSV_NUMBER;
      r.n_words += kind == TS_CSV_WORD;
    }

    /* Of a run of comments only the last can name the columns. */
    guint last = sample->rows->len - 1;
    if (r.row.is_comment && sample->rows->len > 0 && get_row (sample, last)->row.is_comment)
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
choose_delimiter (TsCsvScanner *scanner, Sample *best, GError **error)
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
    g_auto (Sample) sample = { 0 };

    trial.delimiter = *delimiter;
    if (!take_sample (trial, &sample, error))
      return false;

    /* Decimal commas can pass for delimiters, and words with spaces for columns, so these two must
     * do clearly better than what came before. */
    double margin = *delimiter == ' ' ? 0.3 : 0.15;
    if (*delimiter == ' ' && best->width == 1)
      margin = 1.05;
    if (sample.score > best->score + margin) {
      Sample beaten = *best;

      *best = sample;
      sample = beaten;
      scanner->delimiter = *delimiter;
    }
  }
  return true;
}

static void
find_word_columns (const Sample *sample, TsCsvLayout *layout)
{
  guint first = 0;
  double value;

  /* Rows of words above the first with a number are the header. */
  while (first < sample->rows->len
         && !(is_full (sample, get_row (sample, first)) && get_row (sample, first)->n_numbers > 0))
    first++;
  if (first == sample->rows->len)
    first = 0;

  for (guint column = 0; column < sample->width; column++) {
    guint counts[TS_CSV_WORD + 1] = { 0 };

    for (guint i = first; i < sample->rows->len; i++)
      if (is_full (sample, get_row (sample, i)))
        counts[ts_csv_classify (ts_csv_get_cell (&get_row (sample, i)->row, column), &value)]++;
    g_array_index (layout->has_words, bool, column) = counts[TS_CSV_WORD] > counts[TS_CSV_NUMBER];
  }
}

static bool
cells_equal (TsCsvCell a, TsCsvCell b)
{
  return a.length == b.length && memcmp (a.text, b.text, a.length) == 0;
}

static bool
recurs (const Sample *sample, guint position)
{
  for (guint i = position + 1; i < sample->rows->len; i++)
    for (guint column = 0; column < sample->width; column++)
      if (cells_equal (ts_csv_get_cell (&get_row (sample, i)->row, column),
                       ts_csv_get_cell (&get_row (sample, position)->row, column)))
        return true;
  return false;
}

/* True for the 0, 1, 2 that pandas writes over nameless columns, and for a run of years. */
static bool
is_numbered_header (const Sample *sample, const TsCsvLayout *layout, guint position)
{
  const TsCsvRow *row = &get_row (sample, position)->row;
  bool has_corner =
      ts_csv_get_cell (row, 0).length == 0 || g_array_index (layout->has_words, bool, 0);
  bool fractions_follow = false;
  double first, value;

  if (position + 1 == sample->rows->len || sample->width < 2U + has_corner)
    return false;
  ts_csv_classify (ts_csv_get_cell (row, has_corner), &first);
  for (guint column = has_corner; column < sample->width; column++) {
    TsCsvCell cell = ts_csv_get_cell (row, column);

    ts_csv_classify (cell, &value);
    if (value != first + column - has_corner || memchr (cell.text, '.', cell.length) != NULL)
      return false;
    cell = ts_csv_get_cell (&get_row (sample, position + 1)->row, column);
    fractions_follow |= memchr (cell.text, '.', cell.length) != NULL;
  }
  return (first == 0 || (first >= 1800 && first <= 2200))
         && (fractions_follow || ts_csv_get_cell (row, 0).length == 0 || (has_corner && first > 0));
}

/* As a row of units has for columns without one. */
static bool
all_dashes (const TsCsvRow *row)
{
  for (guint column = 0; column < row->n_filled; column++)
    if (!cells_equal (ts_csv_get_cell (row, column), (TsCsvCell){ "-", 1 }))
      return false;
  return true;
}

/* A row of data with a slip in it must be reported, not taken for a header. */
static bool
is_data (const Sample *sample, const TsCsvLayout *layout, guint position)
{
  const SampleRow *r = get_row (sample, position);
  guint numbers = 0, strays = 0, number_columns = 0;
  bool first_is_stray = false;
  double value;

  if (r->row.is_comment)
    return false;
  if (!is_full (sample, r) && r->row.cells->len + 1 != sample->width)
    return r->n_numbers > 1 && r->n_words == 0;

  for (guint column = 0; column < sample->width; column++) {
    TsCsvKind kind = ts_csv_classify (ts_csv_get_cell (&r->row, column), &value);

    if (g_array_index (layout->has_words, bool, column))
      continue;
    number_columns++;
    numbers += kind == TS_CSV_NUMBER;
    strays += kind == TS_CSV_WORD;
    first_is_stray |= column == 0 && kind == TS_CSV_WORD;
  }
  if (number_columns == 0)
    return recurs (sample, position);
  if (strays == 0)
    return numbers > 0
           || (is_full (sample, r) && r->row.n_filled > MIN (1, sample->width - 1)
               && !all_dashes (&r->row));

  /* "wavelength, 400, 410" names columns, unless the row above has done so. */
  const SampleRow *above = position > 0 ? get_row (sample, position - 1) : NULL;
  if (above != NULL && is_full (sample, above) && above->n_words == above->row.n_filled
      && above->n_words > 1)
    return numbers > 0;
  return numbers > strays && !first_is_stray;
}

/* Of the rows just above the data, the first of those that name the most columns. */
static void
read_names (const Sample *sample, guint first_data, TsCsvLayout *layout)
{
  const TsCsvRow *header = NULL;

  for (guint i = first_data; i-- > 0;) {
    const TsCsvRow *row = &get_row (sample, i)->row;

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
    return;

  /* R writes no name over its column of row names. */
  guint shift = header->cells->len < layout->shortest_row;
  for (guint column = shift; column < layout->width; column++) {
    TsCsvCell cell = ts_csv_get_cell (header, column - shift);
    g_autofree char *name = ts_csv_dup_text (cell);

    if (cell.length > 0)
      layout->names->pdata[column] = g_utf8_make_valid (name, -1);
  }
}

/* "Wert", "1,5", "2,25" may be one column or two. */
static bool
check_lone_column (const Sample *sample, guint first_data, char delimiter, GError **error)
{
  if (delimiter != ',' || sample->width != 2 || first_data != 1
      || get_row (sample, 0)->row.cells->len != 1 || get_row (sample, 0)->row.is_comment)
    return true;
  for (guint i = 1; i < sample->rows->len; i++) {
    const SampleRow *r = get_row (sample, i);

    for (guint column = 0; column < r->row.cells->len; column++) {
      TsCsvCell cell = ts_csv_get_cell (&r->row, column);

      if (r->n_words > 0 || memchr (cell.text, '.', cell.length) != NULL)
        return true;
    }
  }
  return ts_format_error (error,
                          "line %" PRId64 " has two columns under one name, or a decimal comma; "
                          "name both columns, or make “sep=;” the first line",
                          get_row (sample, 1)->row.line);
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
  TsCsvScanner scanner = { text, text + size, .line = 1 };
  g_auto (Sample) sample = { 0 };
  guint first = 0;

  if (!choose_delimiter (&scanner, &sample, error))
    return false;

  *layout = (TsCsvLayout){ .decimal = '.', .width = sample.width };
  layout->names = g_ptr_array_new_with_free_func (g_free);
  layout->has_words = g_array_new (FALSE, TRUE, sizeof (bool));
  g_ptr_array_set_size (layout->names, (int) sample.width);
  g_array_set_size (layout->has_words, sample.width);
  find_word_columns (&sample, layout);

  while (first < sample.rows->len && !is_data (&sample, layout, first))
    first++;
  if (first == sample.rows->len)
    return ts_format_error (error, "it holds no rows of numbers");
  if ((first == 0 || !is_full (&sample, get_row (&sample, first - 1)))
      && is_numbered_header (&sample, layout, first))
    first++;

  const SampleRow *above = first > 0 ? get_row (&sample, first - 1) : NULL;
  if (above != NULL && is_full (&sample, above) && above->n_numbers > 0
      && above->n_numbers >= above->n_words)
    ts_file_warn (file, "the numbers on line %" PRId64 " are read as column names",
                  above->row.line);

  layout->data = get_row (&sample, first)->start;
  layout->shortest_row = MAX (sample.width - 1, 1);
  for (guint i = first; i < sample.rows->len; i++)
    if (!get_row (&sample, i)->row.is_comment && get_row (&sample, i)->row.n_filled >= sample.width)
      layout->shortest_row = sample.width;
  read_names (&sample, first, layout);
  return check_lone_column (&sample, first, scanner.delimiter, error)
         && find_decimal_mark (file, layout, error);
}

void
ts_csv_layout_clear (TsCsvLayout *layout)
{
  g_clear_pointer (&layout->names, g_ptr_array_unref);
  g_clear_pointer (&layout->has_words, g_array_unref);
}
