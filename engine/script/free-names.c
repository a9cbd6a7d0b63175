/* The names that a function uses but does not bind. */
#include "script/interpreter.h"

typedef struct Bound Bound;
struct Bound {
  GPtrArray *names;
  const Bound *outer;
};

static void
find_in (const TsSyntax *node, const Bound *bound, GPtrArray *found)
{
  if (!node)
    return;
  if (node->kind == TS_SYNTAX_NAME) {
    while (bound && !g_ptr_array_find (bound->names, node->name, NULL))
      bound = bound->outer;
    if (!bound && !g_ptr_array_find (found, node->name, NULL))
      g_ptr_array_add (found, (gpointer) node->name);
    return;
  }

  /* Default arguments, and a comprehension's first sequence, are evaluated outside. */
  Bound inner = { node->variables, bound };
  if (node->kind == TS_SYNTAX_COMPREHENSION)
    find_in (node->children[1]->children[1], bound, found);
  for (int i = 0; i < node->n_children; i++) {
    const TsSyntax *child = node->children[i];
    bool is_inside = node->variables && child && child->kind != TS_SYNTAX_PARAMETER;

    if (node->kind == TS_SYNTAX_COMPREHENSION && i == 1)
      child = child->children[0];
    find_in (child, is_inside ? &inner : bound, found);
  }
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
ts_list_free_names (const TsSyntax *definition)
{
  GPtrArray *found = g_ptr_array_new ();

  find_in (definition->children[definition->n_children - 1], &(Bound){ definition->variables },
           found);
  g_ptr_array_sort (found, compare_names);
  return found;
}
