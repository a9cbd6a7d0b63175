/* Making complex numbers, and taking them apart. */
#include "ops/complex-private.h"

#include <complex.h>
#include <math.h>

#define FAMILY "Complex numbers"
#define SAMPLE "(tensor([1 + 2j, -3j]))"

static void
append_part (GString *text, double part)
{
  ts_dtype_append_element (text, TS_FLOAT64, &part);
  if (g_str_has_suffix (text->str, ".0"))
    g_string_truncate (text, text->len - 2);
}

static void
describe_number (gpointer data, GString *text)
{
  const double *parts = data;
  bool is_imaginary = parts[0] == 0 && !signbit (parts[0]);

  if (!is_imaginary) {
    append_part (g_string_append_c (text, '('), parts[0]);
    g_string_append (text, signbit (parts[1]) && !isnan (parts[1]) ? "" : "+");
  }
  append_part (text, parts[1]);
  g_string_append (text, is_imaginary ? "j" : "j)");
}

static const TsObjectClass number_class = { "complex", NULL, describe_number, g_free };

TsValue *
ts_value_new_complex (double complex number)
{
  return ts_value_new_object (&number_class, g_memdup2 (&number, sizeof number));
}

bool
ts_value_is_complex (const TsValue *value)
{
  return value->kind == TS_VALUE_OBJECT && value->klass == &number_class;
}

double complex
ts_value_get_complex (const TsValue *value)
{
  if (ts_value_is_complex (value))
    return *(const double complex *) value->data;
  return value->kind == TS_VALUE_FLOAT ? value->number : (double) value->integer;
}

static TsTensor *
pairs_gradient (TsScope *s, TsFlow *f)
{
  return ts_is_complex (f->g) ? ts_view_as_real (s, f->g) : ts_view_as_complex (s, f->g);
}

TsTensor *
ts_view_as_real (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  if (!ts_is_complex (x))
    return ts_fail (s, "the input must be complex, not %s", ts_dtype_get_name (x->dtype));
  if (!ts_need_room (s, x->rank + 1))
    return NULL;
  return TS_RECORD_VIEW (s, ts_prim_view_as_pairs (s, x), "view_as_real", pairs_gradient,
                         TS_INPUTS (x));
}

TsTensor *
ts_view_as_complex (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  if ((x->dtype != TS_FLOAT32 && x->dtype != TS_FLOAT64) || x->rank == 0
      || x->shape[x->rank - 1] != 2)
    return ts_fail (s, "the input must be float32 or float64 with a last axis of 2, not %s %s",
                    ts_dtype_get_name (x->dtype), TS_SHOW (x));

  bool is_paired = x->strides[x->rank - 1] == 1 && x->offset % 2 == 0 && !x->storage->nominal
                   && !x->storage->lazy;
  for (int i = 0; i < x->rank - 1; i++)
    is_paired &= x->strides[i] % 2 == 0;

  TsTensor *view = is_paired ? ts_prim_alias (s, x) : ts_prim_copy_new (s, x, x->dtype, NULL);
  if (!view)
    return NULL;
  view->dtype = x->dtype == TS_FLOAT32 ? TS_COMPLEX64 : TS_COMPLEX128;
  view->offset /= 2;
  view->rank--;
  for (int i = 0; i < view->rank; i++)
    view->strides[i] /= 2;
  return TS_RECORD_VIEW (s, view, "view_as_complex", pairs_gradient, TS_INPUTS (x));
}

static TsTensor *
part_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *zero = ts_integer (s, 0);

  return *(const int *) f->attributes ? ts_complex (s, zero, f->g) : ts_complex (s, f->g, zero);
}

static TsTensor *
view_part (TsScope *s, TsTensor *x, int part)
{
  return TS_RECORD_VIEW (s, ts_prim_view_part (s, x, part), part ? "imag" : "real", part_gradient,
                         TS_INPUTS (x), TS_ATTRIBUTES (part));
}

TsTensor *
ts_real (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  return ts_is_complex (x) ? view_part (s, x, 0) : x;
}

TsTensor *
ts_imag (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  return ts_is_complex (x) ? view_part (s, x, 1) : ts_zeros_like (s, x);
}

static TsTensor *
joining_gradient (TsScope *s, TsFlow *f)
{
  return (f->input ? ts_imag : ts_real) (s, f->g);
}

