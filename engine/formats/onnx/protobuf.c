#include "formats/onnx/protobuf.h"

bool
ts_protobuf_read_varint (TsProtobuf *message, uint64_t *value)
{
  *value = 0;
  for (int shift = 0; shift < 64 && message->at < message->end; shift += 7) {
    uint8_t byte = *message->at++;

    *value |= (uint64_t) (byte & 127) << shift;
    if (byte < 128)
      return true;
  }
  message->is_damaged = true;
  return false;
}

bool
ts_protobuf_read_field (TsProtobuf *message, TsProtobufField *field)
{
  uint64_t tag, size = 0;

  if (message->at == message->end || !ts_protobuf_read_varint (message, &tag))
    return false;
  *field = (TsProtobufField){ tag >> 3, tag & 7, .body = { message->at } };
  if (field->number > 0 && (field->wire == TS_WIRE_32 || field->wire == TS_WIRE_64)) {
    size = field->wire == TS_WIRE_32 ? 4 : 8;
  } else if (field->number == 0 || field->wire > TS_WIRE_BYTES
             || !ts_protobuf_read_varint (message,
                                          field->wire == TS_WIRE_BYTES ? &size : &field->value)) {
    message->is_damaged = true;
    return false;
  }

  uint64_t left = message->end - message->at;
  if (field->wire == TS_WIRE_BYTES)
    field->body.at = message->at;
  field->body.end = message->at += MIN (size, left);
  field->body.is_damaged = size > left;
  message->is_damaged |= size > left;
  return true;
}

TsProtobufField
ts_protobuf_find (TsProtobuf message, uint64_t number)
{
  TsProtobufField field, found = { .body = { message.end, message.end } };

  while (ts_protobuf_read_field (&message, &field))
    if (field.number == number)
      found = field;
  return found;
}

char *
ts_protobuf_dup_text (TsProtobuf message, uint64_t number)
{
  TsProtobuf text = ts_protobuf_find (message, number).body;

  return g_strndup ((const char *) text.at, MIN (text.end - text.at, 65536));
}
