/* The searchable tree of files, variables, saved tensors and runs.
 *
 * Signals: "entry-chosen" (), when the user has selected a tensor, and "run-chosen" (char *name).
 */
#pragma once

#include "document/document.h"

#include <adwaita.h>

#define TS_TYPE_SIDEBAR (ts_sidebar_get_type ())
G_DECLARE_FINAL_TYPE (TsSidebar, ts_sidebar, TS, SIDEBAR, GtkBox)

/* Call once. */
void ts_sidebar_attach (TsSidebar *self, TsDocument *document);

/* It is blank until this is called. */
void ts_sidebar_show_rows (TsSidebar *self);

void ts_sidebar_start_search (TsSidebar *self);
