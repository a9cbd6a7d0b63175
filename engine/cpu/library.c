/* The one call into oneDNN. */
#include "core/library.h"
#include "cpu/cpu.h"

#ifdef TS_SONAME_ONEDNN
#include <dnnl.h>
#include <omp.h>
#include <signal.h>

#define FUNCTIONS(F) F (dnnl_sgemm)
TS_DEFINE_LIBRARY (onednn, TS_SONAME_ONEDNN, FUNCTIONS)

/* A call cannot be interrupted, so a long sum goes in pieces. They are multiples of the blocks that
 * oneDNN cuts it into anyway (96 to 768 deep), and the last is no shorter, so no bit changes. */
#define PIECE 12288

/* A matrix as BLAS takes it: plain or transposed, with a leading dimension. */
static bool
describe (const int64_t strides[2], int64_t rows, int64_t columns, char *form, int64_t *leading)
{
  bool plain = strides[1] == 1 && strides[0] >= columns;

  *form = plain ? 'N' : 'T';
  *leading = strides[plain ? 0 : 1];
  return plain || (strides[0] == 1 && strides[1] >= rows);
}

typedef struct {
  sigset_t mask;
  stack_t stack;
} Signals;

/* For a long sum oneDNN points the stack at a block of the heap, so a signal's handler would write
 * over that block's neighbours. Other threads take the signals meanwhile. Only a fault, as in a
 * mapped file that has shrunk, must be handled here, on the stack that is given. */
static Signals
divert_signals (void *stack, size_t size)
{
  Signals before;
  sigset_t blocked;

  sigfillset (&blocked);
  sigdelset (&blocked, SIGBUS);
  sigdelset (&blocked, SIGSEGV);
  pthread_sigmask (SIG_BLOCK, &blocked, &before.mask);
  sigaltstack (NULL, &before.stack);
  sigaltstack (&(stack_t){ .ss_sp = stack, .ss_size = size }, NULL);
  return before;
}

static void
restore_signals (const Signals *before)
{
  sigaltstack (&before->stack, NULL);
  pthread_sigmask (SIG_SETMASK, &before->mask, NULL);
}
#endif

bool
ts_cpu_library_product (int64_t m, int64_t n, int64_t k, const float *a, const int64_t a_strides[2],
                        const float *b, const int64_t b_strides[2], bool accumulate, float *c,
                        int64_t c_stride)
{
#ifdef TS_SONAME_ONEDNN
  char a_form, b_form;
  int64_t lda, ldb;

  if (!describe (a_strides, m, k, &a_form, &lda) || !describe (b_strides, k, n, &b_form, &ldb)
      || !load_onednn (NULL))
    return false;

  char stack[65536];
  Signals signals = divert_signals (stack, sizeof stack);

  /* Its bits change with its number of threads. */
  int threads = omp_get_max_threads ();
  omp_set_num_threads (1);
  dnnl_status_t status = dnnl_success;
  for (int64_t at = 0, depth; at < k && status == dnnl_success && !ts_is_interrupted ();
       at += depth) {
    depth = (k - at) / PIECE < 2 ? k - at : PIECE;
    status =
        onednn.dnnl_sgemm (a_form, b_form, m, n, depth, 1, a + at * a_strides[1], lda,
                           b + at * b_strides[0], ldb, accumulate || at > 0 ? 1 : 0, c, c_stride);
  }
  omp_set_num_threads (threads);
  restore_signals (&signals);
  return status == dnnl_success;
#else
  return false;
#endif
}
