/* What a cell holds: a number in any of its spellings, a gap or a word. */
#include "formats/text/csv.h"

#include <math.h>

#define MAX_NUMBER_LENGTH 400

static const char *const missing_words[] = {
  "na", "n/a",     "#n/a",    "<na>",  "null",  "none",   "?",      "-",       "--",
  ".",  "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "missing", "–",
};

/* As R, pandas, databases and spreadsheets spell them. */
static const char *const programs_gaps[] = { "NA",  "N/A", "n/a",  "<NA>", "NaN",
                                             "nan", "NaT", "NULL", "null" };

static const char *const markers[] = {
  "nd",  "n.d.", "n.d", "n/d",   "n.a.", "bdl", "blq",          "bql",          "lod",
  "loq", "nr",   "tr",  "trace", "—",    "nat", "undetermined", "not detected",
};

static bool
is_word (const char *text, size_t length, const char *word)
{
  return length == strlen (word) && g_ascii_strncasecmp (text, word, length) == 0;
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
  /* The full-width digits of East Asian keyboards. */
  if (cell.length <= MAX_NUMBER_LENGTH && *cell.text == '\xef'
      && g_utf8_validate_len (cell.text, cell.length, NULL)) {
    g_autofree char *narrow = g_utf8_normalize (cell.text, (gssize) cell.length, G_NORMALIZE_NFKC);

    if (g_str_is_ascii (narrow) && strlen (narrow) <= MAX_NUMBER_LENGTH
        && parse_plain ((TsCsvCell){ narrow, strlen (narrow) }, decimal, number, value))
      return TS_CSV_NUMBER;
  }
  /* Sodium, and a name. */
  if (cell.length <= 3 && cell.length > 1 && memcmp (cell.text, "Nan", cell.length) == 0)
    return TS_CSV_WORD;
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

bool
ts_csv_has_any (TsCsvCell cell, const char *characters)
{
  for (size_t i = 0; i < cell.length; i++)
    if (cell.text[i] != '\0' && strchr (characters, cell.text[i]) != NULL)
      return true;
  return false;
}

bool
ts_csv_cells_equal (TsCsvCell a, TsCsvCell b)
{
  return a.length == b.length && memcmp (a.text, b.text, a.length) == 0;
}

bool
ts_csv_is_gap_among_numbers (const char *word)
{
  double value;

  return ts_csv_classify ((TsCsvCell){ word, strlen (word) }, &value) == TS_CSV_MISSING;
}

bool
ts_csv_is_gap_among_words (TsCsvCell cell)
{
  double value;

  if (cell.length == 0 || (*cell.text == '#' && ts_csv_classify (cell, &value) == TS_CSV_MISSING))
    return true;
  for (size_t i = 0; cell.length <= 4 && i < G_N_ELEMENTS (programs_gaps); i++)
    if (ts_csv_cells_equal (cell, (TsCsvCell){ programs_gaps[i], strlen (programs_gaps[i]) }))
      return !cell.quoted || cell.length > 2;
  return false;
}

bool
ts_csv_is_marker (TsCsvCell cell)
{
  double value;

  if (cell.length > 1 && (*cell.text == '<' || *cell.text == '>')) {
    size_t sign = 1 + (cell.text[1] == ' ' || cell.text[1] == '=');

    cell = (TsCsvCell){ cell.text + sign, cell.length - sign };
    if (ts_csv_classify (cell, &value) == TS_CSV_NUMBER)
      return true;
  }
  for (size_t i = 0; i < G_N_ELEMENTS (markers); i++)
    if (is_word (cell.text, cell.length, markers[i]))
      return true;
  return false;
}

bool
ts_csv_is_rounded (TsCsvCell cell, char decimal, double value)
{
  char spelled[MAX_NUMBER_LENGTH + 32], held[MAX_NUMBER_LENGTH];

  if (isinf (value))
    return ts_csv_has_any (cell, "0123456789");

  /* With an exponent it is a measure, not an identifier, and as close as any other. */
  if (!normalise (cell.text, cell.text + cell.length, decimal, spelled)
      || strchr (spelled, 'e') != NULL)
    return false;
  spelled[strcspn (spelled, ".")] = '\0';
  g_ascii_formatd (held, sizeof held, "%.0f", fabs (value));
  return strcmp (spelled + 1 + strspn (spelled + 1, "0"), held) != 0;
}

void
ts_csv_note_spelling (TsCsvSpelling *spelling, TsCsvCell cell, char decimal, double value,
                      int64_t row)
{
  char spelled[MAX_NUMBER_LENGTH + 32];
  TsCsvInteger large = { row };

  spelling->not_truths |=
      isnan (value) || !g_ascii_isalpha (*cell.text) || (value != 0 && value != 1);
  spelling->not_integers = spelling->not_integers || value != floor (value)
                           || ts_csv_has_any (cell, decimal == '.' ? ".eEdD%nN" : ",eEdD%nN");
  if (spelling->not_integers || fabs (value) < 0x1p53)
    return;

  spelling->not_integers =
      !normalise (cell.text, cell.text + cell.length, decimal, spelled)
      || !g_ascii_string_to_signed (spelled, 10, INT64_MIN, INT64_MAX, &large.value, NULL);
  if (spelling->large == NULL)
    spelling->large = g_array_new (FALSE, FALSE, sizeof large);
  g_array_append_val (spelling->large, large);
}
