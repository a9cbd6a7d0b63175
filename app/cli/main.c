#include "config.h"

#include "cli/cli.h"

#include <errno.h>
#include <glib-unix.h>
#include <locale.h>
#include <stdio.h>

static const TsCommand commands[] = {
  { "info", "SOURCE [--stats] [--json]", "List the tensors in a file", ts_cli_info },
  { "overview", "FILE [--sort KEY] [--depth N] [-o CHART] [--json]",
    "Measure a checkpoint's tensors and modules, or their drift over a folder", ts_cli_overview },
  { "render", "SOURCE -o OUT.png|svg|pdf", "Draw a tensor", ts_cli_render },
  { "diff", "A B [--rtol R] [--atol A] [--json]", "Compare two files or two tensors", ts_cli_diff },
  { "convert", "SOURCE OUT [--skip]", "Write a file's tensors in another format", ts_cli_convert },
  { "eval", "(SCRIPT | -e TEXT) [NAME=SOURCE]...", "Run a script and print its last value",
    ts_cli_eval },
  { "graph", "(SCRIPT | -e TEXT) [NAME=SOURCE]... -o OUT.svg|png|dot",
    "Draw the autograd graph of a script's last value", ts_cli_graph },
  { "train", "(MODEL --x SOURCE --y SOURCE | [MODEL] --project P --resume RUN) [OPTION...]",
    "Train a model, sweep its settings, resume a run or branch from one", ts_cli_train },
  { "runs", "PROJECT [RUN...]", "List, compare, import or export a project's runs", ts_cli_runs },
  { "inspect", "PROJECT RUN --at STEP (-o OUT.npz | -e TEXT)",
    "Write every named tensor of one step, or ask it a question", ts_cli_inspect },
  { "predict", "PROJECT RUN --x SOURCE -o OUT [--at STEP]", "Write a run's outputs for new data",
    ts_cli_predict },
  { "put", "PROJECT NAME=SOURCE...", "Save tensors in a project", ts_cli_put },
  { "devices", "", "List the devices that can compute", ts_cli_devices },
  { "ops", "[--json]", "List the operations of the script language", ts_cli_ops },
};

static void
print_help (FILE *stream)
{
  fputs ("Usage: tensorscope-cli COMMAND [OPTION...]\n\nCommands:\n", stream);
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
  fputs ("\nA SOURCE is FILE or FILE:MEMBER. A folder or a pattern, such as 'frame_*.tif',\n"
         "stands for a FILE: the stack of its files.\n"
         "tensorscope-cli COMMAND --help lists a command's options.\n",
         stream);
}

/* The first signal asks the work to stop, and a second Ctrl+C ends the process. */
static gboolean
on_signal (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

static gpointer
dispatch_signals (gpointer unused)
{
  while (true)
    g_main_context_iteration (NULL, TRUE);
  return NULL;
}

static GCancellable *
watch_signals (void)
{
  static GCancellable *cancellable;

  cancellable = g_cancellable_new ();
  g_unix_signal_add (SIGINT, on_signal, cancellable);
  g_unix_signal_add (SIGTERM, on_signal, cancellable);
  g_unix_signal_add (SIGHUP, on_signal, cancellable);
  g_thread_unref (g_thread_new ("signals", dispatch_signals, NULL));
  return cancellable;
}

static TsExitStatus
run_command (const TsCommand *command, int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  TsCli cli = { .command = command, .args = argv, .n_args = argc, .cancellable = watch_signals () };
  bool done = command->run (&cli, &error);

  ts_cli_clear_progress ();
  if ((fflush (stdout) != 0 || ferror (stdout)) && done) {
    fprintf (stderr, "tensorscope-cli: cannot write the output: %s\n", g_strerror (errno));
    return TS_EXIT_FAILED;
  }
  if (done)
    return cli.status;
  if (error->domain != G_OPTION_ERROR) {
    fprintf (stderr, "%s\n", error->message);
    return TS_EXIT_FAILED;
  }
  fprintf (stderr, "tensorscope-cli %s: %s\nUsage: tensorscope-cli %s %s\n", command->name,
           error->message, command->name, command->arguments);
  return TS_EXIT_USAGE;
}

int
main (int argc, char **argv)
{
  /* Numbers are read and written the same everywhere, and text is UTF-8 even under LANG=C. */
  setlocale (LC_CTYPE, "C.UTF-8");
  g_set_prgname ("tensorscope-cli");

  if (argc < 2) {
    print_help (stderr);
    return TS_EXIT_USAGE;
  }
  if (g_str_equal (argv[1], "--help") || g_str_equal (argv[1], "-h")) {
    print_help (stdout);
    return TS_EXIT_DONE;
  }
  if (g_str_equal (argv[1], "--version")) {
    puts ("tensorscope-cli " TS_VERSION);
    return TS_EXIT_DONE;
  }

  /* --device and --no-fallback may stand before the command. */
  int at = 1;
  while (at + 1 < argc && argv[at][0] == '-')
    at += g_str_equal (argv[at], "--device") && at + 2 < argc ? 2 : 1;

  const char *name = argv[at];
  memmove (argv + 2, argv + 1, (at - 1) * sizeof *argv);
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (name, commands[i].name))
      return run_command (&commands[i], argc - 1, argv + 1);

  fprintf (stderr, "tensorscope-cli: there is no command '%s'\n\n", name);
  print_help (stderr);
  return TS_EXIT_USAGE;
}
