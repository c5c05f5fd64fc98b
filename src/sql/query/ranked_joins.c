/* ranked_joins.c: the clauses of ASOF JOIN and NEAREST BY.
 *
 * Spark 4.1 has neither, so their words count as keywords only where it could not read them as names. */
#include "sql/grammar.h"

/* In `JOIN u match_condition (a, b)` the word is an alias, with names for the columns. */
static bool sees_match_condition(const Parser *parser, size_t ahead) {
    if (!parser_sees_at(parser, ahead, "MATCH_CONDITION (")) {
        return false;
    }
    size_t last_name = ahead + 2;
    while (parser_sees_at(parser, last_name + 1, ",")) {
        last_name += 2;
    }
    return !parser_sees_at(parser, last_name + 1, ")");
}

/* In `FROM t asof JOIN u ON ...` the word is an alias. Only what follows the right side tells. */
static bool sees_as_of_join(const Parser *parser) {
    if (!parser_sees(parser, "ASOF JOIN")) {
        return false;
    }
    for (size_t ahead = 2; parser_peek(parser, ahead).kind != TOKEN_END; ahead++) {
        bool is_name = parser_sees_any(parser, ahead - 1, "JOIN . , AS");
        if (!is_name && sees_match_condition(parser, ahead)) {
            return true;
        }
        if (!is_name && parser_sees_any(parser, ahead, "JOIN ON USING WHERE HAVING BY SELECT LATERAL |> )")) {
            return false;
        }
        if (parser_sees_at(parser, ahead, "(")) {
            ahead = parser->closers[parser->at + ahead] - parser->at;
        }
    }
    return false;
}

bool parser_sees_nearest_by(const Parser *parser) {
    return parser_sees_any(parser, 0, "APPROX EXACT") && parser_sees_at(parser, 1, "NEAREST");
}

bool parser_sees_ranked_join(const Parser *parser) {
    return parser_sees_nearest_by(parser) || sees_match_condition(parser, 0) || sees_as_of_join(parser);
}

void parse_match_condition(Parser *parser, Plan *join) {
    parser_expect(parser, "MATCH_CONDITION (");
    size_t first = parser->at;
    const Expr *match = parse_expression(parser);
    bool is_binary = match->kind == EXPR_FUNCTION && match->children.count == 2;
    if (!is_binary || !token_is_any((Token){.kind = TOKEN_SYMBOL, .text = match->name}, "< <= > >=")) {
        parser_fail(parser, first, ERR_AS_OF_INVALID_OPERATOR,
                    param_str("operator", is_binary ? match->name : parser_text(parser, first)));
    }
    parser_expect(parser, ")");
    join->join.match_condition = match;
}

static uint32_t parse_nearest_count(Parser *parser) {
    if (parser_sees(parser, "BY")) {
        return 1;
    }
    size_t first = parser->at;
    Token token = parser_peek(parser, 0);
    bool is_integer = token.kind == TOKEN_NUMBER;
    uint32_t count = 0;
    for (size_t at = 0; is_integer && at < token.text.size; at++) {
        char digit = token.text.data[at];
        is_integer = digit >= '0' && digit <= '9';
        count = MIN(count * 10 + (uint32_t)(digit - '0'), JOIN_MAX_NEAREST + 1U);
    }
    if (!is_integer) {
        parser_syntax_error(parser, "a whole number or BY");
    }
    parser_next(parser);
    if (count < 1 || count > JOIN_MAX_NEAREST) {
        parser_fail(parser, first, ERR_NEAREST_COUNT_OUT_OF_RANGE, param_str("numResults", token.text),
                    param_int("min", 1), param_int("max", JOIN_MAX_NEAREST));
    }
    return count;
}

/* APPROX allows an inexact answer, and gets the exact one. */
void parse_nearest_by(Parser *parser, Str written_type, Plan *join) {
    size_t first = parser->at;
    parser_accept_any(parser, "APPROX EXACT");
    parser_expect(parser, "NEAREST");
    if (join->join.is_lateral) {
        parser_fail(parser, first, ERR_LATERAL_JOIN_NEAREST_BY);
    } else if (!join->join.is_implicit || (join->join.type != JOIN_INNER && join->join.type != JOIN_LEFT_OUTER)) {
        parser_fail(parser, first, ERR_NEAREST_JOIN_TYPE, param_str("joinType", written_type),
                    param_text("supported", "'INNER', 'LEFT OUTER'"));
    }
    join->kind = PLAN_RANKED_JOIN;
    join->join.rank_limit = parse_nearest_count(parser);
    parser_expect(parser, "BY");
    Expr key = {.kind = EXPR_SORT_KEY, .sort_key.descending = parser_sees(parser, "SIMILARITY")};
    if (!parser_accept_any(parser, "DISTANCE SIMILARITY")) {
        parser_syntax_error(parser, "DISTANCE or SIMILARITY");
    }
    first = parser->at;
    key.children = EXPR_LIST(parser->arena, parse_expression(parser));
    join->join.ranking = parser_expr(parser, first, key);
}
