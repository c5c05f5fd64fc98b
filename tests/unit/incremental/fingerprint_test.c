/* What changes a plan's fingerprint, what does not, and what keeps a plan from having one. */
#include "incremental/fingerprint.h"
#include "session/relations.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#include "../sql_session.h"
#include "value/datetime/clock_readings.h"

typedef struct Probe {
    const char *query;
    const char *extra;
    Fingerprint fingerprint;
    char obstacle[128];
} Probe;

static bool examine(Command *command, void *context, Error *err) {
    Probe *probe = context;
    Parser parser = parser_start(command->arena, str_from(probe->query), command->semantics, err);
    const Plan *plan = parse_query(&parser);
    plan = parser_finish(&parser) ? command_resolve(command, plan, err) : NULL;
    if (!plan) {
        return false;
    }
    Str obstacle = fingerprint_obstacle(command->arena, plan);
    snprintf(probe->obstacle, sizeof(probe->obstacle), "%.*s", (int)obstacle.size, obstacle.data ? obstacle.data : "");
    return obstacle.data || fingerprint_plan(command->arena, plan, command->session->settings, str_from(probe->extra),
                                             &probe->fingerprint, err);
}

static Probe run_probe(void **state, const char *query, const char *extra) {
    Probe probe = {.query = query, .extra = extra};
    Error err;
    char message[ERROR_MESSAGE_SIZE];
    if (!session_run_work(((SqlSession *)*state)->session, examine, &probe, NULL, &err)) {
        fail_msg("%s: %s", query, error_message(&err, message));
    }
    return probe;
}

static Fingerprint fingerprint_of(void **state, const char *query) {
    Probe probe = run_probe(state, query, "");
    assert_string_equal(probe.obstacle, "");
    return probe.fingerprint;
}

static bool are_equal(Fingerprint a, Fingerprint b) { return !memcmp(&a, &b, sizeof(a)); }

static int start(void **state) {
    *state = sql_session_start(NULL);
    RUN("CREATE TABLE t (a INT, b INT, s STRING, day INT) USING parquet PARTITIONED BY (day)");
    RUN("CREATE TABLE u LIKE t");
    RUN("CREATE VIEW stored AS SELECT a, b FROM t");
    RUN("CREATE TEMPORARY VIEW passing AS SELECT a, b FROM t");
    return 0;
}

static const char *const different_queries[] = {
    "SELECT a AS x FROM t",
    "SELECT a AS y FROM t",
    "SELECT b AS x FROM t",
    "SELECT a AS x FROM u",
    "SELECT a AS x FROM t VERSION AS OF 0",
    "SELECT bigint(a) AS x FROM t",
    "SELECT try_cast(a AS BIGINT) AS x FROM t",
    "SELECT a + 1 AS x FROM t",
    "SELECT a + 2 AS x FROM t",
    "SELECT a - 1 AS x FROM t",
    "SELECT a + NULL AS x FROM t",
    "SELECT 0D AS x FROM t",
    "SELECT -0D AS x FROM t",
    "SELECT struct(a AS p) AS x FROM t",
    "SELECT struct(a AS q) AS x FROM t",
    "SELECT to_json(struct(a AS p)) AS x FROM t",
    "SELECT to_json(struct(a AS q)) AS x FROM t",
    "SELECT transform(array(a), (p, q) -> p) AS x FROM t",
    "SELECT transform(array(a), (p, q) -> q) AS x FROM t",
    "SELECT sum(a) AS x FROM t",
    "SELECT sum(DISTINCT a) AS x FROM t",
    "SELECT sum(a) FILTER (WHERE b > 0) AS x FROM t",
    "SELECT sum(a) OVER (ORDER BY b) AS x FROM t",
    "SELECT sum(a) OVER (ORDER BY b DESC) AS x FROM t",
    "SELECT sum(a) OVER (ORDER BY b ROWS UNBOUNDED PRECEDING) AS x FROM t",
    "SELECT l.a FROM t l JOIN t r ON l.a = r.b",
    "SELECT r.a FROM t l JOIN t r ON l.a = r.b",
    "SELECT l.a FROM t l JOIN t r ON l.b = r.a",
    "SELECT l.a FROM t l LEFT JOIN t r ON l.a = r.b",
    "SELECT a FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.a = t.a)",
    "SELECT a FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.a = t.b)",
    "SELECT (SELECT max(a) FROM u) AS x FROM stored, passing",
    "SELECT * FROM VALUES (1, array(NULL, 'a')), (NULL, NULL)",
    "SELECT * FROM VALUES (1, array('a', NULL)), (NULL, NULL)",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT * FROM r",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 4) SELECT * FROM r",
};

/* The second time, every column, view and recursion has another id. */
static void each_query_has_its_own_and_keeps_it(void **state) {
    Fingerprint found[COUNT_OF(different_queries)];
    for (size_t at = 0; at < COUNT_OF(found); at++) {
        found[at] = fingerprint_of(state, different_queries[at]);
        for (size_t earlier = 0; earlier < at; earlier++) {
            if (are_equal(found[at], found[earlier])) {
                fail_msg("%s is taken for %s", different_queries[at], different_queries[earlier]);
            }
        }
    }
    RUN("CREATE OR REPLACE TEMPORARY VIEW passing AS SELECT a, b FROM t");
    RUN("INSERT INTO t VALUES (1, 2, 'x', 3)");
    for (size_t at = 0; at < COUNT_OF(found); at++) {
        if (!are_equal(found[at], fingerprint_of(state, different_queries[at]))) {
            fail_msg("%s has changed", different_queries[at]);
        }
    }
}

