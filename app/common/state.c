#include "common/state.h"

#include "core/json-text.h"

JsonObject *
ts_state_parse (const char *text)
{
  g_autoptr (JsonNode) root = ts_json_parse (text);

  return root && JSON_NODE_HOLDS_OBJECT (root) ? json_node_dup_object (root) : NULL;
}

char *
ts_state_to_string (JsonObject *object)
{
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);

  return ts_json_to_text (root);
}

JsonObject *
ts_state_copy (JsonObject *object)
{
  g_autofree char *text = ts_state_to_string (object);

  return ts_state_parse (text);
}

static JsonNode *
get_member (JsonObject *object, const char *name, GType type)
{
  JsonNode *node = object ? json_object_get_member (object, name) : NULL;

  return node && json_node_get_value_type (node) == type ? node : NULL;
}

const char *
ts_state_get_string (JsonObject *object, const char *name)
{
  JsonNode *node = get_member (object, name, G_TYPE_STRING);

  return node ? json_node_get_string (node) : NULL;
}

JsonObject *
ts_state_get_object (JsonObject *object, const char *name)
{
  JsonNode *node = get_member (object, name, JSON_TYPE_OBJECT);

  return node ? json_node_get_object (node) : NULL;
}

JsonArray *
ts_state_get_array (JsonObject *object, const char *name)
{
  JsonNode *node = get_member (object, name, JSON_TYPE_ARRAY);

  return node ? json_node_get_array (node) : NULL;
}

bool
ts_state_get_boolean (JsonObject *object, const char *name, bool fallback)
{
  JsonNode *node = get_member (object, name, G_TYPE_BOOLEAN);

  return node ? json_node_get_boolean (node) : fallback;
}

GPtrArray *
ts_state_dup_strings (JsonObject *object, const char *name)
{
  GPtrArray *strings = g_ptr_array_new_with_free_func (g_free);
  JsonArray *array = ts_state_get_array (object, name);

  for (guint i = 0; array && i < json_array_get_length (array); i++) {
    JsonNode *node = json_array_get_element (array, i);

    if (json_node_get_value_type (node) == G_TYPE_STRING)
      g_ptr_array_add (strings, g_utf8_make_valid (json_node_get_string (node), -1));
  }
  return strings;
}

void
ts_state_set_strings (JsonObject *object, const char *name, GPtrArray *strings)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; i < strings->len; i++)
    json_array_add_string_element (array, strings->pdata[i]);
  json_object_set_array_member (object, name, array);
}

double
ts_state_get_number (JsonObject *object, const char *name, double least, double most,
                     double fallback)
{
  JsonNode *node = object ? json_object_get_member (object, name) : NULL;
  GType type = node ? json_node_get_value_type (node) : G_TYPE_INVALID;
  double number =
      type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double (node) : fallback;

  return number >= least && number <= most ? number : fallback;
}
