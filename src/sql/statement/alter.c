/* alter.c: ALTER, and the other statements that maintain a table. */
#include "sql/statement/rules.h"

void parse_alter_database(Parser *parser, Statement *statement) {
    parse_subject(parser, statement);
    if (parser_accept(parser, "SET LOCATION")) {
        statement->definition.location = parse_string(parser);
    } else if (parser_accept(parser, "SET PROPERTIES") || parser_expect(parser, "SET DBPROPERTIES")) {
        statement->definition.properties = parse_properties(parser);
    }
}

/* The changes that tables and views have in common. */
static bool parse_name_or_properties(Parser *parser, Statement *statement) {
    if (parser_accept(parser, "RENAME TO")) {
        statement->kind = STATEMENT_RENAME;
        statement->other_name = parse_name(parser);
    } else if (parser_accept(parser, "SET TBLPROPERTIES")) {
        statement->kind = STATEMENT_SET_PROPERTIES;
        statement->definition.properties = parse_table_properties(parser);
    } else if (parser_accept(parser, "UNSET TBLPROPERTIES")) {
        statement->kind = STATEMENT_UNSET_PROPERTIES;
        parser_accept(parser, "IF EXISTS");
        parser_expect(parser, "(");
        do {
            list_push(parser->arena, &statement->keys, parse_property_key(parser));
        } while (parser_accept(parser, ","));
        parser_expect(parser, ")");
    } else {
        return false;
    }
    return true;
}

void parse_alter_view(Parser *parser, Statement *statement) {
    statement->of_view = true;
    parse_subject(parser, statement);
    if (!parse_name_or_properties(parser, statement) && !parse_schema_mode(parser, &statement->definition)) {
        parser_accept(parser, "AS");
        parse_defining_query(parser, statement);
    }
}

void parse_alter_materialized_view(Parser *parser, Statement *statement) {
    statement->of_materialized_view = true;
    parse_subject(parser, statement);
    if (!parse_name_or_properties(parser, statement)) {
        parser_syntax_error(parser, "RENAME TO, SET TBLPROPERTIES or UNSET TBLPROPERTIES");
    }
}

/* What Spark allows only of other catalogs' tables. */
static void refuse_change(Parser *parser, const char *change) {
    parser_fail(parser, parser->at, ERR_UNSUPPORTED_TABLE_OPERATION, param_text("operation", change));
}

static void parse_add_columns(Parser *parser, Statement *statement) {
    Definition *definition = &statement->definition;
    statement->kind = STATEMENT_ADD_COLUMNS;
    bool bracketed = parser_accept(parser, "(");
    do {
        list_push(parser->arena, &definition->columns, parse_table_column(parser));
        if (definition->columns.items[definition->columns.count - 1].default_text.data) {
            parser_unsupported(parser, "adding a column with a DEFAULT, which the rows already there would take");
        }
        if (parser_sees(parser, "FIRST") || parser_sees(parser, "AFTER")) {
            refuse_change(parser, "adding a column anywhere but last");
        }
    } while (parser_accept(parser, ","));
    if (bracketed) {
        parser_expect(parser, ")");
    }
}

/* Hive's `old new type [COMMENT ...]`, or `name TYPE type`, or `name COMMENT ...`. */
static void parse_change_column(Parser *parser, Statement *statement) {
    statement->kind = STATEMENT_CHANGE_COLUMN;
    parser_accept(parser, "COLUMN");
    statement->other_name = parse_name(parser);
    Field column = {.name = statement->other_name.items[0]};
    if (parser_peek(parser, 1).kind == TOKEN_STRING && parser_accept(parser, "COMMENT")) {
        column.comment = parse_string(parser);
    } else if (parser_accept(parser, "SET DEFAULT")) {
        column.default_text = parse_expression_text(parser);
    } else if (parser_accept(parser, "DROP DEFAULT")) {
        column.default_text = STR("");
    } else if (parser_sees(parser, "SET") || parser_sees(parser, "DROP")) {
        refuse_change(parser, "changing a column's nullability");
    } else {
        bool keeps_name = parser_sees(parser, "TYPE") && !str_is_fold(column.name, "type");
        Str name = column.name;
        column = parse_table_column(parser);
        column.name = keeps_name ? name : column.name;
    }
    if (parser_sees(parser, "FIRST") || parser_sees(parser, "AFTER")) {
        refuse_change(parser, "moving a column");
    }
    list_push(parser->arena, &statement->definition.columns, column);
}

static PartitionSpec expect_partition_spec(Parser *parser) {
    if (!parser_sees(parser, "PARTITION (")) {
        parser_syntax_error(parser, "PARTITION (...)");
    }
    return parse_partition_spec(parser);
}

static void parse_add_partitions(Parser *parser, Statement *statement) {
    statement->kind = STATEMENT_ADD_PARTITIONS;
    statement->if_not_exists = parser_accept(parser, "IF NOT EXISTS");
    do {
        PartitionSpec spec = expect_partition_spec(parser);
        if (parser_accept(parser, "LOCATION")) {
            spec.location = parse_string(parser);
        }
        list_push(parser->arena, &statement->partitions, spec);
    } while (parser_sees(parser, "PARTITION"));
}

