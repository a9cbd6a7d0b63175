/* The figure as a whole, with its title and its legend. */
#include "render/array/figure.h"

#include "render/array/view-kind.h"

#include <math.h>

/* Along the top of the plot, from the right. */
static void
draw_legend (TsPen *pen, const TsFigure *figure)
{
  const TsStatistics *s = figure->statistics;
  const TsFrame *frame = figure->frame;
  const struct {
    const char *name;
    int64_t count;
    double value;
    uint32_t colour;
  } keys[] = {
    { "−Inf", s->neginf, -INFINITY, TS_NEGINF_COLOUR },
    { "+Inf", s->posinf, INFINITY, TS_POSINF_COLOUR },
    { "NaN", s->nan, NAN, TS_NAN_COLOUR },
  };
  double x =
      frame->origin[0] + MAX (frame->extent[0], MIN (200, frame->size[0] - frame->origin[0]));
  double y = frame->origin[1] - 13;

  for (size_t i = 0; i < G_N_ELEMENTS (keys); i++) {
    if (keys[i].count == 0)
      continue;

    g_autofree char *text =
        g_strdup_printf ("%'" G_GINT64_FORMAT " %s", keys[i].count, keys[i].name);
    ts_pen_use_ink (pen, 0.8);
    x -= ts_pen_write (pen, text, x, y, 1, 0.5, 0) + 11;
    ts_pen_mark (pen, x, y, 4, keys[i].value, keys[i].colour);
    x -= 20;
  }
}

static bool
draw_lone_number (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsPicture *picture = figure->picture;

  if (ts_array_get_numel (figure->plane->array) != 1 || frame->style == TS_FRAME_BARE
      || picture == NULL || picture->texts == NULL)
    return false;
  ts_pen_set_font (pen, CLAMP (frame->size[0] / 12, 10, 44), false);
  ts_pen_use_ink (pen, 0.85);
  ts_pen_write (pen, picture->texts->pdata[0], frame->size[0] / 2, frame->size[1] / 2, 0.5, 0.5,
                frame->size[0]);
  return true;
}

void
ts_figure_draw (cairo_t *cr, const TsFigure *figure)
{
  g_auto (TsPen) pen = ts_pen_make (cr, figure->font_family, figure->dark);
  const TsFrame *frame = figure->frame;

  if (figure->title != NULL) {
    ts_pen_set_font (&pen, 13, true);
    ts_pen_use_ink (&pen, 0.85);
    ts_pen_write (&pen, figure->title, frame->size[0] / 2, frame->origin[1] - 34, 0.5, 0.5,
                  frame->size[0] - 16);
    ts_pen_set_font (&pen, 11, false);
  }
  if (draw_lone_number (&pen, figure))
    return;
  figure->plane->spec.kind->draw (&pen, figure);
  if (frame->style == TS_FRAME_FULL && figure->statistics != NULL)
    draw_legend (&pen, figure);
}
