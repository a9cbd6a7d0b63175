/* The table behind a dictionary, for value.c. */
#pragma once

#include "core/value.h"

TsDict *ts_dict_new (void (*release) (TsValue *value));
void ts_dict_free (TsDict *dict);
void ts_dict_take (TsDict *dict, TsValue *key, TsValue *value);
