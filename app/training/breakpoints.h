/* Where a step's operations stop: at the user's breakpoints, and at a fault. */
#pragma once

#include "render/graph/draw.h"

/* What stays the same of a vertex from step to step. Breakpoints are a set of these. */
char *ts_vertex_dup_key (const TsVertex *vertex);

bool ts_breakpoints_contain (GHashTable *breakpoints, const TsVertex *vertex);

/* The first of the step's TsMove after `after` that makes its fault or has one of the breakpoints,
 * which may be NULL; -1 if there is none. */
int ts_find_break (const TsStep *step, const GArray *moves, int after, GHashTable *breakpoints);
