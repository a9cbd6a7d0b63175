/* range(), and the positions that a slice takes. */
#pragma once

#include "script/interpreter.h"

typedef struct {
  int64_t start, stop, step, length;
} TsScriptRange;

/* Works out the length from the rest. */
bool ts_range_measure (TsScript *script, TsScriptRange *range);
int64_t ts_range_get (const TsScriptRange *range, int64_t position);
