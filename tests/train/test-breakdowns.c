/* Runs that the machine stops: exhausted memory, and a device that is lost. */
#include "train/fixture.h"

#include <dlfcn.h>

#define VULKAN_DEVICE_LOST (-4)

static const char model[] = "w = param(randn(3, 4))\n"
                            "steps = 0\n"
                            "def forward(x):\n"
                            "    global steps\n"
                            "    steps += 1\n"
                            "    spare = zeros(SIZE if steps == 13 else 1)\n"
                            "    return linear(x, w)\n"
                            "def loss(output, y):\n"
                            "    return cross_entropy(output, y)\n";

static bool is_unplugged;

/* The library finds this before the loader's. */
__attribute__ ((visibility ("default"))) int vkWaitSemaphores (void *device, const void *info,
                                                               uint64_t timeout);

int
vkWaitSemaphores (void *device, const void *info, uint64_t timeout)
{
  typeof (vkWaitSemaphores) *wait = dlsym (RTLD_NEXT, "vkWaitSemaphores");
  int result = wait (device, info, timeout);

  return is_unplugged ? VULKAN_DEVICE_LOST : result;
}

static TsRun *
make_hungry_run (const char *size, const char *settings)
{
  g_autoptr (GString) script = g_string_new (model);

  g_string_replace (script, "SIZE", size, 1);
  return make_run (script->str, make_blobs (0), settings);
}

static void
assert_stopped (TsRun *run, TsTrainer *trainer, int code, const char *cause)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (ts_trainer_train (trainer, 20, G_MAXDOUBLE, NULL, &error));
  g_assert_error (error, TS_ERROR, code);
  assert_contains (error->message, "step 13: ");
  assert_contains (error->message, cause);

  g_autofree char *failure = ts_run_dup_failure (run);
  g_assert_cmpstr (failure, ==, error->message);
  g_assert_cmpint (ts_run_get_n_steps (run), ==, 12);
}

static void
test_memory (gconstpointer device)
{
  g_autofree char *settings = g_strconcat ("device=", device, NULL);

  if (!require_device (device))
    return;

  g_autoptr (TsRun) run = make_hungry_run ("2 ** 44", settings);
  g_autoptr (TsTrainer) trainer = make_trainer (run, true);

  assert_stopped (run, trainer, TS_ERROR_MEMORY, ":6:13: zeros");

  g_autoptr (TsStep) step = ts_trainer_inspect (trainer, 12, 0, NULL, NULL);
  g_assert_cmpfloat (step->loss, ==, get_metric (run, TS_SERIES_LOSS, 12));
}

/* A lost device stays lost, so this comes last. */
static void
test_lost_device (void)
{
  if (!require_device ("vulkan"))
    return;

  g_autoptr (TsRun) run = make_hungry_run ("1", "device=vulkan");
  g_autoptr (TsRun) unbroken = make_hungry_run ("1", "device=cpu");
  g_autoptr (TsTrainer) trainer = make_trainer (run, true);

  train_until (trainer, 12);
  double logged = get_metric (run, TS_SERIES_LOSS, 12);
  is_unplugged = true;
  assert_stopped (run, trainer, TS_ERROR_DEVICE, "was lost");
  g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 12), ==, logged);

  /* The CPU stands in, both to look back and to go on. */
  g_autoptr (GError) error = NULL;
  g_autoptr (TsStep) step = ts_trainer_inspect (trainer, 12, 0, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpfloat_with_epsilon (step->loss, logged, 1e-4);
  train_until (trainer, 20);
  ts_tensor_map_unref (finish_run (unbroken, 20));
  g_assert_cmpfloat_with_epsilon (get_metric (run, TS_SERIES_LOSS, 20),
                                  get_metric (unbroken, TS_SERIES_LOSS, 20), 1e-4);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/breakdowns/memory-cpu", "cpu", test_memory);
  g_test_add_data_func ("/breakdowns/memory-vulkan", "vulkan", test_memory);
  g_test_add_func ("/breakdowns/lost-device", test_lost_device);
  return g_test_run ();
}
