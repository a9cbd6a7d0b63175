/* How a Zarr array's values are stored, as its metadata of version 2 or 3 says. Errors give just
 * the cause. */
#pragma once

#include "array/chunked.h"
#include "array/literal.h"
#include "formats/codecs/filters.h"
#include "formats/scientific/zarr/recoding.h"
#include "formats/typestr.h"

#define TS_ZARR_MAX_RECODINGS 8

typedef struct {
  /* In the array's order of axes. In a sharded array the chunks are those within a shard. */
  TsChunkGrid grid;
  int axes[TS_MAX_RANK]; /* the array's axis for each of a stored chunk's */

  GArray *fields; /* of TsNpyField; their layouts have just the axes within a record */
  bool is_text;   /* of any length, so that the grid has no `item_size` yet */
  GBytes *fill;   /* one record as it is stored, or the text; NULL for zeros */

  bool has_key_prefix; /* "c", before a chunk's numbers */
  char separator;

  int n_recodings;
  TsZarrRecoding recodings[TS_ZARR_MAX_RECODINGS];
  TsPipeline pipeline;

  bool is_sharded, index_leads, index_swapped;
  int64_t chunks_in_shard[TS_MAX_RANK];
  int index_axes[TS_MAX_RANK];
  TsPipeline index_pipeline, shard_pipeline; /* the second is over all of a shard */
} TsZarrEncoding;

/* If it fails, `encoding` still has as much of the shape and fields as is known. */
bool ts_zarr_encoding_parse (TsZarrEncoding *encoding, const TsLiteral *metadata, GError **error);
void ts_zarr_encoding_clear (TsZarrEncoding *encoding);
