/* Matrix products. The work is cut by its shape into tiles of the output and, where the output is
 * small and the sums are long, into parts of the sums. A block of b is packed to stay in the
 * second-level cache, while a and the output pass by once, a few rows at a time. */
#include "cpu/kernels/panel.h"

#include <string.h>

#define BLOCK ((int64_t) (262144 / sizeof (T))) /* elements of a packed block */
#define MOST_ROWS 528
#define MOST_COLUMNS 512
#define MOST_DEPTH (BLOCK / 64)
#define SHORT_DEPTH 128 /* for a transposed `a` */
#define STRIP_ROWS 48   /* of such an `a`, packed at once */
#define SMALL_B 4096    /* elements that every thread may as well pack */
#define LONG_SUM 1024
#define ENOUGH_TASKS 4

/* Products this large in all three sizes go to oneDNN, which tunes its blocking to the machine. */
#define LIBRARY_FROM 512

typedef struct Scratch Scratch;

typedef struct {
  const TsProductCommand *c;
  int64_t m, n, k;
  int64_t rows, columns, length; /* of a task */
  int64_t n_down, n_across, n_parts;
  int64_t depth; /* of a block */
  bool is_transposed, by_library;
  const TsChain *chain;
  Scratch *scratch; /* for each worker */
  T *parts;         /* [n_parts - 1, m, n]; the first part goes to the output */
} Job;

typedef struct {
  const T *a, *b, *bias;
  T *out;
  int64_t m, n, k, out_stride;
  int64_t row; /* of the whole product */
  bool accumulate;
} Tile;

struct Scratch {
  T b[BLOCK] ALIGNED, a[SHORT_DEPTH * STRIP_ROWS] ALIGNED;
  Tile packed; /* whose b is in `b` */
};

static void
multiply_plain (const Job *job, const Tile *t, Panel *p, Scratch *scratch)
{
  const int64_t *as = job->c->a->strides + 2, height = get_tile_height (t->n);
  int64_t steps = t->k * ts_ceil_div (t->n, PANEL_WIDTH);

  if (as[0] == t->k)
    look_ahead (p->ahead, t->a + 4 * height * t->k, height * t->k, steps);
  if (t->out_stride == t->n)
    look_ahead (p->ahead, t->out + 4 * height * t->n, height * t->n, steps);
  look_ahead_of_chain (p->ahead, job->chain, t->row, height, steps);
  for (int64_t i = 0; i < t->m; i += 2 * height) {
    p->a = t->a + i * as[0];
    p->n_rows = MIN (2 * height, t->m - i);
    KERNEL (multiply_across) (p, scratch->b, t->k, t->n, t->out + i * t->out_stride, t->bias);
  }
}

/* Stepping across the rows of a transposed `a` would touch a new cache line for every product. */
static void
multiply_transposed (const Job *job, const Tile *t, Panel *p, Scratch *scratch)
{
  const int64_t *as = job->c->a->strides + 2, *bs = job->c->b->strides + 2;
  int64_t steps = t->k * ts_ceil_div (t->n, PANEL_WIDTH) * ts_ceil_div (t->m, 6);

  p->a = scratch->a;
  if (as[1] == t->m && t->k < job->k)
    look_ahead (p->ahead, t->a + t->k * t->m, t->k * t->m, steps);
  if (bs[0] == t->n && t->k < job->k)
    look_ahead (p->ahead, t->b + t->k * t->n, t->k * t->n, steps);
  for (int64_t i = 0; i < t->m; i += STRIP_ROWS) {
    p->n_rows = MIN (STRIP_ROWS, t->m - i);
    p->step = ts_ceil_div (p->n_rows, LANES) * LANES;
    KERNEL (pack) (scratch->a, STRIP_ROWS, t->a + i, as[1], 1, t->k, p->n_rows);
    KERNEL (multiply_across) (p, scratch->b, t->k, t->n, t->out + i * t->out_stride, t->bias);
  }
}

