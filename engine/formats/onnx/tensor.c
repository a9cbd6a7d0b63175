#include "formats/onnx/tensor.h"

#include "array/mapping.h"
#include "array/spool.h"
#include "formats/grouped.h"
#include "formats/sparse.h"

#include <inttypes.h>

#define MOST_IN_SHAPE 16

/* The fields of a TensorProto, and of a SparseTensorProto. */
enum { DIMS = 1, DATA_TYPE, FLOATS = 4, INT32S, INT64S = 7, NAME, RAW_DATA, DOUBLES, UINT64S };
enum { EXTERNAL_DATA = 13, DATA_LOCATION };
enum { SPARSE_VALUES = 1, SPARSE_INDICES, SPARSE_DIMS };

#define TYPE_STRING 8

typedef struct {
  TsDType dtype;
  int field; /* which lists the values if there is no raw_data */
  const TsGrouping *grouping;
  const char *note;
} Type;

static const Type types[] = {
  [1] = { TS_FLOAT32, FLOATS },
  [2] = { TS_UINT8, INT32S },
  [3] = { TS_INT8, INT32S },
  [4] = { TS_UINT16, INT32S },
  [5] = { TS_INT16, INT32S },
  [6] = { TS_INT32, INT32S },
  [7] = { TS_INT64, INT64S },
  [9] = { TS_BOOL, INT32S },
  [10] = { TS_FLOAT16, INT32S },
  [11] = { TS_FLOAT64, DOUBLES },
  [12] = { TS_UINT32, UINT64S },
  [13] = { TS_UINT64, UINT64S },
  [14] = { TS_COMPLEX64, FLOATS },
  [15] = { TS_COMPLEX128, DOUBLES },
  [16] = { TS_BFLOAT16, INT32S },
  [17] = { TS_FLOAT8_E4M3FN, INT32S },
  [18] = { TS_FLOAT8_E4M3FNUZ, INT32S },
  [19] = { TS_FLOAT8_E5M2, INT32S },
  [20] = { TS_FLOAT8_E5M2FNUZ, INT32S },
  [21] = { TS_UINT8, INT32S, &ts_grouping_uint4, "Unpacked from uint4." },
  [22] = { TS_INT8, INT32S, &ts_grouping_int4, "Unpacked from int4." },
  [23] = { TS_FLOAT32, INT32S, &ts_grouping_float4, "Unpacked from float4_e2m1." },
  [24] = { TS_FLOAT8_E8M0FNU, INT32S },
  [25] = { TS_UINT8, INT32S, &ts_grouping_uint2, "Unpacked from uint2." },
  [26] = { TS_INT8, INT32S, &ts_grouping_int2, "Unpacked from int2." },
};

typedef struct {
  const Type *type;
  TsLayout layout;
  int64_t size;   /* of the values, in bytes */
  GBytes *bytes;  /* the values, or if they are listed the whole message */
  bool is_listed; /* the values are in the type's field, and must be gathered */
} Tensor;

/* What a member keeps. */
typedef struct {
  Tensor values;
  struct {
    Tensor indices;
    TsLayout layout;
  } * sparse;
} Reader;

static bool
read_shape (TsProtobuf message, uint64_t number, TsLayout *layout, GError **error)
{
  TsProtobufField field;
  uint64_t size;

  while (ts_protobuf_read_field (&message, &field))
    while (field.number == number && field.body.at < field.body.end
           && ts_protobuf_read_varint (&field.body, &size)) {
      if (layout->rank == TS_MAX_RANK)
        return ts_format_error (error, "it has more than %d axes, the limit", TS_MAX_RANK);
      layout->shape[layout->rank++] = (int64_t) size;
    }
  return !message.is_damaged || ts_format_error (error, "it is truncated or damaged");
}

static GBytes *
slice (GBytes *contents, TsProtobuf message)
{
  return g_bytes_new_from_bytes (contents,
                                 message.at - (const uint8_t *) g_bytes_get_data (contents, NULL),
                                 message.end - message.at);
}

static char *
dup_external (TsProtobuf message, const char *key)
{
  TsProtobufField field;

  while (ts_protobuf_read_field (&message, &field)) {
    g_autofree char *found =
        field.number == EXTERNAL_DATA ? ts_protobuf_dup_text (field.body, 1) : NULL;

    if (g_strcmp0 (found, key) == 0)
      return ts_protobuf_dup_text (field.body, 2);
  }
  return NULL;
}

