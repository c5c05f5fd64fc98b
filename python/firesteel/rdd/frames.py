"""From DataFrames to RDDs and back."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import types as T
from pyspark.sql.connect import functions as F
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.plan import LogicalPlan
from pyspark.sql.connect.readwriter import DataFrameReader

from firesteel.rdd import link
from firesteel.rdd.api import RDD
from firesteel.rdd.lineage import Computation, Dependency
from firesteel.rdd.spilling import runs
from firesteel.rdd.tasks import Input, Output
from firesteel.values import exact, results, rows

ROWS_IN_BATCH, ROWS_TO_INFER_FROM = 2048, 100


# ---- In workers. ----


def rows_of(schema: T.StructType, _: int, inputs: list[Input]) -> Iterator[T.Row]:
    batches = chain.from_iterable(map(pa.ipc.open_stream, inputs[0].messages()))
    return chain.from_iterable(rows.to_rows(batch.columns, len(batch), schema) for batch in batches)


def columns_of(elements: list[Any], schema: T.StructType, declared: T.DataType, verifies: bool) -> list[pa.Array]:
    """`declared` is the schema, or the type of its one column."""
    with contextlib.suppress(exact.Inexact):
        return exact.fields_of(elements, schema, False) if declared is schema else [exact.array_of(elements, declared)]
    if verifies:
        verify = T._make_type_verifier(declared, name=None if declared is schema else "field value")
        for element in elements:
            verify(element)
    records = [fields_of(element, schema) if declared is schema else (element,) for element in elements]
    return [
        results.from_python(column, field.dataType, False)
        for column, field in zip(zip(*records, strict=True), schema, strict=True)
    ]


def streams_of(
    schema: T.StructType, declared: T.DataType, verifies: bool, _: int, elements: Iterator[Any]
) -> Iterator[Any]:
    for run in runs(elements, ROWS_IN_BATCH):
        batch = pa.record_batch(columns_of(list(run), schema, declared, verifies), schema.names)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        yield memoryview(sink.getvalue())


def fields_of(row: Any, schema: T.StructType) -> Any:
    if row is None:
        return [None] * len(schema)
    if not isinstance(row, tuple | list):
        named = row if isinstance(row, dict) else vars(row)
        return [named.get(name) for name in schema.names]
    if len(row) != len(schema):
        raise ValueError(f"[STRUCT_ARRAY_LENGTH_MISMATCH] A row has {len(row)} values, not {len(schema)}")
    return row


def merged_schema(names: list[str] | None, elements: Any) -> list[T.StructType]:
    schemas = (T._infer_schema(row, names) for row in elements)
    return [functools.reduce(T._merge_type, schemas, first) for first in schemas]


# ---- On the driver. ----


def rdd_of(frame: DataFrame) -> RDD:
    session = frame.sparkSession
    context = session.sparkContext
    query = RDD(context, "query", 0, Computation())
    relation = frame._plan.to_proto(session.client).root.SerializeToString()
    query._partitions = context._link.call(session, nodes=[{"id": query.id(), "query": relation}]).partitions
    query._mark_defined()
    rdd = RDD(
        context,
        "DataFrame.rdd",
        query.getNumPartitions(),
        Computation([Dependency(query)], partial(rows_of, frame._schema)),
    )
    rdd._shown = ()
    return rdd


def to_json(frame: DataFrame, use_unicode: bool = True) -> RDD:
    texts: RDD = frame.select(F.to_json(F.struct("*"))).rdd.keys()
    return texts if use_unicode else texts.map(str.encode)


def infer_schema(rdd: RDD, names: list[str] | None, sampling: float | None) -> T.StructType:
    schemas = merged_schema(names, [rdd.first()])
    if sampling is not None:
        sample = rdd.sample(False, float(sampling)) if sampling < 0.99 else rdd
        schemas += sample.mapPartitions(partial(merged_schema, names))._run()
    elif T._has_nulltype(schemas[0]):
        for row in rdd.take(ROWS_TO_INFER_FROM)[1:]:
            if T._has_nulltype(schemas[0]):
                schemas = [T._merge_type(schemas[0], T._infer_schema(row, names))]
        if T._has_nulltype(schemas[0]):
            raise PySparkValueError(errorClass="CANNOT_DETERMINE_TYPE", messageParameters={})
    schema = functools.reduce(T._merge_type, schemas)
    if names and len(names) > len(schema):
        raise ValueError(f"There are {len(names)} names for rows of {len(schema)} values")
    renamed = [*(names or ()), *schema.names[len(names or ()) :]]
    return T.StructType(
        [T.StructField(name, field.dataType, field.nullable) for name, field in zip(renamed, schema, strict=True)]
    )


class RDDRelation(LogicalPlan):  # type: ignore[misc]
    def __init__(self, rdd: int) -> None:
        super().__init__(None)
        self._rdd = rdd

    def plan(self, session: Any) -> Any:
        relation = self._create_proto_relation()
        relation.extension.type_url = link.RELATION_TYPE
        relation.extension.value = link.Relation(id=self._rdd).SerializeToString()
        return relation


def frame_of(session: Any, rdd: RDD, schema: Any, sampling: float | None, verifies: bool) -> DataFrame:
    declared = session._parse_ddl(schema) if isinstance(schema, str) else schema
    if declared is None or isinstance(declared, list | tuple):
        declared, verifies = infer_schema(rdd, list(declared) if declared else None, sampling), False
    elif not isinstance(declared, T.DataType):
        raise PySparkTypeError(
            errorClass="NOT_LIST_OR_NONE_OR_STRUCT",
            messageParameters={"arg_name": "schema", "arg_type": type(schema).__name__},
        )
    struct = declared if isinstance(declared, T.StructType) else T.StructType().add("value", declared)
    batches = rdd._then("createDataFrame", partial(streams_of, struct, declared, verifies), output=Output.ARROW)
    batches._computation.schema = struct.json()
    batches._define()
    rdd.ctx._link.in_frames.append(batches)
    return DataFrame(RDDRelation(batches.id()), session)


def with_header_in_each_partition(lines: RDD, options: dict[str, Any]) -> RDD:
    """Each partition becomes a file, whose first line is its header. As in Spark, repeats of the header are dropped."""
    if str(options.get("header")).lower() != "true":
        return lines
    comment = options.get("comment")
    header = lines.filter(lambda line: line.strip() and not (comment and line.startswith(comment))).take(1)
    return lines.mapPartitions(lambda part: chain(header, (line for line in part if line not in header)))


def also_from_rdd(read: Any) -> Any:
    """A reader takes an RDD of lines through files of its own."""

    @functools.wraps(read)
    def reading(reader: DataFrameReader, path: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(path, RDD):
            lines, path = path, path.ctx._new_path()
            if read.__name__ == "csv":
                given = inspect.signature(read).bind(reader, path, *arguments, **options).arguments
                stated = {key.lower(): value for key, value in (reader._options | given).items() if value is not None}
                lines = with_header_in_each_partition(lines, stated)
            lines.saveAsTextFile(path)
        return read(reader, path, *arguments, **options)

    return reading


def install() -> None:
    DataFrame.rdd = functools.cached_property(rdd_of)
    DataFrame.rdd.__set_name__(DataFrame, "rdd")
    DataFrame.toJSON = to_json
    DataFrameReader.json = also_from_rdd(DataFrameReader.json)
    DataFrameReader.csv = also_from_rdd(DataFrameReader.csv)
