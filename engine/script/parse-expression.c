#include "script/parser.h"

/* Python's precedence, loosest first. */
typedef enum {
  LEVEL_NONE,
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_NOT,
  LEVEL_COMPARISON,
  LEVEL_BIT_OR,
  LEVEL_BIT_XOR,
  LEVEL_BIT_AND,
  LEVEL_SHIFT,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_SIGN,
  LEVEL_POWER,
} Level;

static const Level infix_levels[TS_N_OPERATORS] = {
  [TS_OPERATOR_OR] = LEVEL_OR,
  [TS_OPERATOR_AND] = LEVEL_AND,
  [TS_OPERATOR_EQ... TS_OPERATOR_IS_NOT] = LEVEL_COMPARISON,
  [TS_OPERATOR_BIT_OR] = LEVEL_BIT_OR,
  [TS_OPERATOR_BIT_XOR] = LEVEL_BIT_XOR,
  [TS_OPERATOR_BIT_AND] = LEVEL_BIT_AND,
  [TS_OPERATOR_SHIFT_LEFT... TS_OPERATOR_SHIFT_RIGHT] = LEVEL_SHIFT,
  [TS_OPERATOR_ADD... TS_OPERATOR_SUB] = LEVEL_SUM,
  [TS_OPERATOR_MUL... TS_OPERATOR_MOD] = LEVEL_PRODUCT,
  [TS_OPERATOR_MATMUL] = LEVEL_PRODUCT,
  [TS_OPERATOR_POW] = LEVEL_POWER,
};

typedef TsSyntax *(*ItemParser) (TsParser *p);

static TsSyntax *parse_operators (TsParser *p, Level level);

/* Every cycle of the parser passes here, which bounds its recursion. */
static bool
descend (TsParser *p)
{
  if (++p->depth <= 2 * TS_SYNTAX_MAX_DEPTH)
    return true;
  ts_parser_fail (p, p->token->line, p->token->column, "expressions nest more than %d deep",
                  TS_SYNTAX_MAX_DEPTH);
  return false;
}

static bool
sees_expression (const TsParser *p)
{
  static const char *const openers[] = { "(",   "[",   "{",      "-",    "+",    "~",     "*",
                                         "...", "not", "lambda", "None", "True", "False", NULL };

  if (p->token->kind == TS_TOKEN_SYMBOL)
    return g_strv_contains (openers, p->token->text);
  return p->token->kind == TS_TOKEN_NAME || p->token->kind == TS_TOKEN_NUMBER
         || p->token->kind == TS_TOKEN_STRING;
}

static TsSyntax *
take_constant (TsParser *p, TsValue *value)
{
  TsSyntax *node = ts_parser_open (p, TS_SYNTAX_CONSTANT);

  node->value = value;
  ts_parser_advance (p);
  return ts_parser_close (p, node);
}

TsSyntax *
ts_parse_name (TsParser *p)
{
  TsSyntax *node = ts_parser_open (p, TS_SYNTAX_NAME);

  node->name = ts_parser_expect_name (p);
  return ts_parser_close (p, node);
}

static TsSyntax *
parse_starred (TsParser *p)
{
  TsSyntax *node = ts_parser_open (p, TS_SYNTAX_STAR);

  ts_parser_advance (p);
  ts_parser_add (p, node, parse_operators (p, LEVEL_BIT_OR));
  return ts_parser_close (p, node);
}

static TsSyntax *
parse_item (TsParser *p)
{
  return ts_parser_sees (p, "*") ? parse_starred (p) : ts_parse_expression (p);
}

static TsSyntax *
parse_loop_target (TsParser *p)
{
  return ts_parser_sees (p, "*") ? parse_starred (p) : parse_operators (p, LEVEL_BIT_OR);
}

static void
add_further_items (TsParser *p, TsSyntax *node, ItemParser parse)
{
  while (ts_parser_accept (p, ",") && (sees_expression (p) || ts_parser_sees (p, ":")))
    ts_parser_add (p, node, parse (p));
}

