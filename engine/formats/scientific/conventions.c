#include "formats/scientific/conventions.h"

/* The `position`th number of an attribute, which may be NULL. */
static bool
get_number (GVariant *attribute, gsize position, long double *number)
{
  bool is_list = attribute != NULL && g_variant_is_container (attribute);

  if (attribute == NULL || position >= (is_list ? g_variant_n_children (attribute) : 1))
    return false;

  g_autoptr (GVariant) value =
      is_list ? g_variant_get_child_value (attribute, position) : g_variant_ref (attribute);
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE))
    *number = g_variant_get_double (value);
  else if (g_variant_is_of_type (value, G_VARIANT_TYPE_INT64))
    *number = g_variant_get_int64 (value);
  else if (g_variant_is_of_type (value, G_VARIANT_TYPE_UINT64))
    *number = g_variant_get_uint64 (value);
  else
    return false;
  return true;
}

static const char *
get_text (TsFile *file, const TsMember *member, const char *name)
{
  GVariant *value = ts_file_get_attribute (file, member, name);

  return value != NULL && g_variant_is_of_type (value, G_VARIANT_TYPE_STRING)
             ? g_variant_get_string (value, NULL)
             : "";
}

static void
add_fills (TsFile *file, const TsMember *member, const char *name, TsRescaling *rescaling)
{
  GVariant *attribute = ts_file_get_attribute (file, member, name);
  long double fill;

  for (gsize i = 0; get_number (attribute, i, &fill); i++) {
    if (rescaling->n_fills == TS_MAX_FILLS) {
      ts_file_warn (file, "only the first %d missing values of %s become NaN", TS_MAX_FILLS,
                    member->name);
      return;
    }
    rescaling->fills[rescaling->n_fills++] = fill;
  }
}

void
ts_cf_unpack (TsFile *file, const TsMember *member, const long double *fill)
{
  long double scale = 1, offset = 0;

  if (!ts_dtype_is_integer (member->dtype) && !ts_dtype_is_float (member->dtype))
    return;
  get_number (ts_file_get_attribute (file, member, "scale_factor"), 0, &scale);
  get_number (ts_file_get_attribute (file, member, "add_offset"), 0, &offset);

  TsRescaling rescaling = { (double) scale, (double) offset,
                            g_ascii_strcasecmp (get_text (file, member, "_Unsigned"), "true")
                                == 0 };
  add_fills (file, member, "_FillValue", &rescaling);
  if (rescaling.n_fills == 0 && fill != NULL)
    rescaling.fills[rescaling.n_fills++] = *fill;
  add_fills (file, member, "missing_value", &rescaling);
  ts_file_rescale_member (file, member, &rescaling);
}

/* A map has north at the top, whichever way its latitudes run. */
static bool
is_rising_latitude (TsFile *file, const TsMember *coordinates)
{
  const char *unit = get_text (file, coordinates, "units");
  const char *meaning = get_text (file, coordinates, "standard_name");
  double values[2];

  if (coordinates->shape.v[0] < 2
      || !(g_pattern_match_simple ("degree*north", unit)
           || g_pattern_match_simple ("degree*N", unit) || g_str_has_suffix (meaning, "latitude")
           || strcmp (meaning, "projection_y_coordinate") == 0))
    return false;

  g_autoptr (TsArray) array =
      ts_file_open_member (file, coordinates, TS_ACCESS_ONE_PASS, NULL, NULL);
  if (array == NULL)
    return false;
  ts_array_read_flat (array, 0, 2, TS_PART_REAL, values);
  return values[1] > values[0];
}

void
ts_cf_set_axis (TsFile *file, const TsMember *member, int axis, const char *name,
                const TsMember *coordinates)
{
  TsAxis description = { name };

  if (coordinates != NULL && coordinates->dtype != TS_DTYPE_AUTO && coordinates->shape.n == 1
      && coordinates->shape.v[0] == member->shape.v[axis]) {
    const TsAxis *own = ts_file_get_axis (file, coordinates, 0);
    const char *unit = get_text (file, coordinates, "units");

    description.coordinates = coordinates->name;
    description.unit = *unit != '\0' ? unit : NULL;
    description.upward = own != NULL ? own->upward : is_rising_latitude (file, coordinates);
    if (own == NULL)
      ts_file_set_axis (file, coordinates, 0, description);
  }
  ts_file_set_axis (file, member, axis, description);
}
