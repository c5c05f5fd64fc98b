/* Aggregates and top-N computed through partial states, by each route, against the same plan computed whole. */
#include "../property.h"
#include "../sql_session.h"
#include "function/registry.h"
#include "incremental/plan/partials.h"
#include "session/query.h"
#include "session/relations.h"
#include "sql/parser.h"

#include <math.h>

/* ---- Comparing results ---- */

static bool add_rows(void *context, const Batch *batch, UNUSED Error *err) {
    Buffer *text = context;
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t at = 0; at < batch->column_count; at++) {
            const Vector *column = batch->columns[at];
            if (!vector_is_valid(column, row)) {
                buffer_append_text(text, "NULL");
            } else if (column->type->id == TYPE_DOUBLE && fabs(vector_double_at(column, row)) > 0) {
                /* The order of the rows changes how sums round. */
                double value = vector_double_at(column, row);
                buffer_format(text, "%.7g", fabs(value) < 1e-9 ? 0 : value);
            } else {
                value_format(text, column, row, TEXT_CAST, zone_utc());
            }
            buffer_append_char(text, ',');
        }
        buffer_append_char(text, '\n');
    }
    return true;
}

static Str with_lines_sorted(Arena *arena, Str text) {
    StrList lines = {0};
    while (text.size) {
        size_t end = str_find(text, STR("\n")) + 1;
        list_push(arena, &lines, str_slice(text, 0, end));
        text = str_slice(text, end, text.size);
    }
    names_sort(lines);
    Buffer sorted = {.arena = arena};
    for (size_t at = 0; at < lines.count; at++) {
        buffer_append(&sorted, lines.items[at]);
    }
    return buffer_str(&sorted);
}

typedef struct Trial {
    const char *query;
    bool is_costly;
    bool stores_input;
    Command *command;
    const Plan *plan, *top;
    const char *expected;
    /* What came of it. */
    char outcome[128]; /* empty, an obstacle, or the class of the error that every route raised */
    size_t untraced_blocks;
    size_t blocks, traced_files;
    size_t wrong_routes; /* they run on another stack, where no assertion may fail */
} Trial;

static const Plan *with_top(const Trial *trial, const Plan *plan, const Plan *top) {
    if (plan == trial->top) {
        return top;
    }
    Plan node = *plan;
    node.children = PLAN_LIST(trial->command->arena, with_top(trial, plan_child(plan, 0), top));
    return plan_make(trial->command->arena, node);
}

/* The query's rows, or the class of its error, with `top` in place of its operator. */
static const char *result_of(const Trial *trial, const Plan *top) {
    Arena *arena = trial->command->arena;
    Buffer text = {.arena = arena};
    Error err;
    if (!query_collect(trial->command, with_top(trial, trial->plan, top), add_rows, &text, &err)) {
        return error_condition_name(&err);
    }
    Str rows = trial->top->kind == PLAN_LIMIT ? buffer_str(&text) : with_lines_sorted(arena, buffer_str(&text));
    return arena_format(arena, "rows:\n%.*s", STR_ARG(rows)).data;
}

static void expect_whole_result(Trial *trial, const Partials *partials, const Plan *states, const char *route) {
    const char *result = result_of(trial, partials_finish(trial->command->arena, partials, states));
    if (strcmp(result, trial->expected) != 0) {
        print_error("%s\n%s gave %.600s\nand not %.600s\n", trial->query, route, result, trial->expected);
        trial->wrong_routes++;
    }
}

/* ---- The routes ---- */

static bool store(Trial *trial, const Execution *execution, const Plan *plan, StoredRows *kept, Error *err) {
    StoredRows rows;
    if (!exec_store(execution, plan, &rows, err)) {
        return false;
    }
    *kept = (StoredRows){0};
    for (size_t at = 0; at < rows.count; at++) {
        block_set_keep(trial->command->arena, rows.items[at]->set);
        block_set_release(rows.items[at]->set);
        list_push(trial->command->arena, kept, rows.items[at]);
    }
    return true;
}

