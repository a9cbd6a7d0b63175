/* Going on with an edited script. What the old model had learnt or changed moves to the new one by
 * name and shape. What it had only been told by its script, such as a mask or a constant, is as the
 * new script says, or the edit would be undone. */
#include "core/scope-private.h"
#include "script/copy.h"
#include "train/run/trainer-private.h"

#define MOST_LISTED 12

typedef struct {
  TsScope *s;
  TsModel *old, *new;
  TsTensorMap *told; /* the old model's tensors that are just as its top level makes them */
  GPtrArray *added, *reshaped, *dropped, *kept;
  guint n_carried;
} Transfer;

static bool
are_equal (TsScope *s, TsTensor *a, TsTensor *b)
{
  guint mark = ts_scope_mark (s);
  bool equal = a && a->dtype == b->dtype
               && ts_ints_equal (ts_tensor_get_shape (a), ts_tensor_get_shape (b))
               && ts_item (s, ts_sum (s, ts_ne (s, a, b), TS_NO_INTS, false)) == 0;

  ts_scope_release (s, mark);
  return equal;
}

/* The top level runs again with another seed, so that random values count as the model's own. */
static TsTensorMap *
find_told (TsTrainer *t)
{
  g_autoptr (TsTensorMap) tensors = ts_model_dup_tensors (t->model);
  TsTensorMap *told = ts_tensor_map_new ();

  if (ts_tensor_map_get_size (tensors) == ts_tensor_map_get_size (t->model->parameters))
    return told;
  ts_scope_set_random (t->s, (TsRandom){ ts_run_get_settings (t->run, 1).seed ^ 1, 0 });
  ts_trainer_set_grad_mode (t, true);

  g_autoptr (TsModel) again = ts_model_new (t->s, t->model->file, t->script);
  g_autoptr (TsTensorMap) made = again ? ts_model_dup_tensors (again) : NULL;
  ts_trainer_set_grad_mode (t, false);
  for (const char *const *name = ts_tensor_map_get_names (tensors); made && *name; name++)
    if (!ts_tensor_map_lookup (t->model->parameters, *name)
        && are_equal (t->s, ts_tensor_map_lookup (made, *name),
                      ts_tensor_map_lookup (tensors, *name)))
      ts_tensor_map_add (told, *name, ts_tensor_map_lookup (tensors, *name));
  return told;
}

/* A function belongs to its script. */
static TsValue *
copy_leaf (TsScope *s, TsValue *leaf, gpointer unused)
{
  TsTensor *copy = leaf->kind == TS_VALUE_TENSOR ? ts_clone (s, ts_detach (s, leaf->tensor)) : NULL;

  return ts_value_new_tensor (copy && leaf->tensor->is_parameter ? ts_param (s, copy) : copy);
}

/* Whether training has given a global another value, or other items. A tensor in the place of a
 * tensor does not count: that goes by name and shape. */
static bool
was_replaced (const TsModel *model, const TsValue *first, TsValue *now)
{
  int place = first == now ? ts_walk_find (model->first_walk, ts_value_get_identity (now)) : -1;
  const TsValue *items = place >= 0 ? g_array_index (model->origins, TsOrigin, place).items : NULL;

  if (!items)
    return first != now
           && !(first && first->kind == TS_VALUE_TENSOR && now->kind == TS_VALUE_TENSOR);

  g_autoptr (TsValue) flat = ts_value_flatten (now);
  bool differs = flat->items->len != items->items->len;
  for (guint i = 0; !differs && i < items->items->len; i++)
    differs = ts_value_get_item (flat, i) != ts_value_get_item (items, i)
              && !(ts_value_get_item (flat, i)->kind == TS_VALUE_TENSOR
                   && ts_value_get_item (items, i)->kind == TS_VALUE_TENSOR);
  return differs;
}

/* Counters, logs, and state that the first step made. */
static void
carry_variables (Transfer *x)
{
  for (guint i = 0; i < ts_script_get_n_globals (x->old->script); i++) {
    const char *name = ts_script_get_global_name (x->old->script, i);
    TsValue *value = ts_script_get_global (x->old->script, name);
    const TsValue *first = g_hash_table_lookup (x->old->first_globals, name);

    if (g_str_equal (name, "training") || !was_replaced (x->old, first, value)
        || (first && !ts_script_get_global (x->new->script, name)))
      continue;

    g_autoptr (TsValue) copy = ts_value_copy (x->s, value, copy_leaf, NULL);
    if (copy)
      ts_script_set_global (x->new->script, name, copy);
    else if (value->kind != TS_VALUE_OBJECT)
      g_ptr_array_add (x->dropped, g_strdup_printf ("what training put in %s", name));
  }
}

