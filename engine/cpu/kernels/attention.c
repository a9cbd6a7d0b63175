/* Attention and its gradient, for a block of queries at a time, so that the weights never leave the
 * cache. They are kept as [key, query]: a softmax then runs down the lanes of vectors, and a causal
 * mask cuts off whole rows. The gradient computes them again. */
#include "cpu/kernels/maths.h"
#include "cpu/kernels/panel.h"

#define QUERIES (2 * LANES)
#define SHORT_HEAD 256 /* rows; with more, waiting for memory is little of the work */

typedef struct {
  const TsAttentionCommand *c;
  int64_t n_queries, n_keys, width, value_width;
  int64_t n_blocks, blocks_per_task;
  int64_t sizes[3]; /* of a worker's weights, of its packed matrix and of its packed block */
  float *scratch;
} Job;

typedef struct {
  float *data;
  int64_t row_stride, column_stride;
} Matrix;

typedef struct {
  Matrix q, k, v, out, gradients[3];
  float *weights, *slopes; /* [key, QUERIES] */
  float *whole;            /* v packed, or k for the gradient */
  float *block;
  Ahead ahead;
} Head;

static Matrix
find_matrix (const TsTensor *x, int64_t head)
{
  if (!x)
    return (Matrix){ 0 };
  return (Matrix){ (float *) ts_tensor_get_data (x) + head / x->shape[1] * x->strides[0]
                       + head % x->shape[1] * x->strides[1],
                   x->strides[2], 1 };
}

static Matrix
from_row (Matrix m, int64_t row)
{
  m.data += row * m.row_stride;
  return m;
}

static Matrix
flip (Matrix m)
{
  return (Matrix){ m.data, m.column_stride, m.row_stride };
}

static void
pack (float *to, Matrix b, int64_t depth, int64_t width)
{
  KERNEL (pack)
  (to, PANEL_WIDTH, b.data, b.row_stride, b.column_stride, depth, width);
}

/* out [m, n] = a [m, k] times the first k of the `depth` rows that were packed. */
static void
multiply (Head *h, Matrix out, Matrix a, const float *packed, int64_t depth, int64_t m, int64_t n,
          int64_t k, bool accumulate)
{
  Panel p = { .a = a.data,
              .row_stride = a.row_stride,
              .out_stride = out.row_stride,
              .n_rows = m,
              .run = k,
              .step = a.column_stride,
              .accumulate = accumulate,
              .ahead = &h->ahead };

  KERNEL (multiply_across) (&p, packed, depth, n, out.data, NULL);
}

/* to [n_keys, n] = keys [n_keys, width] times the transpose of queries [n, width]. */
static void
score (Head *h, float *to, Matrix keys, Matrix queries, int64_t n_keys, int64_t n, int64_t width)
{
  if (n < QUERIES)
    memset (to, 0, n_keys * QUERIES * sizeof (float));
  pack (h->block, flip (queries), width, n);
  multiply (h, (Matrix){ to, QUERIES, 1 }, keys, h->block, width, n_keys, n, width, false);
}

/* Query i sees the keys up to `diagonal` + i. NaN skips the maximum, and spreads through the sum.
 */
static void
softmax (float (*x)[QUERIES], int64_t n_keys, float scale, int64_t diagonal)
{
  float largest[QUERIES] ALIGNED, total[QUERIES] ALIGNED = { 0 };

  EACH (i, QUERIES)
    largest[i] = -INFINITY;
  for (int64_t key = 0; key < n_keys; key++) {
    int32_t first = (int32_t) MAX (key - diagonal, 0);

    EACH (i, QUERIES) {
      float value = x[key][i] * scale;

      x[key][i] = value = (int32_t) i < first ? -INFINITY : value;
      largest[i] = value > largest[i] ? value : largest[i];
    }
  }
  for (int64_t key = 0; key < n_keys; key++)
    EACH (i, QUERIES)
      total[i] += x[key][i] = fast_weight (x[key][i] - largest[i]);
  EACH (i, QUERIES)
    total[i] = 1 / total[i];
  for (int64_t key = 0; key < n_keys; key++)
    EACH (i, QUERIES)
      x[key][i] *= total[i];
}

static void
softmax_gradient (float (*g)[QUERIES], float (*y)[QUERIES], int64_t n_keys, float scale)
{
  float dot[QUERIES] ALIGNED = { 0 };

  for (int64_t key = 0; key < n_keys; key++)
    EACH (i, QUERIES)
      dot[i] += y[key][i] * g[key][i];
  for (int64_t key = 0; key < n_keys; key++)
    EACH (i, QUERIES)
      g[key][i] = scale * y[key][i] * (g[key][i] - dot[i]);
}

