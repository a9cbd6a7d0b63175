/* What a group or a dataset says of itself. */
#include "formats/file-private.h"
#include "formats/scientific/hdf5/server/fields.h"
#include "formats/scientific/hdf5/server/files.h"
#include "formats/scientific/hdf5/server/requests.h"

#define MAX_ATTRIBUTE_SIZE (16 << 20)
#define MAX_SETTINGS 32

static bool is_wary;

static GBytes *
read_attribute (hid_t attribute, hssize_t count, Field *field)
{
  size_t size = H5Tget_size (field->memory_type);

  if ((is_wary && field->kind == TS_HDF5_FIELD_TEXT) || count < 0 || size == 0
      || (size_t) count > MAX_ATTRIBUTE_SIZE / size)
    return NULL;

  g_autofree void *values = g_malloc0 (count * size + 1);
  if (count > 0 && H5Aread (attribute, field->memory_type, values) < 0)
    return NULL;
  if (field->kind == TS_HDF5_FIELD_TEXT)
    return pad_texts (values, count * size / sizeof (char *), &field->item_size, NULL);
  return g_bytes_new_take (g_steal_pointer (&values), count * size);
}

/* One that cannot be read is listed without "data". */
static herr_t
add_attribute (hid_t object, const char *name, const H5A_info_t *info, void *list)
{
  g_auto (Handle) attribute = H5Aopen (object, name, H5P_DEFAULT);
  g_auto (Handle) type = H5Aget_type (attribute);
  g_auto (Handle) space = H5Aget_space (attribute);
  g_autoptr (GArray) fields = list_fields (type);

  allow_time (USUAL_SECONDS);
  for (guint i = 0; strcmp (name, "REFERENCE_LIST") != 0 && i < fields->len; i++) {
    Field *field = &g_array_index (fields, Field, i);
    g_autofree char *inner_name = field->name;

    field->name = g_strjoin (".", name, inner_name, NULL);
    if (field->kind != TS_HDF5_FIELD_FIXED && field->kind != TS_HDF5_FIELD_TEXT)
      continue;

    g_autoptr (GBytes) data =
        read_attribute (attribute, H5Sget_simple_extent_npoints (space), field);
    g_variant_builder_open (list, G_VARIANT_TYPE_VARDICT);
    describe_field (field, false, list);
    if (data != NULL)
      ts_hdf5_put (list, "data", g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, data, TRUE));
    g_variant_builder_close (list);
  }
  return 0;
}

static void
describe_attributes (hid_t object, GVariantBuilder *reply)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));
  hsize_t position = 0;

  if (H5Aiterate2 (object, H5_INDEX_NAME, H5_ITER_INC, &position, add_attribute, &list) < 0)
    ts_hdf5_put_int (reply, "has_lost_attributes", true);
  ts_hdf5_put (reply, "attributes", g_variant_builder_end (&list));
}

static herr_t
add_link (hid_t group, const char *name, const H5L_info_t *info, void *data)
{
  GPtrArray *names = data;

  if (names->len % 1024 == 0)
    allow_time (USUAL_SECONDS);
  g_ptr_array_add (names, g_strdup (name));
  return names->len > TS_MAX_MEMBERS;
}

static bool
describe_links (hid_t group, GVariantBuilder *reply, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  if (H5Literate (group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_link, names) < 0)
    return fail (error);
  ts_hdf5_put (reply, "links",
               g_variant_new_bytestring_array ((const char **) names->pdata, names->len));
  return true;
}

static void
describe_scales (hid_t dataset, int rank, GVariantBuilder *reply)
{
  if (is_wary || H5Aexists (dataset, "DIMENSION_LIST") <= 0)
    return;

  g_auto (Handle) attribute = H5Aopen (dataset, "DIMENSION_LIST", H5P_DEFAULT);
  g_auto (Handle) space = H5Aget_space (attribute);
  g_auto (Handle) type = H5Tvlen_create (H5T_STD_REF_OBJ);
  hvl_t lists[H5S_MAX_RANK] = { 0 };
  hobj_ref_t addresses[H5S_MAX_RANK];

  if (H5Sget_simple_extent_npoints (space) != rank || H5Aread (attribute, type, lists) < 0)
    return;
  for (int axis = 0; axis < rank; axis++) {
    addresses[axis] = lists[axis].len > 0 ? *(hobj_ref_t *) lists[axis].p : 0;
    H5free_memory (lists[axis].p);
  }
  ts_hdf5_put_sizes (reply, "scales", addresses, rank);
}

/* Leaves `filters` NULL if libhdf5 has to undo one of them. */
static bool
list_filters (hid_t settings, GVariant **filters, GError **error)
{
  g_auto (GVariantBuilder) list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(uau)"));
  bool are_ours = true;

  for (int i = 0; i < H5Pget_nfilters (settings); i++) {
    unsigned flags, values[MAX_SETTINGS];
    size_t count = G_N_ELEMENTS (values);
    char name[64] = "";
    TsFilter filter;
    H5Z_filter_t code =
        H5Pget_filter2 (settings, i, &flags, &count, values, sizeof name - 1, name, NULL);

    count = MIN (count, G_N_ELEMENTS (values));
    if (code < 0)
      return fail (error);
    name[strcspn (name, ";")] = '\0';
    if (!ts_hdf5_find_filter (code, values, count, &filter)) {
      are_ours = false;
      if (H5Zfilter_avail (code) <= 0)
        return ts_format_error (error,
                                "it is compressed by filter %d (%s), which is not supported; "
                                "“h5repack -f GZIP=1” rewrites it",
                                code, *name != '\0' ? name : "unnamed");
    }
    g_variant_builder_add (
        &list, "(u@au)", code,
        g_variant_new_fixed_array (G_VARIANT_TYPE_UINT32, values, count, sizeof *values));
  }
  if (are_ours)
    *filters = g_variant_ref_sink (g_variant_builder_end (&list));
  return true;
}

