#include "core/formula.h"

#include <math.h>
#include <string.h>

#define DRAFT_STEPS 255
#define MAX_NAMES 32

#define DESCRIBE(number, constant, name, arity) [constant] = { #name, arity },
static const struct {
  const char *name;
  int arity;
} instructions[] = { TS_INSTRUCTIONS (DESCRIBE) };

/* The gradient to each operand, given the operands a, b and c, the result y and its gradient g. */
static const char *const slopes[TS_N_INSTRUCTIONS][3] = {
  [TS_I_NEG] = { "-g" },
  [TS_I_ABS] = { "g * ((a > 0) - (a < 0))" },
  [TS_I_SQRT] = { "g / (2 * y)" },
  [TS_I_EXP] = { "g * y" },
  [TS_I_EXPM1] = { "g * (y + 1)" },
  [TS_I_LOG] = { "g / a" },
  [TS_I_LOG1P] = { "g / (1 + a)" },
  [TS_I_LOG2] = { "g / (a * 0.6931471805599453)" },
  [TS_I_LOG10] = { "g / (a * 2.302585092994046)" },
  [TS_I_SIN] = { "g * cos(a)" },
  [TS_I_COS] = { "-g * sin(a)" },
  [TS_I_TAN] = { "g * (1 + y * y)" },
  [TS_I_ASIN] = { "g / sqrt(1 - a * a)" },
  [TS_I_ACOS] = { "-g / sqrt(1 - a * a)" },
  [TS_I_SINH] = { "g * cosh(a)" },
  [TS_I_COSH] = { "g * sinh(a)" },
  [TS_I_TANH] = { "g * (1 - y * y)" },
  [TS_I_ERF] = { "g * 1.1283791670955126 * exp(-a * a)" },
  [TS_I_ADD] = { "g", "g" },
  [TS_I_SUB] = { "g", "-g" },
  [TS_I_MUL] = { "g * b", "g * a" },
  [TS_I_DIV] = { "g / b", "-g * y / b" },
  [TS_I_FMOD] = { "g", "-g * trunc(a / b)" },
  [TS_I_POW] = { "select(b == 0, 0, g * b * pow(a, b - 1))", "select(a == 0, 0, g * y * log(a))" },
  [TS_I_ATAN2] = { "g * b / (a * a + b * b)", "-g * a / (a * a + b * b)" },
  [TS_I_MAX] = { "select(a < b, 0, g)", "select(a < b, g, 0)" },
  [TS_I_MIN] = { "select(a > b, 0, g)", "select(a > b, g, 0)" },
  [TS_I_SELECT] = { NULL, "select(a, g, 0)", "select(a, 0, g)" },
};

typedef struct {
  TsFormulaStep steps[DRAFT_STEPS];
  int n_steps;
  bool overflowed;

  const char *text; /* what is left to parse */
  struct {
    char name[24];
    int step;
  } names[MAX_NAMES];
  int n_names;
} Draft;

static GMutex lock;

static int
emit_step (Draft *d, TsFormulaStep step)
{
  for (int i = 0; i < d->n_steps; i++)
    if (d->steps[i].instruction == step.instruction && d->steps[i].literal == step.literal
        && memcmp (d->steps[i].operands, step.operands, sizeof step.operands) == 0)
      return i;
  if (d->n_steps == DRAFT_STEPS) {
    d->overflowed = true;
    return 0;
  }
  d->steps[d->n_steps] = step;
  return d->n_steps++;
}

static int
emit (Draft *d, TsInstruction instruction, int a, int b)
{
  return emit_step (d, (TsFormulaStep){ .instruction = instruction, .operands = { a, b } });
}

static int
emit_literal (Draft *d, double value)
{
  return emit_step (d, (TsFormulaStep){ .instruction = TS_I_LITERAL, .literal = value });
}

static void
name_step (Draft *d, const char *name, int step)
{
  g_assert (d->n_names < MAX_NAMES);
  g_strlcpy (d->names[d->n_names].name, name, sizeof d->names[0].name);
  d->names[d->n_names++].step = step;
}

static bool
skip (Draft *d, const char *token)
{
  d->text += strspn (d->text, " ");
  if (!g_str_has_prefix (d->text, token))
    return false;
  d->text += strlen (token);
  return true;
}

static void
expect (Draft *d, const char *token)
{
  if (!skip (d, token))
    g_error ("a formula lacks '%s' before \"%s\"", token, d->text);
}

