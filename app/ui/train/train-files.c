/* What the Train page reads from files and writes to them. */
#include "render/chart/run-chart.h"
#include "ui/common/actions.h"
#include "ui/common/dialogs.h"
#include "ui/train/train-actions.h"

#include <glib/gi18n.h>

typedef struct {
  TsTrainPage *page;
  TsCharts *charts;
  TsTraining *training;
} Context;

/* All that a job needs, taken on the main thread. */
typedef struct {
  Context *context;
  char *path, *text;
  TsProject *project;
  TsRun *run;
  GPtrArray *shown; /* groups */
  GStrv metrics;
  TsChart look;
} Job;

static bool
write_log (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  g_autofree char *text = ts_run_to_csv (job->run);

  return g_file_set_contents (job->path, text, -1, error);
}

static bool
write_chart (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  return ts_save_charts (job->shown, (const char *[]){ TS_SERIES_LOSS, NULL }, &job->look,
                         job->path, error);
}

static bool
write_charts (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  return ts_save_charts (job->shown, (const char *const *) job->metrics, &job->look, job->path,
                         error);
}

static bool
write_means (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  g_autofree char *text = ts_run_groups_to_csv (job->shown, (const char *const *) job->metrics);

  return g_file_set_contents (job->path, text, -1, error);
}

static bool
write_pytorch (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  g_autofree char *text = ts_run_to_pytorch (job->run, error);

  return text && g_file_set_contents (job->path, text, -1, error);
}

static bool
write_data (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  const char *const *names = ts_run_get_input_names (job->run);

  if (!ts_project_load_run_data (job->project, job->run, NULL, monitor->cancellable, error))
    return false;

  g_autoptr (TsDataset) dataset = ts_run_dup_dataset (job->run);
  g_autoptr (TsTensorMap) parts = ts_tensor_map_new ();
  bool has_own_y = names && g_strv_contains (names, "y");
  for (int part = 0; part < ts_data_count_parts (names); part++) {
    int input = ts_data_part_get_input (part);
    const char *stem = input < 0 ? (has_own_y ? "targets" : "y") : names ? names[input] : "x";
    g_autofree char *name = g_strconcat (ts_data_part_is_test (part) ? "test_" : "", stem, NULL);

    ts_tensor_map_add (parts, name, ts_dataset_get_part (dataset, part)->tensor);
  }
  return ts_tensor_map_save (parts, job->path, monitor->cancellable, error);
}

static bool
write_model (gpointer data, const TsMonitor *monitor, GError **error)
{
  return g_file_set_contents (((Job *) data)->path, ((Job *) data)->text, -1, error);
}

static bool
read_model (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  g_free (job->text);
  job->text = ts_syntax_read_file (job->path, error);
  return job->text != NULL;
}

static void
open_model (gpointer page, gpointer data, const GError *error)
{
  Job *job = data;

  ts_messages_report (job->context->training->document->messages, error);
  if (!error)
    g_signal_emit_by_name (page, "open-model", job->path, job->text);
}

static void
tell_written (gpointer page, gpointer data, const GError *error)
{
  Job *job = data;
  TsDocument *document = job->context->training->document;
  g_autofree char *name = g_filename_display_basename (job->path);

  ts_messages_report (document->messages, error);
  if (!error)
    ts_messages_toast (document->messages, _ ("Saved “%s”"), name);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_free (job->path);
  g_free (job->text);
  g_clear_pointer (&job->project, ts_project_unref);
  g_clear_pointer (&job->run, ts_run_unref);
  g_ptr_array_unref (job->shown);
  g_strfreev (job->metrics);
  g_free (job);
}

static void
export_weights (TsTraining *training, const char *path)
{
  ts_transport_export_weights (training->transport, path, ts_training_get_weights_step (training));
}

static void
export_first_weights (TsTraining *training, const char *path)
{
  ts_transport_export_weights (training->transport, path, 1);
}

static void
export_step (TsTraining *training, const char *path)
{
  ts_transport_export_step (training->transport, path);
}

static void
import_log (TsTraining *training, const char *path)
{
  ts_run_list_import_log (training->runs, path);
}

static void
choose_weights (TsTraining *training, const char *path)
{
  ts_recipe_editor_set_weights (training->editor, path);
}

static void
find_data (TsTraining *training, const char *path)
{
  ts_run_list_set_data_hint (training->runs, path);
}

#define WRITES(work) .kind = { work, tell_written, free_job }

typedef struct {
  const char *name, *title, *extensions;
  const char
      *suffix; /* after the run's name if it needs one, for a file to write; NULL for one to read */
  void (*direct) (TsTraining *training, const char *path);
  TsJobKind kind;
  bool needs_no_run;
} Command;

