#include "script/parser.h"

#define MAX_VARIABLES 1000

void
ts_parser_fail (TsParser *p, int line, int column, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);
  ts_syntax_fault_set (p->fault, line, column, "%s", message);
  p->token = p->last;
}

void
ts_parser_fail_expecting (TsParser *p, const char *what)
{
  static const char *const kinds[] = {
    [TS_TOKEN_END] = "the end of the script", [TS_TOKEN_NEWLINE] = "the end of the line",
    [TS_TOKEN_INDENT] = "an indented line",   [TS_TOKEN_DEDENT] = "the end of the block",
    [TS_TOKEN_NUMBER] = "a number",           [TS_TOKEN_STRING] = "a string",
    [TS_TOKEN_FIELD_START] = "'{'",           [TS_TOKEN_FIELD_END] = "'}'",
  };
  const TsToken *token = p->token;

  if (kinds[token->kind])
    ts_parser_fail (p, token->line, token->column, "expected %s, found %s", what,
                    kinds[token->kind]);
  else
    ts_parser_fail (p, token->line, token->column, "expected %s, found '%s'", what, token->text);
}

const TsToken *
ts_parser_advance (TsParser *p)
{
  if (p->token->kind >= TS_TOKEN_NAME)
    p->previous_end = p->token->end;
  return p->token == p->last ? p->token : p->token++;
}

bool
ts_parser_sees (const TsParser *p, const char *symbol)
{
  return p->token->kind == TS_TOKEN_SYMBOL && g_str_equal (p->token->text, symbol);
}

bool
ts_parser_accept (TsParser *p, const char *symbol)
{
  return ts_parser_sees (p, symbol) && ts_parser_advance (p);
}

bool
ts_parser_accept_kind (TsParser *p, TsTokenKind kind)
{
  return p->token->kind == kind && ts_parser_advance (p);
}

void
ts_parser_expect (TsParser *p, const char *symbol)
{
  if (!ts_parser_accept (p, symbol)) {
    g_autofree char *quoted = g_strdup_printf ("'%s'", symbol);

    ts_parser_fail_expecting (p, quoted);
  }
}

const char *
ts_parser_expect_name (TsParser *p)
{
  if (p->token->kind == TS_TOKEN_NAME)
    return ts_parser_advance (p)->text;
  ts_parser_fail_expecting (p, "a name");
  return "";
}

TsSyntax *
ts_parser_open (TsParser *p, TsSyntaxKind kind)
{
  TsSyntax *node = g_atomic_rc_box_new0 (TsSyntax);

  node->kind = kind;
  node->line = p->token->line;
  node->column = p->token->column;
  node->start = p->token->start;
  return node;
}

TsSyntax *
ts_parser_open_after (TsParser *p, TsSyntaxKind kind, TsSyntax *first)
{
  TsSyntax *node = ts_parser_open (p, kind);

  node->start = first->start;
  ts_parser_add (p, node, first);
  return node;
}

void
ts_parser_add (TsParser *p, TsSyntax *node, TsSyntax *child)
{
  int n = node->n_children++;

  if ((n & (n - 1)) == 0)
    node->children = g_renew (TsSyntax *, node->children, MAX (2 * n, 1));
  node->children[n] = child;
  if (child)
    node->height = MAX (node->height, child->height + 1);
  if (node->height > TS_SYNTAX_MAX_DEPTH)
    ts_parser_fail (p, node->line, node->column, "expressions nest more than %d deep",
                    TS_SYNTAX_MAX_DEPTH);
}

TsSyntax *
ts_parser_close (TsParser *p, TsSyntax *node)
{
  node->end = p->previous_end;
  if ((node->kind == TS_SYNTAX_DEF || node->kind == TS_SYNTAX_LAMBDA) && !node->value
      && !p->fault->message) {
    g_autofree char *source = g_strndup (p->text + node->start, node->end - node->start);

    node->value = ts_value_new_string (source);
  }
  return node;
}

void
ts_parser_declare (TsParser *p, GPtrArray *variables, const TsSyntax *target)
{
  int n_stars = 0;

  if (p->fault->message)
    return;
  switch (target->kind) {
  case TS_SYNTAX_NAME:
  case TS_SYNTAX_PARAMETER:
  case TS_SYNTAX_DEF:
    if (variables && !g_ptr_array_find (variables, target->name, NULL))
      g_ptr_array_add (variables, (gpointer) target->name);
    if (variables && variables->len > MAX_VARIABLES)
      ts_parser_fail (p, target->line, target->column, "a function has at most %d variables",
                      MAX_VARIABLES);
    break;
  case TS_SYNTAX_TUPLE:
  case TS_SYNTAX_LIST:
    for (int i = 0; i < target->n_children; i++) {
      const TsSyntax *item = target->children[i];

      if (item->kind == TS_SYNTAX_STAR && n_stars++ == 0)
        item = item->children[0];
      ts_parser_declare (p, variables, item);
    }
    break;
  case TS_SYNTAX_INDEX:
  case TS_SYNTAX_ATTRIBUTE:
    break;
  default:
    ts_parser_fail (p, target->line, target->column, "this cannot be assigned to");
  }
}
