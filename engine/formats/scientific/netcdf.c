/* NetCDF 3: the classic format, and those with 64-bit offsets and sizes. Version 4 is HDF5. */
#include "formats/scientific/conventions.h"

#define DIMENSIONS_TAG 10
#define VARIABLES_TAG 11
#define ATTRIBUTES_TAG 12
#define CHAR_TYPE 2

typedef struct {
  char *name;
  int64_t size; /* 0 for the one that counts records */
} Dimension;

typedef struct {
  char *name;
  TsLayout layout;
  guint dimensions[TS_MAX_RANK];
  size_t attributes; /* where they start in the header */
  bool has_records;
  const TsMember *member;
} Variable;

/* After the first error every number reads as 0. */
typedef struct {
  GBytes *contents;
  size_t at;
  int version;
  int64_t n_entries;
  GError *error;
} Header;

static void
fail (Header *header, const char *cause)
{
  if (header->error == NULL)
    ts_format_error (&header->error, "%s (at byte %zu)", cause, header->at);
}

/* Moves past `count` items and their padding. NULL if they do not fit. */
static const uint8_t *
take (Header *header, int64_t count, int64_t item_size)
{
  size_t size;
  const uint8_t *bytes = (const uint8_t *) g_bytes_get_data (header->contents, &size) + header->at;

  if (count < 0 || (size_t) count > (size - header->at) / 4 * 4 / item_size)
    fail (header, "it is truncated or damaged: its header runs past the end of the file");
  if (header->error != NULL)
    return NULL;
  header->at += (count * item_size + 3) / 4 * 4;
  return bytes;
}

static int64_t
take_number (Header *header, int size)
{
  const uint8_t *bytes = take (header, 1, size);

  return bytes != NULL ? (int64_t) ts_read_be (bytes, size) : 0;
}

static int64_t
take_count (Header *header)
{
  return take_number (header, header->version == 5 ? 8 : 4);
}

static char *
take_name (Header *header)
{
  int64_t length = take_count (header);
  const char *name = (const char *) take (header, length, 1);

  return name != NULL ? g_strndup (name, MIN (length, 4096)) : g_strdup ("");
}

static int64_t
take_list (Header *header, int tag)
{
  int64_t found = take_number (header, 4), count = take_count (header);

  if ((found != tag && count != 0) || count < 0)
    fail (header, "its header is damaged: a list has the wrong tag");
  else if (count > TS_MAX_MEMBERS - header->n_entries)
    fail (header, "it has more than a million variables and attributes, the limit");
  else
    header->n_entries += count;
  return count;
}

static TsLayout
take_type (Header *header)
{
  static const TsDType dtypes[] = { TS_UINT8,  TS_INT8,    TS_UINT8,   TS_INT16,
                                    TS_INT32,  TS_FLOAT32, TS_FLOAT64, TS_UINT8,
                                    TS_UINT16, TS_UINT32,  TS_INT64,   TS_UINT64 };
  int64_t type = take_number (header, 4);

  if (type < 1 || type >= (int64_t) G_N_ELEMENTS (dtypes)) {
    fail (header, "its header is damaged: it names an unknown type");
    type = 0;
  }
  return (TsLayout){ type == CHAR_TYPE ? TS_ELEMENT_BYTES : TS_ELEMENT_NUMBER, dtypes[type],
                     .swapped = true, .item_size = (int64_t) ts_dtype_get_size (dtypes[type]) };
}

/* Without a `file`, it only moves past them. */
static void
take_attributes (Header *header, TsFile *file, const TsMember *member)
{
  for (int64_t n = take_list (header, ATTRIBUTES_TAG); n > 0 && header->error == NULL; n--) {
    g_autofree char *name = take_name (header);
    TsLayout layout = take_type (header);

    layout.shape[layout.rank++] = take_count (header);
    layout.offset = (int64_t) header->at;

    const char *bytes = (const char *) take (header, layout.shape[0], layout.item_size);
    if (bytes == NULL || file == NULL)
      continue;

    g_autoptr (TsArray) array = ts_array_new_from_layout (header->contents, &layout, NULL);
    ts_file_set_attribute (file, member, name,
                           layout.element == TS_ELEMENT_BYTES ? ts_attribute_new_text (
                               bytes, MIN (layout.shape[0], TS_MAX_ATTRIBUTE_SIZE))
                                                              : ts_attribute_new_numbers (array));
  }
}

static Variable *
take_variable (Header *header, const GArray *dimensions)
{
  Variable *variable = g_new0 (Variable, 1);

  variable->name = take_name (header);

  int64_t rank = take_count (header);
  if (rank < 0 || rank > TS_MAX_RANK)
    fail (header, "a variable has more than 32 axes, the limit");
  for (int axis = 0; axis < rank && header->error == NULL; axis++) {
    uint64_t position = take_count (header);

    if (position >= dimensions->len)
      fail (header, "its header is damaged: a variable has an unknown dimension");
    variable->dimensions[axis] = position;
  }
  variable->attributes = header->at;
  take_attributes (header, NULL, NULL);
  variable->layout = take_type (header);
  take_count (header); /* its size, which overflows in a large file */
  variable->layout.offset = take_number (header, header->version == 1 ? 4 : 8);
  if (variable->layout.offset < 0)
    fail (header, "its header is damaged: a variable has a negative offset");
  for (int axis = 0; axis < rank && header->error == NULL; axis++)
    variable->layout.shape[variable->layout.rank++] =
        g_array_index (dimensions, Dimension, variable->dimensions[axis]).size;
  variable->has_records = variable->layout.rank > 0 && variable->layout.shape[0] == 0;
  return variable;
}

