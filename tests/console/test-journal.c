/* A node of the console's graph leads to the command in which its line counts. */
#include "console/interpreter.h"

static void
run (TsInterpreter *interpreter, const char *command)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GError) error = NULL;
  TsInterpreterReply reply = { 0 };

  ts_interpreter_run (interpreter, command, names, &reply, &error);
  g_assert_no_error (error);
  g_free (reply.text);
  g_free (reply.shown_id);
}

static const char *
find_command (const TsTrace *trace, const char *operation)
{
  for (int i = 0; i < trace->n_vertices; i++)
    if (g_strcmp0 (trace->vertices[i].operation, operation) == 0)
      return trace->vertices[i].script;
  return NULL;
}

static void
test_commands (void)
{
  const char *first = "def f(x):\n  return x.sin()\nold = f", *second = "def f(x): return x.cos()";
  const char *lambda = "g = lambda x: x.exp()", *last = "y = g(f(old(ones(2)))).tanh()";
  TsInterpreter *interpreter = ts_interpreter_new (NULL, NULL);

  run (interpreter, first);
  run (interpreter, second);
  run (interpreter, lambda);
  run (interpreter, last);

  g_autoptr (TsVariables) variables = ts_interpreter_capture (interpreter);
  g_autoptr (TsTracer) tracer = ts_tracer_new ();
  g_autoptr (TsTrace) trace =
      ts_tracer_finish (tracer, ts_entry_get_variable (variables->entries->pdata[0]), NULL, NULL);

  ts_journal_annotate (ts_interpreter_get_journal (interpreter), trace);
  g_assert_cmpstr (find_command (trace, "sin"), ==, first);
  g_assert_cmpstr (find_command (trace, "cos"), ==, second);
  g_assert_cmpstr (find_command (trace, "exp"), ==, lambda);
  g_assert_cmpstr (find_command (trace, "tanh"), ==, last);
  ts_interpreter_free (interpreter);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/console/journal/commands", test_commands);
  return g_test_run ();
}
