#include "script/lexer.h"
#include "ops/complex-private.h"

#include "script/script.h"

#include <errno.h>

#define TAB_STOP 8

/* Indentation is measured twice. Where the two disagree, tabs make it ambiguous. */
typedef struct {
  int columns, characters;
} Indent;

typedef struct {
  const char *text, *at;
  const char *counted; /* how far `line` and `column` have been brought */
  int line, column;
  GArray *tokens;
  TsSyntaxFault *fault;
  TsToken brackets[TS_SYNTAX_MAX_DEPTH];
  int n_brackets;
  Indent indents[TS_SYNTAX_MAX_DEPTH];
  int n_indents;
} Lexer;

static const char *const keywords[] = {
  "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
  "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
  "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
  "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield",    NULL,
};

/* Longest first. */
static const char *const symbols[] = {
  "...", "**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "<=", ">=", "==",
  "!=",  "+=",  "-=",  "*=",  "/=",  "%=", "@=", "&=", "|=", "^=", "->", "+",
  "-",   "*",   "/",   "%",   "@",   "&",  "|",  "^",  "~",  "<",  ">",  "=",
  "(",   ")",   "[",   "]",   "{",   "}",  ",",  ":",  ";",  ".",  NULL,
};

static void read_token (Lexer *l);

void
ts_syntax_fault_set (TsSyntaxFault *fault, int line, int column, const char *format, ...)
{
  va_list args;

  if (fault->message)
    return;
  va_start (args, format);
  fault->message = g_strdup_vprintf (format, args);
  va_end (args);
  fault->line = line;
  fault->column = column;
}

static int
newline_length (const char *at)
{
  return at[0] == '\r' && at[1] == '\n' ? 2 : at[0] == '\r' || at[0] == '\n';
}

static TsToken
start_token (Lexer *l, TsTokenKind kind)
{
  for (; l->counted < l->at; l->counted = g_utf8_next_char (l->counted)) {
    bool ends_line = newline_length (l->counted) == 1;

    l->line += ends_line;
    l->column = ends_line ? 1 : l->column + 1;
  }
  return (TsToken){ kind, .line = l->line, .column = l->column, .start = (int) (l->at - l->text) };
}

static void
emit (Lexer *l, TsToken token)
{
  token.end = (int) (l->at - l->text);
  g_array_append_val (l->tokens, token);
}

#define fail_at(l, token, ...)                                                                     \
  ts_syntax_fault_set ((l)->fault, (token).line, (token).column, __VA_ARGS__)

const char *
ts_intern (const char *text)
{
  static GMutex lock;
  static GStringChunk *names;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!names)
    names = g_string_chunk_new (4096);
  return g_string_chunk_insert_const (names, text);
}

static const char *
intern (const char *start, const char *end)
{
  g_autofree char *text = g_strndup (start, end - start);

  return ts_intern (text);
}

static bool
is_name_character (const char *at)
{
  return *at == '_' || g_unichar_isalnum (g_utf8_get_char (at));
}

static bool
is_blank (const char *at)
{
  return *at == '\t' || *at == '\f'
         || g_unichar_type (g_utf8_get_char (at)) == G_UNICODE_SPACE_SEPARATOR;
}

static void
skip_blanks_and_comment (Lexer *l)
{
  while (is_blank (l->at))
    l->at = g_utf8_next_char (l->at);
  if (*l->at == '#')
    l->at += strcspn (l->at, "\r\n");
}

