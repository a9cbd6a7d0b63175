#include "cpu/chain-link.h"

#include "core/tensor-private.h"

#include <string.h>

/* Smaller tensors stay in the cache from one command to the next anyway. */
#define LEAST_ELEMENTS 65536

/* A chain cannot be interrupted, so longer commands run alone. In multiplications. */
#define MOST_WORK 2e10

/* Parts of a map are whole vectors, so no element moves between a loop's body and its tail. */
#define VECTOR 16

typedef enum { WHOLE = 0, CUT = 1, WRITTEN = 2 } Role;

static void
add_use (TsChainLink *link, TsStorage *storage, TsDType dtype, int64_t offset, int64_t count,
         Role role)
{
  int64_t size = (int64_t) ts_dtype_get_size (dtype);

  link->uses[link->n_uses++] =
      (TsUse){ storage, offset * size, count * size, role & CUT, role & WRITTEN };
}

static void
add_tensor (TsChainLink *link, TsTensor **field, Role role)
{
  if (!*field)
    return;

  TsTensor *x = &link->tensors[link->n_uses];
  *x = **field;
  *field = x;
  add_use (link, x->storage, x->dtype, x->offset, ts_tensor_get_numel (x), role);
}

/* Takes `n` places of the first axis. A whole command is large, and mostly unused. */
static void
copy_map (TsMapCommand *to, const TsMapCommand *c, int64_t first, int64_t n)
{
  to->formula = c->formula;
  to->compute = c->compute;
  to->rank = c->rank;
  to->count = c->count / c->shape[0] * n;
  to->alarm = NULL;
  memcpy (to->shape, c->shape, c->rank * sizeof (int64_t));
  to->shape[0] = n;
  for (int i = 0; i < c->formula->n_inputs + c->formula->n_outputs; i++) {
    const TsOperand *operand = &c->operands[i];

    to->operands[i].storage = operand->storage;
    to->operands[i].dtype = operand->dtype;
    to->operands[i].offset = operand->offset + first * operand->strides[0];
    to->operands[i].number = operand->number;
    memcpy (to->operands[i].strides, operand->strides, c->rank * sizeof (int64_t));
  }
}

static bool
init_map (TsChainLink *link, const TsMapCommand *c)
{
  const TsFormula *f = c->formula;

  if (c->count < LEAST_ELEMENTS || c->alarm
      || (c->rank == 1 ? c->count : c->count / c->shape[0]) % VECTOR != 0)
    return false;
  for (int i = 0; i < f->n_steps; i++)
    if (f->steps[i].instruction == TS_I_INDEX)
      return false;
  for (int i = 0; i < f->n_inputs + f->n_outputs; i++) {
    const TsOperand *operand = &c->operands[i];
    bool in_order = true;
    int64_t stride = 1;

    for (int axis = c->rank - 1; axis >= 0; stride *= c->shape[axis--])
      in_order &= operand->strides[axis] == stride;
    if (i >= f->n_inputs && !in_order)
      return false;
    if (operand->storage)
      add_use (link, operand->storage, operand->dtype, operand->offset, c->count,
               (in_order ? CUT : WHOLE) | (i >= f->n_inputs ? WRITTEN : 0));
  }
  link->n_items = c->rank == 1 ? c->count / VECTOR : c->shape[0];
  copy_map (&link->map, c, 0, c->shape[0]);
  return true;
}

static bool
is_brief (const TsTensor *out, int64_t work_for_each)
{
  return (double) ts_tensor_get_numel (out) * (double) work_for_each <= MOST_WORK;
}

static bool
init_product (TsChainLink *link, TsProductCommand *c)
{
  link->n_items = c->out->shape[2];
  if (c->out->shape[0] * c->out->shape[1] > 1 || ts_tensor_get_numel (c->out) < LEAST_ELEMENTS
      || !ts_tensor_is_contiguous (c->out) || !is_brief (c->out, c->a->shape[3]))
    return false;
  add_tensor (link, &c->a, WHOLE);
  add_tensor (link, &c->b, WHOLE);
  add_tensor (link, &c->bias, WHOLE);
  add_tensor (link, &c->out, CUT | WRITTEN);
  return true;
}

