/* The maps that need no interpreting in blocks: a compiled loop over plain runs of memory, and a
 * copy that transposes. */
#include "cpu/kernels/vector.h"

#define RUN 2048      /* stays in the first-level cache for the alarm's test */
#define SHORT_RUN 256 /* of rows that are taken together */

/* Each operand is a run of memory, a number, or one row that stands for all. */
typedef struct {
  const TsMapCommand *c;
  const CompiledFormula *compiled;
  int64_t run, per_task;
  T *starts[TS_FORMULA_MAX_INPUTS + TS_FORMULA_MAX_OUTPUTS];
  bool moves[TS_FORMULA_MAX_INPUTS + TS_FORMULA_MAX_OUTPUTS];
} Job;

static void
run_compiled (void *data, int64_t task)
{
  const Job *job = data;
  const TsMapCommand *c = job->c;
  int n_inputs = c->formula->n_inputs;
  int64_t end = MIN (c->count, (task + 1) * job->per_task);
  T *runs[TS_FORMULA_MAX_INPUTS + TS_FORMULA_MAX_OUTPUTS];

  for (int64_t at = task * job->per_task; at < end; at += job->run) {
    for (int i = 0; i < n_inputs + c->formula->n_outputs; i++)
      runs[i] = job->starts[i] + (job->moves[i] ? at : 0);
    job->compiled->run (runs + n_inputs, (const T *const *) runs, MIN (job->run, end - at));
    raise_alarm_unless_finite (c, runs[n_inputs], MIN (job->run, end - at));
  }
}

static bool
are_plain_runs (const TsMapCommand *c, const CompiledFormula *compiled)
{
  const TsFormula *f = c->formula;

  for (int i = 0; i < f->n_inputs + f->n_outputs && c->rank <= 2; i++) {
    const TsOperand *operand = &c->operands[i];
    bool is_run = i >= f->n_inputs || (f->used_inputs & ~compiled->numbers & 1U << i);

    if (is_run
        && (!operand->storage || operand->dtype != T_DTYPE || operand->strides[c->rank - 1] != 1
            || (c->rank == 2 && operand->strides[0] != 0 && operand->strides[0] != c->shape[1])))
      return false;
  }
  return c->rank <= 2;
}

static void
map_compiled (const TsMapCommand *c, const CompiledFormula *compiled)
{
  int64_t width = c->shape[c->rank - 1], times = MAX (1, SHORT_RUN / width);
  Job job = { c, compiled, c->rank == 1 ? RUN : times * width };
  T repeated[TS_FORMULA_MAX_INPUTS][SHORT_RUN] ALIGNED;

  for (int i = 0; i < c->formula->n_inputs + c->formula->n_outputs; i++) {
    const TsOperand *operand = &c->operands[i];

    job.moves[i] = operand->storage && (c->rank == 1 || operand->strides[0] != 0);
    job.starts[i] =
        operand->storage ? (T *) operand->storage->data + operand->offset : (T *) &operand->number;
    if (operand->storage && !job.moves[i] && times > 1) {
      for (int64_t k = 0; k < times; k++)
        __builtin_memcpy (repeated[i] + k * width, job.starts[i], width * sizeof (T));
      job.starts[i] = repeated[i];
    }
  }
  job.per_task = ts_ceil_div (4 * RUN, job.run) * job.run;
  ts_cpu_run (ts_ceil_div (c->count, job.per_task), c->count * (1 + c->formula->n_steps / 8),
              run_compiled, &job);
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
  bool has_whole_blocks = MIN (c->shape[last - 1], c->shape[last]) >= LANES;

  for (int64_t j = 0; j < c->shape[last]; j += LANES) {
    int64_t width = MIN (LANES, c->shape[last] - j);
    Vector block[LANES];

    /* Parts of vectors are slow without masks, so a block at the edge is moved back inside. */
    if (has_whole_blocks) {
      int64_t column = j + width - LANES, above = LANES - height;

      load_columns (block, from + column * in_stride - above, LANES, LANES, in_stride);
      UNROLL for (int i = 0; i < LANES; i++) if (i >= above)
          store_part (to + (i - above) * out_stride + column, block[i], LANES);
      continue;
    }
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
         && MIN (c->shape[last - 1], c->shape[last]) >= LANES / 2
         && MAX (c->shape[last - 1], c->shape[last]) >= LANES;
}

bool
KERNEL (map_directly) (const TsMapCommand *c, const CompiledFormula *compiled)
{
  if (compiled && are_plain_runs (c, compiled)) {
    map_compiled (c, compiled);
    return true;
  }
  if (!is_transposing_copy (c))
    return false;
  ts_cpu_run ((c->rank == 3 ? c->shape[0] : 1) * ts_ceil_div (c->shape[c->rank - 2], LANES),
              c->count, transpose_band, (void *) c);
  return true;
}
