/* Reads the rows of a table whose layout is known, and decides what to do with the odd ones. */
#include "formats/text/csv.h"
#include "formats/text/times.h"

#include <inttypes.h>
#include <math.h>

#define MAX_QUOTED 40
#define NUMBERS_PER_STRAY 10
#define MOST_AT_ONCE (16 << 20) /* bytes of plain rows */

#define QUOTED(cell) (int) MIN ((cell).length, MAX_QUOTED), (cell).text

/* How often something was met, and where first. */
typedef struct {
  int64_t count, line;
  guint column;
  TsCsvCell cell;
} Finding;

typedef struct {
  int64_t n_numbers;
  Finding strays; /* words among numbers, or numbers among words */
  Finding slips;  /* those of the words that hold a digit, as a mistyped number does */
} Tally;

typedef struct {
  TsCsvTable *table;
  const TsCsvLayout *layout;
  Tally *tallies;
  GArray *odd_rows; /* TsCsvOddRow */
  int64_t capacity;
  int64_t at_once; /* bytes of plain rows to try next */
  int key_column;  /* one whose name is a word, by which to know the header again; or -1 */
  Finding markers, rounded, quiet_gaps, comments, marked, headers, empty_rows;
  Finding last_empty_rows; /* since the last row of data */
  int64_t first_note_line; /* of rows of text alone that so far have no data after them */
  Finding last_remarks;    /* the last rows, if they are text alone in a column of words */
} Reader;

