/* Formulas: the short scalar programs that the map primitive runs over strided operands.
 * Private to the engine.
 *
 *   "x, k -> select(x > 0, x, k * x)"
 *   "p, g, m, rate, beta -> n = beta * m + g; p - rate * n, n"
 *
 * The inputs, then any named steps, then the outputs. Operators are C's + - * / and comparisons;
 * the functions are the instructions of TS_INSTRUCTIONS. */
#pragma once

#include "core/instructions.h"
#include "core/scope.h"

#define TS_FORMULA_MAX_INPUTS 12
#define TS_FORMULA_MAX_OUTPUTS 3

#define TS_FORMULA_MAX_STEPS 96

#define TS_ENUMERATE(number, constant, name, arity) constant = (number),
typedef enum { TS_INSTRUCTIONS (TS_ENUMERATE) TS_N_INSTRUCTIONS } TsInstruction;
#undef TS_ENUMERATE

typedef struct {
  uint8_t instruction;
  uint8_t operands[3]; /* earlier steps; for an input, its number */
  uint8_t slot;        /* where a back end may keep the result while it is needed */
  double literal;
} TsFormulaStep;

/* Immutable, and never freed. It has no unused step and computes nothing twice. */
typedef struct TsFormula {
  const char *text; /* NULL for a derivative */
  int n_inputs, n_outputs, n_steps, n_slots;
  unsigned used_inputs; /* a bit for each input that is read; the others may be NULL */
  uint8_t outputs[TS_FORMULA_MAX_OUTPUTS];
  TsFormulaStep steps[TS_FORMULA_MAX_STEPS];
  struct TsFormula *derivatives[TS_FORMULA_MAX_INPUTS];
} TsFormula;

/* Parses `text`, a string literal, on first use. A mistake in it is a bug and aborts. */
const TsFormula *ts_formula_get (const char *text);

/* The formula of the gradient to one input. It takes the same inputs and then the gradient of the
 * first output. NULL if it would be too long. */
const TsFormula *ts_formula_derive (const TsFormula *formula, int input);

/* Runs a formula in one pass, in float32, float64 or int64, and records no history. Inputs
 * broadcast to the outputs' shape; numbers from ts_scalar() cost no upload. An output may be one of
 * the inputs, unless another output is that input unchanged. `alarm`, an int32 tensor of one
 * element or NULL, is set to 1 if a value of the first output is not finite, and is otherwise left
 * alone. Complex operands and outputs count as pairs of reals, as a sum or an optimiser wants. */
bool ts_formula_run (TsScope *s, const TsFormula *formula, TsDType compute, TsTensor *const *inputs,
                     TsTensor *const *outputs, TsTensor *alarm);
