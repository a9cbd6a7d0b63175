/* Element-wise operations on complex numbers, by the C library in double precision.
 *
 * As in PyTorch, the gradient of a complex z is dL/dx + i dL/dy. So an analytic function passes on
 * its result's gradient times the conjugate of its slope. */
#include "cpu/cpu.h"
#include "ops/complex-private.h"

#include <complex.h>
#include <math.h>

#define BLOCK 512

typedef double complex Z;
typedef enum { COMPLEX, REAL, TEST } Result;

typedef struct {
  const char *name;
  Result result;
  void (*run) (Z *a, const Z *b, int64_t n); /* into a */
  TsGradient gradient;
} Function;

/* Small whole powers are products, so that (1j) ** 2 is exactly -1. */
static Z
raise_to (Z base, Z exponent)
{
  double n = creal (exponent);
  Z power = 1;

  if (cimag (exponent) != 0 || n != floor (n) || fabs (n) > 100)
    return cpow (base, exponent);
  for (int left = (int) fabs (n); left > 0; left /= 2, base *= base)
    if (left % 2)
      power *= base;
  return n < 0 ? 1 / power : power;
}

static TsTensor *
one_plus (TsScope *s, double sign, TsTensor *x)
{
  return ts_add (s, ts_integer (s, 1), ts_mul (s, x, ts_scalar (s, sign)));
}

/* 1 / conj(z), or 0 at 0. */
static TsTensor *
invert_safely (TsScope *s, TsTensor *z)
{
  TsTensor *is_zero = ts_logical_not (s, z);

  return ts_div (s, ts_logical_not (s, is_zero),
                 ts_conj (s, ts_where (s, is_zero, ts_integer (s, 1), z)));
}

static TsTensor *
turn (TsScope *s, TsTensor *z)
{
  return ts_mul (s, z, ts_prim_number (s, TS_COMPLEX128, &(Z){ I }));
}

/* An input in the result's dtype, so that a real base has a complex logarithm. */
static TsTensor *
get_input (TsScope *s, const TsFlow *f, int index)
{
  TsTensor *x = ts_flow_input (s, f, index);

  return ts_is_complex (f->g) ? ts_to_dtype (s, x, f->g->dtype) : x;
}

#define A get_input (s, f, 0)
#define B get_input (s, f, 1)
#define Y ts_flow_output (s, f)
#define G (f->g)
#define K(number) ts_scalar (s, number)
#define TIMES(slope) ts_mul (s, G, ts_conj (s, slope))
#define OVER(inverse) ts_div (s, G, ts_conj (s, inverse))
#define SGN(z) ts_apply_complex (s, "sgn", (TsTensor *[]){ z }, 1)

static TsTensor *
power_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *slope =
      f->input ? ts_mul (s, Y, ts_log (s, A)) : ts_mul (s, B, ts_pow (s, A, ts_sub (s, B, K (1))));

  return ts_where (s, ts_logical_not (s, f->input ? A : B), K (0), TIMES (slope));
}

