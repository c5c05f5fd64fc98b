"""Joins of texts with a table of patterns give the nested loop's rows, and use the pattern index."""

import random
from collections.abc import Collection, Sequence

import pytest
from nested_loop import ALWAYS, JOIN_TYPES, NO_ANSI, SPILL, answers, assert_same, indexes

ASCII = [b"a", b"b", b"A", b"c", b" ", b","]
FOREIGN = [text.encode() for text in ["a", "b", "é", "É", "ß", "İ", "Σ", "€", "😀", "\ufffd", "\u212a", "k", "\n"]]
INVALID = [b"a", b"b", b"\xc3", b"\xa9", b"\xe2\x82", b"\xf0", b"\xff", b"\x00", "é".encode(), "\ufffd".encode()]
ALPHABETS = {"ascii": ASCII, "foreign": FOREIGN, "invalid": INVALID}

MAIN_JOIN_TYPES = ["inner", "left", "semi", "anti"]
LITERAL_FORMS = [
    "contains(a.s, b.s)",
    "startswith(a.s, b.s)",
    "endswith(a.s, b.s)",
    "contains(a.bytes, b.bytes)",
    "startswith(a.bytes, b.bytes)",
    "endswith(a.bytes, b.bytes)",
    "contains(lower(a.s), lower(b.s))",
    "contains(a.s, b.s) = true",
    "contains(a.s, b.s) AND a.id % 3 <> b.id % 3",
    "contains(a.s, b.s) AND endswith(a.s, b.s)",
    "a.s LIKE concat('%', b.s, '%')",
    "a.s LIKE b.s || '%'",
    "a.s LIKE '%' || b.s",
    "a.s ILIKE concat('%', b.s, '%')",
    "instr(a.s, b.s) > 0",
    "instr(a.s, b.s) >= 1L",
    "instr(a.s, b.s) != 0",
    "NOT (0 = instr(a.s, b.s))",
    "instr(a.s, b.s) = 1",
    "instr(a.s, b.s) = 3",
    "2 < locate(b.s, a.s)",
    "locate(b.s, a.s, 1) > 0",
    "locate(b.s, a.s, 3) > 0",
    "locate(b.s, a.s, b.n) = 1",
    "position(b.s IN a.s) > 0",
    "position(b.s, a.s) > 0",
    "find_in_set(b.s, a.s) > 0",
    "find_in_set(b.s, a.s) = 1",
    "find_in_set(b.s, a.s) = 2",
    "substr(a.s, 1, length(b.s)) = b.s",
    "b.s = left(a.s, length(b.s))",
    "substring(a.bytes FROM 1 FOR char_length(b.bytes)) = b.bytes",
    "left(a.bytes, b.n) = b.bytes",
    "right(a.s, length(b.s)) = b.s",
    "substr(a.s, -length(b.s)) = b.s",
    "substr(a.s, b.n, 2) = b.s",
    "substring_index(a.s, 'a', b.n) = b.s",
]
REGEX_PARTS = r"""
    a b ab ba A c k é É 😀 . \b \B ^ $ \z \A \w \x{fffd} \Qa,\E [ab] [aA] [^a] | (?i) (?iu) (?m)
    a* b+ a? a{2} b{0} (ab)+ (ab)? (a|bc) (?:a|) (^a|b) (?>ab) (?=ab) (?!a) (?<=b) (a)\1 (?i:aB)
"""


def words(rng: random.Random, alphabet: Sequence[bytes], count: int, least: int, most: int) -> list[bytes]:
    return [b"".join(rng.choices(alphabet, k=rng.randint(least, most))) for _ in range(count)]


def table(name: str, values: Sequence[bytes | None]) -> str:
    """A table of the values as `s` and as `bytes`, with a small number `n`."""
    listed = ",".join("-" if value is None else value.hex() for value in values)
    return f"""CACHE TABLE {name} AS
        SELECT id, CAST(bytes AS STRING) s, bytes, nullif(id % 6 - 1, 4) n
        FROM (SELECT id, unhex(nullif(h, '-')) bytes FROM posexplode(split('{listed}', ',')) t(id, h));"""


def tables(texts: Sequence[bytes], patterns: Sequence[bytes]) -> str:
    return table("a", [*texts, None, b"", texts[0]]) + table("b", [*patterns, None, patterns[0]])


def queries_for(conditions: Sequence[str], types: Collection[str] = JOIN_TYPES) -> list[str]:
    return [JOIN_TYPES[name].format(a="a", b="b", condition=condition) for condition in conditions for name in types]


