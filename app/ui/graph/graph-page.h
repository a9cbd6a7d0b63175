/* The Graph page: the autograd graph of a variable or of a training step, with the tensor view and
 * the script beside it. */
#pragma once

#include <adwaita.h>

#include "document/document.h"

#define TS_TYPE_GRAPH_PAGE (ts_graph_page_get_type ())
G_DECLARE_FINAL_TYPE (TsGraphPage, ts_graph_page, TS, GRAPH_PAGE, AdwBin)

/* Call once. Adds the page's actions, all named "graph-...", to the window. */
void ts_graph_page_attach (TsGraphPage *self, TsDocument *document, GActionMap *window);

void ts_graph_page_show_variable (TsGraphPage *self, const char *name);

/* Signal "present": the page has something to show, and the window should turn to it. */
