#include "training/recipe.h"

TsRecipe *
ts_recipe_new (void)
{
  TsRecipe *recipe = g_new (TsRecipe, 1);

  *recipe = (TsRecipe){ .split = 0.2,
                        .file = g_strdup ("model.tscript"),
                        .script = g_strdup (""),
                        .settings = ts_settings_default (),
                        .steps = 2000 };
  return recipe;
}

void
ts_recipe_set_weights (TsRecipe *recipe, const char *path, TsRun *run)
{
  g_autofree char *old_path = recipe->weights;
  g_autoptr (TsRun) old_run = recipe->weights_run;

  recipe->weights = g_strdup (path);
  recipe->weights_run = run ? ts_run_ref (run) : NULL;
}

TsRecipe *
ts_recipe_copy (const TsRecipe *recipe)
{
  TsRecipe *copy = g_new (TsRecipe, 1);

  *copy = (TsRecipe){ .names = g_strdupv (recipe->names),
                      .n_required = recipe->n_required,
                      .split = recipe->split,
                      .file = g_strdup (recipe->file),
                      .script = g_strdup (recipe->script),
                      .settings = recipe->settings,
                      .steps = recipe->steps };
  for (int part = 0; part < TS_MOST_DATA_PARTS; part++)
    ts_pick_set (&copy->picks[part], recipe->picks[part]);
  ts_recipe_set_weights (copy, recipe->weights, recipe->weights_run);
  return copy;
}

void
ts_recipe_free (TsRecipe *recipe)
{
  for (int part = 0; part < TS_MOST_DATA_PARTS; part++)
    ts_pick_set (&recipe->picks[part], (TsPick){ 0 });
  g_strfreev (recipe->names);
  g_free (recipe->file);
  g_free (recipe->script);
  ts_recipe_set_weights (recipe, NULL, NULL);
  g_free (recipe);
}

static bool
load_from_run (const TsPick *pick, TsProject *project, TsDataInput *input,
               GCancellable *cancellable, GError **error)
{
  if (!ts_project_load_run_data (project, pick->run, NULL, cancellable, error))
    return false;

  g_autoptr (TsDataset) data = ts_run_dup_dataset (pick->run);
  input->tensor = ts_tensor_ref (ts_dataset_get_part (data, pick->part)->tensor);
  input->source = g_strdup (ts_dataset_get_part (data, pick->part)->source);
  return true;
}

static bool
load_from_entry (const TsPick *pick, TsDataChoice *choice, GArray *word_column,
                 GCancellable *cancellable, GError **error)
{
  TsFile *file = ts_entry_get_file (pick->entry);

  choice->columns = pick->columns;

  /* Words have their codes in the matrix. */
  if (ts_entry_is_column (pick->entry)
      && ts_entry_get_member (pick->entry)->dtype == TS_DTYPE_AUTO) {
    int64_t column = ts_file_get_column_number (file, ts_entry_get_member (pick->entry));

    choice->columns = g_array_append_val (word_column, column);
    choice->array =
        ts_file_read (file, ts_file_get_member (file, 0), TS_MONITOR (cancellable), error);
    return choice->array != NULL;
  }
  if (file)
    choice->input.source = g_strjoin (":", ts_file_get_path (file),
                                      ts_file_stands_for (file, ts_entry_get_member (pick->entry))
                                          ? NULL
                                          : ts_entry_get_name (pick->entry),
                                      NULL);
  if (ts_entry_get_kind (pick->entry) == TS_ENTRY_VARIABLE)
    choice->input.tensor = ts_entry_read_tensor (pick->entry, cancellable, error);
  else
    choice->array = ts_entry_read_array (pick->entry, TS_MONITOR (cancellable), error);
  return choice->input.tensor || choice->array;
}

/* The picks by the parts of the data, which leaves out an input that keeps its default. Returns
 * whether the inputs need their names. */