static void spelling_and_inner_names_do_not_count(void **state) {
    assert_true(are_equal(fingerprint_of(state, "SELECT p + 1 AS x FROM (SELECT a AS p FROM t) one"),
                          fingerprint_of(state, "  select /* note */ q+1 x\nFROM (select A q from default.T) two")));
}

static void the_extra_bytes_count(void **state) {
    assert_false(are_equal(run_probe(state, "TABLE t", "a").fingerprint, run_probe(state, "TABLE t", "b").fingerprint));
}

static bool is_changed_by(void **state, const char *statement) {
    Fingerprint before = fingerprint_of(state, "TABLE t");
    assert_null(strchr(sql_outcome(state, statement), '_')); /* as the class of an error has */
    return !are_equal(before, fingerprint_of(state, "TABLE t"));
}

static void only_settings_with_a_bearing_count(void **state) {
    assert_false(is_changed_by(state, "SET hivevar:unused=1"));
    assert_false(is_changed_by(state, "SET run.id=17"));
    assert_false(is_changed_by(state, "SET fs.s3a.secret.key=other"));
    assert_false(is_changed_by(state, "SET spark.sql.adaptive.enabled=false"));
    assert_false(is_changed_by(state, "SET spark.firesteel.joinIndex=never"));
    assert_false(is_changed_by(state, "SET spark.sql.files.maxRecordsPerFile=0"));

    assert_true(is_changed_by(state, "SET spark.sql.files.maxRecordsPerFile=5"));
    assert_true(is_changed_by(state, "SET spark.sql.parquet.compression.codec=zstd"));
    assert_true(is_changed_by(state, "SET spark.sql.session.timeZone=Asia/Tokyo"));
    assert_true(is_changed_by(state, "SET spark.firesteel.strict=false"));
    assert_true(is_changed_by(state, "SET `fs.permissions.umask-mode`=077"));
    assert_true(is_changed_by(state, "SET fs.s3a.bucket.lake.encryption.algorithm=AES256"));
}

static void the_definition_of_a_source_counts(void **state) {
    assert_true(is_changed_by(state, "ALTER TABLE t ADD COLUMNS (c INT)"));
    assert_true(is_changed_by(state, "ALTER TABLE t SET LOCATION 'elsewhere'"));
}

/* Written out, the plan has 2^60 scans. */
static void a_shared_plan_is_taken_once(void **state) {
    Buffer query = {.arena = ((SqlSession *)*state)->rows.arena};
    buffer_append_text(&query, "WITH s0 AS (SELECT a FROM t)");
    for (int step = 1; step <= 60; step++) {
        buffer_format(&query, ", s%d AS (SELECT a FROM s%d UNION ALL SELECT a FROM s%d)", step, step - 1, step - 1);
    }
    buffer_append_text(&query, " TABLE s60");
    const char *text = buffer_str(&query).data;
    assert_true(are_equal(fingerprint_of(state, text), fingerprint_of(state, text)));
}

static void obstacles_are_named(void **state) {
    static const struct {
        const char *query;
        const char *obstacle;
    } cases[] = {
        {.query = "SELECT rand(1) FROM t", .obstacle = "the random function rand"},
        {.query = "SELECT a FROM t WHERE a IN (SELECT length(uuid()) FROM u)", .obstacle = "the random function uuid"},
        {.query = "SELECT a FROM t TABLESAMPLE (10 PERCENT) REPEATABLE (1)", .obstacle = "the random function rand"},
        {.query = "SELECT aes_encrypt(s, s) FROM t", .obstacle = "the random function aes_encrypt"},
        {.query = "SELECT aes_encrypt(s, s, 'ECB') FROM t", .obstacle = ""},
        {.query = "SELECT count(*) FILTER (WHERE s < current_date()) FROM t", .obstacle = "the current date or time"},
        {.query = "SELECT unix_timestamp()", .obstacle = "the current date or time"},
        {.query = "SELECT input_file_name() FROM t",
         .obstacle = "the function input_file_name, whose value follows a row's file or position"},
        {.query = "SELECT TRANSFORM (a) USING 'cat' FROM t", .obstacle = "a script"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        assert_string_equal(run_probe(state, cases[at].query, "").obstacle, cases[at].obstacle);
    }
}

static void a_time_with_no_date_reads_the_clock(void **state) {
    RUN("INSERT INTO t VALUES (1, 1, '2026-01-01 10:00', 1), (2, 2, '10:00', 2)");
    uint64_t before = clock_readings_count();
    EXPECT("SELECT hour(timestamp(s)) FROM t WHERE day = 1", "10;");
    assert_int_equal(clock_readings_count(), before);
    EXPECT("SELECT hour(timestamp(s)) FROM t WHERE day = 2", "10;");
    assert_int_not_equal(clock_readings_count(), before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_query_has_its_own_and_keeps_it, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(spelling_and_inner_names_do_not_count, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(the_extra_bytes_count, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(only_settings_with_a_bearing_count, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(the_definition_of_a_source_counts, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(a_shared_plan_is_taken_once, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(a_time_with_no_date_reads_the_clock, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(obstacles_are_named, start, sql_session_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
