/* The filters of numcodecs that turn numbers into other numbers. Errors give just the cause. */
#pragma once

#include "array/literal.h"
#include "core/dtype.h"

typedef enum {
  TS_ZARR_CONVERT, /* just to another dtype */
  TS_ZARR_DELTA,
  TS_ZARR_SCALE,
  TS_ZARR_PACK_BITS,
} TsZarrRecodingKind;

typedef struct {
  TsDType dtype;
  bool swapped;
} TsZarrNumber;

typedef struct {
  TsZarrRecodingKind kind;
  TsZarrNumber plain, coded;
  double scale, offset;
} TsZarrRecoding;

bool ts_zarr_is_recoding (const char *name);

/* `given` is what the filter is given, in case its settings do not say. */
bool ts_zarr_recoding_parse (TsZarrRecoding *recoding, const char *name, const TsLiteral *settings,
                             TsZarrNumber given, GError **error);

/* How many bytes it makes of `size`, or -1 if those are no whole numbers. */
int64_t ts_zarr_recoding_measure (const TsZarrRecoding *recoding, int64_t size);

/* `size` is that of `plain`. Both are aligned, and `coded` may be changed. */
void ts_zarr_recoding_undo (const TsZarrRecoding *recoding, void *coded, void *plain, int64_t size);

void ts_zarr_swap (TsZarrNumber number, void *items, int64_t count);
