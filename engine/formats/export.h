/* Writing a file's members to another file, in bounded memory. Any thread may call. */
#pragma once

#include "formats/file.h"

typedef enum {
  TS_SAVE_PLAIN, /* as ts_save() writes: a picture's values may be scaled and rounded */
  TS_SAVE_EXACT, /* every value reads back the same, or it fails with the reason */
} TsSaveMode;

/* As ts_save_arrays(). */
bool ts_save_arrays_as (const char *path, TsSaveMode mode, const char *const *names,
                        TsArray *const *arrays, guint count, const TsMonitor *monitor,
                        GError **error);

/* Writes members of `file` under their names, and reads each only when its turn comes. */
bool ts_save_members (const char *path, TsSaveMode mode, TsFile *file,
                      const TsMember *const *members, guint count, const TsMonitor *monitor,
                      GError **error);
