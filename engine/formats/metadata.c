#include "formats/file-private.h"
#include "formats/member.h"

#define MAX_LISTED_NUMBERS 4096

typedef struct {
  const char *name;
  GVariant *value;
} Attribute;

static GArray **
find_attributes (TsFile *file, const TsMember *member)
{
  return member != NULL ? &((TsFileMember *) member)->attributes
                        : ts_file_get_own_attributes (file);
}

static void
clear_attribute (gpointer data)
{
  g_variant_unref (((Attribute *) data)->value);
}

void
ts_file_set_attribute (TsFile *file, const TsMember *member, const char *name, GVariant *value)
{
  GArray **list = find_attributes (file, member);

  if (value == NULL)
    return;
  if (*list == NULL) {
    *list = g_array_new (FALSE, FALSE, sizeof (Attribute));
    g_array_set_clear_func (*list, clear_attribute);
  }

  Attribute attribute = { ts_file_keep_text (file, name), g_variant_ref_sink (value) };
  g_array_append_val (*list, attribute);
}

GVariant *
ts_attribute_new_text (const char *text, gssize size)
{
  return g_variant_new_take_string (
      g_utf8_make_valid (text, size < 0 ? -1 : (gssize) strnlen (text, size)));
}

static GVariant *
new_element (TsArray *array, int64_t position)
{
  union {
    double pair[2];
    int64_t integer;
  } stored, wide;
  TsDType dtype = array->dtype;

  ts_array_copy_flat (array, position, 1, &stored);
  if (dtype == TS_BOOL)
    return g_variant_new_boolean (*(uint8_t *) &stored);
  ts_dtype_convert (&wide,
                    dtype == TS_UINT64            ? dtype
                    : ts_dtype_is_integer (dtype) ? TS_INT64
                                                  : TS_FLOAT64,
                    1, &stored, dtype, 1, 1);
  if (ts_dtype_is_integer (dtype))
    return dtype == TS_UINT64 ? g_variant_new_uint64 (wide.integer)
                              : g_variant_new_int64 (wide.integer);
  return g_variant_new_double (wide.pair[0]);
}

GVariant *
ts_attribute_new_numbers (TsArray *array)
{
  int64_t count = ts_array_get_numel (array);

  if (array->element != TS_ELEMENT_NUMBER || ts_dtype_is_complex (array->dtype)
      || count > MAX_LISTED_NUMBERS) {
    g_autofree char *shape = ts_ints_to_string (ts_array_get_shape (array));

    return g_variant_new_printf ("%s %s", ts_array_get_type_name (array), shape);
  }
  if (count == 1)
    return new_element (array, 0);

  g_autofree GVariant **elements = g_new (GVariant *, count);
  for (int64_t i = 0; i < count; i++)
    elements[i] = new_element (array, i);
  return g_variant_new_array (count == 0 ? G_VARIANT_TYPE_DOUBLE : NULL, elements, count);
}

GVariant *
ts_file_dup_attributes (TsFile *file, const TsMember *member)
{
  const GArray *list = *find_attributes (file, member);
  GVariantBuilder builder;

  g_variant_builder_init (&builder, G_VARIANT_TYPE_VARDICT);
  for (guint i = 0; list != NULL && i < list->len; i++) {
    const Attribute *attribute = &g_array_index (list, Attribute, i);

    g_variant_builder_add (&builder, "{sv}", attribute->name, attribute->value);
  }
  return g_variant_ref_sink (g_variant_builder_end (&builder));
}

guint
ts_file_count_attributes (TsFile *file, const TsMember *member)
{
  const GArray *list = *find_attributes (file, member);

  return list != NULL ? list->len : 0;
}

GVariant *
ts_file_get_attribute (TsFile *file, const TsMember *member, const char *name)
{
  const GArray *list = *find_attributes (file, member);

  for (guint i = 0; list != NULL && i < list->len; i++)
    if (strcmp (g_array_index (list, Attribute, i).name, name) == 0)
      return g_array_index (list, Attribute, i).value;
  return NULL;
}

static void
append_value (GString *text, GVariant *value)
{
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_STRING)) {
    g_string_append (text, g_variant_get_string (value, NULL));
  } else if (g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE)) {
    double number = g_variant_get_double (value);
    float single = (float) number;

    /* A float32 such as 0.01 would else show its rounding. */
    if (single == number)
      ts_dtype_append_element (text, TS_FLOAT32, &single);
    else
      ts_dtype_append_element (text, TS_FLOAT64, &number);
  } else if (g_variant_is_container (value)) {
    g_string_append_c (text, '[');
    for (gsize i = 0; i < g_variant_n_children (value); i++) {
      g_autoptr (GVariant) item = g_variant_get_child_value (value, i);

      append_value (g_string_append (text, i > 0 ? ", " : ""), item);
    }
    g_string_append_c (text, ']');
  } else {
    g_variant_print_string (value, text, FALSE);
  }
}

char *
ts_attribute_to_text (GVariant *value)
{
  GString *text = g_string_new (NULL);

  append_value (text, value);
  return g_strdelimit (g_string_free (text, FALSE), "\r\n\t", ' ');
}

void
ts_file_set_axis (TsFile *file, const TsMember *member, int axis, TsAxis description)
{
  TsFileMember *own = (TsFileMember *) member;

  g_return_if_fail (axis >= 0 && axis < member->shape.n);
  if (own->axes == NULL)
    own->axes = g_new0 (TsAxis, member->shape.n);
  description.name = ts_file_keep_text (file, description.name);
  description.unit = ts_file_keep_text (file, description.unit);
  description.coordinates = ts_file_keep_text (file, description.coordinates);
  own->axes[axis] = description;
}

const TsAxis *
ts_file_get_axis (TsFile *file, const TsMember *member, int axis)
{
  const TsAxis *axes = ((const TsFileMember *) member)->axes;
  const TsAxis *found = axes != NULL && axis >= 0 && axis < member->shape.n ? &axes[axis] : NULL;

  return found != NULL
                 && (found->name != NULL || found->unit != NULL || found->coordinates != NULL
                     || found->step != 0 || found->upward)
             ? found
             : NULL;
}
