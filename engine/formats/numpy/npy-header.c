#include "formats/numpy/npy-header.h"

#include "array/literal.h"

#define MAX_HEADER_SIZE (1 << 20)
#define MAX_FIELD_NAME 1024

static bool parse_descr (const TsLiteral *descr, const char *name, const TsLayout *outer,
                         GArray *fields, int64_t *size, GError **error);

/* One (name, type) or (name, type, shape) of a record, which starts at `layout.offset`. */
static bool
parse_entry (const TsLiteral *entry, const char *parent, TsLayout layout, GArray *fields,
             int64_t *size, GError **error)
{
  if (entry->kind != TS_LITERAL_LIST || entry->n_items < 2 || entry->n_items > 3)
    return ts_format_error (error, "the header has a record field that is not (name, type)");

  const TsLiteral *name = &entry->items[0];
  if (name->kind == TS_LITERAL_LIST && name->n_items == 2) /* a title and a name */
    name = &name->items[1];
  if (name->kind != TS_LITERAL_STRING)
    return ts_format_error (error, "the header has a record field without a name");

  g_autofree char *path =
      g_strconcat (parent != NULL ? parent : "", parent != NULL ? "." : "", name->string, NULL);
  int first_axis = layout.rank;
  guint first_field = fields->len;

  if (strlen (path) > MAX_FIELD_NAME)
    return ts_format_error (error, "the header has a field name of over %d bytes", MAX_FIELD_NAME);
  if (entry->n_items == 3
      && !ts_literal_append_shape (&entry->items[2], layout.shape, &layout.rank, error))
    return false;
  layout.field_rank += layout.rank - first_axis;
  if (!parse_descr (&entry->items[1], path, &layout, fields, size, error))
    return false;

  for (int axis = first_axis; axis < layout.rank; axis++)
    if (layout.shape[axis] < 0 || __builtin_mul_overflow (*size, layout.shape[axis], size)
        || *size > TS_NPY_MAX_ITEM_SIZE)
      return ts_format_error (error, "the field “%s” has a negative or too large shape", path);
  if (*name->string == '\0') /* padding */
    g_array_set_size (fields, first_field);
  if (entry->items[1].kind == TS_LITERAL_LIST && layout.rank > first_axis)
    for (guint i = first_field; i < fields->len; i++)
      g_array_index (fields, TsNpyField, i).problem = TS_NPY_NESTED_PROBLEM;
  return true;
}

/* Adds the fields of a type, and gives its size. */
static bool
parse_descr (const TsLiteral *descr, const char *name, const TsLayout *outer, GArray *fields,
             int64_t *size, GError **error)
{
  *size = 0;
  if (descr->kind == TS_LITERAL_STRING) {
    TsNpyField field = { .name = g_strdup (name), .layout = *outer };
    bool parsed = ts_npy_parse_type (descr->string, &field, error);

    g_array_append_val (fields, field);
    *size = field.layout.item_size;
    return parsed;
  }
  if (descr->kind != TS_LITERAL_LIST)
    return ts_format_error (error, "the header has a dtype that is neither a string nor a list");

  for (guint i = 0; i < descr->n_items; i++) {
    TsLayout layout = *outer;
    int64_t entry_size = 0;

    layout.offset += *size;
    if (!parse_entry (&descr->items[i], name, layout, fields, &entry_size, error))
      return false;
    *size += entry_size;
  }
  return true;
}

bool
ts_npy_parse_descr (const TsLiteral *descr, GArray *fields, int64_t *size, GError **error)
{
  return parse_descr (descr, NULL, &(TsLayout){ 0 }, fields, size, error);
}

static size_t
get_text_offset (const uint8_t *bytes)
{
  return bytes[6] == 1 ? 10 : 12;
}

