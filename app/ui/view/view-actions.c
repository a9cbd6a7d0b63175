#include "ui/view/view-actions.h"

#include "render/array/table.h"
#include "ui/common/actions.h"
#include "ui/view/partner-menu.h"

#include <glib/gi18n.h>
#include <math.h>

int
ts_find_name (const char *const *names, const char *name)
{
  for (int i = 0; name != NULL && names[i] != NULL; i++)
    if (strcmp (names[i], name) == 0)
      return i;
  return -1;
}

bool
ts_parse_index (const char *text, const TsArray *array, int64_t *index, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, " ,;[]()", -1);
  int count = 0;

  for (char **word = words; *word != NULL; word++) {
    if (**word == '\0' || count++ >= array->rank)
      continue;

    int64_t size = array->shape[count - 1];
    if (size == 0
        || !g_ascii_string_to_signed (*word, 10, -size, size - 1, &index[count - 1], NULL)) {
      g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, _ ("Axis %d takes 0 to %lld, not “%s”"),
                   count - 1, (long long) size - 1, *word);
      return false;
    }
    index[count - 1] = (index[count - 1] + size) % size;
  }
  if (count != array->rank)
    g_set_error (
        error, TS_ERROR, TS_ERROR_ARGUMENT,
        ngettext ("An index has %d number here", "An index has %d numbers here", array->rank),
        array->rank);
  return count == array->rank;
}

static void
fix_range (const TsViewModel *model, TsViewSpec *spec)
{
  spec->range = TS_RANGE_FIXED;
  if (model->slice.is_set) {
    spec->low = model->colouring.scale.low;
    spec->high = model->colouring.scale.high;
    if (spec->colormap == TS_COLORMAP_AUTO && spec->low >= 0
        && ts_colormap_is_diverging (model->colouring.colormap))
      spec->colormap = model->colouring.colormap;
  }
}

static void
choose (GSimpleAction *action, GVariant *value, gpointer data)
{
  TsViewModel *model = data;
  TsViewSpec spec = model->spec;
  const TsViewChoice *choice = ts_view_choices;

  while (strcmp (choice->name, g_action_get_name (G_ACTION (action))) != 0)
    choice++;

  int chosen = ts_find_name (choice->names, g_variant_get_string (value, NULL));
  if (chosen < 0)
    return;
  if (choice->names == ts_range_names && chosen == TS_RANGE_FIXED)
    fix_range (model, &spec);
  else
    TS_VIEW_CHOSEN (&spec, choice) = chosen;
  ts_view_model_set_spec (model, &spec);
}

/* Columns are named along one axis, for one kind of view. */
static void
rearrange (TsViewModel *model, TsViewSpec *spec)
{
  const TsViewSpec *old = &model->spec;
  bool same_axes = memcmp (old->axes, spec->axes, sizeof old->axes) == 0;

  if (old->kind != spec->kind || !same_axes)
    spec->settings[TS_SET_X] = spec->settings[TS_SET_Y] = NULL;
  if (old->kind == spec->kind && !same_axes)
    spec->settings[TS_SET_COLOUR_BY] = NULL;
  if (spec->kind->is_cloud && !old->kind->is_cloud && spec->settings[TS_SET_COLOUR_BY] == NULL)
    spec->settings[TS_SET_COLOUR_BY] = ts_view_model_guess_labels (model, spec->axes[TS_ROLE_ROWS]);
  if (!spec->kind->is_matrix || !same_axes)
    spec->settings[TS_SET_SORT] = spec->settings[TS_SET_DESCENDING] = NULL;
  ts_view_model_set_spec (model, spec);
}

static void
change_setting (GSimpleAction *action, GVariant *value, gpointer model)
{
  g_autoptr (GError) error = NULL;
  TsViewSetting setting = 0;

  while (strcmp (ts_view_settings[setting].name, g_action_get_name (G_ACTION (action))) != 0)
    setting++;
  if (!ts_view_model_set_setting (model, setting,
                                  ts_view_settings[setting].argument != NULL
                                      ? g_variant_get_string (value, NULL)
                                  : g_variant_get_boolean (value) ? "on"
                                                                  : NULL,
                                  &error))
    ts_view_model_say (model, error->message);
}

static void
show_rings (GSimpleAction *action, GVariant *value, gpointer model)
{
  ts_view_model_set_setting (model, TS_SET_RINGS, g_variant_get_boolean (value) ? NULL : "off",
                             NULL);
}

static void
show_crosshair (GSimpleAction *action, GVariant *value, gpointer model)
{
  ts_view_model_set_setting (model, TS_SET_NO_CROSSHAIR,
                             g_variant_get_boolean (value) ? NULL : "on", NULL);
}

