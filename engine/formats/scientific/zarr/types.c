#include "formats/scientific/zarr/types.h"

#include "formats/numpy/npy-header.h"
#include "formats/scientific/zarr/json.h"

#define MAX_FILL_SIZE (16 << 20)

/* NumPy's string for one of version 3's types. */
static char *
translate (const TsLiteral *type)
{
  const char *name = ts_zarr_get_name (type);
  const TsLiteral *settings = ts_zarr_get_settings (type);
  long double length = 0, factor = 1;
  guint64 bits;

  ts_zarr_to_number (ts_zarr_get (settings, "length_bytes"), &length);
  ts_zarr_to_number (ts_zarr_get (settings, "scale_factor"), &factor);
  if (strcmp (name, "numpy.datetime64") == 0 || strcmp (name, "numpy.timedelta64") == 0) {
    g_autofree char *multiple = factor != 1 ? g_strdup_printf ("%.0Lf", factor) : g_strdup ("");

    return g_strdup_printf ("%c8[%s%s]", name[strlen ("numpy.")] == 'd' ? 'M' : 'm', multiple,
                            ts_zarr_get_text (settings, "unit"));
  }
  if (strcmp (name, "fixed_length_utf32") == 0)
    return g_strdup_printf ("U%.0Lf", length / 4);
  if (strcmp (name, "null_terminated_bytes") == 0 || strcmp (name, "raw_bytes") == 0)
    return g_strdup_printf ("%c%.0Lf", *name == 'n' ? 'S' : 'V', length);
  if (*name == 'r' && g_ascii_string_to_unsigned (name + 1, 10, 8, G_MAXINT32, &bits, NULL))
    return g_strdup_printf ("V%d", (int) (bits / 8));
  if (strcmp (name, "string") == 0 || strcmp (name, "variable_length_bytes") == 0
      || strcmp (name, "bytes") == 0)
    return g_strdup ("O");
  return g_strdup (name);
}

/* Version 3's records have fields as pairs, or as dictionaries. */
static bool
add_fields (TsZarrEncoding *encoding, const TsLiteral *type, const char *name, GError **error)
{
  const TsLiteral *entries = ts_zarr_get (ts_zarr_get_settings (type), "fields"), *entry;

  if (entries == NULL) {
    g_autofree char *descr = translate (type);
    TsNpyField field = { .name = g_strdup (name), .layout.offset = encoding->grid.item_size };
    bool is_known = ts_npy_parse_type (descr, &field, NULL);

    g_array_append_val (encoding->fields, field);
    encoding->grid.item_size += field.layout.item_size;
    return is_known
           || ts_format_error (error, "its data type “%.60s” is not supported",
                               ts_zarr_get_name (type));
  }
  for (guint i = 0; (entry = ts_zarr_get_item (entries, i)) != NULL; i++) {
    bool is_pair = entry->kind == TS_LITERAL_LIST;
    g_autofree char *field_name =
        g_strdup_printf ("%s%s%.200s", name != NULL ? name : "", name != NULL ? "." : "",
                         ts_zarr_get_name (is_pair ? ts_zarr_get_item (entry, 0) : entry));

    if (!add_fields (encoding,
                     is_pair ? ts_zarr_get_item (entry, 1) : ts_zarr_get (entry, "data_type"),
                     field_name, error))
      return false;
  }
  return true;
}

bool
ts_zarr_parse_type (TsZarrEncoding *encoding, const TsLiteral *type, GError **error)
{
  if (type == NULL)
    return ts_format_error (error, "its metadata names no data type");
  if (type->kind == TS_LITERAL_LIST
          ? !ts_npy_parse_descr (type, encoding->fields, &encoding->grid.item_size, error)
          : !add_fields (encoding, type, NULL, error))
    return false;
  for (guint i = 0; i < encoding->fields->len; i++) {
    TsNpyField *field = &g_array_index (encoding->fields, TsNpyField, i);

    if (field->is_pickled && field->name != NULL)
      return ts_format_error (error, "its records hold Python objects");
    if (field->encoding != TS_NPY_PLAIN)
      field->problem = "its numbers are of a precision that is not supported";
    if (field->layout.rank + encoding->grid.rank > TS_MAX_RANK)
      return ts_format_error (error, "it has more than %d axes, the limit", TS_MAX_RANK);
    encoding->is_text = field->is_pickled;
  }
  return encoding->fields->len > 0 || ts_format_error (error, "its records have no fields");
}

