"""Every method and every type of join gives the rows of the nested loop, also when it spills or passes through bytes.

FIRESTEEL_JOIN_SEEDS says how many seeds to try.
"""

import os
from random import Random

import pytest
import random_joins as joins
from nested_loop import AUTO, BYTES, NO_ANSI, SPILL, assert_answers, assert_same, every_join_type
from ordered_types import MIXED, TYPES, ZONE

pytestmark = pytest.mark.not_under("spill", "executor", reason="it tries those settings itself")

SMALL, LARGE = [45, 130], [250, 2600]
VARIANTS = [[], [SPILL], [BYTES, "spark.firesteel.simd=false"]]
SUBTRACTABLE = [name for name, kind in TYPES.items() if kind.distance]
SOME_TYPES = ["int", "double", "wide decimal", "long string", "date", "struct"]


@pytest.fixture(params=range(int(os.environ.get("FIRESTEEL_JOIN_SEEDS", "1"))))
def draw(request):
    return Random(request.node.name)


def check(firesteel, setup, queries, settings=(), variants=VARIANTS, may_fail=False):
    found = assert_same(firesteel, setup, queries, [ZONE, *settings], variants=variants, may_fail=may_fail)
    assert len({(answer.error, *answer.rows) for answer in found}) > 1, "the queries tell nothing apart"


