#version 460
/* The running sum or product within each piece of the middle axis of [outer, length, inner].
 * `carries` holds the same scan of the pieces' totals. */
#include "common.glsl"

layout (constant_id = 1) const bool PRODUCT = false;

layout (push_constant) uniform Parameters {
  Address x, carries, results;
  uint n_threads, n_pieces, inner, length, piece;
};

void
main ()
{
  uint thread = get_thread (), own = thread / inner % n_pieces;
  uint base = thread / inner / n_pieces * length * inner + thread % inner;

  if (thread >= n_threads)
    return;

  T total = own > 0u ? AT (carries, thread - inner) : T (PRODUCT);
  for (uint j = own * piece; j < min ((own + 1u) * piece, length); j++) {
    T value = AT (x, base + j * inner);

    total = PRODUCT ? total * value : total + value;
    AT (results, base + j * inner) = total;
  }
}
