/* Reading an array's elements as numbers, bytes and text. */
#include "array/array-private.h"
#include "array/cursor.h"
#include "array/mapping.h"
#include "array/vector.h"

#include <math.h>

#define BATCH 1024
#define FAR_STRIDE (16 << 10)
#define RAW_BYTES_SHOWN 32
#define FLOATS_IN_LINE 16
#define PREFETCHED_FLOATS 1024
#define STEP_BYTES (4 << 20)
#define CHUNKED_STEP_BYTES (64 << 20)
#define TILE_BUFFER_BYTES (64 << 10)

typedef float LooseFloat __attribute__ ((aligned (1), may_alias));

/* In bytes from the first element. */
static int64_t
locate (const TsArray *array, const int64_t *index)
{
  int64_t at = 0;

  for (int axis = 0; axis < array->rank; axis++)
    at += index[axis] * array->strides[axis];
  return at;
}

/* The pieces' offset counts from the first element. */
static void
copy_stored (const TsArray *array, TsPieces pieces, void *to)
{
  if (array->data != NULL) {
    ts_copy_pieces (array->data, pieces, to);
    return;
  }
  pieces.offset += array->offset;
  ts_array_source_gather (array->source, pieces, to, array->cancellable);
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

static void
gather (const TsArray *array, int64_t at, int64_t stride, int64_t count, void *elements)
{
  uint8_t *to = elements;
  int64_t size = array->item_size;

  copy_stored (array, (TsPieces){ at, stride, count, size }, to);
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
read_numbers (const TsArray *array, int64_t at, int64_t stride, int64_t count, TsPart part,
              double *values)
{
  const uint8_t *from = array->data != NULL ? array->data + at : NULL;

  if (from != NULL && count > 1 && llabs (stride) >= FAR_STRIDE)
    ts_fetch_pages (from, stride, count);
  if (from != NULL && array->dtype == TS_FLOAT32 && !array->swapped) {
    if (stride == sizeof (float))
      widen_floats ((const LooseFloat *) from, count, values);
    else
      for (int64_t i = 0; i < count; i++)
        values[i] = *(const LooseFloat *) (from + i * stride);
    return;
  }
  if (array->dtype == TS_FLOAT64) {
    gather (array, at, stride, count, values);
    return;
  }

  for (int64_t done = 0; done < count; done += BATCH) {
    int64_t n = MIN (BATCH, count - done);
    double elements[2 * BATCH], pairs[2 * BATCH];

    gather (array, at + done * stride, stride, n, elements);
    if (array->dtype == TS_FLOAT32) {
      widen_floats ((const LooseFloat *) elements, n, values + done);
    } else if (ts_dtype_is_complex (array->dtype)) {
      ts_dtype_convert (pairs, TS_COMPLEX128, 1, elements, array->dtype, 1, n);
      for (int64_t i = 0; i < n; i++)
        values[done + i] = take_part (pairs[2 * i], pairs[2 * i + 1], part);
    } else {
      ts_dtype_convert (values + done, TS_FLOAT64, 1, elements, array->dtype, 1, n);
    }
  }
}

void
ts_array_read_line (const TsArray *array, const int64_t *index, int axis, int64_t count,
                    TsPart part, double *values)
{
  g_return_if_fail (array->element == TS_ELEMENT_NUMBER);
  if (count == 1)
    axis = 0;
  read_numbers (array, locate (array, index), array->strides[axis], count, part, values);
}

void
ts_array_prefetch (const TsArray *array, const int64_t *index)
{
  if (array->source->kind->prefetch != NULL)
    array->source->kind->prefetch (array->source, array->offset + locate (array, index));
}

void
ts_array_copy_line (const TsArray *array, const int64_t *index, int axis, int64_t count,
                    void *elements)
{
  gather (array, locate (array, index), count > 1 ? array->strides[axis] : 0, count, elements);
}

static void
start_cursor (TsCursor *cursor, const TsArray *array, int64_t position)
{
  TsIndexBox tile;

  if (array->by_tiles) {
    position = ts_tile_find (array, position, &tile);
    ts_cursor_init (cursor, array->rank, tile.start, tile.count, array->strides, position);
  } else {
    ts_cursor_init (cursor, array->rank, NULL, array->shape, array->strides, position);
  }
}

void
ts_array_read_flat (const TsArray *array, int64_t start, int64_t count, TsPart part, double *values)
{
  TsCursor cursor;

  g_return_if_fail (array->element == TS_ELEMENT_NUMBER);
  for (int64_t done = 0, n; done < count; done += n) {
    if (done == 0 || cursor.left == 0)
      start_cursor (&cursor, array, start + done);

    int64_t at = cursor.offset;
    n = ts_cursor_advance (&cursor, count - done);
    read_numbers (array, at, cursor.strides[0], n, part, values + done);
  }
}

static void
copy_runs (const TsArray *array, TsCursor *cursor, int64_t count, uint8_t *to)
{
  for (int64_t done = 0, n; done < count; done += n) {
    int64_t at = cursor->offset;

    n = ts_cursor_advance (cursor, count - done);
    gather (array, at, cursor->strides[0], n, to + done * array->item_size);
  }
}

/* Copies the part of a box that lies in its `number`th tile. `to` holds the box, row-major. */
static void
copy_tile (const TsArray *array, const TsIndexBox *box, const int64_t *n_tiles, int64_t number,
           uint8_t *to)
{
  int64_t strides[TS_MAX_RANK], within[TS_MAX_RANK], step = TILE_BUFFER_BYTES / array->item_size;
  uint64_t buffer[TILE_BUFFER_BYTES / sizeof (uint64_t)];
  TsCursor from, place;
  TsIndexBox tile;

  for (int axis = array->rank - 1; axis >= 0; number /= n_tiles[axis--]) {
    int64_t side = array->grain[axis];
    int64_t first = (box->start[axis] / side + number % n_tiles[axis]) * side;

    tile.start[axis] = MAX (first, box->start[axis]);
    tile.count[axis] = MIN (first + side, box->start[axis] + box->count[axis]) - tile.start[axis];
    within[axis] = tile.start[axis] - box->start[axis];
  }
  ts_fill_strides (array->rank, box->count, array->item_size, strides);
  ts_cursor_init (&from, array->rank, tile.start, tile.count, array->strides, 0);
  ts_cursor_init (&place, array->rank, within, tile.count, strides, 0);
  while (from.left > 0) {
    int64_t count = MIN (from.left, step);

    copy_runs (array, &from, count, (uint8_t *) buffer);
    ts_cursor_scatter (&place, buffer, count, array->item_size, to);
  }
}

/* Copies the largest box that the `count` elements from `start` on begin with. Returns its size. */
static int64_t
copy_box (const TsArray *array, int64_t start, int64_t count, uint8_t *to)
{
  int64_t size = 1, total = 1, n_tiles[TS_MAX_RANK];
  bool is_whole = true;
  TsIndexBox box;

  ts_array_find_index (array, start, box.start);
  for (int axis = array->rank - 1; axis >= 0; axis--) {
    int64_t first = box.start[axis], side = array->grain[axis];

    box.count[axis] = is_whole ? MIN (array->shape[axis] - first, count / size) : 1;
    is_whole &= box.count[axis] == array->shape[axis];
    size *= box.count[axis];
    n_tiles[axis] = (first + box.count[axis] - 1) / side - first / side + 1;
    total *= n_tiles[axis];
  }
#pragma omp parallel for schedule(dynamic) if (total > 1)
  for (int64_t number = 0; number < total; number++)
    copy_tile (array, &box, n_tiles, number, to);
  return size;
}

void
ts_array_copy_flat (const TsArray *array, int64_t start, int64_t count, void *elements)
{
  bool in_boxes = ts_array_is_chunked (array) && !array->by_tiles
                  && array->item_size <= TILE_BUFFER_BYTES
                  && count * array->item_size > TILE_BUFFER_BYTES;

  for (int64_t done = 0, n; done < count; done += n) {
    uint8_t *to = (uint8_t *) elements + done * array->item_size;
    TsCursor cursor;

    if (in_boxes) {
      n = copy_box (array, start + done, count - done, to);
    } else {
      start_cursor (&cursor, array, start + done);
      n = MIN (cursor.left, count - done);
      copy_runs (array, &cursor, n, to);
    }
  }
}

int64_t
ts_array_get_copy_step (const TsArray *array)
{
  int64_t bytes = ts_array_is_chunked (array) ? CHUNKED_STEP_BYTES : STEP_BYTES;

  return CLAMP (bytes / MAX (array->item_size, 1), 1, MAX (ts_array_get_numel (array), 1));
}

/* A batch at a time, since an element may be any length of padding after a short text. */
static void
append_text (const TsArray *array, int64_t at, GString *text)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  bool ended = false;

  for (int64_t done = 0; done < array->item_size && !ended; done += BATCH) {
    int64_t size = MIN (array->item_size - done, BATCH);
    gunichar batch[BATCH / sizeof (gunichar)];

    copy_stored (array, (TsPieces){ at + done, 0, 1, size }, batch);
    if (array->element == TS_ELEMENT_BYTES) {
      int64_t length = (int64_t) strnlen ((const char *) batch, size);

      g_string_append_len (bytes, (const char *) batch, length);
      ended = length < size;
    }
    for (int64_t i = 0; array->element == TS_ELEMENT_UCS4 && i < size / 4 && !ended; i++) {
      gunichar c = array->swapped ? GUINT32_SWAP_LE_BE (batch[i]) : batch[i];

      ended = c == 0;
      if (!ended)
        g_string_append_unichar (bytes, g_unichar_validate (c) ? c : 0xFFFD);
    }
  }

  g_autofree char *valid = g_utf8_make_valid (bytes->str, -1);
  g_string_append (text, valid);
}

void
ts_array_append_element (const TsArray *array, const int64_t *index, GString *text)
{
  int64_t at = locate (array, index);

  if (array->element == TS_ELEMENT_NUMBER) {
    double number[2];

    gather (array, at, 0, 1, number);
    ts_dtype_append_element (text, array->dtype, number);
  } else if (array->element == TS_ELEMENT_RAW) {
    uint8_t bytes[RAW_BYTES_SHOWN];
    int64_t size = MIN (array->item_size, RAW_BYTES_SHOWN);

    copy_stored (array, (TsPieces){ at, 0, 1, size }, bytes);
    for (int64_t i = 0; i < size; i++)
      g_string_append_printf (text, "%02x", bytes[i]);
    if (array->item_size > size)
      g_string_append (text, "…");
  } else {
    append_text (array, at, text);
  }
}

const char *
ts_array_get_label (const TsArray *array, const int64_t *index)
{
  const GPtrArray *words =
      ts_array_get_words (array, array->column_axis < 0 ? 0 : index[array->column_axis]);
  double code;

  if (words == NULL)
    return NULL;
  ts_array_read_line (array, index, 0, 1, TS_PART_REAL, &code);
  return ts_find_word (words, code);
}
