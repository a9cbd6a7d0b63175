/* Commands that run in a paused step. Only copies pass between it and the console. */
#include "config.h"

#include "console/interpreter-private.h"

#include <glib/gi18n.h>

/* Whether it only defines or deletes, which is the console's own business. */
static bool
is_bookkeeping (const char *text)
{
  g_autoptr (TsSyntax) tree = ts_syntax_parse ("console", text, NULL, NULL, NULL);

  for (int i = 0; tree && i < tree->n_children; i++) {
    const TsSyntax *node = tree->children[i];

    if (node->kind != TS_SYNTAX_DEF && node->kind != TS_SYNTAX_DEL
        && !(node->kind == TS_SYNTAX_ASSIGN
             && node->children[node->n_children - 1]->kind == TS_SYNTAX_LAMBDA))
      return false;
  }
  return tree != NULL;
}

static bool
has_word (const char *text, const char *word)
{
  g_autofree char *pattern = g_strconcat ("(?<![\\w.])", word, "\\b", NULL);

  return g_regex_match_simple (pattern, text, 0, 0);
}

/* Defines the console's functions that the text leads to. */
static char *
write_prelude (TsScript *script, const char *text)
{
  g_autoptr (GHashTable) written = g_hash_table_new (NULL, NULL);
  GString *prelude = g_string_new (NULL);

  for (size_t length = G_MAXSIZE; length != prelude->len;) {
    length = prelude->len;
    for (guint i = 0; i < ts_script_get_n_globals (script); i++) {
      const char *name = ts_script_get_global_name (script, i);
      const TsValue *value = ts_script_get_global (script, name);
      g_autofree char *source = ts_script_is_function (value) ? ts_script_dup_source (value) : NULL;

      if (!source || !(has_word (text, name) || has_word (prelude->str, name))
          || !g_hash_table_add (written, (char *) name))
        continue;
      if (g_str_has_prefix (source, "lambda"))
        g_string_append_printf (prelude, "%s = ", name);
      g_string_append_printf (prelude, "%s\n", source);
    }
  }
  return g_string_free (prelude, FALSE);
}

static TsValue *
copy_leaf (TsScope *s, TsValue *leaf, gpointer unused)
{
  if (leaf->kind != TS_VALUE_TENSOR)
    return NULL;
  return ts_value_new_tensor (ts_place_loaded (s, ts_clone (s, ts_detach (s, leaf->tensor))));
}

static TsValue *
resolve (TsScope *s, const char *name, gpointer data)
{
  TsInterpreter *interpreter = data;
  TsValue *variable = ts_script_get_global (interpreter->script, name);
  g_autoptr (TsValue) value =
      variable ? ts_value_ref (variable) : ts_interpreter_resolve (interpreter, name);
  GError *error = NULL;

  if (!ts_scope_check (interpreter->s, &error))
    return ts_scope_take_error (s, error);
  return value ? ts_value_copy (s, value, copy_leaf, NULL) : NULL;
}

static void
hear (TsMessageKind kind, const char *text, gpointer interpreter)
{
  ts_scope_say (((TsInterpreter *) interpreter)->s, kind, text);
}

/* Under a name of the step, the variable would be hidden by the step's own. */
static void
keep (const char *name, TsValue *value, bool is_taken, gpointer data)
{
  TsInterpreter *interpreter = data;
  g_autofree char *own = g_strconcat (is_taken ? "my_" : "", name, NULL);
  g_autofree char *note =
      g_strdup_printf (_ ("The step keeps its own “%s”; yours is “%s”"), name, own);

  ts_script_set_global (interpreter->script, own, value);
  if (is_taken)
    hear (TS_MESSAGE_NOTICE, note, interpreter);
}

static char *
summarize (TsTensor *tensor, GError **error)
{
  g_autoptr (TsEntry) entry = ts_entry_new_variable ("", tensor, tensor);
  TsSurvey survey;

  if (!ts_survey_tensor (tensor, &survey, error))
    return NULL;

  GString *text = g_string_new (ts_entry_get_summary (entry));
  g_string_append_printf (text, _ (", from %.4g to %.4g, mean %.4g"), survey.min, survey.max,
                          survey.mean);
  if (!ts_survey_is_finite (&survey))
    g_string_append_printf (text, _ (", %ld NaN, %ld infinite"), (long) survey.n_nan,
                            (long) survey.n_inf);
  return g_string_free (text, FALSE);
}

static bool
fill_reply (TsInterpreter *interpreter, TsValue *answer, TsInterpreterReply *reply, GError **error)
{
  if (answer->kind == TS_VALUE_TENSOR)
    ts_script_set_global (interpreter->script, "_", answer);
  if (answer->kind != TS_VALUE_TENSOR
      || ts_tensor_get_numel (answer->tensor) <= TS_MAX_PRINTED_ELEMENTS)
    return answer->kind == TS_VALUE_NONE || (reply->text = ts_value_to_string (answer, error));
  return (reply->answer = ts_tensor_dup_to_host (answer->tensor, error))
         && (reply->text = summarize (answer->tensor, error));
}

bool
ts_interpreter_ask (TsInterpreter *interpreter, const char *text, GHashTable *names,
                    TsStepLink *link, TsInterpreterReply *reply, GError **error)
{
  g_autofree char *prelude = write_prelude (interpreter->script, text);
  g_auto (TsQuestion) question = { text };

  if (is_bookkeeping (text)
      || (link->step && !ts_step_is_mentioned (link->step, text)
          && !ts_step_is_mentioned (link->step, prelude)))
    return ts_interpreter_run (interpreter, text, names, reply, error);

  interpreter->names = names;
  bool is_asked = link->ask (
      link, &question, &(TsAsker){ TS_SCRIPT_FILES, prelude, resolve, keep, hear, interpreter },
      ts_scope_get_cancellable (interpreter->s), error);
  g_hash_table_remove_all (interpreter->loaded);
  interpreter->names = NULL;
  if (is_asked && question.error)
    g_propagate_error (error, g_steal_pointer (&question.error));
  return is_asked && question.answer && fill_reply (interpreter, question.answer, reply, error);
}
