/* Tells the rows that name a table's columns from its first row of data. */
#include "formats/text/csv-sample.h"

#include <inttypes.h>
#include <math.h>

#define ROWS_TO_COMPARE 8

/* What people write over a column of names. */
static const char *const headings[] = {
  "sample",   "samples", "id",      "name",     "label",     "labels", "class",      "target",
  "category", "group",   "index",   "key",      "type",      "kind",   "species",    "subject",
  "patient",  "gene",    "country", "region",   "city",      "site",   "station",    "item",
  "product",  "model",   "method",  "file",     "filename",  "time",   "date",       "day",
  "month",    "year",    "run",     "total",    "treatment", "well",   "wavelength", "wavenumber",
  "spectrum", "channel", "sensor",  "variable", NULL,
};

static bool
has_words (const TsCsvLayout *layout, guint column)
{
  return g_array_index (layout->has_words, bool, column);
}

bool
ts_sample_cell_recurs (const TsSample *sample, guint position, guint column)
{
  TsCsvCell cell = ts_sample_get_cell (sample, position, column);

  for (guint i = position + 1; cell.length > 0 && i < sample->rows->len; i++)
    if (ts_csv_cells_equal (ts_sample_get_cell (sample, i, column), cell))
      return true;
  return false;
}

/* How the words of a row compare with those under them. */
typedef enum {
  CORNER_NONE,
  CORNER_LIKE_DATA, /* "S1" above "S2", or a word that comes again */
  CORNER_UNCLEAR,
  CORNER_HEADING, /* "sample", or a word without digits above "S1" and "S2" */
} Corner;

/* "a9" for "S12", and "9-9-9" for a date. */
static char *
dup_pattern (TsCsvCell cell)
{
  GString *pattern = g_string_new (NULL);

  for (size_t i = 0; i < cell.length; i++) {
    char c = cell.text[i], kind = (char) (g_ascii_isdigit (c)   ? '9'
                                          : g_ascii_ispunct (c) ? c
                                                                : 'a');

    if (pattern->len == 0 || pattern->str[pattern->len - 1] != kind)
      g_string_append_c (pattern, kind);
  }
  return g_string_free (pattern, FALSE);
}

static Corner
judge_word (const TsSample *sample, guint position, guint column)
{
  TsCsvCell cell = ts_sample_get_cell (sample, position, column);
  g_autofree char *lower = g_ascii_strdown (cell.text, (gssize) cell.length);
  g_autofree char *pattern = dup_pattern (cell);
  g_auto (GStrv) parts = g_strsplit_set (lower, " _", 2);
  guint n_below = 0, n_alike = 0, n_with_digits = 0, n_recurring = 0;
  bool has_digits = strchr (pattern, '9') != NULL;

  for (guint i = position + 1; i < sample->rows->len && n_below < ROWS_TO_COMPARE; i++) {
    if (!ts_sample_is_full (sample, i))
      continue;

    g_autofree char *below = dup_pattern (ts_sample_get_cell (sample, i, column));
    n_below++;
    n_alike += g_str_equal (below, pattern);
    n_with_digits += strchr (below, '9') != NULL;
    n_recurring += ts_sample_cell_recurs (sample, i, column);
  }
  if (ts_sample_cell_recurs (sample, position, column) || (has_digits && n_alike > 0))
    return CORNER_LIKE_DATA;
  if (cell.length == 0 || (!has_digits && g_strv_contains (headings, parts[0]))
      || (n_below > 2 && n_with_digits == (has_digits ? 0 : n_below))
      || n_recurring == ROWS_TO_COMPARE)
    return CORNER_HEADING;
  return CORNER_UNCLEAR;
}

/* True if the first column goes on as 0, 1, 2 or 1, 2, 3. */
static bool
counts_rows (const TsSample *sample, guint position)
{
  double first = NAN, value;

  for (guint i = position + 1; i < sample->rows->len && i <= position + ROWS_TO_COMPARE; i++) {
    ts_csv_classify (ts_sample_get_cell (sample, i, 0), &value);
    first = i == position + 1 ? value : first;
    if (value != first + (i - position - 1))
      return false;
  }
  return first == 0 || first == 1;
}

