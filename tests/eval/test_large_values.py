"""Only a single value must fit in memory: a batch whose values would not is evaluated in slices."""

import signal
import subprocess
import time

import pytest

SMALL = "--driver-memory", "24m"
ROWS = "range(0, 1000, 1, 1)"
LONG = "lpad(string(id % 10), 50000, 'x')"  # 50 MB for all rows
SHARED = "(SELECT repeat('ab', 25000 + int(id)) AS s, sequence(1, 12000 + int(id)) AS a FROM range(1))"
QUERIES = {
    "argument": (f"SELECT sum(length({LONG})) FROM {ROWS}", "50000000"),
    "filter": (f"SELECT count(*), sum(id) FROM {ROWS} WHERE {LONG} LIKE '%7'", "100\t50200"),
    "group key": (f"SELECT count(*), min(n) FROM (SELECT count(*) AS n FROM {ROWS} GROUP BY {LONG})", "10\t100"),
    "join key": (
        f"SELECT count(*) FROM {ROWS} JOIN (SELECT id AS j FROM range(3)) ON {LONG} = lpad(string(j), 50000, 'x')",
        "300",
    ),
    "generator": (f"SELECT sum(length(x)) FROM (SELECT explode(array({LONG}, 'a')) AS x FROM {ROWS})", "50001000"),
    "window": (f"SELECT sum(length(x)) FROM (SELECT lag({LONG}) OVER (ORDER BY id) AS x FROM {ROWS})", "49950000"),
    "growing frames": (
        "SELECT sum(size(x)) FROM (SELECT collect_list(id) OVER (ORDER BY id DIV 2) AS x FROM range(4000))",
        str(sum(row // 2 * 2 + 2 for row in range(4000))),
    ),
    "shared string": (f"SELECT sum(length(upper(if(id % 2 = 0, s, 'a')))) FROM {ROWS}, {SHARED}", "25000500"),
    "shared array": (f"SELECT sum(size(filter(a, x -> x = id))) FROM {ROWS}, {SHARED}", "999"),
    "lambda": (f"SELECT array_max(transform(sequence(1, 1000), id -> length({LONG})))", "50000"),
    "nested lambdas": (
        "SELECT array_max(transform(a, x -> size(filter(a, y -> y < x)))) "
        "FROM (SELECT sequence(1, 3000 + int(id)) AS a FROM range(1))",
        "2999",
    ),
}


@pytest.mark.parametrize("name", QUERIES)
def test_a_batch_may_be_larger_than_the_memory(firesteel, name):
    query, answer = QUERIES[name]
    assert firesteel.sql(query, *SMALL) == [answer]


def test_slices_draw_the_same_random_values(firesteel):
    def query(size):
        items = f"rand(1) AS r, right(lpad(uuid(2), {size}, 'x'), 36) AS u, monotonically_increasing_id() AS n"
        return f"SELECT sum(hash(*)) FROM (SELECT id, {items} FROM {ROWS})"

    assert firesteel.sql(query(50000), *SMALL) == firesteel.sql(query(40))


def test_a_limit_is_content_with_the_slices_before_an_error(firesteel):
    query = f"SELECT count(*) FROM (SELECT length({LONG}) DIV (id - 700) AS q FROM {ROWS} LIMIT {{}}) WHERE q < 0"
    assert firesteel.sql(query.format(700), *SMALL) == ["700"]
    assert "DIVIDE_BY_ZERO" in firesteel.error(query.format(701), *SMALL)


@pytest.mark.parametrize(
    "value", ["lpad('a', if(id = 500, 99000000, 1), 'x')", "array_repeat(sequence(0, 99999 + id), 99999)"]
)
def test_one_value_that_does_not_fit_is_refused(firesteel, value):
    query = f"SELECT sum(hash({value})) FROM {ROWS}"
    assert "UNABLE_TO_ACQUIRE_MEMORY" in firesteel.error(query, *SMALL)


NESTED_LAMBDAS = "size(filter(sequence(1, {0}), x -> exists(sequence(1, {0}), y -> y = -x)))"
SLOW_EXPRESSIONS = {
    "constant": NESTED_LAMBDAS.format("300000"),
    "column": NESTED_LAMBDAS.format("300000 + int(id)"),
    "many matches": "regexp_count(repeat('a', 2000000 + int(id)), 'a(?=a*$)')",
}


@pytest.mark.parametrize("case", SLOW_EXPRESSIONS)
def test_a_signal_ends_an_expression_that_would_take_minutes(firesteel, case):
    query = f"SELECT 'begun'; SELECT {SLOW_EXPRESSIONS[case]} FROM range(1)"
    command = [firesteel.program, "sql", "-S", "-e", query]
    with subprocess.Popen(command, cwd=firesteel.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"begun\n"
            time.sleep(0.05)
            process.send_signal(signal.SIGTERM)
            assert b"OPERATION_CANCELED" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
