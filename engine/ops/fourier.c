/* torch.fft. All of it is made of one unscaled complex transform along one axis. */
#include "cpu/fourier.h"
#include "cpu/cpu.h"
#include "ops/complex-private.h"

#include <math.h>

#define FAMILY "Fourier transforms"
#define TASK_ELEMENTS 32768
#define MAX_LENGTH ((int64_t) 1 << 30)

typedef struct {
  char *rows;
  int64_t count, length, rows_per_task;
  bool inverse;
  int lacks_memory;
} Work;

typedef struct {
  int axis;
  bool inverse;
} Pass;

static void
run_task (void *data, int64_t task)
{
  Work *work = data;
  int64_t first = task * work->rows_per_task;

  if (!ts_cpu_transform_rows (work->rows + first * work->length * 16,
                              MIN (work->rows_per_task, work->count - first), work->length,
                              work->inverse))
    g_atomic_int_set (&work->lacks_memory, true);
}

static void
transform_rows (TsScope *s, TsTensor *rows, bool inverse)
{
  int64_t total = ts_tensor_get_numel (rows), length = rows->shape[rows->rank - 1];
  Work work = { ts_tensor_get_data (rows), total / length, length, MAX (TASK_ELEMENTS / length, 4),
                inverse };
  int64_t tasks = (work.count + work.rows_per_task - 1) / work.rows_per_task;
  GError *error = NULL;

  if (!s->host->backend->claim (
          length * TS_FOURIER_BYTES_PER_ELEMENT * ts_cpu_count_workers (tasks, 8 * total), &error))
    ts_scope_take_error (s, error);
  ts_prim_run_on_host (s, tasks, 8 * total, run_task, &work);
  if (work.lacks_memory)
    ts_fail (s, "there is not enough memory for a transform of length %" PRId64, length);
}

static TsTensor *transform (TsScope *s, TsTensor *x, Pass pass);

static TsTensor *
transform_gradient (TsScope *s, TsFlow *f)
{
  const Pass *pass = f->attributes;

  return transform (s, f->g, (Pass){ pass->axis, !pass->inverse });
}

static TsTensor *
transform (TsScope *s, TsTensor *x, Pass pass)
{
  if (ts_scope_failed (s))
    return NULL;

  TsDType dtype = ts_dtype_promote (x->dtype, TS_COMPLEX64);
  TsTensor *rows = ts_transpose (s, ts_detach (s, x), pass.axis, -1);
  ts_prim_place (s, dtype, &rows, 1);
  if ((rows = ts_prim_copy_new (s, rows, TS_COMPLEX128, NULL)))
    transform_rows (s, rows, pass.inverse);
  return TS_RECORD (s, ts_prim_copy_new (s, ts_transpose (s, rows, pass.axis, -1), dtype, NULL),
                    "fft", transform_gradient, TS_INPUTS (x), TS_ATTRIBUTES (pass));
}

/* Cuts an axis, or adds zeros at its end. */
static TsTensor *
resize (TsScope *s, TsTensor *x, int axis, int64_t length)
{
  if (!x || x->shape[axis] >= length)
    return x && x->shape[axis] > length ? ts_narrow (s, x, axis, 0, length) : x;

  TsShape shape = ts_shape_from (TS_SHAPE (x));
  shape.v[axis] = length - x->shape[axis];
  return ts_cat (s, TS_LIST (x, ts_new_zeros (s, x, TS_AS_INTS (shape))), axis);
}

/* A real signal's whole spectrum, from its first half. */
static TsTensor *
mirror (TsScope *s, TsTensor *half, int axis, int64_t length)
{
  TsTensor *rest = ts_flip (s, ts_narrow (s, half, axis, 1, (length - 1) / 2), TS_INTS (axis));

  return ts_cat (s, TS_LIST (half, ts_conj (s, rest)), axis);
}

