"""DataFrame calls that mean one thing in classic PySpark and another in its Spark Connect client.

Jobs are written against classic PySpark, so each is given its classic meaning before it is sent.
"""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import pandas as pd
from pyspark.errors import PySparkTypeError
from pyspark.sql import types as T
from pyspark.sql.connect import expressions, plan
from pyspark.sql.connect import functions as F
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.group import GroupedData
from pyspark.sql.connect.session import SparkSession

from firesteel import binding, local_data
from firesteel.map_order import in_scala_order
from firesteel.values import exact

Method = Callable[..., Any]

AGGREGATE_ALIASES = {"average": "avg", "mean": "avg", "std": "stddev", "size": "count"}

REPLACEMENTS: list[tuple[type, str, Method]] = []


def replaces(owner: type, *names: str) -> Callable[[Method], Method]:
    """The function takes the client's own method first, and then that method's arguments."""

    def register(function: Method) -> Method:
        REPLACEMENTS.extend((owner, name, function) for name in names)
        return function

    return register


def is_empty(subset: Any) -> bool:
    """On the wire no columns stand for all of them, where classic PySpark takes them for none."""
    return isinstance(subset, list | tuple) and not subset


@replaces(DataFrame, "__getitem__")
def get_item(client_method: Method, self: DataFrame, item: Any) -> Any:
    name = self.columns[item] if isinstance(item, int) else item
    column = client_method(self, name)
    # Jobs ask whether a column exists by catching the error of df[name].
    if isinstance(name, str) and name != "*" and (self.columns.count(name) != 1 or "." in name):
        self.select(column)
    return column


@replaces(DataFrame, "fillna")
def fill_missing(client_method: Method, self: DataFrame, value: Any, subset: Any = None) -> Any:
    if isinstance(value, dict) and len(value) == 1:
        # A lone value fills only columns of its own kind. One of several is cast to the type of its column.
        ((name, filler),) = value.items()
        if isinstance(name, str) and isinstance(filler, int | float | str):
            return DataFrame(plan.NAFill(self._plan, [name] * 2, [filler] * 2), self._session)
    if value == {} or (is_empty(subset) and not isinstance(value, dict)):
        return self
    is_whole = isinstance(value, int) and not isinstance(value, bool)
    return client_method(self, float(value) if is_whole and float(value) == value else value, subset)


@replaces(DataFrame, "dropna")
def drop_missing(
    client_method: Method, self: DataFrame, how: Any = "any", thresh: Any = None, subset: Any = None
) -> Any:
    if thresh is None and how is None:
        thresh = 1
    if is_empty(subset):
        needs_a_value = how != "any" if thresh is None else thresh > 0
        return self.limit(0) if needs_a_value else self
    return client_method(self, how, thresh, subset)


@replaces(DataFrame, "replace")
def replace_values(client_method: Method, self: DataFrame, *arguments: Any, **named: Any) -> Any:
    subset = arguments[2] if len(arguments) > 2 else named.get("subset")
    return self if is_empty(subset) else client_method(self, *arguments, **named)


@replaces(DataFrame, "dropDuplicates", "drop_duplicates")
def drop_duplicates(client_method: Method, self: DataFrame, subset: Any = None) -> Any:
    return self.limit(1) if is_empty(subset) else client_method(self, subset)


@replaces(DataFrame, "to")
def to_schema(client_method: Method, self: DataFrame, schema: Any) -> Any:
    result = client_method(self, schema)
    result._cached_schema = None  # a column that cannot be NULL stays so, whatever `schema` allows
    return result


def needs_zone(source: T.DataType, target: T.DataType) -> bool:
    types = {type(source), type(target)}
    return T.TimestampType in types and bool(types & {T.StringType, T.DateType, T.TimestampNTZType})


def resolved_text(frame: DataFrame, expression: Any) -> str | None:
    """The SQL of a DataFrame's own column, or of casts of one. Classic PySpark resolves these as they are written."""
    if isinstance(expression, expressions.ColumnReference) and expression._plan_id is not None:
        return str(frame.select(Column(expression)).columns[0])
    if not isinstance(expression, expressions.CastExpression):
        return None
    operand = resolved_text(frame, expression._expr)
    if operand is None:
        return None
    source, target = (field.dataType for field in frame.select(Column(expression._expr), Column(expression)).schema)
    if needs_zone(source, target) or not isinstance(target, T.AtomicType):
        return None
    return f"{'TRY_CAST' if expression._eval_mode == 'try' else 'CAST'}({operand} AS {target.simpleString().upper()})"


@replaces(DataFrame, "groupBy", "groupby", "rollup", "cube")
def group(client_method: Method, self: DataFrame, *keys: Any) -> Any:
    """A key that is a resolved cast is named after its SQL, not after its column."""
    named = []
    for key in keys[0] if len(keys) == 1 and isinstance(keys[0], list) else keys:
        is_cast = isinstance(key, Column) and isinstance(key._expr, expressions.CastExpression)
        name = resolved_text(self, key._expr) if is_cast else None
        named.append(key.alias(name) if name else key)
    return client_method(self, *named)


