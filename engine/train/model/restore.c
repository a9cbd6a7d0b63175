/* Putting a model's variables back as describe.c described them. The description may be
 * damaged, so a reader gives NULL or false for what makes no sense. */
#include "core/autograd.h"
#include "core/json-text.h"
#include "ops/ops.h"
#include "primitives/primitives.h"
#include "script/lexer.h"
#include "train/model/model.h"

#include <math.h>

typedef struct {
  TsModel *model;
  const TsTensorMap *state;
  GHashTable *origins; /* by name */
  GPtrArray *made;     /* the values that have numbers */
  TsTensorMap *memory; /* the tensors of `state` that were copied to the device */
} Reader;

static TsValue *read_value (Reader *reader, JsonNode *node);

static JsonNode *
get_element (JsonNode *node, guint index)
{
  JsonArray *array = node && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;

  return array && index < json_array_get_length (array) ? json_array_get_element (array, index)
                                                        : NULL;
}

static JsonNode *
get_member (JsonNode *node, const char *name)
{
  return node && JSON_NODE_HOLDS_OBJECT (node)
             ? json_object_get_member (json_node_get_object (node), name)
             : NULL;
}

static GList *
list_members (JsonNode *node)
{
  return node && JSON_NODE_HOLDS_OBJECT (node)
             ? json_object_get_members (json_node_get_object (node))
             : NULL;
}

static const char *
get_text (JsonNode *node)
{
  return node && json_node_get_value_type (node) == G_TYPE_STRING ? json_node_get_string (node)
                                                                  : "";
}

static int64_t
get_integer (JsonNode *node)
{
  return node && json_node_get_value_type (node) == G_TYPE_INT64 ? json_node_get_int (node) : -1;
}

void
ts_restore_tensor (TsScope *s, TsTensor *target, const TsTensorMap *state, const char *name)
{
  TsTensor *source = ts_tensor_map_lookup (state, name);
  guint mark = ts_scope_mark (s);

  if (!source)
    ts_fail (s, "the checkpoint's tensors have no '%s'", name);
  else if (!ts_ints_equal (ts_tensor_get_shape (target), ts_tensor_get_shape (source)))
    ts_fail (s, "the checkpoint's tensors have '%s' with the shape %s, but the model's is %s", name,
             TS_SHOW (source), TS_SHOW (target));
  else if (source != target && ts_prim_copy (s, target, ts_prim_cast (s, source, target->dtype)))
    target->storage->version++;
  ts_scope_release (s, mark);
}

static bool
read_geometry (JsonNode *traits, TsTensor *tensor)
{
  JsonNode *shape = get_member (traits, "shape"), *strides = get_member (traits, "strides");
  TsTensor view = { .dtype = ts_dtype_from_name (get_text (get_member (traits, "dtype"))),
                    .offset = get_integer (get_member (traits, "offset")) };
  double low = (double) view.offset, high = low;
  int64_t count;

  for (; view.rank < TS_MAX_RANK && get_element (shape, view.rank); view.rank++) {
    view.shape[view.rank] = get_integer (get_element (shape, view.rank));
    view.strides[view.rank] = get_integer (get_element (strides, view.rank));

    double reach = ((double) view.shape[view.rank] - 1) * (double) view.strides[view.rank];
    low += fmin (reach, 0);
    high += fmax (reach, 0);
  }
  if (view.dtype == TS_DTYPE_AUTO || !ts_shape_count (ts_tensor_get_shape (&view), &count, NULL)
      || (count > 0
          && (low < 0
              || (high + 1) * (double) ts_dtype_get_size (view.dtype)
                     > (double) tensor->storage->size)))
    return false;
  memcpy (tensor, &view, offsetof (TsTensor, ref_count));
  return true;
}

static TsSite *
read_site (const Reader *reader, JsonNode *node)
{
  if (!node)
    return NULL;
  return ts_site_new (ts_intern (get_text (get_element (node, 0))), reader->model->file,
                      ts_intern (get_text (get_element (node, 1))),
                      (int) get_integer (get_element (node, 2)),
                      (int) get_integer (get_element (node, 3)));
}

