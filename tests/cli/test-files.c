/* The commands info, diff and render. */
#include "formats/fixtures.h"

#include <glib/gstdio.h>

static char *program;

/* Returns standard output, or standard error if the status is a failure. */
static char *
run (const char *arguments, int status)
{
  g_autofree char *line = g_strdup_printf ("'%s' %s", program, arguments);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  int wait_status;

  g_assert_true (g_spawn_command_line_sync (line, &out, &err, &wait_status, NULL));
  if (!WIFEXITED (wait_status) || WEXITSTATUS (wait_status) != status)
    g_error ("%s ended with %#x, and printed:\n%s%s", arguments, wait_status, out, err);
  return status == 1 || status == 2 ? g_steal_pointer (&err) : g_steal_pointer (&out);
}

static void
assert_prints (const char *arguments, int status, const char *part)
{
  g_autofree char *printed = run (arguments, status);

  assert_contains (printed, part);
}

static void
write_inputs (void)
{
  g_autoptr (TsArray) w =
      make_array (TS_FLOAT32, TS_INTS (2, 2, 2), VALUES (0, 2, 0, 2, 0, 2, NAN, INFINITY));
  g_autoptr (TsArray) v =
      make_array (TS_FLOAT32, TS_INTS (2, 2, 2), VALUES (0, 2, 0, 2.5, 0, 2, NAN, INFINITY));
  g_autoptr (TsArray) n = make_array (TS_INT64, TS_NO_INTS, VALUES (7));

  g_assert_true (ts_save_arrays (scratch_path ("a.npz"), (const char *[]){ "w", "n\033" },
                                 (TsArray *[]){ w, n }, 2, NULL, NULL));
  g_assert_true (
      ts_save_arrays (scratch_path ("b.safetensors"), (const char *[]){ "w" }, &v, 1, NULL, NULL));
  g_assert_no_errno (g_chdir (scratch_path ("")));
}

static void
test_info (void)
{
  write_inputs ();
  assert_prints ("info a.npz", 0, "w      float32  (2, 2, 2)\nn\\x1b  int64    ()\n");
  assert_prints ("info a.npz:w --json --stats", 0,
                 "{\"name\":\"w\",\"dtype\":\"float32\",\"shape\":[2,2,2],\"min\":0.0,\"max\":2.0,"
                 "\"mean\":1.0,\"std\":1.0,"
                 "\"nan\":1,\"posinf\":1,\"neginf\":0}");
  assert_prints ("info a.npz --json --stats", 0,
                 "\"name\":\"n\\u001b\",\"dtype\":\"int64\",\"shape\":[],\"min\":7,");
  assert_prints ("info a.npz:v", 1, "a.npz: there is no member “v”");
  assert_prints ("info", 2, "");
}

static void
test_diff (void)
{
  write_inputs ();
  assert_prints ("diff a.npz a.npz", 0, "0 of 2 differ");
  assert_prints ("diff a.npz b.safetensors", 3, "only in A");
  assert_prints ("diff a.npz b.safetensors --json", 3,
                 "[\n  {\"name\":\"w\",\"status\":\"different\",\"max_abs\":0.5,\"mismatched\":1,");
  assert_prints ("diff a.npz:w b.safetensors", 3, "(0, 1, 1)");
  assert_prints ("diff a.npz:w b.safetensors:w --rtol 0.21", 0, "0 of 1 differ");
  assert_prints ("diff b.safetensors:w a.npz:w --rtol 0.21", 3, "1 of 1 differ");
  assert_prints ("diff a.npz a.npz --atol 0,5", 2, "--atol takes a number");
  assert_prints ("diff a.npz gone.npz", 1, "gone.npz");
}

static void
test_render (void)
{
  write_inputs ();
  g_free (run (
      "render a.npz:w --index '-1, ::-1, ...' --bare --colormap gray --range 0:2 -o out.png", 0));
  assert_source ("out.png", NULL, TS_UINT8, TS_INTS (3, 2, 2),
                 VALUES (255, 0, 0, 255, 0, 255, 0, 255, 255, 0, 0, 255));

  g_free (run ("render b.safetensors --size 320x200 -o out.png", 0));
  g_autoptr (TsArray) figure = read_source ("out.png", NULL);
  g_assert_true (ts_ints_equal (ts_array_get_shape (figure), TS_INTS (3, 200, 320)));

  assert_prints ("render a.npz -o out.png", 1, "name one member");
  assert_prints ("render a.npz:w --index 2 -o out.png", 1, "a.npz:w: the index 2 is out of range");
  assert_prints ("render a.npz:w --index 1:1 -o out.png", 1, "is empty");
  assert_prints ("render a.npz:w --index x -o out.png", 2, "--index takes");
  assert_prints ("render a.npz:w --size 99999x1 -o out.png", 2, "1 to 16384");
  assert_prints ("render a.npz:w --colormap jet -o out.png", 2, "viridis, magma");
  assert_prints ("render a.npz:w --range 2:1 -o out.png", 2, "LO below HI");
  assert_prints ("render a.npz:w -o out.gif", 2, ".png, .svg or .pdf");
  assert_prints ("render a.npz:w -o gone/out.svg", 1, "gone/out.svg: No such file");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);

  g_autofree char *built = g_test_build_filename (G_TEST_BUILT, "../app/cli/tensorscope-cli", NULL);
  program = g_canonicalize_filename (built, NULL);
  g_test_add_func ("/cli/info", test_info);
  g_test_add_func ("/cli/diff", test_diff);
  g_test_add_func ("/cli/render", test_render);
  return g_test_run ();
}
