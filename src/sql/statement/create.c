/* create.c: CREATE and DROP of databases, tables and views. */
#include "sql/statement/rules.h"

/* Takes the words that open a clause which may be given only once. `bit` stands for it in `seen`. */
static bool accept_once(Parser *parser, const char *words, unsigned *seen, unsigned bit) {
    size_t first = parser->at;
    if (!parser_accept(parser, words)) {
        return false;
    }
    if (*seen & 1U << bit) {
        parser_fail(parser, first, ERR_DUPLICATE_CLAUSES, param_text("clauseName", words));
    }
    *seen |= 1U << bit;
    return true;
}

enum {
    CLAUSE_COMMENT,
    CLAUSE_LOCATION,
    CLAUSE_PROPERTIES,
    CLAUSE_OPTIONS,
    CLAUSE_PARTITIONS,
    CLAUSE_BUCKETS,
    CLAUSE_CLUSTERS
};

static bool parse_comment_or_location(Parser *parser, Definition *definition, unsigned *seen) {
    if (accept_once(parser, "COMMENT", seen, CLAUSE_COMMENT)) {
        definition->comment = parse_string(parser);
    } else if (accept_once(parser, "LOCATION", seen, CLAUSE_LOCATION)) {
        definition->location = parse_string(parser);
    } else {
        return false;
    }
    return true;
}

void parse_create_database(Parser *parser, Statement *statement) {
    statement->if_not_exists = parser_accept(parser, "IF NOT EXISTS");
    parse_subject(parser, statement);
    for (unsigned seen = 0;;) {
        if (accept_once(parser, "WITH DBPROPERTIES", &seen, CLAUSE_PROPERTIES) ||
            accept_once(parser, "WITH PROPERTIES", &seen, CLAUSE_PROPERTIES)) {
            statement->definition.properties = parse_properties(parser);
        } else if (!parse_comment_or_location(parser, &statement->definition, &seen)) {
            return;
        }
    }
}

void parse_drop(Parser *parser, Statement *statement) {
    statement->if_exists = parser_accept(parser, "IF EXISTS");
    parse_subject(parser, statement);
    if (statement->kind == STATEMENT_DROP_DATABASE && !parser_accept(parser, "RESTRICT")) {
        statement->cascade = parser_accept(parser, "CASCADE");
    } else if (statement->kind == STATEMENT_DROP_TABLE || statement->kind == STATEMENT_DROP_MATERIALIZED_VIEW) {
        statement->purge = parser_accept(parser, "PURGE");
    }
}

/* ---- Tables. ---- */

Field parse_table_column(Parser *parser) {
    Field column = parse_column_with_default(parser);
    if (parser_sees(parser, "GENERATED")) {
        parser_unsupported(parser, "generated columns");
    }
    return column;
}

