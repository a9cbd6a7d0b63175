/* safetensors files. */
#include "formats/checkpoint/safetensors.h"

#include "array/literal.h"

#include <inttypes.h>

#define MAX_HEADER_SIZE 100000000

static const struct {
  const char *code;
  TsDType dtype;
} codes[] = {
  { "BOOL", TS_BOOL },
  { "U8", TS_UINT8 },
  { "I8", TS_INT8 },
  { "U16", TS_UINT16 },
  { "I16", TS_INT16 },
  { "U32", TS_UINT32 },
  { "I32", TS_INT32 },
  { "U64", TS_UINT64 },
  { "I64", TS_INT64 },
  { "F8_E4M3", TS_FLOAT8_E4M3FN },
  { "F8_E4M3FNUZ", TS_FLOAT8_E4M3FNUZ },
  { "F8_E5M2", TS_FLOAT8_E5M2 },
  { "F8_E5M2FNUZ", TS_FLOAT8_E5M2FNUZ },
  { "F8_E8M0", TS_FLOAT8_E8M0FNU },
  { "F16", TS_FLOAT16 },
  { "BF16", TS_BFLOAT16 },
  { "F32", TS_FLOAT32 },
  { "F64", TS_FLOAT64 },
  { "C64", TS_COMPLEX64 },
};

static bool
get_offsets (const TsLiteral *entry, int64_t *begin, int64_t *end)
{
  const TsLiteral *pair = ts_literal_lookup (entry, "data_offsets", TS_LITERAL_LIST);

  if (pair == NULL || pair->n_items != 2 || pair->items[0].kind != TS_LITERAL_INTEGER
      || pair->items[1].kind != TS_LITERAL_INTEGER)
    return false;
  *begin = pair->items[0].integer;
  *end = pair->items[1].integer;
  return *begin >= 0 && *begin <= *end;
}

static bool
add_tensor (TsFile *file, const char *name, const TsLiteral *entry, GBytes *data, GError **error)
{
  const TsLiteral *code = ts_literal_lookup (entry, "dtype", TS_LITERAL_STRING);
  const TsLiteral *shape = ts_literal_lookup (entry, "shape", TS_LITERAL_LIST);
  TsLayout layout = { .dtype = TS_DTYPE_AUTO };
  g_autofree char *note = NULL;
  int64_t begin, end, size;

  if (code == NULL || shape == NULL || !get_offsets (entry, &begin, &end))
    return ts_format_error (error, "the header gives it no valid dtype, shape and data_offsets");
  if (end > (int64_t) g_bytes_get_size (data))
    return ts_format_error (
        error, "the file is truncated: it needs %" PRId64 " bytes of data, but there are only %zu",
        end, g_bytes_get_size (data));
  if (!ts_literal_append_shape (shape, layout.shape, &layout.rank, error))
    return false;

  for (size_t i = 0; i < G_N_ELEMENTS (codes); i++)
    if (strcmp (code->string, codes[i].code) == 0)
      layout.dtype = codes[i].dtype;
  if (layout.dtype == TS_DTYPE_AUTO) {
    g_autofree char *sizes = ts_ints_to_string ((TsInts){ layout.shape, layout.rank });

    note = g_strdup_printf ("These are the packed bytes of a %.20s tensor of shape %s.",
                            code->string, sizes);
    layout = (TsLayout){ .dtype = TS_UINT8, .rank = 1, .shape = { end - begin } };
  }
  if (!ts_layout_get_end (&layout, &size, error))
    return false;
  if (size != end - begin)
    return ts_format_error (error,
                            "its shape needs %" PRId64 " bytes, but the header gives it %" PRId64,
                            size, end - begin);

  layout.offset = begin;
  g_autoptr (TsArray) array = ts_array_new_from_layout (data, &layout, error);
  if (array != NULL)
    ts_file_add_array (file, name, array, note);
  return array != NULL;
}

static TsLiteral *
parse_header (GBytes *contents, GBytes **data, GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (contents, &size);
  uint64_t length = size >= 8 ? ts_read_le (bytes, 8) : 0;

  if (length > MAX_HEADER_SIZE) {
    ts_format_error (error,
                     "it is not safetensors: its header would take %" PRIu64
                     " bytes, and the limit is %d",
                     length, MAX_HEADER_SIZE);
    return NULL;
  }
  if (8 + length > size) {
    ts_format_error (error,
                     "it is truncated: the header needs %" PRIu64 " bytes, but there are only %zu",
                     8 + length, size);
    return NULL;
  }

  g_autoptr (TsLiteral) header = ts_literal_parse ((const char *) bytes + 8, length, error);
  if (header == NULL || header->kind != TS_LITERAL_DICT) {
    if (header != NULL)
      ts_format_error (error, "it is not a JSON object");
    g_prefix_error (error, "the header is damaged: ");
    return NULL;
  }
  *data = g_bytes_new_from_bytes (contents, 8 + length, size - 8 - length);
  return g_steal_pointer (&header);
}

