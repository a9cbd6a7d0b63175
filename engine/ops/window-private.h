/* What convolution and pooling share. */
#pragma once

#include "ops/define.h"

/* Spreads one number, or one for each of the last `n` axes, over three. None gives `fallback`. */
bool ts_spread_setting (TsScope *s, const char *what, TsInts given, int n, int64_t least,
                        int64_t fallback, int64_t out[3]);

/* Checks x, gives it a batch axis if it has none, and fills in the window but for the kernel and
 * the output. No stride means 1. */
TsTensor *ts_open_window (TsScope *s, TsSlidingWindow *w, TsTensor *x, int n, TsSlide slide);

/* Fills in the output's sizes. */
bool ts_fit_window (TsScope *s, TsSlidingWindow *w, int n, bool ceil_mode);

/* Takes away the batch axis again, if x had none. */
TsTensor *ts_close_window (TsScope *s, TsTensor *out, TsTensor *x);
