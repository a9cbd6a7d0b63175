#include "formats/scientific/zarr/labels.h"

#include "formats/scientific/conventions.h"

#define XARRAY_AXES "_ARRAY_DIMENSIONS"

/* In version 3, xarray writes the fill value of floats as the base64 of a double. */
static bool
set_encoded_fill (TsFile *file, const TsMember *member, const TsLiteral *value)
{
  gsize size = 0;
  g_autofree guchar *bytes =
      value->kind == TS_LITERAL_STRING ? g_base64_decode (value->string, &size) : NULL;
  double fill;

  if (size != sizeof fill || !g_str_has_suffix (value->string, "="))
    return false;
  memcpy (&fill, bytes, size);
  ts_file_set_attribute (file, member, "_FillValue", g_variant_new_double (fill));
  return true;
}

void
ts_zarr_set_attributes (TsFile *file, const TsMember *member, const char *prefix,
                        const TsLiteral *attributes)
{
  for (guint i = 0;
       attributes != NULL && attributes->kind == TS_LITERAL_DICT && i < attributes->n_items;
       i += 2) {
    const TsLiteral *value = &attributes->items[i + 1];
    g_autofree char *name = g_strconcat (prefix, attributes->items[i].string, NULL);

    if (strcmp (name, XARRAY_AXES) != 0
        && (strcmp (name, "_FillValue") != 0 || !set_encoded_fill (file, member, value)))
      ts_zarr_set_attribute (file, member, name, value);
  }
}

/* In version 2, xarray marks missing data by the array's own fill value. Other writers use its
 * names of axes too, with a fill value of 0 that is just their default. */
void
ts_zarr_label_values (TsFile *file, const TsMember *member, const TsLiteral *metadata,
                      const TsLiteral *attributes)
{
  long double fill = 0;

  ts_zarr_set_attributes (file, member, "", attributes);
  if (ts_zarr_get (metadata, "dtype") != NULL && ts_zarr_get (attributes, XARRAY_AXES) != NULL)
    ts_zarr_to_number (ts_zarr_get (metadata, "fill_value"), &fill);
  if (!g_str_has_prefix (member->type_name, "datetime")
      && !g_str_has_prefix (member->type_name, "timedelta"))
    ts_cf_unpack (file, member, fill != 0 ? &fill : NULL);
}

GPtrArray *
ts_zarr_list_axis_names (const TsLiteral *metadata, const TsLiteral *attributes, int rank)
{
  const TsLiteral *list = ts_zarr_get (metadata, "dimension_names");
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  list = list != NULL ? list : ts_zarr_get (attributes, XARRAY_AXES);
  for (int axis = 0; axis < rank; axis++) {
    const char *name = ts_zarr_get_name (ts_zarr_get_item (list, axis));

    g_ptr_array_add (names, *name != '\0' ? g_strdup (name) : NULL);
  }
  return names;
}

static void
transform_axis (const TsLiteral *owner, int axis, TsAxis *description)
{
  const TsLiteral *steps = ts_zarr_get (owner, "coordinateTransformations"), *step;

  for (guint i = 0; (step = ts_zarr_get_item (steps, i)) != NULL; i++) {
    long double scale = 1, shift = 0;

    ts_zarr_to_number (ts_zarr_get_item (ts_zarr_get (step, "scale"), axis), &scale);
    ts_zarr_to_number (ts_zarr_get_item (ts_zarr_get (step, "translation"), axis), &shift);
    description->start = (double) (description->start * scale + shift);
    description->step = (double) (description->step * scale);
  }
}

static void
label_image (TsFile *file, const TsMember *member, const TsLiteral *image, const TsLiteral *level)
{
  for (int i = 0; i < member->shape.n; i++) {
    const TsLiteral *axis = ts_zarr_get_item (ts_zarr_get (image, "axes"), i);
    const char *unit = ts_zarr_get_text (axis, "unit");
    TsAxis description = { ts_zarr_get_name (axis), *unit != '\0' ? unit : NULL, .step = 1 };

    transform_axis (level, i, &description);
    transform_axis (image, i, &description);
    if (description.unit == NULL && description.step == 1)
      description.step = 0;
    if (*description.name != '\0')
      ts_file_set_axis (file, member, i, description);
  }
}

void
ts_zarr_label_images (TsFile *file, const char *group, const TsLiteral *group_attributes)
{
  const TsLiteral *ome = ts_zarr_get (group_attributes, "ome"), *image, *level;
  const TsLiteral *images = ts_zarr_get (ome != NULL ? ome : group_attributes, "multiscales");

  for (guint i = 0; (image = ts_zarr_get_item (images, i)) != NULL; i++)
    for (guint j = 0; (level = ts_zarr_get_item (ts_zarr_get (image, "datasets"), j)); j++) {
      g_autofree char *name = g_strconcat (group, ts_zarr_get_text (level, "path"), NULL);
      const TsMember *member = ts_file_find_member (file, name, NULL);

      if (member != NULL)
        label_image (file, member, image, level);
    }
}
