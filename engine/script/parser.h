/* The recursive-descent parser. After the first fault it sees only the end of the text, so that
 * every loop stops, and the nodes made since, which may have NULL children, are thrown away. */
#pragma once

#include "script/lexer.h"

typedef struct {
  const char *text;
  const TsToken *token, *last;
  TsSyntaxFault *fault;
  int depth;
  int previous_end;
  GPtrArray *variables; /* of the function being read; NULL at the top level */
  GPtrArray *globals;   /* the names that it declares global */
  int loop_depth;
} TsParser;

void ts_parser_fail (TsParser *p, int line, int column, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* Fails with "expected WHAT, found ...". */
void ts_parser_fail_expecting (TsParser *p, const char *what);

const TsToken *ts_parser_advance (TsParser *p);
bool ts_parser_sees (const TsParser *p, const char *symbol);
bool ts_parser_accept (TsParser *p, const char *symbol);
bool ts_parser_accept_kind (TsParser *p, TsTokenKind kind);
void ts_parser_expect (TsParser *p, const char *symbol);
const char *ts_parser_expect_name (TsParser *p);

/* A node that starts at the next token, or with `first` as its first child. */
TsSyntax *ts_parser_open (TsParser *p, TsSyntaxKind kind);
TsSyntax *ts_parser_open_after (TsParser *p, TsSyntaxKind kind, TsSyntax *first);
void ts_parser_add (TsParser *p, TsSyntax *node, TsSyntax *child);
TsSyntax *ts_parser_close (TsParser *p, TsSyntax *node);

/* Checks that `target` can be assigned to, and adds its names to `variables` unless that is NULL.
 */
void ts_parser_declare (TsParser *p, GPtrArray *variables, const TsSyntax *target);

TsSyntax *ts_parse_name (TsParser *p);
TsSyntax *ts_parse_expression (TsParser *p);
TsSyntax *ts_parse_expression_list (TsParser *p);                 /* a tuple needs no brackets */
TsSyntax *ts_parse_loop_head (TsParser *p, GPtrArray *variables); /* "for TARGET in" */
void ts_parse_parameters (TsParser *p, TsSyntax *function, const char *closing);
TsSyntax *ts_parse_program (TsParser *p);
