"""Windows over partitions that span many batches give what DuckDB gives."""

import random

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 12_000
BOUNDS = [
    ("UNBOUNDED PRECEDING", "CURRENT ROW"),
    ("UNBOUNDED PRECEDING", "7 PRECEDING"),
    ("UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING"),
    ("CURRENT ROW", "UNBOUNDED FOLLOWING"),
    ("3 PRECEDING", "2 FOLLOWING"),
    ("5 FOLLOWING", "90 FOLLOWING"),
    ("3500 PRECEDING", "40 PRECEDING"),
]
AGGREGATES = ["count(x)", "sum(x)", "min(x)", "max(text)", "min(wide)", "sum(wide)", "sum(half)", "bit_xor(x)"]
# Spark's spelling and DuckDB's, of calls whose results depend on the order of peers.
POSITIONAL = {
    "first_value(text)": "first_value(text)",
    "last_value(x) IGNORE NULLS": "last_value(x IGNORE NULLS)",
    "nth_value(text, 3)": "nth_value(text, 3)",
    "nth_value(x, 2) IGNORE NULLS": "nth_value(x, 2 IGNORE NULLS)",
    "max_by(x, id % 1000 * 100000 + id)": "arg_max_null(x, id % 1000 * 100000 + id)",
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """One partition with half of the rows, a few of middling size and many tiny ones."""
    rng = random.Random(7)

    def some(values):
        return [None if rng.random() < 0.2 else value for value in values]

    table = pa.table(
        {
            "id": range(ROWS),
            "part": [rng.choice([None, None, rng.randrange(3), rng.randrange(900)]) for _ in range(ROWS)],
            "step": some(rng.randrange(5000) for _ in range(ROWS)),
            "x": some(rng.randrange(-999, 999) for _ in range(ROWS)),
            "half": some(rng.randrange(999) / 2 for _ in range(ROWS)),
            "text": some(f"a long common prefix {rng.randrange(9999)}" for _ in range(ROWS)),
        }
    )
    table = table.append_column("wide", table["x"].cast(pa.decimal128(25, 2)))
    path = tmp_path_factory.mktemp("windows") / "rows.parquet"
    pq.write_table(table, path, row_group_size=5000)
    return path


def assert_agree(firesteel, path, calls, window, source="{}", *arguments):
    """`calls` maps our spelling to DuckDB's, and `source` is a query around that of the windows."""

    def query(spellings, table):
        items = ", ".join(f"{call} OVER ({window}) AS c{at}" for at, call in enumerate(spellings))
        return source.format(f"SELECT id, {items} FROM {table}")

    firesteel.sql(f"CREATE TABLE result USING parquet AS {query(calls, f'parquet.`{path}`')}", *arguments)
    ours = pq.read_table(firesteel.warehouse / "result").sort_by("id")
    with duckdb.connect(config={"default_null_order": "nulls_first_on_asc_last_on_desc"}) as connection:
        theirs = pa.table(connection.sql(query(calls.values(), "read_parquet(?)"), params=[str(path)])).sort_by("id")
    for call, column, expected in zip(["id", *calls], ours.columns, theirs.columns, strict=True):
        assert column.equals(expected.cast(column.type)), call


def alike(calls):
    return {call: call for call in calls}


@pytest.mark.parametrize("bounds", BOUNDS, ids=" to ".join)
def test_aggregates_over_rows_frames_agree_with_duckdb(firesteel, rows, bounds):
    window = f"PARTITION BY part ORDER BY step, id ROWS BETWEEN {bounds[0]} AND {bounds[1]}"
    assert_agree(firesteel, rows, alike(AGGREGATES) | POSITIONAL, window)


@pytest.mark.parametrize("order", ["step", "step DESC", "step NULLS LAST"])
@pytest.mark.parametrize("bounds", BOUNDS, ids=" to ".join)
def test_aggregates_over_range_frames_agree_with_duckdb(firesteel, rows, bounds, order):
    window = f"PARTITION BY part ORDER BY {order} RANGE BETWEEN {bounds[0]} AND {bounds[1]}"
    assert_agree(firesteel, rows, alike(AGGREGATES), window)


def test_ranking_functions_agree_with_duckdb_on_ties(firesteel, rows):
    calls = alike(["rank()", "dense_rank()", "percent_rank()", "cume_dist()"])
    assert_agree(firesteel, rows, calls, "PARTITION BY part ORDER BY step DESC, x % 2")


@pytest.mark.parametrize("partition", ["PARTITION BY part", "PARTITION BY text, part % 2", ""])
def test_row_numbers_lag_and_lead_agree_with_duckdb(firesteel, rows, partition):
    calls = alike(["row_number()", "ntile(7)", "lag(text)", "lead(x, 3000, id)", "lag(wide, -2)", "lead(text, 0)"]) | {
        "lag(text, 2) IGNORE NULLS": "lag(text, 2 IGNORE NULLS)",
        "lead(x, 3, 0) IGNORE NULLS": "lead(x, 3, 0 IGNORE NULLS)",
    }
    assert_agree(firesteel, rows, calls, f"{partition} ORDER BY step, id")


@pytest.mark.parametrize("frame", ["UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING", "20 PRECEDING AND 1 FOLLOWING"])
def test_aggregates_that_need_their_rows(firesteel, rows, frame):
    window = f"PARTITION BY part ORDER BY id ROWS BETWEEN {frame}"
    assert_agree(firesteel, rows, {"percentile(half, 0.5)": "quantile_cont(half, 0.5)"}, window)


def test_running_count_of_distinct_values(firesteel, rows):
    ours = firesteel.sql(
        "SELECT sum(n) FROM (SELECT size(collect_set(x % 50) OVER (PARTITION BY part ORDER BY id)) AS n "
        f"FROM parquet.`{rows}`)"
    )
    query = (
        "SELECT sum(n) FROM (SELECT count(DISTINCT x % 50) OVER (PARTITION BY part ORDER BY id) n FROM read_parquet(?))"
    )
    assert ours == [str(duckdb.execute(query, [str(rows)]).fetchone()[0])]


@pytest.mark.parametrize("condition", ["c0 <= 3", "4 > c0", "c0 = 1"])
@pytest.mark.parametrize(
    ("call", "order"), [("row_number", "text DESC, id"), ("rank", "x"), ("dense_rank", "x % 9 DESC")]
)
def test_first_rows_of_each_partition(firesteel, rows, call, order, condition):
    source = f"SELECT * FROM ({{}}) WHERE {condition}"
    assert_agree(firesteel, rows, alike([f"{call}()"]), f"PARTITION BY part ORDER BY {order}", source)


@pytest.mark.parametrize("sets", ["CUBE (a, b, c)", "ROLLUP (a, b, c)", "GROUPING SETS ((a), (b, c), (a), ())"])
def test_grouping_sets_over_many_rows(firesteel, rows, sets):
    query = (
        "SELECT a, b, c, grouping(a), count(*), count(x), sum(wide), sum(half), min(text), max(x) FILTER (WHERE x < 5) "
        f"FROM (SELECT *, part % 4 AS a, step % 3 AS b, right(text, 1) AS c FROM {{}}) GROUP BY {sets}"
    )
    theirs = duckdb.execute(query.format("read_parquet(?)"), [str(rows)]).fetchall()
    expected = ["\t".join("NULL" if value is None else str(value) for value in row) for row in theirs]
    assert sorted(firesteel.sql(query.format(f"parquet.`{rows}`"))) == sorted(expected)


@pytest.mark.parametrize("frame", ["ROWS BETWEEN 3500 PRECEDING AND 9 FOLLOWING", "ROWS UNBOUNDED PRECEDING"])
def test_partitions_that_do_not_fit_in_memory(firesteel, rows, frame):
    calls = alike(AGGREGATES) | POSITIONAL
    window = f"PARTITION BY part IS NULL ORDER BY step DESC, id {frame}"
    assert_agree(firesteel, rows, calls, window, "{}", "--conf", "spark.firesteel.spill=always")


def test_a_partition_of_wide_rows_larger_than_memory(firesteel):
    rows = "SELECT id, id * 7919 % 100003 AS key, concat(repeat('x', 3000), id) AS text FROM range(100003)"
    windows = (
        f"SELECT key, row_number() OVER w AS place, lag(text) OVER w AS before FROM ({rows}) WINDOW w AS (ORDER BY key)"
    )
    query = f"SELECT count_if(place = key + 1), count(before), max(length(before)) FROM ({windows})"
    assert firesteel.sql(query, "--driver-memory", "128m") == ["100003\t100002\t3006"]


def test_more_runs_than_one_merge_takes(firesteel):
    windows = "SELECT id, row_number() OVER (ORDER BY id % 3) AS place FROM range(0, 600000, 1, 1)"
    query = f"SELECT count_if(place = id % 3 * 200000 + id DIV 3 + 1) FROM ({windows})"
    assert firesteel.sql(query, "--conf", "spark.firesteel.spill=always") == ["600000"]
