/* parser.c: the token cursor and its errors. */
#include "sql/grammar.h"

enum { PARSER_MAX_TEXT = 1 << 30 };

static const uint32_t *match_brackets(Arena *arena, const Token *tokens, size_t count) {
    uint32_t *closers = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t *open = ARENA_ARRAY(arena, uint32_t, count);
    size_t depth = 0;
    for (uint32_t at = 0; at < count; at++) {
        closers[at] = (uint32_t)count - 1;
        if (str_is(tokens[at].text, "(")) {
            open[depth++] = at;
        } else if (depth && str_is(tokens[at].text, ")")) {
            closers[open[--depth]] = at;
        }
    }
    return closers;
}

Parser parser_start(Arena *arena, Str text, Semantics semantics, Error *err) {
    Parser parser = {.arena = arena, .text = text.data ? text : STR(""), .semantics = semantics, .err = err};
    if (text.size > PARSER_MAX_TEXT) {
        parser.failed = !error_limit(err, "The size of a statement in bytes", PARSER_MAX_TEXT);
        parser.text = STR("");
    }
    Lexer lexer = {.text = parser.text};
    LIST_OF(Token) tokens = {0};
    do {
        if (!parser.failed && !arena_check(arena, err)) {
            parser.failed = true;
            lexer.at = parser.text.size;
        }
        Token token = lexer_next(&lexer);
        if (token.kind == TOKEN_STRING && token.text.data[0] == '"' && semantics.ansi &&
            semantics_has(semantics, WITH_DOUBLE_QUOTED_NAMES)) {
            token.kind = TOKEN_QUOTED_NAME;
        }
        list_push(arena, &tokens, token);
    } while (tokens.items[tokens.count - 1].kind != TOKEN_END);
    parser.tokens = tokens.items;
    parser.token_count = tokens.count;
    parser.closers = match_brackets(arena, tokens.items, tokens.count);
    return parser;
}

bool parser_finish(Parser *parser) {
    while (parser_accept(parser, ";")) {
    }
    if (!parser_at_end(parser)) {
        parser_syntax_error(parser, "the end of the statement");
    }
    return !parser->failed;
}

Token parser_peek(const Parser *parser, size_t ahead) {
    size_t last = parser->token_count - 1;
    return parser->tokens[parser->failed ? last : MIN(parser->at + ahead, last)];
}

Token parser_next(Parser *parser) {
    Token token = parser_peek(parser, 0);
    parser->at += token.kind != TOKEN_END;
    return token;
}

bool parser_at_end(const Parser *parser) { return parser_peek(parser, 0).kind == TOKEN_END; }

/* Removes the first word from `*words` and returns it. */
static Str take_word(const char **words) {
    Str word = {.data = *words, .size = strcspn(*words, " ")};
    *words += word.size + (word.data[word.size] == ' ');
    return word;
}

