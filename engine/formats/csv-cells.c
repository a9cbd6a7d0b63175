/* Splitting text into rows and cells, and reading a cell as a number. */
#include "formats/csv.h"

#include <math.h>

#define MAX_NUMBER_LENGTH 400

static const char *const missing_words[] = {
  "na", "n/a",     "#n/a",    "<na>",  "null",  "none",   "?",      "-",       "--",
  ".",  "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "missing", "–",
};

static bool
is_word (const char *text, size_t length, const char *word)
{
  return length == strlen (word) && g_ascii_strncasecmp (text, word, length) == 0;
}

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

bool
ts_csv_scan_row (TsCsvScanner *s, TsCsvRow *row, GError **error)
{
  guint count = 0;

  skip_blanks (s);
  *row = (TsCsvRow){ row->cells, s->line, 0, skip_comment_mark (s) };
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
    if (at_line_end (s))
      break;
  }
  g_array_set_size (row->cells, s->delimiter == ' ' ? row->n_filled : count);

  if (s->end - s->at >= 2 && memcmp (s->at, "\r\n", 2) == 0)
    s->at++;
  s->at += s->at < s->end;
  s->line++;
  return true;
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

static bool
skip_any (const char **at, const char *end, const char *const *choices)
{
  for (; *choices != NULL; choices++) {
    if (*at == end || **at != **choices)
      continue;

    size_t length = strlen (*choices);
    if ((size_t) (end - *at) >= length && memcmp (*at, *choices, length) == 0) {
      *at += length;
      return true;
    }
  }
  return false;
}

static const char *const minus_signs[] = { "-", "−", "–", NULL };
static const char *const currencies[] = { "$", "€", "£", "¥", NULL };
static const char *const spaces[] = { " ", "\u00a0", "\u202f", NULL };

static size_t
copy_digits (const char **at, const char *end, char **out)
{
  const char *start = *at;

  while (*at < end && g_ascii_isdigit (**at))
    *(*out)++ = *(*at)++;
  return *at - start;
}

/* Digits, perhaps in groups of three. */
static size_t
copy_whole_part (const char **at, const char *end, char decimal, char **out)
{
  const char *const separators[] = {
    decimal == '.' ? "," : ".", "'", "’", "\u00a0", "\u202f", " ", NULL
  };
  bool zero_first = *at < end && **at == '0';
  size_t count = copy_digits (at, end, out);

  if (count == 0 || count > 3 || zero_first)
    return count;
  for (const char *next = *at; skip_any (&next, end, separators); *at = next) {
    char *group = *out;

    if (copy_digits (&next, end, &group) != 3)
      break;
    *out = group;
  }
  return count;
}

/* Rewrites a number as C spells it: without grouping, currency, brackets or a percent sign. */
static bool
normalise (const char *at, const char *end, char decimal, char *out)
{
  bool bracketed = end - at > 2 && *at == '(' && end[-1] == ')';
  int64_t exponent = 0;

  at += bracketed;
  end -= bracketed;

  bool negative = skip_any (&at, end, minus_signs);
  at += !negative && at < end && *at == '+';
  if (skip_any (&at, end, currencies)) {
    skip_any (&at, end, spaces);
    negative = negative || skip_any (&at, end, minus_signs);
  }
  *out++ = negative || bracketed ? '-' : '+';

  if (is_word (at, end - at, "inf") || is_word (at, end - at, "infinity")
      || is_word (at, end - at, "∞") || is_word (at, end - at, "nan")) {
    memcpy (out, g_ascii_tolower (*at) == 'n' ? "nan" : "inf", sizeof "inf");
    return true;
  }

  size_t digits = copy_whole_part (&at, end, decimal, &out);
  if (at < end && *at == decimal) {
    at++;
    *out++ = '.';
    digits += copy_digits (&at, end, &out);
  }
  if (at < end && (g_ascii_tolower (*at) == 'e' || g_ascii_tolower (*at) == 'd')) {
    at++;

    int sign = skip_any (&at, end, minus_signs) ? -1 : 1;
    at += sign > 0 && at < end && *at == '+';
    if (at == end || !g_ascii_isdigit (*at))
      return false;
    for (; at < end && g_ascii_isdigit (*at); at++)
      exponent = MIN (exponent * 10 + (*at - '0'), 99999);
    exponent *= sign;
  }

  skip_any (&at, end, spaces);
  if (skip_any (&at, end, (const char *const[]){ "%", NULL }))
    exponent -= 2;
  else
    skip_any (&at, end, currencies);
  *out = '\0';
  if (exponent != 0)
    g_snprintf (out, 16, "e%d", (int) exponent);
  return digits > 0 && at == end;
}

/* Nearly every cell is already as C spells it, and needs no rewriting. */
static bool
parse_plain (TsCsvCell cell, char decimal, char *number, double *value)
{
  char *end;

  memcpy (number, cell.text, cell.length);
  number[cell.length] = '\0';
  if (decimal != '.' || strspn (number, "0123456789.-+eE") != cell.length)
    return false;

  double parsed = g_ascii_strtod (number, &end);
  *value = *end == '\0' ? parsed : NAN;
  return *end == '\0';
}

TsCsvKind
ts_csv_parse_cell (TsCsvCell cell, char decimal, double *value)
{
  char number[MAX_NUMBER_LENGTH + 32];

  *value = NAN;
  if (cell.length == 0)
    return TS_CSV_EMPTY;
  if (cell.length <= MAX_NUMBER_LENGTH && parse_plain (cell, decimal, number, value))
    return TS_CSV_NUMBER;
  if (cell.length <= MAX_NUMBER_LENGTH
      && normalise (cell.text, cell.text + cell.length, decimal, number)) {
    *value = g_ascii_strtod (number, NULL);
    return isnan (*value) ? TS_CSV_MISSING : TS_CSV_NUMBER;
  }
  if (is_word (cell.text, cell.length, "true") || is_word (cell.text, cell.length, "false")) {
    *value = cell.length == strlen ("true");
    return TS_CSV_NUMBER;
  }
  for (size_t i = 0; i < G_N_ELEMENTS (missing_words); i++)
    if (is_word (cell.text, cell.length, missing_words[i]))
      return TS_CSV_MISSING;
  return TS_CSV_WORD;
}

TsCsvKind
ts_csv_classify (TsCsvCell cell, double *value)
{
  TsCsvKind kind = ts_csv_parse_cell (cell, '.', value);

  return kind == TS_CSV_WORD ? ts_csv_parse_cell (cell, ',', value) : kind;
}
