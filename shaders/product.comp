#version 460
/* Matrix products, and convolutions as products whose operands are read through the window.
 * A group computes a tile of the result from shared memory, and a thread 4 or 8 rows by 4 or 8
 * columns of it in registers, while the next slab of the operands is on its way. */
#include "common.glsl"
#include "window.glsl"

const uint MATRIX = 0, FORWARD = 1, INPUT_GRADIENT = 2, WEIGHT_GRADIENT = 3;

layout (constant_id = 1) const uint MODE = MATRIX;
layout (constant_id = 2) const int TILE_M = 64;
layout (constant_id = 3) const int TILE_N = 64;
layout (constant_id = 4) const int QUADS_M = 1; /* of a thread */
layout (constant_id = 5) const int QUADS_N = 1;
/* An operand is fetched four elements at a time, along k or across it, and as one vec4 if it can. */
layout (constant_id = 6) const bool A_ALONG_K = true;
layout (constant_id = 7) const bool B_ALONG_K = false;
layout (constant_id = 8) const bool A_VECTOR = false;
layout (constant_id = 9) const bool B_VECTOR = false;
layout (constant_id = 10) const bool OUT_VECTOR = false;
layout (constant_id = 11) const int DEPTH = 16;

/* Each split sums `span` of k into a result of its own. Strides are over [outer, inner, row, column]. */
layout (push_constant) uniform Parameters {
  Address a, b, bias, results;
  int m, n, k, span, n_batches, n_inner;
  int a_strides[4], b_strides[4], out_strides[3], split_stride, bias_stride;
};

const int THREADS = int (gl_WorkGroupSize.x);
const int A_QUADS = (TILE_M * DEPTH / 4 + THREADS - 1) / THREADS, B_QUADS = (TILE_N * DEPTH / 4 + THREADS - 1) / THREADS;
const int A_ROW = TILE_M / 4 + 1, B_ROW = TILE_N / 4 + 1; /* padded, to spread the banks */
const int DEEP = IN_CHANNELS / GROUPS, WIDE = OUT_CHANNELS / GROUPS;

shared T4 a_slab[DEPTH * A_ROW], b_slab[DEPTH * B_ROW];

Address a_start, b_start;
int k_end;

/* Element (i, j) of a, or (j, i) of b, where j runs over k. False in a convolution's padding. */
bool
find (bool left, int i, int j, out int offset)
{
  int pixel = 0;

  if (left && MODE == FORWARD) {
    pixel = find_input (i, quotient (j, DEEP));
    offset = pixel * IN_CHANNELS + rest (j, DEEP);
  } else if (left && MODE == INPUT_GRADIENT) {
    pixel = find_output (i, quotient (j, WIDE));
    offset = pixel * OUT_CHANNELS + rest (j, WIDE);
  } else if (left)
    offset = i * a_strides[2] + j * a_strides[3];
  else if (MODE == INPUT_GRADIENT)
    offset = (rest (j, WIDE) * volume (KERNEL) + quotient (j, WIDE)) * DEEP + i;
  else if (MODE == WEIGHT_GRADIENT) {
    pixel = find_input (j, quotient (i, DEEP));
    offset = pixel * IN_CHANNELS + rest (i, DEEP);
  } else
    offset = j * b_strides[2] + i * b_strides[3];
  return pixel >= 0 && i < (left ? m : n) && j < k_end;
}

/* Where a quad starts in its slab: across k, and along it. */
ivec2
place (bool left, int quad)
{
  int across = (left ? TILE_M : TILE_N) / 4;

  if (left ? A_ALONG_K : B_ALONG_K)
    return ivec2 (quotient (quad, DEPTH / 4), rest (quad, DEPTH / 4) * 4);
  return ivec2 (rest (quad, across) * 4, quotient (quad, across));
}

bool
is_in_slab (bool left, int quad)
{
  int quads = (left ? TILE_M : TILE_N) * DEPTH / 4;

  return quads % THREADS == 0 || quad < quads;
}

T4
fetch (bool left, int quad, ivec2 corner)
{
  ivec2 at = corner + place (left, quad), step = (left ? A_ALONG_K : B_ALONG_K) ? ivec2 (0, 1) : ivec2 (1, 0);
  T4 values = T4 (0);
  int offset;

  if (!is_in_slab (left, quad))
    return values;
  if (left ? A_VECTOR : B_VECTOR) {
    if (find (left, at.x, at.y, offset))
      values = T4 (FLOAT4 (left ? a_start : b_start, offset));
  } else
    [[unroll]] for (int i = 0; i < 4; i++)
      if (find (left, at.x + i * step.x, at.y + i * step.y, offset))
        values[i] = AT (left ? a_start : b_start, offset);
  return values;
}

