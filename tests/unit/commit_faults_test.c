/* Each kind of write is disturbed at its Nth allocation or file-system call, for every N if FIRESTEEL_EVERY_FAULT is
 * set (`make test-faults`) and else for a sample. Afterwards the table is wholly old if the statement failed, wholly
 * new if it succeeded, and one or the other if its process died. The next write removes what was left behind. */
#include "base/memory/heap.h"
#include "command/session_run.h"
#include "vector/value_text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

typedef enum Fault { FAULT_ALLOCATION, FAULT_ONE_CALL, FAULT_EVERY_LATER_CALL, FAULT_DEATH } Fault;

/* A sanitized build makes every allocation a block of its own, so it has many times as many to fail. */
enum { EXIT_DIED = 42, SAMPLING_STRIDE = HEAP_SANITIZED ? 211 : 7 };

/* ---- This program's own definitions stand before the C library's, for the engine and for SQLite. ---- */

static Fault fault;
static long calls_left; /* 0: none will fail */
static bool struck;

static bool call_fails(void) {
    if (!calls_left || (!struck && --calls_left)) {
        return false;
    }
    if (fault == FAULT_DEATH) {
        _exit(EXIT_DIED);
    }
    struck = true;
    calls_left = fault == FAULT_EVERY_LATER_CALL;
    errno = ENOSPC;
    return true;
}

#define FAULTY(result, name, parameters, ...)                                                                          \
    result name parameters {                                                                                           \
        static result(*real) parameters; /* NOLINT(bugprone-macro-parentheses) */                                      \
        if (!real) {                                                                                                   \
            *(void **)&real = dlsym(RTLD_NEXT, #name);                                                                 \
        }                                                                                                              \
        return call_fails() ? -1 : real(__VA_ARGS__);                                                                  \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
FAULTY(int, mkdir, (const char *path, mode_t mode), path, mode)
FAULTY(int, remove, (const char *path), path)
FAULTY(int, rename, (const char *from, const char *to), from, to)
FAULTY(int, renameat2, (int a, const char *from, int b, const char *to, unsigned flags), a, from, b, to, flags)
FAULTY(int, symlink, (const char *from, const char *to), from, to)
FAULTY(int, ftruncate64, (int file, off64_t size), file, size)
FAULTY(ssize_t, write, (int file, const void *data, size_t size), file, data, size)
FAULTY(ssize_t, pwrite64, (int file, const void *data, size_t size, off64_t at), file, data, size, at)

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return call_fails() ? -1 : openat(AT_FDCWD, path, flags, mode);
}

/* No power is lost here, so nothing need reach the disk. */
int fsync(UNUSED int file) { return call_fails() ? -1 : 0; }
int fdatasync(int file) { return fsync(file); }
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- Running statements. ---- */

typedef struct Output {
    char text[1024];
    Arena *arena;
} Output;

static void begin_rows(UNUSED void *context, UNUSED ResultShape shape) {}

static bool print_rows(void *context, const Batch *batch, UNUSED Error *err) {
    Output *output = context;
    Buffer out = {.arena = output->arena};
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t column = 0; column < batch->column_count; column++) {
            value_format(&out, batch->columns[column], row, TEXT_RESULT, zone_system());
            buffer_append_char(&out, column + 1 < batch->column_count ? ',' : ';');
        }
    }
    size_t used = strlen(output->text);
    snprintf(output->text + used, sizeof(output->text) - used, "%s", buffer_str(&out).data);
    return true;
}

/* Statements between semicolons, in an engine of their own. One that fails prints its condition. */
static bool run(const char *statements, long nth, Output *output) {
    Error err;
    Option master = {.key = STR("spark.master"), .value = STR("local")};
    Engine *engine = engine_start((Options){.items = &master, .count = 1}, (Warnings){0}, &err);
    Session *session = session_open(engine, &err);
    *output = (Output){.arena = arena_child(engine->arena)};
    struck = false;
    budget_fail_nth(engine->budget, fault == FAULT_ALLOCATION ? (uint64_t)nth : 0);
    calls_left = fault == FAULT_ALLOCATION ? 0 : nth;
    bool all = true;
    bool has_begun = true; /* without its BEGIN, each statement would commit by itself */
    for (const char *next = statements; *next && has_begun; next += *next == ';') {
        Str text = {.data = next, .size = strcspn(next, ";")};
        next += text.size;
        if (!session_run_sql(session, text, (ResultSink){.begin = begin_rows, .receive = print_rows, .context = output},
                             NULL, &err)) {
            size_t used = strlen(output->text);
            snprintf(output->text + used, sizeof(output->text) - used, "%s;", error_condition_name(&err));
            all = false;
            has_begun = !str_is(text, "BEGIN");
        }
    }
    calls_left = 0;
    if (fault == FAULT_ALLOCATION && nth) {
        /* If the refusal is still to come, one of these meets it. */
        struck = true;
        for (long count = 0; struck && count < nth; count++) {
            void *memory = memory_allocate(engine->budget, 1, &err);
            struck = memory;
            memory_free(engine->budget, memory, 1);
        }
    }
    session_close(session);
    engine_stop(engine);
    return all;
}

