#include "formats/typestr.h"

#include <inttypes.h>
#include <math.h>

/* The first code of a dtype is the one written. */
static const struct {
  const char *code;
  TsDType dtype;
  const char *note;
} codes[] = {
  { "b1", TS_BOOL },
  { "u1", TS_UINT8 },
  { "i1", TS_INT8 },
  { "u2", TS_UINT16 },
  { "i2", TS_INT16 },
  { "u4", TS_UINT32 },
  { "i4", TS_INT32 },
  { "u8", TS_UINT64 },
  { "i8", TS_INT64 },
  { "f1", TS_FLOAT8_E5M2 },
  { "f2", TS_FLOAT16 },
  { "f4", TS_FLOAT32 },
  { "f8", TS_FLOAT64 },
  { "c8", TS_COMPLEX64 },
  { "c16", TS_COMPLEX128 },
  { "V2", TS_BFLOAT16, "The file says only “two bytes”, which by convention is bfloat16." },
  { "V1", TS_UINT8,
    "The file says only “one byte”, as it does for most float8 types. Read it as the type that "
    "you saved." },
  { "g2", TS_BFLOAT16 },
  { "?", TS_BOOL },
};

static void
clear_field (gpointer data)
{
  TsNpyField *field = data;

  g_free (field->name);
  g_free (field->type_name);
}

GArray *
ts_npy_fields_new (void)
{
  GArray *fields = g_array_new (FALSE, FALSE, sizeof (TsNpyField));

  g_array_set_clear_func (fields, clear_field);
  return fields;
}

static bool
parse_number_type (const char *code, TsNpyField *field)
{
  /* Some writers put a name such as "bfloat16" here. */
  TsDType dtype = strlen (code) > 3 ? ts_dtype_from_name (code) : TS_DTYPE_AUTO;

  for (size_t i = 0; i < G_N_ELEMENTS (codes); i++)
    if (strcmp (code, codes[i].code) == 0) {
      dtype = codes[i].dtype;
      field->note = codes[i].note;
    }
  if (g_str_has_prefix (code, "M8") || g_str_has_prefix (code, "m8")) {
    dtype = TS_INT64;
    field->type_name = g_strconcat (code[0] == 'M' ? "datetime64" : "timedelta64", code + 2, NULL);
    field->note = "Times are read as int64 counts of their unit; dates count from 1970.";
  }
  if (dtype == TS_DTYPE_AUTO)
    return false;
  field->dtype = field->layout.dtype = dtype;
  field->layout.item_size = (int64_t) ts_dtype_get_size (dtype);
  return true;
}

bool
ts_npy_parse_type (const char *descr, TsNpyField *field, GError **error)
{
  const char *code = descr + (*descr != '\0' && strchr ("<>=|", *descr) != NULL);
  TsLayout *layout = &field->layout;
  int64_t size = 0;

  layout->swapped = *descr == '>';
  if (parse_number_type (code, field))
    return true;

  bool sized = *code != '\0'
               && g_ascii_string_to_signed (code + 1, 10, 0, TS_NPY_MAX_ITEM_SIZE, &size, NULL);
  layout->element = TS_ELEMENT_RAW;
  layout->item_size = size;
  field->dtype = TS_DTYPE_AUTO;
  if (*code == 'O') {
    field->type_name = g_strdup ("object");
    field->problem = "it holds pickled Python objects, not numbers";
    field->is_pickled = true;
  } else if (strcmp (code, "c4") == 0) {
    field->type_name = g_strdup ("complex32");
    field->encoding = TS_NPY_COMPLEX32;
    field->dtype = TS_COMPLEX64;
  } else if (strcmp (code, "f16") == 0 || strcmp (code, "c32") == 0) {
    field->type_name = g_strdup (*code == 'f' ? "longdouble" : "clongdouble");
    field->encoding = TS_NPY_EXTENDED;
    field->dtype = *code == 'f' ? TS_FLOAT64 : TS_COMPLEX128;
    field->note = "Extended precision is rounded to float64.";
  } else if (sized && *code == 'U') {
    field->type_name = g_strdup ("str");
    layout->element = TS_ELEMENT_UCS4;
    layout->item_size = size * 4;
  } else if (sized && (*code == 'S' || *code == 'a')) {
    field->type_name = g_strdup ("bytes");
    layout->element = TS_ELEMENT_BYTES;
  } else if (sized && *code == 'V') {
    field->type_name = g_strdup ("void");
  } else {
    return ts_format_error (error, "the header names an unknown dtype, “%.40s”", descr);
  }
  return true;
}

char *
ts_npy_dup_type (const TsArray *array)
{
  if (array->element == TS_ELEMENT_UCS4)
    return g_strdup_printf ("<U%" PRId64, array->item_size / 4);
  if (array->element != TS_ELEMENT_NUMBER)
    return g_strdup_printf ("|%c%" PRId64, array->element == TS_ELEMENT_BYTES ? 'S' : 'V',
                            array->item_size);
  for (size_t i = 0; i < G_N_ELEMENTS (codes); i++)
    if (codes[i].dtype == array->dtype)
      return g_strconcat (array->item_size > 1 || array->dtype == TS_FLOAT8_E5M2 ? "<" : "|",
                          codes[i].code, NULL);

  /* "V1" would lose the type. NumPy knows this name once ml_dtypes is imported. */
  return g_strdup (ts_dtype_get_name (array->dtype));
}

/* The x87 format, whatever this machine's own long double is. */
static double
decode_extended (const uint8_t *stored, bool swapped)
{
  uint8_t bytes[16];

  for (int i = 0; i < 16; i++)
    bytes[i] = stored[swapped ? 15 - i : i];

  uint64_t mantissa = ts_read_le (bytes, 8);
  int exponent = (int) ts_read_le (bytes + 8, 2) & 0x7FFF;
  double magnitude = exponent < 0x7FFF    ? ldexp ((double) mantissa, exponent - 16383 - 63)
                     : mantissa << 1 == 0 ? INFINITY
                                          : NAN;

  return bytes[9] & 0x80 ? -magnitude : magnitude;
}

static TsArray *
decode (TsArray *raw, const TsNpyField *field, const TsMonitor *monitor, GError **error)
{
  void *data;
  g_autoptr (TsArray) array =
      ts_array_allocate (field->dtype, ts_array_get_shape (raw), &data, error);
  int64_t count = ts_array_get_numel (raw), parts = field->dtype == TS_FLOAT64 ? 1 : 2;

  for (int64_t i = 0; array != NULL && i < count; i++) {
    uint16_t element[16];

    if (i % 65536 == 0 && !ts_monitor_update (monitor, (double) i / (double) count, error))
      return NULL;
    ts_array_copy_flat (raw, i, 1, element);
    for (int64_t part = 0; part < parts; part++)
      if (field->encoding == TS_NPY_EXTENDED) {
        ((double *) data)[i * parts + part] =
            decode_extended ((uint8_t *) element + 16 * part, raw->swapped);
      } else {
        uint16_t half = raw->swapped ? GUINT16_SWAP_LE_BE (element[part]) : element[part];

        ts_dtype_convert ((float *) data + 2 * i + part, TS_FLOAT32, 1, &half, TS_FLOAT16, 1, 1);
      }
  }
  return g_steal_pointer (&array);
}

TsArray *
ts_npy_read_field (GBytes *bytes, const TsNpyField *field, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsArray) array = ts_array_new_from_layout (bytes, &field->layout, error);

  if (array == NULL || field->encoding == TS_NPY_PLAIN)
    return g_steal_pointer (&array);
  return decode (array, field, monitor, error);
}
