/* The step's pass is one excursion, which leaves its tensors behind. Each question is another, in
 * the model's own interpreter. */
#include "train/run/ask.h"

#include "core/scope-private.h"
#include "script/lexer.h"
#include "train/inspect/attention.h"
#include "train/inspect/mentions.h"
#include "train/run/trainer-private.h"

#define FILE_NAME "console"

typedef struct {
  TsTrainer *t;
  const TsAsker *asker;
  TsTensorMap *start; /* the batch and the model's tensors */

  /* What the pass left, as far as it was needed and came. */
  TsTensorMap *values, *grads, *updates;
  GHashTable *attentions; /* a name to its TsNode */
  TsValue *output;
  GError *failure;

  GPtrArray *stand_ins; /* the names that are written as _0, _1... */
} Asking;

typedef enum { NEEDS_NOTHING, NEEDS_FORWARD, NEEDS_BACKWARD } Need;

static const struct {
  const char *suffix, *key;
} moments[] = { { ".exp_avg", "optimizer/moment1/" },
                { ".exp_avg_sq", "optimizer/moment2/" },
                { ".momentum_buffer", "optimizer/moment1/" } };

void
ts_question_clear (TsQuestion *question)
{
  g_clear_pointer (&question->answer, ts_value_unref);
  g_clear_error (&question->error);
}

static TsTensor *
find_by_stem (const TsTensorMap *map, const char *name, const char *suffix)
{
  g_autofree char *stem =
      g_str_has_suffix (name, suffix) ? g_strndup (name, strlen (name) - strlen (suffix)) : NULL;

  return stem ? ts_tensor_map_lookup (map, stem) : NULL;
}

/* A place in `moments`, or -1. */
static int
find_moment (const Asking *a, const char *name)
{
  bool is_sgd = ts_run_get_settings (a->t->run, a->t->position.step).optimizer == TS_OPTIMIZER_SGD;

  for (int i = is_sgd ? 2 : 0; i < (is_sgd ? 3 : 2); i++)
    if (find_by_stem (a->t->model->parameters, name, moments[i].suffix))
      return i;
  return -1;
}

static bool
is_known (const char *name, gpointer data)
{
  const Asking *a = data;

  return ts_tensor_map_lookup (a->start, name) || ts_tensor_map_lookup (a->values, name)
         || find_by_stem (a->grads, name, ".grad") || find_by_stem (a->updates, name, ".update")
         || g_hash_table_contains (a->attentions, name) || find_moment (a, name) >= 0
         || (a->output && g_str_equal (name, "output"));
}

/* Before the first update, a moment is zero. */
static TsTensor *
copy_moment (Asking *a, const char *name, int which)
{
  TsScope *s = a->t->s;
  g_autoptr (TsTensorMap) state = ts_tensor_map_new ();
  g_autofree char *key = g_strconcat (moments[which].key, name, NULL);
  bool goes_on = ts_optimizer_get_kind (a->t->optimizer) == a->t->settings.optimizer;

  ts_optimizer_describe_state (a->t->optimizer, state);

  TsTensor *moment = goes_on ? find_by_stem (state, key, moments[which].suffix) : NULL;
  return moment ? ts_clone (s, moment)
                : ts_zeros_like (s, find_by_stem (a->start, name, moments[which].suffix));
}

static TsTensor *
copy_tensor (TsScope *s, TsTensor *tensor, gpointer unused)
{
  return ts_clone (s, ts_detach (s, tensor));
}

/* All but the model's own tensors and the batch are copies, which a question may change. */
static TsValue *
dup_known (Asking *a, const char *name)
{
  TsScope *s = a->t->s;
  TsTensor *tensor = ts_tensor_map_lookup (a->start, name);
  TsTensor *left = ts_tensor_map_lookup (a->values, name)
                       ?: find_by_stem (a->grads, name, ".grad")
                       ?: find_by_stem (a->updates, name, ".update");

  if (!tensor && left)
    tensor = copy_tensor (s, left, NULL);
  else if (!tensor && g_hash_table_contains (a->attentions, name))
    tensor =
        copy_tensor (s, ts_attention_weigh (s, g_hash_table_lookup (a->attentions, name)), NULL);
  else if (!tensor && find_moment (a, name) >= 0)
    tensor = copy_moment (a, name, find_moment (a, name));
  else if (!tensor)
    return ts_output_map (s, a->output, copy_tensor, NULL);
  return ts_value_new_tensor (tensor);
}

