"""levenshtein gives what the textbook's table does, for any length, alphabet and bound."""

import random

import pytest

ALPHABETS = {
    "two letters": [b"a", b"b"],
    "ascii": [bytes([code]) for code in range(128)],
    "mixed": [letter.encode() for letter in "abé数😀"],
    "many wide": [chr(code).encode() for code in range(0x4E00, 0x4F00)],
    "invalid": [b"a", b"\0", b"\x80", b"\xff", b"\xc3\0", b"\xe2\0\0", b"\xf0\0\0\0"],
}
LENGTHS = [0, 1, 2, 7, 12, 13, 30, 63, 64, 65, 100, 128, 129, 200]


def plain_distance(a: list[bytes], b: list[bytes]) -> int:
    costs = list(range(len(b) + 1))
    for row, letter in enumerate(a, 1):
        above, costs = costs, [row]
        for column, other in enumerate(b):
            costs.append(min(above[column] + (letter != other), above[column + 1] + 1, costs[column] + 1))
    return costs[-1]


def edited(draw: random.Random, word: list[bytes], alphabet: list[bytes], edits: int) -> list[bytes]:
    word = list(word)
    for _ in range(edits):
        at = draw.randint(0, len(word))
        word[at : at + draw.randint(0, 2)] = draw.choices(alphabet, k=draw.randint(0, 2))
    return word


def check(firesteel, draw: random.Random, pairs: list[tuple[list[bytes], list[bytes]]]) -> None:
    distances = [plain_distance(a, b) for a, b in pairs]
    bounds = [draw.choice([-1, 0, 3, distance - 1, distance, distance + 1, 2**31 - 1]) for distance in distances]
    rows = ", ".join(
        f"(string(X'{b''.join(a).hex()}'), string(X'{b''.join(b).hex()}'), {bound})"
        for (a, b), bound in zip(pairs, bounds, strict=True)
    )
    found = firesteel.sql(
        f"SELECT levenshtein(a, b), levenshtein(b, a), levenshtein(a, b, k) FROM VALUES {rows} t(a, b, k)"
    )
    assert found == [f"{d}\t{d}\t{d if d <= bound else -1}" for d, bound in zip(distances, bounds, strict=True)]


@pytest.mark.parametrize("name", ALPHABETS)
def test_distances_are_those_of_the_plain_table(firesteel, name):
    draw, alphabet = random.Random(name), ALPHABETS[name]
    pairs = []
    for length in LENGTHS:
        word = draw.choices(alphabet, k=length)
        pairs += [(word, edited(draw, word, alphabet, edits)) for edits in (0, 1, 4, 30)]
        pairs.append((draw.choices(alphabet, k=length), draw.choices(alphabet, k=draw.choice(LENGTHS))))
    check(firesteel, draw, pairs)


def test_long_strings_widen_their_band(firesteel):
    draw, alphabet = random.Random(1), ALPHABETS["ascii"]
    word = draw.choices(alphabet, k=500)
    others = [edited(draw, word, alphabet, edits) for edits in (10, 60, 400)]
    others += [word[shift:] + word[:shift] for shift in (32, 33, 70)]
    check(firesteel, draw, [(word, other) for other in others])


def test_a_character_that_is_cut_short_differs_from_a_whole_one(firesteel):
    assert firesteel.sql("SELECT levenshtein(string(X'61E200'), string(X'61E20000'))") == ["1"]
