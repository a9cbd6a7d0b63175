#include "training/recipe.h"

#include <glib/gi18n.h>

#define MOST_NAMED_CLASSES 1000

void
ts_pick_set (TsPick *pick, TsPick from)
{
  TsPick old = *pick;

  *pick = (TsPick){ from.entry ? g_object_ref (from.entry) : NULL,
                    from.columns ? g_array_ref (from.columns) : NULL,
                    from.run ? ts_run_ref (from.run) : NULL };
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
ts_pick_dup_label (const TsPick *pick, TsDataPart part)
{
  if (!pick->entry)
    return pick->run ? g_strdup (ts_run_get_data_label (pick->run, part)) : NULL;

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

TsRecipe *
ts_recipe_copy (const TsRecipe *recipe)
{
  TsRecipe *copy = g_new (TsRecipe, 1);

  *copy = (TsRecipe){ .split = recipe->split,
                      .file = g_strdup (recipe->file),
                      .script = g_strdup (recipe->script),
                      .weights = g_strdup (recipe->weights),
                      .settings = recipe->settings,
                      .steps = recipe->steps };
  for (int part = 0; part < TS_N_DATA_PARTS; part++)
    ts_pick_set (&copy->picks[part], recipe->picks[part]);
  return copy;
}

void
ts_recipe_free (TsRecipe *recipe)
{
  for (int part = 0; part < TS_N_DATA_PARTS; part++)
    ts_pick_set (&recipe->picks[part], (TsPick){ 0 });
  g_free (recipe->file);
  g_free (recipe->script);
  g_free (recipe->weights);
  g_free (recipe);
}

/* A single column of targets becomes a vector, as losses expect. */
static TsTensor *
cut_columns (TsTensor *table, const GArray *columns, bool as_vector, GError **error)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsTensor) index =
      ts_tensor_new_from_data (TS_INT64, TS_INTS (columns->len), columns->data, error);

  if (!index)
    return NULL;

  TsTensor *cut = ts_index_select (s, table, 1, index);
  if (as_vector && columns->len == 1)
    cut = ts_select (s, cut, 1, 0);
  return ts_scope_check (s, error) ? ts_tensor_ref (cut) : NULL;
}

static bool
load_from_run (const TsPick *pick, TsDataPart part, TsProject *project, TsDataInput *input,
               GCancellable *cancellable, GError **error)
{
  if (!ts_project_load_run_data (project, pick->run, NULL, cancellable, error))
    return false;

  g_autoptr (TsDataset) data = ts_run_dup_dataset (pick->run);
  input->tensor = ts_tensor_ref (ts_dataset_get_part (data, part)->tensor);
  input->source = g_strdup (ts_dataset_get_part (data, part)->source);
  return true;
}

static bool
load_from_entry (const TsPick *pick, bool as_vector, TsDataInput *input, GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (TsTensor) whole = ts_entry_read_tensor (pick->entry, cancellable, error);
  TsFile *file = ts_entry_get_file (pick->entry);

  if (!whole)
    return false;
  input->tensor = pick->columns ? cut_columns (whole, pick->columns, as_vector, error)
                                : g_steal_pointer (&whole);
  if (file && !pick->columns)
    input->source =
        g_strjoin (":", ts_file_get_path (file),
                   ts_file_is_single (file) ? NULL : ts_entry_get_name (pick->entry), NULL);
  return input->tensor != NULL;
}

TsDataset *
ts_recipe_load_data (const TsRecipe *recipe, TsProject *project, GCancellable *cancellable,
                     GError **error)
{
  TsDataInput parts[TS_N_DATA_PARTS] = { 0 };
  bool loaded = true;

  for (TsDataPart part = 0; part < TS_N_DATA_PARTS && loaded; part++) {
    const TsPick *pick = &recipe->picks[part];
    bool is_target = part == TS_DATA_Y || part == TS_DATA_TEST_Y;

    parts[part].label = ts_pick_dup_label (pick, part);
    if (pick->entry)
      loaded = load_from_entry (pick, is_target, &parts[part], cancellable, error);
    else if (pick->run)
      loaded = load_from_run (pick, part, project, &parts[part], cancellable, error);
  }

  TsDataset *data = loaded ? ts_dataset_new (parts, recipe->split, error) : NULL;
  for (TsDataPart part = 0; part < TS_N_DATA_PARTS; part++) {
    g_clear_pointer (&parts[part].tensor, ts_tensor_unref);
    g_free ((char *) parts[part].label);
    g_free ((char *) parts[part].source);
  }
  return data;
}

/* The words of a table's column of labels, by their codes; NULL if it holds numbers. */
static GStrv
read_class_names (const TsPick *pick, int64_t n_classes, GCancellable *cancellable)
{
  if (!pick->entry || !pick->columns || pick->columns->len != 1 || n_classes > MOST_NAMED_CLASSES)
    return NULL;

  g_autoptr (TsArray) table = ts_entry_read_array (pick->entry, TS_MONITOR (cancellable), NULL);
  g_auto (GStrv) names = g_new0 (char *, n_classes + 1);
  int64_t cell[2] = { 0, g_array_index (pick->columns, int64_t, 0) };

  for (; table && table->rank == 2 && cell[0] < table->shape[0]; cell[0]++) {
    const char *word = ts_array_get_label (table, cell);
    double code;

    ts_array_read_line (table, cell, 0, 1, TS_PART_REAL, &code);
    if (word && code >= 0 && code < (double) n_classes && !names[(int) code])
      names[(int) code] = g_strdup (word);
  }

  int n_named = 0;
  for (int i = 0; i < n_classes; i++) {
    n_named += names[i] != NULL;
    names[i] = names[i] ?: g_strdup_printf ("%d", i);
  }
  return n_named ? g_steal_pointer (&names) : NULL;
}

char *
ts_recipe_write_preset (const TsRecipe *recipe, TsPreset preset, TsProject *project,
                        GCancellable *cancellable, GError **error)
{
  g_autoptr (TsDataset) data = ts_recipe_load_data (recipe, project, cancellable, error);

  if (!data)
    return NULL;

  g_auto (GStrv) classes =
      read_class_names (&recipe->picks[TS_DATA_Y], ts_dataset_count_labels (data), cancellable);
  return ts_preset_write (preset, ts_dataset_get_part (data, TS_DATA_X)->tensor,
                          ts_dataset_get_part (data, TS_DATA_Y)->tensor,
                          (const char *const *) classes, error);
}
