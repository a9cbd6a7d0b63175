#include "formats/scientific/zarr/encoding.h"

#include "formats/scientific/zarr/json.h"
#include "formats/scientific/zarr/types.h"

#define NUMCODECS_PREFIX "numcodecs."
#define MAX_CHUNKS_IN_SHARD (1 << 22)

/* Where a list of codecs has got to. */
typedef struct {
  TsZarrEncoding *encoding;
  TsZarrNumber number;
  bool has_text_codec;
} Chain;

static bool
refuse_codec (const char *name, const char *how, GError **error)
{
  return ts_format_error (error, "it is encoded by “%.60s”%s, which is not supported", name, how);
}

static const char *
get_codec_name (const TsLiteral *codec)
{
  const char *name = ts_zarr_get_name (codec);

  return name + (g_str_has_prefix (name, NUMCODECS_PREFIX) ? strlen (NUMCODECS_PREFIX) : 0);
}

static bool
parse_sides (const TsLiteral *list, int rank, int64_t *sides, GError **error)
{
  int count = 0;

  if (list != NULL && !ts_literal_append_shape (list, sides, &count, error))
    return false;
  for (int axis = 0; axis < count; axis++)
    count = sides[axis] > 0 ? count : -1;
  return count == rank || ts_format_error (error, "the shape of its chunks does not fit its own");
}

static bool
add_filter (TsPipeline *pipeline, const char *name, const TsLiteral *settings, GError **error)
{
  static const struct {
    const char *name;
    TsFilter filter;
  } known[] = {
    { "blosc", { TS_FILTER_COMPRESS, TS_CODEC_BLOSC } },
    { "bz2", { TS_FILTER_COMPRESS, TS_CODEC_BZIP2 } },
    { "gzip", { TS_FILTER_COMPRESS, TS_CODEC_GZIP } },
    { "lzma", { TS_FILTER_COMPRESS, TS_CODEC_XZ } },
    { "zlib", { TS_FILTER_COMPRESS, TS_CODEC_ZLIB } },
    { "zstd", { TS_FILTER_COMPRESS, TS_CODEC_ZSTD } },
    { "lz4", { TS_FILTER_LZ4_SIZED } },
    { "shuffle", { TS_FILTER_SHUFFLE } },
    { "fletcher32", { TS_FILTER_FLETCHER32 } },
    { "crc32c", { TS_FILTER_CRC32C } },
    { "crc32", { TS_FILTER_CRC32, .leads = true } },
    { "adler32", { TS_FILTER_ADLER32, .leads = true } },
  };
  const char *location = ts_zarr_get_text (settings, "location");
  long double item_size = 4;

  ts_zarr_to_number (ts_zarr_get (settings, "elementsize"), &item_size);
  for (size_t i = 0; i < G_N_ELEMENTS (known) && pipeline->count < TS_MAX_FILTERS; i++)
    if (strcmp (name, known[i].name) == 0) {
      TsFilter *filter = &pipeline->filters[pipeline->count++];

      *filter = known[i].filter;
      filter->item_size = item_size >= 1 && item_size <= G_MAXINT32 ? (uint32_t) item_size : 1;
      filter->leads = *location != '\0' ? strcmp (location, "start") == 0 : filter->leads;
      return true;
    }
  return refuse_codec (name, "", error);
}

static bool
transpose (TsZarrEncoding *encoding, const TsLiteral *settings, GError **error)
{
  const char *letter = ts_zarr_get_text (settings, "order");
  int rank = encoding->grid.rank, before[TS_MAX_RANK];
  uint64_t seen = 0;

  memcpy (before, encoding->axes, sizeof before);
  for (int i = 0; i < rank && *letter != 'C'; i++) {
    const TsLiteral *item = ts_zarr_get_item (ts_zarr_get (settings, "order"), i);
    int64_t axis = *letter == 'F'                                     ? rank - 1 - i
                   : item != NULL && item->kind == TS_LITERAL_INTEGER ? item->integer
                                                                      : -1;

    if (axis < 0 || axis >= rank || seen >> axis & 1)
      return ts_format_error (error, "its metadata gives no valid order of its axes");
    seen |= UINT64_C (1) << axis;
    encoding->axes[i] = before[axis];
  }
  return true;
}

