"""Arrow columns to Python values and Rows, a column at a time, and a Row class that is quick to make and to read."""

import collections
import contextlib
import datetime
import decimal
import gc
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import types as T

# ---- Rows. ----

value_at = tuple.__getitem__
set_attributes = vars(T.Row)["__dict__"].__set__
plain_get_item, plain_get_attribute, plain_set_attribute = T.Row.__getitem__, T.Row.__getattr__, T.Row.__setattr__


def rows_of(names: Any, values: Iterable[Sequence[Any]]) -> list[Any]:
    """The Rows share one dictionary of attributes, which would otherwise be larger than each of them."""
    rows = list(map(tuple.__new__, repeat(T.Row), values))
    collections.deque(map(set_attributes, rows, repeat({"__fields__": names})), maxlen=0)
    return rows


def set_attribute(row: Any, key: str, value: Any) -> None:
    set_attributes(row, vars(row).copy())
    plain_set_attribute(row, key, value)


def get_item(row: Any, item: Any) -> Any:
    if type(item) is int:
        return value_at(row, item)
    if type(item) is str:
        try:
            return value_at(row, row.__fields__.index(item))
        except (IndexError, ValueError):
            pass
    return plain_get_item(row, item)


def get_attribute(row: Any, name: str) -> Any:
    """Python raises and drops an error before each call of this. So a field that has been read gets a property."""
    value = plain_get_attribute(row, name)

    def field(row: Any) -> Any:
        try:
            return value_at(row, row.__fields__.index(name))
        except (IndexError, ValueError):
            raise AttributeError(name) from None  # and Python comes back here, for PySpark's error

    if type(row) is T.Row and not hasattr(T.Row, name):
        setattr(T.Row, name, property(field))
    return value


T.Row.__getitem__, T.Row.__getattr__, T.Row.__setattr__ = get_item, get_attribute, set_attribute


@contextlib.contextmanager
def without_collections() -> Iterator[None]:
    """Around the making of many objects that stay. The garbage collector would walk them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


# ---- Values. ----

SECOND, DAY = 1_000_000, 86_400_000_000
FIRST_DAY, LAST_DAY = -719_162, 2_932_896  # of Python's dates, from 1970
EXACT_IN_FLOAT = 2**32 * SECOND  # up to here, seconds in a float round to the right microsecond


def is_local_time_utc() -> bool:
    return time.tzname == ("UTC", "UTC") and not time.timezone


def with_nulls(values: list[Any], column: pa.Array) -> list[Any]:
    if column.null_count:
        for row in np.flatnonzero(column.is_null().to_numpy(zero_copy_only=False)).tolist():
            values[row] = None
    return values


def filled(column: pa.Array, filler: Any) -> Any:
    """As a NumPy array."""
    return (column.fill_null(filler) if column.null_count else column).to_numpy(zero_copy_only=False)


def lie_within(numbers: Any, low: int, high: int) -> bool:
    return not len(numbers) or bool(low <= numbers.min() and numbers.max() <= high)


def dates(column: pa.Array) -> Any:
    days = filled(column.view(pa.int32()), 0)
    if not lie_within(days, FIRST_DAY, LAST_DAY):
        return column.to_pylist()
    return with_nulls(days.astype("M8[D]").tolist(), column)


def timestamps(column: pa.Array, kind: T.DataType) -> list[Any]:
    micros = filled(column.view(pa.int64()), 0)
    has_no_offset = isinstance(kind, T.TimestampNTZType) or is_local_time_utc()
    if has_no_offset and lie_within(micros, (FIRST_DAY + 1) * DAY, LAST_DAY * DAY):
        values = micros.view("M8[us]").tolist()
    elif lie_within(micros, -EXACT_IN_FLOAT, EXACT_IN_FLOAT):
        values = list(map(datetime.datetime.fromtimestamp, (micros / SECOND).tolist()))
    else:
        values = list(map(kind.fromInternal, micros.tolist()))
    return with_nulls(values, column)


def collections_of(column: pa.Array, kind: T.ArrayType | T.MapType, binary: type) -> list[Any]:
    offsets = column.offsets.to_numpy()
    first = int(offsets[0])
    children, bounds = column.values.slice(first, int(offsets[-1]) - first), (offsets - first).tolist()
    spans = zip(bounds, bounds[1:], strict=False)
    if isinstance(kind, T.ArrayType):
        elements = to_python(children, kind.elementType, binary)
        return with_nulls([elements[start:end] for start, end in spans], column)
    keys, items = children.flatten()
    pairs = list(zip(to_python(keys, kind.keyType, binary), to_python(items, kind.valueType, binary), strict=True))
    return with_nulls([dict(pairs[start:end]) for start, end in spans], column)


def to_rows(columns: Sequence[pa.Array], count: int, kind: T.StructType, binary: type = bytes) -> list[Any]:
    fields = [to_python(column, field.dataType, binary) for column, field in zip(columns, kind, strict=True)]
    return rows_of(kind.fieldNames(), zip(*fields, strict=True) if fields else [()] * count)


def to_python(column: pa.Array, kind: T.DataType, binary: type = bytes) -> Any:
    """A list."""
    if isinstance(kind, T.IntegralType | T.FloatType | T.DoubleType):
        return with_nulls(filled(column, 0).tolist(), column)
    if isinstance(kind, T.StringType | T.BooleanType):
        return column.to_numpy(zero_copy_only=False).tolist()
    if isinstance(kind, T.DateType):
        return dates(column)
    if isinstance(kind, T.TimestampType | T.TimestampNTZType):
        return timestamps(column, kind)
    if isinstance(kind, T.DecimalType):
        return with_nulls(list(map(decimal.Decimal, filled(column.cast(pa.string()), "0").tolist())), column)
    if isinstance(kind, T.StructType):
        return with_nulls(to_rows(column.flatten(), len(column), kind, binary), column)
    if isinstance(kind, T.ArrayType | T.MapType):
        return collections_of(column, kind, binary)
    if isinstance(kind, T.UserDefinedType):
        stored = to_python(column, kind.sqlType(), binary)
        return [None if value is None else kind.deserialize(value) for value in stored]
    if isinstance(kind, T.BinaryType) and binary is not bytes:
        return [None if value is None else binary(value) for value in column.to_pylist()]
    return column.to_pylist()
