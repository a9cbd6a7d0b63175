/* The kernels are compiled once for each compute type and set of vector instructions. */
#pragma once

#include "cpu/cpu.h"

typedef struct {
  bool (*map) (const TsMapCommand *c, GError **error);
  bool (*reduce) (const TsAxisCommand *c, GError **error);
  bool (*scan) (const TsAxisCommand *c, GError **error);
  bool (*sort) (const TsAxisCommand *c, GError **error);
  bool (*product) (const TsProductCommand *c, GError **error);
  bool (*scatter) (const TsIndexCommand *c, GError **error);
  bool (*convolve) (const TsConvolutionCommand *c, GError **error);
  bool (*pool) (const TsPoolCommand *c, GError **error);
  bool (*random) (const TsRandomCommand *c, GError **error);
  bool (*rows) (const TsRowsCommand *c, GError **error);        /* float32 only */
  bool (*attend) (const TsAttentionCommand *c, GError **error); /* likewise */
  bool (*moments) (const TsMomentsCommand *c, GError **error);  /* likewise */
} TsKernels;

extern const TsKernels ts_kernels_float32_baseline, ts_kernels_float32_avx2,
    ts_kernels_float32_avx512, ts_kernels_float64_baseline, ts_kernels_float64_avx2,
    ts_kernels_int64_baseline;
