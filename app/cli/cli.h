/* What the commands of tensorscope-cli share: options, the device, progress and Ctrl+C. */
#pragma once

#include <tensorscope.h>

typedef enum {
  TS_EXIT_DONE,
  TS_EXIT_FAILED,
  TS_EXIT_USAGE,
  TS_EXIT_DIFFERENT,
} TsExitStatus;

typedef struct TsCli TsCli;

/* A command returns false with an error, which main prints. An error of the domain G_OPTION_ERROR
 * is wrong usage. */
typedef struct {
  const char *name;
  const char *arguments;
  const char *summary;
  bool (*run) (TsCli *cli, GError **error);
} TsCommand;

struct TsCli {
  const TsCommand *command;

  /* After ts_cli_parse(): the arguments that are not options, without the command's name. */
  char **args;
  int n_args;

  const char *device; /* the text of --device, or NULL */
  bool no_fallback;

  GCancellable *cancellable; /* cancelled by Ctrl+C, SIGTERM and SIGHUP */
  TsExitStatus status;       /* of a command that returns true */
};

/* Reads the command's own options, which may be NULL, and --device, --no-fallback and --help.
 * Between `min_args` and `max_args` other arguments must remain. An option of the kind
 * G_OPTION_ARG_FILENAME may be given once; of any other the last counts. */
bool ts_cli_parse (TsCli *cli, const GOptionEntry *options, int min_args, int max_args,
                   GError **error);

/* Sets an error of wrong usage and returns false. */
bool ts_cli_usage_error (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A scope with the chosen device, --no-fallback and the cancellable. */
TsScope *ts_cli_new_scope (TsCli *cli, GError **error);

/* Runs `(SCRIPT | -e TEXT) [NAME=SOURCE]...` from the arguments, with files in reach; `text` is
 * that of -e, or NULL. Returns the final expression's value, and the interpreter in `script`. */
TsValue *ts_cli_run_script (TsCli *cli, TsScope *s, const char *text, TsScript **script,
                            GError **error);

/* The data flags as they were given. --x and --test-x may repeat, as NAME=SOURCE. */
typedef struct {
  GStrv x, test_x;
  char *y, *test_y;
} TsDataFlags;

void ts_data_flags_clear (TsDataFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsDataFlags, ts_data_flags_clear)

/* Whether each input is given once, without looking into any file. */
bool ts_data_flags_check (const TsDataFlags *flags, GError **error);

/* Lends each part's SOURCE, or NULL, given the names of the inputs or NULL for one without. */
bool ts_data_flags_sort (const TsDataFlags *flags, const char *const *names,
                         const char *sources[TS_MOST_DATA_PARTS], GError **error);

/* What a new run of `script` trains on. That is NULL for a preset, which takes one input. */
TsDataset *ts_cli_load_data (TsCli *cli, const TsDataFlags *flags, const char *script, double split,
                             GError **error);

/* Gives a stored run its data. The flags say where parts of it are now. */
bool ts_cli_find_data (TsCli *cli, const TsDataFlags *flags, TsProject *project, TsRun *run,
                       GError **error);

/* Hours of work must not end in a mistyped folder. `path` may be NULL. */
bool ts_cli_check_writable (const char *path, GError **error);

/* For `runs PROJECT [RUN...]`: the TsRun that the names and the filter choose, in the order of the
 * fact `sort`; their means and bands as a table or a chart; and logs from elsewhere. */
GPtrArray *ts_cli_choose_runs (TsCli *cli, TsProject *project, const char *filter, const char *sort,
                               GError **error);
bool ts_cli_export_means (const GPtrArray *runs, const char *const *metrics, const char *path,
                          GError **error);
bool ts_cli_import_runs (TsCli *cli, const char *path, GError **error);

/* Redraws the bar on standard error, if that is a terminal, at most ten times a second. Clear it
 * before printing anything else. Any thread may call these. */
void ts_cli_show_progress (double fraction, const char *format, ...) G_GNUC_PRINTF (2, 3);
void ts_cli_clear_progress (void);

/* A TsMessageFunc that keeps clear of the bar. */
void ts_cli_print_message (TsMessageKind kind, const char *text, gpointer unused);

bool ts_cli_convert (TsCli *cli, GError **error);
bool ts_cli_devices (TsCli *cli, GError **error);
bool ts_cli_diff (TsCli *cli, GError **error);
bool ts_cli_eval (TsCli *cli, GError **error);
bool ts_cli_info (TsCli *cli, GError **error);
bool ts_cli_ops (TsCli *cli, GError **error);
bool ts_cli_render (TsCli *cli, GError **error);
bool ts_cli_graph (TsCli *cli, GError **error);
bool ts_cli_inspect (TsCli *cli, GError **error);
bool ts_cli_overview (TsCli *cli, GError **error);
bool ts_cli_predict (TsCli *cli, GError **error);
bool ts_cli_put (TsCli *cli, GError **error);
bool ts_cli_runs (TsCli *cli, GError **error);
bool ts_cli_train (TsCli *cli, GError **error);
