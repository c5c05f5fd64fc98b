"""Products, quotients and remainders are exact on either side of the sizes at which a batch changes its method."""

import random

import pytest

ROWS = 300


def truncated(a, b):
    quotient = abs(a) // b if a >= 0 else -(-a // b)
    return quotient, a - quotient * b


@pytest.mark.parametrize("signed", [False, True], ids=["not negative", "signed"])
@pytest.mark.parametrize("bits", [8, 31, 32, 50, 51, 62])
def test_integer_arithmetic_agrees_with_python(firesteel, bits, signed):
    draw = random.Random(bits)
    largest = 2**bits - 1
    pairs = [(largest, 1), (largest, largest), (largest - 1, largest), (0, largest), (largest, 2), (largest, 3)]
    while len(pairs) < ROWS:
        divisor = draw.randint(1, 2 ** draw.randint(1, bits) - 1)
        near_multiple = draw.randint(0, largest) // divisor * divisor + draw.choice([-1, 0, 1, divisor // 2])
        pairs.append((min(max(near_multiple, 0), largest) * draw.choice([1, -1] if signed else [1]), divisor))
    kind = "INT" if bits < 32 else "BIGINT"
    rows = ", ".join(f"({a}, {b})" for a, b in pairs)
    printed = firesteel.sql(f"""
        CACHE TABLE t AS SELECT CAST(a AS {kind}) a, CAST(b AS {kind}) b FROM VALUES {rows} v(a, b);
        SELECT a, b, a DIV b, a % b, pmod(a, b), try_multiply(bigint(a), bigint(b)) FROM t""")
    expected = [(a, b, *truncated(a, b), a % b, a * b if -(2**63) <= a * b < 2**63 else "NULL") for a, b in pairs]
    assert sorted(printed) == sorted("\t".join(map(str, row)) for row in expected)
