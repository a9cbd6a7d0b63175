#include "ops/window-private.h"

#define LARGEST_SETTING (1 << 24)

bool
ts_spread_setting (TsScope *s, const char *what, TsInts given, int n, int64_t least,
                   int64_t fallback, int64_t out[3])
{
  if (given.n > 1 && given.n != n)
    return ts_fail (s, "%s must be one number or %d, not %s", what, n, ts_show (given));
  for (int i = 0; i < 3; i++) {
    int own = i - (3 - n);

    out[i] = own < 0 ? least : given.n == 0 ? fallback : given.v[given.n == 1 ? 0 : own];
    if (out[i] < least || out[i] > LARGEST_SETTING)
      return ts_fail (s, "%s must be from %" PRId64 " to %d, not %s", what, least, LARGEST_SETTING,
                      ts_show (given));
  }
  return !ts_scope_failed (s);
}

TsTensor *
ts_open_window (TsScope *s, TsSlidingWindow *w, TsTensor *x, int n, TsSlide slide)
{
  if (!ts_need_real (s, x) || !ts_need_rank (s, x, "the input", n + 1, n + 2))
    return NULL;
  x = x->rank == n + 1 ? ts_unsqueeze (s, x, 0) : x;
  if (!x || !ts_spread_setting (s, "the stride", slide.stride, n, 1, 1, w->stride)
      || !ts_spread_setting (s, "the padding", slide.padding, n, 0, 0, w->padding)
      || !ts_spread_setting (s, "the dilation", slide.dilation, n, 1, 1, w->dilation))
    return NULL;
  w->batch = x->shape[0];
  w->in_channels = w->out_channels = x->shape[1];
  w->groups = 1;
  for (int i = 0; i < 3; i++)
    w->input[i] = i < 3 - n ? 1 : x->shape[i + n - 1];
  if (ts_volume (w->input) > INT32_MAX || ts_volume (w->input) == 0)
    return ts_fail (s, "a plane must have from 1 to %d elements, but the shape is %s", INT32_MAX,
                    TS_SHOW (x));
  return x;
}

bool
ts_fit_window (TsScope *s, TsSlidingWindow *w, int n, bool ceil_mode)
{
  for (int i = 0; i < 3 && !ts_scope_failed (s); i++) {
    int64_t room = w->input[i] + 2 * w->padding[i] - (w->kernel[i] - 1) * w->dilation[i] - 1
                   + (ceil_mode ? w->stride[i] - 1 : 0);

    if (room < 0)
      return ts_fail (s, "a window of %s does not fit in a plane of %s with padding %s",
                      ts_show ((TsInts){ w->kernel + 3 - n, n }),
                      ts_show ((TsInts){ w->input + 3 - n, n }),
                      ts_show ((TsInts){ w->padding + 3 - n, n }));
    w->output[i] = room / w->stride[i] + 1;
    if (ceil_mode && (w->output[i] - 1) * w->stride[i] >= w->input[i] + w->padding[i])
      w->output[i]--;
  }
  return !ts_scope_failed (s);
}

TsTensor *
ts_close_window (TsScope *s, TsTensor *out, TsTensor *x)
{
  return out && out->rank > x->rank ? ts_squeeze (s, out, TS_INTS (0)) : out;
}
