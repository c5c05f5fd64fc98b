/* statement.c: choosing a statement's rule by its opening words, and the rules of the short statements. */
#include "sql/grammar.h"
#include "sql/statement/rules.h"

#include <ctype.h>

static void parse_any_statement(Parser *parser, Statement *statement);

void parse_subject(Parser *parser, Statement *statement) {
    size_t first = parser->at;
    statement->name = parse_name(parser);
    statement->origin = parser_origin(parser, first);
}

void parse_defining_query(Parser *parser, Statement *statement) {
    size_t first = parser->at;
    statement->query = parse_query(parser);
    statement->query_text = arena_str(parser->arena, parser_text(parser, first));
}

bool parser_accept_database(Parser *parser) {
    return parser_accept(parser, "DATABASE") || parser_accept(parser, "SCHEMA") || parser_accept(parser, "NAMESPACE");
}

static bool sees_string(const Parser *parser) { return parser_sees_string(parser, 0); }

static bool is_last_token(const Parser *parser) {
    return parser_peek(parser, 1).kind == TOKEN_END || parser_sees_at(parser, 1, ";");
}

/* ---- EXPLAIN, USE, SHOW and DESCRIBE. ---- */

static void parse_explain(Parser *parser, Statement *statement) {
    statement->analyzes = !parser_sees(parser, "ANALYZE TABLE") && parser_accept(parser, "ANALYZE");
    statement->extended = parser_accept(parser, "EXTENDED");
    if (!statement->extended && !parser_accept(parser, "FORMATTED") && !parser_accept(parser, "COST") &&
        parser_sees(parser, "CODEGEN")) {
        parser_unsupported(parser, "EXPLAIN CODEGEN");
    }
    if (parser_sees(parser, "EXPLAIN")) {
        parser_unsupported(parser, "EXPLAIN of an EXPLAIN");
    }
    Statement *explained = ARENA_NEW(parser->arena, Statement);
    parse_any_statement(parser, explained);
    statement->explained = explained;
}

static void parse_use(Parser *parser, Statement *statement) {
    if (!is_last_token(parser)) {
        parser_accept_database(parser);
    }
    parse_subject(parser, statement);
}

static void parse_set_catalog(Parser *parser, Statement *statement) {
    size_t first = parser->at;
    Str name = sees_string(parser) ? parse_string(parser) : parse_identifier(parser);
    statement->origin = parser_origin(parser, first);
    list_push(parser->arena, &statement->name, name);
    statement->of_catalog = true;
}

static bool accept_in(Parser *parser) { return parser_accept(parser, "FROM") || parser_accept(parser, "IN"); }

/* [IN database] [[LIKE] 'pattern'] */
static void parse_show_list(Parser *parser, Statement *statement) {
    if (accept_in(parser)) {
        parse_subject(parser, statement);
    }
    if (parser_accept(parser, "LIKE") || sees_string(parser)) {
        statement->pattern = parse_string(parser);
    } else if (statement->kind == STATEMENT_SHOW_FUNCTIONS && parser_sees_identifier(parser)) {
        statement->pattern = parse_identifier(parser);
    }
}

static void parse_show_extended(Parser *parser, Statement *statement) {
    statement->extended = true;
    parse_show_list(parser, statement);
    statement->partition = parse_partition_spec(parser);
}

static void parse_show_user_functions(Parser *parser, Statement *statement) {
    statement->local = true;
    parse_show_list(parser, statement);
}

static void parse_show_partitions(Parser *parser, Statement *statement) {
    parse_subject(parser, statement);
    statement->partition = parse_partition_spec(parser);
}

static void parse_show_columns(Parser *parser, Statement *statement) {
    if (!accept_in(parser)) {
        parser_syntax_error(parser, "FROM or IN");
    }
    parse_subject(parser, statement);
    if (accept_in(parser)) {
        size_t first = parser->at;
        StrList qualified = parse_name(parser), name = statement->name;
        Str database = qualified.items[qualified.count - 1];
        if (name.count > 1 && !str_equal_fold(database, name.items[name.count - 2])) {
            parser_fail(parser, first, ERR_SHOW_COLUMNS_CONFLICT, param_id("namespaceA", database),
                        param_id("namespaceB", name.items[name.count - 2]));
        }
        list_push(parser->arena, &qualified, name.items[name.count - 1]);
        statement->name = qualified;
    }
}

