/* A picture whose channels each have a colour and a range, as a microscope's stains do. */
#include "render/kinds/candidates.h"

#include <glib/gi18n.h>

/* The shortest of the last four axes that could be channels, or -1. */
static int
find_channels (const TsCandidates *c)
{
  int best = -1;

  for (int i = 0; c->n_long >= 3 && i < MIN (c->n_long, 4); i++)
    if (c->sizes[i] <= TS_MAX_CHANNELS && (best < 0 || c->sizes[i] <= c->sizes[best]))
      best = i;
  return best;
}

static TsFit
fit (const TsArray *array)
{
  TsCandidates c = ts_list_candidates (array);

  return find_channels (&c) >= 0 ? TS_FIT_POSSIBLE : TS_FIT_NOT;
}

static void
place_axes (int axes[TS_N_ROLES], const TsArray *array, bool asked)
{
  TsCandidates c = ts_list_candidates (array);
  int channels = find_channels (&c);

  axes[TS_ROLE_CHANNELS] = channels >= 0 ? c.axes[channels] : -1;
  axes[TS_ROLE_COLUMNS] = c.axes[channels == 0];
  axes[TS_ROLE_ROWS] = c.axes[channels == 0 || channels == 1 ? 2 : 1];
}

const TsViewKind ts_composite_kind = {
  .name = "composite",
  .label = N_ ("Composite"),
  .fit = fit,
  .roles = {
    [TS_ROLE_ROWS] = { N_ ("Rows") },
    [TS_ROLE_COLUMNS] = { N_ ("Columns") },
    [TS_ROLE_CHANNELS] = { N_ ("Channels"), .least = 2, .most = TS_MAX_CHANNELS },
  },
  .options = TS_OPTION_RANGE | TS_OPTION_COLOURS | TS_OPTION_SHRINK,
  .place_axes = place_axes,
  .shows_photos = true,
  .composes = true,
  .lay_out = ts_frame_lay_out_squares,
  .load = ts_picture_paint_cells,
  .draw = ts_figure_draw_cells,
  .find = ts_figure_find_cell,
  .draw_selection = ts_figure_outline_cells,
};
