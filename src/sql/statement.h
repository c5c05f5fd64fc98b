/* statement.h: a whole statement, parsed but not resolved.
 *
 * As with plans, one struct serves every kind and unused fields are zero. A statement lives in the arena, and borrows
 * nothing from its text. Valid Spark statements that have no kind here fail by name. */
#pragma once

#include "catalog/catalog.h"
#include "sql/parser.h"

typedef enum StatementKind {
    STATEMENT_QUERY,   /* `query` */
    STATEMENT_EXPLAIN, /* `explained`, `extended`, `analyzes` */
    STATEMENT_INSERT,  /* `inserts` */
    STATEMENT_LOAD,    /* `path` into `name` and `partition`; `local`, `replace` */

    STATEMENT_CHANGE_ROWS, /* UPDATE, DELETE or MERGE: `name`, `rows` */

    STATEMENT_CREATE_DATABASE, /* `name`, `definition`, `if_not_exists` */
    STATEMENT_ALTER_DATABASE,  /* `name`; the location or the properties of `definition` */
    STATEMENT_DROP_DATABASE,   /* `name`, `if_exists`, `cascade` */
    STATEMENT_USE,             /* `name` */

    STATEMENT_CREATE_TABLE, /* `name`, `definition`, `if_not_exists`; `query` or the table `other_name` to be like */
    STATEMENT_DROP_TABLE,   /* `name`, `if_exists` */
    STATEMENT_CREATE_VIEW,  /* `name`, `scope`, `definition`, `replace`, `if_not_exists`; `query` unless USING */
    STATEMENT_ALTER_VIEW,   /* `name`; `query`, or the schema mode of `definition` */
    STATEMENT_DROP_VIEW,    /* `name`, `if_exists` */

    STATEMENT_CREATE_MATERIALIZED_VIEW,  /* `name`, `definition`, `query`, `replace`, `if_not_exists` */
    STATEMENT_REFRESH_MATERIALIZED_VIEW, /* `name`; FULL if `extended` */
    STATEMENT_DROP_MATERIALIZED_VIEW,    /* `name`, `if_exists` */

    /* ALTER TABLE `name`, or ALTER VIEW if `of_view`. The new values are in `definition`. */
    STATEMENT_RENAME,           /* to `other_name` */
    STATEMENT_SET_PROPERTIES,   /* of the table, or of its SerDe, whose new class is the `provider` */
    STATEMENT_UNSET_PROPERTIES, /* `keys` */
    STATEMENT_SET_LOCATION,     /* of the table or its `partition` */
    STATEMENT_ADD_COLUMNS,
    STATEMENT_CHANGE_COLUMN, /* `other_name` becomes the one column; its type is NULL if none was given */

    STATEMENT_ADD_PARTITIONS,   /* `name`, `partitions`, `if_not_exists` */
    STATEMENT_DROP_PARTITIONS,  /* `name`, `partitions`, `if_exists` */
    STATEMENT_RENAME_PARTITION, /* `name`; `partition` becomes the one of `partitions` */
    STATEMENT_REPAIR,           /* `name`, `repair` */
    STATEMENT_TRUNCATE,         /* `name`, `partition` */
    STATEMENT_ANALYZE,          /* `name`, `partition`; the columns `keys`, or all if `extended`; NOSCAN if `lazy` */
    STATEMENT_ANALYZE_TABLES,   /* the database `name`, if any; `lazy` */

    /* Of the table or format.`path` `name`, or else of `path`. */
    STATEMENT_DESCRIBE_HISTORY, /* `limit` */
    STATEMENT_RESTORE,          /* `as_of`, `is_as_of_timestamp` */
    STATEMENT_VACUUM,           /* RETAIN `interval` HOURS; DRY RUN if `lazy` */

    STATEMENT_REGISTER, /* the folders of the warehouse at `path`, if given. It has no SQL */

    STATEMENT_SHOW_DATABASES,        /* `pattern` */
    STATEMENT_SHOW_CURRENT_DATABASE, /* nothing */
    STATEMENT_SHOW_CATALOGS,         /* `pattern` */
    STATEMENT_SHOW_TABLES,           /* the database `name`, if any; `pattern`; `extended`, with a `partition` */
    STATEMENT_SHOW_VIEWS,
    STATEMENT_SHOW_MATERIALIZED_VIEWS,
    STATEMENT_SHOW_FUNCTIONS,    /* `pattern`; only the user's own if `local` */
    STATEMENT_SHOW_PARTITIONS,   /* `name`, `partition` */
    STATEMENT_SHOW_COLUMNS,      /* `name` */
    STATEMENT_SHOW_PROPERTIES,   /* `name`, `key` */
    STATEMENT_SHOW_CREATE,       /* `name`; AS SERDE if `extended` */
    STATEMENT_DESCRIBE_DATABASE, /* `name`, `extended` */
    STATEMENT_DESCRIBE_TABLE,    /* `name`, `extended`; `partition`, or the column `other_name` */
    STATEMENT_DESCRIBE_QUERY,    /* `query` */
    STATEMENT_DESCRIBE_FUNCTION, /* `key` */

    STATEMENT_SET,           /* `key` and `value`; either or both may be absent. SET -v is `extended` */
    STATEMENT_SET_TIME_ZONE, /* `value`, or the `interval` from UTC; with neither, the system's */
    STATEMENT_RESET,         /* `key`; all if it is absent */
    STATEMENT_ADD_JAR,       /* `path` */
    STATEMENT_ADD_FILE,      /* `path` */

    STATEMENT_CACHE,   /* `name`, `lazy`, the options of `definition`; `query` if it makes a view */
    STATEMENT_UNCACHE, /* `name`, `if_exists` */
    STATEMENT_CLEAR_CACHE,
    STATEMENT_SHOW_CACHES,
    STATEMENT_SHOW_CACHE_EVENTS,
    STATEMENT_REFRESH_TABLE, /* `name` */
    STATEMENT_REFRESH_PATH,  /* `path` */

    STATEMENT_BEGIN,
    STATEMENT_COMMIT,
    STATEMENT_ROLLBACK,

    STATEMENT_DECLARE, /* `targets`, each like the one column of `definition`, whose type may be NULL; `replace` */
    STATEMENT_SET_VARIABLES,   /* `targets` to the row of `query` */
    STATEMENT_DROP_VARIABLE,   /* `name`, `if_exists` */
    STATEMENT_EXECUTE,         /* `query` selects the text and its arguments; INTO `targets` */
    STATEMENT_CREATE_FUNCTION, /* `name`, `scope`, `replace`, `if_not_exists`; its definition is `query_text` */
    STATEMENT_DROP_FUNCTION,   /* `name`, `scope`, `if_exists` */
    STATEMENT_KIND_COUNT
} StatementKind;