/* Hides the overlay, or brings it back, to see what lies under it. */
static void
toggle_overlay (GSimpleAction *action, GVariant *unused, gpointer model)
{
  const char *opacity = TS_VIEW_MODEL (model)->spec.settings[TS_SET_OPACITY];
  bool is_hidden = ts_view_setting_get_number (opacity, 1) == 0;

  ts_view_model_set_setting (model, TS_SET_OPACITY,
                             is_hidden ? g_object_get_data (G_OBJECT (action), "opacity") : "0",
                             NULL);
  g_object_set_data (G_OBJECT (action), "opacity", is_hidden ? NULL : (gpointer) opacity);
}

/* Upwards, then downwards, then not at all. A negative column is the cursor's. */
static void
sort_by (GSimpleAction *action, GVariant *value, gpointer data)
{
  TsViewModel *model = data;
  TsViewSpec spec = model->spec;
  const char **settings = spec.settings;
  int64_t cell[2] = { g_variant_get_int64 (value) };

  if (model->array == NULL || !spec.kind->is_table || model->array->rank > 2
      || (cell[0] < 0 && !model->cursor.is_set))
    return;
  if (cell[0] < 0)
    ts_plane_get_cell (&model->plane, model->cursor.index, cell);
  if (cell[0] >= model->plane.size[0])
    return;

  g_autofree char *name = ts_table_name_column (&model->plane, cell[0]);
  bool is_again = g_strcmp0 (name, settings[TS_SET_SORT]) == 0,
       was_descending = settings[TS_SET_DESCENDING] != NULL;
  settings[TS_SET_SORT] = is_again && was_descending ? NULL : g_intern_string (name);
  settings[TS_SET_DESCENDING] = is_again && !was_descending ? g_intern_static_string ("on") : NULL;
  ts_view_model_set_spec (model, &spec);
}

/* From a point to its row in the table. */
static void
show_row (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsViewModel *model = data;
  TsViewSpec spec = model->spec;
  TsSpot cursor = model->cursor;

  ts_view_spec_set_kind (&spec, model->base, &ts_table_kind);
  ts_view_spec_assign (&spec, model->base, TS_ROLE_ROWS, model->spec.axes[TS_ROLE_ROWS]);
  ts_view_model_set_spec (model, &spec);
  ts_view_model_reveal (model, cursor.index);
}

static void
set_kind (GSimpleAction *action, GVariant *name, gpointer data)
{
  TsViewModel *model = data;
  TsViewSpec spec = model->spec;

  if (model->array == NULL)
    return;
  ts_view_spec_set_kind (&spec, model->base, ts_view_kind_find (g_variant_get_string (name, NULL)));
  rearrange (model, &spec);
}

static void
assign_role (GSimpleAction *action, GVariant *value, gpointer data)
{
  TsViewModel *model = data;
  TsViewSpec spec = model->spec;

  if (model->array == NULL)
    return;
  ts_view_spec_assign (&spec, model->base,
                       ts_find_name (ts_role_names, g_action_get_name (G_ACTION (action))),
                       g_variant_get_int32 (value));
  rearrange (model, &spec);
}

static void
transpose (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsViewModel *model = data;
  TsViewSpec spec = model->spec;

  if (model->array == NULL)
    return;
  ts_view_spec_assign (&spec, model->base, TS_ROLE_ROWS, spec.axes[TS_ROLE_COLUMNS]);
  rearrange (model, &spec);
}

static void
reverse (GSimpleAction *action, GVariant *value, gpointer model)
{
  TsViewSpec spec = TS_VIEW_MODEL (model)->spec;

  spec.reversed = g_variant_get_boolean (value);
  ts_view_model_set_spec (model, &spec);
}

static void
lock (GSimpleAction *action, GVariant *value, gpointer model)
{
  TsViewSpec spec = TS_VIEW_MODEL (model)->spec;

  spec.range = TS_RANGE_AUTO;
  if (g_variant_get_boolean (value))
    fix_range (model, &spec);
  ts_view_model_set_spec (model, &spec);
}

static void
set_range (GSimpleAction *action, GVariant *value, gpointer model)
{
  TsViewSpec spec = TS_VIEW_MODEL (model)->spec;

  spec.range = TS_RANGE_FIXED;
  g_variant_get (value, "(dd)", &spec.low, &spec.high);
  if (isfinite (spec.low) && isfinite (spec.high) && spec.low < spec.high)
    ts_view_model_set_spec (model, &spec);
}

static void
set_percentile (GSimpleAction *action, GVariant *value, gpointer model)
{
  TsViewSpec spec = TS_VIEW_MODEL (model)->spec;

  spec.range = TS_RANGE_PERCENTILE;
  spec.percentile = g_variant_get_double (value);
  if (spec.percentile >= 0 && spec.percentile < 50)
    ts_view_model_set_spec (model, &spec);
}

