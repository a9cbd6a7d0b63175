/* Each quantised type cuts a row into groups. A group is small integer codes and the scales that
 * turn them into weights. The comments give its fields in order, with their sizes in bytes; `d` is
 * a float16 scale and `m` a float16 offset. */
#include "formats/gguf/types.h"

#include "formats/file-private.h"
#include "formats/gguf/codebooks.h"

#include <math.h>

#define DECODER(name)                                                                              \
  static void decode_##name (const uint8_t *restrict g, void *restrict values,                     \
                             const TsGrouping *grouping)
#define OUT ((float *restrict) values)
#define EACH(i, n) for (int i = 0; i < (n); i++)

static inline float
from_half (uint16_t half)
{
  float value;

  ts_dtype_convert (&value, TS_FLOAT32, 1, &half, TS_FLOAT16, 1, 1);
  return value;
}

static inline float
read_half (const uint8_t *bytes)
{
  return from_half (ts_read_le (bytes, 2));
}

/* Field `i` of a run of fields that are `bits` wide, from the lowest bit of the first byte on. */
static inline int
get_field (const uint8_t *bytes, int bits, int i)
{
  return bytes[i * bits / 8] >> (i * bits % 8) & ((1 << bits) - 1);
}

/* Codes mostly lie in planes: the lowest `bits` of `width` bytes hold the first `width` codes, the
 * next bits the next ones, and so on. This adds `count` of them to `codes`, `shift` bits up. */
static inline __attribute__ ((always_inline)) void
add_planes (uint8_t *restrict codes, int count, const uint8_t *restrict bytes, int width, int bits,
            int shift)
{
  int planes = 8 / bits;

  EACH (run, count / width) {
    const uint8_t *from = bytes + run / planes * width;

    EACH (i, width)
      codes[run * width + i] |= (from[i] >> (run % planes * bits) & ((1 << bits) - 1)) << shift;
  }
}

static inline __attribute__ ((always_inline)) void
scale_codes (float *restrict out, const uint8_t *restrict codes, int count, int centre, float scale)
{
  EACH (i, count)
    out[i] = scale * (float) (codes[i] - centre);
}

static inline __attribute__ ((always_inline)) void
scale_and_shift (float *restrict out, const uint8_t *restrict codes, int count, float scale,
                 float offset)
{
  EACH (i, count)
    out[i] = scale * (float) codes[i] + offset;
}

/* `count` codes of four bits in two planes, which index `table`. */
static inline void
look_up (float *out, const uint8_t *bytes, int count, const float *table, float scale)
{
  EACH (i, count / 2) {
    out[i] = scale * table[bytes[i] & 15];
    out[count / 2 + i] = scale * table[bytes[i] >> 4];
  }
}

/* d 2, [m 2], [fifth bits 4], low bits 16. */
DECODER (q4_q5)
{
  bool has_offset = grouping->size % 4 == 0, has_fifth = grouping->size >= 22;
  const uint8_t *low = g + grouping->size - 16;
  uint8_t codes[32] = { 0 };

  add_planes (codes, 32, low, 16, 4, 0);
  if (has_fifth)
    EACH (i, 32)
      codes[i] |= get_field (low - 4, 1, i) << 4;
  if (has_offset)
    scale_and_shift (OUT, codes, 32, read_half (g), read_half (g + 2));
  else
    scale_codes (OUT, codes, 32, has_fifth ? 16 : 8, read_half (g));
}

/* d 2, signed codes 32. */
DECODER (q8_0)
{
  float d = read_half (g);

  EACH (i, 32)
    OUT[i] = d * (float) (int8_t) g[2 + i];
}

/* A scale and an offset of four bits for each 16 codes 16, codes 64, d 2, m 2. */
DECODER (q2_k)
{
  float d = read_half (g + 80), m = read_half (g + 82);
  uint8_t codes[256] = { 0 };

  add_planes (codes, 256, g + 16, 32, 2, 0);
  EACH (i, 16)
    scale_and_shift (OUT + 16 * i, codes + 16 * i, 16, d * (g[i] & 15), -(m * (g[i] >> 4)));
}

