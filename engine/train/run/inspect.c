/* Laying a step open. It is an excursion: the update is only previewed, so the model stays at the
 * start of the step, and looking at it again costs one pass.
 *
 * Memory is let go as early as can be. The values are surveyed and kept before the backward pass,
 * and each gradient as that passes it. A gradient or an update is kept if its value is. */
#include "core/node.h"
#include "train/inspect/attention.h"
#include "train/inspect/fault.h"
#include "train/inspect/keeper.h"
#include "train/inspect/tracer-private.h"
#include "train/run/trainer-private.h"

#define LARGEST_BROADCAST (INT64_C (256) << 20)
#define LARGEST_ATTENTION (INT64_C (2) << 30)

typedef struct {
  TsTrainer *t;
  TsStep *step;
  TsInspectFlags flags;
  const TsFocus *focus; /* or NULL, to keep all */
  TsKeeper keeper;
  TsTracer *tracer;
  int vertex;                   /* in focus */
  GHashTable *names;            /* a TsNode to the names of its tensor, a GPtrArray */
  TsTensorMap *grads, *updates; /* by those names, in no order */
  TsTensor *bad_moment;         /* the first; it is blamed only if no update is bad */
  const char *bad_moment_name;
} Inspection;

static void
clear_step (gpointer data)
{
  TsStep *step = data;

  g_clear_pointer (&step->samples, ts_tensor_unref);
  g_clear_pointer (&step->tensors, ts_tensor_map_unref);
  g_clear_pointer (&step->updates, ts_tensor_map_unref);
  g_clear_pointer (&step->trace, ts_trace_unref);
  g_free (step->fault.message);
  g_strfreev (step->globals);
}

TsStep *
ts_step_ref (TsStep *step)
{
  return g_atomic_rc_box_acquire (step);
}

void
ts_step_unref (TsStep *step)
{
  g_atomic_rc_box_release_full (step, clear_step);
}

static bool
is_wanted (const Inspection *in, const char *name, const char *suffix)
{
  g_autofree char *whole = in->focus && in->focus->names ? g_strconcat (name, suffix, NULL) : NULL;

  return whole && g_strv_contains (in->focus->names, whole);
}

static bool
is_kept (const TsTensor *tensor)
{
  return tensor && !ts_tensor_is_outline (tensor);
}

static void
survey (TsScope *s, TsTensor *tensor, TsSurvey *result)
{
  GError *error = NULL;

  if (tensor && !ts_scope_failed (s)
      && (g_cancellable_set_error_if_cancelled (ts_scope_get_cancellable (s), &error)
          || !ts_survey_tensor (tensor, result, &error)))
    ts_scope_take_error (s, error);
}

/* What the pass may change is copied first. The batch goes straight into the step. */
static TsTensorMap *
keep_start (Inspection *in, const TsTensorMap *start)
{
  TsTensorMap *kept = ts_tensor_map_new ();

  for (guint i = 0; i < ts_tensor_map_get_size (start); i++) {
    const char *name = ts_tensor_map_get_names (start)[i];
    TsTensor *tensor = ts_tensor_map_get_tensors (start)[i];
    bool is_batch = i < in->step->n_batch_tensors;
    bool insists = is_batch || ts_tensor_count_bytes (tensor) < TS_LARGE_TENSOR;

    if (insists || in->t->changes_weights || !ts_tensor_map_lookup (in->t->model->parameters, name))
      ts_tensor_map_take (
          is_batch ? in->step->tensors : kept, name,
          ts_keeper_dup (&in->keeper, tensor, insists || is_wanted (in, name, ""), false));
  }
  return kept;
}

static void
name_all (TsTracer *tracer, const TsTensorMap *live)
{
  for (const char *const *name = ts_tensor_map_get_names (live); tracer && *name; name++)
    ts_tracer_name (tracer, *name, ts_tensor_map_lookup (live, *name));
}

/* A view that repeats a few values very many times is neither read nor copied. */
static bool
is_vast (const TsTensor *tensor)
{
  return ts_tensor_count_bytes (tensor) > MAX (LARGEST_BROADCAST, (int64_t) tensor->storage->size);
}

static void
survey_values (Inspection *in, TsTensor *loss)
{
  TsStep *step = in->step;
  TsTrace *trace = step->trace = ts_tracer_build (in->tracer, loss);

  for (TsVertex *v = trace->vertices; v < trace->vertices + trace->n_vertices; v++) {
    g_clear_pointer (&v->grad, ts_tensor_unref);
    if (v->value && !is_vast (v->value))
      survey (in->t->s, v->value, &v->value_survey);
  }
  if (ts_scope_failed (in->t->s))
    return;
  ts_tracer_mark_masks (in->tracer, trace, ts_tensor_map_get_names (step->tensors),
                        step->n_batch_tensors);
  ts_step_check_loss (step);
  in->vertex = in->focus && in->focus->vertex >= 0 ? in->focus->vertex
               : step->fault.message               ? step->fault.vertex
               : in->flags & TS_INSPECT_STRICT     ? ts_trace_find_non_finite (trace)
                                                   : -1;
  in->vertex = MIN (in->vertex, trace->n_vertices - 1);
}

