#include "core/library.h"
#include "formats/codecs/codecs.h"

#include <blosc.h>
#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#define MAX_XZ_MEMORY (256 << 20)
#define DAMAGED "it is damaged or cut short"

/* clang-format off */
#define DEFLATE(F) F (libdeflate_alloc_decompressor) F (libdeflate_free_decompressor) \
                   F (libdeflate_zlib_decompress_ex) F (libdeflate_gzip_decompress_ex)
#define ZSTD(F)    F (ZSTD_decompress) F (ZSTD_getErrorCode) F (ZSTD_getErrorName)
#define LZ4(F)     F (LZ4_decompress_safe)
#define BLOSC(F)   F (blosc_cbuffer_validate) F (blosc_decompress_ctx)
#define BZIP2(F)   F (BZ2_bzBuffToBuffDecompress)
#define XZ(F)      F (lzma_auto_decoder) F (lzma_code) F (lzma_end)
TS_DEFINE_LIBRARY (deflate, TS_SONAME_DEFLATE, DEFLATE)
TS_DEFINE_LIBRARY (zstd, TS_SONAME_ZSTD, ZSTD)
TS_DEFINE_LIBRARY (lz4, TS_SONAME_LZ4, LZ4)
TS_DEFINE_LIBRARY (blosc, TS_SONAME_BLOSC, BLOSC)
TS_DEFINE_LIBRARY (bzip2, TS_SONAME_BZIP2, BZIP2)
TS_DEFINE_LIBRARY (xz, TS_SONAME_XZ, XZ)
/* clang-format on */

/* Each returns NULL, or what is wrong with the data. */
typedef const char *DecompressFunc (const uint8_t *packed, size_t packed_size, uint8_t *bytes,
                                    size_t *size);

static const char *
undo_deflate (bool gzip, const uint8_t *packed, size_t packed_size, uint8_t *bytes, size_t *size)
{
  struct libdeflate_decompressor *state = deflate.libdeflate_alloc_decompressor ();
  enum libdeflate_result result;
  size_t read = 0, made = 0;

  if (state == NULL)
    return "there is no memory to unpack it";
  do { /* Gzipped pieces that are joined are one. */
    size_t in = 0, out = 0;

    result =
        (gzip ? deflate.libdeflate_gzip_decompress_ex : deflate.libdeflate_zlib_decompress_ex) (
            state, packed + read, packed_size - read, bytes + made, *size - made, &in, &out);
    read += in;
    made += out;
  } while (result == LIBDEFLATE_SUCCESS && gzip && read < packed_size && packed[read] == 0x1f);
  deflate.libdeflate_free_decompressor (state);
  *size = made;
  return result == LIBDEFLATE_SUCCESS              ? NULL
         : result == LIBDEFLATE_INSUFFICIENT_SPACE ? TS_TOO_LONG
                                                   : DAMAGED;
}

static const char *
undo_zlib (const uint8_t *packed, size_t packed_size, uint8_t *bytes, size_t *size)
{
  return undo_deflate (false, packed, packed_size, bytes, size);
}

static const char *
undo_gzip (const uint8_t *packed, size_t packed_size, uint8_t *bytes, size_t *size)
{
  return undo_deflate (true, packed, packed_size, bytes, size);
}

static const char *
undo_zstd (const uint8_t *packed, size_t packed_size, uint8_t *bytes, size_t *size)
{
  *size = zstd.ZSTD_decompress (bytes, *size, packed, packed_size);

  ZSTD_ErrorCode code = zstd.ZSTD_getErrorCode (*size);
  return code == ZSTD_error_no_error           ? NULL
         : code == ZSTD_error_dstSize_tooSmall ? TS_TOO_LONG
                                               : zstd.ZSTD_getErrorName (*size);
}

static const char *
undo_lz4 (const uint8_t *packed, size_t packed_size, uint8_t *bytes, size_t *size)
{
  int made = lz4.LZ4_decompress_safe ((const char *) packed, (char *) bytes,
                                      MIN (packed_size, G_MAXINT), MIN (*size, G_MAXINT));

  *size = MAX (made, 0);
  return made < 0 ? DAMAGED : NULL;
}

/* A control byte below 32 counts literal bytes. Any other has three bits of a match's length, and
 * the top five of its distance. */
