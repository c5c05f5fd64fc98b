/* grammar.h: the rules and helpers that the files of the parser share. They follow the contract of parser.h.
 * A `first` is the number of the token at which a construct began; its origin runs from there to the cursor. */
#pragma once

#include "sql/parser.h"

enum { PARSER_MAX_DEPTH = 2000 };
/* In repeated tokens: of one operand that is repeated in its turn, and of a statement. See RepeatedOperand. */
enum { PARSER_MAX_GROWTH = 10000, PARSER_MAX_REPEATED = 2000000 };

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

/* An operand that a rule may use several times, as CASE x WHEN does. Nesting such rules doubles a statement at each
 * level. So an operand that has itself grown in that way is computed once, and what is still repeated has a limit. */
typedef struct RepeatedOperand {
    const Expr *value;
    size_t written_tokens;
    size_t repeated_tokens; /* those that the rules within it add */
} RepeatedOperand;

RepeatedOperand parse_repeated_operand(Parser *parser, const Expr *(*rule)(Parser *parser));
/* Takes an expression that holds the operand's value in `uses` places, and gives one with the same meaning. */
const Expr *parser_repeat_operand(Parser *parser, size_t first, RepeatedOperand operand, size_t uses, const Expr *expr);

/* The tokens of the ? or :name that begins `ahead`, or 0; and its argument. */
size_t parser_marker_size(const Parser *parser, size_t ahead);
const Expr *parse_marker(Parser *parser);
/* Whether a string begins there, or a marker that may stand for one. */
bool parser_sees_string(const Parser *parser, size_t ahead);
/* What follows `IDENTIFIER (`; and that clause or a plain identifier. */
StrList parse_quoted_parts(Parser *parser);
StrList parse_name_parts(Parser *parser);

const Expr *parser_expr(Parser *parser, size_t first, Expr node);
const Plan *parser_plan(Parser *parser, size_t first, Plan node);
const Plan *parser_plan_over(Parser *parser, size_t first, const Plan *child, Plan node);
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
/* In lower case, with dots between its parts. */
Str parser_function_name(Parser *parser, StrList name);
/* The call of `name`, from its opening bracket on. */
const Expr *parse_call(Parser *parser, size_t first, StrList name);
/* An expression with no AND, OR, NOT or predicate at its top. */
const Expr *parse_value(Parser *parser);
ExprList parse_expression_list(Parser *parser);
/* An expression with an optional alias. */
const Expr *parse_named_expression(Parser *parser);
ExprList parse_named_expression_list(Parser *parser);
/* `expr` under the alias that comes next, if one does. */
const Expr *parse_column_alias(Parser *parser, size_t first, const Expr *expr);
/* An expression, or name => expression. */
const Expr *parse_argument(Parser *parser);
const Expr *parse_sort_key(Parser *parser);
ExprList parse_sort_keys(Parser *parser);
const Expr *parse_column_name(Parser *parser);
/* What follows OVER. */
const Expr *parse_over(Parser *parser, size_t first, const Expr *call);
/* What follows GROUP BY. */
ExprList parse_group_by(Parser *parser);

/* Whether the word that comes next goes on with the statement, and so is no alias. */
bool parser_sees_clause(const Parser *parser);
/* Whether the next token opens a bracket that holds one query and nothing else. */
bool parser_sees_subquery(const Parser *parser);
const Plan *parse_subquery(Parser *parser);
/* Whether TRANSFORM (...) USING comes next. parse_script takes that, or what follows MAP or REDUCE, and gives a node
 * that lacks its child: a SELECT of `inputs`. */
bool parser_sees_script(const Parser *parser);
Plan parse_script(Parser *parser, ExprList *inputs);
/* VALUES, its rows and its alias. */
const Plan *parse_inline_table(Parser *parser);

/* Takes [FOR] VERSION or TIMESTAMP AS OF if that comes next, and gives the expression after it; else NULL. */
const Expr *parse_as_of(Parser *parser, bool *is_timestamp);
/* A table whose name has been taken, with the clause above. */
const Plan *parse_named_table(Parser *parser, size_t first, StrList name);

bool parser_sees_table_alias(const Parser *parser);
/* `fallback` is the alias to use if none is written, and may be absent. */
const Plan *parse_table_alias(Parser *parser, size_t first, const Plan *table, Str fallback);
/* Whether ASOF JOIN, its MATCH_CONDITION or a NEAREST BY clause begins at the next word, which is then no alias. */
bool parser_sees_ranked_join(const Parser *parser);
bool parser_sees_nearest_by(const Parser *parser);
/* Each adds its clause to a join that has its type and children. */
void parse_match_condition(Parser *parser, Plan *join);
void parse_nearest_by(Parser *parser, Str written_type, Plan *join);
bool parser_sees_pivot(const Parser *parser);
PlanList parse_hints(Parser *parser);
const Plan *parser_with_hints(Parser *parser, size_t first, const Plan *select, PlanList hints);
/* Takes DISTINCT or ALL before a select list, and says whether it was the former. */
bool parse_distinct(Parser *parser);

/* Each takes the clauses of its kind that come next, if any, and applies them to the plan. */
const Plan *parse_sample(Parser *parser, const Plan *relation);
const Plan *parse_joins(Parser *parser, const Plan *left);
const Plan *parse_lateral_views(Parser *parser, const Plan *relation);
const Plan *parse_pivots(Parser *parser, const Plan *relation);
const Plan *parse_window_clause(Parser *parser, const Plan *query);
const Plan *parse_set_operands(Parser *parser, const Plan *left);
const Plan *parse_result_clauses(Parser *parser, const Plan *query);
/* What follows |>. */
const Plan *parse_pipe_operator(Parser *parser, const Plan *input);
