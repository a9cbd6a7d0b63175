#include "script/parser.h"

static void parse_line (TsParser *p, TsSyntax *block);

static TsSyntax *
open_keyword (TsParser *p, TsSyntaxKind kind)
{
  TsSyntax *node = ts_parser_open (p, kind);

  ts_parser_advance (p);
  return node;
}

static bool
sees_end_of_statement (const TsParser *p)
{
  return p->token->kind == TS_TOKEN_NEWLINE || p->token->kind == TS_TOKEN_END
         || ts_parser_sees (p, ";");
}

static TsOperator
peek_augmentation (const TsParser *p)
{
  for (TsOperator op = TS_OPERATOR_ADD; op <= TS_OPERATOR_SHIFT_RIGHT; op++) {
    const char *symbol = ts_operator_get_symbol (op);

    if (p->token->kind == TS_TOKEN_SYMBOL && g_str_has_prefix (p->token->text, symbol)
        && g_str_equal (p->token->text + strlen (symbol), "="))
      return op;
  }
  return TS_OPERATOR_NONE;
}

static TsSyntax *
parse_assignment_or_expression (TsParser *p)
{
  TsSyntax *first = ts_parse_expression_list (p);
  TsOperator op = peek_augmentation (p);

  if (op != TS_OPERATOR_NONE) {
    TsSyntax *node = ts_parser_open_after (p, TS_SYNTAX_AUGMENT, first);

    node->op = op;
    if (first->kind == TS_SYNTAX_TUPLE || first->kind == TS_SYNTAX_LIST)
      ts_parser_fail (p, node->line, node->column, "'%s' takes one target", p->token->text);
    ts_parser_declare (p, p->variables, first);
    ts_parser_advance (p);
    ts_parser_add (p, node, ts_parse_expression_list (p));
    return node;
  }
  if (first->kind == TS_SYNTAX_NAME && ts_parser_accept (p, ":"))
    ts_syntax_unref (ts_parse_expression (p));
  if (!ts_parser_sees (p, "="))
    return first;

  TsSyntax *node = ts_parser_open_after (p, TS_SYNTAX_ASSIGN, first);
  while (ts_parser_accept (p, "=")) {
    ts_parser_declare (p, p->variables, node->children[node->n_children - 1]);
    ts_parser_add (p, node, ts_parse_expression_list (p));
  }
  return node;
}

/* The names of torch and math are there already, so their usual imports are let through. */
static TsSyntax *
parse_import (TsParser *p)
{
  static const char *const modules[] = { "torch",  "math",        "nn",          "functional", "F",
                                         "Tensor", "collections", "OrderedDict", NULL };
  TsSyntax *node = open_keyword (p, TS_SYNTAX_PASS);

  /* Annotations are passed over, so whatever they use may be imported. */
  bool is_for_types =
      p->token->kind == TS_TOKEN_NAME
      && (g_str_equal (p->token->text, "typing") || g_str_equal (p->token->text, "__future__"));
  do {
    const TsToken *token = p->token;
    const char *name = ts_parser_expect_name (p);

    if (g_str_equal (name, "numpy"))
      ts_parser_fail (p, token->line, token->column, TS_NO_NUMPY);
    else if (!is_for_types && !g_strv_contains (modules, name))
      ts_parser_fail (p, token->line, token->column,
                      "'%s' cannot be imported: a script has torch, F and math, and nothing else",
                      name);
  } while (ts_parser_accept (p, ".") || ts_parser_accept (p, ",") || ts_parser_accept (p, "as")
           || ts_parser_accept (p, "import"));
  return node;
}

static TsSyntax *
parse_name_list (TsParser *p, TsSyntaxKind kind)
{
  TsSyntax *node = open_keyword (p, kind);

  do {
    TsSyntax *name = kind == TS_SYNTAX_DEL ? ts_parse_expression (p) : ts_parse_name (p);

    if (name->kind != TS_SYNTAX_NAME && name->kind != TS_SYNTAX_INDEX)
      ts_parser_fail (p, name->line, name->column, "'del' takes a name or an item, such as d[key]");
    if (kind == TS_SYNTAX_DEL)
      ts_parser_declare (p, p->variables, name);
    else if (p->globals)
      g_ptr_array_add (p->globals, (gpointer) name->name);
    ts_parser_add (p, node, name);
  } while (ts_parser_accept (p, ","));
  return node;
}

static TsSyntax *
parse_jump (TsParser *p, TsSyntaxKind kind)
{
  bool returns = kind == TS_SYNTAX_RETURN;

  if (returns ? !p->variables : p->loop_depth == 0)
    ts_parser_fail (p, p->token->line, p->token->column, "'%s' is outside a %s", p->token->text,
                    returns ? "function" : "loop");

  TsSyntax *node = open_keyword (p, kind);
  if (returns)
    ts_parser_add (p, node, sees_end_of_statement (p) ? NULL : ts_parse_expression_list (p));
  return node;
}

