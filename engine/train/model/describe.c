/* A model's variables for a checkpoint, as their differences from what the top level made.
 * docs/project-file.md gives the form, and restore.c reads it in the same order. */
#include "core/autograd.h"
#include "core/json-text.h"
#include "core/tensor-private.h"
#include "train/model/model.h"

#define MAX_NESTING 100

/* How deep into lists the first writers of format 1 looked. */
#define FIRST_NESTING 16

typedef struct {
  TsModel *model;
  TsTensorMap *state;
  GHashTable *numbers; /* the identity of each value that is described, to its number plus one */
  GHashTable *keys;    /* TsStorage to the name under which a reader finds it */
  int depth;
} Writer;

static JsonArray *describe_tensor (Writer *writer, TsTensor *tensor, const char *place);

static JsonArray *
new_entry (const char *kind, const char *what)
{
  JsonArray *entry = json_array_new ();

  json_array_add_string_element (entry, kind);
  if (what)
    json_array_add_string_element (entry, what);
  return entry;
}

static JsonArray *
describe_numbers (const int64_t *numbers, int count)
{
  JsonArray *array = json_array_new ();

  for (int i = 0; i < count; i++)
    json_array_add_int_element (array, numbers[i]);
  return array;
}

static void
set_flag (JsonObject *object, const char *name, bool is_set)
{
  if (is_set)
    json_object_set_boolean_member (object, name, true);
}

/* Without `place`, the gradient is left out. */
static JsonObject *
describe_traits (Writer *writer, TsTensor *tensor, const char *place)
{
  JsonObject *traits = json_object_new ();
  const char *history = ts_tensor_get_history (tensor);
  const TsSite *site = history ? ts_node_get_site (tensor->node) : NULL;
  g_autofree char *base_place = g_strconcat (place ?: "", "/base", NULL);
  g_autofree char *grad_place = g_strconcat (place ?: "", "/grad", NULL);

  json_object_set_string_member (traits, "dtype", ts_dtype_get_name (tensor->dtype));
  json_object_set_array_member (traits, "shape", describe_numbers (tensor->shape, tensor->rank));
  json_object_set_array_member (traits, "strides",
                                describe_numbers (tensor->strides, tensor->rank));
  json_object_set_int_member (traits, "offset", tensor->offset);
  set_flag (traits, "param", tensor->is_parameter);
  set_flag (traits, "variable", tensor->is_variable);
  set_flag (traits, "number", tensor->is_number);
  set_flag (traits, "host",
            ts_tensor_get_device (tensor) != ts_scope_get_device (writer->model->s));
  if (history)
    json_object_set_string_member (traits, "history", history);
  if (site) {
    JsonArray *entry = new_entry (site->operation, site->call);

    json_array_add_int_element (entry, site->line);
    json_array_add_int_element (entry, site->column);
    json_object_set_array_member (traits, "site", entry);
  }
  if (tensor->base)
    json_object_set_array_member (traits, "base",
                                  describe_tensor (writer, tensor->base, base_place));
  if (place && ts_tensor_get_grad (tensor))
    json_object_set_array_member (
        traits, "grad", describe_tensor (writer, ts_tensor_get_grad (tensor), grad_place));
  return traits;
}

/* A reference to a value that the reader has already; or NULL, and then the value gets a number. */
static JsonArray *
describe_known (Writer *writer, gconstpointer identity)
{
  int origin = ts_walk_find (writer->model->first_walk, identity);

  if (origin >= 0)
    return new_entry ("global", g_array_index (writer->model->origins, TsOrigin, origin).name);

  int number = GPOINTER_TO_INT (g_hash_table_lookup (writer->numbers, identity)) - 1;
  if (number < 0) {
    g_hash_table_insert (writer->numbers, (gpointer) identity,
                         GUINT_TO_POINTER (g_hash_table_size (writer->numbers) + 1));
    return NULL;
  }

  JsonArray *entry = new_entry ("same", NULL);
  json_array_add_int_element (entry, number);
  return entry;
}

