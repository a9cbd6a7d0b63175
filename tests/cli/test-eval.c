/* The command line's frame, with eval, devices and ops. */
#include "formats/fixtures.h"

#include <glib/gstdio.h>

static char *program;

/* Each of `out` and `err` must be part of what is printed there; "" stands for nothing at all. */
static void
assert_run (const char *arguments, int status, const char *out, const char *err)
{
  g_autofree char *line = g_strdup_printf ("'%s' %s", program, arguments);
  g_autofree char *printed = NULL;
  g_autofree char *complained = NULL;
  int wait_status;

  g_assert_true (g_spawn_command_line_sync (line, &printed, &complained, &wait_status, NULL));
  if (!WIFEXITED (wait_status) || WEXITSTATUS (wait_status) != status
      || (*out ? !strstr (printed, out) : *printed != '\0')
      || (*err ? !strstr (complained, err) : *complained != '\0'))
    g_error ("%s ended with %#x, and printed:\n%s%s", arguments, wait_status, printed, complained);
}

static void
test_eval (void)
{
  g_assert_cmpint (g_chdir (scratch_path (".")), ==, 0);
  assert_run ("eval --device cpu -e 'save(\"a=b.npz\", p=arange(3), q=ones(1))'", 0, "", "");
  assert_run ("--device cpu eval x=a=b.npz:p -e '-int(x.sum())'", 0, "-3\n", "");
  assert_run ("eval --device cpu -e 'print(\"é\", 0.5)'", 0, "é 0.5\n", "");
  g_assert_true (g_file_set_contents ("s.tscript", "\uFEFFy = x * 2\r\ny.tolist()\r\n", -1, NULL));
  assert_run ("eval x=a=b.npz:p s.tscript --device=cpu", 0, "[0, 2, 4]\n", "");
  assert_run ("eval --device cpu s.tscript", 1, "", "s.tscript:1:5: unknown name 'x'");
  assert_run ("eval --device cpu s.tscript x=gone.npy", 1, "", "gone.npy");
  assert_run ("eval --device cpu s.tscript x=a=b.npz:p x=a=b.npz:q", 2, "", "'x' is given twice");
  assert_run ("eval --device cpu -e 'int(pi.sum())' pi=a=b.npz:p", 0, "3\n", "");
  assert_run ("eval --device cpu gone.tscript", 1, "", "gone.tscript");
  assert_run ("eval --device cpu a=b.npz", 1, "", "a=b.npz: a script must be saved as UTF-8");
  assert_run ("eval --device vulkan:99 -e 1", 1, "", "vulkan:99");
}

static void
test_usage (void)
{
  assert_run ("", 2, "", "Usage");
  assert_run ("frobnicate", 2, "", "there is no command 'frobnicate'");
  assert_run ("eval --device cpu", 2, "", "after -e");
  assert_run ("eval --device cpu -e 1 2x=a.npy", 2, "", "'2x=a.npy' is not NAME=SOURCE");
  assert_run ("eval -e 1 --device cuda", 2, "", "not 'cuda'");
  assert_run ("devices extra", 2, "", "unexpected argument 'extra'");
  assert_run ("ops --frob", 2, "", "--frob");
  assert_run ("train m.tscript --x a.npy --y b.npy --x c.npy", 2, "", "--x is given twice");
  assert_run ("render a.npy -o a.png --output=b.png", 2, "", "as 'a.png' and 'b.png'");
  assert_run ("graph -e 1 -e 2 -o a.svg", 2, "", "--expression is given twice");
  assert_run ("eval --device vulkan:99 --device cpu -e 7", 0, "7\n", "");
  assert_run ("--help", 0, "  eval ", "");
  assert_run ("eval --help", 0, "--no-fallback", "");
  assert_run ("--version", 0, "tensorscope-cli 0.", "");
}

static void
test_listings (void)
{
  assert_run ("ops", 0, "  conv2d(input, weight", "");
  assert_run ("ops --json", 0, "\"name\" : \"conv2d\"", "");
}

static void
test_interrupt (void)
{
  g_autoptr (GSubprocess) process = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, NULL, program, "eval",
      "--device=cpu", "-e", "print('x' * 10000)\nwhile True: pass", NULL);
  g_autofree char *complaint = NULL;
  char first;

  g_input_stream_read (g_subprocess_get_stdout_pipe (process), &first, 1, NULL, NULL);
  g_subprocess_send_signal (process, SIGINT);
  g_assert_true (g_subprocess_communicate_utf8 (process, NULL, NULL, NULL, &complaint, NULL));
  g_assert_cmpint (g_subprocess_get_exit_status (process), ==, 1);
  g_assert_cmpstr (complaint, ==, "-e:2:1: cancelled\n");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  program = g_canonicalize_filename ("../app/cli/tensorscope-cli", g_test_get_dir (G_TEST_BUILT));
  g_test_add_func ("/cli/usage", test_usage);
  g_test_add_func ("/cli/listings", test_listings);
  g_test_add_func ("/cli/interrupt", test_interrupt);
  g_test_add_func ("/cli/eval", test_eval);
  return g_test_run ();
}
