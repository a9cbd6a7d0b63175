/* Where an array's elements come from. A source is a row-major grid of items, and an array is an
 * offset and strides over its bytes, so every view works on every kind of source.
 *
 * A kind is a struct that starts with a TsArraySource, and a TsArraySourceKind. Any thread may use
 * a source, and several call `read` at once. */
#pragma once

#include "array/array.h"

typedef struct TsArraySource TsArraySource;

typedef struct {
  int64_t start[TS_MAX_RANK], count[TS_MAX_RANK], step[TS_MAX_RANK];
} TsRegion;

typedef struct {
  /* Fills `items` in row-major order. The error gives just the cause. A source with blocks is asked
   * for whole blocks, cut at its edges. NULL in a kind whose arrays have an address. */
  bool (*read) (TsArraySource *source, const TsRegion *region, void *items,
                GCancellable *cancellable, GError **error);

  /* The rest may be NULL. These three pass on the ts_array_ functions of the same names. */
  bool (*verify) (TsArraySource *source, const TsMonitor *monitor, GError **error);
  bool (*check) (TsArraySource *source, GError **error);
  void (*prefetch) (TsArraySource *source, int64_t offset);
  bool (*has_failed) (TsArraySource *source); /* for a source that reads other arrays */
  void (*clear) (TsArraySource *source);

  /* A stream: each block is first read after the one before it, and none can be trusted until the
   * last has been read. */
  bool is_stream;
  bool is_computed; /* its items are stored nowhere */
} TsArraySourceKind;

struct TsArraySource {
  /* The kind sets these when it makes the source. */
  const TsArraySourceKind *kind;
  int rank;
  int64_t item_size;
  int64_t shape[TS_MAX_RANK];
  /* The shape of the pieces that are decoded together and cached. It is all zeros in a source of
   * one axis that reads any region as cheaply as another. */
  int64_t block[TS_MAX_RANK];
  bool keeps_words; /* though it is computed, a table's codes still stand for its words */

  /*< private >*/
  uint64_t serial; /* unlike an address, it is never used again */
  GError *_Atomic failure;
  _Atomic int64_t n_loaded; /* how far a stream has been read, in blocks */
  _Atomic int64_t waste;
  GBytes *_Atomic spilled;
};

/* Zeroed memory of `size` bytes for the kind's struct. */
gpointer ts_array_source_new (const TsArraySourceKind *kind, size_t size);
TsArraySource *ts_array_source_ref (TsArraySource *source);
void ts_array_source_unref (TsArraySource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsArraySource, ts_array_source_unref)

int64_t ts_array_source_get_size (const TsArraySource *source);

/* `count` pieces of `size` bytes, the first at `offset` and each `stride` after the last. */
typedef struct {
  int64_t offset, stride, count, size;
} TsPieces;

/* Copies them from memory, side by side. */
void ts_copy_pieces (const uint8_t *data, TsPieces pieces, void *to);

/* The same from a source. It gives zeros if it is cancelled, or if the source has failed. */
void ts_array_source_gather (TsArraySource *source, TsPieces pieces, void *to,
                             GCancellable *cancellable);

/* Takes `error`. A source keeps its first failure, and reads nothing after it. */
void ts_array_source_fail (TsArraySource *source, GError *error);
bool ts_array_source_has_failed (TsArraySource *source);

/* See ts_array_verify(). */
bool ts_array_source_verify (TsArraySource *source, const TsMonitor *monitor, GError **error);
