#include "array/compare.h"
#include "array/pass.h"

#include <math.h>

typedef enum { PAIR_NONE, PAIR_CLOSE, PAIR_APART, PAIR_NON_FINITE } Severity;

typedef struct {
  int64_t finite, mismatched, non_finite;
  double max_abs, max_rel;
  long double sum_abs, dot, norm_a, norm_b;
  Severity worst;
  double worst_abs;
  int64_t worst_at;
} Totals;

typedef struct {
  const TsArray *a, *b, *difference;
  TsTolerance tolerance;
  TsDType gap_dtype, limit_dtype; /* in which NumPy would work out |a - b| and the tolerance */
  Totals totals;
} Job;

static TsDType
get_working_dtype (TsDType dtype)
{
  if (dtype == TS_FLOAT32 || dtype == TS_COMPLEX64)
    return TS_FLOAT32;
  return dtype == TS_FLOAT16 ? TS_FLOAT16 : TS_FLOAT64;
}

static double
round_to (TsDType dtype, double x)
{
  double stored;

  ts_dtype_convert (&stored, dtype, 1, &x, TS_FLOAT64, 1, 1);
  ts_dtype_convert (&x, TS_FLOAT64, 1, &stored, dtype, 1, 1);
  return x;
}

static bool
is_close (const Job *job, double gap, double size)
{
  TsTolerance t = job->tolerance;
  TsDType dtype = job->limit_dtype;
  double limit = t.atol + t.rtol * size;
  double border = dtype == TS_FLOAT16 ? 4e-3 * limit + 1e-7 : 1e-6 * limit;

  if (gap == 0 || dtype == TS_FLOAT64 || fabs (gap - limit) > border)
    return gap <= limit;

  /* On the border, the answer depends on how NumPy rounds. */
  limit = round_to (dtype, t.atol + round_to (dtype, t.rtol * size));
  return round_to (job->gap_dtype, gap) <= limit;
}

static inline void
note_pair (Totals *totals, Severity severity, double gap, int64_t position)
{
  if (severity > totals->worst || (severity == totals->worst && gap > totals->worst_abs)) {
    totals->worst = severity;
    totals->worst_abs = gap;
    totals->worst_at = position;
  }
}

static void
read_batch (const TsArray *array, int64_t start, int64_t count, double *real, double *imaginary)
{
  ts_array_read_flat (array, start, count, TS_PART_REAL, real);
  if (ts_dtype_is_complex (array->dtype))
    ts_array_read_flat (array, start, count, TS_PART_IMAGINARY, imaginary);
  else
    memset (imaginary, 0, count * sizeof *imaginary);
}

/* In long doubles, whose range holds the square of any double. */
static void
add_products (Totals *totals, const double *a, const double *b, int64_t count)
{
  long double dot = 0, norm_a = 0, norm_b = 0;

  for (int64_t i = 0; i < count; i++) {
    dot += (long double) a[i] * b[i];
    norm_a += (long double) a[i] * a[i];
    norm_b += (long double) b[i] * b[i];
  }
  totals->dot += dot;
  totals->norm_a += norm_a;
  totals->norm_b += norm_b;
}

static const GPtrArray *
get_words (const TsArray *array, int64_t position)
{
  return ts_array_get_words (array, ts_array_find_column (array, position));
}

static void
compare_numbers (void *state, int64_t start, int64_t count, const void *data)
{
  const Job *job = data;
  Totals t = *(Totals *) state;
  double a[TS_PASS_BATCH], ai[TS_PASS_BATCH], b[TS_PASS_BATCH], bi[TS_PASS_BATCH];
  bool is_complex = ts_dtype_is_complex (job->difference->dtype);
  bool integers = ts_dtype_is_integer (job->a->dtype) && ts_dtype_is_integer (job->b->dtype);
  bool have_words = ts_arrays_have_words (job->a, job->b);
  double sum_abs = 0, gap;

  read_batch (job->a, start, count, a, ai);
  read_batch (job->b, start, count, b, bi);
  for (int64_t i = 0; i < count; i++) {
    if (!isfinite (a[i]) || !isfinite (b[i]) || !isfinite (ai[i]) || !isfinite (bi[i])) {
      bool same = (a[i] == b[i] && ai[i] == bi[i])
                  || ((isnan (a[i]) || isnan (ai[i])) && (isnan (b[i]) || isnan (bi[i])));

      t.mismatched += !same;
      t.non_finite += !same;
      note_pair (&t, same ? PAIR_CLOSE : PAIR_NON_FINITE, 0, start + i);
      a[i] = ai[i] = b[i] = bi[i] = 0;
      continue;
    }

    /* No tolerance makes two words alike, and their codes belong in no figure. */
    if (have_words
        && ts_subtract_words (get_words (job->a, start + i), a[i], get_words (job->b, start + i),
                              b[i], &gap)) {
      t.mismatched += gap > 0;
      note_pair (&t, gap > 0 ? PAIR_APART : PAIR_CLOSE, gap, start + i);
      a[i] = b[i] = 0;
      continue;
    }

    gap = is_complex ? hypot (a[i] - b[i], ai[i] - bi[i]) : fabs (a[i] - b[i]);
    double size = is_complex ? hypot (b[i], bi[i]) : fabs (b[i]);
    bool close = is_close (job, gap, size);

    if (integers && size >= 0x1p53) {
      ts_array_read_flat (job->difference, start + i, 1, TS_PART_REAL, &gap);
      gap = fabs (gap);
    }
    t.finite++;
    t.mismatched += !close;
    t.max_abs = MAX (t.max_abs, gap);
    if (size > 0 && gap > t.max_rel * size)
      t.max_rel = gap / size;
    sum_abs += gap;
    note_pair (&t, close ? PAIR_CLOSE : PAIR_APART, gap, start + i);
  }
  t.sum_abs += sum_abs;
  add_products (&t, a, b, count);
  if (is_complex)
    add_products (&t, ai, bi, count);
  *(Totals *) state = t;
}

