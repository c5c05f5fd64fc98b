/* relation.c: the FROM clause: tables, subqueries, VALUES, aliases and joins. */
#include "sql/grammar.h"

/* The only words that can never be a table's alias. */
static const char join_words[] =
    "ANTI CROSS EXCEPT FULL INNER INTERSECT JOIN LATERAL LEFT MINUS NATURAL ON RIGHT SEMI UNION USING";

static const struct {
    const char *phrase;
    JoinType type;
    bool is_as_of;
} join_phrases[] = {
    {.phrase = "JOIN", .type = JOIN_INNER},
    {.phrase = "INNER JOIN", .type = JOIN_INNER},
    {.phrase = "CROSS JOIN", .type = JOIN_INNER},
    {.phrase = "LEFT JOIN", .type = JOIN_LEFT_OUTER},
    {.phrase = "LEFT OUTER JOIN", .type = JOIN_LEFT_OUTER},
    {.phrase = "RIGHT JOIN", .type = JOIN_RIGHT_OUTER},
    {.phrase = "RIGHT OUTER JOIN", .type = JOIN_RIGHT_OUTER},
    {.phrase = "FULL JOIN", .type = JOIN_FULL_OUTER},
    {.phrase = "FULL OUTER JOIN", .type = JOIN_FULL_OUTER},
    {.phrase = "SEMI JOIN", .type = JOIN_LEFT_SEMI},
    {.phrase = "LEFT SEMI JOIN", .type = JOIN_LEFT_SEMI},
    {.phrase = "ANTI JOIN", .type = JOIN_LEFT_ANTI},
    {.phrase = "LEFT ANTI JOIN", .type = JOIN_LEFT_ANTI},
    {.phrase = "ASOF JOIN", .type = JOIN_INNER, .is_as_of = true},
    {.phrase = "INNER ASOF JOIN", .type = JOIN_INNER, .is_as_of = true},
    {.phrase = "LEFT ASOF JOIN", .type = JOIN_LEFT_OUTER, .is_as_of = true},
    {.phrase = "LEFT OUTER ASOF JOIN", .type = JOIN_LEFT_OUTER, .is_as_of = true},
};

static const Plan *parse_relation(Parser *parser);

const Expr *parse_as_of(Parser *parser, bool *is_timestamp) {
    size_t kind = parser_sees(parser, "FOR");
    *is_timestamp = parser_sees_any(parser, kind, "TIMESTAMP SYSTEM_TIME");
    if (!(*is_timestamp || parser_sees_any(parser, kind, "VERSION SYSTEM_VERSION")) ||
        !parser_sees_at(parser, kind + 1, "AS OF")) {
        return NULL;
    }
    parser_accept(parser, "FOR");
    parser_next(parser);
    parser_expect(parser, "AS OF");
    return parse_value(parser);
}

const Plan *parse_named_table(Parser *parser, size_t first, StrList name) {
    Plan table = {.kind = PLAN_RELATION, .relation.name = name};
    table.relation.as_of = parse_as_of(parser, &table.relation.is_as_of_timestamp);
    parser_refuse(parser, "WITH (", "options on a table in a query");
    return parser_plan(parser, first, table);
}

static const Plan *with_alias(Parser *parser, size_t first, const Plan *table, Str name, StrList columns) {
    PlanList children = PLAN_LIST(parser->arena, table);
    return parser_plan(
        parser, first,
        (Plan){.kind = PLAN_ALIAS, .alias.name = name, .alias.column_names = columns, .children = children});
}

bool parser_sees_table_alias(const Parser *parser) {
    return parser_sees_identifier(parser) && !parser_sees_any(parser, 0, join_words) && !parser_sees_clause(parser) &&
           !parser_sees_pivot(parser) && !parser_sees_ranked_join(parser);
}

const Plan *parse_table_alias(Parser *parser, size_t first, const Plan *table, Str fallback) {
    /* In `AS (a, b)`, the word is itself the alias. */
    if ((parser_sees(parser, "AS (") || !parser_accept(parser, "AS")) && !parser_sees_table_alias(parser)) {
        return fallback.data ? with_alias(parser, first, table, fallback, (StrList){0}) : table;
    }
    if (parser_sees_any(parser, 0, join_words)) {
        parser_syntax_error(parser, "an alias");
    }
    Str name = parse_identifier(parser);
    StrList columns = parser_sees(parser, "(") ? parse_identifier_list(parser) : (StrList){0};
    return with_alias(parser, first, table, name, columns);
}

const Plan *parse_inline_table(Parser *parser) {
    size_t first = parser->at;
    parser_expect(parser, "VALUES");
    ExprList rows = parse_expression_list(parser);
    const Plan *values = parser_plan(parser, first, (Plan){.kind = PLAN_VALUES, .values.written_rows = rows});
    return parse_table_alias(parser, first, values, (Str){0});
}

