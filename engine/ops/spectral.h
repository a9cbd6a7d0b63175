/* Complex numbers and Fourier transforms. They are computed on the CPU. */
#pragma once

#include "core/value.h"

/* From real and imaginary parts, or from a magnitude and a phase. The two broadcast. */
TsTensor *ts_complex (TsScope *s, TsTensor *real, TsTensor *imag);
TsTensor *ts_polar (TsScope *s, TsTensor *magnitude, TsTensor *angle);

TsTensor *ts_conj (TsScope *s, TsTensor *x);

/* Between a complex tensor and a real one whose last axis holds the two parts. */
TsTensor *ts_view_as_real (TsScope *s, TsTensor *x);
TsTensor *ts_view_as_complex (TsScope *s, TsTensor *x);

typedef enum {
  TS_FOURIER_FORWARD,
  TS_FOURIER_INVERSE,
  TS_FOURIER_FROM_REAL, /* forward, keeping half of the last of the axes */
  TS_FOURIER_TO_REAL,   /* its inverse */
} TsFourierKind;

/* Transforms along `dims`, each first cut or padded to its number in `sizes`. Without dims they are
 * the last ones, or all if there are no sizes either. `norm` is NULL, "backward", "forward" or
 * "ortho". */
TsTensor *ts_fft (TsScope *s, TsFourierKind kind, TsTensor *x, TsInts sizes, TsInts dims,
                  const char *norm);
