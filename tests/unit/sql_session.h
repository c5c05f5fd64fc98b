/* sql_session.h: a cmocka fixture that runs SQL in a session with a warehouse of its own. Include it after cmocka.h. */
#pragma once

#include "command/session_run.h"
#include "vector/value_text.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct SqlSession {
    char folder[64];
    Engine *engine;
    Session *session;
    Buffer rows; /* of the last statement: cells end with `,` and rows with `;` */
} SqlSession;

/* With one more setting, unless `value` is NULL. */
static SqlSession *sql_session_start_with(const char *key, const char *value) {
    SqlSession *sql = calloc(1, sizeof(SqlSession));
    char warehouse[sizeof(sql->folder) + sizeof("/warehouse")];
    strcpy(sql->folder, "/tmp/firesteel-test-XXXXXX");
    assert_non_null(mkdtemp(sql->folder));
    snprintf(warehouse, sizeof(warehouse), "%s/warehouse", sql->folder);
    Option settings[] = {
        {.key = STR("spark.master"), .value = STR("local[2]")},
        {.key = STR("spark.sql.warehouse.dir"), .value = str_from(warehouse)},
        {.key = str_from(key), .value = str_from(value)},
    };
    Error err;
    sql->engine = engine_start((Options){.items = settings, .count = COUNT_OF(settings) - !value}, (Warnings){0}, &err);
    assert_non_null(sql->engine);
    sql->session = session_open(sql->engine, &err);
    assert_non_null(sql->session);
    sql->rows.arena = arena_create(sql->engine->budget, &err);
    return sql;
}

/* `executor` is the value of spark.firesteel.executor, or NULL. */
static inline SqlSession *sql_session_start(const char *executor) {
    return sql_session_start_with("spark.firesteel.executor", executor);
}

static int sql_session_stop(void **state) {
    SqlSession *sql = *state;
    Error err;
    arena_free(sql->rows.arena);
    session_close(sql->session);
    engine_stop(sql->engine);
    bool removed = path_remove(sql->folder, &err);
    free(sql);
    return !removed;
}

static void sql_ignore_shape(UNUSED void *context, UNUSED ResultShape shape) {}

static bool sql_print_rows(void *rows, const Batch *batch, UNUSED Error *err) {
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t column = 0; column < batch->column_count; column++) {
            if (vector_is_valid(batch->columns[column], row)) {
                value_format(rows, batch->columns[column], row, TEXT_CAST, zone_utc());
            }
            buffer_append_char(rows, column + 1 < batch->column_count ? ',' : ';');
        }
    }
    return true;
}

/* Its rows, or else the class of its error. */
static const char *sql_outcome(void **state, const char *statement) {
    SqlSession *sql = *state;
    Error err;
    sql->rows = (Buffer){.arena = sql->rows.arena};
    ResultSink sink = {.begin = sql_ignore_shape, .receive = sql_print_rows, .context = &sql->rows};
    if (!session_run_sql(sql->session, str_from(statement), sink, NULL, &err)) {
        return error_condition_name(&err);
    }
    return sql->rows.size ? buffer_str(&sql->rows).data : "";
}

/* These use the test's `state`. */
#define EXPECT(statement, outcome) assert_string_equal(sql_outcome(state, statement), outcome)
#define RUN(statement) EXPECT(statement, "")
#define EXPECT_PART(statement, part) assert_non_null(strstr(sql_outcome(state, statement), part))