static void parse_show_properties(Parser *parser, Statement *statement) {
    parse_subject(parser, statement);
    if (parser_accept(parser, "(")) {
        statement->key = parse_property_key(parser);
        parser_expect(parser, ")");
    }
}

static void parse_show_create(Parser *parser, Statement *statement) {
    parse_subject(parser, statement);
    statement->extended = parser_accept(parser, "AS SERDE");
}

static void parse_show_create_materialized(Parser *parser, Statement *statement) {
    statement->of_materialized_view = true;
    parse_show_create(parser, statement);
}

static bool accept_extended(Parser *parser) {
    return !is_last_token(parser) && (parser_accept(parser, "EXTENDED") || parser_accept(parser, "FORMATTED"));
}

static void parse_describe_table(Parser *parser, Statement *statement) {
    statement->extended = accept_extended(parser);
    parse_subject(parser, statement);
    statement->partition = parse_partition_spec(parser);
    if (parser_sees(parser, "AS JSON")) {
        parser_unsupported(parser, "DESCRIBE ... AS JSON");
    } else if (parser_sees_identifier(parser)) {
        statement->other_name = parse_name(parser);
    }
}

static void parse_describe(Parser *parser, Statement *statement) {
    if (is_last_token(parser) || parser_accept(parser, "TABLE")) {
        parse_describe_table(parser, statement);
    } else if (parser_sees_history(parser)) {
        parse_describe_history(parser, statement);
    } else if (parser_accept_database(parser)) {
        statement->kind = STATEMENT_DESCRIBE_DATABASE;
        statement->extended = accept_extended(parser);
        parse_subject(parser, statement);
    } else if (parser_accept(parser, "FUNCTION")) {
        statement->kind = STATEMENT_DESCRIBE_FUNCTION;
        statement->extended = accept_extended(parser);
        statement->key = parser_sees_identifier(parser) ? parser_function_name(parser, parse_name(parser))
                                                        : token_value(parser->arena, parser_next(parser));
    } else if (parser_accept(parser, "QUERY") || parser_sees_query(parser)) {
        statement->kind = STATEMENT_DESCRIBE_QUERY;
        statement->query = parse_query(parser);
    } else {
        parse_describe_table(parser, statement);
    }
}

/* ---- Settings and resources, whose operands are raw text. ---- */

/* All that is left of the text, which need not be tokens, without final semicolons. */
static Str take_raw_text(Parser *parser) {
    Token last = parser->tokens[parser->at - 1];
    Str rest =
        str_slice(parser->text, (size_t)(last.text.data + last.text.size - parser->text.data), parser->text.size);
    parser_take_rest(parser);
    for (rest = str_trim(rest); str_ends_with(rest, STR(";")); rest = str_trim(rest)) {
        rest.size--;
    }
    return rest;
}

static bool is_backquoted(Str text) { return text.size >= 2 && text.data[0] == '`' && text.data[text.size - 1] == '`'; }

static Str without_backquotes(Parser *parser, Str text) {
    return arena_str(parser->arena, is_backquoted(text) ? str_slice(text, 1, text.size - 1) : text);
}

static bool is_setting_key(Str key) {
    for (size_t at = 0; at < key.size && !is_backquoted(key); at++) {
        if (!isalnum((unsigned char)key.data[at]) && !memchr("_.:\\", key.data[at], 4)) {
            return false;
        }
    }
    return key.size > 0;
}