static void
read_name (Draft *d, char name[24])
{
  int length = 0;

  skip (d, "");
  while (length < 23 && (g_ascii_isalnum (*d->text) || *d->text == '_'))
    name[length++] = *d->text++;
  name[length] = '\0';
}

static int parse_expression (Draft *d);

static int
parse_call (Draft *d, const char *name)
{
  for (int i = TS_I_INDEX; i < TS_N_INSTRUCTIONS; i++)
    if (g_str_equal (name, instructions[i].name)) {
      TsFormulaStep step = { .instruction = i };

      for (int k = 0; k < instructions[i].arity; k++) {
        expect (d, k ? "," : "");
        step.operands[k] = parse_expression (d);
      }
      expect (d, ")");
      return emit_step (d, step);
    }
  g_error ("a formula calls the unknown function '%s'", name);
}

static int
parse_atom (Draft *d)
{
  char name[24];

  if (skip (d, "-")) {
    int operand = parse_atom (d);

    if (d->steps[operand].instruction == TS_I_LITERAL)
      return emit_literal (d, -d->steps[operand].literal);
    return emit (d, TS_I_NEG, operand, 0);
  }
  if (skip (d, "(")) {
    int inner = parse_expression (d);

    expect (d, ")");
    return inner;
  }
  if (g_ascii_isdigit (*d->text))
    return emit_literal (d, g_ascii_strtod (d->text, (char **) &d->text));
  read_name (d, name);
  if (skip (d, "("))
    return parse_call (d, name);
  for (int i = d->n_names - 1; i >= 0; i--)
    if (g_str_equal (name, d->names[i].name))
      return d->names[i].step;
  if (g_str_equal (name, "inf"))
    return emit_literal (d, INFINITY);
  g_error ("a formula has the unknown name '%s' before \"%s\"", name, d->text);
}

static int
parse_operators (Draft *d, int level)
{
  static const struct {
    const char *token;
    int level;
    TsInstruction instruction;
    bool swapped;
  } operators[] = {
    { "==", 0, TS_I_EQ },       { "!=", 0, TS_I_NE }, { "<=", 0, TS_I_LE },
    { ">=", 0, TS_I_LE, true }, { "<", 0, TS_I_LT },  { ">", 0, TS_I_LT, true },
    { "+", 1, TS_I_ADD },       { "-", 1, TS_I_SUB }, { "*", 2, TS_I_MUL },
    { "/", 2, TS_I_DIV },
  };

  if (level == 3)
    return parse_atom (d);

  int left = parse_operators (d, level + 1);
  for (size_t i = 0; i < G_N_ELEMENTS (operators);) {
    if (operators[i].level != level || !skip (d, operators[i].token)) {
      i++;
      continue;
    }

    int right = parse_operators (d, level + 1);
    left = operators[i].swapped ? emit (d, operators[i].instruction, right, left)
                                : emit (d, operators[i].instruction, left, right);
    i = 0;
  }
  return left;
}

static int
parse_expression (Draft *d)
{
  return parse_operators (d, 0);
}

/* Inputs and literals keep their slots, so that a back end can fill constant ones once. */
static void
assign_slots (TsFormula *f)
{
  int last_use[TS_FORMULA_MAX_STEPS] = { 0 }, busy_until[TS_FORMULA_MAX_STEPS] = { 0 };

  for (int i = 0; i < f->n_steps; i++)
    for (int k = 0; k < instructions[f->steps[i].instruction].arity; k++)
      last_use[f->steps[i].operands[k]] = i;
  for (int i = 0; i < f->n_outputs; i++)
    last_use[f->outputs[i]] = f->n_steps;
  for (int i = 0; i < f->n_steps; i++) {
    bool pinned = f->steps[i].instruction <= TS_I_LITERAL;
    int slot = pinned ? f->n_slots : 0;

    while (slot < f->n_slots && busy_until[slot] > i)
      slot++;
    f->n_slots = MAX (f->n_slots, slot + 1);
    f->steps[i].slot = slot;
    busy_until[slot] = pinned ? f->n_steps : last_use[i];
  }
}

