#include "config.h"

#include "training/recipe-editor.h"

#include "common/signals.h"
#include "training/recipe-state.h"

#include <glib/gi18n.h>

struct _TsRecipeEditor {
  GObject parent;
  TsDocument *document;
  TsRecipe *recipe;
  guint data_edition, accepted_edition;
  int preset; /* that the script follows, or -1 */
  TsJob *preset_job;
  TsJob *weights_job; /* finds out whether the recipe's run was given any */
  bool run_has_weights;
  bool guesses, is_cleared[TS_MOST_DATA_PARTS];
  JsonObject *unfound_picks; /* of the session, until their tensors have been opened */
};

G_DEFINE_FINAL_TYPE (TsRecipeEditor, ts_recipe_editor, G_TYPE_OBJECT)

typedef struct {
  TsProject *project;
  TsRecipe *recipe;
  TsPreset preset;
  char *script;
} PresetJob;

static void guess_data (TsRecipeEditor *self);

const TsRecipe *
ts_recipe_editor_get_recipe (TsRecipeEditor *self)
{
  return self->recipe;
}

static void
announce (TsRecipeEditor *self)
{
  TsDeviceChoice *devices = self->document->devices;

  if (!g_str_equal (self->recipe->settings.device, ts_device_choice_get_name (devices)))
    ts_device_choice_request (devices, self->recipe->settings.device);
  g_signal_emit_by_name (self, "changed");
}

static void
announce_edit (TsRecipeEditor *self)
{
  ts_draft_mark_touched (self->document->draft);
  announce (self);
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
      ts_recipe_write_preset (job->recipe, job->preset, job->project, monitor->cancellable, error);
  return job->script != NULL;
}

static void
end_preset (gpointer owner, gpointer data, const GError *error)
{
  TsRecipeEditor *self = owner;
  PresetJob *job = data;

  if (!error) {
    g_autofree char *file = g_strconcat (ts_preset_get_name (job->preset), ".tscript", NULL);
    replace_text (&self->recipe->file, file);
    replace_text (&self->recipe->script, job->script);
    ts_recipe_follow_script (self->recipe);
  }
  announce (self);
  g_signal_emit_by_name (self, "fitted", error ? error->message : NULL);
}

static void
free_preset_job (gpointer data)
{
  PresetJob *job = data;

  ts_project_unref (job->project);
  ts_recipe_free (job->recipe);
  g_free (job->script);
  g_free (job);
}

static void
stop_following_preset (TsRecipeEditor *self)
{
  ts_job_abandon (self->preset_job);
  self->preset = -1;
}

static void
fit_preset (TsRecipeEditor *self)
{
  static const TsJobKind kind = { write_preset, end_preset, free_preset_job };
  TsProject *project = ts_draft_get_project (self->document->draft);

  ts_job_abandon (self->preset_job);
  if (self->preset < 0 || !project || !ts_pick_is_set (&self->recipe->picks[TS_DATA_X])
      || !ts_pick_is_set (&self->recipe->picks[TS_DATA_Y]))
    return;

  PresetJob job = { ts_project_ref (project), ts_recipe_copy (self->recipe), self->preset };
  ts_job_track (ts_jobs_start (self->document->jobs, TS_LANE_FILES, &kind, self,
                               g_memdup2 (&job, sizeof job), _ ("Fitting the preset")),
                &self->preset_job);
}

bool
ts_recipe_editor_is_fitting (TsRecipeEditor *self)
{
  return self->preset_job != NULL;
}

