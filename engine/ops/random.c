/* Random numbers, from the scope's counter-based generator. */
#include "ops/complex-private.h"

#define FAMILY "Random"

static TsTensor *
draw (TsScope *s, TsDevice *device, TsInts shape, TsDType dtype, bool normal)
{
  dtype = dtype == TS_DTYPE_AUTO ? TS_FLOAT32 : dtype;
  if (ts_dtype_is_complex (dtype)) {
    TsTensor *real = draw (s, device, shape, ts_compute_type (dtype), normal);
    TsTensor *both = ts_complex (s, real, draw (s, device, shape, ts_compute_type (dtype), normal));

    return normal ? ts_div (s, both, ts_scalar (s, G_SQRT2)) : both;
  }
  if (!ts_dtype_is_float (dtype))
    return ts_fail (s, "the dtype must be floating-point, not %s", ts_dtype_get_name (dtype));

  TsTensor *x = ts_prim_random (s, device, ts_compute_type (dtype), shape, normal);
  if (!normal && dtype < TS_FLOAT32) /* rounding to a narrow type must not reach 1 */
    x = TS_COMPUTE (s, "x, steps -> floor(x * steps) / steps", x,
                    ts_integer (s, dtype == TS_FLOAT16    ? 2048
                                   : dtype == TS_BFLOAT16 ? 256
                                                          : 8));
  return ts_prim_cast (s, x, dtype);
}

TsTensor *
ts_rand (TsScope *s, TsInts shape, TsDType dtype)
{
  TS_ENTER (s);
  return draw (s, s->device, shape, dtype, false);
}

TsTensor *
ts_randn (TsScope *s, TsInts shape, TsDType dtype)
{
  TS_ENTER (s);
  return draw (s, s->device, shape, dtype, true);
}

TsTensor *
ts_rand_like (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  return draw (s, x->storage->device, TS_SHAPE (x), x->dtype, false);
}

TsTensor *
ts_randn_like (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  return draw (s, x->storage->device, TS_SHAPE (x), x->dtype, true);
}

TsTensor *
ts_randint (TsScope *s, int64_t low, int64_t high, TsInts shape, TsDType dtype)
{
  int64_t span;

  TS_ENTER (s);
  if (high <= low || __builtin_sub_overflow (high, low, &span))
    return ts_fail (s, "cannot draw integers from %" PRId64 " up to %" PRId64, low, high);

  TsTensor *bits = ts_prim_random (s, s->device, TS_INT64, shape, false);
  return ts_to_dtype (s,
                      TS_COMPUTE (s, "x, low, span -> low + fmod(x, span)", bits,
                                  ts_integer (s, low), ts_integer (s, span)),
                      dtype);
}

TsTensor *
ts_randperm (TsScope *s, int64_t n)
{
  TS_ENTER (s);
  return ts_prim_argsort (s, ts_prim_random (s, s->device, TS_INT64, TS_INTS (n), false), false);
}

/* `made` is the dtype and the device, either of which overrides the template's. */
static TsDType
follow (TsScope *s, TsTensor *x, const TsArg *made)
{
  if (!made[1].given)
    s->device = x->storage->device;
  return made[0].given ? made[0].dtype : x->dtype;
}

/* randint (high, size) or randint (low, high, size), with any of them by keyword. */
static TsTensor *
draw_integers (TsScope *s, const TsArg *a)
{
  bool shifted = !a[2].given, no_low = shifted || !a[1].given;
  const TsArg *high = no_low ? a : a + 1;

  if ((shifted && !a[1].given) || (!no_low && a[1].ints.n != 1))
    return ts_fail (s, "give (high, size) or (low, high, size)");
  return ts_randint (s, no_low ? 0 : a[0].i, no_low ? high->i : high->ints.v[0],
                     a[shifted ? 1 : 2].ints, a[3].dtype);
}

static TsValue *
set_seed (TsScope *s, int64_t seed)
{
  s->random = (TsRandom){ seed };
  return ts_value_new_none ();
}

static TsTensor *
refill (TsScope *s, TsTensor *x, bool normal, double shift, double scale)
{
  TsTensor *noise = normal ? ts_randn_like (s, x) : ts_rand_like (s, x);

  return ts_copy_ (s, x,
                   TS_COMPUTE (s, "x, shift, scale -> shift + scale * x", noise,
                               ts_scalar (s, shift), ts_scalar (s, scale)));
}

