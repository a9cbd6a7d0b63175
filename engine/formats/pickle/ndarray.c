#include "formats/pickle/ndarray.h"

#include "formats/pickle/dtype.h"

#define MAX_SCALAR_SIZE 4096

typedef struct {
  GBytes *contents;
  TsPickled data;
  GArray *fields;
  guint position;
  uint8_t axes[TS_MAX_RANK];
} Reader;

bool
ts_pickled_get_array (TsPickled value, TsPickledArray *array)
{
  const char *name = ts_pickled_is_call (value) ? ts_pickled_get_name (value) : "";
  TsPickled state = ts_pickled_at (value, TS_CALL_STATE);
  bool is_masked = strcmp (name, "numpy.ma.core._mareconstruct") == 0;

  if (is_masked || strcmp (name, "numpy.core.multiarray._reconstruct") == 0
      || strcmp (name, "jax._src.array._reconstruct_array") == 0) {
    if (*name == 'j') /* JAX gives NumPy's state as an argument */
      state = ts_pickled_get_argument (value, 2);

    guint first = ts_pickled_count (state) > 4; /* after a version, which the oldest lack */
    TsPickled fortran = ts_pickled_at (state, first + 2);

    *array = (TsPickledArray){ ts_pickled_at (state, first), ts_pickled_at (state, first + 1),
                               ts_pickled_at (state, first + 3),
                               .fortran = fortran.kind != TS_PICKLED_NONE && fortran.integer != 0 };
    if (is_masked)
      array->mask = ts_pickled_at (state, 5);
  } else if (strcmp (name, "numpy.core.numeric._frombuffer") == 0) {
    *array =
        (TsPickledArray){ ts_pickled_get_argument (value, 2), ts_pickled_get_argument (value, 1),
                          ts_pickled_get_argument (value, 0), ts_pickled_get_argument (value, 4),
                          .fortran = ts_pickled_equals (ts_pickled_get_argument (value, 3), "F") };
  } else if (g_str_has_suffix (name, "joblib.numpy_pickle.NumpyArrayWrapper")) {
    *array =
        (TsPickledArray){ ts_pickled_lookup (state, "shape"), ts_pickled_lookup (state, "dtype"),
                          ts_pickled_at (value, TS_CALL_PAYLOAD),
                          .fortran = ts_pickled_equals (ts_pickled_lookup (state, "order"), "F") };
    return !ts_pickled_is_call (array->data); /* an array of objects is a pickle of its own */
  } else {
    return false;
  }
  return true;
}

static TsArray *
read_member (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Reader *reader = data;
  const TsNpyField *field = &g_array_index (reader->fields, TsNpyField, reader->position);
  g_autoptr (GBytes) bytes =
      ts_pickled_read_bytes (reader->data, reader->contents, SIZE_MAX, monitor, error);
  g_autoptr (TsArray) array =
      bytes != NULL ? ts_npy_read_field (bytes, field, monitor, error) : NULL;
  int axes[TS_MAX_RANK];

  for (int i = 0; i < TS_MAX_RANK; i++)
    axes[i] = reader->axes[i];
  return array != NULL ? ts_array_permute (array, axes) : NULL;
}

static void
free_reader (gpointer data)
{
  Reader *reader = data;

  g_bytes_unref (reader->contents);
  g_array_unref (reader->fields);
  g_free (reader);
}

static void
add_field (TsFile *file, const char *name, const Reader *reader)
{
  const TsNpyField *field = &g_array_index (reader->fields, TsNpyField, reader->position);
  g_autofree char *full_name =
      name != NULL ? g_strjoin (".", name, field->name, NULL) : g_strdup (field->name);
  g_autoptr (GError) problem = NULL;
  int64_t shape[TS_MAX_RANK];
  TsMember member = { full_name,      field->type_name, field->dtype, { shape, field->layout.rank },
                      field->problem, field->note };

  if (!ts_layout_check (&field->layout, reader->data.size, &problem)) {
    ts_file_add_problem (file, full_name, "unknown", TS_NO_INTS, problem->message);
    return;
  }
  for (int i = 0; i < field->layout.rank; i++)
    shape[i] = field->layout.shape[reader->axes[i]];
  g_bytes_ref (reader->contents);
  g_array_ref (reader->fields);
  ts_file_add_member (file, &member, read_member, g_memdup2 (reader, sizeof *reader), free_reader);
}

