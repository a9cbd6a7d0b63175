#include "ui/view/view-state.h"

#include "core/json-text.h"
#include "ui/view/view-actions.h"

#include <math.h>

static void
set_index (JsonObject *object, const char *key, const int64_t *index, int count)
{
  JsonArray *list = json_array_new ();

  for (int i = 0; i < count; i++)
    json_array_add_int_element (list, index[i]);
  json_object_set_array_member (object, key, list);
}

char *
ts_view_state_save (TsViewModel *model)
{
  const TsViewSpec *spec = &model->spec;
  g_autoptr (JsonObject) state = json_object_new ();
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), state);

  if (model->read_as != TS_DTYPE_AUTO)
    json_object_set_string_member (state, "read-as", ts_dtype_get_name (model->read_as));
  json_object_set_string_member (state, "kind", spec->kind->name);
  for (int role = 0; role < TS_N_ROLES; role++)
    json_object_set_int_member (state, ts_role_names[role], spec->axes[role]);
  set_index (state, "index", spec->index, model->array->rank);
  for (const TsViewChoice *choice = ts_view_choices; choice->name != NULL; choice++)
    json_object_set_string_member (state, choice->name,
                                   choice->names[TS_VIEW_CHOSEN (spec, choice)]);
  for (TsViewSetting i = 0; i < TS_N_VIEW_SETTINGS; i++)
    if (spec->settings[i] != NULL)
      json_object_set_string_member (state, ts_view_settings[i].name, spec->settings[i]);
  json_object_set_boolean_member (state, "reversed", spec->reversed);
  json_object_set_double_member (state, "percentile", spec->percentile);
  json_object_set_double_member (state, "low", spec->low);
  json_object_set_double_member (state, "high", spec->high);
  json_object_set_double_member (state, "zoom", model->viewport.zoom);
  json_object_set_double_member (state, "pan-x", model->viewport.centre[0]);
  json_object_set_double_member (state, "pan-y", model->viewport.centre[1]);
  json_object_set_int_member (state, "profile", model->profile_axis);
  if (model->cursor.is_set)
    set_index (state, "cursor", model->cursor.index, model->array->rank);
  if (ts_view_model_has_region (model)) {
    set_index (state, "region-start", model->region.start, 2);
    set_index (state, "region-size", model->region.count, 2);
  }
  return ts_json_to_text (root);
}

static JsonNode *
get_value (JsonObject *state, const char *key)
{
  JsonNode *node = json_object_get_member (state, key);

  return node != NULL && JSON_NODE_HOLDS_VALUE (node) ? node : NULL;
}

static const char *
get_string (JsonObject *state, const char *key)
{
  return get_value (state, key) != NULL ? json_node_get_string (get_value (state, key)) : NULL;
}

static int
get_choice (JsonObject *state, const char *key, const char *const *names, int otherwise)
{
  int choice = ts_find_name (names, get_string (state, key));

  return choice >= 0 ? choice : otherwise;
}

static double
get_number (JsonObject *state, const char *key, double limit, double otherwise)
{
  JsonNode *node = get_value (state, key);
  double value =
      node != NULL && get_string (state, key) == NULL ? json_node_get_double (node) : NAN;

  return fabs (value) <= limit ? value : otherwise;
}

static bool
get_index (JsonObject *state, const char *key, int64_t *index, int count)
{
  JsonNode *node = json_object_get_member (state, key);
  JsonArray *list =
      node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;

  if (list == NULL || (int) json_array_get_length (list) != count)
    return false;
  for (int i = 0; i < count; i++) {
    node = json_array_get_element (list, i);
    index[i] = json_node_get_value_type (node) == G_TYPE_INT64 ? json_node_get_int (node) : 0;
  }
  return true;
}

static TsViewSpec
read_spec (JsonObject *state, const TsArray *array, const TsLabels *labels)
{
  TsViewSpec spec = ts_view_spec_choose_labelled (array, labels);

  ts_view_spec_set_kind (&spec, array, ts_view_kind_find (get_string (state, "kind")));

  /* Axes mean nothing for an array of another rank. */
  if (get_index (state, "index", spec.index, array->rank))
    for (int role = 0; role < TS_N_ROLES; role++)
      spec.axes[role] = (int) get_number (state, ts_role_names[role], TS_MAX_RANK, spec.axes[role]);
  for (const TsViewChoice *choice = ts_view_choices; choice->name != NULL; choice++)
    TS_VIEW_CHOSEN (&spec, choice) =
        get_choice (state, choice->name, choice->names, TS_VIEW_CHOSEN (&spec, choice));
  for (TsViewSetting i = 0; i < TS_N_VIEW_SETTINGS; i++)
    ts_view_setting_parse (i, get_string (state, ts_view_settings[i].name), &spec.settings[i],
                           NULL);
  spec.reversed = get_number (state, "reversed", 1, 0) != 0;
  spec.percentile = fabs (get_number (state, "percentile", 50, spec.percentile));
  spec.low = get_number (state, "low", G_MAXDOUBLE, spec.low);
  spec.high = get_number (state, "high", G_MAXDOUBLE, spec.high);
  return spec;
}

void
ts_view_state_restore (TsViewModel *model, const char *json)
{
  g_autoptr (JsonNode) root = ts_json_parse (json);
  int64_t cursor[TS_MAX_RANK];
  TsCells region;

  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root))
    return;

  JsonObject *state = json_node_get_object (root);
  const char *dtype = get_string (state, "read-as");
  ts_view_model_set_read_as (model, dtype != NULL ? ts_dtype_from_name (dtype) : TS_DTYPE_AUTO,
                             NULL);

  TsViewSpec spec =
      read_spec (state, model->base, model->read_as == TS_DTYPE_AUTO ? model->labels : NULL);
  ts_view_model_set_spec (model, &spec);
  ts_view_model_set_viewport (model, (TsViewport){ fabs (get_number (state, "zoom", 100, 0)),
                                                   { get_number (state, "pan-x", 1, 0),
                                                     get_number (state, "pan-y", 1, 0) } });
  model->profile_axis = (int) get_number (state, "profile", TS_MAX_RANK, -1);
  ts_view_model_set_cursor (model, get_index (state, "cursor", cursor, model->array->rank) ? cursor
                                                                                           : NULL);
  ts_view_model_set_region (model, get_index (state, "region-start", region.start, 2)
                                           && get_index (state, "region-size", region.count, 2)
                                       ? &region
                                       : NULL);
}