static const Plan *parse_table(Parser *parser, size_t first) {
    StrList name = parse_name(parser);
    if (!parser_sees(parser, "(")) {
        return parse_sample(parser, parse_named_table(parser, first, name));
    }

    Plan function = {.kind = PLAN_TABLE_FUNCTION, .table_function.name = parser_function_name(parser, name)};
    parser_expect(parser, "(");
    if (!parser_sees(parser, ")")) {
        do {
            list_push(parser->arena, &function.table_function.arguments, parse_argument(parser));
        } while (parser_accept(parser, ","));
    }
    parser_expect(parser, ")");
    return parser_plan(parser, first, function);
}

static const Plan *parse_relation_primary(Parser *parser) {
    size_t first = parser->at;
    if (parser_sees_subquery(parser)) {
        const Plan *query = parse_sample(parser, parse_subquery(parser));
        return parse_table_alias(parser, first, query, STR("__auto_generated_subquery_name"));
    }
    if (parser_sees(parser, "VALUES") && parser_sees_query(parser)) {
        return parse_inline_table(parser);
    }
    if (!parser_accept(parser, "(")) {
        return parse_table_alias(parser, first, parse_table(parser, first), (Str){0});
    }
    parser_enter(parser);
    const Plan *relation = parse_relation(parser);
    parser_leave(parser);
    parser_expect(parser, ")");
    return parse_table_alias(parser, first, parse_sample(parser, relation), (Str){0});
}

static void parse_right_side(Parser *parser, const Plan *left, Plan *join) {
    size_t first = parser->at;
    join->join.is_lateral = join->kind == PLAN_JOIN && parser_accept(parser, "LATERAL");
    if (join->join.is_lateral && join->join.is_natural) {
        parser_fail(parser, first, ERR_INCOMPATIBLE_JOIN_TYPES, param_text("joinType1", "LATERAL"),
                    param_text("joinType2", "NATURAL"));
    } else if (join->join.is_lateral && join->join.type != JOIN_INNER && join->join.type != JOIN_LEFT_OUTER) {
        parser_fail(parser, first, ERR_INVALID_LATERAL_JOIN_TYPE);
    } else if (join->join.is_lateral && !parser_sees_subquery(parser) && !parser_sees_any(parser, 1, "( .")) {
        parser_fail(parser, first, ERR_LATERAL_WITHOUT_SUBQUERY);
    }
    join->children = PLAN_LIST(parser->arena, left, parse_relation_primary(parser));
}

static bool accept_join(Parser *parser, Plan *join) {
    size_t first = parser->at;
    join->join.is_natural = parser_accept(parser, "NATURAL");
    if (join->join.is_natural && parser_sees(parser, "CROSS")) {
        return parser_fail(parser, first, ERR_INCOMPATIBLE_JOIN_TYPES, param_text("joinType1", "NATURAL"),
                           param_text("joinType2", "CROSS"));
    }
    join->join.is_implicit = !parser_sees(parser, "CROSS");
    for (size_t index = 0; index < COUNT_OF(join_phrases); index++) {
        bool is_as_of = join_phrases[index].is_as_of;
        if (!(is_as_of && join->join.is_natural) && parser_accept(parser, join_phrases[index].phrase)) {
            join->kind = is_as_of ? PLAN_RANKED_JOIN : PLAN_JOIN;
            join->join.type = join_phrases[index].type;
            return true;
        }
    }
    return join->join.is_natural && parser_syntax_error(parser, "JOIN");
}

const Plan *parse_joins(Parser *parser, const Plan *left) {
    for (;;) {
        left = parse_pivots(parser, left);
        size_t first = parser->at;
        Plan join = {.kind = PLAN_JOIN};
        if (!accept_join(parser, &join)) {
            return left;
        }
        Str written_type = parser_text(parser, first);
        parse_right_side(parser, left, &join);
        if (join.kind == PLAN_RANKED_JOIN) {
            parse_match_condition(parser, &join);
        }
        if (join.kind == PLAN_JOIN && !join.join.is_natural && parser_sees_nearest_by(parser)) {
            parse_nearest_by(parser, written_type, &join);
        } else if (!join.join.is_natural && parser_accept(parser, "ON")) {
            join.join.condition = parse_expression(parser);
        } else if (join.join.is_lateral && parser_sees(parser, "USING")) {
            parser_fail(parser, parser->at, ERR_LATERAL_JOIN_USING);
        } else if (!join.join.is_natural && parser_accept(parser, "USING")) {
            join.join.using_columns = parse_identifier_list(parser);
        }
        left = parser_plan(parser, first, join);
    }
}

static const Plan *parse_relation(Parser *parser) {
    parser_accept(parser, "LATERAL");
    return parse_joins(parser, parse_relation_primary(parser));
}

/* A comma binds as tightly as JOIN does, so in `a, b JOIN c ON ...` the condition sees `a`. */
const Plan *parse_from(Parser *parser) {
    parser_expect(parser, "FROM");
    const Plan *from = parse_relation(parser);
    while (parser_accept(parser, ",")) {
        size_t first = parser->at;
        Plan join = {.kind = PLAN_JOIN, .join.is_implicit = true};
        parse_right_side(parser, from, &join);
        from = parse_joins(parser, parser_plan(parser, first, join));
    }
    return parse_pivots(parser, parse_lateral_views(parser, from));
}
