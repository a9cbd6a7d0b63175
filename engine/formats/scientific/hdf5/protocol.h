/* What the library and the program tensorscope-hdf5 say to each other, over a socket that is the
 * program's standard input. libhdf5 runs in that program, because damaged files can crash or hang
 * it.
 *
 * A message is an "a{sv}" and a payload of bytes. Each request gets one reply, which has just
 * "error" if it failed. Paths and names are byte strings, and lists of sizes are "ax".
 *
 * A request has "do", a TsHdf5Request; "file", "inode" and a "serial" that is new for each opening
 * of the file; and the "path" of an object, from the root or else from the object at "address".
 *
 * With "is_wary", TS_HDF5_DESCRIBE leaves alone the attributes of varying length. They lie in a
 * heap that all objects share, so damage there would else cost every one of them.
 *
 * TS_HDF5_DESCRIBE gives a "kind", a TsHdf5Kind, and
 *   "file", "address"  which together identify the object
 *   "is_live"          if another program is appending to the file, in SWMR mode
 *   "sources"          the other files that it involves
 *   "attributes"       a field for each, with its "data" if that can be read
 *   "has_lost_attributes"  if not all of them could be listed
 *   "links"            the names in a group
 * and for a dataset
 *   "shape", "limits"  where -1 is no limit
 *   "fields"           the leaves of its type
 *   "problem"          why it cannot be read
 *   "scales"           the address of the dimension scale of each axis, or 0
 *   "chunk"            the shape of its chunks
 *   "record_size"      of its whole type, if its stored bytes can be used; and then either
 *   "offset"           where they lie in the file, or
 *   "filters"          an "a(uau)" of the codes and settings that its chunks went through.
 *
 * A field has a "name", a "kind" that is a TsHdf5FieldKind, an "element", "dtype", "swapped" and
 * "item_size" as in a TsLayout, a "shape" of its own, and perhaps a "note". If its stored bytes can
 * be used, it has an "offset" and "strides" within a record.
 *
 * TS_HDF5_READ gives the values of the "field"th field in the box of "start" and "count", with fill
 * values beyond the dataset. Its reply has their "item_size", which for texts is the longest's.
 *
 * TS_HDF5_FETCH gives a TsHdf5Chunk and its stored bytes for each chunk of such a box that begins
 * within the dataset, in row-major order. */
#pragma once

#include "core/tensor.h"
#include "formats/codecs/filters.h"

#define TS_HDF5_PROGRAM "tensorscope-hdf5"
#define TS_HDF5_MAX_TEXT_SIZE (256 << 20)

typedef enum { TS_HDF5_DESCRIBE, TS_HDF5_READ, TS_HDF5_FETCH } TsHdf5Request;
typedef enum { TS_HDF5_OTHER, TS_HDF5_GROUP, TS_HDF5_DATASET, TS_HDF5_DANGLING } TsHdf5Kind;

typedef enum {
  TS_HDF5_FIELD_FIXED,
  TS_HDF5_FIELD_TEXT,      /* of any length */
  TS_HDF5_FIELD_REFERENCE, /* read as the uint64 address of an object */
  TS_HDF5_FIELD_UNREADABLE,
} TsHdf5FieldKind;

typedef struct {
  uint64_t size;
  uint32_t skipped;     /* a bit for each filter */
  uint32_t is_constant; /* the bytes are one record, which fills the chunk */
} TsHdf5Chunk;

/* Both fail if the other side has gone. `message` may be floating. */
bool ts_hdf5_send (int socket, GVariant *message, const void *payload, size_t size);
GVariant *ts_hdf5_receive (int socket, size_t *payload_size);
bool ts_hdf5_receive_payload (int socket, void *payload, size_t size);

/* `fallback` or 0 sizes if the key is missing. */
int64_t ts_hdf5_get_int (GVariant *message, const char *key, int64_t fallback);
int ts_hdf5_get_sizes (GVariant *message, const char *key, int64_t sizes[TS_MAX_RANK]);

/* `message` builds an "a{sv}". */
void ts_hdf5_put (GVariantBuilder *message, const char *key, GVariant *value);
void ts_hdf5_put_int (GVariantBuilder *message, const char *key, int64_t value);
void ts_hdf5_put_sizes (GVariantBuilder *message, const char *key, const void *sizes, int count);

/* False unless HDF5's filter of that code is one that a TsPipeline can undo. */
bool ts_hdf5_find_filter (unsigned code, const unsigned *settings, size_t n_settings,
                          TsFilter *filter);

/* Moves `at` to the next chunk of a box, in row-major order. False after the last. */
bool ts_hdf5_find_next_chunk (int rank, const int64_t *start, const int64_t *end,
                              const int64_t *chunk, int64_t *at);
