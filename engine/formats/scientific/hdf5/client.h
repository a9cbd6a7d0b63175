/* Sending the requests of protocol.h. A few copies of the program serve all files, and start on
 * first need. Any thread may call. Errors give just the cause. */
#pragma once

#include "formats/file-private.h"
#include "formats/scientific/hdf5/protocol.h"

/* One opening of a file. */
typedef struct TsHdf5 TsHdf5;

/* `contents` are those of the file, or what it unpacks to if it is gzipped. */
TsHdf5 *ts_hdf5_new (TsFile *file, GBytes *contents, GError **error);
TsHdf5 *ts_hdf5_ref (TsHdf5 *hdf5);
void ts_hdf5_unref (TsHdf5 *hdf5);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsHdf5, ts_hdf5_unref)

/* The bytes of the file, or of another that it links to. */
GBytes *ts_hdf5_map (TsHdf5 *hdf5, const char *path, GError **error);

/* True once libhdf5 has crashed or hung on the file. */
bool ts_hdf5_has_trouble (TsHdf5 *hdf5);

/* Ends `request`, after adding what names the file. `payload` may be NULL for TS_HDF5_DESCRIBE. */
GVariant *ts_hdf5_ask (TsHdf5 *hdf5, TsHdf5Request task, GVariantBuilder *request, GBytes **payload,
                       GError **error);
