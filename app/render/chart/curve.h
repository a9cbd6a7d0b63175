/* A series of points that only grows, and tells the extremes of any stretch in logarithmic time. It
 * is all that a chart knows of a series, wherever the points come from. It belongs to one thread.
 */
#pragma once

#include <math.h>
#include <tensorscope.h>

typedef struct TsCurve TsCurve;

typedef struct {
  double min, max;
  double least_positive; /* for a logarithmic axis */
} TsExtent;

/* The extent of no points. Non-finite values count as none. */
#define TS_NO_EXTENT ((TsExtent){ INFINITY, -INFINITY, INFINITY })

void ts_extent_add (TsExtent *extent, double value);
void ts_extent_merge (TsExtent *extent, TsExtent other);

TsCurve *ts_curve_new (void);
void ts_curve_free (TsCurve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsCurve, ts_curve_free)

/* `x` must not fall. */
void ts_curve_append (TsCurve *curve, double x, double y);

guint ts_curve_get_length (const TsCurve *curve);
double ts_curve_get_x (const TsCurve *curve, guint index);
double ts_curve_get_y (const TsCurve *curve, guint index);

/* How many points lie left of `x`. */
guint ts_curve_count_before (const TsCurve *curve, double x);

/* The curve must have points. */
guint ts_curve_find_nearest (const TsCurve *curve, double x);

/* Of the points from `first` up to, but not, `end`. */
TsExtent ts_curve_measure (const TsCurve *curve, guint first, guint end);

/* Lends the points that are not finite, or gives NULL if there are none. */
const TsCurve *ts_curve_get_gaps (const TsCurve *curve);

/* Lends a smoothed curve, which does not lag: each point is on a line fitted to those on both
 * sides, which count `weight` squared as much with each place further off. */
const TsCurve *ts_curve_get_smoothed (TsCurve *curve, double weight);
