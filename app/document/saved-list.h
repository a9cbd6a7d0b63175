/* The tensors that have been copied into a document's project. Main thread only.
 *
 * Signal "changed": the entries have. */
#pragma once

#include "common/entry.h"
#include "document/services.h"

#define TS_TYPE_SAVED_LIST (ts_saved_list_get_type ())
G_DECLARE_FINAL_TYPE (TsSavedList, ts_saved_list, TS, SAVED_LIST, GObject)

TsSavedList *ts_saved_list_new (TsServices services);

GListModel *ts_saved_list_get_entries (TsSavedList *self);

/* Lists these TsStoredInfo. Entries whose names remain are kept. */
void ts_saved_list_set (TsSavedList *self, GPtrArray *infos);

/* Copies a list of TsEntry into the project, each under its name or the next free one like it. */
void ts_saved_list_keep (TsSavedList *self, GListModel *entries);
