/* The header of a .npy file. */
#pragma once

#include "array/literal.h"
#include "formats/archive/packed.h"
#include "formats/typestr.h"

#define TS_NPY_MAGIC "\x93NUMPY"
#define TS_NPY_PREAMBLE_SIZE 12

/* The length of the whole header, from the file's first TS_NPY_PREAMBLE_SIZE bytes or more. */
bool ts_npy_get_header_size (const uint8_t *bytes, size_t size, size_t *header_size,
                             GError **error);

/* Returns a GArray of TsNpyField, each checked against a file of `file_size` bytes. */
GArray *ts_npy_parse_header (const uint8_t *bytes, size_t size, int64_t file_size, GError **error);

/* Adds the fields of a type string or of a list of records, and gives the size of a record. */
bool ts_npy_parse_descr (const TsLiteral *descr, GArray *fields, int64_t *size, GError **error);

/* Appends a header for the array in row-major order. It is a multiple of 64 bytes long. */
void ts_npy_append_header (GString *header, const TsArray *array);

/* ts_npy_parse_header() for a file that may be compressed, of which it unpacks just the header. */
GArray *ts_npy_read_header (const TsPacked *packed, GError **error);

/* Adds a member for each field, called `name` or "name.field". */
void ts_npy_add_members (TsFile *file, const char *name, GArray *fields, const TsPacked *packed);

/* True if the file holds a pickle after its header. Its members then come from this function
 * instead, which adds what the values take to `memory`, in bytes. */
bool ts_npy_is_pickled (GArray *fields);
bool ts_npy_add_pickled (TsFile *file, const char *name, const TsPacked *packed, size_t *memory,
                         const TsMonitor *monitor, GError **error);

bool ts_npy_write (TsOutput *output, TsArray *array, GError **error);
