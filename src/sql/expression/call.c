/* call.c: function calls, among them those with keywords between their arguments. */
#include "function/registry.h"
#include "sql/grammar.h"

/* Reads what stands between the brackets of `call`, into it. */
typedef void ArgumentParser(Parser *parser, Expr *call);

static void push_argument(Parser *parser, Expr *call, const Expr *argument) {
    list_push(parser->arena, &call->children, argument);
}

/* One key, or several in brackets. */
static void parse_table_keys(Parser *parser, Expr *table, bool sorts) {
    bool is_list = parser_sees(parser, "(") && parser->closers[parser->at] + 1 < parser->token_count &&
                   token_is_any(parser->tokens[parser->closers[parser->at] + 1], ") , ORDER SORT") &&
                   parser_accept(parser, "(");
    do {
        push_argument(parser, table, sorts ? parse_sort_key(parser) : parse_expression(parser));
    } while (is_list && parser_accept(parser, ","));
    if (is_list) {
        parser_expect(parser, ")");
    }
}

static const Expr *parse_table_argument(Parser *parser) {
    size_t first = parser->at;
    Expr table = {.kind = EXPR_SUBQUERY, .subquery.kind = SUBQUERY_TABLE};
    parser_expect(parser, "TABLE");
    if (parser_sees_subquery(parser)) {
        table.subquery.plan = parse_subquery(parser);
    } else {
        bool has_brackets = parser_accept(parser, "(");
        table.subquery.plan =
            parser_plan(parser, first, (Plan){.kind = PLAN_RELATION, .relation.name = parse_name(parser)});
        if (has_brackets) {
            parser_expect(parser, ")");
        }
    }
    table.subquery.is_single_partition = parser_accept(parser, "WITH SINGLE PARTITION");
    if (!table.subquery.is_single_partition &&
        (parser_accept(parser, "PARTITION BY") || parser_accept(parser, "DISTRIBUTE BY"))) {
        parse_table_keys(parser, &table, false);
    }
    if ((table.subquery.is_single_partition || table.children.count) &&
        (parser_accept(parser, "ORDER BY") || parser_accept(parser, "SORT BY"))) {
        parse_table_keys(parser, &table, true);
    }
    return parser_expr(parser, first, table);
}

static const Expr *parse_argument_value(Parser *parser) {
    bool is_table = parser_sees(parser, "TABLE (") ||
                    (parser_sees(parser, "TABLE") && parser_peek(parser, 1).kind != TOKEN_SYMBOL &&
                     parser_sees_any(parser, 2, ") , . WITH PARTITION DISTRIBUTE"));
    return is_table ? parse_table_argument(parser) : parse_expression(parser);
}

const Expr *parse_argument(Parser *parser) {
    size_t first = parser->at;
    if (!parser_sees_at(parser, 1, "=>")) {
        return parse_argument_value(parser);
    }
    Expr named = {.kind = EXPR_NAMED_ARGUMENT, .name = parse_identifier(parser)};
    parser_expect(parser, "=>");
    named.children = EXPR_LIST(parser->arena, parse_argument_value(parser));
    return parser_expr(parser, first, named);
}

static void parse_more_arguments(Parser *parser, Expr *call) {
    while (parser_accept(parser, ",")) {
        push_argument(parser, call, parse_argument(parser));
    }
}

/* An aggregate takes IGNORE NULLS as a second argument. */
static void parse_null_treatment(Parser *parser, Expr *call) {
    size_t first = parser->at;
    bool ignore = parser_accept(parser, "IGNORE NULLS");
    if (!ignore && !parser_accept(parser, "RESPECT NULLS")) {
        return;
    }
    const Function *function = function_find(call->name);
    if (!function || !(function->flags & FUNCTION_MAY_IGNORE_NULLS)) {
        parser_fail(parser, first, ERR_FUNCTION_WITH_UNSUPPORTED_SYNTAX, param_id("prettyName", call->name),
                    param_str("syntax", parser_text(parser, first)));
    } else if (function->window) {
        call->call.ignore_nulls = ignore;
    } else if (ignore) {
        push_argument(parser, call, expr_boolean(parser->arena, true));
    }
}

static void parse_plain_arguments(Parser *parser, Expr *call) {
    if (parser_sees(parser, ")")) {
        return;
    }
    call->call.is_distinct = parser_sees(parser, "DISTINCT") && !parser_sees_any(parser, 1, ", )");
    parser->at += call->call.is_distinct || (parser_sees(parser, "ALL") && !parser_sees_any(parser, 1, ", )"));
    push_argument(parser, call, parse_argument(parser));
    parse_more_arguments(parser, call);
    parse_null_treatment(parser, call);
}

static void parse_cast(Parser *parser, Expr *call) {
    Expr cast = {.kind = EXPR_CAST, .cast.mode = str_is(call->name, "try_cast") ? CAST_TRY : CAST_LEGACY};
    push_argument(parser, &cast, parse_expression(parser));
    parser_expect(parser, "AS");
    cast.type = parse_type(parser);
    *call = cast;
}

static void parse_struct(Parser *parser, Expr *call) {
    if (!parser_sees(parser, ")")) {
        call->children = parse_named_expression_list(parser);
    }
}

static void push_word(Parser *parser, Expr *call) {
    size_t first = parser->at;
    push_argument(parser, call, parser_string_literal(parser, first, token_value(parser->arena, parser_next(parser))));
}

