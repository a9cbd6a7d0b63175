/* The values at full precision. render/array/table.h reads and draws them for the widget. */
#include "render/kinds/candidates.h"

#include <glib/gi18n.h>

static TsFit
fit (const TsArray *array)
{
  return array->element != TS_ELEMENT_NUMBER || ts_array_get_column_axis (array) >= 0
             ? TS_FIT_BEST
             : TS_FIT_POSSIBLE;
}

static void
place_axes (int axes[TS_N_ROLES], const TsArray *array, bool asked)
{
  TsCandidates c = ts_list_candidates (array);

  if (array->rank == 1)
    axes[TS_ROLE_ROWS] = 0;
  else
    ts_place_sheet (axes, &c, -1);
}

const TsViewKind ts_table_kind = {
  .name = "table",
  .label = N_ ("Table"),
  .fit = fit,
  .roles = {
    [TS_ROLE_ROWS] = { N_ ("Rows") },
    [TS_ROLE_COLUMNS] = { N_ ("Columns") },
  },
  .place_axes = place_axes,
  .is_matrix = true,
  .is_table = true,
};
