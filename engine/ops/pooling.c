/* Pooling. Where no stride is given, it is the kernel's size. */
#include "core/hot-formulas.h"
#include "ops/window-private.h"

#include <string.h>

#define FAMILY "Convolution and pooling"

static TsTensor *
open_pool (TsScope *s, TsSlidingWindow *w, TsTensor *x, int n, TsInts kernel, TsSlide slide)
{
  slide.stride = slide.stride.n ? slide.stride : kernel;
  return ts_spread_setting (s, "kernel_size", kernel, n, 1, 0, w->kernel)
             ? ts_open_window (s, w, x, n, slide)
             : NULL;
}

static bool
fit_pool (TsScope *s, TsSlidingWindow *w, int n, bool ceil_mode)
{
  for (int i = 0; i < 3; i++)
    if (2 * w->padding[i] > w->kernel[i])
      return ts_fail (s, "a padding of %" PRId64 " is more than half of a window of %" PRId64,
                      w->padding[i], w->kernel[i]);
  return ts_fit_window (s, w, n, ceil_mode);
}

/* Puts each value at its position in a plane of zeros. */
static TsTensor *
put_back (TsScope *s, TsTensor *values, TsTensor *positions, int n, const int64_t sizes[3],
          bool add)
{
  TsShape shape = ts_shape_from (TS_SHAPE (values));

  for (int i = 0; i < n; i++)
    shape.v[shape.n - n + i] = sizes[3 - n + i];

  TsTensor *planes = ts_flatten (s, ts_new_zeros (s, values, TS_AS_INTS (shape)), -n, -1);
  planes = (add ? ts_scatter_add : ts_scatter) (s, planes, -1, ts_flatten (s, positions, -n, -1),
                                                ts_flatten (s, values, -n, -1));
  return ts_reshape (s, planes, TS_AS_INTS (shape));
}

/* A maximum is 0 just where the ReLU before it gave 0. So the ReLU's gradient can be taken on the
 * pooled values, which are fewer. A dilated window may have met no value at all. */
static bool
can_rectify (const TsFlow *f, const TsSlidingWindow *w)
{
  const TsNode *before = f->node->inputs[0].parent;

  return f->pass && g_str_equal (before->operation, "relu") && !before->released
         && !before->retains_grad && !ts_node_value_changed (before)
         && !ts_node_value_changed (f->node) && ts_volume (w->dilation) == 1;
}

static TsTensor *
max_pool_gradient (TsScope *s, TsFlow *f)
{
  const TsSlidingWindow *w = f->attributes;

  if (ts_is_recording (s))
    return put_back (s, f->g, f->node->saved[0], f->g->rank - 2, w->input, true);
  if (!can_rectify (f, w))
    return ts_prim_pool (s, TS_INPUT_GRADIENT, w, f->g, &f->node->saved[0]);

  TsTensor *y = f->node->value, *g = f->g;
  int order[TS_MAX_RANK];

  ts_tensor_get_order (y, order);
  if (!f->may_reuse_g || memcmp (g->strides, y->strides, y->rank * sizeof (int64_t)) != 0)
    g = ts_prim_copy_new (s, g, g->dtype, order);
  ts_formula_run (s, ts_formula_get (TS_FORMULA_RELU_GRADIENT), ts_compute_type (y->dtype),
                  (TsTensor *[]){ NULL, y, g }, &g, NULL);
  g = ts_prim_pool (s, TS_INPUT_GRADIENT, w, g, &f->node->saved[0]);

  /* Later sums run in memory order, so the layout must be what the ReLU would give. */
  f->is_rectified =
      g && memcmp (g->strides, ts_flow_like (f, 0)->strides, g->rank * sizeof (int64_t)) == 0;
  return g;
}

static TsTensor *
max_pool (TsScope *s, int n, TsTensor *x, TsInts kernel, TsSlide slide, bool ceil_mode,
          TsTensor **indices)
{
  TsSlidingWindow w;
  TsTensor *batch = open_pool (s, &w, x, n, kernel, slide), *where = NULL;

  if (!batch || !fit_pool (s, &w, n, ceil_mode))
    return NULL;

  TsTensor *out = ts_prim_pool (s, TS_FORWARD, &w, batch, &where);
  if (indices)
    *indices = ts_close_window (s, ts_to_dtype (s, where, TS_INT64), x);
  return ts_close_window (s,
                          TS_RECORD (s, out, "max_pool", max_pool_gradient, TS_INPUTS (batch),
                                     TS_ATTRIBUTES (w), .saved = { where }),
                          x);
}

static TsTensor *
max_unpool (TsScope *s, int n, TsTensor *x, TsTensor *indices, TsInts kernel, TsSlide slide,
            TsInts output_size)
{
  TsSlidingWindow w;
  int64_t sizes[3];

  if (!open_pool (s, &w, x, n, kernel, slide))
    return NULL;
  if (!ts_ints_equal (TS_SHAPE (x), TS_SHAPE (indices)))
    return ts_fail (s, "the input has shape %s, but the indices %s", TS_SHOW (x),
                    TS_SHOW (indices));
  if (output_size.n != 0 && output_size.n != n && output_size.n != x->rank)
    return ts_fail (s, "output_size must have %d or %d numbers, not %s", n, x->rank,
                    ts_show (output_size));
  for (int i = 3 - n; i < 3; i++)
    sizes[i] = output_size.n ? output_size.v[output_size.n - 3 + i]
                             : (w.input[i] - 1) * w.stride[i] - 2 * w.padding[i] + w.kernel[i];
  return put_back (s, x, indices, n, sizes, false);
}

