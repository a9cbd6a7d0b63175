#version 460
/* Runs a formula. Its steps and the kinds of its operands are specialization constants, so the
 * driver unrolls the loops and folds them into straight code. engine/vulkan/map.c packs them. */
#include "common.glsl"
#include "element.glsl"
#include "maths.glsl"
#include "core/instructions.h"

#define DECLARE(number, constant, name, arity) const uint constant = number;
TS_INSTRUCTIONS (DECLARE)

layout (constant_id = 1) const uint N_STEPS = 1;
layout (constant_id = 2) const uint N_INPUTS = 0;
layout (constant_id = 3) const uint N_OUTPUTS = 1;
layout (constant_id = 4) const uint RANK = 1;
layout (constant_id = 5) const uint LANES = 1; /* neighbours on the last axis that a thread takes */
layout (constant_id = 6) const uint ALARM = 0; /* the parameter that holds its address */
layout (constant_id = 7) const bool INDIRECT = false; /* the parameters are in memory */
layout (constant_id = 8) const bool EXACT_DIVISION = false;
layout (constant_id = 9) const uint USED_LOW = 0; /* a bit for each instruction */
layout (constant_id = 10) const uint USED_HIGH = 0;
layout (constant_id = 11) const uint OUTPUTS = 0; /* their steps, a byte each */

