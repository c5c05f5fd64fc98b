/* operators.c: operators and predicates, from the loosest to the tightest. */
#include "sql/grammar.h"

typedef struct OperatorSyntax {
    const char *spellings;
    const char *function;
    int precedence;
} OperatorSyntax;

enum { PRECEDENCE_SHIFT = 5 };

static const OperatorSyntax operators[] = {
    {.spellings = "= ==", .function = "=", .precedence = 1},
    {.spellings = "<> !=", .function = "!=", .precedence = 1},
    {.spellings = "<", .function = "<", .precedence = 1},
    {.spellings = "<= !>", .function = "<=", .precedence = 1},
    {.spellings = ">", .function = ">", .precedence = 1},
    {.spellings = ">= !<", .function = ">=", .precedence = 1},
    {.spellings = "<=>", .function = "<=>", .precedence = 1},
    {.spellings = "|", .function = "|", .precedence = 2},
    {.spellings = "^", .function = "^", .precedence = 3},
    {.spellings = "&", .function = "&", .precedence = 4},
    {.spellings = "<<", .function = "<<", .precedence = PRECEDENCE_SHIFT},
    {.spellings = "+", .function = "+", .precedence = 6},
    {.spellings = "-", .function = "-", .precedence = 6},
    {.spellings = "||", .function = "concat", .precedence = 6},
    {.spellings = "*", .function = "*", .precedence = 7},
    {.spellings = "/", .function = "/", .precedence = 7},
    {.spellings = "%", .function = "%", .precedence = 7},
    {.spellings = "DIV", .function = "div", .precedence = 7},
};

/* The binary operator that comes next, if any, and how many tokens it has. */
static const OperatorSyntax *peek_operator(const Parser *parser, size_t *size) {
    static const OperatorSyntax right_shifts[] = {
        {.spellings = ">>", .function = ">>", .precedence = PRECEDENCE_SHIFT},
        {.spellings = ">>>", .function = ">>>", .precedence = PRECEDENCE_SHIFT}};
    if (parser_sees(parser, "> >") && parser_touches(parser, 1)) {
        *size = parser_sees_at(parser, 2, ">") && parser_touches(parser, 2) ? 3 : 2;
        return &right_shifts[*size - 2];
    }
    *size = 1;
    Token token = parser_peek(parser, 0);
    if (token_is_any(token, ", )") || (token_is_any(token, "DIV") && parser_sees_any(parser, 1, ", FROM"))) {
        return NULL;
    }
    for (size_t index = 0; index < COUNT_OF(operators); index++) {
        if (token_is_any(token, operators[index].spellings)) {
            return &operators[index];
        }
    }
    return NULL;
}

static const Expr *parse_unary(Parser *parser) {
    size_t first = parser->at;
    Token sign = parser_peek(parser, 0);
    bool negative_number = token_is_any(sign, "-") && parser_peek(parser, 1).kind == TOKEN_NUMBER;
    if (negative_number || !parser_accept_any(parser, "- + ~")) {
        return parse_primary(parser);
    }
    parser_enter(parser);
    const Expr *operand = parse_unary(parser);
    parser_leave(parser);
    if (token_is_any(sign, "+")) {
        return PARSER_CALL(parser, first, "positive", operand);
    }
    return PARSER_CALL(parser, first, token_is_any(sign, "-") ? "-" : "~", operand);
}

static const Expr *parse_binary(Parser *parser, int least_precedence) {
    size_t first = parser->at;
    const Expr *left = parse_unary(parser);
    size_t size = 0;
    for (const OperatorSyntax *next; (next = peek_operator(parser, &size)) && next->precedence >= least_precedence;) {
        parser->at += size;
        const Expr *right = parse_binary(parser, next->precedence + 1);
        left = PARSER_CALL(parser, first, next->function, left, right);
    }
    return left;
}

const Expr *parse_value(Parser *parser) {
    parser_enter(parser);
    const Expr *value = parse_binary(parser, 1);
    parser_leave(parser);
    return value;
}

