/* Vulkan against the CPU at the edges of arithmetic, and how devices are chosen and driven. */
#include "ops/check.h"
#include "vulkan/gpu.h"

#include <math.h>

#define INTEGERS                                                                                   \
  "v = [0, 1, 2, 3, 7, 8, 63, 64, 127, 128, 255, 32767, 32768, 2**31 - 1, 2**31, 2**32, 2**62 - "  \
  "1 + 2**62]\n"                                                                                   \
  "v = tensor(v + [-n for n in v] + [-(2**62 - 1 + 2**62) - 1], device='cpu').to(%s)\n"            \
  "a = v.to(here)[:, None]; b = a.T; d = v[v != 0].to(here)\n"

#define FLOATS                                                                                     \
  "v = [0, 1e-45, 3e-45, 1e-42, 7e-40, 1.1754942e-38, 1.1754944e-38, 3e-38, 1e-20, 0.1, 0.5, 1, "  \
  "2, 3, 6, 49, 1e20, 9e37, 3.4e38, inf]\n"                                                        \
  "a = tensor(v + [-1.0 * n for n in v] + [nan])[:, None]; b = a.T\n"

static TsTensor *
compute (TsScope *s, const char *setup, const char *expression)
{
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autofree char *text = g_strdup_printf (
      "here = '%s'\n%s%s", ts_device_get_info (ts_scope_get_device (s))->name, setup, expression);
  g_autoptr (TsValue) value = run_text (script, text);

  g_assert_nonnull (value);
  return ts_scope_take (s, ts_tensor_dup_to_host (value->tensor, NULL));
}

static void
test_integers (gconstpointer dtype)
{
  static const char *const expressions[] = {
    "stack([a % d, a // d, fmod(a, d), div(a, d, 'trunc')])",
    "stack([a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b, a ** b])",
    "stack([maximum(a, b), minimum(a, b), where(a < b, a, b), clamp(a, b, b.flip(1))])",
    "stack([a < b, a <= b, a == b, a != b, logical_and(a, b), logical_xor(a, b)])",
    "stack([a > 0, a >= 0, a < 0, a <= 0, a > -1, a < 1, a.bool()])",
    "stack([-a, ~a, abs(a), sign(a), relu(a), a % -3, a // -3, -7 % (a | 1), a.clamp(0, 5)])",
    "cat([a.sum(0), a.amax(0), a.amin(0), a.argmax(0), a.argmin(0), a[1:9].prod(0)])",
    "cat([a.cumsum(0), a.sort(0).values, a.argsort(0, True), (a @ b)[:, 3:4], a[a < 0][:, None]])",
    "cat([a.to(t).long() for t in (uint8, int8, int16, int32, int64)])",
    "max_pool1d(b, 3, 1)",
  };
  TsDevice *device = find_vulkan ();
  g_autoptr (TsScope) cpu = ts_scope_new (NULL);
  g_autoptr (TsScope) gpu = ts_scope_new (device);
  g_autofree char *setup = g_strdup_printf (INTEGERS, (const char *) dtype);

  for (size_t i = 0; i < G_N_ELEMENTS (expressions) && device; i++)
    assert_close (expressions[i], compute (gpu, setup, expressions[i]),
                  compute (cpu, setup, expressions[i]), 0);
}

/* Each element by its own size, so that a tiny one counts as much as any. */
static void
assert_follows_cpu (TsDevice *device, const char *setup, const char *expression, double tolerance)
{
  g_autoptr (TsScope) cpu = ts_scope_new (NULL);
  g_autoptr (TsScope) gpu = ts_scope_new (device);
  TsTensor *expected = compute (cpu, setup, expression);
  const float *want = ts_tensor_get_data (expected);
  const float *got = ts_tensor_get_data (compute (gpu, setup, expression));

  for (int64_t i = 0; i < ts_tensor_get_numel (expected); i++) {
    bool is_same = isnan (want[i]) ? isnan (got[i])
                                   : got[i] == want[i] && !signbit (got[i]) == !signbit (want[i]);
    double allowed = tolerance * fmax (fabsf (want[i]), 1e-38);

    if (!is_same && !(isfinite (want[i]) && fabs ((double) got[i] - want[i]) < allowed)) {
      g_test_fail_printf ("%s has %.9g at element %" G_GINT64_FORMAT ", not %.9g", expression,
                          got[i], i, want[i]);
      return;
    }
  }
}

