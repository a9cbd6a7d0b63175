/* The primitives that work along one axis. Long axes are cut on the host, which also keeps every
 * loop far below the 65,535 iterations at which lavapipe silently stops. */
#include "vulkan/gpu.h"

#define SCAN_PIECE 64
#define SCATTER_PIECE 65536 /* taken eight at a time */

static int64_t
round_up_to_power (int64_t n)
{
  return n <= 1 ? 1 : (int64_t) 1 << g_bit_storage (n - 1);
}

static TsTensor *
new_scratch (TsGpu *gpu, TsDType dtype, int64_t count, GError **error)
{
  return ts_tensor_new_on (&gpu->parent, dtype, TS_INTS (count), NULL, error);
}

static bool
reduce_pieces (TsGpu *gpu, const TsAxisCommand *c, TsTensor *x_positions, int64_t piece,
               int64_t lanes, TsTensor *values, TsTensor *positions, GError **error)
{
  int64_t n_pieces = ts_ceil_div (c->length, piece), n_results = c->outer * n_pieces * c->inner;
  TsLaunch launch = { TS_SHADER_REDUCE, c->compute,
                      TS_CONSTANTS (TS_GPU_THREADS, c->reduction, c->x->dtype, lanes,
                                    c->inner == 1),
                      .groups = ts_ceil_div (n_results * lanes, TS_GPU_THREADS),
                      .work = TS_GPU_ELEMENT_WORK * (double) (n_results * piece) };
  struct {
    uint64_t x, x_positions, values, positions;
    uint32_t n_results, n_pieces, inner, length, piece;
  } p = { ts_launch_reads (&launch, c->x),
          ts_launch_reads (&launch, x_positions),
          ts_launch_writes (&launch, values),
          ts_launch_writes (&launch, positions),
          n_results,
          n_pieces,
          c->inner,
          c->length,
          piece };

  TS_PARAMETERS (launch, p);
  return ts_gpu_launch (gpu, &launch, error);
}

static bool
reduce (TsGpu *gpu, const TsAxisCommand *c, TsTensor *x_positions, GError **error)
{
  /* Neighbouring threads read neighbouring elements, and few results get many threads each. */
  int64_t most =
      TS_GPU_THREADS / MIN (round_up_to_power (c->inner), c->outer * c->inner < 4096 ? 16 : 64);
  int64_t lanes = MIN (round_up_to_power (ts_ceil_div (c->length, 4)), most), piece = lanes * 32;
  bool arg = c->reduction >= TS_REDUCE_ARGMAX;

  if (c->length <= 2 * piece)
    return reduce_pieces (gpu, c, x_positions, c->length, lanes, arg ? NULL : c->out,
                          arg ? c->out : NULL, error);

  TsAxisCommand rest = *c;
  rest.length = ts_ceil_div (c->length, piece);

  g_autoptr (TsTensor) values =
      new_scratch (gpu, c->compute, c->outer * rest.length * c->inner, error);
  g_autoptr (TsTensor) positions =
      values && arg ? new_scratch (gpu, TS_INT64, values->shape[0], error) : NULL;
  rest.x = values;
  return values && (positions || !arg)
         && reduce_pieces (gpu, c, x_positions, piece, lanes, values, positions, error)
         && reduce (gpu, &rest, positions, error);
}

bool
ts_gpu_reduce (TsGpu *gpu, const TsAxisCommand *c, GError **error)
{
  return reduce (gpu, c, NULL, error);
}