static TsValue *
resolve (TsScope *s, const char *name, gpointer data)
{
  Asking *a = data;
  TsScript *script = a->t->model->script;
  char *end = NULL;
  guint64 number = *name == '_' && g_ascii_isdigit (name[1]) ? g_ascii_strtoull (name + 1, &end, 10)
                                                             : G_MAXUINT64;

  /* The model's own functions must find what they always do. */
  if (g_strcmp0 (ts_script_get_running_file (script), FILE_NAME) != 0)
    return NULL;
  if (number < a->stand_ins->len && !end[strspn (end, "_")])
    return dup_known (a, a->stand_ins->pdata[number]);
  if (is_known (name, a))
    return dup_known (a, name);
  return a->asker->resolve ? a->asker->resolve (s, name, a->asker->data) : NULL;
}

/* A name that is no variable's, or is also a function's as `loss` is, gets a stand-in. That is as
 * long where it can be, so that a message has the right column. */
static char *
rewrite (Asking *a, const char *text)
{
  g_autoptr (GArray) mentions = ts_list_mentions (text);
  GString *plain = g_string_new (NULL);
  const char *done = text;

  for (guint i = 0; i < mentions->len; i++) {
    const TsMention *mention = &g_array_index (mentions, TsMention, i);
    g_autofree char *name = ts_mention_dup_name (mention, is_known, a);
    const TsValue *global = name ? ts_script_get_global (a->t->model->script, name) : NULL;

    if (!name || ts_mention_is_followed_by (mention, '=')
        || (strlen (name) == mention->root && (!global || !ts_script_is_function (global))))
      continue;
    g_string_append_len (plain, done, mention->start - done);

    size_t end = plain->len + g_utf8_strlen (name, -1);
    g_string_append_printf (plain, "_%u", a->stand_ins->len);
    while (plain->len < end)
      g_string_append_c (plain, '_');
    done = mention->start + strlen (name);
    g_ptr_array_add (a->stand_ins, g_steal_pointer (&name));
  }
  return g_string_free (g_string_append (plain, done), FALSE);
}

static Need
find_need (Asking *a, const char *text)
{
  static const char *const words[] = { "for", "in",   "if",   "else",  "and",    "or",   "not",
                                       "is",  "None", "True", "False", "lambda", "step", NULL };
  g_autoptr (GArray) mentions = ts_list_mentions (text);

  if (strstr (text, "grad") || strstr (text, ".update"))
    return NEEDS_BACKWARD;
  for (guint i = 0; i < mentions->len; i++) {
    const TsMention *mention = &g_array_index (mentions, TsMention, i);
    g_autofree char *name = ts_mention_dup_name (mention, is_known, a);
    g_autofree char *root = g_strndup (mention->start, mention->root);
    const TsValue *global = ts_script_get_global (a->t->model->script, root);

    if (!name && !ts_mention_is_followed_by (mention, '(')
        && !ts_mention_is_followed_by (mention, '=') && !g_strv_contains (words, root)
        && (!global || ts_script_is_function (global)))
      return NEEDS_FORWARD;
  }
  return NEEDS_NOTHING;
}

static void
note_update (const char *name, TsTensor *before, TsTensor *after, TsTensor *mean_square,
             gpointer data)
{
  Asking *a = data;

  ts_tensor_map_add (a->updates, name, ts_sub (a->t->s, after, before));
}

static void
run_backward (Asking *a, TsPass *pass, const TsTensorMap *live, const char *all_text)
{
  TsTrainer *t = a->t;

  ts_backward (t->s, pass->loss, NULL, TS_BACKWARD_KEEP_GRADS);
  ts_trainer_set_grad_mode (t, false);
  ts_optimizer_inherit_gradients (t->s, t->optimizer);
  for (const char *const *name = ts_tensor_map_get_names (live); *name; name++) {
    TsTensor *tensor = ts_tensor_map_lookup (live, *name);
    g_autofree char *update = g_strconcat (*name, ".update", NULL);

    ts_tensor_map_add (a->grads, *name, ts_tensor_get_grad (tensor));
    if (strstr (all_text, update))
      ts_optimizer_preview (t->s, t->optimizer, &t->settings,
                            ts_settings_get_rate (&t->settings, t->position.step), tensor,
                            note_update, a);
  }
}

static void
note_attentions (Asking *a, TsTensor *loss)
{
  g_autoptr (GPtrArray) nodes = ts_list_attentions (loss);
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_insert (a->attentions, ts_attention_dup_name (nodes->pdata[i], taken),
                         ts_node_ref (nodes->pdata[i]));
}

