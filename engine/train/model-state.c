/* What a step can change in a model: tensors in place, the items of lists, and what a global is
 * bound to. The last two are kept as their differences from what the top level made. */
#include "train/model.h"

#include "ops/ops.h"

#include <json-glib/json-glib.h>

static const char *
find_global (const TsModel *model, const TsTensor *tensor)
{
  for (guint i = 0; i < ts_tensor_map_get_size (model->tensors); i++)
    if (ts_tensor_map_get_tensors (model->tensors)[i] == tensor)
      return ts_tensor_map_get_names (model->tensors)[i];
  return NULL;
}

/* A value that training made is [kind, what]: see docs/project-file.md. */
static JsonArray *
describe_item (TsModel *model, TsValue *item, const char *place, TsTensorMap *state, int depth)
{
  JsonArray *pair = json_array_new ();
  const char *global = item->kind == TS_VALUE_TENSOR ? find_global (model, item->tensor) : NULL;

  if (global || item->kind == TS_VALUE_STRING) {
    json_array_add_string_element (pair, global ? "global" : "string");
    json_array_add_string_element (pair, global ?: item->string);
  } else if (item->kind == TS_VALUE_TENSOR) {
    g_autofree char *name = g_strconcat ("variable/", place, NULL);
    ts_tensor_map_add (state, name, item->tensor);
    json_array_add_string_element (pair, "tensor");
    json_array_add_string_element (pair, name);
  } else if (item->kind == TS_VALUE_NONE || ts_value_is_number (item)) {
    g_autofree char *text = ts_value_to_string (item, NULL);
    json_array_add_string_element (pair, item->kind == TS_VALUE_FLOAT ? "float" : "literal");
    json_array_add_string_element (pair, text);
  } else if (ts_value_is_sequence (item) && depth < TS_MODEL_MAX_NESTING) {
    json_array_add_string_element (pair, item->kind == TS_VALUE_LIST ? "list" : "tuple");
    for (guint i = 0; i < item->items->len; i++) {
      g_autofree char *inner = g_strdup_printf ("%s.%u", place, i);
      json_array_add_array_element (
          pair, describe_item (model, ts_value_get_item (item, i), inner, state, depth + 1));
    }
  } else {
    ts_fail (model->s, "%s: a checkpoint cannot keep the %s that training put in %s", model->file,
             ts_value_get_type_name (item), place);
  }
  return pair;
}

static bool
is_original (const TsModelList *list, guint index)
{
  return index < list->original->items->len
         && ts_value_get_item (list->list, index) == ts_value_get_item (list->original, index);
}

/* NULL if the list is as the top level left it. */
static JsonArray *
describe_list (TsModel *model, const TsModelList *list, TsTensorMap *state)
{
  guint length = list->list->items->len, same = 0;

  while (same < length && is_original (list, same))
    same++;
  if (same == length && length == list->original->items->len)
    return NULL;

  JsonArray *items = json_array_new ();
  for (guint i = 0; i < length; i++) {
    g_autofree char *place = g_strdup_printf ("%s.%u", list->name, i);
    if (is_original (list, i))
      json_array_add_null_element (items);
    else
      json_array_add_array_element (
          items, describe_item (model, ts_value_get_item (list->list, i), place, state, 0));
  }
  return items;
}

static JsonObject *
describe_globals (TsModel *model, TsTensorMap *state)
{
  JsonObject *changed = json_object_new ();

  for (guint i = 0; i < ts_script_get_n_globals (model->script); i++) {
    const char *name = ts_script_get_global_name (model->script, i);
    TsValue *value = ts_script_get_global (model->script, name);

    if (value && value != g_hash_table_lookup (model->globals, name)
        && !g_str_equal (name, "training"))
      json_object_set_array_member (changed, name, describe_item (model, value, name, state, 0));
  }
  return changed;
}

char *
ts_model_describe_state (TsModel *model, TsTensorMap *state)
{
  g_autoptr (JsonObject) both = json_object_new ();
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), both);
  JsonObject *lists = json_object_new ();

  for (const char *const *name = ts_tensor_map_get_names (model->tensors); *name; name++)
    ts_tensor_map_add (state, *name, ts_tensor_map_lookup (model->tensors, *name));
  for (guint i = 0; i < model->lists->len; i++) {
    const TsModelList *list = &g_array_index (model->lists, TsModelList, i);
    JsonArray *items = describe_list (model, list, state);
    if (items)
      json_object_set_array_member (lists, list->name, items);
  }
  json_object_set_object_member (both, "lists", lists);
  json_object_set_object_member (both, "globals", describe_globals (model, state));
  return json_to_string (root, FALSE);
}

static const char *
get_text (JsonArray *array, guint index)
{
  JsonNode *node =
      index < json_array_get_length (array) ? json_array_get_element (array, index) : NULL;

  return node && json_node_get_value_type (node) == G_TYPE_STRING ? json_node_get_string (node)
                                                                  : "";
}

