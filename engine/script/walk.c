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
  GHashTable *starts;
} Walker;

gconstpointer
ts_value_get_identity (const TsValue *value)
{
  if (value->kind == TS_VALUE_TENSOR)
    return value->tensor;
  return ts_value_is_sequence (value) || ts_script_is_function (value)
                 || ts_method_get_operation (value)
             ? value
             : NULL;
}

bool
ts_value_next_part (const TsValue *value, guint *cursor, TsValuePart *part)
{
  if (ts_script_is_function (value))
    return ts_function_next_part (value, cursor, part);
  if (ts_value_is_sequence (value) && *cursor < value->items->len)
    *part = (TsValuePart){ NULL, *cursor, ts_value_get_item (value, *cursor) };
  else if (ts_method_get_operation (value) && *cursor == 0)
    *part = (TsValuePart){ "self", 0, ts_method_get_self (value) };
  else
    return false;
  ++*cursor;
  return true;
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
    g_array_append_val (ts_value_is_sequence (part.value) ? walker->visits : walker->callables,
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
  Walker walker = { places, g_hash_table_new (NULL, NULL), visits, callables, starts };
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
  return walk;
}

void
ts_walk_free (TsWalk *walk)
{
  for (int i = 0; i < walk->n_places; i++)
    ts_value_unref (walk->places[i].part.value);
  g_free (walk->places);
  g_hash_table_unref (walk->by_identity);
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

char *
ts_walk_dup_name (const TsWalk *walk, int place)
{
  const TsWalkPlace *at = &walk->places[place];

  if (at->holder < 0)
    return g_strdup (at->part.name);
  if (at->depth > MAX_NAMED_DEPTH)
    return g_strdup_printf ("#%d", place);

  g_autofree char *outer = ts_walk_dup_name (walk, at->holder);
  return at->part.name ? g_strconcat (outer, ".", at->part.name, NULL)
                       : g_strdup_printf ("%s.%u", outer, at->part.index);
}
