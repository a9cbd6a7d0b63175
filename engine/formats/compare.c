#include "formats/compare.h"

#include <math.h>

/* Spreads the progress of one pair over its share of all of them. */
typedef struct {
  const TsMonitor *whole;
  double start, share;
} Portion;

static void
report_portion (double fraction, gpointer data)
{
  const Portion *portion = data;

  ts_monitor_update (portion->whole, portion->start + fraction * portion->share, NULL);
}

static void
free_comparison (gpointer data)
{
  g_free (((TsComparison *) data)->problem);
  g_free (data);
}

bool
ts_comparison_has_figures (const TsComparison *comparison)
{
  return comparison->match == TS_MATCH_DIFFERENT || comparison->match >= TS_MATCH_CLOSE;
}

static void
add_row (GPtrArray *rows, const TsMember *a, const TsMember *b, const char *name)
{
  TsComparison row = { name, a == NULL ? TS_MATCH_ONLY_IN_B : TS_MATCH_ONLY_IN_A, a, b };

  g_ptr_array_add (rows, g_memdup2 (&row, sizeof row));
}

static bool
is_extra (TsFile *file, const char *name)
{
  const TsMember *member = ts_file_find_member (file, name, NULL);

  return member != NULL && ts_file_is_single (file) && !ts_file_stands_for (file, member);
}

static void
pair_members (GPtrArray *rows, TsFile *a, const TsMember *member_a, TsFile *b,
              const TsMember *member_b)
{
  const TsMember *only_a = member_a != NULL ? member_a : ts_file_find_member (a, NULL, NULL);
  const TsMember *only_b = member_b != NULL ? member_b : ts_file_find_member (b, NULL, NULL);
  bool loose_a = member_a != NULL || ts_file_is_single (a);
  bool loose_b = member_b != NULL || ts_file_is_single (b);

  /* mask.png:indices against other.png means the indices of both. */
  if (member_a != NULL && member_b == NULL && is_extra (b, member_a->name))
    only_b = ts_file_find_member (b, member_a->name, NULL);
  if (member_b != NULL && member_a == NULL && is_extra (a, member_b->name))
    only_a = ts_file_find_member (a, member_b->name, NULL);

  if (only_a != NULL && only_b != NULL && (loose_a || loose_b)) {
    add_row (rows, only_a, only_b,
             ts_file_is_single (a) && !ts_file_is_single (b) ? only_b->name : only_a->name);
  } else if (member_a != NULL) {
    add_row (rows, member_a, ts_file_find_member (b, member_a->name, NULL), member_a->name);
  } else if (member_b != NULL) {
    add_row (rows, ts_file_find_member (a, member_b->name, NULL), member_b, member_b->name);
  } else {
    for (guint i = 0; i < ts_file_get_n_members (a); i++) {
      const TsMember *member = ts_file_get_member (a, i);

      add_row (rows, member, ts_file_find_member (b, member->name, NULL), member->name);
    }
    for (guint i = 0; i < ts_file_get_n_members (b); i++) {
      const TsMember *member = ts_file_get_member (b, i);

      if (ts_file_find_member (a, member->name, NULL) == NULL)
        add_row (rows, NULL, member, member->name);
    }
  }
}

static void
compare_row (TsComparison *row, TsFile *file_a, TsFile *file_b, TsTolerance tolerance,
             const TsMonitor *monitor)
{
  const TsMonitor *quiet = TS_MONITOR (monitor->cancellable);
  g_autoptr (GError) error = NULL;

  row->match = TS_MATCH_OTHER_SHAPE;
  if (row->a->problem == NULL && row->b->problem == NULL
      && !ts_ints_equal (row->a->shape, row->b->shape))
    return;

  g_autoptr (TsArray) a = ts_file_open_member (file_a, row->a, TS_ACCESS_ONE_PASS, quiet, &error);
  g_autoptr (TsArray) b =
      a != NULL ? ts_file_open_member (file_b, row->b, TS_ACCESS_ONE_PASS, quiet, &error) : NULL;
  if (b != NULL && !ts_ints_equal (ts_array_get_shape (a), ts_array_get_shape (b)))
    return;
  if (b == NULL || !ts_compare_arrays (a, b, tolerance, &row->difference, monitor, &error)
      || !ts_array_check (a, &error) || !ts_array_check (b, &error)) {
    row->match = TS_MATCH_UNREADABLE;
    row->problem = g_strdup (error->message);
    return;
  }
  row->match = row->difference.mismatched > 0 ? TS_MATCH_DIFFERENT
               : row->difference.max_abs > 0  ? TS_MATCH_CLOSE
                                              : TS_MATCH_EQUAL;
}

static int
worst_first (gconstpointer first, gconstpointer second)
{
  const TsComparison *a = *(TsComparison *const *) first, *b = *(TsComparison *const *) second;
  double gap_a = isnan (a->difference.max_abs) ? 0 : a->difference.max_abs;
  double gap_b = isnan (b->difference.max_abs) ? 0 : b->difference.max_abs;

  if (a->match != b->match)
    return (int) a->match - (int) b->match;
  if ((a->difference.non_finite > 0) != (b->difference.non_finite > 0))
    return a->difference.non_finite > 0 ? -1 : 1;
  return (gap_a < gap_b) - (gap_a > gap_b);
}

static double
get_weight (const TsComparison *row)
{
  double count = 1;

  if (row->a == NULL || row->b == NULL)
    return 1;
  for (int axis = 0; axis < row->a->shape.n; axis++)
    count *= (double) row->a->shape.v[axis];
  return count + 1;
}

GPtrArray *
ts_compare_files (TsFile *a, const TsMember *member_a, TsFile *b, const TsMember *member_b,
                  TsTolerance tolerance, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (free_comparison);
  Portion portion = { monitor };
  TsMonitor part = { ts_monitor_get_cancellable (monitor), report_portion, &portion };
  double total = 0;

  pair_members (rows, a, member_a, b, member_b);
  for (guint i = 0; i < rows->len; i++)
    total += get_weight (rows->pdata[i]);
  for (guint i = 0; i < rows->len; i++) {
    TsComparison *row = rows->pdata[i];

    row->place = i;
    portion.share = get_weight (row) / total;
    if (row->a != NULL && row->b != NULL)
      compare_row (row, a, b, tolerance, &part);
    portion.start += portion.share;
    if (!ts_monitor_update (monitor, portion.start, error))
      return NULL;
  }
  g_ptr_array_sort (rows, worst_first);
  return g_steal_pointer (&rows);
}

const TsComparison *
ts_comparisons_find_first (const GPtrArray *rows)
{
  const TsComparison *first = NULL;

  for (guint i = 0; i < rows->len; i++) {
    const TsComparison *row = rows->pdata[i];

    if (row->match <= TS_MATCH_OTHER_SHAPE && (!first || row->place < first->place))
      first = row;
  }
  return first;
}
