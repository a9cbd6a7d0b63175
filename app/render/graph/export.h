/* A graph as a file: SVG, PNG, PDF or DOT by the extension. Any thread may call. */
#pragma once

#include "render/graph/draw.h"

bool ts_graph_can_export (const char *path);

/* Always in the light colours, whatever the options say. */
bool ts_graph_export (TsTrace *trace, const TsGraphOptions *options, TsColourBy colour_by,
                      const char *path, GCancellable *cancellable, GError **error);
