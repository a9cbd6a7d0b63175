/* NumPy's type strings, such as "<f4", which its own files and pickles share. */
#pragma once

#include "formats/file-private.h"

#define TS_NPY_MAX_ITEM_SIZE (INT64_C (1) << 31)
#define TS_NPY_NESTED_PROBLEM                                                                      \
  "it lies in an array of records within a record; save it as an array of its own"

/* Numbers that are converted as they are read, because no dtype holds them. */
typedef enum { TS_NPY_PLAIN, TS_NPY_COMPLEX32, TS_NPY_EXTENDED } TsNpyEncoding;

/* The array of a plain file, or one field of a record array. */
typedef struct {
  char *name; /* NULL in a plain file; "outer.inner" in a nested record */
  char *type_name;
  const char *note;
  const char *problem;
  bool is_pickled; /* the values are Python objects, or share their records with some */
  TsNpyEncoding encoding;
  TsDType dtype; /* after any conversion */
  TsLayout layout;
} TsNpyField;

/* An empty GArray of TsNpyField, which owns their `name` and `type_name`. */
GArray *ts_npy_fields_new (void);

/* Sets all of a field that its type decides. The caller frees `type_name`. */
bool ts_npy_parse_type (const char *descr, TsNpyField *field, GError **error);

char *ts_npy_dup_type (const TsArray *array);

/* Maps the field, or converts it if its encoding is not plain. */
TsArray *ts_npy_read_field (GBytes *bytes, const TsNpyField *field, const TsMonitor *monitor,
                            GError **error);
