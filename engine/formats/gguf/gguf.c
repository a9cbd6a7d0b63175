/* GGUF, the models of llama.cpp: a table of metadata, a table of tensors, and their data. */
#include "array/mapping.h"
#include "formats/file-private.h"
#include "formats/gguf/types.h"

#include <inttypes.h>

#define MAX_KEYS 65536
#define MAX_NAME_SIZE 65535
#define MAX_PARTS 9999
#define MAX_LISTED_TEXTS 256
#define MAX_NESTING 8
#define PART_SUFFIX "-%05d-of-%05d.gguf"

enum { VALUE_TEXT = 8, VALUE_LIST = 9 };

static const TsDType value_dtypes[] = { TS_UINT8,      TS_INT8,       TS_UINT16,  TS_INT16,
                                        TS_UINT32,     TS_INT32,      TS_FLOAT32, TS_BOOL,
                                        TS_DTYPE_AUTO, TS_DTYPE_AUTO, TS_UINT64,  TS_INT64,
                                        TS_FLOAT64 };

/* After a fault it gives zeros. */
typedef struct {
  GBytes *contents;
  const uint8_t *bytes;
  uint64_t size, at;
  bool swapped;
  int count_size; /* of counts and sizes, in bytes */
  uint64_t alignment, n_parts, part;
  const char *fault;
} Header;

static void
fail (Header *h, const char *fault)
{
  if (h->fault == NULL)
    h->fault = fault;
}

static bool
skip (Header *h, uint64_t count, uint64_t size)
{
  if (count > (h->size - h->at) / size)
    fail (h, "it is truncated or damaged: the header runs past the end of the file");
  if (h->fault == NULL)
    h->at += count * size;
  return h->fault == NULL;
}

static uint64_t
read_number (Header *h, int size)
{
  return skip (h, 1, size) ? (h->swapped ? ts_read_be : ts_read_le) (h->bytes + h->at - size, size)
                           : 0;
}

static const char *
read_text (Header *h, uint64_t *size)
{
  *size = read_number (h, h->count_size);
  if (!skip (h, *size, 1))
    *size = 0;
  return (const char *) h->bytes + h->at - *size;
}

static char *
read_name (Header *h)
{
  uint64_t size;
  const char *text = read_text (h, &size);

  if (size > MAX_NAME_SIZE)
    fail (h, "the header is damaged: a name is longer than 65,535 bytes");
  return g_strndup (text, MIN (size, MAX_NAME_SIZE));
}

static void
skip_values (Header *h, uint64_t type, uint64_t count, int depth)
{
  if (type >= G_N_ELEMENTS (value_dtypes) || depth > MAX_NESTING) {
    fail (h, "the header is damaged: a value has an unknown type, or is nested too deeply");
  } else if (value_dtypes[type] != TS_DTYPE_AUTO) {
    skip (h, count, ts_dtype_get_size (value_dtypes[type]));
  } else {
    for (uint64_t i = 0; i < count && h->fault == NULL; i++) {
      uint64_t inner = type == VALUE_LIST ? read_number (h, 4) : 0;

      skip_values (h, inner, read_number (h, h->count_size), depth + 1);
    }
  }
}

static GVariant *
read_text_attribute (Header *h)
{
  uint64_t size;
  const char *text = read_text (h, &size);

  return ts_attribute_new_text (text, MIN (size, TS_MAX_ATTRIBUTE_SIZE));
}

/* For a value that has been skipped once, and so is whole. */
static GVariant *
read_attribute (Header h, uint64_t type)
{
  bool is_list = type == VALUE_LIST;

  type = is_list ? read_number (&h, 4) : type;

  uint64_t count = is_list ? read_number (&h, h.count_size) : 1;
  if (type == VALUE_TEXT && !is_list)
    return read_text_attribute (&h);
  if (type == VALUE_LIST || (type == VALUE_TEXT && count > MAX_LISTED_TEXTS))
    return g_variant_new_printf ("%s (%" PRIu64 ",)", type == VALUE_LIST ? "list" : "str", count);
  if (type == VALUE_TEXT) {
    GVariant *texts[MAX_LISTED_TEXTS];

    for (uint64_t i = 0; i < count; i++)
      texts[i] = read_text_attribute (&h);
    return g_variant_new_array (G_VARIANT_TYPE_STRING, texts, count);
  }
  if (type >= G_N_ELEMENTS (value_dtypes)) /* the file is being rewritten */
    return NULL;

  TsLayout layout = { .dtype = value_dtypes[type],
                      .swapped = h.swapped,
                      .offset = (int64_t) h.at,
                      .rank = 1,
                      .shape = { (int64_t) count } };
  g_autoptr (TsArray) numbers = ts_array_new_from_layout (h.contents, &layout, NULL);
  return numbers != NULL ? ts_attribute_new_numbers (numbers) : NULL;
}

