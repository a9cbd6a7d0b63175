/* The console's variables come back from a project as they were, with all that they hold. */
#include "console/variables.h"
#include "formats/fixtures.h"

/* Runs `before`, stores the variables, and gives the value of `after` on the stored ones. */
static char *
run_across_a_save (const char *before, const char *after, const char *left_out)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsProject) project =
      ts_project_open (scratch_path ("p.tscope"), TS_PROJECT_CREATE, NULL);
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) first = ts_script_new (s, 0);
  g_autoptr (TsScript) second = ts_script_new (s, 0);
  bool lost_graphs;

  ts_value_unref (ts_script_run (first, "console", before, &error));
  g_assert_no_error (error);

  g_autoptr (TsVariables) variables = ts_variables_capture (first, NULL);
  g_assert_cmpstr (variables->left_out, ==, left_out);
  for (guint i = 0; i < variables->stored->len; i++) {
    TsEntry *entry = variables->stored->pdata[i];
    g_autoptr (TsTensor) values = ts_entry_read_tensor (entry, NULL, NULL);

    g_assert_true (ts_project_put_tensor (project, TS_SHELF_VARIABLES, ts_entry_get_name (entry),
                                          values, NULL, NULL));
  }
  ts_variables_restore (second, s, variables->json, project, &lost_graphs, &error);
  g_assert_no_error (error);

  g_autoptr (TsValue) value = ts_script_run (second, "console", after, &error);
  g_assert_no_error (error);
  return ts_value_to_string (value, NULL);
}

static void
test_round_trips (void)
{
  static const char *const cases[][4] = {
    { "def make(k): return lambda v: (k *\n v)\ntriple = make(3)", "triple(2)", "6" },
    { "def f(v=rand(1)): return v.item()\ndrawn = f()", "f() == drawn", "True" },
    { "a = b = [1]; c = (a, [a])", "b.append(2); a, c, a is b",
      "([1, 2], ([1, 2], [[1, 2]]), True)" },
    { "def counter(count):\n"
      "    def bump(n=2):\n        return bump(n - 1) if n else count.add_(1).item()\n"
      "    return bump\n"
      "f = counter(zeros(1)); f(); g = f",
      "f(), g(), f is g", "(2.0, 3.0, True)" },
    { "def hold(t): return lambda: t\nget = hold(param(ones(1))); w = get()",
      "(get() * 3).sum().backward(); w.grad.item()", "3.0" },
    { "total = zeros(1); add = total.add_; half = total.float", "add(5); half().item()", "5.0" },
    { "fs = [lambda: i for i in range(3)]; root = math.sqrt; T = torch", "fs[0](), root(4), T.pi",
      "(2, 2.0, 3.141592653589793)" },
    { "d = e = {'w': param(ones(1)), (1, None): [2.5], 1: ones(2), '1': zeros(1)}; w = d['w']",
      "e[0] = 0; list(d), d['w'] is w, d[1].tolist(), d['1'].tolist()",
      "(['w', (1, None), 1, '1', 0], True, [1.0, 1.0], [0.0])" },
    { "d = {'a': 1}; get = d.get; keys = d.keys(); cut = 'a b'.split",
      "d['a'] = 2; get('a'), keys, cut()", "(2, dict_keys(['a']), ['a', 'b'])" },
    { "if 1:\n    @torch.no_grad()\n    def f(t):\n        return t * 2",
      "f(param(ones(1))).requires_grad", "False" },
    { "box = []\ndef f(b=box): return b\nbox.append(f)", "box[0]() is box", "True" },
    { "def hold(t): return lambda: t\nkept = [7]\n"
      "lost = hold((kept, (param(ones(1)) * 2).grad_fn)); again = kept",
      "again", "[7]", "lost" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = run_across_a_save (cases[i][0], cases[i][1], cases[i][3]);
    g_assert_cmpstr (text, ==, cases[i][2]);
  }
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/console/variables/round-trips", test_round_trips);
  return g_test_run ();
}
