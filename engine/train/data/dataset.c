#include "train/data/dataset-private.h"

#include "formats/file.h"
#include "script/syntax.h"
#include "train/data/survey.h"

#include <math.h>

struct TsDataset {
  TsDataInput parts[TS_MOST_DATA_PARTS];
  char *fingerprints[TS_MOST_DATA_PARTS], *columns[TS_MOST_DATA_PARTS];
  GStrv names;
  double split;
  int64_t n_held_out, n_labels;
  TsTensor *rows; /* the training rows, then those held out, each ascending */
  GStrv classes;
  char *notice;
};

/* SplitMix64. Stored runs replay by this order, so it can never change. */
static uint64_t
next_random (uint64_t *state)
{
  uint64_t z = *state += 0x9e3779b97f4a7c15;

  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static void
shuffle_rows (int64_t *rows, int64_t count, uint64_t seed, uint64_t stream)
{
  uint64_t state = next_random (&seed) ^ stream;

  for (int64_t i = count - 1; i > 0; i--) {
    int64_t j = (int64_t) (next_random (&state) % (uint64_t) (i + 1));
    int64_t row = rows[i];
    rows[i] = rows[j];
    rows[j] = row;
  }
}

static TsTensor *
count_up (int64_t count, GError **error)
{
  TsTensor *rows = ts_tensor_new (TS_INT64, TS_INTS (count), error);
  int64_t *values = rows ? ts_tensor_get_data (rows) : NULL;

  for (int64_t i = 0; values && i < count; i++)
    values[i] = i;
  return rows;
}

static int
compare_rows (const void *a, const void *b)
{
  return (*(const int64_t *) a > *(const int64_t *) b)
         - (*(const int64_t *) a < *(const int64_t *) b);
}

/* Files are often sorted by class, so the held-out rows are drawn from all over. */
static bool
hold_out (TsDataset *data, GError **error)
{
  int64_t count = data->parts[TS_DATA_X].tensor->shape[0];

  data->rows = count_up (count, error);
  if (!data->rows || data->split == 0)
    return data->rows != NULL;

  int64_t *rows = ts_tensor_get_data (data->rows);
  data->n_held_out = MIN (count - 1, MAX (1, (int64_t) floor (data->split * (double) count + 0.5)));
  shuffle_rows (rows, count, 0, UINT64_MAX);
  qsort (rows, count - data->n_held_out, sizeof *rows, compare_rows);
  qsort (rows + count - data->n_held_out, data->n_held_out, sizeof *rows, compare_rows);
  return true;
}

G_GNUC_PRINTF (2, 3)
static bool
refuse (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (TS_ERROR, TS_ERROR_TRAIN, format, args));
  va_end (args);
  return false;
}

static bool
check_pair (const TsDataInput *x, const TsDataInput *y, GError **error)
{
  for (int i = 0; i < 2; i++)
    if ((i ? y : x)->tensor->rank == 0 || (i ? y : x)->tensor->shape[0] == 0)
      return refuse (error, "%s holds no samples: they go along axis 0", (i ? y : x)->label);
  if (x->tensor->shape[0] != y->tensor->shape[0])
    return refuse (error, "%s has %" G_GINT64_FORMAT " samples, but %s has %" G_GINT64_FORMAT,
                   x->label, x->tensor->shape[0], y->label, y->tensor->shape[0]);
  return true;
}

static bool
check_names (const char *const *names, GError **error)
{
  for (int i = 0; names && names[i]; i++) {
    if (i == TS_MOST_INPUTS)
      return refuse (error, "a model takes at most %d inputs", TS_MOST_INPUTS);
    if (!ts_syntax_is_name (names[i]))
      return refuse (error, "'%s' cannot be the name of an input", names[i]);
    if (g_strv_contains (names + i + 1, names[i]))
      return refuse (error, "the input '%s' is given twice", names[i]);
  }
  return true;
}