/* `file` is NULL if it is not to have the attributes. */
static void
read_metadata (Header *h, TsFile *file, uint64_t count)
{
  for (uint64_t i = 0; i < count && h->fault == NULL; i++) {
    g_autofree char *key = read_name (h);
    uint64_t type = read_number (h, 4);
    Header value = *h;

    skip_values (h, type, 1, 0);
    if (h->fault != NULL)
      return;
    if (file != NULL)
      ts_file_set_attribute (file, NULL, key, read_attribute (value, type));

    uint64_t *own = strcmp (key, "general.alignment") == 0 ? &h->alignment
                    : strcmp (key, "split.count") == 0     ? &h->n_parts
                    : strcmp (key, "split.no") == 0        ? &h->part
                                                           : NULL;
    if (own != NULL && ts_dtype_is_integer (value_dtypes[type]))
      *own = read_number (&value, (int) (h->at - value.at));
  }
  if (h->alignment == 0 || h->alignment > G_MAXUINT32)
    fail (h, "the header is damaged: general.alignment is zero or too large");
}

typedef struct {
  char *name;
  uint64_t type, offset;
  int rank;
  int64_t shape[TS_MAX_RANK];
} Tensor;

static Tensor
read_tensor (Header *h)
{
  Tensor tensor = { read_name (h) };
  uint64_t rank = read_number (h, 4);

  if (rank > TS_MAX_RANK)
    fail (h, "the header is damaged: a tensor has more than 32 axes");
  tensor.rank = (int) MIN (rank, TS_MAX_RANK);
  for (int axis = tensor.rank - 1; axis >= 0; axis--)
    tensor.shape[axis] = (int64_t) read_number (h, h->count_size);
  tensor.type = read_number (h, 4);
  tensor.offset = read_number (h, 8);
  return tensor;
}

static TsArray *
open_tensor (const Header *h, const Tensor *tensor, uint64_t data_start, GError **error)
{
  const TsGgufType *type = ts_gguf_find_type (tensor->type);
  TsInts shape = { tensor->shape, tensor->rank };
  uint64_t start = MIN (data_start + MIN (tensor->offset, h->size), h->size);
  g_autoptr (GBytes) bytes = g_bytes_new_from_bytes (h->contents, start, h->size - start);

  if (type == NULL) {
    ts_format_error (error, "its type, number %" PRIu64 ", is not known", tensor->type);
  } else if (type->grouping.length == 0) {
    ts_format_error (error, "its type, %s, is not supported", type->name);
  } else if (type->grouping.decode == NULL) {
    TsLayout layout = { .dtype = type->grouping.dtype, .swapped = h->swapped };

    if (ts_layout_set_shape (&layout, shape, error))
      return ts_array_new_from_layout (bytes, &layout, error);
  } else if (h->swapped) {
    ts_format_error (error, "its type, %s, is not supported in a big-endian file", type->name);
  } else if (shape.n == 0 || shape.v[shape.n - 1] % type->grouping.length != 0) {
    ts_format_error (error, "it is damaged: a row of %s must be a multiple of %d values",
                     type->name, type->grouping.length);
  } else {
    return ts_array_new_grouped (bytes, &type->grouping, shape, error);
  }
  return NULL;
}

