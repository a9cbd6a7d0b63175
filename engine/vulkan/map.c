/* Packs a formula and its operands for shaders/map.comp, which describes the layout. */
#include "vulkan/gpu.h"

#include <string.h>

#define MAX_OPERANDS (TS_FORMULA_MAX_INPUTS + TS_FORMULA_MAX_OUTPUTS)
#define PUSHED_WORDS 32

enum {
  LANES = 5,
  ALARM,
  INDIRECT,
  EXACT_DIVISION,
  USED,
  OUTPUTS = 11,
  OPERANDS = 20,
  STEPS = 100,
  LITERALS = 200
};
enum { NUMBER, UNIFORM, DENSE, STRIDED };

G_STATIC_ASSERT (TS_INT32 == 6 && TS_INT64 == 8 && TS_FLOAT32 == 16);

typedef struct {
  int n;
  uint32_t words[TS_MAX_RANK + MAX_OPERANDS * (TS_MAX_RANK + 2) + 2];
} Parameters;

static void
push (Parameters *p, const void *value, size_t size)
{
  memcpy (p->words + p->n, value, size);
  p->n += (int) (size / sizeof (uint32_t));
}

static bool
pack_operand (TsLaunch *launch, Parameters *p, const TsMapCommand *c, int index, GError **error)
{
  const TsOperand *o = &c->operands[index];
  uint32_t *description = &launch->constants[OPERANDS + index];

  *description = (uint32_t) p->n << 22;
  if (!o->storage) {
    push (p, &o->number, ts_dtype_get_size (c->compute));
    return true;
  }

  TsTensor view = { o->dtype, c->rank, o->offset, .storage = o->storage };
  bool uniform = true, dense = true, aligned = o->strides[c->rank - 1] == 1 && o->offset % 4 == 0;
  int64_t expected = 1;

  for (int i = c->rank - 1; i >= 0; expected *= c->shape[i--]) {
    view.shape[i] = c->shape[i];
    view.strides[i] = o->strides[i];
    uniform &= o->strides[i] == 0;
    dense &= o->strides[i] == expected;
    aligned &= i == c->rank - 1 || o->strides[i] % 4 == 0;
  }

  uint64_t address =
      (index < c->formula->n_inputs ? ts_launch_reads : ts_launch_writes) (launch, &view);
  bool vector = aligned && launch->constants[LANES] == 4 && o->dtype == TS_FLOAT32;

  *description |= (uint32_t) vector << 16
                  | (uniform ? UNIFORM
                     : dense ? DENSE
                             : STRIDED)
                        << 8
                  | o->dtype;
  push (p, &address, sizeof address);
  for (int i = 0; i < c->rank && !uniform && !dense; i++)
    p->words[p->n++] = (uint32_t) o->strides[i];
  return ts_gpu_check_count ((int64_t) (o->storage->size / ts_dtype_get_size (o->dtype)), error);
}

static void
pack_formula (TsLaunch *launch, const TsFormula *f)
{
  for (int i = 0; i < f->n_steps; i++) {
    const TsFormulaStep *step = &f->steps[i];
    float literal = (float) step->literal;

    launch->constants[STEPS + i] = step->instruction | step->operands[0] << 8
                                   | step->operands[1] << 16 | step->operands[2] << 24;
    launch->constants[USED + step->instruction / 32] |= 1U << step->instruction % 32;
    memcpy (&launch->constants[LITERALS + i], &literal, sizeof literal);
  }
  for (int i = 0; i < f->n_outputs; i++)
    launch->constants[OUTPUTS] |= f->outputs[i] << 8 * i;
  launch->n_constants = LITERALS + f->n_steps;
}

bool
ts_gpu_map (TsGpu *gpu, const TsMapCommand *c, GError **error)
{
  const TsFormula *f = c->formula;
  int64_t lanes =
      c->shape[c->rank - 1] % 4 == 0 && c->count >= 4096 && ts_gpu_is_tuned (gpu) ? 4 : 1;
  TsLaunch launch = { TS_SHADER_MAP, c->compute,
                      TS_CONSTANTS (TS_GPU_THREADS, f->n_steps, f->n_inputs, f->n_outputs, c->rank,
                                    lanes),
                      .groups = ts_ceil_div (c->count, TS_GPU_THREADS * lanes),
                      .work = (TS_GPU_ELEMENT_WORK + 2 * f->n_steps) * (double) c->count };
  Parameters p;
  uint64_t address;

  if (!ts_gpu_check_count (c->count, error))
    return false;
  p.n = c->rank;
  for (int i = 0; i < c->rank; i++)
    p.words[i] = i == 0 ? c->count : c->shape[i];
  pack_formula (&launch, f);
  for (int i = 0; i < f->n_inputs + f->n_outputs; i++)
    if ((i >= f->n_inputs || f->used_inputs >> i & 1) && !pack_operand (&launch, &p, c, i, error))
      return false;
  if (c->alarm) {
    address = ts_launch_writes (&launch, c->alarm);
    launch.constants[ALARM] = p.n;
    push (&p, &address, sizeof address);
  }
  launch.constants[EXACT_DIVISION] = !ts_gpu_is_tuned (gpu);
  if (p.n > PUSHED_WORDS) {
    if (!ts_gpu_stage (gpu, p.words, p.n * sizeof (uint32_t), &address, error))
      return false;
    address += gpu->upload.address;
    memcpy (p.words, &address, sizeof address);
    launch.constants[INDIRECT] = true;
  }
  launch.parameters = p.words;
  launch.parameters_size = PUSHED_WORDS * sizeof (uint32_t);
  return ts_gpu_launch (gpu, &launch, error);
}
