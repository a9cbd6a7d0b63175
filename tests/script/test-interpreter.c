#include "formats/fixtures.h"

#include <glib/gstdio.h>

typedef struct {
  TsScope *s;
  TsScript *script;
  GString *log;
} Fixture;

static void
log_message (TsMessageKind kind, const char *text, gpointer log)
{
  g_string_append (log, text);
}

static void
set_up (Fixture *f, gconstpointer unused)
{
  f->s = ts_scope_new (NULL);
  f->script = ts_script_new (f->s, TS_SCRIPT_FILES);
  f->log = g_string_new (NULL);
  ts_scope_set_listener (f->s, log_message, f->log);
}

static void
tear_down (Fixture *f, gconstpointer unused)
{
  ts_script_free (f->script);
  ts_scope_free (f->s);
  g_string_free (f->log, TRUE);
}

static void
assert_gives (Fixture *f, const char *text, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsValue) value = ts_script_run (f->script, "m", text, &error);

  g_assert_no_error (error);
  g_autofree char *repr = ts_value_to_string (value, NULL);
  g_assert_cmpstr (repr, ==, expected);
}

static void
assert_fails (Fixture *f, const char *text, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (ts_script_run (f->script, "m", text, &error));
  if (!strstr (error->message, part))
    g_error ("'%s' lacks '%s'", error->message, part);
  g_assert_false (ts_scope_failed (f->s));
}

