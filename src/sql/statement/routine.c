/* routine.c: variables, EXECUTE IMMEDIATE, and functions that are written in SQL. */
#include "sql/routine.h"
#include "sql/grammar.h"
#include "sql/statement/rules.h"

/* ---- Variables. ---- */

static void parse_targets(Parser *parser, Statement *statement) {
    do {
        list_push(parser->arena, &statement->targets, parse_column_name(parser));
    } while (parser_accept(parser, ","));
}

static Str last_part(const Expr *name) { return name->reference.parts.items[name->reference.parts.count - 1]; }

void parse_declare(Parser *parser, Statement *statement) {
    statement->replace = parser_accept(parser, "OR REPLACE");
    if (parser_peek(parser, 1).kind != TOKEN_END && !parser_sees_any(parser, 1, "= ; . ,")) {
        parser_accept_any(parser, "VARIABLE VAR");
    }
    parse_targets(parser, statement);
    ExprList names = statement->targets;
    for (size_t at = 0; at < names.count; at++) {
        for (size_t earlier = 0; earlier < at; earlier++) {
            if (semantics_same_name(parser->semantics, last_part(names.items[at]), last_part(names.items[earlier]))) {
                parser_fail(parser, 0, ERR_VARIABLE_DECLARED_TWICE,
                            param_id("variableName", last_part(names.items[at])));
            }
        }
    }
    Field variable = {.nullable = true};
    if (!parser_sees_any(parser, 0, "DEFAULT = ;") && !parser_at_end(parser)) {
        variable.type = parse_type(parser);
    }
    if (parser_accept_any(parser, "DEFAULT =")) {
        variable.default_text = parse_expression_text(parser);
    } else if (!variable.type) {
        parser_fail(parser, 0, ERR_VARIABLE_TYPE_OR_DEFAULT_REQUIRED);
    }
    list_push(parser->arena, &statement->definition.columns, variable);
}

static const Plan *select_of(Parser *parser, ExprList values) {
    const Plan *one_row = parser_plan(parser, 0, (Plan){.kind = PLAN_VALUES, .values.row_count = 1});
    return parser_plan_over(parser, 0, one_row, (Plan){.kind = PLAN_SELECT, .select.items = values});
}

void parse_set_variables(Parser *parser, Statement *statement) {
    if (parser_accept(parser, "(")) {
        parse_targets(parser, statement);
        parser_expect(parser, ") =");
        statement->query = parse_subquery(parser);
        return;
    }
    ExprList values = {0};
    do {
        list_push(parser->arena, &statement->targets, parse_column_name(parser));
        parser_expect(parser, "=");
        list_push(parser->arena, &values, parse_expression(parser));
    } while (parser_accept(parser, ","));
    statement->query = select_of(parser, values);
}

void parse_execute(Parser *parser, Statement *statement) {
    ExprList values = EXPR_LIST(parser->arena, parse_expression(parser));
    if (parser_accept(parser, "INTO")) {
        parse_targets(parser, statement);
    }
    if (parser_accept(parser, "USING")) {
        bool bracketed = parser_sees(parser, "(") && !parser_sees_subquery(parser) &&
                         parser->closers[parser->at] + 2 >= parser->token_count && parser_accept(parser, "(");
        list_append(parser->arena, &values, parse_named_expression_list(parser));
        if (bracketed) {
            parser_expect(parser, ")");
        }
    }
    statement->query = select_of(parser, values);
}

/* ---- Functions. ---- */

static FieldList parse_parameters(Parser *parser) {
    FieldList parameters = {0};
    parser_expect(parser, "(");
    if (!parser_sees(parser, ")")) {
        do {
            list_push(parser->arena, &parameters, parse_column_with_default(parser));
            if (parser_sees_any(parser, 0, "GENERATED UNIQUE PRIMARY CHECK REFERENCES CONSTRAINT")) {
                parser_fail(parser, parser->at,
                            parser_sees(parser, "GENERATED") ? ERR_GENERATED_PARAMETER : ERR_CONSTRAINED_PARAMETER);
            }
        } while (parser_accept(parser, ","));
    }
    parser_expect(parser, ")");
    return parameters;
}

