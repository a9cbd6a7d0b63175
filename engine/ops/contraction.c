/* Sums of products: einsum, tensordot, and products that are added to something. */
#include "ops/define.h"

#include <string.h>

#define FAMILY "Linear algebra"

/* A letter is its own label. The axes of "..." are 0, 1, 2... from the last. */
#define N_LABELS 128
#define MAX_OPERANDS 64

typedef struct {
  TsTensor *x;
  int n;
  int labels[TS_MAX_RANK];
} Term;

static int
find_label (const Term *term, int label)
{
  for (int i = 0; i < term->n; i++)
    if (term->labels[i] == label)
      return i;
  return -1;
}

static bool
add_label (TsScope *s, Term *term, int label)
{
  if (!ts_need_room (s, term->n + 1))
    return false;
  term->labels[term->n++] = label;
  return true;
}

/* The term's tensor with its axes in the order of `order`'s labels, which are the same. */
static TsTensor *
arrange (TsScope *s, const Term *term, const Term *order)
{
  TsShape axes = { order->n };

  for (int i = 0; i < order->n; i++)
    axes.v[i] = find_label (term, order->labels[i]);
  return ts_permute (s, term->x, TS_AS_INTS (axes));
}

static void
drop_label (Term *term, int at)
{
  memmove (term->labels + at, term->labels + at + 1, (size_t) (--term->n - at) * sizeof (int));
}

/* Takes the diagonals of repeated labels, and sums over those that nothing else uses. */
static void
simplify (TsScope *s, Term *term, const int *uses)
{
  for (int i = 1; i < term->n; i++) {
    int label = term->labels[i], first = find_label (term, label);

    if (first < i) {
      term->x = ts_diagonal (s, term->x, 0, first, i);
      drop_label (term, i);
      drop_label (term, first);
      term->labels[term->n++] = label;
      i = 0;
    }
  }
  for (int i = term->n - 1; i >= 0; i--)
    if (uses[term->labels[i]] == 1) {
      term->x = ts_sum (s, term->x, TS_INTS (i), false);
      drop_label (term, i);
    }
}

/* One batched product. `uses` counts the terms that have each label, and the result. */
static Term
contract (TsScope *s, const Term *a, const Term *b, int *uses, const int64_t *sizes)
{
  enum { BATCH, ROWS, INNER, COLUMNS, N_ROLES };
  int64_t counts[N_ROLES] = { 1, 1, 1, 1 };
  Term left = { 0 }, right = { 0 }, out = { 0 };
  TsShape shape = { 0 };

  for (int role = BATCH; role < N_ROLES; role++) {
    const Term *from = role == COLUMNS ? b : a;

    for (int i = 0; i < from->n; i++) {
      int label = from->labels[i];
      int own = find_label (a, label) < 0   ? COLUMNS
                : find_label (b, label) < 0 ? ROWS
                : uses[label] > 2           ? BATCH
                                            : INNER;

      if (own != role)
        continue;
      if (role != COLUMNS)
        add_label (s, &left, label);
      if (role != ROWS)
        add_label (s, &right, label);
      if (role != INNER && add_label (s, &out, label))
        shape.v[shape.n++] = sizes[label];
      if (__builtin_mul_overflow (counts[role], sizes[label], &counts[role]))
        ts_fail (s, "the operands are too large");
    }
  }
  for (int i = 0; i < a->n; i++)
    uses[a->labels[i]] -= find_label (b, a->labels[i]) >= 0;

  TsTensor *x =
      ts_reshape (s, arrange (s, a, &left), TS_INTS (counts[BATCH], counts[ROWS], counts[INNER]));
  TsTensor *y = ts_reshape (s, arrange (s, b, &right),
                            TS_INTS (counts[BATCH], counts[INNER], counts[COLUMNS]));
  out.x =
      ts_reshape (s, counts[INNER] == 1 ? ts_mul (s, x, y) : ts_bmm (s, x, y), TS_AS_INTS (shape));
  return out;
}

static bool
measure (TsScope *s, const Term *terms, int n, int64_t *sizes, int *uses)
{
  for (int label = 0; label < N_LABELS; label++)
    sizes[label] = 1;
  for (const Term *term = terms; term < terms + n; term++)
    for (int i = 0; i < term->n; i++) {
      int label = term->labels[i], first = find_label (term, label);
      int64_t size = term->x->shape[i];

      if (size != term->x->shape[first] || (size != 1 && sizes[label] != 1 && size != sizes[label]))
        return ts_fail (s, "axis %d of operand %d, of shape %s, must have the size %" PRId64, i,
                        (int) (term - terms), TS_SHOW (term->x), sizes[label]);
      sizes[label] = size == 1 ? sizes[label] : size;
      uses[label] += first == i;
    }
  return true;
}