/* `first` alone, or the tuple that a comma after it starts. */
static TsSyntax *
finish_tuple (TsParser *p, TsSyntax *first, ItemParser parse)
{
  if (!ts_parser_sees (p, ",")) {
    if (first->kind == TS_SYNTAX_STAR)
      ts_parser_fail (p, first->line, first->column, "'*' belongs in a call, a list or a tuple");
    return first;
  }

  TsSyntax *tuple = ts_parser_open_after (p, TS_SYNTAX_TUPLE, first);
  tuple->line = first->line;
  tuple->column = first->column;
  add_further_items (p, tuple, parse);
  return ts_parser_close (p, tuple);
}

TsSyntax *
ts_parse_expression_list (TsParser *p)
{
  return finish_tuple (p, parse_item (p), parse_item);
}

TsSyntax *
ts_parse_loop_head (TsParser *p, GPtrArray *variables)
{
  TsSyntax *loop = ts_parser_open (p, TS_SYNTAX_FOR);

  ts_parser_expect (p, "for");
  ts_parser_add (p, loop, finish_tuple (p, parse_loop_target (p), parse_loop_target));
  ts_parser_declare (p, variables, loop->children[0]);
  ts_parser_expect (p, "in");
  return loop;
}

static TsSyntax *
finish_comprehension (TsParser *p, TsSyntax *element)
{
  TsSyntax *node = ts_parser_open_after (p, TS_SYNTAX_COMPREHENSION, element);

  node->variables = g_ptr_array_new ();
  if (element->kind == TS_SYNTAX_STAR)
    ts_parser_fail (p, element->line, element->column, "a comprehension cannot unpack with '*'");
  while (true) {
    if (ts_parser_accept (p, "if")) {
      ts_parser_add (p, node, parse_operators (p, LEVEL_OR));
    } else if (ts_parser_sees (p, "for")) {
      TsSyntax *loop = ts_parse_loop_head (p, node->variables);

      ts_parser_add (p, loop, parse_operators (p, LEVEL_OR));
      ts_parser_add (p, node, ts_parser_close (p, loop));
    } else {
      return ts_parser_close (p, node);
    }
    if (node->n_children > TS_SYNTAX_MAX_DEPTH)
      ts_parser_fail (p, node->line, node->column, "a comprehension has at most %d clauses",
                      TS_SYNTAX_MAX_DEPTH);
  }
}

static TsSyntax *
parse_bracketed (TsParser *p)
{
  bool is_list = ts_parser_sees (p, "[");
  const char *closing = is_list ? "]" : ")";
  TsSyntax *node = ts_parser_open (p, is_list ? TS_SYNTAX_LIST : TS_SYNTAX_TUPLE);
  int start = node->start;

  ts_parser_advance (p);
  if (!ts_parser_sees (p, closing)) {
    TsSyntax *first = parse_item (p);

    if (is_list && !ts_parser_sees (p, "for")) {
      ts_parser_add (p, node, first);
      add_further_items (p, node, parse_item);
    } else {
      ts_syntax_unref (node);
      node = ts_parser_sees (p, "for") ? finish_comprehension (p, first)
                                       : finish_tuple (p, first, parse_item);
    }
  }
  ts_parser_expect (p, closing);
  node->start = start;
  return ts_parser_close (p, node);
}

static TsSyntax *
parse_dict (TsParser *p)
{
  TsSyntax *node = ts_parser_open (p, TS_SYNTAX_DICT);

  ts_parser_advance (p);
  do {
    if (ts_parser_sees (p, "}"))
      break;

    bool is_unpacked = ts_parser_accept (p, "**");
    ts_parser_add (p, node, is_unpacked ? NULL : ts_parse_expression (p));
    if (!is_unpacked && !ts_parser_accept (p, ":"))
      ts_parser_fail (p, p->token->line, p->token->column,
                      "expected ':' and a value; the language has no sets, so use a list");
    ts_parser_add (p, node, ts_parse_expression (p));
    if (node->n_children == 2 && !is_unpacked && ts_parser_sees (p, "for")) {
      node = finish_comprehension (p, ts_parser_close (p, node));
      node->op = TS_OPERATOR_BIT_OR;
      break;
    }
  } while (ts_parser_accept (p, ","));
  if (!ts_parser_accept (p, "}"))
    ts_parser_fail_expecting (p, "',' or '}'");
  return ts_parser_close (p, node);
}