#define DEPOSIT(slab, row, along_k, at, values)                                                    \
  if (along_k) {                                                                                   \
    [[unroll]] for (int e = 0; e < 4; e++)                                                         \
      slab[(at.y + e) * row + (at.x >> 2)][at.x & 3] = values[e];                                  \
  } else                                                                                           \
    slab[at.y * row + (at.x >> 2)] = values

void
write_quad (Address row, Address biases, int column, T4 values)
{
  [[unroll]] for (int i = 0; i < 4; i++)
    if (biases != 0ul && column + i < n)
      values[i] += AT (biases, column + i);
  if (OUT_VECTOR && column < n)
    FLOAT4 (row, column) = vec4 (values);
  [[unroll]] for (int i = 0; i < 4; i++)
    if (!OUT_VECTOR && column + i < n)
      AT (row, column + i) = values[i];
}

void
main ()
{
  const int ACROSS = TILE_N / 4 / QUADS_N, DOWN = TILE_M / 4 / QUADS_M;
#ifdef FOR_INT64
  const int SIZE = 8;
#else
  const int SIZE = 4;
#endif
  int thread = int (gl_LocalInvocationID.x), group = int (get_group ());
  int tiles_n = quotient (n + TILE_N - 1, TILE_N), tiles_m = quotient (m + TILE_M - 1, TILE_M);
  int column = rest (group, tiles_n) * TILE_N, row = rest (quotient (group, tiles_n), tiles_m) * TILE_M;
  int batch = rest (quotient (group, tiles_n * tiles_m), n_batches), split = quotient (group, tiles_n * tiles_m * n_batches);
  int outer = quotient (batch, n_inner), inner = rest (batch, n_inner);
  /* A run of 32 threads covers 4 rows by 8 columns of quads, so that it reads few distinct ones. */
  int x = rest (thread, 8) + rest (quotient (thread, 32), ACROSS / 8) * 8;
  int y = rest (quotient (thread, 8), 4) + quotient (thread, 4 * ACROSS) * 4;
  T4 sums[QUADS_M * 4 * QUADS_N], a_next[A_QUADS], b_next[B_QUADS];

  a_start = STEP (a, outer * a_strides[0] + inner * a_strides[1], SIZE);
  b_start = STEP (b, outer * b_strides[0] + inner * b_strides[1], SIZE);
  k_end = split * span + min (span, k - split * span);
  [[unroll]] for (int i = 0; i < QUADS_M * 4 * QUADS_N; i++)
    sums[i] = T4 (0);
  [[unroll]] for (int i = 0; i < A_QUADS; i++)
    a_next[i] = fetch (true, thread + i * THREADS, ivec2 (row, split * span));
  [[unroll]] for (int i = 0; i < B_QUADS; i++)
    b_next[i] = fetch (false, thread + i * THREADS, ivec2 (column, split * span));
  [[dont_unroll]] for (int slab = split * span; slab < k_end; slab += DEPTH) {
    [[unroll]] for (int i = 0; i < A_QUADS; i++)
      if (is_in_slab (true, thread + i * THREADS)) {
        ivec2 at = place (true, thread + i * THREADS);

        DEPOSIT (a_slab, A_ROW, A_ALONG_K, at, a_next[i]);
      }
    [[unroll]] for (int i = 0; i < B_QUADS; i++)
      if (is_in_slab (false, thread + i * THREADS)) {
        ivec2 at = place (false, thread + i * THREADS);

        DEPOSIT (b_slab, B_ROW, B_ALONG_K, at, b_next[i]);
      }
    barrier ();
    [[unroll]] for (int i = 0; i < A_QUADS; i++)
      a_next[i] = fetch (true, thread + i * THREADS, ivec2 (row, slab + DEPTH));
    [[unroll]] for (int i = 0; i < B_QUADS; i++)
      b_next[i] = fetch (false, thread + i * THREADS, ivec2 (column, slab + DEPTH));
    [[unroll]] for (int d = 0; d < DEPTH; d++)
      [[unroll]] for (int p = 0; p < QUADS_M; p++) {
        T4 left = a_slab[d * A_ROW + p * DOWN + y];

        [[unroll]] for (int q = 0; q < QUADS_N; q++) {
          T4 right = b_slab[d * B_ROW + q * ACROSS + x];

          [[unroll]] for (int i = 0; i < 4; i++)
            sums[(p * 4 + i) * QUADS_N + q] += left[i] * right;
        }
      }
    barrier ();
  }

  Address biases = bias != 0ul && split == 0 ? STEP (bias, inner * bias_stride, SIZE) : 0ul;
  int start = split * split_stride + outer * out_strides[0] + inner * out_strides[1];
  [[unroll]] for (int i = 0; i < QUADS_M * 4; i++) {
    int own = row + (i / 4 * DOWN + y) * 4 + i % 4;

    [[unroll]] for (int q = 0; q < QUADS_N; q++)
      if (own < m)
        write_quad (STEP (results, start + own * out_strides[2], SIZE), biases, column + (q * ACROSS + x) * 4, sums[i * QUADS_N + q]);
  }
}
