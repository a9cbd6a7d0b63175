#version 460
/* One pass of a stable merge sort of positions. Each thread finds where its element belongs by a
 * binary search of the neighbouring run. */
#include "common.glsl"

layout (constant_id = 1) const bool DESCENDING = false;

layout (push_constant) uniform Parameters {
  Address x, before, after;
  uint count, length, run;
};

uint row;

uint position_at (uint j) { return run == 1u ? j : uint (LONG (before, row + j)); }
bool is_less (T a, T b) { return !is_nan (a) && (is_nan (b) || a < b); }
bool precedes (T a, T b) { return DESCENDING ? is_less (b, a) : is_less (a, b); }

void
main ()
{
  uint thread = get_thread (), j = thread % length;

  if (thread >= count)
    return;
  row = thread - j;

  uint position = position_at (j), own = j / run * run;
  bool second = (j / run & 1u) != 0u;
  uint other = second ? own - run : min (own + run, length), low = other, high = min (other + run, length);
  T value = AT (x, row + position);

  while (low < high) {
    uint middle = low + (high - low) / 2u;
    T rival = AT (x, row + position_at (middle));

    if (second ? !precedes (value, rival) : precedes (rival, value))
      low = middle + 1u;
    else
      high = middle;
  }
  LONG (after, row + (second ? other : own) + (j - own) + (low - other)) = int64_t (position);
}
