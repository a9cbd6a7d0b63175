/* The parts of the format of torch.save(). Errors give just the cause. */
#pragma once

#include "formats/file-private.h"

extern const TsFormat ts_pytorch_format;

/* Adds the tensors and attributes of a file, which may be one shard of many. */
bool ts_pytorch_add_members (TsFile *file, GBytes *contents, const TsMonitor *monitor,
                             GError **error);

/* The tar archives of PyTorch 0.1, in which torchvision's first models came. */
bool ts_pytorch_is_tar (const uint8_t *bytes, size_t size);
bool ts_pytorch_list_tar (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error);

bool ts_pytorch_write (TsOutput *output, const char *const *names, TsArray *const *arrays,
                       guint count, GError **error);
