/* Cancelling inside one operation. Left alone, each of the endless ones would outlast the test. */
#include "ops/check.h"
#include "primitives/primitives.h"

#include <signal.h>
#include <sys/time.h>

static const struct {
  const char *name, *setup, *work;
} endless[] = {
  { "product",
    "a = ones(1).expand(1000, 2000000); b = a.T\n"
    "if a.device == 'cpu':\n  a = ones(1).expand(500, 2 ** 36); b = a.T",
    "a @ b" },
  { "convolution", "a = ones(1, 1, 4000, 4000); b = ones(1, 1, 2000, 2000)", "conv2d(a, b)" },
  { "pool", "a = ones(1, 3000, 3000)", "max_pool2d(a, 1500, 1)" },
  { "attention", "a = ones(1, 2000000, 1)", "scaled_dot_product_attention(a, a, a)" },
};

typedef struct {
  TsDevice *device;
  uint64_t dispatches;
  GCancellable *cancellable;
} Watch;

static gpointer
cancel_once_begun (gpointer data)
{
  const Watch *watch = data;

  while (ts_device_get_counters (watch->device).dispatches == watch->dispatches)
    g_thread_yield ();
  g_usleep (G_USEC_PER_SEC / 5); /* into the thick of it; any moment must do */
  g_cancellable_cancel (watch->cancellable);
  return NULL;
}

static void
interrupt (TsDevice *device, size_t index)
{
  g_autoptr (TsScope) s = ts_scope_new (device);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *work = g_strconcat ("y = 7; y = ", endless[index].work, NULL);

  ts_value_unref (run_text (script, endless[index].setup));
  ts_scope_set_cancellable (s, cancellable);

  Watch watch = { device, ts_device_get_counters (device).dispatches, cancellable };
  GThread *thread = g_thread_new (endless[index].name, cancel_once_begun, &watch);

  g_assert_null (ts_script_run (script, "case", work, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_thread_join (thread);
  ts_scope_set_cancellable (s, NULL);

  g_autoptr (TsValue) after = run_text (script, "int((ones(3) * y).sum())");
  g_assert_cmpint (after->integer, ==, 21);
}

static void
test_cpu (void)
{
  for (size_t i = 0; i < G_N_ELEMENTS (endless); i++)
    interrupt (ts_device_get_cpu (), i);
}

static void
test_vulkan (void)
{
  TsDevice *device = find_vulkan ();

  if (device)
    interrupt (device, 0);
}

/* A training step holds commands back, and those that it holds run to their end. */
static void
test_within_a_step (void)
{
  TsDevice *cpu = ts_device_get_cpu ();

  cpu->backend->begin_step (false);
  interrupt (cpu, 0);
  interrupt (cpu, 1);
  g_assert_true (cpu->backend->end_step (NULL));
}

static const TsBackend *real_backend;
static GCancellable *stopper;
static int maps_before_stop;

static bool
cancel_and_map (TsDevice *device, const TsMapCommand *command, GError **error)
{
  if (maps_before_stop-- == 0)
    g_cancellable_cancel (stopper);
  return real_backend->map (device, command, error);
}

static void
test_in_place_is_whole (void)
{
  TsDevice *cpu = ts_device_get_cpu ();
  TsBackend stopping = *(real_backend = cpu->backend);

  stopping.map = cancel_and_map;
  for (int maps = 0; maps < 2; maps++) {
    g_autoptr (TsScope) s = ts_scope_new (NULL);
    g_autoptr (GCancellable) cancellable = stopper = g_cancellable_new ();
    TsTensor *x = ts_ones (s, TS_INTS (1 << 20), TS_FLOAT32);

    ts_scope_set_cancellable (s, cancellable);
    maps_before_stop = maps;
    cpu->backend = &stopping;
    ts_add_ (s, x, x);
    cpu->backend = real_backend;
    ts_scope_set_cancellable (s, NULL);

    /* The sum is dropped, or else stored whole. */
    g_assert_cmpint (ts_scope_check (s, NULL), ==, maps);
    g_assert_cmpfloat (ts_item (s, ts_sum (s, x, TS_NO_INTS, false)), ==, (1 + maps) << 20);
  }
}

/* oneDNN takes this sum in two pieces, and sorting these rows passes several looks at the flag. */
static void
test_pieces_are_right (void)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autoptr (TsValue) right = run_text (
      script, "a = randint(3, (512, 25000)).float(); b = a.T.contiguous(); c = ones(512)\n"
              "r = randint(50, (2, 200001)); v, i = r.sort(1, True); k = i - v * 10 ** 6\n"
              "all([equal(y[5], a @ a[5] + 1) for y in (linear(a, a, c), linear(b.T, b.T, c))]) "
              "and (k[:, 1:] > k[:, :-1]).all().item()");

  g_assert_true (right->integer);
}

static void
use_some_stack (int number)
{
  volatile char filler[8192];

  for (size_t i = 0; i < sizeof filler; i++)
    filler[i] = -1;
}

/* Ctrl+C's handler may run on a thread that is inside oneDNN. */
static void
test_signals_do_no_harm (void)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *a = ts_ones (s, TS_INTS (1000, 9000), TS_FLOAT32);
  TsTensor *b = ts_ones (s, TS_INTS (9000, 1000), TS_FLOAT32);

  g_assert_true (signal (SIGALRM, use_some_stack) != SIG_ERR);
  setitimer (ITIMER_REAL, &(struct itimerval){ { 0, 2000 }, { 0, 2000 } }, NULL);
  for (int i = 0; i < 2; i++)
    g_assert_true (ts_equal (s, ts_matmul (s, a, b),
                             ts_mul (s, ts_narrow (s, a, 1, 0, 1000), ts_scalar (s, 9000))));
  setitimer (ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/interrupt/cpu", test_cpu);
  g_test_add_func ("/interrupt/vulkan", test_vulkan);
  g_test_add_func ("/interrupt/within-a-step", test_within_a_step);
  g_test_add_func ("/interrupt/in-place-is-whole", test_in_place_is_whole);
  g_test_add_func ("/interrupt/pieces-are-right", test_pieces_are_right);
  g_test_add_func ("/interrupt/signals-do-no-harm", test_signals_do_no_harm);
  return g_test_run ();
}
