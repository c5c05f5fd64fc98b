"""Joins on the product, distance or cosine of two arrays, by index and by nested loop."""

import functools
import itertools
import math
import operator
import random
import re

import pytest
from nested_loop import NO_ANSI, SPILL, assert_same, every_join_type, indexes
from pyspark.sql import functions as F
from vector_forms import SPELLINGS, TERMS, fold, random_arrays, table

NO_SIMD = "spark.firesteel.simd=false"


def squares(side: str) -> str:
    return f"aggregate({side}.v, 0D, (s, x) -> s + x * x)"


DOT, DISTANCE, GAPS = fold("dot"), fold("squares"), fold("gaps")
NORM_A, NORM_B = f"sqrt({squares('a')})", f"sqrt({squares('b')})"
COSINE = f"{DOT} / ({NORM_A} * {NORM_B})"
SCORES = [
    *(fold(term) for term in TERMS),
    *(fold(term, a="b.v", b="a.v", spelling=spelling) for spelling in SPELLINGS for term in ("dot", "powers")),
    f"sqrt({DISTANCE})",
    f"-pow({DISTANCE} / 4, 0.5)",
    f"round(2 * {GAPS} - 1, 1)",
    f"float({DOT})",
    fold("powers", finish="sqrt(s)"),
    COSINE,
    f"round(1 - {COSINE}, 2)",
    f"{DOT} / sqrt({squares('b')} * {squares('a')})",
    f"{DOT} / {NORM_B} / {NORM_A}",
    f"try_divide({DOT}, {NORM_A} * {NORM_B})",
    f"{DOT} / nullif({NORM_A} * {NORM_B}, 0)",
    f"coalesce({COSINE}, 2)",
    f"if({NORM_A} = 0 OR {NORM_B} = 0, 2, {COSINE})",
    f"CASE WHEN {NORM_A} * {NORM_B} <> 0 THEN 1 - {COSINE} ELSE -1 END",
    f"{DOT} / ({NORM_A} * {NORM_B} + 0.5)",
    f"{DOT} / (float(a.id - 3) * float(b.id - 2))",
    fold("dot", finish=f"s / {NORM_B}"),
]
FUNCTIONS = [
    "vector_inner_product(a.v, b.v)",
    "vector_l2_distance(b.v, a.v)",
    "vector_cosine_similarity(a.v, b.v)",
    "1 - vector_cosine_similarity(a.v, b.v)",
    "vector_inner_product(a.v, b.v) / (vector_norm(a.v) * vector_norm(b.v))",
    "vector_inner_product(vector_normalize(a.v), vector_normalize(b.v))",
]


def tables(size: int, item: str = "x", right_rows: int = 50, **shares) -> str:
    return table("a", random_arrays(1, 15, size, **shares), item) + table(
        "b", random_arrays(2, right_rows, size, **shares), item
    )


def at_own_scores(score: str) -> list[str]:
    """Each left row's limit is its score with one right row, so that the least error in a bound loses a pair."""
    limits = f"(SELECT a.*, double({score}) t FROM a JOIN b ON b.id = a.id) a"
    return [f"SELECT a.id, b.id FROM {limits} LEFT JOIN b ON {score} {order} a.t" for order in ("<=", ">=")]


def best_three(score: str) -> list[str]:
    """Of pairs that tie, any may be taken, so only their scores are compared."""
    return [
        f"SELECT id, score FROM (SELECT a.id, {score} score, row_number() OVER (PARTITION BY a.id ORDER BY {score} "
        f"{direction}) place FROM a CROSS JOIN b) WHERE place <= 3"
        for direction in ("ASC", "DESC")
    ]


def assert_served(firesteel, setup: str, queries: list[str], settings=(), variants=([], [NO_SIMD]), may_fail=False):
    labels = indexes(firesteel, setup, queries, settings)
    assert not [query for query, label in zip(queries, labels, strict=True) if label != "vector"]
    found = assert_same(firesteel, setup, queries, settings, variants=variants, may_fail=may_fail)
    assert all(answer.error or answer.rows for answer in found)
    return found