static bool token_is(Token token, Str word) {
    return token.text.size == word.size && (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
           str_equal_fold(token.text, word);
}

bool token_is_any(Token token, const char *words) {
    while (*words) {
        if (token_is(token, take_word(&words))) {
            return true;
        }
    }
    return false;
}

bool parser_sees_any(const Parser *parser, size_t ahead, const char *words) {
    return token_is_any(parser_peek(parser, ahead), words);
}

bool parser_accept_any(Parser *parser, const char *words) {
    bool seen = parser_sees_any(parser, 0, words);
    parser->at += seen;
    return seen;
}

bool parser_sees_at(const Parser *parser, size_t ahead, const char *phrase) {
    while (*phrase) {
        if (!token_is(parser_peek(parser, ahead++), take_word(&phrase))) {
            return false;
        }
    }
    return true;
}

bool parser_sees(const Parser *parser, const char *phrase) { return parser_sees_at(parser, 0, phrase); }

bool parser_accept(Parser *parser, const char *phrase) {
    return parser_sees(parser, phrase) && parser_expect(parser, phrase);
}

bool parser_expect(Parser *parser, const char *phrase) {
    while (*phrase) {
        Str word = take_word(&phrase);
        if (!token_is(parser_peek(parser, 0), word)) {
            return parser_syntax_error(parser, arena_format(parser->arena, "'%.*s'", STR_ARG(word)).data);
        }
        parser->at++;
    }
    return true;
}

bool parser_touches(const Parser *parser, size_t ahead) {
    Str before = parser_peek(parser, ahead - 1).text;
    return before.data + before.size == parser_peek(parser, ahead).text.data;
}

Str parser_text(const Parser *parser, size_t first) {
    Str start = parser->tokens[first].text;
    Str last = parser->at > first ? parser->tokens[parser->at - 1].text : (Str){.data = start.data, .size = 0};
    return (Str){.data = start.data, .size = (size_t)(last.data + last.size - start.data)};
}

Origin parser_origin(const Parser *parser, size_t first) {
    if (parser->hides_origins) {
        return (Origin){0};
    }
    Str text = parser_text(parser, first);
    return (Origin){.offset = (uint32_t)(text.data - parser->text.data), .size = (uint32_t)text.size};
}

Str parser_take_rest(Parser *parser) {
    size_t offset = (size_t)(parser_peek(parser, 0).text.data - parser->text.data);
    parser->at = parser->token_count - 1;
    return str_slice(parser->text, offset, parser->text.size);
}

bool parser_stop(Parser *parser, size_t first) {
    if (!parser->failed) {
        /* Where nothing has been taken, the error is at the next token; at the end, at the last one. */
        parser->at = MIN(MAX(parser->at, first + 1), parser->token_count - 1);
        error_at(parser->err, parser_origin(parser, first == parser->at && first ? first - 1 : first));
        parser->failed = true;
    }
    return false;
}

bool parser_syntax_error(Parser *parser, const char *expected) {
    Token token = parser_peek(parser, 0);
    if (token.kind == TOKEN_OPEN_COMMENT) {
        return parser_fail(parser, parser->at, ERR_UNCLOSED_BRACKETED_COMMENT);
    }
    ErrorParam found = token.kind == TOKEN_END ? param_text("error", "end of input")
                                               : param_format("error", "'%.*s'", STR_ARG(token.text));
    ErrorParam hint = expected ? param_format("hint", ": expected %s", expected) : param_text("hint", "");
    if (token.kind == TOKEN_UNKNOWN && token.text.data[0] && strchr("'\"`", token.text.data[0])) {
        hint = param_text("hint", ": the quote is never closed");
    }
    return parser_fail(parser, parser->at, ERR_PARSE_SYNTAX_ERROR, found, hint);
}

bool parser_unsupported(Parser *parser, const char *feature) {
    if (!parser->failed) {
        error_unsupported(parser->err, "%s", feature);
    }
    return parser_stop(parser, parser->at);
}

void parser_refuse(Parser *parser, const char *phrase, const char *feature) {
    if (parser_sees(parser, phrase)) {
        parser_unsupported(parser, feature);
    }
}

static void check_limit(Parser *parser, size_t first, const char *what, int64_t value, int64_t limit) {
    if (value > limit && !parser->failed) {
        error_limit(parser->err, what, limit);
        parser_stop(parser, first);
    }
}

void parser_enter(Parser *parser) {
    check_limit(parser, parser->at, "The nesting of the statement", ++parser->depth, PARSER_MAX_DEPTH);
}

void parser_leave(Parser *parser) { parser->depth--; }

RepeatedOperand parse_repeated_operand(Parser *parser, const Expr *(*rule)(Parser *parser)) {
    size_t first = parser->at;
    size_t repeated_before = parser->repeated;
    const Expr *value = rule(parser);
    return (RepeatedOperand){
        .value = value, .written_tokens = parser->at - first, .repeated_tokens = parser->repeated - repeated_before};
}

typedef struct OperandBinding {
    Arena *arena;
    const Expr *value;
    const Expr *variable;
} OperandBinding;

static const Expr *read_from_variable(const Expr *expr, void *context, Error *err) {
    const OperandBinding *binding = context;
    return expr == binding->value ? binding->variable
                                  : expr_map_children(binding->arena, expr, read_from_variable, context, err);
}

/* with_value(value, variable -> expr) */
static const Expr *bind_operand(Parser *parser, size_t first, const Expr *value, const Expr *expr) {
    Arena *arena = parser->arena;
    StrList name = {0};
    list_push(arena, &name, STR("repeated operand"));
    OperandBinding binding = {.arena = arena,
                              .value = value,
                              .variable =
                                  parser_expr(parser, first, (Expr){.kind = EXPR_NAME, .reference.parts = name})};
    Expr lambda = {.kind = EXPR_LAMBDA,
                   .children = EXPR_LIST(arena, read_from_variable(expr, &binding, NULL)),
                   .lambda.parameters = name};
    return parser_expr(parser, first,
                       (Expr){.kind = EXPR_FUNCTION,
                              .name = STR("with_value"),
                              .children = EXPR_LIST(arena, value, parser_expr(parser, first, lambda)),
                              .call.is_implicit = true});
}

const Expr *parser_repeat_operand(Parser *parser, size_t first, RepeatedOperand operand, size_t uses,
                                  const Expr *expr) {
    if (parser->failed || uses < 2) {
        return expr;
    }
    /* A lambda can hold no subquery. */
    bool has_other_subqueries = expr->subquery_size != uses * operand.value->subquery_size;
    if (operand.repeated_tokens > PARSER_MAX_GROWTH && !has_other_subqueries) {
        return bind_operand(parser, first, operand.value, expr);
    }
    parser->repeated += (uses - 1) * (operand.written_tokens + operand.repeated_tokens);
    check_limit(parser, parser->at, "The number of tokens that CASE and LIKE ANY repeat", (int64_t)parser->repeated,
                PARSER_MAX_REPEATED);
    return expr;
}

/* Half of the height is left for what analysis adds, such as casts. */
static void check_height(Parser *parser, size_t first, uint32_t height) {
    check_limit(parser, first, "The depth of the statement", height, TREE_MAX_HEIGHT / 2);
    if (!parser->failed && !arena_check(parser->arena, parser->err)) {
        parser_stop(parser, first);
    }
}

const Expr *parser_expr(Parser *parser, size_t first, Expr node) {
    node.origin = parser_origin(parser, first);
    const Expr *expr = expr_make(parser->arena, node);
    check_height(parser, first, expr->height);
    return expr;
}

const Plan *parser_plan(Parser *parser, size_t first, Plan node) {
    node.origin = parser_origin(parser, first);
    const Plan *plan = plan_make(parser->arena, node);
    check_height(parser, first, plan->height);
    return plan;
}

const Plan *parser_plan_over(Parser *parser, size_t first, const Plan *child, Plan node) {
    node.children = PLAN_LIST(parser->arena, child);
    return parser_plan(parser, first, node);
}

const Expr *parser_call(Parser *parser, size_t first, const char *name, ExprList arguments) {
    return parser_expr(parser, first, (Expr){.kind = EXPR_FUNCTION, .name = str_from(name), .children = arguments});
}

const Expr *parser_literal(Parser *parser, size_t first, const Vector *value) {
    return parser_expr(parser, first, *expr_literal(parser->arena, value));
}

const Expr *parser_string_literal(Parser *parser, size_t first, Str text) {
    return parser_literal(parser, first, value_str(parser->arena, type_of(TYPE_STRING), text));
}

const Expr *parser_no_expr(Parser *parser) { return expr_null(parser->arena, type_of(TYPE_NULL)); }
