"""Python values to Arrow, a column at a time, where each value has exactly the class that its type calls for.

Such values pass PySpark's verification, need no conversion, and would be inferred to have that type. Any others raise
Inexact, and the caller then takes them one by one.
"""

import datetime
import decimal
from collections.abc import Sequence
from itertools import chain, repeat
from operator import attrgetter, countOf, is_
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import types as T

from firesteel.values.rows import is_local_time_utc

# The Arrow type of each plain type, and the class of its values.
PLAIN_TYPES: dict[type, tuple[pa.DataType, type | None]] = {
    T.NullType: (pa.null(), None),
    T.BooleanType: (pa.bool_(), bool),
    T.ByteType: (pa.int8(), int),
    T.ShortType: (pa.int16(), int),
    T.IntegerType: (pa.int32(), int),
    T.LongType: (pa.int64(), int),
    T.FloatType: (pa.float32(), float),
    T.DoubleType: (pa.float64(), float),
    T.StringType: (pa.string(), str),
    T.BinaryType: (pa.binary(), bytes),
    T.DateType: (pa.date32(), datetime.date),
    T.TimestampType: (pa.timestamp("us", "UTC"), datetime.datetime),
    T.TimestampNTZType: (pa.timestamp("us"), datetime.datetime),
    T.DayTimeIntervalType: (pa.duration("us"), None),
}
NoneType = type(None)


class Inexact(Exception):
    pass


def require(holds: bool) -> None:
    if not holds:
        raise Inexact


def timestamps(values: Sequence[Any], kind: T.DataType) -> Sequence[Any]:
    """Arrow takes a time with no zone to be in UTC."""
    have_no_zone = set(map(attrgetter("tzinfo"), filter(None, values))) <= {None}
    if isinstance(kind, T.TimestampNTZType):
        require(have_no_zone)
    elif not have_no_zone or not is_local_time_utc():
        return list(map(kind.toInternal, values))
    return values


def decimals(values: Sequence[Any], kind: T.DecimalType) -> pa.Array:
    """Arrow refuses a value that it would have to round."""
    require(all(map(decimal.Decimal.is_finite, filter(None, values))))
    return pa.array(values, pa.decimal128(kind.precision, kind.scale))


def fields_of(rows: Sequence[Any], kind: T.StructType, is_inferred: bool) -> list[pa.Array]:
    """None of the rows is None."""
    classes = set(map(type, rows))
    if classes == {dict}:
        require(not is_inferred or (set(map(len, rows)) == {len(kind)} and set().union(*rows) == set(kind.names)))
        columns: Any = [list(map(dict.get, rows, repeat(name))) for name in kind.names]
    else:
        require(classes <= {tuple, list, T.Row} and set(map(len, rows)) <= {len(kind)})
        if is_inferred and T.Row in classes:
            require(countOf(map(getattr, rows, repeat("__fields__"), repeat(None)), kind.names) == len(rows))
        columns = zip(*rows, strict=True) if rows else [()] * len(kind)
    return [
        array_of(column, field.dataType, field.nullable, is_inferred)
        for column, field in zip(columns, kind, strict=True)
    ]


def nested(values: Sequence[Any], kind: T.DataType, is_inferred: bool) -> pa.Array:
    """None of the values is None."""
    if isinstance(kind, T.StructType):
        require(len(kind) > 0)
        return pa.StructArray.from_arrays(fields_of(values, kind, is_inferred), kind.names)
    offsets = pa.array(np.cumsum([0, *map(len, values)]), pa.int32())
    elements = list(chain.from_iterable(values))
    if isinstance(kind, T.ArrayType):
        return pa.ListArray.from_arrays(offsets, array_of(elements, kind.elementType, kind.containsNull, is_inferred))
    items = list(chain.from_iterable(map(dict.values, values)))
    return pa.MapArray.from_arrays(
        offsets,
        array_of(elements, kind.keyType, False, is_inferred),
        array_of(items, kind.valueType, kind.valueContainsNull, is_inferred),
    )


def nested_with_nulls(values: Sequence[Any], kind: T.DataType, is_inferred: bool) -> pa.Array:
    is_null = np.fromiter(map(is_, values, repeat(None)), bool, len(values))
    present = nested([value for value in values if value is not None], kind, is_inferred)
    return present.take(pa.array(np.cumsum(~is_null) - 1, mask=is_null))


def classes_of(kind: T.DataType, is_inferred: bool) -> set[type | None]:
    if isinstance(kind, T.StructType):
        if is_inferred:  # a tuple's fields are _1, _2 and so on
            return {tuple if kind.names[:1] == ["_1"] else T.Row}
        return {tuple, list, dict, T.Row}
    for own, wanted in (T.ArrayType, list), (T.MapType, dict), (T.DecimalType, decimal.Decimal):
        if isinstance(kind, own):
            return {wanted}
    require(type(kind) in PLAIN_TYPES)
    return {PLAIN_TYPES[type(kind)][1]}


def array_of(values: Sequence[Any], kind: T.DataType, nullable: bool = True, is_inferred: bool = False) -> pa.Array:
    classes = set(map(type, values))
    require(classes - {NoneType} <= classes_of(kind, is_inferred) and (nullable or NoneType not in classes))
    try:
        if isinstance(kind, T.StructType | T.ArrayType | T.MapType):
            return (nested_with_nulls if NoneType in classes else nested)(values, kind, is_inferred)
        if isinstance(kind, T.DecimalType):
            return decimals(values, kind)
        if isinstance(kind, T.TimestampType | T.TimestampNTZType):
            values = timestamps(values, kind)
        array = pa.array(values, PLAIN_TYPES[type(kind)][0])
    except (OverflowError, TypeError, ValueError):
        raise Inexact from None
    require(isinstance(array, pa.Array))  # over 2 GB of strings come in chunks
    return array