/* What speaks for a row of numbers being names. */
typedef struct {
  Corner corner;
  guint count; /* of its numbers */
  guint far;   /* those far outside the values under them */
  guint whole; /* those without a fraction, above values that have one */
  guint years; /* those that could be years, above values that could not */
  double first, step;
  bool is_ordered, is_even;
} Signs;

static bool
is_year (double value)
{
  return value >= 1800 && value <= 2200 && value == floor (value);
}

static void
compare_with_column (const TsSample *sample, guint position, guint column, double number, Signs *s)
{
  double low = INFINITY, high = -INFINITY, value;
  guint count = 0, fractions = 0, years = 0;

  for (guint i = position + 1; i < sample->rows->len; i++) {
    TsCsvCell cell = ts_sample_get_cell (sample, i, column);

    if (ts_sample_is_full (sample, i) && ts_csv_classify (cell, &value) == TS_CSV_NUMBER) {
      low = MIN (low, value);
      high = MAX (high, value);
      count++;
      fractions += ts_csv_has_any (cell, ".,");
      years += is_year (value);
    }
  }

  double distance = MAX (low - number, number - high);
  s->far += distance > 3 * (count > 2 ? high - low : MAX (fabs (low), fabs (high)));
  s->whole += !ts_csv_has_any (ts_sample_get_cell (sample, position, column), ".,")
              && 2 * fractions >= count;
  s->years += is_year (number) && 2 * years < count;
}

static Signs
read_signs (const TsSample *sample, const TsCsvLayout *layout, guint position)
{
  Signs s = { .is_ordered = true, .is_even = true };
  bool is_like_data = false;
  double last = NAN, value;

  for (guint column = 0; column < sample->width; column++) {
    TsCsvCell cell = ts_sample_get_cell (sample, position, column);
    TsCsvKind kind = ts_csv_classify (cell, &value);
    Corner corner = CORNER_NONE;

    if (has_words (layout, column) && kind == TS_CSV_NUMBER && value == column
        && !ts_sample_cell_recurs (sample, position, column))
      corner = CORNER_HEADING;
    else if (has_words (layout, column))
      corner = judge_word (sample, position, column);
    else if (kind == TS_CSV_EMPTY && column == 0)
      corner = counts_rows (sample, position) ? CORNER_HEADING : CORNER_UNCLEAR;
    else if (kind == TS_CSV_WORD)
      corner = ts_csv_read_summary (cell) ? CORNER_HEADING : CORNER_UNCLEAR;
    else if (kind != TS_CSV_NUMBER && column < ts_sample_get_row (sample, position)->row.n_filled)
      corner = CORNER_LIKE_DATA;
    is_like_data |= corner == CORNER_LIKE_DATA;
    s.corner = MAX (s.corner, corner);
    if (kind != TS_CSV_NUMBER)
      continue;

    if (!has_words (layout, column))
      compare_with_column (sample, position, column, value, &s);
    s.first = s.count == 0 ? value : s.first;
    s.step = s.count == 1 ? value - last : s.step;
    s.is_ordered &= s.count == 0 || (value - last) * s.step > 0;
    s.is_even &= s.count == 0 || fabs (value - last - s.step) <= 0.01 * fabs (s.step);
    s.count++;
    last = value;
  }
  s.corner = is_like_data ? CORNER_LIKE_DATA : s.corner;
  return s;
}

typedef enum { ARE_DATA, MAY_BE_NAMES, ARE_NAMES } Verdict;