/* ---- The scenarios. ---- */

static const char setup[] = "CREATE TABLE t (v INT, p INT) USING parquet PARTITIONED BY (p);"
                            "INSERT INTO t VALUES (1, 1), (2, 2);"
                            "CREATE TABLE w USING csv PARTITIONED BY (p) AS VALUES (6, 1) x(v, p);"
                            "INSERT OVERWRITE DIRECTORY 'out' USING parquet VALUES (7)";

static const char observation[] =
    "SELECT * FROM t ORDER BY v; SHOW PARTITIONS t; SELECT * FROM u ORDER BY v;"
    "SELECT * FROM parquet.`out` ORDER BY 1; SELECT * FROM w ORDER BY v; SHOW PARTITIONS w;"
    "SELECT * FROM m ORDER BY v; SELECT * FROM t VERSION AS OF 1 ORDER BY v";

typedef struct Scenario {
    const char *before; /* after the setup; may be NULL */
    const char *write;
    bool is_long; /* it has many more steps, so its sample is thinner */
} Scenario;

static const Scenario scenarios[] = {
    {.write = "INSERT INTO t VALUES (3, 2), (4, 3)"},
    {.write = "INSERT OVERWRITE t SELECT v + 10, p + 1 FROM t"},
    {.write = "INSERT OVERWRITE t PARTITION (p = 2) VALUES (5)"},
    {.write = "INSERT OVERWRITE DIRECTORY 'out' USING parquet VALUES (8)"},
    {.write = "CREATE TABLE u USING parquet PARTITIONED BY (p) AS SELECT * FROM t"},
    {.write = "UPDATE t SET p = p + 1"},
    {.write = "DELETE FROM t WHERE v = 2"},
    {.write = "MERGE INTO w USING t ON w.p = t.p WHEN MATCHED THEN UPDATE SET v = t.v WHEN NOT MATCHED THEN INSERT *"},
    /* The catalog decides the first of these, and a commit record the second. */
    {.write = "FROM t INSERT OVERWRITE t SELECT v + 10, p + 1 INSERT INTO w SELECT v, p"},
    {.write = "FROM t INSERT INTO t SELECT v + 10, p INSERT OVERWRITE w PARTITION (p = 1) SELECT v "
              "INSERT OVERWRITE DIRECTORY 'out' USING parquet SELECT v AS col1"},
    {.write = "TRUNCATE TABLE t"},
    {.write = "ALTER TABLE t DROP PARTITION (p = 1), PARTITION (p = 2)"},
    {.write = "ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 9)"},
    {.write = "ALTER TABLE t RENAME TO u"},
    {.write = "DROP TABLE t"},
    /* The same two ways to decide, for transactions over three tables. */
    {.write = "BEGIN; INSERT INTO t VALUES (3, 2), (4, 3); DELETE FROM t WHERE v IN (1, 3); DROP TABLE w;"
              "CREATE TABLE w USING csv PARTITIONED BY (p) AS TABLE t; CREATE TABLE u USING parquet AS TABLE w; COMMIT",
     .is_long = true},
    {.before = "CREATE TABLE u USING parquet AS TABLE t",
     .write = "BEGIN; UPDATE t SET v = v + 10; INSERT INTO w SELECT sum(v), 1 FROM t; INSERT OVERWRITE u TABLE w;"
              "INSERT OVERWRITE DIRECTORY 'out' USING parquet SELECT v FROM u; COMMIT",
     .is_long = true},
    {.before = "CREATE MATERIALIZED VIEW m PARTITIONED BY (p) AS SELECT sum(v) AS v, p FROM t GROUP BY p;"
               "INSERT INTO t VALUES (3, 2), (4, 3)",
     .write = "REFRESH MATERIALIZED VIEW m"},
    {.before = "INSERT OVERWRITE t VALUES (3, 2), (4, 3); DELETE FROM t WHERE v = 3",
     .write = "RESTORE TABLE t TO VERSION AS OF 1"},
};

