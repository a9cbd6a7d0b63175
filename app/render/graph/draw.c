#include "render/graph/draw.h"

#include "render/chart/axes.h"

#define RADIUS 9
#define READABLE_SCALE 0.4

typedef struct {
  TsPen *pen;
  const TsDiagram *diagram;
  const TsGraphLook *look;
  cairo_rectangle_t clip;
  TsValueScale scale;
  double zoom;
  bool detailed;
} Scene;

GArray *
ts_trace_list_moves (const TsTrace *trace)
{
  GArray *moves = g_array_new (FALSE, FALSE, sizeof (TsMove));

  for (TsPhase phase = TS_PHASE_FORWARD; phase <= TS_PHASE_UPDATE; phase++)
    for (int i = 0; i < trace->n_vertices; i++) {
      TsMove move = { phase, phase == TS_PHASE_BACKWARD ? trace->n_vertices - 1 - i : i };
      const TsVertex *v = &trace->vertices[move.vertex];

      if (phase == TS_PHASE_FORWARD
              ? v->kind == TS_VERTEX_OPERATION
              : v->grad && (phase == TS_PHASE_BACKWARD || v->kind == TS_VERTEX_PARAMETER))
        g_array_append_val (moves, move);
    }
  return moves;
}

char *
ts_graph_describe_figure (TsColourBy kind, double figure)
{
  char text[TS_NUMBER_TEXT_SIZE];

  if (kind == TS_COLOUR_BY_MEMORY)
    return g_format_size ((guint64) figure);
  if (kind != TS_COLOUR_BY_TIME)
    return g_strdup (ts_print_number (text, figure, 2));
  return g_strconcat (ts_print_number (text, figure * (figure < 1e-3 ? 1e6 : 1e3), 3),
                      figure < 1e-3 ? " µs" : " ms", NULL);
}

static double
get_figure (const TsBox *box, TsColourBy kind)
{
  return (double[]){ box->gradient, box->seconds, box->bytes, NAN }[kind];
}

/* Logarithmic, from the least figure that is not zero. False if there is none. */
static bool
measure_figures (const TsDiagram *diagram, TsColourBy kind, TsValueScale *scale)
{
  TsExtent extent = TS_NO_EXTENT;

  /* The gradient of the root is 1 by definition, and would only squeeze the others together. */
  for (int i = 0; i < (int) diagram->boxes->len - (kind == TS_COLOUR_BY_GRADIENT); i++)
    ts_extent_add (&extent, get_figure (ts_diagram_get_box (diagram, i), kind));
  *scale = ts_value_scale_make (TS_SCALING_LOG, extent.least_positive, extent.max, NAN);
  return extent.max > 0;
}

static uint32_t
get_paper (const TsPen *pen)
{
  return pen->dark ? 0x363636 : 0xFFFFFF;
}

static void
use_heat (TsPen *pen, double place)
{
  ts_pen_use_colour (pen, pen->dark ? 0xD97A00 : 0xFFA820, 0.04 + 0.56 * CLAMP (place, 0, 1));
}

static void
use_accent (TsPen *pen, double alpha)
{
  ts_pen_use_colour (pen, pen->dark ? 0x78AEED : 0x1C71D8, alpha);
}

static bool
shows (const Scene *scene, const cairo_rectangle_t *area)
{
  const cairo_rectangle_t *clip = &scene->clip;

  return area->x < clip->x + clip->width + 12 && area->x + area->width > clip->x - 12
         && area->y < clip->y + clip->height + 12 && area->y + area->height > clip->y - 12;
}

static bool
has_value (const Scene *scene, const TsBox *box)
{
  const TsMove *move = scene->look->move;

  return !move || move->phase != TS_PHASE_FORWARD || box->n_operations == 0
         || box->first_vertex <= move->vertex;
}

static bool
has_gradient (const Scene *scene, const TsBox *box)
{
  const TsMove *move = scene->look->move;

  return !move || move->phase == TS_PHASE_UPDATE
         || (move->phase == TS_PHASE_BACKWARD && box->vertex >= move->vertex);
}

static bool
is_box_of (const Scene *scene, int box, int vertex)
{
  return vertex >= 0 && scene->diagram->box_of_vertex[vertex] == box;
}

