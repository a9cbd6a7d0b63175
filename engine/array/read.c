/* Reading an array's elements as numbers, bytes and text. */
#include "array/array-private.h"
#include "array/mapping.h"
#include "array/vector.h"

#include <math.h>

#define BLOCK 256
#define FAR_STRIDE (16 << 10)
#define RAW_BYTES_SHOWN 32
#define FLOATS_IN_LINE 16
#define PREFETCHED_FLOATS 1024

typedef float LooseFloat __attribute__ ((aligned (1), may_alias));
typedef double LooseDouble __attribute__ ((aligned (1), may_alias));

static const uint8_t *
locate (const TsArray *array, const int64_t *index)
{
  const uint8_t *element = array->data;

  for (int axis = 0; axis < array->rank; axis++)
    element += index[axis] * array->strides[axis];
  return element;
}

#define SWAP_WORDS(bits)                                                                           \
  for (int64_t at = 0; at < size; at += (bits) / 8) {                                              \
    uint##bits##_t word;                                                                           \
    memcpy (&word, bytes + at, sizeof word);                                                       \
    word = __builtin_bswap##bits (word);                                                           \
    memcpy (bytes + at, &word, sizeof word);                                                       \
  }

static void
swap_bytes (const TsArray *array, uint8_t *bytes, int64_t size)
{
  int64_t width = array->item_size;

  if (array->element != TS_ELEMENT_NUMBER)
    width = array->element == TS_ELEMENT_UCS4 ? 4 : 1;
  else if (ts_dtype_is_complex (array->dtype))
    width /= 2;

  if (width == 2)
    SWAP_WORDS (16)
  else if (width == 4)
    SWAP_WORDS (32)
  else if (width == 8)
    SWAP_WORDS (64)
}

static inline void
copy_strided (uint8_t *to, const uint8_t *from, int64_t stride, int64_t count, int64_t size)
{
  for (int64_t i = 0; i < count; i++)
    memcpy (to + i * size, from + i * stride, size);
}

static void
gather (const TsArray *array, const uint8_t *from, int64_t stride, int64_t count, void *elements)
{
  uint8_t *to = elements;
  int64_t size = array->item_size;

  if (stride == size)
    memcpy (to, from, count * size);
  else if (size == 1)
    copy_strided (to, from, stride, count, 1);
  else if (size == 4)
    copy_strided (to, from, stride, count, 4);
  else if (size == 8)
    copy_strided (to, from, stride, count, 8);
  else
    copy_strided (to, from, stride, count, size);

  if (array->swapped)
    swap_bytes (array, to, count * size);
  /* A file may hold any byte for true. */
  if (array->dtype == TS_BOOL)
    for (int64_t i = 0; i < count; i++)
      to[i] = to[i] != 0;
}

TS_VECTORISED static void
widen_floats (const LooseFloat *from, int64_t count, double *values)
{
  int64_t i = 0;

  /* The processor's own prefetching stops at the end of each page. */
  for (; i + FLOATS_IN_LINE <= count; i += FLOATS_IN_LINE) {
    __builtin_prefetch (from + i + PREFETCHED_FLOATS, 0, 2);
#pragma omp simd
    for (int j = 0; j < FLOATS_IN_LINE; j++)
      values[i + j] = from[i + j];
  }
  for (; i < count; i++)
    values[i] = from[i];
}

static double
take_part (double real, double imaginary, TsPart part)
{
  if (part == TS_PART_REAL || part == TS_PART_IMAGINARY)
    return part == TS_PART_REAL ? real : imaginary;
  if (isnan (real) || isnan (imaginary))
    return NAN;
  return part == TS_PART_PHASE ? atan2 (imaginary, real) : hypot (real, imaginary);
}

static void
read_numbers (const TsArray *array, const uint8_t *from, int64_t stride, int64_t count, TsPart part,
              double *values)
{
  if (count > 1 && llabs (stride) >= FAR_STRIDE)
    ts_fetch_pages (from, stride, count);
  if (array->dtype == TS_FLOAT32 && !array->swapped) {
    if (stride == sizeof (float))
      widen_floats ((const LooseFloat *) from, count, values);
    else
      for (int64_t i = 0; i < count; i++)
        values[i] = *(const LooseFloat *) (from + i * stride);
    return;
  }
  if (array->dtype == TS_FLOAT64) {
    gather (array, from, stride, count, values);
    return;
  }

  for (int64_t done = 0; done < count; done += BLOCK) {
    int64_t n = MIN (BLOCK, count - done);
    double elements[2 * BLOCK], pairs[2 * BLOCK];

    gather (array, from + done * stride, stride, n, elements);
    if (ts_dtype_is_complex (array->dtype)) {
      ts_dtype_convert (pairs, TS_COMPLEX128, 1, elements, array->dtype, 1, n);
      for (int64_t i = 0; i < n; i++)
        values[done + i] = take_part (pairs[2 * i], pairs[2 * i + 1], part);
    } else {
      ts_dtype_convert (values + done, TS_FLOAT64, 1, elements, array->dtype, 1, n);
    }
  }
}

