/* Finding a format in the table. The formats themselves do not call these. */
#pragma once

#include "formats/file-private.h"

extern const TsFormat ts_gzip_format;

/* The format of a file's contents. The error says what it seems to be instead, if that is known. */
const TsFormat *ts_format_for_reading (const char *path, GBytes *contents, GError **error);
const TsFormat *ts_format_for_writing (const char *path, GError **error);

/* NULL if the path is no folder of a known format. */
const TsFormat *ts_format_for_folder (const char *path);

/* Never NULL. */
const TsFormatHooks *ts_format_get_hooks (const TsFormat *format);