@replaces(DataFrame, "summary")
def also_from_list(client_method: Method, self: DataFrame, *items: Any) -> Any:
    return client_method(self, *(items[0] if len(items) == 1 and isinstance(items[0], list) else items))


@replaces(DataFrame, "repartition", "repartitionByRange")
def repartition(client_method: Method, self: DataFrame, numPartitions: Any, *columns: Any) -> Any:
    is_listed = len(columns) == 1 and isinstance(columns[0], list)
    return client_method(self, numPartitions, *(columns[0] if is_listed else columns))


@replaces(DataFrame, "agg")
@replaces(GroupedData, "agg")
def aggregate(client_method: Method, self: Any, *items: Any) -> Any:
    if len(items) != 1 or not isinstance(items[0], dict):
        return client_method(self, *items)
    calls = []
    for name in in_scala_order(items[0]):
        function = items[0][name].lower()
        calls.append(F.builtin._invoke_function(AGGREGATE_ALIASES.get(function, function), F.col(name)))
    return client_method(self, *calls)


@replaces(GroupedData, "_numeric_agg")
def aggregate_numbers(client_method: Method, self: GroupedData, function: str, names: list[str]) -> Any:
    """The client looks names up itself, heeding their case, and leaves those of its own choice unquoted."""
    frame = self._df
    if not names:
        numbers = [field.name for field in frame.schema if isinstance(field.dataType, T.NumericType)]
        names = ["`" + name.replace("`", "``") + "`" for name in numbers]
    if not names:
        return client_method(self, function, names)
    others = [field.name for field in frame.select(names).schema if not isinstance(field.dataType, T.NumericType)]
    if others:
        raise PySparkTypeError(errorClass="NOT_NUMERIC_COLUMNS", messageParameters={"invalid_columns": str(others)})
    return self.agg(*(F.builtin._invoke_function(function, F.col(name)) for name in names))


@replaces(GroupedData, "pivot")
def pivot(client_method: Method, self: GroupedData, pivot_col: Any, values: Any = None) -> Any:
    """The client takes only numbers and strings for values, and no values for all of them."""
    groups = client_method(self, pivot_col)
    if is_empty(values):
        raise NotImplementedError("Firesteel does not support a pivot with an empty list of values")
    groups._pivot_values = None if values is None else [F.lit(value) for value in values]
    return groups


@replaces(DataFrame, "withColumns")
def with_columns(client_method: Method, self: DataFrame, *columns: Any) -> Any:
    return self if columns == ({},) else client_method(self, *columns)


@replaces(DataFrame, "collect")
def collect(_: Method, self: DataFrame) -> Any:
    table, schema = self._to_table()
    return local_data.row_maker(self, schema)(table)


@replaces(DataFrame, "toLocalIterator")
def to_local_iterator(_: Method, self: DataFrame, prefetchPartitions: bool = False) -> Any:
    client = self._session.client
    with contextlib.closing(client.to_table_as_iterator(self._plan.to_proto(client), self._plan.observations)) as parts:
        make_rows = local_data.row_maker(self, next(parts))  # the engine sends the schema first
        for table in parts:
            yield from make_rows(table)


@replaces(DataFrame, "toPandas")
def to_pandas(client_method: Method, self: DataFrame) -> Any:
    if local_data.has_nested_columns(self.schema) and not local_data.uses_arrow(self.sparkSession):
        return local_data.rows_to_pandas(self)
    return client_method(self)


@replaces(SparkSession, "createDataFrame")
def from_local_data(
    client_method: Method,
    self: SparkSession,
    data: Any,
    schema: Any = None,
    samplingRatio: Any = None,
    verifySchema: Any = None,
) -> Any:
    if isinstance(schema, str):
        schema = self._parse_ddl(schema)
    if isinstance(data, pd.DataFrame) and not local_data.uses_arrow(self):
        data, schema = local_data.from_pandas(data, schema)
    elif isinstance(data, list) and len(data) > local_data.FEW_ROWS:
        with contextlib.suppress(exact.Inexact):
            data, schema = local_data.table_of(data, schema, functools.partial(client_method, self))
    if isinstance(data, list) and isinstance(schema, T.DataType) and verifySchema is not False:
        local_data.verify_rows(data, schema)
    return client_method(self, data, schema)


def around(client_method: Method, function: Method) -> Method:
    @functools.wraps(client_method)
    def method(self: Any, *arguments: Any, **named: Any) -> Any:
        if binding.defines_pipeline():  # which Spark runs only through its Connect client
            return client_method(self, *arguments, **named)
        return function(client_method, self, *arguments, **named)

    return method


def install() -> None:
    for owner, name, function in REPLACEMENTS:
        setattr(owner, name, around(getattr(owner, name), function))
