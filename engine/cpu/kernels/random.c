#include "cpu/kernels/maths.h"

#define COUNTERS 256 /* a task's */
#define PER_COUNTER ((int64_t) (16 / sizeof (T)))

/* Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011). */
static void
generate (TsRandom random, uint64_t first, uint32_t words[4][COUNTERS])
{
  EACH (i, COUNTERS) {
    uint32_t a = first + i, b = (first + i) >> 32, c = random.counter, d = random.counter >> 32;
    uint32_t key0 = random.seed, key1 = random.seed >> 32;

#pragma GCC unroll 10
    for (int round = 0; round < 10; round++) {
      uint64_t p = (uint64_t) a * 0xD2511F53U, q = (uint64_t) c * 0xCD9E8D57U;

      a = (uint32_t) (q >> 32) ^ b ^ key0;
      b = q;
      c = (uint32_t) (p >> 32) ^ d ^ key1;
      d = p;
      key0 += 0x9E3779B9U;
      key1 += 0xBB67AE85U;
    }
    words[0][i] = a;
    words[1][i] = b;
    words[2][i] = c;
    words[3][i] = d;
  }
}

static void
fill_task (void *data, int64_t task)
{
  const TsRandomCommand *c = data;
  int64_t start = task * COUNTERS * PER_COUNTER;
  int64_t n = MIN (COUNTERS * PER_COUNTER, ts_tensor_get_numel (c->out) - start);
  uint32_t words[4][COUNTERS] ALIGNED;
  T values[COUNTERS * PER_COUNTER] ALIGNED;

  generate (c->random, task * COUNTERS, words);
  for (int64_t k = 0; k < PER_COUNTER; k++)
    for (int64_t i = 0; i < COUNTERS; i++) {
#ifdef FOR_FLOAT32
      values[i * 4 + k] = (float) (int32_t) (words[k][i] >> 8) * 0x1p-24F;
#else
      int64_t bits = (int64_t) (((uint64_t) words[2 * k + 1][i] << 32 | words[2 * k][i]) >> 1);

#ifdef FOR_INT64
      values[i * 2 + k] = bits;
#else
      values[i * 2 + k] = (double) (bits >> 10) * 0x1p-53;
#endif
#endif
    }
#ifndef FOR_INT64
  for (int64_t i = 0; i < n && c->normal; i += 2) {
    T radius = LIBM (sqrt) (-2 * LIBM (log) (1 - values[i]));
    T angle = (T) (2 * G_PI) * values[i + 1];

    values[i] = radius * LIBM (cos) (angle);
    values[i + 1] = radius * LIBM (sin) (angle);
  }
#endif
  memcpy ((T *) ts_tensor_get_data (c->out) + start, values, n * sizeof (T));
}

bool
KERNEL (random) (const TsRandomCommand *c, GError **error)
{
  int64_t count = ts_tensor_get_numel (c->out);

  ts_cpu_run (ts_ceil_div (count, COUNTERS * PER_COUNTER), count * 4, fill_task, (void *) c);
  return true;
}