/* A record has a slice of each variable that has records, padded unless there is only one. */
static bool
place_records (GPtrArray *variables, int64_t n_records, int64_t file_size, GError **error)
{
  int64_t record_size = 0, size = 0, first = file_size, count = 0;

  for (guint i = 0; i < variables->len; i++) {
    const Variable *variable = variables->pdata[i];
    TsLayout slice = variable->layout;

    if (!variable->has_records)
      continue;
    slice.shape[0] = 1;
    slice.offset = 0;
    if (!ts_layout_get_end (&slice, &size, error))
      return false;
    if (__builtin_add_overflow (record_size, (size + 3) / 4 * 4, &record_size))
      return ts_format_error (error, "its records are too large for any file");
    first = MIN (first, variable->layout.offset);
    count++;
  }
  record_size = count == 1 ? size : record_size;
  for (guint i = 0; i < variables->len; i++) {
    Variable *variable = variables->pdata[i];

    if (variable->has_records) {
      variable->layout.shape[0] =
          n_records >= 0 ? n_records : (file_size - first) / MAX (record_size, 1);
      variable->layout.field_rank = variable->layout.rank - 1;
      variable->layout.record_size = record_size;
    }
  }
  return true;
}

static void
add_variable (TsFile *file, Header *header, Variable *variable)
{
  static const long double fill = TS_NETCDF_FLOAT_FILL;
  TsLayout *layout = &variable->layout;
  g_autoptr (GError) problem = NULL;

  /* The last axis of characters runs along a text. */
  if (layout->element == TS_ELEMENT_BYTES && layout->rank > variable->has_records
      && layout->shape[layout->rank - 1] > 0) {
    layout->item_size = layout->shape[--layout->rank];
    layout->field_rank -= variable->has_records;
  }

  g_autoptr (TsArray) array = ts_array_new_from_layout (header->contents, layout, &problem);
  if (array != NULL && array->element == TS_ELEMENT_BYTES && array->rank == 0) {
    ts_file_set_attribute (file, NULL, variable->name,
                           ts_attribute_new_text ((const char *) array->data,
                                                  MIN (array->item_size, TS_MAX_ATTRIBUTE_SIZE)));
    return;
  }
  if (array != NULL)
    ts_file_add_array (file, variable->name, array, NULL);
  else
    ts_file_add_problem (file, variable->name, ts_dtype_get_name (layout->dtype),
                         (TsInts){ layout->shape, layout->rank }, problem->message);
  variable->member = ts_file_get_newest (file);
  header->at = variable->attributes;
  header->n_entries = 0;
  take_attributes (header, file, variable->member);
  ts_cf_unpack (file, variable->member, ts_dtype_is_float (layout->dtype) ? &fill : NULL);
}

static void
name_axes (TsFile *file, const Variable *variable, const GArray *dimensions)
{
  for (int axis = 0; variable->member != NULL && axis < variable->layout.rank; axis++) {
    const char *name = g_array_index (dimensions, Dimension, variable->dimensions[axis]).name;

    ts_cf_set_axis (file, variable->member, axis, name, ts_file_find_member (file, name, NULL));
  }
}

static void
clear_dimension (gpointer dimension)
{
  g_free (((Dimension *) dimension)->name);
}

static void
free_variable (gpointer variable)
{
  g_free (((Variable *) variable)->name);
  g_free (variable);
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= 4 && memcmp (bytes, "CDF", 3) == 0
         && (bytes[3] == 1 || bytes[3] == 2 || bytes[3] == 5);
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (contents, &size);

  if (!recognise (bytes, size))
    return ts_format_error (error, "it is not a NetCDF file: it starts with neither “CDF” nor the "
                                   "signature of HDF5");

  Header header = { contents, 4, bytes[3] };
  g_autoptr (GArray) dimensions = g_array_new (FALSE, FALSE, sizeof (Dimension));
  g_autoptr (GPtrArray) variables = g_ptr_array_new_with_free_func (free_variable);
  int64_t n_records = take_count (&header);

  if (header.version != 5 && n_records == G_MAXUINT32) /* the writer did not know */
    n_records = -1;
  g_array_set_clear_func (dimensions, clear_dimension);
  for (int64_t n = take_list (&header, DIMENSIONS_TAG); n > 0 && header.error == NULL; n--) {
    Dimension dimension = { take_name (&header) };

    dimension.size = take_count (&header);
    g_array_append_val (dimensions, dimension);
  }
  take_attributes (&header, file, NULL);
  for (int64_t n = take_list (&header, VARIABLES_TAG); n > 0 && header.error == NULL; n--)
    g_ptr_array_add (variables, take_variable (&header, dimensions));

  bool is_sound =
      header.error == NULL && place_records (variables, n_records, (int64_t) size, &header.error);
  for (guint i = 0; is_sound && i < variables->len; i++)
    add_variable (file, &header, variables->pdata[i]);
  for (guint i = 0; is_sound && i < variables->len; i++)
    name_axes (file, variables->pdata[i], dimensions);
  if (header.error == NULL)
    return ts_file_review_members (file, error);
  g_propagate_error (error, header.error);
  return false;
}

const TsFormat ts_netcdf_format = { "netcdf", "nc nc4 cdf", recognise, list };
