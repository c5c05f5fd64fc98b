"""Functions of strings, lists and JSON give what plain Python does, at every SIMD level, on values of many sizes."""

import base64
import functools
import json
import random
import re
import urllib.parse
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 200
ASCII = ["a", "b", "B", " ", ",", "ab", "'", '"', "\\", "\n"]
LETTERS = [*ASCII, "é", "ß", "İ", "数", "😀"]
SIZES = [0, 1, 3, 6, 11, 14, 30, 60, 130]
LITERAL = list(range(-20, 20, 2))


def before_nth(text: str, delimiter: str, count: int) -> str:
    starts = [at for at in range(len(text)) if text.startswith(delimiter, at)]
    if not count or len(starts) < abs(count):
        return text if count else ""
    return text[: starts[count - 1]] if count > 0 else text[starts[count] + len(delimiter) :]


def present(items: list[Any]) -> list[Any]:
    return [item for item in items if item is not None]


def nulls(items: list[Any]) -> list[None]:
    return [item for item in items if item is None]


def member(document: str, *names: str) -> str | None:
    try:
        value = json.JSONDecoder(strict=False).raw_decode(document)[0]
    except ValueError:
        return None
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value if value is None or isinstance(value, str) else json.dumps(value, separators=(",", ":"))


# A model is called with the column that `{}` stands for, unless that is NULL, and with the column `n`.
Models = dict[str, Callable[[Any, int], Any]]
STRINGS: Models = {
    "upper({})": lambda s, _: s.upper(),
    "lower({})": lambda s, _: s.lower(),
    "length({})": lambda s, _: len(s),
    "reverse({})": lambda s, _: s[::-1],
    "substr({}, n + 1, 13)": lambda s, n: s[n : n + 13],
    "right({}, n)": lambda s, n: s[-n:] if n else "",
    "concat({0}, n, {0})": lambda s, n: f"{s}{n}{s}",
    "repeat({}, n % 4)": lambda s, n: s * (n % 4),
    "lpad({}, 4 * n, 'é-')": lambda s, n: ("é-" * 2 * n)[: max(4 * n - len(s), 0)] + s[: 4 * n],
    "replace({}, ' ', '_')": lambda s, _: s.replace(" ", "_"),
    "replace({}, 'ab', n)": lambda s, n: s.replace("ab", str(n)),
    "translate({}, 'aé数b', 'x😀')": lambda s, _: s.translate(str.maketrans("aé", "x😀", "数b")),
    "btrim({}, 'aé ')": lambda s, _: s.strip("aé "),
    "length(btrim(repeat({}, 9), repeat('abBé ,', 200)))": lambda s, _: len((s * 9).strip("abBé ,")),
    "split({}, ' ')": lambda s, _: s.split(" "),
    "split({}, '[,]', 3)": lambda s, _: s.split(",", 2),
    "instr({}, 'b a')": lambda s, _: s.find("b a") + 1,
    "instr({0}, right({0}, n))": lambda s, n: s.find(s[-n:] if n else "") + 1,
    "{} RLIKE '(?i)ab.é|数.B '": lambda s, _: bool(re.search("(?ai)ab.é|数.B ", s)),
    "{} LIKE 'ab%'": lambda s, _: s.startswith("ab"),
    "substring_index({}, 'aa', n % 5 - 2)": lambda s, n: before_nth(s, "aa", n % 5 - 2),
    "substring_index(concat({0}, repeat('ab', n + 9), {0}), repeat('ab', 17), n % 5 - 2)": lambda s, n: before_nth(
        s + "ab" * (n + 9) + s, "ab" * 17, n % 5 - 2
    ),
    "base64(binary({}))": lambda s, _: base64.encodebytes(s.encode()).decode().strip().replace("\n", "\r\n"),
    "string(unbase64(base64(binary({}))))": lambda s, _: s,
    "url_encode({})": lambda s, _: urllib.parse.quote_plus(s),
}
LISTS: Models = {
    "array_sort({})": lambda a, _: sorted(present(a)) + nulls(a),
    "sort_array({})": lambda a, _: nulls(a) + sorted(present(a)),
    "sort_array({}, false)": lambda a, _: sorted(present(a), reverse=True) + nulls(a),
    "array_sort(array_compact({}), (x, y) -> int(x < y) - int(y < x))": lambda a, _: sorted(present(a), reverse=True),
    "array_max({})": lambda a, _: max(present(a), default=None),
    "array_min({})": lambda a, _: min(present(a), default=None),
    "array_position({0}, get({0}, n))": lambda a, n: a.index(a[n]) + 1 if present(a[n : n + 1]) else None,
    "reverse(slice({}, 2, n))": lambda a, n: a[1 : n + 1][::-1],
    "flatten(array({0}, reverse({0})))": lambda a, _: a + a[::-1],
    "flatten(array_repeat({}, n % 3 + 1))": lambda a, n: a * (n % 3 + 1),
    "filter({}, (x, at) -> at % 3 = n % 3)": lambda a, n: a[n % 3 :: 3],
    "array_distinct({})": lambda a, _: list(dict.fromkeys(a)),
    "aggregate({}, string(n), (s, x) -> concat_ws('/', s, x), s -> concat(s, n))": lambda a, n: (
        functools.reduce(lambda s, x: f"{s}/{x}", present(a), str(n)) + str(n)
    ),
    f"array_position(array{tuple(LITERAL)}, array_size({{}}))": lambda a, _: (
        LITERAL.index(len(a)) + 1 if len(a) in LITERAL else 0
    ),
}
DOCUMENTS: Models = {
    "get_json_object({}, '$.b')": lambda text, _: member(text, "b"),
    "get_json_object({}, '$.a.c')": lambda text, _: member(text, "a", "c"),
}
MODELS = {
    "ascii": STRINGS,
    "letters": STRINGS,
    "integers": LISTS,
    "sparse": LISTS,
    "words": LISTS,
    "document": DOCUMENTS,
}


