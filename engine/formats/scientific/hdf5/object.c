#include "formats/scientific/hdf5/object.h"

#define MAX_LISTED_TEXTS 4096

static void
clear_object (gpointer data)
{
  TsHdf5Object *object = data;

  ts_hdf5_unref (object->hdf5);
  g_free (object->path);
  g_clear_pointer (&object->description, g_variant_unref);
  g_clear_pointer (&object->attributes, g_variant_unref);
  g_clear_pointer (&object->fields, g_variant_unref);
}

TsHdf5Object *
ts_hdf5_object_ref (TsHdf5Object *object)
{
  return g_atomic_rc_box_acquire (object);
}

void
ts_hdf5_object_unref (TsHdf5Object *object)
{
  g_atomic_rc_box_release_full (object, clear_object);
}

GVariant *
ts_hdf5_object_ask (TsHdf5Object *object, TsHdf5Request task, GVariantBuilder *request,
                    GBytes **payload, GError **error)
{
  ts_hdf5_put_int (request, "address", object->base);
  ts_hdf5_put (request, "path", g_variant_new_bytestring (object->path));
  return ts_hdf5_ask (object->hdf5, task, request, payload, error);
}

bool
ts_hdf5_field_get_layout (GVariant *field, TsLayout *layout)
{
  *layout = (TsLayout){ ts_hdf5_get_int (field, "element", TS_ELEMENT_RAW),
                        ts_hdf5_get_int (field, "dtype", TS_DTYPE_AUTO),
                        ts_hdf5_get_int (field, "swapped", false),
                        .item_size = ts_hdf5_get_int (field, "item_size", 0) };
  if (layout->element != TS_ELEMENT_NUMBER)
    return layout->element <= TS_ELEMENT_RAW && layout->item_size > 0;
  return layout->dtype >= 0 && layout->dtype < TS_N_DTYPES
         && layout->item_size == (int64_t) ts_dtype_get_size (layout->dtype);
}

GVariant *
ts_hdf5_texts_to_attribute (TsArray *texts)
{
  int64_t count = ts_array_get_numel (texts);

  if (count > MAX_LISTED_TEXTS)
    return ts_attribute_new_numbers (texts);

  g_autofree char *bytes = g_malloc0 (count > 0 ? texts->item_size + 1 : 1);
  g_autofree GVariant **items = g_new (GVariant *, count);
  for (int64_t i = 0; i < count; i++) {
    ts_array_copy_flat (texts, i, 1, bytes);
    g_strchomp (bytes); /* Fortran pads with spaces. */
    items[i] = ts_attribute_new_text (bytes, TS_MAX_ATTRIBUTE_SIZE);
  }
  return count == 0   ? g_variant_new_string ("")
         : count == 1 ? items[0]
                      : g_variant_new_array (NULL, items, count);
}

static GVariant *
read_attribute (GVariant *field)
{
  g_autoptr (GVariant) data = g_variant_lookup_value (field, "data", G_VARIANT_TYPE_BYTESTRING);
  TsLayout layout;

  if (data == NULL || !ts_hdf5_field_get_layout (field, &layout))
    return g_variant_new_string ("(cannot be read)");

  g_autoptr (GBytes) bytes = g_variant_get_data_as_bytes (data);
  layout.shape[layout.rank++] = (int64_t) g_bytes_get_size (bytes) / layout.item_size;

  g_autoptr (TsArray) array = ts_array_new_from_layout (bytes, &layout, NULL);
  return layout.element == TS_ELEMENT_BYTES ? ts_hdf5_texts_to_attribute (array)
                                            : ts_attribute_new_numbers (array);
}

static GVariant *
dup_list (GVariant *description, const char *key)
{
  GVariant *list = g_variant_lookup_value (description, key, G_VARIANT_TYPE ("aa{sv}"));

  return list != NULL ? list
                      : g_variant_ref_sink (g_variant_new_array (G_VARIANT_TYPE_VARDICT, NULL, 0));
}

