#include "training/answer.h"

static void
free_answer (gpointer data)
{
  TsAnswer *answer = data;

  g_clear_pointer (&answer->tensor, ts_tensor_unref);
  g_free (answer->text);
  g_free (answer);
}

GHashTable *
ts_answers_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_answer);
}

static TsAnswer *
new_answer (const TsQuestion *question)
{
  TsAnswer *answer = g_new0 (TsAnswer, 1);
  const char *place = question->error ? strstr (question->error->message, ": ") : NULL;

  if (question->error)
    answer->text = g_strdup (place && g_str_has_prefix (question->error->message, "console:")
                                 ? place + 2
                                 : question->error->message);
  else if (question->answer->kind == TS_VALUE_TENSOR)
    answer->tensor = ts_tensor_ref (question->answer->tensor);
  else
    answer->text = ts_value_to_string (question->answer, NULL);
  return answer;
}

bool
ts_answers_find (GHashTable *answers, TsTrainer *trainer, const TsStep *step, GStrv texts,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) questions = g_array_new (FALSE, FALSE, sizeof (TsQuestion));

  g_array_set_clear_func (questions, (GDestroyNotify) ts_question_clear);
  for (char **text = texts; text && *text; text++)
    if (!ts_tensor_map_lookup (step->tensors, *text))
      g_array_append_vals (questions, &(TsQuestion){ *text }, 1);
  if (questions->len > 0
      && !ts_trainer_ask (trainer, step->number, (TsQuestion *) questions->data,
                          (int) questions->len, NULL, cancellable, error))
    return false;
  for (guint i = 0; i < questions->len; i++) {
    const TsQuestion *question = &g_array_index (questions, TsQuestion, i);

    g_hash_table_insert (answers, g_strdup (question->text), new_answer (question));
  }
  return true;
}
