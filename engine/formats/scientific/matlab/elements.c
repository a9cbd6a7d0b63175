#include "formats/scientific/matlab/elements.h"

#define SKIPPED_AT_ONCE (64 << 10)

static bool
refuse_truncated (GError **error)
{
  return ts_format_error (error, "it is truncated or damaged: a part runs past its end");
}

static bool
inflate (TsMatlabReader *reader, void *bytes, int64_t size, GError **error)
{
  int64_t made = ts_inflater_read (reader->inflater, bytes, size, reader->cancellable, error);

  reader->n_inflated += size;
  return made == size || (made >= 0 && refuse_truncated (error));
}

static bool
read_at (TsMatlabReader *reader, int64_t at, void *bytes, int64_t size, GError **error)
{
  if (reader->inflater == NULL) {
    if (at + size > (int64_t) g_bytes_get_size (reader->bytes))
      return refuse_truncated (error);
    if (size > 0)
      memcpy (bytes, (const uint8_t *) g_bytes_get_data (reader->bytes, NULL) + at, size);
    return true;
  }
  while (reader->n_inflated < at) {
    uint8_t skipped[SKIPPED_AT_ONCE];

    if (!inflate (reader, skipped, MIN (at - reader->n_inflated, SKIPPED_AT_ONCE), error))
      return false;
  }
  return reader->n_inflated == at ? inflate (reader, bytes, size, error) : refuse_truncated (error);
}

static bool
read_word (TsMatlabReader *reader, int64_t at, uint32_t *word, GError **error)
{
  if (!read_at (reader, at, word, sizeof *word, error))
    return false;
  *word = reader->swapped ? GUINT32_SWAP_LE_BE (*word) : *word;
  return true;
}

/* An element of up to four bytes has its size beside its type, and itself where the size would be.
 */
bool
ts_matlab_read_tag (TsMatlabReader *reader, int64_t limit, TsMatlabElement *element, GError **error)
{
  int64_t at = reader->at;
  uint32_t type = 0, size = 0;

  if (at + 8 > limit)
    return refuse_truncated (error);
  if (!read_word (reader, at, &type, error)
      || (type >> 16 == 0 && !read_word (reader, at + 4, &size, error)))
    return false;
  if (type >> 16 != 0)
    *element = (TsMatlabElement){ type & 0xFFFF, at + 4, type >> 16, at + 8 };
  else
    *element = (TsMatlabElement){ type, at + 8, size, at + 8 + ((int64_t) size + 7) / 8 * 8 };
  reader->at = element->end;
  return element->start + element->size <= MIN (limit, element->end) || refuse_truncated (error);
}

bool
ts_matlab_read_bytes (TsMatlabReader *reader, const TsMatlabElement *element, void *bytes,
                      int64_t size, GError **error)
{
  return size <= element->size ? read_at (reader, element->start, bytes, size, error)
                               : refuse_truncated (error);
}

TsDType
ts_matlab_get_dtype (const TsMatlabElement *element)
{
  static const TsDType none = TS_DTYPE_AUTO;
  const TsDType dtypes[] = { none,     TS_INT8,   TS_UINT8,   TS_INT16,  TS_UINT16,
                             TS_INT32, TS_UINT32, TS_FLOAT32, none,      TS_FLOAT64,
                             none,     none,      TS_INT64,   TS_UINT64, none,
                             none,     TS_UINT8,  TS_UINT16,  TS_UINT32 };

  return element->type < G_N_ELEMENTS (dtypes) ? dtypes[element->type] : none;
}

int64_t
ts_matlab_count_numbers (const TsMatlabElement *element)
{
  TsDType dtype = ts_matlab_get_dtype (element);

  return dtype != TS_DTYPE_AUTO ? element->size / (int64_t) ts_dtype_get_size (dtype) : 0;
}

bool
ts_matlab_read_numbers (TsMatlabReader *reader, const TsMatlabElement *element, TsDType dtype,
                        void *numbers, int64_t count, GError **error)
{
  TsDType stored = ts_matlab_get_dtype (element);

  if (stored == TS_DTYPE_AUTO)
    return ts_format_error (error, "it is damaged: a part has the unknown type %u", element->type);

  int64_t size = (int64_t) ts_dtype_get_size (stored);
  g_autofree uint8_t *bytes = g_malloc (count * size + 1);
  if (!ts_matlab_read_bytes (reader, element, bytes, count * size, error))
    return false;
  for (int64_t i = 0; reader->swapped && i < count; i++) {
    uint64_t number = ts_read_be (bytes + i * size, size);

    memcpy (bytes + i * size, &number, size);
  }
  ts_dtype_convert (numbers, dtype, 1, bytes, stored, 1, count);
  return true;
}
