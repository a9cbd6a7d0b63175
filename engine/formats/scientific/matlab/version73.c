/* MATLAB's version 7.3: HDF5 with reversed axes, in which an attribute gives each object's class.
 */
#include "formats/scientific/hdf5/dataset.h"
#include "formats/scientific/matlab/values.h"

typedef struct {
  TsFile *file;
  const TsMonitor *monitor;
  GHashTable *containers; /* the keys of the structs and cells so far */
  int depth, n_objects;
} Walk;

/* A dense array has just `values`. A sparse matrix of zeros has just `starts`. */
typedef struct {
  TsHdf5Object *values, *rows, *starts;
} Stored;

static void
free_stored (gpointer data)
{
  Stored *stored = data;

  g_clear_pointer (&stored->values, ts_hdf5_object_unref);
  g_clear_pointer (&stored->rows, ts_hdf5_object_unref);
  g_clear_pointer (&stored->starts, ts_hdf5_object_unref);
  g_free (stored);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stored, free_stored)

static TsArray *
open_field (TsHdf5Object *dataset, guint position, GError **error)
{
  if (position < g_variant_n_children (dataset->fields))
    return ts_hdf5_dataset_open (dataset, position, error);
  ts_format_error (error, "it is damaged: a group stands where values are expected");
  return NULL;
}

static TsArray *
open_part (gpointer data, TsMatlabPart part, GError **error)
{
  const Stored *stored = data;
  TsHdf5Object *dataset = part == TS_MATLAB_ROWS     ? stored->rows
                          : part == TS_MATLAB_STARTS ? stored->starts
                                                     : stored->values;
  int axes[TS_MAX_RANK];

  if (dataset == NULL)
    return ts_array_allocate (TS_UINT8, TS_INTS (0), &(void *){ 0 }, error);

  g_autoptr (TsArray) array = open_field (dataset, part == TS_MATLAB_IMAGINARY, error);
  for (int axis = 0; array != NULL && axis < array->rank; axis++)
    axes[axis] = array->rank - 1 - axis;
  return array != NULL ? ts_array_permute (array, axes) : NULL;
}

/* -1 if there is no such attribute. */
static int64_t
get_number (TsHdf5Object *object, const char *name)
{
  guint64 number;

  return g_variant_lookup (object->attributes, name, "t", &number)
             ? (int64_t) number
             : ts_hdf5_get_int (object->attributes, name, -1);
}

/* The first values of a dataset, at most `limit` of them, for g_free(). */
static void *
read_numbers (TsHdf5Object *dataset, TsDType dtype, int64_t limit, int64_t *count, GError **error)
{
  g_autoptr (TsArray) array = open_field (dataset, 0, error);

  if (array == NULL || !ts_array_require_numbers (array, error))
    return NULL;
  *count = MIN (ts_array_get_numel (array), limit);

  g_autofree void *stored = g_malloc (*count * array->item_size + 1);
  g_autofree void *numbers = g_malloc (*count * ts_dtype_get_size (dtype) + 1);
  ts_array_copy_flat (array, 0, *count, stored);
  ts_dtype_convert (numbers, dtype, 1, stored, array->dtype, 1, *count);
  return ts_array_verify (array, NULL, error) ? g_steal_pointer (&numbers) : NULL;
}

static TsDType
find_dtype (const char *class)
{
  return strcmp (class, "logical") == 0           ? TS_BOOL
         : strcmp (class, "single") == 0          ? TS_FLOAT32
         : strcmp (class, "canonical empty") == 0 ? TS_FLOAT64
         : strcmp (class, "half") == 0            ? TS_DTYPE_AUTO /* an object */
                                                  : ts_dtype_from_name (class);
}

