/* The examples that train at one click. */
#include "config.h"

#include "training/training.h"

typedef struct {
  const char *name;
  double lr, split;
  int64_t batch, steps;
} Example;

static const Example examples[] = {
  { "fashion-mnist", 0.0002, 0, 128, 8000 },
  { "spirals", 0.0005, 0.2, 64, 20000 },
};

typedef struct {
  const Example *example;
  char *data_path, *script;
} Job;

static void
free_job (gpointer data)
{
  Job *job = data;

  g_free (job->data_path);
  g_free (job->script);
  g_free (job);
}

/* Beside the program, in the build folder or under any prefix. */
static char *
find_folder (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program ?: ".");
  const char *const places[] = { "../data/examples", "../../data/examples",
                                 "../share/tensorscope/examples" };

  for (size_t i = 0; i < G_N_ELEMENTS (places); i++) {
    g_autofree char *place = g_canonicalize_filename (places[i], folder);
    if (g_file_test (place, G_FILE_TEST_IS_DIR))
      return g_steal_pointer (&place);
  }
  return g_build_filename (TS_DATADIR, "tensorscope", "examples", NULL);
}

static void
start (gpointer owner, TsSource *source, gpointer data)
{
  static const char *const members[TS_N_DATA_PARTS] = { "x", "y", "test_x", "test_y" };
  TsTraining *self = owner;
  const Job *job = data;

  if (!source)
    return;

  GListModel *entries = G_LIST_MODEL (source->entries);
  g_autofree char *file = g_strconcat (job->example->name, ".tscript", NULL);
  ts_transport_reset (self->transport);
  ts_recipe_editor_set_script (self->editor, file, job->script);
  ts_recipe_editor_set_split (self->editor, job->example->split);
  for (TsDataPart part = 0; part < TS_N_DATA_PARTS; part++) {
    ts_recipe_editor_set_pick (self->editor, part, (TsPick){ 0 });
    for (guint i = 0; i < g_list_model_get_n_items (entries); i++) {
      g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);
      if (g_str_equal (ts_entry_get_name (entry), members[part]))
        ts_recipe_editor_set_pick (self->editor, part, (TsPick){ entry });
    }
  }

  TsSettings settings = ts_settings_default ();
  settings.lr = job->example->lr;
  settings.batch = job->example->batch;
  g_strlcpy (settings.device, ts_device_choice_get_name (self->document->devices),
             sizeof settings.device);
  ts_recipe_editor_set_settings (self->editor, &settings, job->example->steps);
  ts_recipe_editor_set_weights (self->editor, NULL);
  ts_transport_clear_breakpoints (self->transport);
  ts_transport_play (self->transport);
}

static bool
read_script (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  g_autofree char *folder = find_folder ();
  g_autofree char *path = g_strconcat (folder, "/", job->example->name, ".tscript", NULL);

  job->data_path = g_strconcat (folder, "/", job->example->name, ".npz", NULL);
  job->script = ts_syntax_read_file (path, error);
  return job->script != NULL;
}

static void
open_data (gpointer owner, gpointer data, const GError *error)
{
  TsDocument *document = TS_TRAINING (owner)->document;
  Job *job = data;

  ts_messages_report (document->messages, error);
  if (error)
    return;

  Job next = { job->example, NULL, g_steal_pointer (&job->script) };
  ts_file_list_open (document->files, job->data_path, owner, start, g_memdup2 (&next, sizeof next),
                     free_job);
}

/* On the project's lane, it waits for a project that is still being opened. */
void
ts_training_start_example (TsTraining *self, const char *name)
{
  static const TsJobKind kind = { read_script, open_data, free_job };

  for (size_t i = 0; i < G_N_ELEMENTS (examples); i++)
    if (g_str_equal (name, examples[i].name))
      ts_jobs_start (self->document->jobs, TS_LANE_PROJECT, &kind, self,
                     g_memdup2 (&(Job){ &examples[i] }, sizeof (Job)), NULL);
}
