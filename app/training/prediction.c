/* The selected run's outputs for open tensors, written to a file. */
#include "config.h"

#include "training/training.h"

#include <glib/gi18n.h>

typedef struct {
  TsProject *project;
  TsRun *run;
  TsRecipe *recipe; /* NULL unless its data is the run's */
  GPtrArray *entries;
  int64_t step;
  char *path;
  GString *notice;
} Job;

static void
hear (TsMessageKind kind, const char *text, gpointer job)
{
  GString *notice = ((Job *) job)->notice;

  if (kind == TS_MESSAGE_NOTICE)
    g_string_append_printf (notice, "%s%s", notice->len ? "\n" : "", text);
}

/* Only the window knows which columns of a table were picked. */
static TsDataChoice
find_trained (const Job *job, int input, const TsMonitor *monitor)
{
  const TsPick *pick =
      job->recipe ? &job->recipe->picks[ts_data_part_for_input (input, false)] : NULL;

  if (!pick || !pick->entry || !pick->columns || job->entries->len > 1)
    return (TsDataChoice){ 0 };
  return (TsDataChoice){ .array = ts_entry_read_array (pick->entry, monitor, NULL),
                         .columns = pick->columns };
}

static bool
predict (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);
  TsDataChoice inputs[TS_MOST_INPUTS], trained[TS_MOST_INPUTS];

  for (guint i = 0; i < job->entries->len; i++) {
    TsEntry *entry = job->entries->pdata[i];

    inputs[i] = (TsDataChoice){ { .label = ts_entry_get_title (entry) },
                                ts_entry_read_array (entry, monitor, error) };
    if (!inputs[i].array)
      return false;
    g_ptr_array_add (arrays, inputs[i].array);
    if ((trained[i] = find_trained (job, (int) i, monitor)).array)
      g_ptr_array_add (arrays, trained[i].array);
  }
  if (!ts_project_load_run_data (job->project, job->run, NULL, monitor->cancellable, error))
    return false;

  g_autoptr (TsTrainer) trainer =
      ts_trainer_new (job->run, &(TsTrainerOptions){ .listener = hear, .listener_data = job },
                      monitor->cancellable, error);
  return trainer
         && ts_trainer_predict (trainer, job->step, inputs, trained, job->path, monitor, error);
}

static void
finish (gpointer training, gpointer data, const GError *error)
{
  const Job *job = data;
  TsMessages *messages = TS_TRAINING (training)->document->messages;

  ts_messages_report (messages, error);
  if (!error && job->notice->len > 0)
    ts_messages_toast (messages, "%s", job->notice->str);
  if (!error)
    g_signal_emit_by_name (training, "predicted", job->path);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  ts_project_unref (job->project);
  ts_run_unref (job->run);
  g_clear_pointer (&job->recipe, ts_recipe_free);
  g_ptr_array_unref (job->entries);
  g_string_free (job->notice, TRUE);
  g_free (job->path);
  g_free (job);
}

int64_t
ts_training_get_weights_step (TsTraining *self)
{
  int64_t position = ts_transport_get_position (self->transport);

  return MAX (1,
              position + (position == ts_run_get_n_steps (ts_transport_get_run (self->transport))));
}

void
ts_training_predict (TsTraining *self, const char *const *ids, const char *path)
{
  static const TsJobKind kind = { predict, finish, free_job };
  TsRun *run = ts_transport_get_run (self->transport);
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);

  if (!run || !ts_run_get_script (run))
    return;

  const char *const *names = ts_run_get_input_names (run);
  for (; ts_document_find_entry (self->document, *ids); ids++)
    g_ptr_array_add (entries, g_object_ref (ts_document_find_entry (self->document, *ids)));
  if (*ids || entries->len != (names ? g_strv_length ((GStrv) names) : 1)) {
    ts_messages_problem (self->document->messages, _ ("Choose an open tensor for each input."));
    return;
  }

  Job job = { ts_project_ref (ts_draft_get_project (self->document->draft)),
              ts_run_ref (run),
              ts_recipe_editor_has_other_data (self->editor)
                  ? NULL
                  : ts_recipe_copy (ts_recipe_editor_get_recipe (self->editor)),
              g_steal_pointer (&entries),
              ts_training_get_weights_step (self),
              g_strdup (path),
              g_string_new (NULL) };
  if (ts_transport_is_playing (self->transport))
    ts_transport_pause (self->transport);
  ts_jobs_start (self->document->jobs, TS_LANE_TRAINING, &kind, self, g_memdup2 (&job, sizeof job),
                 _ ("Predicting"));
}