static TsSyntax *
parse_field (TsParser *p)
{
  TsSyntax *field = ts_parser_open (p, TS_SYNTAX_FIELD);

  ts_parser_advance (p);
  ts_parser_add (p, field, ts_parse_expression_list (p));
  if (p->token->kind != TS_TOKEN_FIELD_END) {
    ts_parser_fail_expecting (p, "'}'");
    return field;
  }

  const char *format = ts_parser_advance (p)->text;
  if (g_str_has_prefix (format, "!r")) {
    field->op = TS_OPERATOR_REPR;
    format += 2;
  }
  field->name = ts_intern (format + (*format == ':'));
  return ts_parser_close (p, field);
}

/* Adjacent strings join, and an f-string is strings with fields between. */
static TsSyntax *
parse_strings (TsParser *p)
{
  if (p->token[1].kind != TS_TOKEN_STRING && p->token[1].kind != TS_TOKEN_FIELD_START)
    return take_constant (p, ts_value_ref (p->token->value));

  TsSyntax *node = ts_parser_open (p, TS_SYNTAX_FORMAT);
  while (p->token->kind == TS_TOKEN_STRING || p->token->kind == TS_TOKEN_FIELD_START)
    ts_parser_add (p, node,
                   p->token->value ? take_constant (p, ts_value_ref (p->token->value))
                                   : parse_field (p));
  return ts_parser_close (p, node);
}

static TsSyntax *
parse_atom (TsParser *p)
{
  if (p->token->kind == TS_TOKEN_NAME)
    return ts_parse_name (p);
  if (p->token->kind == TS_TOKEN_NUMBER)
    return take_constant (p, ts_value_ref (p->token->value));
  if (p->token->kind == TS_TOKEN_STRING)
    return parse_strings (p);
  if (ts_parser_sees (p, "(") || ts_parser_sees (p, "["))
    return parse_bracketed (p);
  if (ts_parser_sees (p, "{"))
    return parse_dict (p);
  if (ts_parser_sees (p, "True") || ts_parser_sees (p, "False"))
    return take_constant (p, ts_value_new_bool (ts_parser_sees (p, "True")));
  if (ts_parser_sees (p, "..."))
    return take_constant (p, ts_value_new_ellipsis ());
  if (!ts_parser_sees (p, "None"))
    ts_parser_fail_expecting (p, "an expression");
  return take_constant (p, ts_value_new_none ());
}

static TsSyntax *
parse_subscript (TsParser *p)
{
  TsSyntax *start = ts_parser_sees (p, ":") ? NULL : parse_item (p);

  if (!ts_parser_sees (p, ":"))
    return start;

  TsSyntax *slice = ts_parser_open (p, TS_SYNTAX_SLICE);
  if (start) {
    slice->start = start->start;
    if (start->kind == TS_SYNTAX_STAR)
      ts_parser_fail_expecting (p, "',' or ']'");
  }
  ts_parser_add (p, slice, start);
  for (int i = 0; i < 2; i++)
    ts_parser_add (p, slice,
                   ts_parser_accept (p, ":") && sees_expression (p) ? ts_parse_expression (p)
                                                                    : NULL);
  return ts_parser_close (p, slice);
}

static TsSyntax *
parse_keyword (TsParser *p, const TsSyntax *call)
{
  TsSyntax *keyword = ts_parser_open (p, TS_SYNTAX_KEYWORD);

  keyword->name = ts_parser_accept (p, "**") ? NULL : ts_parser_expect_name (p);
  for (int i = 1; keyword->name && i < call->n_children; i++)
    if (call->children[i]->kind == TS_SYNTAX_KEYWORD && call->children[i]->name == keyword->name)
      ts_parser_fail (p, keyword->line, keyword->column, "'%s' is given twice", keyword->name);
  if (keyword->name)
    ts_parser_expect (p, "=");
  ts_parser_add (p, keyword, ts_parse_expression (p));
  return ts_parser_close (p, keyword);
}