static void parse_set(Parser *parser, Statement *statement) {
    if ((parser_peek(parser, 1).kind == TOKEN_WORD || parser_peek(parser, 1).kind == TOKEN_QUOTED_NAME ||
         parser_sees_at(parser, 1, "(")) &&
        parser_accept_any(parser, "VARIABLE VAR")) {
        statement->kind = STATEMENT_SET_VARIABLES;
        parse_set_variables(parser, statement);
        return;
    }
    Str text = take_raw_text(parser);
    statement->extended = str_is(text, "-v");
    if (!text.size || statement->extended) {
        return;
    }
    size_t equals = str_find(text, STR("="));
    Str key = equals == SIZE_MAX ? text : str_trim(str_slice(text, 0, equals));
    if (!is_setting_key(key)) {
        parser_fail(parser, 0, ERR_INVALID_SET_SYNTAX);
    }
    statement->key = without_backquotes(parser, key);
    if (equals != SIZE_MAX) {
        statement->value = without_backquotes(parser, str_trim(str_slice(text, equals + 1, text.size)));
    }
}

static void parse_reset(Parser *parser, Statement *statement) {
    Str key = take_raw_text(parser);
    if (is_setting_key(key)) {
        statement->key = without_backquotes(parser, key);
    } else if (key.size) {
        parser_fail(parser, 0, ERR_INVALID_RESET_COMMAND_FORMAT);
    }
}

static void parse_set_time_zone(Parser *parser, Statement *statement) {
    if (parser_sees(parser, "INTERVAL")) {
        statement->interval = parse_expression(parser);
    } else if (!parser_accept(parser, "LOCAL")) {
        statement->value = parse_string(parser);
    }
}

static void parse_path(Parser *parser, Statement *statement) {
    statement->path = sees_string(parser) ? parse_string(parser) : arena_str(parser->arena, take_raw_text(parser));
    if (!statement->path.size) {
        parser_syntax_error(parser, "a path");
    }
}

/* ---- Caches. ---- */

static void parse_cache(Parser *parser, Statement *statement) {
    statement->lazy = parser_accept(parser, "LAZY");
    parser_expect(parser, "TABLE");
    parse_subject(parser, statement);
    if (parser_accept(parser, "OPTIONS")) {
        statement->definition.options = parse_properties(parser);
    }
    if (parser_accept(parser, "AS") || parser_sees_query(parser)) {
        parse_defining_query(parser, statement);
    }
}

static void parse_refresh_materialized(Parser *parser, Statement *statement) {
    parse_subject(parser, statement);
    statement->extended = parser_accept(parser, "FULL");
}

/* ---- The table of statements. ---- */

