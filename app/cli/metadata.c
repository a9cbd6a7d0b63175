#include "cli/metadata.h"

#include <math.h>
#include <stdio.h>

#define MAX_PRINTED 40
#define MAX_CHARACTERS 100

/* JSON has no NaN, which is many a file's fill value, so such numbers are strings. */
static JsonNode *
to_json (GVariant *value)
{
  JsonNode *node = json_node_alloc ();

  if (g_variant_is_of_type (value, G_VARIANT_TYPE_ARRAY)) {
    g_autoptr (JsonArray) list = json_array_new ();

    for (gsize i = 0; i < g_variant_n_children (value); i++) {
      g_autoptr (GVariant) item = g_variant_get_child_value (value, i);

      json_array_add_element (list, to_json (item));
    }
    return json_node_init_array (node, list);
  }
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_STRING))
    return json_node_init_string (node, g_variant_get_string (value, NULL));
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_BOOLEAN))
    return json_node_init_boolean (node, g_variant_get_boolean (value));
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_INT64))
    return json_node_init_int (node, g_variant_get_int64 (value));
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_UINT64)
      && g_variant_get_uint64 (value) <= G_MAXINT64)
    return json_node_init_int (node, (int64_t) g_variant_get_uint64 (value));
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE)
      && isfinite (g_variant_get_double (value)))
    return json_node_init_double (node, g_variant_get_double (value));

  g_autofree char *text = ts_attribute_to_text (value);
  return json_node_init_string (node, text);
}

static void
add_attributes (JsonObject *object, const char *key, TsFile *file, const TsMember *member)
{
  g_autoptr (GVariant) attributes = ts_file_dup_attributes (file, member);
  const char *name;
  GVariantIter iter;
  GVariant *value;

  if (g_variant_iter_init (&iter, attributes) > 0 && !json_object_has_member (object, key))
    json_object_set_object_member (object, key, json_object_new ());
  while (g_variant_iter_loop (&iter, "{&sv}", &name, &value))
    json_object_set_member (json_object_get_object_member (object, key), name, to_json (value));
}

/* NULL if nothing is known of the positions along the axis. */
static JsonObject *
describe_positions (const TsAxis *axis)
{
  if (axis == NULL || (axis->coordinates == NULL && axis->step == 0 && axis->unit == NULL))
    return NULL;

  JsonObject *object = json_object_new ();
  if (axis->coordinates != NULL) {
    json_object_set_string_member (object, "member", axis->coordinates);
  } else if (axis->step != 0) {
    json_object_set_double_member (object, "start", axis->start);
    json_object_set_double_member (object, "step", axis->step);
  }
  if (axis->unit != NULL)
    json_object_set_string_member (object, "unit", axis->unit);
  return object;
}

void
ts_json_set_metadata (JsonObject *object, TsFile *file, const TsMember *member, bool with_file)
{
  g_autoptr (JsonArray) names = json_array_new ();
  g_autoptr (JsonArray) places = json_array_new ();
  bool has_names = false, has_places = false;

  for (int i = 0; i < member->shape.n; i++) {
    const TsAxis *axis = ts_file_get_axis (file, member, i);
    JsonObject *positions = describe_positions (axis);

    json_array_add_string_element (names, axis != NULL ? axis->name : NULL);
    json_array_add_object_element (places, positions);
    has_names |= axis != NULL && axis->name != NULL;
    has_places |= positions != NULL;
  }
  if (has_names)
    json_object_set_array_member (object, "axes", g_steal_pointer (&names));
  if (has_places)
    json_object_set_array_member (object, "coordinates", g_steal_pointer (&places));
  if (with_file)
    add_attributes (object, ts_file_stands_for (file, member) ? "attributes" : "file_attributes",
                    file, NULL);
  add_attributes (object, "attributes", file, member);
}

static void
add_line (GPtrArray *lines, char *name, const char *text)
{
  g_autofree char *start =
      g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_CHARACTERS));

  g_ptr_array_add (lines, name);
  g_ptr_array_add (lines, g_strconcat (start, strlen (start) < strlen (text) ? "…" : "", NULL));
}

static void
add_axis_lines (GPtrArray *lines, TsFile *file, const TsMember *member)
{
  for (int i = 0; i < member->shape.n; i++) {
    const TsAxis *axis = ts_file_get_axis (file, member, i);

    if (axis == NULL || (axis->name == NULL && axis->step == 0))
      continue;

    g_autoptr (GString) text = g_string_new (axis->name);
    if (axis->coordinates == NULL && axis->step != 0)
      g_string_append_printf (text, "%ssteps of %g", text->len > 0 ? ", " : "", axis->step);
    if (axis->unit != NULL)
      g_string_append_printf (text, " (%s)", axis->unit);
    add_line (lines, g_strdup_printf ("axis %d", i), text->str);
  }
}

static void
add_attribute_lines (GPtrArray *lines, TsFile *file, const TsMember *member)
{
  g_autoptr (GVariant) attributes = ts_file_dup_attributes (file, member);
  const char *name;
  GVariantIter iter;
  GVariant *value;

  g_variant_iter_init (&iter, attributes);
  while (g_variant_iter_loop (&iter, "{&sv}", &name, &value)) {
    g_autofree char *text = ts_attribute_to_text (value);

    add_line (lines, g_strdup (name), text);
  }
}

void
ts_cli_print_metadata (TsFile *file, const TsMember *member)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (TsTextTable) table = ts_text_table_new ("l");
  const TsMember *shown =
      member == NULL && ts_file_is_single (file) ? ts_file_get_member (file, 0) : member;

  if (shown != NULL) {
    add_axis_lines (lines, file, shown);
    add_attribute_lines (lines, file, shown);
  }
  if (member == NULL)
    add_attribute_lines (lines, file, NULL);
  if (lines->len == 0)
    return;

  for (guint i = 0; i < MIN (lines->len, 2 * MAX_PRINTED); i += 2) {
    ts_text_table_add (table, "%s", (char *) lines->pdata[i]);
    ts_text_table_end_row (table, lines->pdata[i + 1]);
  }
  putchar ('\n');
  ts_text_table_print (table);
  if (lines->len > 2 * MAX_PRINTED)
    printf ("and %u more, which --json gives\n", lines->len / 2 - MAX_PRINTED);
}
