/* Graphviz's functions. It is loaded for the first graph, so that a picture does not wait for it.
 * One thread at a time. */
#pragma once

#include <glib.h>
#include <gvc.h>
#include <stdbool.h>

/* clang-format off */
#define TS_GRAPHVIZ_FUNCTIONS(F)                                                                   \
  F (agclose) F (agedge) F (agfstsubg) F (aglasterr) F (agmemread) F (agnameof) F (agnode)         \
  F (agnxtsubg) F (agseterr) F (gvContext) F (gvFreeLayout) F (gvLayout)
/* clang-format on */
#define TS_GRAPHVIZ_FIELD(name) __typeof__ (name) *(name);

typedef struct {
  TS_GRAPHVIZ_FUNCTIONS (TS_GRAPHVIZ_FIELD)
} TsGraphviz;

extern TsGraphviz ts_graphviz;

bool ts_graphviz_load (GError **error);
