#include "formats/codecs/codecs.h"

#define FLETCHER_BATCH (1 << 20)
#define CASTAGNOLI 0x82F63B78

/* The remainder by 65535, except that only 0 gives 0. */
static uint64_t
fold (uint64_t sum)
{
  return sum == 0 ? 0 : (sum - 1) % 65535 + 1;
}

uint32_t
ts_fletcher32 (const uint8_t *bytes, size_t size)
{
  uint64_t sum = 0, sum_of_sums = 0;

  for (size_t start = 0; start < size; start += FLETCHER_BATCH) {
    for (size_t i = start; i < MIN (size, start + FLETCHER_BATCH); i += 2) {
      sum += bytes[i] << 8 | (i + 1 < size ? bytes[i + 1] : 0);
      sum_of_sums += sum;
    }
    sum = fold (sum);
    sum_of_sums = fold (sum_of_sums);
  }
  return sum_of_sums << 16 | sum;
}

uint32_t
ts_crc32c (const uint8_t *bytes, size_t size)
{
  static uint32_t table[256];
  static gsize has_table;
  uint32_t crc = G_MAXUINT32;

  if (g_once_init_enter (&has_table)) {
    for (uint32_t i = 0; i < 256; i++) {
      table[i] = i;
      for (int bit = 0; bit < 8; bit++)
        table[i] = table[i] >> 1 ^ (table[i] & 1 ? CASTAGNOLI : 0);
    }
    g_once_init_leave (&has_table, 1);
  }
  for (size_t i = 0; i < size; i++)
    crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 255];
  return ~crc;
}

static uint32_t
rotate (uint32_t word, int bits)
{
  return word << bits | word >> (32 - bits);
}

uint32_t
ts_lookup3 (const uint8_t *bytes, size_t size)
{
  static const int mixing[] = { 4, 6, 8, 16, 19, 4 }, ending[] = { 14, 11, 25, 16, 4, 14, 24 };
  uint32_t seed = 0xDEADBEEF + (uint32_t) size, state[3] = { seed, seed, seed };

  for (size_t at = 0; at < size; at += 12) {
    uint32_t words[3] = { 0 };

    memcpy (words, bytes + at, MIN (size - at, sizeof words));
    for (int i = 0; i < 3; i++)
      state[i] += words[i];
    for (int i = 0; size - at > 12 && i < 6; i++) {
      uint32_t *before = &state[(i + 2) % 3];

      state[i % 3] = (state[i % 3] - *before) ^ rotate (*before, mixing[i]);
      *before += state[(i + 1) % 3];
    }
  }
  for (int i = 0; size > 0 && i < 7; i++) {
    uint32_t before = state[(i + 1) % 3];

    state[(i + 2) % 3] = (state[(i + 2) % 3] ^ before) - rotate (before, ending[i]);
  }
  return state[2];
}
