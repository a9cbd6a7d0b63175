/* Loops for the formulas of core/hot-formulas.h that keep every step in registers. */
#include "core/hot-formulas.h"
#include "cpu/kernels/maths.h"
#include "cpu/kernels/vector.h"

#ifdef FOR_FLOAT32
static void
adam (T *const *out, const T *const *in, int64_t count)
{
  const T *p = in[0], *g = in[1], *m = in[2], *v = in[3];
  T a = *in[4], b = *in[5], c = *in[6], rate = *in[7], bias = *in[8];
  T scale = *in[9], decay = *in[10], keep = *in[11];
  T *new_v = out[0], *new_p = out[1], *new_m = out[2];

  EACH (i, count) {
    T d = g[i] * scale + decay * p[i], n = m[i] + a * (d - m[i]), w = b * v[i] + c * d * d;
    T q = p[i] * keep - rate * n / (sqrtf (w) * bias + 1e-8F), flushed = fabsf (w) < 1e-30F ? 0 : w;

    new_p[i] = q;
    new_m[i] = fabsf (n) < 1e-30F ? 0 : n;
    new_v[i] = fabsf (q) < INFINITY ? flushed : q;
  }
}

static void
gelu (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0];
  T *y = out[0];

  EACH (i, count)
    y[i] = 0.5F * x[i] + 0.5F * x[i] * fast_erf (x[i] * 0.707106781F);
}

static void
gelu_gradient (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0], *g = in[2];
  T *slope = out[0];

  EACH (i, count)
    slope[i] = g[i]
               * (0.5F + 0.5F * fast_erf (x[i] * 0.707106781F)
                  + 0.398942280F * x[i] * fast_exp (-0.5F * x[i] * x[i]));
}

static void
relu (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0];
  T *y = out[0];

  for (int64_t i = 0; i < count; i += LANES) {
    int64_t part = MIN (LANES, count - i);
    Vector v = load_part (x + i, part);

    __builtin_prefetch (y + i + 1024, 1, 2);
    store_part (y + i, (Vector) ((Bits) v & ~(v <= 0)), part);
  }
}

static void
relu_gradient (T *const *out, const T *const *in, int64_t count)
{
  const T *y = in[1], *g = in[2];
  T *slope = out[0];

  EACH (i, count) {
    T passed = g[i];

    slope[i] = y[i] <= 0 ? 0 : passed;
  }
}
#endif

const CompiledFormula *
KERNEL (find_compiled) (const TsMapCommand *c)
{
#ifdef FOR_FLOAT32
  static const CompiledFormula loops[] = {
    { TS_FORMULA_ADAM, adam, 4 },
    { TS_FORMULA_GELU, gelu, 1 },
    { TS_FORMULA_GELU_GRADIENT, gelu_gradient, 3 },
    { TS_FORMULA_RELU, relu, 1 },
    { TS_FORMULA_RELU_GRADIENT, relu_gradient, 3 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (loops); i++) {
    bool suits = g_strcmp0 (c->formula->text, loops[i].text) == 0;

    for (int k = loops[i].first_number; k < c->formula->n_inputs && suits; k++)
      suits = !c->operands[k].storage;
    if (suits)
      return &loops[i];
  }
#endif
  return NULL;
}