TS_OP (manual_seed, "seed:i", "Starts the random numbers again from a seed.",
       "manual_seed(1); rand(3)", "", set_seed (s, a[0].i));
TS_OP (rand, "*size:I" TS_MADE, "Uniform from 0 up to 1.", "rand(2, 3)", "E randu",
       ts_rand (s, a[0].ints, a[1].dtype));
TS_OP (randn, "*size:I" TS_MADE, "Normal, with mean 0 and deviation 1.", "randn(2, 3)", "E randn",
       ts_randn (s, a[0].ints, a[1].dtype));
TS_OP (rand_like, "input:T" TS_MADE, "As rand, with another's shape and dtype.",
       "rand_like(ones(3))", "D randLike",
       ts_rand (s, TS_SHAPE (a[0].t), follow (s, a[0].t, a + 1)));
TS_OP (randn_like, "input:T" TS_MADE, "As randn, with another's shape and dtype.",
       "randn_like(ones(3))", "D randnLike",
       ts_randn (s, TS_SHAPE (a[0].t), follow (s, a[0].t, a + 1)));
TS_OP (randint, "low:i=0, high:I=None, size:I=None" TS_MADE,
       "Integers from low up to high. Without low, from 0.", "randint(0, 10, (2, 3))", "",
       draw_integers (s, a));
TS_OP (randint_like, "input:T, low:i=0, high:i=None" TS_MADE,
       "As randint, with another's shape and dtype.", "randint_like(arange(3), 0, 10)",
       "D randintLike",
       ts_randint (s, a[2].given ? a[1].i : 0, a[a[2].given ? 2 : 1].i, TS_SHAPE (a[0].t),
                   follow (s, a[0].t, a + 3)));
TS_OP (randperm, "n:i" TS_MADE, "0 to n - 1, shuffled.", "randperm(6)", "",
       ts_to_dtype (s, ts_randperm (s, a[0].i), a[1].dtype));
TS_OP (uniform_, "input:T, low:f=0, high:f=1", "Fills with uniform numbers.",
       "empty(3).uniform_(-1, 1)", "", refill (s, a[0].t, false, a[1].f, a[2].f - a[1].f));
TS_OP (normal_, "input:T, mean:f=0, std:f=1", "Fills with normal numbers.",
       "empty(3).normal_(0, 0.1)", "", refill (s, a[0].t, true, a[1].f, a[2].f));

TsTensor *
ts_bernoulli (TsScope *s, TsTensor *p)
{
  TS_ENTER (s);
  p = ts_need_float (s, p, "the input") ? ts_detach (s, p) : NULL;
  if (ts_is_any (s, TS_COMPUTE (s, "p -> (p >= 0) * (p <= 1) == 0", p)) || !p)
    return ts_fail (s, "the probabilities must be from 0 to 1");
  return ts_to_dtype (
      s,
      ts_lt (s, draw (s, p->storage->device, TS_SHAPE (p), ts_compute_type (p->dtype), false), p),
      p->dtype);
}

/* For each point, how many of the running totals are no greater: a binary search on the device. */
static TsTensor *
search_totals (TsScope *s, TsTensor *totals, TsTensor *points, int64_t length)
{
  TsTensor *passed = ts_to_dtype (s, ts_zeros_like (s, points), TS_INT64);

  for (int64_t step = (int64_t) 1 << (g_bit_storage (length) - 1); step > 0; step /= 2) {
    TsTensor *probe = TS_COMPUTE (s, "at, step, n -> min(at + step, n) - 1", passed,
                                  ts_integer (s, step), ts_integer (s, length));

    passed = TS_COMPUTE (s, "at, step, below -> at + step * below", passed, ts_integer (s, step),
                         ts_le (s, ts_gather (s, totals, -1, probe), points));
  }
  return passed;
}

