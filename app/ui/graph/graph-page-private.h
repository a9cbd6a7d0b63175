#pragma once

#include "ui/graph/graph-canvas.h"
#include "ui/graph/graph-page.h"
#include "ui/graph/graph-source.h"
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

  TsGraphSource *source;
  bool is_listing;

  TsDiagram *diagram;
  TsStep *diagram_step;
  TsGraphLook look;  /* whenever there is a diagram, one of its vertices is selected */
  int next_selected; /* in the next diagram: a vertex, or one of the two above */
  TsMove move;
  bool is_new_step;
  bool reveals, unfolds; /* the next diagram is to show the selection, and to open its call */
  bool *matches, *breakpoints;
};

/* graph-choice.c */
void ts_graph_page_follow_sources (TsGraphPage *self);
void ts_graph_page_choose (TsGraphPage *self, const char *variable);

/* graph-export.c: the action takes a path, or just an extension to ask for one. */
void ts_graph_page_export (GSimpleAction *action, GVariant *parameter, gpointer self);
