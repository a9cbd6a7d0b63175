/* A diagram in Graphviz's language, and the places that dot gives its parts. */
#include "render/graph/diagram.h"
#include "render/graph/graphviz.h"
#include "render/graph/own-locale.h"

#include <math.h>

#define POINTS_PER_INCH_OF_DOT 72.0
#define MARGIN 16

/* dot makes a hidden node for each rank that a link passes, and slows down with their square. */
#define MOST_HIDDEN_NODES 1500
#define MANY_BOXES 300

static void
append_quoted (GString *dot, const char *text)
{
  for (; *text; text++)
    if (*text == '&')
      g_string_append (dot, "&amp;");
    else
      g_string_append_printf (dot, "%s%c", strchr ("\"\\", *text) ? "\\" : "", *text);
}

static void
write_box (GString *dot, const TsDiagram *diagram, int index, bool for_layout)
{
  const TsBox *box = ts_diagram_get_box (diagram, index);

  g_string_append_printf (dot, "  n%d", index);
  if (!for_layout) {
    g_string_append (dot, " [label=\"");
    append_quoted (dot, box->title);
    g_string_append (dot, box->name ? "\\n" : "");
    append_quoted (dot, box->name ?: "");
    g_string_append_printf (dot, "\\n%s\"%s%s]", box->shape, box->folded ? ", peripheries=2" : "",
                            box->value_nan || box->value_inf || box->grad_bad ? ", color=red" : "");
  }
  g_string_append (dot, ";\n");
}

/* Whether `call` is `outer` followed by one more part. */
static bool
is_directly_in (const char *call, const char *outer)
{
  const char *slash = strrchr (call, '/');
  size_t length = slash ? (size_t) (slash - call) : 0;

  return strlen (outer) == length && strncmp (call, outer, length) == 0;
}

static void
write_call (GString *dot, const TsDiagram *diagram, const char *call, bool for_layout)
{
  for (int i = 0; i < (int) diagram->boxes->len; i++) {
    const TsBox *box = ts_diagram_get_box (diagram, i);
    if (box->folded ? is_directly_in (box->call, call) : g_str_equal (box->call, call))
      write_box (dot, diagram, i, for_layout);
  }
  for (guint i = 0; i < diagram->frames->len; i++) {
    const TsCallFrame *frame = &g_array_index (diagram->frames, TsCallFrame, i);
    if (!is_directly_in (frame->call, call))
      continue;

    g_string_append_printf (dot, "  subgraph cluster%u {\n  label=\"", i);
    append_quoted (dot, for_layout ? "x" : frame->title);
    g_string_append (dot, for_layout ? "\"; margin=10; fontsize=10;\n" : "\";\n");
    write_call (dot, diagram, frame->call, for_layout);
    g_string_append (dot, "  }\n");
  }
}

/* How many ranks each link spans, if each box stands as low as it can. */
static int *
estimate_spans (const TsDiagram *diagram)
{
  g_autofree int *heights = g_new0 (int, diagram->boxes->len);
  int *spans = g_new (int, diagram->links->len + 1);
  const TsLink *links = (TsLink *) diagram->links->data;

  for (guint i = diagram->links->len; i-- > 0;)
    heights[links[i].from] = MAX (heights[links[i].from], heights[links[i].to] + 1);
  for (guint i = 0; i < diagram->links->len; i++)
    spans[i] = heights[links[i].from] - heights[links[i].to];
  return spans;
}

static int
find_longest_affordable (const int *spans, guint count)
{
  for (int longest = TS_MOST_BOXES;; longest /= 2) {
    int64_t hidden = 0;

    for (guint i = 0; i < count; i++)
      hidden += spans[i] <= longest ? MAX (0, spans[i] - 1) : 0;
    if (hidden <= MOST_HIDDEN_NODES)
      return longest;
  }
}

char *
ts_diagram_to_dot (const TsDiagram *diagram, bool for_layout)
{
  GString *dot = g_string_new ("digraph autograd {\n");
  g_autofree int *spans = estimate_spans (diagram);
  int longest = for_layout ? find_longest_affordable (spans, diagram->links->len) : G_MAXINT;
  char width[G_ASCII_DTOSTR_BUF_SIZE], height[G_ASCII_DTOSTR_BUF_SIZE];

  if (for_layout)
    g_string_append_printf (
        dot,
        "  nodesep=0.17; ranksep=0.3; %s\n  edge [arrowhead=none];\n"
        "  node [shape=box, fixedsize=true, label=\"\", width=%s, height=%s];\n",
        diagram->boxes->len > MANY_BOXES ? "nslimit=2; mclimit=0.2; splines=polyline;" : "",
        g_ascii_dtostr (width, sizeof width, TS_BOX_WIDTH / POINTS_PER_INCH_OF_DOT),
        g_ascii_dtostr (height, sizeof height, TS_BOX_HEIGHT / POINTS_PER_INCH_OF_DOT));
  else
    g_string_append (dot, "  node [shape=box, style=rounded];\n");
  write_call (dot, diagram, "", for_layout);

  for (guint i = 0; i < diagram->links->len; i++) {
    const TsLink *link = &g_array_index (diagram->links, TsLink, i);
    bool is_data = ts_diagram_get_box (diagram, link->from)->n_operations > 0 && spans[i] == 1;

    if (spans[i] <= longest)
      g_string_append_printf (dot, "  n%d -> n%d%s;\n", link->from, link->to,
                              is_data ? " [weight=4]" : "");
  }
  return g_string_free (g_string_append (dot, "}\n"), FALSE);
}

