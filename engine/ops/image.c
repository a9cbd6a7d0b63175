/* Resizing images, and laying them out to be looked at. */
#include "ops/define.h"

#include <math.h>

#define FAMILY "Images"
#define PALETTE " .,:;ox%#@"

/* Positions are worked out on the host, in float32 as PyTorch does, so that every device picks the
 * same pixels. `formula` takes the output's position and two numbers. */
static TsTensor *
locate (TsScope *s, int64_t count, const char *formula, TsDType dtype, double a, double b)
{
  TsTensor *out = ts_prim_new (s, ts_device_get_cpu (), dtype, TS_INTS (count), NULL);

  return ts_formula_run (s, ts_formula_get (formula), dtype,
                         (TsTensor *[]){ ts_scalar (s, a), ts_scalar (s, b) }, &out, NULL)
             ? out
             : NULL;
}

static TsTensor *
pick (TsScope *s, TsTensor *x, int axis, TsTensor *positions)
{
  return ts_index_select (s, x, axis,
                          ts_clamp (s, ts_to_dtype (s, positions, TS_INT64), ts_integer (s, 0),
                                    ts_integer (s, x->shape[axis] - 1)));
}

static TsTensor *
blend_axis (TsScope *s, TsTensor *x, int axis, int64_t size, double step, bool align_corners)
{
  if (align_corners)
    step = size > 1 ? (double) (x->shape[axis] - 1) / (double) (size - 1) : 0;

  TsTensor *at = locate (s, size, "step, half -> max(step * (index() + half) - half, 0)",
                         ts_compute_type (x->dtype), step, align_corners ? 0 : 0.5);
  TsTensor *weight = ts_lay_along (s, ts_frac (s, at), axis, x->rank);

  return ts_to_dtype (s,
                      ts_lerp (s, pick (s, x, axis, at),
                               pick (s, x, axis, ts_add (s, ts_floor (s, at), ts_integer (s, 1))),
                               weight),
                      x->dtype);
}

static TsTensor *
average_axis (TsScope *s, TsTensor *x, int axis, int64_t size)
{
  TsShape sizes = ts_shape_from ((TsInts){ x->shape + 2, x->rank - 2 });

  sizes.v[axis - 2] = size;
  return ts_adaptive_avg_pool (s, x, TS_AS_INTS (sizes));
}

/* Keys' cubic with a = -0.75, over four neighbours. */
static TsTensor *
blend_cubic (TsScope *s, TsTensor *x, int axis, int64_t size, double step, bool align_corners)
{
  if (align_corners)
    step = size > 1 ? (double) (x->shape[axis] - 1) / (double) (size - 1) : 0;

  TsTensor *at = locate (s, size, "step, half -> step * (index() + half) - half",
                         ts_compute_type (x->dtype), step, align_corners ? 0 : 0.5);
  TsTensor *total = NULL;
  for (int offset = -1; offset <= 2; offset++) {
    TsTensor *neighbour = ts_add (s, ts_floor (s, at), ts_integer (s, offset));
    TsTensor *weight = TS_COMPUTE (s,
                                   "a, b -> d = abs(a - b); select(d <= 1, (1.25 * d - 2.25) * d * "
                                   "d + 1, ((3.75 - 0.75 * d) * d - 6) * d + 3)",
                                   at, neighbour);
    TsTensor *part =
        ts_mul (s, pick (s, x, axis, neighbour), ts_lay_along (s, weight, axis, x->rank));

    total = offset < 0 ? part : ts_add (s, total, part);
  }
  return ts_to_dtype (s, total, x->dtype);
}

