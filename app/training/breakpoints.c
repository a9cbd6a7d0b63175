#include "training/breakpoints.h"

char *
ts_vertex_dup_key (const TsVertex *v)
{
  if (v->kind != TS_VERTEX_OPERATION || !v->site)
    return g_strdup (v->name ?: "");
  return g_strdup_printf ("%s:%d:%d:%s", v->site->call, v->site->line, v->site->column,
                          v->operation);
}

bool
ts_breakpoints_contain (GHashTable *breakpoints, const TsVertex *vertex)
{
  g_autofree char *key = g_hash_table_size (breakpoints) ? ts_vertex_dup_key (vertex) : NULL;

  return key && g_hash_table_contains (breakpoints, key);
}

int
ts_find_break (const TsStep *step, const GArray *moves, int after, GHashTable *breakpoints)
{
  for (int i = after + 1; moves && i < (int) moves->len; i++) {
    const TsFault *fault = &step->fault;
    const TsMove *move = &g_array_index (moves, TsMove, i);
    bool is_fault = fault->message && move->phase == fault->phase
                    && (move->phase == TS_PHASE_FORWARD ? move->vertex >= fault->vertex
                                                        : move->vertex == fault->vertex);

    if (is_fault
        || (breakpoints
            && ts_breakpoints_contain (breakpoints, &step->trace->vertices[move->vertex])))
      return i;
  }
  return -1;
}
