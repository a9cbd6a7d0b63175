#include "render/chart/curve.h"

#define FAN 16u
#define LEVELS 7

struct TsCurve {
  GArray *x, *y;
  GArray *levels[LEVELS]; /* the extent of each FAN points, of each FAN of those, and so on */

  TsCurve *smoothed;
  double weight, sum, mass;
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
  g_clear_pointer (&curve->smoothed, ts_curve_free);
  g_array_unref (curve->x);
  g_array_unref (curve->y);
  for (int level = 0; level < LEVELS; level++)
    g_array_unref (curve->levels[level]);
  g_free (curve);
}

void
ts_curve_append (TsCurve *curve, double x, double y)
{
  g_array_append_val (curve->x, x);
  g_array_append_val (curve->y, y);

  guint length = curve->y->len;
  for (guint level = 0, size = FAN; level < LEVELS && length % size == 0; level++, size *= FAN) {
    TsExtent block = ts_curve_measure (curve, length - size, length);
    g_array_append_val (curve->levels[level], block);
  }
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

const TsCurve *
ts_curve_get_smoothed (TsCurve *curve, double weight)
{
  if (!curve->smoothed || curve->weight != weight) {
    g_clear_pointer (&curve->smoothed, ts_curve_free);
    curve->smoothed = ts_curve_new ();
    curve->weight = weight;
    curve->sum = curve->mass = 0;
  }

  /* Dividing by the mass keeps the start from being pulled towards zero. */
  for (guint i = curve->smoothed->x->len; i < curve->x->len; i++) {
    double y = ts_curve_get_y (curve, i);

    if (isfinite (y)) {
      curve->sum = curve->sum * weight + y;
      curve->mass = curve->mass * weight + 1;
    }
    ts_curve_append (curve->smoothed, ts_curve_get_x (curve, i),
                     isfinite (y) ? curve->sum / curve->mass : y);
  }
  return curve->smoothed;
}
