/* rules.h: the grammar of each statement, and the clauses that they share. Private to statement*.c. */
#pragma once

#include "sql/parser.h"
#include "sql/statement.h"

/* Runs after the statement's opening words, with `kind` set from them. It may choose another kind. */
typedef void StatementRule(Parser *parser, Statement *statement);

StatementRule parse_create_database, parse_alter_database, parse_drop, parse_create_table, parse_create_view;
StatementRule parse_alter_table, parse_alter_view, parse_comment, parse_repair, parse_truncate, parse_analyze,
    parse_analyze_tables;
StatementRule parse_query_or_insert, parse_update, parse_delete, parse_merge, parse_load;
StatementRule parse_create_materialized_view, parse_alter_materialized_view;

StatementRule parse_declare, parse_set_variables, parse_execute, parse_create_function, parse_drop_temporary;
StatementRule parse_begin, parse_transaction_end;

StatementRule parse_describe_history, parse_restore, parse_vacuum;
/* After DESCRIBE. */
bool parser_sees_history(const Parser *parser);

/* The name that the statement is about, with its origin. */
StatementRule parse_subject;
/* A query, with its text. */
StatementRule parse_defining_query;

/* Takes DATABASE, SCHEMA or NAMESPACE. */
bool parser_accept_database(Parser *parser);
/* a.b.c or 'a.b.c' */
Str parse_property_key(Parser *parser);
/* (key [=] value, ...) */
Options parse_properties(Parser *parser);
/* The same after TBLPROPERTIES, where some keys are reserved. */
Options parse_table_properties(Parser *parser);
/* Takes PARTITION (...) if it comes next. */
PartitionSpec parse_partition_spec(Parser *parser);
Field parse_table_column(Parser *parser);
/* Takes WITH SCHEMA ... if it comes next. */
bool parse_schema_mode(Parser *parser, Definition *definition);
/* Takes ROW FORMAT ... or STORED AS ... if one comes next. */
bool parse_hive_storage(Parser *parser, Definition *definition);
