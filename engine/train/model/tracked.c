#include "train/model/tracked.h"

#include "ops/ops.h"
#include "train/run/run.h"

#define MOST_CALLS 10000

static void
clear_tracked (gpointer item)
{
  g_clear_pointer (&((TsTracked *) item)->tensor, ts_tensor_unref);
}

GArray *
ts_tracked_new (void)
{
  GArray *tracked = g_array_new (FALSE, FALSE, sizeof (TsTracked));

  g_array_set_clear_func (tracked, clear_tracked);
  return tracked;
}

void
ts_tracked_add (TsScope *s, GArray *tracked, const char *name, TsTensor *tensor, double number)
{
  static const char *const taken[] = { "", "step", TS_SERIES_LOSS, TS_SERIES_RATE, NULL };
  TsScopeFlags flags = ts_scope_get_flags (s);
  guint mark = ts_scope_mark (s);

  if (g_strv_contains (taken, name) || g_str_has_prefix (name, TS_SERIES_TEST))
    ts_fail (s, "track: the log keeps step, loss, lr and test_… for itself; rename '%s'", name);
  else if (tracked->len == MOST_CALLS)
    ts_fail (s, "track: a step takes at most %d numbers", MOST_CALLS);
  ts_scope_set_flags (s, flags | TS_SCOPE_NO_GRAD);
  tensor = tensor ? ts_clone (s, tensor) : NULL;
  ts_scope_set_flags (s, flags);
  if (!ts_scope_failed (s))
    g_array_append_vals (
        tracked,
        &(TsTracked){ g_intern_string (name), tensor ? ts_tensor_ref (tensor) : NULL, number }, 1);
  ts_scope_release (s, mark);
}

void
ts_tracked_add_up (TsScope *s, const GArray *tracked, double weight, GArray *means)
{
  for (guint i = 0; i < tracked->len; i++) {
    const TsTracked *item = &g_array_index (tracked, TsTracked, i);
    double number = item->number;
    GError *error = NULL;
    guint place = 0;

    if (item->tensor && ts_tensor_read_into (item->tensor, TS_FLOAT64, &number, 0, 1, &error) < 0) {
      ts_scope_take_error (s, error);
      return;
    }
    while (place < means->len && g_array_index (means, TsMean, place).name != item->name)
      place++;
    if (place == means->len)
      g_array_append_vals (means, &(TsMean){ item->name }, 1);
    g_array_index (means, TsMean, place).sum += weight * number;
    g_array_index (means, TsMean, place).weight += weight;
  }
}