static bool
read_traits (Reader *reader, JsonNode *traits, TsTensor *tensor)
{
  JsonNode *history = get_member (traits, "history");
  g_autoptr (TsSite) site = read_site (reader, get_member (traits, "site"));

  g_clear_pointer (&tensor->base, ts_tensor_unref);
  tensor->is_parameter = get_member (traits, "param");
  tensor->is_variable = get_member (traits, "variable");
  if (!read_geometry (traits, tensor)
      || !ts_tensor_set_history (tensor, history ? get_text (history) : NULL, site))
    return false;
  tensor->is_number = get_member (traits, "number") && tensor->rank == 0
                      && ts_tensor_get_device (tensor) == ts_device_get_cpu ();

  if (get_member (traits, "base")) {
    g_autoptr (TsValue) base = read_value (reader, get_member (traits, "base"));

    if (!base || base->kind != TS_VALUE_TENSOR || base->tensor == tensor || base->tensor->base
        || !ts_tensor_shares_storage (base->tensor, tensor))
      return false;
    tensor->base = ts_tensor_ref (base->tensor);
    tensor->base_history = tensor->base->history;
  }
  if (get_member (traits, "grad")) {
    g_autoptr (TsValue) grad = read_value (reader, get_member (traits, "grad"));

    if (!grad || grad->kind != TS_VALUE_TENSOR || grad->tensor->dtype != tensor->dtype
        || !ts_ints_equal (ts_tensor_get_shape (grad->tensor), ts_tensor_get_shape (tensor)))
      return false;
    ts_tensor_set_grad (tensor, grad->tensor);
  }
  return true;
}

static TsTensor *
find_memory (Reader *reader, const char *key, bool on_host)
{
  TsScope *s = reader->model->s;
  const TsOrigin *origin = g_hash_table_lookup (reader->origins, key);
  TsTensor *stored = ts_tensor_map_lookup (reader->state, key);

  if (origin)
    return origin->traits ? origin->value->tensor : NULL;
  if (stored && !ts_tensor_map_lookup (reader->memory, key)) {
    TsDevice *device = on_host ? ts_device_get_cpu () : ts_scope_get_device (s);

    ts_tensor_map_add (reader->memory, key,
                       ts_prim_copy_new (s, ts_prim_move (s, stored, device), stored->dtype, NULL));
  }
  return ts_tensor_map_lookup (reader->memory, key);
}

static TsValue *
number_value (Reader *reader, TsValue *value)
{
  if (value)
    g_ptr_array_add (reader->made, ts_value_ref (value));
  return value;
}

static TsValue *
read_tensor (Reader *reader, const char *key, JsonNode *traits)
{
  TsTensor *memory = find_memory (reader, key, get_member (traits, "host"));
  g_autoptr (TsTensor) tensor = memory ? ts_tensor_new_alias (memory) : NULL;
  g_autoptr (TsValue) value = number_value (reader, ts_value_new_tensor (tensor));

  return value && (!traits || read_traits (reader, traits, tensor)) ? g_steal_pointer (&value)
                                                                    : NULL;
}

/* A named tuple does not own its names, so each set of them is kept for good. */
static const char *const *
intern_fields (const char *names)
{
  static GData *known;
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!g_datalist_get_data (&known, names))
    g_datalist_set_data (&known, names, g_strsplit (names, " ", -1));
  return g_datalist_get_data (&known, names);
}

static TsValue *
read_sequence (Reader *reader, TsValueKind kind, JsonNode *node, const char *fields)
{
  g_autoptr (TsValue) sequence = number_value (reader, ts_value_new_sequence (kind));

  for (guint i = fields ? 2 : 1; get_element (node, i); i++) {
    TsValue *item = read_value (reader, get_element (node, i));

    if (!item)
      return NULL;
    ts_value_take_item (sequence, item);
  }
  if (fields && g_strv_length ((GStrv) intern_fields (fields)) != sequence->items->len)
    return NULL;
  sequence->fields = fields ? intern_fields (fields) : NULL;
  return g_steal_pointer (&sequence);
}

static TsValue *
read_dict (Reader *reader, JsonNode *node)
{
  g_autoptr (TsValue) dict = number_value (reader, ts_value_new_dict ());

  for (guint i = 1; get_element (node, i); i += 2) {
    g_autoptr (TsValue) key = read_value (reader, get_element (node, i));
    g_autoptr (TsValue) value = read_value (reader, get_element (node, i + 1));

    if (!key || !value || !ts_value_is_key (key))
      return NULL;
    ts_dict_set (dict, key, value);
  }
  return g_steal_pointer (&dict);
}

static const TsSyntax *
find_definition (const TsSyntax *node, const char *place)
{
  const TsSyntax *found = NULL;

  if (node->kind == TS_SYNTAX_DEF || node->kind == TS_SYNTAX_LAMBDA) {
    g_autofree char *own = g_strdup_printf ("%d:%d", node->line, node->column);

    found = g_str_equal (own, place) ? node : NULL;
  }
  for (int i = 0; i < node->n_children && !found; i++)
    found = node->children[i] ? find_definition (node->children[i], place) : NULL;
  return found;
}

