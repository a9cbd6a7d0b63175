#include "formats/scientific/hdf5/server/fields.h"

#define MAX_DEPTH 32
#define MAX_NOTED_NAMES 32

static void
clear_field (gpointer data)
{
  Field *field = data;

  g_free (field->name);
  g_free (field->note);
  close_handle (&field->memory_type);
}

static bool
fills_its_bytes (hid_t type)
{
  H5T_order_t order = H5Tget_order (type);

  return H5Tget_precision (type) == 8 * H5Tget_size (type)
         && (order == H5T_ORDER_LE || order == H5T_ORDER_BE);
}

static void
convert_to (Field *field, TsDType dtype, hid_t native)
{
  close_handle (&field->memory_type);
  field->memory_type = H5Tcopy (native);
  field->item_size = (int64_t) H5Tget_size (native);
  field->dtype = dtype;
  field->swapped = false;
  field->is_converted = true;
}

static void
refuse (Field *field, const char *what)
{
  field->kind = TS_HDF5_FIELD_UNREADABLE;
  g_free (field->note);
  field->note = g_strconcat ("it holds ", what, ", which make no array", NULL);
}

static void
read_integer (hid_t type, Field *field)
{
  const hid_t natives[] = { H5T_NATIVE_UINT8,  H5T_NATIVE_INT8,   H5T_NATIVE_UINT16,
                            H5T_NATIVE_INT16,  H5T_NATIVE_UINT32, H5T_NATIVE_INT32,
                            H5T_NATIVE_UINT64, H5T_NATIVE_INT64 };
  size_t size = H5Tget_size (type);
  int row = 2 * (size <= 1 ? 0 : size <= 2 ? 1 : size <= 4 ? 2 : 3);

  row += H5Tget_class (type) == H5T_INTEGER && H5Tget_sign (type) == H5T_SGN_2;
  field->dtype = TS_UINT8 + row;
  field->swapped = H5Tget_order (type) == H5T_ORDER_BE;
  if (H5Tget_precision (type) > 64)
    refuse (field, "integers of more than 64 bits");
  else if (!fills_its_bytes (type) || size != H5Tget_size (natives[row]))
    convert_to (field, field->dtype, natives[row]);
}

static void
read_float (hid_t type, Field *field)
{
  static const struct {
    size_t exponent_bits, fraction_bits;
    TsDType dtype;
  } known[] = { { 5, 2, TS_FLOAT8_E5M2 },
                { 5, 10, TS_FLOAT16 },
                { 8, 7, TS_BFLOAT16 },
                { 8, 23, TS_FLOAT32 },
                { 11, 52, TS_FLOAT64 } };
  size_t sign = 0, exponent = 0, exponent_bits = 0, fraction = 0, fraction_bits = 0;

  H5Tget_fields (type, &sign, &exponent, &exponent_bits, &fraction, &fraction_bits);
  field->swapped = H5Tget_order (type) == H5T_ORDER_BE;
  for (size_t i = 0; i < G_N_ELEMENTS (known); i++)
    if (exponent_bits == known[i].exponent_bits && fraction_bits == known[i].fraction_bits
        && fraction == 0 && exponent == fraction_bits && sign == exponent + exponent_bits
        && sign + 1 == H5Tget_precision (type) && fills_its_bytes (type)
        && H5Tget_ebias (type) == (1U << (exponent_bits - 1)) - 1
        && H5Tget_norm (type) == H5T_NORM_IMPLIED) {
      field->dtype = known[i].dtype;
      return;
    }
  if (exponent_bits < 8 && fraction_bits <= 23)
    convert_to (field, TS_FLOAT32, H5T_NATIVE_FLOAT);
  else
    convert_to (field, TS_FLOAT64, H5T_NATIVE_DOUBLE);
  if (fraction_bits > 52)
    field->note = g_strdup ("Extended precision is rounded to float64.");
}

static char *
dup_member_name (hid_t type, int position)
{
  char *name = H5Tget_member_name (type, position);
  char *copy = g_strdup (name != NULL ? name : "");

  H5free_memory (name);
  return copy;
}

