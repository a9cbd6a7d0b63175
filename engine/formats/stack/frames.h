/* Reading a stack's files, its frames. Only a few are open at a time. Any thread may call. */
#pragma once

#include "formats/file-private.h"

typedef TsFile *(*TsOpenFileFunc) (const char *path, const TsMonitor *monitor, GError **error);

/* Counted. */
typedef struct TsFrames TsFrames;

/* Takes `paths`. `open` is ts_file_open(), which is above the stack. */
TsFrames *ts_frames_new (GStrv paths, TsOpenFileFunc open);
TsFrames *ts_frames_ref (TsFrames *frames);
void ts_frames_unref (TsFrames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsFrames, ts_frames_unref)

/* Fails if the file is no longer as it was when the frames were made. */
TsFile *ts_frames_open (TsFrames *frames, guint number, const TsMonitor *monitor, GError **error);

/* The stack of a member, or with NULL that of the files' only ones. `shape` is the stack's. */
TsArray *ts_frames_stack (TsFrames *frames, const char *member, TsDType dtype, TsInts shape,
                          GError **error);

/* Adds the members of a stack to a new file, and takes `paths`, those of the pattern. */
bool ts_stack_list (TsFile *file, const char *pattern, GStrv paths, TsOpenFileFunc open,
                    const TsMonitor *monitor, GError **error);
