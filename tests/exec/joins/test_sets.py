"""Joins on the items of arrays give the nested loop's rows when they search by the inverted index."""

import random
from functools import partial

import pytest
from nested_loop import NO_ANSI, SPILL, assert_same_by_index, every_join_type, pairs

LABEL = "set overlap"
check = partial(assert_same_by_index, LABEL)

SHARED = "size(array_intersect(a.w, b.w))"
UNION = "size(array_union(a.w, b.w))"

MEMBERSHIPS = [
    "array_contains(a.w, b.v)",
    "array_contains(b.w, a.v)",
    "arrays_overlap(a.w, b.w)",
    "arrays_overlap(b.w, a.w) = true",
    "exists(a.w, x -> array_contains(b.w, x))",
    "exists(b.w, x -> x = a.v)",
]
COUNTS = [
    *(f"{SHARED} {test}" for test in ("> 0", ">= 3", "= 2", "!= 0", "= 0", ">= 0", "> -1", "< 2", "!= 1", "> 1.5")),
    *(f"{SHARED} {test}" for test in ("BETWEEN 2 AND 3", ">= a.n", "> b.n", "= size(a.w)", "= size(b.w)", "= -1")),
    "cardinality(array_intersect(b.w, a.w)) >= 2",
    "array_size(array_intersect(a.w, b.w)) < 1",
    "size(array_except(a.w, b.w)) = 0",
    "size(array_except(b.w, a.w)) = 0",
    "size(array_except(a.w, b.w)) != 0",
    "size(array_except(b.w, a.w)) != 0",
    "size(array_except(a.w, b.w)) + size(array_except(b.w, a.w)) <= 2",
    "forall(a.w, x -> array_contains(b.w, x))",
    "forall(b.w, x -> array_contains(a.w, x))",
    f"{UNION} <= 4",
    f"{SHARED} >= 0.5 * least(size(a.w), size(b.w))",
    f"try_divide({SHARED}, {UNION}) >= 0.5",
    f"arrays_overlap(a.w, b.w) AND {SHARED} >= 2 AND a.id < b.id",
]
# Each divides by zero for two empty arrays.
RATIOS = [
    f"{SHARED} / {UNION} >= 0.5",
    f"1 - {SHARED} / {UNION} < 0.4",
    f"{SHARED} * 1.0 / {UNION} > 0.333333333333",
    f"{SHARED} / size(array_distinct(concat(a.w, b.w))) >= 0.6",
    f"{SHARED} / (size(a.w) + size(b.w) - {SHARED}) >= 0.4",
    f"2 * {SHARED} / (size(a.w) + size(b.w)) > 0.6",
    f"{SHARED} / sqrt(size(a.w) * size(b.w)) >= 0.7",
    f"{SHARED} / greatest(size(a.w), size(b.w)) >= 0.5",
    "size(array_intersect(slice(a.w, 1, 4), b.w)) / size(array_union(slice(a.w, 1, 4), b.w)) >= 0.5",
]
# An item of each type, from the number x.
ITEMS = {
    "int": "x",
    "string": "repeat(string(x), x)",
    "double": "CASE x WHEN 0 THEN double('NaN') WHEN 1 THEN 0D WHEN 2 THEN double('-0.0') ELSE x / 4 END",
    "decimal": "CAST(x AS DECIMAL(30, 2))",
    "struct": "named_struct('p', x % 3, 'q', nullif(x div 3, 1))",
    "array": "array(x % 3, nullif(x div 3, 1))",
}


def tables(seed: int, rows: tuple[int, int], longest: int, item: str = "x") -> str:
    """Tables a and b with an array w and an item v. Small numbers are frequent, and repeat within an array."""
    draw = random.Random(seed)

    def number() -> str:
        return "NULL" if draw.random() < 0.04 else str(int(draw.random() ** 3 * 8 * longest))

    def variant(numbers: list[str]) -> str:
        kept = [text if draw.random() < 0.8 else number() for text in numbers if draw.random() < 0.9]
        return f"array({', '.join(kept)})"

    originals = [[number() for _ in range(draw.randint(1, longest))] for _ in range(25)]
    statements = []
    for name, count in zip("ab", rows, strict=True):
        arrays = [variant(draw.choice(originals)) for _ in range(count)] + ["NULL", "array()", "array(NULL)"]
        values = ", ".join(
            f"({at}, {array}, {number()}, {draw.choice([-1, 0, 1, 2, 3, 'NULL'])})" for at, array in enumerate(arrays)
        )
        statements.append(
            f"CACHE TABLE {name} AS SELECT id, n, transform(numbers, x -> IF(x IS NULL, NULL, {item})) w, "
            f"IF(x IS NULL, NULL, {item}) v FROM VALUES {values} t(id, numbers, x, n);"
        )
    return "".join(statements)


