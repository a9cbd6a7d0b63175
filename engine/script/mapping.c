/* What has keys: a dictionary, an open file's members, and the keys of either. */
#include "script/interpreter.h"

#define MAX_LABEL_LENGTH 200 /* characters of a string within a name */
#define VERSION_MASK 0x3FFFFFFF

typedef struct {
  TsValue *names; /* a dictionary, whose values are None */
  TsFetchFunc fetch;
  gpointer data;
  GDestroyNotify free_data;
} Keys;

static void
free_keys (gpointer data)
{
  Keys *keys = data;

  if (keys->free_data)
    keys->free_data (keys->data);
  ts_value_unref (keys->names);
  g_free (keys);
}

static void
describe_keys (gpointer data, GString *text)
{
  const Keys *keys = data;
  g_autoptr (TsValue) list = ts_value_new_sequence (TS_VALUE_LIST);
  TsValue *key, *value;

  for (guint cursor = 0; ts_dict_next (keys->names, &cursor, &key, &value);)
    ts_value_take_item (list, ts_value_ref (key));

  g_autofree char *repr = ts_value_to_string (list, NULL);
  g_string_append_printf (text, keys->fetch ? "<file of %s>" : "dict_keys(%s)", repr);
}

static const TsObjectClass key_set_class = { "dict_keys", NULL, describe_keys, free_keys };
static const TsObjectClass members_class = { "file", NULL, describe_keys, free_keys };

static TsValue *
new_keys (Keys keys)
{
  keys.names = ts_value_new_dict ();
  return ts_value_new_object (keys.fetch ? &members_class : &key_set_class,
                              g_memdup2 (&keys, sizeof keys));
}

TsValue *
ts_script_new_members (const char *const *names, TsFetchFunc fetch, gpointer data,
                       GDestroyNotify free_data)
{
  TsValue *members = new_keys ((Keys){ NULL, fetch, data, free_data });
  g_autoptr (TsValue) none = ts_value_new_none ();

  for (; *names; names++) {
    g_autoptr (TsValue) key = ts_value_new_string (*names);

    ts_dict_set (ts_get_keyed (members), key, none);
  }
  return members;
}

bool
ts_is_mapping (const TsValue *value)
{
  return value->kind == TS_VALUE_DICT
         || (value->kind == TS_VALUE_OBJECT && value->klass == &members_class);
}

bool
ts_is_key_set (const TsValue *value)
{
  return value->kind == TS_VALUE_OBJECT && value->klass == &key_set_class;
}

TsValue *
ts_get_keyed (const TsValue *value)
{
  if (value->kind == TS_VALUE_DICT)
    return (TsValue *) value;
  return ts_is_mapping (value) || ts_is_key_set (value) ? ((Keys *) value->data)->names : NULL;
}

bool
ts_check_key (TsScript *script, const TsValue *key)
{
  if (ts_value_is_key (key))
    return true;
  if (key->kind == TS_VALUE_TENSOR)
    return ts_script_fail (script, "a tensor cannot be a key; use its .item(), or a name");
  return ts_script_fail (script,
                         "this %s cannot be a key, which is a string, a number other than nan, "
                         "None, a dtype, or a tuple of up to %d of those",
                         ts_value_get_type_name (key), TS_MAX_KEY_PARTS);
}

/* A function may lead back to its holder, since the interpreter cuts those ties at its end. */
static bool
holds_firmly (const TsValue *value)
{
  return ts_value_is_sequence (value) || value->kind == TS_VALUE_DICT
         || ts_method_get_operation (value);
}

/* Values are counted, so a list or a dictionary inside itself would never be freed. */
bool
ts_check_item (TsScript *script, const TsValue *holder, const TsValue *item)
{
  if (!holds_firmly (item))
    return true;

  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();
  g_ptr_array_add (pending, (gpointer) item);
  while (pending->len > 0) {
    const TsValue *value = g_ptr_array_steal_index (pending, pending->len - 1);
    TsValuePart part;

    if (value == holder)
      return ts_script_fail (script, "a %s cannot contain itself",
                             holder->kind == TS_VALUE_DICT ? "dictionary" : "list");
    for (guint cursor = 0; ts_data_next_part (value, &cursor, &part);)
      if (holds_firmly (part.value) && g_hash_table_add (seen, part.value))
        g_ptr_array_add (pending, part.value);
  }
  return true;
}

bool
ts_data_next_part (const TsValue *value, guint *cursor, TsValuePart *part)
{
  TsValue *key;

  if (value->kind == TS_VALUE_DICT) {
    *part = (TsValuePart){ NULL, *cursor };
    return ts_dict_next (value, cursor, &key, &part->value);
  }
  if (ts_value_is_sequence (value) && *cursor < value->items->len)
    *part = (TsValuePart){ NULL, *cursor, ts_value_get_item (value, *cursor) };
  else if (ts_method_get_operation (value) && *cursor == 0)
    *part = (TsValuePart){ "self", 0, ts_method_get_self (value) };
  else
    return false;
  ++*cursor;
  return true;
}

TsValue *
ts_value_get_part_key (const TsValue *holder, const TsValuePart *part)
{
  TsValue *key = NULL, *value;

  if (holder->kind == TS_VALUE_DICT)
    ts_dict_next (holder, &(guint){ part->index }, &key, &value);
  return key;
}

