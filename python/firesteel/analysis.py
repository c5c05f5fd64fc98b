"""Runs the `analyze` method of a table function. src/worker/analysis.c says what is sent, and what it expects."""

import json
import pickle
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql import types as T
from pyspark.sql.udtf import AnalyzeArgument, AnalyzeResult

from firesteel.channel import Job
from firesteel.functions import table_position
from firesteel.values.rows import to_python


def read_arguments(job: Job) -> Iterator[AnalyzeArgument]:
    description = job.description
    row = pa.ipc.open_stream(job.attachments[1]).read_next_batch()
    for position, field in enumerate(T.StructType.fromJson(description["input"])):
        is_table = position == table_position(description["settings"])
        is_constant = description["constant"][position] and not is_table
        value = to_python(row.column(position), field.dataType)[0] if is_constant else None
        yield AnalyzeArgument(field.dataType, value, is_table, is_constant)


def sort_key(column: Any) -> str:
    nulls = {None: "", True: " NULLS FIRST", False: " NULLS LAST"}[column.overrideNullsFirst]
    return f"{column.name} {'ASC' if column.ascending else 'DESC'}{nulls}"


def selected(column: Any) -> str:
    return f"{column.name} AS `{column.alias.replace('`', '``')}`" if column.alias else str(column.name)


def run(job: Job) -> Iterator[bytes]:
    handler = pickle.loads(job.attachments[0])
    arguments = list(zip(job.description["function"]["keywords"], read_arguments(job), strict=True))
    result = handler.analyze(
        *(argument for name, argument in arguments if not name), **{name: value for name, value in arguments if name}
    )
    if not isinstance(result, AnalyzeResult) or not isinstance(result.schema, T.StructType):
        raise TypeError(f"analyze must return an AnalyzeResult whose schema is a StructType, not {result!r}.")
    has_layout = result.withSinglePartition or result.partitionBy or result.orderBy or result.select
    if has_layout and not any(argument.isTable for _, argument in arguments):
        raise ValueError("analyze requested partitioning, ordering or selection, but the call has no TABLE argument.")
    answer = {
        "schema": result.schema.json(),
        "single_partition": bool(result.withSinglePartition),
        "partition_keys": [column.name for column in result.partitionBy],
        "sort_keys": list(map(sort_key, result.orderBy)),
        "selection": list(map(selected, result.select)),
    }
    yield json.dumps(answer).encode()
    yield pickle.dumps((bytes(job.attachments[0]), cloudpickle.dumps(result)))
