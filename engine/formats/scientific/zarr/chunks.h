/* Reading a Zarr array: finding each chunk in the store, or in a shard there, and decoding it. Any
 * thread may call. Errors give just the cause. */
#pragma once

#include "array/stamp.h"
#include "formats/scientific/zarr/encoding.h"
#include "formats/scientific/zarr/store.h"

typedef struct {
  TsZarrStore *store;
  char *node;
  TsZarrEncoding encoding;

  /*< private >*/
  char *metadata_path;
  TsStamp stamp;
} TsZarrArray;

/* The caller sets the `encoding`. */
TsZarrArray *ts_zarr_array_new (TsZarrStore *store, const char *node, const char *metadata_key);
TsZarrArray *ts_zarr_array_ref (TsZarrArray *array);
void ts_zarr_array_unref (TsZarrArray *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsZarrArray, ts_zarr_array_unref)

/* One field of its records. It reads nothing yet, except to measure texts of any length. */
TsArray *ts_zarr_array_open (TsZarrArray *array, guint field, const TsMonitor *monitor,
                             GError **error);
