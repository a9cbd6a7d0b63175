/* Arrays that are stored as their nonzero values, and read as dense ones. */
#pragma once

#include "array/array-private.h"

/* Sorting the places of the values takes 16 bytes for each. */
#define TS_MAX_SPARSE_VALUES (1 << 26)

#define TS_SPARSE_NOTE "It is stored as a sparse array, and read with its zeros."

/* Where the values lie. A slot is a value, or with further axes a block of them. */
typedef enum {
  TS_SPARSE_FLAT,        /* `indices` has the row-major position of each slot */
  TS_SPARSE_COORDINATES, /* `indices` is [axes, slots] */
  TS_SPARSE_ROWS,        /* `starts` has each row's first slot, and `indices` the slots' columns */
  TS_SPARSE_COLUMNS,     /* the same with rows and columns exchanged */
} TsSparseKind;

typedef struct {
  TsSparseKind kind;
  TsArray *values, *indices;
  TsArray *starts; /* its axes before the last count matrices, as do those of the other two */
  bool in_blocks;  /* a slot spans several rows and columns: the values' next two axes */
} TsSparse;

/* Reads and checks all the indices. Values at the same place are added up. */
TsArray *ts_array_new_sparse (const TsSparse *sparse, TsInts shape, const TsMonitor *monitor,
                              GError **error);