static bool
init_convolve (TsChainLink *link, TsConvolutionCommand *c)
{
  bool forward = c->direction == TS_FORWARD;

  link->n_items = c->window.batch;
  if (c->direction == TS_WEIGHT_GRADIENT
      || ts_tensor_get_numel (forward ? c->y : c->x) < LEAST_ELEMENTS
      || !is_brief (c->y, ts_tensor_get_numel (c->weight) / c->window.out_channels))
    return false;
  add_tensor (link, forward ? &c->x : &c->y, WHOLE);
  add_tensor (link, &c->weight, WHOLE);
  add_tensor (link, &c->bias, WHOLE);
  add_tensor (link, forward ? &c->y : &c->x, CUT | WRITTEN);
  return true;
}

static bool
init_pool (TsChainLink *link, TsPoolCommand *c)
{
  bool forward = c->direction == TS_FORWARD;

  link->n_items = c->window.batch;
  add_tensor (link, &c->x, forward ? CUT : CUT | WRITTEN);
  add_tensor (link, &c->y, forward ? CUT | WRITTEN : CUT);
  add_tensor (link, &c->where, forward ? CUT | WRITTEN : CUT);
  return ts_tensor_get_numel (c->x) >= LEAST_ELEMENTS
         && is_brief (c->y, 16 * ts_volume (c->window.kernel));
}

static bool
init_rows (TsChainLink *link, TsRowsCommand *c)
{
  link->n_items = c->rows;
  if (c->rows * c->length < LEAST_ELEMENTS || c->causal || c->kernel >= TS_ROWS_CROSS_ENTROPY)
    return false;
  add_tensor (link, &c->x, CUT);
  add_tensor (link, &c->a, c->kernel >= TS_ROWS_NORM ? WHOLE : CUT);
  add_tensor (link, &c->b, c->kernel == TS_ROWS_NORM ? WHOLE : CUT);
  add_tensor (link, &c->c, CUT);
  add_tensor (link, &c->out, CUT | WRITTEN);
  add_tensor (link, &c->extra, CUT | WRITTEN);
  return true;
}

/* The sums of long columns, which are the gradients of biases and of a norm's weight. */
static bool
init_reduce (TsChainLink *link, TsAxisCommand *c)
{
  link->n_items = c->length;
  if (c->reduction != TS_REDUCE_SUM || c->compute != TS_FLOAT32 || c->outer > 1 || c->inner == 1
      || c->length <= TS_CPU_COLUMN_PIECE || c->length * c->inner < LEAST_ELEMENTS)
    return false;
  add_tensor (link, &c->x, CUT);
  add_tensor (link, &c->out, WHOLE | WRITTEN);
  return true;
}

bool
ts_chain_link_init (TsChainLink *link, TsChainLinkKind kind, const TsKernels *kernels,
                    const void *command)
{
  link->kind = kind;
  link->kernels = kernels;
  link->n_uses = 0;
  link->pieces = (TsCpuBuffer){ 0 };
  switch (kind) {
  case TS_CHAIN_LINK_PRODUCT:
    return init_product (link, memcpy (&link->product, command, sizeof link->product));
  case TS_CHAIN_LINK_CONVOLVE:
    return init_convolve (link, memcpy (&link->convolve, command, sizeof link->convolve));
  case TS_CHAIN_LINK_POOL:
    return init_pool (link, memcpy (&link->pool, command, sizeof link->pool));
  case TS_CHAIN_LINK_ROWS:
    return init_rows (link, memcpy (&link->rows, command, sizeof link->rows));
  case TS_CHAIN_LINK_REDUCE:
    return init_reduce (link, memcpy (&link->reduce, command, sizeof link->reduce));
  default:
    return init_map (link, command);
  }
}

bool
ts_chain_link_run (const TsChainLink *link, GError **error)
{
  switch (link->kind) {
  case TS_CHAIN_LINK_PRODUCT:
    return link->kernels->product (&link->product, error);
  case TS_CHAIN_LINK_CONVOLVE:
    return link->kernels->convolve (&link->convolve, error);
  case TS_CHAIN_LINK_POOL:
    return link->kernels->pool (&link->pool, error);
  case TS_CHAIN_LINK_ROWS:
    return link->kernels->rows (&link->rows, error);
  case TS_CHAIN_LINK_REDUCE:
    return link->kernels->reduce (&link->reduce, error);
  default:
    return link->kernels->map (&link->map, error);
  }
}

