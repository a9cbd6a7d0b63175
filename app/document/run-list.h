/* A document's training runs, and keeping them in its project. Main thread only.
 *
 * Signals:
 *   "changed"     a run came, went, failed, was renamed, hidden or shown
 *   "data-found"  there is a new place to look for data that has moved */
#pragma once

#include "document/services.h"

#define TS_TYPE_RUN_LIST (ts_run_list_get_type ())
G_DECLARE_FINAL_TYPE (TsRunList, ts_run_list, TS, RUN_LIST, GObject)

TsRunList *ts_run_list_new (TsServices services);

GPtrArray *ts_run_list_get_runs (TsRunList *self);           /* of TsRun, oldest first */
TsRun *ts_run_list_find (TsRunList *self, const char *name); /* both may be NULL */
char *ts_run_list_find_free_name (TsRunList *self, const char *stem);

/* A run whose name is taken gets another. */
void ts_run_list_add (TsRunList *self, TsRun *run);
void ts_run_list_add_all (TsRunList *self, const GPtrArray *runs);

/* `run` takes the other's name and place. */
void ts_run_list_replace (TsRunList *self, TsRun *old, TsRun *run);

/* Looks whether the run has gained anything that is to be stored. */
bool ts_run_list_note_progress (TsRunList *self, TsRun *run);

/* For a change that its revision does not count, such as a new place of its data. */
void ts_run_list_store_again (TsRunList *self, TsRun *run);

void ts_run_list_rename (TsRunList *self, TsRun *run, const char *name);
void ts_run_list_delete (TsRunList *self, TsRun *run);
void ts_run_list_delete_all (TsRunList *self, const GPtrArray *runs);
void ts_run_list_undo_delete (TsRunList *self);
void ts_run_list_import_log (TsRunList *self, const char *path);

/* Whether its curves are laid over the others. */
bool ts_run_list_is_shown (TsRunList *self, TsRun *run);
void ts_run_list_set_shown (TsRunList *self, TsRun *run, bool shown);
void ts_run_list_set_all_shown (TsRunList *self, const GPtrArray *runs, bool shown);

/* Stores a run's linked data in the project. */
void ts_run_list_embed_data (TsRunList *self, TsRun *run);

/* A file that the user has located. Any run's missing data is looked for in and beside it. */
void ts_run_list_set_data_hint (TsRunList *self, const char *path);
const char *ts_run_list_get_data_hint (TsRunList *self); /* or NULL */

/* On another thread. A damaged run does not keep the others from opening, and sets `damage`. */
GPtrArray *ts_read_runs (TsProject *project, GError **damage, GError **error);

/* Replaces all runs by those just read from the draft. */
void ts_run_list_adopt (TsRunList *self, GPtrArray *runs);

TsSnapshot ts_run_list_snapshot (TsRunList *self);
