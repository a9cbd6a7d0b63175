/* The files of a Zarr store, which is a folder or a zip of one. A key is a path within it. Any
 * thread may call. Errors give just the cause. */
#pragma once

#include "formats/file-private.h"

typedef struct TsZarrStore TsZarrStore;

TsZarrStore *ts_zarr_store_new_folder (const char *path);
TsZarrStore *ts_zarr_store_new_zip (GBytes *archive, GError **error);
TsZarrStore *ts_zarr_store_ref (TsZarrStore *store);
void ts_zarr_store_unref (TsZarrStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsZarrStore, ts_zarr_store_unref)

/* NULL with no error if there is no such key. */
GBytes *ts_zarr_store_read (TsZarrStore *store, const char *key, GError **error);

/* NULL in a zip. */
char *ts_zarr_store_dup_path (TsZarrStore *store, const char *key);

/* NULL for a folder. */
GBytes *ts_zarr_store_get_archive (TsZarrStore *store);

/* The groups and arrays in a group, in natural order. A node is named by what its keys start with:
 * "" for the root, and else a path and a slash. */
GPtrArray *ts_zarr_store_list (TsZarrStore *store, const char *group, GError **error);

/* True for the folder of a group or an array. */
bool ts_zarr_is_node (const char *folder);
