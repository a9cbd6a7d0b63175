/* torch.nn.init: filling weights in place, which no gradient sees. */
#include "ops/define.h"

#include <math.h>

#define FAMILY "Random"
#define KAIMING "tensor:T, a:f=0, mode:s='fan_in', nonlinearity:s='leaky_relu'"

static TsTensor *
fill (TsScope *s, TsTensor *x, TsTensor *values)
{
  return ts_copy_ (s, ts_detach (s, x), ts_detach (s, values)) ? x : NULL;
}

static TsTensor *
draw (TsScope *s, TsTensor *x, bool is_normal, double start, double scale)
{
  if (!ts_need_float (s, x, "the tensor"))
    return NULL;
  return TS_COMPUTE (s, "u, start, scale -> start + u * scale",
                     (is_normal ? ts_randn : ts_rand) (s, TS_SHAPE (x), ts_compute_type (x->dtype)),
                     ts_scalar (s, start), ts_scalar (s, scale));
}

/* With a mean of 0, and a variance of gain² over the weighted sum of the fans in and out. */
static TsTensor *
fill_by_fans (TsScope *s, TsTensor *x, bool is_normal, double gain, double share_in)
{
  if (!ts_need_rank (s, x, "the tensor", 2, TS_MAX_RANK))
    return NULL;

  double fan = share_in * (double) ts_count_over (x, ~(uint64_t) 1)
               + (1 - share_in) * (double) ts_count_over (x, ~(uint64_t) 2);
  double std = gain / sqrt (fan), bound = sqrt (3) * std;
  return fill (s, x, is_normal ? draw (s, x, true, 0, std) : draw (s, x, false, -bound, 2 * bound));
}

static double
find_gain (TsScope *s, const char *nonlinearity, double slope)
{
  const double gains[] = { G_SQRT2, sqrt (2 / (1 + slope * slope)), 5.0 / 3, 0.75 };
  int kind = ts_choose (s, "nonlinearity", nonlinearity,
                        (const char *[]){ "relu", "leaky_relu", "tanh", "selu", "linear", "sigmoid",
                                          "conv1d", "conv2d", "conv3d", NULL });

  return kind >= 0 && kind < (int) G_N_ELEMENTS (gains) ? gains[kind] : 1;
}

static TsTensor *
fill_kaiming (TsScope *s, const TsArg *a, bool is_normal)
{
  int mode = ts_choose (s, "mode", a[2].s, (const char *[]){ "fan_in", "fan_out", NULL });

  return fill_by_fans (s, a[0].t, is_normal, find_gain (s, a[3].s, a[1].f), mode == 0);
}

/* Each round draws again for the values that are out of bounds. Where the bounds are narrow or far
 * out, it draws evenly between them, and keeps a value as often as the density there says. */
static TsTensor *
fill_truncated (TsScope *s, TsTensor *x, double mean, double std, double low, double high)
{
  double a = (low - mean) / std, b = (high - mean) / std, peak = CLAMP (0, a, b);

  if (!(std > 0 && a < b && fabs (peak) < 30))
    return ts_fail (s, "a normal distribution of mean %g and std %g has nothing from %g to %g",
                    mean, std, low, high);

  double reach = sqrt (peak * peak + 60) - fabs (peak);
  bool is_wide = erf (b / G_SQRT2) - erf (a / G_SQRT2) > 0.6;
  TsTensor *out = NULL;
  a = MAX (a, peak - reach);
  b = MIN (b, peak + reach);
  do {
    TsTensor *z = is_wide ? draw (s, x, true, 0, 1) : draw (s, x, false, a, b - a);
    TsTensor *chance = is_wide ? ts_scalar (s, 0) : draw (s, x, false, 0, 1);

    z = TS_COMPUTE (s,
                    "z, u, a, b, peak, nan -> select((z >= a) * (z <= b) * (u <= exp((peak * peak "
                    "- z * z) / 2)), z, nan)",
                    z, chance, ts_scalar (s, a), ts_scalar (s, b), ts_scalar (s, peak),
                    ts_scalar (s, NAN));
    out = out ? ts_where (s, ts_isnan (s, out), z, out) : z;
  } while (ts_is_any (s, ts_isnan (s, out)));
  return fill (s, x,
               TS_COMPUTE (s, "z, mean, std, a, b -> min(max(mean + z * std, a), b)", out,
                           ts_scalar (s, mean), ts_scalar (s, std), ts_scalar (s, low),
                           ts_scalar (s, high)));
}

