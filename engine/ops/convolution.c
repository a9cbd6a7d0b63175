/* Convolutions. The forward pass and its two gradients are one trilinear form seen from its three
 * sides, so the gradient of each is one of the others. */
#include "ops/window-private.h"

#define FAMILY "Convolution and pooling"

typedef struct {
  TsDirection direction;
  TsSlidingWindow window;
} Form;

static TsTensor *convolution_gradient (TsScope *s, TsFlow *f);

static TsTensor *
convolve (TsScope *s, TsDirection direction, const TsSlidingWindow *w, TsTensor *a, TsTensor *b,
          TsTensor *bias)
{
  static const char *const names[] = { "conv", "conv_transpose", "conv_weight_gradient" };
  Form form = { direction, *w };

  return TS_RECORD (s, ts_prim_convolve (s, direction, w, a, b, bias), names[direction],
                    convolution_gradient, TS_INPUTS (a, b, bias), TS_ATTRIBUTES (form));
}

static TsTensor *
convolution_gradient (TsScope *s, TsFlow *f)
{
  const Form *form = f->attributes;
  const TsSlidingWindow *w = &form->window;

  if (f->input == 2)
    return ts_sum (s, f->g, (TsInts){ (const int64_t[]){ 0, 2, 3, 4 }, f->g->rank - 1 }, false);

  TsTensor *other = ts_flow_input (s, f, 1 - f->input);
  if (form->direction == TS_WEIGHT_GRADIENT)
    return convolve (s, f->input == 0 ? TS_INPUT_GRADIENT : TS_FORWARD, w, other, f->g, NULL);

  bool forward = form->direction == TS_FORWARD;
  if (f->input == 0)
    return convolve (s, forward ? TS_INPUT_GRADIENT : TS_FORWARD, w, f->g, other, NULL);
  return convolve (s, TS_WEIGHT_GRADIENT, w, forward ? other : f->g, forward ? f->g : other, NULL);
}

static bool
take_weight (TsScope *s, TsSlidingWindow *w, int n, TsTensor *x, TsTensor *weight, TsTensor *bias,
             int64_t groups, bool transposed)
{
  if (!ts_need_rank (s, weight, "the weight", n + 2, n + 2) || !ts_need_same_dtype (s, x, weight)
      || !ts_need_same_dtype (s, x, bias))
    return false;
  if (groups < 1 || groups > MAX (weight->shape[0], 1) || weight->shape[0] % groups != 0)
    return ts_fail (s, "a weight of shape %s does not divide into %" PRId64 " groups",
                    TS_SHOW (weight), groups);
  w->groups = groups;
  w->out_channels = weight->shape[0];
  w->in_channels = weight->shape[1] * groups;

  int64_t taken = transposed ? w->out_channels : w->in_channels,
          made = transposed ? w->in_channels : w->out_channels;
  if (x->shape[1] != taken)
    return ts_fail (s,
                    "the input has %" PRId64 " channels, but the weight of shape %s takes %" PRId64,
                    x->shape[1], TS_SHOW (weight), taken);
  if (bias && !ts_ints_equal (TS_SHAPE (bias), TS_INTS (made)))
    return ts_fail (s, "the bias has shape %s, but the weight makes %" PRId64 " channels",
                    TS_SHOW (bias), made);
  return ts_spread_setting (s, "the kernel's size", (TsInts){ weight->shape + 2, n }, n, 1, 1,
                            w->kernel);
}

/* `same` pads to keep the size; an odd amount has its extra element at the end. */
static TsTensor *
slide_forward (TsScope *s, int n, TsTensor *x, TsTensor *weight, TsTensor *bias, TsSlide slide,
               int64_t groups, bool same)
{
  TsSlidingWindow w;
  TsTensor *batch = ts_open_window (s, &w, x, n, slide);

  if (!batch || !take_weight (s, &w, n, batch, weight, bias, groups, false)
      || (!same && !ts_fit_window (s, &w, n, false)))
    return NULL;
  for (int i = 0; i < 3 && same; i++) {
    if (w.stride[i] != 1)
      return ts_fail (s, "padding='same' needs a stride of 1");
    w.padding[i] = (w.kernel[i] - 1) * w.dilation[i] / 2;
    w.output[i] = w.input[i];
  }
  return ts_close_window (s, convolve (s, TS_FORWARD, &w, batch, weight, bias), x);
}