static void
read_enum (hid_t type, Field *field)
{
  g_auto (Handle) base = H5Tget_super (type);
  g_autoptr (GString) names = g_string_new (NULL);
  int count = H5Tget_nmembers (type);

  read_integer (base, field);
  for (int i = 0; i < MIN (count, MAX_NOTED_NAMES) && H5Tget_size (type) <= sizeof (int64_t); i++) {
    g_autofree char *name = dup_member_name (type, i);
    int64_t value = 0;

    H5Tget_member_value (type, i, &value);
    H5Tconvert (base, H5T_NATIVE_INT64, 1, &value, NULL, H5P_DEFAULT);
    g_string_append_printf (names, "%s%" G_GINT64_FORMAT " is %s", i > 0 ? ", " : "", value, name);
  }
  if (field->item_size == 1 && g_ascii_strcasecmp (names->str, "0 is false, 1 is true") == 0)
    field->dtype = TS_BOOL;
  else if (field->note == NULL)
    field->note = g_strconcat (names->str, count > MAX_NOTED_NAMES ? ", …" : ".", NULL);
}

static void
read_complex (hid_t part, Field *field)
{
  read_float (part, field);
  field->dtype = field->is_converted          ? TS_DTYPE_AUTO
                 : field->dtype == TS_FLOAT32 ? TS_COMPLEX64
                 : field->dtype == TS_FLOAT64 ? TS_COMPLEX128
                                              : TS_DTYPE_AUTO;
}

/* h5py's complex numbers. */
static bool
read_pair (hid_t type, Field *field)
{
  if (H5Tget_nmembers (type) != 2 || H5Tget_member_class (type, 0) != H5T_FLOAT)
    return false;

  g_autofree char *first = dup_member_name (type, 0), *second = dup_member_name (type, 1);
  g_auto (Handle) real = H5Tget_member_type (type, 0);
  g_auto (Handle) imaginary = H5Tget_member_type (type, 1);
  if (strcmp (first, "r") != 0 || strcmp (second, "i") != 0 || H5Tequal (real, imaginary) <= 0
      || H5Tget_member_offset (type, 0) != 0 || H5Tget_member_offset (type, 1) != H5Tget_size (real)
      || H5Tget_size (type) != 2 * H5Tget_size (real))
    return false;
  read_complex (real, field);
  return field->dtype != TS_DTYPE_AUTO;
}

static void
read_leaf (hid_t type, Field *field)
{
  switch (H5Tget_class (type)) {
  case H5T_INTEGER:
  case H5T_BITFIELD:
    read_integer (type, field);
    break;
  case H5T_FLOAT:
    read_float (type, field);
    break;
  case H5T_ENUM:
    read_enum (type, field);
    break;
  case H5T_STRING:
    field->element = TS_ELEMENT_BYTES;
    field->kind = H5Tis_variable_str (type) > 0 ? TS_HDF5_FIELD_TEXT : TS_HDF5_FIELD_FIXED;
    break;
  case H5T_OPAQUE:
    field->element = TS_ELEMENT_RAW;
    break;
  case H5T_REFERENCE:
    field->kind = TS_HDF5_FIELD_REFERENCE;
    convert_to (field, TS_UINT64, H5T_STD_REF_OBJ);
    if (H5Tequal (type, H5T_STD_REF_OBJ) <= 0)
      refuse (field, "references");
    break;
#if H5_VERS_MAJOR >= 2
  case H5T_COMPLEX: {
    g_auto (Handle) part = H5Tget_super (type);

    read_complex (part, field);
    if (field->dtype == TS_DTYPE_AUTO)
      refuse (field, "complex numbers of an unusual size");
    break;
  }
#endif
  case H5T_VLEN:
    refuse (field, "lists of different lengths");
    break;
  default:
    refuse (field, "values of an unknown type");
  }
}

static void add_fields (hid_t type, int depth, GArray *fields);

static void
add_member (hid_t type, int position, int depth, GArray *fields)
{
  g_auto (Handle) inner = H5Tget_member_type (type, position);
  g_autofree char *name = dup_member_name (type, position);
  guint first = fields->len;

  add_fields (inner, depth + 1, fields);
  for (guint i = first; i < fields->len; i++) {
    Field *field = &g_array_index (fields, Field, i);
    g_autofree char *inner_name = field->name;
    g_auto (Handle) memory_type = field->memory_type;

    field->name = g_strjoin (".", name, inner_name, NULL);
    field->offset += (int64_t) H5Tget_member_offset (type, position);
    field->memory_type = H5Tcreate (H5T_COMPOUND, H5Tget_size (memory_type));
    H5Tinsert (field->memory_type, name, 0, memory_type);
  }
}