static bool try_partitions(Trial *trial, const Partials *partials, Error *err) {
    Arena *arena = trial->command->arena;
    PreparedQuery query;
    StoredRows rows;
    if (!query_prepare(trial->command, partials->input, &query, err) ||
        !store(trial, &query.execution, partials_reduce_partitions(arena, partials, query.plan, trial->is_costly),
               &rows, err)) {
        return false;
    }
    for (size_t at = 0; at < rows.count; at++) {
        size_t files = rows.items[at]->file.data ? 1 : rows.items[at]->run.count;
        trial->untraced_blocks += !files;
        trial->traced_files += files;
        trial->blocks++;
    }
    expect_whole_result(trial, partials, plan_stored(arena, STR("states"), rows, partials->states), "reducing");

    /* Each half by itself, and then all together. */
    for (size_t count = MIN(rows.count, 2); count > 0; count--) {
        size_t split = rows.count / count;
        StoredRows sets[] = {{.items = rows.items, .count = split},
                             {.items = rows.items + split, .count = rows.count - split}};
        if (!store(trial, &query.execution, partials_combine(arena, partials, sets, count), &rows, err)) {
            return false;
        }
        expect_whole_result(trial, partials, plan_stored(arena, STR("states"), rows, partials->states), "combining");
    }
    return true;
}

static void try_keys(Trial *trial, const Plan *input) {
    Arena *arena = trial->command->arena;
    Str obstacle;
    ExprList keys = EXPR_LIST(arena, input->output.items[0]);
    const Partials *partials = partials_split(arena, trial->top, input, keys, &obstacle);
    const Plan *states = partials_reduce_by_keys(arena, partials);
    trial->wrong_routes += !states != (trial->top->kind == PLAN_LIMIT);
    if (states) {
        trial->wrong_routes += !str_equal(states->output.items[states->output.count - 1]->name, keys.items[0]->name);
        expect_whole_result(trial, partials, states, "each key's states");
    }
}

static bool try_routes(Command *command, void *context, Error *err) {
    Trial *trial = context;
    Parser parser = parser_start(command->arena, str_from(trial->query), command->semantics, err);
    const Plan *parsed = parse_query(&parser);
    trial->command = command;
    trial->plan = parser_finish(&parser) ? command_resolve(command, parsed, err) : NULL;
    if (!trial->plan) {
        return false;
    }
    for (trial->top = trial->plan; !partials_input_of(trial->top);) {
        trial->top = plan_child(trial->top, 0);
    }
    Str obstacle;
    const Plan *input = partials_input_of(trial->top);
    input = trial->stores_input ? query_materialize(command, STR("input"), input, err) : input;
    if (!input) {
        return false;
    }
    const Partials *partials = partials_split(command->arena, trial->top, input, (ExprList){0}, &obstacle);
    if (!partials) {
        snprintf(trial->outcome, sizeof(trial->outcome), "%.*s", STR_ARG(obstacle));
        return true;
    }
    trial->expected = result_of(trial, trial->top);
    if (!try_partitions(trial, partials, err)) {
        snprintf(trial->outcome, sizeof(trial->outcome), "%s", error_condition_name(err));
        trial->wrong_routes += err->condition != ERR_STATES_TOO_LARGE && strcmp(trial->outcome, trial->expected) != 0;
        return true;
    }
    try_keys(trial, input);
    if (!str_starts_with(str_from(trial->expected), STR("rows:"))) {
        snprintf(trial->outcome, sizeof(trial->outcome), "%s", trial->expected);
    }
    return true;
}

static bool resolves(void **state, Trial *trial, Error *err) {
    bool ok = session_run_work(((SqlSession *)*state)->session, try_routes, trial, NULL, err);
    assert_int_equal(trial->wrong_routes, 0);
    return ok;
}

static void expect_outcome(void **state, const char *query, const char *outcome) {
    Trial trial = {.query = query};
    Error err;
    if (!resolves(state, &trial, &err)) {
        fail_msg("%s: %s", query, error_condition_name(&err));
    }
    bool shuffles = strstr(query, " JOIN ") &&
                    settings_is(((SqlSession *)*state)->session->settings, "spark.firesteel.spill", "always");
    if (strcmp(trial.outcome, outcome) != 0 || (trial.untraced_blocks && !shuffles)) {
        fail_msg("%s: '%s', with %zu untraced blocks", query, trial.outcome, trial.untraced_blocks);
    }
}

#define SAME(query) expect_outcome(state, query, "")