static bool
arrange (const TsRecipe *recipe, const TsPick **picks, const char **names)
{
  int count = 0;

  picks[TS_DATA_Y] = &recipe->picks[TS_DATA_Y];
  picks[TS_DATA_TEST_Y] = &recipe->picks[TS_DATA_TEST_Y];
  for (int input = 0; input < ts_recipe_count_inputs (recipe); input++)
    if (input == 0 || ts_pick_is_set (&recipe->picks[ts_data_part_for_input (input, false)])) {
      for (int test = 0; test < 2; test++)
        picks[ts_data_part_for_input (count, test)] =
            &recipe->picks[ts_data_part_for_input (input, test)];
      names[count++] = recipe->names ? recipe->names[input] : NULL;
    }
  return count > 1;
}

static TsDataset *
load_parts (const TsRecipe *recipe, TsDataPart end, TsProject *project, GCancellable *cancellable,
            GError **error)
{
  TsDataChoice choices[TS_MOST_DATA_PARTS] = { 0 };
  GArray *word_columns[TS_MOST_DATA_PARTS] = { 0 };
  const TsPick *picks[TS_MOST_DATA_PARTS] = { 0 };
  const char *names[TS_MOST_INPUTS + 1] = { 0 };
  bool has_names = arrange (recipe, picks, names) && end > TS_N_DATA_PARTS, loaded = true;

  for (TsDataPart part = 0; part < end && picks[part] && loaded; part++) {
    const TsPick *pick = picks[part];

    word_columns[part] = g_array_new (FALSE, FALSE, sizeof (int64_t));
    choices[part].input.label = ts_pick_dup_label (pick);
    if (pick->entry)
      loaded = load_from_entry (pick, &choices[part], word_columns[part], cancellable, error);
    else if (pick->run)
      loaded = load_from_run (pick, project, &choices[part].input, cancellable, error);
  }

  TsDataset *data = loaded ? ts_dataset_new_from_named_tables (choices, has_names ? names : NULL,
                                                               recipe->split, cancellable, error)
                           : NULL;
  for (TsDataPart part = 0; part < end; part++) {
    g_clear_pointer (&choices[part].input.tensor, ts_tensor_unref);
    g_clear_pointer (&choices[part].array, ts_array_unref);
    g_clear_pointer (&word_columns[part], g_array_unref);
    g_free ((char *) choices[part].input.label);
    g_free ((char *) choices[part].input.source);
  }
  return data;
}

TsDataset *
ts_recipe_load_data (const TsRecipe *recipe, TsProject *project, GCancellable *cancellable,
                     GError **error)
{
  return load_parts (recipe, TS_MOST_DATA_PARTS, project, cancellable, error);
}

TsTensorMap *
ts_recipe_load_weights (const TsRecipe *recipe, GCancellable *cancellable, GError **error)
{
  if (recipe->weights)
    return ts_tensor_map_load (recipe->weights, cancellable, error);
  return recipe->weights_run ? ts_run_dup_starting_weights (recipe->weights_run, cancellable, error)
                             : ts_tensor_map_new ();
}

char *
ts_recipe_write_preset (const TsRecipe *recipe, TsPreset preset, TsProject *project,
                        GCancellable *cancellable, GError **error)
{
  g_autoptr (TsDataset) data = load_parts (recipe, TS_DATA_TEST_X, project, cancellable, error);

  if (!data)
    return NULL;

  /* A class that only the test table has needs an output too. That may be only half chosen yet. */
  g_autoptr (TsDataset) with_test =
      ts_dataset_get_classes (data) && ts_pick_is_set (&recipe->picks[TS_DATA_TEST_Y])
          ? ts_recipe_load_data (recipe, project, cancellable, NULL)
          : NULL;
  g_cancellable_push_current (cancellable);
  char *script = ts_preset_write (preset, ts_dataset_get_part (data, TS_DATA_X)->tensor,
                                  ts_dataset_get_part (data, TS_DATA_Y)->tensor,
                                  ts_dataset_get_classes (with_test ?: data), error);
  g_cancellable_pop_current (cancellable);
  return script;
}
