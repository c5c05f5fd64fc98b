/* parser.h: a cursor over the tokens of one statement, and the parts of Spark's grammar that commands are built from.
 *
 * The first error sticks. From then on the cursor stands at the end, nothing is accepted, and every function returns a
 * harmless value that is never NULL. So a rule needs no checks, and the caller asks parser_finish once:
 *
 *     Parser parser = parser_start(arena, text, semantics, err);
 *     parser_expect(&parser, "DROP TABLE");
 *     bool if_exists = parser_accept(&parser, "IF EXISTS");
 *     StrList name = parse_name(&parser);
 *     return parser_finish(&parser);
 *
 * A `phrase` is keywords in capitals and symbols, with one space between them. Results live in the arena, and borrow
 * nothing from the text unless they say so. */
#pragma once

#include "plan/plan.h"
#include "sql/lexer.h"

/* What a statement's text may take from outside. */
typedef struct ParseContext {
    ExprList arguments; /* for ? by position, and for :name by their aliases */
    /* The value of the unresolved expression in IDENTIFIER(...). */
    const Vector *(*evaluate)(void *context, const Expr *constant, Error *err);
    void *context;
} ParseContext;

typedef struct Parser {
    Arena *arena;
    Str text;
    Semantics semantics; /* decides what literals and casts mean */
    Error *err;
    bool failed;
    const Token *tokens; /* the last is TOKEN_END */
    size_t token_count;
    const uint32_t *closers; /* for a token that opens a round bracket, the one that closes it, or the last */
    size_t at;               /* the next token. A rule may save it and set it back, as long as nothing has failed */
    uint32_t depth;
    ParseContext context; /* empty unless the caller sets it */
    size_t markers_taken;
    bool took_named_marker;
    size_t repeated;    /* tokens */
    bool hides_origins; /* the text is not the statement's, as a view's is not */
} Parser;

Parser parser_start(Arena *arena, Str text, Semantics semantics, Error *err);
/* Expects the end of the text, after any semicolons. False, with the error set, if anything has failed. */
MUST_USE bool parser_finish(Parser *parser);

/* ---- The cursor. ---- */

Token parser_peek(const Parser *parser, size_t ahead);
Token parser_next(Parser *parser);
/* Whether the whole phrase comes next, or begins `ahead` tokens on. */
bool parser_sees(const Parser *parser, const char *phrase);
bool parser_sees_at(const Parser *parser, size_t ahead, const char *phrase);
/* Takes the whole phrase, or nothing. */
bool parser_accept(Parser *parser, const char *phrase);
/* Takes the phrase, or fails at the token that differs. */
bool parser_expect(Parser *parser, const char *phrase);
bool parser_at_end(const Parser *parser);

/* The stretch from token number `first`, a saved `at`, to the last token taken. The text is borrowed. */
Origin parser_origin(const Parser *parser, size_t first);
Str parser_text(const Parser *parser, size_t first);
/* Takes all that is left, and returns it as written, borrowed. */
Str parser_take_rest(Parser *parser);

/* ---- Failing. Each returns false, and does nothing after the first error. ---- */

/* PARSE_SYNTAX_ERROR at the next token. `expected`, such as "a table name", may be NULL. */
bool parser_syntax_error(Parser *parser, const char *expected);
/* Valid Spark syntax that this engine does not run. */
bool parser_unsupported(Parser *parser, const char *feature);
/* Any condition, as error_set takes it, at the tokens from number `first` on. */
#define parser_fail(parser, first, ...)                                                                                \
    ((parser)->failed ? false : (error_set((parser)->err, __VA_ARGS__), parser_stop(parser, first)))
/* The same where a call has just set `parser->err`. Make no such call once the parser has failed. */
bool parser_stop(Parser *parser, size_t first);

/* ---- Names and strings. ---- */

/* Whether a word or a quoted name comes next. */
bool parser_sees_identifier(const Parser *parser);
Str parse_identifier(Parser *parser);
/* a.b.c, or IDENTIFIER('a.b.c'). It has at least one part. */
StrList parse_name(Parser *parser);
/* (a, b, c) */
StrList parse_identifier_list(Parser *parser);
/* One string literal, or several side by side as one. */
Str parse_string(Parser *parser);
/* Digits with no sign. */
int64_t parse_integer(Parser *parser);

/* ---- Types. ---- */

const Type *parse_type(Parser *parser);
/* name [:] type [NOT NULL] [DEFAULT expression] [COMMENT 'text'] */
Field parse_column_with_default(Parser *parser);
/* Columns between commas, with no brackets around them, as a struct type. */
const Type *parse_column_list(Parser *parser);

/* ---- Expressions and queries, unresolved. ---- */

const Expr *parse_expression(Parser *parser);
/* Takes an expression, and gives it as written. */
Str parse_expression_text(Parser *parser);

/* Whether a query comes next: SELECT, WITH, VALUES, FROM or TABLE, after any opening brackets. */
bool parser_sees_query(const Parser *parser);
const Plan *parse_query(Parser *parser);

/* For WITH ... INSERT. parse_ctes takes a WITH clause if one comes next; parser_with puts its tables around a query. */
PlanList parse_ctes(Parser *parser);
const Plan *parser_with(Parser *parser, PlanList ctes, const Plan *query);

/* For FROM ... INSERT ... SELECT. parse_from takes the keyword and the relations; parse_select_over then takes a SELECT
 * that has no FROM of its own, with its ORDER BY and LIMIT. */
const Plan *parse_from(Parser *parser);
const Plan *parse_select_over(Parser *parser, const Plan *from);
