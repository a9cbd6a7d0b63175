/* Editing the recipe: by hand, from a run, from a preset or by a guess. */
#include "training/training-private.h"

#include <glib/gi18n.h>

typedef struct {
  TsTraining *self;
  TsProject *project;
  TsRecipe *recipe;
  TsPreset preset;
  GCancellable *cancellable;
  char *script;
} PresetJob;

const TsRecipe *
ts_training_get_recipe (TsTraining *self)
{
  return self->recipe;
}

static void
announce (TsTraining *self)
{
  ts_training_emit (self, "recipe-changed");
  ts_training_emit (self, "changed");
}

static void
replace_text (char **field, const char *text)
{
  g_autofree char *old = *field;

  *field = g_strdup (text);
}

static bool
write_preset (gpointer data, const TsMonitor *monitor, GError **error)
{
  PresetJob *job = data;

  job->script =
      ts_recipe_write_preset (job->recipe, job->preset, job->project, job->cancellable, error);
  return job->script != NULL;
}

static void
end_preset (gpointer data, const GError *error)
{
  PresetJob *job = data;
  TsTraining *self = job->self;

  if (job->cancellable != self->preset_job)
    return;
  g_clear_object (&self->preset_job);
  ts_training_set_problem (self, ts_error_is_news (error) ? error->message : NULL);
  if (!error) {
    g_autofree char *file = g_strconcat (ts_preset_get_name (job->preset), ".tscript", NULL);
    replace_text (&self->recipe->file, file);
    replace_text (&self->recipe->script, job->script);
  }
  announce (self);
  if (!error && self->plays_after_preset)
    ts_training_play (self);
}

static void
free_preset_job (gpointer data)
{
  PresetJob *job = data;

  ts_project_unref (job->project);
  ts_recipe_free (job->recipe);
  g_object_unref (job->cancellable);
  g_free (job->script);
  g_free (job);
}

static void
stop_following_preset (TsTraining *self)
{
  g_cancellable_cancel (self->preset_job);
  g_clear_object (&self->preset_job);
  self->preset = -1;
}

static void
fit_preset (TsTraining *self)
{
  static const TsJobKind kind = { TS_LANE_FILES, write_preset, end_preset, free_preset_job };
  int preset = self->preset;

  stop_following_preset (self);
  self->preset = preset;
  if (preset < 0 || !self->project || !ts_pick_is_set (&self->recipe->picks[TS_DATA_X])
      || !ts_pick_is_set (&self->recipe->picks[TS_DATA_Y]))
    return;

  PresetJob job = { self, ts_project_ref (self->project), ts_recipe_copy (self->recipe), preset,
                    g_cancellable_new () };
  ts_pick_set (&job.recipe->picks[TS_DATA_TEST_X], (TsPick){ 0 });
  ts_pick_set (&job.recipe->picks[TS_DATA_TEST_Y], (TsPick){ 0 });
  self->preset_job = g_object_ref (job.cancellable);
  ts_jobs_start (ts_document_get_jobs (self->document), &kind, self, g_memdup2 (&job, sizeof job),
                 _ ("Fitting the preset"), job.cancellable);
}

/* An autoencoder's targets are its inputs. A run's part cannot stand for another. */
static bool
mirror_inputs (TsTraining *self)
{
  TsPick *picks = self->recipe->picks;

  for (int part = TS_DATA_X; part < TS_N_DATA_PARTS; part += 2) {
    g_autofree char *label = ts_pick_dup_label (&picks[part], part);
    GListModel *entries = ts_document_get_entries (self->document);

    for (guint i = 0; picks[part].run && i < g_list_model_get_n_items (entries); i++) {
      g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);
      if (g_str_equal (ts_entry_get_title (entry), label))
        ts_pick_set (&picks[part], (TsPick){ entry });
    }
    if (picks[part].run)
      return false;
    ts_pick_set (&picks[part + 1], picks[part]);
  }
  self->data_edited = true;
  return true;
}

void
ts_training_use_preset (TsTraining *self, TsPreset preset)
{
  if (preset == TS_PRESET_AUTOENCODER && !mirror_inputs (self)) {
    ts_training_set_problem (self, _ ("Choose the inputs from the open tensors first."));
  } else {
    self->preset = (int) preset;
    fit_preset (self);
  }
  announce (self);
}

int
ts_training_get_preset (TsTraining *self)
{
  return self->preset;
}

static void
edit_data (TsTraining *self)
{
  self->data_edited = true;
  fit_preset (self);
  announce (self);
}

void
ts_training_set_pick (TsTraining *self, TsDataPart part, TsPick pick)
{
  ts_pick_set (&self->recipe->picks[part], pick);
  if (self->preset == TS_PRESET_AUTOENCODER && (part == TS_DATA_X || part == TS_DATA_TEST_X))
    mirror_inputs (self);
  if (!self->run)
    ts_training_set_problem (self, NULL);
  edit_data (self);
}

void
ts_training_set_split (TsTraining *self, double split)
{
  ts_pick_set (&self->recipe->picks[TS_DATA_TEST_X], (TsPick){ 0 });
  ts_pick_set (&self->recipe->picks[TS_DATA_TEST_Y], (TsPick){ 0 });
  self->recipe->split = split;
  self->data_edited = true;
  announce (self);
}

void
ts_training_set_weights (TsTraining *self, const char *path)
{
  replace_text (&self->recipe->weights, path);
  self->data_edited = true;
  announce (self);
}

void
ts_training_set_script (TsTraining *self, const char *file, const char *script)
{
  stop_following_preset (self);
  replace_text (&self->recipe->file, file);
  replace_text (&self->recipe->script, script);
  if (!self->run)
    ts_training_set_problem (self, NULL);
  ts_document_mark_modified (self->document);
  announce (self);
}

