#include "config.h"

#include "console/variables.h"

#include "common/state.h"
#include "script/walk.h"

#define MAX_DEPTH 32
#define MAX_ITEMS 1000000

/* A larger host tensor, or a lazy one, is shown in place, where a running command may be seen
 * changing it. */
#define MAX_COPIED_BYTES (256 << 20)

typedef struct {
  GHashTable *previous; /* name → TsEntry */
  GHashTable *seen;     /* TsTensor → the TsEntry that it is stored as */
  TsVariables *variables;
  const TsWalk *walk;
  GHashTable *callables; /* those met in this variable, which may lead back to themselves */
  bool is_in_function;   /* where the console has no name for a tensor */
  int n_items;
} Capture;

static TsTensor *
dup_values (TsTensor *tensor)
{
  double bytes = (double) ts_tensor_get_numel (tensor) * (double) ts_dtype_get_size (tensor->dtype);

  if (!ts_tensor_is_lazy (tensor) && (bytes <= MAX_COPIED_BYTES || !ts_tensor_get_data (tensor)))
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
  g_autoptr (TsEntry) entry = dup_entry (capture, name, tensor, twin);
  TsNode *node = ts_tensor_get_node (tensor);
  bool has_graph = node && ts_node_get_requires_grad (node) && !ts_node_is_leaf (node);

  if (!entry)
    return false;
  if (!capture->is_in_function)
    g_ptr_array_add (capture->variables->entries, g_object_ref (entry));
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

static JsonObject *encode (Capture *capture, const char *name, const TsValue *value, int depth);

/* Items go into an array, each after its key if it has one, and a function's parts into an object.
 */
static bool
encode_parts (Capture *capture, const char *name, const TsValue *value, int depth, JsonArray *items,
              JsonObject *parts)
{
  bool is_whole = true, was_in_function = capture->is_in_function;
  TsValuePart part;

  capture->is_in_function |= parts != NULL;
  for (guint cursor = 0;
       capture->n_items <= MAX_ITEMS && ts_value_next_part (value, &cursor, &part);) {
    const TsValue *key = ts_value_get_part_key (value, &part);
    g_autofree char *label = key ? ts_value_to_string (key, NULL) : NULL;
    g_autofree char *inner = parts ? g_strconcat (name, ".", part.name, NULL)
                             : key ? g_strdup_printf ("%s[%s]", name, label)
                                   : g_strdup_printf ("%s[%u]", name, part.index);
    JsonObject *object = encode (capture, inner, part.value, depth + 1);
    JsonObject *stored_key = key ? encode (capture, inner, key, depth + 1) : NULL;

    if (stored_key)
      json_array_add_object_element (items, stored_key);
    if (object && parts)
      json_object_set_object_member (parts, part.name, object);
    else if (object)
      json_array_add_object_element (items, object);
    is_whole &= object && (stored_key || !key);
  }
  capture->is_in_function = was_in_function;
  return is_whole && capture->n_items <= MAX_ITEMS;
}

/* A list, a tuple, a dictionary, or a function that holds values. Each has an id, so that it comes
 * back as one under all its names. */
static bool
encode_holder (Capture *capture, const char *name, const TsValue *value, int depth,
               JsonObject *object)
{
  const TsSyntax *definition = ts_function_get_definition (value);

  json_object_set_int_member (object, "id", ts_walk_find (capture->walk, value));
  if (value->kind != TS_VALUE_OBJECT) {
    JsonArray *items = json_array_new ();

    json_object_set_array_member (object, ts_value_get_type_name (value), items);
    return encode_parts (capture, name, value, depth, items, NULL);
  }
  if (!g_hash_table_add (capture->callables, (gpointer) value))
    return true;

  JsonObject *parts = json_object_new ();
  json_object_set_string_member (object, definition ? "function" : "method",
                                 definition ? definition->value->string
                                            : ts_method_get_operation (value));
  json_object_set_object_member (object, "parts", parts);
  return encode_parts (capture, name, value, depth, NULL, parts);
}

/* NULL for what cannot be stored. Its tensors are listed all the same. */
static JsonObject *
encode (Capture *capture, const char *name, const TsValue *value, int depth)
{
  g_autoptr (JsonObject) object = json_object_new ();
  bool is_whole = depth < MAX_DEPTH && capture->n_items++ < MAX_ITEMS;
  g_autofree char *source = ts_script_dup_source (value);

  if (!is_whole)
    return NULL;
  if (value->kind == TS_VALUE_TENSOR) {
    is_whole = encode_tensor (capture, name, value->tensor, object);
  } else if (ts_value_get_identity (value)
             && (!source || ts_value_next_part (value, &(guint){ 0 }, &(TsValuePart){ 0 }))) {
    is_whole = encode_holder (capture, name, value, depth, object);
  } else if (value->kind == TS_VALUE_STRING) {
    json_object_set_string_member (object, "string", value->string);
  } else if (value->kind == TS_VALUE_DTYPE) {
    json_object_set_string_member (object, "dtype", ts_dtype_get_name (value->dtype));
  } else {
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
  g_autoptr (TsWalk) walk = ts_walk_new (script);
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
    g_autoptr (GHashTable) callables = g_hash_table_new (NULL, NULL);
    JsonObject *object = encode (&(Capture){ old, seen, variables, walk, callables }, name,
                                 ts_script_get_global (script, name), 0);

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
