#version 460
/* A batch norm's sums down the columns of x. Each thread takes `span` rows of one column. */
#include "common.glsl"

#define MEAN 0
#define VARIANCE 1
#define GRADIENT 2 /* the sums of g, and of g (x - mean) */
layout (constant_id = 1) const int KIND = MEAN;

layout (push_constant) uniform Parameters {
  Address x, g, mean, first, second;
  uint count;
  int span, rows, columns;
};

void
main ()
{
  int thread = int (get_thread ()), part = thread / columns, column = thread % columns;
  vec2 totals = vec2 (0.0);

  if (get_thread () >= count)
    return;

  float middle = KIND == MEAN ? 0.0 : FLOAT (mean, column);
  for (int row = part * span; row < min ((part + 1) * span, rows); row++) {
    float offset = FLOAT (x, row * columns + column) - middle;

    if (KIND == GRADIENT)
      totals += FLOAT (g, row * columns + column) * vec2 (1.0, offset);
    else
      totals.x += KIND == MEAN ? offset : offset * offset;
  }
  FLOAT (first, thread) = KIND == GRADIENT ? totals.x : totals.x / float (rows);
  if (KIND == GRADIENT)
    FLOAT (second, thread) = totals.y;
}
