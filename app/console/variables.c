#include "config.h"

#include "console/variables.h"

#include "document/state.h"

#include <glib/gi18n.h>

#define MAX_DEPTH 32
#define MAX_ITEMS 1000000

/* A larger host tensor is shown in place, where a running command may be seen changing it. */
#define MAX_COPIED_BYTES (256 << 20)

typedef struct {
  GHashTable *previous; /* name → TsEntry */
  GHashTable *seen;     /* TsTensor → the TsEntry that it is stored as */
  TsVariables *variables;
  int n_items;
} Capture;

typedef struct {
  TsScript *script;
  TsScope *s;
  TsProject *project;
  GHashTable *tensors; /* stored name → TsValue */
  bool lost_graphs;
} Restoration;

static TsTensor *
dup_values (TsTensor *tensor)
{
  double bytes = (double) ts_tensor_get_numel (tensor) * (double) ts_dtype_get_size (tensor->dtype);

  if (bytes <= MAX_COPIED_BYTES || !ts_tensor_get_data (tensor))
    return ts_tensor_dup_to_host (tensor, NULL);

  g_autoptr (TsScope) plain = ts_scope_new (NULL);
  TsTensor *view = ts_detach (plain, tensor);
  return view ? ts_tensor_ref (view) : NULL;
}

/* `twin` is an entry of the same tensor under another name, or NULL. */
static TsEntry *
dup_entry (Capture *capture, const char *name, TsTensor *tensor, TsEntry *twin)
{
  TsEntry *old = g_hash_table_lookup (capture->previous, name);

  if (old && ts_entry_is_current (old, tensor))
    return g_object_ref (old);

  g_autoptr (TsTensor) values =
      twin ? ts_entry_read_tensor (twin, NULL, NULL) : dup_values (tensor);
  return values ? ts_entry_new_variable (name, tensor, values) : NULL;
}

static bool
encode_gradient (Capture *capture, const char *name, TsTensor *gradient, JsonObject *object)
{
  g_autofree char *full_name = g_strconcat (name, ".grad", NULL);
  TsEntry *entry = dup_entry (capture, full_name, gradient, NULL);

  if (entry)
    g_ptr_array_add (capture->variables->stored, entry);
  json_object_set_string_member (object, "grad", full_name);
  return entry != NULL;
}

/* A tensor with several names, as in `params = [w, b]`, is stored once and comes back as one. One
 * that loses its graph comes back as a constant, so that backward() on it is an error. */
static bool
encode_tensor (Capture *capture, const char *name, TsTensor *tensor, JsonObject *object)
{
  TsEntry *twin = g_hash_table_lookup (capture->seen, tensor);
  TsEntry *entry = dup_entry (capture, name, tensor, twin);
  TsNode *node = ts_tensor_get_node (tensor);
  bool has_graph = node && ts_node_get_requires_grad (node) && !ts_node_is_leaf (node);

  if (!entry)
    return false;
  g_ptr_array_add (capture->variables->entries, entry);
  json_object_set_string_member (object, "tensor", twin ? ts_entry_get_name (twin) : name);
  json_object_set_boolean_member (object, "requires_grad",
                                  ts_tensor_get_requires_grad (tensor) && !has_graph);
  if (has_graph)
    json_object_set_boolean_member (object, "had_graph", true);
  if (twin)
    return true;
  g_hash_table_insert (capture->seen, tensor, entry);
  g_ptr_array_add (capture->variables->stored, g_object_ref (entry));
  return has_graph || !ts_tensor_get_grad (tensor)
         || encode_gradient (capture, name, ts_tensor_get_grad (tensor), object);
}

/* NULL for what cannot be stored. Its tensors are listed all the same. */
static JsonObject *
encode (Capture *capture, const char *name, const TsValue *value, int depth)
{
  g_autoptr (JsonObject) object = json_object_new ();
  bool is_whole = depth < MAX_DEPTH && capture->n_items++ < MAX_ITEMS;

  if (!is_whole)
    return NULL;
  if (value->kind == TS_VALUE_TENSOR) {
    is_whole = encode_tensor (capture, name, value->tensor, object);
  } else if (ts_value_is_sequence (value)) {
    JsonArray *items = json_array_new ();

    json_object_set_array_member (object, value->kind == TS_VALUE_LIST ? "list" : "tuple", items);
    for (guint i = 0; i < value->items->len && capture->n_items <= MAX_ITEMS; i++) {
      g_autofree char *item_name = g_strdup_printf ("%s[%u]", name, i);
      JsonObject *item = encode (capture, item_name, ts_value_get_item (value, i), depth + 1);

      if (item)
        json_array_add_object_element (items, item);
    }
    is_whole = json_array_get_length (items) == value->items->len;
  } else if (value->kind == TS_VALUE_STRING) {
    json_object_set_string_member (object, "string", value->string);
  } else if (value->kind == TS_VALUE_DTYPE) {
    json_object_set_string_member (object, "dtype", ts_dtype_get_name (value->dtype));
  } else {
    g_autofree char *source = ts_script_dup_source (value);

    is_whole = source != NULL;
    json_object_set_string_member (object, "source", source);
  }
  return is_whole ? g_steal_pointer (&object) : NULL;
}