static bool
any_flag (const Scene *scene, int index, const bool *flags)
{
  const TsBox *box = ts_diagram_get_box (scene->diagram, index);

  for (int vertex = box->first_vertex; flags && vertex <= box->vertex; vertex++)
    if (flags[vertex] && is_box_of (scene, index, vertex))
      return true;
  return false;
}

static void
draw_frame (const Scene *scene, const TsCallFrame *frame)
{
  TsPen *pen = scene->pen;
  const cairo_rectangle_t *area = &frame->area;

  /* Only the part near the clip: a frame can be far taller than Cairo's coordinates reach. */
  double top = MAX (area->y, scene->clip.y - 50);
  double bottom = MIN (area->y + area->height, scene->clip.y + scene->clip.height + 50);
  ts_path_rounded_box (pen->cr, area->x, top, area->width, bottom - top, 12);
  ts_pen_use_ink (pen, 0.04);
  cairo_fill (pen->cr);
  if (scene->detailed && top == area->y) {
    g_autofree char *title = g_strconcat ("▾ ", frame->title, NULL);
    ts_pen_use_ink (pen, 0.6);
    ts_pen_set_font (pen, 11, true);
    ts_pen_write (pen, title, area->x + 10, area->y + 12, 0, 0.5, area->width - 20);
  }
}

static void
draw_link (const Scene *scene, const TsLink *link)
{
  cairo_t *cr = scene->pen->cr;
  const double *p = (const double *) link->points->data, *end = p + link->points->len - 2;
  bool lit = is_box_of (scene, link->to, scene->look->selected)
             || is_box_of (scene, link->from, scene->look->selected);
  bool reached = has_value (scene, ts_diagram_get_box (scene->diagram, link->to));

  if (lit && reached)
    use_accent (scene->pen, 1);
  else
    ts_pen_use_ink (scene->pen, reached ? 0.38 : 0.12);
  cairo_set_line_width (cr, MAX (lit ? 2 : 1.25, 0.7 / scene->zoom));
  cairo_move_to (cr, p[0], p[1]);
  for (; p + 6 <= end; p += 6)
    cairo_curve_to (cr, p[2], p[3], p[4], p[5], p[6], p[7]);
  cairo_stroke (cr);
  if (!scene->detailed)
    return;

  const double *before = end - 2;
  while (before > end - 6 && hypot (end[0] - before[0], end[1] - before[1]) < 1)
    before -= 2;
  double angle = atan2 (end[1] - before[1], end[0] - before[0]);
  cairo_move_to (cr, end[0], end[1]);
  cairo_line_to (cr, end[0] - 8 * cos (angle - 0.42), end[1] - 8 * sin (angle - 0.42));
  cairo_line_to (cr, end[0] - 8 * cos (angle + 0.42), end[1] - 8 * sin (angle + 0.42));
  cairo_fill (cr);
}

static void
outline (const Scene *scene, const cairo_rectangle_t *area, double grow)
{
  if (scene->detailed)
    ts_path_rounded_box (scene->pen->cr, area->x - grow, area->y - grow, area->width + 2 * grow,
                         area->height + 2 * grow, RADIUS + grow);
  else
    cairo_rectangle (scene->pen->cr, area->x - grow, area->y - grow, area->width + 2 * grow,
                     area->height + 2 * grow);
}

static void
ring (const Scene *scene, const cairo_rectangle_t *area, double grow, double width)
{
  outline (scene, area, grow);
  cairo_set_line_width (scene->pen->cr, MAX (width, 0.6 * width / scene->zoom));
  cairo_stroke (scene->pen->cr);
}

static void
draw_thumbnail (const Scene *scene, const TsBox *box, bool ready)
{
  TsPen *pen = scene->pen;
  const TsVertex *v = &scene->diagram->trace->vertices[box->vertex];
  double x = box->area.x + 6, y = box->area.y + 6;
  char text[TS_NUMBER_TEXT_SIZE];

  ts_pen_use_colour (pen, pen->dark ? 0x2A2A2A : 0xF4F4F4, ready ? 1 : 0.5);
  ts_path_rounded_box (pen->cr, x, y, TS_THUMBNAIL_SIZE, TS_THUMBNAIL_SIZE, 4);
  cairo_fill (pen->cr);
  if (ready && box->thumbnail) {
    cairo_save (pen->cr);
    cairo_translate (pen->cr, x, y);
    cairo_scale (pen->cr, 0.5, 0.5);
    cairo_set_source_surface (pen->cr, box->thumbnail, 0, 0);
    cairo_pattern_set_filter (cairo_get_source (pen->cr),
                              scene->zoom > 2 ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_BILINEAR);
    cairo_paint (pen->cr);
    cairo_restore (pen->cr);
  } else if (ready && v->value_survey.count == 1) {
    ts_pen_use_ink (pen, 0.85);
    ts_pen_set_font (pen, 11, false);
    ts_pen_write (
        pen, v->value_survey.n_inf ? "inf" : ts_print_number (text, v->value_survey.mean, 3),
        x + TS_THUMBNAIL_SIZE / 2.0, y + TS_THUMBNAIL_SIZE / 2.0, 0.5, 0.5, TS_THUMBNAIL_SIZE + 4);
  }
}

