/* Takes a view model's cursor to the next element with a value. */
#include "ui/view/view-model.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
  TsArray *array;
  TsPart part;
  double value;
  TsSpot spot;
  TsSpot first; /* if the statistics have seen it */
  bool is_alone;
} Search;

static bool
search (gpointer data, const TsMonitor *monitor, GError **error)
{
  Search *s = data;
  double here = 0;

  if (s->spot.is_set)
    ts_array_read_line (s->array, s->spot.index, 0, 1, s->part, &here);

  bool on_one = s->spot.is_set && (isnan (s->value) ? isnan (here) : here == s->value);
  if (s->first.is_set && (!on_one || s->is_alone)) {
    s->spot = s->first;
    return true;
  }
  return ts_array_find_next (s->array, s->part, s->value, !on_one, s->spot.index, monitor, error);
}

static void
on_found (gpointer self, gpointer data, const GError *error)
{
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY);
  if (!ts_view_model_verify (self))
    return;
  if (error != NULL)
    ts_view_model_say (self, g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)
                                 ? _ ("There is no such value")
                                 : error->message);
  else
    ts_view_model_reveal (self, ((Search *) data)->spot.index);
}

static void
free_search (gpointer data)
{
  ts_array_unref (((Search *) data)->array);
  g_free (data);
}

void
ts_view_model_find (TsViewModel *self, double value)
{
  static const TsJobKind work = { search, on_found, free_search };

  if (!ts_view_model_has_numbers (self))
    return;

  Search job = { ts_array_ref (self->array), self->spec.part, value, self->cursor };
  const TsStatistics *all = &self->whole.measures.statistics;
  int kind = (value > 0) + 2 * (value < 0);
  int64_t count = (int64_t[]){ all->nan, all->posinf, all->neginf }[kind];

  /* A search would read a large file a second time. */
  job.first.is_set =
      self->whole.is_set && self->whole.measures.exact && !isfinite (value) && count > 0;
  job.is_alone = count == 1;
  memcpy (job.first.index, all->non_finite_index[kind], sizeof job.first.index);
  ts_worker_start (&self->search_worker, &work, self, g_memdup2 (&job, sizeof job));
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY);
}
