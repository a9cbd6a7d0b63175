/* The source of an array that is stored as a grid of equal chunks, such as HDF5's, Zarr's and the
 * tiles and strips of a TIFF. A format only has to decode one chunk. */
#pragma once

#include "array/array-private.h"

#define TS_MAX_CHUNK_SIZE (INT64_C (1) << 30)

typedef struct {
  int rank;
  int64_t item_size;
  int64_t shape[TS_MAX_RANK], chunk[TS_MAX_RANK];
} TsChunkGrid;

/* Fills `items` with the chunk whose first element has the index `start`, in row-major order. A
 * chunk at the edge is whole too: what lies outside the array is ignored. Several threads call at
 * once. The error gives just the cause. */
typedef bool (*TsReadChunkFunc) (gpointer data, const int64_t *start, void *items, int64_t size,
                                 GError **error);

/* Fails if the shape is too large, or if a chunk is empty or above TS_MAX_CHUNK_SIZE bytes. */
bool ts_chunk_grid_check (const TsChunkGrid *grid, GError **error);

/* Names the chunk in an error, and returns false. The source does that, unless a format that reads
 * several of its own chunks as one has done so. */
bool ts_blame_chunk (int rank, const int64_t *start, GError **error);

/* Repeats an item over `size` bytes, for a chunk that is not stored. */
void ts_fill_chunk (void *items, int64_t size, const void *item, int64_t item_size);

/* Copies the part of the chunk at `start` that lies in a region, whose `items` are row-major. */
void ts_place_chunk (const TsChunkGrid *grid, const void *chunk, const int64_t *start,
                     const TsRegion *region, void *items);

/* Takes `data`, also if it fails. `stored` may be NULL, or is the mapped file that the chunks come
 * from: it is kept alive, and ts_array_check() fails once it has changed. */
TsArraySource *ts_array_source_new_chunked (const TsChunkGrid *grid, GBytes *stored,
                                            TsReadChunkFunc read, gpointer data,
                                            GDestroyNotify destroy, GError **error);

/* The same as an array of numbers in the grid's shape. The grid's `item_size` is ignored. */
TsArray *ts_array_new_chunked (TsChunkGrid grid, TsDType dtype, bool swapped, GBytes *stored,
                               TsReadChunkFunc read, gpointer data, GDestroyNotify destroy,
                               GError **error);