static GBytes *
map_external (TsOnnxModel *model, const char *location, GError **error)
{
  g_autofree char *path = ts_file_resolve (model->file, location, error);
  gpointer bytes = NULL;

  if (path == NULL)
    return NULL;
  if (!g_hash_table_lookup_extended (model->external, path, NULL, &bytes))
    ts_file_add_path (model->file, path);
  if (bytes == NULL) {
    bytes = ts_map_file (path, error);
    g_hash_table_insert (model->external, g_steal_pointer (&path), bytes);
  }
  if (bytes == NULL)
    g_prefix_error (error, "its values are in %s: ", location);
  return bytes;
}

static GBytes *
find_external (TsOnnxModel *model, TsProtobuf message, int64_t size, GError **error)
{
  g_autofree char *location = dup_external (message, "location");
  g_autofree char *offset_text = dup_external (message, "offset");
  g_autofree char *length_text = dup_external (message, "length");
  int64_t offset = 0;

  if (location == NULL
      || (offset_text && !g_ascii_string_to_signed (offset_text, 10, 0, INT64_MAX, &offset, NULL))
      || (length_text && !g_ascii_string_to_signed (length_text, 10, size, size, NULL, NULL))) {
    ts_format_error (error, "its external data has no location, or a wrong offset or length");
    return NULL;
  }

  GBytes *bytes = map_external (model, location, error);
  if (bytes != NULL && size <= (int64_t) g_bytes_get_size (bytes) - offset)
    return g_bytes_new_from_bytes (bytes, offset, size);
  if (bytes != NULL)
    ts_format_error (error, "its values are in %s, which is truncated", location);
  return NULL;
}

static bool
refuse_size (const Tensor *tensor, GError **error)
{
  g_autofree char *shape =
      ts_ints_to_string ((TsInts){ tensor->layout.shape, tensor->layout.rank });

  return ts_format_error (error, "it is damaged: its values do not match its shape, %s", shape);
}

static bool
describe (TsOnnxModel *model, TsProtobuf message, Tensor *tensor, GError **error)
{
  uint64_t type = ts_protobuf_find (message, DATA_TYPE).value;
  TsLayout *layout = &tensor->layout;

  if (!read_shape (message, DIMS, layout, error))
    return false;
  if (type == TYPE_STRING)
    return ts_format_error (error, "it holds strings, not numbers");
  if (type >= G_N_ELEMENTS (types) || types[type].field == 0)
    return ts_format_error (error, "its type, number %" PRIu64 ", is not known", type);
  tensor->type = &types[type];
  layout->dtype = tensor->type->dtype;
  if (!ts_layout_get_end (layout, &tensor->size, error)
      || (tensor->type->grouping != NULL
          && !ts_grouping_get_size (tensor->type->grouping, (TsInts){ layout->shape, layout->rank },
                                    &tensor->size, error)))
    return false;

  if (ts_protobuf_find (message, DATA_LOCATION).value == 1) {
    tensor->bytes = find_external (model, message, tensor->size, error);
    return tensor->bytes != NULL;
  }

  /* One packed run of floats is as good as raw_data. */
  int field = tensor->type->field;
  TsProtobufField raw = ts_protobuf_find (message, RAW_DATA);
  TsProtobuf values = raw.number == 0 && (field == FLOATS || field == DOUBLES)
                          ? ts_protobuf_find (message, field).body
                          : raw.body;
  tensor->is_listed = values.end - values.at != tensor->size;
  if (tensor->is_listed && (raw.number != 0 || tensor->size / 8 > message.end - message.at))
    return refuse_size (tensor, error);
  tensor->bytes = slice (model->contents, tensor->is_listed ? message : values);
  return true;
}

/* Floats are listed as they are. All else is in varints, of which only the low bytes count. */
static GBytes *
gather_listed (const Tensor *tensor, GError **error)
{
  const Type *type = tensor->type;
  const uint8_t *start = g_bytes_get_data (tensor->bytes, NULL);
  TsProtobuf message = { start, start + g_bytes_get_size (tensor->bytes) };
  int64_t item_size = type->grouping != NULL ? 1 : (int64_t) ts_dtype_get_size (type->dtype);
  g_autoptr (TsSpool) spool = ts_spool_new ();
  int64_t size = 0;
  TsProtobufField field;

  while (ts_protobuf_read_field (&message, &field)) {
    TsProtobuf *list = &field.body;
    bool is_plain = type->field == FLOATS || type->field == DOUBLES;

    while (field.number == (uint64_t) type->field && list->at < list->end) {
      uint8_t items[4096];
      int64_t n = is_plain ? MIN (list->end - list->at, (int64_t) sizeof items) : 0;
      uint64_t value;

      memcpy (items, list->at, n);
      list->at += n;
      for (; n < (int64_t) sizeof items && ts_protobuf_read_varint (list, &value); n += item_size)
        memcpy (items + n, &value, item_size);
      if (!ts_spool_append (spool, items, n, error))
        return NULL;
      size += n;
    }
  }
  if (size != tensor->size)
    refuse_size (tensor, error);
  return size == tensor->size && ts_mapping_check (start, error) ? ts_spool_finish (spool, error)
                                                                 : NULL;
}

