#include "script/parser.h"
#include "script/script.h"

const char *
ts_operator_get_symbol (TsOperator op)
{
  static const char *const symbols[TS_N_OPERATORS] = {
    "",   "+",      "-",   "*",  "/",   "//", "%",  "**", "@",  "&",  "|",
    "^",  "<<",     ">>",  "==", "!=",  "<",  "<=", ">",  ">=", "in", "not in",
    "is", "is not", "and", "or", "not", "-",  "+",  "~",  "!r",
  };

  return symbols[op];
}

TsSyntax *
ts_syntax_ref (TsSyntax *node)
{
  return g_atomic_rc_box_acquire (node);
}

static void
clear_node (gpointer data)
{
  TsSyntax *node = data;

  for (int i = 0; i < node->n_children; i++)
    g_clear_pointer (&node->children[i], ts_syntax_unref);
  g_free (node->children);
  g_clear_pointer (&node->value, ts_value_unref);
  g_clear_pointer (&node->variables, g_ptr_array_unref);
}

void
ts_syntax_unref (TsSyntax *node)
{
  g_atomic_rc_box_release_full (node, clear_node);
}

bool
ts_syntax_is_name (const char *text)
{
  TsSyntaxFault fault = { 0 };
  g_autoptr (GArray) tokens = ts_tokenize (text, &fault);
  const TsToken *first = tokens ? &g_array_index (tokens, TsToken, 0) : NULL;

  g_free (fault.message);
  return first && first->kind == TS_TOKEN_NAME && g_str_equal (first->text, text);
}

char *
ts_syntax_read_file (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  g_autofree char *text = g_malloc (TS_SCRIPT_MAX_LENGTH + 2);
  gsize length = 0;

  if (!stream
      || !g_input_stream_read_all (G_INPUT_STREAM (stream), text, TS_SCRIPT_MAX_LENGTH + 1, &length,
                                   NULL, error))
    return NULL;
  if (length > TS_SCRIPT_MAX_LENGTH) {
    g_set_error (error, TS_ERROR, TS_ERROR_SCRIPT, "%s: a script is at most %d bytes long", path,
                 TS_SCRIPT_MAX_LENGTH);
    return NULL;
  }
  if (!g_utf8_validate_len (text, length, NULL)) {
    g_set_error (error, TS_ERROR, TS_ERROR_SCRIPT, "%s: a script must be saved as UTF-8 text",
                 path);
    return NULL;
  }
  return g_strndup (text, length);
}