static void
parse_arguments (TsParser *p, TsSyntax *call)
{
  bool has_keywords = false;

  do {
    if (ts_parser_sees (p, ")"))
      break;
    if (ts_parser_sees (p, "**")
        || (p->token->kind == TS_TOKEN_NAME && p->token[1].kind == TS_TOKEN_SYMBOL
            && g_str_equal (p->token[1].text, "="))) {
      has_keywords = true;
      ts_parser_add (p, call, parse_keyword (p, call));
    } else if (has_keywords) {
      ts_parser_fail_expecting (p, "NAME=VALUE after a keyword argument");
    } else {
      TsSyntax *item = parse_item (p);

      ts_parser_add (p, call, ts_parser_sees (p, "for") ? finish_comprehension (p, item) : item);
    }
  } while (ts_parser_accept (p, ","));
  if (!ts_parser_accept (p, ")"))
    ts_parser_fail_expecting (p, "',' or ')'");
}

static TsSyntax *
parse_postfix (TsParser *p)
{
  TsSyntax *node = parse_atom (p);

  while (true) {
    if (ts_parser_accept (p, ".")) {
      node = ts_parser_open_after (p, TS_SYNTAX_ATTRIBUTE, node);
      node->name = ts_parser_expect_name (p);
    } else if (ts_parser_accept (p, "(")) {
      node = ts_parser_open_after (p, TS_SYNTAX_CALL, node);
      node->line = node->children[0]->line;
      node->column = node->children[0]->column;
      parse_arguments (p, node);
    } else if (ts_parser_sees (p, "[")) {
      node = ts_parser_open_after (p, TS_SYNTAX_INDEX, node);
      ts_parser_advance (p);
      ts_parser_add (p, node, finish_tuple (p, parse_subscript (p), parse_subscript));
      ts_parser_expect (p, "]");
    } else {
      return node;
    }
    ts_parser_close (p, node);
  }
}

static TsSyntax *
parse_prefixed (TsParser *p, Level level)
{
  TsOperator op = ts_parser_sees (p, "-")                           ? TS_OPERATOR_NEGATE
                  : ts_parser_sees (p, "+")                         ? TS_OPERATOR_PLUS
                  : ts_parser_sees (p, "~")                         ? TS_OPERATOR_INVERT
                  : ts_parser_sees (p, "not") && level <= LEVEL_NOT ? TS_OPERATOR_NOT
                                                                    : TS_OPERATOR_NONE;

  if (op == TS_OPERATOR_NONE)
    return parse_postfix (p);

  TsSyntax *node = ts_parser_open (p, TS_SYNTAX_UNARY);
  node->op = op;
  ts_parser_advance (p);
  ts_parser_add (p, node, parse_operators (p, op == TS_OPERATOR_NOT ? LEVEL_NOT : LEVEL_SIGN));
  return ts_parser_close (p, node);
}

static TsOperator
peek_infix (const TsParser *p)
{
  if (p->token->kind != TS_TOKEN_SYMBOL)
    return TS_OPERATOR_NONE;

  const char *next = p->token[1].kind == TS_TOKEN_SYMBOL ? p->token[1].text : "";
  if (ts_parser_sees (p, "not") && g_str_equal (next, "in"))
    return TS_OPERATOR_NOT_IN;
  if (ts_parser_sees (p, "is") && g_str_equal (next, "not"))
    return TS_OPERATOR_IS_NOT;
  for (TsOperator op = TS_OPERATOR_ADD; op <= TS_OPERATOR_OR; op++)
    if (ts_parser_sees (p, ts_operator_get_symbol (op)))
      return op;
  return TS_OPERATOR_NONE;
}

static TsSyntax *
finish_comparison (TsParser *p, TsSyntax *left)
{
  TsSyntax *chain = ts_parser_open_after (p, TS_SYNTAX_COMPARISON, left);

  while (infix_levels[peek_infix (p)] == LEVEL_COMPARISON) {
    TsSyntax *link = ts_parser_open (p, TS_SYNTAX_UNARY);

    link->op = peek_infix (p);
    ts_parser_advance (p);
    if (link->op == TS_OPERATOR_NOT_IN || link->op == TS_OPERATOR_IS_NOT)
      ts_parser_advance (p);
    ts_parser_add (p, link, parse_operators (p, LEVEL_BIT_OR));
    ts_parser_add (p, chain, ts_parser_close (p, link));
  }
  return ts_parser_close (p, chain);
}

