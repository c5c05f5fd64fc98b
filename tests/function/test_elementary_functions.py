"""Elementary functions give the bits of Java's StrictMath. Sin, cos and tan are within a last digit of Python's."""

import math
import random
import struct
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 3000
# The CRC-32 of what Java 17's StrictMath gives for `arguments()`, as big-endian Double.doubleToLongBits.
JAVA_CHECKSUMS = {
    "exp(x)": 0xF3BC748C,
    "expm1(x)": 0x8A950F33,
    "log(x)": 0x3080E4AC,
    "log10(x)": 0x0FBB268A,
    "log1p(x)": 0x7B64E2AC,
    "cbrt(x)": 0xD20214AD,
    "asin(x)": 0xF1702B7F,
    "acos(x)": 0xD8DEDAF8,
    "atan(x)": 0xBCF8F64A,
    "sinh(x)": 0xAFF08C21,
    "cosh(x)": 0xB752EACB,
    "tanh(x)": 0x2677A6B7,
    "pow(x, y)": 0x8592471E,
    "hypot(x, y)": 0x8CA64C4C,
    "atan2(x, y)": 0x855D2B5B,
}
# The same of Double.toString(x), a tab, Float.toString(y) and a line feed.
JAVA_TEXT_CHECKSUM = 0x7F5AE64B
CIRCULAR = {"sin(x)": math.sin, "cos(x)": math.cos, "tan(x)": math.tan}


def argument(draw):
    """Any size, but mostly the sizes and the neighbourhoods at which some function changes its method."""
    edge = draw.choice([0.2929, 0.3466, 0.4142, 0.4375, 0.5, 0.6875, 0.975, 1, 1.1875, 2.4375, 22, 38.8, 709.8])
    sizes = [
        math.ldexp(draw.random(), draw.randint(-1074, 1023)),
        math.ldexp(draw.random(), draw.randint(-60, 60)),
        math.ldexp(draw.random(), draw.randint(-2, 6)),
        edge * (1 + math.ldexp(draw.random() - 0.5, -draw.randint(2, 50))),
        float(draw.randint(1, 40)),
        math.inf,
    ]
    return draw.choice([1, -1]) * draw.choices(sizes, [4, 8, 24, 16, 4, 1])[0]


def arguments():
    draw = random.Random(17)
    return [(argument(draw), argument(draw)) for _ in range(ROWS)]


@pytest.fixture
def printed(firesteel, tmp_path):
    xs, ys = zip(*arguments(), strict=True)
    pq.write_table(pa.table({"id": range(ROWS), "x": xs, "y": ys}), tmp_path / "arguments.parquet")
    return lambda calls: firesteel.sql(f"SELECT {', '.join(calls)} FROM parquet.`arguments.parquet` ORDER BY id")


def computed(printed, calls):
    columns = zip(*(line.replace("NULL", "NaN").split("\t") for line in printed(calls)), strict=True)
    return {call: list(map(float, column)) for call, column in zip(calls, columns, strict=True)}


def test_strict_functions_give_javas_bits(printed):
    found = {
        call: zlib.crc32(struct.pack(f">{ROWS}d", *values))
        for call, values in computed(printed, JAVA_CHECKSUMS).items()
    }
    assert found == JAVA_CHECKSUMS


def test_circular_functions_are_nearly_exact(printed):
    for call, values in computed(printed, CIRCULAR).items():
        pairs = [
            (value, CIRCULAR[call](x)) for value, (x, _) in zip(values, arguments(), strict=True) if math.isfinite(x)
        ]
        assert all(abs(value - expected) <= math.ulp(expected) for value, expected in pairs), call
        assert sum(value != expected for value, expected in pairs) < ROWS / 100, call


def test_digits_are_javas_and_read_back(printed):
    lines = printed(["string(x)", "string(float(y))"])
    assert zlib.crc32("".join(line + "\n" for line in lines).encode()) == JAVA_TEXT_CHECKSUM
    assert set(printed(["double(string(x)) = x AND float(string(float(y))) = float(y)"])) == {"true"}
