/* Results that lie in memory otherwise than in PyTorch, as a convolution's does for speed. Private
 * to the engine.
 *
 * Whether a reshape is a view or a copy depends on the layout, so such a result's storage also
 * has a nominal one: PyTorch's. The result, its views, and the copies that would have been views
 * are a family. They hold equal values until one is written to. Before that write, the whole
 * family moves to one block in the nominal layout, and so becomes plain views of it. Nodes keep
 * the old blocks, and work that never writes pays nothing. */
#pragma once

#include "core/node.h"

/* Starts a family, unless x's axes do lie in `order`. x is whole, and has no views. */
void ts_nominal_declare (TsTensor *x, const int *order);

/* Takes in a view of storage that has a nominal layout; false if it is no view in that layout. */
bool ts_nominal_join (TsTensor *view);

/* Takes in a new copy of x that stands for the view of it with these nominal strides. */
void ts_nominal_stand_in (TsScope *s, TsTensor *copy, TsTensor *x, const int64_t *strides);

/* x with its nominal offset and strides, for their sake alone. */
TsTensor ts_nominal_get (const TsTensor *x);

/* Moves x's family to its nominal layout, if it is spread over several blocks or if `always`. */
void ts_nominal_realize (TsScope *s, TsTensor *x, bool always);

/* Makes the layout of x's storage its nominal one too. Its family must not be spread. */
void ts_nominal_forget (TsTensor *x);
