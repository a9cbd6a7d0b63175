/* Element-wise operations. Operands broadcast, and a name that ends in _ works in place. */
#pragma once

#include "core/value.h"

typedef double (*TsMapFunc) (double value, gpointer data);
typedef double (*TsCombineFunc) (double a, double b, gpointer data);

TsTensor *ts_neg (TsScope *s, TsTensor *x);
TsTensor *ts_neg_ (TsScope *s, TsTensor *x);
TsTensor *ts_sign (TsScope *s, TsTensor *x);
TsTensor *ts_sign_ (TsScope *s, TsTensor *x);
TsTensor *ts_reciprocal (TsScope *s, TsTensor *x);
TsTensor *ts_reciprocal_ (TsScope *s, TsTensor *x);
TsTensor *ts_square (TsScope *s, TsTensor *x);
TsTensor *ts_square_ (TsScope *s, TsTensor *x);
TsTensor *ts_sqrt (TsScope *s, TsTensor *x);
TsTensor *ts_sqrt_ (TsScope *s, TsTensor *x);
TsTensor *ts_rsqrt (TsScope *s, TsTensor *x);
TsTensor *ts_rsqrt_ (TsScope *s, TsTensor *x);
TsTensor *ts_exp (TsScope *s, TsTensor *x);
TsTensor *ts_exp_ (TsScope *s, TsTensor *x);
TsTensor *ts_expm1 (TsScope *s, TsTensor *x);
TsTensor *ts_expm1_ (TsScope *s, TsTensor *x);
TsTensor *ts_log (TsScope *s, TsTensor *x);
TsTensor *ts_log_ (TsScope *s, TsTensor *x);
TsTensor *ts_log1p (TsScope *s, TsTensor *x);
TsTensor *ts_log1p_ (TsScope *s, TsTensor *x);
TsTensor *ts_log2 (TsScope *s, TsTensor *x);
TsTensor *ts_log2_ (TsScope *s, TsTensor *x);
TsTensor *ts_log10 (TsScope *s, TsTensor *x);
TsTensor *ts_log10_ (TsScope *s, TsTensor *x);
TsTensor *ts_sin (TsScope *s, TsTensor *x);
TsTensor *ts_sin_ (TsScope *s, TsTensor *x);
TsTensor *ts_cos (TsScope *s, TsTensor *x);
TsTensor *ts_cos_ (TsScope *s, TsTensor *x);
TsTensor *ts_tan (TsScope *s, TsTensor *x);
TsTensor *ts_tan_ (TsScope *s, TsTensor *x);
TsTensor *ts_asin (TsScope *s, TsTensor *x);
TsTensor *ts_asin_ (TsScope *s, TsTensor *x);
TsTensor *ts_acos (TsScope *s, TsTensor *x);
TsTensor *ts_acos_ (TsScope *s, TsTensor *x);
TsTensor *ts_atan (TsScope *s, TsTensor *x);
TsTensor *ts_atan_ (TsScope *s, TsTensor *x);
TsTensor *ts_sinh (TsScope *s, TsTensor *x);
TsTensor *ts_sinh_ (TsScope *s, TsTensor *x);
TsTensor *ts_cosh (TsScope *s, TsTensor *x);
TsTensor *ts_cosh_ (TsScope *s, TsTensor *x);
TsTensor *ts_tanh (TsScope *s, TsTensor *x);
TsTensor *ts_tanh_ (TsScope *s, TsTensor *x);
TsTensor *ts_erf (TsScope *s, TsTensor *x);
TsTensor *ts_erf_ (TsScope *s, TsTensor *x);
TsTensor *ts_ceil (TsScope *s, TsTensor *x);
TsTensor *ts_ceil_ (TsScope *s, TsTensor *x);
TsTensor *ts_floor (TsScope *s, TsTensor *x);
TsTensor *ts_floor_ (TsScope *s, TsTensor *x);
TsTensor *ts_trunc (TsScope *s, TsTensor *x);
TsTensor *ts_trunc_ (TsScope *s, TsTensor *x);
TsTensor *ts_frac (TsScope *s, TsTensor *x);
TsTensor *ts_frac_ (TsScope *s, TsTensor *x);
TsTensor *ts_round_away (TsScope *s, TsTensor *x);
TsTensor *ts_round_away_ (TsScope *s, TsTensor *x);
TsTensor *ts_sigmoid (TsScope *s, TsTensor *x);
TsTensor *ts_sigmoid_ (TsScope *s, TsTensor *x);
TsTensor *ts_logsigmoid (TsScope *s, TsTensor *x);
TsTensor *ts_logsigmoid_ (TsScope *s, TsTensor *x);
TsTensor *ts_relu6 (TsScope *s, TsTensor *x);
TsTensor *ts_relu6_ (TsScope *s, TsTensor *x);
TsTensor *ts_silu (TsScope *s, TsTensor *x);
TsTensor *ts_silu_ (TsScope *s, TsTensor *x);
TsTensor *ts_mish (TsScope *s, TsTensor *x);
TsTensor *ts_mish_ (TsScope *s, TsTensor *x);
TsTensor *ts_isnan (TsScope *s, TsTensor *x);
TsTensor *ts_isnan_ (TsScope *s, TsTensor *x);
TsTensor *ts_isinf (TsScope *s, TsTensor *x);
TsTensor *ts_isinf_ (TsScope *s, TsTensor *x);
TsTensor *ts_isfinite (TsScope *s, TsTensor *x);
TsTensor *ts_isfinite_ (TsScope *s, TsTensor *x);
TsTensor *ts_logical_not (TsScope *s, TsTensor *x);
TsTensor *ts_logical_not_ (TsScope *s, TsTensor *x);
TsTensor *ts_relu (TsScope *s, TsTensor *x);
TsTensor *ts_relu_ (TsScope *s, TsTensor *x);
TsTensor *ts_abs (TsScope *s, TsTensor *x);
TsTensor *ts_abs_ (TsScope *s, TsTensor *x);

