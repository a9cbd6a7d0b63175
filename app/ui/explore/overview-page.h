/* What Explore shows of a file of many tensors, or of a stack of such files.
 *
 * Signal "chosen" (TsEntry *entry). */
#pragma once

#include "document/source.h"

#include <adwaita.h>

#define TS_TYPE_OVERVIEW_PAGE (ts_overview_page_get_type ())
G_DECLARE_FINAL_TYPE (TsOverviewPage, ts_overview_page, TS, OVERVIEW_PAGE, GtkBox)

/* It keeps the figures for as long as it is given the same file. NULL lets go of it.
 *
 * Its actions are overview.sort (s), overview.search (s) and overview.fold. */
void ts_overview_page_show (TsOverviewPage *self, TsSource *source);
TsSource *ts_overview_page_get_source (TsOverviewPage *self); /* or NULL */