/* A dataset that was never written has no bytes at all. */
static bool
fits_its_storage (hid_t dataset)
{
  g_auto (Handle) space = H5Dget_space (dataset);
  g_auto (Handle) type = H5Dget_type (dataset);
  hsize_t size = H5Dget_storage_size (dataset);

  return size == 0
         || (hsize_t) H5Sget_simple_extent_npoints (space) <= size / MAX (H5Tget_size (type), 1);
}

/* Says where the stored bytes are, if they can be had without libhdf5's reading them. */
static bool
describe_storage (hid_t dataset, bool *is_stored, GVariantBuilder *reply, GError **error)
{
  g_auto (Handle) settings = H5Dget_create_plist (dataset);
  g_autoptr (GVariant) filters = NULL;
  H5D_layout_t layout = H5Pget_layout (settings);
  unsigned options = 0;

  if (!list_filters (settings, &filters, error))
    return false;
  if (*is_stored && layout != H5D_CHUNKED && layout != H5D_VIRTUAL && !fits_its_storage (dataset))
    return ts_format_error (error, "it is damaged: its shape needs more bytes than it has");
  if (*is_stored && layout == H5D_CHUNKED && filters != NULL
      && H5Pget_chunk_opts (settings, &options) >= 0 && options == 0)
    ts_hdf5_put (reply, "filters", filters);
  else if (*is_stored && layout == H5D_CONTIGUOUS && H5Pget_external_count (settings) == 0
           && H5Dget_storage_size (dataset) > 0)
    ts_hdf5_put_int (reply, "offset", (int64_t) H5Dget_offset (dataset));
  else
    *is_stored = false;
  return true;
}

static bool
describe_dataset (hid_t dataset, GVariantBuilder *reply, GError **error)
{
  hsize_t shape[H5S_MAX_RANK], limits[H5S_MAX_RANK];
  g_autoptr (GError) problem = NULL;
  Chunk chunk;

  /* Even the shape of a virtual dataset may be looked up in other files. */
  if (!check_storage (dataset, &chunk, error))
    return false;

  g_auto (Handle) space = H5Dget_space (dataset);
  g_auto (Handle) type = H5Dget_type (dataset);
  int rank = space > 0 && type > 0 ? H5Sget_simple_extent_dims (space, shape, limits) : -1;
  if (rank < 0)
    return fail (error);
  if (H5Sget_simple_extent_type (space) == H5S_NULL) {
    rank = 1;
    shape[0] = limits[0] = 0;
  }
  for (int axis = 0; axis < rank; axis++)
    if (shape[axis] > limits[axis])
      return ts_format_error (error, "it is damaged: its shape is above its own maximum");
  ts_hdf5_put_sizes (reply, "shape", shape, rank);
  ts_hdf5_put_sizes (reply, "limits", limits, rank);
  if (chunk.rank > 0 && chunk.rank <= rank)
    ts_hdf5_put_sizes (reply, "chunk", chunk.sides, chunk.rank);
  describe_scales (dataset, rank, reply);

  g_autoptr (GArray) fields = list_fields (type);
  bool is_stored = has_fixed_records (fields);
  if (!describe_storage (dataset, &is_stored, reply, &problem))
    ts_hdf5_put (reply, "problem", g_variant_new_bytestring (problem->message));
  else if (is_stored)
    ts_hdf5_put_int (reply, "record_size", (int64_t) H5Tget_size (type));

  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));
  for (guint i = 0; i < fields->len; i++) {
    g_variant_builder_open (&list, G_VARIANT_TYPE_VARDICT);
    describe_field (&g_array_index (fields, Field, i), is_stored, &list);
    g_variant_builder_close (&list);
  }
  ts_hdf5_put (reply, "fields", g_variant_builder_end (&list));
  return true;
}

bool
describe_object (hid_t object, GVariant *request, GVariantBuilder *reply, GError **error)
{
  H5O_info_t info;

  is_wary = ts_hdf5_get_int (request, "is_wary", false);
  if (H5Oget_info2 (object, &info, H5O_INFO_BASIC) < 0)
    return fail (error);

  TsHdf5Kind kind = info.type == H5O_TYPE_GROUP     ? TS_HDF5_GROUP
                    : info.type == H5O_TYPE_DATASET ? TS_HDF5_DATASET
                                                    : TS_HDF5_OTHER;
  ts_hdf5_put_int (reply, "kind", kind);
  ts_hdf5_put_int (reply, "address", (int64_t) info.addr);
  if ((kind == TS_HDF5_GROUP && !describe_links (object, reply, error))
      || (kind == TS_HDF5_DATASET && !describe_dataset (object, reply, error)))
    return false;
  describe_attributes (object, reply);
  describe_origin (object, reply);
  return true;
}
