"""What the analyzer takes from a function's row: its aliases, its rewrite, its parameters and its column's name."""

import pytest


@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("ucase('a')", "ucase(a)"),
        ("sqrt(4)", "SQRT(4)"),
        ("dateadd(date'2020-01-01', 1)", "date_add(DATE '2020-01-01', 1)"),
        ("substr('abc', 2)", "substr(abc, 2, 2147483647)"),
        ("log(2)", "LOG(E(), 2)"),
        ("log(2, 8)", "LOG(2, 8)"),
        ("first(1, true)", "first(1)"),
        ("lpad('a', 2)", "lpad(a, 2,  )"),
        ("lpad(X'41', 2)", "lpad(X'41', 2, X'00')"),
        ("to_varchar(1, '9')", "to_char(1, 9)"),
        ("to_varchar(date'2020-01-01', 'y')", "date_format(DATE '2020-01-01', y)"),
        ("mask('a1', digitChar => 'd')", "mask(a1, X, x, d, NULL)"),
        ("nvl2(1, 2, 3)", "nvl2(1, 2, 3)"),
        ("exists(array(1), true)", "exists(array(1), lambdafunction(true, namedlambdavariable()))"),
    ],
)
def test_the_name_of_a_column(firesteel, call, name):
    assert firesteel.sql(f"SELECT {call}", "--conf", "spark.sql.cli.print.header=true")[0] == name


def test_a_rewrite_computes_a_random_argument_once(firesteel):
    coin = "cast(rand() * 2 AS int)"
    rows = f"SELECT nullifzero({coin}) = 0 AS a, {coin} BETWEEN 1 AND 0 AS b FROM range(1000)"
    assert firesteel.sql(f"SELECT count_if(a), count_if(b) FROM ({rows})") == ["0\t0"]


def test_an_error_in_a_rewrite_shows_the_call_as_it_was_written(firesteel):
    error = firesteel.error("SELECT nvl2(1, array(1), 2)")
    assert "[DATATYPE_MISMATCH.DATA_DIFF_TYPES]" in error and '"nvl2(1, array(1), 2)"' in error


@pytest.mark.parametrize("call", ["nullif(1)", "coalesce()", "decode('a')", "int(1, 2)", "`+`(1)"])
def test_a_wrong_number_of_arguments_is_refused(firesteel, call):
    assert "[WRONG_NUM_ARGS.WITHOUT_SUGGESTION]" in firesteel.error(f"SELECT {call}")


@pytest.mark.parametrize("call", ["`and`(true, true)", "product(1)", "sort_maps(1)"])
def test_sql_cannot_call_a_keyword_or_an_internal_function(firesteel, call):
    assert "[UNRESOLVED_ROUTINE]" in firesteel.error(f"SELECT {call}")


def test_deeply_nested_rewrites_do_not_double_their_argument(firesteel):
    value = "id"
    for level in range(2, 42):
        value = f"nullif({value}, {level})"
    last = "(SELECT max(id) FROM range(2))"
    query = f"SELECT nullif({value}, {last}), {value} BETWEEN {last} AND 5 FROM range(3) ORDER BY id"
    assert firesteel.sql(query) == ["0\tfalse", "NULL\ttrue", "NULL\tNULL"]