static void
clear_reader (Reader *r)
{
  g_free (r->tallies);
  g_clear_pointer (&r->odd_rows, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, clear_reader)

static void
note (Finding *finding, const TsCsvRow *row, guint column)
{
  if (finding->count++ == 0)
    *finding = (Finding){ 1, row->line, column, ts_csv_get_cell (row, column) };
}

static bool
has_words (const Reader *r, guint column)
{
  return g_array_index (r->layout->has_words, bool, column);
}

static bool
repeats_header (const Reader *r, const TsCsvRow *row)
{
  const GPtrArray *names = r->layout->names;

  if (r->key_column < 0)
    return false;

  TsCsvCell key = ts_csv_get_cell (row, r->key_column);
  if (key.length == 0 || *key.text != *(char *) names->pdata[r->key_column])
    return false;
  for (guint column = 0; column < names->len; column++) {
    g_autofree char *text = ts_csv_dup_text (ts_csv_get_cell (row, column));

    if (strcmp (text, names->pdata[column] != NULL ? names->pdata[column] : "") != 0)
      return false;
  }
  return true;
}

static bool
fits (const TsCsvLayout *layout, const TsCsvRow *row)
{
  return row->cells->len >= layout->shortest_row && row->n_filled <= layout->width;
}

/* "Source: the survey", or the header of another table. */
static bool
is_text (const Reader *r, const TsCsvRow *row)
{
  TsCsvCell first = { NULL };
  bool words_differ = false;
  double value;

  for (guint column = 0; column < row->n_filled; column++) {
    TsCsvCell cell = ts_csv_get_cell (row, column);
    TsCsvKind kind = ts_csv_classify (cell, &value);

    if (kind == TS_CSV_NUMBER)
      return false;
    if (kind != TS_CSV_WORD || column >= r->layout->width || r->tallies[column].n_numbers == 0
        || ts_csv_is_marker (cell))
      continue;
    words_differ |= first.text != NULL && !ts_csv_cells_equal (first, cell);
    first = cell;
  }
  return r->layout->width > 1
         && (!fits (r->layout, row) || words_differ || (row->n_filled == 1 && first.text != NULL));
}

/* In a column of words, a footnote looks like a sample without values. */
static bool
is_remark (const Reader *r, const TsCsvRow *row)
{
  TsCsvCell cell = ts_csv_get_cell (row, 0);

  return row->n_filled == 1 && r->layout->width > 1 && has_words (r, 0)
         && (r->last_empty_rows.count > 0 || r->last_remarks.count > 0 || *cell.text == '*'
             || g_strstr_len (cell.text, (gssize) cell.length, ": ") != NULL);
}

/* "#3" is a name, but a date or a known word after the mark is a row that was struck out. */
static bool
is_struck_out (const Reader *r, const TsCsvRow *row)
{
  g_autofree char *name = ts_csv_dup_text (ts_csv_get_cell (row, 0));

  return ts_csv_has_word (&r->table->words[0], name + 1) || ts_is_time (name + 1);
}

/* Returns whether there are words in the columns of numbers. */
static bool
parse_numbers (Reader *r, const TsCsvRow *row, double *values)
{
  bool has_strays = false;

  for (guint column = 0; column < r->layout->width; column++) {
    if (has_words (r, column))
      continue;

    TsCsvCell cell = ts_csv_get_cell (row, column);
    TsCsvKind kind = ts_csv_parse_cell (cell, r->layout->decimal, &values[column]);

    if (kind == TS_CSV_MISSING && r->table->marks_nan && cell.length >= 3
        && g_ascii_strncasecmp (cell.text + cell.length - 3, "nan", 3) == 0)
      values[column] = TS_CSV_SPELLED_NAN;
    has_strays |= kind == TS_CSV_WORD;
    r->tallies[column].n_numbers += kind == TS_CSV_NUMBER;
    if (fabs (values[column]) >= 0x1p53 && r->rounded.count == 0
        && ts_csv_is_rounded (cell, r->layout->decimal, values[column]))
      note (&r->rounded, row, column);
  }
  return has_strays;
}

static void
encode_words (Reader *r, const TsCsvRow *row, double *values)
{
  for (guint column = 0; column < r->layout->width; column++) {
    if (!has_words (r, column))
      continue;

    TsCsvCell cell = ts_csv_get_cell (row, column);
    if (ts_csv_is_gap_among_words (cell)) {
      values[column] = NAN;
      if (ts_csv_cells_equal (cell, (TsCsvCell){ "NA", 2 }))
        note (&r->quiet_gaps, row, column);
      continue;
    }
    if (!g_ascii_isalpha (*cell.text) && ts_csv_classify (cell, &values[column]) == TS_CSV_NUMBER)
      note (&r->tallies[column].strays, row, column);
    values[column] = ts_csv_encode_word (&r->table->words[column], cell);
  }
}

static bool
refuse_word (const Reader *r, const Finding *word, GError **error)
{
  double value;

  return ts_format_error (
      error, "line %" PRId64 ", column %u: “%.*s” is not a number%s", word->line, word->column + 1,
      QUOTED (word->cell),
      ts_csv_classify (word->cell, &value) != TS_CSV_NUMBER ? ", as the others there are"
      : r->layout->decimal == '.' ? " with a decimal point, as earlier ones are"
                                  : " with a decimal comma, as earlier ones are");
}

static void
note_strays (Reader *r, const TsCsvRow *row)
{
  double value;

  for (guint column = 0; column < r->layout->width; column++) {
    TsCsvCell cell = ts_csv_get_cell (row, column);

    if (has_words (r, column)
        || ts_csv_parse_cell (cell, r->layout->decimal, &value) != TS_CSV_WORD)
      continue;
    if (ts_csv_is_marker (cell)) {
      note (&r->markers, row, column);
      continue;
    }
    note (&r->tallies[column].strays, row, column);
    if (ts_csv_has_any (cell, "0123456789"))
      note (&r->tallies[column].slips, row, column);
  }
}

/* Returns true if the row is sure to be left out: its label stands where a number should. */
static bool
note_summary (Reader *r, const TsCsvRow *row, bool has_strays)
{
  guint column = 0;

  while (column < row->n_filled && ts_csv_get_cell (row, column).length == 0)
    column++;
  if (column + 1 >= row->n_filled || (!has_strays && !has_words (r, column)))
    return false;

  TsCsvCell label = ts_csv_get_cell (row, column);
  TsCsvOddRow odd = { r->table->n_rows, row->line, label, ts_csv_read_summary (label),
                      !has_words (r, column) && (column == 0 || r->tallies[column].n_numbers > 0) };
  if (odd.summary != TS_CSV_NO_SUMMARY)
    g_array_append_val (r->odd_rows, odd);
  return odd.summary != TS_CSV_NO_SUMMARY && odd.left_out;
}

static double *
make_room (Reader *r, int64_t count, GError **error)
{
  TsCsvTable *table = r->table;

  if (table->n_rows + count > r->capacity) {
    r->capacity += MAX (count, r->capacity / 2 + 4);

    double *values =
        g_try_realloc_n (table->values, r->capacity * r->layout->width, sizeof (double));
    if (values == NULL) {
      ts_format_error (error, "there is no memory for %" PRId64 " rows", r->capacity);
      return NULL;
    }
    table->values = values;
  }
  return table->values + table->n_rows * r->layout->width;
}

static void
keep_row (Reader *r, const TsCsvRow *row)
{
  if (is_remark (r, row))
    note (&r->last_remarks, row, 0);
  else
    r->last_remarks.count = 0;

  /* pandas writes a row of gaps as delimiters alone, and a spreadsheet a gap in a lone column as
   * an empty line. Both may as well be there for the look. */
  if (r->last_empty_rows.line > 0 && r->last_remarks.count == 0 && r->empty_rows.count == 0)
    r->empty_rows = r->last_empty_rows;
  r->last_empty_rows = (Finding){ 0 };
  if (row->is_marked)
    note (&r->marked, row, 0);
  r->table->n_rows++;
  r->table->first_is_used |= ts_csv_get_cell (row, 0).length > 0;
  r->table->last_is_used |= row->n_filled == r->layout->width;
}

static bool
add_row (Reader *r, const TsCsvRow *row, GError **error)
{
  double *values = make_room (r, 1, error);

  if (values == NULL)
    return false;
  if (repeats_header (r, row)) {
    note (&r->headers, row, 0);
    return true;
  }

  bool is_odd = !fits (r->layout, row) || parse_numbers (r, row, values);
  if (row->is_marked && (is_odd || is_struck_out (r, row))) {
    if (row->n_filled == r->layout->width)
      note (&r->comments, row, 0);
    return true;
  }
  if (is_odd && is_text (r, row)) {
    r->first_note_line = r->first_note_line > 0 ? r->first_note_line : row->line;
    return true;
  }
  if (!fits (r->layout, row))
    return ts_format_error (error, "line %" PRId64 " has %u columns, but most rows have %u",
                            row->line, row->cells->len, r->layout->width);
  if (r->first_note_line > 0)
    return ts_format_error (error,
                            "line %" PRId64 " is text amid the rows of numbers; remove it, or "
                            "start it with #",
                            r->first_note_line);

  bool is_summary = note_summary (r, row, is_odd);
  if (!is_summary && is_odd)
    note_strays (r, row);
  for (guint column = 0, end = is_summary || is_remark (r, row) ? 0 : r->layout->width;
       column < end; column++)
    if (!has_words (r, column))
      ts_csv_note_spelling (&r->table->spellings[column], ts_csv_get_cell (row, column),
                            r->layout->decimal, values[column], r->table->n_rows);
  encode_words (r, row, values);
  keep_row (r, row);
  return true;
}

/* After a row that was kept, and `length` bytes long. It takes ever more at once, so little is read
 * in vain where plain rows are few. */
static bool
add_plain_rows (Reader *r, TsCsvScanner *scanner, int64_t length, GError **error)
{
  const char *start = scanner->at;

  r->at_once = CLAMP (r->at_once, 2 * length, MAX (MOST_AT_ONCE, 2 * length));

  int64_t room = 2 * MIN (r->at_once, scanner->end - start) / length + 1;
  if (!make_room (r, room, error))
    return false;

  int64_t count = ts_csv_read_plain_rows (r->table, scanner, r->at_once, room);
  r->at_once = 2 * (scanner->at - start);
  r->table->first_is_used |= count > 0;
  r->table->last_is_used |= count > 0;
  for (guint column = 0; column < r->layout->width; column++)
    r->tallies[column].n_numbers += count;
  return true;
}

static bool
scan_rows (Reader *r, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (TsCsvCell));
  TsCsvScanner scanner = r->layout->data;
  const char *start = scanner.at, *reported = start;
  TsCsvRow row = { cells };
  bool has_plain_rows = ts_csv_has_plain_rows (r->layout);

  while (scanner.at < scanner.end) {
    if (scanner.at - reported > 1 << 20) {
      reported = scanner.at;
      if (!ts_monitor_update (monitor, (double) (reported - start) / (double) (scanner.end - start),
                              error))
        return false;
    }

    const char *line = scanner.at;
    int64_t n_rows = r->table->n_rows;
    if (!ts_csv_scan_row (&scanner, &row, error))
      return false;

    bool is_gaps = row.is_quoted_gaps && fits (r->layout, &row) && r->first_note_line == 0;
    if (row.is_comment) {
      if (row.n_filled == r->layout->width)
        note (&r->comments, &row, 0);
    } else if (row.n_filled > 0 || is_gaps) {
      if (!add_row (r, &row, error)
          || (has_plain_rows && r->table->n_rows > n_rows
              && !add_plain_rows (r, &scanner, scanner.at - line, error)))
        return false;
    } else {
      r->last_empty_rows.count++;
      if (r->last_empty_rows.line == 0 && MAX (cells->len, 1) == r->layout->width)
        r->last_empty_rows.line = row.line;
    }
  }
  return true;
}

