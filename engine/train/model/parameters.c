/* Which of a model's tensors are trained, and what they are called. */
#include "core/autograd.h"
#include "train/model/model.h"

static const TsSite *
get_site (TsTensor *tensor)
{
  return tensor->node ? ts_node_get_site (tensor->node) : NULL;
}

static bool
is_leaf (const TsTensor *tensor)
{
  return tensor->node && ts_node_is_leaf (tensor->node);
}

/* The points at which a model takes its own derivatives require a gradient, but are no weights. */
static bool
is_variable (const TsTensor *tensor)
{
  return tensor->is_variable && !tensor->is_parameter;
}

static void
report_untrained (TsModel *model, const TsWalk *walk, int place)
{
  TsTensor *tensor = ts_walk_get_tensor (walk, place);
  g_autofree char *name = ts_walk_dup_name (walk, place);

  ts_model_report (model, false, get_site (tensor),
                   is_variable (tensor)
                       ? "%s is an input of grad(), so it is not trained; make it with param() if "
                         "it should be"
                       : "%s is not trained, because the version that began this run did not find "
                         "it; a new run trains it",
                   name);
}

/* A parameter stays one while it is frozen, so that it keeps its moments. */
static bool *
choose_places (TsModel *model, const TsWalk *walk, bool *has_lost, bool *has_gained)
{
  bool *chosen = g_new0 (bool, walk->n_places + 1);

  for (guint i = 0; i < ts_tensor_map_get_size (model->parameters); i++) {
    TsTensor *p = ts_tensor_map_get_tensors (model->parameters)[i];
    int place = ts_walk_find (walk, p);

    if (place >= 0 && !is_variable (p))
      chosen[place] = true;
    else
      *has_lost = true;
  }
  for (int i = 0; i < walk->n_places; i++) {
    TsTensor *tensor = ts_walk_get_tensor (walk, i);

    if (!tensor || chosen[i] || !(tensor->is_parameter || is_leaf (tensor)))
      continue;
    if (is_variable (tensor) || !model->finds_parameters)
      report_untrained (model, walk, i);
    else
      chosen[i] = *has_gained = true;
  }
  return chosen;
}

/* `w = w.clamp(-1, 1)` under no_grad() ends the training of w, which is seldom what was meant. */
static void
report_replaced (TsModel *model, const TsWalk *walk, const TsTensorMap *before)
{
  for (int i = 0; i < walk->n_places; i++) {
    g_autofree char *name = ts_walk_get_tensor (walk, i) ? ts_walk_dup_name (walk, i) : NULL;
    TsTensor *p = name ? ts_tensor_map_lookup (before, name) : NULL;

    if (p && ts_walk_find (walk, p) < 0 && !ts_tensor_map_lookup (model->parameters, name))
      ts_model_report (model, false, get_site (p),
                       "the parameter %s was replaced by a plain tensor, which is not trained; to "
                       "go on training it, assign param(...), or use copy_() under no_grad()",
                       name);
  }
}

/* Parameters keep their names when they change places, until a new one comes. */
static void
change_parameters (TsModel *model, const TsWalk *walk, const bool *chosen, bool rename)
{
  g_autoptr (TsTensorMap) before = model->parameters;

  model->parameters = ts_tensor_map_new ();
  for (int i = 0; rename && i < walk->n_places; i++)
    if (chosen[i]) {
      g_autofree char *name = ts_walk_dup_name (walk, i);
      ts_tensor_map_add (model->parameters, name, ts_walk_get_tensor (walk, i));
    }
  for (const char *const *name = ts_tensor_map_get_names (before); !rename && *name; name++) {
    int place = ts_walk_find (walk, ts_tensor_map_lookup (before, *name));

    if (place >= 0 && chosen[place])
      ts_tensor_map_add (model->parameters, *name, ts_walk_get_tensor (walk, place));
  }
  report_replaced (model, walk, before);
}

/* param() in forward(), with nothing to keep its result, starts afresh in every step. */
static void
report_passing (TsModel *model, const TsWalk *walk, TsTensor *loss)
{
  g_autoptr (GPtrArray) nodes = NULL;

  for (guint i = 0; i < model->newborn->len; i++) {
    TsTensor *p = model->newborn->pdata[i];

    if (p->is_variable || ts_walk_find (walk, p) >= 0)
      continue;
    nodes = nodes ?: ts_list_gradient_path (loss);
    if (g_ptr_array_find (nodes, p->node, NULL))
      ts_model_report (model, false, get_site (p),
                       "no variable keeps this parameter after the step, so it is not trained; "
                       "make it at the top level");
  }
}

static void
require_parameters (TsModel *model)
{
  if (ts_tensor_map_get_size (model->parameters) > 0)
    return;

  /* `w = param(x) * 0.01` leaves none, and has a message of its own. */
  if (!model->has_run) {
    if (ts_model_may_make_parameters (model))
      return;
    ts_model_cut_history (model);
    for (int i = 0; i < model->walk->n_places; i++)
      if (ts_walk_get_tensor (model->walk, i))
        ts_model_check_history (model, ts_walk_get_tensor (model->walk, i));
  }
  ts_model_report (model, true, NULL,
                   "there is nothing to train: make parameters at the top level, with param()");
}

void
ts_model_find_parameters (TsModel *model, TsTensor *loss)
{
  bool has_lost = false, has_gained = false;

  if (ts_scope_failed (model->s))
    return;
  g_clear_pointer (&model->next_walk, ts_walk_free);

  const TsWalk *walk = model->next_walk = ts_model_walk (model);
  g_autofree bool *chosen = choose_places (model, walk, &has_lost, &has_gained);
  if (model->finds_parameters && (has_lost || has_gained))
    change_parameters (model, walk, chosen, has_gained);
  report_passing (model, walk, loss);
  g_ptr_array_set_size (model->newborn, 0);
  require_parameters (model);
}

/* A broadcast view cannot be written to, and a view of a parameter is part of that. */
static bool
is_worth_naming (const TsTensor *tensor)
{
  for (int i = 0; i < tensor->rank; i++)
    if (tensor->strides[i] == 0 && tensor->shape[i] > 1)
      return false;
  return !tensor->base || !is_leaf (tensor->base);
}

TsTensorMap *
ts_model_dup_tensors (TsModel *model)
{
  g_autoptr (TsWalk) walk = ts_walk_new (model->script);
  const char *const *names = ts_tensor_map_get_names (model->parameters);
  TsTensor *const *parameters = ts_tensor_map_get_tensors (model->parameters);
  g_autofree const char **known = g_new0 (const char *, walk->n_places + 1);
  TsTensorMap *tensors = ts_tensor_map_new ();

  for (guint i = 0; names[i]; i++)
    if (ts_walk_find (walk, parameters[i]) >= 0)
      known[ts_walk_find (walk, parameters[i])] = names[i];
  for (int i = 0; i < walk->n_places; i++) {
    TsTensor *tensor = ts_walk_get_tensor (walk, i);

    if (known[i]) {
      ts_tensor_map_add (tensors, known[i], tensor);
    } else if (tensor && is_worth_naming (tensor)) {
      g_autofree char *name = ts_walk_dup_name (walk, i);
      g_autofree char *second =
          ts_tensor_map_lookup (model->parameters, name) ? g_strconcat (name, "#2", NULL) : NULL;

      ts_tensor_map_add (tensors, second ?: name, tensor);
    }
  }
  for (guint i = 0; names[i]; i++)
    ts_tensor_map_add (tensors, names[i], parameters[i]);
  return tensors;
}