def queries_of(scores: list[str]) -> list[str]:
    return [query for score in scores for query in at_own_scores(score) + best_three(score)]


@pytest.mark.parametrize("size, item, variant", [(2, "x", [NO_SIMD]), (11, "float(x)", [])])
def test_every_form_with_odd_arrays(firesteel, size, item, variant):
    setup = tables(size, item, odd_share=0.15, ragged_share=0.1)
    assert_served(firesteel, setup, queries_of(SCORES), [NO_ANSI], [variant])


@pytest.mark.parametrize("size", [3, 19])
def test_vector_functions_and_sums_of_floats(firesteel, size):
    scores = FUNCTIONS + [fold(term, start="0F") for term in ("dot", "squares", "gaps")]
    assert_served(firesteel, tables(size, "float(x)", odd_share=0.15), queries_of(scores), [NO_ANSI])


@pytest.mark.parametrize("size", [4, 17])
@pytest.mark.parametrize(
    "item", ["x + 1e7", "x * 1e80", "x * 1e-160", "x * pow(1e3, id % 9)", "float(x * 1e-21)", "float(x + 300)"]
)
def test_offsets_and_scales(firesteel, size, item):
    setup = tables(size, item, right_rows=140)
    assert_served(firesteel, setup, queries_of([DOT, DISTANCE, GAPS, COSINE]), [NO_ANSI])


def test_every_join_type(firesteel):
    conditions = [f"{DISTANCE} < 4 AND a.id <> b.id", f"0.9 < {COSINE}", f"{GAPS} BETWEEN 1 AND 5", f"{DISTANCE} = 0"]
    queries = [query for condition in conditions for query in every_join_type(condition)]
    setup = tables(12, right_rows=140, odd_share=0.02, ragged_share=0.05)
    assert_same(firesteel, setup, queries, [NO_ANSI], variants=[[], [NO_SIMD], [SPILL]])
    assert indexes(firesteel, setup, queries[:6], [NO_ANSI]) == ["vector"] * 6


def test_odd_limits(firesteel):
    limit = "array(double('nan'), double('inf'), double('-inf'), NULL, -0D, -1D, 1e308D, -1e308D, 1e-320D)[a.id % 9]"
    scores = [DOT, f"sqrt({DISTANCE})", f"float({GAPS} * 1e38)", f"1 - {COSINE}"]
    queries = [
        f"SELECT a.id, b.id FROM a LEFT JOIN b ON {score} {order} {limit}" for score in scores for order in ("<", ">=")
    ]
    assert_served(firesteel, tables(5, odd_share=0.1), queries, [NO_ANSI])


def test_roots_of_negative_numbers_and_choices_that_are_no_guards(firesteel):
    scores = [f"sqrt({DOT})", f"-sqrt(1 - {DISTANCE})", f"sqrt(2 - 2 * {COSINE})"]
    scores += [f"if({NORM_A} > 0, 2, {COSINE})", f"if(b.v[0] > 0, {COSINE}, 2)", f"nullif({DOT}, 0)"]
    assert_same(firesteel, tables(5), queries_of(scores), [NO_ANSI])


def test_errors_are_raised_for_pairs_that_are_far_apart(firesteel):
    plain = random_arrays(3, 40, 3, odd_share=0)
    cases = [
        ("array(0D, 0D, 0D)", "x", f"{COSINE} > 2", "DIVIDE_BY_ZERO"),
        ("array(9D, 9D)", "x", f"{fold('squares', spelling='transform')} < 0", "INVALID_ARRAY_INDEX"),
        ("array(9D, 9D)", "float(x)", "vector_l2_distance(a.v, b.v) < 0", "VECTOR_DIMENSION_MISMATCH"),
        ("array(9D, 9D, 5e4D)", "int(x)", f"{fold('squares', start='0L')} < 0", "ARITHMETIC_OVERFLOW"),
    ]
    for odd, item, condition, error in cases:
        setup = table("a", plain[:9], item) + table("b", [*plain, odd], item)
        found = assert_served(firesteel, setup, every_join_type(condition)[:4], variants=[[]], may_fail=True)
        assert {answer.error for answer in found} == {error}