/* Up to BLOCK elements: along an axis from an index, or without an index in row-major order. */
typedef struct {
  const int64_t *index;
  int axis;
  int64_t start, count;
} Run;

static void
read_run (const TsArray *array, const Run *run, TsPart part, double *values)
{
  if (part == TS_PART_IMAGINARY && !ts_dtype_is_complex (array->dtype))
    memset (values, 0, run->count * sizeof *values);
  else if (run->index != NULL)
    ts_array_read_line (array, run->index, run->axis, run->count, part, values);
  else
    ts_array_read_flat (array, run->start, run->count, part, values);
}

/* Two 64-bit integers can differ and yet be the same double. */
static long double
read_exactly (const TsArray *array, const Run *run, int64_t i)
{
  int64_t value;

  if (run->index != NULL)
    gather (array, locate (array, run->index) + i * array->strides[run->axis], 0, 1, &value);
  else
    ts_array_copy_flat (array, run->start + i, 1, &value);
  return array->dtype == TS_UINT64 ? (long double) (uint64_t) value : (long double) value;
}

static bool
is_wide_integer (const TsArray *array)
{
  return array->dtype == TS_INT64 || array->dtype == TS_UINT64;
}

static const GPtrArray *
get_words (const TsArray *array, const Run *run, int64_t i)
{
  int axis = array->column_axis;

  if (run->index == NULL || axis < 0)
    return ts_array_get_words (array, ts_array_find_column (array, run->start + i));
  return ts_array_get_words (array, run->index[axis] + (axis == run->axis ? i : 0));
}

static void
subtract_part (const TsArray *difference, const Run *run, TsPart part, double *values)
{
  const TsArray *a = difference->operands[0], *b = difference->operands[1];
  bool wide = is_wide_integer (a) && is_wide_integer (b), have_words = ts_arrays_have_words (a, b);
  double others[BLOCK];

  read_run (a, run, part, values);
  read_run (b, run, part, others);
  for (int64_t i = 0; i < run->count; i++) {
    double x = values[i], y = others[i];

    if (have_words && isfinite (x) && isfinite (y)
        && ts_subtract_words (get_words (a, run, i), x, get_words (b, run, i), y, &values[i]))
      continue;
    if (wide && MAX (fabs (x), fabs (y)) >= 0x1p53)
      values[i] = (double) (read_exactly (a, run, i) - read_exactly (b, run, i));
    else
      values[i] = x == y || (isnan (x) && isnan (y)) ? 0 : x - y;
  }
}

static void
subtract (const TsArray *difference, const Run *run, TsPart part, double *values)
{
  double imaginary[BLOCK];

  subtract_part (difference, run, TS_PART_REAL, values);
  if (difference->dtype != TS_COMPLEX128)
    return;
  subtract_part (difference, run, TS_PART_IMAGINARY, imaginary);
  for (int64_t i = 0; i < run->count; i++)
    values[i] = take_part (values[i], imaginary[i], part);
}

void
ts_array_read_line (const TsArray *array, const int64_t *index, int axis, int64_t count,
                    TsPart part, double *values)
{
  g_return_if_fail (array->element == TS_ELEMENT_NUMBER);
  if (count == 1)
    axis = 0;
  if (array->data != NULL) {
    read_numbers (array, locate (array, index), array->strides[axis], count, part, values);
    return;
  }

  int64_t moving[TS_MAX_RANK] = { 0 };
  for (int i = 0; i < array->rank; i++)
    moving[i] = index[i];
  for (int64_t done = 0; done < count; done += BLOCK, moving[axis] += BLOCK)
    subtract (array, &(Run){ moving, axis, 0, MIN (BLOCK, count - done) }, part, values + done);
}

void
ts_array_prefetch (const TsArray *array, const int64_t *index)
{
  for (int i = 0; array->data == NULL && i < 2; i++)
    ts_array_prefetch (array->operands[i], index);
  if (array->data != NULL)
    ts_fetch_pages (locate (array, index), 0, 1);
}

/* Walks an array in row-major order, in runs of one stride that are as long as they can be. */
typedef struct {
  int rank;
  int64_t shape[TS_MAX_RANK + 1], strides[TS_MAX_RANK + 1],
      index[TS_MAX_RANK + 1]; /* inner first */
  int64_t offset;
} Cursor;