static TsTensor *
new_stretch (const TsTensor *tensor, int64_t first, int64_t count)
{
  TsTensor *stretch = ts_tensor_new_alias (tensor);

  stretch->rank = 1;
  stretch->offset = first;
  stretch->shape[0] = count;
  stretch->strides[0] = 1;
  stretch->is_number = false;
  return stretch;
}

/* Keys of dictionaries can give two places one name. */
static char *
dup_free_key (const Writer *writer, const char *place)
{
  GString *key = g_string_append (g_string_new ("variable/"), place);

  while (ts_tensor_map_lookup (writer->state, key->str))
    g_string_append_printf (key, "#%u", ts_tensor_map_get_size (writer->state));
  return g_string_free (key, FALSE);
}

/* Memory is stored once and whole, so that views of it come back as views, with their strides. */
static JsonArray *
describe_tensor (Writer *writer, TsTensor *tensor, const char *place)
{
  JsonArray *entry = describe_known (writer, tensor);

  if (entry)
    return entry;

  const char *key = g_hash_table_lookup (writer->keys, tensor->storage);
  int64_t count = (int64_t) (tensor->storage->size / ts_dtype_get_size (tensor->dtype));
  bool is_whole = !key && ts_tensor_is_contiguous (tensor) && ts_tensor_get_numel (tensor) == count;
  if (!key) {
    key = dup_free_key (writer, place);
    g_hash_table_insert (writer->keys, tensor->storage, (char *) key);
    ts_tensor_map_take (writer->state, key,
                        is_whole ? ts_tensor_new_alias (tensor) : new_stretch (tensor, 0, count));
  }
  entry = new_entry (is_whole ? "tensor" : "view", key);
  json_array_add_object_element (entry, describe_traits (writer, tensor, place));
  return entry;
}

/* NULL if it is of a kind that cannot be kept. */
static JsonArray *
describe_plain (const TsValue *value)
{
  if (value->kind == TS_VALUE_STRING)
    return new_entry ("string", value->string);
  if (value->kind == TS_VALUE_DTYPE)
    return new_entry ("source", ts_dtype_get_name (value->dtype));

  g_autofree char *source = ts_script_dup_source (value);
  if (value->kind == TS_VALUE_FLOAT)
    return new_entry ("float", source);
  if (value->kind == TS_VALUE_NONE || ts_value_is_number (value))
    return new_entry ("literal", source);
  return source ? new_entry ("source", source) : NULL;
}

/* The start of an entry, which the parts follow. */
static JsonArray *
describe_holder (const TsValue *value)
{
  const TsSyntax *definition = ts_function_get_definition (value);

  if (ts_method_get_operation (value))
    return new_entry ("method", ts_method_get_operation (value));
  if (value->kind == TS_VALUE_DICT)
    return new_entry ("dict", NULL);
  if (!definition && !value->fields)
    return new_entry (value->kind == TS_VALUE_LIST ? "list" : "tuple", NULL);

  g_autoptr (GString) what = g_string_new (NULL);
  if (definition)
    g_string_printf (what, "%d:%d", definition->line, definition->column);
  for (guint i = 0; !definition && i < value->items->len; i++)
    g_string_append_printf (what, "%s%s", i ? " " : "", value->fields[i]);
  return new_entry (definition ? "function" : "fields", what->str);
}

