/* The Explore page: the selected tensor, or a comparison, or with nothing open the welcome page. */
#pragma once

#include "document/document.h"

#include <adwaita.h>

#define TS_TYPE_EXPLORE_PAGE (ts_explore_page_get_type ())
G_DECLARE_FINAL_TYPE (TsExplorePage, ts_explore_page, TS, EXPLORE_PAGE, AdwBin)

/* Call once. */
void ts_explore_page_attach (TsExplorePage *self, TsDocument *document);

/* Takes the ids of two entries or of two sources; `b` is the reference. */
void ts_explore_page_compare (TsExplorePage *self, const char *a, const char *b);

/* Leaves a comparison for the selected tensor. */
void ts_explore_page_show_selected (TsExplorePage *self);

/* Shows the attributes of a source, in place of any tensor. */
void ts_explore_page_show_file (TsExplorePage *self, const char *id);

/* The same for the table of its tensors. */
void ts_explore_page_show_overview (TsExplorePage *self, const char *id);

/* While a file is on its way the page stays blank. Laying out the welcome page would delay it. */
void ts_explore_page_set_opening (TsExplorePage *self, bool is_opening);

/* Whether what it is to show has been read and measured. */
bool ts_explore_page_is_ready (TsExplorePage *self);

/* The actions of the group "view" or "compare". */
GActionGroup *ts_explore_page_get_actions (TsExplorePage *self, const char *group);

/* Shows one entry with another laid over it. Both are ids. */
void ts_explore_page_overlay (TsExplorePage *self, const char *picture, const char *overlay);