/* ---- The cases ---- */

static void every_aggregate_keeps_states_or_is_an_obstacle(void **state) {
    static const char *const arguments[] = {"i",
                                            "d",
                                            "s",
                                            "m",
                                            "b",
                                            "v",
                                            "i, d",
                                            "d, 0.5",
                                            "i, 0.02",
                                            "i, 2",
                                            "DISTINCT i",
                                            "DISTINCT d, 0.5",
                                            "bitmap",
                                            "i, 0.1d, 0.9d, 1",
                                            "0.5) WITHIN GROUP (ORDER BY d"};
    size_t with_states = 0;
    for (size_t number = 0; number < function_count(); number++) {
        const Function *function = function_at(number);
        if (!function->aggregate || function->flags & FUNCTION_INTERNAL ||
            function_find(str_from(function->name)) != function || strstr(function->name, "collect_set")) {
            continue;
        }
        size_t tried = 0;
        for (size_t at = 0; at < COUNT_OF(arguments); at++) {
            char query[200];
            snprintf(query, sizeof(query), "SELECT k, %s(%s) FROM t GROUP BY k", function->name, arguments[at]);
            Trial trial = {.query = query};
            Error err;
            tried += resolves(state, &trial, &err);
            with_states += trial.expected && !trial.outcome[0];
        }
        if (!tried) {
            fail_msg("no arguments suit %s", function->name);
        }
    }
    assert_true(with_states > 100);
}

static void global_aggregates_give_one_row(void **state) {
    SAME("SELECT count(*), sum(i), avg(i), min(s), max(d), stddev(d), count(DISTINCT k) FROM t");
    SAME("SELECT count(*), sum(i), min(s), approx_count_distinct(i) FROM t WHERE i > 1000");
    SAME("SELECT count(*), count(DISTINCT i), collect_set(s) FROM t WHERE day > 1000");
    SAME("SELECT count(*) FROM t");
    SAME("SELECT count(DISTINCT 1) FROM t");
    SAME("SELECT count(DISTINCT 1) FROM t WHERE i > 1000");
    SAME("SELECT 1 FROM t HAVING true");
}

static void distinct_aggregates_mix_with_others(void **state) {
    SAME("SELECT k, count(DISTINCT i), sum(DISTINCT i), sum(i), count(*) FROM t GROUP BY k");
    SAME("SELECT k, count(DISTINCT i), count(DISTINCT s), count(DISTINCT i, s), avg(d), max(s) FROM t GROUP BY k");
    SAME("SELECT k, count(DISTINCT i) FILTER (WHERE b), count(DISTINCT i), sum(i) FILTER (WHERE b) FROM t GROUP BY k");
    SAME("SELECT k, count(DISTINCT 1) FILTER (WHERE k = 1), count(DISTINCT k) FILTER (WHERE false) FROM t GROUP BY k");
    SAME("SELECT k, sort_array(collect_set(s)), sort_array(collect_set(d) FILTER (WHERE b)) FROM t GROUP BY k");
    SAME("SELECT DISTINCT k, s, k FROM t");
}

static void keys_group_as_in_the_whole(void **state) {
    SAME("SELECT odd, count(*), count(DISTINCT odd) FROM t GROUP BY odd");
    SAME("SELECT array(odd), struct(s, odd), sum(m) FROM t GROUP BY 1, 2");
    SAME("SELECT k % 2, 'x', NULL, day, count(*) FROM t GROUP BY 1, 2, 3, 4");
    SAME("SELECT k, s, grouping_id(), sum(i), count(DISTINCT b) FROM t GROUP BY CUBE (k, s)");
    SAME("SELECT k, s, sum(i), max(k), count(*) FROM t GROUP BY ROLLUP (k, s)");
    SAME("SELECT id % 3, id % 7, sum(id * 2), avg(id), max(string(id)) FROM large GROUP BY CUBE (id % 3, id % 7)");
    SAME("SELECT k, sum(CASE WHEN b THEN i END), avg(CASE WHEN b THEN i END), sum(i) FROM t GROUP BY k");
    SAME("SELECT k, s, sum(i), min(d) FROM t GROUP BY GROUPING SETS ((k), (k), (s), ())");
}