static void
read_as (GSimpleAction *action, GVariant *value, gpointer data)
{
  TsViewModel *model = data;
  g_autoptr (GError) error = NULL;

  if (model->array != NULL
      && !ts_view_model_set_read_as (model, ts_dtype_from_name (g_variant_get_string (value, NULL)),
                                     &error))
    ts_view_model_say (model, error->message);
}

static void
set_index (GSimpleAction *action, GVariant *value, gpointer model)
{
  int axis;
  gint64 position;

  g_variant_get (value, "(ix)", &axis, &position);
  ts_view_model_set_index (model, axis, position);
}

/* The slider that the keys move: the one that plays, or else the first. */
static int
get_main_slider (const TsViewModel *model)
{
  for (int axis = 0; model->playing < 0 && model->array != NULL && axis < model->array->rank;
       axis++)
    if (model->array->shape[axis] > 1 && ts_view_spec_has_slider (&model->spec, axis))
      return axis;
  return model->playing;
}

static void
step (GSimpleAction *action, GVariant *value, gpointer data)
{
  TsViewModel *model = data;
  int axis = get_main_slider (model);

  if (axis >= 0)
    ts_view_model_set_index (model, axis, model->spec.index[axis] + g_variant_get_int32 (value));
}

static void
play (GSimpleAction *action, GVariant *value, gpointer model)
{
  ts_view_model_play (model, g_variant_get_int32 (value));
}

static void
toggle_play (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsViewModel *model = data;

  ts_view_model_play (model, model->playing < 0 ? get_main_slider (model) : -1);
}

static void
find (GSimpleAction *action, GVariant *value, gpointer data)
{
  static const char *const names[] = { "nan", "posinf", "neginf", "min", "max", NULL };
  TsViewModel *model = data;
  const TsMeasures *whole = &model->whole.measures;
  double values[] = { NAN, INFINITY, -INFINITY, whole->statistics.min, whole->statistics.max };
  int which = ts_find_name (names, g_variant_get_string (value, NULL));

  if (which >= 3 && !(model->whole.is_set && whole->exact))
    ts_view_model_say (model,
                       _ ("The extremes are not known until all of the tensor has been read"));
  else if (which >= 0 && (which < 3 || whole->statistics.finite > 0))
    ts_view_model_find (model, values[which]);
}

static void
go_to (GSimpleAction *action, GVariant *value, gpointer data)
{
  TsViewModel *model = data;
  g_autoptr (GError) error = NULL;
  int64_t index[TS_MAX_RANK];

  if (model->array == NULL)
    return;
  if (ts_parse_index (g_variant_get_string (value, NULL), model->array, index, &error))
    ts_view_model_reveal (model, index);
  else
    ts_view_model_say (model, error->message);
}

static void
set_profile (GSimpleAction *action, GVariant *value, gpointer model)
{
  TS_VIEW_MODEL (model)->profile_axis = g_variant_get_int32 (value);
  ts_view_model_emit (model, TS_CHANGE_SELECTION);
}

static void
set_selecting (GSimpleAction *action, GVariant *value, gpointer model)
{
  TS_VIEW_MODEL (model)->selecting = g_variant_get_boolean (value);
  g_simple_action_set_state (action, value);
}

static void
select_region (GSimpleAction *action, GVariant *value, gpointer model)
{
  TsCells region;

  g_variant_get (value, "(xxxx)", &region.start[1], &region.start[0], &region.count[1],
                 &region.count[0]);
  ts_view_model_set_region (model, &region);
}

static void
select_all (GSimpleAction *action, GVariant *unused, gpointer model)
{
  ts_view_model_set_region (model, &(TsCells){ .count = { INT64_MAX, INT64_MAX } });
}

static void
clear_selection (GSimpleAction *action, GVariant *unused, gpointer model)
{
  ts_view_model_set_region (model, NULL);
  ts_view_model_set_cursor (model, NULL);
}

static void
zoom_fit (GSimpleAction *action, GVariant *unused, gpointer model)
{
  ts_view_model_set_viewport (model, (TsViewport){ 0 });
}

static void
measure_all (GSimpleAction *action, GVariant *unused, gpointer model)
{
  ts_view_model_measure_all (model);
}

