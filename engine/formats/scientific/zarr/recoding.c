#include "formats/scientific/zarr/recoding.h"

#include "formats/scientific/zarr/json.h"
#include "formats/typestr.h"

#define BATCH 1024

static const struct {
  const char *name;
  TsZarrRecodingKind kind;
  const char *plain_key, *coded_key;
} known[] = {
  { "astype", TS_ZARR_CONVERT, "decode_dtype", "encode_dtype" },
  { "quantize", TS_ZARR_CONVERT, "dtype", "astype" },
  { "delta", TS_ZARR_DELTA, "dtype", "astype" },
  { "fixedscaleoffset", TS_ZARR_SCALE, "dtype", "astype" },
  { "packbits", TS_ZARR_PACK_BITS, "", "" },
  { NULL },
};

static int
find_row (const char *name)
{
  int row = 0;

  while (known[row].name != NULL && strcmp (known[row].name, name) != 0)
    row++;
  return row;
}

bool
ts_zarr_is_recoding (const char *name)
{
  return known[find_row (name)].name != NULL;
}

/* Leaves `number` as it is if the text is empty. */
static bool
parse_number (const char *text, TsZarrNumber *number, GError **error)
{
  TsNpyField field = { 0 };
  bool is_known = *text != '\0' && ts_npy_parse_type (text, &field, NULL)
                  && field.layout.element == TS_ELEMENT_NUMBER;

  g_free (field.type_name);
  if (is_known)
    *number = (TsZarrNumber){ field.dtype, field.layout.swapped };
  return ((is_known || *text == '\0') && number->dtype != TS_DTYPE_AUTO)
         || ts_format_error (error, "a filter of it has the unknown dtype “%.40s”", text);
}

bool
ts_zarr_recoding_parse (TsZarrRecoding *recoding, const char *name, const TsLiteral *settings,
                        TsZarrNumber given, GError **error)
{
  int row = find_row (name);
  long double scale = 1, offset = 0;

  ts_zarr_to_number (ts_zarr_get (settings, "scale"), &scale);
  ts_zarr_to_number (ts_zarr_get (settings, "offset"), &offset);
  *recoding = (TsZarrRecoding){ known[row].kind, given, .scale = (double) scale,
                                .offset = (double) offset };
  if (!parse_number (ts_zarr_get_text (settings, known[row].plain_key), &recoding->plain, error))
    return false;
  recoding->coded = recoding->plain;
  return parse_number (ts_zarr_get_text (settings, known[row].coded_key), &recoding->coded, error)
         && (recoding->kind == TS_ZARR_CONVERT || !ts_dtype_is_complex (recoding->plain.dtype)
             || ts_format_error (error, "the filter %s is not supported for complex numbers",
                                 name));
}

int64_t
ts_zarr_recoding_measure (const TsZarrRecoding *recoding, int64_t size)
{
  int64_t plain_size = (int64_t) ts_dtype_get_size (recoding->plain.dtype);

  if (recoding->kind == TS_ZARR_PACK_BITS) /* a first byte counts the bits of padding */
    return 1 + (size + 7) / 8;
  return size % plain_size == 0
             ? size / plain_size * (int64_t) ts_dtype_get_size (recoding->coded.dtype)
             : -1;
}

void
ts_zarr_swap (TsZarrNumber number, void *items, int64_t count)
{
  int64_t n_parts = ts_dtype_is_complex (number.dtype) ? 2 : 1;
  size_t size = ts_dtype_get_size (number.dtype) / n_parts;

  for (int64_t i = 0; number.swapped && i < count * n_parts; i++) {
    uint64_t part = ts_read_be ((uint8_t *) items + i * size, size);

    memcpy ((uint8_t *) items + i * size, &part, size);
  }
}

#define ADD_UP(type)                                                                               \
  for (int64_t i = 1; i < count; i++)                                                              \
  ((type *) items)[i] += ((type *) items)[i - 1]

/* In the numbers' own precision, as NumPy does. */
static void
add_up (TsDType dtype, void *items, int64_t count)
{
  size_t size = ts_dtype_get_size (dtype);

  if (dtype == TS_FLOAT64)
    ADD_UP (double);
  else if (dtype == TS_FLOAT32)
    ADD_UP (float);
  else if (ts_dtype_is_float (dtype))
    for (int64_t i = 1; i < count; i++) {
      float pair[2];

      ts_dtype_convert (pair, TS_FLOAT32, 1, (char *) items + (i - 1) * size, dtype, 1, 2);
      pair[1] += pair[0];
      ts_dtype_convert ((char *) items + i * size, dtype, 1, &pair[1], TS_FLOAT32, 1, 1);
    }
  else if (size == 8)
    ADD_UP (uint64_t);
  else if (size == 4)
    ADD_UP (uint32_t);
  else if (size == 2)
    ADD_UP (uint16_t);
  else
    ADD_UP (uint8_t);
}

static void
unscale (const TsZarrRecoding *recoding, const char *coded, char *plain, int64_t count)
{
  TsDType from = recoding->coded.dtype, to = recoding->plain.dtype;

  for (int64_t done = 0; done < count; done += BATCH) {
    int64_t n = MIN (BATCH, count - done);
    double values[BATCH];

    ts_dtype_convert (values, TS_FLOAT64, 1, coded + done * ts_dtype_get_size (from), from, 1, n);
    for (int64_t i = 0; i < n; i++)
      values[i] = values[i] / recoding->scale + recoding->offset;
    ts_dtype_convert (plain + done * ts_dtype_get_size (to), to, 1, values, TS_FLOAT64, 1, n);
  }
}

void
ts_zarr_recoding_undo (const TsZarrRecoding *recoding, void *coded, void *plain, int64_t size)
{
  int64_t count = size / (int64_t) ts_dtype_get_size (recoding->plain.dtype);

  if (recoding->kind == TS_ZARR_PACK_BITS) {
    for (int64_t i = 0; i < size; i++)
      ((uint8_t *) plain)[i] = ((uint8_t *) coded)[1 + i / 8] >> (7 - i % 8) & 1;
    return;
  }
  ts_zarr_swap (recoding->coded, coded, count);
  for (int64_t i = 0; recoding->coded.dtype == TS_BOOL && i < count; i++)
    ((uint8_t *) coded)[i] = ((uint8_t *) coded)[i] != 0;
  if (recoding->kind == TS_ZARR_SCALE)
    unscale (recoding, coded, plain, count);
  else
    ts_dtype_convert (plain, recoding->plain.dtype, 1, coded, recoding->coded.dtype, 1, count);
  if (recoding->kind == TS_ZARR_DELTA)
    add_up (recoding->plain.dtype, plain, count);
  ts_zarr_swap (recoding->plain, plain, count);
}
