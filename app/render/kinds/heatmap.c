/* Two axes as coloured cells. */
#include "render/kinds/candidates.h"

#include <glib/gi18n.h>

static TsFit
fit (const TsArray *array)
{
  return TS_FIT_PLAIN;
}

static void
place_axes (int axes[TS_N_ROLES], const TsArray *array, bool asked)
{
  TsCandidates c = ts_list_candidates (array);

  ts_place_sheet (axes, &c, -1);
}

const TsViewKind ts_heatmap_kind = {
  .name = "heatmap",
  .label = N_ ("Heatmap"),
  .fit = fit,
  .roles = {
    [TS_ROLE_ROWS] = { N_ ("Rows") },
    [TS_ROLE_COLUMNS] = { N_ ("Columns") },
  },
  .options = TS_OPTION_RANGE | TS_OPTION_COLOURS | TS_OPTION_SHRINK,
  .place_axes = place_axes,
  .is_matrix = true,
  .lay_out = ts_frame_lay_out_stretched,
  .load = ts_picture_paint_cells,
  .draw = ts_figure_draw_cells,
  .find = ts_figure_find_cell,
  .draw_selection = ts_figure_outline_cells,
};