static JsonArray *
describe_value (Writer *writer, TsValue *value, const char *place)
{
  gconstpointer identity = ts_value_get_identity (value);
  TsValuePart part;

  if (value->kind == TS_VALUE_TENSOR)
    return describe_tensor (writer, value->tensor, place);

  JsonArray *entry = identity ? describe_known (writer, identity) : describe_plain (value);
  if (entry)
    return entry;
  if (!identity || writer->depth == MAX_NESTING) {
    ts_model_report (writer->model, true, NULL,
                     "a checkpoint cannot keep the %s that training put %s %s",
                     ts_value_get_type_name (value),
                     identity ? "over " G_STRINGIFY (MAX_NESTING) " deep, in" : "in", place);
    return json_array_new ();
  }

  entry = describe_holder (value);
  writer->depth++;
  for (guint cursor = 0; ts_value_next_part (value, &cursor, &part);) {
    g_autofree char *inner = ts_value_dup_part_name (value, place, &part);
    TsValue *key = ts_value_get_part_key (value, &part);

    if (key)
      json_array_add_array_element (entry, describe_value (writer, key, inner));
    if (part.name)
      json_array_add_string_element (entry, part.name);
    json_array_add_array_element (entry, describe_value (writer, part.value, inner));
  }
  writer->depth--;
  return entry;
}

static bool
is_original (const TsOrigin *list, const TsValue *now, guint index)
{
  return index < list->items->items->len
         && ts_value_get_item (now, index) == ts_value_get_item (list->items, index);
}

/* A dictionary is described as the list of its keys and values. */
static void
describe_list (Writer *writer, const TsOrigin *list, JsonObject *lists)
{
  g_autoptr (TsValue) now = ts_value_flatten (list->value);
  guint length = now->items->len, same = 0;

  while (same < length && is_original (list, now, same))
    same++;
  if (same == length && length == list->items->items->len)
    return;

  JsonArray *items = json_array_new ();
  for (guint i = 0; i < length; i++) {
    g_autofree char *place = g_strdup_printf ("%s.%u", list->name, i);
    if (is_original (list, now, i))
      json_array_add_null_element (items);
    else
      json_array_add_array_element (items,
                                    describe_value (writer, ts_value_get_item (now, i), place));
  }
  json_object_set_array_member (lists, list->name, items);
}

static void
describe_origins (Writer *writer, JsonObject *root)
{
  const TsOrigin *origins = (TsOrigin *) writer->model->origins->data;
  guint count = writer->model->origins->len;
  JsonObject *lists = json_object_new (), *tensors = json_object_new ();

  for (guint i = 0; i < count; i++)
    if (origins[i].traits) {
      g_hash_table_insert (writer->keys, origins[i].value->tensor->storage,
                           g_strdup (origins[i].name));
      ts_tensor_map_add (writer->state, origins[i].key, origins[i].memory);
    }
  for (const TsOrigin *origin = origins; origin < origins + count; origin++) {
    g_autoptr (JsonObject) traits =
        origin->traits ? describe_traits (writer, origin->value->tensor, origin->name) : NULL;
    g_autoptr (JsonNode) now = json_node_init_object (json_node_alloc (), traits);
    g_autoptr (JsonNode) first = json_node_init_object (json_node_alloc (), origin->traits);
    g_autofree char *now_text = traits ? ts_json_to_text (now) : NULL;
    g_autofree char *first_text = traits ? ts_json_to_text (first) : NULL;

    if (g_strcmp0 (now_text, first_text) != 0)
      json_object_set_object_member (tensors, origin->name, g_steal_pointer (&traits));
    if (origin->items)
      describe_list (writer, origin, lists);
  }
  json_object_set_object_member (root, "lists", lists);
  json_object_set_object_member (root, "tensors", tensors);
}

static void
describe_globals (Writer *writer, JsonObject *root)
{
  TsModel *model = writer->model;
  JsonObject *changed = json_object_new ();
  g_autoptr (JsonArray) order = json_array_new ();
  guint count = ts_script_get_n_globals (model->script);
  bool is_in_order = count >= model->first_names->len;

  for (guint i = 0; i < count; i++) {
    const char *name = ts_script_get_global_name (model->script, i);
    TsValue *value = ts_script_get_global (model->script, name);

    json_array_add_string_element (order, name);
    is_in_order &= i >= model->first_names->len || name == model->first_names->pdata[i];
    if (value != g_hash_table_lookup (model->first_globals, name)
        && !g_str_equal (name, "training"))
      json_object_set_array_member (changed, name, describe_value (writer, value, name));
  }
  json_object_set_object_member (root, "globals", changed);
  if (!is_in_order)
    json_object_set_array_member (root, "order", g_steal_pointer (&order));
}