static void blocks_are_traced_through_joins(void **state) {
    SAME("SELECT name, sum(i) FROM t JOIN names USING (k) GROUP BY name");
    SAME("SELECT name, count(*) FROM t LEFT JOIN names USING (k) GROUP BY name");
    SAME("SELECT name, i FROM t JOIN names USING (k) ORDER BY id DESC LIMIT 5");
    SAME("SELECT sum(i + (SELECT max(k) FROM names)) FROM t");
    SAME("SELECT name, count(*), sum(i), avg(i), min(d) FROM t JOIN names ON i > names.k GROUP BY name");
    SAME("SELECT DISTINCT name FROM t JOIN names ON i > names.k");
    SAME("SELECT t.k, min(abs(d - names.k)) FROM t JOIN names ON i > names.k GROUP BY t.k");
    SAME("SELECT id, name FROM t JOIN names ON i > names.k ORDER BY abs(d - names.k), id, name LIMIT 3");
    SAME("SELECT name, count(*), sum(i), min(d), count(DISTINCT b) FROM t JOIN names ON i > names.k GROUP BY name");
}

static void errors_are_those_of_the_whole(void **state) {
    SAME("SELECT sum(10 div k) FILTER (WHERE k > 0), count(DISTINCT 10 div k) FILTER (WHERE k > 0) FROM t");
    expect_outcome(state, "SELECT sum(10 div k) FROM t", "DIVIDE_BY_ZERO");
    expect_outcome(state, "SELECT sum(9223372036854775807 div 300) FROM t", "ARITHMETIC_OVERFLOW");
    SAME("SELECT try_sum(9223372036854775807 div 300), try_sum(CAST(1e36 AS DECIMAL(38, 0))) FROM t");
    SAME("SELECT sum(if(day % 2 = 0, 1, -1) * 9223372036854775807) FROM t");
}

static void an_argument_fails_for_no_row_that_is_skipped(void **state) {
    SAME("SELECT corr(nullif(k, 0), 10 / k) FROM t");
}

static void top_rows_keep_their_ties(void **state) {
    SAME("SELECT * FROM t ORDER BY k LIMIT 7");
    SAME("SELECT id, id, s FROM t ORDER BY odd DESC NULLS FIRST, upper(s) LIMIT 30 OFFSET 90");
    SAME("SELECT 1 FROM t ORDER BY id LIMIT 2");
    SAME("SELECT id + 1 FROM t ORDER BY -i LIMIT 5000");
    SAME("SELECT id FROM t ORDER BY id LIMIT 0");
    SAME("SELECT id FROM t WHERE i > 1000 ORDER BY id LIMIT 3");
    SAME("SELECT id FROM large ORDER BY id % 1000 DESC LIMIT 250");
    SAME("SELECT id FROM large ORDER BY id DESC LIMIT 3");
}

static void obstacles_are_named(void **state) {
    expect_outcome(state, "SELECT collect_list(i) FROM t", "the aggregate collect_list");
    expect_outcome(state, "SELECT collect_list(DISTINCT i) FROM t", "the aggregate collect_list");
    expect_outcome(state, "SELECT sum(i), first(i) FROM t", "the aggregate first");
    expect_outcome(state, "SELECT id FROM t ORDER BY id LIMIT 5 OFFSET 100000", "a limit of more than 100000 rows");
}

static void states_that_reduce_little_are_refused_unless_costly(void **state) {
    expect_outcome(state, "SELECT count(DISTINCT id) FROM large", "STATES_TOO_LARGE");
    expect_outcome(state, "SELECT id FROM large ORDER BY id LIMIT 50000", "STATES_TOO_LARGE");
    SAME("SELECT id % 2000, count(*) FROM large GROUP BY 1");
    Trial trial = {.query = "SELECT count(DISTINCT id) FROM large", .is_costly = true};
    Error err;
    assert_true(resolves(state, &trial, &err));
    assert_string_equal(trial.outcome, "");
}

static void states_with_several_strings_count_for_more(void **state) {
    SAME("SELECT id % 8000, id % 4000, count(*) FROM large GROUP BY 1, 2");
    expect_outcome(state, "SELECT string(id % 8000), string(id % 4000), count(*) FROM large GROUP BY 1, 2",
                   "STATES_TOO_LARGE");
}