static TsExcursion
begin (Asking *a, TsPass *pass, guint *n_batch)
{
  TsExcursion excursion = ts_trainer_leave (a->t);

  ts_pass_begin (a->t, pass);
  ts_tensor_map_unref (a->start);
  a->start =
      ts_scope_failed (a->t->s) ? ts_tensor_map_new () : ts_pass_dup_start (a->t, pass, n_batch);
  return excursion;
}

/* A step that fails can still be asked about what it had computed by then. */
static void
run_pass (Asking *a, const char *all_text)
{
  TsTrainer *t = a->t;
  guint n_batch = 0;
  TsPass pass;
  TsExcursion excursion = begin (a, &pass, &n_batch);
  Need need = ts_scope_failed (t->s) ? NEEDS_NOTHING : find_need (a, all_text);

  if (need > NEEDS_NOTHING) {
    ts_tensor_map_unref (a->values);
    a->values = ts_pass_forward_by_name (t, &pass, a->start, n_batch);
    a->output = pass.output ? ts_value_ref (pass.output) : NULL;
    note_attentions (a, pass.loss);
    if (need == NEEDS_BACKWARD && !ts_scope_failed (t->s))
      run_backward (a, &pass, a->values, all_text);
    if (!ts_scope_check (t->s, &a->failure) && a->failure->domain != TS_ERROR)
      ts_scope_take_error (t->s, g_steal_pointer (&a->failure));
  }
  ts_pass_end (t, &pass);
  ts_trainer_come_back (t, excursion);
}

static TsValue *
fetch_leaf (TsScope *s, TsValue *leaf, gpointer unused)
{
  GError *error = NULL;

  if (leaf->kind != TS_VALUE_TENSOR) {
    g_autofree char *text = ts_value_to_string (leaf, &error);

    return text ? ts_value_new_string (text) : ts_scope_take_error (s, error);
  }

  g_autoptr (TsTensor) copy = ts_tensor_dup_to_host (leaf->tensor, &error);
  return copy ? ts_value_new_tensor (copy) : ts_scope_take_error (s, error);
}

static TsValue *
copy_answer (TsScope *s, TsValue *value)
{
  return ts_value_copy (s, value, fetch_leaf, NULL) ?: ts_fail (s, "the answer nests too deep");
}

static GHashTable *
list_globals (TsScript *script)
{
  GHashTable *globals =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) ts_value_unref);

  for (guint i = 0; i < ts_script_get_n_globals (script); i++) {
    const char *name = ts_script_get_global_name (script, i);

    g_hash_table_insert (globals, (char *) name,
                         ts_value_ref (ts_script_get_global (script, name)));
  }
  return globals;
}

static void
keep_assigned (Asking *a, const char *text, GHashTable *before)
{
  TsScript *script = a->t->model->script;
  g_autoptr (GArray) mentions = ts_list_mentions (text);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < mentions->len; i++) {
    const TsMention *mention = &g_array_index (mentions, TsMention, i);
    g_autofree char *name = g_strndup (mention->start, mention->root);
    TsValue *value = ts_script_get_global (script, name);

    if (!value || value == g_hash_table_lookup (before, name) || value->kind == TS_VALUE_OBJECT
        || !g_hash_table_add (seen, g_strdup (name)))
      continue;

    g_autoptr (TsValue) copy = copy_answer (a->t->s, value);
    if (copy)
      a->asker->keep (name, copy,
                      is_known (name, a)
                          || g_hash_table_contains (a->t->model->first_globals, ts_intern (name)),
                      a->asker->data);
  }
}

static void
give_gradients (Asking *a)
{
  const TsTensorMap *parameters = a->t->model->parameters;

  for (const char *const *name = ts_tensor_map_get_names (parameters); *name; name++) {
    TsTensor *p = ts_tensor_map_lookup (parameters, *name),
             *grad = ts_tensor_map_lookup (a->grads, *name);

    if (grad && ts_tensor_get_requires_grad (p)
        && ts_ints_equal (ts_tensor_get_shape (p), ts_tensor_get_shape (grad)))
      ts_tensor_set_grad (p, grad);
  }
}

