#include "training/training.h"

#include "common/signals.h"

#define STATE "training"

G_DEFINE_FINAL_TYPE (TsTraining, ts_training, G_TYPE_OBJECT)

static guint
count_setting_changes (TsRun *run)
{
  g_autoptr (GArray) changes = run ? ts_run_dup_changes (run) : NULL;

  return changes ? changes->len : 0;
}

static void
save_state (TsTraining *self)
{
  JsonObject *state = json_object_new ();
  GPtrArray *runs = ts_run_list_get_runs (self->runs);
  TsRun *run = ts_transport_get_run (self->transport);
  g_autofree char *name = run ? ts_run_dup_name (run) : NULL;
  g_autoptr (GPtrArray) hidden = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) breakpoints = g_ptr_array_new ();
  g_autoptr (GList) keys =
      g_list_sort (g_hash_table_get_keys (ts_transport_get_breakpoints (self->transport)),
                   (GCompareFunc) strcmp);

  for (guint i = 0; i < runs->len; i++)
    if (!ts_run_list_is_shown (self->runs, runs->pdata[i]))
      g_ptr_array_add (hidden, ts_run_dup_name (runs->pdata[i]));
  for (GList *key = keys; key; key = key->next)
    g_ptr_array_add (breakpoints, key->data);

  ts_recipe_editor_save (self->editor, state);
  json_object_set_string_member (state, "run", name);
  json_object_set_double_member (state, "step",
                                 (double) ts_transport_get_position (self->transport));
  json_object_set_double_member (state, "setting-changes", count_setting_changes (run));
  json_object_set_boolean_member (state, "grouped", !self->is_ungrouped);
  ts_state_set_strings (state, "hidden", hidden);
  ts_state_set_strings (state, "breakpoints", breakpoints);
  ts_sessions_set_state (self->document->sessions, STATE, state);
}

static void
show_all_but (TsRunList *list, const GPtrArray *names)
{
  g_autoptr (GPtrArray) hidden = g_ptr_array_new ();

  for (guint i = 0; i < names->len; i++)
    g_ptr_array_add (hidden, ts_run_list_find (list, names->pdata[i]));
  ts_run_list_set_all_shown (list, ts_run_list_get_runs (list), true);
  ts_run_list_set_all_shown (list, hidden, false);
}

static void
restore_state (TsTraining *self)
{
  JsonObject *state = ts_sessions_get_state (self->document->sessions, STATE);
  GPtrArray *runs = ts_run_list_get_runs (self->runs);
  g_autoptr (GPtrArray) hidden = ts_state_dup_strings (state, "hidden");
  g_autoptr (GPtrArray) keys = ts_state_dup_strings (state, "breakpoints");
  GHashTable *breakpoints = ts_transport_get_breakpoints (self->transport);
  TsRun *run = ts_run_list_find (self->runs, ts_state_get_string (state, "run"));
  double step = ts_state_get_number (state, "step", 1, 1e15, 0);

  /* A project that the command line made has no session yet. */
  if (!state && runs->len > 0)
    run = runs->pdata[runs->len - 1];
  g_hash_table_remove_all (breakpoints);
  for (guint i = 0; i < keys->len; i++)
    g_hash_table_add (breakpoints, g_strdup (keys->pdata[i]));
  if (state || run)
    ts_transport_select_run (self->transport, run, step > 0 ? (int64_t) step : G_MAXINT64);
  show_all_but (self->runs, hidden);
  ts_training_set_grouped (self, ts_state_get_boolean (state, "grouped", true));

  /* The run may have gone on since, on the command line or in another session. */
  bool is_ahead = count_setting_changes (run)
                  > ts_state_get_number (state, "setting-changes", 0, G_MAXUINT, G_MAXUINT);
  ts_recipe_editor_restore (self->editor, state, is_ahead ? run : NULL);
}

static void
announce (TsTraining *self)
{
  g_signal_emit_by_name (self, "changed");
}

static void
announce_runs (TsTraining *self)
{
  g_clear_pointer (&self->groups, g_ptr_array_unref);
  self->n_setting_changes = count_setting_changes (ts_transport_get_run (self->transport));
  g_signal_emit_by_name (self, "runs-changed");
  announce (self);
}

/* A run whose settings change leaves its group. */
static void
on_transport_changed (TsTraining *self)
{
  if (self->n_setting_changes == count_setting_changes (ts_transport_get_run (self->transport)))
    announce (self);
  else
    announce_runs (self);
}

static void
on_imported (TsTraining *self, TsRun *run)
{
  if (!ts_transport_get_run (self->transport))
    ts_transport_select_run (self->transport, run, G_MAXINT64);
}

void
ts_training_set_grouped (TsTraining *self, bool is_grouped)
{
  if (self->is_ungrouped != is_grouped)
    return;
  self->is_ungrouped = !is_grouped;
  announce_runs (self);
}

TsTraining *
ts_training_get (TsDocument *document)
{
  TsTraining *self = g_object_get_data (G_OBJECT (document), "training");
  GConnectFlags swapped = G_CONNECT_SWAPPED;

  if (self)
    return self;
  self = g_object_new (TS_TYPE_TRAINING, NULL);
  self->document = document;
  self->runs = document->runs;
  self->editor = ts_recipe_editor_new (document);
  self->transport = ts_transport_new (document, self->editor);
  self->queue = ts_queue_new (document);
  g_object_set_data_full (G_OBJECT (document), "training", self, g_object_unref);

  g_signal_connect_object (document->sessions, "save-state", G_CALLBACK (save_state), self,
                           swapped);
  g_signal_connect_object (document->sessions, "restore-state", G_CALLBACK (restore_state), self,
                           swapped);
  g_signal_connect_object (self->runs, "changed", G_CALLBACK (announce_runs), self, swapped);
  g_signal_connect_object (self->transport, "run-changed", G_CALLBACK (announce_runs), self,
                           swapped);
  g_signal_connect_object (self->transport, "changed", G_CALLBACK (on_transport_changed), self,
                           swapped);
  g_signal_connect_object (self->queue, "changed", G_CALLBACK (announce), self, swapped);
  g_signal_connect_object (self->queue, "run-done", G_CALLBACK (announce_runs), self, swapped);
  g_signal_connect_object (document->logs, "grew", G_CALLBACK (announce), self, swapped);
  g_signal_connect_object (document->logs, "imported", G_CALLBACK (on_imported), self, swapped);
  return self;
}

static void
ts_training_finalize (GObject *object)
{
  g_clear_pointer (&TS_TRAINING (object)->groups, g_ptr_array_unref);
  g_object_unref (TS_TRAINING (object)->queue);
  g_object_unref (TS_TRAINING (object)->transport);
  g_object_unref (TS_TRAINING (object)->editor);
  G_OBJECT_CLASS (ts_training_parent_class)->finalize (object);
}

static void
ts_training_class_init (TsTrainingClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_training_finalize;
  ts_add_signals (TS_TYPE_TRAINING, "changed", "runs-changed");
  g_signal_new ("predicted", TS_TYPE_TRAINING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_STRING);
  g_signal_new ("answered", TS_TYPE_TRAINING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                2, G_TYPE_STRING, G_TYPE_POINTER);
}

static void
ts_training_init (TsTraining *self)
{
}
