#include "cli/cli.h"

#include <json-glib/json-glib.h>
#include <stdio.h>

static void
print_json (void)
{
  g_autoptr (JsonNode) root = json_node_new (JSON_NODE_ARRAY);

  json_node_take_array (root, json_array_new ());
  for (const TsOp *const *op = ts_op_list (); *op; op++) {
    JsonObject *row = json_object_new ();

    json_object_set_string_member (row, "name", ts_op_get_name (*op));
    json_object_set_string_member (row, "family", ts_op_get_family (*op));
    json_object_set_string_member (row, "signature", ts_op_get_signature (*op));
    json_object_set_string_member (row, "help", ts_op_get_help (*op));
    json_object_set_string_member (row, "example", ts_op_get_example (*op));
    json_object_set_string_member (row, "origins", ts_op_get_origins (*op));
    json_object_set_boolean_member (row, "in_place", ts_op_has_in_place (*op));
    json_array_add_object_element (json_node_get_array (root), row);
  }

  g_autofree char *text = json_to_string (root, TRUE);
  puts (text);
}

static void
print_family (const char *family)
{
  printf ("%s\n", family);
  for (const TsOp *const *op = ts_op_list (); *op; op++)
    if (g_str_equal (ts_op_get_family (*op), family))
      printf ("  %s%s\n      %s\n", ts_op_get_signature (*op),
              ts_op_has_in_place (*op) ? "  [also in place]" : "", ts_op_get_help (*op));
  putchar ('\n');
}

static void
print_text (void)
{
  g_autoptr (GHashTable) families = g_hash_table_new (g_str_hash, g_str_equal);

  for (const TsOp *const *op = ts_op_list (); *op; op++)
    if (g_hash_table_add (families, (gpointer) ts_op_get_family (*op)))
      print_family (ts_op_get_family (*op));
  puts ("Language");
  for (guint i = 0; ts_script_get_builtin (i); i++)
    printf ("  %s\n      %s\n", ts_script_get_builtin (i)->signature,
            ts_script_get_builtin (i)->help);
}

bool
ts_cli_ops (TsCli *cli, GError **error)
{
  gboolean as_json = FALSE;
  const GOptionEntry options[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a JSON list" },
    G_OPTION_ENTRY_NULL,
  };

  if (!ts_cli_parse (cli, options, 0, 0, error))
    return false;
  if (as_json)
    print_json ();
  else
    print_text ();
  return true;
}
