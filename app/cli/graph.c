/* tensorscope-cli graph: the autograd graph of a script's final expression. */
#include "cli/cli.h"
#include "render/graph/export.h"

static void
name_globals (TsTracer *tracer, TsScript *script)
{
  for (guint i = 0; i < ts_script_get_n_globals (script); i++) {
    const char *name = ts_script_get_global_name (script, i);
    TsValue *value = ts_script_get_global (script, name);
    TsValuePart part;

    if (value && value->kind == TS_VALUE_TENSOR)
      ts_tracer_name (tracer, name, value->tensor);
    for (guint cursor = 0;
         value && value->kind != TS_VALUE_OBJECT && ts_value_next_part (value, &cursor, &part);) {
      g_autofree char *place = ts_value_dup_part_name (value, name, &part);
      if (part.value->kind == TS_VALUE_TENSOR)
        ts_tracer_name (tracer, place, part.value->tensor);
    }
  }
}

static TsTrace *
trace_script (TsCli *cli, const char *text, GError **error)
{
  g_autoptr (TsScope) s = ts_cli_new_scope (cli, error);
  g_autoptr (TsScript) script = NULL;
  g_autoptr (TsTracer) tracer = ts_tracer_new ();

  if (!s)
    return NULL;
  ts_scope_set_flags (s, ts_scope_get_flags (s) | TS_SCOPE_TRACE);
  ts_scope_set_backward_flags (s, TS_BACKWARD_KEEP_GRADS);
  ts_scope_begin_command (s);

  g_autoptr (TsValue) result = ts_cli_run_script (cli, s, text, &script, error);
  if (!result)
    return NULL;
  if (result->kind != TS_VALUE_TENSOR) {
    g_set_error (error, TS_ERROR, TS_ERROR_SCRIPT,
                 "%s: the script must end in an expression that gives a tensor, not %s",
                 text ? "-e" : cli->args[0], ts_value_get_type_name (result));
    return NULL;
  }
  name_globals (tracer, script);
  return ts_tracer_finish (tracer, result->tensor, cli->cancellable, error);
}

bool
ts_cli_graph (TsCli *cli, GError **error)
{
  g_autofree char *text = NULL;
  g_autofree char *output = NULL;
  gboolean unfold = FALSE;
  const GOptionEntry options[] = {
    { "expression", 'e', 0, G_OPTION_ARG_FILENAME, &text, "The script itself", "TEXT" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The picture", "OUT.svg|png|pdf|dot" },
    { "unfold", 0, 0, G_OPTION_ARG_NONE, &unfold, "Show the inside of every call", NULL },
    G_OPTION_ENTRY_NULL,
  };

  if (!ts_cli_parse (cli, options, 0, G_MAXINT, error))
    return false;
  if (!output || !ts_graph_can_export (output))
    return ts_cli_usage_error (error, "-o must name a .svg, .png, .pdf or .dot file");

  g_autoptr (TsTrace) trace = trace_script (cli, text, error);
  return trace
         && ts_graph_export (trace, &(TsGraphOptions){ .unfold_all = unfold },
                             TS_COLOUR_BY_GRADIENT, output, cli->cancellable, error);
}