/* Outwards from the one in focus. The first bad value may still have to be looked into. */
static void
keep_vertices (Inspection *in)
{
  TsTrace *trace = in->step->trace;
  int first_bad = in->flags & TS_INSPECT_STRICT ? ts_trace_find_non_finite (trace) : -1;

  for (int turn = 0; turn < 2 * trace->n_vertices; turn++) {
    int i = MAX (in->vertex, 0) + (turn % 2 ? (turn + 1) / 2 : -turn / 2);
    TsVertex *v = i >= 0 && i < trace->n_vertices ? &trace->vertices[i] : NULL;

    if (v && v->value && !is_vast (v->value)) {
      g_autoptr (TsTensor) live = v->value;

      v->value = ts_keeper_dup (&in->keeper, live, i == in->vertex || i == first_bad, true);
    }
  }
}

static void
keep_attentions (Inspection *in, TsTensor *loss)
{
  TsScope *s = in->t->s;
  g_autoptr (GPtrArray) nodes = ts_list_attentions (loss);
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < nodes->len; i++) {
    g_autofree char *name = ts_attention_dup_name (nodes->pdata[i], taken);
    g_autoptr (TsTensor) outline = ts_attention_dup_outline (nodes->pdata[i]);
    int vertex = in->tracer ? ts_tracer_find_vertex (in->tracer, nodes->pdata[i]) : -1;
    int64_t bytes = ts_tensor_count_bytes (outline);
    guint mark = ts_scope_mark (s);

    if (bytes > LARGEST_ATTENTION)
      continue;

    g_autoptr (TsTensor) kept =
        ts_keeper_claim (&in->keeper, bytes,
                         is_wanted (in, name, "") || (vertex >= 0 && vertex == in->vertex))
            ? ts_dup_or_outline (s, ts_attention_weigh (s, nodes->pdata[i]), true)
            : ts_tensor_ref (outline);
    ts_tensor_map_add (in->step->tensors, name, kept);
    if (vertex >= 0 && !in->step->trace->attention[vertex])
      in->step->trace->attention[vertex] = g_steal_pointer (&kept);
    ts_scope_release (s, mark);
  }
}

static void
note_name (Inspection *in, const char *name, TsTensor *tensor)
{
  TsNode *node = ts_tensor_get_node (tensor);

  if (!node)
    return;
  if (!g_hash_table_contains (in->names, node))
    g_hash_table_insert (in->names, ts_node_ref (node), g_ptr_array_new_with_free_func (g_free));
  g_ptr_array_add (g_hash_table_lookup (in->names, node), g_strdup (name));
}

static void
inspect_forward (Inspection *in, TsPass *pass)
{
  TsTrainer *t = in->t;
  TsStep *step = in->step;
  g_autoptr (TsTensorMap) start = ts_pass_dup_start (t, pass, &step->n_batch_tensors);
  g_autoptr (TsTensorMap) before = keep_start (in, start);

  name_all (in->tracer, start);
  if (in->tracer)
    ts_tracer_listen (in->tracer, t->model->script, t->device);

  g_autoptr (TsTensorMap) live = ts_pass_forward_by_name (t, pass, start, step->n_batch_tensors);
  ts_script_set_hooks (t->model->script, NULL, NULL);
  ts_trainer_set_grad_mode (t, false);
  step->loss = ts_item (t->s, pass->loss);
  if (ts_scope_failed (t->s))
    return;

  name_all (in->tracer, live);
  if (in->tracer)
    survey_values (in, pass->loss);
  if (in->tracer && !ts_scope_failed (t->s))
    keep_vertices (in);
  for (const char *const *name = ts_tensor_map_get_names (live); *name; name++) {
    TsTensor *tensor = ts_tensor_map_lookup (live, *name);

    if (tensor == ts_tensor_map_lookup (start, *name))
      ts_tensor_map_add (step->tensors, *name, ts_tensor_map_lookup (before, *name));
    if (!ts_tensor_map_lookup (step->tensors, *name))
      ts_tensor_map_take (step->tensors, *name,
                          ts_keeper_dup (&in->keeper, tensor, is_wanted (in, *name, ""), false));
    note_name (in, *name, tensor);
  }
  keep_attentions (in, pass->loss);
}

