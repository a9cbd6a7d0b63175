#version 460
/* The row kernels of TsRowKernel. LANES threads share a row. */
#include "common.glsl"

const uint SOFTMAX = 0, SOFTMAX_GRADIENT = 1, LOG_SOFTMAX = 2, LOG_SOFTMAX_GRADIENT = 3, NORM = 4,
           NORM_GRADIENT = 5, CROSS_ENTROPY = 6, CROSS_ENTROPY_GRADIENT = 7;

layout (constant_id = 1) const uint KERNEL = SOFTMAX;
layout (constant_id = 2) const uint LANES = 32;

layout (push_constant) uniform Parameters {
  Address x, a, b, c, results, extra, fault;
  int64_t ignored;
  uint rows, length, causal, operation;
  int gradient_row;
  float scale;
};

shared float partials[gl_WorkGroupSize.x];

uint lane, row, start, n;

#define EACH(count) for (uint i = lane, at = start + lane; i < (count); i += LANES, at += LANES)

/* Every thread of the row adds the same numbers in the same order. */
float
combine (float value, bool largest)
{
  uint first = gl_LocalInvocationID.x - lane;

  [[unroll]] for (uint level = 0u; level < 2u; level++) {
    uint count = level == 0u ? max (LANES / 16u, 1u) : min (LANES, 16u);

    if (count == 1u)
      continue;
    partials[gl_LocalInvocationID.x] = value;
    barrier ();
    [[unroll]] for (uint k = 0u; k < count; k++) {
      float other = partials[first + (level == 0u ? lane % 16u + 16u * k : k)];

      value = k == 0u ? other : largest ? max (value, other) : value + other;
    }
    barrier ();
  }
  return value;
}

/* The largest of the scaled row, and the sum of exp of the row less that. NaN reaches the sum. */
vec2
find_total (uint count, float factor)
{
  float largest = -INF, total = 0.0;

  EACH (count)
    largest = max (largest, FLOAT (x, at) * factor);
  largest = combine (largest, true);
  EACH (count) {
    precise float difference = FLOAT (x, at) * factor - largest;

    total += is_nan (difference) ? NAN : exp (difference);
  }
  return vec2 (largest, combine (total, false));
}

float log_of (float total) { return is_nan (total) ? total : log (total); }

void
softmax ()
{
  uint kept = causal != 0u ? min (row % causal + 1u, n) : n;
  vec2 total = find_total (kept, scale);

  EACH (n)
    FLOAT (results, at) = i < kept ? exp (FLOAT (x, at) * scale - total.x) / total.y : 0.0;
}

void
softmax_gradient (bool logarithm)
{
  float total = 0.0;

  EACH (n)
    total += logarithm ? FLOAT (a, at) : FLOAT (a, at) * FLOAT (x, at);
  total = combine (total, false);
  EACH (n) {
    float y = FLOAT (x, at), g = FLOAT (a, at);

    FLOAT (results, at) = logarithm ? g - (is_nan (y) ? y : exp (y)) * total : scale * y * (g - total);
  }
}

void
log_softmax ()
{
  vec2 total = find_total (n, 1.0);

  EACH (n) {
    precise float y = FLOAT (x, at) - total.x - log_of (total.y);

    FLOAT (results, at) = y;
  }
}

/* Mesa 26's lavapipe loads from an address that all threads share even in a branch that none takes,
 * so an absent operand reads x in place of address 0. */
float
read_optional (Address operand, uint i, float otherwise)
{
  float value = FLOAT (operand != 0ul ? operand : x, i);

  return operand != 0ul ? value : otherwise;
}

float weight_of (uint i) { return read_optional (a, i, 1.0); }

void
norm ()
{
  float mean = 0.0, variance = 0.0;

  EACH (n)
    mean += FLOAT (x, at);
  mean = combine (mean, false) / float (length);
  EACH (n)
    variance += (FLOAT (x, at) - mean) * (FLOAT (x, at) - mean);

  float factor = inversesqrt (combine (variance, false) / float (length) + scale);
  EACH (n)
    FLOAT (results, at) = (FLOAT (x, at) - mean) * factor * weight_of (i) + read_optional (b, i, 0.0);
  if (lane == 0u && n > 0u) {
    FLOAT (extra, 2u * row) = mean;
    FLOAT (extra, 2u * row + 1u) = factor;
  }
}

void
norm_gradient ()
{
  float mean = FLOAT (c, 2u * row), factor = FLOAT (c, 2u * row + 1u), total = 0.0, product = 0.0;

  EACH (n) {
    float g = FLOAT (b, at) * weight_of (i);

    total += g;
    product += g * (FLOAT (x, at) - mean) * factor;
  }
  total = combine (total, false) / float (length);
  product = combine (product, false) / float (length);
  EACH (n) {
    float unit = (FLOAT (x, at) - mean) * factor, g = FLOAT (b, at);

    FLOAT (results, at) = factor * (g * weight_of (i) - total - unit * product);
    if (extra != 0ul)
      FLOAT (extra, at) = g * unit;
  }
}

void
cross_entropy ()
{
  vec2 total = find_total (n, 1.0);
  int64_t label = LONG (a, row);
  bool counted = label != ignored, valid = label >= 0l && label < int64_t (length);

  if (lane != 0u || n == 0u)
    return;
  if (counted && !valid)
    report_index (fault, operation, label, int (length));

  precise float loss = counted && valid ? log_of (total.y) - (FLOAT (x, start + uint (label)) - total.x) : 0.0;
  FLOAT (results, 2u * row) = loss;
  FLOAT (results, 2u * row + 1u) = float (counted);
  FLOAT (extra, row) = total.x + log_of (total.y);
}

void
cross_entropy_gradient ()
{
  int64_t label = LONG (a, row);
  float g = FLOAT (b, int (row) * gradient_row), log_total = FLOAT (c, row);

  EACH (n) {
    float p = is_nan (log_total) ? NAN : exp (FLOAT (x, at) - log_total);

    FLOAT (results, at) = label == ignored ? 0.0 : g * (p - float (int64_t (i) == label));
  }
}

void
main ()
{
  /* Threads past the last row take an empty one, since all must reach the barriers. */
  lane = get_thread () % LANES;
  row = get_group () * (gl_WorkGroupSize.x / LANES) + gl_LocalInvocationID.x / LANES;
  n = row < rows ? length : 0u;
  row = min (row, rows - 1u);
  start = row * length;
  switch (KERNEL) {
  case SOFTMAX: softmax (); break;
  case SOFTMAX_GRADIENT: softmax_gradient (false); break;
  case LOG_SOFTMAX: log_softmax (); break;
  case LOG_SOFTMAX_GRADIENT: softmax_gradient (true); break;
  case NORM: norm (); break;
  case NORM_GRADIENT: norm_gradient (); break;
  case CROSS_ENTROPY: cross_entropy (); break;
  default: cross_entropy_gradient ();
  }
}
