/* The table of operations, which the language, completion, the reference page and the tests read.
 * It never changes, so any thread may use it. */
#pragma once

#include "core/value.h"

typedef struct TsOp TsOp;

/* Every operation, sorted by name; ends with NULL. In-place forms are not listed apart. */
const TsOp *const *ts_op_list (void);

/* Finds "add", or its in-place form "add_". NULL if there is none. */
const TsOp *ts_op_find (const char *name);

/* As ts_op_find(), for `x.name(...)`: PyTorch's method wins where it differs from the function. */
const TsOp *ts_op_find_method (const char *name);

const char *ts_op_get_name (const TsOp *op);
const char *ts_op_get_family (const TsOp *op);    /* "Reductions" */
const char *ts_op_get_signature (const TsOp *op); /* "sum(input, dim=None, keepdim=False)" */
const char *ts_op_get_help (const TsOp *op);      /* one line */
const char *ts_op_get_example (const TsOp *op);   /* one line of script that runs on its own */
const char *ts_op_get_origins (const TsOp *op);   /* its names in the five libraries, or "" */
bool ts_op_has_in_place (const TsOp *op);

/* Calls an operation. The last `n_keywords` of `args` are named by `keywords`. Returns a new
 * reference, or NULL with the scope failed; the message starts with the operation's name.
 *
 * Python's operators are add, sub, mul, div, floor_divide, remainder, pow, matmul, neg, eq, ne,
 * lt, le, gt, ge and bitwise_and, _or, _xor, _not, _left_shift and _right_shift. Either operand
 * may be a number. `x[i]` is getitem (x, i) and `x[i] = v` is setitem (x, i, v). `x.T` is T (x). */
TsValue *ts_op_call (TsScope *s, const TsOp *op, TsValue *const *args, int n_args,
                     const char *const *keywords, int n_keywords);
