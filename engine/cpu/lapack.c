#include "cpu/lapack.h"

#include "core/library.h"

#include <dlfcn.h>
#include <lapacke.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define QUICK_COST 1e7  /* multiplications that nobody would want to cancel */
#define MAX_SIDE 20000  /* beyond it, the sizes of LAPACK's work arrays overflow 32 bits */
#define NOT_FINITE (-1) /* as a routine's result; LAPACK itself would blame its first argument */
#define COLUMNS LAPACK_COL_MAJOR

/* clang-format off */
#define FUNCTIONS(F)                                                                               \
  F (LAPACKE_dgesdd) F (LAPACKE_zgesdd) F (LAPACKE_dsyevd) F (LAPACKE_zheevd) F (LAPACKE_dgeev)    \
  F (LAPACKE_zgeev) F (LAPACKE_dgeqrf) F (LAPACKE_zgeqrf) F (LAPACKE_dorgqr) F (LAPACKE_zungqr)    \
  F (LAPACKE_dpotrf) F (LAPACKE_zpotrf) F (LAPACKE_dgetrf) F (LAPACKE_zgetrf) F (LAPACKE_dgetrs)   \
  F (LAPACKE_zgetrs) F (LAPACKE_set_nancheck)
/* clang-format on */
TS_DEFINE_LIBRARY (lapack, TS_SONAME_LAPACK, FUNCTIONS)