/* Blocks run from the last, which sees the most keys, so that the others only add to its sums. */
static void
run_block (const Job *job, Head *h, int64_t block)
{
  const TsAttentionCommand *c = job->c;
  int64_t first = block * QUERIES, n = MIN (QUERIES, job->n_queries - first);
  int64_t seen = c->causal ? MIN (first + n, job->n_keys) : job->n_keys;
  Matrix weights = { h->weights, QUERIES, 1 }, slopes = { h->slopes, QUERIES, 1 };
  Matrix q = from_row (h->q, first), out = from_row (h->out, first);
  bool adds = block < job->n_blocks - 1;

  score (h, h->weights, h->k, q, seen, n, job->width);
  softmax ((void *) h->weights, seen, c->scale, c->causal ? first : seen);
  if (!c->gradients[0]) {
    multiply (h, out, flip (weights), h->whole, job->n_keys, n, job->value_width, seen, false);
    return;
  }
  score (h, h->slopes, h->v, out, seen, n, job->value_width);
  softmax_gradient ((void *) h->slopes, (void *) h->weights, seen, c->scale);
  multiply (h, from_row (h->gradients[0], first), flip (slopes), h->whole, job->n_keys, n,
            job->width, seen, false);
  pack (h->block, q, n, job->width);
  multiply (h, h->gradients[1], slopes, h->block, n, seen, job->width, n, adds);
  pack (h->block, out, n, job->value_width);
  multiply (h, h->gradients[2], weights, h->block, n, seen, job->value_width, n, adds);
  for (int64_t key = seen; key < job->n_keys && !adds; key++) {
    memset (from_row (h->gradients[1], key).data, 0, job->width * sizeof (float));
    memset (from_row (h->gradients[2], key).data, 0, job->value_width * sizeof (float));
  }
}

static int64_t
count_scratch (const Job *job)
{
  return 2 * job->sizes[0] + job->sizes[1] + job->sizes[2];
}

static void
look_at_head (Ahead *ahead, const TsAttentionCommand *c, int64_t head)
{
  const TsTensor *all[] = { c->k,           c->v, c->q, c->out, c->gradients[0], c->gradients[1],
                            c->gradients[2] };

  ahead->count = ahead->turn = 0;
  for (size_t i = 0; i < G_N_ELEMENTS (all) && all[i] && all[i]->shape[2] <= SHORT_HEAD; i++)
    look_down (ahead, find_matrix (all[i], head).data, all[i]->shape[2], all[i]->shape[3],
               all[i]->strides[2]);
}

static void
run_heads (void *data, TsCpuWorker *worker)
{
  const Job *job = data;
  const TsAttentionCommand *c = job->c;
  int64_t tasks_per_head = ts_ceil_div (job->n_blocks, job->blocks_per_task);
  Head h = { .weights = job->scratch + worker->index * count_scratch (job) };

  h.slopes = h.weights + job->sizes[0];
  h.whole = h.slopes + job->sizes[0];
  h.block = h.whole + job->sizes[1];
  for (int64_t task; ts_cpu_take_task (worker, &task);) {
    int64_t head = task / tasks_per_head, first = task % tasks_per_head * job->blocks_per_task;

    h.q = find_matrix (c->q, head);
    h.k = find_matrix (c->k, head);
    h.v = find_matrix (c->v, head);
    h.out = find_matrix (c->out, head);
    for (int i = 0; i < 3; i++)
      h.gradients[i] = find_matrix (c->gradients[i], head);
    look_at_head (&h.ahead, c, head + 1);
    if (c->gradients[0])
      pack (h.whole, h.k, job->n_keys, job->width);
    else
      pack (h.whole, h.v, job->n_keys, job->value_width);
    for (int64_t block = MIN (first + job->blocks_per_task, job->n_blocks);
         block-- > first && !ts_is_interrupted ();)
      run_block (job, &h, block);
  }
}

bool
KERNEL (attend) (const TsAttentionCommand *c, GError **error)
{
  Job job = { c, c->q->shape[2], c->k->shape[2], c->q->shape[3], c->v->shape[3] };
  int64_t heads = c->q->shape[0] * c->q->shape[1];
  int64_t padded = ts_ceil_div (MAX (job.width, job.value_width), PANEL_WIDTH) * PANEL_WIDTH;
  g_auto (TsCpuBuffer) scratch = { 0 };

  job.n_blocks = ts_ceil_div (job.n_queries, QUERIES);
  job.blocks_per_task = c->gradients[0] ? job.n_blocks : 8;

  int64_t tasks = heads * ts_ceil_div (job.n_blocks, job.blocks_per_task);
  int64_t cost =
      (int64_t) MIN (4.0 * (double) heads * (double) job.n_queries * (double) job.n_keys, 0x1p60);
  int workers = ts_cpu_count_workers (tasks, cost);

  /* Keys that are broadcast can be more than any memory holds, so sizes are checked as doubles. */
  job.scratch = ts_cpu_buffer_allocate (
      &scratch,
      workers * ((double) job.n_keys * (double) (2 * QUERIES + padded) + (double) padded * QUERIES),
      sizeof (float), error);
  if (!job.scratch)
    return false;
  job.sizes[0] = job.n_keys * QUERIES;
  job.sizes[1] = job.n_keys * padded;
  job.sizes[2] = padded * QUERIES;
  ts_cpu_share (tasks, cost, run_heads, &job);
  return true;
}
