/* From a text to its tree. */
#include "script/parser.h"

static TsSyntax *
parse (const char *text, TsSyntaxFault *fault)
{
  g_autoptr (GArray) tokens = ts_tokenize (text, fault);

  if (!tokens)
    return NULL;

  TsParser parser = { .text = text,
                      .token = &g_array_index (tokens, TsToken, 0),
                      .last = &g_array_index (tokens, TsToken, tokens->len - 1),
                      .fault = fault };
  g_autoptr (TsSyntax) tree = ts_parse_program (&parser);
  return fault->message ? NULL : g_steal_pointer (&tree);
}

TsSyntax *
ts_syntax_parse (const char *file, const char *text, int *line, int *column, GError **error)
{
  TsSyntaxFault fault = { 0 };
  TsSyntax *tree = parse (text, &fault);

  if (line)
    *line = fault.line;
  if (column)
    *column = fault.column;
  if (!tree)
    g_set_error (error, TS_ERROR, TS_ERROR_SCRIPT, "%s:%d:%d: %s", file, fault.line, fault.column,
                 fault.message);
  g_free (fault.message);
  return tree;
}

bool
ts_syntax_is_unfinished (const char *text)
{
  TsSyntaxFault fault = { 0 };
  g_autoptr (TsSyntax) tree = parse (text, &fault);

  g_free (fault.message);
  if (!tree || tree->n_children == 0)
    return fault.wants_more;

  const TsSyntax *last = tree->children[tree->n_children - 1];
  const TsSyntax *body = last->n_children > 0 ? last->children[last->n_children - 1] : NULL;
  const char *last_line = strrchr (text, '\n');
  return body && body->kind == TS_SYNTAX_BLOCK && body->line > last->line && last_line
         && last_line[strspn (last_line, "\n \t")] != '\0';
}