/* Halves go to the even neighbour. */
TsTensor *ts_round (TsScope *s, TsTensor *x, int64_t decimals);

TsTensor *ts_bitwise_not (TsScope *s, TsTensor *x);
TsTensor *ts_logn (TsScope *s, TsTensor *x, double base);
TsTensor *ts_logn_ (TsScope *s, TsTensor *x, double base);
TsTensor *ts_leaky_relu (TsScope *s, TsTensor *x, double negative_slope);
TsTensor *ts_elu (TsScope *s, TsTensor *x, double alpha);
TsTensor *ts_softplus (TsScope *s, TsTensor *x, double beta, double threshold);

/* `approximate` is "none" or "tanh". */
TsTensor *ts_gelu (TsScope *s, TsTensor *x, const char *approximate);

/* A NULL `posinf` or `neginf` stands for the dtype's extreme. */
TsTensor *ts_nan_to_num (TsScope *s, TsTensor *x, double nan, TsTensor *posinf, TsTensor *neginf);

/* Maps the tensor's least and greatest values onto `low` and `high`. A constant tensor gives `low`.
 */
TsTensor *ts_minmax_scale (TsScope *s, TsTensor *x, double low, double high);

TsTensor *ts_minmax_scale_ (TsScope *s, TsTensor *x, double low, double high);

