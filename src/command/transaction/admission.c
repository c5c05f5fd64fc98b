/* admission.c: a list of what is allowed, so that a new kind of statement is refused until it is known to work. */
#include "command/transaction/admission.h"

#include "session/names.h"
#include "table/pending/pending.h"

/* These read, or change only the session. EXPLAIN ANALYZE and EXECUTE IMMEDIATE are judged by what they run. */
static const StatementKind harmless_kinds[] = {
    STATEMENT_QUERY,
    STATEMENT_EXPLAIN,
    STATEMENT_EXECUTE,
    STATEMENT_USE,
    STATEMENT_BEGIN,
    STATEMENT_COMMIT,
    STATEMENT_ROLLBACK,
    STATEMENT_SHOW_DATABASES,
    STATEMENT_SHOW_CURRENT_DATABASE,
    STATEMENT_SHOW_CATALOGS,
    STATEMENT_SHOW_TABLES,
    STATEMENT_SHOW_VIEWS,
    STATEMENT_SHOW_MATERIALIZED_VIEWS,
    STATEMENT_SHOW_FUNCTIONS,
    STATEMENT_SHOW_PARTITIONS,
    STATEMENT_SHOW_COLUMNS,
    STATEMENT_SHOW_PROPERTIES,
    STATEMENT_SHOW_CREATE,
    STATEMENT_SHOW_CACHES,
    STATEMENT_SHOW_CACHE_EVENTS,
    STATEMENT_DESCRIBE_DATABASE,
    STATEMENT_DESCRIBE_TABLE,
    STATEMENT_DESCRIBE_QUERY,
    STATEMENT_DESCRIBE_FUNCTION,
    STATEMENT_DESCRIBE_HISTORY,
    STATEMENT_SET,
    STATEMENT_SET_TIME_ZONE,
    STATEMENT_RESET,
    STATEMENT_ADD_JAR,
    STATEMENT_ADD_FILE,
    STATEMENT_CACHE,
    STATEMENT_UNCACHE,
    STATEMENT_CLEAR_CACHE,
    STATEMENT_REFRESH_TABLE,
    STATEMENT_REFRESH_PATH,
    STATEMENT_DECLARE,
    STATEMENT_SET_VARIABLES,
    STATEMENT_DROP_VARIABLE,
};

/* These change things only through table/transaction.h and table/ddl.h, which refuse what their target cannot do. */
static const StatementKind deferred_kinds[] = {
    STATEMENT_INSERT,
    STATEMENT_CHANGE_ROWS,
    STATEMENT_CREATE_TABLE,
    STATEMENT_DROP_TABLE,
    STATEMENT_CREATE_VIEW,
    STATEMENT_ALTER_VIEW,
    STATEMENT_DROP_VIEW,
    STATEMENT_RENAME,
    STATEMENT_SET_PROPERTIES,
    STATEMENT_UNSET_PROPERTIES,
    STATEMENT_SET_LOCATION,
    STATEMENT_ADD_COLUMNS,
    STATEMENT_CHANGE_COLUMN,
    STATEMENT_ADD_PARTITIONS,
    STATEMENT_DROP_PARTITIONS,
    STATEMENT_RENAME_PARTITION,
    STATEMENT_REPAIR,
    STATEMENT_TRUNCATE,
    STATEMENT_ANALYZE,
    STATEMENT_ANALYZE_TABLES,
    STATEMENT_CREATE_MATERIALIZED_VIEW,
    STATEMENT_REFRESH_MATERIALIZED_VIEW,
    STATEMENT_DROP_MATERIALIZED_VIEW,
};

static bool is_among(StatementKind kind, const StatementKind *kinds, size_t count) {
    bool found = false;
    for (size_t at = 0; at < count; at++) {
        found |= kinds[at] == kind;
    }
    return found;
}

static bool refuse(const char *operation, Error *err) {
    return error_set(err, ERR_NOT_IN_TRANSACTION, param_text("operation", operation));
}

bool admission_check(const Command *command, const Statement *statement, Error *err) {
    StatementKind kind = statement->kind;
    if (!command->session->transaction || is_among(kind, harmless_kinds, COUNT_OF(harmless_kinds)) ||
        is_among(kind, deferred_kinds, COUNT_OF(deferred_kinds))) {
        return true;
    }
    switch (kind) {
    case STATEMENT_CREATE_DATABASE: {
        Str catalog = statement->name.count > 1 ? statement->name.items[0] : command->session->current.catalog;
        return pending_admit(NULL, catalog_registry_find(command->session->catalogs, catalog), err);
    }
    case STATEMENT_CREATE_FUNCTION:
    case STATEMENT_DROP_FUNCTION: return statement->scope != VIEW_PERSISTENT || refuse("A stored function", err);
    /* The files that it takes away would stay in sight, and could be loaded twice. */
    case STATEMENT_LOAD: return statement->local || refuse("LOAD DATA without LOCAL", err);
    case STATEMENT_RESTORE: return refuse("RESTORE", err);
    case STATEMENT_VACUUM: return refuse("VACUUM", err);
    case STATEMENT_ALTER_DATABASE: return refuse("ALTER DATABASE", err);
    case STATEMENT_DROP_DATABASE: return refuse("DROP DATABASE", err);
    default: return refuse("This statement", err);
    }
}
