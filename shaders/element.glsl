/* Loading and storing any dtype as T. Memory is laid out as on the host. Types narrower than a word
 * are written with atomics, which spares the device 8- and 16-bit storage. */

/* As in TsDType. */
const uint BOOL = 0, UINT8 = 1, INT8 = 2, UINT16 = 3, INT16 = 4, UINT32 = 5, INT32 = 6, INT64 = 8,
           FLOAT32 = 16;

/* By halves: given a plain conversion, Mesa 22's lavapipe finds negative numbers greater than 0. */
T
widen (int x)
{
#ifdef FOR_INT64
  return int64_t (packUint2x32 (uvec2 (x, x >> 31)));
#else
  return float (x);
#endif
}

T
load (Address base, int i, uint dtype)
{
  if (dtype == FLOAT32)
    return T (FLOAT (base, i));
  if (dtype == INT64)
    return T (LONG (base, i));
  if (dtype >= UINT32)
    return dtype == INT32 ? widen (int (WORD (base, i))) : T (WORD (base, i));

  int bits = dtype <= INT8 ? 8 : 16;
  Address at = STEP (base, i, bits / 8);
  int word = int (Word (at & ~3ul).value), shift = int (at & 3ul) * 8;

  if (dtype == INT8 || dtype == INT16)
    return widen (bitfieldExtract (word, shift, bits));

  uint value = bitfieldExtract (uint (word), shift, bits);
  return T (dtype == BOOL ? min (value, 1u) : value);
}

int64_t
to_integer (T x)
{
#ifndef FOR_INT64
  if (is_nan (x) || abs (x) >= 9223372036854775808.0)
    return int64_t (0x8000000000000000ul);
#endif
  return int64_t (x);
}

void
store (Address base, int i, uint dtype, T x)
{
  if (dtype == FLOAT32)
    FLOAT (base, i) = float (x);
  else if (dtype == INT64)
    LONG (base, i) = to_integer (x);
  else if (dtype >= UINT32)
    WORD (base, i) = uint (to_integer (x));
  else {
    Address at = STEP (base, i, dtype <= INT8 ? 1 : 2);
    uint shift = uint (at & 3ul) * 8u, mask = (dtype <= INT8 ? 0xffu : 0xffffu) << shift;
    uint value = dtype == BOOL ? uint (is_nan (x) || x != T (0)) : uint (to_integer (x));

    atomicAnd (Word (at & ~3ul).value, ~mask);
    atomicOr (Word (at & ~3ul).value, value << shift & mask);
  }
}
