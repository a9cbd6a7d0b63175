/* The compressions that only FITS has. Each fills `values`, and returns false if the bytes are
 * damaged. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads bits from the highest down, and zeros past the end. */
typedef struct {
  const uint8_t *bytes;
  int64_t size, position; /* in bytes, and in bits */
} TsBits;

/* The next 57 bits or more, at the top of the result. */
static inline uint64_t
ts_bits_peek (const TsBits *bits)
{
  int64_t at = bits->position / 8;
  uint64_t word = 0;

  if (at + 8 <= bits->size)
    memcpy (&word, bits->bytes + at, 8);
  else if (at < bits->size)
    memcpy (&word, bits->bytes + at, bits->size - at);
  return GUINT64_FROM_BE (word) << bits->position % 8;
}

/* `count` is at most 32. */
static inline uint32_t
ts_bits_read (TsBits *bits, int count)
{
  uint32_t value = ts_bits_peek (bits) >> 32 >> (32 - count);

  bits->position += count;
  return value;
}

static inline bool
ts_bits_are_overrun (const TsBits *bits)
{
  return bits->position > 8 * bits->size;
}

/* `width`, the bytes of a value, is 1, 2 or 4. */
bool ts_rice_decode (TsBits bits, int width, int64_t block_size, int64_t *values, int64_t count);

/* IRAF's run lengths for masks. */
bool ts_plio_decode (TsBits bits, int64_t *values, int64_t count);

/* Bit planes of a Haar transform, as quadtrees. */
bool ts_hcompress_decode (TsBits bits, int64_t *values, int64_t count);
