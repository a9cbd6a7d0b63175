/* Matching the axes of another tensor to the view's own: by their names, coordinates and sizes. */
#include "render/scene/work.h"

#include <math.h>

#define MOST_OFFSET 0.51 /* of a step, which lets a staggered grid pass */

static int
find_uncut_axis (const TsSceneOrder *order, int axis)
{
  return order->cut != NULL ? (int) (ts_cut_find_axis (order->cut, axis) - order->cut->axes) : axis;
}

static int
find_namesake (const TsLabels *labels, const char *name)
{
  if (name == NULL)
    return -1;
  if (g_regex_match_simple ("^lat(itude)?$", name, G_REGEX_CASELESS, 0))
    return ts_labels_find_axis (labels, "lat latitude");
  if (g_regex_match_simple ("^lon(gitude)?$", name, G_REGEX_CASELESS, 0))
    return ts_labels_find_axis (labels, "lon longitude");
  for (int axis = 0; axis < labels->rank; axis++)
    if (labels->axes[axis].name != NULL && g_ascii_strcasecmp (labels->axes[axis].name, name) == 0)
      return axis;
  return -1;
}

/* Turns the partner's axis round if it runs the other way. False if it lies elsewhere even so. */
static bool
match_coordinates (TsPartner *partner, int axis, const TsAxisLabel *theirs, const TsAxisLabel *ours)
{
  int64_t last = partner->array->shape[axis] - 1;
  const double *a = ours->positions, *b = theirs->positions;
  bool is_opposite = ours->is_ordered && theirs->is_ordered && (a[0] < a[last]) != (b[0] < b[last]);

  if (is_opposite) {
    g_autoptr (TsArray) stored = partner->array;

    partner->array = ts_array_slice (stored, axis, last, last + 1, -1);
  }
  for (int64_t i = 0; g_strcmp0 (ours->unit, theirs->unit) == 0 && i <= last; i++)
    if (fabs (a[i] - b[is_opposite ? last - i : i])
        > MOST_OFFSET * fabs (a[i] - a[i < last ? i + 1 : i - 1]))
      return false;
  return true;
}

TsAxisMatch
ts_orient_partner (const TsSceneWork *work, TsPartner *partner)
{
  const TsSceneOrder *order = work->order;
  const TsLabels *ours = order->cut != NULL ? order->uncut_labels : order->labels;
  g_autoptr (TsLabels) theirs = ours != NULL && partner->file != NULL
                                    ? ts_labels_read (partner->file, partner->member,
                                                      ts_monitor_get_cancellable (work->monitor))
                                    : NULL;
  int places[TS_MAX_RANK], permutation[TS_MAX_RANK];
  uint32_t shared = 0, differing = 0;
  TsAxisMatch match = { 0 };

  if (theirs == NULL || !ts_labels_fit (theirs, partner->array))
    return match;
  for (int axis = 0; axis < theirs->rank; axis++) {
    int own = find_namesake (ours, theirs->axes[axis].name);
    int64_t size = partner->array->shape[axis];

    permutation[axis] = axis;
    places[axis] = own >= 0 && (shared >> own & 1) == 0 ? own : -1;
    if (places[axis] < 0)
      continue;
    shared |= 1U << own;
    if (size > 1 && size == (order->cut ? order->cut->axes[own].size : order->array->shape[own])
        && ours->axes[own].positions != NULL && theirs->axes[axis].positions != NULL
        && !match_coordinates (partner, axis, &theirs->axes[axis], &ours->axes[own]))
      differing |= 1U << own;
  }

  /* The axes that both have change places among themselves. */
  for (int axis = 0; axis < theirs->rank; axis++)
    for (int later = axis + 1; places[axis] >= 0 && later < theirs->rank; later++)
      if (places[later] >= 0 && places[permutation[later]] < places[permutation[axis]]) {
        int displaced = permutation[axis];

        permutation[axis] = permutation[later];
        permutation[later] = displaced;
      }

  g_autoptr (TsArray) stored = partner->array;
  partner->array = ts_array_permute (stored, permutation);
  for (int axis = 0; shared != 0 && axis < order->array->rank; axis++) {
    int own = find_uncut_axis (order, axis);

    match.lacking |= (uint32_t) (ours->axes[own].name != NULL && (shared >> own & 1) == 0) << axis;
    match.differing |= (differing >> own & 1) << axis;
  }
  return match;
}

/* The partner's long axes must be among those of the shape, in order. They match from the end. */
static TsArray *
align (TsArray *partner, TsInts shape, bool needs_all)
{
  bool is_aligned = partner->rank == shape.n;

  for (int axis = 0; is_aligned && axis < shape.n; axis++)
    is_aligned = partner->shape[axis] == shape.v[axis] || (!needs_all && partner->shape[axis] == 1);
  if (is_aligned)
    return ts_array_ref (partner);

  g_autoptr (TsArray) array = ts_drop_single_axes (partner, 0);
  int left = array->rank;
  for (int axis = shape.n - 1; axis >= 0; axis--) {
    if (left > 0 && array->shape[left - 1] == shape.v[axis]) {
      left--;
    } else if ((needs_all && shape.v[axis] != 1) || array->rank == TS_MAX_RANK) {
      return NULL;
    } else {
      g_autoptr (TsArray) narrower = array;

      array = ts_array_insert_axis (narrower, left);
    }
  }
  return left == 0 ? g_steal_pointer (&array) : NULL;
}

static TsArray *
align_without (const TsSceneOrder *order, TsArray *partner, uint32_t lacking, bool needs_all)
{
  const TsCut *cut = order->cut;
  int64_t sizes[TS_MAX_RANK], uncut[TS_MAX_RANK];

  for (int axis = 0; cut != NULL && axis < cut->rank; axis++)
    uncut[axis] = cut->axes[axis].size;
  for (int axis = 0; axis < order->array->rank; axis++) {
    sizes[axis] = order->array->shape[axis];
    if (lacking >> axis & 1)
      sizes[axis] = uncut[find_uncut_axis (order, axis)] = 1;
  }

  g_autoptr (TsArray) whole =
      cut != NULL ? align (partner, (TsInts){ uncut, cut->rank }, needs_all) : NULL;
  return whole != NULL ? ts_cut_apply (cut, whole)
                       : align (partner, (TsInts){ sizes, order->array->rank }, needs_all);
}

TsArray *
ts_align_partner (const TsSceneWork *work, const TsPartner *partner, uint32_t lacking)
{
  TsArray *aligned = NULL;

  for (int needs_all = 1; aligned == NULL && needs_all >= 0; needs_all--)
    aligned = align_without (work->order, partner->array, lacking, needs_all)
                  ?: align_without (work->order, partner->array, 0, needs_all);
  return aligned;
}