static void
add_tensor (TsFile *file, const Header *h, const Tensor *tensor, uint64_t data_start)
{
  const TsGgufType *type = ts_gguf_find_type (tensor->type);
  g_autoptr (GError) problem = NULL;
  g_autoptr (TsArray) array = open_tensor (h, tensor, data_start, &problem);

  if (array == NULL) {
    ts_file_add_problem (file, tensor->name, type != NULL ? type->name : "unknown", TS_NO_INTS,
                         problem->message);
    return;
  }

  bool is_quantised = type->grouping.decode != NULL;
  g_autofree char *note =
      is_quantised ? g_strdup_printf ("Dequantised from %s.", type->name) : NULL;
  ts_file_add_array (file, tensor->name, array, note);
  if (is_quantised)
    ts_file_set_attribute (file, ts_file_get_newest (file), "quantisation",
                           g_variant_new_string (type->name));
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= 8 && memcmp (bytes, "GGUF", 4) == 0 && (bytes[4] == 0 || bytes[7] == 0);
}

static bool
add_part (TsFile *file, GBytes *contents, bool is_first, Header *h, const TsMonitor *monitor,
          GError **error)
{
  *h = (Header){ contents, g_bytes_get_data (contents, NULL), g_bytes_get_size (contents), .at = 4,
                 .alignment = 32 };
  if (!recognise (h->bytes, h->size))
    return ts_format_error (error, "it does not start with “GGUF” and a version");
  h->swapped = h->bytes[4] == 0;

  uint64_t version = read_number (h, 4);
  if (version < 1 || version > 3)
    return ts_format_error (error, "it is of version %" PRIu64 ", and only 1 to 3 are known",
                            version);
  h->count_size = version == 1 ? 4 : 8;

  uint64_t count = read_number (h, h->count_size), n_keys = read_number (h, h->count_size);
  if (count > TS_MAX_MEMBERS - ts_file_get_n_members (file) || n_keys > MAX_KEYS)
    return ts_format_error (error, "it claims more than %d tensors or %d keys, the limits",
                            TS_MAX_MEMBERS, MAX_KEYS);
  read_metadata (h, is_first ? file : NULL, n_keys);

  /* The data starts after the table, so that is read twice. */
  Header table = *h;
  for (uint64_t i = 0; i < count && h->fault == NULL; i++)
    g_free (read_tensor (h).name);
  if (h->fault != NULL)
    return ts_format_error (error, "%s", h->fault);

  for (uint64_t i = 0; i < count; i++) {
    if (!ts_monitor_update (monitor, (double) i / (double) count, error))
      return false;

    Tensor tensor = read_tensor (&table);
    add_tensor (file, h, &tensor, (h->at + h->alignment - 1) / h->alignment * h->alignment);
    g_free (tensor.name);
  }
  return true;
}

/* The first file of a split model stands for all of them. */
static bool
add_other_parts (TsFile *file, int count, const TsMonitor *monitor, GError **error)
{
  const char *first = ts_file_get_path (file);
  g_autofree char *suffix = g_strdup_printf (PART_SUFFIX, 1, count);
  g_autoptr (GError) first_problem = NULL;
  int n_missing = 0;

  if (!g_str_has_suffix (first, suffix)) {
    ts_file_warn (file, "only this first of %d parts is read, as its name does not end in %s",
                  count, suffix);
    return true;
  }
  for (int part = 2; part <= count; part++) {
    g_autofree char *path = g_strdup_printf (
        "%.*s" PART_SUFFIX, (int) (strlen (first) - strlen (suffix)), first, part, count);
    GError **problem = n_missing == 0 ? &first_problem : NULL;
    Header h;

    ts_file_add_path (file, path);

    g_autoptr (GBytes) contents = ts_map_file (path, problem);
    if (contents == NULL || !add_part (file, contents, false, &h, monitor, problem)) {
      g_prefix_error (problem, "part %d: ", part);
      n_missing++;
    }
    if (!ts_monitor_update (monitor, (double) part / count, error))
      return false;
  }
  if (n_missing > 0)
    ts_file_warn (file, "the tensors of %d of its %d parts are missing (%s)", n_missing, count,
                  first_problem->message);
  return true;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  Header h;

  if (!add_part (file, contents, true, &h, monitor, error))
    return false;
  if (h.n_parts > MAX_PARTS)
    return ts_format_error (error, "it is split into more than %d parts, the limit", MAX_PARTS);
  if (h.n_parts > 1 && h.part == 0 && !add_other_parts (file, (int) h.n_parts, monitor, error))
    return false;
  return ts_file_review_members (file, error);
}

const TsFormat ts_gguf_format = { "GGUF", "gguf", recognise, list };
