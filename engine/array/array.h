/* An immutable, counted view of elements as they lie in a file or in memory: any strides, byte
 * order and alignment. Views copy nothing. Any thread may use an array.
 *
 * Reading can fail: another program may truncate a mapped file, and a compressed one may be
 * damaged. The lost part then reads as zeros, and ts_array_check says so. */
#pragma once

#include "array/monitor.h"
#include "core/tensor.h"

typedef enum {
  TS_ELEMENT_NUMBER,
  TS_ELEMENT_UCS4,  /* text, four bytes a character, padded with zeros */
  TS_ELEMENT_BYTES, /* text, padded with zeros */
  TS_ELEMENT_RAW,   /* bytes of no known meaning */
} TsElement;

/* Which real number stands for a complex one. Real data ignores it. */
typedef enum { TS_PART_MAGNITUDE, TS_PART_PHASE, TS_PART_REAL, TS_PART_IMAGINARY } TsPart;

typedef struct TsArray TsArray;

struct TsArray {
  /* For reading only. */
  TsElement element;
  TsDType dtype; /* TS_DTYPE_AUTO unless the elements are numbers */
  bool swapped;  /* not in this machine's byte order */
  int rank;
  int64_t item_size;
  int64_t shape[TS_MAX_RANK];
  int64_t strides[TS_MAX_RANK]; /* in bytes */
  const uint8_t *data;          /* the first element; NULL unless they lie in memory or a mapping */

  /*< private >*/
  struct TsArraySource *source;
  int64_t offset; /* of the first element in the source */
  GCancellable *cancellable;
  char *name;         /* a GRefString that goes before the source's errors, or NULL */
  int64_t block_size; /* about what reaching one tile decodes, in bytes; 0 if there are no tiles */
  int64_t grain[TS_MAX_RANK]; /* the shape of a tile */
  bool by_tiles;              /* flat positions count a tile at a time */
  struct TsColumns *columns;
  int column_axis;
  int64_t first_column, column_step;
};

/* Row-major numbers that start `offset` bytes into `bytes`. Fails if they do not fit. */
TsArray *ts_array_new (GBytes *bytes, int64_t offset, TsDType dtype, TsInts shape, GError **error);

/* A vector of text, from strings of valid UTF-8. */
TsArray *ts_array_new_text (const char *const *strings, int64_t count, GError **error);

/* A snapshot, which later changes to the tensor cannot reach. It waits for a GPU. */
TsArray *ts_array_new_from_tensor (TsTensor *tensor, GError **error);

/* Shares the memory of a host tensor, which must not change while the array is in use. A tensor on
 * another device is copied. */
TsArray *ts_array_new_sharing_tensor (TsTensor *tensor, GError **error);

/* a - b in float64 or complex128, worked out as it is read. Where both hold the same infinity, or
 * both NaN, it is zero. Between the words of two tables it is 0 for the same and 1 for another. The
 * shapes must be equal. */
TsArray *ts_array_new_difference (TsArray *a, TsArray *b, GError **error);

bool ts_array_is_difference (const TsArray *array);

TsArray *ts_array_ref (TsArray *array);
void ts_array_unref (TsArray *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsArray, ts_array_unref)

#define TS_TYPE_ARRAY (ts_array_get_type ())
GType ts_array_get_type (void);

TsInts ts_array_get_shape (const TsArray *array);
int64_t ts_array_get_numel (const TsArray *array);

/* "float32", or "str", "bytes" or "void". */
const char *ts_array_get_type_name (const TsArray *array);

/* Views. The arguments must be in range. */
TsArray *ts_array_slice (TsArray *array, int axis, int64_t start, int64_t count, int64_t step);
TsArray *ts_array_select (TsArray *array, int axis, int64_t index);
TsArray *ts_array_permute (TsArray *array, const int *axes);

/* The same elements, but reading this view, or views of it, stops early once `cancellable` is
 * cancelled. ts_array_verify and ts_array_check then fail. */
TsArray *ts_array_with_cancellable (TsArray *array, GCancellable *cancellable);

