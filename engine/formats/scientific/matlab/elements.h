/* The tagged elements that make up a variable in a level 5 file, which may be compressed. A reader
 * only goes forward, and unpacks no further than it is asked to read. Errors give just the cause.
 */
#pragma once

#include "formats/archive/inflate.h"
#include "formats/archive/packed.h"
#include "formats/file-private.h"

enum { TS_MATLAB_MATRIX = 14, TS_MATLAB_COMPRESSED, TS_MATLAB_UTF8 };

typedef struct {
  uint32_t type;
  int64_t start, size;
  int64_t end; /* after its padding */
} TsMatlabElement;

typedef struct {
  GBytes *bytes;
  bool swapped;
  TsInflater *inflater; /* NULL unless `bytes` are compressed */
  int64_t n_inflated;
  int64_t at; /* may be moved forward */
  GCancellable *cancellable;
} TsMatlabReader;

/* Reads the tag at `at`, and moves past the element, which has to end by `limit`. Its bytes can
 * still be read until the next tag is. */
bool ts_matlab_read_tag (TsMatlabReader *reader, int64_t limit, TsMatlabElement *element,
                         GError **error);

/* The element's first `size` bytes, which it must have. */
bool ts_matlab_read_bytes (TsMatlabReader *reader, const TsMatlabElement *element, void *bytes,
                           int64_t size, GError **error);

/* Its first `count` numbers, converted. */
bool ts_matlab_read_numbers (TsMatlabReader *reader, const TsMatlabElement *element, TsDType dtype,
                             void *numbers, int64_t count, GError **error);

/* TS_DTYPE_AUTO unless it holds numbers or characters. */
TsDType ts_matlab_get_dtype (const TsMatlabElement *element);
int64_t ts_matlab_count_numbers (const TsMatlabElement *element);
