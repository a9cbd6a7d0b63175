/* Formulas: the short scalar programs that the map primitive runs over strided operands.
 * Private to the engine.
 *
 *   "x, k -> select(x > 0, x, k * x)"
 *   "p, g, m, rate, beta -> n = beta * m + g; p - rate * n, n"
 *
 * The inputs, then any named steps, then the outputs. Operators are C's + - * / and comparisons;
 * the functions are the instructions of TS_INSTRUCTIONS. */
#pragma once

#include "core/scope.h"

#define TS_FORMULA_MAX_INPUTS 12
#define TS_FORMULA_MAX_OUTPUTS 3

typedef struct TsFormula TsFormula;

/* Parses `text`, a string literal, on first use. A mistake in it is a bug and aborts. */
const TsFormula *ts_formula_get (const char *text);

/* Runs a formula in one pass, in float32, float64 or int64, and records no history. Inputs
 * broadcast to the outputs' shape; numbers from ts_scalar() cost no upload. An output may be one of
 * the inputs. `alarm`, an int32 tensor of one element or NULL, is set to 1 if a value of the first
 * output is not finite, and is otherwise left alone. */
bool ts_formula_run (TsScope *s, const TsFormula *formula, TsDType compute, TsTensor *const *inputs,
                     TsTensor *const *outputs, TsTensor *alarm);