#define EITHER(real, other, ...)                                                                   \
  (job->width == 1 ? lapack.LAPACKE_##real (COLUMNS, __VA_ARGS__)                                  \
                   : lapack.LAPACKE_##other (COLUMNS, __VA_ARGS__))

typedef struct {
  TsLapackCall call;
  char *data[4];
  int64_t count, at;
  int m, n, width; /* width is the doubles in an element */
  int info;
  void *scratch;
  int is_abandoned;
  GAsyncQueue *done;
} Job;

static int n_running; /* on threads of their own */

static int
count_columns (const Job *job, int index)
{
  const TsTensor *x = job->call.tensors[index];

  return (int) x->shape[x->rank - 1];
}

static bool
is_finite (const Job *job, const double *a)
{
  for (int64_t i = 0; i < (int64_t) job->m * job->n * job->width; i++)
    if (!isfinite (a[i]))
      return false;
  return true;
}

static int
run_svd (const Job *job, void **p)
{
  const TsTensor *vh = job->call.tensors[3];
  int rows = vh ? (int) vh->shape[vh->rank - 2] : 1;
  bool is_full = vh && rows == job->n && count_columns (job, 2) == job->m;

  return EITHER (dgesdd, zgesdd,
                 is_full ? 'A'
                 : vh    ? 'S'
                         : 'N',
                 job->m, job->n, p[0], job->m, p[1], p[2], job->m, p[3], rows);
}

/* A real matrix's conjugate pair of vectors comes as two real columns. They fill the first half of
 * the complex result, and move to a's memory to be spread out. */
static int
run_real_eig (const Job *job, double *a, double *values, double *vectors)
{
  int64_t n = job->n;
  double *real = job->scratch, *imag = real + n;
  int info = lapack.LAPACKE_dgeev (COLUMNS, 'N', 'V', job->n, a, job->n, real, imag, NULL, 1,
                                   vectors, job->n);

  memcpy (a, vectors, n * n * sizeof *a);
  for (int64_t j = 0; j < n && info == 0; j++) {
    const double *first = a + (j - (imag[j] < 0)) * n;

    values[2 * j] = real[j];
    values[2 * j + 1] = imag[j];
    for (int64_t i = 0; i < n; i++) {
      vectors[2 * (j * n + i)] = first[i];
      vectors[2 * (j * n + i) + 1] = imag[j] == 0 ? 0 : copysign (1, imag[j]) * first[n + i];
    }
  }
  return info;
}

static int
run_qr (const Job *job, void **p)
{
  int k = MIN (job->m, job->n), columns = count_columns (job, 1);
  size_t column_size = sizeof (double) * job->width * job->m;
  int info = EITHER (dgeqrf, zgeqrf, job->m, job->n, p[0], job->m, job->scratch);

  memset (p[1], 0, columns * column_size);
  memcpy (p[1], p[0], k * column_size);
  return info ?: EITHER (dorgqr, zungqr, job->m, columns, k, p[1], job->m, job->scratch);
}

static int
run_determinant (const Job *job, double *a, double *factors)
{
  const int *pivots = job->scratch;
  int info = EITHER (dgetrf, zgetrf, job->n, job->n, (void *) a, job->n, job->scratch);

  for (int64_t i = 0; i < job->n; i++)
    for (int part = 0; part < job->width; part++)
      factors[i * job->width + part] =
          a[i * (job->n + 1) * job->width + part] * (pivots[i] == i + 1 ? 1 : -1);
  return MIN (info, 0);
}

/* An upper triangle is its own LU decomposition. */
static int
run_solve (const Job *job, void **p)
{
  int *pivots = job->scratch, info = 0;

  for (int i = 0; i < job->n; i++)
    pivots[i] = i + 1;
  if (job->call.routine == TS_LAPACK_SOLVE)
    info = EITHER (dgetrf, zgetrf, job->n, job->n, p[0], job->n, pivots);
  if (info != 0 && !job->call.allows_singular)
    return info;
  return EITHER (dgetrs, zgetrs, 'N', job->n, count_columns (job, 1), p[0], job->n, pivots, p[1],
                 job->n);
}

static int
run_one (const Job *job, void **p)
{
  int n = job->n;

  /* The routines that iterate may never end otherwise. */
  if (job->call.routine <= TS_LAPACK_EIG && !is_finite (job, p[0]))
    return NOT_FINITE;
  switch (job->call.routine) {
  case TS_LAPACK_SVD:
    return run_svd (job, p);
  case TS_LAPACK_EIGH:
    return EITHER (dsyevd, zheevd, job->call.values_only ? 'N' : 'V', 'L', n, p[0], n, p[1]);
  case TS_LAPACK_EIG:
    return job->width == 1
               ? run_real_eig (job, p[0], p[1], p[2])
               : lapack.LAPACKE_zgeev (COLUMNS, 'N', 'V', n, p[0], n, p[1], NULL, 1, p[2], n);
  case TS_LAPACK_QR:
    return run_qr (job, p);
  case TS_LAPACK_CHOLESKY:
    return EITHER (dpotrf, zpotrf, 'L', n, p[0], n);
  case TS_LAPACK_DETERMINANT:
    return run_determinant (job, p[0], p[1]);
  default:
    return run_solve (job, p);
  }
}

static void
run_all (Job *job)
{
  int threads = omp_get_max_threads ();

  omp_set_num_threads (1);
  for (; job->at < job->count && !g_atomic_int_get (&job->is_abandoned); job->at++) {
    void *pointers[4] = { NULL };

    for (int i = 0; i < 4 && job->call.tensors[i]; i++) {
      const TsTensor *x = job->call.tensors[i];

      pointers[i] = job->data[i]
                    + ts_tensor_get_numel (x) / job->count * job->at * ts_dtype_get_size (x->dtype);
    }
    if ((job->info = run_one (job, pointers)) != 0)
      break;
  }
  omp_set_num_threads (threads);
}

static void
job_clear (gpointer data)
{
  Job *job = data;

  for (int i = 0; i < 4; i++)
    g_clear_pointer (&job->call.tensors[i], ts_tensor_unref);
  g_free (job->scratch);
  g_clear_pointer (&job->done, g_async_queue_unref);
}

static gpointer
run_apart (gpointer data)
{
  Job *job = data;

  run_all (job);
  g_atomic_int_add (&n_running, -1);
  g_async_queue_push (job->done, job);
  g_atomic_rc_box_release_full (job, job_clear);
  return NULL;
}

static bool
run_and_wait (Job *job, GCancellable *cancellable, GError **error)
{
  job->done = g_async_queue_new ();
  g_atomic_int_inc (&n_running);
  g_thread_unref (g_thread_new ("lapack", run_apart, g_atomic_rc_box_acquire (job)));
  while (!g_async_queue_timeout_pop (job->done, 20 * G_TIME_SPAN_MILLISECOND))
    if (g_cancellable_set_error_if_cancelled (cancellable, error)) {
      g_atomic_int_set (&job->is_abandoned, true);
      return false;
    }
  return true;
}

/* The library's destructor would unmap what an abandoned call works in. */
static void
skip_destructors (int status, void *data)
{
  if (g_atomic_int_get (&n_running) > 0) {
    fflush (NULL);
    _exit (status);
  }
}

static bool
prepare_library (GError **error)
{
  static gsize ready;

  if (!load_lapack (error))
    return false;
  if (g_once_init_enter (&ready)) {
    /* The system chooses the BLAS. OpenBLAS's bits change with its number of threads. */
    void (*set_threads) (int) =
        dlsym (dlopen (TS_SONAME_LAPACK, RTLD_LAZY | RTLD_NOLOAD), "openblas_set_num_threads");
    int threads = omp_get_max_threads ();

    if (set_threads)
      set_threads (1);
    omp_set_num_threads (threads);
    lapack.LAPACKE_set_nancheck (0);
    on_exit (skip_destructors, NULL);
    g_once_init_leave (&ready, 1);
  }
  return true;
}

static bool
check_outcome (const Job *job, GError **error)
{
  g_autofree char *which =
      job->call.tensors[0]->rank > 2
          ? g_strdup_printf ("matrix %" G_GINT64_FORMAT " of the batch", job->at)
          : g_strdup ("the matrix");

  if (job->info == NOT_FINITE)
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "%s holds NaN or an infinity", which);
  else if (job->info < 0)
    g_set_error (error, TS_ERROR, TS_ERROR_MEMORY, "there is not enough memory for %s", which);
  else if (job->info > 0 && job->call.routine == TS_LAPACK_CHOLESKY)
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "%s is not positive-definite, as its first %d rows and columns show", which,
                 job->info);
  else if (job->info > 0)
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 job->call.routine == TS_LAPACK_SOLVE ? "%s is singular"
                                                      : "the method did not converge on %s",
                 which);
  return job->info == 0;
}