/* An empty array is stored as its shape. */
static bool
add_empty (Walk *walk, TsHdf5Object *dataset, const char *name, TsDType dtype, GError **error)
{
  int64_t rank = 0, size = 0;
  g_autofree int64_t *shape = read_numbers (dataset, TS_INT64, TS_MAX_RANK, &rank, error);
  TsLayout layout = { .dtype = dtype };

  if (shape == NULL || !ts_layout_set_shape (&layout, (TsInts){ shape, (int) rank }, error)
      || !ts_layout_get_end (&layout, &size, error))
    return false;
  if (size > 0)
    return ts_format_error (error, "it is damaged: it is marked as empty, but its shape is not");

  g_autoptr (TsArray) empty =
      ts_array_allocate (dtype, (TsInts){ shape, (int) rank }, &(void *){ 0 }, NULL);
  ts_file_add_array (walk->file, name, empty, NULL);
  return true;
}

static bool
add_text (Walk *walk, TsHdf5Object *dataset, const char *name, GError **error)
{
  int64_t count = 0;
  g_autofree gunichar *codes =
      read_numbers (dataset, TS_UINT32, TS_MATLAB_MAX_CHARACTERS, &count, error);

  if (codes != NULL)
    ts_matlab_add_text (walk->file, name, codes,
                        get_number (dataset, "MATLAB_empty") > 0 ? 0 : count,
                        dataset->rank > 0 ? dataset->shape[dataset->rank - 1] : 1);
  return codes != NULL;
}

static bool
add_dense (Walk *walk, TsHdf5Object *dataset, const char *name, TsDType dtype, GError **error)
{
  TsHdf5Field field = ts_hdf5_dataset_get_field (dataset, 0);
  TsMatlabArray array = { dtype != TS_DTYPE_AUTO ? dtype : field.layout.dtype,
                          g_variant_n_children (dataset->fields) == 2,
                          false,
                          dataset->rank,
                          .open_part = open_part,
                          .destroy = free_stored };

  if (field.problem != NULL || field.layout.dtype == TS_DTYPE_AUTO)
    return ts_format_error (error, "%s",
                            field.problem != NULL ? field.problem : "it holds no numbers");
  for (int axis = 0; axis < array.rank; axis++)
    array.shape[axis] = dataset->shape[array.rank - 1 - axis];
  array.data = g_memdup2 (&(Stored){ ts_hdf5_object_ref (dataset) }, sizeof (Stored));
  ts_matlab_add_array (walk->file, name, &array);
  return true;
}

static bool
add_sparse (Walk *walk, TsHdf5Object *group, const char *name, TsDType dtype, GError **error)
{
  g_autofree const char **links = ts_hdf5_object_list_links (group);
  g_autoptr (Stored) stored = g_new0 (Stored, 1);

  if ((stored->starts = ts_hdf5_object_open_link (group, walk->file, "jc", error)) == NULL
      || (g_strv_contains (links, "data")
          && ((stored->values = ts_hdf5_object_open_link (group, walk->file, "data", error)) == NULL
              || (stored->rows = ts_hdf5_object_open_link (group, walk->file, "ir", error))
                     == NULL)))
    return false;

  TsMatlabArray array = { dtype,
                          stored->values != NULL
                              && g_variant_n_children (stored->values->fields) == 2,
                          true,
                          2,
                          { get_number (group, "MATLAB_sparse"), stored->starts->shape[0] - 1 },
                          open_part,
                          stored,
                          free_stored };
  if (array.shape[1] < 0)
    return ts_format_error (error, "it is damaged: it has no columns");
  stored = NULL;
  ts_matlab_add_array (walk->file, name, &array);
  return true;
}

static void visit (Walk *walk, TsHdf5Object *parent, int64_t address, const char *link,
                   const char *name);

static bool
should_stop (const Walk *walk)
{
  return walk->n_objects > TS_MAX_MEMBERS || ts_monitor_is_cancelled (walk->monitor);
}

