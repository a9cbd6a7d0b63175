/* PyTorch's ordinary tensors, which are strides over a storage. The other kinds are made of them.
 * Errors give just the cause. */
#pragma once

#include "array/computed.h"
#include "formats/pickle/storage.h"

typedef struct {
  const char *function; /* without its module; "" for a bare storage, which `arguments` then is */
  TsPickled arguments;
} TsTorchCall;

typedef struct {
  TsPickle *pickle;
  bool is_listing; /* then nothing is read, and the functions below give no array */
  const TsMonitor *monitor;
} TsTorchReading;

typedef struct {
  TsDType dtype;
  TsTorchView view;
  const char *note;
  TsArray *array;
} TsTorchTensor;

static inline void
ts_torch_tensor_clear (TsTorchTensor *tensor)
{
  g_clear_pointer (&tensor->array, ts_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsTorchTensor, ts_torch_tensor_clear)

static inline TsInts
ts_torch_get_shape (const TsTorchTensor *tensor)
{
  return (TsInts){ tensor->view.shape, tensor->view.rank };
}

bool ts_torch_check_shape (const TsTorchTensor *tensor, int64_t *numel, GError **error);

/* Makes the values a function of the present ones and of `other`: see ts_array_new_computed(). */
void ts_torch_replace_values (TsTorchTensor *tensor, TsArray *other, TsDType dtype,
                              TsComputeFunc compute, gpointer data);

bool ts_torch_build_strided (const TsTorchReading *c, TsTorchCall call, TsTorchTensor *tensor,
                             GError **error);