static void
test_as_typed (Fixture *f, gconstpointer unused)
{
  static const char *const texts[] = {
    "def f(x):\n    return x + 1\nf(1)\n",
    "\uFEFFdef f(x):\r\n    return x + 1\r\n\r\nf(1)\r\n",
    "def f(x):\r\treturn x + 1\rf(1)",
    "  def f(x):  \n \t \n      return\u00A0x + \\\r\n1 # é\n  f(1);\n\n\n",
    "def größe(x):\n\u00A0\u00A0return x + 1\n# last\ngröße(1)\n  # end",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_gives (f, texts[i], "2");
  assert_fails (f, "if 1:\r\n\ta = 1\r\n        b = 2", "m:3:9: tabs and spaces are mixed");
  assert_fails (f, "a = 1\nb = '\xe9'", "m:2:6: the text is not UTF-8");
  assert_fails (f, "a\u200B = 1", "m:1:2: unexpected invisible character U+200B");
}

static void
test_limits (Fixture *f, gconstpointer unused)
{
  static const char *const units[] = { "(",       "-",    "not ",         "1+",  "2**",
                                       "lambda:", "f().", "1 if 1 else ", "f'{", "x[" };

  for (size_t i = 0; i < G_N_ELEMENTS (units); i++) {
    g_autoptr (GString) text = g_string_new (NULL);

    for (int j = 0; j < 100000; j++)
      g_string_append (text, units[i]);
    assert_fails (f, g_string_append (text, "x")->str, "nest more than 200 deep");
  }
  assert_fails (f, "def f(): return [[[[[[[[[[[[[[[[[[[[[[[[[[f()]]]]]]]]]]]]]]]]]]]]]]]]]]\nf()",
                "nest more than 2000 deep");
  assert_gives (f, "a = []\nfor i in range(200000): a = [a]\nlen(a)", "1");
  assert_fails (f, "a == [a]", "cannot be compared");
  assert_gives (f, "def wrap(g): return lambda: g\nfor i in range(200000): a = wrap(a)\na = 0",
                "None");
}

static void
cancel_at_assignment (const char *name, TsTensor *tensor, gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
}

static void
test_cancel (Fixture *f, gconstpointer unused)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  ts_scope_set_cancellable (f->s, cancellable);
  ts_script_set_hooks (f->script, &(TsScriptHooks){ .assignment = cancel_at_assignment },
                       cancellable);
  g_assert_null (
      ts_script_run (f->script, "m", "x = ones(1)\nwith no_grad():\n  while True: pass", &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (ts_scope_get_flags (f->s), ==, 0);
  g_cancellable_reset (cancellable);
  assert_gives (f, "x.item()", "1.0");
}

static void
log_operation (TsSite *site, TsValue *const *args, int n_args, TsValue *result, gpointer log)
{
  g_string_append_printf (log, "%s@%s:%d:%d ", site->operation, site->call, site->line,
                          site->column);
}

static void
log_assignment (const char *name, TsTensor *tensor, gpointer log)
{
  g_string_append_printf (log, "=%s ", name);
}

static void
test_call (Fixture *f, gconstpointer unused)
{
  g_autoptr (GArray) locals = ts_script_locals_new ();
  g_autoptr (GError) error = NULL;

  assert_gives (f,
                "def block(h):\n  features = h.relu()\n  return features\n"
                "def forward(x):\n  hidden = block(block(x)) * 2\n  both = [x, hidden]\n"
                "  return hidden\n"
                "data = ones(2)",
                "None");
  ts_script_set_hooks (f->script, &(TsScriptHooks){ log_operation, log_assignment }, f->log);

  TsValue *data = ts_script_get_global (f->script, "data");
  g_autoptr (TsValue) result = ts_script_call (f->script, "forward", &data, 1, locals, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (f->log->str, ==,
                   "relu@forward/block[0]:2:16 =block[0].features "
                   "relu@forward/block[1]:2:16 =block[1].features mul@forward:5:28 =hidden ");

  g_string_truncate (f->log, 0);
  for (guint i = 0; i < locals->len; i++)
    g_string_append_printf (f->log, "%s ", g_array_index (locals, TsScriptLocal, i).name);
  g_assert_cmpstr (f->log->str, ==,
                   "block[0].h block[0].features block[1].h block[1].features x hidden both.0 "
                   "both.1 ");
  g_assert_true (g_array_index (locals, TsScriptLocal, 5).tensor == result->tensor);
  g_assert_cmpstr (ts_script_get_global_name (f->script, 2), ==, "data");

  g_assert_null (ts_script_call (f->script, "loss", NULL, 0, NULL, &error));
  g_assert_cmpstr (error->message, ==, "m: there is no function 'loss'");
}

static void
test_local_function_is_freed (Fixture *f, gconstpointer unused)
{
  assert_gives (f, "x = [1]\ndef f(v):\n  def g(): return v\n  return len(g())\nf(x)", "1");
  g_assert_cmpint (ts_script_get_global (f->script, "x")->ref_count, ==, 1);
}

static void
test_files (Fixture *f, gconstpointer unused)
{
  g_assert_cmpint (g_chdir (scratch_path (".")), ==, 0);
  assert_gives (f, "save('a.npy', arange(3)); save('b.npz', p=ones(2), q=eye(2))", "None");
  assert_gives (f, "x = load('a.npy'); x += 1; load('a.npy').tolist()", "[0, 1, 2]");
  assert_gives (f, "load('b.npz', 'q').shape", "(2, 2)");
  assert_gives (f, "d = load('b.npz'); list(d), d['q'].shape", "(['p', 'q'], (2, 2))");
  assert_gives (f, "save('d.npz', d | {'a.b': ones(1)}); list(load('d.npz'))", "['p', 'q', 'a.b']");
  assert_fails (f, "save('c.npz', {1: ones(1)})", "a key must be a string");
  assert_fails (f, "load('b.npz', 'r')", "b.npz");
  assert_fails (f, "save('c.npz', p=None)", "m:1:1: save: p must be a tensor");
}

static void
test_examples (Fixture *f, gconstpointer unused)
{
  g_assert_cmpint (g_chdir (scratch_path (".")), ==, 0);
  for (guint i = 0; ts_script_get_builtin (i); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (TsValue) value =
        ts_script_run (f->script, "m", ts_script_get_builtin (i)->example, &error);

    g_assert_no_error (error);
    g_assert_nonnull (value);
  }
}

static void
test_unfinished (void)
{
  g_assert_true (ts_syntax_is_unfinished ("f(1,"));
  g_assert_true (ts_syntax_is_unfinished ("for i in x:"));
  g_assert_true (ts_syntax_is_unfinished ("def f():\n  return 1"));
  g_assert_true (ts_syntax_is_unfinished ("s = '''a"));
  g_assert_false (ts_syntax_is_unfinished ("def f():\n  return 1\n  "));
  g_assert_false (ts_syntax_is_unfinished ("def f():\n  return 1\nf()"));
  g_assert_false (ts_syntax_is_unfinished ("for i in x: pass"));
  g_assert_false (ts_syntax_is_unfinished ("1 +"));
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add ("/script/as-typed", Fixture, NULL, set_up, test_as_typed, tear_down);
  g_test_add ("/script/limits", Fixture, NULL, set_up, test_limits, tear_down);
  g_test_add ("/script/cancel", Fixture, NULL, set_up, test_cancel, tear_down);
  g_test_add ("/script/call", Fixture, NULL, set_up, test_call, tear_down);
  g_test_add ("/script/local-function-is-freed", Fixture, NULL, set_up,
              test_local_function_is_freed, tear_down);
  g_test_add ("/script/files", Fixture, NULL, set_up, test_files, tear_down);
  g_test_add_func ("/script/unfinished", test_unfinished);
  g_test_add ("/script/examples", Fixture, NULL, set_up, test_examples, tear_down);
  return g_test_run ();
}
