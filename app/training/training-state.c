/* What a session keeps of training: the recipe, the selected run and the place in it. */
#include "state.h"
#include "training/training-private.h"

#define STATE "training"

static JsonObject *
describe_pick (const TsPick *pick)
{
  JsonObject *state = json_object_new ();
  g_autoptr (GPtrArray) columns = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *run = pick->run ? ts_run_dup_name (pick->run) : NULL;

  for (guint i = 0; pick->columns && i < pick->columns->len; i++)
    g_ptr_array_add (columns,
                     g_strdup_printf ("%d", (int) g_array_index (pick->columns, int64_t, i)));
  json_object_set_string_member (state, "entry",
                                 pick->entry ? ts_entry_get_id (pick->entry) : NULL);
  json_object_set_string_member (state, "run", run);
  ts_state_set_strings (state, "columns", columns);
  return state;
}

static void
describe_recipe (TsTraining *self, JsonObject *state)
{
  const TsRecipe *recipe = self->recipe;
  JsonObject *settings = json_object_new (), *picks = json_object_new ();
  g_autofree char *weights =
      recipe->weights ? g_filename_to_uri (recipe->weights, NULL, NULL) : NULL;

  for (guint i = 0; ts_settings_get_info (i); i++) {
    g_autofree char *value =
        ts_settings_dup_text (&recipe->settings, ts_settings_get_info (i)->key);
    json_object_set_string_member (settings, ts_settings_get_info (i)->key, value);
  }
  for (TsDataPart part = 0; part < TS_N_DATA_PARTS; part++)
    json_object_set_object_member (picks, ts_data_part_get_name (part),
                                   describe_pick (&recipe->picks[part]));

  json_object_set_object_member (state, "settings", settings);
  json_object_set_object_member (state, "data", picks);
  json_object_set_boolean_member (state, "data-edited", self->data_edited);
  json_object_set_string_member (state, "file", recipe->file);
  json_object_set_string_member (state, "script", recipe->script);
  json_object_set_string_member (state, "weights", weights);
  json_object_set_string_member (state, "preset",
                                 self->preset >= 0 ? ts_preset_get_name (self->preset) : NULL);
  json_object_set_double_member (state, "steps", (double) recipe->steps);
  json_object_set_double_member (state, "split", recipe->split);
}

void
ts_training_save_state (TsTraining *self)
{
  if (!self->is_loaded)
    return;

  JsonObject *state = json_object_new ();
  g_autoptr (GPtrArray) hidden = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) breakpoints = g_ptr_array_new ();
  g_autoptr (GList) keys =
      g_list_sort (g_hash_table_get_keys (self->breakpoints), (GCompareFunc) strcmp);
  g_autofree char *name = self->run ? ts_run_dup_name (self->run) : NULL;

  for (guint i = 0; i < self->runs->len; i++)
    if (!ts_training_is_shown (self, self->runs->pdata[i]))
      g_ptr_array_add (hidden, ts_run_dup_name (self->runs->pdata[i]));
  for (GList *key = keys; key; key = key->next)
    g_ptr_array_add (breakpoints, key->data);

  describe_recipe (self, state);
  json_object_set_string_member (state, "run", name);
  json_object_set_double_member (state, "step", (double) ts_training_get_position (self));
  ts_state_set_strings (state, "hidden", hidden);
  ts_state_set_strings (state, "breakpoints", breakpoints);
  ts_document_set_state (self->document, STATE, state);
  ts_training_store (self);
}

static GArray *
read_columns (JsonObject *state, TsEntry *table)
{
  g_autoptr (GPtrArray) texts = ts_state_dup_strings (state, "columns");
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (int64_t));

  for (guint i = 0; i < texts->len && ts_entry_is_table (table); i++) {
    gint64 column;
    if (g_ascii_string_to_signed (texts->pdata[i], 10, 0, ts_entry_get_shape (table).v[1] - 1,
                                  &column, NULL))
      g_array_append_val (columns, column);
  }
  return columns->len ? g_steal_pointer (&columns) : NULL;
}