static void
read_number (Lexer *l)
{
  TsToken token = start_token (l, TS_TOKEN_NUMBER);
  g_autoptr (GString) digits = g_string_new (NULL);
  const char *start = l->at;
  int prefix = start[0] == '0' ? g_ascii_tolower (start[1]) : 0;
  int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
  char *rest;

  for (l->at += base == 10 ? 0 : 2;; l->at++) {
    bool is_exponent_sign =
        base == 10 && (*l->at == '+' || *l->at == '-') && g_ascii_tolower (l->at[-1]) == 'e';

    if (!g_ascii_isalnum (*l->at) && *l->at != '_' && *l->at != '.' && !is_exponent_sign)
      break;
    if (*l->at != '_')
      g_string_append_c (digits, *l->at);
  }

  errno = 0;
  if (base == 10 && digits->len > 1 && g_ascii_tolower (digits->str[digits->len - 1]) == 'j')
    token.value = ts_value_new_complex (__builtin_complex (
        0.0, g_ascii_strtod (g_string_truncate (digits, digits->len - 1)->str, &rest)));
  else if (base == 10 && strpbrk (digits->str, ".eE"))
    token.value = ts_value_new_float (g_ascii_strtod (digits->str, &rest));
  else
    token.value = ts_value_new_int (g_ascii_strtoll (digits->str, &rest, base));

  int length = (int) MIN (l->at - start, 60);
  if (*rest || digits->len == 0)
    fail_at (l, token, "'%.*s' is not a number", length, start);
  else if (token.value->kind == TS_VALUE_INT && errno == ERANGE)
    fail_at (l, token, "%.*s does not fit in 64 bits", length, start);
  emit (l, token);
}

/* Reads what follows a backslash. One that starts no escape stays, as in Python. */
static void
read_escape (Lexer *l, GString *string)
{
  static const char letters[] = "abfnrtv\\'\"", meanings[] = "\a\b\f\n\r\t\v\\'\"";
  const char *letter = *l->at ? strchr (letters, *l->at) : NULL;
  int n_digits = *l->at == 'x' ? 2 : *l->at == 'u' ? 4 : *l->at == 'U' ? 8 : 0;

  if (letter) {
    g_string_append_c (string, meanings[letter - letters]);
    l->at++;
  } else if (n_digits > 0) {
    TsToken place = start_token (l, TS_TOKEN_STRING);
    gunichar c = 0;

    for (l->at++; n_digits > 0 && g_ascii_isxdigit (*l->at); n_digits--)
      c = c * 16 + g_ascii_xdigit_value (*l->at++);
    if (n_digits > 0 || c == 0 || !g_unichar_validate (c))
      fail_at (l, place, "this escape names no character; write \\\\ for a backslash");
    else
      g_string_append_unichar (string, c);
  } else if (newline_length (l->at)) {
    l->at += newline_length (l->at);
  } else {
    g_string_append_c (string, '\\');
  }
}

static bool
open_bracket (Lexer *l, TsToken token)
{
  if (l->n_brackets == TS_SYNTAX_MAX_DEPTH) {
    fail_at (l, token, "brackets nest more than %d deep", TS_SYNTAX_MAX_DEPTH);
    return false;
  }
  l->brackets[l->n_brackets++] = token;
  return true;
}

static void
close_bracket (Lexer *l, TsToken token)
{
  char opening = token.text[0] == ')' ? '(' : token.text[0] == ']' ? '[' : '{';

  if (l->n_brackets == 0 || l->brackets[l->n_brackets - 1].text[0] != opening)
    fail_at (l, token, "this '%s' closes no '%c'", token.text, opening);
  else
    l->n_brackets--;
}

/* For "{x=}": the field's text goes onto the string before it, which is token `number`. */
static void
show_field (Lexer *l, guint number, const char *start)
{
  TsToken *before = &g_array_index (l->tokens, TsToken, number);

  l->at += 1 + strspn (l->at + 1, " ");

  g_autofree char *text =
      g_strdup_printf ("%s%.*s", before->value->string, (int) (l->at - start), start);
  ts_value_unref (before->value);
  before->value = ts_value_new_string (text);
}

/* Reads "{expression=!r:format}". */
static void
read_field (Lexer *l)
{
  guint before = l->tokens->len - 1;
  const char *start = l->at + 1;
  bool is_shown = false;
  TsToken token = start_token (l, TS_TOKEN_FIELD_START);

  token.text = "{";
  if (!open_bracket (l, token))
    return;
  l->at++;
  emit (l, token);

  int depth = l->n_brackets;
  while (!l->fault->message) {
    skip_blanks_and_comment (l);
    if (!*l->at || newline_length (l->at))
      break;
    if (l->n_brackets == depth && (strchr ("}:", *l->at) || strncmp (l->at, "!r", 2) == 0))
      break;
    if (l->n_brackets == depth && l->at[0] == '=' && l->at[1] != '=') {
      show_field (l, before, start);
      is_shown = true;
      break;
    }
    read_token (l);
  }

  TsToken end = start_token (l, TS_TOKEN_FIELD_END);
  const char *format = l->at;
  l->at += strcspn (l->at, "{}\r\n");
  if (*l->at != '}') {
    fail_at (l, token, "this '{' is never closed");
    return;
  }
  end.text = is_shown && format == l->at ? "!r" : intern (format, l->at);
  l->at++;
  l->n_brackets = depth - 1;
  emit (l, end);
}