/* Averaging is separable. Along each axis, the sums of the windows are divided by their sizes. */
static TsTensor *
average_axis (TsScope *s, TsTensor *x, const TsSlidingWindow *w, int i, bool count_include_pad)
{
  int64_t needed = (w->output[i] - 1) * w->stride[i] + w->kernel[i], amounts[6] = { 0 };
  int64_t margin = count_include_pad ? w->padding[i] : 0, place = 2 * (int64_t) (2 - i);

  amounts[place] = w->padding[i];
  amounts[place + 1] = needed - w->padding[i] - w->input[i];
  if (amounts[place] > 0 || amounts[place + 1] > 0)
    x = ts_pad (s, x, (TsInts){ amounts, (int) place + 2 }, "constant", 0);
  x = ts_sum (s, ts_unfold (s, x, i - 3, w->kernel[i], w->stride[i]), TS_INTS (-1), false);
  if (!x)
    return NULL;

  TsTensor *sizes = TS_COMPUTE (
      s, "j, step, k, before, low, high -> a = j * step - before; min(a + k, high) - max(a, low)",
      ts_count_to (s, w->output[i], x), ts_integer (s, w->stride[i]), ts_integer (s, w->kernel[i]),
      ts_integer (s, w->padding[i]), ts_integer (s, -margin), ts_integer (s, w->input[i] + margin));
  return ts_div (s, x, ts_lay_along (s, sizes, 0, 3 - i));
}

static TsTensor *
avg_pool (TsScope *s, int n, TsTensor *x, TsInts kernel, TsSlide slide, bool ceil_mode,
          bool count_include_pad)
{
  TsSlidingWindow w;

  slide.dilation = TS_NO_INTS;
  if (!ts_need_float (s, x, "the input") || !open_pool (s, &w, x, n, kernel, slide)
      || !fit_pool (s, &w, n, ceil_mode))
    return NULL;
  for (int i = 3 - n; i < 3; i++)
    x = average_axis (s, x, &w, i, count_include_pad);
  return x;
}

static TsValue *
call_max_pool (TsScope *s, int n, const TsArg *a)
{
  TsTensor *indices = NULL;
  TsTensor *values =
      max_pool (s, n, a[0].t, a[1].ints, (TsSlide){ a[2].ints, a[3].ints, a[4].ints }, a[5].b,
                a[6].b ? &indices : NULL);

  return a[6].b ? ts_value_new_pair (values, indices) : ts_value_new_tensor (values);
}

#define POOLS(n, sample, origins)                                                                  \
  TsTensor *ts_max_pool##n##d (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide,              \
                               bool ceil_mode, TsTensor **indices)                                 \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return max_pool (s, n, x, kernel, slide, ceil_mode, indices);                                  \
  }                                                                                                \
  TsTensor *ts_max_unpool##n##d (TsScope *s, TsTensor *x, TsTensor *indices, TsInts kernel,        \
                                 TsSlide slide, TsInts output_size)                                \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return max_unpool (s, n, x, indices, kernel, slide, output_size);                              \
  }                                                                                                \
  TsTensor *ts_avg_pool##n##d (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide,              \
                               bool ceil_mode, bool count_include_pad)                             \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return avg_pool (s, n, x, kernel, slide, ceil_mode, count_include_pad);                        \
  }                                                                                                \
  TS_OP (max_pool##n##d,                                                                           \
         "input:T, kernel_size:I, stride:I=None, padding:I=0, dilation:I=1, ceil_mode:b=False, "   \
         "return_indices:b=False",                                                                 \
         "The largest value in each " #n "-D window.", "max_pool" #n "d(" sample ", 2)", origins,  \
         call_max_pool (s, n, a));                                                                 \
  TS_OP (max_unpool##n##d,                                                                         \
         "input:T, indices:T, kernel_size:I, stride:I=None, padding:I=0, output_size:I=None",      \
         "Puts pooled values back at their indices, among zeros.",                                 \
         "top, at = max_pool" #n "d(" sample ", 2, return_indices=True); max_unpool" #n            \
         "d(top, at, 2)",                                                                          \
         "D maxunpool" #n "d",                                                                     \
         ts_max_unpool##n##d (s, a[0].t, a[1].t, a[2].ints, (TsSlide){ a[3].ints, a[4].ints },     \
                              a[5].ints));                                                         \
  TS_OP (                                                                                          \
      avg_pool##n##d,                                                                              \
      "input:T, kernel_size:I, stride:I=None, padding:I=0, ceil_mode:b=False, "                    \
      "count_include_pad:b=True",                                                                  \
      "The mean of each " #n "-D window.", "avg_pool" #n "d(" sample ", 2)", "",                   \
      ts_avg_pool##n##d (s, a[0].t, a[1].ints, (TsSlide){ a[2].ints, a[3].ints }, a[4].b, a[5].b))

POOLS (1, "rand(1, 8)", "D maxpool1d");
POOLS (2, "rand(1, 4, 4)", "C maxPool; D maxpool2d");
POOLS (3, "rand(1, 2, 4, 4)", "D maxpool3d");
