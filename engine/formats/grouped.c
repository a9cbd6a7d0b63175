#include "formats/grouped.h"

#include "array/mapping.h"

#include <inttypes.h>

typedef struct {
  TsArraySource source;
  GBytes *bytes;
  const TsGrouping *grouping;
} Grouped;

static const uint8_t *
find_group (const Grouped *self, int64_t group)
{
  return (const uint8_t *) g_bytes_get_data (self->bytes, NULL) + group * self->grouping->size;
}

static bool
read_grouped (TsArraySource *source, const TsRegion *region, void *items, GCancellable *cancellable,
              GError **error)
{
  const Grouped *self = (Grouped *) source;
  int64_t length = self->grouping->length, size = source->item_size, step = region->step[0];
  float values[TS_MAX_GROUP_LENGTH];

  for (int64_t done = 0, n; done < region->count[0]; done += n) {
    int64_t position = region->start[0] + done * step, first = position % length;

    n = region->count[0] - done;
    if (step != 0)
      n = MIN (n, 1 + (step > 0 ? length - 1 - first : first) / llabs (step));
    self->grouping->decode (find_group (self, position / length), values, self->grouping);
    ts_copy_pieces ((uint8_t *) values, (TsPieces){ first * size, step * size, n, size },
                    (uint8_t *) items + done * size);
  }
  return true;
}

static bool
check_grouped (TsArraySource *source, GError **error)
{
  return ts_mapping_check (find_group ((Grouped *) source, 0), error);
}

static void
prefetch_grouped (TsArraySource *source, int64_t offset)
{
  const Grouped *self = (Grouped *) source;

  ts_fetch_pages (find_group (self, offset / source->item_size / self->grouping->length), 0, 1);
}

static void
clear_grouped (TsArraySource *source)
{
  g_bytes_unref (((Grouped *) source)->bytes);
}

bool
ts_grouping_get_size (const TsGrouping *grouping, TsInts shape, int64_t *size, GError **error)
{
  TsLayout layout = { .dtype = TS_UINT8 };
  int64_t count;

  if (!ts_layout_set_shape (&layout, shape, error) || !ts_layout_get_end (&layout, &count, error))
    return false;
  *size = (count + grouping->length - 1) / grouping->length * grouping->size;
  return true;
}

TsArray *
ts_array_new_grouped (GBytes *bytes, const TsGrouping *grouping, TsInts shape, GError **error)
{
  static const TsArraySourceKind kind = { .read = read_grouped,
                                          .check = check_grouped,
                                          .prefetch = prefetch_grouped,
                                          .clear = clear_grouped,
                                          .is_computed = true };
  TsLayout layout = { .dtype = grouping->dtype };
  int64_t size;

  if (!ts_layout_set_shape (&layout, shape, error)
      || !ts_grouping_get_size (grouping, shape, &size, error))
    return NULL;
  if (size > (int64_t) g_bytes_get_size (bytes)) {
    ts_format_error (error, "it is truncated: it needs %" PRId64 " bytes, but there are only %zu",
                     size, g_bytes_get_size (bytes));
    return NULL;
  }

  Grouped *self = ts_array_source_new (&kind, sizeof *self);
  g_autoptr (TsArraySource) source = &self->source;

  self->bytes = g_bytes_ref (bytes);
  self->grouping = grouping;
  source->rank = 1;
  source->item_size = (int64_t) ts_dtype_get_size (grouping->dtype);
  source->shape[0] = size / grouping->size * grouping->length;
  return ts_array_new_from_source (source, &layout, error);
}

const float ts_float4_values[16] = { 0,     0.5f,  1,  1.5f,  2,  3,  4,  6,
                                     -0.0f, -0.5f, -1, -1.5f, -2, -3, -4, -6 };

static void
decode_bits (const uint8_t *group, void *values, const TsGrouping *grouping)
{
  int bits = 8 / grouping->length, sign = grouping->dtype == TS_INT8 ? 1 << (bits - 1) : 0;

  for (int i = 0; i < grouping->length; i++) {
    int code = *group >> i * bits & ((1 << bits) - 1);

    if (grouping->dtype == TS_FLOAT32)
      ((float *) values)[i] = ts_float4_values[code];
    else
      ((uint8_t *) values)[i] = (code ^ sign) - sign;
  }
}

const TsGrouping ts_grouping_uint4 = { 2, 1, TS_UINT8, decode_bits };
const TsGrouping ts_grouping_int4 = { 2, 1, TS_INT8, decode_bits };
const TsGrouping ts_grouping_uint2 = { 4, 1, TS_UINT8, decode_bits };
const TsGrouping ts_grouping_int2 = { 4, 1, TS_INT8, decode_bits };
const TsGrouping ts_grouping_float4 = { 2, 1, TS_FLOAT32, decode_bits };
