/* The scalar instructions of formulas: number, constant, name, operands. The shaders include this
 * file too, so it holds nothing but the list.
 *
 * Comparisons give 0 or 1. max and min propagate NaN. On integers, div truncates, fmod takes the
 * dividend's sign, and both give 0 for a divisor of 0. index is the position in the output. */
#ifndef TS_INSTRUCTIONS

/* clang-format off */
#define TS_INSTRUCTIONS(X) \
  X (0, TS_I_INPUT, input, 0) \
  X (1, TS_I_LITERAL, literal, 0) \
  X (2, TS_I_INDEX, index, 0) \
  X (3, TS_I_NEG, neg, 1) \
  X (4, TS_I_ABS, abs, 1) \
  X (5, TS_I_SQRT, sqrt, 1) \
  X (6, TS_I_EXP, exp, 1) \
  X (7, TS_I_EXPM1, expm1, 1) \
  X (8, TS_I_LOG, log, 1) \
  X (9, TS_I_LOG1P, log1p, 1) \
  X (10, TS_I_LOG2, log2, 1) \
  X (11, TS_I_LOG10, log10, 1) \
  X (12, TS_I_SIN, sin, 1) \
  X (13, TS_I_COS, cos, 1) \
  X (14, TS_I_TAN, tan, 1) \
  X (15, TS_I_ASIN, asin, 1) \
  X (16, TS_I_ACOS, acos, 1) \
  X (17, TS_I_SINH, sinh, 1) \
  X (18, TS_I_COSH, cosh, 1) \
  X (19, TS_I_TANH, tanh, 1) \
  X (20, TS_I_ERF, erf, 1) \
  X (21, TS_I_FLOOR, floor, 1) \
  X (22, TS_I_TRUNC, trunc, 1) \
  X (23, TS_I_ROUND, round, 1) \
  X (24, TS_I_ADD, add, 2) \
  X (25, TS_I_SUB, sub, 2) \
  X (26, TS_I_MUL, mul, 2) \
  X (27, TS_I_DIV, div, 2) \
  X (28, TS_I_FMOD, fmod, 2) \
  X (29, TS_I_POW, pow, 2) \
  X (30, TS_I_ATAN2, atan2, 2) \
  X (31, TS_I_MAX, max, 2) \
  X (32, TS_I_MIN, min, 2) \
  X (33, TS_I_EQ, eq, 2) \
  X (34, TS_I_NE, ne, 2) \
  X (35, TS_I_LT, lt, 2) \
  X (36, TS_I_LE, le, 2) \
  X (37, TS_I_AND, and, 2) \
  X (38, TS_I_OR, or, 2) \
  X (39, TS_I_XOR, xor, 2) \
  X (40, TS_I_SHL, shl, 2) \
  X (41, TS_I_SHR, shr, 2) \
  X (42, TS_I_SELECT, select, 3)
/* clang-format on */

#endif
