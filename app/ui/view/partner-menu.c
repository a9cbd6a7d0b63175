#include "ui/view/partner-menu.h"

#include "ui/view/view-scene.h"

#include <glib/gi18n.h>

#define MAX_ITEMS 40
#define MAX_SEARCHED_ENTRIES 5000

static TsInts
list_long_axes (TsInts shape, int64_t *sizes)
{
  int count = 0;

  for (int axis = 0; axis < MIN (shape.n, TS_MAX_RANK); axis++)
    if (shape.v[axis] != 1)
      sizes[count++] = shape.v[axis];
  return (TsInts){ sizes, count };
}

/* By the shape alone. The scene has the last word, and says what is wrong. */
static bool
fits (TsViewModel *model, TsViewSetting setting, int axis, TsEntry *entry)
{
  int64_t sizes[2][TS_MAX_RANK];
  TsInts own = list_long_axes (ts_array_get_shape (model->base), sizes[0]);
  TsInts other = list_long_axes (ts_entry_get_shape (entry), sizes[1]);
  const TsMember *member = ts_entry_get_member (entry);
  const TsFile *file = model->labels != NULL ? model->labels->file : NULL;
  bool is_own_column = file != NULL && ts_entry_get_file (entry) == file
                       && ts_array_get_column_axis (model->base) >= 0;
  bool takes_text = setting == TS_SET_COLOUR_BY || setting == TS_SET_COORDS;

  if (g_strcmp0 (ts_entry_get_title (entry), model->title) == 0 || is_own_column
      || (member != NULL
          && (member->problem != NULL || (member->dtype == TS_DTYPE_AUTO && !takes_text))))
    return false;
  if (setting != TS_SET_OVERLAY)
    return (other.n == 1 && axis >= 0 && other.v[0] == model->base->shape[axis])
           || (setting != TS_SET_COORDS && model->spec.kind->is_cloud && ts_ints_equal (own, other)
               && (setting == TS_SET_X || own.n == 1));

  int matched = 0;
  for (int i = 0; i < own.n && matched < other.n; i++)
    matched += own.v[i] == other.v[matched];
  return other.n >= 2 && matched == other.n;
}

static int
get_main_axis (const TsViewModel *model, TsViewSetting setting, int axis)
{
  if (setting == TS_SET_COORDS || setting == TS_SET_OVERLAY)
    return axis;
  return model->spec.axes[model->spec.kind->is_cloud ? TS_ROLE_ROWS : TS_ROLE_COLUMNS];
}

/* The axis whose indices can be chosen as columns, or -1. */
static int
get_column_axis (const TsViewModel *model, TsViewSetting setting, int axis)
{
  int other = model->base->rank == 2 && axis >= 0 ? 1 - axis : -1;

  if (setting == TS_SET_OVERLAY)
    return -1;
  if (model->spec.kind->is_cloud && setting != TS_SET_COORDS)
    return model->spec.axes[TS_ROLE_COLUMNS];
  return other >= 0
                 && (other == ts_array_get_column_axis (model->base)
                     || (setting != TS_SET_COORDS && model->base->shape[other] <= MAX_ITEMS))
             ? other
             : -1;
}

static void
add_item (GMenu *menu, const TsViewModel *model, TsViewSetting setting, int axis, const char *text,
          const char *value)
{
  g_autofree char *action = g_strconcat ("view.", ts_view_settings[setting].name, NULL);
  g_autofree char *line = ts_dup_short_text (text);
  g_autoptr (GString) label = g_string_new (line);

  g_string_replace (label, "_", "__", 0);
  if (ts_view_settings[setting].is_per_axis)
    value = ts_axes_set_value (model->spec.settings[setting], axis, value);

  g_autoptr (GMenuItem) item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target (item, action, "s", value ?: "");
  g_menu_append_item (menu, item);
}

static int
add_entries (GMenu *menu, TsViewModel *model, TsViewSetting setting, int axis)
{
  guint total = model->entries != NULL ? g_list_model_get_n_items (model->entries) : 0;
  int count = 0;

  for (guint i = 0; i < MIN (total, MAX_SEARCHED_ENTRIES) && count < (menu != NULL ? MAX_ITEMS : 1);
       i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (model->entries, i);

    if (!fits (model, setting, axis, entry))
      continue;
    count++;
    if (menu != NULL)
      add_item (menu, model, setting, axis, ts_entry_get_title (entry), ts_entry_get_id (entry));
  }
  return count;
}

GMenuModel *
ts_partner_menu_new (TsViewModel *model, TsViewSetting setting, int axis)
{
  GMenu *menu = g_menu_new ();
  g_autoptr (GMenu) columns = g_menu_new (), entries = g_menu_new ();
  int main_axis = get_main_axis (model, setting, axis),
      across = get_column_axis (model, setting, main_axis);

  add_item (menu, model, setting, axis,
            setting == TS_SET_OVERLAY ? C_ ("overlay", "None") : _ ("Automatic"), NULL);
  for (int64_t i = 0; across >= 0 && i < MIN (model->base->shape[across], MAX_ITEMS); i++) {
    const char *name = across == ts_array_get_column_axis (model->base)
                           ? ts_array_get_column_name (model->base, i)
                           : NULL;
    g_autofree char *number = g_strdup_printf ("%d", (int) i),
                    *text = g_strdup_printf (_ ("Column %d"), (int) i);

    add_item (columns, model, setting, main_axis, name ?: text, name ?: number);
  }
  if (setting != TS_SET_Y || model->spec.kind->is_cloud)
    add_entries (entries, model, setting, main_axis);
  g_menu_append_section (menu, NULL, G_MENU_MODEL (columns));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (entries));
  return G_MENU_MODEL (menu);
}

bool
ts_partner_menu_has_choices (TsViewModel *model, TsViewSetting setting, int axis)
{
  int main_axis = get_main_axis (model, setting, axis);

  return get_column_axis (model, setting, main_axis) >= 0
         || (setting != TS_SET_Y && add_entries (NULL, model, setting, main_axis) > 0);
}

const char *
ts_partner_get_name (TsViewModel *model, const char *value)
{
  TsEntry *entry = ts_view_model_find_entry (model, value);

  return entry != NULL ? ts_entry_get_name (entry) : value;
}

const char *
ts_view_model_guess_labels (TsViewModel *model, int axis)
{
  static const char *const names[] = { "y", "label", "labels", "target", "targets", NULL };
  guint total = model->entries != NULL && axis >= 0 && model->base->rank > 1
                    ? g_list_model_get_n_items (model->entries)
                    : 0;

  for (guint i = 0; i < MIN (total, MAX_SEARCHED_ENTRIES); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (model->entries, i);

    if (g_strv_contains (names, ts_entry_get_name (entry))
        && ts_entry_get_file (entry) == (model->labels != NULL ? model->labels->file : NULL)
        && fits (model, TS_SET_COLOUR_BY, axis, entry))
      return g_intern_string (ts_entry_get_id (entry));
  }
  return NULL;
}
