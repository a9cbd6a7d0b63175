/* A command that is held back: a copy of it, the memory that it uses, and how to run a part. */
#pragma once

#include "cpu/kernels/kernels.h"

typedef enum {
  TS_LINK_PRODUCT, /* these two can only start a chain */
  TS_LINK_CONVOLVE,
  TS_LINK_MAP,
  TS_LINK_POOL,
  TS_LINK_ROWS,
  TS_LINK_REDUCE,
} TsLinkKind;

typedef struct {
  TsStorage *storage;
  int64_t start, size; /* bytes, if it is cut */
  bool is_cut;         /* each item of the command touches its own equal share, and no other */
  bool is_written;
} TsUse;

#define TS_LINK_TENSORS 6

typedef struct {
  TsLinkKind kind;
  const TsKernels *kernels;
  int64_t n_items; /* rows, images or vectors, of which any run can be computed alone */
  int n_uses;
  TsUse uses[TS_FORMULA_MAX_INPUTS + TS_FORMULA_MAX_OUTPUTS];
  TsCpuBuffer pieces; /* of a sum */
  union {
    TsMapCommand map;
    struct {
      union {
        TsProductCommand product;
        TsConvolutionCommand convolve;
        TsPoolCommand pool;
        TsRowsCommand rows;
        TsAxisCommand reduce;
      };
      TsTensor tensors[TS_LINK_TENSORS]; /* one for each use */
    };
  };
} TsLink;

/* False if the command is small or long, cannot be cut, or can fail on its data. The link points
 * into itself, so it must not be moved. */
bool ts_link_init (TsLink *link, TsLinkKind kind, const TsKernels *kernels, const void *command);

bool ts_link_run (const TsLink *link, GError **error);

/* The other way to run it, with the same bits. Every item is taken once, in any order and on any
 * threads. */
bool ts_link_begin_parts (TsLink *link, GError **error);
void ts_link_run_part (const TsLink *link, int64_t first, int64_t n);
void ts_link_end_parts (TsLink *link);
