/* Opening the file of a request, and keeping libhdf5 to that file's folder when it names others. */
#pragma once

#include "formats/scientific/hdf5/server/handles.h"

/* The object that a request names. It is lent, and stays open for the next request. If there is
 * none, `is_dangling` says whether that is because a soft link leads nowhere. */
hid_t open_object (GVariant *request, bool *is_dangling, GError **error);
void close_file (void);

/* Adds "file", "is_live" and "sources" for the object that was opened last. */
void describe_origin (hid_t object, GVariantBuilder *reply);

/* Fails unless all the files that hold that dataset's values are there, and within the folder. For
 * a virtual dataset, `chunk` is set to that of a source, if one is chunked, and else has rank 0. */
typedef struct {
  int rank;
  hsize_t sides[H5S_MAX_RANK];
} Chunk;

bool check_storage (hid_t dataset, Chunk *chunk, GError **error);
