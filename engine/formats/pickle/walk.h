/* Finding the arrays and the attributes in a pickle's value. */
#pragma once

#include "formats/pickle/machine.h"

/* Adds them under `name`, which may be NULL, followed by the keys and positions that lead to them.
 * It fails only if it is cancelled or there are too many; the error gives just the cause. */
bool ts_pickle_add_members (TsFile *file, TsPickle *pickle, const char *name, TsPickled value,
                            const TsMonitor *monitor, GError **error);

/* The same for the one pickle that starts at `offset`. It adds the bytes that its values take to
 * `memory`, also if it fails. */
bool ts_pickle_list (TsFile *file, const char *name, GBytes *contents, size_t offset,
                     size_t *memory, const TsMonitor *monitor, GError **error);
