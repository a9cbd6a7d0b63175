/* A TsSlidingWindow, but for the batch. Constants turn its many divisions into multiplications.
 * The vectors are not const, since the validation layer miscompiles constant operations on them. */
#define TRIPLE(name, a, b, c)                                                                      \
  layout (constant_id = a) const int name##_0 = 1;                                                 \
  layout (constant_id = b) const int name##_1 = 1;                                                 \
  layout (constant_id = c) const int name##_2 = 1;                                                 \
  ivec3 name = ivec3 (name##_0, name##_1, name##_2);

layout (constant_id = 20) const int IN_CHANNELS = 1;
layout (constant_id = 21) const int OUT_CHANNELS = 1;
layout (constant_id = 22) const int GROUPS = 1;
TRIPLE (INPUT, 23, 24, 25)
TRIPLE (OUTPUT, 26, 27, 28)
TRIPLE (KERNEL, 29, 30, 31)
TRIPLE (STRIDE, 32, 33, 34)
TRIPLE (PADDING, 35, 36, 37)
TRIPLE (DILATION, 38, 39, 40)

int volume (ivec3 sizes) { return sizes.x * sizes.y * sizes.z; }
int flatten (ivec3 at, ivec3 sizes) { return (at.x * sizes.y + at.y) * sizes.z + at.z; }
bool is_inside (ivec3 at, ivec3 sizes) { return all (lessThan (uvec3 (at), uvec3 (sizes))); }
int quotient (int a, int b) { return int (uint (a) / uint (b)); }
int rest (int a, int b) { return int (uint (a) % uint (b)); }

ivec3
unflatten (int i, ivec3 sizes)
{
  return ivec3 (rest (quotient (i, sizes.z * sizes.y), sizes.x), rest (quotient (i, sizes.z), sizes.y), rest (i, sizes.z));
}

/* Pixels are numbered through the batch. The input pixel under a tap of an output pixel's window, or
 * -1 in the padding. */
int
find_input (int pixel, int tap)
{
  ivec3 at = unflatten (pixel, OUTPUT) * STRIDE + unflatten (tap, KERNEL) * DILATION - PADDING;

  return is_inside (at, INPUT) ? quotient (pixel, volume (OUTPUT)) * volume (INPUT) + flatten (at, INPUT) : -1;
}

/* The output pixel whose window has that tap on an input pixel, or -1. */
int
find_output (int pixel, int tap)
{
  ivec3 corner = unflatten (pixel, INPUT) + PADDING - unflatten (tap, KERNEL) * DILATION;
  ivec3 at = ivec3 (uvec3 (corner) / uvec3 (STRIDE));
  bool hit = all (greaterThanEqual (corner, ivec3 (0))) && at * STRIDE == corner && is_inside (at, OUTPUT);

  return hit ? quotient (pixel, volume (INPUT)) * volume (OUTPUT) + flatten (at, OUTPUT) : -1;
}
