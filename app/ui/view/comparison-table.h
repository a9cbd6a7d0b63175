/* The rows of a comparison of two files, which can be searched and sorted.
 *
 * Signal "activate" (char *name): the user wants to see that pair. */
#pragma once

#include <adwaita.h>
#include <tensorscope.h>

#define TS_TYPE_COMPARISON_TABLE (ts_comparison_table_get_type ())
G_DECLARE_FINAL_TYPE (TsComparisonTable, ts_comparison_table, TS, COMPARISON_TABLE, AdwBin)

/* It copies what it needs of the TsComparisons. NULL empties it. */
void ts_comparison_table_set_rows (TsComparisonTable *self, GPtrArray *comparisons);
void ts_comparison_table_search (TsComparisonTable *self, const char *text);

/* The name `step` rows on from `name`, as they are now shown; NULL past either end. */
const char *ts_comparison_table_step (TsComparisonTable *self, const char *name, int step);