static bool
read_once (Reader *r, TsCsvTable *table, const TsMonitor *monitor, GError **error)
{
  const TsCsvLayout *layout = &table->layout;
  double value;

  clear_reader (r);
  *r = (Reader){ table, layout, g_new0 (Tally, layout->width),
                 g_array_new (FALSE, FALSE, sizeof (TsCsvOddRow)), .key_column = -1 };
  table->n_rows = 0;
  for (guint column = 0; column < layout->width; column++)
    g_clear_pointer (&table->spellings[column].large, g_array_unref);
  for (guint column = layout->width; layout->width > 1 && column-- > 0;) {
    const char *name = layout->names->pdata[column];

    if (name != NULL && ts_csv_classify ((TsCsvCell){ name, strlen (name) }, &value) == TS_CSV_WORD)
      r->key_column = (int) column;
  }
  return scan_rows (r, monitor, error);
}

/* The first rows may have nothing in a column whose words come later. */
static bool
find_late_words (Reader *r)
{
  bool found = false;

  for (guint column = 0; column < r->layout->width; column++)
    if (!has_words (r, column) && r->tallies[column].strays.count > r->tallies[column].n_numbers)
      found = g_array_index (r->layout->has_words, bool, column) = true;
  return found;
}

/* A few words among numbers are gaps. Many are classes, and one with a digit is a slip. */
static bool
settle_strays (TsFile *file, Reader *r, GError **error)
{
  Finding gaps = r->markers, mixed = { 0 };

  for (guint column = 0; column < r->layout->width; column++) {
    const Tally *t = &r->tallies[column];

    if (t->strays.count == 0)
      continue;
    if (has_words (r, column)) {
      mixed = mixed.count > 0 ? mixed : t->strays;
      continue;
    }
    if (t->slips.count > 0 || t->strays.count > MAX (1, t->n_numbers / NUMBERS_PER_STRAY))
      return refuse_word (r, t->slips.count > 0 ? &t->slips : &t->strays, error);

    int64_t count = gaps.count + t->strays.count;
    gaps = gaps.count > 0 && gaps.line <= t->strays.line ? gaps : t->strays;
    gaps.count = count;
  }

  if (gaps.count > 0) {
    g_autofree char *name = ts_csv_name_column (r->layout, gaps.column);
    g_autofree char *more = g_strdup_printf (", with %" PRId64 " more such cell%s", gaps.count - 1,
                                             gaps.count > 2 ? "s" : "");

    ts_file_warn (file, "“%.*s” on line %" PRId64 ", %s, is no number and is read as NaN%s",
                  QUOTED (gaps.cell), gaps.line, name, gaps.count > 1 ? more : "");
  }
  if (mixed.count > 0) {
    g_autofree char *name = ts_csv_name_column (r->layout, mixed.column);

    ts_file_warn (
        file, "%s holds words, so a number such as “%.*s” on line %" PRId64 " becomes a code too",
        name, QUOTED (mixed.cell), mixed.line);
  }
  return true;
}

