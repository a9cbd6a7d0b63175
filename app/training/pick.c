/* Where one part of a recipe's data comes from. */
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
