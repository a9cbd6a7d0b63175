/* The dynamic values that scripts and the operation table exchange. Counted; a list is the only
 * kind that changes. */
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
} TsValueKind;

typedef struct TsValue TsValue;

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

TsValue *ts_value_ref (TsValue *value);
void ts_value_unref (TsValue *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsValue, ts_value_unref)

/* "int", "tuple", "Tensor": for messages. */
const char *ts_value_get_type_name (const TsValue *value);

/* As Python's repr(). Fails only if a tensor cannot be read from its device. */
char *ts_value_to_string (const TsValue *value, GError **error);