static void parse_extract(Parser *parser, Expr *call) {
    if (!parser_sees_at(parser, 1, "FROM")) {
        parse_plain_arguments(parser, call);
        return;
    }
    push_word(parser, call);
    parser_expect(parser, "FROM");
    push_argument(parser, call, parse_value(parser));
}

static void parse_position(Parser *parser, Expr *call) {
    if (parser_sees(parser, ")")) {
        return;
    }
    push_argument(parser, call, parse_value(parser));
    if (parser_accept(parser, "IN")) {
        call->name = STR("locate");
        push_argument(parser, call, parse_value(parser));
    }
    parse_more_arguments(parser, call);
}

/* substring(text FROM start [FOR size]) and overlay(text PLACING other FROM start [FOR size]) */
static void parse_from_for(Parser *parser, Expr *call) {
    parse_plain_arguments(parser, call);
    if (str_is(call->name, "overlay") && parser_accept(parser, "PLACING")) {
        push_argument(parser, call, parse_value(parser));
    }
    if (parser_accept(parser, "FROM")) {
        call->name = str_is(call->name, "substr") ? STR("substring") : call->name;
        push_argument(parser, call, parse_value(parser));
    }
    if (parser_accept(parser, "FOR")) {
        push_argument(parser, call, parse_value(parser));
    }
}

static void parse_trim(Parser *parser, Expr *call) {
    Token side = parser_peek(parser, 0);
    bool has_side = !parser_sees_any(parser, 1, ", ) .") && parser_accept_any(parser, "BOTH LEADING TRAILING");
    if (has_side && !token_is_any(side, "BOTH")) {
        call->name = token_is_any(side, "LEADING") ? STR("ltrim") : STR("rtrim");
    }
    if (!parser_sees(parser, "FROM")) {
        parse_plain_arguments(parser, call);
    }
    if (has_side ? parser_expect(parser, "FROM") : parser_accept(parser, "FROM")) {
        push_argument(parser, call, parse_value(parser));
    }
}

/* With three arguments, the first is a unit. */
static void parse_with_unit(Parser *parser, Expr *call) {
    size_t first = parser->at;
    Token unit = parser_peek(parser, 0);
    parse_plain_arguments(parser, call);
    if (call->children.count != 3) {
        return;
    }
    call->name = str_ends_with(call->name, STR("add")) ? STR("timestampadd") : STR("timestampdiff");
    if (call->children.items[0]->kind != EXPR_NAME ||
        !token_is_any(unit, "YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND")) {
        parser_fail(parser, first, ERR_DATETIME_UNIT_NOT_KEYWORD, param_id("parameter", STR("unit")),
                    param_id("functionName", call->name), param_str("invalidValue", unit.text));
    }
    call->children.items[0] = parser_string_literal(parser, first, unit.text);
}

static const struct {
    const char *names;
    ArgumentParser *parse;
} special_forms[] = {
    {.names = "CAST TRY_CAST", .parse = parse_cast},
    {.names = "STRUCT", .parse = parse_struct},
    {.names = "EXTRACT", .parse = parse_extract},
    {.names = "POSITION", .parse = parse_position},
    {.names = "SUBSTRING SUBSTR OVERLAY", .parse = parse_from_for},
    {.names = "TRIM", .parse = parse_trim},
    {.names = "TIMESTAMPADD DATEADD DATE_ADD TIMESTAMPDIFF DATEDIFF DATE_DIFF TIMEDIFF", .parse = parse_with_unit},
};

static ArgumentParser *argument_parser(Str name) {
    for (size_t index = 0; index < COUNT_OF(special_forms); index++) {
        if (token_is_any((Token){.kind = TOKEN_WORD, .text = name}, special_forms[index].names)) {
            return special_forms[index].parse;
        }
    }
    return parse_plain_arguments;
}

Str parser_function_name(Parser *parser, StrList name) {
    Buffer joined = {.arena = parser->arena};
    for (size_t index = 0; index < name.count; index++) {
        buffer_format(&joined, "%s%.*s", index ? "." : "", STR_ARG(name.items[index]));
    }
    return arena_lower(parser->arena, buffer_str(&joined));
}

const Expr *parse_call(Parser *parser, size_t first, StrList name) {
    Expr call = {.kind = EXPR_FUNCTION, .name = parser_function_name(parser, name)};
    parser_expect(parser, "(");
    argument_parser(call.name)(parser, &call);
    parser_expect(parser, ")");
    if (call.kind == EXPR_FUNCTION) {
        if (parser_accept(parser, "WITHIN GROUP (") && parser_expect(parser, "ORDER BY")) {
            list_append(parser->arena, &call.children, parse_sort_keys(parser));
            parser_expect(parser, ")");
        }
        if (parser_accept(parser, "FILTER ( WHERE")) {
            call.call.filter = parse_expression(parser);
            parser_expect(parser, ")");
        }
        parse_null_treatment(parser, &call);
        if (parser_sees(parser, "OVER") && !parser_sees_any(parser, 1, ", ) ; FROM") &&
            parser_peek(parser, 1).kind != TOKEN_END) {
            const Expr *function = parser_expr(parser, first, call);
            parser_expect(parser, "OVER");
            return parse_over(parser, first, function);
        }
    }
    return parser_expr(parser, first, call);
}
