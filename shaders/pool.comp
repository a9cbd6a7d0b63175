#version 460
/* Max pooling. For the gradient, each input element visits the windows that cover it. */
#include "common.glsl"
#include "window.glsl"

layout (constant_id = 1) const bool GRADIENT = false;

layout (push_constant) uniform Parameters {
  Address x, y, where;
  uint count;
};

void
pool (int element, int pixel, int channel)
{
#ifdef FOR_INT64
  T best = int64_t (0x8000000000000000ul);
#else
  T best = -INF;
#endif
  int position = -1;

  for (int tap = 0; tap < volume (KERNEL); tap++) {
    int source = find_input (pixel, tap);
    T value = AT (x, max (source, 0) * IN_CHANNELS + channel);

    if (source >= 0 && (position < 0 || is_nan (value) || (!is_nan (best) && value > best))) {
      best = value;
      position = rest (source, volume (INPUT));
    }
  }
  AT (y, element) = best;
  WORD (where, element) = uint (max (position, 0));
}

void
collect (int element, int pixel, int channel)
{
  bool apart = STRIDE_0 >= KERNEL_0 && STRIDE_1 >= KERNEL_1 && STRIDE_2 >= KERNEL_2 && volume (DILATION) == 1;
  ivec3 own = ivec3 (uvec3 (unflatten (pixel, INPUT) + PADDING) % uvec3 (STRIDE));
  T total = T (0);

  /* Windows that do not overlap leave one tap to try. */
  for (int tap = 0; tap < (apart ? 1 : volume (KERNEL)); tap++) {
    int window = find_output (pixel, apart ? flatten (min (own, KERNEL - 1), KERNEL) : tap);
    int at = max (window, 0) * IN_CHANNELS + channel;
    T value = AT (y, at);

    if (int (WORD (where, at)) == rest (pixel, volume (INPUT)) && window >= 0)
      total += value;
  }
  AT (x, element) = total;
}

void
main ()
{
  int element = int (get_thread ());

  if (get_thread () >= count)
    return;
  if (GRADIENT)
    collect (element, quotient (element, IN_CHANNELS), rest (element, IN_CHANNELS));
  else
    pool (element, quotient (element, IN_CHANNELS), rest (element, IN_CHANNELS));
}