def assert_indexed(firesteel, setup: str, queries: list[str], settings=(), variants=((),)) -> None:
    found = assert_same(firesteel, setup, queries, settings, variants=variants)
    assert sum(bool(answer.rows) for answer in found) > len(queries) * 0.7
    labels = indexes(firesteel, setup, queries, settings)
    assert [query for query, label in zip(queries, labels, strict=True) if "pattern" not in (label or "")] == []


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_every_form_with_literal_patterns(firesteel, alphabet):
    rng = random.Random(alphabet)
    letters = ALPHABETS[alphabet]
    setup = tables(words(rng, letters, 50, 1, 14), words(rng, letters, 40, 1, 3))
    assert_indexed(firesteel, setup, queries_for(LITERAL_FORMS, MAIN_JOIN_TYPES))


def test_an_empty_pattern(firesteel):
    setup = tables([b"a,,b", b"ab", b"b,"], [b"", b"a", b"b"])
    assert_same(firesteel, setup, queries_for(LITERAL_FORMS, ["inner", "anti"]), [NO_ANSI])


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_like_with_any_pattern(firesteel, alphabet):
    rng = random.Random(alphabet)
    letters = ALPHABETS[alphabet]
    texts = words(rng, [*letters * 3, b"%", b"_", b"\\"], 120, 0, 12)
    patterns = words(rng, [*letters, *[b"%"] * 6, b"_", b"_", b"\\%", b"\\_", b"\\\\"], 300, 0, 6)
    conditions = [
        "a.s LIKE b.s",
        "a.s ILIKE b.s",
        "a.s LIKE replace(b.s, '\\\\', '#') ESCAPE '#'",
        "a.s ILIKE replace(b.s, '\\\\', '§') ESCAPE '§'",
    ]
    assert_indexed(firesteel, tables(texts, patterns), queries_for(conditions, MAIN_JOIN_TYPES), variants=[[], [SPILL]])


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_regular_expressions(firesteel, alphabet):
    rng = random.Random(alphabet)
    patterns = words(rng, REGEX_PARTS.encode().split(), 250, 1, 4)
    setup = tables(words(rng, ALPHABETS[alphabet], 40, 0, 10), patterns)
    others = [
        "regexp_instr(a.s, b.s) > 0",
        "regexp_count(a.s, b.s) > 1",
        "regexp_substr(a.s, b.s) IS NOT NULL",
        "regexp_extract(a.s, b.s, 0) != ''",
    ]
    queries = queries_for(["a.s RLIKE b.s"], MAIN_JOIN_TYPES) + queries_for(others, ["inner"])
    assert_indexed(firesteel, setup, queries)


def test_words_as_regular_expressions(firesteel):
    rng = random.Random(1)
    letters = [*ASCII, b"_", b"1"]
    setup = tables(words(rng, [*letters, "é".encode(), b"\n"], 60, 0, 12), words(rng, letters, 40, 1, 3))
    conditions = [
        "regexp_like(a.s, b.s)",
        "a.s RLIKE concat('\\\\b', b.s, '\\\\b')",
        "a.s REGEXP concat('(?i)\\\\b', b.s, '\\\\b')",
        "a.s RLIKE concat('^', b.s)",
        "a.s RLIKE concat(b.s, '$')",
    ]
    assert_indexed(firesteel, setup, queries_for(conditions))


@pytest.mark.parametrize(
    ("condition", "bad", "error"),
    [
        ("a.s LIKE b.s", b"zz\\", "INVALID_FORMAT.ESC_AT_THE_END"),
        ("a.s ILIKE b.s", b"%z\\z%", "INVALID_FORMAT.ESC_IN_THE_MIDDLE"),
        ("a.s RLIKE b.s", b"zz(", "INVALID_PARAMETER_VALUE.PATTERN"),
        ("substr(a.s, 1, CAST(b.s AS INT)) = b.s", b"zz", "CAST_INVALID_INPUT"),
    ],
)
def test_a_bad_pattern_fails_though_no_text_has_its_literal(firesteel, condition, bad, error):
    setup = tables([b"1", b"12"], [b"1", bad, b"2"])
    found = assert_same(firesteel, setup, queries_for([condition], ["inner", "left"]), may_fail=True)
    assert [answer.error for answer in found] == [error, error]


def test_long_texts_and_long_patterns(firesteel):
    """Texts span the automaton's windows and lanes, and patterns share long stretches or differ only at their ends."""
    rng = random.Random(2)
    texts = [
        *words(rng, [b"a", b"b"], 12, 300, 9000),
        b"a" * 12000,
        b"ab" * 3000,
        *words(rng, [b"a", b"b"], 200, 0, 60),
    ]
    patterns = [b"a" * 5000, b"a" * 5000 + b"b", b"a" * 700, b"ab" * 400, b"ba" * 3000]
    for text in rng.choices(texts[:12], k=150):
        size = rng.choice([5, 9, 14, 30, 250])
        start = rng.choice([0, len(text) - size, rng.randrange(len(text) - size)])
        part = text[start : start + size]
        patterns += [part, part[:-1] + b"a", b"b" + part[1:]]
    conditions = [*LITERAL_FORMS[:3], "a.s LIKE concat('%', b.s, '%', left(b.s, 7), '%')"]
    queries = queries_for(conditions, ["inner", "semi"])
    assert_indexed(firesteel, tables(texts, patterns), queries)


