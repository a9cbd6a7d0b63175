/* A command that is held back: a copy of it, the memory that it uses, and how to run a part. */
#pragma once

#include "cpu/kernels/kernels.h"

typedef enum {
  TS_CHAIN_LINK_PRODUCT, /* these two can only start a chain */
  TS_CHAIN_LINK_CONVOLVE,
  TS_CHAIN_LINK_MAP,
  TS_CHAIN_LINK_POOL,
  TS_CHAIN_LINK_ROWS,
  TS_CHAIN_LINK_REDUCE,
} TsChainLinkKind;

typedef struct {
  TsStorage *storage;
  int64_t start, size; /* bytes, if it is cut */
  bool is_cut;         /* each item of the command touches its own equal share, and no other */
  bool is_written;
} TsUse;

#define TS_CHAIN_LINK_TENSORS 6

typedef struct {
  TsChainLinkKind kind;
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
      TsTensor tensors[TS_CHAIN_LINK_TENSORS]; /* one for each use */
    };
  };
} TsChainLink;

/* False if the command is small or long, cannot be cut, or can fail on its data. The link points
 * into itself, so it must not be moved. */
bool ts_chain_link_init (TsChainLink *link, TsChainLinkKind kind, const TsKernels *kernels,
                         const void *command);

bool ts_chain_link_run (const TsChainLink *link, GError **error);

/* The other way to run it, with the same bits. Every item is taken once, in any order and on any
 * threads. */
bool ts_chain_link_begin_parts (TsChainLink *link, GError **error);
void ts_chain_link_run_part (const TsChainLink *link, int64_t first, int64_t n);
void ts_chain_link_end_parts (TsChainLink *link);
