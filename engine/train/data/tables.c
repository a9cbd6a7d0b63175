#include "train/data/dataset-private.h"

#include "array/array-private.h"
#include "array/derived.h"
#include "formats/text/csv.h"
#include "ops/ops.h"

#include <math.h>

#define INDEX_ROWS_CHECKED 1000
#define MOST_NAMED_CLASSES 1000

#define COLUMN(columns, i) g_array_index (columns, int64_t, i)

/* One part of the data on its way to a tensor. */
typedef struct {
  const TsDataChoice *choice;
  GArray *columns; /* NULL unless it is a matrix */
  TsTensor *tensor;
  GPtrArray *words; /* if it is one column of words: all that have a code, borrowed */
  GStringChunk *strings;
  bool is_matched; /* it was changed to fit another, so its source alone does not give it */
} Part;

static void
clear_part (Part *part)
{
  g_clear_pointer (&part->columns, g_array_unref);
  g_clear_pointer (&part->tensor, ts_tensor_unref);
  g_clear_pointer (&part->words, g_ptr_array_unref);
  g_clear_pointer (&part->strings, g_string_chunk_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Part, clear_part)

static bool
is_table (const TsArray *array)
{
  return array && array->rank == 2 && ts_array_get_column_axis (array) == 1;
}

/* pandas and R give the nameless column such a name when they read the file and save it again. */
static bool
is_nameless (const TsArray *table, int64_t column)
{
  const char *name = ts_array_get_column_name (table, column);

  return !name || g_regex_match_simple ("^(Unnamed: [0-9.]+|\\.\\.\\.1)$", name, 0, 0);
}

int64_t
ts_table_count_index_columns (const TsArray *table)
{
  double values[INDEX_ROWS_CHECKED];

  for (int64_t column = 0; is_table (table) && column < table->shape[1]; column++) {
    int64_t count = MIN (table->shape[0], INDEX_ROWS_CHECKED);

    if (!is_nameless (table, column))
      return column;
    ts_array_read_line (table, (int64_t[]){ 0, column }, 0, count, TS_PART_REAL, values);
    for (int64_t row = 0; row < count; row++)
      if (values[row] != floor (values[row]))
        return 0;
  }
  return 0;
}

static GArray *
list_columns (int64_t first, int64_t end)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (int64_t));

  for (int64_t column = first; column < end; column++)
    g_array_append_val (columns, column);
  return columns;
}

static bool
columns_equal (const GArray *a, const GArray *b)
{
  return a->len == b->len && memcmp (a->data, b->data, a->len * sizeof (int64_t)) == 0;
}

/* For each of `columns`, the one of `offered` with its name, or -1. `spare` gets the rest. */
static GArray *
pair_by_name (const TsArray *table, const GArray *columns, const TsArray *other,
              const GArray *offered, GArray *spare)
{
  g_autoptr (GHashTable) places =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_queue_free);
  g_autofree bool *is_taken = g_new0 (bool, offered->len + 1);
  GArray *found = g_array_new (FALSE, FALSE, sizeof (int64_t));

  for (guint i = 0; i < offered->len; i++) {
    const char *name = ts_array_get_column_name (other, COLUMN (offered, i));

    if (name && !g_hash_table_contains (places, name))
      g_hash_table_insert (places, (char *) name, g_queue_new ());
    if (name)
      g_queue_push_tail (g_hash_table_lookup (places, name), GUINT_TO_POINTER (i + 1));
  }
  for (guint i = 0; i < columns->len; i++) {
    const char *name = ts_array_get_column_name (table, COLUMN (columns, i));
    GQueue *queue = name ? g_hash_table_lookup (places, name) : NULL;
    guint place = queue ? GPOINTER_TO_UINT (g_queue_pop_head (queue)) : 0;
    int64_t column = place ? COLUMN (offered, place - 1) : -1;

    is_taken[place] = true;
    g_array_append_val (found, column);
  }
  for (guint i = 0; spare && i < offered->len; i++)
    if (!is_taken[i + 1])
      g_array_append_val (spare, COLUMN (offered, i));
  return found;
}