/* Fills in the axes and each one's length. */
static bool
plan (TsScope *s, TsFourierKind kind, TsTensor *x, TsInts sizes, TsInts dims, TsShape *axes,
      TsShape *lengths)
{
  axes->n = lengths->n = dims.n ?: sizes.n ?: x->rank;
  if (sizes.n && sizes.n != axes->n)
    return ts_fail (s, "there are %d sizes for %d axes", sizes.n, axes->n);
  if (!ts_need_rank (s, x, "the input", MAX (axes->n, 1), TS_MAX_RANK))
    return false;
  ts_resolve_axes (s, dims, x->rank);
  for (int i = 0; i < axes->n && !ts_scope_failed (s); i++) {
    axes->v[i] = ts_resolve_axis (s, dims.n ? dims.v[i] : i - axes->n, x->rank);

    int64_t own = x->shape[axes->v[i]];
    lengths->v[i] = sizes.n && sizes.v[i] != -1                      ? sizes.v[i]
                    : kind == TS_FOURIER_TO_REAL && i == axes->n - 1 ? 2 * (own - 1)
                                                                     : own;
    if (lengths->v[i] < 1 || lengths->v[i] > MAX_LENGTH)
      return ts_fail (s, "a transform has from 1 to %" PRId64 " points, not %" PRId64, MAX_LENGTH,
                      lengths->v[i]);
  }
  return !ts_scope_failed (s);
}

TsTensor *
ts_fft (TsScope *s, TsFourierKind kind, TsTensor *x, TsInts sizes, TsInts dims, const char *norm)
{
  TS_ENTER (s);

  bool inverse = kind == TS_FOURIER_INVERSE || kind == TS_FOURIER_TO_REAL;
  int scaling = ts_choose (s, "norm", norm ?: "backward",
                           (const char *[]){ "backward", "ortho", "forward", NULL });
  TsShape axes, lengths;
  double points = 1;

  if (kind == TS_FOURIER_FROM_REAL && ts_is_complex (x))
    return ts_fail (s, "the input must be real, not %s", ts_dtype_get_name (x->dtype));
  if (!plan (s, kind, x, sizes, dims, &axes, &lengths))
    return NULL;

  /* The axis that is halved comes while the signal is real: first going forward, else last. */
  for (int k = 0; k < axes.n; k++) {
    int i = inverse ? k : axes.n - 1 - k, axis = (int) axes.v[i];
    int64_t length = lengths.v[i], half = length / 2 + 1;
    bool is_halved = kind >= TS_FOURIER_FROM_REAL && i == axes.n - 1;

    x = is_halved && inverse ? mirror (s, resize (s, x, axis, half), axis, length)
                             : resize (s, x, axis, length);
    x = transform (s, x, (Pass){ axis, inverse });
    if (is_halved)
      x = ts_contiguous (s, inverse ? ts_real (s, x) : resize (s, x, axis, half));
    points *= (double) length;
  }

  double power = (inverse ? 2 - scaling : scaling) / 2.0;
  return power > 0 ? ts_mul (s, x, ts_scalar (s, pow (points, -power))) : x;
}

static TsTensor *
shift (TsScope *s, TsTensor *x, TsInts dims, int direction)
{
  uint64_t axes = ts_resolve_axes (s, dims, x->rank);

  for (int i = 0; x && i < x->rank; i++)
    if (axes >> i & 1)
      x = ts_roll (s, x, TS_INTS (direction * (x->shape[i] / 2)), TS_INTS (i));
  return x;
}

static TsTensor *
list_frequencies (TsScope *s, const TsArg *a, bool is_half)
{
  int64_t n = a[0].i;
  TsTensor *k = ts_iota (s, TS_INTS (is_half && n >= 0 ? n / 2 + 1 : n), TS_INT64);

  if (!is_half && k)
    k = ts_where (s, ts_lt (s, k, ts_integer (s, (n + 1) / 2)), k,
                  ts_sub (s, k, ts_integer (s, n)));
  return ts_div (s, ts_to_dtype (s, k, a[2].given ? a[2].dtype : TS_FLOAT32),
                 ts_scalar (s, (double) n * a[1].f));
}

/* level - (1 - level) cos, over one period. */
static TsTensor *
make_window (TsScope *s, const TsArg *a, double level)
{
  TsTensor *k = ts_iota (s, TS_INTS (a[0].i), a[2].given ? a[2].dtype : TS_FLOAT32);

  if (!ts_need_float (s, k, "the dtype") || a[0].i == 1)
    return ts_ones_like (s, k);
  return TS_COMPUTE (s, "k, turn, level -> level - (1 - level) * cos(k * turn)", k,
                     ts_scalar (s, 2 * G_PI / (double) (a[0].i - !a[1].b)), ts_scalar (s, level));
}