/* clang-format off */
#define FUNCTIONS(F)                                                                               \
  F (add, COMPLEX, a + b, G)                                                                       \
  F (sub, COMPLEX, a - b, f->input ? ts_neg (s, G) : G)                                            \
  F (mul, COMPLEX, a * b, TIMES (get_input (s, f, !f->input)))                                     \
  F (div, COMPLEX, a / b, f->input ? TIMES (ts_neg (s, ts_div (s, ts_div (s, A, B), B))) : OVER (B)) \
  F (pow, COMPLEX, raise_to (a, b), power_gradient (s, f))                                         \
  F (neg, COMPLEX, -a, ts_neg (s, G))                                                              \
  F (conj, COMPLEX, conj (a), ts_conj (s, G))                                                      \
  F (reciprocal, COMPLEX, 1 / a, TIMES (ts_neg (s, ts_square (s, Y))))                             \
  F (square, COMPLEX, a * a, TIMES (ts_mul (s, A, K (2))))                                         \
  F (sqrt, COMPLEX, csqrt (a), OVER (ts_mul (s, Y, K (2))))                                        \
  F (rsqrt, COMPLEX, 1 / csqrt (a), TIMES (ts_mul (s, ts_pow (s, Y, K (3)), K (-0.5))))            \
  F (exp, COMPLEX, cexp (a), TIMES (Y))                                                            \
  F (expm1, COMPLEX, cabs (a) < 1 ? 2 * cexp (a / 2) * csinh (a / 2) : cexp (a) - 1,               \
     TIMES (one_plus (s, 1, Y)))                                                                   \
  F (log, COMPLEX, clog (a), OVER (A))                                                             \
  F (log1p, COMPLEX, cabs (a) < 0.5 ? 2 * catanh (a / (2 + a)) : clog (1 + a),                     \
     OVER (one_plus (s, 1, A)))                                                                    \
  F (log2, COMPLEX, clog (a) / G_LN2, OVER (ts_mul (s, A, K (G_LN2))))                             \
  F (log10, COMPLEX, clog (a) / G_LN10, OVER (ts_mul (s, A, K (G_LN10))))                          \
  F (sin, COMPLEX, csin (a), TIMES (ts_cos (s, A)))                                                \
  F (cos, COMPLEX, ccos (a), TIMES (ts_neg (s, ts_sin (s, A))))                                    \
  F (tan, COMPLEX, ctan (a), TIMES (one_plus (s, 1, ts_square (s, Y))))                            \
  F (asin, COMPLEX, casin (a), OVER (ts_cos (s, Y)))                                               \
  F (acos, COMPLEX, cacos (a), OVER (ts_neg (s, ts_sin (s, Y))))                                   \
  F (atan, COMPLEX, catan (a), OVER (one_plus (s, 1, ts_square (s, A))))                           \
  F (sinh, COMPLEX, csinh (a), TIMES (ts_cosh (s, A)))                                             \
  F (cosh, COMPLEX, ccosh (a), TIMES (ts_sinh (s, A)))                                             \
  F (tanh, COMPLEX, ctanh (a), TIMES (one_plus (s, -1, ts_square (s, Y))))                         \
  F (sigmoid, COMPLEX, 1 / (1 + cexp (-a)), TIMES (ts_mul (s, Y, one_plus (s, -1, Y))))            \
  F (sgn, COMPLEX, a == 0 ? 0 : a / cabs (a),                                                      \
     turn (s, ts_mul (s, ts_imag (s, TIMES (Y)), invert_safely (s, A))))                           \
  F (abs, REAL, cabs (a), ts_mul (s, G, SGN (A)))                                                  \
  F (angle, REAL, carg (a), turn (s, ts_mul (s, G, invert_safely (s, A))))                         \
  F (eq, TEST, a == b, NULL)                                                                       \
  F (ne, TEST, a != b, NULL)                                                                       \
  F (logical_not, TEST, a == 0, NULL)                                                              \
  F (logical_and, TEST, a != 0 && b != 0, NULL)                                                    \
  F (logical_or, TEST, a != 0 || b != 0, NULL)                                                     \
  F (isnan, TEST, isnan (creal (a)) || isnan (cimag (a)), NULL)                                    \
  F (isinf, TEST, isinf (creal (a)) || isinf (cimag (a)), NULL)                                    \
  F (isfinite, TEST, isfinite (creal (a)) && isfinite (cimag (a)), NULL)
/* clang-format on */

#define DEFINE(name, result, value, gradient)                                                      \
  static void run_##name (Z *first, const Z *second, int64_t n)                                    \
  {                                                                                                \
    for (int64_t i = 0; i < n; i++) {                                                              \
      G_GNUC_UNUSED Z a = first[i], b = second[i];                                                 \
      first[i] = (value);                                                                          \
    }                                                                                              \
  }                                                                                                \
  static TsTensor *gradient_of_##name (TsScope *s, TsFlow *f)                                      \
  {                                                                                                \
    return (gradient);                                                                             \
  }
#define LIST(name, result, value, gradient) { #name, result, run_##name, gradient_of_##name },

FUNCTIONS (DEFINE)

static const Function functions[] = { FUNCTIONS (LIST) };

typedef struct {
  char *data;
  TsDType dtype;
  int64_t stride; /* 0 for a lone element, and else 1 */
} Operand;

typedef struct {
  const Function *function;
  Operand operands[3]; /* the last is the result */
  int64_t count;
} Work;

