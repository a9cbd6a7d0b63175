/* A column of words as codes: in the words' order, or in that of time if they are dates. */
#include "formats/text/csv.h"
#include "formats/text/times.h"

#include <math.h>

#define MAX_CLASSES 1000

typedef struct {
  const char *word;
  double time;
  guint code;
} Label;

static char *
dup_word (TsCsvCell cell)
{
  g_autofree char *word = ts_csv_dup_text (cell);

  /* One word can be spelled with composed or with separate accents. */
  if (!g_str_is_ascii (word) && g_utf8_validate (word, -1, NULL))
    return g_utf8_normalize (word, -1, G_NORMALIZE_NFC);
  return g_steal_pointer (&word);
}

double
ts_csv_encode_word (TsCsvWords *words, TsCsvCell cell)
{
  g_autofree char *word = dup_word (cell);

  if (words->codes == NULL) {
    words->codes = g_hash_table_new (g_str_hash, g_str_equal);
    words->list = g_ptr_array_new_with_free_func (g_free);
  }

  guint code = GPOINTER_TO_UINT (g_hash_table_lookup (words->codes, word));
  if (code == 0) {
    code = words->list->len + 1;
    g_hash_table_insert (words->codes, word, GUINT_TO_POINTER (code));
    g_ptr_array_add (words->list, g_steal_pointer (&word));
  }
  return code - 1;
}

bool
ts_csv_has_word (const TsCsvWords *words, const char *word)
{
  return words->codes != NULL && g_hash_table_contains (words->codes, word);
}

void
ts_csv_words_clear (TsCsvWords *words)
{
  g_clear_pointer (&words->codes, g_hash_table_unref);
  g_clear_pointer (&words->list, g_ptr_array_unref);
  g_clear_pointer (&words->times, g_free);
}

/* "Setosa" beside "setosa." is more likely a slip than a class, but that is the user's to say. */
static void
warn_of_twins (TsFile *file, const GPtrArray *labels)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; labels->len <= MAX_CLASSES && i < labels->len; i++) {
    g_autofree char *plain = g_utf8_normalize (labels->pdata[i], -1, G_NORMALIZE_NFKC);
    g_autofree char *key = g_strchomp (g_strdelimit (g_utf8_casefold (plain, -1), ".", ' '));
    const char *twin = g_hash_table_lookup (seen, key);

    if (twin != NULL) {
      ts_file_warn (file, "“%s” and “%s” get different codes", twin,
                    (const char *) labels->pdata[i]);
      return;
    }
    g_hash_table_insert (seen, g_steal_pointer (&key), labels->pdata[i]);
  }
}

static int
compare_labels (const void *first, const void *second)
{
  const Label *a = first, *b = second;

  if (a->time != b->time)
    return a->time < b->time ? -1 : 1;
  return strcmp (a->word, b->word);
}

/* Sets the labels' times, if they are such. */
static bool
date_labels (TsFile *file, const TsCsvLayout *layout, guint column, Label *labels, guint count)
{
  static const char *const orders[] = {
    [TS_TIMES_MONTH_FIRST] = "month", [TS_TIMES_DAY_FIRST] = "day", [TS_TIMES_YEAR_FIRST] = "year"
  };
  g_autofree const char **words = g_new (const char *, count);
  g_autofree double *keys = g_new (double, count);

  for (guint i = 0; i < count; i++)
    words[i] = labels[i].word;

  /* Where spreadsheets write semicolons, the day comes first. */
  TsTimes times = ts_read_times (words, count, layout->data.delimiter == ';', keys);
  if (times == TS_TIMES_NONE)
    return false;

  g_autofree char *name = ts_csv_name_column (layout, column);
  if (times == TS_TIMES_MIXED) {
    ts_file_warn (file,
                  "the dates of %s have now the day first and now the month, so their codes are "
                  "not in time order",
                  name);
    return false;
  }
  if (times != TS_TIMES_SURE && count > 1)
    ts_file_warn (file,
                  "day and month are ambiguous in %s, and are read with the %s first; dates such "
                  "as 2024-01-31 leave no doubt",
                  name, orders[times]);
  for (guint i = 0; i < count; i++)
    labels[i].time = isnan (keys[i]) ? INFINITY : keys[i];
  return true;
}

GPtrArray *
ts_csv_sort_words (TsFile *file, const TsCsvLayout *layout, guint column, TsCsvWords *words,
                   double *values, int64_t n_rows)
{
  g_autofree Label *labels = g_new (Label, words->list->len);
  g_autofree double *new_codes = g_new0 (double, words->list->len);
  GPtrArray *sorted = g_ptr_array_new_with_free_func (g_free);
  guint count = 0;

  /* A word of a row that was left out gets no code. */
  for (int64_t row = 0; row < n_rows; row++) {
    double code = values[row * layout->width + column];

    if (!isnan (code) && new_codes[(guint) code] == 0) {
      new_codes[(guint) code] = NAN;
      labels[count++] = (Label){ words->list->pdata[(guint) code], 0, (guint) code };
    }
  }
  if (count == 0)
    return sorted;

  bool are_times = date_labels (file, layout, column, labels, count);
  qsort (labels, count, sizeof *labels, compare_labels);
  words->times = are_times ? g_new (double, count) : NULL;
  for (guint i = 0; i < count; i++) {
    if (are_times && isinf (labels[i].time) && ts_csv_is_gap_among_numbers (labels[i].word))
      continue;
    if (are_times)
      words->times[sorted->len] = labels[i].time;
    new_codes[labels[i].code] = sorted->len;
    g_ptr_array_add (sorted, g_utf8_make_valid (labels[i].word, -1));
  }
  for (int64_t row = 0; row < n_rows; row++) {
    double *value = &values[row * layout->width + column];

    if (!isnan (*value))
      *value = new_codes[(guint) *value];
  }
  warn_of_twins (file, sorted);
  return sorted;
}
