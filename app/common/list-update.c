#include "common/list-update.h"

static gboolean
holds_at (GListStore *store, guint position, gpointer item, GEqualFunc equal)
{
  g_autoptr (GObject) held = g_list_model_get_item (G_LIST_MODEL (store), position);

  return equal ? equal (held, item) : held == item;
}

void
ts_list_store_update (GListStore *store, GPtrArray *items, GEqualFunc equal)
{
  guint first = 0, old_end = g_list_model_get_n_items (G_LIST_MODEL (store)), end = items->len;

  while (first < MIN (old_end, end) && holds_at (store, first, items->pdata[first], equal))
    first++;
  while (first < MIN (old_end, end)
         && holds_at (store, old_end - 1, items->pdata[end - 1], equal)) {
    old_end--;
    end--;
  }
  if (first < MAX (old_end, end))
    g_list_store_splice (store, first, old_end - first, first < end ? items->pdata + first : NULL,
                         end - first);
}
