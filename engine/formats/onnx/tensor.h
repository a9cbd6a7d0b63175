/* ONNX's messages for one tensor. */
#pragma once

#include "formats/file-private.h"
#include "formats/onnx/protobuf.h"

typedef struct {
  TsFile *file;
  GBytes *contents;     /* in which the messages lie */
  GHashTable *external; /* the GBytes of each file of external data, by its path */
} TsOnnxModel;

/* Adds a TensorProto or a SparseTensorProto as a member, with its problem if it has one. With no
 * `name` it has its own. */
void ts_onnx_add_tensor (TsOnnxModel *model, const char *name, TsProtobuf message, bool is_sparse);

/* True if a TensorProto is large enough to be a weight, and not just a shape or a factor. */
bool ts_onnx_is_weight (TsProtobuf message);