static void
draw_labels (const Scene *scene, const TsBox *box, double alpha)
{
  TsPen *pen = scene->pen;
  TsVertexKind kind = scene->diagram->trace->vertices[box->vertex].kind;
  double x = box->area.x + TS_THUMBNAIL_SIZE + 13, room = box->area.x + box->area.width - 5 - x;
  g_autofree char *title = g_strconcat (box->folded ? "▸ " : "", box->title, NULL);
  g_autofree char *second = box->name ? g_strdup (box->name)
                            : box->folded && box->n_operations == 1
                                ? g_strdup (scene->diagram->trace->vertices[box->vertex].operation)
                            : box->folded ? g_strdup_printf ("%d operations", box->n_operations)
                            : kind == TS_VERTEX_PARAMETER ? g_strdup ("parameter")
                                                          : NULL;
  double y = box->area.y + (second ? 13 : 20);

  ts_pen_set_font (pen, 13, true);
  ts_pen_use_ink (pen, 0.88 * alpha);
  ts_pen_write (pen, title, x, y, 0, 0.5, room);
  ts_pen_set_font (pen, 11, box->name != NULL);
  if (box->name)
    ts_pen_use_colour (pen, pen->dark ? 0xB5D5FA : 0x1A5FB4, alpha);
  else
    ts_pen_use_ink (pen, 0.62 * alpha);
  if (second)
    ts_pen_write (pen, second, x, y += 16, 0, 0.5, room);
  ts_pen_set_font (pen, 11, false);
  ts_pen_use_ink (pen, 0.7 * alpha);
  ts_pen_write (pen, box->shape, x, y + (second ? 14 : 17), 0, 0.5, room);
}

static void
draw_badge (const Scene *scene, const TsBox *box, const char *text)
{
  TsPen *pen = scene->pen;

  ts_pen_use_colour (pen, 0xE01B24, 1);
  ring (scene, &box->area, 0, 2);
  if (!scene->detailed)
    return;
  ts_pen_set_font (pen, 10, true);

  double width = ts_pen_measure (pen, text) + 12, right = box->area.x + box->area.width - 6;
  ts_path_rounded_box (pen->cr, right - width, box->area.y - 9, width, 16, 8);
  cairo_fill (pen->cr);
  ts_pen_use_colour (pen, 0xFFFFFF, 1);
  ts_pen_write (pen, text, right - width / 2, box->area.y - 1, 0.5, 0.5, 0);
}

static void
draw_marks (const Scene *scene, int index)
{
  TsPen *pen = scene->pen;
  const TsBox *box = ts_diagram_get_box (scene->diagram, index);

  if (any_flag (scene, index, scene->look->matches)) {
    ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 2), 0.9);
    ring (scene, &box->area, 6, 3);
  }
  if (is_box_of (scene, index, scene->look->selected)) {
    use_accent (pen, 1);
    ring (scene, &box->area, 2.5, 2.5);
  }
  if (has_value (scene, box) && (box->value_nan || box->value_inf))
    draw_badge (scene, box, box->value_nan ? "NaN" : "inf");
  else if (has_gradient (scene, box) && box->grad_bad)
    draw_badge (scene, box, "bad gradient");
  if (any_flag (scene, index, scene->look->breakpoints)) {
    ts_pen_use_colour (pen, 0xE01B24, 1);
    cairo_arc (pen->cr, box->area.x + 2, box->area.y + 2, MAX (7, 3 / scene->zoom), 0, 2 * G_PI);
    cairo_fill (pen->cr);
  }
}

