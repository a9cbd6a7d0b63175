/* NumPy's dtypes, as a pickle describes them. Errors give just the cause. */
#pragma once

#include "formats/pickle/value.h"
#include "formats/typestr.h"

bool ts_pickled_dtype_has_objects (TsPickled dtype);
bool ts_pickled_dtype_get_size (TsPickled dtype, int64_t *size, GError **error);

/* A list of the fields' names, or None if it is no record. */
TsPickled ts_pickled_dtype_get_names (TsPickled dtype);

/* As ts_npy_parse_type(), to which a record is just bytes. */
bool ts_pickled_dtype_parse (TsPickled dtype, TsNpyField *field, GError **error);

/* A GArray of TsNpyField for an array whose shape and order `layout` has. What they take, or
 * took until it failed, is added to `memory`. */
GArray *ts_pickled_dtype_list_fields (TsPickled dtype, const TsLayout *layout, size_t *memory,
                                      GError **error);