/* Third bits 32, low bits 64, the scales' low bits 8 and high bits 4, d 2. */
DECODER (q3_k)
{
  float d = read_half (g + 108);
  uint8_t codes[256] = { 0 }, scales[16] = { 0 };

  add_planes (codes, 256, g + 32, 32, 2, 0);
  add_planes (codes, 256, g, 32, 1, 2);
  add_planes (scales, 16, g + 96, 8, 4, 0);
  add_planes (scales, 16, g + 104, 4, 2, 4);
  EACH (i, 16)
    scale_codes (OUT + 16 * i, codes + 16 * i, 16, 4, d * (scales[i] - 32));
}

/* d 2, m 2, eight scales and offsets of six bits 12, [fifth bits 32], low bits 128. The last four
 * scales and offsets keep their top bits above the first four. */
DECODER (q4_k_q5_k)
{
  float d = read_half (g), m = read_half (g + 2);
  const uint8_t *six = g + 4;
  uint8_t codes[256] = { 0 };

  add_planes (codes, 256, g + grouping->size - 128, 32, 4, 0);
  if (grouping->size > 16 + 128)
    add_planes (codes, 256, g + 16, 32, 1, 4);
  EACH (i, 8) {
    int scale = i < 4 ? six[i] & 63 : (six[i + 4] & 15) | (six[i - 4] >> 6) << 4;
    int offset = i < 4 ? six[i + 4] & 63 : six[i + 4] >> 4 | (six[i] >> 6) << 4;

    scale_and_shift (OUT + 32 * i, codes + 32 * i, 32, d * scale, -(m * offset));
  }
}

/* Low bits 128, high bits 64, signed scales 16, d 2. */
DECODER (q6_k)
{
  float d = read_half (g + 208);
  uint8_t codes[256] = { 0 };

  add_planes (codes, 256, g, 64, 4, 0);
  add_planes (codes, 256, g + 128, 32, 2, 4);
  EACH (i, 16)
    scale_codes (OUT + 16 * i, codes + 16 * i, 16, 32, d * (int8_t) g[192 + i]);
}

/* A byte is a fraction of 256, whose digits in base 3 are planes of codes. */
static float *
put_ternary (float *out, const uint8_t *bytes, int width, int digits, float d)
{
  for (int digit = 0, power = 1; digit < digits; digit++, power *= 3)
    EACH (i, width)
      *out++ = d * (float) (((uint8_t) (bytes[i] * power) * 3 >> 8) - 1);
  return out;
}

/* Five digits a byte 32 and 16, four digits a byte 4, d 2. */
DECODER (tq1_0)
{
  float d = read_half (g + 52);

  put_ternary (put_ternary (put_ternary (OUT, g, 32, 5, d), g + 32, 16, 5, d), g + 48, 4, 4, d);
}

/* Codes 64, d 2. */
DECODER (tq2_0)
{
  uint8_t codes[256] = { 0 };

  add_planes (codes, 256, g, 32, 2, 0);
  scale_codes (OUT, codes, 256, 1, read_half (g + 64));
}

/* Twice float4_e2m1, with one zero: the largest scale then stays finite. */
static const float doubled_float4[16] = { 0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12 };

/* A power of two 1, codes 16. */
DECODER (mxfp4)
{
  look_up (OUT, g + 1, 32, doubled_float4, ldexpf (1, g[0] - 128));
}

/* Four float8_e4m3 scales without a sign 4, codes 32. The code of NaN means zero. */
DECODER (nvfp4)
{
  EACH (i, 4) {
    int exponent = g[i] >> 3 & 15, mantissa = (g[i] & 7) + (exponent > 0 ? 8 : 0);
    float scale = g[i] == 127 ? 0 : ldexpf (mantissa, MAX (exponent, 1) - 11);

    look_up (OUT + 16 * i, g + 4 + 8 * i, 16, doubled_float4, scale);
  }
}

static const float iq4_levels[16] = { -127, -104, -83, -65, -49, -35, -22, -10,
                                      1,    13,   25,  38,  53,  69,  89,  113 };

/* d 2, codes 16. */
DECODER (iq4_nl)
{
  look_up (OUT, g + 2, 32, iq4_levels, read_half (g));
}

