/* HDF5 files, and NetCDF-4, which is HDF5 with conventions: going through the groups, and making
 * members of the datasets. */
#include "formats/scientific/conventions.h"
#include "formats/scientific/hdf5/dataset.h"
#include "formats/scientific/hdf5/dimensions.h"
#include "formats/scientific/hdf5/writer.h"

#define MAX_DEPTH 64
#define MAX_REPEATS 20000 /* of objects in groups that have several names */
#define FIRST_USER_BLOCK 512
#define NON_COORDINATE_PREFIX "_nc4_non_coord_"

typedef struct {
  TsFile *file;
  const TsMonitor *monitor;
  GArray *variables;
  GHashTable *groups; /* by key: whether the walk is inside it */
  int depth, n_objects, n_repeats, n_dangling;
  bool is_netcdf;
} Walk;

typedef struct {
  TsHdf5Object *dataset;
  guint position;
} Member;

static bool
is_bookkeeping (TsHdf5Object *object, const char *name)
{
  static const char *const names[] = { "DIMENSION_LABELS",    "_NCProperties", "_Netcdf4Dimid",
                                       "_Netcdf4Coordinates", "_nc3_strict",   NULL };

  return g_strv_contains (names, name)
         || ((strcmp (name, "CLASS") == 0 || strcmp (name, "NAME") == 0)
             && strcmp (ts_hdf5_object_get_text (object, "CLASS"), "DIMENSION_SCALE") == 0);
}

static char *
join_names (const char *group, const char *name)
{
  return g_strconcat (group, *group != '\0' ? "/" : "", name, NULL);
}

static void
copy_attributes (TsFile *file, const TsMember *member, TsHdf5Object *object, const char *prefix)
{
  for (gsize i = 0; i < g_variant_n_children (object->attributes); i++) {
    g_autoptr (GVariant) value = NULL;
    g_autofree char *name = NULL;

    g_variant_get_child (object->attributes, i, "{sv}", &name, &value);

    g_autofree char *whole_name = join_names (prefix, name);
    if (!is_bookkeeping (object, name))
      ts_file_set_attribute (file, member, whole_name, value);
  }
  if (ts_hdf5_get_int (object->description, "has_lost_attributes", false))
    ts_file_warn (file, "some attributes of %s are damaged", object->path + 1);
}

static bool walk_group (Walk *walk, TsHdf5Object *group, const char *name, bool is_repeat,
                        GError **error);

static bool
visit (Walk *walk, TsHdf5Object *group, const char *group_name, const char *link, bool is_repeat,
       GError **error)
{
  bool is_renamed = walk->is_netcdf && g_str_has_prefix (link, NON_COORDINATE_PREFIX);
  g_autofree char *name =
      join_names (group_name, link + (is_renamed ? strlen (NON_COORDINATE_PREFIX) : 0));
  g_autoptr (GError) problem = NULL;
  g_autoptr (TsHdf5Object) object = ts_hdf5_object_open_link (group, walk->file, link, &problem);

  if (object == NULL) {
    ts_file_add_problem (walk->file, name, "unknown", TS_NO_INTS, problem->message);
  } else if (object->kind == TS_HDF5_DANGLING && walk->n_dangling++ == 0) {
    ts_file_warn (walk->file, "links that lead nowhere are left out, such as %s", name);
  } else if (object->kind == TS_HDF5_GROUP) {
    return walk_group (walk, object, name, is_repeat, error);
  } else if (object->kind == TS_HDF5_DATASET) {
    TsHdf5Variable variable = { g_steal_pointer (&name), ts_hdf5_object_ref (object),
                                ts_hdf5_object_ref (group) };

    walk->is_netcdf |= ts_hdf5_is_bare_dimension (object);
    g_array_append_val (walk->variables, variable);
  }
  return true;
}

static bool
walk_group (Walk *walk, TsHdf5Object *group, const char *name, bool is_repeat, GError **error)
{
  g_autofree char *key = ts_hdf5_object_dup_key (group, 0);
  g_autofree const char **links = ts_hdf5_object_list_links (group);
  gpointer is_inside = NULL;

  is_repeat |= g_hash_table_lookup_extended (walk->groups, key, NULL, &is_inside);
  if (is_inside != NULL || (is_repeat && walk->n_repeats > MAX_REPEATS))
    return true;
  if (walk->depth == MAX_DEPTH) {
    ts_file_add_problem (walk->file, name, "unknown", TS_NO_INTS,
                         "its groups nest more than 64 deep, the limit");
    return true;
  }
  copy_attributes (walk->file, NULL, group, name);
  g_hash_table_insert (walk->groups, g_strdup (key), group);
  walk->depth++;
  for (const char **link = links; *link != NULL; link++) {
    if (++walk->n_objects > TS_MAX_MEMBERS)
      return ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);
    if (is_repeat && walk->n_repeats++ == MAX_REPEATS)
      ts_file_warn (walk->file,
                    "its groups have so many names that some are listed under just one");
    if (!ts_monitor_update (walk->monitor, 0, error)
        || !visit (walk, group, name, *link, is_repeat, error))
      return false;
  }
  walk->depth--;
  g_hash_table_insert (walk->groups, g_steal_pointer (&key), NULL);
  return true;
}

static TsArray *
read_member (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Member *member = data;

  return ts_hdf5_dataset_open (member->dataset, member->position, error);
}

