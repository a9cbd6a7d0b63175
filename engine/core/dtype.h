/* Element types. Every function here is pure and may be called from any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The numbers are not stored anywhere: files and projects use names. */
typedef enum {
  TS_DTYPE_AUTO = -1, /* as an argument: let the operation choose */
  TS_BOOL,
  TS_UINT8,
  TS_INT8,
  TS_UINT16,
  TS_INT16,
  TS_UINT32,
  TS_INT32,
  TS_UINT64,
  TS_INT64,
  TS_FLOAT8_E4M3FN,
  TS_FLOAT8_E4M3FNUZ,
  TS_FLOAT8_E5M2,
  TS_FLOAT8_E5M2FNUZ,
  TS_FLOAT8_E8M0FNU,
  TS_FLOAT16,
  TS_BFLOAT16,
  TS_FLOAT32,
  TS_FLOAT64,
  TS_COMPLEX64,
  TS_COMPLEX128,
  TS_N_DTYPES,
} TsDType;

const char *ts_dtype_get_name (TsDType dtype);
size_t ts_dtype_get_size (TsDType dtype);

/* Takes PyTorch's names, with `long`, `double` and `half`. TS_DTYPE_AUTO if there is none. */
TsDType ts_dtype_from_name (const char *name);

bool ts_dtype_is_integer (TsDType dtype); /* false for bool */
bool ts_dtype_is_float (TsDType dtype);
bool ts_dtype_is_complex (TsDType dtype);

/* The type of a result that mixes the two, by PyTorch's rules. */
TsDType ts_dtype_promote (TsDType a, TsDType b);

/* Converts `count` aligned, native-endian values. Strides count elements. Floats round to nearest
 * even, truncate to integers, and integers wrap. A complex value gives its real part. */
void ts_dtype_convert (void *to, TsDType to_dtype, int64_t to_stride, const void *from,
                       TsDType from_dtype, int64_t from_stride, int64_t count);

/* Appends the shortest text that reads back as the element, the same in every locale. The element
 * need not be aligned. */
void ts_dtype_append_element (GString *text, TsDType dtype, const void *element);