static void
carry_tensors (Transfer *x)
{
  g_autoptr (TsTensorMap) before = ts_model_dup_tensors (x->old);
  g_autoptr (TsTensorMap) after = ts_model_dup_tensors (x->new);

  for (const char *const *name = ts_tensor_map_get_names (after); *name; name++) {
    TsTensor *from = ts_tensor_map_lookup (before, *name),
             *to = ts_tensor_map_lookup (after, *name);

    if (!from) {
      g_ptr_array_add (x->added, g_strdup (*name));
    } else if (!ts_ints_equal (ts_tensor_get_shape (from), ts_tensor_get_shape (to))) {
      g_ptr_array_add (x->reshaped,
                       g_strdup_printf ("%s %s, was %s", *name, TS_SHOW (to), TS_SHOW (from)));
    } else if (!ts_tensor_map_lookup (x->told, *name)) {
      ts_restore_tensor (x->s, to, before, *name);
      x->n_carried++;
      if (!ts_tensor_map_lookup (x->new->parameters, *name))
        g_ptr_array_add (x->kept, g_strdup (*name));
    }
  }
  for (const char *const *name = ts_tensor_map_get_names (before); *name; name++)
    if (!ts_tensor_map_lookup (after, *name))
      g_ptr_array_add (x->dropped, g_strdup (*name));
}

static void
append_list (GString *text, const char *heading, const GPtrArray *names)
{
  for (guint i = 0; i < MIN (names->len, MOST_LISTED); i++)
    g_string_append_printf (text, "%s%s", i ? "; " : heading, (char *) names->pdata[i]);
  if (names->len > MOST_LISTED)
    g_string_append_printf (text, " and %u more", names->len - MOST_LISTED);
}

static void
report (const Transfer *x, int64_t step)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text,
                   "The edited script goes on from step %" G_GINT64_FORMAT " with %u tensor%s "
                   "carried over",
                   step, x->n_carried, x->n_carried == 1 ? "" : "s");
  append_list (text, "\nNew: ", x->added);
  append_list (text, "\nOf another shape, so made afresh: ", x->reshaped);
  append_list (text, "\nDropped: ", x->dropped);
  append_list (text, "\nNo parameter, but kept as it was, whatever the script now says: ", x->kept);
  ts_scope_say (x->s, TS_MESSAGE_NOTICE, text->str);
}

static TsModel *
make_edited_model (TsTrainer *t)
{
  bool fast_convolution = t->fast_convolution;

  t->fast_convolution = false;
  ts_scope_set_random (t->s, (TsRandom){ ts_run_get_settings (t->run, 1).seed, 0 });
  ts_trainer_set_grad_mode (t, true);

  TsModel *model = ts_model_new (t->s, ts_run_get_file (t->run), ts_run_get_script (t->run));
  t->fast_convolution = fast_convolution;
  ts_trainer_set_grad_mode (t, false);
  return model;
}

/* The optimiser follows by name and shape, and keeps its moments where they are. */
static void
adopt (TsTrainer *t, TsModel *model)
{
  model->began_from_weights = t->model->began_from_weights;
  ts_optimizer_follow (t->optimizer, model->parameters);
  ts_optimizer_inherit_gradients (t->s, t->optimizer);
  g_clear_pointer (&t->recent, ts_checkpoint_unref);
  ts_model_free (t->model);
  t->model = model;
  t->script = ts_run_get_script (t->run);
  t->fixed_batch = ts_script_find_fixed_batch (t->script);
  if (t->position.offset + t->fixed_batch > ts_dataset_count_training (t->data)) {
    t->position.offset = 0;
    t->position.epoch++;
  }
}

void
ts_trainer_carry_over (TsTrainer *t)
{
  TsScope *s = t->s;
  guint mark = ts_scope_mark (s);

  t->quiet = true;
  ts_trainer_seek (t, ts_run_get_n_steps (t->run) + 1);
  if (ts_scope_failed (s))
    return;

  g_autoptr (TsTensorMap) told = find_told (t);
  g_autoptr (TsModel) model = ts_scope_failed (s) ? NULL : make_edited_model (t);
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) reshaped = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) dropped = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func (g_free);
  Transfer transfer = { s, t->model, model, told, added, reshaped, dropped, kept };

  if (!model)
    return;
  carry_variables (&transfer);
  ts_model_find_parameters (model, NULL);
  carry_tensors (&transfer);
  ts_model_cut_history (model);
  ts_scope_release (s, mark);
  adopt (t, g_steal_pointer (&model));

  g_autoptr (TsCheckpoint) checkpoint = ts_trainer_capture_for_run (t);
  if (checkpoint) {
    ts_run_finish_carry_over (t->run, checkpoint);
    report (&transfer, t->position.step);
  }
}
