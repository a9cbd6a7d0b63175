/* The console's interpreter. One thread at a time may use it. */
#pragma once

#include "console/journal.h"
#include "console/variables.h"

typedef struct TsInterpreter TsInterpreter;

typedef struct {
  char *text;       /* the value, as the console shows it; NULL if there is none */
  char *shown_id;   /* of the entry that is worth looking at now, or NULL */
  TsTensor *answer; /* a step's, if it is a tensor too large to print; or NULL */
} TsInterpreterReply;

TsInterpreter *ts_interpreter_new (TsMessageFunc listener, gpointer data);
void ts_interpreter_free (TsInterpreter *interpreter);

TsScope *ts_interpreter_get_scope (TsInterpreter *interpreter);
TsJournal *ts_interpreter_get_journal (TsInterpreter *interpreter);

/* Before a key of `names`, makes it stand for the entry's whole file, as a dictionary. */
#define TS_WHOLE_FILE "file:"

/* Runs a command, in which the keys of `names` stand for their TsEntry. One that the command
 * changes in place, or makes need a gradient, becomes a variable. A final tensor becomes `_`. */
bool ts_interpreter_run (TsInterpreter *interpreter, const char *text, GHashTable *names,
                         TsInterpreterReply *reply, GError **error);

/* A paused step, for commands to ask. */
typedef struct TsStepLink TsStepLink;

struct TsStepLink {
  TsStep *step; /* for its names; NULL if it has failed before it had them */
  bool (*ask) (TsStepLink *link, TsQuestion *question, const TsAsker *asker,
               GCancellable *cancellable, GError **error);
  void (*free) (TsStepLink *link);
};

/* asking.c: as ts_interpreter_run(), but a command that names something of the step runs there.
 * The step's names then come before the console's. What it assigns becomes a variable. */
bool ts_interpreter_ask (TsInterpreter *interpreter, const char *text, GHashTable *names,
                         TsStepLink *link, TsInterpreterReply *reply, GError **error);

/* Returns the name that it took: `name`, or the next free one like it. */
char *ts_interpreter_add_variable (TsInterpreter *interpreter, const char *name, TsTensor *tensor,
                                   GError **error);

/* Either name may be a number instead, under which a deleted variable waits to be brought back. */
bool ts_interpreter_rename_variable (TsInterpreter *interpreter, const char *from, const char *to,
                                     GError **error);

bool ts_interpreter_restore (TsInterpreter *interpreter, const char *json, TsProject *project,
                             bool *lost_graphs, GError **error);

/* The variables as they are now. */
TsVariables *ts_interpreter_capture (TsInterpreter *interpreter);

/* `text` with whatever a variable's name cannot hold replaced. */
char *ts_interpreter_make_name (const char *text);
