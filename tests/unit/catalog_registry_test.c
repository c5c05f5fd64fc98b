/* A second catalog in a session's registry is reached by its name, beside the session's own. */
#include "catalog/registry.h"
#include "session/context.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#include "sql_session.h"

/* Both catalogs have a table default.t, with different rows. */
static int start(void **state) {
    SqlSession *sql = *state = sql_session_start(NULL);
    Arena *arena = sql->session->arena;
    Error err;
    Catalog *other = catalog_open(arena, STR("Other"), arena_format(arena, "%s/other", sql->folder), &err);
    assert_non_null(other);
    catalog_registry_add(sql->session->catalogs, other);
    RUN("CREATE TABLE t AS SELECT 1 AS id, 'own' AS place");
    RUN("CREATE TABLE other.default.t AS SELECT 1 AS id, 'other' AS place");
    return 0;
}

static int stop(void **state) { return sql_session_stop(state); }

static void three_part_names_tell_tables_apart(void **state) {
    EXPECT("SHOW CATALOGS", "other;spark_catalog;");
    EXPECT("SELECT place FROM t", "own;");
    EXPECT("SELECT place FROM OTHER.default.t", "other;");
    EXPECT("SELECT t.place, o.place FROM t JOIN other.default.t o USING (id)", "own,other;");
    EXPECT("SELECT other.default.t.place FROM other.default.t", "other;");
    EXPECT_PART("DESCRIBE EXTENDED other.default.t", "Catalog,other");
    EXPECT_PART("SHOW CREATE TABLE other.default.t", "CREATE TABLE other.default.t");
}

static void use_enters_a_catalog_or_one_of_its_databases(void **state) {
    RUN("CREATE DATABASE other.sales");
    EXPECT("SHOW DATABASES", "default;");
    EXPECT("SHOW DATABASES IN other", "default;sales;");
    RUN("USE other");
    EXPECT("SELECT current_catalog(), current_database(), place FROM t", "other,default,other;");
    RUN("USE spark_catalog");
    RUN("USE other.sales");
    EXPECT("SHOW CURRENT NAMESPACE", "other,sales;");
    EXPECT("SELECT place FROM default.t", "other;");
    EXPECT("SELECT place FROM spark_catalog.default.t", "own;");
}

static void writes_and_ddl_reach_only_the_named_catalog(void **state) {
    RUN("INSERT INTO other.default.t SELECT id + 1, place FROM t");
    RUN("UPDATE other.default.t SET id = id * 10 WHERE place = 'own'");
    RUN("ALTER TABLE other.default.t RENAME TO u");
    EXPECT("SELECT * FROM other.default.u ORDER BY id", "1,other;20,own;");
    RUN("CREATE TABLE other.default.p (a INT) PARTITIONED BY (day INT)");
    RUN("INSERT INTO other.default.p PARTITION (day = 5) VALUES (1)");
    EXPECT("SHOW PARTITIONS other.default.p", "day=5;");
    RUN("DROP TABLE other.default.u");
    EXPECT("SHOW TABLES IN other.default", "default,p,false;");
    EXPECT("SELECT * FROM t", "1,own;");
}

static void caches_of_tables_with_one_name_stay_apart(void **state) {
    RUN("CACHE TABLE t");
    RUN("CACHE TABLE other.default.t");
    RUN("INSERT OVERWRITE other.default.t VALUES (2, 'new')");
    EXPECT("SELECT t.place, o.place FROM t, other.default.t o", "own,new;");
    RUN("DROP TABLE other.default.t");
    EXPECT_PART("SHOW CACHES", "default.t,cache,filled");
    assert_null(strstr(sql_outcome(state, "SHOW CACHES"), "other.default.t"));
}

static void views_and_functions_keep_the_catalog_that_they_were_made_in(void **state) {
    RUN("CREATE VIEW v AS SELECT place FROM t");
    RUN("USE other");
    RUN("CREATE VIEW v AS SELECT place FROM t UNION ALL SELECT place FROM spark_catalog.default.v");
    RUN("CREATE TEMPORARY VIEW passing AS SELECT place FROM t");
    RUN("CREATE FUNCTION place_of_t() RETURNS STRING RETURN (SELECT max(place) FROM t)");
    RUN("USE spark_catalog");
    EXPECT("SELECT * FROM other.default.v ORDER BY place", "other;own;");
    EXPECT("SELECT * FROM passing", "other;");
    EXPECT("SELECT other.default.place_of_t()", "other;");
}

static void what_would_span_two_catalogs_is_refused(void **state) {
    EXPECT("FROM t INSERT INTO t SELECT * INSERT INTO other.default.t SELECT *", "NOT_IMPLEMENTED");
    EXPECT("CREATE VIEW other.default.v AS SELECT * FROM t", "NOT_IMPLEMENTED");
    EXPECT("ALTER TABLE t RENAME TO other.default.u", "OPERATION_NOT_ALLOWED");
    EXPECT("SELECT count(*) FROM t", "1;");
}

static void an_unknown_catalog_fails_as_in_spark(void **state) {
    EXPECT("SELECT * FROM nowhere.default.t", "REQUIRES_SINGLE_PART_NAMESPACE");
    EXPECT("USE nowhere", "SCHEMA_NOT_FOUND");
    EXPECT("SET CATALOG nowhere", "CATALOG_NOT_FOUND");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(three_part_names_tell_tables_apart, start, stop),
        cmocka_unit_test_setup_teardown(use_enters_a_catalog_or_one_of_its_databases, start, stop),
        cmocka_unit_test_setup_teardown(writes_and_ddl_reach_only_the_named_catalog, start, stop),
        cmocka_unit_test_setup_teardown(caches_of_tables_with_one_name_stay_apart, start, stop),
        cmocka_unit_test_setup_teardown(views_and_functions_keep_the_catalog_that_they_were_made_in, start, stop),
        cmocka_unit_test_setup_teardown(what_would_span_two_catalogs_is_refused, start, stop),
        cmocka_unit_test_setup_teardown(an_unknown_catalog_fails_as_in_spark, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