/* d 2, the scales' high bits 2 and low bits 4, codes 128. */
DECODER (iq4_xs)
{
  float d = read_half (g);

  EACH (i, 8) {
    int scale = get_field (g + 4, 4, i) | get_field (g + 2, 2, i) << 4;

    look_up (OUT + 32 * i, g + 8 + 16 * i, 32, iq4_levels, d * (scale - 32));
  }
}

/* In the remaining types a code picks a word of several values from a codebook. */

/* Seven stored signs, and an eighth that makes the count of negative ones even. */
static inline unsigned
complete_signs (unsigned signs)
{
  return (signs & 127) | __builtin_parity (signs & 127) << 7;
}

static inline void
put_word (float *out, uint16_t word, int count, const float *levels, unsigned signs, float scale)
{
  int bits = 16 / count;

  EACH (i, count)
    out[i] = scale * levels[word >> i * bits & ((1 << bits) - 1)] * (signs >> i & 1 ? -1.0f : 1.0f);
}

static inline void
put_iq2 (float *out, uint16_t word, unsigned signs, float d, int scale)
{
  put_word (out, word, 8, (const float[]){ 8, 25, 43 }, signs, d * (0.5f + scale) * 0.25f);
}

/* d 2, then for each 32 values: codes 4, and 4 × 7 signs under a scale of four bits 4. */
DECODER (iq2_xxs)
{
  float d = read_half (g);

  EACH (i, 32) {
    const uint8_t *part = g + 2 + i / 4 * 8;
    uint32_t rest = ts_read_le (part + 4, 4);

    put_iq2 (OUT + 8 * i, iq2_xxs_codebook[part[i % 4]], complete_signs (rest >> i % 4 * 7), d,
             rest >> 28);
  }
}

/* d 2, codes of nine bits under seven signs 64, scales 8. */
DECODER (iq2_xs)
{
  float d = read_half (g);

  EACH (i, 32) {
    unsigned code = ts_read_le (g + 2 + 2 * i, 2);

    put_iq2 (OUT + 8 * i, iq2_xs_codebook[code & 511], complete_signs (code >> 9), d,
             get_field (g + 66, 4, i / 2));
  }
}

/* d 2, low bits 32, signs 32, high bits 8, scales 8. */
DECODER (iq2_s)
{
  float d = read_half (g);

  EACH (i, 32)
    put_iq2 (OUT + 8 * i, iq2_s_codebook[g[2 + i] | get_field (g + 66, 2, i) << 8], g[34 + i], d,
             get_field (g + 74, 4, i / 2));
}

/* d 2, codes 64, and for each 32 values 4 × 7 signs under a scale of four bits 32. */
DECODER (iq3_xxs)
{
  static const float levels[] = { 4, 12, 20, 28, 36, 44, 52, 62 };
  float d = read_half (g);

  EACH (i, 64) {
    uint32_t rest = ts_read_le (g + 66 + i / 8 * 4, 4);

    put_word (OUT + 4 * i, iq3_xxs_codebook[g[2 + i]], 4, levels,
              complete_signs (rest >> i / 2 % 4 * 7) >> i % 2 * 4,
              d * (0.5f + (rest >> 28)) * 0.5f);
  }
}

/* d 2, low bits 64, ninth bits 8, signs 32, scales 4. */
DECODER (iq3_s)
{
  static const float levels[] = { 1, 3, 5, 7, 9, 11, 13, 15 };
  float d = read_half (g);

  EACH (i, 64)
    put_word (OUT + 4 * i, iq3_s_codebook[g[2 + i] | get_field (g + 66, 1, i) << 8], 4, levels,
              get_field (g + 74, 4, i), d * (1 + 2 * get_field (g + 106, 4, i / 8)));
}

/* The levels are -1, 0 and 1, all moved up or down by an eighth. */
static inline void
put_iq1 (float *out, int code, bool down, float d, unsigned scale)
{
  static const float levels[2][3] = { { -0.875f, 0.125f, 1.125f }, { -1.125f, -0.125f, 0.875f } };

  put_word (out, iq1_codebook[code], 8, levels[down], 0, d * (2 * (scale & 7) + 1));
}

/* d 2, low bits 32, and for each 32 values 4 × 3 high bits, a scale and the direction 16. */
DECODER (iq1_s)
{
  float d = read_half (g);

  EACH (i, 32) {
    unsigned rest = ts_read_le (g + 34 + i / 4 * 2, 2);

    put_iq1 (OUT + 8 * i, g[2 + i] | (rest >> i % 4 * 3 & 7) << 8, rest >> 15, d, rest >> 12);
  }
}