TsTensor *
ts_interpolate (TsScope *s, TsTensor *x, TsInts size, const double *factors, const char *mode,
                bool align_corners)
{
  TS_ENTER (s);

  int kind = ts_choose (s, "mode", mode,
                        (const char *[]){ "nearest", "nearest-exact", "linear", "bilinear",
                                          "trilinear", "bicubic", "area", NULL });
  bool is_area = kind == 6;
  kind = is_area ? 0 : kind;
  bool is_cubic = kind == 5;
  int rank = is_cubic ? 4 : kind + 1;
  if (!ts_need_rank (s, x, "the input", kind > 1 ? rank : 3, kind > 1 ? rank : 5)
      || (kind > 1 && !ts_need_float (s, x, "the input")))
    return NULL;
  if ((size.n > 0) == (factors != NULL) || (size.n > 1 && size.n != x->rank - 2))
    return ts_fail (s, "give either size or scale_factor, as one number or %d", x->rank - 2);
  for (int axis = 2; x && axis < x->rank; axis++) {
    double old = (double) x->shape[axis], wanted = factors
                                                       ? floor (old * factors[axis - 2])
                                                       : (double) size.v[size.n > 1 ? axis - 2 : 0];
    double step = factors ? 1 / factors[axis - 2] : old / wanted;

    if (!(wanted >= 1 && wanted < 0x1p40) || old == 0)
      return ts_fail (s, "an axis of size %g cannot be resized to %g", old, wanted);
    if (is_area)
      x = average_axis (s, x, axis, (int64_t) wanted);
    else if (kind > 1)
      x = (is_cubic ? blend_cubic : blend_axis) (s, x, axis, (int64_t) wanted, step, align_corners);
    else
      x = pick (s, x, axis,
                locate (s, (int64_t) wanted, "step, half -> (index() + half) * step", TS_FLOAT32,
                        step, kind * 0.5));
  }
  return x;
}

static TsTensor *
call_resize (TsScope *s, const TsArg *a)
{
  bool several = ts_value_is_sequence (a[2].v);
  double factors[3] = { 0 };

  if (several && (int) a[2].v->items->len != a[0].t->rank - 2)
    return ts_fail (s, "there are %u scale factors for the shape %s", a[2].v->items->len,
                    TS_SHOW (a[0].t));
  for (int i = 0; i < MIN (a[0].t->rank - 2, 3) && a[2].given; i++)
    factors[i] =
        ts_item (s, ts_value_to_tensor (s, several ? ts_value_get_item (a[2].v, i) : a[2].v,
                                        "scale_factor"));
  return ts_interpolate (s, a[0].t, a[1].ints, a[2].given ? factors : NULL, a[3].s, a[4].b);
}

TsTensor *
ts_scale (TsScope *s, TsTensor *x, TsInts size, const char *transform, bool keep_size, double fill)
{
  static const char *const sources[] = { "j, a, b -> j / a", "j, a, b -> (j + 0.5) / a - 0.5",
                                         "j, a, b -> j * a / b" };

  TS_ENTER (s);

  int kind = ts_choose (s, "transform", transform,
                        (const char *[]){ "asymmetric", "half_pixel", "align_corners", NULL });
  if (!ts_need_rank (s, x, "the input", 4, 4) || size.n != 2 || size.v[0] < 1 || size.v[1] < 1
      || x->shape[2] * x->shape[3] == 0)
    return ts_fail (s, "images of shape %s cannot be scaled to %s", TS_SHOW (x), ts_show (size));
  for (int axis = 2; x && axis < 4; axis++) {
    double old = (double) x->shape[axis], wanted = (double) size.v[axis - 2];
    TsTensor *j = locate (s, keep_size ? x->shape[axis] : size.v[axis - 2],
                          "shift, unused -> index() + shift", TS_FLOAT32,
                          keep_size ? trunc ((wanted - old) / 2) : 0, 0);
    TsTensor *at = ts_trunc (s, TS_COMPUTE (s, sources[kind], j,
                                            ts_scalar (s, kind == 2 ? old - 1 : wanted / old),
                                            ts_scalar (s, MAX (wanted - 1, 1))));
    TsTensor *outside = ts_to_dtype (
        s, TS_COMPUTE (s, "at, n -> (at < 0) + (at >= n)", at, ts_scalar (s, old)), TS_BOOL);

    x = ts_masked_fill (s, pick (s, x, axis, at), ts_lay_along (s, outside, axis, 4),
                        ts_scalar (s, fill));
  }
  return x;
}

