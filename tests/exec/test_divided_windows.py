"""A window with few partitions gives the same rows by one task, by many, or by an aggregate and a join."""

import pytest

ROWS = """CREATE TEMPORARY VIEW t AS
          SELECT id, if(id % 7 = 0, NULL, id % 2) AS part, if(id % 3 = 0, 500, pmod(hash(id), 1000)) AS step,
                 if(id % 5 = 0, NULL, hash(id, 1) % 999) AS x, concat('some longer text ', hash(id) % 99) AS text
          FROM range(0, {}, 1, 5);"""
RANKS = "row_number(), rank(), dense_rank(), percent_rank(), cume_dist(), ntile(7)"
FRAMED = "sum(x), count(x), min(x), max(text), last(x) IGNORE NULLS, nth_value(text, 2)"
WINDOWS = [
    (RANKS, "ORDER BY step"),
    (RANKS, "PARTITION BY part ORDER BY step DESC"),
    ("lag(text), lead(x, 3000, 0), lag(x, 2) IGNORE NULLS", "ORDER BY step, id"),
    (FRAMED, "ORDER BY step"),
    (FRAMED, "PARTITION BY part ORDER BY step ROWS UNBOUNDED PRECEDING"),
    (FRAMED, "ORDER BY step RANGE BETWEEN 9 PRECEDING AND 2 FOLLOWING"),
    (FRAMED + ", sum(x / 7)", "ORDER BY id DESC ROWS BETWEEN 3500 PRECEDING AND 4 FOLLOWING"),
    ("sum(x / 7)", "ORDER BY step"),
    ("first(text), max(x)", ""),
]


def checksum(calls, window, condition="true"):
    calls = calls.replace("), ", ");").replace("NULLS, ", "NULLS;").split(";")
    items = ", ".join(f"{call} OVER ({window}) AS c{at}" for at, call in enumerate(calls))
    return f"SELECT count(*), sum(hash(*)) FROM (SELECT *, {items} FROM t) WHERE {condition};"


@pytest.mark.not_under("optimizer", reason="it reads the plan")
def test_many_tasks_give_what_one_does(firesteel):
    # With this setting even a few rows are divided into ranges.
    small = "--conf", "spark.firesteel.spill=always"
    rows, queries = ROWS.format(13000), [checksum(*window) for window in WINDOWS]
    assert "(all), held" in "".join(firesteel.sql(f"{rows} EXPLAIN {queries[0]}", *small))
    assert firesteel.sql(rows + "".join(queries), *small) == firesteel.sql(rows + "".join(queries))


@pytest.mark.not_under("optimizer", reason="it reads the plan")
def test_large_partitions_are_joined_to_aggregates_or_divided(firesteel):
    queries = [
        checksum("sum(x), count(x), max(text)", "PARTITION BY part"),
        checksum("avg(decimal(x)), count(*)", ""),
        checksum("rank()", "PARTITION BY part ORDER BY x DESC", "c0 = 1"),
        checksum("row_number()", "PARTITION BY part ORDER BY x, id DESC", "c0 = 1"),
    ]
    firesteel.sql(ROWS.format(100000).replace("TEMPORARY VIEW t", "TABLE t USING parquet"))
    assert all("Join" in "".join(firesteel.sql(f"EXPLAIN {query}")) for query in queries)
    queries.append(checksum("dense_rank(), sum(x)", "PARTITION BY part ORDER BY step"))
    plain = firesteel.sql("".join(queries), "--conf", "spark.firesteel.optimizer=false")
    assert firesteel.sql("".join(queries), "--conf", "spark.firesteel.spill=always") == plain


def test_where_partitions_can_be_seen_the_window_has_one(firesteel):
    ranked = "SELECT rank() OVER (ORDER BY hash(id)) AS r FROM range(0, 9000, 1, 4)"
    query = f"SELECT max(r), max(part) FROM (SELECT r, spark_partition_id() AS part FROM ({ranked}))"
    assert firesteel.sql(query, "--conf", "spark.firesteel.spill=always") == ["9000\t0"]
