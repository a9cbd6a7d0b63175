#include "cli/cli.h"

#include <errno.h>
#include <unistd.h>

bool
ts_cli_usage_error (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error,
                     g_error_new_valist (G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, args));
  va_end (args);
  return false;
}

/* GLib keeps only the last of a repeated option, so those that name files are read as lists. */
static bool
parse_files_once (TsCli *cli, GOptionContext *context, const GOptionEntry *options,
                  const GOptionEntry *common, GError **error)
{
  guint count = 0;

  while (options && options[count].long_name)
    count++;

  g_autofree GOptionEntry *entries = g_new0 (GOptionEntry, count + 1);
  g_autofree GStrv *lists = g_new0 (GStrv, count + 1);

  for (guint i = 0; i < count; i++) {
    entries[i] = options[i];
    if (options[i].arg == G_OPTION_ARG_FILENAME) {
      entries[i].arg = G_OPTION_ARG_FILENAME_ARRAY;
      entries[i].arg_data = &lists[i];
    }
  }
  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_add_main_entries (context, common, NULL);

  bool parsed = g_option_context_parse (context, &cli->n_args, &cli->args, error);
  for (guint i = 0; i < count; i++) {
    g_auto (GStrv) given = lists[i];

    if (parsed && given && given[1])
      parsed = ts_cli_usage_error (error, "--%s is given twice, as '%s' and '%s'; it takes one",
                                   options[i].long_name, given[0], given[1]);
    if (parsed && given)
      *(char **) options[i].arg_data = g_strdup (given[0]);
  }
  return parsed;
}

bool
ts_cli_parse (TsCli *cli, const GOptionEntry *options, int min_args, int max_args, GError **error)
{
  static char *device;
  gboolean no_fallback = FALSE;
  const GOptionEntry common[] = {
    { "device", 0, 0, G_OPTION_ARG_STRING, &device,
      "Where to compute: auto, cpu, vulkan or vulkan:N", "DEVICE" },
    { "no-fallback", 0, 0, G_OPTION_ARG_NONE, &no_fallback,
      "Fail instead of running work on the CPU that the device cannot do" },
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *usage = g_strconcat (cli->command->name, " ", cli->command->arguments, NULL);
  g_autoptr (GOptionContext) context = g_option_context_new (usage);

  g_option_context_set_summary (context, cli->command->summary);
  if (!parse_files_once (cli, context, options, common, error))
    return false;

  int skipped = cli->n_args > 1 && g_str_equal (cli->args[1], "--") ? 2 : 1;
  cli->args += skipped;
  cli->n_args -= skipped;
  cli->device = device;
  cli->no_fallback = no_fallback;
  if (device && !g_regex_match_simple ("^(auto|cpu|vulkan(:[0-9]+)?)$", device, 0, 0))
    return ts_cli_usage_error (error, "--device takes auto, cpu, vulkan or vulkan:N, not '%s'",
                               device);
  if (cli->n_args < min_args)
    return ts_cli_usage_error (error, "an argument is missing");
  if (cli->n_args > max_args)
    return ts_cli_usage_error (error, "unexpected argument '%s'", cli->args[max_args]);
  return true;
}

TsScope *
ts_cli_new_scope (TsCli *cli, GError **error)
{
  TsDevice *device = ts_device_find (cli->device ? cli->device : "auto", error);

  if (!device)
    return NULL;

  TsScope *s = ts_scope_new (device);
  ts_scope_set_flags (s, cli->no_fallback ? TS_SCOPE_NO_FALLBACK : 0);
  ts_scope_set_cancellable (s, cli->cancellable);
  return s;
}

bool
ts_cli_check_writable (const char *path, GError **error)
{
  g_autofree char *folder = path ? g_path_get_dirname (path) : NULL;

  if (!path || (access (folder, W_OK) == 0 && !g_file_test (path, G_FILE_TEST_IS_DIR)))
    return true;

  int code = g_file_test (path, G_FILE_TEST_IS_DIR) ? EISDIR : errno;
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s: cannot be written: %s", path,
               g_strerror (code));
  return false;
}
