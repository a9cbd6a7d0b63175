/* What the formats need of arrays beyond the public interface. */
#pragma once

#include "array/error.h"
#include "array/source.h"

/* The formats are little-endian unless they say otherwise. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

/* How elements lie in a file. A field of a record array has a `record_size`, and its last
 * `field_rank` axes lie within each record, in row-major order. */
typedef struct {
  TsElement element;
  TsDType dtype;
  bool swapped, fortran;
  int64_t item_size; /* ignored for numbers */
  int64_t offset;
  int64_t record_size;
  int rank, field_rank;
  int64_t shape[TS_MAX_RANK];
} TsLayout;

/* Fails if it has too many axes. */
bool ts_layout_set_shape (TsLayout *layout, TsInts shape, GError **error);

/* The offset of the byte after the last. Fails if the shape is negative or too large. */
bool ts_layout_get_end (const TsLayout *layout, int64_t *end, GError **error);

/* Fails too if that is past `size` bytes. */
bool ts_layout_check (const TsLayout *layout, int64_t size, GError **error);

TsArray *ts_array_new_from_layout (GBytes *bytes, const TsLayout *layout, GError **error);

/* The layout counts the source's bytes in row-major order. */
TsArray *ts_array_new_from_source (TsArraySource *source, const TsLayout *layout, GError **error);

/* The source of arrays that have an address. It keeps `bytes` alive. */
TsArraySource *ts_array_source_new_memory (GBytes *bytes);

/* Row-major memory for a reader to fill through `data`. */
TsArray *ts_array_allocate (TsDType dtype, TsInts shape, void **data, GError **error);

/* Counted with g_atomic_rc_box. */
typedef struct TsColumns {
  GPtrArray *names;  /* a string or NULL for each column */
  GPtrArray *labels; /* a GPtrArray of strings or NULL for each column */
  bool has_labels;
} TsColumns;

TsColumns *ts_columns_new (guint count);
void ts_columns_unref (TsColumns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsColumns, ts_columns_unref)

/* For a new matrix, before anything else sees it. */
void ts_array_set_columns (TsArray *array, TsColumns *columns);

/* The words of a column by their codes, or NULL if it holds numbers. */
const GPtrArray *ts_array_get_words (const TsArray *array, int64_t column);

/* The word of a code among those, which may be NULL; or NULL. */
const char *ts_find_word (const GPtrArray *words, double code);

/* The column in which the `position`th element lies; 0 if there is only one. */
int64_t ts_array_find_column (const TsArray *array, int64_t position);

/* Each table has its own codes, so between two of them only the words can be compared. */
bool ts_arrays_have_words (const TsArray *a, const TsArray *b);

/* For a finite value from a column of each: false if both are numbers, and else true, with `gap`
 * set to 0 for the same word and to 1 for another. */
bool ts_subtract_words (const GPtrArray *words_a, double a, const GPtrArray *words_b, double b,
                        double *gap);

/* A matrix's column names and labels as JSON, or NULL if it has none; and the way back, for a new
 * matrix. That fails if the text does not fit it. */
char *ts_array_describe_columns (const TsArray *array);
bool ts_array_restore_columns (TsArray *array, const char *json);

/* A view whose row-major order is the order of storage; its axis i is the array's `axes[i]`. */
TsArray *ts_array_sort_axes (TsArray *array, int *axes);

/* The same with ts_array_with_cancellable(), for a pass over the array. The flat positions of a
 * chunked array then count a tile at a time, so that each chunk is decoded once. */
TsArray *ts_array_sort_for_pass (TsArray *array, int *axes, const TsMonitor *monitor);

/* A view of another array of that shape whose flat positions match those of `sorted`. If only the
 * other is chunked, `sorted` takes its tiles. */
TsArray *ts_array_follow_pass (TsArray *array, TsArray *sorted, const int *axes);

/* For a new view, before anything else sees it. */
void ts_array_copy_grain (TsArray *view, const TsArray *from);

/* A view whose errors of reading start with `name`. */
TsArray *ts_array_with_name (TsArray *array, const char *name);

/* A view with any strides, in bytes, that starts `offset` bytes after the array's first element.
 * The caller has checked that it lies within the source. */
TsArray *ts_array_restride (TsArray *array, int64_t offset, TsInts shape, const int64_t *strides);

/* The index in the original array of the `position`th element of such a view. */
void ts_array_unravel (const TsArray *sorted, const int *axes, int64_t position, int64_t *index);

#define TS_MAP_FROM_BYTES (256 << 20)

/* True if ts_array_to_tensor() would map the array again, and copy nothing. */
bool ts_array_suits_mapping (TsArray *array);

/* Fails unless the elements are numbers. */
bool ts_array_require_numbers (const TsArray *array, GError **error);