static void
add_array (hid_t type, int depth, GArray *fields)
{
  g_auto (Handle) inner = H5Tget_super (type);
  hsize_t shape[H5S_MAX_RANK];
  int rank = H5Tget_array_dims2 (type, shape);
  guint first = fields->len;

  add_fields (inner, depth + 1, fields);
  for (guint i = first; i < fields->len; i++) {
    Field *field = &g_array_index (fields, Field, i);
    uint64_t stride = H5Tget_size (inner);

    if (rank < 0 || field->rank + rank > TS_MAX_RANK) {
      refuse (field, "values of more than 32 axes");
      continue;
    }
    memmove (field->shape + rank, field->shape, field->rank * sizeof *field->shape);
    memmove (field->strides + rank, field->strides, field->rank * sizeof *field->strides);
    field->rank += rank;
    for (int axis = rank - 1; axis >= 0; stride *= shape[axis--]) {
      field->shape[axis] = (int64_t) shape[axis];
      field->strides[axis] = (int64_t) stride;
    }

    g_auto (Handle) memory_type = field->memory_type;
    field->memory_type = H5Tarray_create2 (memory_type, rank, shape);
  }
}

static void
add_fields (hid_t type, int depth, GArray *fields)
{
  Field field = { .dtype = TS_DTYPE_AUTO,
                  .item_size = (int64_t) H5Tget_size (type),
                  .memory_type = H5Tcopy (type) };
  H5T_class_t class = depth < MAX_DEPTH ? H5Tget_class (type) : H5T_NO_CLASS;

  if (class == H5T_ARRAY) {
    clear_field (&field);
    add_array (type, depth, fields);
  } else if (class == H5T_COMPOUND && !read_pair (type, &field)) {
    clear_field (&field);
    for (int i = 0, count = H5Tget_nmembers (type); i < count; i++)
      add_member (type, i, depth, fields);
  } else {
    if (class != H5T_COMPOUND)
      read_leaf (type, &field);
    g_array_append_val (fields, field);
  }
}

GArray *
list_fields (hid_t type)
{
  GArray *fields = g_array_new (FALSE, FALSE, sizeof (Field));

  g_array_set_clear_func (fields, clear_field);
  add_fields (type, 0, fields);
  return fields;
}

bool
has_fixed_records (const GArray *fields)
{
  for (guint i = 0; i < fields->len; i++)
    if (g_array_index (fields, Field, i).kind != TS_HDF5_FIELD_FIXED)
      return false;
  return true;
}

void
describe_field (const Field *field, bool with_place, GVariantBuilder *message)
{
  ts_hdf5_put_int (message, "kind", field->kind);
  ts_hdf5_put_int (message, "element", field->element);
  ts_hdf5_put_int (message, "dtype", field->dtype);
  ts_hdf5_put_int (message, "swapped", field->swapped);
  ts_hdf5_put_int (message, "item_size", field->item_size);
  if (field->name != NULL)
    ts_hdf5_put (message, "name", g_variant_new_bytestring (field->name));
  if (field->note != NULL)
    ts_hdf5_put (message, "note", g_variant_new_bytestring (field->note));
  if (field->rank > 0) {
    ts_hdf5_put_sizes (message, "shape", field->shape, field->rank);
    ts_hdf5_put_sizes (message, "strides", field->strides, field->rank);
  }
  if (with_place && !field->is_converted)
    ts_hdf5_put_int (message, "offset", field->offset);
}

GBytes *
pad_texts (char **texts, size_t count, int64_t *item_size, GError **error)
{
  size_t longest = 1;

  for (size_t i = 0; i < count; i++)
    longest = texts[i] != NULL ? MAX (longest, strlen (texts[i])) : longest;

  char *padded =
      count <= TS_HDF5_MAX_TEXT_SIZE / longest ? g_try_malloc0 (count * longest + 1) : NULL;
  for (size_t i = 0; i < count; i++) {
    if (padded != NULL && texts[i] != NULL)
      memcpy (padded + i * longest, texts[i], strlen (texts[i]));
    H5free_memory (texts[i]);
  }
  *item_size = (int64_t) longest;
  if (padded != NULL)
    return g_bytes_new_take (padded, count * longest);
  ts_format_error (error, "its texts take more than 256 MiB, the limit");
  return NULL;
}
