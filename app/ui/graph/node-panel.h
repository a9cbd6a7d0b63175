/* The selected node of a graph: its value, gradient or update in the tensor view, and its line of
 * the script; in an exported model, also its module and its line of Python. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_NODE_PANEL (ts_node_panel_get_type ())
G_DECLARE_FINAL_TYPE (TsNodePanel, ts_node_panel, TS, NODE_PANEL, AdwBin)

/* Adds the actions graph-side (s: "value", "gradient", "update" or "attention") and graph-keep. */
void ts_node_panel_attach (TsNodePanel *self, TsTraining *training, GActionMap *window);

typedef struct {
  TsTrace *trace; /* NULL for nothing */
  int vertex;
  TsStep *step;       /* NULL for a variable's graph */
  const TsMove *move; /* the last one made, or NULL */
  const char *script; /* may be NULL */
} TsNodeChoice;

/* With `follows`, it turns to the side that the move or the step's fault is about. */
void ts_node_panel_show (TsNodePanel *self, const TsNodeChoice *choice, bool follows);
