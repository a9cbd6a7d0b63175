/* Telling values that are classes, such as words or a few whole numbers, from measures. */
#include "render/scene/work.h"

#include <math.h>

#define BATCH 4096

static int
compare_words (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static int
compare_numbers (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Codes are in the order of the words. An empty word is in no class. */
static bool
encode_text (TsArray *array, TsClasses *classes, const TsMonitor *monitor, GError **error)
{
  int64_t count = ts_array_get_numel (array), index[TS_MAX_RANK];
  g_autoptr (GHashTable) codes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) word = g_string_new (NULL);
  g_autofree int32_t *firsts = count < G_MAXINT32 ? g_try_new (int32_t, count) : NULL;

  if (firsts == NULL)
    return ts_refuse (error, "there is no memory for %" G_GINT64_FORMAT " words", count);
  classes->names = g_ptr_array_new_with_free_func (g_free);
  for (int64_t i = 0; i < count; i++) {
    if (i % BATCH == 0 && !ts_monitor_update (monitor, (double) i / (double) count, error))
      return false;
    for (int64_t axis = array->rank - 1, rest = i; axis >= 0; rest /= array->shape[axis--])
      index[axis] = rest % array->shape[axis];
    ts_array_append_element (array, index, g_string_truncate (word, 0));
    if (word->len > 0 && !g_hash_table_contains (codes, word->str)) {
      g_ptr_array_add (classes->names, g_strdup (word->str));
      g_hash_table_insert (codes, classes->names->pdata[classes->names->len - 1],
                           GUINT_TO_POINTER (classes->names->len));
    }
    firsts[i] = GPOINTER_TO_INT (g_hash_table_lookup (codes, word->str));
  }

  g_autofree int32_t *ranks = g_new (int32_t, classes->names->len + 1);
  ranks[0] = -1;
  g_ptr_array_sort (classes->names, compare_words);
  for (guint i = 0; i < classes->names->len; i++)
    ranks[GPOINTER_TO_INT (g_hash_table_lookup (codes, classes->names->pdata[i]))] = (int32_t) i;
  for (int64_t i = 0; i < count; i++)
    firsts[i] = ranks[firsts[i]];

  g_autoptr (GBytes) bytes = g_bytes_new_take (g_steal_pointer (&firsts), count * sizeof *ranks);
  g_autoptr (TsArray) numbers =
      ts_array_new (bytes, 0, TS_INT32, ts_array_get_shape (array), error);
  classes->array =
      numbers != NULL ? ts_array_new_with_absent (numbers, &(double){ -1 }, 1, error) : NULL;
  return classes->array != NULL && ts_array_check (array, error);
}

static bool
list_numbers (TsClasses *classes, const TsMonitor *monitor, GError **error)
{
  int64_t total = ts_array_get_numel (classes->array);
  double values[BATCH], found[TS_MAX_LISTED_CLASSES];
  int n_found = 0;

  for (int64_t start = 0; start < total; start += BATCH) {
    int64_t count = MIN (total - start, BATCH);

    if (!ts_monitor_update (monitor, (double) start / (double) total, error))
      return false;
    ts_array_read_flat (classes->array, start, count, TS_PART_MAGNITUDE, values);
    for (int64_t i = 0; i < count; i++) {
      int at = 0;

      while (at < n_found && found[at] != values[i])
        at++;
      if (at < n_found || !isfinite (values[i]))
        continue;
      if (n_found == TS_MAX_LISTED_CLASSES || values[i] != floor (values[i]))
        return true;
      found[n_found++] = values[i];
    }
  }

  qsort (found, n_found, sizeof *found, compare_numbers);
  classes->values = g_memdup2 (found, sizeof found);
  classes->names = g_ptr_array_new_with_free_func (g_free);
  for (int i = 0; i < n_found; i++) {
    char text[TS_NUMBER_TEXT_SIZE];

    g_ptr_array_add (classes->names, g_strdup (classes->array->dtype != TS_BOOL
                                                   ? ts_print_number (text, found[i], 17)
                                               : found[i] != 0 ? "true"
                                                               : "false"));
  }
  return true;
}

bool
ts_read_classes (TsArray *array, bool few_numbers, TsClasses *classes, const TsMonitor *monitor,
                 GError **error)
{
  if (array->element != TS_ELEMENT_NUMBER)
    return encode_text (array, classes, monitor, error);

  guint n_words = ts_array_count_words (array, 0);
  classes->array = ts_array_ref (array);
  if (n_words == 0)
    return !few_numbers || list_numbers (classes, monitor, error);
  classes->names = g_ptr_array_new_with_free_func (g_free);
  for (guint code = 0; code < n_words; code++)
    g_ptr_array_add (classes->names, g_strdup (ts_array_get_word (array, 0, code)));
  return true;
}
