/* For a format that is a header over plain elements, in a file that may be gzipped. Errors give
 * just the cause. */
#pragma once

#include "formats/file-private.h"

/* Copies the first `size` bytes of the file, unpacked. Fails if it has fewer than `needed`, and
 * else fills up with zeros. */
bool ts_read_header (GBytes *contents, bool gzipped, void *header, size_t size, size_t needed,
                     GError **error);

/* Adds a member, which is mapped, or unpacked when it is read. A NULL `name` makes it the file's
 * default, and those that follow it are extras. */
bool ts_file_add_stored (TsFile *file, const char *name, GBytes *contents, bool gzipped,
                         const TsLayout *layout, GError **error);
