#include "training/training-private.h"

G_DEFINE_FINAL_TYPE (TsTraining, ts_training, G_TYPE_OBJECT)

static void
stop_all (TsTraining *self)
{
  g_cancellable_cancel (self->preset_job);
  g_clear_object (&self->preset_job);
  g_clear_pointer (&self->runner, ts_runner_free);
  g_clear_handle_id (&self->store_timer, g_source_remove);
  self->is_busy = false;
  ts_training_leave_run (self);
  g_clear_pointer (&self->deleted, ts_run_unref);
  g_clear_pointer (&self->unfound_picks, json_object_unref);
  g_hash_table_remove_all (self->hidden);
  g_hash_table_remove_all (self->stored);
  g_ptr_array_set_size (self->runs, 0);
  gtk_string_list_splice (self->run_names, 0,
                          g_list_model_get_n_items (G_LIST_MODEL (self->run_names)), NULL);
  for (int part = 0; part < TS_N_DATA_PARTS; part++)
    ts_pick_set (&self->recipe->picks[part], (TsPick){ 0 });
  g_clear_pointer (&self->project, ts_project_unref);
}

static void
on_restore_state (TsTraining *self)
{
  TsProject *project = ts_document_get_project (self->document);

  if (project == self->project) {
    ts_training_restore_state (self);
    return;
  }
  stop_all (self);
  self->project = ts_project_ref (project);
  ts_training_load_runs (self);
}

static void
ts_training_finalize (GObject *object)
{
  TsTraining *self = TS_TRAINING (object);

  stop_all (self);
  g_ptr_array_unref (self->runs);
  g_object_unref (self->run_names);
  g_hash_table_unref (self->hidden);
  g_hash_table_unref (self->stored);
  g_hash_table_unref (self->breakpoints);
  ts_recipe_free (self->recipe);
  G_OBJECT_CLASS (ts_training_parent_class)->finalize (object);
}

static void
ts_training_class_init (TsTrainingClass *klass)
{
  static const char *const signals[] = { "changed",      "runs-changed",       "recipe-changed",
                                         "step-changed", "evaluation-changed", "halted" };

  G_OBJECT_CLASS (klass)->finalize = ts_training_finalize;
  for (size_t i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_new (signals[i], TS_TYPE_TRAINING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                  0);
}

static void
ts_training_init (TsTraining *self)
{
  self->runs = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_run_unref);
  self->run_names = gtk_string_list_new (NULL);
  self->hidden = g_hash_table_new (NULL, NULL);
  self->stored = g_hash_table_new (NULL, NULL);
  self->breakpoints = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->recipe = ts_recipe_new ();
  self->preset = TS_PRESET_MLP;
  self->move = -1;
}

TsTraining *
ts_training_get (TsDocument *document)
{
  static const struct {
    const char *signal;
    void (*handler) (TsTraining *self);
  } handlers[] = { { "restore-state", on_restore_state },
                   { "save-state", ts_training_save_state },
                   { "closing", stop_all },
                   { "entries-changed", ts_training_follow_entries },
                   { "notify::selected", ts_training_follow_entries },
                   { "notify::device", ts_training_follow_device } };
  TsTraining *self = g_object_get_data (G_OBJECT (document), "training");

  if (self)
    return self;
  self = g_object_new (TS_TYPE_TRAINING, NULL);
  self->document = document;
  g_object_set_data_full (G_OBJECT (document), "training", self, g_object_unref);
  for (size_t i = 0; i < G_N_ELEMENTS (handlers); i++)
    g_signal_connect_swapped (document, handlers[i].signal, G_CALLBACK (handlers[i].handler), self);
  ts_training_follow_device (self);
  return self;
}

TsDocument *
ts_training_get_document (TsTraining *self)
{
  return self->document;
}
