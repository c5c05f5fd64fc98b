"""Queries that are large enough for the fast paths give the same rows as their plain twins.

FIRESTEEL_LARGE_ROUNDS is the number of random queries of each kind, and FIRESTEEL_LARGE_SEED chooses them.
"""

import os

import pytest
from large_queries import TABLES, Queries, digest

ROUNDS = int(os.environ.get("FIRESTEEL_LARGE_ROUNDS", "1"))
SEED = int(os.environ.get("FIRESTEEL_LARGE_SEED", "1"))
PORTABLE = ["--conf", "spark.firesteel.simd=false", "--master", "local[1]"]
TIGHT = ["--driver-memory", "64m", "--master", "local[16]"]

RENAMED = "(SELECT pair AS p, id, few, shop, name, code FROM facts)"
TARGETED = [
    # One scan is on both sides of a join, and each reads other fields of a struct.
    digest(["p.b", "max(p.a) OVER (PARTITION BY few)"], f"FROM {RENAMED}"),
    digest(["p.b", "max(id) OVER (PARTITION BY few)"], f"FROM {RENAMED}"),
    # These intervals have no minimum.
    digest(
        ["name", "code"],
        f"FROM (SELECT *, rank() OVER (PARTITION BY few ORDER BY make_interval(shop)) r FROM {RENAMED}) WHERE r = 1",
    ),
    # The aggregate would reject the rows that its filters drop.
    digest([f"bitmap_construct_agg(few) FILTER (WHERE few = {value})" for value in range(7)], "FROM facts"),
    # The keys of a whole batch do not fit in memory.
    "SELECT id FROM facts WHERE id < 5000 ORDER BY repeat(code, 3000) DESC, id LIMIT 3",
]


def results(firesteel, queries, *arguments):
    lines = firesteel.sql(";".join(f"{query}; SELECT '---'" for query in queries), *arguments)
    lines = [line for line in lines if not line.startswith("spark.firesteel.optimizer")]
    return [hash(result) for result in "\n".join(lines).split("---")[:-1]]


@pytest.mark.not_under("optimizer", reason="it compares with the optimizer turned off")
def test_large_queries_agree(firesteel):
    firesteel.sql(TABLES)
    maker = Queries(SEED)
    queries = TARGETED + [kind(maker) for _ in range(ROUNDS) for kind in Queries.KINDS]
    # Without the optimizer, an as-of join would try every pair.
    plain = [f"SET spark.firesteel.optimizer={str('ASOF' in query).lower()}; {query}" for query in queries]
    expected, found = results(firesteel, plain, *PORTABLE), results(firesteel, queries, *TIGHT)
    assert [query for query, right, given in zip(queries, expected, found, strict=True) if right != given] == []


def test_ignoring_nulls_in_rows_too_wide_for_a_whole_batch(firesteel):
    query = """
        SELECT count_if(found = lpad(id - id % 5, 3001, 'x'))
        FROM (SELECT id, last(IF(id % 5 = 0, lpad(id, 3001, 'x'), NULL), true) OVER (ORDER BY id) AS found
              FROM range(3000))"""
    assert firesteel.sql(query, "--conf", "spark.firesteel.spill=always") == ["3000"]