static void
compare_texts (void *state, int64_t start, int64_t count, const void *data)
{
  const Job *job = data;
  Totals *totals = state;
  g_autoptr (GString) a = g_string_new (NULL);
  g_autoptr (GString) b = g_string_new (NULL);
  bool raw = job->a->element == TS_ELEMENT_RAW && job->b->element == TS_ELEMENT_RAW;
  int64_t index[TS_MAX_RANK];
  int axes[TS_MAX_RANK];

  for (int i = 0; i < TS_MAX_RANK; i++)
    axes[i] = i;
  for (int64_t position = start; position < start + count; position++) {
    if (raw) {
      ts_array_copy_flat (job->a, position, 1, g_string_set_size (a, job->a->item_size)->str);
      ts_array_copy_flat (job->b, position, 1, g_string_set_size (b, job->b->item_size)->str);
    } else {
      ts_array_unravel (job->a, axes, position, index);
      ts_array_append_element (job->a, index, g_string_truncate (a, 0));
      ts_array_append_element (job->b, index, g_string_truncate (b, 0));
    }

    bool same = g_string_equal (a, b);
    totals->mismatched += !same;
    note_pair (totals, same ? PAIR_CLOSE : PAIR_APART, 0, position);
  }
}

static bool
merge (const void *state, void *data)
{
  Totals *to = &((Job *) data)->totals;
  const Totals *from = state;

  to->finite += from->finite;
  to->mismatched += from->mismatched;
  to->non_finite += from->non_finite;
  to->max_abs = MAX (to->max_abs, from->max_abs);
  to->max_rel = MAX (to->max_rel, from->max_rel);
  to->sum_abs += from->sum_abs;
  to->dot += from->dot;
  to->norm_a += from->norm_a;
  to->norm_b += from->norm_b;
  note_pair (to, from->worst, from->worst_abs, from->worst_at);
  return true;
}

bool
ts_compare_arrays (TsArray *a, TsArray *b, TsTolerance tolerance, TsDifference *difference,
                   const TsMonitor *monitor, GError **error)
{
  bool numbers = a->element == TS_ELEMENT_NUMBER || b->element == TS_ELEMENT_NUMBER;
  TsArrayPass pass = { sizeof (Totals), numbers ? compare_numbers : compare_texts, merge };
  int axes[TS_MAX_RANK];

  g_return_val_if_fail (ts_ints_equal (ts_array_get_shape (a), ts_array_get_shape (b)), false);

  g_autoptr (TsArray) sorted_a = ts_array_sort_for_pass (a, axes, monitor);
  g_autoptr (TsArray) sorted_b = ts_array_follow_pass (b, sorted_a, axes);
  g_autoptr (TsArray) gaps = numbers ? ts_array_new_difference (sorted_a, sorted_b, error) : NULL;
  Job job = {
    sorted_a, sorted_b, gaps, tolerance, get_working_dtype (a->dtype), get_working_dtype (b->dtype)
  };
  int64_t count = ts_array_get_numel (a);
  const Totals *t = &job.totals;

  if (gaps != NULL)
    gaps->by_tiles = sorted_a->by_tiles;
  if (ts_dtype_get_size (job.limit_dtype) > ts_dtype_get_size (job.gap_dtype))
    job.gap_dtype = job.limit_dtype;
  job.tolerance.rtol = round_to (job.limit_dtype, tolerance.rtol);
  job.tolerance.atol = round_to (job.limit_dtype, tolerance.atol);
  if ((numbers && gaps == NULL)
      || !ts_pass_run (&pass, sorted_a, 0, a->item_size + b->item_size > 0 ? count : 0, &job,
                       monitor, error)
      || !ts_array_verify (sorted_b, monitor, error))
    return false;

  *difference = (TsDifference){ count, t->mismatched, t->non_finite, NAN, NAN, NAN, NAN };
  if (numbers) {
    difference->max_abs = t->max_abs;
    difference->max_rel = t->max_rel;
    difference->mean_abs = (double) (t->sum_abs / MAX (t->finite, 1));
  }
  if (t->norm_a > 0 && t->norm_b > 0)
    difference->cosine = (double) CLAMP (t->dot / sqrtl (t->norm_a * t->norm_b), -1, 1);
  if (count > 0)
    ts_array_unravel (sorted_a, axes, t->worst_at, difference->worst_index);
  return true;
}
