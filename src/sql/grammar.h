/* grammar.h: the rules and helpers that the files of the parser share. They follow the contract of parser.h.
 * A `first` is the number of the token at which a construct began; its origin runs from there to the cursor. */
#pragma once

#include "sql/parser.h"

enum { PARSER_MAX_DEPTH = 2000 };

/* `words` is keywords or symbols with one space between them, any one of which matches. */
bool token_is_any(Token token, const char *words);
bool parser_sees_any(const Parser *parser, size_t ahead, const char *words);
bool parser_accept_any(Parser *parser, const char *words);
/* Whether the token `ahead` begins where the one before it ends. */
bool parser_touches(const Parser *parser, size_t ahead);
/* Fails by name if the phrase comes next. */
void parser_refuse(Parser *parser, const char *phrase, const char *feature);

/* Around a rule that may reach itself. Past the limit the parser fails, and so stops descending. */
void parser_enter(Parser *parser);
void parser_leave(Parser *parser);

const Expr *parser_expr(Parser *parser, size_t first, Expr node);
const Plan *parser_plan(Parser *parser, size_t first, Plan node);
const Expr *parser_call(Parser *parser, size_t first, const char *name, ExprList arguments);
#define PARSER_CALL(parser, first, name, ...) parser_call(parser, first, name, EXPR_LIST((parser)->arena, __VA_ARGS__))
const Expr *parser_literal(Parser *parser, size_t first, const Vector *value);
const Expr *parser_string_literal(Parser *parser, size_t first, Str text);
/* What a rule returns when it has failed. */
const Expr *parser_no_expr(Parser *parser);

/* These two return NULL, taking nothing, if no such thing comes next. */
const Expr *parse_literal(Parser *parser);
const Expr *parse_interval(Parser *parser);

const Expr *parse_primary(Parser *parser);
/* The call of `name`, from its opening bracket on. */
const Expr *parse_call(Parser *parser, size_t first, StrList name);
/* An expression with no AND, OR, NOT or predicate at its top. */
const Expr *parse_value(Parser *parser);
ExprList parse_expression_list(Parser *parser);
/* An expression with an optional alias. */
const Expr *parse_named_expression(Parser *parser);

/* Whether the word that comes next goes on with the statement, and so is no alias. */
bool parser_sees_clause(const Parser *parser);
/* Whether the next token opens a bracket that holds one query and nothing else. */
bool parser_sees_subquery(const Parser *parser);
const Plan *parse_subquery(Parser *parser);
/* VALUES, its rows and its alias. */
const Plan *parse_inline_table(Parser *parser);