TsTensor *
ts_complex (TsScope *s, TsTensor *real, TsTensor *imag)
{
  TS_ENTER (s);

  TsTensor *parts[] = { real, imag };
  TsDType dtype = ts_result_type (parts, 2) == TS_FLOAT64 ? TS_COMPLEX128 : TS_COMPLEX64;
  TsShape shape;
  if (!ts_need_real (s, real) || !ts_need_real (s, imag)
      || !ts_broadcast_shape (s, parts, 2, &shape))
    return NULL;

  TsTensor *out =
      ts_prim_new (s, ts_prim_place (s, dtype, parts, 2), dtype, TS_AS_INTS (shape), NULL);
  for (int i = 0; i < 2; i++)
    ts_prim_copy (s, ts_prim_view_part (s, out, i), parts[i]);
  return TS_RECORD (s, out, "complex", joining_gradient, TS_INPUTS (real, imag));
}

TsTensor *
ts_polar (TsScope *s, TsTensor *magnitude, TsTensor *angle)
{
  TS_ENTER (s);

  TsTensor *real = ts_mul (s, magnitude, ts_cos (s, angle));
  return ts_complex (s, real, ts_mul (s, magnitude, ts_sin (s, angle)));
}

TsTensor *
ts_conj (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  return ts_is_complex (x) ? ts_apply_complex (s, "conj", &x, 1) : x;
}

TsTensor *
ts_adjoint (TsScope *s, TsTensor *x)
{
  return ts_conj (s, ts_transpose (s, x, -2, -1));
}

TsTensor *
ts_angle (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  return ts_is_complex (x) ? ts_apply_complex (s, "angle", &x, 1)
                           : ts_atan2 (s, ts_zeros_like (s, x), x);
}

static TsValue *
make_complex (TsScope *s, const TsArg *a)
{
  if (a[0].v->kind == TS_VALUE_TENSOR || a[1].v->kind == TS_VALUE_TENSOR)
    return ts_value_new_tensor (ts_complex (s, a[0].t, a[1].t));

  double complex first = ts_value_get_complex (a[0].v), second = ts_value_get_complex (a[1].v);
  union {
    double parts[2];
    double complex whole;
  } sum = { { creal (first) - cimag (second),
              ts_value_is_complex (a[0].v) ? cimag (first) + creal (second) : creal (second) } };
  return ts_value_new_complex (sum.whole);
}

static TsTensor *
take_adjoint (TsScope *s, TsTensor *x)
{
  return ts_need_rank (s, x, "the input", 2, TS_MAX_RANK) ? ts_adjoint (s, x) : NULL;
}

TS_OP (complex, "real:T, imag:T=0", "Complex numbers from their two parts.",
       "complex(ones(2), arange(2.0))", "", make_complex (s, a));
TS_OP (polar, "abs:T, angle:T", "Complex numbers from their magnitudes and phases.",
       "polar(ones(2), tensor([0, pi / 2]))", "", ts_polar (s, a[0].t, a[1].t));
TS_OP (real, "input:T", "The real parts.", "real" SAMPLE, "", ts_real (s, a[0].t));
TS_OP (imag, "input:T", "The imaginary parts.", "imag" SAMPLE, "", ts_imag (s, a[0].t));
TS_OP (angle, "input:T", "The phase, in radians.", "angle" SAMPLE, "", ts_angle (s, a[0].t));
TS_OP (conj, "input:T", "The conjugate: the imaginary parts change their sign.", "conj" SAMPLE, "",
       ts_conj (s, a[0].t));
TS_OP (conj_physical, "input:T", "The same as conj.", "conj_physical" SAMPLE, "",
       ts_conj (s, a[0].t));
TS_OP (resolve_conj, "input:T", "The tensor itself, since conj computes at once.",
       "resolve_conj" SAMPLE, "", a[0].t);
TS_OP (adjoint, "input:T", "x.mH: the conjugate transpose of the last two axes.",
       "adjoint(eye(2) * 1j)", "", take_adjoint (s, a[0].t));
TS_OP (sgn, "input:T", "x / abs(x), or 0 at 0.", "sgn" SAMPLE, "",
       ts_is_complex (a[0].t) ? ts_apply_complex (s, "sgn", &a[0].t, 1) : ts_sign (s, a[0].t));
TS_OP (view_as_real, "input:T", "A view with the two parts along a new last axis.",
       "view_as_real" SAMPLE, "", ts_view_as_real (s, a[0].t));
TS_OP (view_as_complex, "input:T", "A complex view of a last axis of size 2.",
       "view_as_complex(ones(3, 2))", "", ts_view_as_complex (s, a[0].t));
TS_OP (is_complex, "input:T", "Whether the dtype is complex.", "is_complex" SAMPLE, "",
       ts_is_complex (a[0].t));
TS_METHOD (cfloat, "input:T", "The tensor as complex64.", "ones(2).cfloat()", "",
           ts_to_dtype (s, a[0].t, TS_COMPLEX64));
TS_METHOD (cdouble, "input:T", "The tensor as complex128.", "ones(2).cdouble()", "",
           ts_to_dtype (s, a[0].t, TS_COMPLEX128));