TsTensor *
ts_to_image (TsScope *s, TsTensor *x, double low, double high, bool normalize, int64_t cols)
{
  TS_ENTER (s);
  ts_need_rank (s, x, "the input", 1, 4);
  while (x && x->rank < 4)
    x = ts_unsqueeze (s, x, 0);
  if (!x || ts_scope_failed (s))
    return NULL;

  int64_t count = x->shape[0], height = x->shape[2], width = x->shape[3];
  if (x->shape[1] != 1 && x->shape[1] != 3)
    return ts_fail (s, "an image has 1 or 3 channels, not %" PRId64, x->shape[1]);
  cols = cols ? cols : (int64_t) ceil (sqrt ((double) count));
  if (cols < 1 || cols > INT32_MAX)
    return ts_fail (s, "%" PRId64 " images cannot stand in %" PRId64 " columns", count, cols);

  int64_t rows = ts_ceil_div (count, cols);
  x = ts_pad (s, ts_expand (s, x, TS_INTS (-1, 3, -1, -1)),
              TS_INTS (0, 0, 0, 0, 0, 0, 0, rows * cols - count), "constant", 0);
  x = ts_permute (s, ts_unflatten (s, x, 0, TS_INTS (rows, cols)), TS_INTS (2, 0, 3, 1, 4));
  x = x ? ts_reshape (s, x, TS_INTS (3, rows * height, cols * width)) : NULL;
  return TS_COMPUTE (s, "x, low, span -> low + x * span",
                     normalize ? ts_minmax_scale (s, x, 0, 1) : x, ts_scalar (s, low),
                     ts_scalar (s, high - low));
}

char *
ts_to_ascii (TsScope *s, TsTensor *x, double low, double high, bool normalize, int64_t cols,
             const char *palette)
{
  TS_ENTER (s);
  palette = palette ? palette : PALETTE;
  if (!*palette || !g_utf8_validate (palette, -1, NULL))
    return ts_fail (s, "the palette must be text of at least one character");

  TsTensor *grey =
      ts_mean (s,
               ts_to_image (s, ts_to_device (s, ts_detach (s, x), ts_device_get_cpu ()), low, high,
                            normalize, cols),
               TS_INTS (0), false);
  if (!(grey = ts_prim_prepare (s, grey, TS_FLOAT64)))
    return NULL;

  GString *text = g_string_new (NULL);
  const double *pixel = ts_tensor_get_data (grey);
  double levels = (double) g_utf8_strlen (palette, -1);

  for (int64_t row = 0; row < grey->shape[0]; row++) {
    for (int64_t column = 0; column < grey->shape[1]; column++) {
      double level = fmin (fmax (trunc (*pixel++ * levels) - 1, 0), levels - 1);

      g_string_append_unichar (text,
                               g_utf8_get_char (g_utf8_offset_to_pointer (palette, (long) level)));
    }
    g_string_append_c (text, '\n');
  }
  return g_string_free (text, FALSE);
}

#define LAYOUT "input:T, low:f=0, high:f=1, normalize:b=False, cols:i=None"

TS_OP (interpolate,
       "input:T, size:I=None, scale_factor:v=None, mode:s='nearest', align_corners:b=None",
       "Resizes the axes after the second: nearest, (bi, tri)linear, bicubic or area.",
       "interpolate(rand(1, 1, 2, 2), size=(8, 8), mode='bilinear')", "", call_resize (s, a));
TS_OP (scale, "input:T, size:I, transform:s='asymmetric', keep_size:b=False, fill:f=0",
       "A nearest-neighbour resize; keep_size crops or borders it to the input's size.",
       "scale(iota(1, 1, 2, 2), (4, 4))", "E scale",
       ts_scale (s, a[0].t, a[1].ints, a[2].s, a[3].b, a[4].f));
TS_OP (to_image, LAYOUT, "One to four axes as [3, height, width], a batch as a grid.",
       "to_image(rand(4, 1, 8, 8))", "D toImage",
       ts_to_image (s, a[0].t, a[1].f, a[2].f, a[3].b, a[4].i));
TS_OP (to_ascii, LAYOUT ", palette:s=None", "to_image as text, one character for each pixel.",
       "print(to_ascii(iota(4, 16), normalize=True))", "D toImageString",
       ts_to_ascii (s, a[0].t, a[1].f, a[2].f, a[3].b, a[4].i, a[5].s));