/* Wavelengths, years and the 0, 1, 2 of pandas run in order, and are unlike what is under them. */
static Verdict
judge_numbers (const TsSample *sample, const TsCsvLayout *layout, guint position)
{
  if (position + 1 == sample->rows->len || !ts_sample_is_full (sample, position))
    return ARE_DATA;

  Signs s = read_signs (sample, layout, position), next = read_signs (sample, layout, position + 1);
  bool is_run = s.is_ordered && s.count > 1, is_far = 2 * s.far > s.count;
  bool is_whole = s.whole == s.count, are_years = s.years == s.count;
  bool counts_up = s.is_ordered && s.is_even && s.first == 0 && (s.count == 1 || s.step == 1);
  bool is_grid = is_run && s.is_even && s.count > 3 && !(next.is_even && next.is_ordered);
  bool has_blank_corner = ts_sample_get_cell (sample, position, 0).length == 0;

  if (s.count == 0 || s.corner == CORNER_LIKE_DATA)
    return ARE_DATA;
  if (s.corner == CORNER_HEADING)
    return is_run || is_far || are_years || counts_up || has_blank_corner ? ARE_NAMES
                                                                          : MAY_BE_NAMES;
  if (s.corner == CORNER_NONE && s.count == 1)
    return counts_up && is_whole ? MAY_BE_NAMES : ARE_DATA;
  if (!is_run)
    return s.corner == CORNER_UNCLEAR && is_far && is_whole ? MAY_BE_NAMES : ARE_DATA;
  if (s.corner == CORNER_UNCLEAR)
    return is_far || are_years || is_grid || (is_whole && s.count > 3)
                   || (counts_up && (s.whole > 0 || has_blank_corner))
               ? ARE_NAMES
           : is_whole || (s.count > 2 && (!next.is_ordered || s.far > 0)) ? MAY_BE_NAMES
                                                                          : ARE_DATA;
  if ((s.whole > 0 && (counts_up || are_years)) || (is_whole && is_far && s.count > 2))
    return ARE_NAMES;
  return (is_far && (is_whole || is_grid)) || are_years
                 || (counts_up && (is_far || (s.count > 2 && !next.is_even)))
             ? MAY_BE_NAMES
             : ARE_DATA;
}

/* True for a row of words over nearly all columns. */
static bool
is_header (const TsSample *sample, guint position)
{
  const TsSampleRow *r = ts_sample_get_row (sample, position);

  return !r->row.is_comment && r->n_numbers == 0 && r->row.n_filled <= sample->width
         && r->n_words + 1 >= sample->width && r->row.n_filled >= MIN (2, sample->width);
}

/* As a row of units has for columns without one. */
static bool
all_dashes (const TsCsvRow *row)
{
  for (guint column = 0; column < row->n_filled; column++)
    if (ts_csv_get_cell (row, column).length > 0
        && !ts_csv_cells_equal (ts_csv_get_cell (row, column), (TsCsvCell){ "-", 1 }))
      return false;
  return true;
}

/* What a row has in the columns of numbers. */
typedef struct {
  guint numbers, ones, markers, strays;
  bool first_is_stray;
} Counts;

static Counts
count_cells (const TsSample *sample, const TsCsvLayout *layout, guint position)
{
  Counts c = { 0 };
  double value;

  for (guint column = 0; column < sample->width; column++) {
    TsCsvCell cell = ts_sample_get_cell (sample, position, column);
    TsCsvKind kind = has_words (layout, column) ? TS_CSV_EMPTY : ts_csv_classify (cell, &value);
    bool is_marker = kind == TS_CSV_WORD && ts_csv_is_marker (cell);

    c.numbers += kind == TS_CSV_NUMBER;
    c.ones += kind == TS_CSV_NUMBER && fabs (value) == 1;
    c.markers += is_marker;
    c.strays += kind == TS_CSV_WORD && !is_marker;
    c.first_is_stray |= column == 0 && c.strays > 0;
  }
  return c;
}

/* A row of data with a slip in it must be reported, not taken for a header. */
static bool
is_data (const TsSample *sample, const TsCsvLayout *layout, guint position)
{
  const TsSampleRow *r = ts_sample_get_row (sample, position);
  bool is_full = ts_sample_is_full (sample, position);
  bool is_named = position > 0 && is_header (sample, position - 1);

  if (r->row.is_comment)
    return false;
  if (!is_full && r->row.cells->len + 1 != sample->width)
    return r->n_numbers > 1 && r->n_words == 0;

  Counts c = count_cells (sample, layout, position);
  if (c.strays == 0 && c.markers > 0)
    return c.numbers > 0 || is_named;

  /* pandas writes ",label" over its index and a column of words. */
  if (c.strays == 0 && c.numbers == 0 && r->n_words > 0 && !is_named
      && read_signs (sample, layout, position).corner != CORNER_LIKE_DATA)
    return false;
  if (c.strays == 0)
    return c.numbers > 0
           || (is_full && r->row.n_filled > MIN (1, sample->width - 1) && !all_dashes (&r->row));

  /* "wavelength, 400, 410" names columns, unless the row above has done so. Among units, 1 stands
   * for none. */
  if (is_named)
    return c.numbers + c.markers > (c.strays >= c.numbers ? c.ones : 0);
  return c.numbers > c.strays && !c.first_is_stray;
}