static TsValue *
read_literal (const char *text)
{
  if (g_str_equal (text, "None"))
    return ts_value_new_none ();
  if (g_str_equal (text, "True") || g_str_equal (text, "False"))
    return ts_value_new_bool (text[0] == 'T');
  return ts_value_new_int (g_ascii_strtoll (text, NULL, 10));
}

/* NULL if the description is damaged. */
static TsValue *
read_item (TsModel *model, JsonNode *node, const TsTensorMap *state)
{
  if (!JSON_NODE_HOLDS_ARRAY (node))
    return NULL;

  TsScope *s = model->s;
  JsonArray *pair = json_node_get_array (node);
  const char *kind = get_text (pair, 0), *what = get_text (pair, 1);

  if (g_str_equal (kind, "literal"))
    return read_literal (what);
  if (g_str_equal (kind, "string"))
    return ts_value_new_string (what);
  if (g_str_equal (kind, "global"))
    return ts_value_new_tensor (ts_tensor_map_lookup (model->tensors, what));
  if (g_str_equal (kind, "float"))
    return ts_value_new_float (g_ascii_strtod (what, NULL));
  if (g_str_equal (kind, "tensor") && ts_tensor_map_lookup (state, what))
    return ts_value_new_tensor (ts_clone (
        s, ts_to_device (s, ts_tensor_map_lookup (state, what), ts_scope_get_device (s))));
  if (!g_str_equal (kind, "list") && !g_str_equal (kind, "tuple"))
    return NULL;

  g_autoptr (TsValue) items = ts_value_new_sequence (*kind == 'l' ? TS_VALUE_LIST : TS_VALUE_TUPLE);
  for (guint i = 1; i < json_array_get_length (pair); i++) {
    TsValue *item = read_item (model, json_array_get_element (pair, i), state);
    if (!item)
      return NULL;
    ts_value_take_item (items, item);
  }
  return g_steal_pointer (&items);
}

static void
restore_list (TsModel *model, const TsModelList *list, JsonNode *node, const TsTensorMap *state)
{
  JsonArray *items = node && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  guint n_original = list->original->items->len;

  g_ptr_array_set_size (list->list->items, 0);
  for (guint i = 0; i < (items ? json_array_get_length (items) : n_original); i++) {
    TsValue *item = i < n_original && (!items || json_array_get_null_element (items, i))
                        ? ts_value_ref (ts_value_get_item (list->original, i))
                        : read_item (model, json_array_get_element (items, i), state);
    if (!item) {
      ts_fail (model->s, "the checkpoint's record of the list '%s' is damaged", list->name);
      return;
    }
    ts_value_take_item (list->list, item);
  }
}

static void
restore_globals (TsModel *model, JsonObject *changed, const TsTensorMap *state)
{
  g_autoptr (GList) names = json_object_get_members (changed);
  GHashTableIter iter;
  gpointer key, value;

  for (guint i = ts_script_get_n_globals (model->script); i-- > 0;) {
    const char *name = ts_script_get_global_name (model->script, i);
    if (!g_hash_table_contains (model->globals, name))
      ts_script_set_global (model->script, name, NULL);
  }
  g_hash_table_iter_init (&iter, model->globals);
  while (g_hash_table_iter_next (&iter, &key, &value))
    ts_script_set_global (model->script, key, value);

  for (GList *name = names; name; name = name->next) {
    g_autoptr (TsValue) item =
        read_item (model, json_object_get_member (changed, name->data), state);
    if (item)
      ts_script_set_global (model->script, name->data, item);
    else
      ts_fail (model->s, "the checkpoint's record of '%s' is damaged", (char *) name->data);
  }
}

static JsonObject *
get_object (JsonNode *root, const char *name)
{
  JsonNode *node = root && JSON_NODE_HOLDS_OBJECT (root)
                       ? json_object_get_member (json_node_get_object (root), name)
                       : NULL;

  return node && JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
}

void
ts_model_restore_state (TsModel *model, const TsTensorMap *state, const char *variables)
{
  g_autoptr (JsonNode) root = json_from_string (variables, NULL);
  JsonObject *lists = get_object (root, "lists"), *globals = get_object (root, "globals");

  if (!lists || !globals) {
    ts_fail (model->s, "the checkpoint's record of the model's variables is damaged");
    return;
  }
  for (const char *const *name = ts_tensor_map_get_names (model->tensors); *name; name++)
    ts_restore_tensor (model->s, ts_tensor_map_lookup (model->tensors, *name), state, *name);
  for (guint i = 0; i < model->lists->len; i++) {
    const TsModelList *list = &g_array_index (model->lists, TsModelList, i);
    restore_list (model, list, json_object_get_member (lists, list->name), state);
  }
  restore_globals (model, globals, state);
}
