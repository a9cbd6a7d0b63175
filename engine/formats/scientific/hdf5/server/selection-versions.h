/* Encoding a virtual dataset's selections in their older versions: see old-library.h. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define HEAP_HEAD_SIZE 16

/* The whole size of the global heap that the bytes begin, or 0 if they begin none. */
size_t measure_heap (const uint8_t head[HEAP_HEAD_SIZE]);

/* A new heap with just the object `number`, which lists a virtual dataset's sources. NULL if that
 * needs no change, or is damaged. */
GString *lower_selection_versions (const uint8_t *heap, size_t size, uint32_t number);
