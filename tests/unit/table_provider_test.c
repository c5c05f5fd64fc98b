/* A provider that the engine knows nothing of gets scans, caches, writes and refusals through table/provider.h alone.
 */
#include "memory_provider.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#include "sql_session.h"

#define REFUSED "UNSUPPORTED_FEATURE.TABLE_OPERATION"

static const char *executor;

static int start(void **state) {
    SqlSession *sql = *state = sql_session_start(executor);
    memset(&memory, 0, sizeof(memory));
    memory.arena = arena_child(sql->rows.arena);
    RUN("CREATE TABLE m (id INT, name STRING) USING memory");
    RUN("INSERT INTO m VALUES (1, 'one'), (2, 'two'), (3, NULL)");
    return 0;
}

static int stop(void **state) { return sql_session_stop(state); }

static void a_table_is_scanned_with_filters_and_keeps_no_folder(void **state) {
    EXPECT("SELECT * FROM m ORDER BY id", "1,one;2,two;3,;");
    EXPECT("SELECT name FROM m WHERE id > 1 AND name IS NOT NULL", "two;");
    EXPECT("SELECT count(*) FROM m", "3;");
    EXPECT_PART("EXPLAIN SELECT * FROM m", "memory default.m");
    EXPECT_PART("DESCRIBE EXTENDED m", "Provider,memory");
    Error err;
    FileStatus status;
    assert_true(path_status(memory.files.items[0].location.data, &status, &err));
    assert_false(status.exists);
}

static void it_is_joined_with_a_hive_table_and_copied_to_one(void **state) {
    RUN("CREATE TABLE h USING parquet AS SELECT id * 2 AS id FROM m");
    EXPECT("SELECT m.name FROM m JOIN h USING (id)", "two;");
}

static void many_batches_from_several_tasks_all_arrive(void **state) {
    RUN("INSERT OVERWRITE m SELECT id, string(id) FROM range(0, 20000, 1, 4)");
    EXPECT("SELECT count(*), sum(id), count_if(name = string(id)) FROM m", "20000,199990000,20000;");
}

static void it_is_refused_a_part_in_a_transaction(void **state) {
    RUN("BEGIN");
    EXPECT("INSERT INTO m VALUES (4, 'four')", "UNSUPPORTED_FEATURE.IN_TRANSACTION");
    RUN("ROLLBACK");
    RUN("BEGIN");
    EXPECT("DROP TABLE m", "UNSUPPORTED_FEATURE.IN_TRANSACTION");
    EXPECT("SELECT count(*) FROM m", "3;");
}

static void inserts_append_and_overwrites_replace(void **state) {
    RUN("INSERT INTO m SELECT id + 10, name FROM m WHERE id = 1");
    EXPECT("SELECT id FROM m ORDER BY id", "1;2;3;11;");
    RUN("INSERT OVERWRITE m SELECT max(id), 'last' FROM m");
    EXPECT("SELECT * FROM m", "11,last;");
}

static void a_table_is_created_from_a_query_and_dropped_with_its_rows(void **state) {
    RUN("CREATE TABLE copy USING memory AS SELECT name FROM m WHERE id = 2");
    EXPECT("SELECT * FROM copy", "two;");
    RUN("DROP TABLE copy");
    RUN("CREATE TABLE copy (name STRING) USING memory");
    EXPECT("SELECT count(*) FROM copy", "0;");
}

static void a_failed_write_is_aborted_and_changes_nothing(void **state) {
    EXPECT("INSERT OVERWRITE m SELECT 6 div (id - 3), name FROM m", "DIVIDE_BY_ZERO");
    EXPECT("CREATE TABLE copy USING memory AS SELECT 6 div (id - 3) AS ratio FROM m", "DIVIDE_BY_ZERO");
    assert_int_equal(memory.aborts, 2);
    EXPECT("SELECT id FROM m ORDER BY id", "1;2;3;");
    EXPECT("SELECT * FROM copy", "TABLE_OR_VIEW_NOT_FOUND");
}

static void rows_are_updated_deleted_and_merged_by_rewriting_files(void **state) {
    RUN("UPDATE m SET name = 'three' WHERE id = 3");
    RUN("DELETE FROM m WHERE id = 1");
    RUN("MERGE INTO m USING (SELECT 4 AS id, 'four' AS name) s ON m.id = s.id WHEN NOT MATCHED THEN INSERT *");
    EXPECT("SELECT * FROM m ORDER BY id", "2,two;3,three;4,four;");
}

static void a_cache_spares_the_provider_and_follows_a_write(void **state) {
    RUN("CACHE TABLE m");
    memory.splits_read = 0;
    EXPECT("SELECT sum(id) FROM m", "6;");
    assert_int_equal(memory.splits_read, 0);

    RUN("INSERT INTO m VALUES (4, 'four')");
    EXPECT("SELECT sum(id) FROM m", "10;");
    assert_int_equal(memory.splits_read, 1); /* only the new file */

    RUN("INSERT OVERWRITE m VALUES (7, 'seven')");
    EXPECT("SELECT sum(id) FROM m", "7;");
}

