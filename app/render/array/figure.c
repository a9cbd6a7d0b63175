/* The figure as a whole, with its title and its legend. */
#include "render/array/figure.h"

#include "render/array/view-kind.h"

#include <glib/gi18n.h>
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
  } keys[] = {
    { "−Inf", s->neginf, -INFINITY },
    { "+Inf", s->posinf, INFINITY },
    { "NaN", s->nan, NAN },
  };
  double x =
      frame->origin[0] + MAX (frame->extent[0], MIN (200, frame->size[0] - frame->origin[0]));
  double y = frame->origin[1] - 13;
  TsColormap colormap =
      figure->plane->spec.kind->is_chart ? TS_COLORMAP_AUTO : figure->colouring->colormap;

  for (size_t i = 0; i < G_N_ELEMENTS (keys); i++) {
    if (keys[i].count == 0)
      continue;

    g_autofree char *text =
        g_strdup_printf ("%'" G_GINT64_FORMAT " %s", keys[i].count, keys[i].name);
    ts_pen_use_ink (pen, 0.8);
    x -= ts_pen_write (pen, text, x, y, 1, 0.5, 0) + 11;
    ts_pen_mark (pen, x, y, 4, keys[i].value, ts_colormap_get_special (colormap, keys[i].value));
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
  ts_pen_write (pen, picture->texts->pdata[0] ?: "–", frame->size[0] / 2, frame->size[1] / 2, 0.5,
                0.5, frame->size[0]);
  return true;
}

/* Over the middle of the plot, as far as the page allows. A long one is set smaller. */
static void
draw_title (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  double room = frame->size[0] - 8,
         middle = frame->origin[0] + (frame->extent[0] + frame->beyond) / 2;
  g_autofree char *line = g_strdelimit (g_strdup (figure->title), "\r\n", ' ');

  ts_pen_set_font (pen, 13, true);

  double width = ts_pen_measure (pen, line), half = MIN (width, room) / 2 + 4;
  ts_pen_set_font (pen, CLAMP (13 * (room - 4) / MAX (width, 1), 9, 13), true);
  ts_pen_use_ink (pen, 0.85);
  ts_pen_write (pen, line, CLAMP (middle, half, frame->size[0] - half),
                frame->origin[1] - (figure->is_print ? figure->above : 20) - 13, 0.5, 0.5, room);
  ts_pen_set_font (pen, 11, false);
}

void
ts_figure_draw (cairo_t *cr, const TsFigure *figure)
{
  g_auto (TsPen) pen = ts_pen_make (cr, figure->font_family, figure->dark);
  const TsFrame *frame = figure->frame;

  if (figure->is_print)
    ts_pen_set_print (&pen, figure->resolution);
  if (figure->title != NULL)
    draw_title (&pen, figure);
  if (draw_lone_number (&pen, figure))
    return;
  figure->plane->spec.kind->draw (&pen, figure);
  if (frame->style == TS_FRAME_FULL && figure->statistics != NULL
      && !figure->plane->spec.kind->is_cloud)
    draw_legend (&pen, figure);

  const char *notice = figure->plane->scene != NULL ? figure->plane->scene->notice : NULL;
  if (notice != NULL && frame->style == TS_FRAME_FULL && !figure->is_print) {
    ts_pen_use_ink (&pen, 0.62);
    ts_pen_write (&pen, _ (notice), frame->origin[0] + 6, frame->origin[1] + 2, 0, 0,
                  frame->extent[0] - 12);
  }
}