static FieldList parse_table_columns(Parser *parser) {
    FieldList columns = {0};
    parser_expect(parser, "(");
    do {
        list_push(parser->arena, &columns, parse_table_column(parser));
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    return columns;
}

static void parse_partition_columns(Parser *parser, Definition *definition) {
    parser_expect(parser, "(");
    do {
        if (parser_sees_at(parser, 1, "(")) {
            parser_unsupported(parser, "partition transforms");
        }
        bool name_only = parser_sees_at(parser, 1, ",") || parser_sees_at(parser, 1, ")");
        Field column = name_only ? (Field){.name = parse_identifier(parser)} : parse_table_column(parser);
        list_push(parser->arena, &definition->partition_columns, column);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
}

static BucketSpec parse_buckets(Parser *parser) {
    enum { MAX_BUCKETS = 100000 };
    BucketSpec buckets = {.columns = parse_identifier_list(parser)};
    if (parser_accept(parser, "SORTED BY (")) {
        do {
            list_push(parser->arena, &buckets.sort_columns, parse_identifier(parser));
            parser_accept(parser, "ASC");
        } while (parser_accept(parser, ","));
        parser_expect(parser, ")");
    }
    parser_expect(parser, "INTO");
    size_t first = parser->at;
    int64_t count = parse_integer(parser);
    if (count < 1 || count > MAX_BUCKETS) {
        parser_fail(parser, first, ERR_INVALID_BUCKET_COUNT, param_int("bucketingMaxBuckets", MAX_BUCKETS),
                    param_int("numBuckets", count));
    }
    buckets.count = (uint32_t)count;
    parser_expect(parser, "BUCKETS");
    return buckets;
}

static bool parse_table_clause(Parser *parser, Definition *definition, unsigned *seen) {
    if (accept_once(parser, "OPTIONS", seen, CLAUSE_OPTIONS)) {
        list_append(parser->arena, &definition->options, parse_properties(parser));
    } else if (accept_once(parser, "PARTITIONED BY", seen, CLAUSE_PARTITIONS)) {
        parse_partition_columns(parser, definition);
    } else if (accept_once(parser, "CLUSTERED BY", seen, CLAUSE_BUCKETS)) {
        definition->buckets = parse_buckets(parser);
    } else if (accept_once(parser, "TBLPROPERTIES", seen, CLAUSE_PROPERTIES)) {
        list_append(parser->arena, &definition->properties, parse_table_properties(parser));
    } else if (accept_once(parser, "CLUSTER BY", seen, CLAUSE_CLUSTERS)) {
        definition->cluster_columns = parse_identifier_list(parser);
    } else if (parser_sees(parser, "SKEWED BY") || parser_sees(parser, "STORED BY") ||
               parser_sees(parser, "DEFAULT COLLATION")) {
        Str first = parser_peek(parser, 0).text, second = parser_peek(parser, 1).text;
        return parser_unsupported(
            parser, arena_format(parser->arena, "CREATE TABLE ... %.*s %.*s", STR_ARG(first), STR_ARG(second)).data);
    } else {
        return parse_comment_or_location(parser, definition, seen) || parse_hive_storage(parser, definition);
    }
    return true;
}

static void parse_table_clauses(Parser *parser, Definition *definition) {
    if (parser_accept(parser, "USING")) {
        definition->provider = parse_property_key(parser);
    }
    for (unsigned seen = 0; parse_table_clause(parser, definition, &seen);) {
    }
}

void parse_create_table(Parser *parser, Statement *statement) {
    Definition *definition = &statement->definition;
    definition->external = str_is_fold(parser->tokens[parser->at - 2].text, "EXTERNAL");
    statement->if_not_exists = parser_accept(parser, "IF NOT EXISTS");
    parse_subject(parser, statement);
    if (parser_accept(parser, "LIKE")) {
        statement->other_name = parse_name(parser);
    } else if (parser_sees(parser, "(") && !parser_sees_query(parser)) {
        definition->columns = parse_table_columns(parser);
    }
    parse_table_clauses(parser, definition);
    if (!statement->other_name.count && (parser_accept(parser, "AS") || parser_sees_query(parser))) {
        statement->query = parse_query(parser);
    }
}

/* ---- Views. ---- */

/* Whether the list in brackets that comes next gives types, as that of a view over files does. */
static bool sees_typed_columns(const Parser *parser) {
    return parser_sees(parser, "(") && !parser_sees_at(parser, 2, ",") && !parser_sees_at(parser, 2, ")") &&
           !parser_sees_at(parser, 2, "COMMENT");
}

static void parse_view_over_files(Parser *parser, Definition *definition) {
    if (parser_sees(parser, "(")) {
        definition->columns = parse_table_columns(parser);
    }
    parser_expect(parser, "USING");
    definition->provider = parse_property_key(parser);
    if (parser_accept(parser, "OPTIONS")) {
        definition->options = parse_properties(parser);
    }
}

bool parse_schema_mode(Parser *parser, Definition *definition) {
    static const char *const modes[] = {"BINDING", "COMPENSATION", "TYPE EVOLUTION", "EVOLUTION"};
    if (!parser_accept(parser, "WITH SCHEMA")) {
        return false;
    }
    for (size_t row = 0; row < COUNT_OF(modes); row++) {
        if (parser_accept(parser, modes[row])) {
            definition->schema_mode = str_from(modes[row]);
            return true;
        }
    }
    return parser_syntax_error(parser, "BINDING, COMPENSATION, TYPE EVOLUTION or EVOLUTION");
}

/* Takes (name [COMMENT '...'], ...) if it comes next. */
static FieldList parse_view_columns(Parser *parser) {
    FieldList columns = {0};
    if (parser_accept(parser, "(")) {
        do {
            Field column = {.name = parse_identifier(parser)};
            if (parser_accept(parser, "COMMENT")) {
                column.comment = parse_string(parser);
            }
            list_push(parser->arena, &columns, column);
        } while (parser_accept(parser, ","));
        parser_expect(parser, ")");
    }
    return columns;
}

static void parse_view_over_query(Parser *parser, Statement *statement) {
    Definition *definition = &statement->definition;
    definition->columns = parse_view_columns(parser);
    for (unsigned seen = 0;;) {
        if (accept_once(parser, "COMMENT", &seen, CLAUSE_COMMENT)) {
            definition->comment = parse_string(parser);
        } else if (accept_once(parser, "TBLPROPERTIES", &seen, CLAUSE_PROPERTIES)) {
            definition->properties = parse_table_properties(parser);
        } else if (!parse_schema_mode(parser, definition)) {
            break;
        }
    }
    if (definition->schema_mode.data && statement->scope != VIEW_PERSISTENT) {
        parser_fail(parser, 0, ERR_TEMP_VIEW_WITH_SCHEMA_MODE);
    }
    parser_expect(parser, "AS");
    parse_defining_query(parser, statement);
}

void parse_create_view(Parser *parser, Statement *statement) {
    statement->replace = parser_accept(parser, "OR REPLACE");
    if (parser_accept(parser, "GLOBAL TEMPORARY") || parser_accept(parser, "GLOBAL TEMP")) {
        statement->scope = VIEW_GLOBAL_TEMPORARY;
    } else if (parser_accept(parser, "TEMPORARY") || parser_accept(parser, "TEMP")) {
        statement->scope = VIEW_TEMPORARY;
    }
    parser_expect(parser, "VIEW");
    size_t first = parser->at;
    statement->if_not_exists = parser_accept(parser, "IF NOT EXISTS");
    if (statement->if_not_exists && (statement->replace || statement->scope != VIEW_PERSISTENT)) {
        parser_fail(parser, first, statement->replace ? ERR_VIEW_REPLACED_IF_NOT_EXISTS : ERR_TEMP_VIEW_IF_NOT_EXISTS);
    }
    parse_subject(parser, statement);
    if (statement->scope != VIEW_PERSISTENT && (sees_typed_columns(parser) || parser_sees(parser, "USING"))) {
        parse_view_over_files(parser, &statement->definition);
    } else {
        parse_view_over_query(parser, statement);
    }
}

void parse_create_materialized_view(Parser *parser, Statement *statement) {
    Definition *definition = &statement->definition;
    size_t first = parser->at;
    statement->replace = str_is_fold(parser->tokens[first - 3].text, "REPLACE");
    statement->if_not_exists = parser_accept(parser, "IF NOT EXISTS");
    if (statement->if_not_exists && statement->replace) {
        parser_fail(parser, first, ERR_VIEW_REPLACED_IF_NOT_EXISTS);
    }
    parse_subject(parser, statement);
    definition->columns = sees_typed_columns(parser) ? parse_table_columns(parser) : parse_view_columns(parser);
    parse_table_clauses(parser, definition);
    parser_expect(parser, "AS");
    parse_defining_query(parser, statement);
}