static bool
check_input (const TsDataset *data, int input, GError **error)
{
  const TsDataInput *x = &data->parts[ts_data_part_for_input (input, false)];
  const TsDataInput *test_x = &data->parts[ts_data_part_for_input (input, true)];
  const TsDataInput *y = &data->parts[TS_DATA_Y], *test_y = &data->parts[TS_DATA_TEST_Y];

  if (data->names && (!x->tensor || (test_y->tensor && !test_x->tensor)))
    return refuse (error, "%s needs the input '%s'", x->tensor ? "validation" : "training",
                   data->names[input]);
  if (!x->tensor || !y->tensor)
    return refuse (error, "training needs inputs and targets");
  if (!test_x->tensor != !test_y->tensor)
    return refuse (error, "validation needs both inputs and targets");
  return check_pair (x, y, error) && (!test_x->tensor || check_pair (test_x, test_y, error));
}

static bool
check_parts (const TsDataset *data, GError **error)
{
  for (int input = 0; input == 0 || (data->names && data->names[input]); input++)
    if (!check_input (data, input, error))
      return false;
  return true;
}

static bool
count_labels (TsDataset *data, GError **error)
{
  TsSurvey survey;

  if (!ts_survey_tensor (data->parts[TS_DATA_Y].tensor, &survey, error))
    return false;
  if (survey.all_whole && survey.min >= 0 && survey.max < G_MAXINT32)
    data->n_labels = (int64_t) survey.max + 1;
  return true;
}

TsDataset *
ts_dataset_new (const TsDataInput parts[TS_N_DATA_PARTS], double split, GError **error)
{
  return ts_dataset_new_named (parts, NULL, split, error);
}

TsDataset *
ts_dataset_new_named (const TsDataInput *parts, const char *const *names, double split,
                      GError **error)
{
  g_autoptr (TsDataset) data = g_atomic_rc_box_new0 (TsDataset);

  if (!check_names (names, error))
    return NULL;
  data->names = names && names[0] ? g_strdupv ((GStrv) names) : NULL;
  for (int i = 0; i < ts_data_count_parts (names); i++)
    if (parts[i].tensor)
      data->parts[i] = (TsDataInput){ ts_tensor_ref (parts[i].tensor),
                                      g_strdup (parts[i].label ?: ts_data_part_get_name (i)),
                                      g_strdup (parts[i].source) };
  if (!(split >= 0 && split < 1)) {
    refuse (error, "the share held out for validation must be from 0 up to, but not, 1");
    return NULL;
  }
  data->split = parts[TS_DATA_TEST_X].tensor ? 0 : split;
  if (!check_parts (data, error) || !hold_out (data, error) || !count_labels (data, error))
    return NULL;
  return g_steal_pointer (&data);
}

TsDataset *
ts_dataset_ref (TsDataset *data)
{
  return g_atomic_rc_box_acquire (data);
}

static void
clear_dataset (gpointer box)
{
  TsDataset *data = box;

  for (TsDataPart i = 0; i < TS_MOST_DATA_PARTS; i++) {
    g_clear_pointer (&data->parts[i].tensor, ts_tensor_unref);
    g_free ((char *) data->parts[i].label);
    g_free ((char *) data->parts[i].source);
    g_free (data->fingerprints[i]);
    g_free (data->columns[i]);
  }
  g_clear_pointer (&data->rows, ts_tensor_unref);
  g_strfreev (data->names);
  g_strfreev (data->classes);
  g_free (data->notice);
}

void
ts_dataset_unref (TsDataset *data)
{
  g_atomic_rc_box_release_full (data, clear_dataset);
}

const TsDataInput *
ts_dataset_get_part (const TsDataset *data, TsDataPart part)
{
  return &data->parts[part];
}

const char *const *
ts_dataset_get_input_names (const TsDataset *data)
{
  return (const char *const *) data->names;
}

double
ts_dataset_get_split (const TsDataset *data)
{
  return data->split;
}

int64_t
ts_dataset_count_training (const TsDataset *data)
{
  return data->rows->shape[0] - data->n_held_out;
}

int64_t
ts_dataset_count_validation (const TsDataset *data)
{
  TsTensor *test = data->parts[TS_DATA_TEST_X].tensor;

  return test ? test->shape[0] : data->n_held_out;
}

