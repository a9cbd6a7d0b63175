/* Reading the fields of a Protocol Buffers message where it lies. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { TS_WIRE_VARINT, TS_WIRE_64, TS_WIRE_BYTES, TS_WIRE_32 = 5 } TsWire;

/* What is left of a message, a text or a packed list. */
typedef struct {
  const uint8_t *at, *end;
  bool is_damaged; /* or cut short */
} TsProtobuf;

typedef struct {
  uint64_t number;
  TsWire wire;
  uint64_t value;
  TsProtobuf body; /* the value's own bytes, whatever the wire type */
} TsProtobufField;

bool ts_protobuf_read_varint (TsProtobuf *message, uint64_t *value);

/* False at the end, or on damage. A field that runs past the end is still given, with what there is
 * of it, and both it and the message are marked. */
bool ts_protobuf_read_field (TsProtobuf *message, TsProtobufField *field);

/* The last field of that number, or an empty one whose number is 0. */
TsProtobufField ts_protobuf_find (TsProtobuf message, uint64_t number);

/* A text field, cut at 64 KiB; "" if there is none. */
char *ts_protobuf_dup_text (TsProtobuf message, uint64_t number);
