/* Copying a script's data, as for another interpreter. */
#pragma once

#include "core/value.h"

/* Gives a new reference for a tensor or an object such as a function, or NULL to give up. */
typedef TsValue *(*TsCopyFunc) (TsScope *s, TsValue *leaf, gpointer data);

/* New lists, tuples and dictionaries round what `copy_leaf` gives. NULL if that gives up, or if
 * they nest over 100 deep. */
TsValue *ts_value_copy (TsScope *s, TsValue *value, TsCopyFunc copy_leaf, gpointer data);
