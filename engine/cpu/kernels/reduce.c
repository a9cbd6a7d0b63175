/* Reductions and scans. A long axis is cut into pieces of a fixed length, whose results are then
 * combined in order, in double precision. */
#include "cpu/kernels/variant.h"

#define ROW_PIECE 4096
#define COLUMN_PIECE 256
#define COLUMNS 512

typedef struct {
  Wide value;
  int64_t position;
} Partial;

typedef struct {
  const TsAxisCommand *c;
  int64_t piece, n_pieces, n_bands;
  Partial *partials; /* [outer, piece, inner]; NULL if there is one piece */
} Job;

INLINE bool
beats (TsReduction reduction, Wide x, Wide best)
{
  bool larger = reduction == TS_REDUCE_MAX || reduction == TS_REDUCE_ARGMAX;

  return (larger ? x > best : x < best) || (is_nan ((T) x) && !is_nan ((T) best));
}

static const T *
load (const TsAxisCommand *c, int64_t offset, int64_t n, T *buffer)
{
  const char *data = ts_tensor_get_data (c->x);

  if (c->x->dtype == T_DTYPE)
    return (const T *) data + offset;
  ts_dtype_convert (buffer, T_DTYPE, 1, data + offset * ts_dtype_get_size (c->x->dtype),
                    c->x->dtype, 1, n);
  return buffer;
}

static Partial
reduce_run (TsReduction reduction, const T *x, int64_t n)
{
  T total = reduction == TS_REDUCE_SUM ? 0 : reduction == TS_REDUCE_PROD ? 1 : x[0];
  int any_nan = 0;

  if (reduction == TS_REDUCE_SUM) {
#pragma omp simd reduction(+ : total)
    for (int64_t i = 0; i < n; i++)
      total += x[i];
  } else if (reduction == TS_REDUCE_PROD) {
    for (int64_t i = 0; i < n; i++)
      total *= x[i];
  } else if (reduction == TS_REDUCE_MAX || reduction == TS_REDUCE_ARGMAX) {
#pragma omp simd reduction(max : total) reduction(| : any_nan)
    for (int64_t i = 0; i < n; i++) {
      total = x[i] > total ? x[i] : total;
      any_nan |= is_nan (x[i]);
    }
  } else {
#pragma omp simd reduction(min : total) reduction(| : any_nan)
    for (int64_t i = 0; i < n; i++) {
      total = x[i] < total ? x[i] : total;
      any_nan |= is_nan (x[i]);
    }
  }
  for (int64_t i = 0; i < n && (any_nan || reduction >= TS_REDUCE_ARGMAX); i++)
    if (any_nan ? is_nan (x[i]) : x[i] == total)
      return (Partial){ x[i], i };
  return (Partial){ total, 0 };
}

static void
deliver (const TsAxisCommand *c, int64_t at, Partial result)
{
  if (c->reduction >= TS_REDUCE_ARGMAX)
    ((int64_t *) c->out->storage->data)[at] = result.position;
  else
    ((T *) c->out->storage->data)[at] = (T) result.value;
}

static void
reduce_piece (void *data, int64_t task)
{
  const Job *job = data;
  const TsAxisCommand *c = job->c;
  int64_t column = task % job->n_bands * COLUMNS, piece = task / job->n_bands % job->n_pieces;
  int64_t outer = task / job->n_bands / job->n_pieces, first = piece * job->piece;
  int64_t n = MIN (job->piece, c->length - first), width = MIN (COLUMNS, c->inner - column);
  int64_t offset = (outer * c->length + first) * c->inner + column, positions[COLUMNS];
  T buffer[ROW_PIECE] ALIGNED, totals[COLUMNS] ALIGNED;

  g_assert (n > 0 && c->inner > 0 && (c->inner > 1 || width == 1));
  if (c->inner == 1) {
    Partial result = reduce_run (c->reduction, load (c, offset, n, buffer), n);

    totals[0] = (T) result.value;
    positions[0] = result.position;
  }
  for (int64_t j = 0; j < n && c->inner > 1; j++) {
    const T *x = load (c, offset + j * c->inner, width, buffer);

    if (j == 0)
      EACH (i, width) {
        totals[i] = x[i];
        positions[i] = 0;
      }
    else if (c->reduction == TS_REDUCE_SUM)
      EACH (i, width)
        totals[i] += x[i];
    else if (c->reduction == TS_REDUCE_PROD)
      EACH (i, width)
        totals[i] *= x[i];
    else
      for (int64_t i = 0; i < width; i++)
        if (beats (c->reduction, x[i], totals[i])) {
          totals[i] = x[i];
          positions[i] = j;
        }
  }
  for (int64_t i = 0; i < width; i++) {
    Partial result = { totals[i], first + positions[i] };
    int64_t at = (outer * job->n_pieces + piece) * c->inner + column + i;

    if (job->partials)
      job->partials[at] = result;
    else
      deliver (c, at, result);
  }
}

