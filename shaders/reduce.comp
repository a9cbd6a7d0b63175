#version 460
/* Reduces each piece of the middle axis of [outer, length, inner]. LANES threads share a result and
 * combine in a fixed tree. */
#include "common.glsl"
#include "element.glsl"

const uint SUM = 0, PROD = 1, MAX = 2, MIN = 3, ARGMAX = 4, ARGMIN = 5;

layout (constant_id = 1) const uint REDUCTION = SUM;
layout (constant_id = 2) const uint DTYPE = FLOAT32;
layout (constant_id = 3) const uint LANES = 1;
layout (constant_id = 4) const bool ALONG_ROWS = false; /* inner is 1, so lanes are neighbours */

/* Positions are read from an earlier pass, and the outputs written, where the address is not 0. */
layout (push_constant) uniform Parameters {
  Address x, x_positions, values, positions;
  uint n_results, n_pieces, inner;
  int length, piece;
};

const int NOWHERE = 0x7fffffff;

shared T shared_values[gl_WorkGroupSize.x];
shared int shared_positions[gl_WorkGroupSize.x];

T total = T (REDUCTION == PROD);
int position = NOWHERE;

void
combine (T value, int at)
{
  if (REDUCTION <= PROD) {
    total = REDUCTION == SUM ? total + value : total * value;
    return;
  }

  bool tie = is_nan (value) ? is_nan (total) : value == total;
  bool better = !is_nan (total) && (is_nan (value) || (REDUCTION == MAX || REDUCTION == ARGMAX ? value > total : value < total));

  if (at != NOWHERE && (position == NOWHERE || (tie ? at < position : better))) {
    total = value;
    position = at;
  }
}

void
main ()
{
  const uint RESULTS = gl_WorkGroupSize.x / LANES, APART = ALONG_ROWS ? 1u : RESULTS;
  uint thread = gl_LocalInvocationID.x, lane = ALONG_ROWS ? thread % LANES : thread / RESULTS;
  uint result = get_group () * RESULTS + (ALONG_ROWS ? thread / LANES : thread % RESULTS);
  int begin = int (result / inner % n_pieces) * piece;
  int base = int (result / inner / n_pieces) * length * int (inner) + int (result % inner);
  int count = result < n_results ? min (piece, length - begin) : 0;

  /* Four loads are in flight at a time. */
  for (int j = int (lane); j < count; j += 4 * int (LANES)) {
    T loaded[4];

    [[unroll]] for (int k = 0; k < 4; k++)
      loaded[k] = load (x, base + (begin + min (j + k * int (LANES), count - 1)) * int (inner), DTYPE);
    [[unroll]] for (int k = 0; k < 4; k++) {
      int at = begin + j + k * int (LANES);

      if (at - begin < count)
        combine (loaded[k], REDUCTION >= ARGMAX && x_positions != 0ul ? int (LONG (x_positions, base + at * int (inner))) : at);
    }
  }
  [[unroll]] for (uint level = 1u; level <= 8u; level++) {
    uint distance = LANES >> level;

    if (distance == 0u)
      continue;
    if (lane >= distance && lane < 2u * distance) {
      shared_values[thread] = total;
      shared_positions[thread] = position;
    }
    barrier ();
    if (lane < distance)
      combine (shared_values[thread + distance * APART], shared_positions[thread + distance * APART]);
  }
  if (lane == 0u && result < n_results && values != 0ul)
    AT (values, result) = total;
  if (lane == 0u && result < n_results && positions != 0ul)
    LONG (positions, result) = int64_t (position);
}
