/* Splitting text into rows and cells. */
#include "formats/text/csv.h"

static bool
at_line_end (const TsCsvScanner *s)
{
  return s->at == s->end || *s->at == '\n' || *s->at == '\r';
}

static bool
is_blank (char c)
{
  return c == ' ' || c == '\t';
}

static bool
at_delimiter (const TsCsvScanner *s)
{
  return s->delimiter == ' ' ? is_blank (*s->at) : *s->at == s->delimiter && s->delimiter != '\0';
}

static void
skip_blanks (TsCsvScanner *s)
{
  while (s->at < s->end && is_blank (*s->at) && (*s->at != '\t' || s->delimiter != '\t'))
    s->at++;
}

static bool
scan_quoted (TsCsvScanner *s, TsCsvCell *cell)
{
  TsCsvScanner after = *s;

  for (after.at++; after.at < after.end; after.at++) {
    after.line += *after.at == '\n';
    if (*after.at != '"')
      continue;
    if (after.at + 1 < after.end && after.at[1] == '"') {
      after.at++;
      continue;
    }

    *cell = (TsCsvCell){ s->at + 1, after.at++ - (s->at + 1), true };
    if (s->delimiter != ' ')
      skip_blanks (&after);
    if (!at_line_end (&after) && !at_delimiter (&after))
      return false;
    *s = after;
    return true;
  }
  return false;
}

static TsCsvCell
trim (TsCsvCell cell)
{
  static const char no_break_space[] = "\u00a0";

  for (size_t before = 0; before != cell.length && cell.length > 0;) {
    size_t lead = is_blank (*cell.text)                                            ? 1
                  : cell.length >= 2 && memcmp (cell.text, no_break_space, 2) == 0 ? 2
                                                                                   : 0;
    before = cell.length;
    cell.text += lead;
    cell.length -= lead;
    if (cell.length > 0 && is_blank (cell.text[cell.length - 1]))
      cell.length--;
    else if (cell.length >= 2 && memcmp (cell.text + cell.length - 2, no_break_space, 2) == 0)
      cell.length -= 2;
  }
  return cell;
}

static TsCsvCell
scan_cell (TsCsvScanner *s, bool may_be_quoted)
{
  TsCsvCell cell;

  skip_blanks (s);
  if (may_be_quoted && s->at < s->end && *s->at == '"' && scan_quoted (s, &cell))
    return trim (cell);

  TsCsvScanner after = *s;
  while (!at_line_end (&after) && !at_delimiter (&after))
    after.at++;
  cell = (TsCsvCell){ s->at, after.at - s->at };
  s->at = after.at;
  return trim (cell);
}

/* A spreadsheet's #N/A starts no comment. */
static bool
skip_comment_mark (TsCsvScanner *s)
{
  TsCsvScanner ahead = *s;
  double value;

  if (s->at == s->end || (*s->at != '#' && *s->at != '%')
      || ts_csv_parse_cell (scan_cell (&ahead, false), '.', &value) == TS_CSV_MISSING)
    return false;
  s->at++;
  return true;
}

static bool
split_row (TsCsvScanner *s, TsCsvRow *row, bool is_comment, GError **error)
{
  guint count = 0;

  *row = (TsCsvRow){ row->cells, s->line, 0, is_comment, .is_quoted_gaps = true };
  for (;; s->at++) {
    TsCsvCell cell = scan_cell (s, !row->is_comment);

    if (count == TS_CSV_MAX_COLUMNS)
      return ts_format_error (error,
                              "line %" G_GINT64_FORMAT " has more than %d columns, the limit",
                              row->line, TS_CSV_MAX_COLUMNS);
    if (count == row->cells->len)
      g_array_set_size (row->cells, count + 1);
    g_array_index (row->cells, TsCsvCell, count++) = cell;
    if (cell.length > 0)
      row->n_filled = count;
    row->is_quoted_gaps &= cell.quoted && cell.length == 0;
    if (at_line_end (s))
      break;
  }
  g_array_set_size (row->cells,
                    s->delimiter == ' ' && !row->is_quoted_gaps ? row->n_filled : count);

  if (s->end - s->at >= 2 && memcmp (s->at, "\r\n", 2) == 0)
    s->at++;
  s->at += s->at < s->end;
  s->line++;
  return true;
}

/* Unlike a remark, it has a number after its name, or no space at all. */
static bool
is_record (const TsCsvRow *row)
{
  bool has_space = false;
  double value;

  for (guint column = 0; column < row->n_filled; column++) {
    TsCsvCell cell = ts_csv_get_cell (row, column);

    if (column > 0 && ts_csv_classify (cell, &value) == TS_CSV_NUMBER)
      return true;
    has_space |= ts_csv_has_any (cell, " ");
  }
  return !has_space;
}

bool
ts_csv_scan_row (TsCsvScanner *s, TsCsvRow *row, GError **error)
{
  skip_blanks (s);

  TsCsvScanner as_text = *s;
  bool is_comment = skip_comment_mark (s);

  if (is_comment && s->marks_are_text && s->at < s->end
      && (g_ascii_isalnum (*s->at) || (guchar) *s->at >= 0x80)) {
    if (!split_row (&as_text, row, false, error))
      return false;
    if (is_record (row) && (s->delimiter == '\0' || row->cells->len > 1)) {
      row->is_marked = true;
      *s = as_text;
      return true;
    }
  }
  return split_row (s, row, is_comment, error);
}

TsCsvCell
ts_csv_get_cell (const TsCsvRow *row, guint column)
{
  return column < row->cells->len ? g_array_index (row->cells, TsCsvCell, column)
                                  : (TsCsvCell){ "", 0 };
}

char *
ts_csv_dup_text (TsCsvCell cell)
{
  /* An apostrophe keeps a spreadsheet from taking text for a formula. */
  size_t start = cell.length > 1 && cell.text[0] == '\'' && strchr ("=+-@", cell.text[1]) != NULL;
  GString *text = g_string_sized_new (cell.length);

  for (size_t i = start; i < cell.length; i++) {
    g_string_append_c (text, cell.text[i]);
    i += cell.quoted && cell.text[i] == '"';
  }
  return g_string_free (text, FALSE);
}