static void
test_floats (void)
{
  static const char *const exact[] = { "a / b", "fmod(a, b)", "reciprocal(a)", "sqrt(a)" };
  static const char *const close[] = {
    "log(a)",   "log2(a)", "log10(a)",    "log1p(a)", "rsqrt(a)",    "a ** b",
    "a ** 0.3", "a ** -2", "exp(a)",      "expm1(a)", "tanh(a)",     "sin(a)",
    "tan(a)",   "asin(a)", "atan(a)",     "sinh(a)",  "erf(a)",      "floor(a)",
    "ceil(a)",  "sign(a)", "atan2(a, b)", "a % b",    "hypot(a, b)",
  };
  TsDevice *device = find_vulkan ();

  for (size_t i = 0; i < G_N_ELEMENTS (exact) && device; i++)
    assert_follows_cpu (device, FLOATS, exact[i], device->info.is_software ? 0 : 3e-7);
  for (size_t i = 0; i < G_N_ELEMENTS (close) && device; i++)
    assert_follows_cpu (device, FLOATS, close[i], 2e-5);
}

/* Lavapipe does not fuse fma(), and with the shaders of real GPUs it corrects its quotients too. */
static void
test_quotients (void)
{
  TsDevice *device = find_vulkan ();

  if (!device)
    return;
  assert_follows_cpu (device, "n = arange(1.0, 600)\n", "n[:, None] * n / n", 0);
  assert_follows_cpu (device, "", "(rand(50000) + 0.01) / (rand(50000) + 0.01)", 0);
}

/* Every primitive, with so little allowed in a submission that each is cut into parts. */
static void
test_parts_change_no_bit (void)
{
  static const char *const expressions[] = {
    "(x * 3).exp()",
    "(x * 255).byte()",
    "x.sum(1)",
    "x.flatten().argmax()",
    "x.cumsum(1)",
    "x[:40].argsort()",
    "x @ x.T",
    "x[randint(300, (500,))]",
    "zeros(7, 301).index_add(0, randint(7, (300,)), x)",
    "conv2d(x.reshape(3, 4, 25, 301), x[:4, :36].reshape(4, 4, 3, 3))",
    "max_pool2d(x[None], 3)",
    "x.softmax(1)",
  };
  TsGpu *gpu = (TsGpu *) find_vulkan ();

  for (size_t i = 0; i < G_N_ELEMENTS (expressions) && gpu; i++) {
    double usual = gpu->batch_work;
    uint64_t submits[2];
    int64_t hashes[2];

    for (int cut = 0; cut < 2; cut++) {
      g_autoptr (TsScope) s = ts_scope_new (&gpu->parent);
      uint64_t before = gpu->parent.counters.submits;

      gpu->batch_work = cut ? 1 : 1e18;
      hashes[cut] = ts_hash (s, compute (s, "x = rand(300, 301)\n", expressions[i]));
      submits[cut] = gpu->parent.counters.submits - before;
    }
    gpu->batch_work = usual;
    g_assert_cmpint (hashes[1], ==, hashes[0]);
    g_assert_cmpuint (submits[1], >, submits[0] + 5);
  }
}

static void
test_several_rows_of_groups (void)
{
  TsDevice *device = find_vulkan ();

  if (device)
    assert_follows_cpu (device, "n = 17000001\n",
                        "tensor([float((arange(n, dtype=int32) % 3 == 1).sum() - n // 3)])", 0);
}

static void
ignore_message (TsMessageKind kind, const char *text, gpointer data)
{
}

