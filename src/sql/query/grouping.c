/* grouping.c: the keys of GROUP BY, with ROLLUP, CUBE and GROUPING SETS. */
#include "sql/grammar.h"

static const Expr *grouping(Parser *parser, size_t first, GroupingForm form, ExprList children) {
    return parser_expr(parser, first,
                       (Expr){.kind = EXPR_GROUPING_SETS, .grouping_sets.form = form, .children = children});
}

/* A key, or any number of them in brackets. */
static const Expr *parse_set(Parser *parser) {
    size_t first = parser->at;
    bool is_list = parser_sees(parser, "(") && !parser_sees_subquery(parser) &&
                   parser_sees_any(parser, parser->closers[first] + 1 - first, ", )");
    if (!is_list) {
        return parse_expression(parser);
    }
    parser_expect(parser, "(");
    ExprList keys = parser_sees(parser, ")") ? (ExprList){0} : parse_expression_list(parser);
    parser_expect(parser, ")");
    return grouping(parser, first, GROUPING_SET, keys);
}

/* Takes the keyword and its opening bracket. GROUPING_SET if there is none. */
static GroupingForm accept_form(Parser *parser) {
    if (parser_accept(parser, "ROLLUP (")) {
        return GROUPING_ROLLUP;
    }
    if (parser_accept(parser, "CUBE (")) {
        return GROUPING_CUBE;
    }
    return parser_accept(parser, "GROUPING SETS (") ? GROUPING_SETS : GROUPING_SET;
}

/* NULL if none comes next. */
static const Expr *parse_analytics(Parser *parser) {
    size_t first = parser->at;
    GroupingForm form = accept_form(parser);
    if (form == GROUPING_SET) {
        return NULL;
    }
    ExprList sets = {0};
    parser_enter(parser);
    do {
        if (form != GROUPING_SETS && parser_sees(parser, "( )")) {
            parser_fail(parser, parser->at, ERR_EMPTY_GROUPING_SET,
                        param_text("element", form == GROUPING_CUBE ? "CUBE" : "ROLLUP"));
        }
        const Expr *nested = form == GROUPING_SETS ? parse_analytics(parser) : NULL;
        list_push(parser->arena, &sets, nested ? nested : parse_set(parser));
    } while (parser_accept(parser, ","));
    parser_leave(parser);
    parser_expect(parser, ")");
    return grouping(parser, first, form, sets);
}

ExprList parse_group_by(Parser *parser) {
    size_t first = parser->at;
    if (parser_sees(parser, "WITH") && parser_sees_any(parser, 1, "ROLLUP CUBE")) {
        parser_syntax_error(parser, "a key");
    }
    ExprList keys = {0};
    bool plain = true;
    do {
        const Expr *analytics = parse_analytics(parser);
        plain &= !analytics;
        list_push(parser->arena, &keys, analytics ? analytics : parse_expression(parser));
    } while (parser_accept(parser, ","));
    if (plain && parser_sees_any(parser, 1, "ROLLUP CUBE") && parser_accept(parser, "WITH")) {
        GroupingForm form = token_is_any(parser_next(parser), "CUBE") ? GROUPING_CUBE : GROUPING_ROLLUP;
        return EXPR_LIST(parser->arena, grouping(parser, first, form, keys));
    }
    if (plain && parser_sees(parser, "GROUPING SETS (")) {
        const Expr *mentioned = grouping(parser, first, GROUPING_MENTION, keys);
        return EXPR_LIST(parser->arena, mentioned, parse_analytics(parser));
    }
    return keys;
}
