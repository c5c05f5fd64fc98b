"""The results of a row-at-a-time function as an Arrow column.

A result of the wrong Python type becomes NULL, or text where a string was declared, as it does in Spark.
"""

import array
import contextlib
import decimal
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import types as T

from firesteel.values import exact

Converter = Callable[[Any], Any]


def arrow_type(kind: T.DataType) -> pa.DataType:
    if isinstance(kind, T.UserDefinedType):
        return arrow_type(kind.sqlType())
    if isinstance(kind, T.DecimalType):
        return pa.decimal128(kind.precision, kind.scale)
    if isinstance(kind, T.ArrayType):
        return pa.list_(arrow_type(kind.elementType))
    if isinstance(kind, T.MapType):
        return pa.map_(arrow_type(kind.keyType), arrow_type(kind.valueType))
    if isinstance(kind, T.StructType):
        return pa.struct([(field.name, arrow_type(field.dataType)) for field in kind])
    if type(kind) not in exact.PLAIN_TYPES:
        raise TypeError(f"A Python function cannot return the type {kind.simpleString()}")
    return exact.PLAIN_TYPES[type(kind)][0]


def java_float(value: float) -> str:
    if not math.isfinite(value):
        return str(decimal.Decimal(value))
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    digits, exponent = np.format_float_scientific(value, min_digits=1).split("e")
    return f"{digits}E{int(exponent)}"


def java_text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, float):
        return java_float(value)
    if isinstance(value, list):
        return "[" + ", ".join(map(java_text, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{java_text(key)}={java_text(item)}" for key, item in value.items()) + "}"
    return str(value)


def integer_converter(bits: int) -> Converter:
    half = 1 << (bits - 1)

    def convert(value: Any) -> int | None:
        is_integer = isinstance(value, int | np.integer) and not isinstance(value, bool)
        return (int(value) + half) % (2 * half) - half if is_integer and -(2**63) <= value < 2**63 else None

    return convert


def decimal_converter(kind: T.DecimalType) -> Converter:
    context = decimal.Context(prec=kind.precision, rounding=decimal.ROUND_HALF_UP, traps=[])
    unit = decimal.Decimal(1).scaleb(-kind.scale)

    def convert(value: Any) -> decimal.Decimal | None:
        rounded = value.quantize(unit, context=context) if isinstance(value, decimal.Decimal) else None
        return rounded if rounded is not None and rounded.is_finite() else None

    return convert


def struct_converter(kind: T.StructType, lenient: bool) -> Converter:
    fields = [converter(field.dataType, lenient) for field in kind]

    def convert(value: Any) -> tuple[Any, ...] | None:
        if value is None:
            return None
        if not isinstance(value, tuple | list):
            named = value if isinstance(value, dict) else getattr(value, "__dict__", None)
            if named is None:
                raise TypeError(
                    f"[UNEXPECTED_TUPLE_WITH_STRUCT] Tuple {value!r} does not match the type {kind.simpleString()}"
                )
            value = [named.get(name) for name in kind.names]
        if len(value) != len(fields):
            raise ValueError(
                f"[STRUCT_ARRAY_LENGTH_MISMATCH] {len(value)} values do not match the type {kind.simpleString()}"
            )
        return tuple(field(part) for field, part in zip(fields, value, strict=True))

    return convert


def strict_text(value: Any) -> str | None:
    return None if value is None else java_text(value)


def lenient_text(value: Any) -> str | None:
    if value is None:
        return None
    return java_text(value) if type(value) is bool else str(value)


def as_bytes(value: Any) -> bytes | None:
    if isinstance(value, str):
        return value.encode()
    return bytes(value) if isinstance(value, bytes | bytearray) else None


def converter(kind: T.DataType, lenient: bool) -> Converter:
    """To what Arrow takes for `kind`. If `lenient`, as for a function that uses Arrow, numbers change their type."""
    if isinstance(kind, T.UserDefinedType):
        store = converter(kind.sqlType(), lenient)
        return lambda value: None if value is None else store(kind.serialize(value))
    if isinstance(kind, T.StructType):
        return struct_converter(kind, lenient)
    if isinstance(kind, T.ArrayType):
        element, sequences = converter(kind.elementType, lenient), (list, tuple, array.array, np.ndarray)
        return lambda value: [element(item) for item in value] if isinstance(value, sequences) else None
    if isinstance(kind, T.MapType):
        key, item = converter(kind.keyType, lenient), converter(kind.valueType, lenient)
        return lambda value: [(key(k), item(v)) for k, v in value.items()] if isinstance(value, dict) else None
    if isinstance(kind, T.StringType):
        return lenient_text if lenient else strict_text
    if lenient and isinstance(kind, T.NumericType):
        number: Any = int if isinstance(kind, T.IntegralType) else float
        if isinstance(kind, T.DecimalType):
            rounded = decimal_converter(kind)
            return lambda value: None if value is None else rounded(decimal.Decimal(str(value)))
        return lambda value: None if value is None else number(value)
    if isinstance(kind, T.IntegralType):
        return integer_converter(arrow_type(kind).bit_width)
    if isinstance(kind, T.DecimalType):
        return decimal_converter(kind)
    if kind.needConversion():
        to_internal: Converter = kind.toInternal
        return to_internal
    if isinstance(kind, T.BinaryType):
        return as_bytes
    accepted = (bool, np.bool_) if isinstance(kind, T.BooleanType) else (float, np.floating)
    if isinstance(kind, T.NullType):
        return lambda _: None
    return lambda value: value if isinstance(value, accepted) else None


def from_python(values: Sequence[Any], kind: T.DataType, lenient: bool) -> pa.Array:
    wanted = arrow_type(kind)
    with contextlib.suppress(exact.Inexact):
        return exact.array_of(values, kind)
    return pa.array(list(map(converter(kind, lenient), values)), wanted)