/* An autoencoder's targets are its inputs. A run's part cannot stand for another. */
static bool
mirror_inputs (TsRecipeEditor *self)
{
  TsPick *picks = self->recipe->picks;

  for (int part = TS_DATA_X; part < TS_N_DATA_PARTS; part += 2) {
    g_autofree char *label = ts_pick_dup_label (&picks[part]);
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
  self->data_edition++;
  return true;
}

void
ts_recipe_editor_use_preset (TsRecipeEditor *self, TsPreset preset)
{
  if (preset == TS_PRESET_AUTOENCODER && !mirror_inputs (self)) {
    g_signal_emit_by_name (self, "fitted", _ ("Choose the inputs from the open tensors first."));
  } else {
    self->preset = (int) preset;
    fit_preset (self);
  }
  announce_edit (self);
}

int
ts_recipe_editor_get_preset (TsRecipeEditor *self)
{
  return self->preset;
}

static void
edit_data (TsRecipeEditor *self)
{
  self->data_edition++;
  fit_preset (self);
  announce (self);
}

void
ts_recipe_editor_set_pick (TsRecipeEditor *self, TsDataPart part, TsPick pick)
{
  ts_pick_set (&self->recipe->picks[part], pick);
  self->is_cleared[part] = !ts_pick_is_set (&pick);
  if (self->preset == TS_PRESET_AUTOENCODER && (part == TS_DATA_X || part == TS_DATA_TEST_X))
    mirror_inputs (self);
  g_signal_emit_by_name (self, "model-edited");
  ts_draft_mark_touched (self->document->draft);
  edit_data (self);
}

void
ts_recipe_editor_set_split (TsRecipeEditor *self, double split)
{
  for (TsDataPart part = 0; part < TS_MOST_DATA_PARTS; part++)
    if (ts_data_part_is_test (part))
      ts_pick_set (&self->recipe->picks[part], (TsPick){ 0 });
  self->recipe->split = split;
  self->data_edition++;
  announce_edit (self);
}

void
ts_recipe_editor_set_weights (TsRecipeEditor *self, const char *path)
{
  ts_recipe_set_weights (self->recipe, path, NULL);
  self->data_edition++;
  announce_edit (self);
}

void
ts_recipe_editor_set_script (TsRecipeEditor *self, const char *file, const char *script)
{
  stop_following_preset (self);
  replace_text (&self->recipe->file, file);
  replace_text (&self->recipe->script, script);
  ts_recipe_follow_script (self->recipe);
  g_signal_emit_by_name (self, "model-edited");
  ts_draft_mark_modified (self->document->draft);
  announce (self);
  guess_data (self);
}

void
ts_recipe_editor_open_script (TsRecipeEditor *self, const char *path, const char *script)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *weights = ts_script_dup_weights_path (script, path);
  TsSettings *settings = &self->recipe->settings;

  settings->batch = ts_script_find_fixed_batch (script) ?: settings->batch;
  if (weights)
    ts_recipe_editor_set_weights (self, weights);
  ts_recipe_editor_set_script (self, name, script);
}

void
ts_recipe_editor_set_settings (TsRecipeEditor *self, const TsSettings *settings, int64_t steps)
{
  self->recipe->settings = *settings;
  self->recipe->steps = MAX (steps, 1);
  announce_edit (self);
}

static bool
find_weights (gpointer run, const TsMonitor *monitor, GError **error)
{
  if (!ts_run_has_starting_weights (run, monitor->cancellable, error) && !*error)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "it was given none");
  return *error == NULL;
}

/* Weights that cannot be read are shown too, so that they can be cleared. */
static void
note_weights (gpointer self, gpointer run, const GError *error)
{
  TS_RECIPE_EDITOR (self)->run_has_weights =
      !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_signal_emit_by_name (self, "changed");
}

static void
look_for_weights (TsRecipeEditor *self)
{
  static const TsJobKind kind = { find_weights, note_weights, (GDestroyNotify) ts_run_unref };

  ts_job_abandon (self->weights_job);
  self->run_has_weights = false;
  if (self->recipe->weights_run)
    ts_job_track (ts_jobs_start (self->document->jobs, TS_LANE_FILES, &kind, self,
                                 ts_run_ref (self->recipe->weights_run), NULL),
                  &self->weights_job);
}

char *
ts_recipe_editor_describe_weights (TsRecipeEditor *self)
{
  TsRun *run = self->run_has_weights ? self->recipe->weights_run : NULL;
  g_autofree char *name = run ? ts_run_dup_name (run) : NULL;

  if (self->recipe->weights)
    return g_filename_display_basename (self->recipe->weights);
  return name ? g_strdup_printf (_ ("Those that “%s” began from"), name) : NULL;
}

