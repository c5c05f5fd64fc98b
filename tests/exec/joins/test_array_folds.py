"""A sum over arrays that one kernel computes, against the same sum written so that its lambdas are evaluated."""

import itertools

import pytest
from nested_loop import NEVER, NO_ANSI, answers, assert_answers
from vector_forms import SPELLINGS, TERMS, fold, random_arrays, table

NO_SIMD = "spark.firesteel.simd=false"
ONE_ARRAY = [
    "aggregate(a.v, {start}, (s, z) -> s + z)",
    "reduce(a.v, {start}, (s, z) -> s + abs(z))",
    "aggregate(b.v, {start}, (s, z) -> s + z * z)",
    "aggregate(transform(a.v, x -> x * x), {start}, (s, z) -> s + z)",
    "aggregate(zip_with(a.v, b.v, (x, y) -> x - y), {start}, (s, z) -> s + z * z)",
]


def assert_as_written(firesteel, setup: str, sums: list[str], settings=()):
    """Printed numbers tell every double apart. The join gives arrays in constant and dictionary form."""
    fused = [f"SELECT a.id, b.id, {text} FROM a JOIN b ON (a.id + b.id) % 3 = 0" for text in sums]
    plain = [query.replace("(s, z) -> s + ", "(s, z) -> if(a.id < 0, NULL, s) + ") for query in fused]
    expected = answers(firesteel, setup, plain, [NEVER, *settings])
    for variant in [], [NO_SIMD]:
        assert_answers(fused, expected, answers(firesteel, setup, fused, [NEVER, *settings, *variant]), variant)
    return expected


def mixed_sizes(seed: int) -> list[str]:
    return [array for size in (3, 8, 21) for array in random_arrays(seed, 9, size, odd_share=0.2, ragged_share=0.1)]


@pytest.mark.parametrize("left, right", [("double", "double"), ("float", "float"), ("float", "double")])
def test_floating_sums_are_identical(firesteel, left, right):
    setup = table("a", mixed_sizes(1), f"{left}(x)") + table("b", mixed_sizes(2), f"{right}(x)")
    sums = [fold(term, spelling=spelling) for term, spelling in itertools.product(TERMS, SPELLINGS)]
    sums += [text.format(start="0D") for text in ONE_ARRAY]
    sums += [fold("dot", start="0.1D"), fold("dot", start="-0D"), fold("dot", b="array(0.1, 0.25, 3.0)")]
    sums += [fold("powers", finish="sqrt(s)"), fold("dot", finish="array(coalesce(string(s), 'none'), string(b.id))")]
    sums += [fold("dot", a="CAST(a.v AS ARRAY<DOUBLE>)"), fold("gaps", a="transform(a.v, x -> x + 1)")]
    sums += ["aggregate(sequence(0, 7), 0D, (s, z) -> s + a.v[z] * b.v[z])"]
    sums += [f"transform(array(a.v, b.v), w -> {fold('dot', a='w', spelling='transform')})"]
    if right == "float":
        sums += [fold(term, start="0F") for term in ("dot", "squares", "gaps")]
        sums += [text.format(start="0F") for text in ONE_ARRAY]
    found = assert_as_written(firesteel, setup, sums, [NO_ANSI])
    assert all(not answer.error and len({row.split("\t")[2] for row in answer.rows}) > 5 for answer in found)


@pytest.mark.parametrize("settings", [[], [NO_ANSI]])
@pytest.mark.parametrize("kind, scale", [("tinyint", 9), ("int", 100), ("int", 3e4), ("bigint", 3e7), ("bigint", 1e18)])
def test_integer_sums_overflow_as_written(firesteel, kind, scale, settings):
    item = f"try_cast(x * {scale} AS {kind})"
    setup = table("a", mixed_sizes(3), item) + table("b", mixed_sizes(4), item)
    starts = ["0L", "0D", "9223372036854775000L"] + ([] if kind == "bigint" else ["0"])
    sums = [fold(term, start=start) for term in ("dot", "squares", "gaps") for start in starts]
    sums += [fold("powers"), fold("wide dot"), *(text.format(start="0L") for text in ONE_ARRAY)]
    errors = {answer.error for answer in assert_as_written(firesteel, setup, sums, settings)}
    assert None in errors and (len(errors) == 1) == bool(settings)


def test_errors_are_those_of_the_lambdas(firesteel):
    setup = table("a", ["array(1D, 2D)", "NULL", "array(3D, 4D)"]) + table("b", ["array(5D, 6D)", "array(7D)"])
    sums = [
        fold("dot", spelling="transform"),
        fold("dot", spelling="from one", a="slice(a.v, 1, 0)"),
        fold("dot", finish="1 / (s - 17)"),
        fold("dot", a="if(a.id = 0, NULL, a.v)", b="array(1D, 1 / a.id)"),
        "aggregate(zip_with(a.v, transform(array(2147483647, a.id), x -> x * x), (x, y) -> x), 0D, (s, z) -> s + z)",
    ]
    assert [answer.error for answer in assert_as_written(firesteel, setup, sums)] == [
        "INVALID_ARRAY_INDEX",
        "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
        "DIVIDE_BY_ZERO",
        None,
        "ARITHMETIC_OVERFLOW",
    ]