static void
cursor_init (Cursor *cursor, const TsArray *array, int64_t start)
{
  int last = 0;

  cursor->shape[0] = 1;
  cursor->strides[0] = array->item_size;
  for (int axis = array->rank - 1; axis >= 0; axis--) {
    if (array->shape[axis] == 1)
      continue;
    if (cursor->shape[last] > 1
        && array->strides[axis] == cursor->strides[last] * cursor->shape[last]) {
      cursor->shape[last] *= array->shape[axis];
    } else {
      last += cursor->shape[last] > 1;
      cursor->shape[last] = array->shape[axis];
      cursor->strides[last] = array->strides[axis];
    }
  }
  cursor->rank = last + 1;
  cursor->offset = 0;
  for (int i = 0; i <= last; i++) {
    cursor->index[i] = start % cursor->shape[i];
    cursor->offset += cursor->index[i] * cursor->strides[i];
    start /= cursor->shape[i];
  }
}

/* Returns the length of the run at the cursor, at most `limit`, and moves past it. */
static int64_t
cursor_advance (Cursor *cursor, int64_t limit)
{
  int64_t count = MIN (limit, cursor->shape[0] - cursor->index[0]);

  cursor->index[0] += count;
  cursor->offset += count * cursor->strides[0];
  for (int i = 0; i + 1 < cursor->rank && cursor->index[i] == cursor->shape[i]; i++) {
    cursor->offset += cursor->strides[i + 1] - cursor->shape[i] * cursor->strides[i];
    cursor->index[i] = 0;
    cursor->index[i + 1]++;
  }
  return count;
}

void
ts_array_read_flat (const TsArray *array, int64_t start, int64_t count, TsPart part, double *values)
{
  Cursor cursor;

  g_return_if_fail (array->element == TS_ELEMENT_NUMBER);
  if (array->data == NULL || count == 0) {
    for (int64_t done = 0; done < count; done += BLOCK)
      subtract (array, &(Run){ NULL, 0, start + done, MIN (BLOCK, count - done) }, part,
                values + done);
    return;
  }

  cursor_init (&cursor, array, start);
  for (int64_t done = 0, n; done < count; done += n) {
    const uint8_t *from = array->data + cursor.offset;

    n = cursor_advance (&cursor, count - done);
    read_numbers (array, from, cursor.strides[0], n, part, values + done);
  }
}

static void
copy_difference (const TsArray *difference, int64_t start, int64_t count, LooseDouble *to)
{
  int n_parts = difference->dtype == TS_COMPLEX128 ? 2 : 1;
  double values[BLOCK];

  for (int64_t done = 0; done < count; done += BLOCK)
    for (int part = 0; part < n_parts; part++) {
      Run run = { NULL, 0, start + done, MIN (BLOCK, count - done) };

      subtract_part (difference, &run, part == 0 ? TS_PART_REAL : TS_PART_IMAGINARY, values);
      for (int64_t i = 0; i < run.count; i++)
        to[(done + i) * n_parts + part] = values[i];
    }
}

void
ts_array_copy_flat (const TsArray *array, int64_t start, int64_t count, void *elements)
{
  Cursor cursor;

  if (count == 0)
    return;
  if (array->data == NULL) {
    copy_difference (array, start, count, elements);
    return;
  }

  cursor_init (&cursor, array, start);
  for (int64_t done = 0, n; done < count; done += n) {
    const uint8_t *from = array->data + cursor.offset;

    n = cursor_advance (&cursor, count - done);
    gather (array, from, cursor.strides[0], n, (uint8_t *) elements + done * array->item_size);
  }
}

static void
append_text (const TsArray *array, const uint8_t *element, GString *text)
{
  if (array->element == TS_ELEMENT_BYTES) {
    g_autofree char *bytes =
        g_strndup ((const char *) element, strnlen ((const char *) element, array->item_size));
    g_autofree char *valid = g_utf8_make_valid (bytes, -1);

    g_string_append (text, valid);
    return;
  }

  for (int64_t at = 0; at < array->item_size; at += 4) {
    gunichar c;

    memcpy (&c, element + at, sizeof c);
    if (c == 0)
      break;
    c = array->swapped ? GUINT32_SWAP_LE_BE (c) : c;
    g_string_append_unichar (text, g_unichar_validate (c) ? c : 0xFFFD);
  }
}

void
ts_array_append_element (const TsArray *array, const int64_t *index, GString *text)
{
  double number[2];

  if (array->data == NULL) {
    ts_array_read_line (array, index, 0, 1, TS_PART_REAL, &number[0]);
    ts_array_read_line (array, index, 0, 1, TS_PART_IMAGINARY, &number[1]);
    ts_dtype_append_element (text, array->dtype, number);
    return;
  }

  const uint8_t *element = locate (array, index);
  if (array->element == TS_ELEMENT_NUMBER) {
    gather (array, element, 0, 1, number);
    ts_dtype_append_element (text, array->dtype, number);
  } else if (array->element == TS_ELEMENT_RAW) {
    for (int64_t i = 0; i < MIN (array->item_size, RAW_BYTES_SHOWN); i++)
      g_string_append_printf (text, "%02x", element[i]);
    if (array->item_size > RAW_BYTES_SHOWN)
      g_string_append (text, "…");
  } else {
    append_text (array, element, text);
  }
}
