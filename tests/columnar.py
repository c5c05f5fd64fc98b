"""Seeded Arrow tables of every type, and a way to compare what engines make of them."""

import datetime
import decimal
import math
import random

import pyarrow as pa

UTC_MICROS = pa.timestamp("us", "UTC")
LEAVES = {
    "flag": pa.bool_(),
    "tiny": pa.int8(),
    "small": pa.int16(),
    "medium": pa.int32(),
    "big": pa.int64(),
    "single": pa.float32(),
    "real": pa.float64(),
    "money": pa.decimal128(7, 2),
    "rate": pa.decimal128(18, 6),
    "wide": pa.decimal128(38, 10),
    "text": pa.string(),
    "bytes": pa.binary(),
    "day": pa.date32(),
    "moment": UTC_MICROS,
}
NESTED = {
    "numbers": pa.list_(pa.int32()),
    "matrix": pa.list_(pa.list_(pa.string())),
    "lookup": pa.map_(pa.string(), pa.list_(pa.int64())),
    "record": pa.struct([("a", pa.int32()), ("b", pa.struct([("c", pa.string()), ("d", pa.decimal128(20, 1))]))]),
    "records": pa.list_(pa.struct([("x", pa.float64()), ("y", pa.bool_())])),
}
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


def _integer(rng, bits):
    limit = 1 << (bits - 1)
    return rng.choice([-limit, limit - 1, 0]) if rng.random() < 0.01 else rng.getrandbits(bits) - limit


def _leaf(rng, kind, size):
    """A value whose magnitude or length grows with `size`, from 0 to 1."""
    if pa.types.is_boolean(kind):
        return rng.random() < size
    if pa.types.is_integer(kind):
        return _integer(rng, kind.bit_width if rng.random() < 0.02 else max(2, round(kind.bit_width * size)))
    if pa.types.is_floating(kind):
        return rng.choice([math.nan, math.inf, -math.inf, -0.0]) if rng.random() < 0.01 else rng.gauss(0, 1e6 * size)
    if pa.types.is_decimal(kind):
        limit = 10 ** max(1, round(kind.precision * size)) - 1
        return decimal.Decimal(f"{rng.randint(-limit, limit)}e-{kind.scale}")
    if pa.types.is_string(kind):
        return "".join(rng.choices("abc xyz,'é北京🙂", k=rng.randint(0, round(30 * size))))
    if pa.types.is_binary(kind):
        return rng.randbytes(rng.randint(0, round(30 * size)))
    days = rng.randint(-round(25_000 * size), round(90_000 * size))
    if pa.types.is_date(kind):
        return EPOCH.date() + datetime.timedelta(days)
    return EPOCH + datetime.timedelta(days, rng.randrange(86_400), rng.choice([0, 120_000, 7, rng.randrange(10**6)]))


def _value(rng, kind, size, nulls):
    if rng.random() < nulls:
        return None
    if pa.types.is_struct(kind):
        return {field.name: _value(rng, field.type, size, nulls) for field in kind}
    if pa.types.is_map(kind):
        return [(f"k{key}", _value(rng, kind.item_type, size, nulls)) for key in range(rng.randrange(4))]
    if pa.types.is_list(kind):
        return [_value(rng, kind.value_type, size, nulls) for _ in range(rng.choice([0, 1, 2, 5]))]
    return _leaf(rng, kind, size)


def _column(rng, kind, rows):
    """Stretches that are constant, repetitive, rising, full of NULLs or random, as encoders tell them apart."""
    values = []
    while len(values) < rows:
        size, nulls = rng.choice([0.1, 0.5, 1]), rng.choice([0, 0, 0.1, 0.9])
        count = rng.choice([3, 40, 700, 2500])
        pool = [_value(rng, kind, size, nulls) for _ in range(min(rng.choice([1, 6, count]), count))]
        stretch = pool if len(pool) == count else rng.choices(pool, k=count)
        if pa.types.is_integer(kind) and rng.random() < 0.3:
            stretch = sorted((value or 0 for value in stretch), reverse=rng.random() < 0.5)
        values += stretch
    return pa.array(values[:rows], kind)


def random_table(seed, rows, kinds=LEAVES | NESTED):
    rng = random.Random(seed)
    columns = {name: _column(rng, kind, rows) for name, kind in kinds.items()}
    return pa.table({"id": pa.array(range(rows), pa.int64()), **columns})


def random_kinds(seed):
    """Columns of randomly nested types."""
    rng = random.Random(seed)

    def kind(depth):
        shape = rng.randrange(4) if depth else 0
        if shape == 0:
            return rng.choice(list(LEAVES.values()))
        if shape == 1:
            return pa.struct([(f"f{at}", kind(depth - 1)) for at in range(rng.randint(1, 3))])
        return pa.list_(kind(depth - 1)) if shape == 2 else pa.map_(pa.string(), kind(depth - 1))

    return {f"c{at}": kind(3) for at in range(4)}


def assert_same(actual, expected):
    """Equal values by `id`, where NaN equals NaN and the zeroes differ."""
    assert actual.column_names == expected.column_names
    actual = actual.cast(expected.schema).sort_by("id")
    for name in expected.column_names:
        if not actual[name].equals(expected[name]) or pa.types.is_floating(expected[name].type):
            assert len(actual[name]) == len(expected[name])
            for row, pair in enumerate(zip(actual[name].to_pylist(), expected[name].to_pylist(), strict=True)):
                assert repr(pair[0]) == repr(pair[1]), f"column {name}, row {row}"


def assert_damage_is_reported(firesteel, path, query, seed, attempts):
    """A truncated file is an error that names it. Other damage is that, or goes unnoticed; it is never a crash."""
    rng = random.Random(seed)
    original = path.read_bytes()
    for size in [2, 11, len(original) // 2, len(original) - 1]:
        path.write_bytes(original[:size])
        assert path.name in firesteel.error(query)
    failures = 0
    for _ in range(attempts):
        damaged = bytearray(original)
        first = rng.choice([0, max(0, len(original) - 3000)])
        for _ in range(rng.choice([1, 3, 20])):
            damaged[rng.randrange(first, len(original))] = rng.choice([0, 0xFF, 0x80, rng.randrange(256)])
        path.write_bytes(damaged)
        result = firesteel.attempt(query, "--driver-memory", "1g")
        failures += result.returncode != 0
        assert result.returncode in (0, 1) and "Sanitizer" not in result.stderr, result.stderr
        assert result.returncode == 0 or path.name in result.stderr, result.stderr
    assert failures > 0