/* Keeps the steps that the outputs need. */
static TsFormula *
finish (const Draft *d, int n_inputs, const int *outputs, int n_outputs)
{
  g_autofree TsFormula *f = g_new0 (TsFormula, 1);
  bool needed[DRAFT_STEPS] = { false };
  int moved_to[DRAFT_STEPS] = { 0 };

  for (int i = 0; i < n_outputs; i++)
    needed[outputs[i]] = true;
  for (int i = d->n_steps - 1; i >= 0; i--)
    for (int k = 0; needed[i] && k < instructions[d->steps[i].instruction].arity; k++)
      needed[d->steps[i].operands[k]] = true;
  for (int i = 0; i < d->n_steps; i++) {
    TsFormulaStep step = d->steps[i];

    if (!needed[i])
      continue;
    if (f->n_steps == TS_FORMULA_MAX_STEPS || d->overflowed)
      return NULL;
    for (int k = 0; k < instructions[step.instruction].arity; k++)
      step.operands[k] = moved_to[step.operands[k]];
    if (step.instruction == TS_I_INPUT)
      f->used_inputs |= 1U << step.operands[0];
    moved_to[i] = f->n_steps;
    f->steps[f->n_steps++] = step;
  }
  f->n_inputs = n_inputs;
  f->n_outputs = n_outputs;
  for (int i = 0; i < n_outputs; i++)
    f->outputs[i] = moved_to[outputs[i]];
  assign_slots (f);
  return g_steal_pointer (&f);
}

static TsFormula *
parse (const char *text)
{
  Draft d = { .text = text };
  int outputs[TS_FORMULA_MAX_OUTPUTS], n_inputs = 0, n_outputs = 0;
  char name[24];

  while (!skip (&d, "->")) {
    expect (&d, n_inputs ? "," : "");
    read_name (&d, name);
    g_assert (n_inputs < TS_FORMULA_MAX_INPUTS);
    name_step (&d, name, emit (&d, TS_I_INPUT, n_inputs++, 0));
  }
  while (strchr (d.text, ';')) {
    read_name (&d, name);
    expect (&d, "=");
    name_step (&d, name, parse_expression (&d));
    expect (&d, ";");
  }
  do {
    g_assert (n_outputs < TS_FORMULA_MAX_OUTPUTS);
    outputs[n_outputs++] = parse_expression (&d);
  } while (skip (&d, ","));

  TsFormula *formula = finish (&d, n_inputs, outputs, n_outputs);
  if (*d.text || !formula)
    g_error ("the formula \"%s\" is too long or has text left over", text);
  formula->text = text;
  return formula;
}

const TsFormula *
ts_formula_get (const char *text)
{
  static GHashTable *parsed;

  g_mutex_lock (&lock);
  if (!parsed)
    parsed = g_hash_table_new (NULL, NULL);

  TsFormula *formula = g_hash_table_lookup (parsed, text);
  if (!formula) {
    formula = parse (text);
    g_hash_table_insert (parsed, (gpointer) text, formula);
  }
  g_mutex_unlock (&lock);
  return formula;
}

/* Reverse-mode differentiation, by appending each step's slopes to a copy of the steps. */
static TsFormula *
derive (const TsFormula *f, int input)
{
  Draft d = { .n_steps = f->n_steps };
  int gradients[TS_FORMULA_MAX_STEPS], result = -1;

  if (f->n_inputs == TS_FORMULA_MAX_INPUTS)
    return NULL;
  memcpy (d.steps, f->steps, sizeof f->steps);
  memset (gradients, -1, sizeof gradients);
  gradients[f->outputs[0]] = emit (&d, TS_I_INPUT, f->n_inputs, 0);
  for (int i = f->n_steps - 1; i >= 0; i--) {
    const TsFormulaStep *step = &f->steps[i];

    if (step->instruction == TS_I_INPUT && step->operands[0] == input)
      result = gradients[i];
    for (int k = 0; k < 3 && gradients[i] >= 0; k++) {
      int *sum = &gradients[step->operands[k]];

      d.text = slopes[step->instruction][k];
      if (!d.text)
        continue;
      d.n_names = 0;
      name_step (&d, "a", step->operands[0]);
      name_step (&d, "b", step->operands[1]);
      name_step (&d, "c", step->operands[2]);
      name_step (&d, "y", i);
      name_step (&d, "g", gradients[i]);

      int slope = parse_expression (&d);
      *sum = *sum < 0 ? slope : emit (&d, TS_I_ADD, *sum, slope);
    }
  }
  if (result < 0)
    result = emit_literal (&d, 0);
  return finish (&d, f->n_inputs + 1, &result, 1);
}

const TsFormula *
ts_formula_derive (const TsFormula *formula, int input)
{
  TsFormula **cached = &((TsFormula *) formula)->derivatives[input];

  g_mutex_lock (&lock);
  if (!*cached)
    *cached = derive (formula, input);
  g_mutex_unlock (&lock);
  return *cached;
}
