/* Cuts a script into tokens, with Python's rules for lines and indentation. */
#pragma once

#include "script/syntax.h"

typedef enum {
  TS_TOKEN_END,
  TS_TOKEN_NEWLINE,
  TS_TOKEN_INDENT,
  TS_TOKEN_DEDENT,
  TS_TOKEN_NAME,
  TS_TOKEN_SYMBOL, /* an operator, a bracket or a keyword */
  TS_TOKEN_NUMBER,
  TS_TOKEN_STRING,
  TS_TOKEN_FIELD_START, /* an f-string is strings and fields in turn */
  TS_TOKEN_FIELD_END,   /* `text` is the format, after "!r" if that was asked for */
} TsTokenKind;

typedef struct {
  TsTokenKind kind;
  const char *text; /* interned */
  TsValue *value;
  int line, column, start, end;
} TsToken;

/* The one lasting copy of a name, so that names compare as pointers. g_intern_string() would do,
 * but for wasting memory by the square of their number. Any thread may call it. */
const char *ts_intern (const char *text);

/* The first fault in a text. */
typedef struct {
  char *message;
  int line, column;
  bool wants_more; /* the text ended inside a bracket or a string */
} TsSyntaxFault;

void ts_syntax_fault_set (TsSyntaxFault *fault, int line, int column, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* An array of TsToken that ends with END, or NULL with the fault set. */
GArray *ts_tokenize (const char *text, TsSyntaxFault *fault);

#define TS_NO_NUMPY                                                                                \
  "a script has no NumPy: write torch.NAME for np.NAME, as in torch.zeros(3), and load(path) for " \
  "np.load"