static Agnode_t *
find_node (Agraph_t *graph, int box)
{
  char name[16];

  g_snprintf (name, sizeof name, "n%d", box);
  return ts_graphviz.agnode (graph, name, 0);
}

static void
add_point (TsLink *link, double x, double y)
{
  cairo_rectangle_t *bounds = &link->bounds;
  double right = link->points->len ? MAX (bounds->x + bounds->width, x) : x;
  double bottom = link->points->len ? MAX (bounds->y + bounds->height, y) : y;

  bounds->x = link->points->len ? MIN (bounds->x, x) : x;
  bounds->y = link->points->len ? MIN (bounds->y, y) : y;
  bounds->width = right - bounds->x;
  bounds->height = bottom - bounds->y;
  g_array_append_vals (link->points, ((double[]){ x, y }), 2);
}

/* A link that dot did not route goes straight, behind the boxes on its way. */
static void
route_link (const TsDiagram *diagram, TsLink *link, Agraph_t *graph, double top)
{
  Agedge_t *edge = ts_graphviz.agedge (graph, find_node (graph, link->from),
                                       find_node (graph, link->to), NULL, 0);
  const bezier *curve =
      edge && ED_spl (edge) && ED_spl (edge)->size > 0 ? ED_spl (edge)->list : NULL;

  if (curve && curve->size >= 4) {
    for (size_t i = 0; i < (size_t) curve->size; i++)
      add_point (link, curve->list[i].x + MARGIN, top - curve->list[i].y);
    return;
  }

  const cairo_rectangle_t *from = &ts_diagram_get_box (diagram, link->from)->area;
  const cairo_rectangle_t *to = &ts_diagram_get_box (diagram, link->to)->area;
  add_point (link, from->x + from->width / 2, from->y + from->height);
  add_point (link, from->x + from->width / 2, (from->y + from->height + to->y) / 2);
  add_point (link, to->x + to->width / 2, (from->y + from->height + to->y) / 2);
  add_point (link, to->x + to->width / 2, to->y);
}

static void
read_frames (TsDiagram *diagram, Agraph_t *graph, double top)
{
  for (Agraph_t *inner = ts_graphviz.agfstsubg (graph); inner;
       inner = ts_graphviz.agnxtsubg (inner)) {
    guint index = g_ascii_strtoull (ts_graphviz.agnameof (inner) + strlen ("cluster"), NULL, 10);
    boxf bounds = GD_bb (inner);

    g_array_index (diagram->frames, TsCallFrame, index).area =
        (cairo_rectangle_t){ round (bounds.LL.x + MARGIN), round (top - bounds.UR.y),
                             round (bounds.UR.x - bounds.LL.x), round (bounds.UR.y - bounds.LL.y) };
    read_frames (diagram, inner, top);
  }
}

static void
read_places (TsDiagram *diagram, Agraph_t *graph)
{
  double top = GD_bb (graph).UR.y + MARGIN;

  diagram->width = ceil (GD_bb (graph).UR.x) + 2 * MARGIN;
  diagram->height = ceil (top) + MARGIN;
  for (int i = 0; i < (int) diagram->boxes->len; i++) {
    pointf middle = ND_coord (find_node (graph, i));
    ts_diagram_get_box (diagram, i)->area =
        (cairo_rectangle_t){ round (middle.x + MARGIN - TS_BOX_WIDTH / 2.0),
                             round (top - middle.y - TS_BOX_HEIGHT / 2.0), TS_BOX_WIDTH,
                             TS_BOX_HEIGHT };
  }
  for (guint i = 0; i < diagram->links->len; i++)
    route_link (diagram, &g_array_index (diagram->links, TsLink, i), graph, top);
  read_frames (diagram, graph, top);
}

/* Graphviz is not for two threads. The last layout is kept, since the steps of a run share theirs.
 */
bool
ts_diagram_lay_out (TsDiagram *diagram, GError **error)
{
  static GMutex mutex;
  static GVC_t *context;
  static Agraph_t *graph;
  static char *graph_text;

  g_autofree char *text = ts_diagram_to_dot (diagram, true);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  if (!ts_graphviz_load (error))
    return false;
  if (g_strcmp0 (text, graph_text) != 0) {
    ts_locale_isolate ();
    context = context ?: ts_graphviz.gvContext ();
    ts_graphviz.agseterr (AGMAX);
    if (graph) {
      ts_graphviz.gvFreeLayout (context, graph);
      ts_graphviz.agclose (graph);
    }
    g_clear_pointer (&graph_text, g_free);
    graph = ts_graphviz.agmemread (text);

    bool is_laid_out = graph && ts_graphviz.gvLayout (context, graph, "dot") == 0;
    ts_locale_rejoin ();
    if (!is_laid_out) {
      g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "Graphviz cannot lay the graph out: %s",
                   ts_graphviz.aglasterr () ?: "it gives no reason");
      return false;
    }
    graph_text = g_steal_pointer (&text);
  }
  read_places (diagram, graph);
  return true;
}