static bool
is_big_endian (const TsLiteral *settings)
{
  return strcmp (ts_zarr_get_text (settings, "endian"), "big") == 0;
}

static bool
is_byte_order (const char *name)
{
  return strcmp (name, "bytes") == 0 || strcmp (name, "endian") == 0;
}

static bool add_codecs (Chain *chain, const TsLiteral *codecs, GError **error);

static bool
add_sharding (Chain *chain, const TsLiteral *settings, GError **error)
{
  TsZarrEncoding *encoding = chain->encoding;
  const TsLiteral *codec;
  int64_t sides[TS_MAX_RANK], count = 1;

  if (!parse_sides (ts_zarr_get (settings, "chunk_shape"), encoding->grid.rank, sides, error))
    return false;
  for (int i = 0; i < encoding->grid.rank; i++) {
    int axis = encoding->index_axes[i] = encoding->axes[i];

    if (encoding->grid.chunk[axis] % sides[i] != 0)
      return ts_format_error (error, "its chunks do not divide its shards");
    encoding->chunks_in_shard[axis] = encoding->grid.chunk[axis] / sides[i];
    encoding->grid.chunk[axis] = sides[i];
    if (encoding->chunks_in_shard[axis] > MAX_CHUNKS_IN_SHARD / count)
      return ts_format_error (error, "a shard has more than %d chunks, the limit",
                              MAX_CHUNKS_IN_SHARD);
    count *= encoding->chunks_in_shard[axis];
  }
  encoding->is_sharded = true;
  encoding->index_leads = strcmp (ts_zarr_get_text (settings, "index_location"), "start") == 0;
  for (guint i = 0; (codec = ts_zarr_get_item (ts_zarr_get (settings, "index_codecs"), i)); i++) {
    const char *name = ts_zarr_get_name (codec);

    if (is_byte_order (name))
      encoding->index_swapped = is_big_endian (ts_zarr_get_settings (codec));
    else if (strcmp (name, "crc32c") != 0)
      return refuse_codec (name, " in the index of a shard", error);
    else if (!add_filter (&encoding->index_pipeline, name, NULL, error))
      return false;
  }
  return add_codecs (chain, ts_zarr_get (settings, "codecs"), error);
}

static bool
add_codec (Chain *chain, const TsLiteral *codec, GError **error)
{
  TsZarrEncoding *encoding = chain->encoding;
  const TsLiteral *settings = ts_zarr_get_settings (codec);
  const char *name = get_codec_name (codec);
  bool is_early = encoding->pipeline.count == 0, is_first = is_early && encoding->n_recodings == 0;

  if (strcmp (name, "bitround") == 0) /* It only clears bits. */
    return true;
  if (strcmp (name, "transpose") == 0 && is_first)
    return transpose (encoding, settings, error);
  if (strcmp (name, "sharding_indexed") == 0)
    return is_first && !encoding->is_sharded
               ? add_sharding (chain, settings, error)
               : refuse_codec (name, " within a shard or after a filter", error);
  if ((strcmp (name, "vlen-utf8") == 0 || strcmp (name, "vlen-bytes") == 0) && encoding->is_text)
    return chain->has_text_codec = true;
  if (is_byte_order (name) && encoding->n_recodings > 0) {
    encoding->recodings[encoding->n_recodings - 1].coded.swapped = is_big_endian (settings);
    return true;
  }
  if (is_byte_order (name)) {
    for (guint i = 0; i < encoding->fields->len; i++)
      g_array_index (encoding->fields, TsNpyField, i).layout.swapped = is_big_endian (settings);
    return true;
  }
  if (!ts_zarr_is_recoding (name) || !is_early || encoding->is_text
      || encoding->n_recodings == TS_ZARR_MAX_RECODINGS)
    return add_filter (&encoding->pipeline, name, settings, error);

  TsZarrRecoding *recoding = &encoding->recodings[encoding->n_recodings++];
  if (!ts_zarr_recoding_parse (recoding, name, settings, chain->number, error))
    return false;
  chain->number = recoding->coded;
  return true;
}

