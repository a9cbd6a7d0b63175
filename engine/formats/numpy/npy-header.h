/* The header of a .npy file. */
#pragma once

#include "formats/archive/packed.h"
#include "formats/file-private.h"

#define TS_NPY_MAGIC "\x93NUMPY"
#define TS_NPY_PREAMBLE_SIZE 12

/* Numbers that are converted as they are read, because no dtype holds them. */
typedef enum { TS_NPY_PLAIN, TS_NPY_COMPLEX32, TS_NPY_EXTENDED } TsNpyEncoding;

/* The array of a plain file, or one field of a record array. */
typedef struct {
  char *name; /* NULL in a plain file; "outer.inner" in a nested record */
  char *type_name;
  const char *note;
  const char *problem;
  TsNpyEncoding encoding;
  TsDType dtype; /* after any conversion */
  TsLayout layout;
} TsNpyField;

/* The length of the whole header, from the file's first TS_NPY_PREAMBLE_SIZE bytes or more. */
bool ts_npy_get_header_size (const uint8_t *bytes, size_t size, size_t *header_size,
                             GError **error);

/* Returns a GArray of TsNpyField, each checked against a file of `file_size` bytes. */
GArray *ts_npy_parse_header (const uint8_t *bytes, size_t size, int64_t file_size, GError **error);

/* Appends a header for the array in row-major order. It is a multiple of 64 bytes long. */
void ts_npy_append_header (GString *header, const TsArray *array);

/* ts_npy_parse_header() for a file that may be compressed, of which it unpacks just the header. */
GArray *ts_npy_read_header (const TsPacked *packed, GError **error);

/* Adds a member for each field, called `name` or "name.field". */
void ts_npy_add_members (TsFile *file, const char *name, GArray *fields, const TsPacked *packed);

bool ts_npy_write (TsOutput *output, TsArray *array, GError **error);