static void start_afresh(const Scenario *scenario, Output *seen) {
    Error err;
    assert_true(path_remove("spark-warehouse", &err) && path_remove("out", &err) &&
                path_remove(".out.firesteel", &err));
    assert_true(run(setup, 0, seen) && (!scenario->before || run(scenario->before, 0, seen)));
    run(observation, 0, seen);
}

typedef enum Result { RESULT_FAILED, RESULT_SUCCEEDED, RESULT_DIED } Result;

static Result disturb(const char *statement, long nth) {
    Output ignored;
    if (fault != FAULT_DEATH) {
        return run(statement, nth, &ignored) ? RESULT_SUCCEEDED : RESULT_FAILED;
    }
    pid_t child = fork();
    if (child == 0) {
        _exit(run(statement, nth, &ignored) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (!WIFEXITED(status) || WEXITSTATUS(status) == EXIT_FAILURE) {
        fail_msg("%s ended with the status %d, after a death at %ld", statement, status, nth - 1);
    }
    struck = WEXITSTATUS(status) == EXIT_DIED;
    return struck ? RESULT_DIED : RESULT_SUCCEEDED;
}

static size_t count_paths(const char *pattern) {
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void check_next_write_tidies(void) {
    Output ignored;
    assert_true(run("SET spark.firesteel.history.versions=0;"
                    "CREATE TABLE IF NOT EXISTS t (v INT, p INT) USING parquet PARTITIONED BY (p);"
                    "CREATE TABLE IF NOT EXISTS u LIKE t; INSERT INTO t VALUES (0, 0); INSERT INTO u VALUES (0, 0);"
                    "INSERT INTO w VALUES (0, 0);"
                    "INSERT OVERWRITE DIRECTORY 'out' USING parquet VALUES (0)",
                    0, &ignored));
    /* Each has its lock file, its list of versions and its current generation, which is empty. Its notes are left out.
     */
    assert_int_equal(count_paths("{spark-warehouse/.{t,u,w},.out}.firesteel/[!n]*"), 12);
    assert_int_equal(count_paths("{spark-warehouse/.{t,u,w},.out}.firesteel/[!n]*/*"), 0);
}

static void disturb_everywhere(const Scenario *scenario, long first) {
    const char *statement = scenario->write;
    Output old, new, seen;
    start_afresh(scenario, &old);
    assert_true(run(statement, 0, &seen));
    run(observation, 0, &new);
    assert_string_not_equal(old.text, new.text);
    start_afresh(scenario, &old);
    bool was_struck = true;
    long sampling_stride = scenario->is_long ? 4 * SAMPLING_STRIDE + 1 : SAMPLING_STRIDE;
    long stride = getenv("FIRESTEEL_EVERY_FAULT") ? 1 : sampling_stride, nth = 1 + first % stride;
    for (; was_struck; nth += stride) {
        Result result = disturb(statement, nth);
        was_struck = struck;
        run(observation, 0, &seen);
        bool is_old = !strcmp(seen.text, old.text), is_new = !strcmp(seen.text, new.text);
        bool may_be_old = result != RESULT_SUCCEEDED, may_be_new = result != RESULT_FAILED;
        if (!(is_old && may_be_old) && !(is_new && may_be_new)) {
            fail_msg("%s, disturbed at %ld with the result %d, left %s", statement, nth, result, seen.text);
        }
        if (is_new) {
            check_next_write_tidies();
            start_afresh(scenario, &old);
        }
    }
    assert_true(nth > stride);
}

static const char *only_writes = "";

static void every_write_survives(void **state) {
    fault = *(Fault *)*state;
    for (size_t at = 0; at < COUNT_OF(scenarios); at++) {
        if (str_starts_with(str_from(scenarios[at].write), str_from(only_writes))) {
            disturb_everywhere(&scenarios[at], (long)at + fault);
        }
    }
}

/* The arguments, if any, choose the faults by a pattern and the writes by their first words. */
int main(int count, char **arguments) {
    only_writes = count > 2 ? arguments[2] : only_writes;
    cmocka_set_test_filter(count > 1 ? arguments[1] : NULL);
    const struct CMUnitTest tests[] = {
        {.name = "a refused allocation",
         .test_func = every_write_survives,
         .initial_state = &(Fault){FAULT_ALLOCATION}},
        {.name = "one failed call", .test_func = every_write_survives, .initial_state = &(Fault){FAULT_ONE_CALL}},
        {.name = "a disk that stays full",
         .test_func = every_write_survives,
         .initial_state = &(Fault){FAULT_EVERY_LATER_CALL}},
        {.name = "the death of the process", .test_func = every_write_survives, .initial_state = &(Fault){FAULT_DEATH}},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
