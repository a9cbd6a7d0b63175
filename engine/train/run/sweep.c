#include "train/run/sweep.h"

#include "core/error.h"

static void
clear_point (gpointer point)
{
  g_free (((TsSweepPoint *) point)->suffix);
}

static GArray *
new_points (void)
{
  GArray *points = g_array_new (FALSE, FALSE, sizeof (TsSweepPoint));

  g_array_set_clear_func (points, clear_point);
  return points;
}

/* A range that is too long is cut just past the limit. */
static GPtrArray *
list_values (const char *text)
{
  GPtrArray *values = g_ptr_array_new_with_free_func (g_free);
  g_auto (GStrv) items = g_strsplit (text, ",", -1);

  for (char **item = items; *item; item++) {
    g_auto (GStrv) ends = g_strsplit (g_strstrip (*item), "..", 2);
    gint64 first, last;

    if (g_strv_length (ends) == 2
        && g_ascii_string_to_signed (ends[0], 10, 0, G_MAXINT64 - 1, &first, NULL)
        && g_ascii_string_to_signed (ends[1], 10, first, G_MAXINT64 - 1, &last, NULL))
      for (; first <= last && values->len <= TS_MOST_SWEPT_RUNS; first++)
        g_ptr_array_add (values, g_strdup_printf ("%" G_GINT64_FORMAT, first));
    else if (**item)
      g_ptr_array_add (values, g_strdup (*item));
  }
  return values;
}

static bool
check_values (const char *key, const GPtrArray *values, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  TsSettings settings = ts_settings_default ();

  for (guint i = 0; i < values->len; i++) {
    if (!ts_settings_set_text (&settings, key, values->pdata[i], error))
      return false;
    if (!g_hash_table_add (seen, ts_settings_dup_text (&settings, key))) {
      g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "%s has the value %s twice", key,
                   (char *) values->pdata[i]);
      return false;
    }
  }
  return true;
}

static GArray *
multiply (const GArray *points, const char *key, const GPtrArray *values)
{
  GArray *product = new_points ();

  for (guint i = 0; i < points->len * values->len; i++) {
    TsSweepPoint point = g_array_index (points, TsSweepPoint, i / values->len);
    const char *value = values->pdata[i % values->len];

    point.suffix = g_strconcat (point.suffix, *point.suffix ? " " : "", key, "=", value, NULL);
    ts_settings_set_text (&point.settings, key, value, NULL);
    g_array_append_val (product, point);
  }
  return product;
}

GArray *
ts_sweep_expand (const TsSettings *settings, const char *const *axes, GError **error)
{
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) points = new_points ();

  g_array_append_vals (points, &(TsSweepPoint){ g_strdup (""), *settings }, 1);
  for (; *axes; axes++) {
    g_auto (GStrv) sides = g_strsplit (*axes, "=", 2);
    g_autoptr (GPtrArray) values = list_values (sides[0] && sides[1] ? sides[1] : "");
    const char *key = sides[0] ? g_strdelimit (g_strstrip (sides[0]), "_", '-') : "";

    if (values->len == 0)
      g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                   "'%s' is not a setting with values, such as seed=0,1,2", *axes);
    else if (!g_hash_table_add (keys, g_strdup (key)))
      g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "%s is swept twice", key);
    else if (values->len > TS_MOST_SWEPT_RUNS / points->len)
      g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "a sweep has at most %d runs",
                   TS_MOST_SWEPT_RUNS);
    else if (check_values (key, values, error)) {
      g_autoptr (GArray) before = points;

      points = multiply (before, key, values);
      continue;
    }
    return NULL;
  }
  return g_steal_pointer (&points);
}