TsTensor *
ts_normal (TsScope *s, TsTensor *mean, TsTensor *std, TsInts size, TsDType dtype)
{
  TS_ENTER (s);

  TsTensor *both = ts_eq (s, mean, std);
  TsDType own = ts_result_type (TS_LIST (mean, std));
  if (ts_is_any (s, ts_lt (s, std, ts_integer (s, 0))))
    return ts_fail (s, "std must be 0 or more");
  dtype = dtype != TS_DTYPE_AUTO ? dtype : ts_dtype_is_float (own) ? own : TS_FLOAT32;

  TsTensor *unit = ts_randn (s, size.n ? size : TS_SHAPE (both), dtype);
  return ts_detach (s, ts_add (s, mean, ts_mul (s, unit, std)));
}

#define FILL(name, parameters, help, arguments, result)                                            \
  TS_OP (init_##name##_, parameters, help, "nn.init." #name "_(empty(2, 3)" arguments ")", "",     \
         result)

TS_OP (normal, "mean:T=0.0, std:T=1.0, size:I=None" TS_MADE,
       "Normal numbers of a mean and a deviation, which may be tensors.", "normal(0, 0.1, (2, 2))",
       "", ts_normal (s, a[0].t, a[1].t, a[2].ints, a[3].dtype));
TS_OP (init_calculate_gain, "nonlinearity:s, param:f=0.01", "The gain that suits an activation.",
       "nn.init.calculate_gain('relu')", "", find_gain (s, a[0].s, a[1].f));
FILL (zeros, "tensor:T", "Fills with 0.", "", fill (s, a[0].t, ts_integer (s, 0)));
FILL (ones, "tensor:T", "Fills with 1.", "", fill (s, a[0].t, ts_integer (s, 1)));
FILL (constant, "tensor:T, val:T", "Fills with a value.", ", 3", fill (s, a[0].t, a[1].t));
FILL (normal, "tensor:T, mean:f=0.0, std:f=1.0", "Fills with normal numbers.", ", std=0.02",
      fill (s, a[0].t, draw (s, a[0].t, true, a[1].f, a[2].f)));
FILL (uniform, "tensor:T, a:f=0.0, b:f=1.0", "Fills with uniform numbers.", "",
      fill (s, a[0].t, draw (s, a[0].t, false, a[1].f, a[2].f - a[1].f)));
FILL (trunc_normal, "tensor:T, mean:f=0.0, std:f=1.0, a:f=-2.0, b:f=2.0",
      "Fills with normal numbers from a to b.", "",
      fill_truncated (s, a[0].t, a[1].f, a[2].f, a[3].f, a[4].f));
FILL (kaiming_normal, KAIMING, "He's normal weights, scaled by their fan in or out.", "",
      fill_kaiming (s, a, true));
FILL (kaiming_uniform, KAIMING, "He's uniform weights, scaled by their fan in or out.", "",
      fill_kaiming (s, a, false));
FILL (xavier_normal, "tensor:T, gain:f=1.0", "Glorot's normal weights, scaled by both fans.", "",
      fill_by_fans (s, a[0].t, true, a[1].f, 0.5));
FILL (xavier_uniform, "tensor:T, gain:f=1.0", "Glorot's uniform weights, scaled by both fans.", "",
      fill_by_fans (s, a[0].t, false, a[1].f, 0.5));