bool
ts_lapack_run (const TsLapackCall *call, GCancellable *cancellable, GError **error)
{
  const TsTensor *a = call->tensors[0];
  int64_t m = a->shape[a->rank - 2], n = a->shape[a->rank - 1], total = 0;

  if (ts_tensor_get_numel (a) == 0)
    return true;
  for (int i = 0; i < 4 && call->tensors[i]; i++)
    total = MAX (total, ts_tensor_get_numel (call->tensors[i]));

  int64_t count = ts_tensor_get_numel (a) / (m * n);
  if (MIN (m, n) > MAX_SIDE || total / count > G_MAXINT / 2) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "a matrix may have at most %d elements, and %d along its shorter side",
                 G_MAXINT / 2, MAX_SIDE);
    return false;
  }
  if (!prepare_library (error))
    return false;

  Job *job = g_atomic_rc_box_new (Job);
  *job = (Job){ *call,
                .count = count,
                .m = (int) m,
                .n = (int) n,
                .width = ts_dtype_is_complex (a->dtype) ? 2 : 1,
                .scratch = g_new (double, 2 * MIN (m, n)) };
  for (int i = 0; i < 4 && call->tensors[i]; i++)
    job->data[i] = ts_tensor_get_data (ts_tensor_ref (call->tensors[i]));

  bool is_quick = !cancellable || (double) total * (double) MIN (m, n) < QUICK_COST;
  if (is_quick)
    run_all (job);

  bool worked = (is_quick || run_and_wait (job, cancellable, error)) && check_outcome (job, error);
  g_atomic_rc_box_release_full (job, job_clear);
  return worked;
}
