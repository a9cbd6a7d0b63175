/* The inverse of the error function. */
#include "ops/rule.h"

#define FAMILY "Element-wise"
#define HALF_ROOT_PI "0.886226925452758"

static TsTensor *
erfinv_gradient (TsScope *s, TsFlow *f)
{
  return TS_COMPUTE (s, "g, y -> g * " HALF_ROOT_PI " * exp(y * y)", f->g, ts_flow_output (s, f));
}

/* Winitzki's estimate is within 0.2%, and Newton's steps refine it. Near 1, erf has too few digits
 * left for them, so they go by Laplace's continued fraction for 1 - erf instead. */
static TsTensor *
invert_erf (TsScope *s, TsTensor *x)
{
  if (!ts_need_real (s, x))
    return NULL;

  TsDType dtype = ts_dtype_is_float (x->dtype) ? x->dtype : TS_FLOAT32;
  TsTensor *wide = ts_to_dtype (s, ts_detach (s, x), ts_compute_type (dtype)),
           *a = ts_abs (s, wide);
  TsTensor *y = TS_COMPUTE (s,
                            "a -> w = log1p(a) + log1p(-a); t = 4.330746750799873 + w / 2;"
                            "select(a < 0.01, a, sqrt(sqrt(t * t - w / 0.147) - t))",
                            a);

  for (int step = 0; step < 3; step++) {
    TsTensor *fraction = y;

    for (int k = dtype == TS_FLOAT64 ? 60 : 20; k > 0; k -= 4)
      fraction =
          TS_COMPUTE (s, "y, f, k -> y + (k - 1.5) / (y + (k - 1) / (y + (k - 0.5) / (y + k / f)))",
                      y, fraction, ts_scalar (s, k / 2.0));
    y = TS_COMPUTE (
        s,
        "a, y, f -> e = " HALF_ROOT_PI " * exp(y * y);"
        "d = select(y < 2, (a - erf(y)) * e, 0.5 / f - (1 - a) * e); y + d / (1 - y * d)",
        a, y, fraction);
  }
  y = TS_COMPUTE (s, "x, y -> r = select(abs(x) == 1, inf, y); select(x < 0, -r, r)", wide, y);
  return TS_RECORD (s, ts_detach (s, ts_to_dtype (s, y, dtype)), "erfinv", erfinv_gradient,
                    TS_INPUTS (x));
}

TS_OP_ (erfinv, "input:T", "The inverse of erf.", "erfinv(tensor([-0.5, 0, 0.9]))", "",
        invert_erf (s, a[0].t));