TsTensor *ts_add (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_add_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_sub (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_sub_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_div (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_div_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_mul (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_mul_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_maximum (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_maximum_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_minimum (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_minimum_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_atan2 (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_atan2_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_hypot (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_hypot_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_logaddexp (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_logaddexp_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_fmod (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_fmod_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_remainder (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_remainder_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_floor_divide (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_floor_divide_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_eq (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_eq_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_ne (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_ne_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_lt (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_lt_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_le (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_le_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_gt (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_gt_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_ge (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_ge_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_logical_and (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_logical_and_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_logical_or (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_logical_or_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_logical_xor (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_logical_xor_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_and (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_and_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_or (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_or_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_xor (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_xor_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_left_shift (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_left_shift_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_right_shift (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bitwise_right_shift_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_pow (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_pow_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_clamp_min (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_clamp_min_ (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_clamp_max (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_clamp_max_ (TsScope *s, TsTensor *x, TsTensor *other);

/* One bound may be NULL. */
TsTensor *ts_clamp (TsScope *s, TsTensor *x, TsTensor *min, TsTensor *max);

TsTensor *ts_clamp_ (TsScope *s, TsTensor *x, TsTensor *min, TsTensor *max);
TsTensor *ts_where (TsScope *s, TsTensor *condition, TsTensor *x, TsTensor *other);
TsTensor *ts_masked_fill (TsScope *s, TsTensor *x, TsTensor *mask, TsTensor *value);
TsTensor *ts_lerp (TsScope *s, TsTensor *start, TsTensor *end, TsTensor *weight);
TsTensor *ts_isclose (TsScope *s, TsTensor *x, TsTensor *other, double rtol, double atol,
                      bool equal_nan);

/* Calls `function` on each element, on the host, in row-major order. There is no gradient. */
TsTensor *ts_map (TsScope *s, TsTensor *x, TsMapFunc function, gpointer data, TsDType dtype);

/* As ts_map(), and then combines over `dims`, which must not be empty axes. */
TsTensor *ts_map_reduce (TsScope *s, TsTensor *x, TsMapFunc function, TsCombineFunc combine,
                         gpointer data, TsInts dims, bool keepdim, TsDType dtype);

TsTensor *ts_copy_ (TsScope *s, TsTensor *x, TsTensor *source);
TsTensor *ts_fill_ (TsScope *s, TsTensor *x, TsTensor *value);
TsTensor *ts_reshape_ (TsScope *s, TsTensor *x, TsInts shape);

TsTensor *ts_hardtanh (TsScope *s, TsTensor *x, double low, double high);

/* x is first kept `eps` away from 0 and 1, unless that is NaN. */
TsTensor *ts_logit (TsScope *s, TsTensor *x, double eps);

TsTensor *ts_prelu (TsScope *s, TsTensor *x, TsTensor *weight);
TsTensor *ts_addcmul (TsScope *s, TsTensor *x, TsTensor *a, TsTensor *b, TsTensor *value);
TsTensor *ts_addcdiv (TsScope *s, TsTensor *x, TsTensor *a, TsTensor *b, TsTensor *value);
TsTensor *ts_glu (TsScope *s, TsTensor *x, int64_t dim);
TsTensor *ts_gumbel_softmax (TsScope *s, TsTensor *x, double tau, bool hard, int64_t dim);
TsTensor *ts_softsign (TsScope *s, TsTensor *x);
TsTensor *ts_tanhshrink (TsScope *s, TsTensor *x);
TsTensor *ts_exp2 (TsScope *s, TsTensor *x);
TsTensor *ts_atanh (TsScope *s, TsTensor *x);
TsTensor *ts_deg2rad (TsScope *s, TsTensor *x);
TsTensor *ts_rad2deg (TsScope *s, TsTensor *x);
TsTensor *ts_sinc (TsScope *s, TsTensor *x);
TsTensor *ts_xlogy (TsScope *s, TsTensor *x, TsTensor *y);
TsTensor *ts_celu (TsScope *s, TsTensor *x, double alpha);
TsTensor *ts_softshrink (TsScope *s, TsTensor *x, double lambda);
TsTensor *ts_selu (TsScope *s, TsTensor *x);
TsTensor *ts_hardsigmoid (TsScope *s, TsTensor *x);
TsTensor *ts_hardswish (TsScope *s, TsTensor *x);
