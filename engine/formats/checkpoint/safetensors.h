#pragma once

#include "formats/file-private.h"

/* Adds the tensors of a file, which may be one shard of many. The error gives just the cause. */
bool ts_safetensors_add_members (TsFile *file, GBytes *contents, GError **error);
