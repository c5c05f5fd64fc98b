/* reshape.c: the clauses that follow a relation and change its rows: TABLESAMPLE, LATERAL VIEW, PIVOT, UNPIVOT.
 */
#include "sql/grammar.h"

#include <stdlib.h>

static const Expr *parse_fraction(Parser *parser, size_t first, double fraction) {
    if (!(fraction >= 0 && fraction <= 1)) {
        parser_fail(parser, first, ERR_INVALID_SAMPLE, param_text("reason", "the fraction must be between 0 and 100%"));
    }
    return parser_literal(parser, first, value_double(parser->arena, type_of(TYPE_DOUBLE), fraction));
}

static const Expr *parse_share(Parser *parser) {
    size_t first = parser->at;
    if (parser_accept(parser, "BUCKET")) {
        int64_t bucket = parse_integer(parser);
        parser_expect(parser, "OUT OF");
        int64_t buckets = parse_integer(parser);
        if (parser_sees(parser, "ON")) {
            parser_fail(parser, first, ERR_UNSUPPORTED_SAMPLE, param_text("msg", "buckets ON an expression"));
        }
        return parse_fraction(parser, first, (double)bucket / (double)buckets);
    }
    bool negative = parser_accept(parser, "-");
    Token amount = parser_next(parser);
    if (amount.kind != TOKEN_NUMBER || !parser_accept(parser, "PERCENT")) {
        parser_fail(parser, first, ERR_UNSUPPORTED_SAMPLE, param_text("msg", "a size in bytes"));
    }
    double percent = strtod(arena_str(parser->arena, amount.text).data, NULL);
    return parse_fraction(parser, first, (negative ? -percent : percent) / 100);
}

/* Spark's sampler draws the numbers that rand does. */
const Plan *parse_sample(Parser *parser, const Plan *relation) {
    size_t first = parser->at;
    if (!parser_accept(parser, "TABLESAMPLE (")) {
        return relation;
    }
    if (parser_sees(parser, ")")) {
        parser_fail(parser, first, ERR_INVALID_SAMPLE,
                    param_text("reason", "a fraction or a number of rows is required"));
    }
    Plan sample = {.kind = PLAN_FILTER};
    const Expr *share = NULL;
    if (!parser->failed && token_is_any(parser->tokens[parser->closers[first + 1] - 1], "ROWS")) {
        sample = (Plan){.kind = PLAN_LIMIT, .limit.written_count = parse_expression(parser)};
        parser_expect(parser, "ROWS");
    } else {
        share = parse_share(parser);
    }
    parser_expect(parser, ")");
    ExprList seed = {0};
    if (parser_accept(parser, "REPEATABLE (")) {
        const Vector *value = value_integer(parser->arena, type_of(TYPE_BIGINT), parse_integer(parser));
        seed = EXPR_LIST(parser->arena, parser_literal(parser, first, value));
        parser_expect(parser, ")");
    }
    if (share) {
        sample.filter.condition = PARSER_CALL(parser, first, "<", parser_call(parser, first, "rand", seed), share);
    }
    return parser_plan_over(parser, first, relation, sample);
}

const Plan *parse_lateral_views(Parser *parser, const Plan *relation) {
    for (size_t first = parser->at; parser_accept(parser, "LATERAL VIEW"); first = parser->at) {
        Plan view = {.kind = PLAN_LATERAL_VIEW};
        view.lateral_view.is_outer = !parser_sees_at(parser, 1, "(") && parser_accept(parser, "OUTER");
        size_t call = parser->at;
        view.lateral_view.call = parse_call(parser, call, parse_name(parser));
        view.lateral_view.table_alias = parse_identifier(parser);
        if (parser_accept(parser, "AS") || parser_sees_table_alias(parser)) {
            do {
                list_push(parser->arena, &view.lateral_view.column_aliases, parse_identifier(parser));
            } while (parser_accept(parser, ","));
        }
        relation = parser_plan_over(parser, first, relation, view);
    }
    return relation;
}

const Expr *parse_column_name(Parser *parser) {
    size_t first = parser->at;
    return parser_expr(parser, first, (Expr){.kind = EXPR_NAME, .reference.parts = parse_name(parser)});
}

/* One name, or several in brackets. */
static ExprList parse_column_names(Parser *parser) {
    ExprList columns = {0};
    bool several = parser_accept(parser, "(");
    do {
        list_push(parser->arena, &columns, parse_column_name(parser));
    } while (several && parser_accept(parser, ","));
    if (several) {
        parser_expect(parser, ")");
    }
    return columns;
}

static const Plan *parse_pivot(Parser *parser, size_t first, const Plan *relation) {
    Plan pivot = {
        .kind = PLAN_PIVOT, .pivot.groups_by_rest = true, .pivot.aggregates = parse_named_expression_list(parser)};
    parser_expect(parser, "FOR");
    size_t start = parser->at;
    ExprList columns = parse_column_names(parser);
    pivot.pivot.column = columns.count == 1 ? columns.items[0] : parser_call(parser, start, "struct", columns);
    parser_expect(parser, "IN (");
    pivot.pivot.values = parse_named_expression_list(parser);
    parser_expect(parser, ") )");
    return parser_plan_over(parser, first, relation, pivot);
}

static const Plan *parse_unpivot(Parser *parser, size_t first, const Plan *relation) {
    Plan unpivot = {.kind = PLAN_UNPIVOT,
                    .unpivot.keeps_rest = true,
                    .unpivot.keeps_nulls = parser_accept(parser, "INCLUDE NULLS")};
    parser_accept(parser, "EXCLUDE NULLS");
    parser_expect(parser, "(");
    if (parser_sees(parser, "(")) {
        unpivot.unpivot.value_columns = parse_identifier_list(parser);
    } else {
        list_push(parser->arena, &unpivot.unpivot.value_columns, parse_identifier(parser));
    }
    parser_expect(parser, "FOR");
    unpivot.unpivot.name_column = parse_identifier(parser);
    parser_expect(parser, "IN (");
    do {
        size_t start = parser->at;
        const Expr *columns = parser_call(parser, start, "struct", parse_column_names(parser));
        list_push(parser->arena, &unpivot.unpivot.value_sets, parse_column_alias(parser, start, columns));
    } while (parser_accept(parser, ","));
    parser_expect(parser, ") )");
    return parse_table_alias(parser, first, parser_plan_over(parser, first, relation, unpivot), (Str){0});
}

bool parser_sees_pivot(const Parser *parser) {
    return parser_sees(parser, "PIVOT (") ||
           (parser_sees(parser, "UNPIVOT") && parser_sees_any(parser, 1, "( INCLUDE EXCLUDE"));
}

const Plan *parse_pivots(Parser *parser, const Plan *relation) {
    for (size_t first = parser->at; parser_sees_pivot(parser); first = parser->at) {
        bool unpivots = parser_accept(parser, "UNPIVOT") || !parser_expect(parser, "PIVOT (");
        relation = unpivots ? parse_unpivot(parser, first, relation) : parse_pivot(parser, first, relation);
    }
    return relation;
}