static void a_cache_notices_a_new_version_that_no_statement_made(void **state) {
    RUN("CACHE TABLE totals AS SELECT count(*) FROM m");
    memory_remove(memory.files.items[0].location);
    EXPECT("SELECT * FROM totals", "0;");
}

static void what_only_folders_have_is_refused(void **state) {
    EXPECT("CREATE TABLE t (a INT, b INT) USING memory PARTITIONED BY (b)", REFUSED);
    EXPECT("CREATE TABLE t (a INT) USING memory CLUSTERED BY (a) INTO 2 BUCKETS", REFUSED);
    EXPECT("CREATE TABLE t (a INT) USING memory LOCATION 'elsewhere'", REFUSED);
    EXPECT("CREATE TABLE t (a INT) USING memory OPTIONS (header 'true')", REFUSED);
    EXPECT("ALTER TABLE m SET LOCATION 'elsewhere'", REFUSED);
    EXPECT("ALTER TABLE m ADD PARTITION (id = 1)", REFUSED);
    EXPECT("ALTER TABLE m ADD COLUMNS (more INT)", REFUSED);
    EXPECT("ALTER TABLE m RENAME TO n", REFUSED);
    EXPECT("MSCK REPAIR TABLE m", REFUSED);
    EXPECT("TRUNCATE TABLE m", REFUSED);
    EXPECT("LOAD DATA INPATH 'elsewhere' INTO TABLE m", REFUSED);
    EXPECT("SELECT * FROM memory.`elsewhere`", REFUSED);
    EXPECT("INSERT OVERWRITE DIRECTORY 'elsewhere' USING memory SELECT 1", REFUSED);
    EXPECT("SELECT count(*) FROM m", "3;");
}

static void a_write_that_the_provider_does_not_state_is_refused(void **state) {
    RUN("CREATE TABLE log (id INT) USING append_only");
    RUN("INSERT INTO log VALUES (1)");
    EXPECT("INSERT OVERWRITE log VALUES (2)", REFUSED);
    EXPECT("DELETE FROM log", REFUSED);
    EXPECT("CREATE TABLE t USING append_only AS SELECT 1 AS id", REFUSED);
    EXPECT("SELECT * FROM log", "1;");
}

static void one_statement_cannot_write_to_two_providers(void **state) {
    RUN("CREATE TABLE h (id INT, name STRING) USING parquet");
    EXPECT("FROM m INSERT INTO h SELECT * INSERT INTO m SELECT *", "NOT_IMPLEMENTED");
    EXPECT("SELECT (SELECT count(*) FROM h), (SELECT count(*) FROM m)", "0,3;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_table_is_scanned_with_filters_and_keeps_no_folder, start, stop),
        cmocka_unit_test_setup_teardown(it_is_joined_with_a_hive_table_and_copied_to_one, start, stop),
        cmocka_unit_test_setup_teardown(many_batches_from_several_tasks_all_arrive, start, stop),
        cmocka_unit_test_setup_teardown(inserts_append_and_overwrites_replace, start, stop),
        cmocka_unit_test_setup_teardown(it_is_refused_a_part_in_a_transaction, start, stop),
        cmocka_unit_test_setup_teardown(a_table_is_created_from_a_query_and_dropped_with_its_rows, start, stop),
        cmocka_unit_test_setup_teardown(a_failed_write_is_aborted_and_changes_nothing, start, stop),
        cmocka_unit_test_setup_teardown(rows_are_updated_deleted_and_merged_by_rewriting_files, start, stop),
        cmocka_unit_test_setup_teardown(a_cache_spares_the_provider_and_follows_a_write, start, stop),
        cmocka_unit_test_setup_teardown(a_cache_notices_a_new_version_that_no_statement_made, start, stop),
        cmocka_unit_test_setup_teardown(what_only_folders_have_is_refused, start, stop),
        cmocka_unit_test_setup_teardown(a_write_that_the_provider_does_not_state_is_refused, start, stop),
        cmocka_unit_test_setup_teardown(one_statement_cannot_write_to_two_providers, start, stop),
    };
    static TableProvider append_only;
    append_only = memory_provider;
    append_only.name = "append_only";
    append_only.capabilities = TABLE_APPENDS;
    table_provider_register(&memory_provider);
    table_provider_register(&append_only);

    int failures = cmocka_run_group_tests_name("on threads", tests, NULL, NULL);
    executor = "bytes";
    return failures + cmocka_run_group_tests_name("with stages as bytes", tests, NULL, NULL);
}
