/* A run's settings and results by name, to sort and to filter by. */
#include "train/run/compare.h"
#include "train/run/run-private.h"

#include <math.h>

static double
read_number (const char *text)
{
  char *end;
  double number = g_ascii_strtod (text, &end);

  return *text && !*end ? number : NAN;
}

static char *
dup_setting (TsRun *run, const char *key, double *number)
{
  g_autoptr (GArray) changes = ts_run_dup_changes (run);
  GString *text = g_string_new (NULL);
  g_autofree char *previous = NULL;

  for (guint i = 0; i < changes->len; i++) {
    char *value =
        ts_settings_dup_text (&g_array_index (changes, TsSettingsChange, i).settings, key);

    if (g_strcmp0 (value, previous) != 0)
      g_string_append_printf (text, "%s%s", previous ? " → " : "", value);
    g_free (previous);
    previous = value;
    *number = read_number (value);
  }
  return g_string_free (text, FALSE);
}

static char *
dup_number (double value, double *number)
{
  GString *text = g_string_new (NULL);

  *number = value;
  ts_dtype_append_element (text, TS_FLOAT64, &value);
  return g_string_free (text, FALSE);
}

static const char *
get_status (TsRun *run)
{
  g_autofree char *failure = ts_run_dup_failure (run);

  return !run->script                                       ? "imported"
         : failure                                          ? "failed"
         : ts_run_is_queued (run)                           ? "queued"
         : ts_run_get_n_steps (run) < ts_run_get_goal (run) ? "paused"
                                                            : "done";
}

/* What only a run of our own has. */
static char *
dup_recipe_fact (TsRun *run, const char *key, double *number)
{
  g_autofree char *flag = g_strdelimit (g_strdup (key), "_", '-');

  for (guint i = 0; ts_settings_get_info (i); i++)
    if (g_str_equal (flag, ts_settings_get_info (i)->key))
      return dup_setting (run, flag, number);
  if (g_str_equal (key, "model"))
    return g_strdup (run->file);
  if (g_str_equal (key, "x") || g_str_equal (key, "y"))
    return g_strdup (run->parts[*key == 'x' ? TS_DATA_X : TS_DATA_Y].label);
  if (g_str_equal (key, "split"))
    return dup_number (run->split, number);
  if (g_str_equal (key, "origin") && run->parent)
    return g_strdup_printf ("%s at %" G_GINT64_FORMAT, run->parent, run->branch_step);
  return NULL;
}

char *
ts_run_dup_fact (TsRun *run, const char *key, double *number)
{
  *number = NAN;
  if (g_str_equal (key, "name"))
    return ts_run_dup_name (run);
  if (g_str_equal (key, "status"))
    return g_strdup (get_status (run));
  if (g_str_equal (key, "steps")) {
    *number = (double) ts_run_get_n_steps (run);
    return g_strdup_printf ("%" G_GINT64_FORMAT, ts_run_get_n_steps (run));
  }

  char *text = run->script ? dup_recipe_fact (run, key, number) : NULL;
  const char *series = text ? NULL : ts_run_find_metric (run, key);
  return series && ts_run_find_value (run, series, G_MAXINT64, NULL, number)
             ? dup_number (*number, number)
             : text;
}

int
ts_run_compare_by (TsRun *a, TsRun *b, const char *key, bool descending)
{
  double x, y;
  g_autofree char *first = ts_run_dup_fact (a, key, &x);
  g_autofree char *second = ts_run_dup_fact (b, key, &y);

  if (!first || !second)
    return !first - !second;
  if (isnan (x) != isnan (y))
    return isnan (x) ? 1 : -1;
  return (descending ? -1 : 1)
         * (isnan (x) ? CLAMP (strverscmp (first, second), -1, 1) : (x > y) - (x < y));
}

static bool
contains (const char *text, const char *part)
{
  g_autofree char *whole = g_utf8_casefold (text, -1);
  g_autofree char *wanted = g_utf8_casefold (part, -1);

  return strstr (whole, wanted) != NULL;
}

static bool
passes (TsRun *run, const char *word)
{
  size_t key_length = strcspn (word, "<>=!"), sign_length = strspn (word + key_length, "<>=!");
  g_autofree char *key = g_strndup (word, key_length);
  g_autofree char *sign = g_strndup (word + key_length, sign_length);
  const char *wanted = word + key_length + sign_length;
  double number = NAN, bound = read_number (wanted);
  g_autofree char *fact = *sign && *wanted ? ts_run_dup_fact (run, key, &number) : NULL;

  if (!fact) {
    g_autofree char *name = ts_run_dup_name (run);

    return contains (name, word) || g_str_equal (get_status (run), word);
  }

  bool is_equal = isnan (bound) ? g_ascii_strcasecmp (fact, wanted) == 0 : number == bound;
  if (*sign == '!')
    return !is_equal;
  return (strchr (sign, '=') && is_equal) || (*sign == '<' && number < bound)
         || (*sign == '>' && number > bound);
}

bool
ts_run_matches (TsRun *run, const char *filter)
{
  g_autoptr (GString) tight = g_string_new (NULL);

  /* "lr < 0.1" is one word. */
  for (const char *c = filter; *c; c++)
    if (*c != ' '
        || !((tight->len && strchr ("<>=", tight->str[tight->len - 1]))
             || strchr ("<>=!", c[strspn (c, " ")])))
      g_string_append_c (tight, *c);

  g_auto (GStrv) words = g_strsplit (tight->str, " ", -1);
  for (char **word = words; *word; word++)
    if (**word && !passes (run, *word))
      return false;
  return true;
}
