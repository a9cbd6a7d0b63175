/* What a pickle holds, as plain data. Where Python would import and call something, there is only a
 * record of the name and the arguments. Values are owned by their TsPickle, and once that is loaded
 * any thread may read them. */
#pragma once

#include "formats/file-private.h"

typedef enum {
  TS_PICKLED_NONE,
  TS_PICKLED_BOOL,
  TS_PICKLED_INTEGER,
  TS_PICKLED_REAL,
  TS_PICKLED_NAME, /* of a class or a function, with its module: "torch.Size" */

  /* These four point into the file. */
  TS_PICKLED_LONG, /* an integer beyond 64 bits */
  TS_PICKLED_TEXT,
  TS_PICKLED_BYTES,
  TS_PICKLED_STRING, /* Python 2's, which may be either */

  /* The rest have items, and may hold themselves. */
  TS_PICKLED_LIST,      /* or tuple, or set */
  TS_PICKLED_DICT,      /* a key, a value, a key... */
  TS_PICKLED_REFERENCE, /* its one item identifies something outside the pickle */
  TS_PICKLED_CALL,      /* its items are those of TsCallPart */
  TS_PICKLED_INSTANCE,  /* the same, made without its class's __init__ */
} TsPickledKind;

typedef enum {
  TS_CALL_FUNCTION,
  TS_CALL_ARGUMENTS,
  TS_CALL_STATE,
  TS_CALL_ITEMS,   /* a list of what was appended to the result */
  TS_CALL_ENTRIES, /* a dict of what was set in it */
  TS_CALL_PAYLOAD, /* what joblib wrote after it */
  TS_N_CALL_PARTS,
} TsCallPart;

typedef struct TsPickled TsPickled;

typedef struct TsPickledItems {
  TsPickled *v;
  guint n, capacity;
  bool is_open, was_entered; /* for the walk that lists them */
  struct TsPickledItems *previous;
} TsPickledItems;

struct TsPickled {
  uint64_t kind : 4;
  uint64_t is_escaped : 1; /* written with backslashes, as protocol 0 does */
  uint64_t size : 59;      /* of `bytes` */
  union {
    int64_t integer;
    double real;
    const char *name;
    const uint8_t *bytes;
    TsPickledItems *items;
  };
};

/* These take any value, and give 0, None or false where it has no such part. */
guint ts_pickled_count (TsPickled value);
TsPickled ts_pickled_at (TsPickled value, guint position);
TsPickled ts_pickled_lookup (TsPickled dict, const char *key);
bool ts_pickled_is_count (TsPickled value); /* from 0 to 2^56 */
bool ts_pickled_is_call (TsPickled value);
TsPickled ts_pickled_get_argument (TsPickled call, guint position);
bool ts_pickled_equals (TsPickled value, const char *text);

/* The name that a value is, or that it calls; "" if neither. */
const char *ts_pickled_get_name (TsPickled value);

/* Fails unless it is a list of up to TS_MAX_RANK integers. */
bool ts_pickled_get_shape (TsPickled value, int64_t *sizes, int *rank, GError **error);

/* Up to `limit` bytes of a text or a string; NULL for any other value. */
char *ts_pickled_dup_text (TsPickled value, size_t limit);

/* The value that has the bytes of a `bytes` or a `bytearray`, however it was written, or None. If
 * it is a text, each character stands for a byte. */
TsPickled ts_pickled_find_bytes (TsPickled value);

/* Such a value's bytes, or at least the first `limit`. Where they lie in `contents` as they are,
 * nothing is copied. */
GBytes *ts_pickled_read_bytes (TsPickled value, GBytes *contents, size_t limit,
                               const TsMonitor *monitor, GError **error);
