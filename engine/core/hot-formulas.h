/* The formulas that training spends most time in. The CPU has a compiled loop for each of these
 * texts, in cpu/kernels/compiled.c, which must change with them. */
#pragma once

/* A moment that only decays would become subnormal, on which x86 is a hundred times slower. */
#define TS_FLUSHED(moment) "select(abs(" moment ") < 1e-30, 0, " moment ")"

/* Gives v, p and m. An alarm watches the first output alone, so v also shows a p that is lost. */
#define TS_FORMULA_ADAM                                                                            \
  "p, g, m, v, a, b, c, rate, bias, scale, decay, keep -> d = g * scale + decay * p; "             \
  "n = m + a * (d - m); w = b * v + c * d * d; q = p * keep - rate * n / (sqrt(w) * bias + "       \
  "1e-8); "                                                                                        \
  "select(q - q == 0, " TS_FLUSHED ("w") ", q), q, " TS_FLUSHED ("n")

#define TS_FORMULA_GELU "x -> h = 0.5 * x; h + h * erf(x * 0.7071067811865476)"
#define TS_FORMULA_GELU_GRADIENT                                                                   \
  "x, y, g -> g * (0.5 + 0.5 * erf(x * 0.7071067811865476)"                                        \
  " + 0.3989422804014327 * x * exp(-0.5 * x * x))"

#define TS_FORMULA_GELU_TANH                                                                       \
  "x -> h = 0.5 * x; h + h * tanh(x * (0.7978845608028654 + 0.035677408136300125 * x * x))"
#define TS_FORMULA_GELU_TANH_GRADIENT                                                              \
  "x, y, g -> q = x * x; t = tanh(x * (0.7978845608028654 + 0.035677408136300125 * q));"           \
  "0.5 * g * (1 + t + x * (1 - t * t) * (0.7978845608028654 + 0.10703222440890037 * q))"

#define TS_FORMULA_SILU "x -> x / (1 + exp(-x))"
#define TS_FORMULA_SILU_GRADIENT "x, y, g -> p = 1 / (1 + exp(-x)); g * p * (1 + x * (1 - p))"

#define TS_FORMULA_HARDTANH "x, a, b -> select(x <= a, a, select(x >= b, b, x))"
#define TS_FORMULA_HARDTANH_GRADIENT "x, a, b, y, g -> select((x <= a) + (x >= b), 0, g)"

#define TS_FORMULA_RELU "x -> max(x, 0)"
#define TS_FORMULA_RELU_GRADIENT "x, y, g -> select(y <= 0, 0, g)"

#define TS_FORMULA_BATCH_NORM "x, m, a, b -> (x - m) * a + b"
#define TS_FORMULA_BATCH_NORM_GRADIENT "x, g, m, a, b, c -> (g - b - (x - m) * c) * a"
