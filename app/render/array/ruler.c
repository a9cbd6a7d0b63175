#include "render/array/ruler.h"

#include <math.h>

TsRuler
ts_ruler_make (const TsAxisLabel *label, int64_t count, bool is_flipped)
{
  TsRuler ruler = { label, count, is_flipped };

  if (label == NULL)
    return ruler;

  bool counts =
      label->start == 0 && label->step == 1 && label->unit == NULL && label->epoch == NULL;
  ruler.is_uneven = label->positions != NULL && label->is_ordered && label->step == 0;
  if (ruler.is_uneven || (label->step != 0 && !counts))
    for (int end = 0; end < 2; end++)
      ruler.ends[end] = ts_ruler_get_coordinate (&ruler, (double) (end * count));
  ruler.is_measured = isfinite (ruler.ends[1] - ruler.ends[0]) && ruler.ends[0] != ruler.ends[1];
  ruler.is_uneven &= ruler.is_measured;
  return ruler;
}

/* Cells meet halfway between their coordinates. */
double
ts_ruler_get_coordinate (const TsRuler *ruler, double place)
{
  const double *at = ruler->label->positions;
  double index = (ruler->is_flipped ? (double) ruler->count - place : place) - 0.5;

  if (!ruler->is_uneven)
    return ruler->label->start + index * ruler->label->step;

  int64_t i = (int64_t) CLAMP (floor (index), 0, (double) (ruler->count - 2));
  return at[i] + (index - (double) i) * (at[i + 1] - at[i]);
}

double
ts_ruler_find_place (const TsRuler *ruler, double coordinate)
{
  const double *at = ruler->label->positions;
  double index;

  if (ruler->is_uneven) {
    bool rises = at[0] < at[ruler->count - 1];
    int64_t i = 0;

    for (int64_t span = ruler->count - 1; span > 1; span -= span / 2)
      i += (rises ? at[i + span / 2] <= coordinate : at[i + span / 2] >= coordinate) ? span / 2 : 0;
    index = (double) i
            + (at[i + 1] != at[i] ? (coordinate - at[i]) / (at[i + 1] - at[i])
               : i == 0           ? -0.5
                                  : 1.5);
  } else {
    index = (coordinate - ruler->label->start) / ruler->label->step;
  }
  return ruler->is_flipped ? (double) ruler->count - index - 0.5 : index + 0.5;
}

double
ts_ruler_stretch (const TsRuler *ruler, double place)
{
  if (!ruler->is_uneven)
    return place;
  return (ts_ruler_get_coordinate (ruler, place) - ruler->ends[0])
         / (ruler->ends[1] - ruler->ends[0]) * (double) ruler->count;
}

double
ts_ruler_unstretch (const TsRuler *ruler, double distance)
{
  if (!ruler->is_uneven)
    return distance;

  double place = ts_ruler_find_place (
      ruler, ruler->ends[0] + distance / (double) ruler->count * (ruler->ends[1] - ruler->ends[0]));
  return CLAMP (place, -1e15, 1e15);
}

/* In metres, or 0 if it is no length. */
static double
measure_unit (const char *unit)
{
  static const struct {
    const char *name;
    double metres;
  } lengths[] = { { "km", 1e3 },  { "m", 1 },     { "cm", 1e-2 }, { "mm", 1e-3 },
                  { "µm", 1e-6 }, { "nm", 1e-9 }, { "Å", 1e-10 } };

  for (size_t i = 0; i < G_N_ELEMENTS (lengths); i++)
    if (g_strcmp0 (unit, lengths[i].name) == 0)
      return lengths[i].metres;
  return 0;
}

bool
ts_ruler_compare (const TsRuler *a, const TsRuler *b, double *ratio)
{
  static const TsAxisLabel none;
  const TsAxisLabel *x = a->is_measured ? a->label : &none, *y = b->is_measured ? b->label : &none;

  *ratio = (a->is_measured ? fabs (a->ends[1] - a->ends[0]) / (double) a->count : 1)
           / (b->is_measured ? fabs (b->ends[1] - b->ends[0]) / (double) b->count : 1);
  if (measure_unit (x->unit) > 0 && measure_unit (y->unit) > 0) {
    *ratio *= measure_unit (x->unit) / measure_unit (y->unit);
    return true;
  }
  if (x->unit == NULL && y->unit == NULL)
    return x->positions == NULL && y->positions == NULL;
  return g_strcmp0 (x->unit, y->unit) == 0
         || (ts_axis_label_get_compass (x) != 0 && ts_axis_label_get_compass (y) != 0);
}
