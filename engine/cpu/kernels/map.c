/* Runs a formula a block at a time. Each step is one vector loop over the block, whose values stay
 * in the first-level cache. */
#include "cpu/kernels/vector.h"

#include <string.h>

#define BLOCK 512
#define BLOCKS_PER_TASK 32
#define LONG_ROW 128 /* blocks do not cross the ends of rows this long */

typedef struct {
  const TsMapCommand *c;
  int64_t span; /* a block lies within one span: a row, or everything */
  int64_t blocks_per_span, n_blocks;
  const CompiledFormula *compiled;
} Job;

static inline bool
is_uniform (const TsMapCommand *c, const TsOperand *operand)
{
  for (int i = 0; i < c->rank && operand->storage; i++)
    if (operand->strides[i] != 0)
      return false;
  return true;
}

/* The block's elements in place, if they are adjacent and of the compute type. */
static inline T *
find_in_place (const TsMapCommand *c, const TsOperand *operand, const int64_t *position, int64_t n)
{
  int64_t offset = operand->offset, expected = 1;
  int last = c->rank - 1;
  bool one_row = position[last] + n <= c->shape[last];

  if (operand->dtype != T_DTYPE)
    return NULL;
  for (int i = last; i >= 0; i--) {
    if (operand->strides[i] != expected && (i == last || !one_row))
      return NULL;
    offset += position[i] * operand->strides[i];
    expected *= c->shape[i];
  }
  return (T *) operand->storage->data + offset;
}

INLINE void
load_run (T *to, const char *from, TsDType dtype, int64_t stride, int64_t n)
{
  if (dtype == T_DTYPE && stride == 1)
    EACH (i, n)
      to[i] = ((const T *) from)[i];
  else if (dtype == T_DTYPE && stride == 0)
    EACH (i, n)
      to[i] = *(const T *) from;
  else if (dtype == T_DTYPE)
    for (int64_t i = 0; i < n; i++)
      to[i] = ((const T *) from)[i * stride];
  else if (dtype == TS_UINT8 && stride == 1)
    EACH (i, n)
      to[i] = ((const uint8_t *) from)[i];
  else
    ts_dtype_convert (to, T_DTYPE, 1, from, dtype, stride, n);
}

INLINE void
store_run (char *to, const T *from, TsDType dtype, int64_t stride, int64_t n)
{
  if (dtype == T_DTYPE && stride == 1)
    EACH (i, n)
      ((T *) to)[i] = from[i];
  else
    ts_dtype_convert (to, dtype, stride, from, T_DTYPE, 1, n);
}

/* Loads or stores a block, one run of the last axis at a time. */
static void
exchange (const TsMapCommand *c, const TsOperand *operand, const int64_t *start, T *block,
          int64_t n, bool store)
{
  int64_t position[TS_MAX_RANK], offset = operand->offset;
  int64_t size = (int64_t) ts_dtype_get_size (operand->dtype);
  int last = c->rank - 1;

  for (int i = 0; i <= last; i++) {
    position[i] = start[i];
    offset += start[i] * operand->strides[i];
  }
  for (int64_t done = 0, run; done < n; done += run) {
    char *data = (char *) operand->storage->data + offset * size;

    run = MIN (n - done, c->shape[last] - position[last]);
    if (store)
      store_run (data, block + done, operand->dtype, operand->strides[last], run);
    else
      load_run (block + done, data, operand->dtype, operand->strides[last], run);
    offset -= position[last] * operand->strides[last];
    position[last] = 0;
    for (int i = last - 1; i >= 0; i--) {
      offset += operand->strides[i];
      if (++position[i] < c->shape[i])
        break;
      offset -= position[i] * operand->strides[i];
      position[i] = 0;
    }
  }
}

