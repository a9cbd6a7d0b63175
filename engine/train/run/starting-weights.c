/* Starting weights: giving them to a model, and finding those that a run began from. */
#include "core/scope-private.h"
#include "ops/ops.h"
#include "train/data/dataset-private.h"
#include "train/model/model.h"
#include "train/model/optimizer.h"
#include "train/run/run-private.h"
#include "train/run/trainer.h"

#include <math.h>

#define MOST_LISTED 12

/* Normal random numbers round differently from one device or machine to the next. */
#define ROUNDING 1e-3

static void
copy_in (TsScope *s, TsTensor *target, TsTensor *source)
{
  TsScopeFlags flags = ts_scope_get_flags (s);
  guint mark = ts_scope_mark (s);

  /* Converting first keeps float64 files from counting as work that a GPU cannot do. */
  ts_scope_set_flags (s, flags | TS_SCOPE_NO_GRAD);
  ts_copy_ (s, target, ts_to_dtype (s, source, target->dtype));
  ts_scope_set_flags (s, flags);
  ts_scope_release (s, mark);
}

static void
append_names (GString *text, const char *heading, GPtrArray *names)
{
  for (guint i = 0; i < MIN (names->len, MOST_LISTED); i++) {
    g_string_append (text, i ? ", " : text->len ? "; " : "");
    g_string_append_printf (text, "%s%s", i ? "" : heading, (char *) names->pdata[i]);
  }
  if (names->len > MOST_LISTED)
    g_string_append_printf (text, " and %u more", names->len - MOST_LISTED);
}

/* How many of the model's parameters each prefix leads to, with the prefixes in the file's order.
 */
static GHashTable *
count_by_prefix (TsModel *model, const TsTensorMap *weights, GPtrArray *prefixes)
{
  GHashTable *counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (const char *const *name = ts_tensor_map_get_names (weights); *name; name++)
    for (const char *rest = *name; *rest; rest++) {
      if ((rest > *name && rest[-1] != '.')
          || !ts_tensor_map_lookup (model->first_parameters, rest))
        continue;

      char *prefix = g_strndup (*name, rest - *name);
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, prefix));
      if (count == 0)
        g_ptr_array_add (prefixes, prefix);
      g_hash_table_insert (counts, prefix, GUINT_TO_POINTER (count + 1));
    }
  return counts;
}

TsTensorMap *
ts_model_choose_weights (TsModel *model, const TsTensorMap *weights, bool lenient)
{
  g_autoptr (GPtrArray) prefixes = g_ptr_array_new ();
  g_autoptr (GHashTable) counts = count_by_prefix (model, weights, prefixes);
  guint most = ts_tensor_map_get_size (model->first_parameters) / 2;
  const char *best = NULL, *rival = NULL;

  for (guint i = 0; i < prefixes->len && !g_hash_table_contains (counts, ""); i++) {
    guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, prefixes->pdata[i]));

    if (count > most) {
      most = count;
      best = prefixes->pdata[i];
      rival = NULL;
    } else if (count == most && best) {
      rival = prefixes->pdata[i];
    }
  }
  if (rival && !lenient)
    ts_fail (model->s,
             "the starting weights fit in both '%.*s' and '%.*s'; name one, as in FILE:GROUP",
             (int) strlen (best) - 1, best, (int) strlen (rival) - 1, rival);
  else if (best)
    ts_scope_notice (model->s, "The starting weights are those in '%.*s'.", (int) strlen (best) - 1,
                     best);

  g_autoptr (TsTensorMap) chosen = ts_tensor_map_dup_group (weights, best ? best : "");
  for (const char *const *name = ts_tensor_map_get_names (weights); *name; name++)
    if (g_str_has_prefix (*name, TS_CONSTANTS))
      ts_tensor_map_add (chosen, *name, ts_tensor_map_lookup (weights, *name));
  return ts_model_dup_untied (model, chosen);
}

static const char *
get_weights_file (TsModel *model)
{
  g_autoptr (TsTensorMap) declared = ts_model_dup_state_dict (model);
  const TsValue *name = ts_script_get_global (model->script, TS_STARTING_WEIGHTS);

  return declared && name && name->kind == TS_VALUE_STRING ? name->string : NULL;
}