SMALL = tables(1, (40, 60), 7)


@pytest.mark.parametrize("settings", [[], [NO_ANSI]], ids=["ansi", "size of NULL is -1"])
@pytest.mark.parametrize("join", ["JOIN", "LEFT JOIN"])
def test_every_form(firesteel, join, settings):
    found = check(firesteel, SMALL, pairs(MEMBERSHIPS + COUNTS, join), settings)
    assert len({len(answer.rows) for answer in found}) > 15


@pytest.mark.parametrize("name", ITEMS)
def test_every_type_of_item(firesteel, name):
    queries = pairs([*MEMBERSHIPS, f"{SHARED} >= 2", f"{UNION} = 4"], "LEFT JOIN")
    check(firesteel, tables(2, (25, 30), 5, ITEMS[name]), queries)


def test_keys_of_maps_and_items_of_another_type(firesteel):
    keyed = "map_from_entries(transform(array_distinct(array_compact({0}.w)), x -> (x, 1)))"
    conditions = [
        f"map_contains_key({keyed.format('a')}, b.v)",
        f"map_contains_key({keyed.format('b')}, a.v)",
        "array_contains(a.w, bigint(b.v))",
        "array_contains(b.w, a.v / 2)",
    ]
    assert all(answer.rows for answer in check(firesteel, SMALL, pairs(conditions)))


def test_every_join_type(firesteel):
    conditions = [*MEMBERSHIPS[:3], f"{SHARED} >= 2", f"{SHARED} >= b.n AND a.n > 0 AND b.n > 0"]
    queries = [query for condition in conditions for query in every_join_type(condition)]
    assert all(answer.rows for answer in check(firesteel, SMALL, queries, variants=[[], [SPILL]]))


def test_a_ratio_of_two_empty_arrays_fails_only_in_ansi_mode(firesteel):
    assert {answer.error for answer in check(firesteel, SMALL, pairs(RATIOS), may_fail=True)} == {"DIVIDE_BY_ZERO"}
    assert all(answer.rows for answer in check(firesteel, SMALL, pairs(RATIOS), [NO_ANSI]))
    guarded = [f"size(a.w) > 0 AND size(b.w) > 0 AND {test}" for test in RATIOS]
    assert all(answer.rows for answer in check(firesteel, SMALL, pairs(guarded)))


def test_long_arrays_are_searched_by_their_rarest_items(firesteel):
    conditions = [
        f"{SHARED} >= 12",
        f"{SHARED} = 7",
        f"try_divide({SHARED}, {UNION}) >= 0.6",
        "size(array_except(b.w, a.w)) = 0",
    ]
    queries = pairs(conditions, "LEFT JOIN") + [f"SELECT id FROM a LEFT SEMI JOIN b ON {test}" for test in conditions]
    assert all(answer.rows for answer in check(firesteel, tables(3, (8, 1100), 20), queries))


@pytest.mark.parametrize("settings", [[], [NO_ANSI]], ids=["ansi", "size of NULL is -1"])
def test_best_matches(firesteel, settings):
    scores = [
        f"{SHARED} DESC",
        SHARED,
        f"try_divide({SHARED}, {UNION}) DESC",
        f"1 - try_divide({SHARED}, size(a.w) + size(b.w) - {SHARED})",
    ]
    queries = [
        f"SELECT * FROM (SELECT a.id, b.id, row_number() OVER (PARTITION BY a.id ORDER BY {score}, b.id) r "
        f"FROM a CROSS JOIN b) WHERE r <= {count}"
        for score in scores
        for count in (1, 3)
    ]
    assert all(answer.rows for answer in check(firesteel, tables(4, (30, 300), 8), queries, settings))
