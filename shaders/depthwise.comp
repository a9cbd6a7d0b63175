#version 460
/* A convolution with one filter for each channel. Neighbouring threads take neighbouring channels. */
#include "common.glsl"
#include "window.glsl"

#define FORWARD 0
#define INPUT_GRADIENT 1
#define WEIGHT_GRADIENT 2
layout (constant_id = 1) const int DIRECTION = FORWARD;

layout (push_constant) uniform Parameters {
  Address image, factors, bias, results;
  uint count;
  int span, n_pixels;
};

/* `image` is the input, or the result's gradient, and `factors` the weight. */
void
slide (int element, int pixel, int channel)
{
  float total = bias != 0ul ? FLOAT (bias, channel) : 0.0;

  for (int tap = 0; tap < volume (KERNEL); tap++) {
    int source = DIRECTION == FORWARD ? find_input (pixel, tap) : find_output (pixel, tap);
    float value = FLOAT (image, max (source, 0) * IN_CHANNELS + channel);
    float product = value * FLOAT (factors, channel * volume (KERNEL) + tap);

    total += source >= 0 ? product : 0.0;
  }
  FLOAT (results, element) = total;
}

/* `image` is the input, and `factors` the result's gradient. Writes [part, channel, tap]. */
void
correlate (int part, int tap, int channel)
{
  float total = 0.0;

  for (int pixel = part * span; pixel < min ((part + 1) * span, n_pixels); pixel++) {
    int source = find_input (pixel, tap);
    float value = FLOAT (image, max (source, 0) * IN_CHANNELS + channel);
    float product = value * FLOAT (factors, pixel * IN_CHANNELS + channel);

    total += source >= 0 ? product : 0.0;
  }
  FLOAT (results, (part * IN_CHANNELS + channel) * volume (KERNEL) + tap) = total;
}

void
main ()
{
  int thread = int (get_thread ());
  int row = quotient (thread, IN_CHANNELS), channel = rest (thread, IN_CHANNELS);

  if (get_thread () >= count)
    return;
  if (DIRECTION == WEIGHT_GRADIENT)
    correlate (quotient (row, volume (KERNEL)), rest (row, volume (KERNEL)), channel);
  else
    slide (thread, row, channel);
}
