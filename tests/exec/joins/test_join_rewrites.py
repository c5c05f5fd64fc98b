"""Conditions and operators that are rewritten around a join give the rows of the plain nested loop."""

import pytest
from nested_loop import ALWAYS, AUTO, NEVER, NO_ANSI, OPTIMIZED, SPILL, answers, every_join_type, printed

TABLES = """
    CACHE TABLE a AS SELECT id, id % 4 k, IF(id % 11 = 0, NULL, pmod(hash(id), 200)) x FROM range(0, 300, 1, 3);
    CACHE TABLE b AS SELECT id, IF(id % 40 = 0, NULL, id) tag, id % 5 k, IF(id % 7 = 0, NULL, pmod(hash(id, 1), 200)) x,
        IF(id % 9 = 0, NULL, pmod(hash(id, 2), 200)) y FROM range(0, 500, 1, 3)"""


def assert_as_nested_loop(firesteel, queries, *settings):
    expected = answers(firesteel, TABLES, queries, [NEVER, *settings])
    assert not any(answer.error for answer in expected)
    for use in ALWAYS, AUTO:
        assert answers(firesteel, TABLES, queries, [use, *settings]) == expected


def plan_of(firesteel, query):
    return "\n".join(printed(firesteel, TABLES, [f"EXPLAIN {query}"], [OPTIMIZED])[0].rows)


@pytest.mark.parametrize("settings", [[], [SPILL]], ids=["in memory", "spilling"])
def test_an_outer_join_that_is_filtered_for_nulls(firesteel, settings):
    queries = [
        f"SELECT a.id, b.id, b.y FROM {sides} ON {condition} WHERE b.{column} IS NULL{rest}"
        for sides in ("a LEFT JOIN b", "b RIGHT JOIN a")
        for condition in ("b.x > a.x", "b.k = a.k AND b.x > a.x + 150", "b.x = a.x", "b.x > a.x + 190 OR b.y = a.x")
        for column in ("x", "tag", "id")
        for rest in ("", " AND a.id % 2 = 0", " OR b.y < 3")
    ]
    assert_as_nested_loop(firesteel, queries, *settings)


@pytest.mark.parametrize("column", ["x", "tag"])
def test_an_outer_join_that_is_filtered_for_nulls_is_an_anti_join(firesteel, column):
    plan = plan_of(firesteel, f"SELECT a.id FROM a LEFT JOIN b ON b.x > a.x WHERE b.{column} IS NULL")
    assert " anti " in plan and " outer " not in plan


CHOICES = [
    "CASE WHEN b.y IS NULL THEN a.x >= b.x + 190 ELSE a.x >= b.x AND a.x < b.y END",
    "CASE WHEN a.x < b.x THEN false WHEN a.x < b.x + 3 THEN true END",
    "CASE b.k WHEN 0 THEN a.x = b.x WHEN 1 THEN a.x = b.y WHEN 2 THEN NULL ELSE a.id = b.id END",
    "IF(b.k = 0, a.x = b.x, a.x BETWEEN b.y AND b.y + 600 DIV b.k % 3)",
    "coalesce(a.x BETWEEN b.x AND b.x + 2, false)",
]


@pytest.mark.parametrize("settings", [[], [NO_ANSI]], ids=["ansi", "legacy"])
def test_a_condition_that_chooses(firesteel, settings):
    conditions = [*CHOICES, *(f"NOT ({choice}) AND a.id < 20" for choice in CHOICES)]
    assert_as_nested_loop(firesteel, [query for test in conditions for query in every_join_type(test)], *settings)


@pytest.mark.parametrize("condition", CHOICES)
def test_a_condition_that_chooses_is_indexed(firesteel, condition):
    assert "index=[" in plan_of(firesteel, f"SELECT a.id, b.id FROM a JOIN b ON {condition}")


def test_one_sided_values_over_a_product_are_computed_for_rows(firesteel):
    query = "SELECT sum(length(md5(string(a.id)) || b.id) * length(hex(b.x))) FROM a CROSS JOIN b"
    above, _, below = plan_of(firesteel, query).partition("Join inner")
    assert "concat(operand#" in above and "md5" in below
    plain = answers(firesteel, TABLES, [query], ["spark.firesteel.optimizer=false"])
    assert answers(firesteel, TABLES, [query]) == plain


def test_a_one_sided_value_that_fails_raises_nothing_for_a_row_with_no_pair(firesteel):
    query = "SELECT count(*), max(a.id DIV a.k + b.id) FROM a JOIN b ON a.k > b.k"
    assert_as_nested_loop(firesteel, [query])