def test_more_states_than_the_table_has_rows(firesteel):
    """With every byte in use a row takes a kilobyte, so most of these patterns are found by failure links."""
    rng = random.Random(3)
    letters = [bytes([byte]) for byte in range(256)] + [b"a", b"b"] * 400
    patterns = words(rng, letters, 9000, 4, 14)
    texts = [b"".join(part[rng.randrange(2) :] for part in rng.choices(patterns, k=5)) for _ in range(80)]
    expected = [f"{a}\t{b}" for a, text in enumerate(texts) for b, pattern in enumerate(patterns) if pattern in text]
    query = "SELECT a.id, b.id FROM a LEFT JOIN b ON contains(a.bytes, b.bytes) WHERE coalesce(b.id, -a.id - 1) >= 0"
    [found] = answers(firesteel, table("a", texts) + table("b", patterns), [query], [ALWAYS])
    assert len(expected) > 200 and found.rows == sorted(expected)


@pytest.mark.parametrize("distinct", [5, 3000, 30000])
def test_texts_that_repeat(firesteel, distinct):
    """The text 0 has more matches than are remembered."""
    setup = f"""
        CACHE TABLE a AS SELECT id, CAST(id * 7919 % {distinct} * 37 AS STRING) s FROM range(0, 14000, 1, 1);
        CACHE TABLE b AS SELECT id, CAST(id * 7 AS STRING) s FROM range(1, 30)
            UNION ALL SELECT -id, '0' FROM range(260)"""
    queries = [
        "SELECT count(*), sum(hash(a.id, b.id)) FROM a LEFT JOIN b ON startswith(a.s, b.s)",
        "SELECT count(*), sum(a.id) FROM a LEFT SEMI JOIN b ON contains(a.s, b.s)",
    ]
    assert_indexed(firesteel, setup, queries)


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_patterns_on_both_sides(firesteel, alphabet):
    rng = random.Random(alphabet)
    letters = [*ALPHABETS[alphabet], b"%"]
    setup = tables(words(rng, letters, 60, 1, 6), words(rng, letters, 50, 1, 5))
    forms = ["contains({0}, {1})", "{0} ILIKE {1} || '%'", "instr({0}, {1}) > 0", "left({0}, length({1})) = {1}"]
    conditions = [f"{form.format('a.s', 'b.s')} OR {form.format('b.s', 'a.s')}" for form in [*forms, "{0} RLIKE {1}"]]
    assert_indexed(firesteel, setup, queries_for(conditions), variants=[[], [SPILL]])
    assert "reverse pattern" in indexes(firesteel, setup, queries_for(conditions[:1], ["inner"]))[0]


def test_patterns_on_the_left_of_a_semi_join_that_may_fail(firesteel):
    """The join cannot be turned round. Short patterns have more matches than the reverse index keeps."""
    setup = """
        CACHE TABLE a AS SELECT id, concat('%', if(id < 20, id * 977, id % 3), '%') s FROM range(0, 200, 1, 1);
        CACHE TABLE b AS SELECT id, CAST(id * 7 AS STRING) s FROM range(2500)"""
    conditions = ["b.s LIKE a.s", "b.s RLIKE replace(a.s, '%', '') AND b.id - a.id > 2400"]
    queries = queries_for(conditions, ["semi", "anti", "exists"])
    assert_indexed(firesteel, setup, queries)
    assert indexes(firesteel, setup, queries[:1]) == ["reverse pattern"]


def test_a_bad_pattern_on_the_left_fails(firesteel):
    setup = tables([b"a%", b"b%", b"c%", b"d%", b"z\\"], [b"ab", b"b"])
    found = assert_same(firesteel, setup, queries_for(["b.s LIKE a.s"], ["semi", "anti"]), may_fail=True)
    assert [answer.error for answer in found] == ["INVALID_FORMAT.ESC_AT_THE_END"] * 2


def test_conditions_that_a_missing_pattern_satisfies_have_no_pattern_index(firesteel):
    conditions = [
        "NOT contains(a.s, b.s)",
        "a.s NOT LIKE b.s",
        "contains(a.s, b.s) = false",
        "instr(a.s, b.s) >= 0",
        "instr(a.s, b.s) = 0",
        "instr(a.s, b.s) != 1",
        "instr(a.s, b.s) < 3",
    ]
    queries = queries_for(conditions, ["inner"])
    assert not any("pattern" in (label or "") for label in indexes(firesteel, tables([b"ab"], [b"a"]), queries))
