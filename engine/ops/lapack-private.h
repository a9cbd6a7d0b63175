/* Between tensors and what LAPACK takes. */
#pragma once

#include "cpu/lapack.h"
#include "ops/complex-private.h"

#define FAMILY "Decompositions and solving"

/* Fails unless x is a stack of real or complex matrices of floats, square if that is asked. */
bool ts_need_matrices (TsScope *s, TsTensor *x, bool square);

/* Fails unless b is a right side for a. */
bool ts_need_system (TsScope *s, TsTensor *a, TsTensor *b, bool square);

/* Whether b is one vector, or one for each of a's matrices. */
bool ts_holds_vectors (const TsTensor *a, const TsTensor *b);

/* A column-major copy on the host, in double precision. */
TsTensor *ts_lapack_take (TsScope *s, TsTensor *x);

/* Room for a matrix beside each of a's, or for a vector if `columns` is negative. */
TsTensor *ts_lapack_new (TsScope *s, TsTensor *a, TsDType dtype, int64_t rows, int64_t columns);

bool ts_lapack_call (TsScope *s, TsLapackCall call);

/* A result as a row-major tensor, in the precision and on the device of `like`. */
TsTensor *ts_lapack_give (TsScope *s, TsTensor *result, TsTensor *like);

/* An identity matrix for each of x's, of size n. */
TsTensor *ts_eye_beside (TsScope *s, TsTensor *x, int64_t n);

/* solving.c. A singular matrix gives infinities, not an error. */
TsTensor *ts_inv_unchecked (TsScope *s, TsTensor *x);

/* A named tuple, or NULL if the scope has failed. The names are static. */
TsValue *ts_value_new_named (TsScope *s, const char *const *names, TsTensor *const *tensors, int n);

#define TS_ROWS(x) ((x)->shape[(x)->rank - 2])
#define TS_COLUMNS(x) ((x)->shape[(x)->rank - 1])
