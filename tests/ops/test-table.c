/* The table as a whole: examples, errors, properties, and calls with senseless arguments. */
#include "ops/check.h"

#include <string.h>

#define CALLS_PER_OPERATION 400

static void
ignore_message (TsMessageKind kind, const char *text, gpointer data)
{
}

static TsScope *
new_quiet_scope (TsDevice *device)
{
  TsScope *s = ts_scope_new (device);

  ts_scope_set_listener (s, ignore_message, NULL);
  return s;
}

static TsDevice *
choose_device (gconstpointer name)
{
  return g_str_equal (name, "cpu") ? ts_device_get_cpu () : find_vulkan ();
}

static void
test_examples (void)
{
  for (const TsOp *const *op = ts_op_list (); *op; op++) {
    g_autoptr (TsScope) s = new_quiet_scope (NULL);
    g_autoptr (TsScript) script = ts_script_new (s, 0);
    g_autoptr (TsValue) value = run_text (script, ts_op_get_example (*op));

    g_assert_nonnull (value);
    g_assert_true (g_str_has_suffix (ts_op_get_help (*op), "."));
  }
}

static void
test_properties (gconstpointer name)
{
  TsDevice *device = choose_device (name);
  g_auto (GStrv) lines = read_lines ("properties.txt");

  for (char **line = lines; device && *line; line++) {
    g_autoptr (TsScope) s = new_quiet_scope (device);
    g_autoptr (TsScript) script = ts_script_new (s, 0);
    g_autoptr (TsValue) value = run_text (script, *line);

    if (value
        && !(value->kind == TS_VALUE_TENSOR ? ts_item (s, value->tensor) == 1
                                            : value->kind == TS_VALUE_BOOL && value->integer))
      g_test_fail_printf ("not true: %s", *line);
  }
}

static void
test_errors (gconstpointer name)
{
  TsDevice *device = choose_device (name);
  g_auto (GStrv) lines = read_lines ("errors.txt");

  for (char **line = lines; device && *line; line++) {
    g_autoptr (TsScope) s = new_quiet_scope (device);
    g_autoptr (TsScript) script = ts_script_new (s, 0);
    g_autoptr (GError) error = NULL;
    g_auto (GStrv) parts = g_strsplit (*line, " => ", 2);
    g_autoptr (TsValue) value = ts_script_run (script, "case", parts[0], &error);

    if (value || !strstr (error->message, parts[1]))
      g_test_fail_printf ("%s, but it gave: %s", *line, error ? error->message : "no error");
  }
}

/* x.op_(...) must leave in x what op(x, ...) returns. */
static void
test_in_place_forms (void)
{
  static const char *const arguments[] = { "",
                                           "2",
                                           "x > 1, 2",
                                           "x, 0.5",
                                           "0, x.long() % 2, x",
                                           "0, tensor([1, 0]), x",
                                           "0, tensor([1]), 2",
                                           "0, x.long() % 2, x, 'amax'",
                                           "0, tensor([1, 1]), x, 'mean'",
                                           "x > 1, x",
                                           "0.0" };

  for (const TsOp *const *op = ts_op_list (); *op; op++) {
    bool agreed = !ts_op_has_in_place (*op);

    for (size_t k = 0; k < 2 * G_N_ELEMENTS (arguments) && !agreed; k++) {
      g_autoptr (TsScope) s = ts_scope_new (NULL);
      g_autoptr (TsScript) script = ts_script_new (s, 0);
      const char *name = ts_op_get_name (*op), *given = arguments[k / 2];
      g_autofree char *text =
          g_strdup_printf ("x = tensor([[0.5, 3], [-2, 1.25]])%s; y = x.clone(); y.%s_(%s)\n"
                           "allclose(y, x.%s(%s).type_as(y), 0, 0, True)",
                           k % 2 ? ".long()" : "", name, given, name, given);
      g_autoptr (TsValue) same = ts_script_run (script, "case", text, NULL);

      agreed = same && same->integer;
    }
    if (!agreed)
      g_test_fail_printf ("%s_ differs from %s", ts_op_get_name (*op), ts_op_get_name (*op));
  }
}

/* Whatever it is given, an operation gives a result with a gradient of the right shape, or an
 * error. */
static void
test_senseless_calls (void)
{
  static const char pool_text[] =
      "[param(rand(s)) * 1 for s in [(), (0,), (3,), (3, 3), (2, 0), (2, 3), (1, 2, 3), (2, 2, 2), "
      "(1, 2, 3, 3), (2, 2, 1, 1), (0, 2, 2, 2), (1, 1, 2, 2, 2), [1] * 32]]"
      " + [tensor(1), arange(3), tensor([[0, 1], [1, -1]]), ones(3).bool(), ones(2, 3).bool(), "
      "ones(2).half(), ones(1).expand(3), ones(2).to(complex64), ones(2).to(uint64),"
      " 0, 1, 1, 2, 3, -1, -2, 2 ** 62, -2 ** 62 * 2, 0.5, nan, inf, None, True, False, (), (0,), "
      "(1, 0), (2, 2), (1, 1, 1), (-1, 2 ** 40), [1] * 40, 'none', 'reflect', int32, float64,"
      " [ones(2), ones(2)], [ones(2, 2), tensor([])], abs, add]";
  g_autoptr (GRand) random = g_rand_new_with_seed (11);
  int succeeded = 0;

  for (const TsOp *const *op = ts_op_list (); *op; op++) {
    g_autoptr (TsScope) s = new_quiet_scope (NULL);
    g_autoptr (TsScript) script = ts_script_new (s, 0);
    g_autoptr (TsValue) pool = run_text (script, pool_text);

    for (int call = 0; call < CALLS_PER_OPERATION; call++) {
      g_autoptr (GError) error = NULL;
      int n_args = g_rand_int_range (random, 1, 6), n_tensors = g_rand_int_range (random, 0, 4);
      TsValue *args[5];

      for (int k = 0; k < n_args; k++)
        args[k] = ts_value_get_item (
            pool, k < n_tensors ? g_rand_int_range (random, 0, 22)
                                : g_rand_int_range (random, 18, (int) pool->items->len));

      g_autoptr (TsValue) result = ts_op_call (s, *op, args, n_args, NULL, 0);
      g_assert_true (ts_scope_check (s, &error) == (result != NULL));
      succeeded += result != NULL;
      if (result && result->kind == TS_VALUE_TENSOR && ts_tensor_get_requires_grad (result->tensor)
          && ts_tensor_get_numel (result->tensor) < 1000
          && !ts_backward (s, result->tensor, ts_ones_like (s, result->tensor), 0)
          && !ts_scope_check (s, &error) && error->code != TS_ERROR_AUTOGRAD)
        g_test_fail_printf ("after %s: %s", ts_op_get_name (*op), error->message);
    }
  }
  g_assert_cmpint (succeeded, >, 2000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/table/examples", test_examples);
  g_test_add_func ("/table/in-place-forms", test_in_place_forms);
  g_test_add_func ("/table/senseless-calls", test_senseless_calls);
  g_test_add_data_func ("/table/cpu/properties", "cpu", test_properties);
  g_test_add_data_func ("/table/cpu/errors", "cpu", test_errors);
  g_test_add_data_func ("/table/vulkan/properties", "vulkan", test_properties);
  g_test_add_data_func ("/table/vulkan/errors", "vulkan", test_errors);
  return g_test_run ();
}
