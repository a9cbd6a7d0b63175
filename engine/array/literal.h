/* The literals that headers are written in: Python's for npy, and JSON for safetensors.
 *
 * One grammar covers both. json-glib does not suit files from strangers: it recurses without limit,
 * aborts on some escapes and drops repeated keys. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
  TS_LITERAL_OTHER, /* None, null, or another word */
  TS_LITERAL_BOOL,
  TS_LITERAL_INTEGER,
  TS_LITERAL_UNSIGNED, /* an integer from 2^63 up to 2^64 */
  TS_LITERAL_REAL,     /* any other number */
  TS_LITERAL_STRING,
  TS_LITERAL_LIST, /* or tuple */
  TS_LITERAL_DICT, /* its items are a key, a value, a key... */
} TsLiteralKind;

typedef struct TsLiteral TsLiteral;

struct TsLiteral {
  TsLiteralKind kind;
  guint n_items;
  union {
    int64_t integer; /* or 0 and 1 for a bool */
    uint64_t natural;
    double real;
    char *string;
    TsLiteral *items;
  };
};

/* The error says what is wrong and at which byte. */
TsLiteral *ts_literal_parse (const char *text, size_t size, GError **error);
void ts_literal_free (TsLiteral *literal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsLiteral, ts_literal_free)

/* NULL unless `dict` is one and has a value of that kind under the key. */
const TsLiteral *ts_literal_lookup (const TsLiteral *dict, const char *key, TsLiteralKind kind);

/* Adds the sizes in a list, or a lone size, to the `*rank` that `shape` has. */
bool ts_literal_append_shape (const TsLiteral *literal, int64_t *shape, int *rank, GError **error);

/* Appends text as a JSON string. */
void ts_literal_append_string (GString *json, const char *text);