int64_t
ts_dataset_count_epoch_steps (const TsDataset *data, int64_t batch)
{
  return (ts_dataset_count_training (data) + batch - 1) / batch;
}

int64_t
ts_dataset_count_labels (const TsDataset *data)
{
  return data->n_labels;
}

void
ts_dataset_take_description (TsDataset *data, GStrv classes, char *notice)
{
  data->classes = classes;
  data->notice = notice;
}

void
ts_dataset_take_columns (TsDataset *data, TsDataPart part, char *columns)
{
  data->columns[part] = columns;
}

const char *
ts_dataset_get_columns (const TsDataset *data, TsDataPart part)
{
  return data->columns[part];
}

const char *const *
ts_dataset_get_classes (const TsDataset *data)
{
  return (const char *const *) data->classes;
}

const char *
ts_dataset_get_notice (const TsDataset *data)
{
  return data->notice;
}

static void
hash_block (const void *values, int64_t first, int64_t count, TsDType dtype, gpointer checksum)
{
  g_checksum_update (checksum, values, (gssize) (count * ts_dtype_get_size (dtype)));
}

/* It guards against accidents, not forgery, so the fastest of GLib's hashes will do. */
char *
ts_tensor_dup_fingerprint (TsTensor *tensor, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) current =
      cancellable ? g_object_ref (cancellable) : g_cancellable_new ();
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);
  g_autofree char *shape = ts_ints_to_string (ts_tensor_get_shape (tensor));

  g_checksum_update (checksum, (const guchar *) ts_dtype_get_name (tensor->dtype), -1);
  g_checksum_update (checksum, (const guchar *) shape, -1);
  g_cancellable_push_current (current);

  bool is_read = ts_visit_blocks (tensor, tensor->dtype, hash_block, checksum, error);
  g_cancellable_pop_current (current);
  return is_read ? g_strdup (g_checksum_get_string (checksum)) : NULL;
}

static bool
take_fingerprint (TsDataset *data, TsDataPart part, GCancellable *cancellable, GError **error)
{
  if (!data->parts[part].tensor || g_atomic_pointer_get (&data->fingerprints[part]))
    return true;

  char *fingerprint = ts_tensor_dup_fingerprint (data->parts[part].tensor, cancellable, error);
  if (!fingerprint)
    return false;
  if (!g_atomic_pointer_compare_and_exchange (&data->fingerprints[part], NULL, fingerprint))
    g_free (fingerprint);
  return true;
}

bool
ts_dataset_take_fingerprints (TsDataset *data, GCancellable *cancellable, GError **error)
{
  for (TsDataPart part = 0; part < TS_MOST_DATA_PARTS; part++)
    if (!take_fingerprint (data, part, cancellable, error))
      return false;
  return true;
}

const char *
ts_dataset_get_fingerprint (TsDataset *data, TsDataPart part)
{
  return take_fingerprint (data, part, NULL, NULL)
             ? g_atomic_pointer_get (&data->fingerprints[part])
             : "unreadable";
}

TsTensor *
ts_dataset_dup_order (const TsDataset *data, bool shuffle, int64_t seed, int64_t epoch,
                      GError **error)
{
  int64_t count = ts_dataset_count_training (data);
  TsTensor *order =
      ts_tensor_new_from_data (TS_INT64, TS_INTS (count), ts_tensor_get_data (data->rows), error);

  if (order && shuffle)
    shuffle_rows (ts_tensor_get_data (order), count, seed, epoch);
  return order;
}

TsTensor *
ts_dataset_dup_validation_rows (const TsDataset *data, GError **error)
{
  const int64_t *rows = ts_tensor_get_data (data->rows);

  if (data->parts[TS_DATA_TEST_X].tensor)
    return count_up (ts_dataset_count_validation (data), error);
  return ts_tensor_new_from_data (TS_INT64, TS_INTS (data->n_held_out),
                                  rows + ts_dataset_count_training (data), error);
}

char *
ts_source_make_absolute (const char *source)
{
  g_autofree char *member = NULL;
  g_autofree char *path = ts_source_split (source, &member);
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);

  return g_strjoin (":", absolute, member, NULL);
}