static void
warn (TsFile *file, const Reader *r)
{
  if (r->rounded.count > 0)
    ts_file_warn (file,
                  "“%.*s” on line %" PRId64 " is rounded: float64 holds whole numbers exactly "
                  "only up to 2^53, and none past 1.8e308",
                  QUOTED (r->rounded.cell), r->rounded.line);
  if (r->quiet_gaps.count > 0)
    ts_file_warn (file,
                  "“NA” among the words on line %" PRId64 " is read as missing; in quotes it "
                  "would be a word",
                  r->quiet_gaps.line);
  if (r->empty_rows.count > 0)
    ts_file_warn (file, "empty rows are left out, the first on line %" PRId64, r->empty_rows.line);
  if (r->headers.count > 0)
    ts_file_warn (file, "the header comes again on line %" PRId64 ", and is left out",
                  r->headers.line);
  if (r->first_note_line > 0)
    ts_file_warn (file, "the text from line %" PRId64 " on is left out", r->first_note_line);
  if (r->comments.count > 0)
    ts_file_warn (file, "rows that start with # or %% are left out (%" PRId64 ")",
                  r->comments.count);
  if (r->marked.count > 0 && r->marked.count < r->table->n_rows)
    ts_file_warn (file,
                  "“%.*s” on line %" PRId64 " is read as a name; with a space after the %c it "
                  "would be a comment",
                  QUOTED (r->marked.cell), r->marked.line, *r->marked.cell.text);
}