static TsTensor *
transform_frames (TsScope *s, const TsArg *a)
{
  TsTensor *x = a[0].t, *window = a[4].t;
  int64_t n = a[1].i, width = a[3].given ? a[3].i : n;
  bool is_half = a[8].given ? a[8].b : !ts_is_complex (x) && !ts_is_complex (window);

  if (!ts_need_rank (s, x, "the input", 1, 2) || width < 1 || width > n || n > MAX_LENGTH)
    return ts_fail (s, "win_length must be from 1 to n_fft, which is %" PRId64, n);
  if (window && !ts_ints_equal (TS_SHAPE (window), TS_INTS (width)))
    return ts_fail (s, "the window must have shape (%" PRId64 ",), not %s", width,
                    TS_SHOW (window));
  window = ts_pad (s, window ?: ts_new_full (s, x, TS_INTS (width), ts_integer (s, 1)),
                   TS_INTS ((n - width) / 2, (n - width + 1) / 2), "constant", 0);
  if (a[5].b)
    x = ts_squeeze (s, ts_pad (s, ts_unsqueeze (s, x, 0), TS_INTS (n / 2, n / 2), a[6].s, 0),
                    TS_INTS (0));
  x = ts_mul (s, ts_unfold (s, x, -1, n, a[2].given ? a[2].i : n / 4), window);
  x = ts_fft (s, is_half ? TS_FOURIER_FROM_REAL : TS_FOURIER_FORWARD, x, TS_NO_INTS, TS_INTS (-1),
              a[7].b ? "ortho" : NULL);
  x = ts_transpose (s, x, -2, -1);
  return a[9].b ? x : ts_view_as_real (s, x);
}

#define TRANSFORMS(name, kind, help)                                                               \
  TS_OP (fft_##name, "input:T, n:i=None, dim:i=-1, norm:s=None", help " along one axis.",          \
         "torch.fft." #name "(arange(4.0))", "",                                                   \
         ts_fft (s, kind, a[0].t, (TsInts){ &a[1].i, a[1].given }, TS_INTS (a[2].i), a[3].s));     \
  TS_OP (fft_##name##2, "input:T, s:I=None, dim:I=None, norm:s=None",                              \
         help " along the last two axes.", "torch.fft." #name "2(eye(3))", "",                     \
         ts_fft (s, kind, a[0].t, a[1].ints, a[2].given ? a[2].ints : TS_INTS (-2, -1), a[3].s));  \
  TS_OP (fft_##name##n, "input:T, s:I=None, dim:I=None, norm:s=None", help " along all axes.",     \
         "torch.fft." #name "n(eye(3))", "",                                                       \
         ts_fft (s, kind, a[0].t, a[1].ints, a[2].ints, a[3].s))

TRANSFORMS (fft, TS_FOURIER_FORWARD, "The discrete Fourier transform");
TRANSFORMS (ifft, TS_FOURIER_INVERSE, "The inverse of fft");
TRANSFORMS (rfft, TS_FOURIER_FROM_REAL, "The half of a real signal's transform that tells all,");
TRANSFORMS (irfft, TS_FOURIER_TO_REAL, "The inverse of rfft");
TS_OP (fft_fftshift, "input:T, dim:I=None", "Moves frequency 0 to the middle.",
       "torch.fft.fftshift(arange(5))", "", shift (s, a[0].t, a[1].ints, 1));
TS_OP (fft_ifftshift, "input:T, dim:I=None", "The inverse of fftshift.",
       "torch.fft.ifftshift(arange(5))", "", shift (s, a[0].t, a[1].ints, -1));
TS_OP (fft_fftfreq, "n:i, d:f=1.0" TS_MADE, "The frequencies of fft, for samples d apart.",
       "torch.fft.fftfreq(5)", "", list_frequencies (s, a, false));
TS_OP (fft_rfftfreq, "n:i, d:f=1.0" TS_MADE, "The frequencies of rfft, for samples d apart.",
       "torch.fft.rfftfreq(5)", "", list_frequencies (s, a, true));
TS_OP (hann_window, "window_length:i, periodic:b=True" TS_MADE, "A raised cosine, from 0 to 1.",
       "hann_window(8)", "", make_window (s, a, 0.5));
TS_OP (hamming_window, "window_length:i, periodic:b=True" TS_MADE,
       "A raised cosine, from 0.08 to 1.", "hamming_window(8)", "", make_window (s, a, 0.54));
TS_OP (stft,
       "input:T, n_fft:i, hop_length:i=None, win_length:i=None, window:T=None, center:b=True, "
       "pad_mode:s='reflect', normalized:b=False, onesided:b=None, return_complex:b=True",
       "The transforms of overlapping frames, as frequencies by time.",
       "stft(randn(64), 16, window=hann_window(16), return_complex=True)", "",
       transform_frames (s, a));
