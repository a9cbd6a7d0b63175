/* The one way through a script's values, for parameters, checkpoints and saved variables. It enters
 * lists, tuples, dictionaries, default arguments, closures and bound methods. Use it between calls,
 * on the interpreter's thread. */
#pragma once

#include "script/script.h"
#include "script/syntax.h"

/* What tells one tensor, list, tuple, dictionary or function from an equal one. NULL for a plain
 * value, such as a number or a built-in function. */
gconstpointer ts_value_get_identity (const TsValue *value);

/* A value that another holds. A function holds its default arguments, and those variables of
 * enclosing calls that it uses. A bound method holds "self". A dictionary's values are its items.
 */
typedef struct {
  const char *name; /* NULL for an item */
  guint index;      /* of an item */
  TsValue *value;   /* lent */
} TsValuePart;

/* Gives the next part, or false at the end. `*cursor` starts at 0. */
bool ts_value_next_part (const TsValue *value, guint *cursor, TsValuePart *part);

/* For a part that was just given: the key under which a dictionary holds it, lent, or NULL for any
 * other holder; and its name, as ts_walk_dup_name() makes one. */
TsValue *ts_value_get_part_key (const TsValue *holder, const TsValuePart *part);
char *ts_value_dup_part_name (const TsValue *holder, const char *holder_name,
                              const TsValuePart *part);

/* A function or a bound method is made again without its parts, which may lead back to it, and is
 * then given them. The getters give NULL for any other value. */
const TsSyntax *ts_function_get_definition (const TsValue *value);
const char *ts_method_get_operation (const TsValue *value);
TsValue *ts_function_new_hollow (TsScript *script, const char *file, const TsSyntax *definition);
TsValue *ts_method_new_hollow (const char *operation); /* NULL if there is no such operation */
void ts_value_add_part (TsValue *callable, const char *name, TsValue *part);

/* Where a walk first met a value that has an identity. */
typedef struct {
  TsValuePart part; /* a global's name, at the top */
  int holder;       /* an earlier place, or -1 */
  int depth;
  bool is_behind_function;
} TsWalkPlace;

/* Every such value that the globals lead to, once. Lists, tuples and dictionaries are entered
 * before any function is, so a value has its plainest name. The walk keeps the values alive. */
typedef struct {
  TsWalkPlace *places;
  int n_places;

  /*< private >*/
  GHashTable *by_identity;
  GHashTable *keys; /* a place in a dictionary, to its key */
  GPtrArray *names; /* of all places, once asked for, if there are keys */
} TsWalk;

TsWalk *ts_walk_new (TsScript *script);

/* `starts` maps some lists to a tuple of their first items, which the walk passes over. */
TsWalk *ts_walk_new_skipping (TsScript *script, GHashTable *starts);
void ts_walk_free (TsWalk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsWalk, ts_walk_free)

int ts_walk_find (const TsWalk *walk, gconstpointer identity); /* a place, or -1 */
TsTensor *ts_walk_get_tensor (const TsWalk *walk, int place);  /* NULL for another value */

/* "w", "layers.0" for an item, or "block.w" for the key 'w' of the dictionary `block` or a part of
 * the function `block`. Where keys lead to one name twice, the second ends in "_2". In the
 * global dictionary TS_STATE_DICT a key is the whole name. */
#define TS_STATE_DICT "state_dict"
char *ts_walk_dup_name (const TsWalk *walk, int place);