GArray *
ts_table_find_columns (const TsArray *table, const GArray *columns, const TsArray *other)
{
  if (!is_table (table) || !is_table (other))
    return NULL;

  g_autoptr (GArray) all = list_columns (0, other->shape[1]);
  g_autoptr (GArray) found = pair_by_name (table, columns, other, all, NULL);
  for (guint i = 0; i < found->len; i++)
    if (COLUMN (found, i) < 0)
      return NULL;
  return g_steal_pointer (&found);
}

G_GNUC_PRINTF (3, 4)
static void
tell (GString *notice, const Part *part, const char *format, ...)
{
  va_list args;

  g_string_append_printf (notice, "%s%s: ", notice->len ? "\n" : "", part->choice->input.label);
  va_start (args, format);
  g_string_append_vprintf (notice, format, args);
  va_end (args);
}

static char *
name_column (const Part *part, guint i)
{
  int64_t column = COLUMN (part->columns, i);
  const char *name = ts_array_get_column_name (part->choice->array, column);

  return name ? g_strdup_printf ("column “%s”", name)
              : g_strdup_printf ("column %" G_GINT64_FORMAT, column);
}

static void
choose_columns (Part *part, GString *notice)
{
  const TsDataChoice *choice = part->choice;
  int64_t n_index = ts_table_count_index_columns (choice->array);

  if (choice->columns)
    part->columns = g_array_copy ((GArray *) choice->columns);
  else if (is_table (choice->array))
    part->columns = list_columns (n_index, choice->array->shape[1]);
  if (n_index > 0 && !choice->columns)
    tell (notice, part,
          "its first column has no name and only tells the rows apart, so it is left out");
  else if (n_index > 0 && part->columns->len > 1 && COLUMN (part->columns, 0) < n_index)
    tell (notice, part, "its first column seems only to tell the rows apart, but it is chosen");
}

static bool
match_columns (Part *test, const Part *training, GString *notice, GError **error)
{
  const TsArray *table = training->choice->array, *other = test->choice->array;
  g_autoptr (GArray) own = g_steal_pointer (&test->columns);
  g_autoptr (GArray) spare = g_array_new (FALSE, FALSE, sizeof (int64_t));
  guint n_spare = 0;

  /* Columns that were chosen only by their place mean those of the same names. */
  if (!test->choice->columns || columns_equal (own, training->columns))
    test->columns = ts_table_find_columns (table, training->columns, other);
  test->columns = test->columns ?: pair_by_name (table, training->columns, other, own, spare);

  for (guint i = 0; i < test->columns->len; i++) {
    if (COLUMN (test->columns, i) >= 0)
      continue;

    g_autofree char *name = name_column (training, i);
    if (own->len != training->columns->len) {
      g_set_error (error, TS_ERROR, TS_ERROR_TRAIN, "%s lacks the %s of %s",
                   test->choice->input.label, name, training->choice->input.label);
      return false;
    }
    COLUMN (test->columns, i) = COLUMN (spare, n_spare++);

    const char *own_name = ts_array_get_column_name (other, COLUMN (test->columns, i));
    if (n_spare == 1 && own->len > 1 && own_name
        && ts_array_get_column_name (table, COLUMN (training->columns, i)))
      tell (notice, test, "its column “%s” is taken for the %s of %s", own_name, name,
            training->choice->input.label);
  }

  g_autoptr (GHashTable) chosen = g_hash_table_new (g_int64_hash, g_int64_equal);
  bool were_chosen = test->choice->columns != NULL;
  for (guint i = 0; i < own->len; i++)
    g_hash_table_add (chosen, &COLUMN (own, i));
  for (guint i = 0; i < test->columns->len; i++)
    were_chosen &= g_hash_table_contains (chosen, &COLUMN (test->columns, i));

  test->is_matched = !columns_equal (own, test->columns);
  if (test->is_matched && !were_chosen)
    tell (notice, test, "its columns are taken by name, as %s has them",
          training->choice->input.label);
  return true;
}

