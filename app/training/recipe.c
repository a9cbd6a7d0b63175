#include "training/recipe.h"

#include <glib/gi18n.h>

void
ts_pick_set (TsPick *pick, TsPick from)
{
  TsPick old = *pick;

  *pick = (TsPick){ from.entry ? g_object_ref (from.entry) : NULL,
                    from.columns ? g_array_ref (from.columns) : NULL,
                    from.run ? ts_run_ref (from.run) : NULL, from.part };
  g_clear_object (&old.entry);
  g_clear_pointer (&old.columns, g_array_unref);
  g_clear_pointer (&old.run, ts_run_unref);
}

bool
ts_pick_is_set (const TsPick *pick)
{
  return pick->entry || pick->run;
}

char *
ts_pick_dup_label (const TsPick *pick)
{
  if (!pick->entry)
    return pick->run ? g_strdup (ts_run_get_data_label (pick->run, pick->part)) : NULL;

  const char *title = ts_entry_get_title (pick->entry);
  if (!pick->columns)
    return g_strdup (title);
  if (pick->columns->len == 1)
    return g_strdup_printf (_ ("%s, column %d"), title,
                            (int) g_array_index (pick->columns, int64_t, 0));
  return g_strdup_printf (ngettext ("%s, %u column", "%s, %u columns", pick->columns->len), title,
                          pick->columns->len);
}

bool
ts_entry_is_table (TsEntry *entry)
{
  TsInts shape = ts_entry_get_shape (entry);

  return shape.n == 2 && shape.v[1] >= 2 && shape.v[1] <= TS_MOST_TABLE_COLUMNS;
}

/* A CSV is parsed when it is opened, so this reads no file. */
static TsArray *
dup_table_at_hand (TsEntry *entry)
{
  TsFile *file = ts_entry_get_file (entry);

  return file && g_str_equal (ts_file_get_format_name (file), "CSV")
             ? ts_entry_read_array (entry, NULL, NULL)
             : NULL;
}

int64_t
ts_entry_count_index_columns (TsEntry *entry)
{
  g_autoptr (TsArray) table = dup_table_at_hand (entry);

  return table ? ts_table_count_index_columns (table) : 0;
}

static int
compare_columns (gconstpointer a, gconstpointer b)
{
  return (int) (*(const int64_t *) a - *(const int64_t *) b);
}

GArray *
ts_pick_dup_like_columns (const TsPick *pick, TsEntry *other)
{
  g_autoptr (TsArray) table = dup_table_at_hand (pick->entry);
  g_autoptr (TsArray) other_table = dup_table_at_hand (other);
  GArray *named = ts_table_find_columns (table, pick->columns, other_table);

  if (named)
    g_array_sort (named, compare_columns);
  else if (ts_entry_get_shape (other).v[1] == ts_entry_get_shape (pick->entry).v[1])
    return g_array_ref (pick->columns);
  return named;
}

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
load_from_entry (const TsPick *pick, TsDataChoice *choice, GCancellable *cancellable,
                 GError **error)
{
  TsFile *file = ts_entry_get_file (pick->entry);

  choice->columns = pick->columns;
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
  const TsPick *picks[TS_MOST_DATA_PARTS] = { 0 };
  const char *names[TS_MOST_INPUTS + 1] = { 0 };
  bool has_names = arrange (recipe, picks, names) && end > TS_N_DATA_PARTS, loaded = true;

  for (TsDataPart part = 0; part < end && picks[part] && loaded; part++) {
    const TsPick *pick = picks[part];

    choices[part].input.label = ts_pick_dup_label (pick);
    if (pick->entry)
      loaded = load_from_entry (pick, &choices[part], cancellable, error);
    else if (pick->run)
      loaded = load_from_run (pick, project, &choices[part].input, cancellable, error);
  }

  TsDataset *data = loaded ? ts_dataset_new_from_named_tables (choices, has_names ? names : NULL,
                                                               recipe->split, cancellable, error)
                           : NULL;
  for (TsDataPart part = 0; part < end; part++) {
    g_clear_pointer (&choices[part].input.tensor, ts_tensor_unref);
    g_clear_pointer (&choices[part].array, ts_array_unref);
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
