#include "cli/report.h"

#include <stdio.h>

/* Binds NAME=SOURCE, with the tensor on the scope's device. */
static bool
bind_source (TsCli *cli, TsScope *s, TsScript *script, const char *binding, GError **error)
{
  const char *equals = strchr (binding, '=');
  g_autofree char *name = equals ? g_strndup (binding, equals - binding) : NULL;

  if (!name || !ts_syntax_is_name (name))
    return ts_cli_usage_error (error, "'%s' is not NAME=SOURCE", binding);
  if (ts_script_get_global (script, name))
    return ts_cli_usage_error (error, "the name '%s' is given twice", name);

  g_autoptr (TsArray) array = ts_cli_read_source (cli, equals + 1, error);
  if (!array)
    return false;

  g_autoptr (TsTensor) tensor =
      ts_array_to_lazy_tensor (array, TS_MONITOR (cli->cancellable), error);
  if (!tensor) {
    g_prefix_error (error, "%s: ", equals + 1);
    return false;
  }

  guint mark = ts_scope_mark (s);
  g_autoptr (TsValue) value = ts_value_new_tensor (ts_place_loaded (s, tensor));
  ts_scope_release (s, mark);
  if (!ts_scope_check (s, error)) {
    g_prefix_error (error, "%s: ", equals + 1);
    return false;
  }
  ts_script_set_global (script, name, value);
  return true;
}

/* The script is the first argument that is a file, or that cannot be a binding. */
static int
find_script (const TsCli *cli)
{
  for (int i = 0; i < cli->n_args; i++)
    if (!strchr (cli->args[i], '=') || g_file_test (cli->args[i], G_FILE_TEST_EXISTS))
      return i;
  return -1;
}

TsValue *
ts_cli_run_script (TsCli *cli, TsScope *s, const char *text, TsScript **script, GError **error)
{
  int script_at = text ? -1 : find_script (cli);
  const char *file = script_at < 0 ? "-e" : cli->args[script_at];
  g_autofree char *contents = NULL;

  *script = ts_script_new (s, TS_SCRIPT_FILES);
  if (!text && script_at < 0) {
    ts_cli_usage_error (error, "give a script's file, or its text after -e");
    return NULL;
  }
  if (!text && !(text = contents = ts_syntax_read_file (file, error)))
    return NULL;
  for (int i = 0; i < cli->n_args; i++)
    if (i != script_at && !bind_source (cli, s, *script, cli->args[i], error))
      return NULL;

  g_autoptr (TsValue) value = ts_script_run (*script, file, text, error);
  return value && ts_check_mapped_tensors (error) ? g_steal_pointer (&value) : NULL;
}

bool
ts_cli_eval (TsCli *cli, GError **error)
{
  g_autofree char *text = NULL;
  const GOptionEntry options[] = {
    { "expression", 'e', 0, G_OPTION_ARG_FILENAME, &text, "Run this text, not a file", "TEXT" },
    G_OPTION_ENTRY_NULL,
  };

  if (!ts_cli_parse (cli, options, 0, G_MAXINT, error))
    return false;

  g_autoptr (TsScope) s = ts_cli_new_scope (cli, error);
  g_autoptr (TsScript) script = NULL;
  g_autoptr (TsValue) value = s ? ts_cli_run_script (cli, s, text, &script, error) : NULL;
  if (!value || value->kind == TS_VALUE_NONE)
    return value != NULL;

  g_autofree char *repr = ts_value_to_string (value, error);
  if (repr)
    puts (repr);
  return repr != NULL;
}