/* Takes `hollow`, which may be NULL. */
static TsValue *
read_parts (Reader *reader, TsValue *hollow, JsonNode *node)
{
  g_autoptr (TsValue) callable = number_value (reader, hollow);

  for (guint i = 2; callable && get_element (node, i); i += 2) {
    g_autoptr (TsValue) part = read_value (reader, get_element (node, i + 1));

    if (!part)
      return NULL;
    ts_value_add_part (callable, get_text (get_element (node, i)), part);
  }
  return g_steal_pointer (&callable);
}

static TsValue *
read_plain (Reader *reader, const char *kind, const char *text)
{
  if (g_str_equal (kind, "string"))
    return ts_value_new_string (text);
  if (g_str_equal (kind, "float"))
    return ts_value_new_float (g_ascii_strtod (text, NULL));
  if (g_str_equal (kind, "source")) {
    /* In an interpreter of its own, where no variable hides a built-in name. */
    g_autoptr (TsScript) script = ts_script_new (reader->model->s, 0);
    g_autoptr (TsValue) value = ts_script_run (script, reader->model->file, text, NULL);

    return value && !ts_value_get_identity (value) ? g_steal_pointer (&value) : NULL;
  }
  if (!g_str_equal (kind, "literal"))
    return NULL;
  if (g_str_equal (text, "None"))
    return ts_value_new_none ();
  if (g_str_equal (text, "True") || g_str_equal (text, "False"))
    return ts_value_new_bool (text[0] == 'T');
  return ts_value_new_int (g_ascii_strtoll (text, NULL, 10));
}

static TsValue *
read_value (Reader *reader, JsonNode *node)
{
  TsModel *model = reader->model;
  const char *kind = get_text (get_element (node, 0)), *what = get_text (get_element (node, 1));

  if (ts_scope_failed (model->s))
    return NULL;
  if (g_str_equal (kind, "global")) {
    const TsOrigin *origin = g_hash_table_lookup (reader->origins, what);
    return origin ? ts_value_ref (origin->value) : NULL;
  }
  if (g_str_equal (kind, "same")) {
    uint64_t number = get_integer (get_element (node, 1));
    return number < reader->made->len ? ts_value_ref (reader->made->pdata[number]) : NULL;
  }
  if (g_str_equal (kind, "function")) {
    const TsSyntax *definition = find_definition (model->tree, what);
    return read_parts (
        reader, definition ? ts_function_new_hollow (model->script, model->file, definition) : NULL,
        node);
  }
  if (g_str_equal (kind, "method"))
    return read_parts (reader, ts_method_new_hollow (what), node);
  if (g_str_equal (kind, "tensor") || g_str_equal (kind, "view"))
    return read_tensor (reader, what, get_element (node, 2));
  if (g_str_equal (kind, "dict"))
    return read_dict (reader, node);
  if (g_str_equal (kind, "list"))
    return read_sequence (reader, TS_VALUE_LIST, node, NULL);
  if (g_str_equal (kind, "tuple") || g_str_equal (kind, "fields"))
    return read_sequence (reader, TS_VALUE_TUPLE, node, *kind == 'f' ? what : NULL);
  return read_plain (reader, kind, what);
}

static void
fail_as_damaged (Reader *reader, const char *name)
{
  ts_fail (reader->model->s, "the checkpoint's record of '%s' is damaged", name);
}

static bool
restore_list (Reader *reader, const TsOrigin *list, JsonNode *items)
{
  guint n_original = list->items->items->len;
  g_autoptr (TsValue) restored = ts_value_new_sequence (TS_VALUE_TUPLE);

  for (guint i = 0; items ? get_element (items, i) != NULL : i < n_original; i++) {
    TsValue *item = i < n_original && (!items || JSON_NODE_HOLDS_NULL (get_element (items, i)))
                        ? ts_value_ref (ts_value_get_item (list->items, i))
                        : read_value (reader, get_element (items, i));
    if (!item)
      return false;
    ts_value_take_item (restored, item);
  }
  return ts_value_refill (list->value, restored);
}

/* A checkpoint without traits shows a change of shape in place only by its tensor's shape. */
static void
restore_in_stored_shape (Reader *reader, const TsOrigin *origin)
{
  TsScope *s = reader->model->s;
  TsTensor *tensor = origin->value->tensor;
  const TsTensor *stored = ts_tensor_map_lookup (reader->state, origin->key);

  if (stored && !tensor->node
      && !ts_ints_equal (ts_tensor_get_shape (stored), ts_tensor_get_shape (tensor))
      && ts_tensor_get_numel (stored) == ts_tensor_get_numel (tensor))
    ts_reshape_ (s, tensor, ts_tensor_get_shape (stored));
  ts_restore_tensor (s, tensor, reader->state, origin->key);
}

