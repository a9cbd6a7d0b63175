#version 460
/* Gather and scatter over [outer, count, inner]. A scatter has the indices in sorted order, so that
 * one thread owns each element of the table and adds to it in a fixed order, with no atomics. */
#include "common.glsl"
#include "element.glsl"

const uint GATHER = 0, STORE = 1, ADD = 2;

layout (constant_id = 1) const uint MODE = GATHER;
layout (constant_id = 2) const uint DTYPE = FLOAT32;
layout (constant_id = 3) const bool WRAP = false;

/* One dispatch covers the `count` positions from `first`. */
layout (push_constant) uniform Parameters {
  Address table, indices, items, order, fault;
  uint n_threads, count, inner, operation;
  int first, length;
  int table_strides[3], index_strides[3], item_strides[3], order_strides[3];
};

ivec3 at;

#define OFFSET(strides, j) (at.x * strides[0] + (j) * strides[1] + at.z * strides[2])

int source_of (int j) { return MODE == GATHER ? j : int (LONG (order, OFFSET (order_strides, j))); }
int64_t index_of (int j) { return LONG (indices, OFFSET (index_strides, source_of (j))); }
int64_t wrapped (int64_t index) { return WRAP && index < 0l ? index + length : index; }

void
main ()
{
  uint thread = get_thread ();

  if (thread >= n_threads)
    return;
  at = ivec3 (thread / inner / count, first + int (thread / inner % count), thread % inner);

  int64_t index = wrapped (index_of (at.y));
  if (index < 0l || index >= length) {
    report_index (fault, operation, index_of (at.y), length);
    if (MODE == GATHER)
      store (items, OFFSET (item_strides, at.y), DTYPE, T (0));
    return;
  }

  int place = OFFSET (table_strides, int (index));
  if (MODE == GATHER) {
    store (items, OFFSET (item_strides, at.y), DTYPE, load (table, place, DTYPE));
    return;
  }
  if (at.y > first && wrapped (index_of (at.y - 1)) == index)
    return;

  int end = at.y + 1;
  for (int high = first + int (count); end < high;) {
    int middle = end + (high - end) / 2;

    if (wrapped (index_of (middle)) == index)
      end = middle + 1;
    else
      high = middle;
  }

  T total = MODE == ADD ? AT (table, place) : AT (items, OFFSET (item_strides, source_of (end - 1)));
  for (int j = at.y; j < end && MODE == ADD; j += 8) {
    T loaded[8];

    [[unroll]] for (int k = 0; k < 8; k++)
      loaded[k] = AT (items, OFFSET (item_strides, source_of (min (j + k, end - 1))));
    [[unroll]] for (int k = 0; k < 8; k++)
      total = j + k < end ? total + loaded[k] : total;
  }
  AT (table, place) = total;
}