void
ts_recipe_editor_fill (TsRecipeEditor *self, TsRun *run)
{
  TsRecipe *recipe = self->recipe;

  if (!ts_run_get_script (run))
    return;
  stop_following_preset (self);
  replace_text (&recipe->file, ts_run_get_file (run));
  replace_text (&recipe->script, ts_run_get_script (run));
  ts_recipe_pick_run (recipe, run);
  ts_recipe_set_weights (recipe, NULL, run);
  look_for_weights (self);
  recipe->split = ts_run_get_split (run);
  recipe->settings = ts_run_get_settings (run, G_MAXINT64);
  recipe->steps = ts_run_get_goal (run) > 0 ? ts_run_get_goal (run) : recipe->steps;
  self->accepted_edition = self->data_edition;
  announce (self);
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
ts_recipe_editor_split_table (TsRecipeEditor *self, TsEntry *table)
{
  int64_t width = ts_entry_get_shape (table).v[1];
  g_autoptr (GArray) inputs =
      list_columns (MIN (ts_entry_count_index_columns (table), width - 2), width - 1);
  g_autoptr (GArray) target = list_columns (width - 1, width);

  ts_pick_set (&self->recipe->picks[TS_DATA_X], (TsPick){ table, inputs });
  ts_pick_set (&self->recipe->picks[TS_DATA_Y], (TsPick){ table, target });
  if (self->preset == TS_PRESET_AUTOENCODER)
    mirror_inputs (self);
  g_signal_emit_by_name (self, "model-edited");
  edit_data (self);
}

/* An input with a name is picked whenever there is a tensor of that name, unless the user has
 * cleared it. */
static bool
guess_named_inputs (TsRecipeEditor *self)
{
  TsPick *picks = self->recipe->picks;
  GListModel *entries = ts_document_get_entries (self->document);
  bool has_guessed = false;

  for (int input = 1; input < ts_recipe_count_inputs (self->recipe); input++)
    for (int test = 0; test <= ts_pick_is_set (&picks[TS_DATA_TEST_Y]); test++) {
      TsDataPart part = ts_data_part_for_input (input, test);
      TsEntry *entry =
          ts_pick_is_set (&picks[part]) || self->is_cleared[part] || picks[TS_DATA_Y].run
              ? NULL
              : ts_recipe_guess (self->recipe, part, entries);

      if (entry)
        ts_pick_set (&picks[part], (TsPick){ entry });
      has_guessed |= entry != NULL;
    }
  return has_guessed;
}

/* Picks the inputs and targets that the open tensors suggest, if none are picked yet. */
static void
guess_data (TsRecipeEditor *self)
{
  TsPick *picks = self->recipe->picks;
  TsEntry *selected = ts_document_get_selected (self->document), *found[TS_N_DATA_PARTS];

  if (!self->guesses || !ts_document_is_loaded (self->document))
    return;
  if (ts_pick_is_set (&picks[TS_DATA_X]) || ts_pick_is_set (&picks[TS_DATA_Y])) {
    if (guess_named_inputs (self))
      edit_data (self);
    return;
  }
  for (int part = 0; part < TS_N_DATA_PARTS; part++)
    found[part] = ts_recipe_guess (self->recipe, part, ts_document_get_entries (self->document));

  if (found[TS_DATA_X] && found[TS_DATA_Y]) {
    for (int part = 0; part < (found[TS_DATA_TEST_X] && found[TS_DATA_TEST_Y] ? 4 : 2); part++)
      ts_pick_set (&picks[part], (TsPick){ found[part] });
    guess_named_inputs (self);
    edit_data (self);
  } else if (selected && ts_entry_is_table (selected) && ts_entry_get_file (selected)
             && g_str_equal (ts_file_get_format_name (ts_entry_get_file (selected)), "CSV")) {
    ts_recipe_editor_split_table (self, selected);
  }
}

void
ts_recipe_editor_set_guessing (TsRecipeEditor *self, bool guesses)
{
  self->guesses = guesses;
  guess_data (self);
}

guint
ts_recipe_editor_get_data_edition (TsRecipeEditor *self)
{
  return self->data_edition;
}

void
ts_recipe_editor_accept_data (TsRecipeEditor *self, guint edition)
{
  self->accepted_edition = edition;
}

bool
ts_recipe_editor_has_other_data (TsRecipeEditor *self)
{
  return self->data_edition != self->accepted_edition;
}

bool
ts_recipe_editor_differs (TsRecipeEditor *self, TsRun *run)
{
  return ts_recipe_editor_has_other_data (self)
         || g_strcmp0 (ts_run_get_script (run), self->recipe->script) != 0;
}

static void
restore_picks (TsRecipeEditor *self)
{
  if (self->unfound_picks
      && ts_recipe_restore_picks (self->recipe, self->unfound_picks, self->document))
    announce (self);
}

/* A tensor that was reloaded or reassigned is other data, so the next run takes it. */
static void
follow_entries (TsRecipeEditor *self)
{
  bool changed = false;

  restore_picks (self);
  for (TsDataPart part = 0; part < TS_MOST_DATA_PARTS; part++) {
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
  else
    guess_data (self);
}

static void
follow_device (TsRecipeEditor *self)
{
  char *device = self->recipe->settings.device;
  const char *name = ts_device_choice_get_name (self->document->devices);

  if (!g_str_equal (device, name)) {
    g_strlcpy (device, name, sizeof self->recipe->settings.device);
    g_signal_emit_by_name (self, "changed");
  }
}

static void
forget_data (TsRecipeEditor *self)
{
  ts_job_abandon (self->preset_job);
  ts_recipe_set_weights (self->recipe, self->recipe->weights, NULL);
  g_clear_pointer (&self->unfound_picks, json_object_unref);
  for (int part = 0; part < TS_MOST_DATA_PARTS; part++)
    ts_pick_set (&self->recipe->picks[part], (TsPick){ 0 });
}

void
ts_recipe_editor_save (TsRecipeEditor *self, JsonObject *state)
{
  ts_recipe_describe (self->recipe, state);
  json_object_set_boolean_member (state, "data-edited",
                                  self->data_edition != self->accepted_edition);
  json_object_set_string_member (state, "preset",
                                 self->preset >= 0 ? ts_preset_get_name (self->preset) : NULL);
}

void
ts_recipe_editor_restore (TsRecipeEditor *self, JsonObject *state, TsRun *ahead)
{
  JsonObject *picks = ts_state_get_object (state, "data");

  if (picks && ts_recipe_restore (self->recipe, state, self->document->runs)) {
    look_for_weights (self);
    stop_following_preset (self);
    for (int preset = 0; preset < TS_N_PRESETS; preset++)
      if (g_strcmp0 (ts_state_get_string (state, "preset"), ts_preset_get_name (preset)) == 0)
        self->preset = preset;
    if (ahead)
      self->recipe->settings = ts_run_get_settings (ahead, G_MAXINT64);
    self->accepted_edition = self->data_edition;
    self->data_edition += ts_state_get_boolean (state, "data-edited", false);
    g_clear_pointer (&self->unfound_picks, json_object_unref);
    self->unfound_picks = ts_state_copy (picks);
    restore_picks (self);
  }
  guess_data (self);
  announce (self);
}

TsRecipeEditor *
ts_recipe_editor_new (TsDocument *document)
{
  TsRecipeEditor *self = g_object_new (TS_TYPE_RECIPE_EDITOR, NULL);
  GConnectFlags swapped = G_CONNECT_SWAPPED;

  self->document = document;
  g_signal_connect_object (document, "entries-changed", G_CALLBACK (follow_entries), self, swapped);
  g_signal_connect_object (document, "selection-changed", G_CALLBACK (follow_entries), self,
                           swapped);
  g_signal_connect_object (document->devices, "changed", G_CALLBACK (follow_device), self, swapped);
  g_signal_connect_object (document->draft, "replaced", G_CALLBACK (forget_data), self, swapped);
  follow_device (self);
  return self;
}

static void
ts_recipe_editor_finalize (GObject *object)
{
  TsRecipeEditor *self = TS_RECIPE_EDITOR (object);

  ts_recipe_free (self->recipe);
  g_clear_pointer (&self->unfound_picks, json_object_unref);
  G_OBJECT_CLASS (ts_recipe_editor_parent_class)->finalize (object);
}

static void
ts_recipe_editor_class_init (TsRecipeEditorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_recipe_editor_finalize;
  ts_add_signals (TS_TYPE_RECIPE_EDITOR, "changed", "model-edited");
  ts_add_text_signal (TS_TYPE_RECIPE_EDITOR, "fitted");
}

static void
ts_recipe_editor_init (TsRecipeEditor *self)
{
  self->recipe = ts_recipe_new ();
  self->preset = TS_PRESET_MLP;
}
