/* Writes the console's variables into the draft, each only if it has changed. Main thread only. */
#pragma once

#include "console/variables.h"
#include "document/draft.h"
#include "document/messages.h"

typedef struct TsVariableStore TsVariableStore;

TsVariableStore *ts_variable_store_new (TsMessages *messages);
void ts_variable_store_free (TsVariableStore *store);

/* Says that the variables have just been read from the draft. Only while nothing is written. */
void ts_variable_store_note_read (TsVariableStore *store, const TsVariables *variables);

/* Without `is_whole` it passes over very large ones, and tells the user so once. */
TsSnapshot ts_variable_store_snapshot (TsVariableStore *store, TsVariables *variables,
                                       bool is_whole);
