#pragma once

#include "ui/graph/graph-canvas.h"
#include "ui/graph/graph-page.h"
#include "ui/graph/node-panel.h"
#include "ui/train/transport-bar.h"

#define TS_SELECT_AFRESH (-1)
#define TS_SELECT_SAME (-2)

struct _TsGraphPage {
  AdwBin parent_instance;
  TsDocument *document;
  TsTraining *training;
  GActionMap *window;

  TsTransportBar *transport;
  GtkDropDown *source_choice;
  GtkStringList *sources;
  GtkSearchEntry *search;
  GtkStack *stack;
  AdwStatusPage *status;
  GtkWidget *content, *tools;
  GtkPopover *node_menu;
  TsGraphCanvas *canvas;
  TsNodePanel *panel;

  /* The variable whose graph it shows, or NULL for the training step. */
  char *variable;
  bool is_listing;

  /* The newest trace, and the step that it is of. The diagram follows on another thread. */
  TsTrace *trace;
  TsStep *step;
  TsJob *tracing, *laying_out;
  bool needs_layout;
  GPtrArray *toggled;
  bool unfold_all;

  TsDiagram *diagram;
  TsStep *diagram_step;
  TsGraphLook look;  /* whenever there is a diagram, one of its vertices is selected */
  int next_selected; /* in the next diagram: a vertex, or one of the two above */
  TsMove move;
  bool is_new_step;
  bool reveals, unfolds; /* the next diagram is to show the selection, and to open its call */
  bool *matches, *breakpoints;
};

/* graph-source.c: from the variable or the step to the diagram. */
void ts_graph_page_follow_sources (TsGraphPage *self);
void ts_graph_page_choose (TsGraphPage *self, const char *variable);
void ts_graph_page_lay_out (TsGraphPage *self);
TsGraphOptions ts_graph_page_get_options (TsGraphPage *self);

/* graph-page.c */
void ts_graph_page_set_diagram (TsGraphPage *self, TsDiagram *diagram, TsStep *step);
void ts_graph_page_say (TsGraphPage *self, const char *title, const char *description);
void ts_graph_page_follow_move (TsGraphPage *self);

/* graph-export.c: the action takes a path, or just an extension to ask for one. */
void ts_graph_page_export (GSimpleAction *action, GVariant *parameter, gpointer self);
