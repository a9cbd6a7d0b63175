#include "formats/scientific/hdf5/dimensions.h"

#include "formats/scientific/conventions.h"

struct TsHdf5Dimensions {
  const GArray *variables;
  GHashTable *scales; /* a variable by its dataset's key, and by NetCDF's number for it */
};

static TsHdf5Variable *
get_variable (TsHdf5Dimensions *dimensions, guint position)
{
  return &g_array_index (dimensions->variables, TsHdf5Variable, position);
}

static bool
is_scale (TsHdf5Object *dataset)
{
  return strcmp (ts_hdf5_object_get_text (dataset, "CLASS"), "DIMENSION_SCALE") == 0;
}

bool
ts_hdf5_is_bare_dimension (TsHdf5Object *dataset)
{
  return is_scale (dataset)
         && g_str_has_prefix (ts_hdf5_object_get_text (dataset, "NAME"),
                              "This is a netCDF dimension but not a netCDF variable");
}

/* The `position`th item of an attribute as text, or NULL. */
static char *
dup_item (TsHdf5Object *object, const char *name, gsize position)
{
  g_autoptr (GVariant) value = g_variant_lookup_value (object->attributes, name, NULL);
  bool is_list = value != NULL && g_variant_is_container (value);

  if (value == NULL || position >= (is_list ? g_variant_n_children (value) : 1))
    return NULL;

  g_autoptr (GVariant) item =
      is_list ? g_variant_get_child_value (value, position) : g_variant_ref (value);
  return ts_attribute_to_text (item);
}

TsHdf5Dimensions *
ts_hdf5_dimensions_new (const GArray *variables)
{
  TsHdf5Dimensions *dimensions = g_new (TsHdf5Dimensions, 1);

  dimensions->variables = variables;
  dimensions->scales = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = variables->len; i-- > 0;) {
    TsHdf5Variable *variable = get_variable (dimensions, i);

    if (!is_scale (variable->dataset))
      continue;

    char *number = dup_item (variable->dataset, "_Netcdf4Dimid", 0);
    if (number != NULL)
      g_hash_table_insert (dimensions->scales, number, variable);
    g_hash_table_insert (dimensions->scales, ts_hdf5_object_dup_key (variable->dataset, 0),
                         variable);
  }
  return dimensions;
}

void
ts_hdf5_dimensions_free (TsHdf5Dimensions *dimensions)
{
  g_hash_table_unref (dimensions->scales);
  g_free (dimensions);
}

/* A scale cannot have scales, so NetCDF gives the numbers of its further dimensions. */
static TsHdf5Variable *
find_scale (TsHdf5Dimensions *dimensions, TsHdf5Variable *variable, int axis)
{
  int64_t addresses[TS_MAX_RANK];
  int count = ts_hdf5_get_sizes (variable->dataset->description, "scales", addresses);

  if (axis == 0 && is_scale (variable->dataset))
    return variable;

  g_autofree char *key = axis < count && addresses[axis] != 0
                             ? ts_hdf5_object_dup_key (variable->dataset, addresses[axis])
                             : dup_item (variable->dataset, "_Netcdf4Coordinates", axis);
  return key != NULL ? g_hash_table_lookup (dimensions->scales, key) : NULL;
}

void
ts_hdf5_dimensions_pad (TsHdf5Dimensions *dimensions)
{
  /* First the scales grow to their longest variable, and then the variables to their scales. */
  for (int round = 0; round < 2; round++)
    for (guint i = 0; i < dimensions->variables->len; i++) {
      TsHdf5Variable *variable = get_variable (dimensions, i);
      int64_t limits[TS_MAX_RANK], *shape = variable->dataset->shape;
      int rank = ts_hdf5_get_sizes (variable->dataset->description, "limits", limits);

      for (int axis = 0; axis < rank; axis++) {
        TsHdf5Variable *scale = limits[axis] < 0 ? find_scale (dimensions, variable, axis) : NULL;

        if (scale != NULL && scale->dataset->rank > 0)
          shape[axis] = scale->dataset->shape[0] = MAX (shape[axis], scale->dataset->shape[0]);
      }
    }
}

static const char *
get_last_part (const char *name)
{
  return strrchr (name, '/') != NULL ? strrchr (name, '/') + 1 : name;
}

/* A NeXus group names its `signal` and that one's `axes`, with "." for an axis that has none. */
static void
name_nexus_axis (TsFile *file, const TsHdf5Variable *variable, const TsMember *member, int axis)
{
  const char *own_name = get_last_part (variable->name);

  if (strcmp (ts_hdf5_object_get_text (variable->group, "signal"), own_name) != 0)
    return;

  g_autofree char *name = dup_item (variable->group, "axes", axis);
  if (name == NULL || strcmp (name, ".") == 0)
    return;

  g_autofree char *path =
      g_strdup_printf ("%.*s%s", (int) (own_name - variable->name), variable->name, name);
  ts_cf_set_axis (file, member, axis, name, ts_file_find_member (file, path, NULL));
}

static void
name_axis (TsHdf5Dimensions *dimensions, TsFile *file, TsHdf5Variable *variable,
           const TsMember *member, int axis)
{
  const TsHdf5Variable *scale = find_scale (dimensions, variable, axis);
  g_autofree char *label = dup_item (variable->dataset, "DIMENSION_LABELS", axis);
  const char *name = label != NULL && *label != '\0' ? label
                     : scale != NULL                 ? get_last_part (scale->name)
                                                     : NULL;

  if (name == NULL)
    name_nexus_axis (file, variable, member, axis);
  else
    ts_cf_set_axis (file, member, axis, name,
                    scale != NULL && scale->n_members == 1
                        ? ts_file_get_member (file, scale->first_member)
                        : NULL);
}

void
ts_hdf5_dimensions_name_axes (TsHdf5Dimensions *dimensions, TsFile *file)
{
  for (guint i = 0; i < dimensions->variables->len; i++) {
    TsHdf5Variable *variable = get_variable (dimensions, i);

    for (guint m = 0; m < variable->n_members; m++)
      for (int axis = 0; axis < variable->dataset->rank; axis++)
        name_axis (dimensions, file, variable,
                   ts_file_get_member (file, variable->first_member + m), axis);
  }
}
