#include "train/model/model.h"

#include "core/scope-private.h"

static void
clear_origin (gpointer data)
{
  TsOrigin *origin = data;

  g_free (origin->name);
  g_free (origin->key);
  g_clear_pointer (&origin->items, ts_value_unref);
  g_clear_pointer (&origin->traits, json_object_unref);
  g_clear_pointer (&origin->memory, ts_tensor_unref);
}

static bool
is_followed (const TsModel *model, const TsValue *value)
{
  return value->kind == TS_VALUE_TENSOR && g_ptr_array_find (model->followed, value->tensor, NULL);
}

/* The first difference between the output and as many other numbers counts. */
static void
note_regressed (TsModel *model, const char *operation, TsValue *const *args, int n_args)
{
  static const char *const differences[] = { "mse_loss",   "l1_loss", "smooth_l1_loss",
                                             "huber_loss", "sub",     NULL };

  if (n_args < 2 || !g_strv_contains (differences, operation) || args[0]->kind != TS_VALUE_TENSOR
      || args[1]->kind != TS_VALUE_TENSOR
      || is_followed (model, args[0]) == is_followed (model, args[1])
      || !ts_ints_equal (ts_tensor_get_shape (args[0]->tensor),
                         ts_tensor_get_shape (args[1]->tensor)))
    return;
  for (int i = 0; i < 2; i++)
    model->regressed[!is_followed (model, args[i])] = ts_tensor_ref (args[i]->tensor);
}

/* The first of these operations that the output reaches says what it stands for. */
static void
follow_output (TsModel *model, const char *operation, TsValue *const *args, int n_args,
               TsValue *result)
{
  static const char *const for_logits[] = { "binary_cross_entropy_with_logits", "sigmoid",
                                            "logsigmoid", "softplus", NULL };
  bool is_reached = false;

  for (int i = 0; i < n_args; i++)
    is_reached |= is_followed (model, args[i]);
  if (!is_reached)
    return;
  if (g_strv_contains (for_logits, operation))
    model->output_kind = TS_OUTPUT_LOGIT;
  else if (g_str_equal (operation, "binary_cross_entropy"))
    model->output_kind = TS_OUTPUT_PROBABILITY;

  if (model->output_kind != TS_OUTPUT_UNKNOWN)
    g_ptr_array_set_size (model->followed, 0);
  else if (result->kind == TS_VALUE_TENSOR
           && ts_tensor_get_numel (result->tensor)
                  == ts_tensor_get_numel (model->followed->pdata[0]))
    g_ptr_array_add (model->followed, ts_tensor_ref (result->tensor));
}

static void
forget_compared (TsModel *model)
{
  g_clear_pointer (&model->classified[0], ts_tensor_unref);
  g_clear_pointer (&model->classified[1], ts_tensor_unref);
  g_clear_pointer (&model->regressed[0], ts_tensor_unref);
  g_clear_pointer (&model->regressed[1], ts_tensor_unref);
}

/* The loss's first classification counts. */
static void
note_classified (TsModel *model, const char *operation, TsValue *const *args, int n_args)
{
  if (!g_str_equal (operation, "cross_entropy") && !g_str_equal (operation, "nll_loss"))
    return;
  if (n_args >= 2 && args[0]->kind == TS_VALUE_TENSOR && args[1]->kind == TS_VALUE_TENSOR
      && args[0]->tensor->rank == args[1]->tensor->rank + 1
      && ts_tensor_get_numel (args[1]->tensor) < model->n_targets)
    for (int i = 0; i < 2; i++)
      model->classified[i] = ts_tensor_ref (args[i]->tensor);
  model->n_targets = 0;
}

static void
observe (TsSite *site, TsValue *const *args, int n_args, TsValue *result, gpointer data)
{
  TsModel *model = data;

  if (model->n_targets > 0)
    note_classified (model, site->operation, args, n_args);
  if (model->followed->len > 0 && !model->is_training && !model->regressed[0])
    note_regressed (model, site->operation, args, n_args);
  if (model->followed->len > 0)
    follow_output (model, site->operation, args, n_args, result);
  if (g_hash_table_size (model->logged) > 0 && n_args > 0 && args[0]->kind == TS_VALUE_TENSOR
      && (g_str_has_suffix (site->operation, "_") || g_str_equal (site->operation, "setitem"))
      && g_hash_table_contains (model->logged, args[0]->tensor->storage))
    ts_model_forget_logs (model);
  if (g_str_equal (site->operation, "param"))
    g_ptr_array_add (model->newborn, ts_tensor_ref (result->tensor));
}

static void
track (const char *name, TsTensor *tensor, double number, gpointer data)
{
  TsModel *model = data;

  ts_tracked_add (model->s, model->tracked, name, tensor, number);
}

static void
require_function (TsModel *model, const char *name, const char *usage)
{
  TsValue *value = ts_script_get_global (model->script, name);

  if (!value || !ts_script_is_function (value))
    ts_fail (model->s, "%s: a model must define %s", model->file, usage);
}