#define CONSTANT(name, id) layout (constant_id = id) const uint name = 0;
#define ITEM(name, id) name,
#define FOUR(X, name, id) X (name##a, id) X (name##b, id + 1) X (name##c, id + 2) X (name##d, id + 3)
#define SIXTEEN(X, name, id) FOUR (X, name##a, id) FOUR (X, name##b, id + 4) FOUR (X, name##c, id + 8) FOUR (X, name##d, id + 12)
#define ALL_STEPS(X, name, id)                                                                     \
  SIXTEEN (X, name##a, id) SIXTEEN (X, name##b, id + 16) SIXTEEN (X, name##c, id + 32)             \
  SIXTEEN (X, name##d, id + 48) SIXTEEN (X, name##e, id + 64) SIXTEEN (X, name##f, id + 80)

SIXTEEN (CONSTANT, O, 20) ALL_STEPS (CONSTANT, S, 100) ALL_STEPS (CONSTANT, L, 200)

/* The dtype, the kind from bit 8, whether it is a vec4 at bit 16, and its first parameter from 22. */
uint OPERANDS[] = uint[] (SIXTEEN (ITEM, O, 0) 0);
/* A byte each: the instruction and three earlier steps. */
uint STEPS[] = uint[] (ALL_STEPS (ITEM, S, 0) 0);
uint LITERALS[] = uint[] (ALL_STEPS (ITEM, L, 0) 0);

/* A number is one parameter, or two for int64. The others are an address and then any strides. */
const uint NUMBER = 0, UNIFORM = 1, DENSE = 2, STRIDED = 3;

/* The count, the sizes of all axes but the first, and then the operands. */
layout (push_constant) uniform Parameters { uint words[32]; };

uint
parameter (uint i)
{
  return INDIRECT ? WORD (packUint2x32 (uvec2 (words[0], words[1])), i) : words[i & 31u];
}

Address address (uint i) { return packUint2x32 (uvec2 (parameter (i), parameter (i + 1u))); }

#define IF(instruction) if (((instruction < 32u ? USED_LOW : USED_HIGH) >> (instruction & 31u) & 1u) != 0u && code == instruction)

T
execute (uint code, T a, T b, T c)
{
  bool unordered = is_nan (a) || is_nan (b);
  precise T y = a;

  IF (TS_I_NEG) y = -a;
  IF (TS_I_ABS) y = abs (a);
  IF (TS_I_ADD) y = a + b;
  IF (TS_I_SUB) y = a - b;
  IF (TS_I_MUL) y = a * b;
  IF (TS_I_MAX) y = is_nan (a) || (!unordered && a > b) ? a : b;
  IF (TS_I_MIN) y = is_nan (a) || (!unordered && a < b) ? a : b;
  IF (TS_I_EQ) y = T (!unordered && a == b);
  IF (TS_I_NE) y = T (unordered || a != b);
  IF (TS_I_LT) y = T (!unordered && a < b);
  IF (TS_I_LE) y = T (!unordered && a <= b);
  IF (TS_I_SELECT) y = is_nan (a) || a != T (0) ? b : c;
#ifdef FOR_INT64
  /* Division works on magnitudes, since % has no defined result for negatives. */
  uint64_t dividend = uint64_t (abs (a)), divisor = max (uint64_t (abs (b)), 1ul);

  IF (TS_I_DIV) y = T (dividend / divisor) * (a < 0l ? -1l : 1l) * sign (b);
  IF (TS_I_FMOD) y = T (dividend % divisor) * sign (a);
  IF (TS_I_AND) y = a & b;
  IF (TS_I_OR) y = a | b;
  IF (TS_I_XOR) y = a ^ b;
  IF (TS_I_SHL) y = uint64_t (b) > 63ul ? 0l : a << uint (b);
  IF (TS_I_SHR) y = a >> uint (min (uint64_t (b), 63ul));
  IF (TS_I_POW) {
    y = T (b >= 0l || abs (a) == 1l);
    for (uint64_t bits = uint64_t (b); bits != 0ul; bits >>= 1, a *= a)
      y *= (bits & 1ul) != 0ul ? a : 1l;
  }
#else
  IF (TS_I_DIV) y = divide (a, b, EXACT_DIVISION);
  IF (TS_I_SQRT) y = true_sqrt (a);
  IF (TS_I_EXP) y = true_exp (a);
  IF (TS_I_EXPM1) y = true_expm1 (a);
  IF (TS_I_LOG) y = true_log (a, 0.693147181, 1.0);
  IF (TS_I_LOG2) y = true_log (a, 1.0, 1.44269504);
  IF (TS_I_LOG10) y = true_log (a, 0.301029996, 0.434294482);
  IF (TS_I_LOG1P) y = true_log1p (a);
  IF (TS_I_SIN) y = sine_cosine (a).x;
  IF (TS_I_COS) y = sine_cosine (a).y;
  IF (TS_I_TAN) y = sine_cosine (a).x / sine_cosine (a).y;
  IF (TS_I_ASIN) y = true_atan2 (a, true_sqrt ((1.0 - a) * (1.0 + a)));
  IF (TS_I_ACOS) y = true_atan2 (true_sqrt ((1.0 - a) * (1.0 + a)), a);
  IF (TS_I_SINH) y = hyperbolic (a, -1.0);
  IF (TS_I_COSH) y = hyperbolic (a, 1.0);
  IF (TS_I_TANH) y = true_tanh (a);
  IF (TS_I_ERF) y = true_erf (a);
  IF (TS_I_FLOOR) y = floor (a);
  IF (TS_I_TRUNC) y = trunc (a);
  IF (TS_I_ROUND) y = roundEven (a);
  IF (TS_I_FMOD) y = true_fmod (a, b);
  IF (TS_I_POW) y = true_pow (a, b);
  IF (TS_I_ATAN2) y = true_atan2 (a, b);
#endif
  return y;
}

uint first;
int position[RANK];

/* The offset of the thread's first element, and the stride to its next. */
ivec2
locate (uint operand)
{
  uint kind = operand >> 8 & 0xffu, strides = (operand >> 22) + 2u;
  int offset = 0;

  if (kind != STRIDED)
    return kind == DENSE ? ivec2 (first, 1) : ivec2 (0);
  [[unroll]] for (uint axis = 0u; axis < RANK; axis++)
    offset += position[axis] * int (parameter (strides + axis));
  return ivec2 (offset, parameter (strides + RANK - 1u));
}

T4
read_operand (uint operand)
{
  uint at = operand >> 22;
  ivec2 place = locate (operand);
  T4 values = T4 (0);

  if ((operand >> 8 & 0xffu) == NUMBER)
#ifdef FOR_INT64
    return T4 (int64_t (address (at)));
#else
    return T4 (uintBitsToFloat (parameter (at)));
#endif
  if ((operand >> 16 & 1u) != 0u)
    return T4 (FLOAT4 (address (at), place.x));
  [[unroll]] for (int lane = 0; lane < LANES; lane++)
    values[lane] = load (address (at), place.x + lane * place.y, operand & 0xffu);
  return values;
}

void
write_operand (uint operand, T4 values)
{
  ivec2 place = locate (operand);

  if ((operand >> 16 & 1u) != 0u)
    FLOAT4 (address (operand >> 22), place.x) = vec4 (values);
  else
    [[unroll]] for (int lane = 0; lane < LANES; lane++)
      store (address (operand >> 22), place.x + lane * place.y, operand & 0xffu, values[lane]);
}

void
main ()
{
  T4 values[N_STEPS];

  first = get_thread () * LANES;
  if (first >= parameter (0u))
    return;

  uint rest = first;
  [[unroll]] for (uint i = 1u; i < RANK; i++) {
    position[RANK - i] = int (rest % parameter (RANK - i));
    rest /= parameter (RANK - i);
  }
  position[0] = int (rest);
  [[unroll]] for (uint i = 0u; i < N_STEPS; i++) {
    uint code = STEPS[i] & 0xffu, a = STEPS[i] >> 8 & 0xffu, b = STEPS[i] >> 16 & 0xffu, c = STEPS[i] >> 24;

    if (code == TS_I_INPUT)
      values[i] = read_operand (OPERANDS[a]);
    else if (code == TS_I_LITERAL)
      values[i] = T4 (uintBitsToFloat (LITERALS[i]));
    else if (code == TS_I_INDEX)
      values[i] = T4 (first + uvec4 (0, 1, 2, 3));
    else {
      T4 result = T4 (0);

      [[unroll]] for (int lane = 0; lane < LANES; lane++)
        result[lane] = execute (code, values[a][lane], values[b][lane], values[c][lane]);
      values[i] = result;
    }
  }
  [[unroll]] for (uint i = 0u; i < N_OUTPUTS; i++)
    write_operand (OPERANDS[N_INPUTS + i], values[OUTPUTS >> 8u * i & 0xffu]);
  [[unroll]] for (int lane = 0; lane < LANES; lane++)
    if (ALARM != 0u && !is_finite (values[OUTPUTS & 0xffu][lane]))
      WORD (address (ALARM), 0) = 1u;
}
