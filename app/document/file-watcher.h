/* Opens a file again, on another thread, whenever another program has saved it or one of its
 * shards. Main thread only; it stops when the last reference goes.
 *
 * Signals:
 *   "reloaded" (TsFile *file)   find the member again by name and give it to the view
 *   "failed" (char *message)    the file has gone, or stays broken; watching goes on */
#pragma once

#include <tensorscope.h>

#define TS_TYPE_FILE_WATCHER (ts_file_watcher_get_type ())
G_DECLARE_FINAL_TYPE (TsFileWatcher, ts_file_watcher, TS, FILE_WATCHER, GObject)

TsFileWatcher *ts_file_watcher_new (TsFile *file);
