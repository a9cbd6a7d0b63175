/* PyTorch's storages: the runs of bytes that tensors are views of. A pickle names each by a key,
 * and the file has them elsewhere. Errors give just the cause. */
#pragma once

#include "formats/archive/packed.h"
#include "formats/grouped.h"
#include "formats/pickle/machine.h"

typedef struct {
  const char *storage_class, *name; /* without "torch."; the newer types have no class */
  TsDType dtype;                    /* as stored */
  const TsGrouping *grouping;       /* if an element is less than a byte */
  const char *note;
} TsTorchType;

/* By the whole name of a storage class or of a dtype. NULL if it is not known. */
const TsTorchType *ts_torch_find_type (const char *name);
const TsTorchType *ts_torch_get_type (TsDType dtype);

/* A tensor's place in a storage, counted in elements. */
typedef struct {
  int rank;
  int64_t offset, shape[TS_MAX_RANK], strides[TS_MAX_RANK];
} TsTorchView;

typedef struct {
  TsPacked packed;
  bool swapped;
  const char *problem; /* why its bytes cannot be had, or NULL */

  const TsTorchType *type; /* NULL in a ZIP archive */
  TsTorchView *view;       /* the oldest files, tar archives, have whole tensors under keys too */
} TsTorchStorage;

/* The items of a reference to a storage. The last is None, or (key, offset, count) for a part. */
enum { TS_STORAGE_CLASS = 1, TS_STORAGE_KEY, TS_STORAGE_DEVICE, TS_STORAGE_COUNT, TS_STORAGE_PART };

/* A key, whether it is a text or an integer. */
char *ts_torch_dup_key (TsPickled key);

/* Takes the storage's bytes and view. */
void ts_pickle_add_storage (TsPickle *pickle, const char *key, TsTorchStorage storage);
const TsTorchStorage *ts_pickle_find_storage (TsPickle *pickle, TsPickled key);

/* The storage at the pickle's position: a count of 8 bytes and the elements, or what there is of
 * them. The caller owns its bytes. */
TsTorchStorage ts_pickle_take_storage (TsPickle *pickle, const TsTorchType *type);

/* The file of PyTorch before 1.6: five pickles, and then the storages. */
bool ts_torch_is_legacy (const uint8_t *bytes, size_t size);
bool ts_torch_load_legacy (TsPickle *pickle, TsPickled *root, const TsMonitor *monitor,
                           GError **error);
