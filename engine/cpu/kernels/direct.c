/* The maps that need no interpreting in blocks: a compiled loop over plain runs of memory, and a
 * copy that transposes. */
#include "cpu/kernels/vector.h"

#define RUN 2048 /* stays in the first-level cache for the alarm's test */

typedef struct {
  const TsMapCommand *c;
  const CompiledFormula *compiled;
} Job;

static void
run_compiled (void *data, int64_t task)
{
  const Job *job = data;
  const TsMapCommand *c = job->c;
  int n_inputs = c->formula->n_inputs;
  int64_t n = MIN (RUN, c->count - task * RUN);
  T *runs[TS_FORMULA_MAX_INPUTS + TS_FORMULA_MAX_OUTPUTS] = { NULL };

  for (int i = 0; i < n_inputs + c->formula->n_outputs; i++) {
    const TsOperand *operand = &c->operands[i];

    runs[i] = operand->storage ? (T *) operand->storage->data + operand->offset + task * RUN
                               : (T *) &operand->number;
  }
  job->compiled->run (runs + n_inputs, (const T *const *) runs, n);
  raise_alarm_unless_finite (c, runs[n_inputs], n);
}

static bool
are_plain_runs (const TsMapCommand *c, const CompiledFormula *compiled)
{
  const TsFormula *f = c->formula;

  for (int i = 0; i < f->n_inputs + f->n_outputs; i++) {
    const TsOperand *operand = &c->operands[i];
    bool is_run = i >= f->n_inputs || (i < compiled->first_number && f->used_inputs & 1U << i);

    if (is_run && (!operand->storage || operand->dtype != T_DTYPE || operand->strides[0] != 1))
      return false;
  }
  return c->rank == 1;
}

/* Up to LANES rows of the output, which are columns of the input. */
static void
transpose_band (void *data, int64_t task)
{
  const TsMapCommand *c = data;
  const TsOperand *in = &c->operands[0], *out = &c->operands[1];
  int last = c->rank - 1;
  int64_t n_bands = ts_ceil_div (c->shape[last - 1], LANES), row = task % n_bands * LANES;
  int64_t height = MIN (LANES, c->shape[last - 1] - row), matrix = task / n_bands;
  int64_t in_stride = in->strides[last], out_stride = out->strides[last - 1];
  const T *from = (const T *) in->storage->data + in->offset + matrix * in->strides[0] + row;
  T *to = (T *) out->storage->data + out->offset + matrix * out->strides[0] + row * out_stride;

  for (int64_t j = 0; j < c->shape[last]; j += LANES) {
    int64_t width = MIN (LANES, c->shape[last] - j);
    Vector block[LANES];

    load_columns (block, from + j * in_stride, width, height, in_stride);
    UNROLL for (int i = 0; i < LANES; i++) if (i < height)
        store_part (to + i * out_stride + j, block[i], width);
  }
}

static bool
is_transposing_copy (const TsMapCommand *c)
{
  const TsFormula *f = c->formula;
  const TsOperand *in = &c->operands[0], *out = &c->operands[1];
  int last = c->rank - 1;

  return f->n_steps == 1 && f->n_inputs == 1 && f->n_outputs == 1 && in->storage && !c->alarm
         && (c->rank == 2 || c->rank == 3) && in->dtype == T_DTYPE && out->dtype == T_DTYPE
         && in->strides[last - 1] == 1 && out->strides[last] == 1
         && MIN (c->shape[last - 1], c->shape[last]) >= LANES;
}

bool
KERNEL (map_directly) (const TsMapCommand *c, const CompiledFormula *compiled)
{
  if (compiled && are_plain_runs (c, compiled)) {
    ts_cpu_run (ts_ceil_div (c->count, RUN), c->count * (1 + c->formula->n_steps / 8), run_compiled,
                &(Job){ c, compiled });
    return true;
  }
  if (!is_transposing_copy (c))
    return false;
  ts_cpu_run ((c->rank == 3 ? c->shape[0] : 1) * ts_ceil_div (c->shape[c->rank - 2], LANES),
              c->count, transpose_band, (void *) c);
  return true;
}