static bool
add_codecs (Chain *chain, const TsLiteral *codecs, GError **error)
{
  bool is_in_shard = chain->encoding->is_sharded;
  const TsLiteral *codec;

  for (guint i = 0; (codec = ts_zarr_get_item (codecs, i)) != NULL; i++)
    if (chain->encoding->is_sharded && !is_in_shard
            ? !add_filter (&chain->encoding->shard_pipeline, get_codec_name (codec),
                           ts_zarr_get_settings (codec), error)
            : !add_codec (chain, codec, error))
      return false;
  return true;
}

static bool
parse_version_2 (Chain *chain, const TsLiteral *metadata, GError **error)
{
  TsZarrEncoding *encoding = chain->encoding;
  const TsLiteral *compressor = ts_zarr_get (metadata, "compressor");

  encoding->separator = *ts_zarr_get_text (metadata, "dimension_separator") == '/' ? '/' : '.';
  return parse_sides (ts_zarr_get (metadata, "chunks"), encoding->grid.rank, encoding->grid.chunk,
                      error)
         && transpose (encoding, metadata, error)
         && add_codecs (chain, ts_zarr_get (metadata, "filters"), error)
         && (compressor == NULL || add_codec (chain, compressor, error));
}

static bool
parse_version_3 (Chain *chain, const TsLiteral *metadata, GError **error)
{
  TsZarrEncoding *encoding = chain->encoding;
  const TsLiteral *grid = ts_zarr_get (metadata, "chunk_grid");
  const TsLiteral *keys = ts_zarr_get (metadata, "chunk_key_encoding");
  const TsLiteral *transformer =
      ts_zarr_get_item (ts_zarr_get (metadata, "storage_transformers"), 0);
  const char *separator = ts_zarr_get_text (ts_zarr_get_settings (keys), "separator");

  if (strcmp (ts_zarr_get_name (grid), "regular") != 0)
    return refuse_codec (ts_zarr_get_name (grid), " as its grid of chunks", error);
  if (transformer != NULL)
    return refuse_codec (ts_zarr_get_name (transformer), "", error);
  encoding->has_key_prefix = strcmp (ts_zarr_get_name (keys), "default") == 0;
  if (!encoding->has_key_prefix && strcmp (ts_zarr_get_name (keys), "v2") != 0)
    return refuse_codec (ts_zarr_get_name (keys), " for the names of its chunks", error);
  encoding->separator =
      *separator == '/' || (*separator == '\0' && encoding->has_key_prefix) ? '/' : '.';
  return parse_sides (ts_zarr_get (ts_zarr_get_settings (grid), "chunk_shape"), encoding->grid.rank,
                      encoding->grid.chunk, error)
         && add_codecs (chain, ts_zarr_get (metadata, "codecs"), error);
}

bool
ts_zarr_encoding_parse (TsZarrEncoding *encoding, const TsLiteral *metadata, GError **error)
{
  const TsLiteral *shape = ts_zarr_get (metadata, "shape");
  bool is_version_3 = ts_zarr_get (metadata, "data_type") != NULL;

  *encoding = (TsZarrEncoding){ .fields = ts_npy_fields_new () };
  for (int axis = 0; axis < TS_MAX_RANK; axis++)
    encoding->axes[axis] = axis;
  if (shape == NULL)
    return ts_format_error (error, "its metadata gives no shape");
  if (!ts_literal_append_shape (shape, encoding->grid.shape, &encoding->grid.rank, error)
      || !ts_zarr_parse_type (encoding,
                              ts_zarr_get (metadata, is_version_3 ? "data_type" : "dtype"), error))
    return false;

  const TsNpyField *first = &g_array_index (encoding->fields, TsNpyField, 0);
  Chain chain = { encoding, { first->dtype, first->layout.swapped } };
  if (!(is_version_3 ? parse_version_3 : parse_version_2) (&chain, metadata, error))
    return false;
  if (encoding->is_text && !chain.has_text_codec)
    return ts_format_error (error, "it holds Python objects, which make no array");

  TsChunkGrid grid = encoding->grid;
  grid.item_size = encoding->is_text ? 1 : grid.item_size;
  return ts_chunk_grid_check (&grid, error)
         && ts_zarr_parse_fill (encoding, ts_zarr_get (metadata, "fill_value"), error);
}

void
ts_zarr_encoding_clear (TsZarrEncoding *encoding)
{
  g_clear_pointer (&encoding->fields, g_array_unref);
  g_clear_pointer (&encoding->fill, g_bytes_unref);
}
