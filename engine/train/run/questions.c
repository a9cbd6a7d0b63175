/* What it takes to ask the same of many steps, and to know whether a text asks a step at all. */
#include "train/inspect/mentions.h"
#include "train/run/ask.h"
#include "train/run/checkpoint.h"

#define MOST_COARSE 24

static bool
is_of_step (const char *name, gpointer step)
{
  return ts_tensor_map_lookup (((const TsStep *) step)->tensors, name)
         || g_str_equal (name, "output");
}

bool
ts_step_is_mentioned (const TsStep *step, const char *text)
{
  g_autoptr (GArray) mentions = ts_list_mentions (text);

  for (guint i = 0; i < mentions->len; i++) {
    const TsMention *mention = &g_array_index (mentions, TsMention, i);
    g_autofree char *name = ts_mention_dup_name (mention, is_of_step, (gpointer) step);
    g_autofree char *root = g_strndup (mention->start, mention->root);

    if (name || g_str_equal (root, "step")
        || g_strv_contains ((const char *const *) step->globals, root))
      return true;
  }
  return false;
}

bool
ts_answer_survey (const TsValue *answer, TsSurvey *survey, GError **error)
{
  if (answer->kind == TS_VALUE_TENSOR)
    return ts_survey_tensor (answer->tensor, survey, error);
  if (!ts_value_is_number (answer)) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "it must give a number or a tensor, not %s",
                 ts_value_get_type_name (answer));
    return false;
  }

  double number = answer->kind == TS_VALUE_FLOAT ? answer->number : (double) answer->integer;
  g_autoptr (TsTensor) one = ts_tensor_new_from_data (TS_FLOAT64, TS_NO_INTS, &number, error);
  return one && ts_survey_tensor (one, survey, error);
}

GArray *
ts_run_plan_replay (TsRun *run, int64_t first, int64_t last, int most)
{
  g_autoptr (GPtrArray) checkpoints = ts_run_dup_checkpoints (run);
  GArray *steps = g_array_new (FALSE, FALSE, sizeof (int64_t));
  int64_t length = last - first + 1, next = first;

  for (guint i = 0; i < checkpoints->len; i++) {
    int64_t step = ((TsCheckpoint *) checkpoints->pdata[i])->position.step;

    if (step >= next && step <= last && (int) steps->len < most / 2) {
      g_array_append_val (steps, step);
      next = step + MAX (1, length / MOST_COARSE);
    }
  }

  /* The rest are spread evenly over the steps that are left. */
  guint n_coarse = steps->len, passed = 0;
  int64_t count = MIN (length, most) - n_coarse, n_left = length - n_coarse;
  for (int64_t i = 0; i < count; i++) {
    int64_t step = first + passed + (count > 1 ? i * (n_left - 1) / (count - 1) : n_left - 1);

    for (; passed < n_coarse && g_array_index (steps, int64_t, passed) <= step; passed++)
      step++;
    g_array_append_val (steps, step);
  }
  return steps;
}