static const char *
undo_lzf (const uint8_t *packed, size_t packed_size, uint8_t *bytes, size_t *size)
{
  size_t made = 0;

  for (size_t at = 0; at < packed_size;) {
    size_t control = packed[at++], length = control < 32 ? control + 1 : (control >> 5) + 2;

    if ((control < 32 ? length : 1 + (length == 9)) > packed_size - at)
      return DAMAGED;
    if (control >= 32 && length == 9)
      length += packed[at++];
    if (length > *size - made)
      return TS_TOO_LONG;
    if (control < 32) {
      memcpy (bytes + made, packed + at, length);
      at += length;
    } else {
      size_t distance = ((control & 31) << 8 | packed[at++]) + 1;

      if (distance > made)
        return DAMAGED;
      for (size_t i = made; i < made + length; i++)
        bytes[i] = bytes[i - distance];
    }
    made += length;
  }
  *size = made;
  return NULL;
}

static const char *
undo_blosc (const uint8_t *packed, size_t packed_size, uint8_t *bytes, size_t *size)
{
  uint32_t stated_size;
  size_t unpacked_size;

  if (packed_size < BLOSC_MIN_HEADER_LENGTH)
    return DAMAGED;
  memcpy (&stated_size, packed + 12, sizeof stated_size);
  if (stated_size > packed_size
      || blosc.blosc_cbuffer_validate (packed, stated_size, &unpacked_size) != 0)
    return DAMAGED;
  if (unpacked_size > *size)
    return TS_TOO_LONG;
  *size = unpacked_size;
  return blosc.blosc_decompress_ctx (packed, bytes, *size, 1) == (int) *size ? NULL : DAMAGED;
}

static const char *
undo_bzip2 (const uint8_t *packed, size_t packed_size, uint8_t *bytes, size_t *size)
{
  unsigned made = MIN (*size, G_MAXUINT);
  int result = bzip2.BZ2_bzBuffToBuffDecompress ((char *) bytes, &made, (char *) packed,
                                                 MIN (packed_size, G_MAXUINT), 0, 0);

  *size = made;
  return result == BZ_OK ? NULL : result == BZ_OUTBUFF_FULL ? TS_TOO_LONG : DAMAGED;
}

static const char *
undo_xz (const uint8_t *packed, size_t packed_size, uint8_t *bytes, size_t *size)
{
  lzma_stream stream = {
    .next_in = packed, .avail_in = packed_size, .next_out = bytes, .avail_out = *size
  };
  lzma_ret result = xz.lzma_auto_decoder (&stream, MAX_XZ_MEMORY, LZMA_CONCATENATED);

  while (result == LZMA_OK)
    result = xz.lzma_code (&stream, LZMA_FINISH);
  *size = stream.total_out;
  xz.lzma_end (&stream);
  return result == LZMA_STREAM_END ? NULL : stream.avail_out == 0 ? TS_TOO_LONG : DAMAGED;
}

static const struct {
  const char *name;
  bool (*load) (GError **error);
  DecompressFunc *undo;
} codecs[] = {
  [TS_CODEC_ZLIB] = { "deflate", load_deflate, undo_zlib },
  [TS_CODEC_GZIP] = { "gzip", load_deflate, undo_gzip },
  [TS_CODEC_ZSTD] = { "zstd", load_zstd, undo_zstd },
  [TS_CODEC_LZ4] = { "LZ4", load_lz4, undo_lz4 },
  [TS_CODEC_LZF] = { "LZF", NULL, undo_lzf },
  [TS_CODEC_BLOSC] = { "Blosc", load_blosc, undo_blosc },
  [TS_CODEC_BZIP2] = { "bzip2", load_bzip2, undo_bzip2 },
  [TS_CODEC_XZ] = { "LZMA", load_xz, undo_xz },
};

bool
ts_decompress (TsCodec codec, const void *packed, size_t packed_size, void *bytes, size_t *size,
               GError **error)
{
  if (codecs[codec].load != NULL && !codecs[codec].load (error))
    return false;

  const char *problem =
      packed_size > 0 ? codecs[codec].undo (packed, packed_size, bytes, size) : "it is empty";
  return problem == NULL
         || ts_format_error (error, "its %s data cannot be unpacked: %s", codecs[codec].name,
                             problem);
}

bool
ts_decompress_exactly (TsCodec codec, const void *packed, size_t packed_size, void *bytes,
                       size_t size, GError **error)
{
  size_t made = size;

  return ts_decompress (codec, packed, packed_size, bytes, &made, error)
         && (made == size
             || ts_format_error (error, "it is damaged: its %s data unpacks to %zu bytes, not %zu",
                                 codecs[codec].name, made, size));
}