static void
describe_parameters (Writer *writer, JsonObject *root)
{
  const TsModel *model = writer->model;
  JsonObject *parameters = json_object_new ();

  for (const char *const *name = ts_tensor_map_get_names (model->parameters); *name; name++)
    json_object_set_array_member (
        parameters, *name,
        describe_tensor (writer, ts_tensor_map_lookup (model->parameters, *name), *name));
  json_object_set_object_member (root, "parameters", parameters);
  set_flag (root, "fixed", !model->finds_parameters);
  set_flag (root, "given", model->began_from_weights);
}

char *
ts_model_describe_state (TsModel *model, TsTensorMap *state)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  g_autoptr (GHashTable) numbers = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) keys = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  Writer writer = { model, state, numbers, keys };

  describe_origins (&writer, object);
  describe_globals (&writer, object);
  describe_parameters (&writer, object);
  return ts_json_to_text (root);
}

/* A view with more elements than memory, as a broadcast one has, is kept as that memory. */
static void
note_memory (TsOrigin *origin, TsTensor *tensor)
{
  int64_t low = 0, high = -1;
  bool is_broadcast = false;

  for (int i = 0; i < tensor->rank; i++)
    is_broadcast |= tensor->strides[i] == 0 && tensor->shape[i] > 1;
  if (tensor->base && (is_broadcast || tensor->node))
    return;
  if (ts_tensor_get_numel (tensor) > 0)
    ts_find_extent (tensor->rank, tensor->shape, tensor->strides, tensor->offset, &low, &high);
  origin->key = g_strconcat (is_broadcast ? "memory/" : "", origin->name, NULL);
  origin->memory =
      is_broadcast ? new_stretch (tensor, low, high + 1 - low) : ts_tensor_new_alias (tensor);
  origin->is_hidden |= is_broadcast || (tensor->node && !ts_node_is_leaf (tensor->node));
}

void
ts_model_note_origins (TsModel *model)
{
  const TsWalk *walk = model->first_walk = ts_walk_new (model->script);

  model->first_parameters = ts_tensor_map_new ();
  for (int i = 0; i < walk->n_places; i++) {
    const TsWalkPlace *place = &walk->places[i];
    TsOrigin origin = { ts_walk_dup_name (walk, i), place->part.value,
                        .is_hidden = place->is_behind_function || place->depth > FIRST_NESTING };
    TsTensor *tensor = ts_walk_get_tensor (walk, i);

    if (tensor && tensor->is_parameter && !origin.is_hidden)
      ts_tensor_map_add (model->first_parameters, origin.name, tensor);
    if (tensor)
      note_memory (&origin, tensor);
    if (origin.value->kind == TS_VALUE_LIST || origin.value->kind == TS_VALUE_DICT)
      origin.items = ts_value_flatten (origin.value);
    g_array_append_val (model->origins, origin);
  }
  for (int i = 0; i < walk->n_places; i++)
    if (ts_walk_get_tensor (walk, i))
      g_array_index (model->origins, TsOrigin, i).traits =
          describe_traits (&(Writer){ model }, ts_walk_get_tensor (walk, i), NULL);

  for (guint i = 0; i < ts_script_get_n_globals (model->script); i++) {
    char *name = (char *) ts_script_get_global_name (model->script, i);

    g_ptr_array_add (model->first_names, name);
    g_hash_table_insert (model->first_globals, name,
                         ts_value_ref (ts_script_get_global (model->script, name)));
  }
}
