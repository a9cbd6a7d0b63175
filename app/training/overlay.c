/* Which runs the charts draw, and which of them as one mean. */
#include "training/training.h"

GPtrArray *
ts_training_get_groups (TsTraining *self)
{
  GPtrArray *runs = ts_run_list_get_runs (self->runs);

  if (self->groups)
    return self->groups;
  self->groups =
      ts_runs_group_by_seed ((TsRun *const *) runs->pdata, self->is_ungrouped ? 0 : runs->len);
  for (guint i = 0; self->is_ungrouped && i < runs->len; i++)
    g_ptr_array_extend_and_steal (self->groups,
                                  ts_runs_group_by_seed ((TsRun *const *) runs->pdata + i, 1));
  return self->groups;
}

static GPtrArray *
dup_shown (TsTraining *self, const GPtrArray *group)
{
  GPtrArray *shown = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_run_unref);

  for (guint i = 0; i < group->len; i++)
    if (ts_run_list_is_shown (self->runs, group->pdata[i]))
      g_ptr_array_add (shown, ts_run_ref (group->pdata[i]));
  return shown;
}

GPtrArray *
ts_training_dup_shown_groups (TsTraining *self, GArray *colours)
{
  GPtrArray *groups = ts_training_get_groups (self);
  GPtrArray *all = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (int i = (int) groups->len; i-- > 0;) {
    g_autoptr (GPtrArray) shown = dup_shown (self, groups->pdata[i]);
    guint place =
        g_ptr_array_find (shown, ts_transport_get_run (self->transport), NULL) ? 0 : all->len;

    if (shown->len > 0 && colours)
      g_array_insert_val (colours, place, i);
    if (shown->len > 0)
      g_ptr_array_insert (all, (int) place, g_steal_pointer (&shown));
  }
  return all;
}