char *
ts_key_dup_label (const TsValue *key)
{
  if (key->kind != TS_VALUE_TUPLE && key->kind != TS_VALUE_STRING)
    return ts_value_to_string (key, NULL);
  if (key->kind == TS_VALUE_STRING) {
    const char *end = key->string;

    for (int i = 0; i < MAX_LABEL_LENGTH && *end; i++)
      end = g_utf8_next_char (end);
    return g_strndup (key->string, end - key->string);
  }

  g_auto (GStrv) labels = g_new0 (char *, key->items->len + 1);
  for (guint i = 0; i < key->items->len; i++)
    labels[i] = ts_key_dup_label (ts_value_get_item (key, i));
  return g_strjoinv (".", labels);
}

char *
ts_value_dup_part_name (const TsValue *holder, const char *holder_name, const TsValuePart *part)
{
  const TsValue *key = ts_value_get_part_key (holder, part);
  g_autofree char *label = key ? ts_key_dup_label (key) : NULL;

  return label || part->name ? g_strconcat (holder_name, ".", label ?: part->name, NULL)
                             : g_strdup_printf ("%s.%u", holder_name, part->index);
}

TsValue *
ts_mapping_get (TsScript *script, const TsValue *mapping, const TsValue *key)
{
  if (!ts_check_key (script, key))
    return NULL;

  TsValue *value = ts_dict_lookup (ts_get_keyed (mapping), key);
  if (!value)
    return ts_fail_unknown_key (script, ts_get_keyed (mapping), key);
  if (mapping->kind == TS_VALUE_DICT)
    return ts_value_ref (value);

  const Keys *keys = mapping->data;
  return keys->fetch (script->s, key->string, keys->data);
}

bool
ts_mapping_set (TsScript *script, TsValue *dict, TsValue *key, TsValue *value)
{
  if (!ts_check_key (script, key) || !ts_check_item (script, dict, value)
      || (!ts_dict_lookup (dict, key)
          && !ts_script_check_length (script, ts_dict_get_size (dict) + 1)))
    return false;
  ts_dict_set (dict, key, value);
  return true;
}

bool
ts_mapping_merge (TsScript *script, TsValue *dict, TsValue *mapping)
{
  TsValue *key, *held;

  if (!ts_is_mapping (mapping))
    return ts_script_fail (script, "'**' takes a dictionary, not %s",
                           ts_value_get_type_name (mapping));
  for (guint cursor = 0; ts_dict_next (ts_get_keyed (mapping), &cursor, &key, &held);) {
    g_autoptr (TsValue) value =
        ts_script_may_go_on (script) ? ts_mapping_get (script, mapping, key) : NULL;

    if (!value || !ts_mapping_set (script, dict, key, value))
      return false;
  }
  return true;
}

/* A position holds the cursor, and above it the version at which the loop began. */
TsValue *
ts_mapping_next_key (TsScript *script, const TsValue *keyed, int64_t *position)
{
  int64_t version = ts_dict_get_version (keyed) & VERSION_MASK;
  guint cursor = (guint) *position;
  TsValue *key, *value;

  if (cursor > 0 && *position >> 32 != version)
    return ts_script_fail (script, "the dictionary gained or lost a key during the loop over it; "
                                   "loop over a list() of it instead");
  if (!ts_dict_next (keyed, &cursor, &key, &value))
    return NULL;
  *position = version << 32 | cursor;
  return ts_value_ref (key);
}

/* Adds those keys of `from` that `other` has, or those that it lacks. NULL has none. */
static void
add_keys (TsValue *set, const TsValue *from, const TsValue *other, bool is_shared)
{
  g_autoptr (TsValue) none = ts_value_new_none ();
  TsValue *key, *value;

  for (guint cursor = 0; ts_dict_next (ts_get_keyed (from), &cursor, &key, &value);)
    if ((other && ts_dict_lookup (ts_get_keyed (other), key)) == is_shared)
      ts_dict_set (ts_get_keyed (set), key, none);
}

TsValue *
ts_key_set_new (const TsValue *mapping)
{
  TsValue *set = new_keys ((Keys){ 0 });

  add_keys (set, mapping, NULL, false);
  return set;
}

TsValue *
ts_key_set_combine (TsScript *script, TsOperator op, const TsValue *a, const TsValue *b)
{
  g_autoptr (TsValue) set = new_keys ((Keys){ 0 });

  add_keys (set, a, op == TS_OPERATOR_BIT_OR ? NULL : b, op == TS_OPERATOR_BIT_AND);
  if (op == TS_OPERATOR_BIT_OR || op == TS_OPERATOR_BIT_XOR)
    add_keys (set, b, a, false);
  return ts_script_check_length (script, ts_dict_get_size (ts_get_keyed (set)))
             ? g_steal_pointer (&set)
             : NULL;
}

char *
ts_key_set_dup_source (const TsValue *value)
{
  g_autofree char *repr = ts_value_to_string (ts_get_keyed (value), NULL);

  return strlen (repr) < TS_SCRIPT_MAX_LENGTH / 2 ? g_strconcat (repr, ".keys()", NULL) : NULL;
}
