/* Draws a diagram. It reads no tensor and skips what is outside the clip, so the main loop may. */
#pragma once

#include "render/graph/diagram.h"

typedef enum {
  TS_COLOUR_BY_GRADIENT,
  TS_COLOUR_BY_TIME,
  TS_COLOUR_BY_MEMORY,
  TS_COLOUR_BY_NOTHING,
} TsColourBy;

/* One operation's share of a step: its value, its gradient or, for a parameter, its update. */
typedef struct {
  TsPhase phase;
  int vertex;
} TsMove;

/* All the moves of a step, in the order in which they happen. */
GArray *ts_trace_list_moves (const TsTrace *trace);

typedef struct {
  TsColourBy colour_by;
  bool dark;
  int selected;       /* a vertex, or -1 */
  const TsMove *move; /* the last one made, if what comes after it is not to show yet; or NULL */
  const bool *matches, *breakpoints; /* for each vertex; may be NULL */
} TsGraphLook;

void ts_diagram_draw (cairo_t *cr, const TsDiagram *diagram, const TsGraphLook *look);

#define TS_GRAPH_LEGEND_WIDTH 250
#define TS_GRAPH_LEGEND_HEIGHT 26

/* What the colours mean, at the origin; nothing if no box has the figure. */
void ts_diagram_draw_legend (cairo_t *cr, const TsDiagram *diagram, const TsGraphLook *look);

/* "1.2 ms", "34 kB" or "0.0012". */
char *ts_graph_describe_figure (TsColourBy kind, double figure);