static void
run_block (void *data, int64_t block)
{
  const Work *work = data;
  int64_t n = MIN (BLOCK, work->count - block * BLOCK);
  Z values[2][BLOCK];

  for (int i = 0; i < 3; i++) {
    const Operand *x = &work->operands[i];
    char *start = x->data + block * BLOCK * x->stride * (int64_t) ts_dtype_get_size (x->dtype);

    if (i < 2) {
      ts_dtype_convert (values[i], TS_COMPLEX128, 1, start, x->dtype, x->stride, n);
    } else {
      work->function->run (values[0], values[1], n);
      ts_dtype_convert (start, x->dtype, 1, values[0], TS_COMPLEX128, 1, n);
    }
  }
}

static TsTensor *
compute (TsScope *s, const Function *function, TsTensor *const *inputs, int n)
{
  TsDType dtype = ts_result_type (inputs, n);
  TsTensor *tensors[3] = { inputs[0], n > 1 ? inputs[1] : ts_integer (s, 0) };
  TsDevice *cpu = ts_device_get_cpu ();
  Work work = { function };
  TsShape shape;

  if (!ts_broadcast_shape (s, inputs, n, &shape))
    return NULL;
  ts_prim_place (s, dtype, tensors, 2);
  tensors[2] = ts_prim_new (s, cpu,
                            function->result == COMPLEX ? dtype
                            : function->result == REAL  ? ts_compute_type (dtype)
                                                        : TS_BOOL,
                            TS_AS_INTS (shape), NULL);
  for (int i = 0; i < 3 && !ts_scope_failed (s); i++) {
    TsTensor *x = tensors[i];
    bool is_lone = ts_tensor_get_numel (x) == 1;

    if (!is_lone && i < 2)
      x = ts_prim_contiguous (s, ts_expand (s, ts_detach (s, x), TS_AS_INTS (shape)));
    if (x)
      work.operands[i] = (Operand){ ts_tensor_get_data (x), x->dtype, !is_lone };
  }
  if (ts_scope_failed (s))
    return NULL;
  work.count = ts_tensor_get_numel (tensors[2]);
  ts_prim_run_on_host (s, (work.count + BLOCK - 1) / BLOCK, 4 * work.count, run_block, &work);
  return TS_RECORD (s, tensors[2], function->name, function->gradient, inputs, n);
}

static TsTensor *
choose (TsScope *s, TsTensor *const *inputs)
{
  TsDType dtype = ts_result_type (inputs, 2);
  TsTensor *a = ts_to_dtype (s, inputs[0], dtype), *b = ts_to_dtype (s, inputs[1], dtype);
  TsTensor *real = ts_where (s, inputs[2], ts_real (s, a), ts_real (s, b));

  return ts_complex (s, real, ts_where (s, inputs[2], ts_imag (s, a), ts_imag (s, b)));
}

/* The inputs are a, b, rtol, atol and equal_nan. */
static TsTensor *
test_closeness (TsScope *s, TsTensor *const *inputs)
{
  TsTensor *a = inputs[0], *b = inputs[1], *distance = ts_abs (s, ts_sub (s, a, b));
  TsTensor *bound = ts_add (s, inputs[3], ts_mul (s, inputs[2], ts_abs (s, b)));
  TsTensor *near = ts_logical_and (s, ts_isfinite (s, distance), ts_le (s, distance, bound));
  TsTensor *both_nan = ts_logical_and (s, ts_isnan (s, a), ts_isnan (s, b));

  return ts_logical_or (s, ts_logical_or (s, near, ts_eq (s, a, b)),
                        ts_logical_and (s, both_nan, inputs[4]));
}

TsTensor *
ts_apply_complex (TsScope *s, const char *name, TsTensor *const *inputs, int n)
{
  if (ts_scope_failed (s))
    return NULL;
  if (g_str_equal (name, "where"))
    return choose (s, inputs);
  if (g_str_equal (name, "isclose"))
    return test_closeness (s, inputs);
  if (g_str_equal (name, "lerp"))
    return ts_add (s, inputs[0], ts_mul (s, inputs[2], ts_sub (s, inputs[1], inputs[0])));
  for (size_t i = 0; i < G_N_ELEMENTS (functions); i++)
    if (g_str_equal (name, functions[i].name))
      return compute (s, &functions[i], inputs, n);
  return ts_fail (s, TS_NOT_FOR_COMPLEX);
}