static void
keep_gradient (Inspection *in, TsNode *node)
{
  const GPtrArray *names = g_hash_table_lookup (in->names, node);
  int vertex = in->tracer ? ts_tracer_find_vertex (in->tracer, node) : -1;
  TsVertex *v = vertex >= 0 && ts_tracer_get_node (in->tracer, vertex) == node
                    ? &in->step->trace->vertices[vertex]
                    : NULL;
  bool keeps = v && is_kept (v->value);

  if (!node->grad || (!v && !names))
    return;
  for (guint i = 0; names && i < names->len; i++)
    keeps |= is_kept (ts_tensor_map_lookup (in->step->tensors, names->pdata[i]))
             || is_wanted (in, names->pdata[i], ".grad");

  g_autoptr (TsTensor) grad = is_vast (node->grad) && !names
                                  ? ts_tensor_ref (node->grad)
                                  : ts_dup_or_outline (in->t->s, node->grad, keeps);
  for (guint i = 0; names && i < names->len; i++)
    ts_tensor_map_add (in->grads, names->pdata[i], grad);
  if (v && !is_vast (node->grad))
    survey (in->t->s, node->grad, &v->grad_survey);
  if (v)
    v->grad = g_steal_pointer (&grad);
}

/* Those of the parameters, and whatever else the pass did not come by. */
static void
keep_remaining_gradients (Inspection *in)
{
  g_autoptr (GHashTable) nodes = g_hash_table_new (NULL, NULL);
  guint count = ts_tensor_map_get_size (in->step->tensors);
  GHashTableIter iter;
  gpointer node;

  for (g_hash_table_iter_init (&iter, in->names); g_hash_table_iter_next (&iter, &node, NULL);)
    g_hash_table_add (nodes, node);
  for (int i = 0; in->tracer && i < in->step->trace->n_vertices; i++)
    if (ts_tracer_get_node (in->tracer, i))
      g_hash_table_add (nodes, ts_tracer_get_node (in->tracer, i));
  for (g_hash_table_iter_init (&iter, nodes); g_hash_table_iter_next (&iter, &node, NULL);)
    keep_gradient (in, node);

  for (guint i = 0; i < count; i++) {
    const char *name = ts_tensor_map_get_names (in->step->tensors)[i];
    g_autofree char *key = g_strconcat (name, ".grad", NULL);

    ts_tensor_map_add (in->step->tensors, key, ts_tensor_map_lookup (in->grads, name));
  }
}

static void
inspect_backward (Inspection *in, TsTensor *loss)
{
  TsTrainer *t = in->t;
  TsBackwardFlags flags = TS_BACKWARD_KEEP_GRADS | TS_BACKWARD_RELEASE;
  g_autoptr (GHashTable) senders = ts_senders_new ();
  g_autoptr (TsBackward) pass = ts_backward_new (t->s, loss, NULL, flags);

  for (TsNode *node; pass && (node = ts_backward_step (pass));) {
    if (in->tracer && !in->step->fault.message)
      ts_senders_note (senders, pass, node);
    if (!ts_node_is_leaf (node) && !node->retains_grad) {
      keep_gradient (in, node);
      g_clear_pointer (&node->grad, ts_tensor_unref);
    }
  }
  ts_optimizer_inherit_gradients (t->s, t->optimizer);
  keep_remaining_gradients (in);
  if (in->tracer && !ts_scope_failed (t->s))
    ts_step_check_gradients (in->step, in->tracer, senders, t->model->parameters);
}

static void
hear_update (const char *name, TsTensor *p, TsTensor *after, TsTensor *mean_square, gpointer data)
{
  Inspection *in = data;
  TsScope *s = in->t->s;
  TsTensor *before = ts_tensor_map_lookup (in->step->tensors, name);
  TsTensor *update = ts_sub (s, after, is_kept (before) ? before : p);

  if (!update)
    return;
  ts_tensor_map_take (in->updates, name, ts_dup_or_outline (s, update, is_kept (before)));
  if (!in->tracer || in->step->fault.message)
    return;
  ts_step_check_update (in->step, in->tracer, name, p, update, &in->t->settings);
  if (!in->bad_moment && mean_square && !ts_tensor_is_all_finite (mean_square)) {
    in->bad_moment = ts_tensor_ref (mean_square);
    in->bad_moment_name = name;
  }
}

