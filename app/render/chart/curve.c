#include "render/chart/curve.h"

#define FAN 16u
#define LEVELS 7
#define SMOOTHED_AT_ONCE 65536

struct TsCurve {
  GArray *x, *y;
  GArray *levels[LEVELS]; /* the extent of each FAN points, of each FAN of those, and so on */

  TsCurve *gaps, *smoothed;
  double weight;
};

void
ts_extent_add (TsExtent *extent, double value)
{
  if (isfinite (value))
    ts_extent_merge (extent, (TsExtent){ value, value, value > 0 ? value : INFINITY });
}

void
ts_extent_merge (TsExtent *extent, TsExtent other)
{
  extent->min = MIN (extent->min, other.min);
  extent->max = MAX (extent->max, other.max);
  extent->least_positive = MIN (extent->least_positive, other.least_positive);
}

TsCurve *
ts_curve_new (void)
{
  TsCurve *curve = g_new0 (TsCurve, 1);

  curve->x = g_array_new (FALSE, FALSE, sizeof (double));
  curve->y = g_array_new (FALSE, FALSE, sizeof (double));
  for (int level = 0; level < LEVELS; level++)
    curve->levels[level] = g_array_new (FALSE, FALSE, sizeof (TsExtent));
  return curve;
}

void
ts_curve_free (TsCurve *curve)
{
  g_clear_pointer (&curve->gaps, ts_curve_free);
  g_clear_pointer (&curve->smoothed, ts_curve_free);
  g_array_unref (curve->x);
  g_array_unref (curve->y);
  for (int level = 0; level < LEVELS; level++)
    g_array_unref (curve->levels[level]);
  g_free (curve);
}

static void
append (TsCurve *curve, double x, double y)
{
  g_array_append_val (curve->x, x);
  g_array_append_val (curve->y, y);

  guint length = curve->y->len;
  for (guint level = 0, size = FAN; level < LEVELS && length % size == 0; level++, size *= FAN) {
    TsExtent block = ts_curve_measure (curve, length - size, length);
    g_array_append_val (curve->levels[level], block);
  }
}

void
ts_curve_append (TsCurve *curve, double x, double y)
{
  append (curve, x, y);
  if (!isfinite (y))
    append (curve->gaps = curve->gaps ?: ts_curve_new (), x, y);
}

const TsCurve *
ts_curve_get_gaps (const TsCurve *curve)
{
  return curve->gaps;
}

guint
ts_curve_get_length (const TsCurve *curve)
{
  return curve->x->len;
}

double
ts_curve_get_x (const TsCurve *curve, guint index)
{
  return g_array_index (curve->x, double, index);
}

double
ts_curve_get_y (const TsCurve *curve, guint index)
{
  return g_array_index (curve->y, double, index);
}

guint
ts_curve_count_before (const TsCurve *curve, double x)
{
  guint low = 0;

  for (guint left = curve->x->len; left > 0;) {
    guint half = left / 2;
    bool before = ts_curve_get_x (curve, low + half) < x;

    low += before ? half + 1 : 0;
    left = before ? left - half - 1 : half;
  }
  return low;
}

guint
ts_curve_find_nearest (const TsCurve *curve, double x)
{
  guint right = MIN (ts_curve_count_before (curve, x), curve->x->len - 1);

  return right > 0 && x - ts_curve_get_x (curve, right - 1) < ts_curve_get_x (curve, right) - x
             ? right - 1
             : right;
}

TsExtent
ts_curve_measure (const TsCurve *curve, guint first, guint end)
{
  TsExtent extent = TS_NO_EXTENT;

  while (first < end) {
    guint depth = 0, size = 1;

    while (depth < LEVELS && first % (size * FAN) == 0 && end - first >= size * FAN
           && first / (size * FAN) < curve->levels[depth]->len) {
      depth++;
      size *= FAN;
    }
    if (depth == 0)
      ts_extent_add (&extent, ts_curve_get_y (curve, first));
    else
      ts_extent_merge (&extent, g_array_index (curve->levels[depth - 1], TsExtent, first / size));
    first += size;
  }
  return extent;
}

static void
truncate_curve (TsCurve *curve, guint length)
{
  g_array_set_size (curve->x, length);
  g_array_set_size (curve->y, length);
  for (int level = 0; level < LEVELS; level++)
    g_array_set_size (curve->levels[level], length /= FAN);
}

/* Weighted sums over the points on one side of a place, of their distance d from it and their y. */
typedef struct {
  double n, d, dd, y, dy;
} Side;

/* The sums one place further on, past a point of this value. */
static Side
pass_point (Side s, double y, double weight)
{
  if (isfinite (y)) {
    s.n++;
    s.y += y;
  }
  return (Side){ weight * s.n, weight * (s.d + s.n), weight * (s.dd + 2 * s.d + s.n), weight * s.y,
                 weight * (s.dy + s.y) };
}

static double
fit_line (const TsCurve *curve, guint index, Side left, Side right, guint reach)
{
  double own = ts_curve_get_y (curve, index), n = left.n + right.n + 1, y = left.y + right.y + own;
  double d = right.d - left.d, dd = left.dd + right.dd, dy = right.dy - left.dy;

  if (!isfinite (own) || d * d <= 1e-12 * n * dd)
    return isfinite (own) ? y / n : own;

  /* Near an end the line could overshoot. */
  TsExtent near =
      ts_curve_measure (curve, index - MIN (index, reach), MIN (curve->y->len, index + reach));
  return CLAMP ((y * dd - d * dy) / (n * dd - d * d), near.min, near.max);
}

/* Appends the points from `first` to `end`. Those further off than `reach` no longer count. */
static void
smooth_stretch (TsCurve *curve, guint first, guint end, double weight, guint reach)
{
  g_autofree Side *rights = g_new0 (Side, end - first);
  Side side = { 0 };

  for (guint i = MIN (curve->y->len, end + reach); i-- > first;) {
    if (i < end)
      rights[i - first] = side;
    side = pass_point (side, ts_curve_get_y (curve, i), weight);
  }
  side = (Side){ 0 };
  for (guint i = first - MIN (first, reach); i < end; i++) {
    if (i >= first)
      append (curve->smoothed, ts_curve_get_x (curve, i),
              fit_line (curve, i, side, rights[i - first], reach));
    side = pass_point (side, ts_curve_get_y (curve, i), weight);
  }
}

const TsCurve *
ts_curve_get_smoothed (TsCurve *curve, double weight)
{
  guint length = curve->x->len, reach = (guint) MIN (20 / (1 - weight * weight), SMOOTHED_AT_ONCE);

  curve->smoothed = curve->smoothed ?: ts_curve_new ();

  guint known = curve->weight == weight ? curve->smoothed->x->len : 0;
  curve->weight = weight;
  if (known == length)
    return curve->smoothed;

  /* New points move the last of the old ones too. */
  known -= MIN (known, reach);
  truncate_curve (curve->smoothed, known);
  for (; known < length; known += SMOOTHED_AT_ONCE)
    smooth_stretch (curve, known, MIN (length, known + SMOOTHED_AT_ONCE), weight * weight, reach);
  return curve->smoothed;
}
