/* tensorscope-cli inspect: a step's tensors, its graph, or the answer to a question. */
#include "cli/report.h"
#include "render/graph/export.h"

#include <math.h>
#include <stdio.h>

#define USUAL_POINTS 200

typedef struct {
  int64_t step;
  TsSurvey survey;
} Point;

static TsTrainer *
open_trainer (TsCli *cli, TsRun **opened, int64_t first, int64_t *last, GError **error)
{
  TsTrainerOptions options = { .no_fallback = cli->no_fallback, .listener = ts_cli_print_message };
  g_autoptr (TsProject) project = ts_project_open (cli->args[0], TS_PROJECT_READ, error);
  TsRun *run = *opened = project ? ts_project_dup_run (project, cli->args[1], error) : NULL;

  if (run && *last == G_MAXINT64)
    *last = MAX (first, ts_run_get_n_steps (run));
  if (!run || !ts_run_check_step (run, first, error) || !ts_run_check_step (run, *last, error)
      || (cli->device && !(options.device = ts_device_find (cli->device, error)))
      || !ts_project_load_run_data (project, run, NULL, cli->cancellable, error))
    return NULL;
  return ts_trainer_new (run, &options, cli->cancellable, error);
}

static bool
write_step (TsCli *cli, TsTrainer *trainer, int64_t number, const char *path, GError **error)
{
  bool as_graph = ts_graph_can_export (path);
  g_autoptr (TsStep) step = ts_trainer_inspect_within (
      trainer, number, as_graph ? TS_INSPECT_TRACE : 0,
      as_graph ? &(TsFocus){ TS_USUAL_ROOM, .vertex = -1 } : NULL, cli->cancellable, error);

  if (step && as_graph)
    return ts_graph_export (step->trace, &(TsGraphOptions){ 0 }, TS_COLOUR_BY_GRADIENT, path,
                            cli->cancellable, error);
  return step && ts_tensor_map_save (step->tensors, path, cli->cancellable, error);
}

static TsValue *
ask (TsCli *cli, TsTrainer *trainer, int64_t step, const char *text, GError **error)
{
  g_auto (TsQuestion) question = { text };
  TsAsker asker = { TS_SCRIPT_FILES, .listener = ts_cli_print_message };

  if (!ts_trainer_ask (trainer, step, &question, 1, &asker, cli->cancellable, error))
    return NULL;
  if (question.error)
    g_propagate_error (error, g_steal_pointer (&question.error));
  return g_steal_pointer (&question.answer);
}

static bool
print_answer (TsCli *cli, TsTrainer *trainer, int64_t step, const char *text, GError **error)
{
  g_autoptr (TsValue) answer = ask (cli, trainer, step, text, error);
  g_autofree char *shown = answer ? ts_value_to_string (answer, error) : NULL;

  if (shown && answer->kind != TS_VALUE_NONE)
    puts (shown);
  return shown != NULL;
}

static int
compare_points (gconstpointer a, gconstpointer b)
{
  return ((const Point *) a)->step < ((const Point *) b)->step ? -1 : 1;
}

static void
print_points (GArray *points)
{
  bool is_single = true;

  g_array_sort (points, compare_points);
  for (guint i = 0; i < points->len; i++)
    is_single &= g_array_index (points, Point, i).survey.count == 1;
  puts (is_single ? "step,value" : "step,mean,min,max,non_finite");
  for (guint i = 0; i < points->len; i++) {
    const Point *point = &g_array_index (points, Point, i);
    const double figures[] = { point->survey.mean, point->survey.min, point->survey.max };
    g_autoptr (GString) line = g_string_new (NULL);

    g_string_printf (line, "%" G_GINT64_FORMAT, point->step);
    for (int k = 0; k < (is_single ? 1 : 3); k++)
      ts_dtype_append_element (g_string_append_c (line, ','), TS_FLOAT64, &figures[k]);
    if (!is_single)
      g_string_append_printf (line, ",%" G_GINT64_FORMAT,
                              point->survey.n_nan + point->survey.n_inf);
    puts (line->str);
  }
}

/* After Ctrl+C, the points so far are still printed. */
static bool
print_history (TsCli *cli, TsTrainer *trainer, const GArray *steps, const char *text,
               GError **error)
{
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (Point));

  for (guint i = 0; i < steps->len; i++) {
    Point point = { g_array_index (steps, int64_t, i) };
    g_autoptr (TsValue) answer = ask (cli, trainer, point.step, text, error);

    if (!answer || !ts_answer_survey (answer, &point.survey, error)) {
      g_prefix_error (error, "step %" G_GINT64_FORMAT ": ", point.step);
      break;
    }
    g_array_append_val (points, point);
    ts_cli_show_progress ((double) (i + 1) / steps->len, "step %" G_GINT64_FORMAT, point.step);
  }
  ts_cli_clear_progress ();
  if (points->len > 0)
    print_points (points);
  return points->len == steps->len;
}

static bool
parse_step (const char *text, int64_t usual, int64_t *step)
{
  *step = usual;
  return !*text || g_ascii_string_to_signed (text, 10, -G_MAXINT64, G_MAXINT64, step, NULL);
}

bool
ts_cli_inspect (TsCli *cli, GError **error)
{
  g_autofree char *output = NULL;
  g_autofree char *at = NULL;
  g_autofree char *text = NULL;
  int n_points = USUAL_POINTS;
  const GOptionEntry options[] = {
    { "at", 0, 0, G_OPTION_ARG_STRING, &at, "The step, from 1; or with -e, a range of them",
      "STEP|FIRST:LAST" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write its tensors, or its graph",
      "OUT.npz|safetensors|svg|png|dot" },
    { "expression", 'e', 0, G_OPTION_ARG_FILENAME, &text,
      "Print this, of the step's tensors and functions", "TEXT" },
    { "points", 0, 0, G_OPTION_ARG_INT, &n_points, "The most steps of a range to ask (200)", "N" },
    G_OPTION_ENTRY_NULL,
  };
  int64_t first, last;

  if (!ts_cli_parse (cli, options, 2, 2, error))
    return false;
  if (!at || !*at || !output == !text)
    return ts_cli_usage_error (error, "--at and -o are needed, or -e in place of -o");

  g_auto (GStrv) range = g_strsplit (at, ":", 2);
  if (!parse_step (range[0], 1, &first) || !parse_step (range[1] ?: range[0], G_MAXINT64, &last)
      || last < first || (range[1] && output))
    return ts_cli_usage_error (error, "--at takes a step or, with -e, FIRST:LAST; not '%s'", at);
  if (n_points < 1 || n_points > 1000000)
    return ts_cli_usage_error (error, "--points takes a number from 1 to 1000000");

  g_autoptr (TsRun) run = NULL;
  g_autoptr (TsTrainer) trainer = open_trainer (cli, &run, first, &last, error);
  if (!trainer)
    return false;
  if (!range[1])
    return (output ? write_step : print_answer) (cli, trainer, first, output ?: text, error);

  g_autoptr (GArray) steps = ts_run_plan_replay (run, first, last, n_points);
  return print_history (cli, trainer, steps, text, error);
}