static TsArray *
read_tensor (const Tensor *tensor, GError **error)
{
  g_autoptr (GBytes) bytes =
      tensor->is_listed ? gather_listed (tensor, error) : g_bytes_ref (tensor->bytes);
  const TsLayout *layout = &tensor->layout;

  if (bytes == NULL)
    return NULL;
  if (tensor->type->grouping == NULL)
    return ts_array_new_from_layout (bytes, layout, error);
  return ts_array_new_grouped (bytes, tensor->type->grouping,
                               (TsInts){ layout->shape, layout->rank }, error);
}

static TsArray *
read_member (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Reader *reader = data;
  g_autoptr (TsArray) values = read_tensor (&reader->values, error);

  if (values == NULL || reader->sparse == NULL)
    return g_steal_pointer (&values);

  const TsLayout *layout = &reader->sparse->layout;
  g_autoptr (TsArray) indices = read_tensor (&reader->sparse->indices, error);
  if (indices == NULL)
    return NULL;

  /* Coordinates are stored as [values, axes]. */
  g_autoptr (TsArray) turned =
      indices->rank == 2 ? ts_array_permute (indices, (const int[]){ 1, 0 }) : NULL;
  TsSparse sparse = { turned != NULL ? TS_SPARSE_COORDINATES : TS_SPARSE_FLAT, values,
                      turned != NULL ? turned : indices };
  return ts_array_new_sparse (&sparse, (TsInts){ layout->shape, layout->rank }, monitor, error);
}

static void
free_reader (gpointer data)
{
  Reader *reader = data;

  g_bytes_unref (reader->values.bytes);
  if (reader->sparse != NULL)
    g_bytes_unref (reader->sparse->indices.bytes);
  g_free (reader->sparse);
  g_free (reader);
}

static bool
describe_sparse (TsOnnxModel *model, TsProtobuf message, Reader *reader, GError **error)
{
  int64_t size;

  reader->sparse = g_malloc0 (sizeof *reader->sparse);
  reader->sparse->layout.dtype = reader->values.layout.dtype;
  return describe (model, ts_protobuf_find (message, SPARSE_INDICES).body, &reader->sparse->indices,
                   error)
         && read_shape (message, SPARSE_DIMS, &reader->sparse->layout, error)
         && ts_layout_get_end (&reader->sparse->layout, &size, error);
}

void
ts_onnx_add_tensor (TsOnnxModel *model, const char *name, TsProtobuf message, bool is_sparse)
{
  TsProtobuf values = is_sparse ? ts_protobuf_find (message, SPARSE_VALUES).body : message;
  g_autofree char *own_name = name != NULL ? g_strdup (name) : ts_protobuf_dup_text (values, NAME);
  g_autoptr (GError) problem = NULL;
  Reader *reader = g_new0 (Reader, 1);

  if (!describe (model, values, &reader->values, &problem)
      || (is_sparse && !describe_sparse (model, message, reader, &problem))) {
    ts_file_add_problem (model->file, own_name, "unknown", TS_NO_INTS, problem->message);
    free_reader (reader);
    return;
  }

  const TsLayout *layout = is_sparse ? &reader->sparse->layout : &reader->values.layout;
  TsMember member = { .name = own_name,
                      .dtype = layout->dtype,
                      .shape = { layout->shape, layout->rank },
                      .note = is_sparse ? TS_SPARSE_NOTE : reader->values.type->note };
  ts_file_add_member (model->file, &member, read_member, reader, free_reader);
}

bool
ts_onnx_is_weight (TsProtobuf message)
{
  uint64_t type = ts_protobuf_find (message, DATA_TYPE).value;
  TsLayout layout = { .dtype = TS_UINT8 };
  int64_t count;

  if (!read_shape (message, DIMS, &layout, NULL) || !ts_layout_get_end (&layout, &count, NULL))
    return true;
  return type != TYPE_STRING
         && count > (type < G_N_ELEMENTS (types) && ts_dtype_is_float (types[type].dtype)
                         ? 1
                         : MOST_IN_SHAPE);
}
