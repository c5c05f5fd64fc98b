/* parse_relation.c: the FROM clause: tables, subqueries, VALUES, aliases and joins. */
#include "sql/grammar.h"

/* The only words that can never be a table's alias. */
static const char join_words[] =
    "ANTI CROSS EXCEPT FULL INNER INTERSECT JOIN LATERAL LEFT MINUS NATURAL ON RIGHT SEMI UNION USING";

static const struct {
    const char *phrase;
    JoinType type;
} join_phrases[] = {
    {"JOIN", JOIN_INNER},
    {"INNER JOIN", JOIN_INNER},
    {"CROSS JOIN", JOIN_INNER},
    {"LEFT JOIN", JOIN_LEFT_OUTER},
    {"LEFT OUTER JOIN", JOIN_LEFT_OUTER},
    {"RIGHT JOIN", JOIN_RIGHT_OUTER},
    {"RIGHT OUTER JOIN", JOIN_RIGHT_OUTER},
    {"FULL JOIN", JOIN_FULL_OUTER},
    {"FULL OUTER JOIN", JOIN_FULL_OUTER},
    {"SEMI JOIN", JOIN_LEFT_SEMI},
    {"LEFT SEMI JOIN", JOIN_LEFT_SEMI},
    {"ANTI JOIN", JOIN_LEFT_ANTI},
    {"LEFT ANTI JOIN", JOIN_LEFT_ANTI},
};

static const Plan *parse_relation(Parser *parser);

static void refuse_table_suffixes(Parser *parser) {
    parser_refuse(parser, "TABLESAMPLE (", "TABLESAMPLE");
    parser_refuse(parser, "PIVOT (", "PIVOT");
    parser_refuse(parser, "UNPIVOT (", "UNPIVOT");
    parser_refuse(parser, "UNPIVOT INCLUDE", "UNPIVOT");
    parser_refuse(parser, "UNPIVOT EXCLUDE", "UNPIVOT");
    parser_refuse(parser, "LATERAL VIEW", "LATERAL VIEW");
    parser_refuse(parser, "WITH (", "options on a table in a query");
    if (parser_sees_at(parser, parser_sees(parser, "FOR") + 1, "AS OF")) {
        parser_unsupported(parser, "time travel");
    }
}

static const Plan *with_alias(Parser *parser, size_t first, const Plan *table, Str name, StrList columns) {
    PlanList children = PLAN_LIST(parser->arena, table);
    return parser_plan(parser, first, (Plan){.kind = PLAN_ALIAS, .name = name, .names = columns, .children = children});
}

/* `fallback` is the alias to use if none is written, and may be absent. */
static const Plan *parse_alias(Parser *parser, size_t first, const Plan *table, Str fallback) {
    refuse_table_suffixes(parser);
    if (!parser_accept(parser, "AS") &&
        (!parser_sees_identifier(parser) || parser_sees_any(parser, 0, join_words) || parser_sees_clause(parser))) {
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
    const Plan *values = parser_plan(parser, first, (Plan){.kind = PLAN_VALUES, .expressions = rows});
    return parse_alias(parser, first, values, (Str){0});
}

static const Plan *parse_table(Parser *parser, size_t first) {
    StrList name = parse_name(parser);
    if (!parser_accept(parser, "(")) {
        return parser_plan(parser, first, (Plan){.kind = PLAN_RELATION, .names = name});
    }
    parser_refuse(parser, "TABLE", "a table as the argument of a function");
    ExprList arguments = parser_sees(parser, ")") ? (ExprList){0} : parse_expression_list(parser);
    parser_expect(parser, ")");
    return parser_plan(
        parser, first,
        (Plan){.kind = PLAN_TABLE_FUNCTION, .name = name.items[name.count - 1], .expressions = arguments});
}

static const Plan *parse_relation_primary(Parser *parser) {
    size_t first = parser->at;
    parser_refuse(parser, "LATERAL", "LATERAL subqueries");
    if (parser_sees_subquery(parser)) {
        return parse_alias(parser, first, parse_subquery(parser), STR("__auto_generated_subquery_name"));
    }
    if (parser_sees(parser, "VALUES") && parser_sees_query(parser)) {
        return parse_inline_table(parser);
    }
    if (!parser_accept(parser, "(")) {
        return parse_alias(parser, first, parse_table(parser, first), (Str){0});
    }
    parser_enter(parser);
    const Plan *relation = parse_relation(parser);
    parser_leave(parser);
    parser_expect(parser, ")");
    return parse_alias(parser, first, relation, (Str){0});
}

static bool accept_join(Parser *parser, Plan *join) {
    size_t first = parser->at;
    join->natural = parser_accept(parser, "NATURAL");
    if (join->natural && parser_sees(parser, "CROSS")) {
        return parser_fail(parser, first, ERR_INCOMPATIBLE_JOIN_TYPES, param_text("joinType1", "NATURAL"),
                           param_text("joinType2", "CROSS"));
    }
    for (size_t index = 0; index < COUNT_OF(join_phrases); index++) {
        if (parser_accept(parser, join_phrases[index].phrase)) {
            join->join_type = join_phrases[index].type;
            return true;
        }
    }
    return join->natural && parser_syntax_error(parser, "JOIN");
}

/* The joins that follow `left`, which began at `first`. */
static const Plan *parse_joins(Parser *parser, size_t first, const Plan *left) {
    for (Plan join = {.kind = PLAN_JOIN}; accept_join(parser, &join); join = (Plan){.kind = PLAN_JOIN}) {
        join.children = PLAN_LIST(parser->arena, left, parse_relation_primary(parser));
        if (!join.natural && parser_accept(parser, "ON")) {
            join.condition = parse_expression(parser);
        } else if (!join.natural && parser_accept(parser, "USING")) {
            join.names = parse_identifier_list(parser);
        }
        left = parser_plan(parser, first, join);
    }
    refuse_table_suffixes(parser);
    return left;
}

static const Plan *parse_relation(Parser *parser) {
    size_t first = parser->at;
    return parse_joins(parser, first, parse_relation_primary(parser));
}

/* A comma binds as tightly as JOIN does, so in `a, b JOIN c ON ...` the condition sees `a`. */
const Plan *parse_from(Parser *parser) {
    parser_expect(parser, "FROM");
    size_t first = parser->at;
    const Plan *from = parse_relation(parser);
    while (parser_accept(parser, ",")) {
        PlanList sides = PLAN_LIST(parser->arena, from, parse_relation_primary(parser));
        from = parse_joins(parser, first, parser_plan(parser, first, (Plan){.kind = PLAN_JOIN, .children = sides}));
    }
    return from;
}
