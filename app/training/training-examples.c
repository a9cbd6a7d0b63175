/* The examples that train at one click. */
#include "config.h"

#include "training/training-private.h"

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
  TsTraining *self;
  const Example *example;
  char *data_path, *script;
} Job;

static void
free_job (Job *job)
{
  g_object_unref (job->self);
  g_free (job->data_path);
  g_free (job->script);
  g_free (job);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Job, free_job)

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
start (GObject *document, GAsyncResult *result, gpointer data)
{
  static const char *const members[TS_N_DATA_PARTS] = { "x", "y", "test_x", "test_y" };
  g_autoptr (Job) job = data;
  g_autoptr (GError) error = NULL;
  GListModel *entries = ts_document_open_file_finish (TS_DOCUMENT (document), result, &error);
  TsTraining *self = job->self;

  ts_document_report (TS_DOCUMENT (document), error);
  if (!entries)
    return;

  g_autofree char *file = g_strconcat (job->example->name, ".tscript", NULL);
  ts_training_reset (self);
  ts_training_set_script (self, file, job->script);
  ts_training_set_split (self, job->example->split);
  for (TsDataPart part = 0; part < TS_N_DATA_PARTS; part++) {
    ts_training_set_pick (self, part, (TsPick){ 0 });
    for (guint i = 0; i < g_list_model_get_n_items (entries); i++) {
      g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);
      if (g_str_equal (ts_entry_get_name (entry), members[part]))
        ts_training_set_pick (self, part, (TsPick){ entry });
    }
  }

  TsSettings settings = ts_settings_default ();
  settings.lr = job->example->lr;
  settings.batch = job->example->batch;
  memcpy (settings.device, self->recipe->settings.device, sizeof settings.device);
  ts_training_set_settings (self, &settings, job->example->steps);
  ts_training_set_weights (self, NULL);
  ts_training_clear_breakpoints (self);
  ts_training_play (self);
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
open_data (gpointer data, const GError *error)
{
  Job *job = data;
  Job next = { job->self, job->example, NULL, g_steal_pointer (&job->script) };

  ts_document_report (job->self->document, error);
  if (error)
    return;
  g_object_ref (next.self);
  ts_document_open_file_async (job->self->document, job->data_path, NULL, start,
                               g_memdup2 (&next, sizeof next));
}

/* On the project's lane, it waits for a project that is still being opened. */
void
ts_training_start_example (TsTraining *self, const char *name)
{
  static const TsJobKind kind = { TS_LANE_PROJECT, read_script, open_data,
                                  (GDestroyNotify) free_job };

  for (size_t i = 0; i < G_N_ELEMENTS (examples); i++)
    if (g_str_equal (name, examples[i].name))
      ts_jobs_start (ts_document_get_jobs (self->document), &kind, self,
                     g_memdup2 (&(Job){ g_object_ref (self), &examples[i] }, sizeof (Job)), NULL,
                     NULL);
}