/* Nothing catches an error, so its class is only a word in the message. */
static TsSyntax *
parse_raise (TsParser *p)
{
  TsSyntax *node = open_keyword (p, TS_SYNTAX_RAISE);

  node->name = ts_parser_expect_name (p);

  bool is_called = ts_parser_accept (p, "(");
  ts_parser_add (p, node, is_called && !ts_parser_sees (p, ")") ? ts_parse_expression (p) : NULL);
  if (is_called) {
    ts_parser_accept (p, ",");
    ts_parser_expect (p, ")");
  }
  return node;
}

static TsSyntax *
parse_simple_statement (TsParser *p)
{
  static const char *const missing[] = { "try", "yield", "nonlocal", "async", "await", NULL };

  if (ts_parser_sees (p, "return"))
    return parse_jump (p, TS_SYNTAX_RETURN);
  if (ts_parser_sees (p, "raise"))
    return parse_raise (p);
  if (ts_parser_sees (p, "break"))
    return parse_jump (p, TS_SYNTAX_BREAK);
  if (ts_parser_sees (p, "continue"))
    return parse_jump (p, TS_SYNTAX_CONTINUE);
  if (ts_parser_sees (p, "pass"))
    return open_keyword (p, TS_SYNTAX_PASS);
  if (ts_parser_sees (p, "import") || ts_parser_sees (p, "from"))
    return parse_import (p);
  if (ts_parser_sees (p, "del"))
    return parse_name_list (p, TS_SYNTAX_DEL);
  if (ts_parser_sees (p, "global"))
    return parse_name_list (p, TS_SYNTAX_GLOBAL);
  if (ts_parser_sees (p, "assert")) {
    TsSyntax *node = open_keyword (p, TS_SYNTAX_ASSERT);

    ts_parser_add (p, node, ts_parse_expression (p));
    ts_parser_add (p, node, ts_parser_accept (p, ",") ? ts_parse_expression (p) : NULL);
    return node;
  }
  if (ts_parser_sees (p, "class"))
    ts_parser_fail (p, p->token->line, p->token->column,
                    "the language has no 'class': keep the weights in variables or a dictionary, "
                    "made with param(), and write forward(x) as a function");
  if (p->token->kind == TS_TOKEN_SYMBOL && g_strv_contains (missing, p->token->text))
    ts_parser_fail (p, p->token->line, p->token->column, "the language has no '%s'",
                    p->token->text);
  return parse_assignment_or_expression (p);
}

static void
parse_simple_statements (TsParser *p, TsSyntax *block)
{
  do
    ts_parser_add (p, block, ts_parser_close (p, parse_simple_statement (p)));
  while (ts_parser_accept (p, ";") && p->token->kind != TS_TOKEN_NEWLINE);
  if (!ts_parser_accept_kind (p, TS_TOKEN_NEWLINE))
    ts_parser_fail_expecting (p, "the end of the statement");
}

/* Reads the colon and what it governs. The lexer bounds how deep this goes. */
static TsSyntax *
parse_block (TsParser *p)
{
  ts_parser_expect (p, ":");

  bool is_indented = ts_parser_accept_kind (p, TS_TOKEN_NEWLINE);
  if (is_indented && !ts_parser_accept_kind (p, TS_TOKEN_INDENT)) {
    p->fault->wants_more = p->token->kind != TS_TOKEN_NAME && p->token->kind != TS_TOKEN_SYMBOL;
    ts_parser_fail_expecting (p, "an indented block");
  }

  TsSyntax *block = ts_parser_open (p, TS_SYNTAX_BLOCK);
  if (!is_indented)
    parse_simple_statements (p, block);
  else
    while (!ts_parser_accept_kind (p, TS_TOKEN_DEDENT) && p->token->kind != TS_TOKEN_END)
      parse_line (p, block);
  return ts_parser_close (p, block);
}

static TsSyntax *
parse_def (TsParser *p)
{
  TsSyntax *node = open_keyword (p, TS_SYNTAX_DEF);
  g_autoptr (GPtrArray) globals = g_ptr_array_new ();
  TsParser outer = *p;

  node->name = ts_parser_expect_name (p);
  ts_parser_declare (p, p->variables, node);
  ts_parser_expect (p, "(");
  ts_parse_parameters (p, node, ")");
  if (ts_parser_accept (p, "->"))
    ts_syntax_unref (ts_parse_expression (p));

  int n_parameters = node->n_children;
  p->variables = node->variables;
  p->globals = globals;
  p->loop_depth = 0;
  ts_parser_add (p, node, parse_block (p));
  p->variables = outer.variables;
  p->globals = outer.globals;
  p->loop_depth = outer.loop_depth;

  for (guint i = 0, at; i < globals->len; i++) {
    if (!g_ptr_array_find (node->variables, globals->pdata[i], &at))
      continue;
    if ((int) at < n_parameters)
      ts_parser_fail (p, node->line, node->column, "the parameter '%s' cannot be global",
                      (const char *) globals->pdata[i]);
    g_ptr_array_remove_index (node->variables, at);
  }
  return node;
}

