/* Lowering the versions of the datatypes in a block of HDF5's metadata: see old-library.h. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The whole size of the object header that the bytes begin, or 0 if they begin none. */
size_t measure_header (const uint8_t *bytes, size_t size);

/* Gives the address at which to read the object `number` of the global heap at `address`. */
typedef uint64_t MoveHeapFunc (uint64_t address, uint32_t number, void *data);

/* Changes a whole object header, a continuation of the last one, or a block of a heap of
 * attributes, and its checksum. Any other bytes, and those whose checksum is wrong, stay as they
 * are. `move_heap` is asked about the list of each virtual dataset's sources. */
void lower_type_versions (uint8_t *bytes, size_t size, MoveHeapFunc *move_heap, void *data);
