"""A Parquet column is read as a wider type than it was stored in, with every value unchanged."""

import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

DAYS = [datetime.date(1969, 12, 31), datetime.date(2024, 2, 29)]
PRICES = [Decimal("-9.99"), Decimal("0.01")]

# The stored type and values, the declared type, and how the values print.
WIDENINGS = {
    "INT as DOUBLE": (pa.int32(), [-(2**31), 7], "DOUBLE", ["-2.147483648E9", "7.0"]),
    "INT as DECIMAL": (pa.int32(), [-(2**31), 7], "DECIMAL(30, 2)", ["-2147483648.00", "7.00"]),
    "BIGINT as DECIMAL": (pa.int64(), [-(2**63), 7], "DECIMAL(21, 1)", ["-9223372036854775808.0", "7.0"]),
    "unsigned INT as BIGINT": (pa.uint32(), [2**32 - 1, 7], "BIGINT", ["4294967295", "7"]),
    "unsigned BIGINT as DECIMAL": (pa.uint64(), [2**64 - 1, 7], "DECIMAL(20, 0)", ["18446744073709551615", "7"]),
    "FLOAT as DOUBLE": (pa.float32(), [0.1, float("-inf")], "DOUBLE", ["0.10000000149011612", "-Infinity"]),
    "DATE as TIMESTAMP_NTZ": (pa.date32(), DAYS, "TIMESTAMP_NTZ", ["1969-12-31 00:00:00", "2024-02-29 00:00:00"]),
    "DECIMAL with more places": (pa.decimal128(3, 2), PRICES, "DECIMAL(5, 4)", ["-9.9900", "0.0100"]),
    "DECIMAL beyond 18 digits": (pa.decimal128(3, 2), PRICES, "DECIMAL(38, 3)", ["-9.990", "0.010"]),
    "fixed bytes as BINARY": (
        pa.binary(13),
        [b"thirteen byte", b"0123456789abc"],
        "BINARY",
        ["thirteen byte", "0123456789abc"],
    ),
}


def declare(firesteel, column, declared, **options):
    pq.write_table(pa.table({"v": column}), firesteel.folder / "stored.parquet", **options)
    return f"CREATE TEMPORARY VIEW t (v {declared}) USING parquet OPTIONS (path 'stored.parquet');"


@pytest.mark.parametrize("use_dictionary", [False, True], ids=["plain", "dictionary"])
@pytest.mark.parametrize("widening", WIDENINGS)
def test_values_and_nulls_are_kept(firesteel, widening, use_dictionary):
    stored, (first, second), declared, printed = WIDENINGS[widening]
    view = declare(firesteel, pa.array([first, None, second], stored), declared, use_dictionary=use_dictionary)
    assert firesteel.sql(f"{view} SELECT v FROM t") == [printed[0], "NULL", printed[1]]


def test_the_statistics_of_an_unsigned_column_skip_no_matching_row_group(firesteel):
    view = declare(firesteel, pa.array([1, 2, 3, 2**32 - 1], pa.uint32()), "BIGINT", row_group_size=2)
    assert firesteel.sql(f"{view} SELECT v FROM t WHERE v > 4000000000") == ["4294967295"]


def test_the_statistics_of_a_decimal_are_compared_at_the_declared_scale(firesteel):
    view = declare(firesteel, pa.array(PRICES, pa.decimal128(3, 2)), "DECIMAL(5, 4)", row_group_size=1)
    assert firesteel.sql(f"{view} SELECT v FROM t WHERE v = 0.01") == ["0.0100"]


@pytest.mark.parametrize(
    ("column", "declared"),
    [(pa.array([0.5]), "FLOAT"), (pa.array([1], pa.int64()), "DOUBLE"), (pa.array(PRICES), "DECIMAL(3, 1)")],
    ids=["DOUBLE as FLOAT", "BIGINT as DOUBLE", "DECIMAL with fewer places"],
)
def test_a_type_that_could_lose_digits_is_refused(firesteel, column, declared):
    assert "PARQUET_COLUMN_DATA_TYPE_MISMATCH" in firesteel.error(f"{declare(firesteel, column, declared)} FROM t")
