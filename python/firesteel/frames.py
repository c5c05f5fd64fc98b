"""Arrow columns to the pandas and Arrow objects that a vectorised function takes, and its results back.

Values are converted by PySpark's own rules for toPandas and createDataFrame.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import types as T
from pyspark.sql.pandas.types import _create_converter_from_pandas, _create_converter_to_pandas

from firesteel.values.results import arrow_type

NUMBERS = T.IntegralType, T.FloatType, T.DoubleType


def check_class(result: object, wanted: type, name: str) -> None:
    if not isinstance(result, wanted):
        raise TypeError(f"[UDF_RETURN_TYPE] The function must return a {name}, not {type(result).__name__}.")


def check_names(found: Sequence[Any], kind: T.StructType, allows_more: bool) -> None:
    missing = sorted(set(kind.names) - set(found))
    extra = [] if allows_more else sorted(set(found) - set(kind.names))
    if missing or extra:
        raise RuntimeError(
            "[RESULT_COLUMN_NAMES_MISMATCH] The result's columns are not those of the schema."
            f" Missing: {', '.join(missing) or 'none'}. Unexpected: {', '.join(extra) or 'none'}."
        )


class Pandas:
    def __init__(self, zone: str, settings: dict[str, str]) -> None:
        self.zone = zone
        self.safe = settings.get("spark.sql.execution.pandas.convertToArrowArraySafely", "true").lower() == "true"
        by_name = settings.get("spark.sql.legacy.execution.pandas.groupedMap.assignColumnsByName", "true")
        self.by_name = by_name.lower() == "true"

    def series(self, column: pa.Array, kind: T.DataType) -> pd.Series:
        if isinstance(kind, NUMBERS):
            return pd.Series(column.to_numpy(zero_copy_only=False, writable=True), copy=False)
        convert = _create_converter_to_pandas(
            kind, nullable=True, timezone=self.zone, struct_in_pandas="dict", error_on_duplicated_field_names=True
        )
        return convert(column.to_pandas(date_as_object=True, coerce_temporal_nanoseconds=True))

    def table(self, columns: Sequence[pa.Array], kind: T.StructType) -> pd.DataFrame:
        series = (self.series(column, field.dataType) for column, field in zip(columns, kind, strict=True))
        return pd.DataFrame(dict(enumerate(series)), copy=False).set_axis(kind.names, axis=1)

    def argument(self, column: pa.Array, kind: T.DataType) -> pd.Series | pd.DataFrame:
        return self.table(column.flatten(), kind) if isinstance(kind, T.StructType) else self.series(column, kind)

    def key(self, column: pa.Array, kind: T.DataType) -> Any:
        return self.series(column, kind).iloc[0]

    def column(self, series: pd.Series, kind: T.DataType) -> pa.Array:
        wanted = arrow_type(kind)
        if isinstance(series.dtype, pd.CategoricalDtype):
            series = series.astype(series.dtype.categories.dtype)
        if not isinstance(kind, NUMBERS):
            series = _create_converter_from_pandas(kind, timezone=self.zone, error_on_duplicated_field_names=False)(
                series
            )
        try:
            try:
                column = pa.Array.from_pandas(series, type=wanted, safe=self.safe)
            except (pa.ArrowInvalid, pa.ArrowTypeError):
                column = pa.Array.from_pandas(series).cast(wanted, safe=self.safe)
        except pa.ArrowException as error:
            message = (
                f"The pandas.Series {series.name!r} of {series.dtype} cannot become {kind.simpleString()}: {error}"
            )
            raise ValueError(message) from None
        return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column

    def columns(self, result: Any, kind: T.StructType, allows_more: bool = False) -> list[pa.Array]:
        check_class(result, pd.DataFrame, "pandas.DataFrame")
        if result.empty and not len(result.columns):
            return [pa.array([], arrow_type(field.dataType)) for field in kind]
        if self.by_name and any(isinstance(name, str) for name in result.columns):
            check_names([str(name) for name in result.columns], kind, allows_more)
            return [self.column(result[field.name], field.dataType) for field in kind]
        if len(result.columns) < len(kind) or (len(result.columns) > len(kind) and not allows_more):
            raise RuntimeError(
                f"[RESULT_COLUMN_SCHEMA_MISMATCH] {len(result.columns)} columns do not fit {kind.simpleString()}."
            )
        return [self.column(result.iloc[:, position], field.dataType) for position, field in enumerate(kind)]

    def result(self, result: Any, kind: T.DataType) -> pa.Array:
        if isinstance(kind, T.StructType):
            return pa.StructArray.from_arrays(self.columns(result, kind, allows_more=True), kind.names)
        if not hasattr(result, "__len__") or isinstance(result, pd.DataFrame):
            check_class(result, pd.Series, "pandas.Series")
        return self.column(result if isinstance(result, pd.Series) else pd.Series(result), kind)

    def scalars(self, results: list[Any], kind: T.DataType) -> pa.Array:
        has_none = any(value is None for value in results)  # which would turn integers into floats
        return self.column(pd.Series(results, dtype=object if has_none else None), kind)


class Arrow:
    def __init__(self, zone: str, settings: dict[str, str]) -> None:
        self.by_name = Pandas(zone, settings).by_name

    def series(self, column: pa.Array, kind: T.DataType) -> pa.Array:
        return column

    argument = series

    def table(self, columns: Sequence[pa.Array], kind: T.StructType) -> pa.Table:
        return pa.Table.from_arrays(columns, kind.names)

    def key(self, column: pa.Array, kind: T.DataType) -> pa.Scalar:
        return column[0]

    def result(self, result: Any, kind: T.DataType) -> pa.Array:
        column = result.combine_chunks() if isinstance(result, pa.ChunkedArray) else result
        check_class(column, pa.Array, "pyarrow.Array")
        return column.cast(arrow_type(kind))

    def columns(self, result: Any, kind: T.StructType, allows_more: bool = False) -> list[pa.Array]:
        check_class(
            result, pa.Table if isinstance(result, pa.Table) else pa.RecordBatch, "pyarrow.Table or RecordBatch"
        )
        if not result.num_columns:
            return [pa.array([], arrow_type(field.dataType)) for field in kind]
        by_name = self.by_name and not allows_more
        if by_name or result.num_columns < len(kind):
            check_names(result.schema.names, kind, allows_more)
        return [self.result(result.column(f.name if by_name else at), f.dataType) for at, f in enumerate(kind)]

    def scalars(self, results: list[Any], kind: T.DataType) -> pa.Array:
        values = [value.as_py() if isinstance(value, pa.Scalar) else value for value in results]
        return pa.array(values, arrow_type(kind))
