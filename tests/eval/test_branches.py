"""CASE, coalesce, IN and lambdas give for each row what Python does, whichever way the evaluator takes."""

import pytest

ROWS = 2500
VIEW = f"""CREATE TEMPORARY VIEW t AS SELECT id, if(id % 11 = 0, NULL, id * 37 % 101 - 50) AS x,
           if(id % 3 = 0, NULL, id % 5) AS y FROM range({ROWS});"""
CODES = [3, -50, 7, 3, 50, 12]


def case(subject, keys, result, otherwise):
    return f"CASE {subject} {' '.join(f'WHEN {key} THEN {result(at)}' for at, key in enumerate(keys))} {otherwise} END"


def code(x, result, otherwise):
    return result(CODES.index(x)) if x in CODES else otherwise


def first(*values):
    return next((value for value in values if value is not None), None)


def ranges(row, x, y):
    if x is not None and x < -45:
        return y
    if y == 0:
        return None
    return 1000 // y if y is not None and x is not None and x < 20 else row


EXPRESSIONS = {
    case("x", CODES, str, ""): lambda row, x, y: code(x, int, None),
    case("x", CODES, "'n{}'".format, "ELSE 'z'"): lambda row, x, y: code(x, "n{}".format, "z"),
    case("x * 999999", [key * 999999 for key in CODES], "id + {}".format, "ELSE y"): lambda row, x, y: code(
        x, lambda at: row + at, y
    ),
    case("string(x)", [f"'{key}'" for key in CODES], "array(id, {})".format, "ELSE array(7)"): lambda row, x, y: code(
        x, lambda at: f"[{row},{at}]", "[7]"
    ),
    "CASE WHEN x < -45 THEN y WHEN y = 0 THEN NULL WHEN x < 20 AND 1000 DIV y > 0 THEN 1000 DIV y ELSE id END": ranges,
    "coalesce(y, x, 1000 DIV int(id % 33 = 0))": lambda row, x, y: first(y, x, 1000),
    "coalesce(nullif(y, 1), x)": lambda row, x, y: first(None if y == 1 else y, x),
    "int(x IN (3, 7, NULL))": lambda row, x, y: 1 if x in (3, 7) else None,
    f"int(x IN ({', '.join(map(str, range(-60, 9, 4)))}))": lambda row, x, y: (
        None if x is None else int(x in range(-60, 9, 4))
    ),
    "transform(array(1, 2), a -> transform(array(a), b -> b + a * id + size(filter(array(id), c -> c > 9))))": (
        lambda row, x, y: f"[[{1 + row + (row > 9)}],[{2 + 2 * row + (row > 9)}]]"
    ),
    "size(transform(slice(array(1, 2), 1, int(coalesce(y, 0))), a -> a + 10 DIV y))": lambda row, x, y: min(y or 0, 2),
}


@pytest.mark.parametrize("simd", ["true", "false"])
def test_each_row_has_its_own_value(firesteel, simd):
    query = f"{VIEW} SELECT {', '.join(EXPRESSIONS)} FROM t"
    lines = firesteel.sql(query, "--conf", f"spark.firesteel.simd={simd}")
    for row, line in zip(range(ROWS), lines, strict=True):
        x, y = None if row % 11 == 0 else row * 37 % 101 - 50, None if row % 3 == 0 else row % 5
        assert line.split("\t") == [str(first(value(row, x, y), "NULL")) for value in EXPRESSIONS.values()]


@pytest.mark.parametrize("simd", ["true", "false"])
def test_tables_of_every_small_size_and_width(firesteel, simd):
    def wrong_rows(size, name):
        chosen = case(f"id % {size}", range(size), f"CAST({{}} % 100 AS {name})".format, f"ELSE CAST(0 AS {name})")
        return f"count_if({chosen} <> CAST(id % {size} % 100 AS {name}))"

    sizes = {"TINYINT": [127, 128, 255, 256], "INT": [31, 32, 64, 127, 128], "BIGINT": [15, 16, 32, 63, 64]}
    counts = [wrong_rows(size, name) for name in sizes for size in sizes[name]]
    counts += [wrong_rows(size, "DECIMAL(30)") for size in (7, 8, 16, 31, 32)]
    query = f"SELECT {' + '.join(counts)} FROM range(0, 777, 1, 1)"
    assert firesteel.sql(query, "--conf", f"spark.firesteel.simd={simd}") == ["0"]