/* Reads an expression whose operators bind at least as tightly as `level`. */
static TsSyntax *
parse_operators (TsParser *p, Level level)
{
  TsSyntax *node = descend (p) ? parse_prefixed (p, level) : parse_atom (p);

  for (TsOperator op; infix_levels[op = peek_infix (p)] >= level;) {
    if (infix_levels[op] == LEVEL_COMPARISON) {
      node = finish_comparison (p, node);
      continue;
    }
    node = ts_parser_open_after (p, TS_SYNTAX_BINARY, node);
    node->op = op;
    ts_parser_advance (p);
    ts_parser_add (p, node,
                   parse_operators (p, op == TS_OPERATOR_POW ? LEVEL_SIGN : infix_levels[op] + 1));
    ts_parser_close (p, node);
  }
  p->depth--;
  return node;
}

void
ts_parse_parameters (TsParser *p, TsSyntax *function, const char *closing)
{
  bool needs_default = false, has_rest = false;

  function->variables = g_ptr_array_new ();
  do {
    if (ts_parser_sees (p, closing))
      break;

    TsSyntax *parameter = ts_parser_open (p, TS_SYNTAX_PARAMETER);
    parameter->op = ts_parser_accept (p, "**")               ? TS_OPERATOR_POW
                    : !has_rest && ts_parser_accept (p, "*") ? TS_OPERATOR_MUL
                                                             : TS_OPERATOR_NONE;

    bool is_rest = parameter->op != TS_OPERATOR_NONE;
    bool is_bare = parameter->op == TS_OPERATOR_MUL && ts_parser_sees (p, ",");
    parameter->name = is_bare ? ts_intern ("*") : ts_parser_expect_name (p);
    if (g_ptr_array_find (function->variables, parameter->name, NULL))
      ts_parser_fail (p, parameter->line, parameter->column, "there are two parameters named '%s'",
                      parameter->name);
    ts_parser_declare (p, function->variables, parameter);
    if (function->kind == TS_SYNTAX_DEF && ts_parser_accept (p, ":"))
      ts_syntax_unref (ts_parse_expression (p));

    bool has_default = !is_rest && ts_parser_accept (p, "=");
    has_rest |= is_rest;
    if (needs_default && !has_default && !has_rest)
      ts_parser_fail (p, parameter->line, parameter->column,
                      "'%s' needs a default, since the parameter before it has one",
                      parameter->name);
    needs_default |= has_default;
    ts_parser_add (p, parameter, has_default ? ts_parse_expression (p) : NULL);
    ts_parser_add (p, function, ts_parser_close (p, parameter));
  } while (ts_parser_accept (p, ",")
           && function->children[function->n_children - 1]->op != TS_OPERATOR_POW);
  ts_parser_expect (p, closing);
}

static TsSyntax *
parse_lambda (TsParser *p)
{
  TsSyntax *node = ts_parser_open (p, TS_SYNTAX_LAMBDA);

  node->name = ts_intern ("lambda");
  ts_parser_advance (p);
  ts_parse_parameters (p, node, ":");
  ts_parser_add (p, node, ts_parse_expression (p));
  return ts_parser_close (p, node);
}

static TsSyntax *
parse_conditional (TsParser *p)
{
  TsSyntax *value = parse_operators (p, LEVEL_OR);

  if (!ts_parser_sees (p, "if"))
    return value;

  TsSyntax *node = ts_parser_open (p, TS_SYNTAX_CONDITIONAL);
  node->start = value->start;
  ts_parser_advance (p);
  ts_parser_add (p, node, parse_operators (p, LEVEL_OR));
  ts_parser_add (p, node, value);
  ts_parser_expect (p, "else");
  ts_parser_add (p, node, ts_parse_expression (p));
  return ts_parser_close (p, node);
}

TsSyntax *
ts_parse_expression (TsParser *p)
{
  descend (p);

  TsSyntax *node = ts_parser_sees (p, "lambda") ? parse_lambda (p) : parse_conditional (p);
  p->depth--;
  return node;
}