static void
follow_model (GSimpleActionGroup *group, TsChange changes, TsViewModel *model)
{
  const TsViewSpec *spec = &model->spec;

  if (changes == TS_CHANGE_POINTER)
    return;
  for (const TsViewChoice *choice = ts_view_choices; choice->name != NULL; choice++)
    ts_set_action_state (group, choice->name,
                         g_variant_new_string (choice->names[TS_VIEW_CHOSEN (spec, choice)]));
  for (int role = 0; role < TS_N_ROLES; role++)
    ts_set_action_state (group, ts_role_names[role], g_variant_new_int32 (spec->axes[role]));
  for (TsViewSetting i = 0; changes & TS_CHANGE_SPEC && i < TS_N_VIEW_SETTINGS; i++)
    ts_set_action_state (
        group, ts_view_settings[i].name,
        ts_view_settings[i].argument != NULL
            ? g_variant_new_take_string (g_utf8_make_valid (spec->settings[i] ?: "", -1))
            : g_variant_new_boolean (spec->settings[i] != NULL));
  ts_set_action_state (
      group, "show-rings",
      g_variant_new_boolean (g_strcmp0 (spec->settings[TS_SET_RINGS], "off") != 0));
  ts_set_action_state (group, "show-crosshair",
                       g_variant_new_boolean (spec->settings[TS_SET_NO_CROSSHAIR] == NULL));
  ts_enable_action (group, "show-rings", (spec->kind->options & TS_OPTION_SHRINK) != 0);
  ts_enable_action (group, "show-crosshair", spec->kind->has_crosshair);
  ts_enable_action (group, "toggle-overlay", spec->settings[TS_SET_OVERLAY] != NULL);
  ts_enable_action (group, "show-row", spec->kind->is_cloud && model->cursor.is_set);
  ts_set_action_state (group, "kind", g_variant_new_string (spec->kind->name));
  ts_set_action_state (group, "reverse", g_variant_new_boolean (spec->reversed));
  ts_set_action_state (group, "lock", g_variant_new_boolean (spec->range == TS_RANGE_FIXED));
  ts_set_action_state (group, "play", g_variant_new_int32 (model->playing));
  ts_set_action_state (group, "profile",
                       g_variant_new_int32 (ts_view_model_get_profile_axis (model)));
  ts_set_action_state (group, "read-as",
                       g_variant_new_string (model->read_as != TS_DTYPE_AUTO
                                                 ? ts_dtype_get_name (model->read_as)
                                                 : "stored"));
  ts_enable_action (group, "read-as", model->stored != NULL && model->stored->data != NULL);
  ts_enable_action (group, "zoom-fit", model->viewport.zoom > 0);
  ts_enable_action (group, "clear-selection",
                    model->cursor.is_set || ts_view_model_has_region (model));
}

void
ts_view_actions_add (GSimpleActionGroup *group, TsViewModel *model)
{
  static const GActionEntry entries[] = {
    { "kind", NULL, "s", "''", set_kind },
    { "reverse", NULL, NULL, "false", reverse },
    { "lock", NULL, NULL, "false", lock },
    { "select", NULL, NULL, "false", set_selecting },
    { "read-as", NULL, "s", "'stored'", read_as },
    { "play", NULL, "i", "-1", play },
    { "profile", NULL, "i", "-1", set_profile },
    { "set-range", set_range, "(dd)" },
    { "set-percentile", set_percentile, "d" },
    { "set-index", set_index, "(ix)" },
    { "step", step, "i" },
    { "toggle-play", toggle_play },
    { "transpose", transpose },
    { "find", find, "s" },
    { "go-to", go_to, "s" },
    { "select-region", select_region, "(xxxx)" },
    { "select-all", select_all },
    { "clear-selection", clear_selection },
    { "zoom-fit", zoom_fit },
    { "measure-all", measure_all },
    { "show-rings", NULL, NULL, "true", show_rings },
    { "show-crosshair", NULL, NULL, "true", show_crosshair },
    { "toggle-overlay", toggle_overlay },
    { "sort-by", sort_by, "x" },
    { "show-row", show_row },
  };
  GActionMap *map = G_ACTION_MAP (group);

  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), model);
  for (const TsViewChoice *choice = ts_view_choices; choice->name != NULL; choice++)
    g_action_map_add_action_entries (map, &(GActionEntry){ choice->name, NULL, "s", "''", choose },
                                     1, model);
  for (int role = 0; role < TS_N_ROLES; role++)
    g_action_map_add_action_entries (
        map, &(GActionEntry){ ts_role_names[role], NULL, "i", "-1", assign_role }, 1, model);

  for (const TsViewSettingInfo *s = ts_view_settings; s < ts_view_settings + TS_N_VIEW_SETTINGS;
       s++)
    g_action_map_add_action_entries (
        map,
        &(GActionEntry){ s->name, NULL, s->argument != NULL ? "s" : NULL,
                         s->argument != NULL ? "''" : "false", change_setting },
        1, model);

  /* A window may keep the group for longer than the view lasts. */
  g_object_set_data_full (G_OBJECT (group), "model", g_object_ref (model), g_object_unref);
  ts_view_model_follow (model, G_CALLBACK (follow_model), group);
  follow_model (group, TS_CHANGE_ALL, model);
}
