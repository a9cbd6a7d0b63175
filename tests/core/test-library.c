/* What only the C library offers, and what the engine promises of itself. */
#include "ops/check.h"
#include "vulkan/hazards.h"

#include <math.h>
#include <omp.h>

/* Its products cross every tile's edge, and the first is large enough for oneDNN. */
#define WORK                                                                                       \
  "a, b = param(rand(520, 530) - 0.5), param(rand(530, 515) - 0.5)\n"                              \
  "x, k = param(rand(9, 6, 20, 21)), param(rand(70, 6, 3, 3) - 0.5)\n"                             \
  "h = layer_norm(gelu(a @ b), (515,))[:, :77].softmax(1)\n"                                       \
  "y = max_pool2d(conv2d(x, k, stride=(1, 2), padding=1), 2).tanh()\n"                             \
  "((h * h).sum() + y.sum()).backward()\n"                                                         \
  "cat([t.flatten() / t.abs().max() for t in (h, y, a.grad, b.grad, x.grad, k.grad)])"

static TsTensor *
work_on (TsScope *s)
{
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autoptr (TsValue) result = run_text (script, WORK);

  g_assert_nonnull (result);
  return ts_scope_take (s, ts_tensor_ref (result->tensor));
}

static void
test_threads_change_no_bit (void)
{
  int before = omp_get_max_threads ();
  int64_t hashes[3];

  for (int i = 0; i < 3; i++) {
    g_autoptr (TsScope) s = ts_scope_new (NULL);

    omp_set_num_threads (1 + 2 * i);
    ts_scope_set_flags (s, i == 2 ? TS_SCOPE_TRACE : 0);
    hashes[i] = ts_hash (s, work_on (s));
    g_assert_cmpint (hashes[i], ==, hashes[0]);
  }
  omp_set_num_threads (before);
}

static void
test_library_product (void)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *x = ts_randn (s, TS_INTS (1100, 520), TS_FLOAT32),
           *w = ts_randn (s, TS_INTS (530, 520), TS_FLOAT32),
           *bias = ts_randn (s, TS_INTS (530), TS_FLOAT32);
  TsTensor *exact = ts_linear (s, ts_to_dtype (s, x, TS_FLOAT64), ts_to_dtype (s, w, TS_FLOAT64),
                               ts_to_dtype (s, bias, TS_FLOAT64));

  assert_close ("the product", ts_linear (s, x, w, bias), ts_to_dtype (s, exact, TS_FLOAT32), 2e-5);
}

static void
test_vulkan_follows_cpu (void)
{
  TsDevice *device = find_vulkan ();
  g_autoptr (TsScope) cpu = ts_scope_new (NULL);
  g_autoptr (TsScope) gpu = ts_scope_new (device);

  if (device)
    assert_close ("the work", work_on (gpu), work_on (cpu), 5e-4);
}

static void
count_notices (TsMessageKind kind, const char *text, gpointer data)
{
  *(int *) data += kind == TS_MESSAGE_NOTICE;
}

static void
test_fallback (void)
{
  TsDevice *device = find_vulkan ();
  g_autoptr (TsScope) s = ts_scope_new (device);
  g_autoptr (GError) error = NULL;
  int notices = 0;

  if (!device)
    return;
  ts_scope_set_listener (s, count_notices, &notices);

  TsTensor *x = ts_param (s, ts_ones (s, TS_INTS (3), TS_FLOAT32)),
           *wide = ts_to_dtype (s, x, TS_FLOAT64);
  g_assert_true (ts_backward (s, ts_dot (s, wide, ts_to_dtype (s, x, TS_FLOAT64)), NULL, 0));
  g_assert_true (ts_tensor_get_device (ts_tensor_get_grad (x)) == device);
  g_assert_cmpfloat (ts_item (s, ts_sum (s, ts_tensor_get_grad (x), TS_NO_INTS, false)), ==, 6);
  g_assert_cmpint (notices, ==, 1);
  ts_scope_set_flags (s, TS_SCOPE_NO_FALLBACK);
  g_assert_null (ts_to_dtype (s, x, TS_FLOAT64));
  g_assert_false (ts_scope_check (s, &error));
  g_assert_true (g_str_has_prefix (error->message, "to: vulkan:0 cannot compute in float64"));
}

static void
test_staging_in_pieces (void)
{
  TsDevice *device = find_vulkan ();
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *x = ts_iota (s, TS_INTS (4500001), TS_INT64); /* over twice the staging buffer */

  if (device)
    g_assert_cmpint (ts_hash (s, ts_to_device (s, x, device)), ==, ts_hash (s, x));
}

