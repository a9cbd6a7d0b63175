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

#define TS_FORMULA_RELU "x -> max(x, 0)"
#define TS_FORMULA_RELU_GRADIENT "x, y, g -> select(y <= 0, 0, g)"
