#include "train/model.h"

#include "core/autograd.h"
#include "ops/ops.h"

static void
clear_list (gpointer data)
{
  TsModelList *list = data;

  g_free (list->name);
  ts_value_unref (list->list);
  ts_value_unref (list->original);
}

/* A broadcast view cannot be written to, and what has a history follows from the parameters. */
static bool
is_state (TsTensor *tensor)
{
  for (int i = 0; i < tensor->rank; i++)
    if (tensor->strides[i] == 0 && tensor->shape[i] > 1)
      return false;
  return !ts_tensor_get_requires_grad (tensor) || ts_node_is_leaf (ts_tensor_get_node (tensor));
}

static void
collect (TsModel *model, const char *name, TsValue *value, GHashTable *seen, int depth)
{
  if (value->kind == TS_VALUE_TENSOR && g_hash_table_add (seen, value->tensor)) {
    if (ts_tensor_is_parameter (value->tensor))
      ts_tensor_map_add (model->parameters, name, value->tensor);
    if (is_state (value->tensor))
      ts_tensor_map_add (model->tensors, name, value->tensor);
  }
  if (!ts_value_is_sequence (value) || depth == TS_MODEL_MAX_NESTING
      || !g_hash_table_add (seen, value))
    return;

  if (value->kind == TS_VALUE_LIST) {
    TsModelList list = { g_strdup (name), ts_value_ref (value),
                         ts_value_new_sequence (TS_VALUE_TUPLE) };
    for (guint i = 0; i < value->items->len; i++)
      ts_value_take_item (list.original, ts_value_ref (ts_value_get_item (value, i)));
    g_array_append_val (model->lists, list);
  }
  for (guint i = 0; i < value->items->len; i++) {
    g_autofree char *place = g_strdup_printf ("%s.%u", name, i);
    collect (model, place, ts_value_get_item (value, i), seen, depth + 1);
  }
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
  TsModel *model = g_new (TsModel, 1);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GError *error = NULL;

  *model = (TsModel){ s,
                      ts_script_new (s, 0),
                      g_intern_string (file),
                      ts_tensor_map_new (),
                      ts_tensor_map_new (),
                      g_array_new (FALSE, FALSE, sizeof (TsModelList)),
                      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ts_value_unref) };
  g_array_set_clear_func (model->lists, clear_list);
  ts_model_set_training (model, true);

  g_autoptr (TsValue) result = ts_script_run (model->script, model->file, text, &error);
  if (!result)
    ts_scope_take_error (s, error);
  require_function (model, "forward", "forward(x)");
  require_function (model, "loss", "loss(output, y)");

  for (guint i = 0; result && i < ts_script_get_n_globals (model->script); i++) {
    const char *name = ts_script_get_global_name (model->script, i);
    TsValue *value = ts_script_get_global (model->script, name);
    if (value) {
      collect (model, name, value, seen, 0);
      g_hash_table_insert (model->globals, (char *) name, ts_value_ref (value));
    }
  }
  if (ts_tensor_map_get_size (model->parameters) == 0)
    ts_fail (s, "%s: there is nothing to train: make parameters at the top level, with param()",
             file);
  if (ts_scope_failed (s))
    g_clear_pointer (&model, ts_model_free);
  return model;
}

void
ts_model_free (TsModel *model)
{
  g_array_unref (model->lists);
  g_hash_table_unref (model->globals);
  ts_tensor_map_unref (model->parameters);
  ts_tensor_map_unref (model->tensors);
  ts_script_free (model->script);
  g_free (model);
}

void
ts_model_set_training (TsModel *model, bool training)
{
  g_autoptr (TsValue) value = ts_value_new_bool (training);

  ts_script_set_global (model->script, "training", value);
}

static TsValue *
call (TsModel *model, const char *name, TsValue *const *args, int n_args, GArray *locals)
{
  GError *error = NULL;

  if (ts_scope_failed (model->s))
    return NULL;
  return ts_script_call (model->script, name, args, n_args, locals, &error)
             ?: ts_scope_take_error (model->s, error);
}

TsValue *
ts_model_forward (TsModel *model, TsTensor *x, GArray *locals)
{
  g_autoptr (TsValue) input = ts_value_new_tensor (x);
  TsValue *output = call (model, "forward", &input, 1, locals);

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
  g_autoptr (TsValue) loss = call (model, "loss", (TsValue *[]){ output, target }, 2, locals);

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

static void
copy_in (TsScope *s, TsTensor *target, TsTensor *source, const char *name, const char *holder)
{
  if (!source) {
    ts_fail (s, "%s have no '%s'", holder, name);
  } else if (!ts_ints_equal (ts_tensor_get_shape (target), ts_tensor_get_shape (source))) {
    g_autofree char *wanted = ts_ints_to_string (ts_tensor_get_shape (target));
    g_autofree char *given = ts_ints_to_string (ts_tensor_get_shape (source));
    ts_fail (s, "%s have '%s' with the shape %s, but the model's is %s", holder, name, given,
             wanted);
  } else {
    TsScopeFlags flags = ts_scope_get_flags (s);
    guint mark = ts_scope_mark (s);

    /* Converting first keeps float64 files from counting as work that a GPU cannot do. */
    ts_scope_set_flags (s, flags | TS_SCOPE_NO_GRAD);
    ts_copy_ (s, target, ts_to_dtype (s, source, target->dtype));
    ts_scope_set_flags (s, flags);
    ts_scope_release (s, mark);
  }
}

void
ts_restore_tensor (TsScope *s, TsTensor *target, const TsTensorMap *state, const char *name)
{
  copy_in (s, target, ts_tensor_map_lookup (state, name), name, "the checkpoint's tensors");
}

void
ts_model_load_weights (TsModel *model, const TsTensorMap *weights)
{
  for (const char *const *name = ts_tensor_map_get_names (model->tensors); *name; name++) {
    TsTensor *source = ts_tensor_map_lookup (weights, *name);

    if (source || ts_tensor_map_lookup (model->parameters, *name))
      copy_in (model->s, ts_tensor_map_lookup (model->tensors, *name), source, *name,
               "the starting weights");
  }
}