static void
multiply_block (const Job *job, const Tile *t, Scratch *scratch)
{
  const int64_t *as = job->c->a->strides + 2, *bs = job->c->b->strides + 2;
  Panel p = { .row_stride = as[0],
              .out_stride = t->out_stride,
              .run = t->k,
              .step = as[1],
              .accumulate = t->accumulate,
              .ahead = &(Ahead){ 0 } };

  if (scratch->packed.b != t->b || scratch->packed.k != t->k || scratch->packed.n != t->n)
    KERNEL (pack) (scratch->b, PANEL_WIDTH, t->b, bs[0], bs[1], t->k, t->n);
  scratch->packed = *t;
  (job->is_transposed ? multiply_transposed : multiply_plain) (job, t, &p, scratch);
}

static int64_t
count_block_columns (const Job *job)
{
  return MIN (MOST_COLUMNS, BLOCK / job->depth / PANEL_WIDTH * PANEL_WIDTH);
}

static void
multiply_tile (const Job *job, const Tile *tile, Scratch *scratch)
{
  const int64_t *as = job->c->a->strides + 2, *bs = job->c->b->strides + 2;
  int64_t columns = count_block_columns (job);

  for (int64_t j = 0; j < tile->n; j += columns)
    for (int64_t k = 0; k < tile->k && !ts_is_interrupted (); k += job->depth) {
      Tile block = { .a = tile->a + k * as[1],
                     .b = tile->b + k * bs[0] + j * bs[1],
                     .bias = tile->bias ? tile->bias + j : NULL,
                     .out = tile->out + j,
                     .m = tile->m,
                     .n = MIN (columns, tile->n - j),
                     .k = MIN (job->depth, tile->k - k),
                     .out_stride = tile->out_stride,
                     .row = tile->row,
                     .accumulate = k > 0 };

      multiply_block (job, &block, scratch);
    }
}