/* x from an item on, kept in its place among `parts`. */
static TsTensor *
skip_items (const TsChainLink *link, TsTensor *x, int64_t first, TsTensor *parts)
{
  if (!x || !link->uses[x - link->tensors].is_cut)
    return x;

  TsTensor *part = &parts[x - link->tensors];
  *part = *x;
  part->offset += ts_tensor_get_numel (x) / link->n_items * first;
  return part;
}

/* For each piece of a sum: how many of its rows are ready, and then its totals. */
typedef struct {
  int n_ready;
  float totals[];
} Piece;

static size_t
get_piece_size (const TsAxisCommand *c)
{
  return ts_ceil_div ((c->inner + 1) * (int64_t) sizeof (float), 64) * 64;
}

static Piece *
find_piece (const TsChainLink *link, int64_t row)
{
  return (Piece *) ((char *) link->pieces.data
                    + row / TS_CPU_COLUMN_PIECE * get_piece_size (&link->reduce));
}

bool
ts_chain_link_begin_parts (TsChainLink *link, GError **error)
{
  if (link->kind != TS_CHAIN_LINK_REDUCE)
    return true;
  if (!ts_cpu_buffer_allocate (&link->pieces,
                               (double) ts_ceil_div (link->n_items, TS_CPU_COLUMN_PIECE),
                               get_piece_size (&link->reduce), error))
    return false;
  for (int64_t row = 0; row < link->n_items; row += TS_CPU_COLUMN_PIECE)
    find_piece (link, row)->n_ready = 0;
  return true;
}

/* A piece is summed by whoever brings its last rows. */
static void
sum_pieces (const TsChainLink *link, int64_t first, int64_t end)
{
  for (int64_t row = first - first % TS_CPU_COLUMN_PIECE; row < end; row += TS_CPU_COLUMN_PIECE) {
    Piece *piece = find_piece (link, row);
    TsAxisCommand c = link->reduce;
    TsTensor parts[TS_CHAIN_LINK_TENSORS];

    c.length = MIN (TS_CPU_COLUMN_PIECE, link->n_items - row);
    if (__atomic_add_fetch (&piece->n_ready, MIN (end, row + c.length) - MAX (first, row),
                            __ATOMIC_ACQ_REL)
        < c.length)
      continue;
    c.x = skip_items (link, c.x, row, parts);
    c.out = &(TsTensor){ .storage = &(TsStorage){ .data = piece->totals } };
    link->kernels->reduce (&c, NULL);
  }
}

void
ts_chain_link_run_part (const TsChainLink *link, int64_t first, int64_t n)
{
  TsTensor parts[TS_CHAIN_LINK_TENSORS];

  if (link->kind == TS_CHAIN_LINK_MAP) {
    int64_t unit = link->map.shape[0] / link->n_items;
    TsMapCommand c;

    copy_map (&c, &link->map, first * unit, n * unit);
    link->kernels->map (&c, NULL);
  } else if (link->kind == TS_CHAIN_LINK_POOL) {
    TsPoolCommand c = link->pool;

    c.window.batch = n;
    c.x = skip_items (link, c.x, first, parts);
    c.y = skip_items (link, c.y, first, parts);
    c.where = skip_items (link, c.where, first, parts);
    link->kernels->pool (&c, NULL);
  } else if (link->kind == TS_CHAIN_LINK_ROWS) {
    TsRowsCommand c = link->rows;
    TsTensor **fields[] = { &c.x, &c.a, &c.b, &c.c, &c.out, &c.extra };

    c.rows = n;
    for (size_t i = 0; i < G_N_ELEMENTS (fields); i++)
      *fields[i] = skip_items (link, *fields[i], first, parts);
    link->kernels->rows (&c, NULL);
  } else {
    sum_pieces (link, first, first + n);
  }
}

void
ts_chain_link_end_parts (TsChainLink *link)
{
  const TsAxisCommand *c = &link->reduce;

  for (int64_t i = 0; link->kind == TS_CHAIN_LINK_REDUCE && i < c->inner; i++) {
    double total = find_piece (link, 0)->totals[i];

    for (int64_t row = TS_CPU_COLUMN_PIECE; row < c->length; row += TS_CPU_COLUMN_PIECE)
      total += find_piece (link, row)->totals[i];
    ((float *) c->out->storage->data)[i] = (float) total;
  }
}