typedef enum ViewScope { VIEW_PERSISTENT, VIEW_TEMPORARY, VIEW_GLOBAL_TEMPORARY } ViewScope;
typedef enum RepairMode { REPAIR_ADD = 1, REPAIR_DROP = 2, REPAIR_SYNC = REPAIR_ADD | REPAIR_DROP } RepairMode;

typedef struct PartitionValue {
    Str column;
    const Expr *value; /* a constant, unresolved; NULL where only the column is named */
} PartitionValue;

/* PARTITION (dt = '2026-01-01', city) [LOCATION 'path'] */
typedef struct PartitionSpec {
    LIST_OF(PartitionValue) values;
    Str location;
} PartitionSpec;

/* The clauses that describe a database, a table, a view or a folder to be written. Any may be absent. */
typedef struct Definition {
    FieldList columns;           /* a view's have no types */
    FieldList partition_columns; /* one that has no type names a column of the table */
    bool external;
    Str schema_mode; /* of a view: the words after WITH SCHEMA */
    Str provider;    /* the format that USING names, or the one that stands for ROW FORMAT and STORED AS */
    bool hive_serde;
    Options options; /* OPTIONS, SERDEPROPERTIES, and the delimiters under Hive's names for them */
    BucketSpec buckets;
    StrList cluster_columns;
    Str location;
    bool is_local; /* LOCAL DIRECTORY: `location` is on the local disk, whatever the default file system */
    Str comment;
    Options properties;
} Definition;

typedef struct Insert {
    StrList table;        /* none for INSERT OVERWRITE DIRECTORY */
    Definition directory; /* its location and format */
    bool overwrite;
    PartitionSpec partition;
    bool if_not_exists;
    StrList columns;
    bool by_name;
    const Plan *query;
    Origin origin; /* of the target */
} Insert;

/* The rows that an action applies to. With no source, every row is only in the target. */
typedef enum MergeRows { ROWS_MATCHED, ROWS_ONLY_IN_SOURCE, ROWS_ONLY_IN_TARGET } MergeRows;
typedef enum RowVerb { ROW_UPDATE, ROW_DELETE, ROW_INSERT } RowVerb;

typedef struct Assignment {
    StrList column;
    Origin origin; /* of `column` */
    const Expr *value;
} Assignment;

typedef struct RowAction {
    MergeRows rows;
    RowVerb verb;
    const Expr *condition; /* may be NULL */
    LIST_OF(Assignment) assignments;
    bool takes_all; /* `*`: each column takes the source's of the same name */
} RowAction;

typedef struct RowChange {
    Str alias; /* of the target; may be absent */
    LIST_OF(RowAction) actions;
    /* Only in a MERGE. */
    const Plan *source;
    Str source_alias;
    const Expr *match;
} RowChange;

typedef struct Statement Statement;
struct Statement {
    StatementKind kind;
    StrList name;
    Origin origin; /* of `name` */
    StrList other_name;
    Definition definition;
    const Plan *query;
    Str query_text;
    LIST_OF(Insert) inserts;
    RowChange rows;
    const Statement *explained;
    ExprList targets; /* names */
    PartitionSpec partition;
    LIST_OF(PartitionSpec) partitions;
    Str key;
    Str value;
    StrList keys;
    const Expr *interval;
    const Expr *as_of;
    int64_t limit;
    Str path;
    Str pattern;
    ViewScope scope;
    RepairMode repair;
    bool if_exists;
    bool if_not_exists;
    bool replace;
    bool cascade;
    bool purge; /* of a DROP: the files do not go to the trash, and no old version is kept */
    bool extended;
    bool analyzes;
    bool lazy;
    bool local;
    bool is_as_of_timestamp;
    bool of_view;
    bool of_materialized_view; /* ALTER or SHOW CREATE MATERIALIZED VIEW, as against TABLE */
    bool of_catalog;           /* SET CATALOG, as against USE */
};

MUST_USE const Statement *statement_parse(Arena *arena, Str text, Semantics semantics, const ParseContext *context,
                                          Error *err);
