/* A grey, RGB or RGBA picture. */
#include "render/kinds/candidates.h"

#include <glib/gi18n.h>

static TsFit
fit (const TsArray *array)
{
  TsCandidates c = ts_list_candidates (array);
  bool is_grey =
      c.n_long == 2 && array->rank == 3 && (array->dtype == TS_UINT8 || array->dtype == TS_UINT16);

  if (array->rank < 2)
    return TS_FIT_NOT;
  return is_grey || ts_find_channels (array, &c, false) >= 0 ? TS_FIT_GOOD : TS_FIT_POSSIBLE;
}

static void
place_axes (int axes[TS_N_ROLES], const TsArray *array, bool asked)
{
  TsCandidates c = ts_list_candidates (array);

  ts_place_sheet (axes, &c, ts_find_channels (array, &c, asked));
}

const TsViewKind ts_image_kind = {
  .name = "image",
  .label = N_ ("Image"),
  .fit = fit,
  .roles = {
    [TS_ROLE_ROWS] = { N_ ("Rows") },
    [TS_ROLE_COLUMNS] = { N_ ("Columns") },
    [TS_ROLE_CHANNELS] = { N_ ("Channels"), .optional = true, .least = 3, .most = 4 },
  },
  .options = TS_OPTION_RANGE | TS_OPTION_COLOURS | TS_OPTION_SHRINK,
  .place_axes = place_axes,
  .shows_photos = true,
  .lay_out = ts_frame_lay_out_squares,
  .load = ts_picture_paint_cells,
  .draw = ts_figure_draw_cells,
  .find = ts_figure_find_cell,
  .draw_selection = ts_figure_outline_cells,
};
