/* The first writers of format 1 kept nothing that only a function holds, nor which tensors were
 * frozen, nor which of those made in training shared their memory. */
#include "core/autograd.h"
#include "train/model/model.h"

static bool
may_freeze (const TsSyntax *node)
{
  return node->kind != TS_SYNTAX_KEYWORD && node->name
         && g_str_has_prefix (node->name, "requires_grad");
}

static bool
may_change_in_place (const TsSyntax *node)
{
  if (node->kind == TS_SYNTAX_CALL)
    return node->children[0]->name && g_str_has_suffix (node->children[0]->name, "_");
  return node->kind == TS_SYNTAX_AUGMENT
         || (node->kind == TS_SYNTAX_ASSIGN && node->children[0]->kind != TS_SYNTAX_NAME
             && node->children[0]->kind != TS_SYNTAX_TUPLE);
}

static bool
is_deletion (const TsSyntax *node)
{
  return node->kind == TS_SYNTAX_DEL;
}

/* Parameters are passed over: they were not trained there, and have a notice of their own. */
static const char *
find_hidden_state (const TsModel *model, bool is_restless)
{
  for (guint i = 0; i < model->origins->len; i++) {
    const TsOrigin *origin = &g_array_index (model->origins, TsOrigin, i);

    if (origin->is_hidden && origin->memory && !origin->value->tensor->is_parameter
        && (is_restless || !g_str_has_prefix (origin->key, "memory/")))
      return origin->name;
  }
  for (guint i = 0; i < model->origins->len; i++)
    if (g_array_index (model->origins, TsOrigin, i).is_hidden
        && g_array_index (model->origins, TsOrigin, i).items)
      return g_array_index (model->origins, TsOrigin, i).name;
  return NULL;
}

static bool
has_new_values (const TsModel *model)
{
  for (int i = 0; i < model->walk->n_places; i++) {
    const TsValue *value = model->walk->places[i].part.value;

    if (value->kind != TS_VALUE_TUPLE
        && ts_walk_find (model->first_walk, ts_value_get_identity (value)) < 0)
      return true;
  }
  return false;
}

void
ts_model_report_gaps (TsModel *model, int64_t step)
{
  bool is_restless = ts_model_search_functions (model, may_change_in_place);
  const char *what = find_hidden_state (model, is_restless);

  if (!what && ts_model_search_functions (model, may_freeze))
    what = "which tensors were frozen";
  if (!what && is_restless && has_new_values (model))
    what = "which variables shared their memory";
  if (!what && ts_model_search_functions (model, is_deletion))
    what = "which variables were deleted";
  model->may_lack_state |= what != NULL;
  if (what && step > 1)
    ts_model_report (
        model, false, NULL,
        "this checkpoint is from a version that did not keep %s, so the steps after it "
        "may differ from those of an unbroken run",
        what);
}
