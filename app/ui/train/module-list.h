/* Dotted names, listed by module and narrowed by a search entry. Choosing a module puts it into the
 * search, which opens it.
 *
 * Signal "chosen" (const char *name): one name was chosen. */
#pragma once

#include <adwaita.h>

#define TS_TYPE_MODULE_LIST (ts_module_list_get_type ())
G_DECLARE_FINAL_TYPE (TsModuleList, ts_module_list, TS, MODULE_LIST, AdwBin)

/* Call once. The entry must last as long as the list. */
void ts_module_list_set_search (TsModuleList *self, GtkEditable *search);

void ts_module_list_set_names (TsModuleList *self, const char *const *names); /* may be NULL */