static void parse_drop_partitions(Parser *parser, Statement *statement) {
    statement->kind = STATEMENT_DROP_PARTITIONS;
    statement->if_exists = parser_accept(parser, "IF EXISTS");
    do {
        list_push(parser->arena, &statement->partitions, expect_partition_spec(parser));
    } while (parser_accept(parser, ","));
    statement->purge = parser_accept(parser, "PURGE");
}

static void refuse_other_changes(Parser *parser) {
    static const char *const refused[] = {"DROP COLUMN", "DROP COLUMNS", "RENAME COLUMN", "REPLACE COLUMNS",
                                          "ADD CONSTRAINT"};
    static const char *const changes[] = {"SET FILEFORMAT", "CLUSTER BY", "CONCATENATE", "TOUCH", "EXCHANGE PARTITION"};
    for (size_t row = 0; row < COUNT_OF(refused); row++) {
        if (parser_sees(parser, refused[row])) {
            refuse_change(parser, refused[row]);
        }
    }
    for (size_t row = 0; row < COUNT_OF(changes); row++) {
        if (parser_sees(parser, changes[row])) {
            parser_unsupported(parser, arena_format(parser->arena, "ALTER TABLE ... %s", changes[row]).data);
        }
    }
}

static void parse_set_serde(Parser *parser, Statement *statement) {
    statement->kind = STATEMENT_SET_PROPERTIES;
    statement->definition.provider = parse_string(parser);
    if (parser_accept(parser, "WITH SERDEPROPERTIES")) {
        statement->definition.options = parse_properties(parser);
    }
}

void parse_alter_table(Parser *parser, Statement *statement) {
    parse_subject(parser, statement);
    statement->partition = parse_partition_spec(parser);
    refuse_other_changes(parser);
    if (parser_accept(parser, "SET LOCATION")) {
        statement->kind = STATEMENT_SET_LOCATION;
        statement->definition.location = parse_string(parser);
    } else if (parser_accept(parser, "SET SERDEPROPERTIES")) {
        statement->kind = STATEMENT_SET_PROPERTIES;
        statement->definition.options = parse_properties(parser);
    } else if (parser_accept(parser, "SET SERDE")) {
        parse_set_serde(parser, statement);
    } else if (statement->partition.values.count) {
        statement->kind = STATEMENT_RENAME_PARTITION;
        parser_expect(parser, "RENAME TO");
        list_push(parser->arena, &statement->partitions, expect_partition_spec(parser));
    } else if (parser_accept(parser, "ADD COLUMNS") || parser_accept(parser, "ADD COLUMN")) {
        parse_add_columns(parser, statement);
    } else if (parser_accept(parser, "CHANGE") || parser_accept(parser, "ALTER")) {
        parse_change_column(parser, statement);
    } else if (parser_accept(parser, "ADD")) {
        parse_add_partitions(parser, statement);
    } else if (parser_accept(parser, "DROP")) {
        parse_drop_partitions(parser, statement);
    } else if (parser_accept(parser, "RECOVER PARTITIONS")) {
        statement->kind = STATEMENT_REPAIR;
        statement->repair = REPAIR_ADD;
    } else if (!parse_name_or_properties(parser, statement)) {
        parser_syntax_error(parser, "ADD, CHANGE, DROP, RENAME or SET");
    }
}

void parse_comment(Parser *parser, Statement *statement) {
    bool of_database = parser_accept_database(parser);
    if (of_database) {
        statement->kind = STATEMENT_ALTER_DATABASE;
    } else {
        parser_expect(parser, "TABLE");
    }
    parse_subject(parser, statement);
    parser_expect(parser, "IS");
    statement->definition.comment = parser_accept(parser, "NULL") ? STR("") : parse_string(parser);
}

void parse_repair(Parser *parser, Statement *statement) {
    parse_subject(parser, statement);
    if (parser_accept(parser, "DROP PARTITIONS")) {
        statement->repair = REPAIR_DROP;
    } else if (parser_accept(parser, "SYNC PARTITIONS")) {
        statement->repair = REPAIR_SYNC;
    } else {
        parser_accept(parser, "ADD PARTITIONS");
        statement->repair = REPAIR_ADD;
    }
}

void parse_truncate(Parser *parser, Statement *statement) {
    parse_subject(parser, statement);
    statement->partition = parse_partition_spec(parser);
}

void parse_analyze(Parser *parser, Statement *statement) {
    parse_truncate(parser, statement);
    parser_expect(parser, "COMPUTE STATISTICS");
    if (parser_accept(parser, "FOR COLUMNS")) {
        do {
            list_push(parser->arena, &statement->keys, parse_identifier(parser));
        } while (parser_accept(parser, ","));
    } else if (parser_accept(parser, "FOR ALL COLUMNS")) {
        statement->extended = true;
    } else {
        statement->lazy = parser_accept(parser, "NOSCAN");
    }
}

void parse_analyze_tables(Parser *parser, Statement *statement) {
    if (parser_accept(parser, "FROM") || parser_accept(parser, "IN")) {
        parse_subject(parser, statement);
    }
    parser_expect(parser, "COMPUTE STATISTICS");
    statement->lazy = parser_accept(parser, "NOSCAN");
}
