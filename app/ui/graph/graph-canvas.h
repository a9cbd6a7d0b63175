/* A diagram on screen, to pan, zoom and move through by pointer or keyboard.
 *
 * Signals:
 *   "picked" (int vertex)
 *   "fold" (const char *call)  the user wants a call folded, or unfolded
 *   "menu" (double x, double y) */
#pragma once

#include "render/graph/draw.h"

#include <gtk/gtk.h>

#define TS_TYPE_GRAPH_CANVAS (ts_graph_canvas_get_type ())
G_DECLARE_FINAL_TYPE (TsGraphCanvas, ts_graph_canvas, TS, GRAPH_CANVAS, GtkDrawingArea)

/* `look` must outlive the canvas, and fit the diagram whenever it draws. */
void ts_graph_canvas_set_up (TsGraphCanvas *self, const TsGraphLook *look);

/* A diagram of the same size as the one before keeps the view. May be NULL. */
void ts_graph_canvas_set_diagram (TsGraphCanvas *self, TsDiagram *diagram);

/* Brings a vertex into view, at a readable size. */
void ts_graph_canvas_reveal (TsGraphCanvas *self, int vertex);

/* A factor of 0 fits the whole diagram. */
void ts_graph_canvas_zoom (TsGraphCanvas *self, double factor);