void
ts_model_check_self_made (TsModel *model)
{
  if (get_weights_file (model))
    ts_model_report (model, true, NULL,
                     "its tensors have no values yet: choose %s as the starting weights",
                     get_weights_file (model));
}

static void
fail_lacking (TsScope *s, GPtrArray *lacking, GPtrArray *unused)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "the starting weights have no '%s'",
                   (char *) g_ptr_array_steal_index (lacking, 0));
  append_names (text, "also missing: ", lacking);
  append_names (text, "not in the model: ", unused);
  ts_fail (s, "%s", text->str);
}

void
ts_model_load_weights (TsModel *model, const TsTensorMap *weights, bool lenient)
{
  TsScope *s = model->s;
  g_autoptr (TsTensorMap) tensors = ts_model_dup_tensors (model);
  g_autoptr (GPtrArray) missing = g_ptr_array_new ();
  g_autoptr (GPtrArray) reshaped = g_ptr_array_new ();
  g_autoptr (GPtrArray) unused = g_ptr_array_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (TsTensorMap) declared = ts_model_dup_state_dict (model) ?: ts_tensor_map_new ();
  g_autoptr (GPtrArray) lacking = g_ptr_array_new ();

  for (const char *const *name = ts_tensor_map_get_names (tensors); *name; name++) {
    TsTensor *target = ts_tensor_map_lookup (tensors, *name);
    TsTensor *source = ts_tensor_map_lookup (weights, *name);
    bool is_parameter = ts_tensor_map_lookup (model->parameters, *name);

    if (source && ts_ints_equal (ts_tensor_get_shape (target), ts_tensor_get_shape (source))) {
      copy_in (s, target, source);
      model->began_from_weights = true;
    } else if (source && is_parameter && !lenient) {
      ts_fail (s, "the starting weights have '%s' with the shape %s, but the model's is %s", *name,
               TS_SHOW (source), TS_SHOW (target));
    } else if (!source && !lenient && ts_tensor_map_lookup (model->first_parameters, *name)) {
      g_ptr_array_add (lacking, (char *) *name);
    } else if (get_weights_file (model) && g_str_has_prefix (*name, TS_CONSTANTS)) {
      ts_fail (s, "the starting weights have no '%s' that fits; it is in %s", *name,
               get_weights_file (model));
    } else if (source || is_parameter || ts_tensor_map_lookup (declared, *name)) {
      g_ptr_array_add (source ? reshaped : missing, (char *) *name);
    }
  }
  for (const char *const *name = ts_tensor_map_get_names (weights); *name; name++)
    if (!ts_tensor_map_lookup (tensors, *name) && !ts_is_moment_name (model->parameters, *name))
      g_ptr_array_add (unused, (char *) *name);
  if (lacking->len > 0)
    fail_lacking (s, lacking, unused);

  append_names (text, "new, so as the script makes them: ", missing);
  append_names (text, "of another shape, so as the script makes them: ", reshaped);
  append_names (text, "not in the model, so not used: ", unused);
  if (text->len > 0 && !ts_scope_failed (s))
    ts_scope_notice (s, "The starting weights do not all match. %c%s",
                     g_ascii_toupper (text->str[0]), text->str + 1);
}

static bool
differ (TsScope *s, TsTensor *a, TsTensor *b)
{
  if (!a || !ts_ints_equal (ts_tensor_get_shape (a), ts_tensor_get_shape (b)))
    return true;

  guint mark = ts_scope_mark (s);
  a = ts_to_dtype (s, a, TS_FLOAT64);
  b = ts_to_dtype (s, b, TS_FLOAT64);

  TsTensor *size = ts_mean (s, ts_abs (s, a), TS_NO_INTS, false);
  TsTensor *gap = ts_abs (s, ts_sub (s, a, b));
  double mean = ts_item (s, size);
  TsTensor *is_far = ts_gt (s, gap, ts_scalar (s, isfinite (mean) ? ROUNDING * mean : 0));
  bool differs = ts_item (s, ts_sum (s, is_far, TS_NO_INTS, false)) > 0;
  ts_scope_release (s, mark);
  return differs;
}

static void
ignore (TsMessageKind kind, const char *text, gpointer data)
{
}

