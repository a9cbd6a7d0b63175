/* Choosing from the table of kinds. */
#include "render/array/view-kind.h"

const TsViewKind *
ts_view_kind_find (const char *name)
{
  const TsViewKind *const *kind = ts_view_kinds;

  while (*kind != NULL && g_strcmp0 ((*kind)->name, name) != 0)
    kind++;
  return *kind;
}

static TsFit
get_fit (const TsViewKind *kind, const TsArray *array)
{
  return kind->is_table || array->element == TS_ELEMENT_NUMBER ? kind->fit (array) : TS_FIT_NOT;
}

const TsViewKind *
ts_view_kind_choose (const TsArray *array)
{
  const TsViewKind *best = ts_view_kinds[0];

  for (const TsViewKind *const *kind = ts_view_kinds; *kind != NULL; kind++)
    if (get_fit (*kind, array) > get_fit (best, array))
      best = *kind;
  return best;
}

bool
ts_view_kind_suits (const TsViewKind *kind, const TsArray *array)
{
  return get_fit (kind, array) != TS_FIT_NOT;
}
