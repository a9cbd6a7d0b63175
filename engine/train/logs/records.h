/* The records of a TensorBoard event file, which may still be growing. Private to the engine.
 *
 * Each is a length of 8 bytes, its masked CRC-32C, the message, and the message's. */
#pragma once

#include "array/monitor.h"
#include "formats/onnx/protobuf.h"

typedef struct {
  int64_t offset; /* of the first record that is not yet read */
  int64_t n_damaged, first_damage;
  bool is_lost; /* in damage, looking for the next record */
} TsRecordPlace;

/* False to stop. */
typedef bool (*TsRecordFunc) (TsProtobuf message, gpointer data);

/* Reads on from `place`, past any damage, and stops before a last record that is not whole. */
bool ts_read_records (const char *path, TsRecordPlace *place, TsRecordFunc func, gpointer data,
                      const TsMonitor *monitor, GError **error);
