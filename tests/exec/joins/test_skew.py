"""Joins and set operations finish in little memory where one key has most rows, or a side is larger than it looks."""

import pytest

ROWS = 100_000


def side(key, rows=ROWS):
    """Of 20 MB."""
    return f"(SELECT id, {key} AS k, lpad(id, 200, 'x') AS s FROM range(0, {rows}, 1, 4))"


NULLS, HOT, EVEN = side("IF(id % 10 = 0, id, NULL)"), side("IF(id % 10 = 0, id, 0)"), side("id")
NOT_IN = "s NOT IN (SELECT nullif(s, lpad({null_at}, 200, 'x')) FROM " + side("id", 2 * ROWS) + " WHERE id % 2 = 0)"
CASES = {
    "NULL keys on both sides": (
        f"SELECT count(*), count(a.s), count(b.s) FROM {NULLS} a FULL JOIN {NULLS} b USING (k)",
        f"{ROWS * 19 // 10}\t{ROWS}\t{ROWS}",
    ),
    "a hot key on both sides": (
        f"SELECT count(*) FROM {side(0, ROWS // 2)} a SEMI JOIN {HOT} b ON a.k = b.k AND a.s <> b.s",
        f"{ROWS // 2}",
    ),
    "NOT IN": (
        f"SELECT count(*) FROM (SELECT IF(id = 1, NULL, s) AS s FROM {EVEN}) WHERE {NOT_IN.format(null_at=-1)}",
        f"{ROWS // 2 - 1}",
    ),
    "NOT IN with a NULL": (f"SELECT count(*) FROM {EVEN} WHERE id = 8 OR {NOT_IN.format(null_at=ROWS)}", "1"),
    "EXCEPT ALL": (
        "SELECT count(*) FROM (SELECT 1 FROM range(5000000) EXCEPT ALL SELECT id % 2 FROM range(10))",
        "4999995",
    ),
    "keys that are larger than their rows": (
        "SELECT count(*) FROM range(300) a JOIN range(300) b ON lpad(a.id, 100000, 'x') = lpad(b.id, 100000, 'x')",
        "300",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_it_finishes(firesteel, name):
    query, answer = CASES[name]
    assert firesteel.sql(query, "--driver-memory", "24m", "--master", "local[2]") == [answer]


def test_repeated_keys_are_dropped_from_a_side_that_is_read_in_parts(firesteel):
    few, many = "range(0, 30000, 1, 24) a", "range(0, 40000, 1, 24) b"
    keys = "nullif(abs(hash(a.id)) % 7, 6) = nullif(abs(hash(b.id)) % 4, 3)"
    script = ";".join(
        f"SELECT count(*), sum(id) FROM {left} {kind} JOIN {right} ON {keys}"
        for kind in ("SEMI", "ANTI")
        for left, right in ((few, many), (many, few))
    )
    assert firesteel.sql(script, "--conf", "spark.firesteel.spill=always") == firesteel.sql(script)


def test_an_as_of_join_of_large_sides_is_sorted(firesteel):
    left = "(SELECT id, nullif(id % 4, 3) AS k, nullif(hash(id) % 40, 7) AS t FROM range(0, 300, 1, 3)) a"
    right = "(SELECT id, nullif(id % 5, 1) AS k, nullif(hash(-id) % 30, 7) AS t FROM range(0, 200, 1, 3)) b"
    script = ";".join(
        f"SELECT a.*, b.* FROM {left} {kind} ASOF JOIN {right} MATCH_CONDITION (a.t {operator} b.t) {on} ORDER BY a.id"
        for kind, on in (("INNER", "ON a.k = b.k"), ("LEFT", "ON a.k + 1 = b.k + 1"), ("LEFT", ""))
        for operator in (">=", ">", "<=", "<")
    )
    assert firesteel.sql(script, "--conf", "spark.firesteel.spill=always") == firesteel.sql(script)