static void
read_string (Lexer *l, int prefix_length)
{
  TsToken first = start_token (l, TS_TOKEN_STRING), token = first;
  g_autofree char *prefix = g_ascii_strdown (l->at, prefix_length);
  bool is_raw = strchr (prefix, 'r'), has_fields = strchr (prefix, 'f');
  const char *quote = l->at + prefix_length;
  int quote_length = quote[1] == quote[0] && quote[2] == quote[0] ? 3 : 1;
  g_autoptr (GString) string = g_string_new (NULL);

  l->at = quote + quote_length;
  while (!l->fault->message && strncmp (l->at, quote, quote_length) != 0) {
    if (!*l->at || (newline_length (l->at) && quote_length == 1)) {
      l->fault->wants_more = quote_length == 3;
      fail_at (l, first, "this string is never closed");
    } else if (newline_length (l->at)) {
      g_string_append_c (string, '\n');
      l->at += newline_length (l->at);
    } else if (*l->at == '\\' && !is_raw) {
      l->at++;
      read_escape (l, string);
    } else if (*l->at == '\\' && (l->at[1] == *quote || l->at[1] == '\\')) {
      g_string_append_len (string, l->at, 2);
      l->at += 2;
    } else if (has_fields && strchr ("{}", *l->at) && l->at[1] == *l->at) {
      g_string_append_c (string, *l->at);
      l->at += 2;
    } else if (has_fields && *l->at == '{') {
      token.value = ts_value_new_string (string->str);
      emit (l, token);
      read_field (l);
      token = start_token (l, TS_TOKEN_STRING);
      g_string_truncate (string, 0);
    } else {
      g_string_append_c (string, *l->at++);
    }
  }
  if (l->fault->message)
    return;
  l->at += quote_length;
  token.value = ts_value_new_string (string->str);
  emit (l, token);
}

static void
read_name (Lexer *l)
{
  TsToken token = start_token (l, TS_TOKEN_NAME);
  const char *start = l->at;

  while (is_name_character (l->at))
    l->at = g_utf8_next_char (l->at);
  token.text = intern (start, l->at);
  if (g_strv_contains (keywords, token.text))
    token.kind = TS_TOKEN_SYMBOL;
  emit (l, token);
}

static void
refuse_character (Lexer *l, TsToken place)
{
  gunichar c = g_utf8_get_char (l->at);
  GUnicodeType type = g_unichar_type (c);
  const char *hint = "";

  if (type == G_UNICODE_INITIAL_PUNCTUATION || type == G_UNICODE_FINAL_PUNCTUATION)
    hint = ": strings take straight quotes";
  else if (type == G_UNICODE_DASH_PUNCTUATION || c == 0x2212)
    hint = ": a minus is written '-'";

  if (g_unichar_isgraph (c))
    fail_at (l, place, "unexpected character '%.*s'%s", (int) (g_utf8_next_char (l->at) - l->at),
             l->at, hint);
  else
    fail_at (l, place, "unexpected invisible character U+%04X", c);
}

static void
read_symbol (Lexer *l)
{
  TsToken token = start_token (l, TS_TOKEN_SYMBOL);
  const char *const *symbol = symbols;

  while (*symbol && strncmp (l->at, *symbol, strlen (*symbol)) != 0)
    symbol++;
  if (strncmp (l->at, ":=", 2) == 0) {
    fail_at (l, token, "the language has no ':='; assign on a line of its own first");
    return;
  }
  if (!*symbol) {
    refuse_character (l, token);
    return;
  }
  token.text = *symbol;
  if (strchr ("([{", *l->at))
    open_bracket (l, token);
  else if (strchr (")]}", *l->at))
    close_bracket (l, token);
  l->at += strlen (*symbol);
  emit (l, token);
}