static void stored_blocks_pass_on_their_files(void **state) {
    Trial trial = {.query = "SELECT k, sum(i) FROM t GROUP BY k", .stores_input = true};
    Error err;
    assert_true(resolves(state, &trial, &err));
    assert_string_equal(trial.outcome, "");
    assert_int_equal(trial.untraced_blocks, 0);
}

static void hundreds_of_files_are_reduced_in_runs_unless_costly(void **state) {
    RUN("CREATE TABLE many USING parquet PARTITIONED BY (part) AS "
        "SELECT id % 3 AS k, id div 3500 AS part FROM range(0, 321 * 3500, 1, 1)");
    for (int is_costly = 0; is_costly < 2; is_costly++) {
        Trial trial = {.query = "SELECT k, count(*) FROM many GROUP BY k", .is_costly = is_costly};
        Error err;
        assert_true(resolves(state, &trial, &err));
        assert_int_equal(trial.traced_files, 321);
        assert_int_equal(trial.blocks, is_costly ? 321 : 161);
    }
}

static int start_with(void **state, const char *key, const char *value) {
    *state = sql_session_start_with(key, value);
    RUN("CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT nullif(id % 5, 4) AS k, id, "
        "nullif(id * 7 % 23, 3) AS i, nullif(id % 11, 2) / 4 AS d, CAST(id % 9 / 8 AS DECIMAL(30, 3)) AS m, "
        "nullif(repeat(string(id % 7), 20), repeat('1', 20)) AS s, nullif(id % 3, 2) = 0 AS b, "
        "array(float(id % 5 div 3), float(0)) AS v, unhex(string(10 + id % 8)) AS bitmap, "
        "array(double('NaN'), -0.0d, 0.0d, NULL, 1d)[id % 7 % 5] AS odd, int(id div 100) AS day FROM range(0, 400, 1, "
        "1)");
    RUN("CREATE TABLE names USING parquet AS SELECT id AS k, concat('n', id % 2) AS name FROM range(0, 3, 1, 1)");
    RUN("CREATE TABLE large USING parquet AS SELECT id FROM range(0, 70000, 1, 2)");
    return 0;
}

static int start_plain(void **state) { return start_with(state, "", NULL); }
static int start_spilling(void **state) { return start_with(state, "spark.firesteel.spill", "always"); }
static int start_with_bytes(void **state) { return start_with(state, "spark.firesteel.executor", "bytes"); }
static int start_unoptimized(void **state) { return start_with(state, "spark.firesteel.optimizer", "false"); }
static int start_with_indexes(void **state) { return start_with(state, "spark.firesteel.joinIndex", "always"); }
static int start_with_little_memory(void **state) { return start_with(state, "spark.driver.memory", "32m"); }

int main(void) {
    const struct CMUnitTest once[] = {
        cmocka_unit_test(every_aggregate_keeps_states_or_is_an_obstacle),
        cmocka_unit_test(obstacles_are_named),
        cmocka_unit_test(states_with_several_strings_count_for_more),
        cmocka_unit_test(hundreds_of_files_are_reduced_in_runs_unless_costly),
        cmocka_unit_test(an_argument_fails_for_no_row_that_is_skipped),
    };
    const struct CMUnitTest in_each_setting[] = {
        cmocka_unit_test(global_aggregates_give_one_row),
        cmocka_unit_test(distinct_aggregates_mix_with_others),
        cmocka_unit_test(keys_group_as_in_the_whole),
        cmocka_unit_test(blocks_are_traced_through_joins),
        cmocka_unit_test(errors_are_those_of_the_whole),
        cmocka_unit_test(top_rows_keep_their_ties),
        cmocka_unit_test(states_that_reduce_little_are_refused_unless_costly),
        cmocka_unit_test(stored_blocks_pass_on_their_files),
    };
    CMFixtureFunction starts[] = {start_plain,       start_spilling,     start_with_bytes,
                                  start_unoptimized, start_with_indexes, start_with_little_memory};
    int failed = cmocka_run_group_tests(once, start_plain, sql_session_stop);
    for (size_t at = 0; at < COUNT_OF(starts); at++) {
        failed += cmocka_run_group_tests(in_each_setting, starts[at], sql_session_stop);
    }
    return failed;
}
