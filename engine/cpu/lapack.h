/* The calls into LAPACK, which is loaded when the first is made. Any thread may call. */
#pragma once

#include "core/tensor.h"

/* What each takes in `tensors`, all of them dense stacks of column-major matrices, or of vectors,
 * in float64 or complex128. The first is overwritten. */
typedef enum {
  TS_LAPACK_SVD,         /* a, values, and NULL or u and vh */
  TS_LAPACK_EIGH,        /* a, which becomes the vectors; values */
  TS_LAPACK_EIG,         /* a, values, vectors; the last two always complex */
  TS_LAPACK_QR,          /* a, which becomes r in its upper triangle; q */
  TS_LAPACK_CHOLESKY,    /* a, which becomes the factor in its lower triangle */
  TS_LAPACK_DETERMINANT, /* a, and a vector whose product is its determinant */
  TS_LAPACK_SOLVE,       /* a, and b, which becomes the solution */
  TS_LAPACK_SOLVE_UPPER, /* likewise, from a's upper triangle */
} TsLapackRoutine;

typedef struct {
  TsLapackRoutine routine;
  TsTensor *tensors[4];
  bool values_only;     /* for eigh */
  bool allows_singular; /* a solution may then be infinite */
} TsLapackCall;

/* The results are the same on any number of threads. LAPACK cannot be interrupted, so on cancelling
 * it is left to finish its matrix unseen. */
bool ts_lapack_run (const TsLapackCall *call, GCancellable *cancellable, GError **error);