static bool
multiply_by_library (const Job *job, const Tile *t)
{
#ifdef FOR_FLOAT32
  for (int64_t i = 0; i < t->m && t->bias; i++)
    memcpy (t->out + i * t->out_stride, t->bias, t->n * sizeof (T));
  return ts_cpu_library_product (t->m, t->n, t->k, t->a, job->c->a->strides + 2, t->b,
                                 job->c->b->strides + 2, t->bias, t->out, t->out_stride);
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

/* Neighbouring tasks share their block of b. */
static void
run_tiles (void *data, TsCpuWorker *worker)
{
  const Job *job = data;
  const TsProductCommand *c = job->c;
  Scratch *scratch = &job->scratch[worker->index];

  scratch->packed = (Tile){ 0 };
  for (int64_t task; ts_cpu_take_task (worker, &task);) {
    int64_t row = task % job->n_down * job->rows, rest = task / job->n_down;
    int64_t column = rest % job->n_across * job->columns;
    int64_t part = rest / job->n_across % job->n_parts, batch = rest / job->n_across / job->n_parts;
    Tile tile = {
      .a = find (c->a, batch, row, part * job->length),
      .b = find (c->b, batch, part * job->length, column),
      .bias = c->bias && part == 0 ? (T *) ts_tensor_get_data (c->bias) + column : NULL,
      .out = part == 0 ? find (c->out, batch, row, column)
                       : job->parts + ((part - 1) * job->m + row) * job->n + column,
      .m = MIN (job->rows, job->m - row),
      .n = MIN (job->columns, job->n - column),
      .k = MIN (job->length, job->k - part * job->length),
      .out_stride = part == 0 ? c->out->strides[2] : job->n,
      .row = row,
    };

    if (!job->by_library || !multiply_by_library (job, &tile))
      multiply_tile (job, &tile, scratch);
    ts_chain_follow (job->chain, row, tile.m);
  }
}

static void
add_parts (void *data, int64_t row)
{
  const Job *job = data;
  T *out = find (job->c->out, 0, row, 0);

  add_runs (out, job->parts + row * job->n, job->n_parts - 1, job->m * job->n, job->n);
}

/* The size of each of the fewest nearly equal parts that are at most `most`, in whole units. */
static int64_t
share (int64_t size, int64_t most, int64_t unit)
{
  return ts_ceil_div (ts_ceil_div (size, ts_ceil_div (size, most)), unit) * unit;
}

static void
plan (Job *job, int64_t batches)
{
  const int64_t *as = job->c->a->strides + 2;

  job->by_library =
      sizeof (T) == sizeof (float) && MIN (MIN (job->m, job->n), job->k) >= LIBRARY_FROM;
  job->is_transposed = as[0] == 1 && ABS (as[1]) > LANES && job->m > 1;
  job->depth = share (job->k, job->is_transposed ? SHORT_DEPTH : MOST_DEPTH, 1);
  if (job->is_transposed && job->k >= LONG_SUM)
    job->depth = SHORT_DEPTH / 2; /* leaves room in the cache for the next block */
  job->length = job->k;
  if (job->by_library) {
    job->rows = share (job->m, 1024, 48);
    job->columns = share (job->n, job->m > 1024 ? 1024 : MIN (1024, job->n / 2), PANEL_WIDTH);
    return;
  }

  bool one_block = job->depth == job->k;

  job->rows = share (job->m, one_block ? STRIP_ROWS : MOST_ROWS, STRIP_ROWS);
  job->columns = share (job->n, count_block_columns (job), PANEL_WIDTH);

  int64_t down = batches * ts_ceil_div (job->m, job->rows);
  if (batches == 1 && !one_block && job->k >= LONG_SUM && job->m * job->n <= BLOCK) {
    job->length = ts_ceil_div (job->k, ENOUGH_TASKS);
    job->depth = share (job->length, job->depth, 1);
    return;
  }
  if (job->k * job->n <= SMALL_B && job->m >= STRIP_ROWS) {
    job->rows = down < 2 * ENOUGH_TASKS ? STRIP_ROWS / 2 : job->rows;
    return;
  }
  /* With few rows, packing is much of the work, so threads should not pack the same columns. */
  while (down * ts_ceil_div (job->n, job->columns) < 2 * ENOUGH_TASKS && job->columns > PANEL_WIDTH)
    job->columns = share (job->columns / 2, job->columns, PANEL_WIDTH);
}

bool
KERNEL (product) (const TsProductCommand *c, GError **error)
{
  Job job = { c, c->out->shape[2], c->out->shape[3], c->a->shape[3] };
  int64_t batches = c->out->shape[0] * c->out->shape[1];
  g_auto (TsCpuBuffer) parts = { 0 }, scratch = { 0 };

  plan (&job, batches);
  job.n_down = ts_ceil_div (job.m, job.rows);
  job.n_across = ts_ceil_div (job.n, job.columns);
  job.n_parts = ts_ceil_div (job.k, job.length);
  if (job.n_parts > 1
      && !(job.parts = ts_cpu_buffer_allocate (&parts, (double) ((job.n_parts - 1) * job.m * job.n),
                                               sizeof (T), error)))
    return false;

  int64_t n_tasks = batches * job.n_parts * job.n_across * job.n_down;
  int64_t cost = batches * job.m * ts_ceil_div (job.n, LANES) * job.k;

  job.scratch = ts_cpu_buffer_allocate (&scratch, ts_cpu_count_workers (n_tasks, cost),
                                        sizeof (Scratch), error);
  if (!job.scratch)
    return false;
  if (job.n_across == 1 && job.n_parts == 1)
    job.chain = ts_chain_lead ();
  ts_cpu_share (n_tasks, cost, run_tiles, &job);
  if (job.n_parts > 1)
    ts_cpu_run (job.m, job.n_parts * job.m * job.n, add_parts, &job);
  return true;
}