static void
restore_origins (Reader *reader, JsonNode *root)
{
  TsModel *model = reader->model;
  const TsOrigin *origins = (TsOrigin *) model->origins->data;
  const TsOrigin *end = origins + model->origins->len;
  bool is_whole = get_member (root, "parameters");

  for (const TsOrigin *origin = origins; origin < end; origin++) {
    g_hash_table_insert (reader->origins, origin->name, (gpointer) origin);
    if (origin->traits)
      g_clear_pointer (&origin->value->tensor->base, ts_tensor_unref);
    if (origin->memory && is_whole)
      ts_restore_tensor (model->s, origin->memory, reader->state, origin->key);
  }
  for (const TsOrigin *origin = origins; origin < end; origin++) {
    g_autoptr (JsonNode) first = json_node_init_object (json_node_alloc (), origin->traits);
    JsonNode *traits = get_member (get_member (root, "tensors"), origin->name);

    if ((origin->traits && !read_traits (reader, traits ?: first, origin->value->tensor))
        || (origin->items
            && !restore_list (reader, origin,
                              get_member (get_member (root, "lists"), origin->name))))
      fail_as_damaged (reader, origin->name);
    if (origin->memory && !is_whole && !origin->is_hidden)
      restore_in_stored_shape (reader, origin);
  }
}

static void
restore_globals (Reader *reader, JsonNode *changed, JsonNode *order)
{
  TsModel *model = reader->model;
  g_autoptr (GList) names = list_members (changed);
  g_autoptr (TsValue) none = ts_value_new_none ();

  for (guint i = ts_script_get_n_globals (model->script); i-- > 0;)
    ts_script_set_global (model->script, ts_script_get_global_name (model->script, i), NULL);
  for (guint i = 0; order ? get_element (order, i) != NULL : i < model->first_names->len; i++) {
    const char *name =
        order ? ts_intern (get_text (get_element (order, i))) : model->first_names->pdata[i];

    ts_script_set_global (model->script, name,
                          g_hash_table_lookup (model->first_globals, name) ?: none);
  }
  for (GList *name = names; name; name = name->next) {
    g_autoptr (TsValue) value = read_value (reader, get_member (changed, name->data));

    if (value)
      ts_script_set_global (model->script, name->data, value);
    else
      fail_as_damaged (reader, name->data);
  }
}

static void
restore_parameters (Reader *reader, JsonNode *parameters)
{
  TsModel *model = reader->model;
  g_autoptr (GList) names = list_members (parameters);

  ts_tensor_map_unref (model->parameters);
  model->parameters =
      parameters ? ts_tensor_map_new () : ts_tensor_map_ref (model->first_parameters);
  for (GList *name = names; name; name = name->next) {
    g_autoptr (TsValue) value = read_value (reader, get_member (parameters, name->data));

    if (value && value->kind == TS_VALUE_TENSOR)
      ts_tensor_map_add (model->parameters, name->data, value->tensor);
    else
      fail_as_damaged (reader, name->data);
  }
}

bool
ts_state_is_given (const char *variables)
{
  g_autoptr (JsonNode) root = ts_json_parse (variables);

  return get_member (root, "given");
}

bool
ts_state_may_be_given (const char *variables)
{
  g_autoptr (JsonNode) root = ts_json_parse (variables);

  return get_member (root, "given") || !get_member (root, "parameters");
}

bool
ts_model_can_restore (const TsModel *model, const char *variables)
{
  bool has_hidden_memory = false;

  for (guint i = 0; i < model->origins->len; i++) {
    const TsOrigin *origin = &g_array_index (model->origins, TsOrigin, i);
    has_hidden_memory |= origin->is_hidden && origin->memory;
  }
  if (!has_hidden_memory)
    return true;

  g_autoptr (JsonNode) root = ts_json_parse (variables);
  return get_member (root, "parameters");
}

void
ts_model_restore_state (TsModel *model, const TsTensorMap *state, const char *variables,
                        int64_t step)
{
  g_autoptr (JsonNode) root = ts_json_parse (variables);
  g_autoptr (GHashTable) origins = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) made = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_value_unref);
  g_autoptr (TsTensorMap) memory = ts_tensor_map_new ();
  Reader reader = { model, state, origins, made, memory };
  JsonNode *parameters = get_member (root, "parameters");

  if (!get_member (root, "lists") || !get_member (root, "globals")) {
    ts_fail (model->s, "the checkpoint's record of the model's variables is damaged");
    return;
  }
  model->finds_parameters = parameters && !get_member (root, "fixed");
  model->began_from_weights = get_member (root, "given");
  restore_origins (&reader, root);
  restore_globals (&reader, get_member (root, "globals"), get_member (root, "order"));
  restore_parameters (&reader, parameters);
  g_clear_pointer (&model->next_walk, ts_walk_free);
  ts_model_forget_logs (model);
  ts_model_cut_history (model);
  if (!parameters && !ts_scope_failed (model->s))
    ts_model_report_gaps (model, step);
}