def random_row(draw: random.Random) -> dict[str, Any]:
    def some(items: list[Any]) -> list[Any]:
        return draw.choices(items, k=draw.randint(0, draw.choice(SIZES)))

    def value(depth: int) -> Any:
        if depth == 0 or (depth < 3 and draw.random() < 0.3):
            return {name: value(depth + 1) for name in draw.sample("abcd", draw.randint(0, 4))}
        if depth < 3 and draw.random() < 0.2:
            return [value(depth + 1) for _ in range(draw.randint(0, 3))]
        return draw.choice([None, True, False, 0, -2.5, draw.randint(-(10**12), 10**12), "".join(some(ASCII))])

    document = json.dumps(value(0), separators=draw.choice([(",", ":"), (", ", ": ")]))
    row = {
        "ascii": "".join(some(ASCII)),
        "letters": "".join(some(LETTERS)),
        "integers": some([*range(-9, 9), 2**63 - 1, -(2**63)]),
        "sparse": some([None, 1, 2, 3]),
        "words": [draw.choice(["", "abcdef", "abcdefghijkl"]) + "".join(some(["a", "é"])[:3]) for _ in some([0])],
        "document": document[: draw.randint(1, len(document))] if draw.random() < 0.2 else document,
    }
    return {name: None if draw.random() < 0.05 else item for name, item in row.items()} | {"n": draw.randint(0, 20)}


@pytest.mark.parametrize("simd", ["false", "avx2", "true"])
def test_results_are_those_of_python(firesteel, tmp_path, simd):
    draw = random.Random(simd)
    rows = [random_row(draw) for _ in range(ROWS)]
    schema = pa.Table.from_pylist(rows).schema
    schema = schema.set(schema.get_field_index("n"), pa.field("n", pa.int32()))
    pq.write_table(pa.Table.from_pylist(rows, schema), tmp_path / "rows.parquet")
    calls = [(column, call.format(column), model) for column in MODELS for call, model in MODELS[column].items()]
    results = ", ".join(f"{call} AS c{at}" for at, (_, call, _) in enumerate(calls))
    lines = firesteel.sql(
        f"SELECT to_json(struct({results}), map('writeNonAsciiCharacterAsCodePoint', 'true')) "
        f"FROM parquet.`{tmp_path}/rows.parquet`",
        "--conf",
        f"spark.firesteel.simd={simd}",
    )
    for row, line in zip(rows, lines, strict=True):
        found = json.loads(line)
        for at, (column, call, model) in enumerate(calls):
            wanted = None if row[column] is None else model(row[column], row["n"])
            assert found.get(f"c{at}") == wanted, (call, row[column], row["n"])