bool
ts_gpu_scan (TsGpu *gpu, const TsAxisCommand *c, GError **error)
{
  int64_t n_pieces = ts_ceil_div (c->length, SCAN_PIECE),
          n_threads = c->outer * n_pieces * c->inner;
  g_autoptr (TsTensor) carries = NULL;

  if (n_pieces > 1) {
    TsAxisCommand totals = *c;

    totals.length = n_pieces;
    totals.x = totals.out = carries = new_scratch (gpu, c->compute, n_threads, error);
    if (!carries || !reduce_pieces (gpu, c, NULL, SCAN_PIECE, 1, carries, NULL, error)
        || !ts_gpu_scan (gpu, &totals, error))
      return false;
  }

  TsLaunch launch = { TS_SHADER_SCAN, c->compute,
                      TS_CONSTANTS (TS_GPU_THREADS, c->reduction == TS_REDUCE_PROD),
                      .groups = ts_ceil_div (n_threads, TS_GPU_THREADS),
                      .work = 2 * TS_GPU_ELEMENT_WORK * (double) ts_tensor_get_numel (c->x) };
  struct {
    uint64_t x, carries, results;
    uint32_t n_threads, n_pieces, inner, length, piece;
  } p = { ts_launch_reads (&launch, c->x),
          ts_launch_reads (&launch, carries),
          ts_launch_writes (&launch, c->out),
          n_threads,
          n_pieces,
          c->inner,
          c->length,
          SCAN_PIECE };

  TS_PARAMETERS (launch, p);
  return ts_gpu_launch (gpu, &launch, error);
}

bool
ts_gpu_sort (TsGpu *gpu, const TsAxisCommand *c, GError **error)
{
  int64_t count = c->outer * c->length;
  int passes = (int) g_bit_storage (c->length - 1);
  g_autoptr (TsTensor) spare = new_scratch (gpu, TS_INT64, count, error);

  for (int pass = 0; pass < passes && spare; pass++) {
    bool into_out = (passes - pass) % 2 == 1;
    TsLaunch launch = { TS_SHADER_SORT, c->compute,
                        TS_CONSTANTS (TS_GPU_THREADS, c->reduction == TS_REDUCE_MAX),
                        .groups = ts_ceil_div (count, TS_GPU_THREADS),
                        .work = TS_GPU_ELEMENT_WORK * (double) count * (2 * pass + 3) };
    struct {
      uint64_t x, before, after;
      uint32_t count, length, run;
    } p = { ts_launch_reads (&launch, c->x),
            ts_launch_reads (&launch, into_out ? spare : c->out),
            ts_launch_writes (&launch, into_out ? c->out : spare),
            count,
            c->length,
            1U << pass };

    TS_PARAMETERS (launch, p);
    if (!ts_gpu_launch (gpu, &launch, error))
      return false;
  }
  return spare != NULL;
}

static bool
run_index (TsGpu *gpu, const TsIndexCommand *c, TsTensor *order, int64_t first, int64_t count,
           GError **error)
{
  int64_t n_threads = c->index->shape[0] * count * c->index->shape[2];
  TsLaunch launch = { TS_SHADER_INDEX, ts_compute_type (c->table->dtype),
                      TS_CONSTANTS (TS_GPU_THREADS, order ? 1 + c->add : 0, c->table->dtype,
                                    c->wrap),
                      .groups = ts_ceil_div (n_threads, TS_GPU_THREADS),
                      .work = TS_GPU_ELEMENT_WORK * (double) n_threads * (order ? 8 : 2) };
  struct {
    uint64_t table, indices, items, order, fault;
    uint32_t n_threads, count, inner, operation, first, length, strides[4][3];
  } p = { (order ? ts_launch_writes : ts_launch_reads) (&launch, c->table),
          ts_launch_reads (&launch, c->index),
          (order ? ts_launch_reads : ts_launch_writes) (&launch, c->items),
          ts_launch_reads (&launch, order),
          0,
          n_threads,
          count,
          c->index->shape[2],
          0,
          first,
          c->table->shape[1] };
  const TsTensor *tensors[] = { c->table, c->index, c->items, order };

  for (int i = 0; i < 4 && tensors[i]; i++)
    for (int axis = 0; axis < 3; axis++)
      p.strides[i][axis] = tensors[i]->shape[axis] > 1 ? tensors[i]->strides[axis] : 0;
  p.fault = ts_gpu_get_fault (gpu, c->operation, &p.operation);
  TS_PARAMETERS (launch, p);
  return ts_gpu_launch (gpu, &launch, error);
}

bool
ts_gpu_gather (TsGpu *gpu, const TsIndexCommand *c, GError **error)
{
  return run_index (gpu, c, NULL, 0, c->index->shape[1], error);
}

