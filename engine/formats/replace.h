/* Replacing a file all at once. Any thread may call. */
#pragma once

#include "formats/format.h"

/* Sends a file's whole contents to `sink`. */
typedef bool (*TsProduceFunc) (TsSinkFunc sink, gpointer sink_data, gpointer data, GError **error);

/* Writes beside `path`, syncs, and renames. After a failure or a crash, `path` is as it was. A file
 * that is replaced keeps its permissions, and a link is followed. Errors name the file. */
bool ts_replace_file (const char *path, TsProduceFunc produce, gpointer data, GError **error);
