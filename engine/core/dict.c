#include "core/dict.h"

#include <math.h>

/* One that was removed stays as a hole, with no key, until half are holes. The last is no hole. */
typedef struct {
  TsValue *key, *value;
} Entry;

struct TsDict {
  GArray *entries;
  GHashTable *places; /* a key to its entry's number plus one */
  guint version;
  void (*release) (TsValue *value);
};

static bool
is_key (const TsValue *value, int *room)
{
  for (guint i = 0; value->kind == TS_VALUE_TUPLE && i < value->items->len; i++)
    if (--*room < 0 || !is_key (value->items->pdata[i], room))
      return false;
  if (value->kind == TS_VALUE_FLOAT)
    return !isnan (value->number);
  return value->kind == TS_VALUE_TUPLE
         || (value->kind <= TS_VALUE_DTYPE && value->kind != TS_VALUE_ELLIPSIS);
}

bool
ts_value_is_key (const TsValue *value)
{
  return is_key (value, &(int){ TS_MAX_KEY_PARTS });
}

/* 1, 1.0 and True are one key. */
static TsValue
simplify (const TsValue *key)
{
  switch (key->kind) {
  case TS_VALUE_BOOL:
  case TS_VALUE_INT:
    return (TsValue){ TS_VALUE_INT, .integer = key->integer };
  case TS_VALUE_FLOAT:
    if (key->number >= -0x1p63 && key->number < 0x1p63 && key->number == floor (key->number))
      return (TsValue){ TS_VALUE_INT, .integer = (int64_t) key->number };
    return (TsValue){ TS_VALUE_FLOAT, .number = key->number };
  case TS_VALUE_DTYPE:
    return (TsValue){ TS_VALUE_DTYPE, .integer = key->dtype };
  default:
    return (TsValue){ key->kind, .integer = 0 };
  }
}

static guint
hash_key (gconstpointer data)
{
  const TsValue *key = data;
  uint64_t bits = key->kind == TS_VALUE_STRING ? g_str_hash (key->string) : simplify (key).integer;

  for (guint i = 0; key->kind == TS_VALUE_TUPLE && i < key->items->len; i++)
    bits = bits * 1000003 + hash_key (key->items->pdata[i]) + 1;
  return (guint) ((bits ^ bits >> 32) * UINT64_C (0x9E3779B97F4A7C15) >> 32);
}

static gboolean
keys_equal (gconstpointer first, gconstpointer second)
{
  const TsValue *a = first, *b = second;
  TsValue x = simplify (a), y = simplify (b);

  if (x.kind != y.kind || x.integer != y.integer)
    return false;
  if (x.kind != TS_VALUE_TUPLE)
    return x.kind != TS_VALUE_STRING || g_str_equal (a->string, b->string);
  for (guint i = 0; i < MIN (a->items->len, b->items->len); i++)
    if (!keys_equal (a->items->pdata[i], b->items->pdata[i]))
      return false;
  return a->items->len == b->items->len;
}

TsDict *
ts_dict_new (void (*release) (TsValue *value))
{
  TsDict dict = { g_array_new (FALSE, FALSE, sizeof (Entry)),
                  g_hash_table_new (hash_key, keys_equal), 0, release };

  return g_memdup2 (&dict, sizeof dict);
}

static Entry *
get_entry (const TsDict *dict, guint number)
{
  return &g_array_index (dict->entries, Entry, number);
}

static Entry *
find_entry (const TsDict *dict, const TsValue *key)
{
  guint place = GPOINTER_TO_UINT (g_hash_table_lookup (dict->places, key));

  return place > 0 ? get_entry (dict, place - 1) : NULL;
}

static void
empty (TsDict *dict)
{
  g_hash_table_remove_all (dict->places);
  for (guint i = 0; i < dict->entries->len; i++) {
    dict->release (get_entry (dict, i)->key);
    dict->release (get_entry (dict, i)->value);
  }
  g_array_set_size (dict->entries, 0);
  dict->version++;
}

void
ts_dict_free (TsDict *dict)
{
  empty (dict);
  g_array_unref (dict->entries);
  g_hash_table_unref (dict->places);
  g_free (dict);
}

void
ts_dict_clear (TsValue *dict)
{
  empty (dict->dict);
}

void
ts_dict_take (TsDict *dict, TsValue *key, TsValue *value)
{
  Entry *entry = find_entry (dict, key);

  if (entry) {
    TsValue *old = entry->value;

    entry->value = value;
    dict->release (old);
    dict->release (key);
    return;
  }
  g_array_append_vals (dict->entries, &(Entry){ key, value }, 1);
  g_hash_table_insert (dict->places, key, GUINT_TO_POINTER (dict->entries->len));
  dict->version++;
}

static void
close_holes (TsDict *dict)
{
  guint count = dict->entries->len;

  while (count > 0 && !get_entry (dict, count - 1)->key)
    count--;
  if (count > 2 * g_hash_table_size (dict->places)) {
    count = 0;
    for (guint i = 0; i < dict->entries->len; i++) {
      Entry entry = *get_entry (dict, i);

      if (entry.key) {
        *get_entry (dict, count++) = entry;
        g_hash_table_insert (dict->places, entry.key, GUINT_TO_POINTER (count));
      }
    }
  }
  g_array_set_size (dict->entries, count);
}

void
ts_dict_remove (TsValue *dict, const TsValue *key)
{
  Entry *entry = find_entry (dict->dict, key);

  if (!entry)
    return;

  Entry old = *entry;
  *entry = (Entry){ 0 };
  g_hash_table_remove (dict->dict->places, key);
  close_holes (dict->dict);
  dict->dict->version++;
  dict->dict->release (old.key);
  dict->dict->release (old.value);
}

guint
ts_dict_get_size (const TsValue *dict)
{
  return g_hash_table_size (dict->dict->places);
}

guint
ts_dict_get_version (const TsValue *dict)
{
  return dict->dict->version;
}

TsValue *
ts_dict_lookup (const TsValue *dict, const TsValue *key)
{
  const Entry *entry = find_entry (dict->dict, key);

  return entry ? entry->value : NULL;
}

TsValue *
ts_dict_get_last_key (const TsValue *dict)
{
  guint count = dict->dict->entries->len;

  return count > 0 ? get_entry (dict->dict, count - 1)->key : NULL;
}

bool
ts_dict_next (const TsValue *dict, guint *cursor, TsValue **key, TsValue **value)
{
  while (*cursor < dict->dict->entries->len) {
    const Entry *entry = get_entry (dict->dict, (*cursor)++);

    *key = entry->key;
    *value = entry->value;
    if (entry->key)
      return true;
  }
  return false;
}
