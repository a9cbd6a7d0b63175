/* A trace laid out as boxes and links. A call of one of the script's functions is a frame round its
 * boxes, or is folded into one box. Counted and immutable; any thread may make and use one. */
#pragma once

#include <cairo.h>
#include <tensorscope.h>

#define TS_MOST_BOXES 5000
#define TS_BOX_WIDTH 164
#define TS_BOX_HEIGHT 56
#define TS_THUMBNAIL_SIZE 44

typedef struct {
  bool unfold_all;
  const char *const *toggled; /* calls to show the other way than by default; may be NULL */
  bool dark;                  /* for the thumbnails */
} TsGraphOptions;

typedef struct {
  int vertex; /* for a folded call, its last */
  int first_vertex;
  int n_operations;
  char *call; /* the folded call, or else the one round it: "block[1]/attention[1]", or "" */
  bool folded;
  char *title, *name, *shape; /* "linear", "hidden" or NULL, and "128×256" */

  /* Over all its vertices. A figure is NaN where there is none. */
  double gradient, seconds, bytes;
  bool value_nan, value_inf, grad_bad;

  cairo_rectangle_t area;
  cairo_surface_t *thumbnail; /* may be NULL */
} TsBox;

typedef struct {
  int from, to;
  GArray *points; /* doubles, x then y: a start, then three points for each Bézier curve */
  cairo_rectangle_t bounds;
} TsLink;

typedef struct {
  char *call;
  const char *title; /* the last part of the call */
  cairo_rectangle_t area;
} TsCallFrame;

typedef struct {
  TsTrace *trace;
  GArray *boxes, *links,
      *frames; /* a box comes after those that it reads, a frame after its parent */
  int *box_of_vertex;
  double width, height;
} TsDiagram;

/* A small trace is shown whole; in a larger one, calls start folded. */
TsDiagram *ts_diagram_new (TsTrace *trace, const TsGraphOptions *options, GCancellable *cancellable,
                           GError **error);
TsDiagram *ts_diagram_ref (TsDiagram *diagram);
void ts_diagram_unref (TsDiagram *diagram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsDiagram, ts_diagram_unref)

static inline TsBox *
ts_diagram_get_box (const TsDiagram *diagram, int index)
{
  return &g_array_index (diagram->boxes, TsBox, index);
}

/* The box at a point, or -1. */
int ts_diagram_find_box (const TsDiagram *diagram, double x, double y);

/* The call whose frame has its title at a point, or NULL. */
const char *ts_diagram_find_frame (const TsDiagram *diagram, double x, double y);

/* The box to go to from `box` by an arrow key, or `box` if there is none. Up and down follow links.
 */
int ts_diagram_find_neighbour (const TsDiagram *diagram, int box, int dx, int dy);

/* The graph for Graphviz. With `for_layout` it has sizes and no text. */
char *ts_diagram_to_dot (const TsDiagram *diagram, bool for_layout);

/* layout.c: fills in the areas, the points and the size. */
bool ts_diagram_lay_out (TsDiagram *diagram, GError **error);

/* "128×256", or "scalar". */
char *ts_graph_describe_shape (const TsTensor *tensor);
