/* Matrix products. The output is cut into tiles by its shape, and each tile is one thread's. */
#include "cpu/kernels/panel.h"

#include <string.h>

#define DEPTH 128
#define TILE_ROWS (4 * PANEL_ROWS)
#define TILE_COLUMNS 256
#define ENOUGH_TILES 4

/* Products this large in all three sizes go to oneDNN, which tunes its blocking to the processor.
 */
#define LIBRARY_FROM 512

typedef struct {
  const TsProductCommand *c;
  int64_t m, n, k, tile_rows, tile_columns, n_down, n_across;
  bool by_library;
} Job;

typedef struct {
  const T *a, *b, *bias;
  T *out;
  int64_t m, n;
} Tile;

static void
multiply_tile (const Job *job, const Tile *tile)
{
  const int64_t *as = job->c->a->strides + 2, *bs = job->c->b->strides + 2, no_tap = 0;
  int64_t rows[TILE_ROWS], out_rows[TILE_ROWS];
  T packed_a[DEPTH * TILE_ROWS] ALIGNED, packed_b[DEPTH * PANEL_WIDTH] ALIGNED;
  /* Stepping across rows of a would touch a new cache line for every product. */
  bool pack_a =
      as[0] == 1 && ABS (as[1]) > 1 && tile->m > 1 && (tile->n > PANEL_WIDTH || ABS (as[1]) > 128);
  int64_t depth = ts_ceil_div (job->k, ts_ceil_div (job->k, DEPTH));
  Panel p = { .rows = rows, .taps = &no_tap, .n_rows = tile->m, .n_taps = 1, .out_rows = out_rows };

  for (int64_t i = 0; i < tile->m; i++) {
    rows[i] = i * as[0];
    out_rows[i] = i * job->c->out->strides[2];
  }
  for (int64_t k = 0; k < job->k; k += depth) {
    p.run = MIN (depth, job->k - k);
    p.accumulate = k > 0;
    p.a = tile->a + k * as[1];
    p.step = as[1];
    if (pack_a) {
      KERNEL (pack) (packed_a, tile->m, p.a, as[1], 1, p.run, tile->m);
      p.a = packed_a;
      p.step = tile->m;
    }
    for (int64_t j = 0; j < tile->n; j += PANEL_WIDTH) {
      p.width = MIN (PANEL_WIDTH, tile->n - j);
      p.b = packed_b;
      p.b_stride = get_padded_width (p.width);
      p.out = tile->out + j;
      p.bias = tile->bias ? tile->bias + j : NULL;
      KERNEL (pack)
      (packed_b, p.b_stride, tile->b + k * bs[0] + j * bs[1], bs[0], bs[1], p.run, p.width);
      KERNEL (multiply_panel) (&p);
    }
  }
}

static bool
multiply_by_library (const Job *job, const Tile *tile)
{
#ifdef FOR_FLOAT32
  int64_t stride = job->c->out->strides[2];

  for (int64_t i = 0; i < tile->m && tile->bias; i++)
    memcpy (tile->out + i * stride, tile->bias, tile->n * sizeof (T));
  return ts_cpu_library_product (tile->m, tile->n, job->k, tile->a, job->c->a->strides + 2, tile->b,
                                 job->c->b->strides + 2, tile->bias, tile->out, stride);
#else
  return false;
#endif
}

static T *
find (const TsTensor *x, int64_t batch, int64_t row, int64_t column)
{
  return (T *) x->storage->data + x->offset + batch / x->shape[1] * x->strides[0]
         + batch % x->shape[1] * x->strides[1] + row * x->strides[2] + column * x->strides[3];
}

static void
run_tile (void *data, int64_t task)
{
  const Job *job = data;
  const TsProductCommand *c = job->c;
  int64_t column = task % job->n_across * job->tile_columns;
  int64_t row = task / job->n_across % job->n_down * job->tile_rows;
  int64_t batch = task / job->n_across / job->n_down, end = MIN (row + job->tile_rows, job->m);
  Tile tile = {
    .a = find (c->a, batch, row, 0),
    .b = find (c->b, batch, 0, column),
    .bias = c->bias ? (T *) ts_tensor_get_data (c->bias) + column : NULL,
    .out = find (c->out, batch, row, column),
    .m = end - row,
    .n = MIN (job->tile_columns, job->n - column),
  };

  if (job->by_library && multiply_by_library (job, &tile))
    return;
  for (; row < end; row += TILE_ROWS) {
    tile.a = find (c->a, batch, row, 0);
    tile.out = find (c->out, batch, row, column);
    tile.m = MIN (TILE_ROWS, end - row);
    multiply_tile (job, &tile);
  }
}

/* The size of each of `count` nearly equal parts, in whole units. */
static int64_t
share (int64_t size, int64_t count, int64_t unit)
{
  return ts_ceil_div (ts_ceil_div (size, count), unit) * unit;
}

bool
KERNEL (product) (const TsProductCommand *c, GError **error)
{
  Job job = { c, c->out->shape[2], c->out->shape[3], c->a->shape[3] };
  int64_t batches = c->out->shape[0] * c->out->shape[1];

  job.by_library = sizeof (T) == sizeof (float) && MIN (MIN (job.m, job.n), job.k) >= LIBRARY_FROM;

  int64_t down = ts_ceil_div (job.m, job.by_library ? 1024 : TILE_ROWS);
  int64_t across = ts_ceil_div (job.n, job.by_library ? 1024 : TILE_COLUMNS);
  while (batches * down * across < ENOUGH_TILES && job.n >= 2 * across * PANEL_WIDTH)
    across *= 2;
  if (batches * down * across % 2 == 1 && job.m >= 48)
    down++;
  job.tile_rows = share (job.m, down, 6);
  job.tile_columns = share (job.n, across, PANEL_WIDTH);
  job.n_down = ts_ceil_div (job.m, job.tile_rows);
  job.n_across = ts_ceil_div (job.n, job.tile_columns);
  ts_cpu_run (batches * job.n_down * job.n_across, batches * job.m * job.n / 8 * job.k, run_tile,
              &job);
  return true;
}
