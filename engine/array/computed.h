/* Sources that work out each element, as it is read, from the elements at the same index of one or
 * two other arrays. Nothing is cached, and a failure stays with the operand that had it. */
#pragma once

#include "array/array-private.h"

#define TS_RUN_LENGTH 1024

/* Up to TS_RUN_LENGTH elements of an operand: along an axis from `index` on, or, without one, in
 * row-major order. */
typedef struct {
  const int64_t *index;
  int axis;
  int64_t start, count;
  int64_t step; /* between their row-major positions */
} TsElementRun;

void ts_element_run_read (const TsElementRun *run, const TsArray *operand, TsPart part,
                          double *values);
void ts_element_run_copy (const TsElementRun *run, const TsArray *operand, void *elements);

/* Fills `items`, which are aligned. `b` is NULL if there is one operand. Any thread may call. */
typedef void (*TsComputeFunc) (const TsElementRun *run, const TsArray *a, const TsArray *b,
                               gconstpointer data, void *items);

/* An array with the shape of `a`, which `b` must have too if it is not NULL. Takes `data`, which is
 * freed with g_free(). */
TsArray *ts_array_new_computed (TsArray *a, TsArray *b, TsDType dtype, TsComputeFunc compute,
                                gpointer data);

/* NULL if the array is not computed. */
TsComputeFunc ts_array_get_compute_func (const TsArray *array);
