/* What the console knows of its latest operations, and their graph does not: how long each took,
 * the command that it stands in, and the names of the files' tensors that it read. For one thread.
 */
#pragma once

#include <tensorscope.h>

typedef struct TsJournal TsJournal;

TsJournal *ts_journal_new (void);
void ts_journal_free (TsJournal *journal);

void ts_journal_begin_command (TsJournal *journal);

/* The tensor must live until the command ends. */
void ts_journal_note_name (TsJournal *journal, const char *name, TsTensor *tensor);

/* As TsScriptHooks has it. `command` is the GRefString in which the site's line counts. */
void ts_journal_note_operation (TsJournal *journal, char *command, TsSite *site,
                                TsValue *const *args, int n_args, TsValue *result);

/* Fills in a trace that nobody else has seen yet. */
void ts_journal_annotate (TsJournal *journal, TsTrace *trace);