TsTensor *
ts_multinomial (TsScope *s, TsTensor *weights, int64_t count, bool replacement)
{
  TS_ENTER (s);
  if (!ts_need_float (s, weights, "the weights") || !ts_need_rank (s, weights, "the weights", 1, 2))
    return NULL;

  TsTensor *w = ts_to_dtype (s, ts_detach (s, weights), ts_compute_type (weights->dtype));
  TsShape shape = ts_shape_from (TS_SHAPE (weights));
  int64_t length = shape.v[shape.n - 1], needed = replacement ? 1 : count;

  if (count < 1)
    return ts_fail (s, "the number of samples cannot be %" PRId64, count);
  if (ts_is_any (s, TS_COMPUTE (s, "w -> (w >= 0) * (w < inf) == 0", w)))
    return ts_fail (s, "the weights must be finite and not negative");
  if (ts_is_any (s, ts_lt (s, ts_count_nonzero (s, w, TS_INTS (-1), false), ts_integer (s, needed)))
      || ts_scope_failed (s))
    return ts_fail (s, "each row needs at least %" PRId64 " weights above 0", needed);
  if (!replacement) {
    /* The winners of a race whose times are exponential, at the weights' rates. */
    TsTensor *times =
        TS_COMPUTE (s, "w, u -> select(w > 0, -log1p(-u) / w, inf)", w, ts_rand_like (s, w));

    return ts_narrow (s, ts_argsort (s, times, -1, false), -1, 0, count);
  }
  shape.v[shape.n - 1] = count;

  TsTensor *totals = ts_cumsum (s, w, -1),
           *u = draw (s, w->storage->device, TS_AS_INTS (shape), w->dtype, false);
  return search_totals (s, totals, ts_mul (s, u, ts_narrow (s, totals, -1, -1, 1)), length);
}

TS_OP (bernoulli, "input:T", "1 with the probability that each element holds, else 0.",
       "bernoulli(full((8,), 0.3))", "D bernoulli", ts_bernoulli (s, a[0].t));
TS_OP (multinomial, "input:T, num_samples:i, replacement:b=False",
       "Positions drawn in proportion to the weights of each row.",
       "multinomial(tensor([1.0, 0, 3]), 8, replacement=True)", "D multinomial",
       ts_multinomial (s, a[0].t, a[1].i, a[2].b));

/* One draw serves all of the last `shared` axes. */
static TsTensor *
drop (TsScope *s, TsTensor *x, double p, bool training, bool rescale, int shared)
{
  if (!(p >= 0 && p <= 1))
    return ts_fail (s, "the probability must be from 0 to 1, not %g", p);
  if (shared && !ts_need_rank (s, x, "the input", shared + 1, shared + 2))
    return NULL;
  if (!training || p == 0)
    return x;
  if (!ts_need_float (s, x, "the input"))
    return NULL;

  TsShape shape = ts_shape_from (TS_SHAPE (x));
  for (int i = 0; i < shared; i++)
    shape.v[shape.n - 1 - i] = 1;

  TsTensor *inputs[] = { draw (s, x->storage->device, TS_AS_INTS (shape), TS_FLOAT32, false),
                         ts_scalar (s, p) };
  TsTensor *kept = ts_prim_map (s, ts_formula_get ("u, p -> u >= p"), TS_FLOAT32, TS_BOOL, inputs);
  return TS_COMPUTE (s, "x, kept, scale -> x * (kept * scale)", x, kept,
                     ts_scalar (s, rescale && p < 1 ? 1 / (1 - p) : 1));
}

#define DROPOUT(name, shared, help, example)                                                       \
  TsTensor *ts_##name (TsScope *s, TsTensor *x, double p, bool training, bool rescale)             \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return drop (s, x, p, training, rescale, shared);                                              \
  }                                                                                                \
  TS_DESCRIBE (name, #name, (shared) == 0, "input:T, p:f=0.5, training:b=True, rescale:b=True",    \
               help, example, "D " #name, ts_##name (s, a[0].t, a[1].f, a[2].b, a[3].b))

DROPOUT (dropout, 0, "Zeroes each element with probability p, and scales the rest by 1 / (1 - p).",
         "dropout(ones(8), 0.25)");
DROPOUT (dropout2d, 2, "As dropout, for whole planes.", "dropout2d(ones(1, 4, 2, 2))");
DROPOUT (dropout3d, 3, "As dropout, for whole volumes.", "dropout3d(ones(1, 4, 1, 2, 2))");
