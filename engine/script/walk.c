#include "script/interpreter.h"

/* A place that lies deeper is named by its number, or a long chain's names would be quadratic. */
#define MAX_NAMED_DEPTH 64

typedef struct {
  int place;
  guint cursor;
} Visit;

typedef struct {
  GArray *places;
  GHashTable *by_identity;
  GArray *visits;    /* a stack, since lists nest as deep as a script cares to loop */
  GArray *callables; /* the places that are entered last */
  GHashTable *starts, *keys;
} Walker;

gconstpointer
ts_value_get_identity (const TsValue *value)
{
  if (value->kind == TS_VALUE_TENSOR)
    return value->tensor;
  return ts_value_is_sequence (value) || value->kind == TS_VALUE_DICT
                 || ts_script_is_function (value) || ts_method_get_operation (value)
             ? value
             : NULL;
}

bool
ts_value_next_part (const TsValue *value, guint *cursor, TsValuePart *part)
{
  if (ts_script_is_function (value))
    return ts_function_next_part (value, cursor, part);
  return ts_data_next_part (value, cursor, part);
}

void
ts_value_add_part (TsValue *callable, const char *name, TsValue *part)
{
  if (ts_script_is_function (callable))
    ts_function_add_part (callable, ts_intern (name), part);
  else
    ts_method_set_self (callable, part);
}

static void
meet (Walker *walker, TsValuePart part, int holder)
{
  gconstpointer identity = ts_value_get_identity (part.value);
  TsWalkPlace place = { part, holder };
  Visit visit = { (int) walker->places->len };

  if (!identity || g_hash_table_contains (walker->by_identity, identity))
    return;
  if (holder >= 0) {
    const TsWalkPlace *outer = &g_array_index (walker->places, TsWalkPlace, holder);
    TsValue *key = ts_value_get_part_key (outer->part.value, &part);

    if (key)
      g_hash_table_insert (walker->keys, GINT_TO_POINTER (visit.place), ts_value_ref (key));
    place.depth = outer->depth + 1;
    place.is_behind_function = outer->is_behind_function || part.name;
  }
  if (walker->starts && part.value->kind == TS_VALUE_LIST) {
    const TsValue *start = g_hash_table_lookup (walker->starts, part.value);

    visit.cursor = start ? start->items->len : 0;
  }
  ts_value_ref (part.value);
  g_array_append_val (walker->places, place);
  g_hash_table_insert (walker->by_identity, (gpointer) identity, GINT_TO_POINTER (visit.place + 1));
  if (part.value->kind != TS_VALUE_TENSOR)
    g_array_append_val (part.value->kind != TS_VALUE_OBJECT ? walker->visits : walker->callables,
                        visit);
}

static void
finish_visits (Walker *walker)
{
  while (walker->visits->len > 0) {
    Visit *visit = &g_array_index (walker->visits, Visit, walker->visits->len - 1);
    const TsValue *value = g_array_index (walker->places, TsWalkPlace, visit->place).part.value;
    TsValuePart part;

    if (ts_value_next_part (value, &visit->cursor, &part))
      meet (walker, part, visit->place);
    else
      g_array_set_size (walker->visits, walker->visits->len - 1);
  }
}

TsWalk *
ts_walk_new (TsScript *script)
{
  return ts_walk_new_skipping (script, NULL);
}

TsWalk *
ts_walk_new_skipping (TsScript *script, GHashTable *starts)
{
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (TsWalkPlace));
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  g_autoptr (GArray) callables = g_array_new (FALSE, FALSE, sizeof (Visit));
  Walker walker = {
    places, g_hash_table_new (NULL, NULL),
    visits, callables,
    starts, g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ts_value_unref)
  };
  TsWalk *walk = g_new (TsWalk, 1);

  for (guint i = 0; i < script->global_order->len; i++) {
    const char *name = script->global_order->pdata[i];

    meet (&walker, (TsValuePart){ name, 0, g_hash_table_lookup (script->globals, name) }, -1);
    finish_visits (&walker);
  }
  for (guint i = 0; i < callables->len; i++) {
    g_array_append_val (visits, g_array_index (callables, Visit, i));
    finish_visits (&walker);
  }
  walk->n_places = (int) places->len;
  walk->places = g_array_steal (places, NULL);
  walk->by_identity = walker.by_identity;
  walk->keys = walker.keys;
  walk->names = g_ptr_array_new_with_free_func (g_free);
  return walk;
}

void
ts_walk_free (TsWalk *walk)
{
  for (int i = 0; i < walk->n_places; i++)
    ts_value_unref (walk->places[i].part.value);
  g_free (walk->places);
  g_hash_table_unref (walk->by_identity);
  g_hash_table_unref (walk->keys);
  g_ptr_array_unref (walk->names);
  g_free (walk);
}

int
ts_walk_find (const TsWalk *walk, gconstpointer identity)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (walk->by_identity, identity)) - 1;
}

TsTensor *
ts_walk_get_tensor (const TsWalk *walk, int place)
{
  const TsValue *value = walk->places[place].part.value;

  return value->kind == TS_VALUE_TENSOR ? value->tensor : NULL;
}

static char *
dup_plain_name (const TsWalk *walk, int place)
{
  const TsWalkPlace *at = &walk->places[place];
  const TsValue *key = g_hash_table_lookup (walk->keys, GINT_TO_POINTER (place));

  if (at->holder < 0)
    return g_strdup (at->part.name);
  if (at->depth > MAX_NAMED_DEPTH)
    return g_strdup_printf ("#%d", place);

  g_autofree char *outer = dup_plain_name (walk, at->holder);
  g_autofree char *label = key ? ts_key_dup_label (key) : NULL;
  if (label && walk->places[at->holder].holder < 0 && g_str_equal (outer, TS_STATE_DICT))
    return g_steal_pointer (&label);
  return label || at->part.name ? g_strconcat (outer, ".", label ?: at->part.name, NULL)
                                : g_strdup_printf ("%s.%u", outer, at->part.index);
}

/* Keys can make two ways one name, as 1 and '1' do, or 'a.b' and 'b' within 'a'. */
static void
name_all (const TsWalk *walk)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);

  for (int i = 0; i < walk->n_places; i++) {
    char *name = dup_plain_name (walk, i);
    gpointer known, count;

    while (g_hash_table_lookup_extended (counts, name, &known, &count)) {
      g_hash_table_insert (counts, known, GINT_TO_POINTER (GPOINTER_TO_INT (count) + 1));
      g_free (name);
      name = g_strdup_printf ("%s_%d", (char *) known, GPOINTER_TO_INT (count) + 1);
    }
    g_hash_table_insert (counts, name, GINT_TO_POINTER (1));
    g_ptr_array_add (walk->names, name);
  }
}

char *
ts_walk_dup_name (const TsWalk *walk, int place)
{
  if (g_hash_table_size (walk->keys) == 0)
    return dup_plain_name (walk, place);
  if (walk->names->len == 0)
    name_all (walk);
  return g_strdup (walk->names->pdata[place]);
}
