/* Runs transcripts: ">>> " and "... " lines are input, and the lines after them its output, in
 * which
 * "..." stands for any text. */
#include <tensorscope.h>

static void
hear (TsMessageKind kind, const char *text, gpointer output)
{
  g_string_append_printf (output, "%s\n", text);
}

static void
run_input (TsScript *script, const char *input, GString *output)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsValue) value = ts_script_run (script, "input", input, &error);

  if (value && value->kind == TS_VALUE_NONE)
    return;

  g_autofree char *repr = value ? ts_value_to_string (value, &error) : NULL;
  g_string_append_printf (output, "%s\n", repr ? repr : error->message);
}

static bool
matches (const char *output, const char *expected)
{
  g_autofree char *escaped = g_regex_escape_string (expected, -1);
  g_autoptr (GString) pattern = g_string_new (escaped);

  g_string_replace (pattern, "\\.\\.\\.", ".*", 0);
  g_string_append (g_string_prepend (pattern, "\\A"), "\\z");
  return g_regex_match_simple (pattern->str, output, 0, 0);
}

static void
test_transcript (gconstpointer name)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autoptr (GString) output = g_string_new (NULL);
  g_autofree char *text = ts_syntax_read_file (g_test_get_filename (G_TEST_DIST, name, NULL), NULL);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  int n_inputs = 0;

  ts_scope_set_listener (s, hear, output);
  for (char **line = lines; *line;) {
    if (!g_str_has_prefix (*line++, ">>> "))
      continue;

    g_autoptr (GString) input = g_string_new (line[-1] + 4);
    g_autoptr (GString) expected = g_string_new (NULL);
    while (*line && g_str_has_prefix (*line, "... "))
      g_string_append_printf (input, "\n%s", *line++ + 4);
    while (*line && **line && !g_str_has_prefix (*line, ">>> ") && !g_str_has_prefix (*line, "```"))
      g_string_append_printf (expected, "%s\n", *line++);

    run_input (script, input->str, g_string_truncate (output, 0));
    if (!matches (output->str, expected->str)) {
      g_test_message ("%s\ngave\n%sand not\n%s", input->str, output->str, expected->str);
      g_test_fail ();
    }
    n_inputs++;
  }
  g_assert_cmpint (n_inputs, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/script/python", "script/python.txt", test_transcript);
  g_test_add_data_func ("/script/errors", "script/errors.txt", test_transcript);
  g_test_add_data_func ("/script/tensors", "script/tensors.txt", test_transcript);
  g_test_add_data_func ("/script/manual", "../docs/language.md", test_transcript);
  return g_test_run ();
}