/* `operands` joined by AND or OR; a single one is itself. */
static const Expr *junction(Parser *parser, size_t first, ExprKind kind, ExprList operands) {
    return operands.count == 1 ? operands.items[0]
                               : parser_expr(parser, first, (Expr){.kind = kind, .children = operands});
}

static const Expr *negate_if(Parser *parser, size_t first, bool negated, const Expr *condition) {
    return negated ? PARSER_CALL(parser, first, "not", condition) : condition;
}

static const char *negations(const Parser *parser) {
    return semantics_has(parser->semantics, WITH_BANG_AS_NOT) ? "NOT !" : "NOT";
}

static const Expr *parse_is(Parser *parser, size_t first, const Expr *value) {
    bool negated = parser_accept_any(parser, negations(parser));
    if (parser_accept_any(parser, "NULL UNKNOWN")) {
        return PARSER_CALL(parser, first, negated ? "isnotnull" : "isnull", value);
    }
    if (parser_sees_any(parser, 0, "TRUE FALSE")) {
        const Expr *truth = parse_literal(parser);
        return negate_if(parser, first, negated, PARSER_CALL(parser, first, "<=>", value, truth));
    }
    if (!parser_accept(parser, "DISTINCT FROM")) {
        parser_syntax_error(parser, "NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
    }
    const Expr *other = parse_value(parser);
    return negate_if(parser, first, !negated, PARSER_CALL(parser, first, "<=>", value, other));
}

static const Expr *parse_in(Parser *parser, size_t first, const Expr *value) {
    ExprList children = EXPR_LIST(parser->arena, value);
    /* IN ((SELECT ...)) is a list of one scalar subquery. */
    bool is_list = parser_sees(parser, "( (") && parser->closers[parser->at + 1] + 1 == parser->closers[parser->at];
    if (!is_list && parser_sees_subquery(parser)) {
        const Plan *query = parse_subquery(parser);
        bool is_row = value->kind == EXPR_FUNCTION && str_is(value->name, "struct");
        return parser_expr(parser, first,
                           (Expr){.kind = EXPR_SUBQUERY,
                                  .subquery.kind = SUBQUERY_IN,
                                  .subquery.plan = query,
                                  .children = is_row ? value->children : children});
    }
    parser_expect(parser, "(");
    list_append(parser->arena, &children, parse_expression_list(parser));
    parser_expect(parser, ")");
    return parser_expr(parser, first, (Expr){.kind = EXPR_IN, .children = children});
}

static const Expr *parse_escape(Parser *parser) {
    size_t first = parser->at;
    Str escape = parse_string(parser);
    size_t characters = 0;
    for (size_t at = 0; at < escape.size; at++) {
        characters += (escape.data[at] & 0xc0) != 0x80;
    }
    if (characters != 1) {
        parser_fail(parser, first, ERR_INVALID_ESC, param_str("invalidEscape", parser_text(parser, first)));
    }
    return parser_string_literal(parser, first, escape);
}

static const Expr *parse_like(Parser *parser, size_t first, const char *function, bool negated,
                              RepeatedOperand operand) {
    const Expr *value = operand.value;
    if (parser_sees_any(parser, 0, "ANY SOME ALL") && parser_sees_at(parser, 1, "(")) {
        ExprKind kind = token_is_any(parser_next(parser), "ALL") ? EXPR_AND : EXPR_OR;
        parser_expect(parser, "(");
        if (parser_sees(parser, ")")) {
            parser_fail(parser, first, ERR_NO_PATTERNS);
        }
        ExprList patterns = parse_expression_list(parser);
        parser_expect(parser, ")");
        ExprList tests = {0};
        for (size_t index = 0; index < patterns.count; index++) {
            const Expr *test = PARSER_CALL(parser, first, function, value, patterns.items[index]);
            list_push(parser->arena, &tests, negate_if(parser, first, negated, test));
        }
        return parser_repeat_operand(parser, first, operand, patterns.count, junction(parser, first, kind, tests));
    }
    ExprList arguments = EXPR_LIST(parser->arena, value);
    list_push(parser->arena, &arguments, parse_value(parser));
    if (parser_peek(parser, 1).kind == TOKEN_STRING && parser_accept(parser, "ESCAPE")) {
        list_push(parser->arena, &arguments, parse_escape(parser));
    }
    return negate_if(parser, first, negated, parser_call(parser, first, function, arguments));
}

static const Expr *parse_predicate(Parser *parser) {
    size_t first = parser->at;
    RepeatedOperand left = parse_repeated_operand(parser, parse_value);
    const Expr *value = left.value;
    if (parser_accept(parser, "IS")) {
        return parse_is(parser, first, value);
    }
    bool negated = parser_sees_any(parser, 0, negations(parser));
    Token keyword = parser_peek(parser, negated);
    if (!token_is_any(keyword, "BETWEEN IN LIKE ILIKE RLIKE REGEXP")) {
        return value;
    }
    parser->at += negated + 1;
    if (token_is_any(keyword, "LIKE ILIKE")) {
        return parse_like(parser, first, token_is_any(keyword, "LIKE") ? "like" : "ilike", negated, left);
    }
    if (token_is_any(keyword, "IN")) {
        return negate_if(parser, first, negated, parse_in(parser, first, value));
    }
    const Expr *operand = parse_value(parser);
    if (!token_is_any(keyword, "BETWEEN")) {
        return negate_if(parser, first, negated, PARSER_CALL(parser, first, "rlike", value, operand));
    }
    parser_expect(parser, "AND");
    const Expr *upper = parse_value(parser);
    return negate_if(parser, first, negated, PARSER_CALL(parser, first, "between", value, operand, upper));
}

static const Expr *parse_not(Parser *parser) {
    size_t first = parser->at;
    if (!parser_accept_any(parser, "NOT !")) {
        return parse_predicate(parser);
    }
    parser_enter(parser);
    const Expr *operand = parse_not(parser);
    parser_leave(parser);
    return PARSER_CALL(parser, first, "not", operand);
}

static const Expr *parse_junction(Parser *parser, ExprKind kind, const Expr *(*parse_operand)(Parser *parser)) {
    size_t first = parser->at;
    const char *keyword = kind == EXPR_AND ? "AND" : "OR";
    const Expr *operand = parse_operand(parser);
    if (!parser_sees(parser, keyword)) {
        return operand;
    }
    ExprList operands = EXPR_LIST(parser->arena, operand);
    while (parser_accept(parser, keyword)) {
        list_push(parser->arena, &operands, parse_operand(parser));
    }
    return junction(parser, first, kind, operands);
}

static const Expr *parse_and(Parser *parser) { return parse_junction(parser, EXPR_AND, parse_not); }

const Expr *parse_expression(Parser *parser) { return parse_junction(parser, EXPR_OR, parse_and); }

Str parse_expression_text(Parser *parser) {
    size_t first = parser->at;
    parse_expression(parser);
    return arena_str(parser->arena, parser_text(parser, first));
}

ExprList parse_expression_list(Parser *parser) {
    ExprList list = {0};
    do {
        list_push(parser->arena, &list, parse_expression(parser));
    } while (parser_accept(parser, ","));
    return list;
}

const Expr *parse_column_alias(Parser *parser, size_t first, const Expr *expr) {
    bool ends = parser_sees_clause(parser) || (parser_sees(parser, "FOR") && !parser_sees_any(parser, 1, ", ) FROM"));
    if (!parser_accept(parser, "AS") && (!parser_sees_identifier(parser) || ends)) {
        return expr;
    }
    Expr alias = {.kind = EXPR_ALIAS, .children = EXPR_LIST(parser->arena, expr)};
    if (parser_sees(parser, "(")) {
        alias.alias.names = parse_identifier_list(parser);
    } else {
        alias.name = parse_identifier(parser);
    }
    return parser_expr(parser, first, alias);
}

const Expr *parse_named_expression(Parser *parser) {
    size_t first = parser->at;
    return parse_column_alias(parser, first, parse_expression(parser));
}

ExprList parse_named_expression_list(Parser *parser) {
    ExprList list = {0};
    do {
        list_push(parser->arena, &list, parse_named_expression(parser));
    } while (parser_accept(parser, ","));
    return list;
}