def conditions(draw, forms, count, distance=None):
    chosen = draw.sample(forms * (count // len(forms) + 1), count)
    return [joins.with_more(draw, joins.spell(draw, form, distance)) for form in chosen]


def is_number(name):
    return not TYPES[name].name.startswith(("DATE", "TIMESTAMP", "INTERVAL"))


def bands_of(name):
    if is_number(name):
        return joins.BANDS + joins.NUMBER_BANDS
    return joins.BANDS + ([] if "interval" in name else joins.DAY_BANDS)


def any_conditions(draw, count):
    """For tables that have all the columns."""
    forms = [form for forms in joins.METHODS.values() for form in forms]
    either = [f"{draw.choice(forms)} OR {draw.choice(forms)}" for _ in range(6)]
    both = [f"{draw.choice(forms)} AND {draw.choice(forms)}" for _ in range(6)]
    return conditions(draw, forms + either + both, count)


@pytest.mark.parametrize("names", [(name, name) for name in TYPES] + MIXED, ids=" and ".join)
def test_ranges_and_disjunctions(firesteel, draw, names):
    setup = joins.tables(draw, [TYPES[name] for name in names], SMALL, edge_percent=15)
    forms = joins.RANGES + joins.DISJUNCTIONS
    check(firesteel, setup, [joins.join(draw, condition) for condition in conditions(draw, forms, 24)])


@pytest.mark.parametrize("edge_percent", [0, 12])
@pytest.mark.parametrize("name", SUBTRACTABLE)
def test_bands(firesteel, draw, name, edge_percent):
    """At the edges, differences wrap around or become NULL. Those of intervals fail even without ANSI mode."""
    kind = TYPES[name]
    setup = joins.tables(draw, [kind, kind], SMALL, edge_percent if "INTERVAL" not in kind.distance.name else 0)
    queries = [joins.join(draw, condition) for condition in conditions(draw, bands_of(name), 14, kind.distance)]
    check(firesteel, setup, queries, [NO_ANSI] if edge_percent else [])


@pytest.mark.parametrize("name", SUBTRACTABLE)
def test_bands_that_overflow(firesteel, draw, name):
    """The joins here test every pair, so the nested loop's error does not depend on its order."""
    kind = TYPES[name]
    setup = joins.tables(draw, [kind, kind], [9, 40], edge_percent=4)
    forms = [form for form in bands_of(name) if " AND " not in form]
    tested = [joins.spell(draw, form, kind.distance) for form in forms]
    queries = [joins.join(draw, condition, joins.JOINS[:4]) for condition in tested]
    assert_same(firesteel, setup, queries, [ZONE], variants=VARIANTS, may_fail=True)


@pytest.mark.parametrize("name", SOME_TYPES[:4])
def test_ranges_among_thousands_of_rows(firesteel, draw, name):
    setup = joins.tables(draw, [TYPES[name]] * 2, draw.choice([LARGE, [2100, 2200]]) if name == "int" else LARGE, 1)
    tested = conditions(draw, joins.RANGES[:12] + joins.DISJUNCTIONS[:6], 8)
    queries = [joins.checksum(joins.join(draw, condition)) for condition in tested]
    check(firesteel, setup, queries, variants=[*VARIANTS, [AUTO]])


@pytest.mark.parametrize("label", joins.METHODS, ids=str)
def test_each_method_in_every_type_of_join(firesteel, draw, label):
    setup = joins.tables(draw, [TYPES["int"]] * 2, SMALL, edge_percent=8, with_others=True)
    alone = joins.spell(draw, draw.choice(joins.METHODS[label]))
    beside_others = conditions(draw, joins.METHODS[label], len(joins.JOINS))
    queries = [joins.join(draw, condition, [form]) for condition, form in zip(beside_others, joins.JOINS, strict=True)]
    check(firesteel, setup, every_join_type(alone) + queries)


@pytest.mark.parametrize("settings", [[], [NO_ANSI]], ids=["ansi", "not ansi"])
def test_methods_together(firesteel, draw, settings):
    setup = joins.tables(draw, [TYPES["double"]] * 2, SMALL, edge_percent=8, with_others=True)
    check(firesteel, setup, [joins.join(draw, condition) for condition in any_conditions(draw, 30)], settings)


@pytest.mark.parametrize("name", SOME_TYPES)
def test_aggregates(firesteel, draw, name):
    setup = joins.tables(draw, [TYPES[name]] * 2, SMALL, edge_percent=8, with_others=True)
    tested = conditions(draw, joins.RANGES[:4] * 4 + joins.RANGES + ["true"] * 4, 30) + any_conditions(draw, 8)
    check(firesteel, setup, [joins.aggregation(draw, condition) for condition in tested])


@pytest.mark.parametrize("name", SOME_TYPES)
def test_top_k(firesteel, draw, name):
    setup = joins.tables(draw, [TYPES[name]] * 2, [40, 170], edge_percent=8, with_others=True)
    tested = conditions(draw, ["true"] * 12 + ["R.x < L.x"] * 6 + joins.RANGES[:4], 24) + any_conditions(draw, 4)
    scores = joins.SCORES + joins.METHOD_SCORES
    check(firesteel, setup, [joins.top_k(draw, condition, draw.choice(scores)) for condition in tested])


@pytest.mark.parametrize("name", [name for name in SUBTRACTABLE if is_number(name)])
def test_top_k_by_scores_at_the_edges_of_a_type(firesteel, draw, name):
    setup = joins.tables(draw, [TYPES[name]] * 2, [30, 170], edge_percent=draw.choice([0, 10]))
    check(firesteel, setup, [joins.top_k(draw, "true", score) for score in joins.NUMBER_SCORES], [NO_ANSI])


@pytest.mark.parametrize("name", SOME_TYPES)
def test_asof_and_nearest_by_give_what_a_window_gives(firesteel, draw, name):
    setup = joins.tables(draw, [TYPES[name]] * 2, [40, 170], edge_percent=8, with_others=True)
    scores = draw.sample(joins.SCORES[3:] + joins.METHOD_SCORES, 6)
    spellings = [joins.as_of(draw) for _ in range(8)] + [joins.nearest_by(draw, score) for score in scores]
    queries, windows = map(list, zip(*spellings, strict=True))
    expected = assert_same(firesteel, setup, windows, variants=[])
    assert_answers(queries, expected, assert_same(firesteel, setup, queries, variants=VARIANTS))


def test_aggregates_and_top_k_among_thousands_of_rows(firesteel, draw):
    setup = joins.tables(draw, [TYPES["double"]] * 2, [70, 2300], edge_percent=4, with_others=True)
    queries = [joins.aggregation(draw, condition) for condition in conditions(draw, joins.RANGES[:6], 8)]
    queries += [joins.top_k(draw, "true", score) for score in draw.sample(joins.SCORES + joins.METHOD_SCORES, 5)]
    queries += [joins.top_k(draw, condition, "R.x") for condition in conditions(draw, joins.RANGES[:2], 3)]
    check(firesteel, setup, queries, variants=[*VARIANTS, [AUTO]])


@pytest.mark.parametrize("sizes", [[0, 20], [1, 20], [1, 2]], ids=str)
def test_tables_of_few_rows(firesteel, draw, sizes):
    setup = joins.tables(draw, [TYPES["int"]] * 2, sizes, edge_percent=8, with_others=True)
    queries = [joins.join(draw, condition) for condition in any_conditions(draw, 20)]
    queries += [joins.aggregation(draw, condition) for condition in conditions(draw, joins.RANGES, 10)]
    queries += [joins.top_k(draw, "true", score) for score in joins.METHOD_SCORES]
    check(firesteel, setup, queries)