/* Gives the part a tensor of its columns, which is its own to change if it `will_change`. */
static bool
cut (Part *part, bool will_change, GCancellable *cancellable, GError **error)
{
  const TsDataChoice *choice = part->choice;
  const GArray *columns = part->columns;
  g_autoptr (TsTensor) whole =
      choice->input.tensor
          ? ts_tensor_ref (choice->input.tensor)
          : ts_array_to_lazy_tensor (choice->array, TS_MONITOR (cancellable), error);

  if (!whole) {
    g_prefix_error (error, "%s: ", choice->input.label);
    return false;
  }
  if (!columns || (!will_change && !part->is_matched && columns->len == whole->shape[1])) {
    part->tensor = g_steal_pointer (&whole);
    return true;
  }

  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsTensor) index =
      ts_tensor_new_from_data (TS_INT64, TS_INTS (columns->len), columns->data, error);
  TsTensor *taken = index ? ts_index_select (s, whole, 1, index) : NULL;
  if (taken)
    part->tensor = ts_tensor_ref (taken);
  return index && ts_scope_check (s, error);
}

static double *
get_cell (TsTensor *matrix, int64_t row, int64_t column)
{
  return (double *) ts_tensor_get_data (matrix) + row * matrix->strides[0]
         + column * matrix->strides[1];
}

static const GPtrArray *
get_words (const Part *part, guint i)
{
  return is_table (part->choice->array)
             ? ts_array_get_words (part->choice->array, COLUMN (part->columns, i))
             : NULL;
}

static bool
has_numerals (const GPtrArray *words)
{
  double value;

  for (guint i = 0; i < words->len; i++)
    if (ts_csv_classify ((TsCsvCell){ words->pdata[i], strlen (words->pdata[i]) }, &value)
        == TS_CSV_NUMBER)
      return true;
  return false;
}

/* Gives a test column the codes of the `known` words. Returns those and any new ones. */
static GPtrArray *
recode (Part *test, guint i, const GPtrArray *known)
{
  const GPtrArray *own = get_words (test, i);
  g_autoptr (GHashTable) codes = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *words = g_ptr_array_new ();
  char numeral[G_ASCII_DTOSTR_BUF_SIZE];

  for (const GPtrArray *list = known; list; list = list == own ? NULL : own)
    for (guint k = 0; k < list->len; k++)
      if (list == known || !g_hash_table_contains (codes, list->pdata[k])) {
        g_ptr_array_add (words, list->pdata[k]);
        g_hash_table_insert (codes, list->pdata[k], GUINT_TO_POINTER (words->len));
      }

  for (int64_t row = 0; row < test->tensor->shape[0]; row++) {
    double *cell = get_cell (test->tensor, row, i), before = *cell;

    if (isnan (before) || (own && !(before >= 0 && before < own->len)))
      continue;

    /* Of the classes 1, 2 and "other", a test file may have only the numbers. */
    char *word = own ? own->pdata[(guint) before]
                     : g_ascii_formatd (numeral, sizeof numeral, "%.15g", before);
    if (!g_hash_table_contains (codes, word)) {
      test->strings = test->strings ?: g_string_chunk_new (256);
      g_ptr_array_add (words, g_string_chunk_insert (test->strings, word));
      g_hash_table_insert (codes, words->pdata[words->len - 1], GUINT_TO_POINTER (words->len));
    }
    *cell = GPOINTER_TO_UINT (g_hash_table_lookup (codes, word)) - 1;
    test->is_matched |= *cell != before;
  }
  return words;
}

