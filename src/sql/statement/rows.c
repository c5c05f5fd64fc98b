/* rows.c: UPDATE, DELETE and MERGE, each as a list of actions on rows. */
#include "sql/grammar.h"
#include "sql/statement/rules.h"

/* Absent if there is none. */
static Str parse_alias_before(Parser *parser, const char *keywords) {
    bool has_alias =
        parser_accept(parser, "AS") || (parser_sees_identifier(parser) && !parser_sees_any(parser, 0, keywords));
    return has_alias ? parse_identifier(parser) : (Str){0};
}

static void parse_target(Parser *parser, Statement *statement) {
    parse_subject(parser, statement);
    statement->rows.alias = parse_alias_before(parser, "SET WHERE USING");
}

static void parse_assignments(Parser *parser, RowAction *action) {
    do {
        size_t first = parser->at;
        Assignment assignment = {.column = parse_name(parser), .origin = parser_origin(parser, first)};
        parser_expect(parser, "=");
        assignment.value = parse_expression(parser);
        list_push(parser->arena, &action->assignments, assignment);
    } while (parser_accept(parser, ","));
}

static void parse_where(Parser *parser, Statement *statement, RowAction action) {
    action.condition = parser_accept(parser, "WHERE") ? parse_expression(parser) : NULL;
    list_push(parser->arena, &statement->rows.actions, action);
}

void parse_update(Parser *parser, Statement *statement) {
    RowAction action = {.rows = ROWS_ONLY_IN_TARGET, .verb = ROW_UPDATE};
    parse_target(parser, statement);
    parser_expect(parser, "SET");
    parse_assignments(parser, &action);
    parse_where(parser, statement, action);
}

void parse_delete(Parser *parser, Statement *statement) {
    parse_target(parser, statement);
    parse_where(parser, statement, (RowAction){.rows = ROWS_ONLY_IN_TARGET, .verb = ROW_DELETE});
}

/* (a, b) VALUES (1, 2) */
static void parse_inserted_values(Parser *parser, RowAction *action) {
    parser_expect(parser, "(");
    do {
        size_t first = parser->at;
        Assignment assignment = {.column = parse_name(parser), .origin = parser_origin(parser, first)};
        list_push(parser->arena, &action->assignments, assignment);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ") VALUES");
    for (size_t at = 0; at < action->assignments.count; at++) {
        parser_expect(parser, at ? "," : "(");
        action->assignments.items[at].value = parse_expression(parser);
    }
    parser_expect(parser, ")");
}

static RowAction parse_action(Parser *parser) {
    RowAction action = {.rows = ROWS_MATCHED};
    if (parser_accept(parser, "NOT MATCHED BY SOURCE")) {
        action.rows = ROWS_ONLY_IN_TARGET;
    } else if (!parser_accept(parser, "MATCHED") && parser_expect(parser, "NOT MATCHED")) {
        parser_accept(parser, "BY TARGET");
        action.rows = ROWS_ONLY_IN_SOURCE;
    }
    action.condition = parser_accept(parser, "AND") ? parse_expression(parser) : NULL;
    parser_expect(parser, "THEN");
    if (action.rows == ROWS_ONLY_IN_SOURCE) {
        action.verb = ROW_INSERT;
    } else {
        action.verb = parser_accept(parser, "DELETE") ? ROW_DELETE : ROW_UPDATE;
    }
    if (action.verb != ROW_DELETE) {
        parser_expect(parser, action.verb == ROW_INSERT ? "INSERT" : "UPDATE SET");
        action.takes_all = action.rows != ROWS_ONLY_IN_TARGET && parser_accept(parser, "*");
        if (!action.takes_all) {
            (action.verb == ROW_INSERT ? parse_inserted_values : parse_assignments)(parser, &action);
        }
    }
    return action;
}

static void parse_source(Parser *parser, RowChange *rows) {
    size_t first = parser->at;
    rows->source_alias = STR("source");
    if (parser_sees(parser, "(")) {
        rows->source = parse_subquery(parser);
    } else {
        StrList name = parse_name(parser);
        rows->source = parse_named_table(parser, first, name);
        rows->source_alias = name.items[name.count - 1];
    }
    Str alias = parse_alias_before(parser, "ON");
    rows->source_alias = alias.data ? alias : rows->source_alias;
    if (parser_sees(parser, "(")) {
        rows->source = parser_plan(parser, first,
                                   (Plan){.kind = PLAN_ALIAS,
                                          .alias.name = rows->source_alias,
                                          .alias.column_names = parse_identifier_list(parser),
                                          .children = PLAN_LIST(parser->arena, rows->source)});
    }
}

void parse_merge(Parser *parser, Statement *statement) {
    static const ErrorCondition unreachable[] = {[ROWS_MATCHED] = ERR_MERGE_UNREACHABLE_MATCHED,
                                                 [ROWS_ONLY_IN_SOURCE] = ERR_MERGE_UNREACHABLE_NOT_MATCHED,
                                                 [ROWS_ONLY_IN_TARGET] = ERR_MERGE_UNREACHABLE_BY_SOURCE};
    RowChange *rows = &statement->rows;
    bool takes_rest[COUNT_OF(unreachable)] = {0};
    parse_target(parser, statement);
    parser_expect(parser, "USING");
    parse_source(parser, rows);
    parser_expect(parser, "ON");
    rows->match = parse_expression(parser);
    if (!parser_sees(parser, "WHEN")) {
        parser_fail(parser, 0, ERR_MERGE_WITHOUT_WHEN);
    }
    for (size_t first = parser->at; parser_accept(parser, "WHEN"); first = parser->at) {
        RowAction action = parse_action(parser);
        if (takes_rest[action.rows]) {
            parser_fail(parser, first, unreachable[action.rows]);
        }
        takes_rest[action.rows] = !action.condition;
        list_push(parser->arena, &rows->actions, action);
    }
}
