"""Joins give what a loop in Python gives. The engine's own nested loop shares its probe with the indexes, so it is
checked here too."""

import math
from dataclasses import dataclass
from random import Random

import pytest
from nested_loop import ALWAYS, BYTES, JOIN_TYPES, NEVER, SPILL, Answer, answers, assert_answers


@dataclass(frozen=True)
class Row:
    id: int
    k: int | None
    x: float | None
    y: float | None


def random_rows(draw, count):
    def number(usual):
        return draw.choice([None, math.nan, math.inf, -math.inf, -0.0]) if draw.random() < 0.12 else float(usual)

    starts = [draw.randrange(-9, 60) for _ in range(count)]
    return [
        Row(at, draw.choice([None, 1, 2, 3]), number(start), number(start + draw.randrange(-1, 5)))
        for at, start in enumerate(starts)
    ]


def table(name, rows):
    def double(value):
        return "double(NULL)" if value is None else f"double('{value}')"

    values = ", ".join(f"({row.id}, {row.k or 'NULL'}, {double(row.x)}, {double(row.y)})" for row in rows)
    return f"CACHE TABLE {name} AS SELECT /*+ REPARTITION(3) */ * FROM VALUES {values} AS t(id, k, x, y);\n"


def order(value):
    """NULL is first, and NaN is last and equals itself."""
    if value is None:
        return (0, 0)
    return (2, 0) if math.isnan(value) else (1, value)


def less(a, b):
    return a is not None and b is not None and order(a) < order(b)


def equal(a, b):
    return a is not None and order(a) == order(b)


def at_most(a, b):
    return less(a, b) or equal(a, b)


CONDITIONS = {
    "a.x < b.x": lambda a, b: less(a.x, b.x),
    "a.x BETWEEN b.x AND b.y": lambda a, b: at_most(b.x, a.x) and at_most(a.x, b.y),
    "b.x > a.x AND b.x <= a.y": lambda a, b: less(a.x, b.x) and at_most(b.x, a.y),
    "a.x < b.y AND b.x < a.y AND a.k <=> b.k": lambda a, b: less(a.x, b.y) and less(b.x, a.y) and a.k == b.k,
    "a.k = b.k AND a.x >= b.x AND b.id > 9": lambda a, b: equal(a.k, b.k) and at_most(b.x, a.x) and b.id > 9,
    "abs(a.x - b.x) < 2": lambda a, b: a.x is not None and b.x is not None and abs(a.x - b.x) < 2,
    "a.x = b.x OR a.y = b.y": lambda a, b: equal(a.x, b.x) or equal(a.y, b.y),
    "(a.id * b.id + a.id) % 53 = 7": lambda a, b: (a.id * b.id + a.id) % 53 == 7,
}
RANKED = "SELECT i, j FROM (SELECT a.id i, b.id j, {} place FROM {{a}} JOIN {{b}} ON {{condition}}) WHERE place <= 2"
QUERIES = JOIN_TYPES | {
    "in": "SELECT a.id, (a.k IN (SELECT b.k FROM {b} WHERE {condition})) IS TRUE FROM {a}",
    "not in": "SELECT a.id FROM {a} WHERE a.k NOT IN (SELECT b.k FROM {b} WHERE {condition})",
    "grouped": "SELECT a.id, count(*), count(b.k), max(b.id) FROM {a} LEFT JOIN {b} ON {condition} GROUP BY a.id",
    "total": "SELECT count(*), sum(a.id), sum(b.id), sum(a.id * b.id) FROM {a} JOIN {b} ON {condition}",
    "first two": RANKED.format("row_number() OVER (PARTITION BY a.id ORDER BY b.x DESC, b.id)"),
    "best two": RANKED.format("rank() OVER (PARTITION BY a.id ORDER BY b.y)"),
}


def expected_rows(left, right, holds):
    """By the names in QUERIES."""
    matches = {a: [b for b in right if holds(a, b)] for a in left}
    inner = [(a.id, b.id) for a in left for b in matches[a]]
    lone_left = [(a.id, None) for a in left if not matches[a]]
    lone_right = [(None, j) for j in {b.id for b in right} - {j for _, j in inner}]

    def is_in(a):
        keys = [b.k for b in matches[a]]
        if a.k is not None and a.k in keys:
            return True
        return None if keys and (a.k is None or None in keys) else False

    def summary(found):
        return max(len(found), 1), sum(b.k is not None for b in found), max((b.id for b in found), default=None)

    def first_two(found):
        return sorted(found, key=lambda b: (order(b.x), -b.id), reverse=True)[:2]

    def best_two(found):
        return [b for b in found if sum(order(other.y) < order(b.y) for other in found) < 2]

    return {
        "inner": inner,
        "left": inner + lone_left,
        "right": inner + lone_right,
        "full": inner + lone_left + lone_right,
        "semi": [(a.id,) for a in left if matches[a]],
        "anti": [(a.id,) for a in left if not matches[a]],
        "exists": [(a.id, bool(matches[a])) for a in left],
        "scalar": [(a.id, sum(b.id for b in matches[a]) if matches[a] else None) for a in left],
        "in": [(a.id, is_in(a) is True) for a in left],
        "not in": [(a.id,) for a in left if is_in(a) is False],
        "grouped": [(a.id, *summary(matches[a])) for a in left],
        "total": [(len(inner), sum(i for i, _ in inner), sum(j for _, j in inner), sum(i * j for i, j in inner))],
        "first two": [(a.id, b.id) for a in left for b in first_two(matches[a])],
        "best two": [(a.id, b.id) for a in left for b in best_two(matches[a])],
    }


def as_answer(rows):
    return Answer(sorted("\t".join("NULL" if value is None else str(value).lower() for value in row) for row in rows))


@pytest.mark.parametrize("sizes", [(30, 90), (90, 30)], ids=str)
def test_every_type_of_join_gives_the_rows_of_a_loop_in_python(firesteel, sizes):
    draw = Random(str(sizes))
    left, right = (random_rows(draw, size) for size in sizes)
    queries, expected = [], []
    for condition, holds in CONDITIONS.items():
        rows = expected_rows(left, right, holds)
        queries += [query.format(a="a", b="b", condition=condition) for query in QUERIES.values()]
        expected += [as_answer(rows[name]) for name in QUERIES]
    for settings in [NEVER], [NEVER, SPILL], [ALWAYS], [ALWAYS, SPILL], [ALWAYS, BYTES]:
        actual = answers(firesteel, table("a", left) + table("b", right), queries, settings)
        assert_answers(queries, expected, actual, f"under {settings}")


def test_extremes_of_long_values_under_a_range(firesteel):
    query = """SELECT a.id, max(b.s), min(b.d) FROM range(4000) a
               JOIN (SELECT id, concat('a long common prefix ', id) s, CAST(id AS DECIMAL(28, 1)) d FROM range(3000)) b
               ON b.id > a.id GROUP BY a.id ORDER BY 1 LIMIT 2"""
    assert firesteel.sql(query) == ["0\ta long common prefix 999\t1.0", "1\ta long common prefix 999\t2.0"]
