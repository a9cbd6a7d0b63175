/* tensorscope-cli runs --import: logs from elsewhere. */
#include "cli/report.h"

#include <stdio.h>

static bool
import_table (TsCli *cli, const char *path, GError **error)
{
  const TsMember *member;
  g_autoptr (TsFile) for_warnings = ts_cli_open_source (cli, path, &member, error);
  g_autoptr (TsRun) run = for_warnings ? ts_run_import_log (path, error) : NULL;
  g_autoptr (TsProject) project =
      run ? ts_project_open (cli->args[0], TS_PROJECT_CREATE, error) : NULL;

  if (project && cli->n_args == 2)
    ts_run_set_name (run, cli->args[1]);
  return project && ts_project_put_run (project, run, cli->cancellable, error);
}

static void
show_progress (double fraction, gpointer name)
{
  ts_cli_show_progress (fraction, "Reading %s", (char *) name);
}

/* A run that came from the same folder before is brought up to date. */
static bool
import_events (TsCli *cli, TsProject **project, const char *path, const char *name, int *count,
               GError **error)
{
  g_autoptr (TsEventLog) log = ts_event_log_new (path, NULL);
  TsLogNews news;

  if (!ts_event_log_read (log, &news,
                          &(TsMonitor){ cli->cancellable, show_progress, (char *) name }, error))
    return false;
  if (news.warning)
    ts_cli_print_message (TS_MESSAGE_NOTICE, news.warning, NULL);
  if (!news.run)
    return true;
  if (!*project && !(*project = ts_project_open (cli->args[0], TS_PROJECT_CREATE, error)))
    return false;

  g_autoptr (TsRun) old = ts_project_dup_run (*project, name, NULL);
  if (old && !ts_run_get_script (old) && g_strcmp0 (ts_run_get_file (old), path) == 0
      && !ts_project_delete_run (*project, old, error))
    return false;
  ts_run_set_name (news.run, name);
  if (!ts_project_put_run (*project, news.run, NULL, error))
    return false;
  ts_cli_clear_progress ();
  printf ("%s: step %" G_GINT64_FORMAT "\n", name, ts_run_get_n_steps (news.run));
  (*count)++;
  return true;
}

bool
ts_cli_import_runs (TsCli *cli, const char *path, GError **error)
{
  g_auto (GStrv) logs = ts_find_event_logs (path, cli->cancellable);
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *stem =
      cli->n_args == 2 ? g_strdup (cli->args[1]) : g_filename_display_basename (whole);
  g_autoptr (TsProject) project = NULL;
  int count = 0;

  if (!*logs && !g_file_test (path, G_FILE_TEST_IS_DIR))
    return import_table (cli, path, error);
  for (char **log = logs; *log; log++) {
    g_autofree char *name = ts_name_event_log (stem, path, *log, !logs[1]);

    if (!import_events (cli, &project, *log, name, &count, error))
      return false;
  }
  if (count == 0 && !g_cancellable_set_error_if_cancelled (cli->cancellable, error))
    g_set_error (error, TS_ERROR, TS_ERROR_FORMAT, "%s: %s", path,
                 *logs ? "its event files hold no scalars or histograms"
                       : "it holds no TensorBoard event files, whose names have 'tfevents'");
  return count > 0;
}