static void
run_block (const Job *job, T (*slots)[BLOCK], const T **values, const bool *constant, int64_t start,
           int64_t n)
{
  const TsMapCommand *c = job->c;
  const TsFormula *f = c->formula;
  const TsOperand *outputs = c->operands + f->n_inputs;
  const T *inputs[TS_FORMULA_MAX_INPUTS];
  T *places[TS_FORMULA_MAX_OUTPUTS] = { NULL }, *results[TS_FORMULA_MAX_OUTPUTS] = { NULL };
  int64_t position[TS_MAX_RANK], rest = start;

  for (int i = c->rank - 1; i > 0; i--) {
    position[i] = rest % c->shape[i];
    rest /= c->shape[i];
  }
  position[0] = rest;
  for (int i = 0; i < f->n_outputs; i++)
    places[i] = find_in_place (c, &outputs[i], position, n);
  for (int i = 0; i < f->n_steps; i++) {
    const TsFormulaStep *step = &f->steps[i];
    const uint8_t *o = step->operands;
    T *out = slots[step->slot];

    if (step->instruction == TS_I_INPUT) {
      T *data = constant[i] ? NULL : find_in_place (c, &c->operands[o[0]], position, n);

      if (!data && !constant[i])
        exchange (c, &c->operands[o[0]], position, out, n, false);
      inputs[o[0]] = out = data ? data : out;
    } else if (step->instruction == TS_I_INDEX) {
      EACH (k, n)
        out[k] = (T) (start + k);
    } else if (!constant[i] && !job->compiled) {
      /* Nothing reads an input after the last step, so that may write straight to its output. */
      out = i == f->n_steps - 1 && i == f->outputs[0] && places[0] ? places[0] : out;
      KERNEL (execute) (step->instruction, out, values[o[0]], values[o[1]], values[o[2]], n);
    }
    values[i] = out;
  }
  for (int i = 0; i < f->n_outputs; i++)
    results[i] = job->compiled && places[i] ? places[i] : (T *) values[f->outputs[i]];
  if (job->compiled)
    job->compiled->run (results, inputs, n);
  for (int i = 0; i < f->n_outputs; i++) {
    if (i == 0)
      raise_alarm_unless_finite (c, results[0], n);
    if (!places[i])
      exchange (c, &outputs[i], position, results[i], n, true);
    else if (places[i] != results[i])
      memmove (places[i], results[i], n * sizeof (T));
  }
}

static void
run_blocks (void *data, TsCpuWorker *worker)
{
  const Job *job = data;
  const TsMapCommand *c = job->c;
  const TsFormula *f = c->formula;
  T slots[f->n_slots][BLOCK] ALIGNED;
  const T *values[TS_FORMULA_MAX_STEPS];
  bool constant[TS_FORMULA_MAX_STEPS];

  for (int i = 0; i < f->n_steps; i++) {
    const TsFormulaStep *step = &f->steps[i];
    const TsOperand *input =
        step->instruction == TS_I_INPUT ? &c->operands[step->operands[0]] : NULL;
    T value, *slot = slots[step->slot];

    values[i] = slot;
    constant[i] = step->instruction == TS_I_LITERAL || (input && is_uniform (c, input));
    if (!constant[i] || (job->compiled && !input))
      continue;
    if (!input)
      ts_dtype_convert (&value, T_DTYPE, 1, &step->literal, TS_FLOAT64, 1, 1);
    else if (!input->storage)
      memcpy (&value, &input->number, sizeof value);
    else
      ts_dtype_convert (&value, T_DTYPE, 1,
                        (char *) input->storage->data
                            + input->offset * ts_dtype_get_size (input->dtype),
                        input->dtype, 1, 1);
    EACH (k, job->compiled && input && !input->storage ? 1 : MIN (BLOCK, job->span))
      slot[k] = value;
  }

  for (int64_t task; ts_cpu_take_task (worker, &task);) {
    int64_t first = task * BLOCKS_PER_TASK, n = MIN (BLOCKS_PER_TASK, job->n_blocks - first);
    int64_t span = first / job->blocks_per_span, within = first % job->blocks_per_span * BLOCK;

    for (; n > 0; n--) {
      run_block (job, slots, values, constant, span * job->span + within,
                 MIN (BLOCK, job->span - within));
      within = within + BLOCK < job->span ? within + BLOCK : 0;
      span += within == 0;
    }
  }
}

bool
KERNEL (map) (const TsMapCommand *c, GError **error)
{
  int64_t row = c->shape[c->rank - 1];
  Job job = { c, row >= LONG_ROW ? row : c->count };

  job.compiled = KERNEL (find_compiled) (c);
  if (KERNEL (map_directly) (c, job.compiled))
    return true;
  job.blocks_per_span = ts_ceil_div (job.span, BLOCK);
  job.n_blocks = c->count / job.span * job.blocks_per_span;
  ts_cpu_share (ts_ceil_div (job.n_blocks, BLOCKS_PER_TASK),
                c->count * (1 + c->formula->n_steps / 8), run_blocks, &job);
  return true;
}
