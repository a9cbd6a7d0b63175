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
gelu_tanh (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0];
  T *y = out[0];

  EACH (i, count)
    y[i] =
        0.5F * x[i] + 0.5F * x[i] * fast_tanh (x[i] * (0.797884561F + 0.0356774081F * x[i] * x[i]));
}

static void
gelu_tanh_gradient (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0], *g = in[2];
  T *slope = out[0];

  EACH (i, count) {
    T q = x[i] * x[i], t = fast_tanh (x[i] * (0.797884561F + 0.0356774081F * q));

    slope[i] = 0.5F * g[i] * (1 + t + x[i] * (1 - t * t) * (0.797884561F + 0.107032224F * q));
  }
}

static void
silu (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0];
  T *y = out[0];

  EACH (i, count)
    y[i] = x[i] / (1 + fast_exp (-x[i]));
}

static void
silu_gradient (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0], *g = in[2];
  T *slope = out[0];

  EACH (i, count) {
    T p = 1 / (1 + fast_exp (-x[i]));

    slope[i] = g[i] * p * (1 + x[i] * (1 - p));
  }
}

static void
hardtanh (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0];
  T low = *in[1], high = *in[2], *y = out[0];

  EACH (i, count)
    y[i] = x[i] <= low ? low : x[i] >= high ? high : x[i];
}

static void
hardtanh_gradient (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0], *g = in[4];
  T low = *in[1], high = *in[2], *slope = out[0];

  EACH (i, count) {
    T passed = g[i];

    slope[i] = (x[i] <= low) | (x[i] >= high) ? 0 : passed;
  }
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

static void
batch_norm (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0], *m = in[1], *a = in[2], *b = in[3];
  T *y = out[0];

  EACH (i, count)
    y[i] = (x[i] - m[i]) * a[i] + b[i];
}

static void
batch_norm_gradient (T *const *out, const T *const *in, int64_t count)
{
  const T *x = in[0], *g = in[1], *m = in[2], *a = in[3], *b = in[4], *c = in[5];
  T *slope = out[0];

  EACH (i, count)
    slope[i] = (g[i] - b[i] - (x[i] - m[i]) * c[i]) * a[i];
}
#endif

const CompiledFormula *
KERNEL (find_compiled) (const TsMapCommand *c)
{
#ifdef FOR_FLOAT32
  static const CompiledFormula loops[] = {
    { TS_FORMULA_ADAM, adam, 0xff0 },
    { TS_FORMULA_GELU, gelu },
    { TS_FORMULA_GELU_GRADIENT, gelu_gradient },
    { TS_FORMULA_BATCH_NORM, batch_norm },
    { TS_FORMULA_BATCH_NORM_GRADIENT, batch_norm_gradient },
    { TS_FORMULA_GELU_TANH, gelu_tanh },
    { TS_FORMULA_GELU_TANH_GRADIENT, gelu_tanh_gradient },
    { TS_FORMULA_SILU, silu },
    { TS_FORMULA_SILU_GRADIENT, silu_gradient },
    { TS_FORMULA_HARDTANH, hardtanh, 6 },
    { TS_FORMULA_HARDTANH_GRADIENT, hardtanh_gradient, 6 },
    { TS_FORMULA_RELU, relu },
    { TS_FORMULA_RELU_GRADIENT, relu_gradient },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (loops); i++) {
    bool suits = g_strcmp0 (c->formula->text, loops[i].text) == 0;

    for (int k = 0; k < c->formula->n_inputs && suits; k++)
      suits = !(loops[i].numbers & 1U << k && c->operands[k].storage);
    if (suits)
      return &loops[i];
  }
#endif
  return NULL;
}