/* A cell, or a field of a struct array, holds references. */
static bool
add_elements (Walk *walk, TsHdf5Object *object, const char *name, GError **error)
{
  g_autofree const char **links = ts_hdf5_object_list_links (object);
  g_autofree int64_t *addresses = NULL;
  int64_t count = 0;

  if (!g_hash_table_add (walk->containers, ts_hdf5_object_dup_key (object, 0)))
    return ts_format_error (error, "it is damaged: it is a second name of a struct or cell");
  if (object->kind == TS_HDF5_DATASET
      && (addresses = read_numbers (object, TS_INT64, TS_MAX_MEMBERS + 1, &count, error)) == NULL)
    return false;
  if (count > TS_MAX_MEMBERS)
    return ts_format_error (error, "it has more than %d elements, the limit", TS_MAX_MEMBERS);
  for (int64_t i = 0; i < count && !should_stop (walk); i++) {
    g_autofree char *element_name = ts_matlab_name_element (name, i, count);

    if (addresses[i] != 0)
      visit (walk, object, addresses[i], ".", element_name);
  }
  for (const char **link = links; *link != NULL && !should_stop (walk); link++) {
    g_autofree char *field_name = g_strconcat (name, *name != '\0' ? "." : "", *link, NULL);

    if (**link != '#') /* "#refs#" holds the elements of cells */
      visit (walk, object, 0, *link, field_name);
  }
  return true;
}

static bool
add_object (Walk *walk, TsHdf5Object *object, const char *name, GError **error)
{
  const char *class = ts_hdf5_object_get_text (object, "MATLAB_class");
  TsDType dtype = find_dtype (class);
  bool is_group = object->kind == TS_HDF5_GROUP, is_empty = get_number (object, "MATLAB_empty") > 0;
  bool is_container = strcmp (class, "cell") == 0 || strcmp (class, "struct") == 0;
  bool is_text = strcmp (class, "char") == 0;

  if (!is_group && g_variant_n_children (object->fields) == 0)
    return true;
  if (*class != '\0' && dtype == TS_DTYPE_AUTO && !is_container && !is_text) {
    ts_file_add_problem (walk->file, name, "object", TS_NO_INTS, TS_MATLAB_OBJECT_PROBLEM);
    return true;
  }
  if (is_group && dtype != TS_DTYPE_AUTO && get_number (object, "MATLAB_sparse") >= 0)
    return add_sparse (walk, object, name, dtype, error);
  if (is_group || ts_hdf5_dataset_get_field (object, 0).kind == TS_HDF5_FIELD_REFERENCE)
    return add_elements (walk, object, name, error);
  if (is_text)
    return add_text (walk, object, name, error);
  if (is_empty)
    return dtype == TS_DTYPE_AUTO || add_empty (walk, object, name, dtype, error);
  return add_dense (walk, object, name, dtype, error);
}

static void
visit (Walk *walk, TsHdf5Object *parent, int64_t address, const char *link, const char *name)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (TsHdf5Object) object =
      address != 0 ? ts_hdf5_object_open (parent->hdf5, walk->file, address, link, &problem)
                   : ts_hdf5_object_open_link (parent, walk->file, link, &problem);

  walk->n_objects++;
  walk->depth++;
  if (object != NULL && walk->depth > TS_MATLAB_MAX_DEPTH)
    ts_format_error (&problem, "it nests more than %d deep, the limit", TS_MATLAB_MAX_DEPTH);
  else if (object != NULL)
    add_object (walk, object, name, &problem);
  walk->depth--;
  if (problem != NULL)
    ts_file_add_problem (walk->file, name, "unknown", TS_NO_INTS, problem->message);
}

bool
ts_matlab_list_hdf5 (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GHashTable) containers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (TsHdf5) hdf5 = ts_hdf5_new (file, contents, error);
  g_autoptr (TsHdf5Object) root =
      hdf5 != NULL ? ts_hdf5_object_open (hdf5, file, 0, ".", error) : NULL;
  Walk walk = { file, monitor, containers };

  return root != NULL && add_elements (&walk, root, "", error)
         && ts_monitor_update (monitor, 1, error)
         && (walk.n_objects <= TS_MAX_MEMBERS
             || ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS));
}
