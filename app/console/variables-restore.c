/* Making the console's variables again from their stored form. */
#include "config.h"

#include "console/variables.h"

#include "common/state.h"
#include "script/walk.h"

#include <glib/gi18n.h>

typedef struct {
  TsScript *script;
  TsScope *s;
  TsProject *project;
  GHashTable *tensors; /* stored name → TsValue */
  GHashTable *holders; /* id → TsValue */
  GArray *new_ids;     /* those of the variable being read */
  bool lost_graphs;
} Restoration;

/* The tensor belongs to the scope. A draft lacks those that were too large to autosave. */
static TsTensor *
read_tensor (Restoration *restoration, const char *name, bool is_needed)
{
  TsScope *s = restoration->s;
  GError *error = NULL;
  g_autoptr (TsTensor) stored = ts_project_dup_tensor (restoration->project, TS_SHELF_VARIABLES,
                                                       name, ts_scope_get_cancellable (s), &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)) {
    g_clear_error (&error);
    if (!is_needed)
      return NULL;
    error = g_error_new_literal (TS_ERROR, TS_ERROR_PROJECT,
                                 _ ("it was too large to be kept for recovery"));
  }
  return stored ? ts_detach (s, ts_to_device (s, stored, ts_scope_get_device (s)))
                : ts_scope_take_error (s, error);
}

static TsValue *
decode_tensor (Restoration *restoration, JsonObject *object, GError **error)
{
  const char *name = ts_state_get_string (object, "tensor");
  const char *gradient_name = ts_state_get_string (object, "grad");
  TsValue *value = g_hash_table_lookup (restoration->tensors, name);
  TsScope *s = restoration->s;

  if (value)
    return ts_value_ref (value);

  guint mark = ts_scope_mark (s);
  TsTensor *x = read_tensor (restoration, name, true);
  if (ts_state_get_boolean (object, "requires_grad", false))
    x = ts_requires_grad_ (s, x, true);

  TsTensor *gradient = x && gradient_name ? read_tensor (restoration, gradient_name, false) : NULL;
  if (gradient && ts_tensor_get_requires_grad (x) && gradient->dtype == x->dtype
      && ts_ints_equal (ts_tensor_get_shape (gradient), ts_tensor_get_shape (x)))
    ts_tensor_set_grad (x, gradient);
  value = ts_scope_check (s, error) ? ts_value_new_tensor (x) : NULL;
  ts_scope_release (s, mark);
  if (value)
    g_hash_table_insert (restoration->tensors, (gpointer) name, ts_value_ref (value));
  restoration->lost_graphs |= ts_state_get_boolean (object, "had_graph", false);
  return value;
}

/* The text is one expression or one def, which is run without binding its name. */
static TsValue *
decode_source (TsScript *script, const char *source, GError **error)
{
  g_autoptr (TsSyntax) tree = ts_syntax_parse ("project", source, NULL, NULL, error);

  if (!tree)
    return NULL;
  if (tree->n_children != 1 || tree->children[0]->kind != TS_SYNTAX_DEF)
    return ts_script_run (script, "project", source, error);

  const char *name = tree->children[0]->name;
  TsValue *shadowed = ts_script_get_global (script, name);
  g_autoptr (TsValue) kept = shadowed ? ts_value_ref (shadowed) : NULL;
  g_autofree char *text = g_strjoin ("\n", source, name, NULL);
  TsValue *function = ts_script_run (script, "project", text, error);
  ts_script_set_global (script, name, kept);
  return function;
}

static TsValue *decode (Restoration *restoration, JsonNode *node, GError **error);

static void *
fail_as_unknown (GError **error)
{
  g_set_error (error, TS_ERROR, TS_ERROR_PROJECT, _ ("its value is of an unknown kind"));
  return NULL;
}

/* The text is one def, or one lambda, which may have had brackets round its lines. */
static TsValue *
new_hollow_function (TsScript *script, const char *source, GError **error)
{
  g_autofree char *text =
      g_str_has_prefix (source, "lambda") ? g_strconcat ("(", source, ")", NULL) : NULL;
  g_autoptr (TsSyntax) tree = ts_syntax_parse ("project", text ?: source, NULL, NULL, error);

  if (!tree)
    return NULL;
  if (tree->n_children != 1 || tree->children[0]->kind != (text ? TS_SYNTAX_LAMBDA : TS_SYNTAX_DEF))
    return fail_as_unknown (error);
  return ts_function_new_hollow (script, "project", tree->children[0]);
}

