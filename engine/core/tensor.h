/* A counted, strided view of storage.
 *
 * Any thread may ref, unref and read a tensor. Changing one, in place or through backward, while
 * another thread uses it or a view of it is the caller's to prevent. */
#pragma once

#include "core/device.h"

#define TS_MAX_RANK 32

typedef struct TsStorage TsStorage;
typedef struct TsNode TsNode;
typedef struct TsTensor TsTensor;

/* A borrowed list of integers: a shape, axes, a stride. */
typedef struct {
  const int64_t *v;
  int n;
} TsInts;

#define TS_INTS(...)                                                                               \
  ((TsInts){ (const int64_t[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const int64_t[]){ __VA_ARGS__ })) })
#define TS_NO_INTS ((TsInts){ NULL, 0 })

struct TsTensor {
  /* For reading only. Strides and the offset count elements; a stride may be zero or negative. */
  TsDType dtype;
  int rank;
  int64_t offset;
  int64_t shape[TS_MAX_RANK];
  int64_t strides[TS_MAX_RANK];

  /*< private >*/
  int ref_count;
  bool is_number;
  bool is_parameter;
  bool is_in_family;
  bool is_variable; /* grad() has differentiated with respect to it */
  TsStorage *storage;
  TsNode *node;
  TsTensor *base;
  uint64_t base_history;
  uint64_t history;
};

/* A row-major host tensor whose contents are not set. */
TsTensor *ts_tensor_new (TsDType dtype, TsInts shape, GError **error);

/* A host tensor with a copy of row-major `data`. */
TsTensor *ts_tensor_new_from_data (TsDType dtype, TsInts shape, const void *data, GError **error);

/* A host tensor over the caller's aligned, writable memory. `strides` is NULL for row-major, and
 * otherwise not negative. `release (owner)` runs when the last view goes, or at once on failure. */
TsTensor *ts_tensor_new_wrapping (TsDType dtype, TsInts shape, const int64_t *strides, void *data,
                                  GDestroyNotify release, gpointer owner, GError **error);

/* A row-major host copy with no history: a snapshot that later changes cannot reach. */
TsTensor *ts_tensor_dup_to_host (TsTensor *tensor, GError **error);

TsTensor *ts_tensor_ref (TsTensor *tensor);
void ts_tensor_unref (TsTensor *tensor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsTensor, ts_tensor_unref)

TsInts ts_tensor_get_shape (const TsTensor *tensor);
int64_t ts_tensor_get_numel (const TsTensor *tensor);
TsDevice *ts_tensor_get_device (const TsTensor *tensor);
bool ts_tensor_is_contiguous (const TsTensor *tensor);
bool ts_tensor_shares_storage (const TsTensor *a, const TsTensor *b);

/* Grows with every in-place change to the storage, through any view. */
uint64_t ts_tensor_get_version (const TsTensor *tensor);

/* True for a tensor from ts_array_to_lazy_tensor() that reads its file on demand, and its views. */
bool ts_tensor_is_lazy (const TsTensor *tensor);

/* The first element in place, or NULL if the tensor is not on the CPU. A lazy one is read first,
 * and gives NULL if that fails. */
void *ts_tensor_get_data (const TsTensor *tensor);

/* Copies the values, row-major and converted to `dtype`, to element `offset` of a buffer that holds
 * `capacity` elements. Returns how many it wrote, or -1. */
int64_t ts_tensor_read_into (TsTensor *tensor, TsDType dtype, void *buffer, int64_t offset,
                             int64_t capacity, GError **error);

/* Nested brackets, with the middle of long axes left out from 1000 elements up. */
char *ts_tensor_to_string (TsTensor *tensor, GError **error);

/* "(2, 3)", "(5,)" or "()". */
char *ts_ints_to_string (TsInts ints);
bool ts_ints_equal (TsInts a, TsInts b);