static void
draw_card (const Scene *scene, const cairo_rectangle_t *area, bool ready)
{
  ts_pen_use_colour (scene->pen, get_paper (scene->pen), ready ? 1 : 0.55);
  outline (scene, area, 0);
  cairo_fill (scene->pen->cr);
  ts_pen_use_ink (scene->pen, ready ? 0.24 : 0.1);
  ring (scene, area, -0.5, 1);
}

static void
draw_box (const Scene *scene, int index)
{
  const TsBox *box = ts_diagram_get_box (scene->diagram, index);
  TsColourBy kind = scene->look->colour_by;
  bool ready = has_value (scene, box);
  cairo_rectangle_t behind = box->area;

  behind.x += 4;
  behind.y += 4;
  if (box->folded && scene->detailed)
    draw_card (scene, &behind, ready);
  draw_card (scene, &box->area, ready);
  if (get_figure (box, kind) > 0
      && (kind == TS_COLOUR_BY_GRADIENT ? has_gradient (scene, box) : ready)) {
    use_heat (scene->pen, ts_value_scale_place (&scene->scale, get_figure (box, kind)));
    outline (scene, &box->area, -1);
    cairo_fill (scene->pen->cr);
  }
  if (scene->detailed) {
    draw_thumbnail (scene, box, ready);
    draw_labels (scene, box, ready ? 1 : 0.4);
  }
  draw_marks (scene, index);
}

void
ts_diagram_draw (cairo_t *cr, const TsDiagram *diagram, const TsGraphLook *look)
{
  g_auto (TsPen) pen = ts_pen_make (cr, NULL, look->dark);
  Scene scene = { &pen, diagram, look };
  cairo_matrix_t matrix;
  double right, bottom;

  cairo_clip_extents (cr, &scene.clip.x, &scene.clip.y, &right, &bottom);
  scene.clip.width = right - scene.clip.x;
  scene.clip.height = bottom - scene.clip.y;
  cairo_get_matrix (cr, &matrix);
  scene.zoom = matrix.xx;
  scene.detailed = scene.zoom >= READABLE_SCALE;
  measure_figures (diagram, look->colour_by, &scene.scale);

  for (guint i = 0; i < diagram->frames->len; i++)
    if (shows (&scene, &g_array_index (diagram->frames, TsCallFrame, i).area))
      draw_frame (&scene, &g_array_index (diagram->frames, TsCallFrame, i));
  for (guint i = 0; i < diagram->links->len; i++) {
    const TsLink *link = &g_array_index (diagram->links, TsLink, i);
    if (shows (&scene, &link->bounds)
        && hypot (link->bounds.width, link->bounds.height) * scene.zoom > 1)
      draw_link (&scene, link);
  }
  for (int i = 0; i < (int) diagram->boxes->len; i++)
    if (shows (&scene, &ts_diagram_get_box (diagram, i)->area))
      draw_box (&scene, i);
}

void
ts_diagram_draw_legend (cairo_t *cr, const TsDiagram *diagram, const TsGraphLook *look)
{
  static const char *const titles[] = { "RMS gradient", "Time", "Memory" };
  g_auto (TsPen) pen = ts_pen_make (cr, NULL, look->dark);
  TsValueScale scale;

  if (!measure_figures (diagram, look->colour_by, &scale))
    return;

  g_autofree char *low = ts_graph_describe_figure (look->colour_by, scale.low);
  g_autofree char *high = ts_graph_describe_figure (look->colour_by, scale.high);
  double middle = TS_GRAPH_LEGEND_HEIGHT / 2.0;

  ts_pen_use_colour (&pen, get_paper (&pen), 0.92);
  ts_path_rounded_box (cr, 0, 0, TS_GRAPH_LEGEND_WIDTH, TS_GRAPH_LEGEND_HEIGHT, 8);
  cairo_fill (cr);
  ts_pen_use_ink (&pen, 0.75);

  double left = 18 + ts_pen_write (&pen, titles[look->colour_by], 8, middle, 0, 0.5, 0);
  left += 5 + ts_pen_write (&pen, low, left, middle, 0, 0.5, 0);
  double right = TS_GRAPH_LEGEND_WIDTH - 13
                 - ts_pen_write (&pen, high, TS_GRAPH_LEGEND_WIDTH - 8, middle, 1, 0.5, 0);
  for (int i = 0; i < 16; i++) {
    use_heat (&pen, i / 15.0);
    ts_pen_fill (&pen, left + (right - left) * i / 16, middle - 5, (right - left) / 16, 10);
  }
}
