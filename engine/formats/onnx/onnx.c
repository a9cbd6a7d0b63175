/* ONNX models: the weights in their graphs. */
#include "formats/onnx/tensor.h"

#include <inttypes.h>

#define MAX_NESTING 32
#define MAX_PROPERTIES 10000

/* The fields that are read, by message. */
enum { MODEL_IR_VERSION = 1, MODEL_GRAPH = 7, MODEL_OPSET, MODEL_PROPERTY = 14, MODEL_LAST = 31 };
enum { GRAPH_NODE = 1, GRAPH_INITIALIZER = 5, GRAPH_SPARSE_INITIALIZER = 15 };
enum { NODE_OUTPUT = 2, NODE_OP_TYPE = 4, NODE_ATTRIBUTE };
enum { ATTRIBUTE_TENSOR = 5, ATTRIBUTE_GRAPH, ATTRIBUTE_GRAPHS = 11, ATTRIBUTE_SPARSE = 22 };

static const char *const model_texts[] = {
  [2] = "producer_name",
  [3] = "producer_version",
  [4] = "domain",
  [6] = "doc_string",
};

typedef struct {
  TsOnnxModel model;
  const TsMonitor *monitor;
  bool is_damaged;
} Lister;

static bool add_graph (Lister *lister, TsProtobuf graph, int depth, GError **error);

static bool
add_tensor (Lister *lister, const char *name, TsProtobuf tensor, bool is_sparse, GError **error)
{
  if (ts_file_get_n_members (lister->model.file) == TS_MAX_MEMBERS)
    return ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);
  ts_onnx_add_tensor (&lister->model, name, tensor, is_sparse);
  return true;
}

/* A Constant node may hold a weight, and If, Loop and Scan hold graphs. */
static bool
add_node (Lister *lister, TsProtobuf node, int depth, GError **error)
{
  g_autofree char *operation = ts_protobuf_dup_text (node, NODE_OP_TYPE);
  g_autofree char *constant =
      strcmp (operation, "Constant") == 0 ? ts_protobuf_dup_text (node, NODE_OUTPUT) : NULL;
  TsProtobufField attribute, field;

  while (ts_protobuf_read_field (&node, &attribute))
    while (attribute.number == NODE_ATTRIBUTE && ts_protobuf_read_field (&attribute.body, &field)) {
      bool is_sparse = field.number == ATTRIBUTE_SPARSE;

      if ((field.number == ATTRIBUTE_GRAPH || field.number == ATTRIBUTE_GRAPHS)
          && !add_graph (lister, field.body, depth + 1, error))
        return false;
      if (constant != NULL
          && (is_sparse || (field.number == ATTRIBUTE_TENSOR && ts_onnx_is_weight (field.body))))
        return add_tensor (lister, constant, field.body, is_sparse, error);
    }
  lister->is_damaged |= node.is_damaged;
  return true;
}

/* Initialisers go first, so that they keep their names if an inner graph has the same. */
static bool
add_graph (Lister *lister, TsProtobuf graph, int depth, GError **error)
{
  TsProtobuf nodes = graph;
  TsProtobufField field;

  if (depth > MAX_NESTING)
    return ts_format_error (error, "its graphs are nested more than %d deep, the limit",
                            MAX_NESTING);
  while (ts_protobuf_read_field (&graph, &field)) {
    bool is_sparse = field.number == GRAPH_SPARSE_INITIALIZER;

    if (!ts_monitor_update (lister->monitor, 0, error)
        || ((is_sparse || field.number == GRAPH_INITIALIZER)
            && !add_tensor (lister, NULL, field.body, is_sparse, error)))
      return false;
  }
  while (ts_protobuf_read_field (&nodes, &field))
    if (field.number == GRAPH_NODE && !add_node (lister, field.body, depth, error))
      return false;
  lister->is_damaged |= graph.is_damaged;
  return true;
}

static void
add_attribute (TsFile *file, TsProtobufField field)
{
  if (field.number == MODEL_IR_VERSION) {
    ts_file_set_attribute (file, NULL, "ir_version", g_variant_new_int64 ((int64_t) field.value));
  } else if (field.number == MODEL_OPSET || field.number == MODEL_PROPERTY) {
    g_autofree char *key = ts_protobuf_dup_text (field.body, 1);
    g_autofree char *opset = g_strconcat ("opset", *key != '\0' ? "." : "", key, NULL);
    g_autofree char *text = ts_protobuf_dup_text (field.body, 2);

    if (field.number == MODEL_OPSET)
      ts_file_set_attribute (
          file, NULL, opset,
          g_variant_new_int64 ((int64_t) ts_protobuf_find (field.body, 2).value));
    else
      ts_file_set_attribute (file, NULL, key, ts_attribute_new_text (text, -1));
  } else if (field.number < G_N_ELEMENTS (model_texts) && model_texts[field.number] != NULL
             && field.body.at < field.body.end) {
    ts_file_set_attribute (
        file, NULL, model_texts[field.number],
        ts_attribute_new_text ((const char *) field.body.at,
                               MIN (field.body.end - field.body.at, TS_MAX_ATTRIBUTE_SIZE)));
  }
}

/* There is no signature. A model starts with its version, and its fields lead in order to a graph
 * whose first field is a message or a text. */
static bool
recognise (const uint8_t *bytes, size_t size)
{
  TsProtobuf model = { bytes, bytes + size };
  TsProtobufField field, first;

  if (size < 4 || bytes[0] != MODEL_IR_VERSION << 3 || bytes[1] == 0 || bytes[1] > MODEL_LAST)
    return false;
  for (uint64_t last = 0; ts_protobuf_read_field (&model, &field) && field.number > last;
       last = field.number)
    if (field.number == MODEL_GRAPH)
      return field.wire == TS_WIRE_BYTES && ts_protobuf_read_field (&field.body, &first)
             && first.wire == TS_WIRE_BYTES;
  return false;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  const uint8_t *bytes = g_bytes_get_data (contents, NULL);
  TsProtobuf model = { bytes, bytes + g_bytes_get_size (contents) };
  g_autoptr (GHashTable) external =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);
  Lister lister = { { file, contents, external }, monitor };
  TsProtobufField field;

  if (ts_protobuf_find (model, MODEL_GRAPH).wire != TS_WIRE_BYTES)
    return ts_format_error (error, "it is truncated, or is no ONNX model: it has no graph");
  for (int count = 0; ts_protobuf_read_field (&model, &field); count++)
    if (field.number != MODEL_GRAPH && count < MAX_PROPERTIES)
      add_attribute (file, field);
    else if (field.number == MODEL_GRAPH && !add_graph (&lister, field.body, 0, error))
      return false;

  if (model.is_damaged || lister.is_damaged) {
    if (ts_file_get_n_members (file) == 0)
      return ts_format_error (error, "it is truncated or damaged before its first tensor");
    ts_file_warn (file, "it is truncated or damaged, so tensors may be missing");
  }
  return ts_file_review_members (file, error);
}

const TsFormat ts_onnx_format = { "ONNX", "onnx", recognise, list };
