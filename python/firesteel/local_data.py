"""Local rows and pandas DataFrames, to and from DataFrames, as classic PySpark converts them.

Spark Connect's client always goes through Arrow. Classic PySpark does so only under ARROW_SETTING, and otherwise goes
through Python's own values, which gives other types and keeps NaN apart from NULL.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import types as T
from pyspark.sql.conversion import ArrowTableToRowsConversion
from pyspark.sql.pandas.types import _create_converter_to_pandas, from_arrow_schema

from firesteel.values import exact, rows

ARROW_SETTING = "spark.sql.execution.arrow.pyspark.enabled"
FEW_ROWS, ROWS_AT_ONCE = 100, 8192


def uses_arrow(session: Any) -> bool:
    return bool(session.conf.get(ARROW_SETTING).lower() == "true")


def verify_rows(data: list[Any], schema: T.DataType) -> None:
    """Arrow would cut 1.5 down to fit an INT."""
    verify = T._make_type_verifier(schema)
    for row in data:
        verify(row)


def types_in(kind: T.DataType) -> list[T.DataType]:
    """It and all that it holds."""
    parts = [field.dataType for field in kind] if isinstance(kind, T.StructType) else []
    parts += [getattr(kind, name) for name in ("elementType", "keyType", "valueType") if hasattr(kind, name)]
    parts += [kind.sqlType()] if isinstance(kind, T.UserDefinedType) else []
    return [kind, *(inner for part in parts for inner in types_in(part))]


def table_of(data: list[Any], schema: Any, frame_of: Callable[[Any, Any], Any]) -> tuple[pa.Table, T.StructType]:
    """Raises Inexact unless it gives what the client would. Then the first rows show the types of all."""
    is_inferred = not isinstance(schema, T.DataType)
    if is_inferred:
        classes = set(map(type, data))
        exact.require(classes == {tuple} or classes == {list} or (not schema and classes in ({dict}, {T.Row})))
        try:
            schema = frame_of(data[:FEW_ROWS], schema and list(schema)).schema
        except PySparkException:
            raise exact.Inexact from None
    exact.require(isinstance(schema, T.StructType) and len(schema) > 0)
    structs = [kind for kind in types_in(schema) if isinstance(kind, T.StructType)]
    exact.require(all(len(set(struct.names)) == len(struct) for struct in structs))
    parts = (data[first : first + ROWS_AT_ONCE] for first in range(0, len(data), ROWS_AT_ONCE))
    with rows.without_collections():
        batches = [pa.record_batch(exact.fields_of(part, schema, is_inferred), schema.names) for part in parts]
    return pa.Table.from_batches(batches).combine_chunks(), schema


def row_maker(frame: Any, schema: T.StructType) -> Callable[[pa.Table], list[Any]]:
    """For the tables of a DataFrame's result. PySpark converts the types that `rows` does not know."""
    known = *exact.PLAIN_TYPES, T.DecimalType, T.StructType, T.ArrayType, T.MapType, T.UserDefinedType
    kinds = types_in(schema)
    as_bytes = not any(isinstance(kind, T.BinaryType) for kind in kinds) or frame._get_binary_as_bytes()
    is_known = all(isinstance(kind, known) for kind in kinds)

    def make_rows(table: pa.Table) -> list[Any]:
        made: list[Any] = []
        with rows.without_collections():
            if not is_known:
                from_arrow_schema(table.schema)  # raises for a type that has no Python values
                return list(ArrowTableToRowsConversion.convert(table, schema, binary_as_bytes=as_bytes))
            for batch in table.to_batches(ROWS_AT_ONCE):
                made += rows.to_rows(batch.columns, len(batch), schema, bytes if as_bytes else bytearray)
        return made

    return make_rows


def as_python_values(column: pd.Series, declared: T.DataType | None) -> pd.Series:
    """A Python int is a BIGINT and a float a DOUBLE, and NaN is one of its values."""
    kind = column.dtype.kind if isinstance(column.dtype, np.dtype) else ""
    if kind == "f" and (declared is None or isinstance(declared, T.DoubleType | T.FloatType)):
        values = pa.array(column.to_numpy("float32" if isinstance(declared, T.FloatType) else "float64"))
        return pd.Series(pd.arrays.ArrowExtensionArray(values), column.index, name=column.name)
    return column.astype("int64") if kind == "i" or (kind == "u" and column.dtype.itemsize < 8) else column


def holds_dicts(column: pd.Series) -> bool:
    present = column.dropna() if column.dtype == object else []
    return len(present) > 0 and isinstance(next(iter(present)), dict)


def from_pandas(table: pd.DataFrame, schema: Any) -> tuple[Any, Any]:
    """The data and the schema to hand to the client."""
    columns = [table.iloc[:, at] for at in range(table.shape[1])]
    if any(map(holds_dicts, columns)):  # they are maps, which Arrow would take for structs
        return list(table.itertuples(index=False, name=None)), schema or [str(name) for name in table.columns]
    declared = [field.dataType for field in schema] if isinstance(schema, T.StructType) else [None] * len(columns)
    if not columns or len(declared) != len(columns):
        return table, schema
    converted = pd.concat(list(map(as_python_values, columns, declared)), axis="columns")
    return converted.set_axis(table.columns, axis="columns"), schema


def has_nested_columns(schema: T.StructType) -> bool:
    return any(isinstance(field.dataType, T.ArrayType | T.MapType | T.StructType) for field in schema)


def rows_to_pandas(frame: Any) -> pd.DataFrame:
    """Arrays stay lists, structs stay Rows, and the integers in them do not turn into floats."""
    zone = frame.sparkSession.conf.get("spark.sql.session.timeZone")
    table = pd.DataFrame.from_records(frame.collect(), columns=range(len(frame.columns)))
    for at, field in enumerate(frame.schema):
        convert = _create_converter_to_pandas(
            field.dataType,
            field.nullable,
            timezone=zone,
            struct_in_pandas="row",
            error_on_duplicated_field_names=False,
            timestamp_utc_localized=False,
        )
        table[at] = convert(table[at])
    return table.set_axis(frame.columns, axis="columns")
