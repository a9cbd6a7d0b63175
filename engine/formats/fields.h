/* The numbers in a header of either byte order. */
#pragma once

#include "formats/file-private.h"

typedef struct {
  const uint8_t *bytes;
  bool big_endian;
} TsFields;

static inline uint64_t
ts_fields_get_unsigned (TsFields fields, size_t at, size_t size)
{
  return (fields.big_endian ? ts_read_be : ts_read_le) (fields.bytes + at, size);
}

static inline int64_t
ts_fields_get_signed (TsFields fields, size_t at, size_t size)
{
  size_t spare = 64 - 8 * size;

  return (int64_t) (ts_fields_get_unsigned (fields, at, size) << spare) >> spare;
}

/* `size` is 4 or 8. */
static inline double
ts_fields_get_real (TsFields fields, size_t at, size_t size)
{
  union {
    uint64_t bits;
    float single;
    double wide;
  } number = { ts_fields_get_unsigned (fields, at, size) };

  return size == 4 ? number.single : number.wide;
}

/* A floating list of `count` reals that follow each other, for an attribute. */
static inline GVariant *
ts_fields_new_reals (TsFields fields, size_t at, size_t size, size_t count)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("ad"));

  for (size_t i = 0; i < count; i++)
    g_variant_builder_add (&list, "d", ts_fields_get_real (fields, at + i * size, size));
  return g_variant_builder_end (&list);
}
