/* primary.c: what operators act on: names, stars, CASE, brackets and subqueries, with their subscripts. */
#include "sql/grammar.h"

static const Expr *parse_case(Parser *parser, size_t first) {
    RepeatedOperand subject =
        parser_sees(parser, "WHEN") ? (RepeatedOperand){0} : parse_repeated_operand(parser, parse_expression);
    ExprList children = {0};
    do {
        size_t branch = parser->at;
        parser_expect(parser, "WHEN");
        const Expr *test = parse_expression(parser);
        list_push(parser->arena, &children,
                  subject.value ? PARSER_CALL(parser, branch, "=", subject.value, test) : test);
        parser_expect(parser, "THEN");
        list_push(parser->arena, &children, parse_expression(parser));
    } while (parser_sees(parser, "WHEN"));
    if (parser_accept(parser, "ELSE")) {
        list_push(parser->arena, &children, parse_expression(parser));
    }
    parser_expect(parser, "END");
    const Expr *choice = parser_expr(parser, first, (Expr){.kind = EXPR_CASE, .children = children});
    return subject.value ? parser_repeat_operand(parser, first, subject, children.count / 2, choice) : choice;
}

static const Expr *parse_subquery_expression(Parser *parser, size_t first, SubqueryKind kind) {
    const Plan *query = parse_subquery(parser);
    return parser_expr(parser, first, (Expr){.kind = EXPR_SUBQUERY, .subquery.kind = kind, .subquery.plan = query});
}

/* An expression in brackets, or a row of several. */
static const Expr *parse_brackets(Parser *parser, size_t first) {
    ExprList items = parse_named_expression_list(parser);
    if (items.count == 1 && items.items[0]->kind == EXPR_ALIAS) {
        parser->at--;
        parser_syntax_error(parser, "')'");
    }
    parser_expect(parser, ")");
    return items.count == 1
               ? items.items[0]
               : parser_expr(
                     parser, first,
                     (Expr){.kind = EXPR_FUNCTION, .name = STR("struct"), .children = items, .call.is_implicit = true});
}

static const Expr *parse_star(Parser *parser, size_t first, StrList qualifier) {
    ExprList excepted = {0};
    parser->at++;
    bool has_list = parser_accept(parser, "EXCEPT") && parser_sees(parser, "(") && !parser_sees_subquery(parser);
    parser->at = first + 2 * qualifier.count + 1;
    if (has_list) {
        parser_expect(parser, "EXCEPT (");
        do {
            size_t name_first = parser->at;
            StrList name = parse_name(parser);
            list_push(parser->arena, &excepted,
                      parser_expr(parser, name_first, (Expr){.kind = EXPR_NAME, .reference.parts = name}));
        } while (parser_accept(parser, ","));
        parser_expect(parser, ")");
    }
    return parser_expr(parser, first, (Expr){.kind = EXPR_STAR, .star.qualifier = qualifier, .children = excepted});
}

/* The grammar has a rule for each of these, so they stand where they would be reserved as names. */
static bool sees_keyword_as_name(const Parser *parser) {
    if (parser_sees_at(parser, 1, "(")) {
        return parser_sees_any(parser, 0, "CAST FILTER LEFT RIGHT");
    }
    return !parser_sees_at(parser, 1, ".") &&
           parser_sees_any(parser, 0, "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER SESSION_USER USER");
}

/* A column, a qualified star or a call. */
static const Expr *parse_named(Parser *parser, size_t first) {
    StrList name = {0};
    if (parser_accept(parser, "IDENTIFIER (")) {
        name = parse_quoted_parts(parser);
    } else if (semantics_has(parser->semantics, WITH_RESERVED_WORDS) && sees_keyword_as_name(parser)) {
        list_push(parser->arena, &name, token_value(parser->arena, parser_next(parser)));
    } else {
        do {
            if (parser_sees(parser, "*")) {
                return parse_star(parser, first, name);
            }
            list_append(parser->arena, &name, parse_name_parts(parser));
        } while (parser_accept(parser, "."));
    }
    if (parser_sees(parser, "(")) {
        return parse_call(parser, first, name);
    }
    bool is_quoted = parser->at > first && parser->tokens[parser->at - 1].kind == TOKEN_QUOTED_NAME;
    return parser_expr(parser, first,
                       (Expr){.kind = EXPR_NAME, .reference.parts = name, .reference.is_quoted = is_quoted});
}

/* The keyword CASE, and not a column of that name. */
static bool sees_case(const Parser *parser) {
    return parser_sees(parser, "CASE") && !parser_sees_any(parser, 1, ", ) . = ; FROM AS") &&
           parser_peek(parser, 1).kind != TOKEN_END;
}

static bool sees_lambda(const Parser *parser) {
    if (parser_sees(parser, "(")) {
        return parser_sees_at(parser, parser->closers[parser->at] + 1 - parser->at, "->");
    }
    return parser_sees_identifier(parser) && parser_sees_at(parser, 1, "->");
}

static const Expr *parse_lambda(Parser *parser, size_t first) {
    Expr lambda = {.kind = EXPR_LAMBDA};
    if (parser_sees(parser, "(")) {
        lambda.lambda.parameters = parse_identifier_list(parser);
    } else {
        list_push(parser->arena, &lambda.lambda.parameters, parse_identifier(parser));
    }
    parser_expect(parser, "->");
    lambda.children = EXPR_LIST(parser->arena, parse_expression(parser));
    return parser_expr(parser, first, lambda);
}

static const Expr *parse_atom(Parser *parser) {
    size_t first = parser->at;
    if (sees_lambda(parser)) {
        return parse_lambda(parser, first);
    }
    if (sees_case(parser)) {
        parser->at++;
        return parse_case(parser, first);
    }
    const Expr *literal = parse_literal(parser);
    if (literal) {
        return literal;
    }
    if (parser_accept(parser, "EXISTS")) {
        if (parser_sees_subquery(parser)) {
            return parse_subquery_expression(parser, first, SUBQUERY_EXISTS);
        }
        parser->at = first;
    }
    if (parser_sees_identifier(parser) || parser_sees(parser, "*")) {
        return parse_named(parser, first);
    }
    if (parser_sees_subquery(parser)) {
        return parse_subquery_expression(parser, first, SUBQUERY_SCALAR);
    }
    if (parser_accept(parser, "(")) {
        return parse_brackets(parser, first);
    }
    if (parser_marker_size(parser, 0)) {
        return parse_marker(parser);
    }
    parser_syntax_error(parser, "an expression");
    return parser_no_expr(parser);
}

const Expr *parse_primary(Parser *parser) {
    size_t first = parser->at;
    const Expr *expr = parse_atom(parser);
    while (parser_sees_any(parser, 0, "[ . ::")) {
        Expr node = {.kind = EXPR_EXTRACT, .children = EXPR_LIST(parser->arena, expr)};
        if (parser_accept(parser, "[")) {
            list_push(parser->arena, &node.children, parse_value(parser));
            parser_expect(parser, "]");
        } else if (parser_accept(parser, ".")) {
            node.name = parse_identifier(parser);
        } else {
            parser_expect(parser, "::");
            node.kind = EXPR_CAST;
            node.type = parse_type(parser);
        }
        expr = parser_expr(parser, first, node);
    }

    parser_refuse(parser, ":", "paths into VARIANT values");
    if (parser_peek(parser, 1).kind == TOKEN_WORD) {
        parser_refuse(parser, "COLLATE", "collations");
    }
    return expr;
}