static bool accept_characteristic(Parser *parser, Routine *routine) {
    static const char *const ignored[] = {"LANGUAGE SQL",   "NOT DETERMINISTIC",    "DETERMINISTIC",
                                          "READS SQL DATA", "CALLED ON NULL INPUT", "SQL SECURITY DEFINER"};
    parser_refuse(parser, "LANGUAGE PYTHON", "functions in Python");
    if (parser_accept(parser, "CONTAINS SQL")) {
        routine->reads_no_tables = true;
        return true;
    }
    if (parser_accept(parser, "COMMENT")) {
        routine->comment = parse_string(parser);
        return true;
    }
    for (size_t at = 0; at < COUNT_OF(ignored); at++) {
        if (parser_accept(parser, ignored[at])) {
            return true;
        }
    }
    return false;
}

/* A SELECT of one value from nothing is that value. */
static const Expr *value_of_query(Parser *parser, size_t first, const Plan *query) {
    bool is_plain = query->kind == PLAN_SELECT && query->select.items.count == 1 && !query->select.group_by.count &&
                    !query->select.having && plan_child(query, 0)->kind == PLAN_VALUES &&
                    !plan_child(query, 0)->values.written_rows.count;
    return is_plain ? query->select.items.items[0]
                    : parser_expr(parser, first, (Expr){.kind = EXPR_SUBQUERY, .subquery.plan = query});
}

Routine parse_routine(Parser *parser) {
    size_t bracket = parser->at;
    Routine routine = {.parameters = parse_parameters(parser)};
    Str bracketed = parser->failed ? STR("()") : parser_text(parser, bracket);
    routine.parameter_text = str_trim(str_slice(bracketed, 1, bracketed.size - 1));
    routine.gives_table = parser_accept(parser, "RETURNS TABLE");
    if (routine.gives_table && parser_sees(parser, "(")) {
        routine.result = type_struct(parser->arena, parse_parameters(parser));
    } else if (!routine.gives_table && parser_accept(parser, "RETURNS")) {
        routine.result = parse_type(parser);
    }
    while (accept_characteristic(parser, &routine)) {
    }
    parser_expect(parser, "RETURN");
    size_t first = parser->at;
    routine.body_is_query = routine.gives_table || (parser_sees_query(parser) && !parser_sees(parser, "("));
    if (routine.gives_table) {
        if (!parser_sees_query(parser)) {
            parser_fail(parser, first, ERR_TABLE_FUNCTION_BODY_NOT_QUERY);
        }
        routine.query = parse_query(parser);
    } else {
        routine.value =
            routine.body_is_query ? value_of_query(parser, first, parse_query(parser)) : parse_expression(parser);
    }
    routine.body_text = parser_text(parser, first);
    return routine;
}

void parse_create_function(Parser *parser, Statement *statement) {
    parser->at = 1;
    statement->replace = parser_accept(parser, "OR REPLACE");
    statement->scope = parser_accept_any(parser, "TEMPORARY TEMP") ? VIEW_TEMPORARY : VIEW_PERSISTENT;
    parser_expect(parser, "FUNCTION");
    statement->if_not_exists = parser_accept(parser, "IF NOT EXISTS");
    if (statement->if_not_exists && (statement->replace || statement->scope == VIEW_TEMPORARY)) {
        parser_fail(parser, 0,
                    statement->replace ? ERR_ROUTINE_REPLACED_IF_NOT_EXISTS : ERR_TEMP_ROUTINE_IF_NOT_EXISTS);
    }
    parse_subject(parser, statement);
    parser_refuse(parser, "AS", "functions in Java");
    size_t first = parser->at;
    parse_routine(parser);
    statement->query_text = arena_str(parser->arena, parser_text(parser, first));
}

void parse_drop_temporary(Parser *parser, Statement *statement) {
    statement->scope = VIEW_TEMPORARY;
    parse_drop(parser, statement);
}
