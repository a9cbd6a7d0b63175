#include "training/recipe-state.h"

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
  if (run)
    json_object_set_double_member (state, "part", pick->part);
  ts_state_set_strings (state, "columns", columns);
  return state;
}

void
ts_recipe_describe (const TsRecipe *recipe, JsonObject *state)
{
  JsonObject *settings = json_object_new (), *picks = json_object_new ();
  g_autofree char *weights =
      recipe->weights ? g_filename_to_uri (recipe->weights, NULL, NULL) : NULL;

  g_autofree char *weights_run = recipe->weights_run ? ts_run_dup_name (recipe->weights_run) : NULL;

  for (guint i = 0; ts_settings_get_info (i); i++) {
    g_autofree char *value =
        ts_settings_dup_text (&recipe->settings, ts_settings_get_info (i)->key);
    json_object_set_string_member (settings, ts_settings_get_info (i)->key, value);
  }
  for (int part = 0; part < ts_data_count_parts ((const char *const *) recipe->names); part++)
    json_object_set_object_member (picks, ts_data_part_get_name (part),
                                   describe_pick (&recipe->picks[part]));

  json_object_set_object_member (state, "settings", settings);
  json_object_set_object_member (state, "data", picks);
  json_object_set_string_member (state, "file", recipe->file);
  json_object_set_string_member (state, "script", recipe->script);
  json_object_set_string_member (state, "weights", weights);
  json_object_set_string_member (state, "weights-run", weights_run ?: "");
  json_object_set_double_member (state, "steps", (double) recipe->steps);
  json_object_set_double_member (state, "split", recipe->split);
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

bool
ts_recipe_restore_picks (TsRecipe *recipe, JsonObject *picks, TsDocument *document)
{
  bool found = false;

  for (TsDataPart part = 0; part < TS_MOST_DATA_PARTS; part++) {
    JsonObject *state = ts_state_get_object (picks, ts_data_part_get_name (part));
    const char *id = ts_state_get_string (state, "entry");
    TsEntry *entry = id ? ts_document_find_entry (document, id) : NULL;
    TsRun *run = ts_run_list_find (document->runs, ts_state_get_string (state, "run"));
    g_autoptr (GArray) columns = entry ? read_columns (state, entry) : NULL;
    TsDataPart own =
        (TsDataPart) ts_state_get_number (state, "part", 0, TS_MOST_DATA_PARTS - 1, part);

    if (!state || (id && !entry))
      continue;
    ts_pick_set (&recipe->picks[part],
                 (TsPick){ entry, columns,
                           !entry && run && ts_run_get_data_label (run, own) ? run : NULL, own });
    json_object_remove_member (picks, ts_data_part_get_name (part));
    found = true;
  }
  return found;
}

bool
ts_recipe_restore (TsRecipe *recipe, JsonObject *state, TsRunList *runs)
{
  const char *file = ts_state_get_string (state, "file"),
             *script = ts_state_get_string (state, "script"),
             *weights = ts_state_get_string (state, "weights"),
             *weights_run = ts_state_get_string (state, "weights-run");
  g_autofree char *path = weights ? g_filename_from_uri (weights, NULL, NULL) : NULL;

  if (!file || !script)
    return false;
  g_free (recipe->file);
  g_free (recipe->script);
  recipe->file = g_strdup (file);
  recipe->script = g_strdup (script);
  ts_recipe_follow_script (recipe);

  /* Where the session names no run that is there, those of the selected run stay. */
  if (path || ts_run_list_find (runs, weights_run) || g_strcmp0 (weights_run, "") == 0)
    ts_recipe_set_weights (recipe, path, ts_run_list_find (runs, weights_run));
  recipe->steps = (int64_t) ts_state_get_number (state, "steps", 1, 1e15, (double) recipe->steps);
  recipe->split = ts_state_get_number (state, "split", 0, 0.99, recipe->split);
  for (guint i = 0; ts_settings_get_info (i); i++) {
    const char *key = ts_settings_get_info (i)->key;
    const char *value = ts_state_get_string (ts_state_get_object (state, "settings"), key);
    if (value)
      ts_settings_set_text (&recipe->settings, key, value, NULL);
  }
  return true;
}