/* The first row whose words come next is taken. A row with no kind is valid in Spark, and fails by name here. */
static const struct {
    const char *words;
    StatementKind kind;
    StatementRule *rule;
} openings[] = {
    {.words = "EXPLAIN", .kind = STATEMENT_EXPLAIN, .rule = parse_explain},
    {.words = "LOAD DATA", .kind = STATEMENT_LOAD, .rule = parse_load},
    {.words = "USE", .kind = STATEMENT_USE, .rule = parse_use},

    {.words = "CREATE DATABASE", .kind = STATEMENT_CREATE_DATABASE, .rule = parse_create_database},
    {.words = "CREATE SCHEMA", .kind = STATEMENT_CREATE_DATABASE, .rule = parse_create_database},
    {.words = "CREATE NAMESPACE", .kind = STATEMENT_CREATE_DATABASE, .rule = parse_create_database},
    {.words = "CREATE FUNCTION", .kind = STATEMENT_CREATE_FUNCTION, .rule = parse_create_function},
    {.words = "CREATE TEMPORARY FUNCTION", .kind = STATEMENT_CREATE_FUNCTION, .rule = parse_create_function},
    {.words = "CREATE OR REPLACE FUNCTION", .kind = STATEMENT_CREATE_FUNCTION, .rule = parse_create_function},
    {.words = "CREATE OR REPLACE TEMPORARY FUNCTION", .kind = STATEMENT_CREATE_FUNCTION, .rule = parse_create_function},
    {.words = "CREATE TEMP FUNCTION", .kind = STATEMENT_CREATE_FUNCTION, .rule = parse_create_function},
    {.words = "CREATE OR REPLACE TEMP FUNCTION", .kind = STATEMENT_CREATE_FUNCTION, .rule = parse_create_function},
    {.words = "CREATE TEMPORARY MACRO"},
    {.words = "CREATE MATERIALIZED VIEW",
     .kind = STATEMENT_CREATE_MATERIALIZED_VIEW,
     .rule = parse_create_materialized_view},
    {.words = "CREATE OR REPLACE MATERIALIZED VIEW",
     .kind = STATEMENT_CREATE_MATERIALIZED_VIEW,
     .rule = parse_create_materialized_view},
    {.words = "CREATE STREAMING TABLE"},
    {.words = "CREATE INDEX"},
    {.words = "CREATE ROLE"},
    {.words = "CREATE OR REPLACE TABLE"},
    {.words = "REPLACE TABLE"},
    {.words = "CREATE TEMPORARY TABLE"},
    {.words = "CREATE TABLE", .kind = STATEMENT_CREATE_TABLE, .rule = parse_create_table},
    {.words = "CREATE EXTERNAL TABLE", .kind = STATEMENT_CREATE_TABLE, .rule = parse_create_table},
    {.words = "CREATE", .kind = STATEMENT_CREATE_VIEW, .rule = parse_create_view},

    {.words = "ALTER DATABASE", .kind = STATEMENT_ALTER_DATABASE, .rule = parse_alter_database},
    {.words = "ALTER SCHEMA", .kind = STATEMENT_ALTER_DATABASE, .rule = parse_alter_database},
    {.words = "ALTER NAMESPACE", .kind = STATEMENT_ALTER_DATABASE, .rule = parse_alter_database},
    {.words = "ALTER TABLE", .kind = STATEMENT_RENAME, .rule = parse_alter_table},
    {.words = "ALTER VIEW", .kind = STATEMENT_ALTER_VIEW, .rule = parse_alter_view},
    {.words = "ALTER MATERIALIZED VIEW", .kind = STATEMENT_RENAME, .rule = parse_alter_materialized_view},
    {.words = "MSCK REPAIR TABLE", .kind = STATEMENT_REPAIR, .rule = parse_repair},
    {.words = "REPAIR TABLE", .kind = STATEMENT_REPAIR, .rule = parse_repair},
    {.words = "TRUNCATE TABLE", .kind = STATEMENT_TRUNCATE, .rule = parse_truncate},
    {.words = "RESTORE", .kind = STATEMENT_RESTORE, .rule = parse_restore},
    {.words = "VACUUM", .kind = STATEMENT_VACUUM, .rule = parse_vacuum},
    {.words = "ANALYZE TABLE", .kind = STATEMENT_ANALYZE, .rule = parse_analyze},
    {.words = "ANALYZE TABLES", .kind = STATEMENT_ANALYZE_TABLES, .rule = parse_analyze_tables},

    {.words = "DROP DATABASE", .kind = STATEMENT_DROP_DATABASE, .rule = parse_drop},
    {.words = "DROP SCHEMA", .kind = STATEMENT_DROP_DATABASE, .rule = parse_drop},
    {.words = "DROP NAMESPACE", .kind = STATEMENT_DROP_DATABASE, .rule = parse_drop},
    {.words = "DROP TABLE", .kind = STATEMENT_DROP_TABLE, .rule = parse_drop},
    {.words = "DROP VIEW", .kind = STATEMENT_DROP_VIEW, .rule = parse_drop},
    {.words = "DROP MATERIALIZED VIEW", .kind = STATEMENT_DROP_MATERIALIZED_VIEW, .rule = parse_drop},
    {.words = "DROP FUNCTION", .kind = STATEMENT_DROP_FUNCTION, .rule = parse_drop},
    {.words = "DROP TEMPORARY FUNCTION", .kind = STATEMENT_DROP_FUNCTION, .rule = parse_drop_temporary},
    {.words = "DROP TEMPORARY VARIABLE", .kind = STATEMENT_DROP_VARIABLE, .rule = parse_drop},
    {.words = "DROP TEMPORARY VAR", .kind = STATEMENT_DROP_VARIABLE, .rule = parse_drop},
    {.words = "DROP TEMP FUNCTION", .kind = STATEMENT_DROP_FUNCTION, .rule = parse_drop_temporary},
    {.words = "DROP TEMP VARIABLE", .kind = STATEMENT_DROP_VARIABLE, .rule = parse_drop},
    {.words = "DROP TEMP VAR", .kind = STATEMENT_DROP_VARIABLE, .rule = parse_drop},
    {.words = "DROP INDEX"},

    {.words = "SHOW DATABASES", .kind = STATEMENT_SHOW_DATABASES, .rule = parse_show_list},
    {.words = "SHOW SCHEMAS", .kind = STATEMENT_SHOW_DATABASES, .rule = parse_show_list},
    {.words = "SHOW NAMESPACES", .kind = STATEMENT_SHOW_DATABASES, .rule = parse_show_list},
    {.words = "SHOW CURRENT DATABASE", .kind = STATEMENT_SHOW_CURRENT_DATABASE},
    {.words = "SHOW CURRENT SCHEMA", .kind = STATEMENT_SHOW_CURRENT_DATABASE},
    {.words = "SHOW CURRENT NAMESPACE", .kind = STATEMENT_SHOW_CURRENT_DATABASE},
    {.words = "SHOW TABLES", .kind = STATEMENT_SHOW_TABLES, .rule = parse_show_list},
    {.words = "SHOW VIEWS", .kind = STATEMENT_SHOW_VIEWS, .rule = parse_show_list},
    {.words = "SHOW MATERIALIZED VIEWS", .kind = STATEMENT_SHOW_MATERIALIZED_VIEWS, .rule = parse_show_list},
    {.words = "SHOW FUNCTIONS", .kind = STATEMENT_SHOW_FUNCTIONS, .rule = parse_show_list},
    {.words = "SHOW ALL FUNCTIONS", .kind = STATEMENT_SHOW_FUNCTIONS, .rule = parse_show_list},
    {.words = "SHOW SYSTEM FUNCTIONS", .kind = STATEMENT_SHOW_FUNCTIONS, .rule = parse_show_list},
    {.words = "SHOW USER FUNCTIONS", .kind = STATEMENT_SHOW_FUNCTIONS, .rule = parse_show_user_functions},
    {.words = "SHOW PARTITIONS", .kind = STATEMENT_SHOW_PARTITIONS, .rule = parse_show_partitions},
    {.words = "SHOW COLUMNS", .kind = STATEMENT_SHOW_COLUMNS, .rule = parse_show_columns},
    {.words = "SHOW TBLPROPERTIES", .kind = STATEMENT_SHOW_PROPERTIES, .rule = parse_show_properties},
    {.words = "SHOW CREATE TABLE", .kind = STATEMENT_SHOW_CREATE, .rule = parse_show_create},
    {.words = "SHOW CREATE MATERIALIZED VIEW", .kind = STATEMENT_SHOW_CREATE, .rule = parse_show_create_materialized},
    {.words = "SHOW TABLE EXTENDED", .kind = STATEMENT_SHOW_TABLES, .rule = parse_show_extended},
    {.words = "SHOW CATALOGS", .kind = STATEMENT_SHOW_CATALOGS, .rule = parse_show_list},
    {.words = "SHOW PROCEDURES"},
    {.words = "DESCRIBE", .kind = STATEMENT_DESCRIBE_TABLE, .rule = parse_describe},
    {.words = "DESC", .kind = STATEMENT_DESCRIBE_TABLE, .rule = parse_describe},

    {.words = "SET TIME ZONE", .kind = STATEMENT_SET_TIME_ZONE, .rule = parse_set_time_zone},

    {.words = "SET CATALOG", .kind = STATEMENT_USE, .rule = parse_set_catalog},
    {.words = "SET", .kind = STATEMENT_SET, .rule = parse_set},
    {.words = "RESET", .kind = STATEMENT_RESET, .rule = parse_reset},
    {.words = "ADD JAR", .kind = STATEMENT_ADD_JAR, .rule = parse_path},
    {.words = "ADD JARS", .kind = STATEMENT_ADD_JAR, .rule = parse_path},
    {.words = "ADD FILE", .kind = STATEMENT_ADD_FILE, .rule = parse_path},
    {.words = "ADD FILES", .kind = STATEMENT_ADD_FILE, .rule = parse_path},
    {.words = "ADD ARCHIVE"},
    {.words = "ADD ARCHIVES"},
    {.words = "LIST"},

    {.words = "CACHE", .kind = STATEMENT_CACHE, .rule = parse_cache},
    {.words = "UNCACHE TABLE", .kind = STATEMENT_UNCACHE, .rule = parse_drop},
    {.words = "CLEAR CACHE", .kind = STATEMENT_CLEAR_CACHE},
    {.words = "SHOW CACHES", .kind = STATEMENT_SHOW_CACHES},
    {.words = "SHOW CACHE EVENTS", .kind = STATEMENT_SHOW_CACHE_EVENTS},
    {.words = "REFRESH TABLE", .kind = STATEMENT_REFRESH_TABLE, .rule = parse_subject},
    {.words = "REFRESH MATERIALIZED VIEW",
     .kind = STATEMENT_REFRESH_MATERIALIZED_VIEW,
     .rule = parse_refresh_materialized},
    {.words = "REFRESH FUNCTION"},
    {.words = "REFRESH", .kind = STATEMENT_REFRESH_PATH, .rule = parse_path},

    {.words = "UPDATE", .kind = STATEMENT_CHANGE_ROWS, .rule = parse_update},
    {.words = "DELETE FROM", .kind = STATEMENT_CHANGE_ROWS, .rule = parse_delete},
    {.words = "MERGE INTO", .kind = STATEMENT_CHANGE_ROWS, .rule = parse_merge},
    {.words = "MERGE WITH SCHEMA EVOLUTION"},
    {.words = "COMMENT ON", .kind = STATEMENT_SET_PROPERTIES, .rule = parse_comment},
    {.words = "DECLARE", .kind = STATEMENT_DECLARE, .rule = parse_declare},
    {.words = "EXECUTE IMMEDIATE", .kind = STATEMENT_EXECUTE, .rule = parse_execute},
    {.words = "BEGIN", .kind = STATEMENT_BEGIN, .rule = parse_begin},
    {.words = "CALL"},
    {.words = "GRANT"},
    {.words = "REVOKE"},
    {.words = "EXPORT TABLE"},
    {.words = "IMPORT TABLE"},
    {.words = "LOCK TABLE"},
    {.words = "UNLOCK TABLE"},
    {.words = "START TRANSACTION", .kind = STATEMENT_BEGIN},
    {.words = "COMMIT", .kind = STATEMENT_COMMIT, .rule = parse_transaction_end},
    {.words = "ROLLBACK", .kind = STATEMENT_ROLLBACK, .rule = parse_transaction_end},
    {.words = "DFS"},
};

static void parse_any_statement(Parser *parser, Statement *statement) {
    for (size_t row = 0; row < COUNT_OF(openings); row++) {
        if (!parser_sees(parser, openings[row].words)) {
            continue;
        }
        if (openings[row].kind == STATEMENT_QUERY) {
            parser_unsupported(parser, openings[row].words);
            return;
        }
        parser_expect(parser, openings[row].words);
        statement->kind = openings[row].kind;
        if (openings[row].rule) {
            openings[row].rule(parser, statement);
        }
        return;
    }
    parse_query_or_insert(parser, statement);
}

const Statement *statement_parse(Arena *arena, Str text, Semantics semantics, const ParseContext *context, Error *err) {
    Parser parser = parser_start(arena, text, semantics, err);
    parser.context = *context;
    Statement *statement = ARENA_NEW(arena, Statement);
    parse_any_statement(&parser, statement);
    return parser_finish(&parser) ? statement : NULL;
}
