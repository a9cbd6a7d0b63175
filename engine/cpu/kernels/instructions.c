#include "cpu/kernels/maths.h"

#define CASE(instruction, expression)                                                              \
  case instruction:                                                                                \
    EACH (i, n) {                                                                                  \
      G_GNUC_UNUSED T x = a[i], y = b[i];                                                          \
      out[i] = (T) (expression);                                                                   \
    }                                                                                              \
    break

#ifdef FOR_INT64
static int64_t
power (int64_t base, int64_t exponent)
{
  int64_t result = 1;

  if (exponent < 0 && ABS (base) != 1)
    return 0;
  for (uint64_t bits = exponent; bits; bits >>= 1, base *= base)
    if (bits & 1)
      result *= base;
  return result;
}
#endif

void
KERNEL (execute) (TsInstruction instruction, T *out, const T *a, const T *b, const T *c, int64_t n)
{
  switch (instruction) {
    CASE (TS_I_NEG, -x);
    CASE (TS_I_ADD, x + y);
    CASE (TS_I_SUB, x - y);
    CASE (TS_I_MUL, x * y);
    CASE (TS_I_MAX, (x > y) | is_nan (x) ? x : y);
    CASE (TS_I_MIN, (x < y) | is_nan (x) ? x : y);
    CASE (TS_I_EQ, x == y ? (T) 1 : 0);
    CASE (TS_I_NE, x != y ? (T) 1 : 0);
    CASE (TS_I_LT, x < y ? (T) 1 : 0);
    CASE (TS_I_LE, x <= y ? (T) 1 : 0);
#ifdef FOR_INT64
    CASE (TS_I_ABS, x < 0 ? -x : x);
    CASE (TS_I_DIV, y == 0 ? 0 : y == -1 ? -x : x / y);
    CASE (TS_I_FMOD, y == 0 || y == -1 ? 0 : x % y);
    CASE (TS_I_POW, power (x, y));
    CASE (TS_I_AND, x & y);
    CASE (TS_I_OR, x | y);
    CASE (TS_I_XOR, x ^ y);
    CASE (TS_I_SHL, (uint64_t) y > 63 ? 0 : (uint64_t) x << y);
    CASE (TS_I_SHR, x >> MIN ((uint64_t) y, 63));
  case TS_I_FLOOR:
  case TS_I_TRUNC:
    CASE (TS_I_ROUND, x);
#else
    CASE (TS_I_ABS, LIBM (fabs) (x));
    CASE (TS_I_DIV, x / y);
    CASE (TS_I_SQRT, LIBM (sqrt) (x));
    CASE (TS_I_EXP, FAST (exp) (x));
    CASE (TS_I_EXPM1, FAST (expm1) (x));
    CASE (TS_I_LOG, FAST (log) (x));
    CASE (TS_I_LOG1P, FAST (log1p) (x));
    CASE (TS_I_TANH, FAST (tanh) (x));
    CASE (TS_I_ERF, FAST (erf) (x));
    CASE (TS_I_LOG2, LIBM (log2) (x));
    CASE (TS_I_LOG10, LIBM (log10) (x));
    CASE (TS_I_SIN, LIBM (sin) (x));
    CASE (TS_I_COS, LIBM (cos) (x));
    CASE (TS_I_TAN, LIBM (tan) (x));
    CASE (TS_I_ASIN, LIBM (asin) (x));
    CASE (TS_I_ACOS, LIBM (acos) (x));
    CASE (TS_I_SINH, LIBM (sinh) (x));
    CASE (TS_I_COSH, LIBM (cosh) (x));
    CASE (TS_I_FLOOR, LIBM (floor) (x));
    CASE (TS_I_TRUNC, LIBM (trunc) (x));
    CASE (TS_I_ROUND, LIBM (rint) (x));
    CASE (TS_I_FMOD, LIBM (fmod) (x, y));
    CASE (TS_I_POW, LIBM (pow) (x, y));
    CASE (TS_I_ATAN2, LIBM (atan2) (x, y));
#endif
  case TS_I_SELECT:
    EACH (i, n) {
      T yes = b[i], no = c[i];

      out[i] = a[i] != 0 ? yes : no;
    }
    break;
  default:
    g_error ("instruction %d does not exist for this type", instruction);
  }
}