/* The interpreter knows nothing of names with dots, so it cannot say what is wrong with one. */
static void
explain_names (Asking *a, const char *text, GError *error)
{
  g_autoptr (GArray) mentions = ts_list_mentions (text);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (int i = 0; i < 2; i++)
    for (const char *const *name = ts_tensor_map_get_names (i ? a->values : a->start); *name;
         name++)
      g_ptr_array_add (names, (char *) *name);
  for (guint i = 0; i < mentions->len; i++) {
    const TsMention *mention = &g_array_index (mentions, TsMention, i);
    g_autofree char *name = ts_mention_dup_name (mention, is_known, a);
    g_autofree char *root = g_strndup (mention->start, mention->root);
    size_t known = name                                               ? strlen (name)
                   : ts_script_get_global (a->t->model->script, root) ? mention->root
                                                                      : 0;
    char *message = ts_mention_explain (mention, known, names);

    if (message) {
      g_free (error->message);
      error->message = message;
      return;
    }
  }
}

static void
run_question (Asking *a, TsQuestion *question)
{
  TsScript *script = a->t->model->script;
  g_autofree char *prelude = rewrite (a, a->asker->prelude ?: "");
  g_autofree char *text = rewrite (a, question->text);
  g_autoptr (TsValue) none = ts_script_run (script, FILE_NAME, prelude, &question->error);
  g_autoptr (GHashTable) before = list_globals (script);
  g_autoptr (TsValue) value =
      none ? ts_script_run (script, FILE_NAME, text, &question->error) : NULL;

  if (value && a->asker->keep)
    keep_assigned (a, question->text, before);
  if (value)
    question->answer = copy_answer (a->t->s, value);
  if (value && !ts_scope_check (a->t->s, &question->error))
    g_clear_pointer (&question->answer, ts_value_unref);
  if (!a->failure && g_error_matches (question->error, TS_ERROR, TS_ERROR_SCRIPT))
    explain_names (a, question->text, question->error);
  if (a->failure && question->error && strstr (question->error->message, "unknown name")) {
    g_autofree char *message = question->error->message;

    question->error->message =
        g_strdup_printf ("%s\nThe step stops at %s", message, a->failure->message);
  }
}

static void
answer (Asking *a, TsQuestion *question)
{
  TsTrainer *t = a->t;
  TsTrainerOptions options = t->options;
  guint n_batch;
  TsPass pass;
  TsExcursion excursion = begin (a, &pass, &n_batch);

  if (!ts_scope_failed (t->s)) {
    give_gradients (a);
    t->quiet = false;
    t->options.listener = a->asker->listener;
    t->options.listener_data = a->asker->data;
    ts_script_set_flags (t->model->script, a->asker->flags);
    ts_script_set_hooks (t->model->script, &(TsScriptHooks){ .resolve = resolve }, a);
    run_question (a, question);
    ts_script_set_hooks (t->model->script, NULL, NULL);
    ts_script_set_flags (t->model->script, 0);
    t->options = options;
    t->quiet = true;
  }
  ts_pass_end (t, &pass);
  ts_trainer_come_back (t, excursion);
}

static void
ask (TsTrainer *t, TsQuestion *questions, int count, const TsAsker *asker)
{
  g_autoptr (GString) all_text = g_string_new (asker->prelude);
  g_autoptr (GPtrArray) stand_ins = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) attentions =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) ts_node_unref);
  Asking a = { t,
               asker,
               ts_tensor_map_new (),
               ts_tensor_map_new (),
               ts_tensor_map_new (),
               ts_tensor_map_new (),
               attentions,
               .stand_ins = stand_ins };

  for (int i = 0; i < count; i++)
    g_string_append_printf (all_text, "\n%s", questions[i].text);
  run_pass (&a, all_text->str);
  for (int i = 0; i < count && !ts_scope_failed (t->s); i++)
    answer (&a, &questions[i]);

  ts_tensor_map_unref (a.start);
  ts_tensor_map_unref (a.values);
  ts_tensor_map_unref (a.grads);
  ts_tensor_map_unref (a.updates);
  g_clear_pointer (&a.output, ts_value_unref);
  g_clear_error (&a.failure);
}

bool
ts_trainer_ask (TsTrainer *t, int64_t step, TsQuestion *questions, int count, const TsAsker *asker,
                GCancellable *cancellable, GError **error)
{
  bool was_careful = t->careful;

  ts_trainer_enter (t, cancellable);
  ts_trainer_seek (t, step);
  if (!ts_scope_failed (t->s))
    ts_trainer_move (t);
  t->careful = true;
  if (!ts_scope_failed (t->s))
    ask (t, questions, count, asker ?: &(TsAsker){ 0 });
  t->careful = was_careful;
  ts_trainer_check_data (t);
  return ts_scope_check (t->s, error) && !g_cancellable_set_error_if_cancelled (cancellable, error);
}
