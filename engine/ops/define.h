/* What a file of operations needs: the descriptor macro, and the checks that they all make. */
#pragma once

#include "core/node.h"
#include "ops/ops.h"
#include "ops/table.h"
#include "primitives/primitives.h"

/* One argument of a call from a script, converted by its parameter's type:
 *
 *   T  a tensor, or a number as one   i  an integer   d  a dtype; None is TS_DTYPE_AUTO
 *   L  a list of tensors              f  a float      D  a device, the scope's during the call
 *   I  integers, or one               b  a bool       g  whether the result requires a gradient
 *   v  any value                      s  a string
 *
 * None is accepted where it is the default, or where `?` follows the type. `*name:I` also takes
 * its integers as separate arguments. */
typedef struct {
  bool given; /* not None */
  TsValue *v;
  union {
    TsTensor *t;
    int64_t i;
    double f;
    bool b;
    const char *s;
    TsInts ints;
    TsDType dtype;
    TsDevice *device;
    struct {
      TsTensor **list;
      int n;
    };
  };
} TsArg;

typedef struct TsSignature TsSignature;

struct TsOp {
  const char *name, *family;
  const char *parameters; /* "input:T, dim:I=None, keepdim:b=False" */
  const char *help, *example, *origins;
  TsValue *(*call) (TsScope *s, const TsArg *a);
  bool has_in_place;

  /* Filled in when the table is first used. */
  bool is_in_place;
  TsSignature *signature;
};

TsValue *ts_value_take_string (char *string);

static inline TsValue *
ts_value_pass (TsValue *value)
{
  return value;
}

/* clang-format off */
#define TS_RESULT(result)                                                                          \
  _Generic ((result), TsTensor *: ts_value_new_tensor, TsValue *: ts_value_pass,                   \
            bool: ts_value_new_bool, int: ts_value_new_int, int64_t: ts_value_new_int,             \
            double: ts_value_new_float, char *: ts_value_take_string) (result)
/* clang-format on */

/* The linker gathers the descriptors of all files into one section, which is the table. */
#define TS_DESCRIBE(id, name, in_place, parameters, help, example, origins, result)                \
  static TsValue *call_##id (TsScope *s, const TsArg *a)                                           \
  {                                                                                                \
    return TS_RESULT (result);                                                                     \
  }                                                                                                \
  static const TsOp op_##id = { name,    FAMILY,  parameters, help,                                \
                                example, origins, call_##id,  in_place };                          \
  static const TsOp *const entry_##id __attribute__ ((used, retain, section ("ts_ops"))) = &op_##id

/* Describes an operation of the file's FAMILY: parameters, help, example, its names in the five
 * libraries (ChAI, DiffSharp, PyEDDL, agate and nnlib, by the letters C, D, E, A and N), and an
 * expression of `s` and `a` that calls it. TS_OP_ gives it an in-place form too. TS_METHOD is what
 * `x.name(...)` means, where that differs. */
#define TS_OP(name, ...) TS_DESCRIBE (name, #name, false, __VA_ARGS__)
#define TS_OP_(name, ...) TS_DESCRIBE (name, #name, true, __VA_ARGS__)
#define TS_METHOD(name, ...) TS_DESCRIBE (method_##name, "Tensor." #name, false, __VA_ARGS__)

#define TS_MADE ", dtype:d=None, device:D=None, requires_grad:g=False"

/* These pass the NULL of a failed operation through. */
#define TS_SHAPE(x) ((x) ? ts_tensor_get_shape (x) : TS_NO_INTS)
#define TS_LIST(...)                                                                               \
  (TsTensor *[]){ __VA_ARGS__ }, (int) G_N_ELEMENTS (((TsTensor *[]){ __VA_ARGS__ }))

/* An axis as 0 to rank - 1, or -1 with the scope failed. A rank of 0 counts as 1. */
int ts_resolve_axis (TsScope *s, int64_t dim, int rank);

/* Distinct axes as a bit mask; none means all. */
uint64_t ts_resolve_axes (TsScope *s, TsInts dims, int rank);

/* The dtype of a result that mixes these operands, by PyTorch's rules. NULLs are skipped. */
TsDType ts_result_type (TsTensor *const *tensors, int n);

/* Each fails, naming `what`, unless it holds. */
bool ts_need_real (TsScope *s, TsTensor *x);
bool ts_need_float (TsScope *s, TsTensor *x, const char *what);
bool ts_need_index (TsScope *s, TsTensor *x, const char *what);
bool ts_need_rank (TsScope *s, TsTensor *x, const char *what, int low, int high);
bool ts_need_same_dtype (TsScope *s, TsTensor *a, TsTensor *b);
bool ts_need_room (TsScope *s, int rank);

