/* The inputs that a recipe's script asks for, and what to pick for them. */
#include "training/recipe.h"

int
ts_recipe_count_inputs (const TsRecipe *recipe)
{
  return recipe->names ? CLAMP ((int) g_strv_length (recipe->names), 1, TS_MOST_INPUTS) : 1;
}

static int
find_name (char *const *names, const char *name)
{
  for (int i = 0; names && name && names[i] && i < TS_MOST_INPUTS; i++)
    if (g_str_equal (names[i], name))
      return i;
  return -1;
}

/* An input that is only renamed keeps its place. */
static int
find_forerunner (const TsRecipe *recipe, GStrv names, int input)
{
  int found = find_name (recipe->names, names[input]);
  bool is_free = input < ts_recipe_count_inputs (recipe)
                 && (!recipe->names || find_name (names, recipe->names[input]) < 0);

  return found >= 0 ? found : is_free ? input : -1;
}

void
ts_recipe_follow_script (TsRecipe *recipe)
{
  guint n_required;
  g_auto (GStrv) names = ts_script_list_inputs (recipe->script, &n_required);
  TsPick moved[TS_MOST_DATA_PARTS] = { 0 };

  if (!names || !names[0])
    return;
  for (int input = 0; names[input] && input < TS_MOST_INPUTS; input++)
    for (int test = 0, old = find_forerunner (recipe, names, input); test < 2 && old >= 0; test++)
      ts_pick_set (&moved[ts_data_part_for_input (input, test)],
                   recipe->picks[ts_data_part_for_input (old, test)]);
  for (TsDataPart part = 0; part < TS_MOST_DATA_PARTS; part++)
    if (ts_data_part_get_input (part) >= 0) {
      ts_pick_set (&recipe->picks[part], moved[part]);
      ts_pick_set (&moved[part], (TsPick){ 0 });
    }
  g_strfreev (recipe->names);
  recipe->names = g_steal_pointer (&names);
  recipe->n_required = n_required;
}

void
ts_recipe_pick_run (TsRecipe *recipe, TsRun *run)
{
  const char *const *names = ts_run_get_input_names (run);
  g_auto (GStrv) wanted = ts_script_list_inputs (recipe->script, &recipe->n_required);
  bool fits = true;

  for (TsDataPart part = 0; part < TS_MOST_DATA_PARTS; part++)
    ts_pick_set (&recipe->picks[part],
                 (TsPick){ .run = ts_run_get_data_label (run, part) ? run : NULL, .part = part });
  g_strfreev (recipe->names);
  recipe->names = g_strdupv ((GStrv) names);

  /* A forward() that takes **kwargs does not list them all. */
  for (int i = 0; names && names[i]; i++)
    fits &= find_name (wanted, names[i]) >= 0;
  if (fits)
    ts_recipe_follow_script (recipe);
  else
    recipe->n_required = g_strv_length (recipe->names);
}

static TsEntry *
find_named (GListModel *entries, const char *words, bool is_test)
{
  g_autofree char *pattern =
      is_test ? g_strdup_printf ("^((test|val|t10k)[_-]?(%s)|(%s)[_-]?(test|val))$", words, words)
              : g_strdup_printf ("^(train[_-]?)?(%s)([_-]?train)?$", words);
  g_autoptr (GRegex) names = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);

  for (guint i = 0; names && i < g_list_model_get_n_items (entries); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);
    if (ts_entry_get_shape (entry).n > 0 && !ts_entry_is_column (entry)
        && g_regex_match (names, ts_entry_get_name (entry), 0, NULL))
      return entry;
  }
  return NULL;
}

TsEntry *
ts_recipe_guess (const TsRecipe *recipe, TsDataPart part, GListModel *entries)
{
  int input = ts_data_part_get_input (part);
  bool is_test = ts_data_part_is_test (part);
  TsEntry *named = input >= 0 && input < ts_recipe_count_inputs (recipe) && recipe->names
                       ? find_named (entries, recipe->names[input], is_test)
                       : NULL;

  if (named || input > 0)
    return named;
  return find_named (entries, input < 0 ? "y|targets?|labels" : "x|inputs?|images|features|data",
                     is_test);
}
