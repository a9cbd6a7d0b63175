/* The types of GGUF's tensors. */
#pragma once

#include "formats/grouped.h"

typedef struct {
  const char *name;
  TsGrouping grouping; /* a plain type has groups of one; none is known of an unreadable type */
} TsGgufType;

/* NULL for an unknown number. */
const TsGgufType *ts_gguf_find_type (uint64_t number);
