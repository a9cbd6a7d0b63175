/* Rice and PLIO, as sections 10.4.1 and 10.4.3 of the FITS standard give them. */
#include "formats/scientific/fits/codecs.h"

/* The number of zeros before the next one. */
static uint32_t
read_unary (TsBits *bits)
{
  uint32_t zeros = 0;

  while (ts_bits_peek (bits) >> 32 == 0 && !ts_bits_are_overrun (bits)) {
    zeros += 32;
    bits->position += 32;
  }

  int last = __builtin_clzll (ts_bits_peek (bits) | 1);
  bits->position += last + 1;
  return zeros + last;
}

/* Each block of differences starts with a code: 0 if all are zero, the highest if they are stored
 * whole, and else one more than the number of their low bits, which follow the unary rest. */
bool
ts_rice_decode (TsBits bits, int width, int64_t block_size, int64_t *values, int64_t count)
{
  int code_size = width == 1 ? 3 : width == 2 ? 4 : 5;
  int whole = width == 1 ? 7 : width == 2 ? 15 : 26;
  uint32_t value = ts_bits_read (&bits, 8 * width);

  for (int64_t i = 0; i < count && !ts_bits_are_overrun (&bits);) {
    int code = (int) ts_bits_read (&bits, code_size);

    for (int64_t end = i + MIN (block_size, count - i); i < end; i++) {
      uint32_t folded = 0;

      if (code == whole) {
        folded = ts_bits_read (&bits, 8 * width);
      } else if (code > 0) {
        folded = read_unary (&bits) << (code - 1);
        folded |= ts_bits_read (&bits, code - 1);
      }
      value += folded >> 1 ^ -(folded & 1);
      values[i] = width == 1 ? (uint8_t) value : width == 2 ? (int16_t) value : (int32_t) value;
    }
  }
  return !ts_bits_are_overrun (&bits);
}

/* After the header, each 16-bit word is an instruction and a 12-bit number. */
bool
ts_plio_decode (TsBits bits, int64_t *values, int64_t count)
{
  enum { ZEROS, SET, RAISE, LOWER, HIGHS, ZEROS_THEN_HIGH, RAISE_AND_PUT, LOWER_AND_PUT };
  int64_t header[5], high = 1, at = 0;

  for (size_t i = 0; i < G_N_ELEMENTS (header); i++)
    header[i] = (int16_t) ts_bits_read (&bits, 16);

  bool is_old = header[2] > 0;
  int64_t end = 16 * (is_old ? header[2] : header[3] + header[4] * 32768);
  bits.position = 16 * (is_old ? 3 : header[1]);
  if (bits.position <= 0 || end < bits.position || end > 8 * bits.size)
    return false;

  memset (values, 0, count * sizeof *values);
  while (bits.position < end && at < count) {
    uint32_t instruction = ts_bits_read (&bits, 4) & 7;
    int64_t number = ts_bits_read (&bits, 12), n_highs = instruction >= RAISE_AND_PUT;

    if (instruction == SET)
      high = number + 4096 * (int64_t) ts_bits_read (&bits, 16);
    else if (instruction == RAISE || instruction == RAISE_AND_PUT)
      high += number;
    else if (instruction == LOWER || instruction == LOWER_AND_PUT)
      high -= number;
    else
      n_highs = instruction == HIGHS ? number : instruction == ZEROS_THEN_HIGH && number > 0;
    if (instruction == ZEROS || instruction == ZEROS_THEN_HIGH)
      at += number - n_highs;
    for (; n_highs > 0 && at < count; n_highs--)
      values[at++] = high;
  }
  return true;
}