static const Command commands[] = {
  { "train-export-weights", N_ ("Export Weights"), "safetensors npz", ".safetensors",
    export_weights },
  { "train-export-first-weights", N_ ("Export Starting Weights"), "npz safetensors", "-start.npz",
    export_first_weights },
  { "train-export-step", N_ ("Export the Step’s Tensors"), "npz safetensors", "-step.npz",
    export_step },
  { "train-export-data", N_ ("Export Data"), "npz safetensors", "-data.npz", WRITES (write_data) },
  { "train-export-log", N_ ("Export Log"), "csv", ".csv", WRITES (write_log) },
  { "train-export-chart", N_ ("Export Loss Chart"), "svg png pdf", "-loss.svg",
    WRITES (write_chart) },
  { "train-export-charts", N_ ("Export Charts"), "svg png pdf", "charts.svg", WRITES (write_charts),
    .needs_no_run = true },
  { "train-export-means", N_ ("Export Means and Bands"), "csv", "means.csv", WRITES (write_means),
    .needs_no_run = true },
  { "train-export-pytorch", N_ ("Export to PyTorch"), "py", ".py", WRITES (write_pytorch) },
  { "train-save-model", N_ ("Save Model"), "tscript", ".tscript", WRITES (write_model),
    .needs_no_run = true },
  { "train-open-model", N_ ("Open Model"), "tscript py",
    .kind = { read_model, open_model, free_job }, .needs_no_run = true },
  { "train-import-log", N_ ("Import Log"), "csv tsv txt", NULL, import_log, .needs_no_run = true },
  { "train-choose-weights", N_ ("Starting Weights"), NULL, NULL, choose_weights,
    .needs_no_run = true },
  { "train-find-data", N_ ("Find the Run’s Data"), NULL, NULL, find_data },
};

static void
carry_out (GtkWidget *page, const char *const *paths, gpointer data)
{
  const Command *command = data;
  Context *context = g_object_get_data (G_OBJECT (page), "files");
  TsTraining *training = context->training;
  TsDocument *document = training->document;
  TsRun *run = ts_transport_get_run (training->transport);

  if (!run && !command->needs_no_run)
    return;
  if (command->direct) {
    command->direct (training, paths[0]);
    return;
  }

  Job job = { context,
              g_strdup (paths[0]),
              g_strdup (ts_recipe_editor_get_recipe (training->editor)->script),
              run ? ts_project_ref (ts_draft_get_project (document->draft)) : NULL,
              run ? ts_run_ref (run) : NULL,
              ts_training_dup_shown_groups (training, NULL),
              ts_charts_dup_metrics (context->charts),
              ts_charts_get_look (context->charts) };
  ts_jobs_start (document->jobs, TS_LANE_FILES, &command->kind, page, g_memdup2 (&job, sizeof job),
                 _ (command->title));
}

static void
on_activate (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  Context *context = data;
  const char *path = g_variant_get_string (parameter, NULL);
  const Command *command = commands;
  TsRun *run = ts_transport_get_run (context->training->transport);

  while (!g_str_equal (command->name, g_action_get_name (G_ACTION (action))))
    command++;
  if (*path) {
    carry_out (GTK_WIDGET (context->page), &path, (gpointer) command);
    return;
  }

  g_auto (GStrv) extensions =
      command->extensions ? g_strsplit (command->extensions, " ", -1) : NULL;
  g_autofree char *stem = run ? g_strdelimit (ts_run_dup_name (run), "/", '-') : NULL;
  g_autofree char *name =
      command->kind.work == write_model
          ? g_strdup (ts_recipe_editor_get_recipe (context->training->editor)->file)
          : g_strconcat (command->needs_no_run || !stem ? "" : stem, command->suffix, NULL);
  ts_choose_files (GTK_WIDGET (context->page),
                   &(TsChooser){ command->suffix ? TS_CHOOSE_SAVE : TS_CHOOSE_ONE,
                                 _ (command->title), command->suffix ? name : NULL,
                                 command->extensions, (const char *const *) extensions },
                   carry_out, (gpointer) command, NULL);
}

static void
enable_commands (TsTraining *training, GActionMap *window)
{
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    ts_enable_action (window, commands[i].name,
                      commands[i].needs_no_run || ts_transport_get_run (training->transport));
}

void
ts_train_files_add (TsTrainPage *page, TsCharts *charts, TsTraining *training, GActionMap *window)
{
  Context *context = g_memdup2 (&(Context){ page, charts, training }, sizeof (Context));

  g_object_set_data_full (G_OBJECT (page), "files", context, g_free);
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    g_action_map_add_action_entries (window, &(GActionEntry){ commands[i].name, on_activate, "s" },
                                     1, context);
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (enable_commands), window, 0);
  enable_commands (training, window);
}
