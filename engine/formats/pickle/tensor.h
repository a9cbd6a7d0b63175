/* PyTorch's tensors in a pickle. */
#pragma once

#include "formats/pickle/machine.h"

/* If the value is a tensor or a storage, adds it as a member, with its problem if it has one, and
 * returns true. `name` may be NULL. */
bool ts_pickled_tensor_add (TsFile *file, TsPickle *pickle, const char *name, TsPickled value);
