/* A tile for each index of one or two more axes: a batch of pictures, or filters. */
#include "render/kinds/candidates.h"

#include <glib/gi18n.h>

#define MAX_KERNEL_SIDE 11
#define MAX_TILE_SIDE 64
#define MAX_PHOTO_TILE_SIDE 512

static TsFit
fit (const TsArray *array)
{
  TsCandidates c = ts_list_candidates (array);
  int channels = ts_find_channels (array, &c, false), first = channels == 0;
  int64_t side = MAX (c.sizes[first], c.sizes[first + 1]);
  bool has_small_tiles = channels >= 0 ? c.n_long > 3 && side <= MAX_PHOTO_TILE_SIDE
                                       : c.n_long > 2 && side <= MAX_TILE_SIDE;

  if (array->rank < 3)
    return TS_FIT_NOT;
  return has_small_tiles ? TS_FIT_BETTER : TS_FIT_POSSIBLE;
}

static void
place_axes (int axes[TS_N_ROLES], const TsArray *array, bool asked)
{
  TsCandidates c = ts_list_candidates (array);
  int channels = c.n_long > 3 ? ts_find_channels (array, &c, false) : -1;
  int next = channels < 0 ? 2 : 3;
  bool kernels = channels < 0 && c.n_long == 4 && MAX (c.sizes[0], c.sizes[1]) <= MAX_KERNEL_SIDE;

  ts_place_sheet (axes, &c, channels);
  axes[TS_ROLE_GRID] = c.axes[next + kernels];
  axes[TS_ROLE_GRID_COLUMNS] = kernels ? c.axes[next] : -1;
}

const TsViewKind ts_grid_kind = {
  .name = "grid",
  .label = N_ ("Grid"),
  .fit = fit,
  .roles = {
    [TS_ROLE_ROWS] = { N_ ("Rows") },
    [TS_ROLE_COLUMNS] = { N_ ("Columns") },
    [TS_ROLE_CHANNELS] = { N_ ("Channels"), .optional = true, .least = 3, .most = 4 },
    [TS_ROLE_GRID] = { N_ ("Tiles"), .optional = true },
    [TS_ROLE_GRID_COLUMNS] = { N_ ("Across"), .optional = true },
  },
  .options = TS_OPTION_RANGE | TS_OPTION_COLOURS | TS_OPTION_SHRINK,
  .place_axes = place_axes,
  .lay_out = ts_frame_lay_out_squares,
  .load = ts_picture_paint_cells,
  .draw = ts_figure_draw_cells,
  .find = ts_figure_find_cell,
  .draw_selection = ts_figure_outline_cells,
};