/* From left to right. */
static TsTensor *
sum_products (TsScope *s, Term *terms, int n, const Term *result)
{
  int64_t sizes[N_LABELS];
  int uses[N_LABELS] = { 0 };

  if (!measure (s, terms, n, sizes, uses))
    return NULL;
  for (int i = 0; i < result->n; i++)
    if (uses[result->labels[i]]++ == 0 || find_label (result, result->labels[i]) < i)
      return ts_fail (s, "the result's '%c' is repeated, or is in no operand", result->labels[i]);
  for (int k = 0; k < n; k++) {
    TsShape shape = { terms[k].n };

    for (int i = 0; i < shape.n; i++)
      shape.v[i] = sizes[terms[k].labels[i]];
    if (!ts_ints_equal (TS_AS_INTS (shape), TS_SHAPE (terms[k].x)))
      terms[k].x = ts_expand (s, terms[k].x, TS_AS_INTS (shape));
    simplify (s, &terms[k], uses);
    if (k > 0)
      terms[0] = contract (s, &terms[0], &terms[k], uses, sizes);
  }
  return arrange (s, &terms[0], result);
}

/* Gives how many axes "..." stands for: the rest of the tensor's or, without one, `n_dotted`. */
static int
parse_term (TsScope *s, const char *text, int n_dotted, Term *term)
{
  const char *dots = strstr (text, "...");

  if (term->x)
    n_dotted = term->x->rank - (int) MIN (strlen (text), N_LABELS) + 3;
  for (const char *at = text; *at && !ts_scope_failed (s); at += at == dots ? 3 : 1) {
    for (int label = n_dotted - 1; at == dots && label >= 0; label--)
      add_label (s, term, label);
    if (at != dots && !g_ascii_isalpha (*at))
      ts_fail (s, "'%s' is not made of letters and at most one '...'", text);
    else if (at != dots)
      add_label (s, term, *at);
  }
  if (term->x && term->n != term->x->rank)
    ts_fail (s, "'%s' does not fit an operand of shape %s", text, TS_SHOW (term->x));
  return dots ? n_dotted : 0;
}

TsTensor *
ts_einsum (TsScope *s, const char *equation, TsTensor *const *operands, int n)
{
  TS_ENTER (s);

  g_auto (GStrv) words = g_strsplit (equation, " ", -1);
  g_autofree char *text = g_strjoinv ("", words);
  char *arrow = strstr (text, "->");
  if (arrow)
    *arrow = '\0';

  g_auto (GStrv) inputs = g_strsplit (text, ",", -1);
  Term terms[MAX_OPERANDS] = { 0 }, result = { 0 };
  int n_dotted = 0, counts[N_LABELS] = { 0 };
  if (n != (int) MAX (g_strv_length (inputs), 1) || n > MAX_OPERANDS)
    return ts_fail (s, "there are %d operands for the %u of the equation; the most is %d", n,
                    MAX (g_strv_length (inputs), 1), MAX_OPERANDS);
  for (int k = 0; k < n; k++) {
    terms[k].x = operands[k];

    int own = parse_term (s, inputs[k] ?: "", 0, &terms[k]);
    n_dotted = MAX (n_dotted, own);
    for (int i = 0; i < terms[k].n; i++)
      counts[terms[k].labels[i]]++;
  }
  parse_term (s, arrow ? arrow + 2 : "...", n_dotted, &result);
  for (int label = 'A'; !arrow && label <= 'z'; label++)
    if (counts[label] == 1)
      add_label (s, &result, label);
  return ts_scope_failed (s) ? NULL : sum_products (s, terms, n, &result);
}

TsTensor *
ts_tensordot (TsScope *s, TsTensor *x, TsTensor *other, TsInts dims, TsInts other_dims)
{
  TS_ENTER (s);

  Term terms[] = { { x, x->rank }, { other, other->rank } }, result = { 0 };
  uint64_t summed = dims.n ? ts_resolve_axes (s, dims, x->rank) : 0;
  uint64_t other_summed = other_dims.n ? ts_resolve_axes (s, other_dims, other->rank) : 0;
  if (ts_scope_failed (s) || dims.n != other_dims.n || dims.n > MIN (x->rank, other->rank))
    return ts_fail (s, "the axes %s and %s are not pairs", ts_show (dims), ts_show (other_dims));
  for (int k = 0; k < 2; k++)
    for (int i = 0; i < terms[k].n; i++) {
      terms[k].labels[i] = k * TS_MAX_RANK + i;
      if (!((k ? other_summed : summed) >> i & 1))
        add_label (s, &result, terms[k].labels[i]);
    }
  for (int i = 0; i < dims.n && !ts_scope_failed (s); i++)
    terms[1].labels[ts_resolve_axis (s, other_dims.v[i], other->rank)] =
        ts_resolve_axis (s, dims.v[i], x->rank);
  return ts_scope_failed (s) ? NULL : sum_products (s, terms, 2, &result);
}