static void
match_words (Part *test, const Part *training, GString *notice)
{
  const char *partner = training->choice->input.label;

  for (guint i = 0; i < test->columns->len; i++) {
    const GPtrArray *own = get_words (test, i), *known = get_words (training, i);
    g_autofree char *name = own || known ? name_column (test, i) : NULL;

    if (own && !known) {
      tell (notice, test,
            "the words of %s get codes in their own order, since %s has only numbers there", name,
            partner);
    } else if (known && !own && (test->tensor->dtype != TS_FLOAT64 || !has_numerals (known))) {
      tell (notice, test, "the numbers of %s are taken for the codes of the words in %s", name,
            partner);
    } else if (known && test->tensor->dtype == TS_FLOAT64) {
      g_autoptr (GPtrArray) words = recode (test, i, known);

      if (words->len > known->len)
        tell (notice, test,
              "%s has words that %s lacks, such as “%s”; they get the codes from %u on, which "
              "training never sees",
              name, partner, (char *) words->pdata[known->len], known->len);
      if (test->columns->len == 1)
        test->words = g_steal_pointer (&words);
    }
  }
}

/* `training` is NULL for a part that is trained on. */
static bool
prepare (Part *part, const Part *training, GString *notice, GCancellable *cancellable,
         GError **error)
{
  TsArray *table = part->choice->array, *partner = training ? training->choice->array : NULL;

  choose_columns (part, notice);
  if (!training || !is_table (table))
    return cut (part, false, cancellable, error);
  if (is_table (partner) && !match_columns (part, training, notice, error))
    return false;
  if (!cut (part, is_table (partner) && ts_arrays_have_words (table, partner), cancellable, error))
    return false;
  match_words (part, training, notice);
  return true;
}

TsTensor *
ts_table_dup_matched (const TsDataChoice *given, const TsDataChoice *training, GString *notice,
                      GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) unheard = g_string_new (NULL);
  g_auto (Part) partner = { training };
  g_auto (Part) part = { given };

  if (training)
    choose_columns (&partner, unheard);
  return prepare (&part, training ? &partner : NULL, notice, cancellable, error)
             ? g_steal_pointer (&part.tensor)
             : NULL;
}

static GStrv
list_classes (const Part *y, const Part *test_y)
{
  const GPtrArray *words = test_y->words
                               ?: y->columns && y->columns->len == 1 ? get_words (y, 0)
                                                                     : NULL;

  if (!words || words->len == 0 || words->len > MOST_NAMED_CLASSES)
    return NULL;

  GStrv classes = g_new0 (char *, words->len + 1);
  for (guint i = 0; i < words->len; i++)
    classes[i] = g_strdup (words->pdata[i]);
  return classes;
}

static char *
describe_columns (const Part *part)
{
  if (!part->columns || !is_table (part->choice->array))
    return NULL;

  g_autoptr (GBytes) indices =
      g_bytes_new (part->columns->data, part->columns->len * sizeof (int64_t));
  g_autoptr (TsArray) taken = ts_array_new_taken (part->choice->array, 1, indices);
  return ts_array_describe_columns (taken);
}

TsDataset *
ts_dataset_new_from_tables (const TsDataChoice choices[TS_N_DATA_PARTS], double split,
                            GCancellable *cancellable, GError **error)
{
  return ts_dataset_new_from_named_tables (choices, NULL, split, cancellable, error);
}