static void
read_token (Lexer *l)
{
  int prefix_length = (int) strspn (l->at, "rRfF");

  if (prefix_length <= 2 && (l->at[prefix_length] == '"' || l->at[prefix_length] == '\''))
    read_string (l, prefix_length);
  else if (g_ascii_isdigit (*l->at) || (*l->at == '.' && g_ascii_isdigit (l->at[1])))
    read_number (l);
  else if (is_name_character (l->at))
    read_name (l);
  else
    read_symbol (l);
}

/* The first line sets the margin, so that code pasted with its indentation runs. */
static void
change_indent (Lexer *l, Indent indent)
{
  TsToken place = start_token (l, TS_TOKEN_INDENT);

  if (l->n_indents == 0)
    l->indents[l->n_indents++] = indent;

  const Indent *top = &l->indents[l->n_indents - 1];
  if (indent.columns > top->columns && indent.characters > top->characters) {
    if (l->n_indents == TS_SYNTAX_MAX_DEPTH)
      fail_at (l, place, "blocks nest more than %d deep", TS_SYNTAX_MAX_DEPTH);
    else
      l->indents[l->n_indents++] = indent;
    emit (l, place);
    return;
  }
  for (; l->n_indents > 1 && indent.columns < top->columns; l->n_indents--, top--)
    emit (l, start_token (l, TS_TOKEN_DEDENT));
  if ((indent.columns == top->columns) != (indent.characters == top->characters)
      || indent.columns - top->columns != indent.characters - top->characters)
    fail_at (l, place, "tabs and spaces are mixed in this line's indentation");
  else if (indent.columns != top->columns)
    fail_at (l, place, "this line's indentation matches no line above it");
}

/* Reads one logical line, which goes on inside brackets and after a backslash. */
static void
read_line (Lexer *l)
{
  Indent indent = { 0 };

  for (; is_blank (l->at); l->at = g_utf8_next_char (l->at)) {
    indent.columns += *l->at == '\t' ? TAB_STOP - indent.columns % TAB_STOP : 1;
    indent.characters++;
  }
  skip_blanks_and_comment (l);
  if (*l->at && !newline_length (l->at)) {
    change_indent (l, indent);
    while (!l->fault->message && *l->at && (l->n_brackets > 0 || !newline_length (l->at))) {
      if (newline_length (l->at))
        l->at++;
      else if (*l->at == '\\' && newline_length (l->at + 1))
        l->at += 1 + newline_length (l->at + 1);
      else
        read_token (l);
      skip_blanks_and_comment (l);
    }
    emit (l, start_token (l, TS_TOKEN_NEWLINE));
  }
  l->at += newline_length (l->at);
}

static void
clear_token (gpointer data)
{
  g_clear_pointer (&((TsToken *) data)->value, ts_value_unref);
}

GArray *
ts_tokenize (const char *text, TsSyntaxFault *fault)
{
  g_autoptr (GArray) tokens = g_array_new (FALSE, FALSE, sizeof (TsToken));
  g_autofree Lexer *l = g_new0 (Lexer, 1);
  const char *start = strncmp (text, "\uFEFF", 3) == 0 ? text + 3 : text;

  g_array_set_clear_func (tokens, clear_token);
  *l = (Lexer){ text, start, start, 1, 1, tokens, fault };
  if (strlen (text) > TS_SCRIPT_MAX_LENGTH) {
    ts_syntax_fault_set (fault, 1, 1, "a script is at most %d bytes long", TS_SCRIPT_MAX_LENGTH);
    return NULL;
  }
  if (!g_utf8_validate (start, -1, &l->at)) {
    TsToken place = start_token (l, TS_TOKEN_END);

    fail_at (l, place, "the text is not UTF-8");
    return NULL;
  }

  for (l->at = start; *l->at && !fault->message;)
    read_line (l);
  if (l->n_brackets > 0 && !fault->message) {
    fault->wants_more = true;
    fail_at (l, l->brackets[l->n_brackets - 1], "this '%s' is never closed",
             l->brackets[l->n_brackets - 1].text);
  }
  for (; l->n_indents > 1; l->n_indents--)
    emit (l, start_token (l, TS_TOKEN_DEDENT));
  emit (l, start_token (l, TS_TOKEN_END));
  return fault->message ? NULL : g_steal_pointer (&tokens);
}