/* The position of `text` among the NULL-terminated choices, or -1 with the scope failed. */
int ts_choose (TsScope *s, const char *what, const char *text, const char *const *choices);

/* Whether any element is true. It waits for the device. */
bool ts_is_any (TsScope *s, TsTensor *mask);

/* Integers from the host as a tensor beside `neighbour`. */
TsTensor *ts_upload_ints (TsScope *s, TsInts ints, TsTensor *neighbour);

/* 0 to n - 1, as int64, beside `neighbour`. */
TsTensor *ts_count_to (TsScope *s, int64_t n, TsTensor *neighbour);

/* A vector as a tensor of `rank` axes that lies along `axis`. */
TsTensor *ts_lay_along (TsScope *s, TsTensor *vector, int axis, int rank);

/* Sums away what broadcasting added. */
TsTensor *ts_sum_to (TsScope *s, TsTensor *x, TsInts shape);

/* A formula as a differentiable operation, in the operands' common dtype. Its gradients of every
 * order are derived from its text. */
TsTensor *ts_compute (TsScope *s, const TsFormula *formula, TsTensor *const *inputs);

#define TS_COMPUTE(s, text, ...)                                                                   \
  ts_compute (s, ts_formula_get (text), (TsTensor *[]){ __VA_ARGS__ })

/* Makes `view`, an alias of x with new geometry, a view for autograd too. */
TsTensor *ts_record_view (TsScope *s, TsTensor *view, const TsRecord *record);

#define TS_RECORD_VIEW(s, view, ...) ts_record_view (s, view, &(TsRecord){ __VA_ARGS__ })

/* Adds g, the gradient of a view of `base`, to that part of base's gradient. False, with nothing
 * done, if no strides show the part or the gradient is being recorded. */
bool ts_add_through_view (TsScope *s, TsTensor *total, TsTensor *base, TsTensor *view, TsTensor *g);

/* Gives a view whose base is a leaf a new history, which goes straight to that leaf. */
void ts_renew_view (TsTensor *view);

/* An in-place operation is ts_store_result (s, x, op (s, ts_preserve (s, x), ...)). Preserving
 * copies x if a gradient may need its old values. */
TsTensor *ts_preserve (TsScope *s, TsTensor *x, TsTensor *const *others, int n_others);
TsTensor *ts_store_result (TsScope *s, TsTensor *x, TsTensor *result);

/* The body of ts_op_ (s, x, ...): `result` is ts_op (s, x, ...), and the rest its other tensors. */
#define TS_IN_PLACE(result, ...)                                                                   \
  TS_ENTER (s);                                                                                    \
  TsTensor *target = x;                                                                            \
  x = ts_preserve (s, x, TS_LIST (__VA_ARGS__));                                                   \
  return ts_store_result (s, target, result)

/* Conversions for operations that look at a `v` argument themselves. */
TsTensor *ts_value_to_tensor (TsScope *s, const TsValue *value, const char *what);
bool ts_value_to_int (TsScope *s, const TsValue *value, const char *what, int64_t *integer);
TsValue *ts_value_new_tensors (TsTensor *const *tensors, int64_t n);
TsValue *ts_value_new_pair (TsTensor *values, TsTensor *indices); /* values= and indices= */

/* Calls a script's function on tensors, for its tensor. */
TsTensor *ts_call_function (TsScope *s, TsTensor *const *inputs, int n_inputs, gpointer function);

/* For reductions over the axes in a bit mask: how many elements each result covers; those axes
 * merged into one last axis; and a result in the shape that reducing x gives. */
int64_t ts_count_over (const TsTensor *x, uint64_t axes);
TsTensor *ts_merge_last (TsScope *s, TsTensor *x, uint64_t axes);
TsTensor *ts_reshape_reduced (TsScope *s, TsTensor *result, TsTensor *x, uint64_t axes,
                              bool keepdim);

/* The product of two stacks of matrices with equal leading axes, plus a row unless `bias` is NULL.
 * It is laid out like `like`, unless that is NULL. */
TsTensor *ts_multiply (TsScope *s, TsTensor *a, TsTensor *b, TsTensor *bias, TsTensor *like);

/* Broadcasts the leading axes of up to three stacks of matrices. */
bool ts_broadcast_matrices (TsScope *s, TsTensor **matrices, int n);
