/* What subscripts need of gather and scatter. `axis` is resolved and `index` holds integers. */
#pragma once

#include "core/scope.h"

/* The slices at `index`, whose shape takes the axis's place. With `wrap`, -1 is the last. */
TsTensor *ts_pick_slices (TsScope *s, TsTensor *x, int axis, TsTensor *index, bool wrap);

/* A copy of x with `items`, shaped as picking would give them, stored or added there. */
TsTensor *ts_place_slices (TsScope *s, TsTensor *x, int axis, TsTensor *index, TsTensor *items,
                           bool wrap, bool add);

/* The row-major positions of a bool tensor's true elements. It waits for the device. */
TsTensor *ts_find_true (TsScope *s, TsTensor *mask);