/* A float may also be given by its bits, as in "0x7fc00000". */
static bool
parse_real (const TsLiteral *value, TsDType dtype, void *item)
{
  long double number;
  guint64 bits;

  if (ts_zarr_to_number (value, &number)) {
    double real = (double) number;

    if (value->kind == TS_LITERAL_INTEGER || value->kind == TS_LITERAL_UNSIGNED)
      ts_dtype_convert (item, dtype, 1, &value->integer,
                        value->kind == TS_LITERAL_INTEGER ? TS_INT64 : TS_UINT64, 1, 1);
    else
      ts_dtype_convert (item, dtype, 1, &real, TS_FLOAT64, 1, 1);
    return true;
  }
  if (value == NULL || value->kind != TS_LITERAL_STRING)
    return false;
  if (strcmp (value->string, "NaT") == 0)
    bits = UINT64_C (1) << 63;
  else if (!g_str_has_prefix (value->string, "0x")
           || !g_ascii_string_to_unsigned (value->string + 2, 16, 0, G_MAXUINT64, &bits, NULL))
    return false;
  memcpy (item, &bits, ts_dtype_get_size (dtype));
  return true;
}

static bool
parse_number (const TsLiteral *value, const TsLayout *layout, uint8_t *item)
{
  TsDType dtype = layout->dtype, part = dtype == TS_COMPLEX64 ? TS_FLOAT32 : TS_FLOAT64;
  uint64_t aligned[2] = { 0 };
  bool is_known = !ts_dtype_is_complex (dtype) ? parse_real (value, dtype, aligned)
                  : value->kind != TS_LITERAL_LIST
                      ? parse_real (value, part, aligned)
                      : parse_real (ts_zarr_get_item (value, 0), part, aligned)
                            && parse_real (ts_zarr_get_item (value, 1), part,
                                           (char *) aligned + ts_dtype_get_size (part));

  ts_zarr_swap ((TsZarrNumber){ dtype, layout->swapped }, aligned, 1);
  memcpy (item, aligned, layout->item_size);
  return is_known;
}

/* Bytes are in base64, or are listed. */
static bool
parse_bytes (const TsLiteral *value, uint8_t *item, size_t size)
{
  gsize length = 0;
  g_autofree guchar *bytes =
      value->kind == TS_LITERAL_STRING ? g_base64_decode (value->string, &length) : NULL;

  if (length > 0)
    memcpy (item, bytes, MIN (length, size));
  for (guint i = 0; i < size && ts_zarr_get_item (value, i) != NULL; i++)
    item[i] = value->items[i].kind == TS_LITERAL_INTEGER ? value->items[i].integer : 0;
  return true;
}

static bool
parse_field (const TsLiteral *value, const TsLayout *layout, uint8_t *item)
{
  if (layout->element == TS_ELEMENT_NUMBER)
    return parse_number (value, layout, item);
  if (layout->element != TS_ELEMENT_UCS4 || value->kind != TS_LITERAL_STRING)
    return parse_bytes (value, item, layout->item_size);

  g_autofree char *valid = g_utf8_make_valid (value->string, -1);
  int64_t at = 0;
  for (const char *c = valid; *c != '\0' && at < layout->item_size; c = g_utf8_next_char (c)) {
    gunichar code = g_utf8_get_char (c);

    code = layout->swapped ? GUINT32_SWAP_LE_BE (code) : code;
    memcpy (item + at, &code, sizeof code);
    at += sizeof code;
  }
  return true;
}

bool
ts_zarr_parse_fill (TsZarrEncoding *encoding, const TsLiteral *fill, GError **error)
{
  size_t size = encoding->grid.item_size;

  if (fill == NULL || (encoding->is_text && fill->kind != TS_LITERAL_STRING))
    return true;
  if (encoding->is_text) {
    encoding->fill = g_bytes_new (fill->string, strlen (fill->string));
    return true;
  }
  if (size > MAX_FILL_SIZE)
    return ts_format_error (error, "an element of it takes more than 16 MiB, the limit");

  uint8_t *record = g_malloc0 (size + 1);
  encoding->fill = g_bytes_new_take (record, size);
  for (guint i = 0; i < encoding->fields->len; i++) {
    const TsNpyField *field = &g_array_index (encoding->fields, TsNpyField, i);
    const TsLiteral *value = field->name != NULL ? ts_zarr_get (fill, field->name) : fill;

    if (field->name != NULL && fill->kind != TS_LITERAL_DICT)
      return parse_bytes (fill, record, size);
    if (value != NULL && field->layout.rank == 0
        && !parse_field (value, &field->layout, record + field->layout.offset))
      return ts_format_error (error, "its fill value does not fit its data type");
  }
  return true;
}