/* Rows that have a name but no values are data too, if they follow the header. */
static guint
include_bare_names (const TsSample *sample, const TsCsvLayout *layout, guint first)
{
  for (guint i = first; i > 1 && has_words (layout, 0); i--) {
    const TsCsvRow *row = &ts_sample_get_row (sample, i - 1)->row;

    if (!ts_sample_is_full (sample, i - 1) || row->n_filled > 1 || all_dashes (row))
      break;
    if (is_header (sample, i - 2))
      return i - 1;
  }
  return first;
}

/* With no column of numbers, only the words themselves can tell. */
static guint
find_data_among_words (TsFile *file, const TsSample *sample, const TsCsvLayout *layout, guint width)
{
  guint count = sample->rows->len, top = 0;

  /* Titles are narrower than the table, or stand above a heading and an empty line. */
  for (guint i = 1; i < MIN (count, ROWS_TO_COMPARE) && i + 1 < count && top == 0; i++)
    if (ts_sample_get_row (sample, i)->row.line > ts_sample_get_row (sample, i - 1)->row.line + 1
        && read_signs (sample, layout, i).corner == CORNER_HEADING)
      top = i;
  while (top < count
         && (!ts_sample_is_full (sample, top)
             || ts_sample_get_row (sample, top)->row.n_filled < MIN (2, width)))
    top++;
  if (top + 1 >= count)
    return count;

  Corner corner = read_signs (sample, layout, top).corner;
  g_autofree char *below = ts_csv_dup_text (ts_sample_get_cell (sample, top + 1, 0));
  g_auto (GStrv) words = g_strsplit (below, " ", 4);
  if (corner == CORNER_LIKE_DATA)
    return top;
  if (corner == CORNER_HEADING)
    return top + 1;
  if (g_strv_length (words) == 4 && !ts_sample_cell_recurs (sample, top + 1, 0))
    return count; /* it is prose */
  ts_file_warn (file, "the words on line %" PRId64 " are read as column names",
                ts_sample_get_row (sample, top)->row.line);
  return top + 1;
}

guint
ts_sample_find_data (TsFile *file, const TsSample *sample, const TsCsvLayout *layout)
{
  guint first = 0, n_word_columns = 0, n_numbers = 0;

  for (guint column = 0; column < sample->width; column++)
    n_word_columns += has_words (layout, column);
  for (guint i = 0; i < sample->rows->len && n_numbers == 0; i++)
    n_numbers += ts_sample_is_full (sample, i) ? count_cells (sample, layout, i).numbers : 0;
  if (n_word_columns > 0 && n_numbers == 0)
    return find_data_among_words (file, sample, layout, n_word_columns);

  while (first < sample->rows->len && !is_data (sample, layout, first))
    first++;
  if (first == sample->rows->len)
    return first;
  first = include_bare_names (sample, layout, first);

  const TsSampleRow *above = first > 0 ? ts_sample_get_row (sample, first - 1) : NULL;
  bool is_named = above != NULL && ts_sample_is_full (sample, first - 1)
                  && above->n_numbers + above->n_words + 1 >= MAX (sample->width, 3);
  is_named |= above != NULL && is_header (sample, first - 1)
              && ts_sample_get_row (sample, first)->row.line == above->row.line + 1;
  Verdict verdict = is_named ? ARE_DATA : judge_numbers (sample, layout, first);
  int64_t line = ts_sample_get_row (sample, first)->row.line;

  if (verdict == MAY_BE_NAMES)
    ts_file_warn (file,
                  "line %" PRId64 " is read as data; if it names the columns, start it with “# ”",
                  line);
  if (verdict == ARE_NAMES
      || (is_named && above->n_numbers > 0 && above->n_numbers >= above->n_words))
    ts_file_warn (file, "the numbers on line %" PRId64 " are read as column names",
                  verdict == ARE_NAMES ? line : above->row.line);
  if (verdict != ARE_NAMES)
    return first;

  Counts below = count_cells (sample, layout, first + 1);
  bool has_units =
      first + 2 < sample->rows->len && below.strays > 0 && below.numbers + below.markers == 0;
  return first + 1 + has_units;
}
