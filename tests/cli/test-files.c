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
  assert_prints (
      "diff a.npz b.safetensors --json", 3,
      "[\n  "
      "{\"name\":\"w\",\"status\":\"different\",\"place\":0,\"max_abs\":0.5,\"mismatched\":1,");
  assert_prints ("diff a.npz:w b.safetensors", 3, "(0, 1, 1)");
  assert_prints ("diff a.npz:w b.safetensors:w --rtol 0.21", 0, "0 of 1 differ");
  assert_prints ("diff b.safetensors:w a.npz:w --rtol 0.21", 3, "1 of 1 differ");
  assert_prints ("diff a.npz a.npz --atol 0,5", 2, "--atol takes a number");
  assert_prints ("diff a.npz gone.npz", 1, "gone.npz");
}

static void
write_text (const char *name, const char *text)
{
  write_file (name, text, strlen (text));
  g_assert_no_errno (g_chdir (scratch_path ("")));
}

static void
test_diff_words (void)
{
  write_text ("a.csv", "site,v\nLima,1\nOslo,2\nRome,3\n");
  write_text ("b.csv", "site,v\nTunis,1\nOslo,2\nRome,3\n");
  write_text ("c.csv", "site,v\nLima,1\nOslo,2\nSofia,3\n");
  assert_prints ("diff a.csv b.csv --json --atol 9", 3, "\"max_abs\":0.0,\"mismatched\":1,");
  assert_prints ("diff a.csv c.csv", 3, "(2, 0)");

  g_autoptr (TsArray) a = read_source ("a.csv", NULL);
  g_autoptr (TsArray) b = read_source ("b.csv", NULL);
  g_autoptr (TsArray) gaps = ts_array_new_difference (a, b, NULL);
  double line[3];

  assert_array (gaps, TS_FLOAT64, TS_INTS (3, 2), VALUES (1, 0, 0, 0, 0, 0));
  ts_array_read_line (gaps, (int64_t[]){ 0, 0 }, 0, 3, TS_PART_REAL, line);
  g_assert_cmpmem (line, sizeof line, VALUES (1, 0, 0), sizeof line);
}

static void
test_put_keeps_columns (void)
{
  write_text ("a.csv", "\"si\"\"te\\\",é\nLima,1\nOslo,2\n");
  g_free (run ("put p.tscope t=a.csv", 0));

  g_autoptr (TsProject) project = ts_project_open ("p.tscope", TS_PROJECT_WRITE, NULL);
  int64_t ticket;

  g_assert_true (ts_project_delete_tensor (project, TS_SHELF_SAVED, "t", &ticket, NULL));
  g_assert_true (ts_project_restore_tensor (project, TS_SHELF_SAVED, "u", ticket, NULL));
  g_assert_true (ts_project_rename_tensor (project, TS_SHELF_SAVED, "u", "v", NULL));

  g_autoptr (TsArray) table = read_source ("p.tscope", "v");
  g_assert_cmpstr (ts_array_get_column_name (table, 0), ==, "si\"te\\");
  g_assert_cmpstr (ts_array_get_column_name (table, 1), ==, "é");
  g_assert_cmpstr (ts_array_get_label (table, (int64_t[]){ 1, 0 }), ==, "Oslo");

  g_autoptr (TsTensor) bare = ts_array_to_tensor (table, NULL, NULL);
  g_assert_true (ts_project_put_tensor (project, TS_SHELF_SAVED, "v", bare, NULL, NULL));

  g_autoptr (TsArray) replaced = read_source ("p.tscope", "v");
  g_assert_cmpint (ts_array_get_column_axis (replaced), ==, -1);
}

static void
test_every_command_warns (void)
{
  static const char *const commands[] = {
    "info t.csv",
    "diff t.csv t.csv",
    "render t.csv -o t.png",
    "eval -e 0 t=t.csv",
    "eval -e 'load(\"t.csv\")'",
    "put p.tscope t=t.csv",
    "runs p.tscope --import t.csv",
    "train --preset linear --x t.csv --y t.csv --steps 1",
  };

  write_text ("t.csv", "step,loss\n1,0.5\n2,0.25\nTotal,0.75\n");
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++) {
    g_autofree char *line = g_strdup_printf ("'%s' %s --device cpu", program, commands[i]);
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    int wait_status;

    g_assert_true (g_spawn_command_line_sync (line, &out, &err, &wait_status, NULL));
    assert_contains (err, "t.csv: warning: the row “Total”");
    g_assert_cmpint (wait_status, ==, 0);
  }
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

static void
test_convert (void)
{
  g_autoptr (TsArray) tenths = make_array (TS_FLOAT32, TS_INTS (1, 2), VALUES (0.1, 1));
  g_autoptr (TsArray) ones = make_array (TS_FLOAT32, TS_INTS (1, 1, 2), VALUES (0, 1));

  write_inputs ();
  save_array ("tenths.npy", tenths);
  save_array ("ones.npy", ones);
  assert_prints ("convert a.npz all.safetensors", 0, "");
  assert_prints ("diff a.npz all.safetensors --rtol 0 --atol 0", 0, "0 of 2 differ");
  assert_prints ("convert a.npz w.npy", 1, "holds one array, not 2");
  assert_prints ("convert a.npz:w w.npy", 0, "");
  assert_prints ("convert w.npy w.npy", 0, "");
  assert_prints ("diff a.npz:w w.npy --rtol 0 --atol 0", 0, "0 of 1 differ");
  assert_prints ("convert tenths.npy tenths.csv", 0, "");
  assert_source ("tenths.csv", NULL, TS_FLOAT64, TS_INTS (1, 2), VALUES (0.1F, 1));
  assert_prints ("convert ones.npy p.png", 0, "");
  assert_prints ("convert tenths.npy p.png", 1, "would round 0.1");
  assert_source ("p.png", NULL, TS_UINT8, TS_INTS (1, 1, 2), VALUES (0, 1));
  assert_prints ("convert p.png p.jpg", 1, "would change the values");
  assert_prints ("convert a.npz a.what", 1, "must end in one of");
  assert_prints ("convert a.npz", 2, "an argument is missing");
}

/* More than is opened at once. */
static void
test_convert_many (void)
{
  g_autoptr (TsArray) row = generate_array (TS_FLOAT32, TS_INTS (1, 1024), noise);
  g_autoptr (TsArray) block = ts_array_slice (row, 0, 0, 6000, 0);

  write_inputs ();
  g_assert_true (ts_save_arrays ("many.safetensors", NULL,
                                 (TsArray *[]){ block, block, block, row }, 4, NULL, NULL));
  assert_prints ("convert many.safetensors many.npz", 0, "");
  assert_prints ("diff many.safetensors many.npz --rtol 0 --atol 0", 0, "0 of 4 differ");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);

  g_autofree char *built = g_test_build_filename (G_TEST_BUILT, "../app/cli/tensorscope-cli", NULL);
  program = g_canonicalize_filename (built, NULL);
  g_test_add_func ("/cli/info", test_info);
  g_test_add_func ("/cli/diff", test_diff);
  g_test_add_func ("/cli/diff-words", test_diff_words);
  g_test_add_func ("/cli/put-keeps-columns", test_put_keeps_columns);
  g_test_add_func ("/cli/every-command-warns", test_every_command_warns);
  g_test_add_func ("/cli/convert", test_convert);
  g_test_add_func ("/cli/convert-many", test_convert_many);
  g_test_add_func ("/cli/render", test_render);
  return g_test_run ();
}
