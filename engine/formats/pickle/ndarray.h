/* NumPy's arrays and scalars in a pickle. */
#pragma once

#include "formats/pickle/machine.h"

/* The parts of a pickled array, which are not checked. */
typedef struct {
  TsPickled shape, dtype;
  TsPickled data; /* bytes, or a list of objects in row-major order */
  TsPickled axes; /* how to permute the axes afterwards, or None */
  TsPickled mask; /* the bytes of a masked array's, or None */
  bool fortran;
} TsPickledArray;

/* False if the value is no array. */
bool ts_pickled_get_array (TsPickled value, TsPickledArray *array);

/* Adds an array that holds no objects, or each field of its records. `name` may be NULL. */
void ts_pickled_array_add (TsFile *file, TsPickle *pickle, const char *name,
                           const TsPickledArray *array);

/* The number, as one of Python's, if the value is that or one of NumPy's real scalars; else None.
 */
TsPickled ts_pickled_get_number (TsPickle *pickle, TsPickled value);

/* The element of any NumPy scalar. NULL if the value is none, or cannot be read. */
TsArray *ts_pickled_read_scalar (TsPickle *pickle, TsPickled value);