static void
free_member (gpointer member)
{
  ts_hdf5_object_unref (((Member *) member)->dataset);
  g_free (member);
}

/* A lone text is no array. */
static bool
add_as_attribute (TsFile *file, const char *name, TsHdf5Object *dataset, guint position,
                  const TsLayout *layout)
{
  if (layout->element != TS_ELEMENT_BYTES || ts_hdf5_has_trouble (dataset->hdf5) || layout->rank > 1
      || (layout->rank == 1 && layout->shape[0] != 1) || layout->item_size > TS_HDF5_MAX_TEXT_SIZE)
    return false;

  g_autoptr (TsArray) text = ts_hdf5_dataset_open (dataset, position, NULL);
  g_autoptr (TsArray) unpacked = text != NULL ? ts_array_unpack (text, NULL, NULL) : NULL;
  if (unpacked != NULL)
    ts_file_set_attribute (file, NULL, name, ts_hdf5_texts_to_attribute (unpacked));
  return unpacked != NULL;
}

static void
add_field (Walk *walk, const TsHdf5Variable *variable, guint position)
{
  static const long double fill = TS_NETCDF_FLOAT_FILL;
  TsHdf5Field field = ts_hdf5_dataset_get_field (variable->dataset, position);
  g_autofree char *name = g_strjoin (".", variable->name, field.name, NULL);
  TsMember header = {
    name,          field.type_name, field.layout.dtype, { field.layout.shape, field.layout.rank },
    field.problem, field.note
  };

  if (field.kind == TS_HDF5_FIELD_REFERENCE) {
    header.type_name = "object";
    header.problem = "it holds references to other parts of the file, which make no array";
  }
  if (header.problem != NULL)
    header.dtype = TS_DTYPE_AUTO;
  else if (add_as_attribute (walk->file, name, variable->dataset, position, &field.layout))
    return;

  Member member = { ts_hdf5_object_ref (variable->dataset), position };
  ts_file_add_member (walk->file, &header, read_member, g_memdup2 (&member, sizeof member),
                      free_member);
  copy_attributes (walk->file, ts_file_get_newest (walk->file), variable->dataset, "");
  if (field.name == NULL)
    ts_cf_unpack (walk->file, ts_file_get_newest (walk->file),
                  walk->is_netcdf && ts_dtype_is_float (header.dtype) ? &fill : NULL);
}

static bool
add_members (Walk *walk, GError **error)
{
  g_autoptr (TsHdf5Dimensions) dimensions = ts_hdf5_dimensions_new (walk->variables);

  if (walk->is_netcdf)
    ts_hdf5_dimensions_pad (dimensions);
  for (guint i = 0; i < walk->variables->len; i++) {
    TsHdf5Variable *variable = &g_array_index (walk->variables, TsHdf5Variable, i);
    gsize n_fields = ts_hdf5_is_bare_dimension (variable->dataset)
                         ? 0
                         : g_variant_n_children (variable->dataset->fields);

    variable->first_member = ts_file_get_n_members (walk->file);
    if (variable->first_member + n_fields > TS_MAX_MEMBERS)
      return ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);
    if (!ts_monitor_update (walk->monitor, (double) i / walk->variables->len, error))
      return false;
    for (guint position = 0; position < n_fields; position++)
      add_field (walk, variable, position);
    variable->n_members = ts_file_get_n_members (walk->file) - variable->first_member;
  }
  ts_hdf5_dimensions_name_axes (dimensions, walk->file);
  return ts_file_review_members (walk->file, error);
}

static void
clear_variable (gpointer data)
{
  TsHdf5Variable *variable = data;

  g_free (variable->name);
  ts_hdf5_object_unref (variable->dataset);
  ts_hdf5_object_unref (variable->group);
}

static bool
has_signature (const uint8_t *bytes, size_t size)
{
  size_t length = strlen (TS_HDF5_SIGNATURE);

  for (size_t at = 0; at + length <= size; at = MAX (2 * at, FIRST_USER_BLOCK))
    if (memcmp (bytes + at, TS_HDF5_SIGNATURE, length) == 0)
      return true;
  return false;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return has_signature (bytes, size) && memcmp (bytes, "MATLAB 7", strlen ("MATLAB 7")) != 0;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  if (!has_signature (g_bytes_get_data (contents, NULL), g_bytes_get_size (contents)))
    return ts_format_error (error, "it is not an HDF5 file: it lacks the signature");

  g_autoptr (TsHdf5) hdf5 = ts_hdf5_new (file, contents, error);
  g_autoptr (TsHdf5Object) root =
      hdf5 != NULL ? ts_hdf5_object_open (hdf5, file, 0, ".", error) : NULL;
  if (root == NULL)
    return false;

  g_autoptr (GArray) variables = g_array_new (FALSE, FALSE, sizeof (TsHdf5Variable));
  g_autoptr (GHashTable) groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *extension = ts_path_dup_extension (ts_file_get_listed_name (file));
  Walk walk = { file, monitor, variables, groups,
                .is_netcdf = *ts_hdf5_object_get_text (root, "_NCProperties") != '\0'
                             || g_str_has_prefix (extension, "nc") };

  g_array_set_clear_func (variables, clear_variable);
  return walk_group (&walk, root, "", false, error) && add_members (&walk, error);
}

const TsFormat ts_hdf5_format = { "hdf5",        "h5 hdf5 hdf he5 nxs h5ad loom",
                                  recognise,     list,
                                  ts_hdf5_write, .holds_many = true };
