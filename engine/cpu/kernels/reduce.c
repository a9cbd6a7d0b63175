/* Reductions and scans. A long axis is cut into pieces of a fixed length, whose results are then
 * combined in order, in double precision. */
#include "cpu/kernels/vector.h"

#include <string.h>

#define ROW_PIECE 4096
#define COLUMNS 512
#define NARROW 256 /* columns of a piece that stays in the cache while it is read several times */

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
  const char *data = c->x->storage->data;

  offset += c->x->offset;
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

/* Each column adds its rows in order, in a register. */
static void
sum_columns (T *totals, const T *x, int64_t n, int64_t stride, int64_t width)
{
  int64_t i = 0;

  for (; i + 2 * LANES <= width; i += 2 * LANES) {
    Vector a = *(const Vector *) (x + i), b = *(const Vector *) (x + i + LANES);

    for (int64_t j = 1; j < n; j++) {
      a += *(const Vector *) (x + j * stride + i);
      b += *(const Vector *) (x + j * stride + i + LANES);
    }
    *(Vector *) (totals + i) = a;
    *(Vector *) (totals + i + LANES) = b;
  }
  for (; i < width; i += LANES) {
    int64_t part = MIN (LANES, width - i);
    Vector a = load_part (x + i, part);

    for (int64_t j = 1; j < n; j++)
      a += load_part (x + j * stride + i, part);
    store_part (totals + i, a, part);
  }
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
  bool is_narrow_sum =
      c->reduction == TS_REDUCE_SUM && c->x->dtype == T_DTYPE && c->inner <= NARROW;

  g_assert (n > 0 && c->inner > 0 && (c->inner > 1 || width == 1));
  if (c->inner == 1) {
    Partial result = reduce_run (c->reduction, load (c, offset, n, buffer), n);

    totals[0] = (T) result.value;
    positions[0] = result.position;
  } else if (is_narrow_sum) {
    sum_columns (totals, load (c, offset, width, buffer), n, c->inner, width);
    memset (positions, 0, width * sizeof *positions);
  }
  for (int64_t j = 0; j < n && c->inner > 1 && !is_narrow_sum; j++) {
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

#ifdef FOR_FLOAT32
/* The arg forms for rows of a few classes: LANES rows at once, each in a lane. */
static void
search_short_rows (void *data, int64_t task)
{
  const TsAxisCommand *c = ((const Job *) data)->c;
  int64_t first = task * LANES, n = MIN (LANES, c->outer - first);
  Vector columns[LANES];
  Bits position = { 0 };

  load_columns (columns, (const T *) ts_tensor_get_data (c->x) + first * c->length, n, c->length,
                c->length);

  Vector best = columns[0];
  for (int i = 1; i < c->length; i++) {
    Bits loses = c->reduction == TS_REDUCE_ARGMAX ? columns[i] <= best : columns[i] >= best;
    Bits wins = ~loses & ~find_nans (best);

    best = (Vector) choose (wins, (Bits) columns[i], (Bits) best);
    position = choose (wins, (Bits){ 0 } + i, position);
  }
  for (int64_t i = 0; i < n; i++)
    deliver (c, first + i, (Partial){ .position = position[i] });
}
#endif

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
  Job job = { c, c->inner == 1 ? ROW_PIECE : TS_CPU_COLUMN_PIECE };
  g_auto (TsCpuBuffer) partials = { 0 };

#ifdef FOR_FLOAT32
  if (c->reduction >= TS_REDUCE_ARGMAX && c->inner == 1 && c->length <= LANES
      && c->x->dtype == TS_FLOAT32) {
    ts_cpu_run (ts_ceil_div (c->outer, LANES), c->outer * c->length, search_short_rows, &job);
    return true;
  }
#endif
  job.n_pieces = ts_ceil_div (c->length, job.piece);
  job.n_bands = ts_ceil_div (c->inner, COLUMNS);

  int64_t n_partials = c->outer * job.n_pieces * c->inner;
  if (job.n_pieces > 1
      && !(job.partials =
               ts_cpu_buffer_allocate (&partials, (double) n_partials, sizeof (Partial), error)))
    return false;
  ts_cpu_run (c->outer * job.n_pieces * job.n_bands, c->outer * c->length * c->inner / 2,
              c->inner == 1 && job.n_pieces == 1 ? reduce_short_row : reduce_piece, &job);
  if (job.partials)
    ts_cpu_run (c->outer, n_partials, combine_pieces, &job);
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
  for (int64_t j = 0; j < c->length && !is_interrupted_at (j); j++, x += c->inner, out += c->inner)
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
