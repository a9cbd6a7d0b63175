/* The console's variables as the window lists them and as a project stores them.
 *
 * The stored form is a JSON object with a member for each variable. docs/project-file.md gives its
 * values. Both functions run on the interpreter's thread. */
#pragma once

#include "common/entry.h"

/* Never changes once made. */
typedef struct {
  GPtrArray *entries; /* a TsEntry for each tensor, also for those in lists and tuples */
  GPtrArray *stored;  /* the TsEntry that `json` refers to: tensors, each once, and gradients */
  GStrv names;        /* of every variable, tensor or not */
  char *json;
  char *left_out; /* the names of those that cannot be stored, as a list to show; or NULL */
} TsVariables;

/* Entries of `previous`, which may be NULL, are used again for tensors that have not changed. */
TsVariables *ts_variables_capture (TsScript *script, const TsVariables *previous);
TsVariables *ts_variables_ref (TsVariables *variables);
void ts_variables_unref (TsVariables *variables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsVariables, ts_variables_unref)

/* Brings back all that it can, and reports the first variable that it could not. Graphs are not
 * stored, and `lost_graphs` says whether a tensor had one. */
bool ts_variables_restore (TsScript *script, TsScope *s, const char *json, TsProject *project,
                           bool *lost_graphs, GError **error);
