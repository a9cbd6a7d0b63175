/* Files made by hand in a folder for each test, which goes when the program ends. */
#pragma once

#include <math.h>
#include <tensorscope.h>

#define BYTES(literal) literal, sizeof (literal) - 1
#define VALUES(...)                                                                                \
  (const double[])                                                                                 \
  {                                                                                                \
    __VA_ARGS__                                                                                    \
  }

void fixtures_init (int *argc, char ***argv);

/* The strings last as long as the program. */
const char *scratch_path (const char *name);
const char *write_file (const char *name, const void *bytes, size_t size);
const char *write_npy (const char *name, int version, const char *header, const void *data,
                       size_t size);
const char *save_array (const char *name, TsArray *array);

/* Deflated, with the framing of zlib, of gzip or none. */
GBytes *deflate_bytes (GZlibCompressorFormat framing, const void *bytes, size_t size);

/* Row-major, converted from doubles. */
TsArray *make_array (TsDType dtype, TsInts shape, const double *values);

/* Filled by `value (position)`. */
TsArray *generate_array (TsDType dtype, TsInts shape, double (*value) (int64_t position));

/* Standard normal, and the same for the same position. */
double noise (int64_t position);

TsArray *read_source (const char *path, const char *member);
void assert_array (TsArray *array, TsDType dtype, TsInts shape, const double *values);
void assert_source (const char *path, const char *member, TsDType dtype, TsInts shape,
                    const double *values);
void assert_element (TsArray *array, TsInts index, const char *text);
void assert_contains (const char *text, const char *part);

/* The error must name the file, and hold `cause`. */
void assert_refused (const char *path, const char *member, const char *cause);
