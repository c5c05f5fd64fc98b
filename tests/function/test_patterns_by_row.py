"""LIKE and RLIKE give the same answers when the pattern is a column as when it is a literal.

A column takes other paths: plain words are sought with nothing compiled, and regular expressions are cached.
"""

import itertools
import random

import pytest


def literal(text: str) -> str:
    return f"CAST(X'{text.encode().hex()}' AS STRING)"


def assert_column_matches_literals(firesteel, test: str, texts: list[str], patterns: list[str]) -> None:
    """`test` has `{}` in the pattern's place, and reads the text `t`."""
    view = f"CACHE TABLE texts AS SELECT * FROM posexplode(array({', '.join(map(literal, texts))})) v(id, t);"
    by_literal = ", ".join(test.format(literal(pattern)) for pattern in patterns)
    by_column = f"transform(array({', '.join(map(literal, patterns))}), p -> {test.format('p')})"
    lines = firesteel.sql(f"{view} SELECT array({by_literal}), {by_column} FROM texts ORDER BY id")
    for text, line in zip(texts, lines, strict=True):
        expected, actual = (column.strip("[]").split(",") for column in line.split("\t"))
        assert [pattern for pattern, a, b in zip(patterns, expected, actual, strict=True) if a != b] == [], text
    assert any("true" in line for line in lines)


@pytest.mark.parametrize("test", ["t LIKE {}", "t ILIKE {}", "t LIKE replace({}, '\\\\', '#') ESCAPE '#'"])
def test_like(firesteel, test):
    """Each special character stands at each place of patterns of one, two and three machine words."""
    patterns, texts = ["", "%", "%%", "%%%"], ["", "%"]
    for size in (1, 6, 7, 8, 11, 15, 16):
        word = "aBcdefghijklmnop"[:size]
        texts += [word, f"x{word}", f"{word}x", f"x{word.upper()}x", f"{word[:-1]}%", f"é{word[1:]}"]
        for place, special in itertools.product({0, size // 2, size - 1}, ["", "%", "_", "\\%", "é"]):
            inside = word[:place] + special + word[place + bool(special) :]
            patterns += [inside, f"%{inside}", f"{inside}%", f"%{inside}%"]
    assert_column_matches_literals(firesteel, test, texts, patterns)


def test_like_with_a_letter_or_a_wildcard_as_its_escape(firesteel):
    query = """
        SELECT ilike('a%', 'AX%' || e, 'x'), ilike('axb', 'AX%' || e, 'x'),
               like('a%', 'a%%' || e, '%'), like('ab', 'a%%' || e, '%')
        FROM (SELECT repeat('e', id) e FROM range(1))"""
    assert firesteel.sql(query) == ["true\tfalse\ttrue\tfalse"]


def test_rlike(firesteel):
    rng = random.Random(1)
    letters = ["a", "a", "b", "A", "1", "_", " ", "-", "\n", "\r", "é", "\u0301", "\u2028"]
    texts = ["".join(rng.choices(letters, k=rng.randint(0, 6))) for _ in range(150)]
    parts = ["", "(?i)"], ["", "^", "\\b", "^\\b"], ["a", "A1", "-", "a ", "_a", "a.", "é"], ["", "\\b", "$", "\\b$"]
    assert_column_matches_literals(
        firesteel, "t RLIKE {}", texts, ["".join(each) for each in itertools.product(*parts)]
    )


def test_cached_patterns_keep_their_own_groups(firesteel):
    """There are more patterns than the cache has room for."""
    query = """
        SELECT count_if(regexp_extract(concat('é', n, 'x', id, 'y'), concat('\\\\w?.', n, '(x)(\\\\d+)'), 2) = id)
        FROM (SELECT id, id % 900 n FROM range(9000))"""
    assert firesteel.sql(query, "--driver-memory", "512m") == ["9000"]