/* A run that names no parameters does not say how it began either, so its own top level tells. */
static TsTensorMap *
find_starting_weights (TsModel *model, TsCheckpoint *first, GError **error)
{
  g_autoptr (TsTensorMap) state = ts_checkpoint_dup_tensors (first, error);
  g_autoptr (TsTensorMap) made = ts_model_dup_tensors (model);
  g_autoptr (TsTensorMap) own = state ? ts_tensor_map_dup_to_host (made, error) : NULL;
  g_autoptr (TsTensorMap) weights = ts_tensor_map_new ();

  if (!own)
    return NULL;
  ts_scope_set_flags (model->s, TS_SCOPE_NO_GRAD);
  ts_model_restore_state (model, state, first->variables, 1);

  g_autoptr (TsTensorMap) tensors = ts_model_dup_tensors (model);
  bool is_given = model->began_from_weights;
  for (const char *const *name = ts_tensor_map_get_names (tensors); *name; name++) {
    TsTensor *tensor = ts_tensor_map_lookup (tensors, *name);
    bool differs = differ (model->s, ts_tensor_map_lookup (own, *name), tensor);

    is_given |= differs && !model->finds_parameters;
    if (differs || get_weights_file (model) || ts_tensor_map_lookup (model->parameters, *name))
      ts_tensor_map_add (weights, *name, tensor);
  }
  if (!ts_scope_check (model->s, error))
    return NULL;
  return is_given ? ts_tensor_map_dup_to_host (weights, error) : ts_tensor_map_new ();
}

TsTensorMap *
ts_run_dup_starting_weights (TsRun *run, GCancellable *cancellable, GError **error)
{
  g_autoptr (TsCheckpoint) first = ts_run_dup_checkpoint_before (run, 1);
  g_autoptr (TsScope) s = ts_scope_new (NULL);

  if (!first || !ts_run_get_script (run) || !ts_state_may_be_given (first->variables))
    return ts_tensor_map_new ();
  ts_scope_set_listener (s, ignore, NULL);
  ts_scope_set_cancellable (s, cancellable);
  ts_scope_set_random (s, (TsRandom){ ts_run_get_settings (run, 1).seed, 0 });

  const char *file, *script = ts_run_get_script_at (run, 1, &file);
  g_autoptr (TsModel) model = ts_model_new (s, file, script);
  return ts_scope_check (s, error) ? find_starting_weights (model, first, error) : NULL;
}

bool
ts_run_has_starting_weights (TsRun *run, GCancellable *cancellable, GError **error)
{
  g_autoptr (TsCheckpoint) first = ts_run_dup_checkpoint_before (run, 1);

  if (first && ts_state_is_given (first->variables))
    return true;

  g_autoptr (TsTensorMap) weights = ts_run_dup_starting_weights (run, cancellable, error);
  return weights && ts_tensor_map_get_size (weights) > 0;
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Of its first checkpoint; empty if it has no starting weights, and NULL if they cannot be read. */
static char *
describe_start (TsRun *run)
{
  g_autoptr (TsCheckpoint) first = ts_run_dup_checkpoint_before (run, 1);

  if (!ts_run_has_starting_weights (run, NULL, NULL))
    return g_strdup ("");

  g_autoptr (TsTensorMap) state = ts_checkpoint_dup_tensors (first, NULL);
  g_autoptr (TsTensorMap) tensors = state ? ts_tensor_map_dup_to_host (state, NULL) : NULL;
  if (!tensors)
    return NULL;

  g_auto (GStrv) names = g_strdupv ((GStrv) ts_tensor_map_get_names (tensors));
  GString *text = g_string_new (NULL);
  qsort (names, g_strv_length (names), sizeof *names, compare_names);
  for (char **name = names; *name; name++) {
    g_autofree char *fingerprint =
        ts_tensor_dup_fingerprint (ts_tensor_map_lookup (tensors, *name), NULL, NULL);

    g_string_append_printf (text, "%s %s\n", *name, fingerprint ?: "");
  }
  return g_string_free (text, FALSE);
}

bool
ts_runs_start_alike (TsRun *a, TsRun *b)
{
  g_autofree char *first = describe_start (a), *second = describe_start (b);

  return first && g_strcmp0 (first, second) == 0;
}