static void
inspect_update (Inspection *in)
{
  TsTrainer *t = in->t;
  TsStep *step = in->step;
  const TsTensorMap *parameters = t->model->parameters;

  ts_optimizer_preview (t->s, t->optimizer, &t->settings,
                        ts_settings_get_rate (&t->settings, step->number), NULL, hear_update, in);
  for (const char *const *name = ts_tensor_map_get_names (parameters); *name; name++) {
    TsTensor *before = ts_tensor_map_lookup (step->tensors, *name);

    ts_tensor_map_add (step->updates, *name, ts_tensor_map_lookup (in->updates, *name));
    if (!ts_tensor_map_lookup (step->updates, *name))
      ts_tensor_map_add (step->updates, *name,
                         is_kept (before) ? ts_zeros_like (t->s, before) : before);
  }
  if (!in->tracer || ts_scope_failed (t->s))
    return;

  if (in->bad_moment)
    ts_step_check_moment (step, in->tracer, in->bad_moment_name,
                          ts_tensor_map_lookup (parameters, in->bad_moment_name), in->bad_moment);
  if (t->settings.clip > 0)
    ts_step_check_clipping (step, in->tracer, parameters);

  int vertex = in->flags & TS_INSPECT_STRICT ? ts_trace_find_non_finite (step->trace) : -1;
  if (!step->fault.message && vertex >= 0)
    ts_step_blame_vertex (step, vertex);
  ts_step_add_fault_origin (step, t->script);
}

static GStrv
list_globals (TsScript *script)
{
  GStrv names = g_new0 (char *, ts_script_get_n_globals (script) + 1);

  for (guint i = 0; i < ts_script_get_n_globals (script); i++)
    names[i] = g_strdup (ts_script_get_global_name (script, i));
  return names;
}

static void
inspect_pass (TsTrainer *t, TsPass *pass, TsStep *step, TsInspectFlags flags, const TsFocus *focus)
{
  g_autoptr (TsTracer) tracer = flags & TS_INSPECT_TRACE ? ts_tracer_new () : NULL;
  g_autoptr (GHashTable) names = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) ts_node_unref,
                                                        (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (TsTensorMap) grads = ts_tensor_map_new ();
  g_autoptr (TsTensorMap) updates = ts_tensor_map_new ();
  Inspection in = {
    t,      step, flags, focus, ts_keeper_make (t->s, focus ? focus->room : G_MAXINT64),
    tracer, -1,   names, grads, updates
  };

  step->epoch = t->position.epoch + 1;
  step->samples = ts_dup_or_outline (t->s, pass->rows, true);
  step->globals = list_globals (t->model->script);
  inspect_forward (&in, pass);
  ts_keeper_clear (&in.keeper);
  g_clear_pointer (&pass->output, ts_value_unref);
  if (!ts_scope_failed (t->s))
    inspect_backward (&in, pass->loss);
  if (!ts_scope_failed (t->s))
    inspect_update (&in);
  g_clear_pointer (&in.bad_moment, ts_tensor_unref);
}

static TsStep *
inspect (TsTrainer *t, TsInspectFlags flags, const TsFocus *focus)
{
  TsStep *step = g_atomic_rc_box_new0 (TsStep);
  TsExcursion excursion = ts_trainer_leave (t);
  bool was_careful = t->careful;
  TsPass pass;

  *step = (TsStep){ .number = t->position.step,
                    .tensors = ts_tensor_map_new (),
                    .updates = ts_tensor_map_new (),
                    .fault = { .vertex = -1, .receiver = -1 } };
  t->careful = true;
  ts_pass_begin (t, &pass);
  if (!ts_scope_failed (t->s))
    inspect_pass (t, &pass, step, flags, focus);
  ts_pass_end (t, &pass);
  t->careful = was_careful;
  ts_trainer_come_back (t, excursion);
  return step;
}

TsStep *
ts_trainer_inspect_within (TsTrainer *t, int64_t number, TsInspectFlags flags, const TsFocus *focus,
                           GCancellable *cancellable, GError **error)
{
  ts_trainer_enter (t, cancellable);
  ts_trainer_seek (t, number);
  if (!ts_scope_failed (t->s))
    ts_trainer_move (t);
  if (!ts_scope_check (t->s, error))
    return NULL;

  bool changed_weights = t->changes_weights;
  g_autoptr (TsStep) step = inspect (t, flags, focus);
  if (t->changes_weights != changed_weights && !ts_scope_failed (t->s)) {
    ts_step_unref (step);
    step = inspect (t, flags, focus);
  }
  if (ts_trainer_check_data (t) && !ts_scope_failed (t->s) && number <= ts_run_get_n_steps (t->run))
    ts_trainer_compare_with_log (t, number, step->loss);
  step->approximate = t->approximate;
  if (ts_scope_check (t->s, error))
    return g_steal_pointer (&step);
  g_prefix_error (error, "step %" G_GINT64_FORMAT ": ", number);
  return NULL;
}

TsStep *
ts_trainer_inspect (TsTrainer *t, int64_t number, TsInspectFlags flags, GCancellable *cancellable,
                    GError **error)
{
  return ts_trainer_inspect_within (t, number, flags, NULL, cancellable, error);
}
