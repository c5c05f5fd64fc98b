"""Joins on levenshtein give the nested loop's rows when they search by the edit distance index."""

import random
from functools import partial

import pytest
from nested_loop import NO_ANSI, SPILL, assert_same_by_index, every_join_type, pairs

LABEL = "edit distance"
check = partial(assert_same_by_index, LABEL)

DISTANCE = "levenshtein(a.s, b.s)"
LONGER = "greatest(length(a.s), length(b.s))"

LIMITS = [
    *(f"{DISTANCE} {test}" for test in ("<= 2", "< 3", "= 1", "= 0", "<= -1", "<= 70", "> 6", "!= 0", "!= 2")),
    *(f"{DISTANCE} {test}" for test in ("BETWEEN 1 AND 3", "IN (1, 4)", "< 2.5", "<= 2.0", "= 1.5D", "< 2F")),
    *(f"{DISTANCE} {test}" for test in ("<= a.n", "< b.n", "<= a.n + b.n", "<= a.x", "< b.x", "<= least(a.n, b.n)")),
    *(f"levenshtein(a.s, b.s, 2) {test}" for test in (">= 0", "> -1", "!= -1", "> 0", "= 1", "= -1", "<= 1", "!= 1")),
    "levenshtein(b.s, a.s, 3) BETWEEN 0 AND 2",
    "levenshtein(a.s, b.s, a.n) >= 0",
    "-1 < levenshtein(a.s, b.s, b.n)",
    "levenshtein(upper(a.s), upper(b.s)) BETWEEN 1 AND 2",
    f"a.id < b.id AND NOT {DISTANCE} > 2",
    f"{DISTANCE} <= 1 OR {DISTANCE} = 5",
    "NOT levenshtein(a.s, b.s, 1) == -1",
    f"{DISTANCE} <= 0.2 * length(a.s)",
    f"{DISTANCE} <= length(b.s) / 4",
    f"{DISTANCE} * 5 <= length(a.s) + length(b.s)",
    f"{DISTANCE} <= floor(0.2 * {LONGER})",
    f"{DISTANCE} < ceil({LONGER} / 5)",
    f"{DISTANCE} <= int({LONGER} * 0.3D) - abs(a.n - b.n)",
    f"{DISTANCE} <= CASE WHEN a.n > 1 AND b.n > 1 THEN 3 WHEN a.n = b.n OR b.s = '' THEN 2 ELSE 1 END",
    f"try_divide({DISTANCE}, {LONGER}) <= 0.25",
    f"coalesce({DISTANCE} / nullif({LONGER}, 0), 0) < 0.25",
    f"{DISTANCE} / nullif(length(a.s), 0) < 0.25",
    f"IF({LONGER} = 0, 1, 1 - {DISTANCE} / {LONGER}) >= 0.8",
]
# Each divides by zero for two empty strings.
RATIOS = [
    f"{DISTANCE} / {LONGER} < 0.2",
    f"1 - {DISTANCE} / {LONGER} >= 0.8",
    f"1.0 - {DISTANCE} * 1.0 / {LONGER} >= 0.666666666667",
    f"round(100 * (1 - {DISTANCE} / {LONGER})) >= 67",
    f"CAST({DISTANCE} / {LONGER} AS DECIMAL(3, 1)) <= 0.2",
    f"float({DISTANCE} / {LONGER}) <= 0.2F",
    f"2 * {DISTANCE} / (length(a.s) + length(b.s)) <= 0.25",
]


def misspelt(draw: random.Random, word: str, letters: str) -> str:
    for _ in range(draw.randrange(4)):
        at = draw.randint(0, len(word))
        word = word[:at] + draw.choice(["", *letters]) + word[at + draw.randrange(2) :]
    return word


def tables(seed: int, lengths: list[int], letters: str, rows: tuple[int, int], odd: list[str]) -> str:
    """Tables a and b of misspellings of the same words, which end with the `odd` strings."""
    draw = random.Random(seed)
    words = ["".join(draw.choices(letters, k=length)) for length in lengths]
    statements = []
    for name, count in zip("ab", rows, strict=True):
        texts = [f"'{misspelt(draw, draw.choice(words), letters)}'" for _ in range(count)] + odd
        values = ", ".join(
            f"({at}, {text}, {draw.choice([-1, 0, 1, 2, 3, 'NULL'])}, '{draw.choice([-0.0, 1.5, 2, 3, 'NaN', 'Inf'])}')"
            for at, text in enumerate(texts)
        )
        statements.append(f"CACHE TABLE {name} AS SELECT id, s, n, double(x) x FROM VALUES {values} t(id, s, n, x);")
    return "".join(statements)


