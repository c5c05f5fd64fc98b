"""Sorts give the order that Python's stable sort gives, by any keys, in one range or in many."""

import math
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 5000
ORDERS = [
    "few",
    "few DESC, whole NULLS LAST",
    "skewed, text DESC",
    "huge DESC NULLS FIRST",
    "few NULLS LAST, huge, real",
    "real DESC",
    "wide, few DESC",
    "text",
    "long_text DESC, whole",
    "items",
    "items DESC NULLS FIRST, few",
    "record NULLS LAST, whole DESC",
    "nested DESC",
]


def columns():
    rng = random.Random(11)

    def text():
        return rng.choice(["", "a", "abcdefg", "abcdefg\0", "abcdefghijklmn"]) + "ab\0é"[: rng.randrange(5)]

    def small():
        return rng.choice([None, 0, 1, 2])

    makers = {
        "few": (pa.int8(), lambda: rng.randrange(-2, 2)),
        "skewed": (pa.int32(), lambda: 5 if rng.random() < 0.8 else rng.randrange(10)),
        "whole": (pa.int32(), lambda: rng.randrange(-(2**31), 2**31) >> rng.choice([0, 20])),
        "huge": (pa.int64(), lambda: rng.choice([-(2**63), 2**63 - 1, rng.randrange(99), rng.getrandbits(62)])),
        "real": (pa.float64(), lambda: rng.choice([math.nan, -math.inf, 0.0, -0.0, rng.gauss(0, 1)])),
        "wide": (
            pa.decimal128(38),
            lambda: Decimal(rng.randrange(-3, 4) * 2 ** rng.choice([0, 63, 99]) + rng.randrange(-1, 2)),
        ),
        "text": (pa.string(), text),
        "long_text": (pa.string(), lambda: "x" * rng.choice([20, 111, 130]) + text()),
        "items": (pa.list_(pa.int32()), lambda: [small() for _ in range(rng.randrange(6))]),
        "record": (pa.struct({"a": pa.int32(), "b": pa.string()}), lambda: (small(), rng.choice([None, text()]))),
        "nested": (pa.list_(pa.list_(pa.int32())), lambda: [[small()] for _ in range(rng.randrange(3))]),
    }
    values = {name: [None if rng.random() < 0.1 else make() for _ in range(ROWS)] for name, (_, make) in makers.items()}
    return values, pa.table({"id": range(ROWS)} | {name: pa.array(values[name], makers[name][0]) for name in values})


def rank(value):
    """NULL is the least value, and NaN the greatest."""
    if value is None:
        return (0,)
    if isinstance(value, list | tuple):
        return (1, [rank(part) for part in value])
    return (2,) if value != value else (1, value)


def sorted_ids(values, order):
    ids = list(range(ROWS))
    for key in reversed(order.split(", ")):
        column = values[key.split()[0]]
        nulls_first = "FIRST" in key or ("DESC" not in key and "LAST" not in key)
        ids.sort(key=lambda row: rank(column[row]), reverse="DESC" in key)  # noqa: B023
        ids.sort(key=lambda row: (column[row] is None) != nulls_first)  # noqa: B023
    return [str(row) for row in ids]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """A folder of several files, and the ids in each order."""
    values, rows = columns()
    folder = tmp_path_factory.mktemp("sorts")
    for first in range(0, ROWS, 1000):
        pq.write_table(rows.slice(first, 1000), folder / f"{first:05}.parquet")
    return folder, {order: sorted_ids(values, order) for order in ORDERS}


@pytest.mark.parametrize("setting", ["simd=true", "simd=false", "spill=always"])
def test_every_kind_of_key_sorts_stably(firesteel, table, setting):
    folder, expected = table
    queries = "".join(f"SELECT id FROM parquet.`{folder}` ORDER BY {order};" for order in ORDERS)
    lines = firesteel.sql(queries, "--conf", f"spark.firesteel.{setting}")
    for at, order in enumerate(ORDERS):
        assert lines[at * ROWS : (at + 1) * ROWS] == expected[order], order


def test_more_rows_than_the_cache_holds(firesteel):
    rows = "SELECT id, shiftright(xxhash64(id), int(id % 3 * 30)) AS key FROM range(100000)"
    steps = f"SELECT *, lag(struct(key, id)) OVER (ORDER BY key) AS before FROM ({rows})"
    assert firesteel.sql(f"SELECT count_if(before < struct(key, id)) FROM ({steps})") == ["99999"]


def test_equal_keys_stay_in_one_partition_where_that_can_be_seen(firesteel):
    rows = "SELECT if(id % 10 = 0, id, 5) AS key FROM range(0, 20000, 1, 8) ORDER BY key"
    query = f"SELECT count(DISTINCT part) FROM (SELECT key, spark_partition_id() AS part FROM ({rows})) WHERE key = 5"
    assert firesteel.sql(query, "--conf", "spark.firesteel.spill=always") == ["1"]


def test_an_offset_skips_whole_ranges(firesteel):
    rows = "SELECT id * 7919 % 20011 AS key FROM range(0, 20011, 1, 3) ORDER BY key"
    pages = "".join(f"{rows} OFFSET {offset};" for offset in (20009, 20011, 30000))
    pages += f"SELECT min(key), count(*) FROM ({rows} LIMIT 200000 OFFSET 9000)"
    assert firesteel.sql(pages, "--conf", "spark.firesteel.spill=always") == ["20009", "20010", "9000\t11011"]


def test_dictionaries_survive_the_shuffle_into_ranges(firesteel):
    label = "CASE WHEN id % 7 = 0 THEN NULL WHEN id % 3 = 0 THEN 'a rather long label' ELSE 'b' END"
    firesteel.sql(f"CREATE TABLE t USING parquet AS SELECT id, {label} AS label FROM range(0, 40000, 1, 3)")
    ordered = "SELECT * FROM t ORDER BY label DESC, hash(id) OFFSET 1"
    query = f"SELECT count_if(label <=> {label}), first(label), last(label) FROM ({ordered})"
    assert firesteel.sql(query, "--conf", "spark.firesteel.spill=always") == ["39999\tb\tNULL"]