static void
test_huge_window (void)
{
  TsDevice *device = find_vulkan ();
  g_autoptr (TsScope) cpu = ts_scope_new (NULL);
  g_autoptr (TsScope) gpu = ts_scope_new (device);
  const char *setup =
      "x = param(rand(1, 600, 601)); y = max_pool2d(x, 600, 1); y.sum().backward()\n";

  ts_scope_set_listener (gpu, ignore_message, NULL);
  if (device)
    assert_close ("the pool", compute (gpu, setup, "x.grad * y.sum()"),
                  compute (cpu, setup, "x.grad * y.sum()"), 1e-6);
}

/* Lavapipe would grant any number of blocks. */
static void
test_heap_is_totalled (void)
{
  TsGpu *gpu = (TsGpu *) find_vulkan ();
  g_autoptr (GError) error = NULL;

  if (!gpu)
    return;

  g_autoptr (TsScope) s = ts_scope_new (&gpu->parent);
  TsGpuDebug debug = gpu->debug;
  int64_t quarter = (int64_t) gpu->parent.info.memory / 4;

  gpu->debug &= ~TS_GPU_POISON;
  for (int i = 0; i < 5; i++)
    ts_prim_new (s, &gpu->parent, TS_UINT8, TS_INTS (quarter), NULL);
  g_assert_false (ts_scope_check (s, &error));
  g_assert_error (error, TS_ERROR, TS_ERROR_MEMORY);
  ts_scope_release (s, 0);
  g_assert_nonnull (ts_prim_new (s, &gpu->parent, TS_UINT8, TS_INTS (2 * quarter), NULL));
  gpu->debug = debug;
}

static void
test_choices (void)
{
  const TsGpuIdentity ordered[] = {
    { VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, 0x1002, 9, 3, { 7 } },
    { VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, 0x10de, 5, 4, { 1, 2 } },
    { VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, 0x10de, 5, 4, { 1, 3 } },
    { VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, 0x1002, 1, 3 },
    { VK_PHYSICAL_DEVICE_TYPE_CPU },
  };
  const VkQueueFamilyProperties families[] = { { VK_QUEUE_TRANSFER_BIT },
                                               { VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT },
                                               { VK_QUEUE_TRANSFER_BIT | VK_QUEUE_COMPUTE_BIT } };
  TsDevice integrated = { 0 }, discrete = { .is_discrete = true };

  for (size_t i = 0; i < G_N_ELEMENTS (ordered); i++)
    for (size_t k = 0; k < i; k++) {
      g_assert_cmpint (ts_gpu_compare (&ordered[k], &ordered[i]), <, 0);
      g_assert_cmpint (ts_gpu_compare (&ordered[i], &ordered[k]), >, 0);
    }
  g_assert_cmpint (ts_gpu_choose_queue_family (families, 1), ==, -1);
  g_assert_cmpint (ts_gpu_choose_queue_family (families, 2), ==, 1);
  g_assert_cmpint (ts_gpu_choose_queue_family (families, 3), ==, 2);
  g_assert_true (ts_device_choose ((TsDevice *[]){ &integrated, NULL }) == ts_device_get_cpu ());
  g_assert_true (ts_device_choose ((TsDevice *[]){ &integrated, &discrete, NULL }) == &discrete);
}

int
main (int argc, char **argv)
{
  static const char *const dtypes[] = { "uint8", "int8", "int16", "int32", "int64" };

  g_test_init (&argc, &argv, NULL);
  g_test_set_nonfatal_assertions ();
  for (size_t i = 0; i < G_N_ELEMENTS (dtypes); i++) {
    g_autofree char *path = g_strconcat ("/vulkan/integers/", dtypes[i], NULL);

    g_test_add_data_func (path, dtypes[i], test_integers);
  }
  g_test_add_func ("/vulkan/floats/edges", test_floats);
  g_test_add_func ("/vulkan/floats/quotients", test_quotients);
  g_test_add_func ("/vulkan/parts-change-no-bit", test_parts_change_no_bit);
  g_test_add_func ("/vulkan/several-rows-of-groups", test_several_rows_of_groups);
  g_test_add_func ("/vulkan/huge-window", test_huge_window);
  g_test_add_func ("/vulkan/heap-is-totalled", test_heap_is_totalled);
  g_test_add_func ("/vulkan/choices", test_choices);
  return g_test_run ();
}
