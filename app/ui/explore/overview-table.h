/* An overview's rows: a tree of modules in the file's order, or the tensors alone once they are
 * sorted or searched.
 *
 * Signal "chosen" (const TsMember *member). */
#pragma once

#include "document/file-survey.h"

#include <adwaita.h>

#define TS_TYPE_OVERVIEW_TABLE (ts_overview_table_get_type ())
G_DECLARE_FINAL_TYPE (TsOverviewTable, ts_overview_table, TS, OVERVIEW_TABLE, AdwBin)

void ts_overview_table_set_survey (TsOverviewTable *self, TsFileSurvey *survey); /* may be NULL */
void ts_overview_table_set_search (TsOverviewTable *self, const char *text);

/* One of ts_overview_get_keys(), after "-" to fall. Anything else is the file's order. */
void ts_overview_table_sort (TsOverviewTable *self, const char *key);

/* Folds the modules down to the layers, or unfolds all. */
void ts_overview_table_set_folded (TsOverviewTable *self, bool is_folded);

/* The tensors that the search finds. */
GPtrArray *ts_overview_table_dup_found (TsOverviewTable *self);
