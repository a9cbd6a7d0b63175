/* Fourier transforms of rows of complex128 numbers, in time n log n for every length n. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Transforms `count` rows in place, unscaled. False if there was no memory. */
bool ts_cpu_transform_rows (void *rows, int64_t count, int64_t length, bool inverse);

/* The working memory that it takes, at most, for each element of one row. */
#define TS_FOURIER_BYTES_PER_ELEMENT 256

#ifdef __cplusplus
}
#endif
