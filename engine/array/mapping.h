/* Mapped files that survive being truncated: a page that is gone reads as zeros. Any thread may
 * call. Errors give just the cause. */
#pragma once

#include "core/error.h"

#include <stdbool.h>
#include <stdint.h>

GBytes *ts_map_file (const char *path, GError **error);

/* Takes `fd`. `path` names the file in later errors. */
GBytes *ts_map_descriptor (int fd, const char *path, GError **error);

/* A new writable, copy-on-write mapping of `size` bytes at `address` in a mapped file. NULL if the
 * address is in none, or the system refuses. */
GBytes *ts_map_again (const uint8_t *address, size_t size);

/* For `count` places that lie far apart. Left to itself, the system would read a large piece of the
 * file round each, one after the other. This asks for just their pages, all at once. */
void ts_fetch_pages (const uint8_t *first, int64_t stride, int64_t count);

/* Fails, naming the file, if `address` is in one that has changed since it was mapped. */
bool ts_mapping_check (const void *address, GError **error);

/* Sets an error from errno and returns false. */
bool ts_set_system_error (GError **error);