/* The shards of one checkpoint each repeat it. */
static void
add_metadata (TsFile *file, const TsLiteral *metadata)
{
  bool is_first = ts_file_count_attributes (file, NULL) == 0;

  for (guint i = 0; is_first && metadata->kind == TS_LITERAL_DICT && i < metadata->n_items; i += 2)
    if (metadata->items[i].kind == TS_LITERAL_STRING
        && metadata->items[i + 1].kind == TS_LITERAL_STRING)
      ts_file_set_attribute (file, NULL, metadata->items[i].string,
                             ts_attribute_new_text (metadata->items[i + 1].string, -1));
}

bool
ts_safetensors_add_members (TsFile *file, GBytes *contents, GError **error)
{
  g_autoptr (GBytes) data = NULL;
  g_autoptr (TsLiteral) header = parse_header (contents, &data, error);
  g_autoptr (GError) first_problem = NULL;
  guint n_readable = 0, n_broken = 0;
  double claimed = 0;

  if (header == NULL)
    return false;
  if (ts_file_get_n_members (file) + header->n_items / 2 > TS_MAX_MEMBERS)
    return ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);

  for (guint i = 0; i < header->n_items; i += 2) {
    const char *name = header->items[i].string;
    g_autoptr (GError) problem = NULL;
    int64_t begin, end;

    if (strcmp (name, "__metadata__") == 0) {
      add_metadata (file, &header->items[i + 1]);
      continue;
    }
    if (get_offsets (&header->items[i + 1], &begin, &end))
      claimed += (double) (end - begin);
    if (add_tensor (file, name, &header->items[i + 1], data, &problem)) {
      n_readable++;
      continue;
    }
    ts_file_add_problem (file, name, "unknown", TS_NO_INTS, problem->message);
    if (n_broken++ == 0)
      ts_format_error (&first_problem, "%s: %s", name, problem->message);
  }

  if (n_broken > 0 && n_readable == 0)
    return ts_format_error (error, "%s", first_problem->message);
  if (n_broken > 0)
    ts_file_warn (file, "%u of %u tensors cannot be read", n_broken, n_broken + n_readable);
  else if (claimed != (double) g_bytes_get_size (data))
    ts_file_warn (file, "the tensors take %.0f bytes, but the file has %zu bytes of data", claimed,
                  g_bytes_get_size (data));
  return true;
}

/* Writers order tensors by their width, which means nothing to a reader. A record of a network
 * says that its order does. */
static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  if (!ts_safetensors_add_members (file, contents, error))
    return false;
  if (!ts_file_get_attribute (file, NULL, "tensorscope_order"))
    ts_file_sort_members (file);
  return true;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= 10 && ts_read_le (bytes, 8) <= MAX_HEADER_SIZE
         && memcmp (bytes + 8, "{\"", 2) == 0;
}

static const char *
get_code (const TsArray *array)
{
  for (size_t i = 0; i < G_N_ELEMENTS (codes); i++)
    if (codes[i].dtype == array->dtype)
      return codes[i].code;
  return NULL;
}

static void
append_entry (GString *header, const char *name, const TsArray *array, int64_t *offset)
{
  int64_t begin = *offset;

  *offset += ts_array_get_numel (array) * array->item_size;
  if (header->len > 1)
    g_string_append_c (header, ',');
  ts_literal_append_string (header, name);
  g_string_append_printf (header, ":{\"dtype\":\"%s\",\"shape\":[", get_code (array));
  for (int axis = 0; axis < array->rank; axis++)
    g_string_append_printf (header, "%s%" PRId64, axis > 0 ? "," : "", array->shape[axis]);
  g_string_append_printf (header, "],\"data_offsets\":[%" PRId64 ",%" PRId64 "]}", begin, *offset);
}

static bool
write_file (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
            GError **error)
{
  g_autoptr (GString) header = g_string_new ("{");
  g_autoptr (GPtrArray) ordered = g_ptr_array_new ();
  int64_t offset = 0;

  for (guint i = 0; i < count; i++) {
    if (get_code (arrays[i]) == NULL)
      return ts_format_error (error, "%s: safetensors cannot hold %s; use .npz", names[i],
                              ts_array_get_type_name (arrays[i]));
    if (strcmp (names[i], "__metadata__") == 0)
      return ts_format_error (error, "safetensors keeps the name __metadata__ for itself");
  }

  /* The widest types go first, which leaves every tensor aligned. */
  for (int64_t size = 8; size > 0; size /= 2)
    for (guint i = 0; i < count; i++)
      if (arrays[i]->item_size == size) {
        append_entry (header, names[i], arrays[i], &offset);
        g_ptr_array_add (ordered, arrays[i]);
      }
  g_string_append_c (header, '}');
  while (header->len % 8 != 0)
    g_string_append_c (header, ' ');

  uint64_t length = header->len;
  bool written = ts_output_write (output, &length, sizeof length, error)
                 && ts_output_write (output, header->str, header->len, error);
  for (guint i = 0; written && i < count; i++)
    written = ts_output_write_elements (output, ordered->pdata[i], TS_DTYPE_AUTO, error);
  return written;
}

const TsFormat ts_safetensors_format = { "safetensors", "safetensors", recognise,
                                         list,          write_file,    .holds_many = true };
