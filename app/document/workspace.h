/* The console's variables, and the jobs that use its interpreter. Main thread only.
 *
 * Signals:
 *   "listed"   the entries have been listed anew
 *   "changed"  after each job that may have changed variables, or their gradients */
#pragma once

#include "console/interpreter.h"
#include "document/device-choice.h"
#include "document/services.h"

#define TS_TYPE_WORKSPACE (ts_workspace_get_type ())
G_DECLARE_FINAL_TYPE (TsWorkspace, ts_workspace, TS, WORKSPACE, GObject)

TsWorkspace *ts_workspace_new (TsServices services, TsDeviceChoice *devices);

GListModel *ts_workspace_get_entries (TsWorkspace *self);

/* As they were after the last job. */
const TsVariables *ts_workspace_get_variables (TsWorkspace *self);

/* As TsJobKind, for work on the console's thread, after the commands that wait there. */
typedef struct {
  bool (*work) (TsInterpreter *interpreter, gpointer data, GError **error);
  void (*done) (gpointer owner, gpointer data, const GError *error);
  GDestroyNotify free;
  bool only_reads;
} TsWorkspaceJob;

/* The variables are listed anew before `done`. */
TsJob *ts_workspace_start (TsWorkspace *self, const TsWorkspaceJob *job, gpointer owner,
                           gpointer data, const char *label);

/* Makes a copy of a tensor a variable, under `name` or the next free name like it. */
void ts_workspace_add_variable (TsWorkspace *self, const char *name, TsTensor *tensor);

/* Reads the variables that `json` describes from the draft, and then calls `done (owner)`. */
void ts_workspace_restore (TsWorkspace *self, const char *json, gpointer owner,
                           void (*done) (gpointer owner));

/* Only with `is_whole` does it hold the variables that are too large to write at every change. */
TsSnapshot ts_workspace_snapshot (TsWorkspace *self, bool is_whole);