TsDataset *
ts_dataset_new_from_named_tables (const TsDataChoice *choices, const char *const *names,
                                  double split, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) notice = g_string_new (NULL);
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsDataInput inputs[TS_MOST_DATA_PARTS] = { 0 };
  TsDataChoice named[TS_MOST_DATA_PARTS];
  Part parts[TS_MOST_DATA_PARTS] = { 0 };
  bool prepared = true;

  for (int i = 0; i < ts_data_count_parts (names) && prepared; i++) {
    const Part *partner = &parts[ts_data_part_get_training (i)];
    const Part *training = partner->tensor ? partner : NULL;
    Part *part = &parts[i];

    named[i] = choices[i];
    named[i].input.label = named[i].input.label ?: ts_data_part_get_name (i);
    part->choice = &named[i];
    if ((!named[i].array && !named[i].input.tensor)
        || !(prepared = prepare (part, training, notice, cancellable, error)))
      continue;

    /* A single column of targets becomes a vector, as losses expect. */
    bool is_vector = (i == TS_DATA_Y || i == TS_DATA_TEST_Y) && part->columns
                     && part->columns->len == 1
                     && (training ? inputs[TS_DATA_Y].tensor->rank == 1 : named[i].columns != NULL);
    inputs[i] = (TsDataInput){
      is_vector ? ts_select (s, part->tensor, 1, 0) : part->tensor, named[i].input.label,
      named[i].columns || part->is_matched || is_vector ? NULL : named[i].input.source
    };
    prepared = ts_scope_check (s, error);
  }

  TsDataset *data = prepared ? ts_dataset_new_named (inputs, names, split, error) : NULL;
  if (data)
    ts_dataset_take_description (data, list_classes (&parts[TS_DATA_Y], &parts[TS_DATA_TEST_Y]),
                                 notice->len ? g_strdup (notice->str) : NULL);
  for (TsDataPart i = 0; i < TS_MOST_DATA_PARTS; i++) {
    if (data && ts_data_part_get_input (i) >= 0 && !ts_data_part_is_test (i))
      ts_dataset_take_columns (data, i, describe_columns (&parts[i]));
    clear_part (&parts[i]);
  }
  return data;
}

static int
compare_words (const void *a, const void *b)
{
  return strcmp (**(char **const *) a, **(char **const *) b);
}

/* Runs of the first release have dates in alphabetical order, and NaN for words such as "-". */
static void
code_alphabetically (Part *part, guint i)
{
  const GPtrArray *words = get_words (part, i);
  g_autofree gpointer **sorted = g_new (gpointer *, words->len);
  g_autofree double *codes = g_new (double, words->len);
  guint next = 0;

  for (guint k = 0; k < words->len; k++)
    sorted[k] = &words->pdata[k];
  qsort (sorted, words->len, sizeof *sorted, compare_words);
  for (guint k = 0; k < words->len; k++) {
    g_autofree char *lower = g_ascii_strdown (*sorted[k], -1);
    bool is_gap = ts_csv_is_gap_among_numbers (lower) && !g_str_equal (lower, "none");

    codes[sorted[k] - words->pdata] = is_gap ? (double) NAN : next++;
  }
  for (int64_t row = 0; row < part->tensor->shape[0]; row++) {
    double *cell = get_cell (part->tensor, row, i);

    if (*cell >= 0 && *cell < words->len)
      *cell = codes[(guint) *cell];
  }
}

static bool
has_fingerprint (const Part *part, const char *wanted)
{
  g_autofree char *fingerprint = ts_tensor_dup_fingerprint (part->tensor, NULL, NULL);

  return g_strcmp0 (fingerprint, wanted) == 0;
}

TsTensor *
ts_table_recover_tensor (TsArray *table, TsArray *training, const char *fingerprint,
                         GCancellable *cancellable)
{
  g_autoptr (GString) unheard = g_string_new (NULL);
  g_auto (Part) partner = { &(TsDataChoice){ .input.label = "", .array = training } };
  g_auto (Part) part = { &(TsDataChoice){ .input.label = "", .array = table } };

  choose_columns (&partner, unheard);
  if (prepare (&part, training ? &partner : NULL, unheard, cancellable, NULL)
      && has_fingerprint (&part, fingerprint))
    return g_steal_pointer (&part.tensor);
  if (!is_table (table) || table->dtype != TS_FLOAT64)
    return NULL;

  clear_part (&part);
  part.columns = list_columns (0, table->shape[1]);
  if (!cut (&part, true, cancellable, NULL))
    return NULL;
  if (has_fingerprint (&part, fingerprint))
    return g_steal_pointer (&part.tensor);
  for (guint i = 0; i < part.columns->len; i++)
    if (get_words (&part, i) && get_words (&part, i)->len > 0)
      code_alphabetically (&part, i);
  return has_fingerprint (&part, fingerprint) ? g_steal_pointer (&part.tensor) : NULL;
}