static TsValue *
new_hollow (TsScript *script, JsonObject *object, GError **error)
{
  const char *function = ts_state_get_string (object, "function");
  const char *method = ts_state_get_string (object, "method");

  if (ts_state_get_array (object, "list"))
    return ts_value_new_sequence (TS_VALUE_LIST);
  if (ts_state_get_array (object, "tuple"))
    return ts_value_new_sequence (TS_VALUE_TUPLE);
  if (ts_state_get_array (object, "dict"))
    return ts_value_new_dict ();
  if (function)
    return new_hollow_function (script, function, error);
  return (method ? ts_method_new_hollow (method) : NULL) ?: fail_as_unknown (error);
}

static TsValue *
decode_holder (Restoration *restoration, JsonObject *object, GError **error)
{
  int id = (int) ts_state_get_number (object, "id", 0, G_MAXINT, -1);
  TsValue *known = g_hash_table_lookup (restoration->holders, GINT_TO_POINTER (id));

  if (known)
    return ts_value_ref (known);

  g_autoptr (TsValue) holder = new_hollow (restoration->script, object, error);
  if (!holder)
    return NULL;
  if (id >= 0) {
    g_hash_table_insert (restoration->holders, GINT_TO_POINTER (id), ts_value_ref (holder));
    g_array_append_val (restoration->new_ids, id);
  }

  JsonArray *items = ts_state_get_array (object, "list") ?: ts_state_get_array (object, "tuple") ?: ts_state_get_array (object, "dict");
  g_autoptr (TsValue) read = ts_value_new_sequence (TS_VALUE_TUPLE);
  JsonObject *parts = items ? NULL : ts_state_get_object (object, "parts");
  g_autoptr (GList) names = parts ? json_object_get_members (parts) : NULL;
  for (guint i = 0; items && i < json_array_get_length (items); i++) {
    TsValue *item = decode (restoration, json_array_get_element (items, i), error);

    if (!item)
      return NULL;
    ts_value_take_item (read, item);
  }
  if (items && !ts_value_refill (holder, read))
    return fail_as_unknown (error);
  for (GList *name = names; name; name = name->next) {
    g_autoptr (TsValue) part =
        decode (restoration, json_object_get_member (parts, name->data), error);

    if (!part)
      return NULL;
    ts_value_add_part (holder, name->data, part);
  }
  return g_steal_pointer (&holder);
}

static TsValue *
decode (Restoration *restoration, JsonNode *node, GError **error)
{
  JsonObject *object = JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
  const char *text;

  if (ts_state_get_string (object, "tensor"))
    return decode_tensor (restoration, object, error);
  if ((text = ts_state_get_string (object, "source")))
    return decode_source (restoration->script, text, error);
  if ((text = ts_state_get_string (object, "string")) && g_utf8_validate (text, -1, NULL))
    return ts_value_new_string (text);
  if ((text = ts_state_get_string (object, "dtype")) && ts_dtype_from_name (text) != TS_DTYPE_AUTO)
    return ts_value_new_dtype (ts_dtype_from_name (text));
  return decode_holder (restoration, object, error);
}

/* What a failure left half made must not turn up under another name. */
static TsValue *
decode_variable (Restoration *restoration, JsonNode *node, GError **error)
{
  g_array_set_size (restoration->new_ids, 0);

  TsValue *value = decode (restoration, node, error);
  for (guint i = 0; !value && i < restoration->new_ids->len; i++)
    g_hash_table_remove (restoration->holders,
                         GINT_TO_POINTER (g_array_index (restoration->new_ids, int, i)));
  return value;
}

bool
ts_variables_restore (TsScript *script, TsScope *s, const char *json, TsProject *project,
                      bool *lost_graphs, GError **error)
{
  g_autoptr (JsonObject) stored = ts_state_parse (json);
  g_autoptr (GHashTable) tensors =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) ts_value_unref);
  g_autoptr (GHashTable) holders =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ts_value_unref);
  g_autoptr (GArray) new_ids = g_array_new (FALSE, FALSE, sizeof (int));
  Restoration restoration = { script, s, project, tensors, holders, new_ids };
  g_autoptr (GList) names = stored ? json_object_get_members (stored) : NULL;
  bool is_whole = stored != NULL;

  if (!stored)
    g_set_error_literal (error, TS_ERROR, TS_ERROR_PROJECT,
                         _ ("The project’s list of variables is damaged"));
  for (GList *name = names; name; name = name->next) {
    if (!ts_syntax_is_name (name->data))
      continue;

    g_autoptr (TsValue) value = decode_variable (
        &restoration, json_object_get_member (stored, name->data), is_whole ? error : NULL);
    if (value)
      ts_script_set_global (script, name->data, value);
    else if (is_whole)
      g_prefix_error (error, _ ("The variable “%s” was not read: "), (const char *) name->data);
    is_whole &= value != NULL;
  }
  *lost_graphs = restoration.lost_graphs;
  return is_whole;
}