static void
index_by_name (GHashTable *table, GPtrArray *entries)
{
  for (guint i = 0; i < entries->len; i++)
    g_hash_table_insert (table, (gpointer) ts_entry_get_name (entries->pdata[i]),
                         entries->pdata[i]);
}

TsVariables *
ts_variables_capture (TsScript *script, const TsVariables *previous)
{
  TsVariables *variables = g_atomic_rc_box_new0 (TsVariables);
  g_autoptr (GHashTable) old = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (JsonObject) stored = json_object_new ();
  g_autoptr (GString) left_out = g_string_new (NULL);
  guint n = ts_script_get_n_globals (script);

  if (previous) {
    index_by_name (old, previous->entries);
    index_by_name (old, previous->stored);
  }
  variables->entries = g_ptr_array_new_with_free_func (g_object_unref);
  variables->stored = g_ptr_array_new_with_free_func (g_object_unref);
  variables->names = g_new0 (char *, n + 1);
  for (guint i = 0; i < n; i++) {
    const char *name = ts_script_get_global_name (script, i);
    JsonObject *object =
        encode (&(Capture){ old, seen, variables }, name, ts_script_get_global (script, name), 0);

    variables->names[i] = g_strdup (name);
    if (object)
      json_object_set_object_member (stored, name, object);
    else
      g_string_append_printf (left_out, "%s%s", left_out->len ? ", " : "", name);
  }
  variables->json = ts_state_to_string (stored);
  variables->left_out = left_out->len ? g_strdup (left_out->str) : NULL;
  return variables;
}

TsVariables *
ts_variables_ref (TsVariables *variables)
{
  return g_atomic_rc_box_acquire (variables);
}

static void
clear_variables (gpointer data)
{
  TsVariables *variables = data;

  g_ptr_array_unref (variables->entries);
  g_ptr_array_unref (variables->stored);
  g_strfreev (variables->names);
  g_free (variables->left_out);
  g_free (variables->json);
}

void
ts_variables_unref (TsVariables *variables)
{
  g_atomic_rc_box_release_full (variables, clear_variables);
}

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

static TsValue *
decode (Restoration *restoration, JsonNode *node, GError **error)
{
  JsonObject *object = JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
  JsonArray *list = ts_state_get_array (object, "list");
  JsonArray *items = list ? list : ts_state_get_array (object, "tuple");
  const char *text;

  if (ts_state_get_string (object, "tensor"))
    return decode_tensor (restoration, object, error);
  if ((text = ts_state_get_string (object, "source")))
    return decode_source (restoration->script, text, error);
  if ((text = ts_state_get_string (object, "string")) && g_utf8_validate (text, -1, NULL))
    return ts_value_new_string (text);
  if ((text = ts_state_get_string (object, "dtype")) && ts_dtype_from_name (text) != TS_DTYPE_AUTO)
    return ts_value_new_dtype (ts_dtype_from_name (text));
  if (!items) {
    g_set_error (error, TS_ERROR, TS_ERROR_PROJECT, _ ("its value is of an unknown kind"));
    return NULL;
  }

  g_autoptr (TsValue) sequence = ts_value_new_sequence (list ? TS_VALUE_LIST : TS_VALUE_TUPLE);
  for (guint i = 0; i < json_array_get_length (items); i++) {
    TsValue *item = decode (restoration, json_array_get_element (items, i), error);

    if (!item)
      return NULL;
    ts_value_take_item (sequence, item);
  }
  return g_steal_pointer (&sequence);
}

bool
ts_variables_restore (TsScript *script, TsScope *s, const char *json, TsProject *project,
                      bool *lost_graphs, GError **error)
{
  g_autoptr (JsonObject) stored = ts_state_parse (json);
  g_autoptr (GHashTable) tensors =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) ts_value_unref);
  Restoration restoration = { script, s, project, tensors };
  g_autoptr (GList) names = stored ? json_object_get_members (stored) : NULL;
  bool is_whole = stored != NULL;

  if (!stored)
    g_set_error_literal (error, TS_ERROR, TS_ERROR_PROJECT,
                         _ ("The project’s list of variables is damaged"));
  for (GList *name = names; name; name = name->next) {
    if (!ts_syntax_is_name (name->data))
      continue;

    g_autoptr (TsValue) value =
        decode (&restoration, json_object_get_member (stored, name->data), is_whole ? error : NULL);
    if (value)
      ts_script_set_global (script, name->data, value);
    else if (is_whole)
      g_prefix_error (error, _ ("The variable “%s” was not read: "), (const char *) name->data);
    is_whole &= value != NULL;
  }
  *lost_graphs = restoration.lost_graphs;
  return is_whole;
}