def test_integer_items(firesteel):
    scores = [fold("dot", start="0"), fold("squares", start="0L"), fold("powers"), fold("gaps")]
    assert_served(firesteel, tables(7, "int(x * 40)", ragged_share=0.1), queries_of(scores))


def spread(name: str, rows: int, size: int, item: str) -> str:
    """`item` is an expression of u, which is uniform from 0 to 1."""
    uniform = f"transform(sequence(1, {size}), i -> pmod(hash('{name}', id, i), 1000) / 1000)"
    return f"CACHE TABLE {name} AS SELECT id, transform({uniform}, u -> {item}) v FROM range({rows});\n"


@pytest.mark.parametrize(
    "left_rows, right_rows, size, item",
    [
        (20, 2300, 2, "if(id % 97 = 50, double('nan'), u - 0.5)"),  # a tree of three levels
        (20, 1100, 3, "round(u * 2) + 1"),  # a tree of many equal rows
        (5, 2300, 11, "u"),  # several runs of panels
        (230, 230, 11, "u"),  # several blocks of left rows
        (13, 13, 3000, "u"),
    ],
)
def test_larger_inputs(firesteel, left_rows, right_rows, size, item):
    setup = spread("a", left_rows, size, item) + spread("b", right_rows, size, item)
    queries = queries_of([DOT, DISTANCE, GAPS, COSINE])
    queries = [re.sub(r"^SELECT a.id, b.id", "SELECT count(*), sum(hash(a.id, b.id))", query) for query in queries]
    assert_served(firesteel, setup, queries, variants=[[]])
    assert_same(firesteel, setup, every_join_type(f"{DISTANCE} < {size / 12} AND (a.id + b.id) % 7 = 0")[4:6])


@pytest.mark.not_under("optimizer", reason="it reads the plan")
def test_dataframes_are_served(spark, capsys):
    def total(terms):
        return F.aggregate(terms, F.lit(0.0), lambda s, x: s + x)

    def norm(column):
        return F.sqrt(total(F.transform(column, lambda x: x**2)))

    rng = random.Random(5)
    arrays = [[rng.gauss(0, 1) for _ in range(12)] for _ in range(80)]
    frame = spark.createDataFrame(list(enumerate(arrays)), "id int, v array<double>").withColumn("norm", norm("v"))
    a, b = frame.toDF("i", "x", "m"), frame.toDF("j", "y", "n")
    product = total(F.zip_with("x", "y", lambda x, y: x * y))
    cosine = F.when((a.m != 0) & (b.n != 0), product / (a.m * b.n)).otherwise(0.0)
    distance = F.sqrt(total(F.zip_with("x", "y", lambda x, y: F.pow(x - y, 2))))
    near = a.crossJoin(b).withColumn("distance", distance).where(F.col("distance") < 4)
    alike = a.join(b, cosine > 0.5)
    for pairs in near, alike:
        pairs.explain()
        assert "index=[vector]" in capsys.readouterr().out

    def dot(x, y):
        return functools.reduce(operator.add, map(operator.mul, x, y))

    every_pair = list(itertools.product(enumerate(arrays), repeat=2))
    assert {(row.i, row.j) for row in near.collect()} == {
        (i, j) for (i, x), (j, y) in every_pair if math.dist(x, y) < 4
    }
    assert {(row.i, row.j): row.product for row in alike.withColumn("product", product).collect()} == {
        (i, j): dot(x, y) for (i, x), (j, y) in every_pair if dot(x, y) > 0.5 * math.hypot(*x) * math.hypot(*y)
    }