/* Follows the rows as those that are left out go. */
static void
renumber_integers (GArray *integers, const GArray *odd_rows)
{
  const TsCsvOddRow *odd = (const TsCsvOddRow *) odd_rows->data;
  guint kept = 0, passed = 0, n_gone = 0;

  for (guint i = 0; i < integers->len; i++) {
    TsCsvInteger integer = g_array_index (integers, TsCsvInteger, i);

    for (; passed < odd_rows->len && odd[passed].row < integer.row; passed++)
      n_gone += odd[passed].left_out;
    if (passed == odd_rows->len || odd[passed].row != integer.row || !odd[passed].left_out)
      g_array_index (integers, TsCsvInteger, kept++) =
          (TsCsvInteger){ integer.row - n_gone, integer.value };
  }
  g_array_set_size (integers, kept);
}

bool
ts_csv_read_rows (TsFile *file, TsCsvTable *table, const TsMonitor *monitor, GError **error)
{
  g_auto (Reader) r = { 0 };

  if (!read_once (&r, table, monitor, error)
      || (find_late_words (&r) && !read_once (&r, table, monitor, error))
      || !settle_strays (file, &r, error))
    return false;
  if (r.last_remarks.count > 0) {
    table->n_rows -= r.last_remarks.count;
    r.first_note_line = r.last_remarks.line;
  }
  warn (file, &r);
  table->n_rows =
      ts_csv_drop_summaries (file, &table->layout, r.odd_rows, table->values, table->n_rows);
  for (guint column = 0; column < table->layout.width; column++)
    if (table->spellings[column].large != NULL)
      renumber_integers (table->spellings[column].large, r.odd_rows);
  for (int64_t i = 0, count = table->n_rows * table->layout.width; i < count; i++)
    if (isnan (table->values[i])) {
      TsCsvSpelling *spelling = &table->spellings[i % table->layout.width];

      spelling->not_integers = spelling->not_truths = true;
    }
  return table->n_rows > 0 || ts_format_error (error, "it holds no rows of numbers");
}