bool
ts_gpu_scatter (TsGpu *gpu, const TsIndexCommand *c, GError **error)
{
  static const int swapped[] = { 0, 2, 1 };
  g_autoptr (TsScope) s = ts_scope_new (&gpu->parent);
  TsTensor *keys = ts_prim_alias (s, c->index);
  int64_t count = c->index->shape[1];

  ts_scope_set_cancellable (s, ts_interrupt_get ());
  for (int axis = 0; axis < 3; axis += 2)
    keys->shape[axis] = keys->strides[axis] == 0 ? 1 : keys->shape[axis];
  if (c->wrap)
    keys = ts_prim_map (s, ts_formula_get ("i, n -> select(i < 0, i + n, i)"), TS_INT64, TS_INT64,
                        (TsTensor *[]){ keys, ts_prim_number (s, TS_INT64, &c->table->shape[1]) });

  TsTensor *order =
      ts_prim_permute (s, ts_prim_argsort (s, ts_prim_permute (s, keys, swapped), false), swapped);
  if (!ts_scope_check (s, error))
    return false;
  for (int64_t first = 0; first < count; first += SCATTER_PIECE)
    if (!run_index (gpu, c, order, first, MIN (SCATTER_PIECE, count - first), error))
      return false;
  return true;
}

bool
ts_gpu_rows (TsGpu *gpu, const TsRowsCommand *c, GError **error)
{
  int64_t lanes = MIN (round_up_to_power (ts_ceil_div (c->length, 8)), TS_GPU_THREADS);
  TsLaunch launch = { TS_SHADER_ROWS, TS_FLOAT32, TS_CONSTANTS (TS_GPU_THREADS, c->kernel, lanes),
                      .groups = ts_ceil_div (c->rows * lanes, TS_GPU_THREADS),
                      .work = 2 * TS_GPU_ELEMENT_WORK * (double) (c->rows * c->length) };
  struct {
    uint64_t x, a, b, c, results, extra, fault;
    int64_t ignored;
    uint32_t rows, length, causal, operation, gradient_row;
    float scale;
  } p = { ts_launch_reads (&launch, c->x),
          ts_launch_reads (&launch, c->a),
          ts_launch_reads (&launch, c->b),
          ts_launch_reads (&launch, c->c),
          ts_launch_writes (&launch, c->out),
          ts_launch_writes (&launch, c->extra),
          0,
          c->ignored,
          c->rows,
          c->length,
          c->causal,
          0,
          c->gradient_row,
          c->scale };

  p.fault = ts_gpu_get_fault (gpu, c->operation, &p.operation);
  TS_PARAMETERS (launch, p);
  return ts_gpu_launch (gpu, &launch, error);
}

bool
ts_gpu_random (TsGpu *gpu, const TsRandomCommand *c, GError **error)
{
  int64_t count = ts_tensor_get_numel (c->out),
          per_group = (int64_t) TS_GPU_THREADS * (c->out->dtype == TS_INT64 ? 2 : 4);
  TsLaunch launch = { TS_SHADER_RANDOM, c->out->dtype, TS_CONSTANTS (TS_GPU_THREADS, c->normal),
                      .groups = ts_ceil_div (count, per_group),
                      .work = TS_GPU_ELEMENT_WORK * (double) count };
  struct {
    uint64_t results, seed, counter;
    uint32_t count;
  } p = { ts_launch_writes (&launch, c->out), c->random.seed, c->random.counter, count };

  TS_PARAMETERS (launch, p);
  return ts_gpu_launch (gpu, &launch, error);
}

bool
ts_gpu_add_parts (TsGpu *gpu, TsTensor *parts, TsTensor *out, GError **error)
{
  g_autoptr (TsScope) s = ts_scope_new (&gpu->parent);
  TsAxisCommand sum = { TS_REDUCE_SUM, out->dtype, 1, parts->shape[0], ts_tensor_get_numel (out),
                        parts,         out };

  ts_scope_set_cancellable (s, ts_interrupt_get ());
  if (ts_tensor_is_contiguous (out))
    return ts_gpu_reduce (gpu, &sum, error);
  ts_prim_copy (
      s, out,
      ts_prim_reshape (s, ts_prim_reduce (s, TS_REDUCE_SUM, parts, 1), ts_tensor_get_shape (out)));
  return ts_scope_check (s, error);
}
