#pragma once

#include <gio/gio.h>

/* Makes `store` hold `items`, leaving in place those at both ends that are there already, so that
 * lists on screen keep their scroll and focus. With `equal` NULL, only the same object is equal. */
void ts_list_store_update (GListStore *store, GPtrArray *items, GEqualFunc equal);
