/* A lazy tensor is on the CPU, but its elements stay in their file until they are needed. Its views
 * are free, and a primitive reads just the view that it is given. array/lazy.c makes them.
 *
 * The storage has no memory at first. The stretches that are written to, or read at length, are
 * filled in, and from then on they are the tensor's own. Any thread may call. */
#pragma once

#include "core/backend.h"

struct TsLazyKind {
  /* The same values in memory: a copy, or another reference to `view` if it is filled in. */
  TsTensor *(*read) (TsTensor *view, GCancellable *cancellable, GError **error);

  /* Gives the storage's `data` all the elements of the view. */
  bool (*fill) (const TsTensor *view, GCancellable *cancellable, GError **error);

  /* True while some of the view is not filled in. */
  bool (*is_unread) (const TsTensor *view);

  /* Reads the slices of an unread view at `count` positions of its first axis. The positions are
   * in range, and `items` is row-major. */
  bool (*pick) (const TsTensor *view, const int64_t *positions, int64_t count, void *items,
                GCancellable *cancellable, GError **error);
};

static inline bool
ts_tensor_is_unread (const TsTensor *tensor)
{
  return tensor->storage->lazy && tensor->storage->lazy->is_unread (tensor);
}
