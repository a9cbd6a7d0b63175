/* Makes a script's tensors share memory where PyTorch's would, by primitives/nominal.h. */
#pragma once

#include "ops/table.h"

/* Before a call whose first argument is the tensor x. */
void ts_aliasing_prepare (TsScope *s, const TsOp *op, TsTensor *x);

/* After a call: takes its result, and returns it or one with the same values. */
TsValue *ts_aliasing_settle (TsScope *s, const TsOp *op, TsValue *const *args, int n_args,
                             TsValue *result);

/* x.grad, which PyTorch lays out like x; NULL if there is none. */
TsTensor *ts_aliasing_get_grad (TsTensor *x);