void
ts_training_set_settings (TsTraining *self, const TsSettings *settings, int64_t steps)
{
  self->recipe->settings = *settings;
  self->recipe->steps = MAX (steps, 1);
  if (ts_training_is_playing (self) && !ts_training_starts_anew (self))
    ts_runner_set_recipe (self->runner, self->recipe);
  announce (self);
}

bool
ts_training_starts_anew (TsTraining *self)
{
  return !self->run || self->data_edited
         || g_strcmp0 (ts_run_get_script (self->run), self->recipe->script) != 0;
}

void
ts_training_fill_recipe (TsTraining *self)
{
  TsRun *run = self->run;
  TsRecipe *recipe = self->recipe;

  if (!ts_run_get_script (run))
    return;
  stop_following_preset (self);
  for (TsDataPart part = 0; part < TS_N_DATA_PARTS; part++)
    ts_pick_set (&recipe->picks[part],
                 (TsPick){ .run = ts_run_get_data_label (run, part) ? run : NULL });
  replace_text (&recipe->file, ts_run_get_file (run));
  replace_text (&recipe->script, ts_run_get_script (run));
  replace_text (&recipe->weights, NULL);
  recipe->split = ts_run_get_split (run);
  recipe->settings = ts_run_get_settings (run, G_MAXINT64);
  recipe->steps = ts_run_get_goal (run) > 0 ? ts_run_get_goal (run) : recipe->steps;
  self->data_edited = false;
  announce (self);
}

/* A tensor that was reloaded or reassigned is other data, so the next run takes it. */
void
ts_training_follow_entries (TsTraining *self)
{
  bool changed = false;

  ts_training_restore_picks (self);
  for (TsDataPart part = 0; part < TS_N_DATA_PARTS; part++) {
    TsPick *pick = &self->recipe->picks[part];
    TsEntry *now =
        pick->entry ? ts_document_find_entry (self->document, ts_entry_get_id (pick->entry)) : NULL;

    if (now && now != pick->entry) {
      ts_pick_set (pick, (TsPick){ now, pick->columns });
      changed = true;
    }
  }
  if (changed)
    edit_data (self);
  else if (self->watched[false])
    ts_training_guess_data (self);
}

void
ts_training_follow_device (TsTraining *self)
{
  TsDevice *device = ts_document_get_device (self->document);
  TsSettings settings = self->recipe->settings;

  if (!device || (self->run && !self->knows_device)) {
    self->knows_device = device != NULL;
    return;
  }
  self->knows_device = true;
  g_strlcpy (settings.device, ts_device_get_info (device)->name, sizeof settings.device);
  ts_training_set_settings (self, &settings, self->recipe->steps);
}

static TsEntry *
find_named (TsTraining *self, const char *pattern)
{
  g_autoptr (GRegex) names = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  GListModel *entries = ts_document_get_entries (self->document);

  for (guint i = 0; i < g_list_model_get_n_items (entries); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);
    if (ts_entry_get_shape (entry).n > 0
        && g_regex_match (names, ts_entry_get_name (entry), 0, NULL))
      return entry;
  }
  return NULL;
}

static GArray *
list_columns (int64_t first, int64_t end)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (int64_t));

  for (int64_t column = first; column < end; column++)
    g_array_append_val (columns, column);
  return columns;
}

void
ts_training_split_table (TsTraining *self, TsEntry *table)
{
  int64_t width = ts_entry_get_shape (table).v[1];
  g_autoptr (GArray) inputs = list_columns (0, width - 1);
  g_autoptr (GArray) target = list_columns (width - 1, width);

  ts_pick_set (&self->recipe->picks[TS_DATA_X], (TsPick){ table, inputs });
  ts_training_set_pick (self, TS_DATA_Y, (TsPick){ table, target });
}

bool
ts_entry_is_table (TsEntry *entry)
{
  TsInts shape = ts_entry_get_shape (entry);

  return shape.n == 2 && shape.v[1] >= 2 && shape.v[1] <= TS_MOST_TABLE_COLUMNS;
}

void
ts_training_guess_data (TsTraining *self)
{
  static const char *const patterns[TS_N_DATA_PARTS] = {
    "^(train[_-]?)?(x|inputs?|images|features|data)([_-]?train)?$",
    "^(train[_-]?)?(y|targets?|labels)([_-]?train)?$",
    "^((test|val|t10k)[_-]?(x|inputs?|images)|x[_-]?(test|val))$",
    "^((test|val|t10k)[_-]?(y|targets?|labels)|y[_-]?(test|val))$",
  };
  TsPick *picks = self->recipe->picks;
  TsEntry *selected = ts_document_get_selected (self->document), *found[TS_N_DATA_PARTS];

  if (ts_pick_is_set (&picks[TS_DATA_X]) || ts_pick_is_set (&picks[TS_DATA_Y]) || !self->is_loaded)
    return;
  for (int part = 0; part < TS_N_DATA_PARTS; part++)
    found[part] = find_named (self, patterns[part]);

  if (found[TS_DATA_X] && found[TS_DATA_Y]) {
    for (int part = 0; part < (found[TS_DATA_TEST_X] && found[TS_DATA_TEST_Y] ? 4 : 2); part++)
      ts_pick_set (&picks[part], (TsPick){ found[part] });
    edit_data (self);
  } else if (selected && ts_entry_is_table (selected) && ts_entry_get_file (selected)
             && g_str_equal (ts_file_get_format_name (ts_entry_get_file (selected)), "CSV")) {
    ts_training_split_table (self, selected);
  }
}