/* Low bits 32, three high bits and the direction 16, and 4 × 3 scale bits under a quarter of d 8.
 */
DECODER (iq1_m)
{
  uint16_t half = 0;

  EACH (i, 4)
    half |= (g[49 + 2 * i] >> 4) << 4 * i;

  float d = from_half (half);
  EACH (i, 32) {
    int high = get_field (g + 32, 4, i);

    put_iq1 (OUT + 8 * i, g[i] | (high & 7) << 8, high >> 3, d,
             ts_read_le (g + 48 + i / 8 * 2, 2) >> i / 2 % 4 * 3);
  }
}

/* clang-format off */
static const TsGgufType types[] = {
  [0] = { "F32", { 1, 4, TS_FLOAT32 } },
  [1] = { "F16", { 1, 2, TS_FLOAT16 } },
  [2] = { "Q4_0", { 32, 18, TS_FLOAT32, decode_q4_q5 } },
  [3] = { "Q4_1", { 32, 20, TS_FLOAT32, decode_q4_q5 } },
  [6] = { "Q5_0", { 32, 22, TS_FLOAT32, decode_q4_q5 } },
  [7] = { "Q5_1", { 32, 24, TS_FLOAT32, decode_q4_q5 } },
  [8] = { "Q8_0", { 32, 34, TS_FLOAT32, decode_q8_0 } },
  [9] = { "Q8_1" },
  [10] = { "Q2_K", { 256, 84, TS_FLOAT32, decode_q2_k } },
  [11] = { "Q3_K", { 256, 110, TS_FLOAT32, decode_q3_k } },
  [12] = { "Q4_K", { 256, 144, TS_FLOAT32, decode_q4_k_q5_k } },
  [13] = { "Q5_K", { 256, 176, TS_FLOAT32, decode_q4_k_q5_k } },
  [14] = { "Q6_K", { 256, 210, TS_FLOAT32, decode_q6_k } },
  [15] = { "Q8_K" },
  [16] = { "IQ2_XXS", { 256, 66, TS_FLOAT32, decode_iq2_xxs } },
  [17] = { "IQ2_XS", { 256, 74, TS_FLOAT32, decode_iq2_xs } },
  [18] = { "IQ3_XXS", { 256, 98, TS_FLOAT32, decode_iq3_xxs } },
  [19] = { "IQ1_S", { 256, 50, TS_FLOAT32, decode_iq1_s } },
  [20] = { "IQ4_NL", { 32, 18, TS_FLOAT32, decode_iq4_nl } },
  [21] = { "IQ3_S", { 256, 110, TS_FLOAT32, decode_iq3_s } },
  [22] = { "IQ2_S", { 256, 82, TS_FLOAT32, decode_iq2_s } },
  [23] = { "IQ4_XS", { 256, 136, TS_FLOAT32, decode_iq4_xs } },
  [24] = { "I8", { 1, 1, TS_INT8 } },
  [25] = { "I16", { 1, 2, TS_INT16 } },
  [26] = { "I32", { 1, 4, TS_INT32 } },
  [27] = { "I64", { 1, 8, TS_INT64 } },
  [28] = { "F64", { 1, 8, TS_FLOAT64 } },
  [29] = { "IQ1_M", { 256, 56, TS_FLOAT32, decode_iq1_m } },
  [30] = { "BF16", { 1, 2, TS_BFLOAT16 } },
  [34] = { "TQ1_0", { 256, 54, TS_FLOAT32, decode_tq1_0 } },
  [35] = { "TQ2_0", { 256, 66, TS_FLOAT32, decode_tq2_0 } },
  [39] = { "MXFP4", { 32, 17, TS_FLOAT32, decode_mxfp4 } },
  [40] = { "NVFP4", { 64, 36, TS_FLOAT32, decode_nvfp4 } },
  [41] = { "Q1_0" },
};
/* clang-format on */

const TsGgufType *
ts_gguf_find_type (uint64_t number)
{
  return number < G_N_ELEMENTS (types) && types[number].name != NULL ? &types[number] : NULL;
}