static TsTensor *
slide_backward (TsScope *s, int n, TsTensor *x, TsTensor *weight, TsTensor *bias, TsSlide slide,
                TsInts output_padding, int64_t groups)
{
  TsSlidingWindow w;
  TsTensor *batch = ts_open_window (s, &w, x, n, slide);
  int64_t extra[3];

  if (!batch || !take_weight (s, &w, n, batch, weight, bias, groups, true)
      || !ts_spread_setting (s, "output_padding", output_padding, n, 0, 0, extra))
    return NULL;
  for (int i = 0; i < 3; i++) {
    w.output[i] = w.input[i];
    w.input[i] = (w.output[i] - 1) * w.stride[i] + (w.kernel[i] - 1) * w.dilation[i] + 1
                 - 2 * w.padding[i] + extra[i];
    if (extra[i] >= MAX (w.stride[i], w.dilation[i]))
      return ts_fail (s, "output_padding %s must be smaller than the stride or the dilation",
                      ts_show (output_padding));
    if (w.input[i] < 1)
      return ts_fail (s, "the padding %s leaves nothing of the output", ts_show (slide.padding));
  }

  TsTensor *out = convolve (s, TS_INPUT_GRADIENT, &w, batch, weight, NULL);
  return ts_close_window (s, bias ? ts_add (s, out, ts_lay_along (s, bias, 1, n + 2)) : out, x);
}

static TsTensor *
call_forward (TsScope *s, int n, const TsArg *a)
{
  const TsValue *given = a[4].v;
  bool several = ts_value_is_sequence (given), same = false;
  TsShape padding = { several ? (int) given->items->len : given->kind != TS_VALUE_STRING };

  if (given->kind == TS_VALUE_STRING)
    same = ts_choose (s, "padding", given->string, (const char *[]){ "valid", "same", NULL }) == 1;
  for (int i = 0; i < padding.n && ts_need_room (s, padding.n); i++)
    ts_value_to_int (s, several ? ts_value_get_item (given, i) : given, "padding", &padding.v[i]);
  return slide_forward (s, n, a[0].t, a[1].t, a[2].t,
                        (TsSlide){ a[3].ints, TS_AS_INTS (padding), a[5].ints }, a[6].i, same);
}

#define CONVOLUTION(n, axes, operands, origins)                                                    \
  TsTensor *ts_conv##n##d (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias,              \
                           TsSlide slide, int64_t groups)                                          \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return slide_forward (s, n, x, weight, bias, slide, groups, false);                            \
  }                                                                                                \
  TsTensor *ts_conv_transpose##n##d (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias,    \
                                     TsSlide slide, TsInts output_padding, int64_t groups)         \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return slide_backward (s, n, x, weight, bias, slide, output_padding, groups);                  \
  }                                                                                                \
  TS_OP (conv##n##d,                                                                               \
         "input:T, weight:T, bias:T=None, stride:I=1, padding:v=0, dilation:I=1, groups:i=1",      \
         "Cross-correlates [batch, channels, " axes "] with filters; the batch axis is optional.", \
         "conv" #n "d(" operands ", padding=1)", origins, call_forward (s, n, a));                 \
  TS_OP (conv_transpose##n##d,                                                                     \
         "input:T, weight:T, bias:T=None, stride:I=1, padding:I=0, output_padding:I=0, "           \
         "groups:i=1, dilation:I=1",                                                               \
         "The adjoint of conv" #n "d; the weight is [in, out, ...].",                              \
         "conv_transpose" #n "d(" operands ", stride=2)", "D convTranspose" #n "d",                \
         ts_conv_transpose##n##d (s, a[0].t, a[1].t, a[2].t,                                       \
                                  (TsSlide){ a[3].ints, a[4].ints, a[7].ints }, a[5].ints,         \
                                  a[6].i))

CONVOLUTION (1, "length", "randn(1, 8), ones(1, 1, 3)", "D conv1d");
CONVOLUTION (2, "height, width", "randn(1, 8, 8), ones(1, 1, 3, 3)", "C convolve; D conv2d");
CONVOLUTION (3, "depth, height, width", "randn(1, 4, 4, 4), ones(1, 1, 3, 3, 3)", "D conv3d");