static bool
read_axes (TsPickled value, int rank, uint8_t *axes, GError **error)
{
  int64_t given[TS_MAX_RANK];
  uint64_t seen = 0;
  int count = 0;

  if (value.kind != TS_PICKLED_NONE && !ts_pickled_get_shape (value, given, &count, error))
    return false;
  for (int i = 0; i < TS_MAX_RANK; i++) {
    axes[i] = i < count && given[i] >= 0 && given[i] < rank ? given[i] : i;
    seen |= UINT64_C (1) << axes[i];
  }
  return seen == (UINT64_C (1) << TS_MAX_RANK) - 1
         || ts_format_error (error, "it is damaged: the order of its axes is not one");
}

static bool
add_members (TsFile *file, TsPickle *pickle, const char *name, const TsPickledArray *array,
             GError **error)
{
  Reader reader = { pickle->contents, ts_pickled_find_bytes (array->data) };
  TsLayout layout = { .fortran = array->fortran };

  if (!ts_pickled_get_shape (array->shape, layout.shape, &layout.rank, error)
      || !read_axes (array->axes, layout.rank, reader.axes, error))
    return false;

  g_autoptr (GArray) fields =
      ts_pickled_dtype_list_fields (array->dtype, &layout, &pickle->memory, error);
  if (fields == NULL)
    return false;
  if (reader.data.kind == TS_PICKLED_NONE)
    return ts_format_error (error, array->data.kind == TS_PICKLED_REFERENCE
                                       ? "its values were saved outside the pickle"
                                       : "it is damaged: it has no values");
  for (reader.fields = fields; reader.position < fields->len; reader.position++)
    add_field (file, name, &reader);

  /* Masked elements keep their stored values, so the mask goes beside them. */
  reader.data = ts_pickled_find_bytes (array->mask);
  if (reader.data.kind != TS_PICKLED_NONE && fields->len == 1) {
    g_autoptr (GArray) mask = ts_npy_fields_new ();
    TsNpyField field = { g_strdup ("mask"), .dtype = TS_BOOL, .layout = layout };

    field.layout.dtype = TS_BOOL;
    reader.fields = g_array_append_val (mask, field);
    reader.position = 0;
    add_field (file, name, &reader);
  }
  return true;
}

void
ts_pickled_array_add (TsFile *file, TsPickle *pickle, const char *name, const TsPickledArray *array)
{
  g_autoptr (GError) problem = NULL;

  if (!add_members (file, pickle, name, array, &problem))
    ts_file_add_problem (file, name, "unknown", TS_NO_INTS, problem->message);
}

TsArray *
ts_pickled_read_scalar (TsPickle *pickle, TsPickled value)
{
  TsPickled dtype = ts_pickled_get_argument (value, 0);
  TsPickled data = ts_pickled_find_bytes (ts_pickled_get_argument (value, 1));
  TsNpyField field = { 0 };

  if (data.kind == TS_PICKLED_NONE || data.size > MAX_SCALAR_SIZE
      || strcmp (ts_pickled_get_name (value), "numpy.core.multiarray.scalar") != 0)
    return NULL;

  g_autoptr (GBytes) bytes = ts_pickled_read_bytes (data, pickle->contents, SIZE_MAX, NULL, NULL);
  bool is_readable =
      bytes != NULL && ts_pickled_dtype_parse (dtype, &field, NULL) && !field.problem;
  g_free (field.type_name);
  return is_readable ? ts_npy_read_field (bytes, &field, NULL, NULL) : NULL;
}

TsPickled
ts_pickled_get_number (TsPickle *pickle, TsPickled value)
{
  if (value.kind >= TS_PICKLED_BOOL && value.kind <= TS_PICKLED_REAL)
    return value;

  g_autoptr (TsArray) scalar = ts_pickled_read_scalar (pickle, value);
  TsPickled number = { 0 };
  int64_t stored;

  if (scalar == NULL || scalar->dtype == TS_DTYPE_AUTO || ts_dtype_is_complex (scalar->dtype))
    return number;

  bool is_real = ts_dtype_is_float (scalar->dtype);
  ts_array_copy_flat (scalar, 0, 1, &stored);
  ts_dtype_convert (&number.integer, is_real ? TS_FLOAT64 : TS_INT64, 1, &stored, scalar->dtype, 1,
                    1);
  if (scalar->dtype != TS_UINT64 || number.integer >= 0)
    number.kind = is_real                    ? TS_PICKLED_REAL
                  : scalar->dtype == TS_BOOL ? TS_PICKLED_BOOL
                                             : TS_PICKLED_INTEGER;
  return number;
}
