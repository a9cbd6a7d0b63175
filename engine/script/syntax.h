/* The syntax tree of a script. A tree never changes, so any thread may read it. */
#pragma once

#include "core/value.h"

#define TS_SYNTAX_MAX_DEPTH 200

/* Each kind lists its children. A child in brackets may be NULL. */
typedef enum {
  TS_SYNTAX_CONSTANT,      /* has `value` */
  TS_SYNTAX_NAME,          /* has `name` */
  TS_SYNTAX_ATTRIBUTE,     /* object; has `name` */
  TS_SYNTAX_CALL,          /* function, arguments... */
  TS_SYNTAX_KEYWORD,       /* value; has `name`, or NULL for **value */
  TS_SYNTAX_STAR,          /* value */
  TS_SYNTAX_INDEX,         /* object, index */
  TS_SYNTAX_SLICE,         /* [start], [stop], [step] */
  TS_SYNTAX_TUPLE,         /* items... */
  TS_SYNTAX_LIST,          /* items... */
  TS_SYNTAX_COMPREHENSION, /* element, clauses...: a FOR without a body, or a condition */
  TS_SYNTAX_UNARY,         /* operand; has `op` */
  TS_SYNTAX_BINARY,        /* left, right; has `op` */
  TS_SYNTAX_COMPARISON,    /* left, then a UNARY for each operator with its right operand */
  TS_SYNTAX_CONDITIONAL,   /* condition, value if true, value if false */
  TS_SYNTAX_LAMBDA,        /* parameters..., expression; has its own text in `value` */
  TS_SYNTAX_FORMAT,        /* an f-string: string CONSTANTs and FIELDs... */
  TS_SYNTAX_FIELD,         /* value; has the format in `name`, and `op` REPR for !r */

  TS_SYNTAX_BLOCK,   /* statements and expressions... */
  TS_SYNTAX_ASSIGN,  /* targets..., value */
  TS_SYNTAX_AUGMENT, /* target, value; has `op` */
  TS_SYNTAX_DEF, /* parameters..., block; has `name`, and its own text in `value`; `op` is NOT under
                    @no_grad() */
  TS_SYNTAX_PARAMETER, /* [default]; has `name`, and `op` MUL for *args or POW for **kwargs */
  TS_SYNTAX_RETURN,    /* [value] */
  TS_SYNTAX_FOR,       /* target, sequence, block */
  TS_SYNTAX_WHILE,     /* condition, block */
  TS_SYNTAX_IF,        /* condition and block for the if and each elif, then any else block */
  TS_SYNTAX_WITH,      /* context, block */
  TS_SYNTAX_ASSERT,    /* condition, [message] */
  TS_SYNTAX_DEL,       /* names and INDEXes... */
  TS_SYNTAX_GLOBAL,    /* names... */
  TS_SYNTAX_BREAK,
  TS_SYNTAX_CONTINUE,
  TS_SYNTAX_PASS, /* also an import of torch or math, which changes nothing */

  /* An expression: [key], value, [key], value..., with no key for **value. A comprehension whose
   * `op` is BIT_OR merges its element, which is one of these. */
  TS_SYNTAX_DICT,
  TS_SYNTAX_RAISE, /* a statement: [message]; has the error's class in `name` */
} TsSyntaxKind;

typedef enum {
  TS_OPERATOR_NONE,
  TS_OPERATOR_ADD,
  TS_OPERATOR_SUB,
  TS_OPERATOR_MUL,
  TS_OPERATOR_DIV,
  TS_OPERATOR_FLOOR_DIV,
  TS_OPERATOR_MOD,
  TS_OPERATOR_POW,
  TS_OPERATOR_MATMUL,
  TS_OPERATOR_BIT_AND,
  TS_OPERATOR_BIT_OR,
  TS_OPERATOR_BIT_XOR,
  TS_OPERATOR_SHIFT_LEFT,
  TS_OPERATOR_SHIFT_RIGHT,
  TS_OPERATOR_EQ,
  TS_OPERATOR_NE,
  TS_OPERATOR_LT,
  TS_OPERATOR_LE,
  TS_OPERATOR_GT,
  TS_OPERATOR_GE,
  TS_OPERATOR_IN,
  TS_OPERATOR_NOT_IN,
  TS_OPERATOR_IS,
  TS_OPERATOR_IS_NOT,
  TS_OPERATOR_AND,
  TS_OPERATOR_OR,
  TS_OPERATOR_NOT,
  TS_OPERATOR_NEGATE,
  TS_OPERATOR_PLUS,
  TS_OPERATOR_INVERT,
  TS_OPERATOR_REPR,
  TS_N_OPERATORS,
} TsOperator;

typedef struct TsSyntax TsSyntax;

struct TsSyntax {
  TsSyntaxKind kind;
  TsOperator op;
  const char *name; /* lasts for ever, and equal names are the same pointer */
  TsValue *value;
  TsSyntax **children;
  int n_children;
  int line, column; /* of what a message points at: an operator, a called name */
  int start, end;   /* the bytes of the text that the node covers */

  /*< private >*/
  int height;
  GPtrArray *variables; /* the local names of a def, a lambda or a comprehension */
  const char *module;   /* of a def under @module() */
};

/* Gives a BLOCK, or an error that starts "FILE:LINE:COLUMN: ". `line` and `column` may be NULL. */
TsSyntax *ts_syntax_parse (const char *file, const char *text, int *line, int *column,
                           GError **error);
TsSyntax *ts_syntax_ref (TsSyntax *node);
void ts_syntax_unref (TsSyntax *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsSyntax, ts_syntax_unref)

/* Whether more lines are to come: a bracket is open, or a block has not ended in a blank line. */
bool ts_syntax_is_unfinished (const char *text);

/* Whether `text` can be a variable's name. */
bool ts_syntax_is_name (const char *text);

/* Reads a script from its file, which must be UTF-8. */
char *ts_syntax_read_file (const char *path, GError **error);

const char *ts_operator_get_symbol (TsOperator op);