void
ts_training_restore_picks (TsTraining *self)
{
  for (TsDataPart part = 0; self->unfound_picks && part < TS_N_DATA_PARTS; part++) {
    JsonObject *state = ts_state_get_object (self->unfound_picks, ts_data_part_get_name (part));
    const char *id = ts_state_get_string (state, "entry");
    TsEntry *entry = id ? ts_document_find_entry (self->document, id) : NULL;
    TsRun *run = ts_training_find_run (self, ts_state_get_string (state, "run"));
    g_autoptr (GArray) columns = entry ? read_columns (state, entry) : NULL;

    if (!state || (id && !entry))
      continue;
    ts_pick_set (&self->recipe->picks[part],
                 (TsPick){ entry, columns,
                           !entry && run && ts_run_get_data_label (run, part) ? run : NULL });
    json_object_remove_member (self->unfound_picks, ts_data_part_get_name (part));
    ts_training_emit (self, "recipe-changed");
  }
}

static void
restore_recipe (TsTraining *self, JsonObject *state)
{
  TsRecipe *recipe = self->recipe;
  JsonObject *picks = ts_state_get_object (state, "data");
  const char *file = ts_state_get_string (state, "file"),
             *script = ts_state_get_string (state, "script"),
             *weights = ts_state_get_string (state, "weights");

  if (!file || !script || !picks)
    return;
  g_free (recipe->file);
  g_free (recipe->script);
  recipe->file = g_strdup (file);
  recipe->script = g_strdup (script);
  g_free (recipe->weights);
  recipe->weights = weights ? g_filename_from_uri (weights, NULL, NULL) : NULL;
  recipe->steps = (int64_t) ts_state_get_number (state, "steps", 1, 1e15, (double) recipe->steps);
  recipe->split = ts_state_get_number (state, "split", 0, 0.99, recipe->split);
  for (guint i = 0; ts_settings_get_info (i); i++) {
    const char *key = ts_settings_get_info (i)->key;
    const char *value = ts_state_get_string (ts_state_get_object (state, "settings"), key);
    if (value)
      ts_settings_set_text (&recipe->settings, key, value, NULL);
  }

  self->preset = -1;
  for (int preset = 0; preset < TS_N_PRESETS; preset++)
    if (g_strcmp0 (ts_state_get_string (state, "preset"), ts_preset_get_name (preset)) == 0)
      self->preset = preset;

  /* The copy loses its members as they are found. */
  g_autofree char *text = ts_state_to_string (picks);
  g_clear_pointer (&self->unfound_picks, json_object_unref);
  self->unfound_picks = ts_state_parse (text);
  self->data_edited = ts_state_get_boolean (state, "data-edited", false);
  ts_training_restore_picks (self);
}

void
ts_training_restore_state (TsTraining *self)
{
  if (!self->is_loaded)
    return;

  JsonObject *state = ts_document_get_state (self->document, STATE);
  g_autoptr (GPtrArray) hidden = ts_state_dup_strings (state, "hidden");
  g_autoptr (GPtrArray) breakpoints = ts_state_dup_strings (state, "breakpoints");
  TsRun *run = ts_training_find_run (self, ts_state_get_string (state, "run"));
  bool was_watched[2] = { self->watched[0], self->watched[1] };

  /* A project that the command line made has no session yet. */
  if (!state && self->runs->len > 0)
    run = self->runs->pdata[self->runs->len - 1];
  self->watched[0] = self->watched[1] = false;
  if (state || run)
    ts_training_select_run (self, run);
  memcpy (self->watched, was_watched, sizeof was_watched);

  g_hash_table_remove_all (self->hidden);
  g_hash_table_remove_all (self->breakpoints);
  for (guint i = 0; i < hidden->len; i++)
    g_hash_table_add (self->hidden, ts_training_find_run (self, hidden->pdata[i]));
  for (guint i = 0; i < breakpoints->len; i++)
    g_hash_table_add (self->breakpoints, g_strdup (breakpoints->pdata[i]));
  restore_recipe (self, state);

  double last = (double) ts_training_get_last_position (self);
  if (run && self->step)
    ts_training_rewind (self, (int64_t) ts_state_get_number (state, "step", 1, last, last));
  else if (run)
    self->position = (int64_t) ts_state_get_number (state, "step", 1, last, last);
  ts_training_refresh (self);
  if (self->watched[false])
    ts_training_guess_data (self);
  ts_training_emit (self, "recipe-changed");
  ts_training_emit (self, "runs-changed");
  ts_training_emit (self, "changed");
}