static void
reduce_short_row (void *data, int64_t row)
{
  const TsAxisCommand *c = ((const Job *) data)->c;
  T buffer[ROW_PIECE] ALIGNED;

  deliver (c, row,
           reduce_run (c->reduction, load (c, row * c->length, c->length, buffer), c->length));
}

static void
combine_pieces (void *data, int64_t outer)
{
  const Job *job = data;
  const TsAxisCommand *c = job->c;
  Partial *totals = job->partials + outer * job->n_pieces * c->inner;

  for (int64_t piece = 1; piece < job->n_pieces; piece++)
    for (int64_t i = 0; i < c->inner; i++) {
      Partial next = totals[piece * c->inner + i];

      if (c->reduction == TS_REDUCE_SUM)
        totals[i].value += next.value;
      else if (c->reduction == TS_REDUCE_PROD)
        totals[i].value *= next.value;
      else if (beats (c->reduction, next.value, totals[i].value))
        totals[i] = next;
    }
  for (int64_t i = 0; i < c->inner; i++)
    deliver (c, outer * c->inner + i, totals[i]);
}

bool
KERNEL (reduce) (const TsAxisCommand *c, GError **error)
{
  Job job = { c, c->inner == 1 ? ROW_PIECE : COLUMN_PIECE };

  job.n_pieces = ts_ceil_div (c->length, job.piece);
  job.n_bands = ts_ceil_div (c->inner, COLUMNS);

  int64_t n_partials = c->outer * job.n_pieces * c->inner;
  if (job.n_pieces > 1 && !(job.partials = ts_cpu_allocate (n_partials * sizeof (Partial), error)))
    return false;
  ts_cpu_run (c->outer * job.n_pieces * job.n_bands, c->outer * c->length * c->inner / 2,
              c->inner == 1 && job.n_pieces == 1 ? reduce_short_row : reduce_piece, &job);
  if (job.partials)
    ts_cpu_run (c->outer, n_partials, combine_pieces, &job);
  ts_cpu_free (job.partials, n_partials * sizeof (Partial));
  return true;
}

static void
scan_band (void *data, int64_t task)
{
  const TsAxisCommand *c = data;
  int64_t n_bands = ts_ceil_div (c->inner, COLUMNS), column = task % n_bands * COLUMNS;
  int64_t offset = task / n_bands * c->length * c->inner + column;
  int64_t width = MIN (COLUMNS, c->inner - column);
  const T *x = (const T *) ts_tensor_get_data (c->x) + offset;
  T *out = (T *) ts_tensor_get_data (c->out) + offset;
  bool sum = c->reduction == TS_REDUCE_SUM;
  Wide totals[COLUMNS];

  for (int64_t i = 0; i < width; i++)
    totals[i] = sum ? 0 : 1;
  for (int64_t j = 0; j < c->length; j++, x += c->inner, out += c->inner)
    for (int64_t i = 0; i < width; i++) {
      totals[i] = sum ? totals[i] + x[i] : totals[i] * x[i];
      out[i] = (T) totals[i];
    }
}

bool
KERNEL (scan) (const TsAxisCommand *c, GError **error)
{
  ts_cpu_run (c->outer * ts_ceil_div (c->inner, COLUMNS), c->outer * c->length * c->inner,
              scan_band, (void *) c);
  return true;
}
