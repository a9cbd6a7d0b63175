/* What an empty window shows: Open, examples, recent files, and any work that a crash left unsaved.
 */
#pragma once

#include "document/document.h"

#include <adwaita.h>

#define TS_TYPE_WELCOME_PAGE (ts_welcome_page_get_type ())
G_DECLARE_FINAL_TYPE (TsWelcomePage, ts_welcome_page, TS, WELCOME_PAGE, AdwBin)

/* Call once. */
void ts_welcome_page_attach (TsWelcomePage *self, TsDocument *document);