TsModel *
ts_model_new (TsScope *s, const char *file, const char *text)
{
  g_autoptr (TsModel) model = g_new (TsModel, 1);
  GError *error = NULL;

  *model = (TsModel){
    .s = s,
    .script = ts_script_new (s, 0),
    .file = g_intern_string (file),
    .tree = ts_syntax_parse (file, text, NULL, NULL, NULL),
    .parameters = ts_tensor_map_new (),
    .finds_parameters = true,
    .origins = g_array_new (FALSE, FALSE, sizeof (TsOrigin)),
    .first_names = g_ptr_array_new (),
    .first_globals = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ts_value_unref),
    .logs = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) ts_value_unref,
                                   (GDestroyNotify) ts_value_unref),
    .logged = g_hash_table_new (NULL, NULL),
    .tracked = ts_tracked_new (),
    .newborn = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_tensor_unref),
    .followed = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_tensor_unref),
  };
  g_array_set_clear_func (model->origins, clear_origin);
  ts_model_set_training (model, true);
  ts_script_set_step (model->script, 0);
  ts_script_set_tracker (model->script, track, model);

  g_autoptr (TsValue) result = ts_script_run (model->script, model->file, text, &error);
  if (!result)
    return ts_scope_take_error (s, error);
  require_function (model, "forward", "forward(x)");
  require_function (model, "loss", "loss(output, y)");
  ts_model_find_parameters (model, NULL);
  ts_model_cut_history (model);
  ts_model_note_origins (model);
  ts_script_set_observer (model->script, observe, model);
  return ts_scope_failed (s) ? NULL : g_steal_pointer (&model);
}

void
ts_model_free (TsModel *model)
{
  forget_compared (model);
  g_array_unref (model->origins);
  g_array_unref (model->tracked);
  g_ptr_array_unref (model->first_names);
  g_hash_table_unref (model->first_globals);
  g_hash_table_unref (model->logs);
  g_hash_table_unref (model->logged);
  g_ptr_array_unref (model->newborn);
  g_ptr_array_unref (model->followed);
  g_clear_pointer (&model->first_walk, ts_walk_free);
  g_clear_pointer (&model->walk, ts_walk_free);
  g_clear_pointer (&model->next_walk, ts_walk_free);
  g_clear_pointer (&model->first_parameters, ts_tensor_map_unref);
  g_clear_pointer (&model->tree, ts_syntax_unref);
  ts_tensor_map_unref (model->parameters);
  ts_script_free (model->script);
  g_free (model);
}

void
ts_model_set_training (TsModel *model, bool training)
{
  g_autoptr (TsValue) value = ts_value_new_bool (training);

  model->is_training = training;
  ts_script_set_global (model->script, "training", value);
}

static TsValue *
call (TsModel *model, const char *name, TsValue *const *args, const char *const *keywords,
      int n_args, GArray *locals)
{
  GError *error = NULL;

  if (ts_scope_failed (model->s))
    return NULL;
  model->has_run = true;
  return ts_script_call_by_name (model->script, name, args, keywords, n_args, locals, &error)
             ?: ts_scope_take_error (model->s, error);
}

TsValue *
ts_model_forward (TsModel *model, const TsInputs *inputs, GArray *locals)
{
  g_autoptr (GPtrArray) args = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_value_unref);

  for (int i = 0; i < inputs->count && !ts_scope_failed (model->s); i++)
    g_ptr_array_add (args, ts_value_new_tensor (inputs->tensors[i]));
  forget_compared (model);
  g_array_set_size (model->tracked, 0);
  g_ptr_array_set_size (model->newborn, 0);
  g_clear_pointer (&model->next_walk, ts_walk_free);

  TsValue *output =
      call (model, "forward", (TsValue **) args->pdata, inputs->names, inputs->count, locals);
  if (output && output->kind == TS_VALUE_NONE) {
    ts_value_unref (output);
    return ts_fail (model->s, "%s: forward() returns nothing", model->file);
  }
  return output;
}

TsTensor *
ts_model_loss (TsModel *model, TsValue *output, TsTensor *y, GArray *locals)
{
  g_autoptr (TsValue) target = ts_value_new_tensor (y);

  if (ts_scope_failed (model->s))
    return NULL;

  TsTensor *scores = ts_output_find_scores (output, y);
  model->output_kind = TS_OUTPUT_UNKNOWN;
  forget_compared (model);
  model->n_targets = y->rank > 1 ? ts_tensor_get_numel (y) : 0;
  if (scores && ts_tensor_get_numel (scores) == ts_tensor_get_numel (y))
    g_ptr_array_add (model->followed, ts_tensor_ref (scores));

  g_autoptr (TsValue) loss = call (model, "loss", (TsValue *[]){ output, target }, NULL, 2, locals);
  model->n_targets = 0;
  g_ptr_array_set_size (model->followed, 0);
  if (!loss)
    return NULL;
  if (loss->kind != TS_VALUE_TENSOR)
    return ts_fail (model->s, "%s: loss() must return a tensor, not %s", model->file,
                    ts_value_get_type_name (loss));
  if (ts_tensor_get_numel (loss->tensor) != 1) {
    g_autofree char *shape = ts_ints_to_string (ts_tensor_get_shape (loss->tensor));
    return ts_fail (model->s, "%s: loss() must return one number, not the shape %s: add .mean()",
                    model->file, shape);
  }
  return ts_scope_take (model->s, ts_tensor_ref (loss->tensor));
}
