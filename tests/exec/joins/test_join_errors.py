"""An operand that fails for some rows raises its error where the nested loop does, and nowhere else."""

import pytest
from nested_loop import BYTES, NO_ANSI, SPILL, assert_same, every_join_type

VARIANTS = [[], [SPILL], [BYTES]]
COLUMNS = (
    "id, int(id * 7 % 50) x, int(id % 10) n, IF(id % 10 = 0, 'none', string(id)) s, IF(id % 10 = 0, 2147483647, 1) h"
)
TABLES = f"""
    CACHE TABLE few AS SELECT {COLUMNS} FROM range(0, 30, 1, 2);
    CACHE TABLE many AS SELECT {COLUMNS} FROM range(0, 80, 1, 3);
    CACHE TABLE none AS SELECT {COLUMNS} FROM range(5) WHERE hash(id) = 0;"""
# Each fails for the rows of table {0} whose `n` is 0.
FAILURES = {
    "{0}.x DIV {0}.n": "DIVIDE_BY_ZERO",
    "{0}.h + 1 + {0}.x": "ARITHMETIC_OVERFLOW",
    "int({0}.s)": "CAST_INVALID_INPUT",
}
# {0} is the operand that fails, and {1} the other table.
CONDITIONS = ["{0} < {1}.x", "{0} BETWEEN {1}.x AND {1}.x + 2", "abs({0} - {1}.x) < 2", "{0} = {1}.x OR a.id = b.id"]
SIDES = pytest.mark.parametrize(("own", "other"), ["ab", "ba"])
SIZES = pytest.mark.parametrize("tables", [("few", "many"), ("many", "few")], ids=" and ".join)


def conditions(failure, own, other):
    return [condition.format(failure.format(own), other) for condition in CONDITIONS]


@SIDES
@SIZES
@pytest.mark.parametrize("failure", FAILURES)
def test_a_failing_operand_is_an_error_only_in_ansi_mode(firesteel, failure, tables, own, other):
    tested = conditions(failure, own, other)
    # The other types may stop at a row's first match.
    queries = [query for condition in tested for query in every_join_type(condition, *tables)[:4]]
    found = assert_same(firesteel, TABLES, queries, variants=VARIANTS, may_fail=True)
    assert {answer.error for answer in found} == {FAILURES[failure]}
    queries = [query for condition in tested for query in every_join_type(condition, *tables)]
    assert_same(firesteel, TABLES, queries, [NO_ANSI])


@SIDES
@SIZES
@pytest.mark.parametrize(
    "guarded",
    [
        "{own}.n != 0 AND ({condition})",
        "{own}.n = 0 OR {condition}",
        "{own}.n > {other}.n AND ({condition})",
        "{own}.n * ({other}.n + 1) != 0 AND ({condition})",
        "{own}.n = {other}.n + 1 AND ({condition})",
    ],
)
def test_an_earlier_condition_guards_an_operand(firesteel, guarded, tables, own, other):
    tested = [condition for failure in FAILURES for condition in conditions(failure, own, other)[1:3]]
    whole = [guarded.format(own=own, other=other, condition=condition) for condition in tested]
    queries = [query for condition in whole for query in every_join_type(condition, *tables)]
    assert_same(firesteel, TABLES, queries, variants=VARIANTS[:2])


@SIDES
def test_an_operand_does_not_fail_without_a_pair(firesteel, own, other):
    tables = {own: "many", other: "none"}
    tested = [condition for failure in FAILURES for condition in conditions(failure, own, other)]
    queries = [query for condition in tested for query in every_join_type(condition, **tables)]
    assert_same(firesteel, TABLES, queries, variants=VARIANTS[:2])


@SIZES
@pytest.mark.parametrize("side", "ab")
@pytest.mark.parametrize("failure", FAILURES)
def test_an_aggregate_or_a_score_fails_only_for_a_row_that_has_a_pair(firesteel, failure, side, tables):
    value = failure.format(side)
    forms = [
        f"SELECT sum({value}) FROM {{}}",
        f"SELECT a.id, max({value}) FROM {{}} GROUP BY a.id",
        f"SELECT b.id, min({value}) FROM {{}} GROUP BY b.id",
        f"SELECT * FROM (SELECT a.id, rank() OVER (PARTITION BY a.id ORDER BY {value}) r FROM {{}}) WHERE r = 1",
    ]
    source = f"{tables[0]} a JOIN {tables[1]} b ON {side}.n {{}} {'b' if side == 'a' else 'a'}.n"
    queries = [form.format(source.format(comparison)) for comparison in (">", ">=") for form in forms]
    found = assert_same(firesteel, TABLES, queries, variants=VARIANTS, may_fail=True)
    assert [answer.error for answer in found] == [None] * len(forms) + [FAILURES[failure]] * len(forms)


def test_a_sum_overflows_only_if_that_of_some_rows_pairs_does(firesteel):
    """The sum over all of `b` would overflow, and that over any two neighbours does not."""
    query = """SELECT a.id, sum(b.big) FROM range(60) a JOIN (SELECT id, 4000000000000000000 + id big FROM range(50)) b
               ON b.id BETWEEN a.id AND a.id + {} GROUP BY a.id"""
    found = assert_same(firesteel, "", [query.format(1), query.format(2)], variants=VARIANTS, may_fail=True)
    assert [answer.error for answer in found] == [None, "ARITHMETIC_OVERFLOW"]