static void
test_hazards (void)
{
  TsRange a = { 0, 16 }, b = { 16, 32 }, both = { 15, 17 };
  TsHazards h = { 0 };

  g_assert_false (ts_hazards_add (&h, &a, 1, NULL, 0));
  g_assert_false (ts_hazards_add (&h, &a, 1, &b, 1));     /* reads do not conflict */
  g_assert_true (ts_hazards_add (&h, &both, 1, NULL, 0)); /* read after write */
  g_assert_true (ts_hazards_add (&h, NULL, 0, &a, 1));    /* write after read */
  g_assert_false (ts_hazards_add (&h, NULL, 0, &b, 1));
  g_assert_true (ts_hazards_add (&h, NULL, 0, &a, 1)); /* write after write */

  int barriers = 0;
  for (int i = 0; i <= TS_MAX_HAZARDS; i++)
    barriers += ts_hazards_add (&h, &b, 1, NULL, 0);
  g_assert_cmpint (barriers, ==, 1); /* it forgets nothing without one */
}

static double
halve (double value, gpointer data)
{
  return value / 2;
}

static double
add_numbers (double a, double b, gpointer data)
{
  return a + b;
}

static void
test_callbacks (void)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *x = ts_T (s, ts_iota (s, TS_INTS (2, 3), TS_INT32));
  double got[10] = { 0 }, want[10] = { 0, 0, 1.5, 0.5, 2, 1, 2.5, 1.5, 6, 0 };

  g_assert_cmpint (
      ts_tensor_read_into (ts_map (s, x, halve, NULL, TS_FLOAT32), TS_FLOAT64, got, 1, 10, NULL),
      ==, 6);
  g_assert_cmpint (ts_tensor_read_into (ts_map_reduce (s, x, halve, add_numbers, NULL, TS_INTS (0),
                                                       false, TS_FLOAT64),
                                        TS_FLOAT64, got, 7, 10, NULL),
                   ==, 2);
  g_assert_cmpmem (got, sizeof got, want, sizeof want);
  g_assert_cmpint (ts_tensor_read_into (x, TS_FLOAT64, got, 5, 10, NULL), ==, -1);
}

static void
test_first_error_stays (void)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (GError) error = NULL;
  TsTensor *x = ts_ones (s, TS_INTS (2, 3), TS_FLOAT32);

  g_assert_null (ts_relu (s, ts_sum (s, ts_linear (s, x, ts_T (s, x), NULL), TS_INTS (9), false)));
  g_assert_false (ts_scope_check (s, &error));
  g_assert_cmpstr (error->message, ==, "linear: the input has 3 features, but the weight takes 2");
  g_assert_true (ts_clamp_ (s, ts_neg_ (s, x), ts_scalar (s, -0.5), NULL) == x);
  g_assert_cmpfloat (ts_item (s, ts_sum (s, x, TS_NO_INTS, false)), ==, -3);
}

static void
test_long_chain (void)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *leaf = ts_param (s, ts_zeros (s, TS_NO_INTS, TS_FLOAT64)), *x = leaf;
  guint mark = ts_scope_mark (s);

  for (int i = 0; i < 60000; i++)
    x = ts_scope_keep (s, mark, ts_add (s, x, leaf));
  g_assert_true (ts_backward (s, x, NULL, 0));
  g_assert_cmpfloat (ts_item (s, ts_tensor_get_grad (leaf)), ==, 60001);
}

static void
test_narrow_floats_round_trip (void)
{
  for (TsDType dtype = TS_FLOAT8_E4M3FN; dtype <= TS_BFLOAT16; dtype++)
    for (uint32_t code = 0; code < 1U << 8 * ts_dtype_get_size (dtype); code++) {
      uint32_t back = 0;
      double value;

      ts_dtype_convert (&value, TS_FLOAT64, 1, &code, dtype, 1, 1);
      ts_dtype_convert (&back, dtype, 1, &value, TS_FLOAT64, 1, 1);
      if (!isnan (value))
        g_assert_cmphex (back, ==, code);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/library/callbacks", test_callbacks);
  g_test_add_func ("/library/first-error-stays", test_first_error_stays);
  g_test_add_func ("/library/long-chain", test_long_chain);
  g_test_add_func ("/library/narrow-floats-round-trip", test_narrow_floats_round_trip);
  g_test_add_func ("/cpu/threads-change-no-bit", test_threads_change_no_bit);
  g_test_add_func ("/cpu/library-product", test_library_product);
  g_test_add_func ("/vulkan/hazards", test_hazards);
  g_test_add_func ("/vulkan/follows-cpu", test_vulkan_follows_cpu);
  g_test_add_func ("/vulkan/fallback", test_fallback);
  g_test_add_func ("/vulkan/staging-in-pieces", test_staging_in_pieces);
  return g_test_run ();
}