static bool
is_call_of (const TsSyntax *node, const char *name, int n_arguments)
{
  return node->kind == TS_SYNTAX_CALL && node->n_children == 1 + n_arguments
         && g_strcmp0 (node->children[0]->name, name) == 0;
}

/* The name in module("name"), or NULL. A slash parts the calls in a site's path. */
static const char *
get_module_name (const TsSyntax *call)
{
  const TsSyntax *argument = is_call_of (call, "module", 1) ? call->children[1] : NULL;

  if (!argument || argument->kind != TS_SYNTAX_CONSTANT || argument->value->kind != TS_VALUE_STRING
      || !*argument->value->string)
    return NULL;

  g_autofree char *name = g_strdelimit (g_strdup (argument->value->string), "/", '_');
  return ts_intern (name);
}

/* The function's own text gets the decorator too, so that it can be made again from that. */
static TsSyntax *
parse_decorated (TsParser *p)
{
  const TsToken *at = ts_parser_advance (p);
  g_autoptr (TsSyntax) call = ts_parse_expression (p);
  const char *module = get_module_name (call);

  if (!module && !is_call_of (call, "no_grad", 0) && !is_call_of (call, "inference_mode", 0))
    ts_parser_fail (p, at->line, at->column,
                    "the only decorators are @torch.no_grad() and @module(\"name\")");
  if (!ts_parser_accept_kind (p, TS_TOKEN_NEWLINE) || !ts_parser_sees (p, "def")) {
    p->fault->wants_more |= !p->fault->message && p->token->kind == TS_TOKEN_END;
    ts_parser_fail_expecting (p, "'def' on the next line");
  }

  TsSyntax *node = ts_parser_close (p, parse_def (p));
  g_autoptr (TsValue) plain = node->value;
  g_autofree char *quoted = module ? ts_value_to_string (call->children[1]->value, NULL) : NULL;
  g_autofree char *text = g_strdup_printf ("@%s(%s)\n%s", module ? "module" : "no_grad",
                                           quoted ?: "", plain ? plain->string : "");
  node->op = module ? TS_OPERATOR_NONE : TS_OPERATOR_NOT;
  node->module = module;
  node->value = ts_value_new_string (text);
  return node;
}

static TsSyntax *
parse_if (TsParser *p)
{
  TsSyntax *node = open_keyword (p, TS_SYNTAX_IF);

  do {
    ts_parser_add (p, node, ts_parse_expression (p));
    ts_parser_add (p, node, parse_block (p));
  } while (ts_parser_accept (p, "elif"));
  if (ts_parser_accept (p, "else"))
    ts_parser_add (p, node, parse_block (p));
  return node;
}

static TsSyntax *
finish_loop (TsParser *p, TsSyntax *loop)
{
  ts_parser_add (p, loop, ts_parse_expression_list (p));
  p->loop_depth++;
  ts_parser_add (p, loop, parse_block (p));
  p->loop_depth--;
  return loop;
}

static TsSyntax *
parse_with (TsParser *p)
{
  TsSyntax *node = open_keyword (p, TS_SYNTAX_WITH);

  ts_parser_add (p, node, ts_parse_expression (p));
  ts_parser_add (p, node, parse_block (p));
  return node;
}

static void
parse_line (TsParser *p, TsSyntax *block)
{
  TsSyntax *node = NULL;

  if (p->token->kind == TS_TOKEN_INDENT)
    ts_parser_fail (p, p->token->line, p->token->column, "this line is indented for no reason");
  else if (ts_parser_sees (p, "def"))
    node = parse_def (p);
  else if (ts_parser_sees (p, "@"))
    node = parse_decorated (p);
  else if (ts_parser_sees (p, "if"))
    node = parse_if (p);
  else if (ts_parser_sees (p, "for"))
    node = finish_loop (p, ts_parse_loop_head (p, p->variables));
  else if (ts_parser_sees (p, "while"))
    node = finish_loop (p, open_keyword (p, TS_SYNTAX_WHILE));
  else if (ts_parser_sees (p, "with"))
    node = parse_with (p);
  else
    parse_simple_statements (p, block);
  if (node)
    ts_parser_add (p, block, ts_parser_close (p, node));
}

TsSyntax *
ts_parse_program (TsParser *p)
{
  TsSyntax *block = ts_parser_open (p, TS_SYNTAX_BLOCK);

  while (p->token->kind != TS_TOKEN_END)
    parse_line (p, block);
  return ts_parser_close (p, block);
}
