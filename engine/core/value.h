/* The dynamic values that scripts and the operation table exchange. Counted; only a list and a
 * dictionary change. */
#pragma once

#include "core/scope.h"

typedef enum {
  TS_VALUE_NONE,
  TS_VALUE_ELLIPSIS,
  TS_VALUE_BOOL,
  TS_VALUE_INT,
  TS_VALUE_FLOAT,
  TS_VALUE_STRING, /* devices are strings too */
  TS_VALUE_DTYPE,
  TS_VALUE_TENSOR,
  TS_VALUE_TUPLE,
  TS_VALUE_LIST,
  TS_VALUE_SLICE, /* three items: start, stop and step, each an integer or none */
  TS_VALUE_OBJECT,
  TS_VALUE_DICT,
} TsValueKind;

typedef struct TsValue TsValue;
typedef struct TsDict TsDict;

/* What the maker of an object supplies: a script's function, a range, a graph node. */
typedef struct {
  const char *type_name;
  /* NULL if it cannot be called. Returns a new reference, or NULL with the scope failed. */
  TsValue *(*call) (TsScope *s, gpointer data, TsValue *const *args, int n_args);
  void (*describe) (gpointer data, GString *text);
  GDestroyNotify free;
} TsObjectClass;

struct TsValue {
  TsValueKind kind;
  int ref_count;
  union {
    int64_t integer; /* bool too */
    double number;
    char *string;
    TsDType dtype;
    TsTensor *tensor;
    TsDict *dict;
    struct {
      GPtrArray *items;          /* of TsValue, owned */
      const char *const *fields; /* a named tuple's static names ("values", "indices"), or NULL */
    };
    struct {
      const TsObjectClass *klass;
      gpointer data;
    };
  };
};

TsValue *ts_value_new_none (void);
TsValue *ts_value_new_ellipsis (void);
TsValue *ts_value_new_bool (bool flag);
TsValue *ts_value_new_int (int64_t integer);
TsValue *ts_value_new_float (double number);
TsValue *ts_value_new_string (const char *string);
TsValue *ts_value_new_dtype (TsDType dtype);
TsValue *ts_value_new_tensor (TsTensor *tensor); /* adds a reference; NULL gives NULL */
TsValue *ts_value_new_ints (TsInts ints);        /* a tuple */
TsValue *ts_value_new_object (const TsObjectClass *klass, gpointer data);

/* An empty tuple, list or slice, filled with ts_value_take_item(). */
TsValue *ts_value_new_sequence (TsValueKind kind);
void ts_value_take_item (TsValue *sequence, TsValue *item);
TsValue *ts_value_get_item (const TsValue *sequence, guint index);
bool ts_value_is_sequence (const TsValue *value); /* a tuple or a list */
bool ts_value_is_number (const TsValue *value);   /* a bool, an int or a float */

/* A dictionary keeps its entries in the order in which their keys came. A key is None, a number
 * other than NaN, a string, a dtype, or a tuple of those with up to TS_MAX_KEY_PARTS in all. */
#define TS_MAX_KEY_PARTS 256

TsValue *ts_value_new_dict (void);
bool ts_value_is_key (const TsValue *value);
guint ts_dict_get_size (const TsValue *dict);
TsValue *ts_dict_lookup (const TsValue *dict, const TsValue *key); /* lent, or NULL */
void ts_dict_set (TsValue *dict, TsValue *key, TsValue *value);    /* adds references */
void ts_dict_remove (TsValue *dict, const TsValue *key);
void ts_dict_clear (TsValue *dict);

/* Lends the next entry, or gives false at the end. `*cursor` starts at 0, and is good while
 * ts_dict_get_version() stays the same: until a key comes or goes. */
bool ts_dict_next (const TsValue *dict, guint *cursor, TsValue **key, TsValue **value);
guint ts_dict_get_version (const TsValue *dict);
TsValue *ts_dict_get_last_key (const TsValue *dict); /* lent, or NULL */

/* A new tuple of a list's or a tuple's items, or of a dictionary's keys and values in turn. */
TsValue *ts_value_flatten (const TsValue *holder);

/* The reverse, in place. False if the items are not keys and values for a dictionary. */
bool ts_value_refill (TsValue *holder, const TsValue *items);

TsValue *ts_value_ref (TsValue *value);
void ts_value_unref (TsValue *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsValue, ts_value_unref)

/* "int", "tuple", "Tensor": for messages. */
const char *ts_value_get_type_name (const TsValue *value);

/* As Python's repr(). Fails only if a tensor cannot be read from its device. */
char *ts_value_to_string (const TsValue *value, GError **error);