MIXED = tables(1, [1, 3, 5, 5, 8, 10, 15, 63, 66, 130], "abcdeé数", (50, 70), ["NULL", "''", "string(X'61E2')"])


@pytest.mark.parametrize("join", ["JOIN", "LEFT JOIN"])
def test_every_form_of_limit(firesteel, join):
    found = check(firesteel, MIXED, pairs(LIMITS, join))
    assert len({len(answer.rows) for answer in found}) > 20


def test_every_join_type(firesteel):
    conditions = [f"{DISTANCE} <= 2", f"{DISTANCE} <= b.n", f"{DISTANCE} = 1 AND a.n > 0 AND b.n > 0"]
    queries = [query for condition in conditions for query in every_join_type(condition)]
    assert all(answer.rows for answer in check(firesteel, MIXED, queries, variants=[[], [SPILL]]))


def test_a_ratio_of_two_empty_strings_fails_only_in_ansi_mode(firesteel):
    assert {answer.error for answer in check(firesteel, MIXED, pairs(RATIOS), may_fail=True)} == {"DIVIDE_BY_ZERO"}
    assert all(answer.rows for answer in check(firesteel, MIXED, pairs(RATIOS), [NO_ANSI]))
    assert all(answer.rows for answer in check(firesteel, MIXED, pairs([f"a.s != '' AND {test}" for test in RATIOS])))


def test_an_overflow_is_that_of_the_nested_loop(firesteel):
    queries = pairs([f"{DISTANCE} * 1000000000 < 5"])
    assert check(firesteel, MIXED, queries, may_fail=True)[0].error == "ARITHMETIC_OVERFLOW"
    assert check(firesteel, MIXED, queries, [NO_ANSI])[0].rows


@pytest.mark.parametrize(("letters", "affix"), [("abcdefgh", ""), ("ab数é", ""), ("0123456789", "name#")])
def test_large_classes_are_searched_by_their_segments(firesteel, letters, affix):
    setup = tables(2, [12] * 150, letters, (40, 1200), ["NULL"])
    distance = f"levenshtein(concat('{affix}', a.s, '{affix}'), concat('{affix}', b.s, '{affix}'))"
    conditions = [f"{distance} {test}" for test in ("= 0", "<= 1", "<= 2", "BETWEEN 2 AND 3", "<= a.n")]
    queries = pairs(conditions, "LEFT JOIN") + [f"SELECT id FROM a LEFT SEMI JOIN b ON {test}" for test in conditions]
    assert all(answer.rows for answer in check(firesteel, setup, queries))


def test_strings_of_one_length_are_compared_side_by_side(firesteel):
    setup = tables(3, [9, 33, 62], "ab", (40, 400), [])
    queries = pairs([f"{DISTANCE} {test}" for test in ("<= 3", "= 4", "BETWEEN 24 AND 30")], "LEFT JOIN")
    check(firesteel, setup, queries, variants=[[], ["spark.firesteel.simd=false"]])


def test_best_matches(firesteel):
    setup = tables(4, [1, 4, 6, 9, 9, 12, 70], "abcdé", (40, 300), ["NULL", "''"])
    scores = [
        DISTANCE,
        f"{DISTANCE} DESC",
        f"{DISTANCE} NULLS LAST",
        "levenshtein(a.s, b.s, 3)",
        f"try_divide({DISTANCE}, {LONGER})",
        f"1 - try_divide({DISTANCE}, {LONGER}) DESC",
        f"{DISTANCE} + b.n NULLS LAST",
    ]
    queries = [
        f"SELECT * FROM (SELECT a.id, b.id, row_number() OVER (PARTITION BY a.id ORDER BY {score}, b.id) r "
        f"FROM a CROSS JOIN b) WHERE r <= {count}"
        for score in scores
        for count in (1, 3)
    ]
    assert all(answer.rows for answer in check(firesteel, setup, queries))
