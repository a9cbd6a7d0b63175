/* dict() and the methods of a dictionary. Those that change nothing serve an open file too. */
#include "script/interpreter.h"

bool
ts_dict_update (TsScript *script, TsValue *dict, TsValue *source)
{
  if (ts_is_mapping (source))
    return ts_mapping_merge (script, dict, source);

  for (int64_t position = 0;;) {
    g_autoptr (TsValue) item = ts_iterate (script, source, &position);
    g_autoptr (TsValue) pair = item ? ts_to_sequence (script, TS_VALUE_TUPLE, item) : NULL;

    if (!pair)
      return !ts_scope_failed (script->s);
    if (pair->items->len != 2)
      return ts_script_fail (script, "a dictionary is made of pairs, not of items of length %u",
                             pair->items->len);
    if (!ts_mapping_set (script, dict, ts_value_get_item (pair, 0), ts_value_get_item (pair, 1)))
      return false;
  }
}

static bool
may_change (TsScript *script, const TsValue *self)
{
  return self->kind == TS_VALUE_DICT
         || ts_script_fail (script, "an open file cannot be changed; make a dict() of it first");
}

static TsValue *
dict_update (TsScript *script, TsValue *self, TsValue **args)
{
  guint n = args[0]->items->len;

  if (n > 1)
    return ts_script_fail (script, "a dictionary is made from one argument and keywords, not %u",
                           n);
  return may_change (script, self)
                 && (n == 0 || ts_dict_update (script, self, ts_value_get_item (args[0], 0)))
                 && ts_mapping_merge (script, self, args[1])
             ? ts_value_new_none ()
             : NULL;
}

static TsValue *
make_dict (TsScript *script, TsValue *self, TsValue **args)
{
  g_autoptr (TsValue) dict = ts_value_new_dict ();
  g_autoptr (TsValue) done = dict_update (script, dict, args);

  return done ? g_steal_pointer (&dict) : NULL;
}

static TsValue *
or_none (TsValue *value)
{
  return value ? ts_value_ref (value) : ts_value_new_none ();
}

static TsValue *
dict_from_keys (TsScript *script, TsValue *self, TsValue **args)
{
  g_autoptr (TsValue) dict = ts_value_new_dict ();
  g_autoptr (TsValue) value = or_none (args[1]);

  for (int64_t position = 0;;) {
    g_autoptr (TsValue) key = ts_iterate (script, args[0], &position);

    if (!key || !ts_mapping_set (script, dict, key, value))
      return ts_scope_failed (script->s) ? NULL : g_steal_pointer (&dict);
  }
}

static TsValue *
dict_copy (TsScript *script, TsValue *self, TsValue **args)
{
  g_autoptr (TsValue) copy = ts_value_new_dict ();

  return ts_mapping_merge (script, copy, self) ? g_steal_pointer (&copy) : NULL;
}

static TsValue *
dict_keys (TsScript *script, TsValue *self, TsValue **args)
{
  return ts_key_set_new (self);
}

static TsValue *
new_pair (TsValue *key, TsValue *value)
{
  TsValue *pair = ts_value_new_sequence (TS_VALUE_TUPLE);

  ts_value_take_item (pair, ts_value_ref (key));
  ts_value_take_item (pair, ts_value_ref (value));
  return pair;
}

static TsValue *
list_entries (TsScript *script, TsValue *self, bool has_keys)
{
  g_autoptr (TsValue) list = ts_value_new_sequence (TS_VALUE_LIST);

  for (int64_t position = 0;;) {
    g_autoptr (TsValue) key = ts_iterate (script, self, &position);
    g_autoptr (TsValue) value = key ? ts_mapping_get (script, self, key) : NULL;

    if (!value)
      return ts_scope_failed (script->s) ? NULL : g_steal_pointer (&list);
    ts_value_take_item (list, has_keys ? new_pair (key, value) : ts_value_ref (value));
  }
}

static TsValue *
dict_values (TsScript *script, TsValue *self, TsValue **args)
{
  return list_entries (script, self, false);
}

static TsValue *
dict_items (TsScript *script, TsValue *self, TsValue **args)
{
  return list_entries (script, self, true);
}

static TsValue *
dict_get (TsScript *script, TsValue *self, TsValue **args)
{
  if (!ts_check_key (script, args[0]))
    return NULL;
  return ts_dict_lookup (ts_get_keyed (self), args[0]) ? ts_mapping_get (script, self, args[0])
                                                       : or_none (args[1]);
}

static TsValue *
dict_setdefault (TsScript *script, TsValue *self, TsValue **args)
{
  g_autoptr (TsValue) value = may_change (script, self) ? dict_get (script, self, args) : NULL;

  return value && (ts_dict_lookup (self, args[0]) || ts_mapping_set (script, self, args[0], value))
             ? g_steal_pointer (&value)
             : NULL;
}

static TsValue *
dict_pop (TsScript *script, TsValue *self, TsValue **args)
{
  if (!may_change (script, self))
    return NULL;

  TsValue *value = args[1] ? dict_get (script, self, args) : ts_mapping_get (script, self, args[0]);
  if (value)
    ts_dict_remove (self, args[0]);
  return value;
}

static TsValue *
dict_popitem (TsScript *script, TsValue *self, TsValue **args)
{
  TsValue *key = may_change (script, self) ? ts_dict_get_last_key (self) : NULL;

  if (!key)
    return ts_script_fail (script, "popitem: the dictionary is empty");

  TsValue *pair = new_pair (key, ts_dict_lookup (self, key));
  ts_dict_remove (self, key);
  return pair;
}

static TsValue *
dict_clear (TsScript *script, TsValue *self, TsValue **args)
{
  if (!may_change (script, self))
    return NULL;
  ts_dict_clear (self);
  return ts_value_new_none ();
}

const TsPlainMethod ts_dict_maker = { "dict.dict", "*", 0, make_dict };
const TsPlainMethod ts_dict_from_keys = { "dict.fromkeys", "keys value", 1, dict_from_keys };

const TsPlainMethod ts_dict_methods[] = {
  { "dict.clear", "", 0, dict_clear },
  { "dict.copy", "", 0, dict_copy },
  { "dict.get", "key default", 1, dict_get },
  { "dict.items", "", 0, dict_items },
  { "dict.keys", "", 0, dict_keys },
  { "dict.pop", "key default", 1, dict_pop },
  { "dict.popitem", "", 0, dict_popitem },
  { "dict.setdefault", "key default", 1, dict_setdefault },
  { "dict.update", "*", 0, dict_update },
  { "dict.values", "", 0, dict_values },
  { 0 },
};
