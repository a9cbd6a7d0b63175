/* The console's interpreter. One thread at a time may use it. */
#pragma once

#include "console/journal.h"
#include "console/variables.h"

typedef struct TsKernel TsKernel;

typedef struct {
  char *text;     /* the value, as the console shows it; NULL if there is none */
  char *shown_id; /* of the entry that is worth looking at now, or NULL */
} TsKernelReply;

TsKernel *ts_kernel_new (TsMessageFunc listener, gpointer data);
void ts_kernel_free (TsKernel *kernel);

TsScope *ts_kernel_get_scope (TsKernel *kernel);
TsJournal *ts_kernel_get_journal (TsKernel *kernel);

/* Runs a command, in which the keys of `names` stand for their TsEntry. One that the command
 * changes in place, or makes need a gradient, becomes a variable. A final tensor becomes `_`. */
bool ts_kernel_run (TsKernel *kernel, const char *text, GHashTable *names, TsKernelReply *reply,
                    GError **error);

/* Returns the name that it took: `name`, or the next free one like it. */
char *ts_kernel_add_variable (TsKernel *kernel, const char *name, TsTensor *tensor, GError **error);

/* Either name may be a number instead, under which a deleted variable waits to be brought back. */
bool ts_kernel_rename_variable (TsKernel *kernel, const char *from, const char *to, GError **error);

bool ts_kernel_restore (TsKernel *kernel, const char *json, TsProject *project, bool *lost_graphs,
                        GError **error);

/* The variables as they are now. */
TsVariables *ts_kernel_capture (TsKernel *kernel);

/* `text` with whatever a variable's name cannot hold replaced. */
char *ts_kernel_make_name (const char *text);