static TsTensor *
call_einsum_on (TsScope *s, const char *equation, const TsValue *given)
{
  bool several = ts_value_is_sequence (given);
  int n = several ? (int) given->items->len : 1;
  g_autofree TsTensor **operands = g_new (TsTensor *, n);

  for (int i = 0; i < n; i++)
    operands[i] =
        ts_value_to_tensor (s, several ? ts_value_get_item (given, i) : given, "each operand");
  return ts_einsum (s, equation, operands, n);
}

/* `dims` is a count of x's last axes and the other's first, or two lists of axes. */
static TsTensor *
call_tensordot_on (TsScope *s, TsTensor *x, TsTensor *other, const TsValue *dims)
{
  TsShape axes[2] = { 0 };
  int64_t count = 0;

  if (ts_value_is_sequence (dims) && dims->items->len == 2) {
    for (int k = 0; k < 2; k++) {
      const TsValue *list = ts_value_get_item (dims, k);
      bool several = ts_value_is_sequence (list);

      for (guint i = 0; i < (several ? list->items->len : 1) && ts_need_room (s, (int) i + 1); i++)
        ts_value_to_int (s, several ? ts_value_get_item (list, i) : list, "dims",
                         &axes[k].v[axes[k].n++]);
    }
  } else if (!ts_value_to_int (s, dims, "dims", &count) || count < 0 || count > x->rank) {
    return ts_fail (s, "dims must be from 0 to %d, or two lists of axes", x->rank);
  }
  for (int i = 0; i < count; i++) {
    axes[0].v[axes[0].n++] = i - count;
    axes[1].v[axes[1].n++] = i;
  }
  return ts_tensordot (s, x, other, TS_AS_INTS (axes[0]), TS_AS_INTS (axes[1]));
}

static TsTensor *
weigh (TsScope *s, TsTensor *x, double factor)
{
  return factor == 1 ? x
                     : ts_mul (s, x,
                               x && ts_dtype_is_float (x->dtype)
                                   ? ts_scalar (s, factor)
                                   : ts_to_dtype (s, ts_scalar (s, factor), TS_INT64));
}

/* With a beta of 0, not even a NaN in x counts. */
static TsTensor *
add_product (TsScope *s, TsTensor *x, TsTensor *product, double beta, double alpha)
{
  x = ts_expand (s, x, TS_SHAPE (product));
  product = weigh (s, product, alpha);
  return beta == 0 ? product : ts_add (s, weigh (s, x, beta), product);
}

TsTensor *
ts_addmm (TsScope *s, TsTensor *x, TsTensor *a, TsTensor *b, double beta, double alpha)
{
  TS_ENTER (s);

  bool is_layer = beta == 1 && alpha == 1 && x->rank == 1 && a->rank == 2 && b->rank == 2
                  && a->shape[1] == b->shape[0] && x->shape[0] == b->shape[1]
                  && x->dtype == a->dtype && a->dtype == b->dtype;
  return is_layer ? ts_linear (s, a, ts_T (s, b), x)
                  : add_product (s, x, ts_mm (s, a, b), beta, alpha);
}

TsTensor *
ts_baddbmm (TsScope *s, TsTensor *x, TsTensor *a, TsTensor *b, double beta, double alpha)
{
  TS_ENTER (s);
  return add_product (s, x, ts_bmm (s, a, b), beta, alpha);
}

TS_OP (
    einsum, "equation:s, *operands:v",
    "Multiplies tensors by the letters of their axes, and sums over those that the result lacks.",
    "einsum('ij,kj->ik', rand(2, 3), rand(4, 3))", "", call_einsum_on (s, a[0].s, a[1].v));
TS_OP (tensordot, "a:T, b:T, dims:v=2",
       "Multiplies, and sums over a's last axes and b's first, or over two lists of axes.",
       "tensordot(rand(2, 3), rand(3, 4), 1)", "", call_tensordot_on (s, a[0].t, a[1].t, a[2].v));
TS_OP (addmm, "input:T, mat1:T, mat2:T, beta:f=1, alpha:f=1",
       "beta * input + alpha * mm(mat1, mat2).", "addmm(ones(2), eye(2), eye(2))", "",
       ts_addmm (s, a[0].t, a[1].t, a[2].t, a[3].f, a[4].f));
TS_OP (baddbmm, "input:T, batch1:T, batch2:T, beta:f=1, alpha:f=1",
       "beta * input + alpha * bmm(batch1, batch2).",
       "baddbmm(ones(2), rand(3, 2, 2), rand(3, 2, 2))", "",
       ts_baddbmm (s, a[0].t, a[1].t, a[2].t, a[3].f, a[4].f));