/* The same bytes as another dtype. If its size differs, the axis along which elements adjoin grows
 * or shrinks. */
TsArray *ts_array_reinterpret (TsArray *array, TsDType dtype, GError **error);

/* A table's column names and, for a column of words, the word of each code. The axis is -1 and the
 * strings are NULL where there are none. */
int ts_array_get_column_axis (const TsArray *array);
const char *ts_array_get_column_name (const TsArray *array, int64_t column);
const char *ts_array_get_label (const TsArray *array, const int64_t *index);

/* Reads `count` numbers from `index` on along `axis`, which is ignored if `count` is 1. */
void ts_array_read_line (const TsArray *array, const int64_t *index, int axis, int64_t count,
                         TsPart part, double *values);

/* The same, but copies the elements as ts_array_copy_flat() does. */
void ts_array_copy_line (const TsArray *array, const int64_t *index, int axis, int64_t count,
                         void *elements);

/* Starts to bring one element in from its file. It pays for many that lie far apart. */
void ts_array_prefetch (const TsArray *array, const int64_t *index);

/* Reads `count` numbers in row-major order, from the `start`th on. */
void ts_array_read_flat (const TsArray *array, int64_t start, int64_t count, TsPart part,
                         double *values);

/* Copies elements likewise, as they are but for being in this machine's byte order. Chunks are
 * decoded on all cores. */
void ts_array_copy_flat (const TsArray *array, int64_t start, int64_t count, void *elements);

/* How many elements to copy at a time when going through all of them: at least one. */
int64_t ts_array_get_copy_step (const TsArray *array);

/* True if the elements are stored in chunks, so that even a few can be slow to reach. */
bool ts_array_is_chunked (const TsArray *array);

/* The same elements with their `data`: the array itself if it has that, and else a copy, which from
 * 64 MiB up lies in a nameless file in the user's cache folder. */
TsArray *ts_array_unpack (TsArray *array, const TsMonitor *monitor, GError **error);

/* Appends one element as valid UTF-8: a number at its own precision, or the text. */
void ts_array_append_element (const TsArray *array, const int64_t *index, GString *text);

/* Fails if a block of the array could not be read, and names the file. A compressed stream has its
 * checksum at the end, so this first reads whatever nobody has read yet. Statistics, comparing,
 * saving and ts_array_to_tensor call it themselves. It is immediate for a mapping. */
bool ts_array_verify (const TsArray *array, const TsMonitor *monitor, GError **error);

/* The same, and fails too if the file behind the array was truncated or rewritten after it was
 * opened. Call it after reading, before trusting what was read. */
bool ts_array_check (const TsArray *array, GError **error);

/* All arrays that are read in blocks share one cache. Its limit, in bytes, starts at 256 MiB. */
void ts_block_cache_set_limit (int64_t bytes);
int64_t ts_block_cache_get_limit (void);
int64_t ts_block_cache_get_size (void);

/* A row-major host tensor with the array's values; changing it changes no file. From 256 MiB up, an
 * aligned array in a file is not copied but mapped again, privately and with its own strides, and
 * one without `data` goes through ts_array_unpack(). */
TsTensor *ts_array_to_tensor (TsArray *array, const TsMonitor *monitor, GError **error);

/* The same, but a large array that cannot be mapped so is not read yet: from 64 MiB up if it has no
 * `data`. An operation then reads just the views that it is given and the slices that it picks, and
 * fails if it cannot. What is written to or read at length goes to a nameless file. */
TsTensor *ts_array_to_lazy_tensor (TsArray *array, const TsMonitor *monitor, GError **error);

/* Fails if the tensor is mapped or lazy, or is a view of one that is, and the file has changed.
 * Call it after computing with the tensor. Scripts, trainers and ts_save() do. */
bool ts_tensor_check_file (const TsTensor *tensor, GError **error);

/* The same for all the mapped tensors of the process, failing once for each. It suits a program
 * that does one job. */
bool ts_check_mapped_tensors (GError **error);