static GVariant *
read_attributes (GVariant *description)
{
  g_autoptr (GVariant) list = dup_list (description, "attributes");
  GVariantBuilder attributes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);

  for (gsize i = 0; i < g_variant_n_children (list); i++) {
    g_autoptr (GVariant) field = g_variant_get_child_value (list, i);
    const char *name = "";

    g_variant_lookup (field, "name", "^&ay", &name);

    g_autofree char *valid = g_utf8_make_valid (name, -1);
    ts_hdf5_put (&attributes, valid, read_attribute (field));
  }
  return g_variant_ref_sink (g_variant_builder_end (&attributes));
}

static void
watch_sources (TsFile *file, GVariant *description)
{
  g_autofree const char **sources = NULL;

  g_variant_lookup (description, "sources", "^a&ay", &sources);
  for (const char **path = sources; path != NULL && *path != NULL; path++)
    if (!g_strv_contains (ts_file_get_sources (file), *path))
      ts_file_add_path (file, *path);
}

static GVariant *
describe (TsHdf5Object *object, bool is_wary, GError **error)
{
  GVariantBuilder request = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);

  ts_hdf5_put_int (&request, "is_wary", is_wary);
  return ts_hdf5_object_ask (object, TS_HDF5_DESCRIBE, &request, NULL, error);
}

TsHdf5Object *
ts_hdf5_object_open (TsHdf5 *hdf5, TsFile *file, int64_t base, const char *path, GError **error)
{
  g_autoptr (TsHdf5Object) object = g_atomic_rc_box_new0 (TsHdf5Object);
  bool is_wary = ts_hdf5_has_trouble (hdf5);

  object->hdf5 = ts_hdf5_ref (hdf5);
  object->base = base;
  object->path = g_strdup (path);
  object->description = describe (object, is_wary, error);
  if (object->description == NULL && !is_wary && ts_hdf5_has_trouble (hdf5)) {
    ts_file_warn (file, "it is damaged, so attributes that are texts may be missing");
    g_clear_error (error);
    object->description = describe (object, true, error);
  }
  if (object->description == NULL)
    return NULL;
  object->kind = ts_hdf5_get_int (object->description, "kind", TS_HDF5_OTHER);
  object->rank = ts_hdf5_get_sizes (object->description, "shape", object->shape);
  object->attributes = read_attributes (object->description);
  object->fields = dup_list (object->description, "fields");
  watch_sources (file, object->description);
  return g_steal_pointer (&object);
}

TsHdf5Object *
ts_hdf5_object_open_link (TsHdf5Object *group, TsFile *file, const char *name, GError **error)
{
  g_autofree char *path = g_strconcat (group->path, "/", name, NULL);

  return ts_hdf5_object_open (group->hdf5, file, group->base, path, error);
}

static int
compare_names (const void *a, const void *b)
{
  return strverscmp (*(const char *const *) a, *(const char *const *) b);
}

const char **
ts_hdf5_object_list_links (TsHdf5Object *group)
{
  const char **names;

  if (!g_variant_lookup (group->description, "links", "^a&ay", &names))
    return g_new0 (const char *, 1);
  qsort (names, g_strv_length ((char **) names), sizeof *names, compare_names);
  return names;
}

char *
ts_hdf5_object_dup_key (TsHdf5Object *object, int64_t address)
{
  const char *path = "";

  g_variant_lookup (object->description, "file", "^&ay", &path);
  return g_strdup_printf (
      "%" G_GINT64_FORMAT " %s",
      address != 0 ? address : ts_hdf5_get_int (object->description, "address", 0), path);
}

const char *
ts_hdf5_object_get_text (TsHdf5Object *object, const char *name)
{
  const char *text = "";

  /* Serialised, the dictionary holds the text for as long as it lives itself. */
  g_variant_get_data (object->attributes);
  g_variant_lookup (object->attributes, name, "&s", &text);
  return text;
}