bool
ts_npy_get_header_size (const uint8_t *bytes, size_t size, size_t *header_size, GError **error)
{
  if (size == 0 || memcmp (bytes, TS_NPY_MAGIC, MIN (size, strlen (TS_NPY_MAGIC))) != 0)
    return ts_format_error (error, "it is not a .npy file: it does not start with \\x93NUMPY");
  if (size < TS_NPY_PREAMBLE_SIZE)
    return ts_format_error (error, "it is truncated: the header ends after %zu bytes", size);
  if (bytes[6] < 1 || bytes[6] > 3)
    return ts_format_error (error, "the header is of version %d.%d, and only 1 to 3 are known",
                            bytes[6], bytes[7]);

  size_t offset = get_text_offset (bytes);
  *header_size = offset + ts_read_le (bytes + 8, offset - 8);
  return *header_size <= MAX_HEADER_SIZE
         || ts_format_error (error, "the header claims %zu bytes, and the limit is %d",
                             *header_size, MAX_HEADER_SIZE);
}

static TsLiteral *
parse_text (const uint8_t *bytes, size_t header_size, GError **error)
{
  size_t offset = MIN (get_text_offset (bytes), header_size), length = header_size - offset;
  const char *text = (const char *) bytes + offset;
  g_autofree char *converted = NULL;

  if (bytes[6] < 3) {
    text = converted =
        g_convert (text, (gssize) length, "UTF-8", "ISO-8859-1", NULL, &length, error);
    if (text == NULL)
      return NULL;
  }

  TsLiteral *dict = ts_literal_parse (text, length, error);
  if (dict == NULL)
    g_prefix_error (error, "the header is damaged: ");
  return dict;
}

static bool
parse_dict (const TsLiteral *dict, TsLayout *layout, GArray *fields, int64_t file_size,
            GError **error)
{
  const TsLiteral *shape = ts_literal_lookup (dict, "shape", TS_LITERAL_LIST);
  const TsLiteral *order = ts_literal_lookup (dict, "fortran_order", TS_LITERAL_BOOL);
  const TsLiteral *descr = ts_literal_lookup (dict, "descr", TS_LITERAL_STRING);
  int64_t record_size = 0;
  bool pickled = false;

  if (descr == NULL)
    descr = ts_literal_lookup (dict, "descr", TS_LITERAL_LIST);
  if (shape == NULL || order == NULL || descr == NULL)
    return ts_format_error (error, "the header has no valid “%s”",
                            shape == NULL   ? "shape"
                            : order == NULL ? "fortran_order"
                                            : "descr");
  layout->fortran = order->integer;
  if (!ts_literal_append_shape (shape, layout->shape, &layout->rank, error)
      || !parse_descr (descr, NULL, layout, fields, &record_size, error))
    return false;

  for (guint i = 0; i < fields->len; i++)
    pickled |= g_array_index (fields, TsNpyField, i).is_pickled;
  for (guint i = 0; i < fields->len; i++) {
    TsNpyField *field = &g_array_index (fields, TsNpyField, i);

    field->layout.record_size = record_size;
    field->is_pickled = pickled;
    if (!ts_layout_check (&field->layout, pickled ? INT64_MAX : file_size, error))
      return false;
  }
  return true;
}

GArray *
ts_npy_parse_header (const uint8_t *bytes, size_t size, int64_t file_size, GError **error)
{
  size_t header_size = 0;

  if (!ts_npy_get_header_size (bytes, size, &header_size, error))
    return NULL;
  if (header_size > size) {
    ts_format_error (error, "it is truncated: the header needs %zu bytes, but there are only %zu",
                     header_size, size);
    return NULL;
  }

  g_autoptr (TsLiteral) dict = parse_text (bytes, header_size, error);
  g_autoptr (GArray) fields = ts_npy_fields_new ();
  TsLayout layout = { .offset = (int64_t) header_size };

  if (dict == NULL || !parse_dict (dict, &layout, fields, file_size, error))
    return NULL;
  return g_steal_pointer (&fields);
}

void
ts_npy_append_header (GString *header, const TsArray *array)
{
  g_autofree char *descr = ts_npy_dup_type (array);
  g_autofree char *shape = ts_ints_to_string (ts_array_get_shape (array));
  g_autofree char *dict =
      g_strdup_printf ("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", descr, shape);
  uint16_t length = (10 + strlen (dict) + 1 + 63) / 64 * 64 - 10;

  g_string_append_len (header, TS_NPY_MAGIC "\x01\x00", 8);
  g_string_append_len (header, (const char *) &length, sizeof length);
  g_string_append_printf (header, "%-*s\n", length - 1, dict);
}
