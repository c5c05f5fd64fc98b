"""Runs user-defined functions over one partition. src/plan/external/python_function.h says what each kind is sent."""

import inspect
import itertools
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import types as T

from firesteel.channel import Job
from firesteel.frames import Arrow, Pandas
from firesteel.values.results import arrow_type, from_python
from firesteel.values.rows import to_python

# PySpark's PythonEvalType.
ROW, ARROW_ROW, TABLE, ARROW_TABLE, BATCH_TABLE = 100, 101, 300, 301, 302
SCALAR, STREAM, AGGREGATE, MAP = (200, 250), (204, 251), (202, 252), (205, 207)
GROUP, GROUP_STREAM, COGROUP = (201, 209), (215, 216), (206, 210)
TAKES_ARROW = 207, 209, 210, 215, 250, 251, 252, 302

PARTITION_KEYWORD = "#partition"

Columns = Sequence[pa.Array]


@dataclass
class Function:
    call: Callable[..., Any]
    eval_type: int
    kind: Any  # the declared type
    keywords: list[str]
    inputs: T.StructType  # all that the job is sent
    first: int  # where its own arguments begin among those
    objects: Pandas | Arrow
    binary: type
    table: int | None  # which argument of a table function is the row of a table

    def arguments(self, batch: pa.RecordBatch) -> list[tuple[pa.Array, T.DataType]]:
        positions = range(self.first, self.first + len(self.keywords))
        return [(batch.column(position), self.inputs[position].dataType) for position in positions]

    def rows(self, batch: pa.RecordBatch) -> list[list[Any]]:
        return [to_python(column, kind, self.binary) for column, kind in self.arguments(batch)]

    def with_keywords(self, call: Callable[..., Any]) -> Callable[..., Any]:
        """Takes every argument by position."""
        names = [name for name in self.keywords if name and name != PARTITION_KEYWORD]
        unnamed = self.keywords.count("")
        return (
            (lambda *values: call(*values[:unnamed], **dict(zip(names, values[unnamed:], strict=False))))
            if names
            else call
        )


def check_length(found: int, wanted: int) -> None:
    if found != wanted:
        raise RuntimeError(f"[RESULT_ROWS_MISMATCH] The function returned {found} rows for {wanted} input rows.")


def apply_to_batch(function: Function, batch: pa.RecordBatch) -> tuple[pa.Array, Exception | None]:
    """If the function raises an exception for a row, the results are those of the rows before it."""
    call, failure = function.with_keywords(function.call), None
    if function.eval_type in SCALAR:
        result = call(*itertools.starmap(function.objects.argument, function.arguments(batch)))
        column = function.objects.result(result, function.kind)
        check_length(len(column), len(batch))
        return column, None
    calls = map(call, *function.rows(batch)) if function.keywords else itertools.starmap(call, [()] * len(batch))
    results: list[Any] = []
    try:
        results.extend(calls)
    except Exception as error:
        failure = error
    if len(results) < len(batch) and failure is None:
        raise RuntimeError("[STOP_ITERATION_OCCURRED] The function raised StopIteration.")
    return from_python(results, function.kind, lenient=function.eval_type == ARROW_ROW), failure


def run_scalars(functions: list[Function], batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    """The rows before the first that fails are still given, because they may satisfy a LIMIT."""
    for batch in batches:
        columns, first_failure, rows = [], None, batch
        for function in functions:
            column, failure = apply_to_batch(function, rows)
            columns.append(column)
            if failure is not None:
                first_failure, rows = failure, rows.slice(0, len(column))
            if not len(rows):
                break
        if len(rows):
            yield [column.slice(0, len(rows)) for column in columns]
        if first_failure is not None:
            raise first_failure


def run_stream(function: Function, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    taken = given = 0

    def inputs() -> Iterator[Any]:
        nonlocal taken
        for batch in batches:
            taken += len(batch)
            arguments = tuple(itertools.starmap(function.objects.argument, function.arguments(batch)))
            yield arguments[0] if len(arguments) == 1 else arguments

    for result in function.call(inputs()):
        column = function.objects.result(result, function.kind)
        given += len(column)
        check_length(max(given, taken), taken)
        yield [column]
    check_length(given, taken + sum(map(len, batches)))


def run_aggregate(function: Function, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    call, fields, result = function.with_keywords(function.call), function.inputs[0].dataType.elementType, None
    for batch in batches:
        results = []
        for group in batch.column(0):
            if group.is_valid:  # else it is the group before it again
                columns = zip(group.values.flatten(), fields, strict=True)
                result = call(*(function.objects.series(column, field.dataType) for column, field in columns))
            results.append(result)
        yield [function.objects.scalars(results, function.kind)]


def run_map(function: Function, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    objects = function.objects
    inputs = (
        batches if isinstance(objects, Arrow) else (objects.table(batch.columns, function.inputs) for batch in batches)
    )
    results = function.call(inputs)
    if not isinstance(results, Iterable):
        raise TypeError(f"[UDF_RETURN_TYPE] The function must return an iterator, not {type(results).__name__}.")
    return (objects.columns(result, function.kind, allows_more=True) for result in results)


def apply_to_group(function: Function, batch: pa.RecordBatch, row: int, takes_key: bool) -> Iterable[Any]:
    objects, key_count = function.objects, batch.num_columns - (2 if function.eval_type in COGROUP else 1)
    arguments: list[Any] = [
        objects.table(batch.column(side)[row].values.flatten(), function.inputs[side].dataType.elementType)
        for side in range(key_count, batch.num_columns)
    ]
    if function.eval_type in GROUP_STREAM:
        arguments = [iter(arguments[0].to_batches() if isinstance(objects, Arrow) else arguments)]
    if takes_key:
        keys = (objects.key(batch.column(at).slice(row, 1), function.inputs[at].dataType) for at in range(key_count))
        arguments.insert(0, tuple(keys))
    result = function.call(*arguments)
    return result if function.eval_type in GROUP_STREAM else [result]


def run_groups(function: Function, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    takes_key = len(inspect.getfullargspec(function.call).args) > (2 if function.eval_type in COGROUP else 1)
    for batch in batches:
        results = (result for row in range(len(batch)) for result in apply_to_group(function, batch, row, takes_key))
        parts = [function.objects.columns(result, function.kind) for result in results]
        if parts:
            yield [pa.concat_arrays(column) for column in zip(*parts, strict=True)]


class TableFunction:
    """An instance of a UDTF's class for each partition of its table. What `terminate` gives goes with the last row."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.is_partitioned = PARTITION_KEYWORD in function.keywords
        self.instance: Any = None
        self.partition = None
        self.skips = False

    def as_row(self, row: Any) -> Any:
        """A list or a dict is copied, since the function may change it and yield it again."""
        if row is None:
            return (None,) * len(self.function.kind)
        if not isinstance(row, tuple | list | dict):
            raise TypeError(f"[UDTF_INVALID_OUTPUT_ROW_TYPE] A row must be a tuple, a list or a Row, unlike {row!r}.")
        return dict(row) if isinstance(row, dict) else tuple(row)

    def add_rows(self, results: Iterable[Any] | None, rows: list[Any]) -> None:
        for row in results or ():
            rows.append(row if type(row) is tuple else self.as_row(row))

    def finish(self, previous: list[Any]) -> None:
        instance, self.instance = self.instance, None
        try:
            self.add_rows(getattr(instance, "terminate", tuple)(), previous)
        finally:
            getattr(instance, "cleanup", tuple)()

    def evaluate(self, values: tuple[Any, ...], previous: list[Any]) -> list[Any]:
        if self.is_partitioned:
            if self.instance is not None and values[-1] != self.partition:
                self.finish(previous)
            self.partition, values = values[-1], values[:-1]
        if self.instance is None:
            self.instance, self.skips = self.function.call(), False
            self.call = self.function.with_keywords(self.instance.eval)
        rows: list[Any] = []
        try:
            if not self.skips:
                self.add_rows(self.call(*values), rows)
        except Exception as error:
            self.skips = type(error).__name__ == "SkipRestOfInputTableException"
            if not self.skips:
                raise
        return rows


class BatchTableFunction(TableFunction):
    """One whose methods take and give Arrow. In place of rows it has arrays of structs."""

    def add_rows(self, results: Iterable[Any] | None, rows: list[Any]) -> None:
        kind = self.function.kind
        for result in results or ():
            columns = self.function.objects.columns(result, kind)
            rows.append(pa.StructArray.from_arrays(columns, fields=list(arrow_type(kind))))

    def calls(self, batch: pa.RecordBatch) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """The arguments for each run of rows of one partition, and their number."""
        keys = batch.columns[-1].to_pylist() if self.is_partitioned else [None] * len(batch)
        first = 0
        for key, run in itertools.groupby(keys):
            count = len(list(run))
            values = batch.slice(first, count).columns
            if self.function.table is not None:
                values[self.function.table] = pa.RecordBatch.from_struct_array(values[self.function.table])
            yield count, (*values[:-1], key) if self.is_partitioned else tuple(values)
            first += count

    def answer(self, count: int, parts: list[pa.Array]) -> pa.Array:
        """A list for each of `count` rows, of which the last has all of `parts`."""
        rows = pa.concat_arrays([pa.array([], arrow_type(self.function.kind)), *parts])
        return pa.ListArray.from_arrays([0] * count + [len(rows)], rows)


def run_batch_table(function: Function, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    table = BatchTableFunction(function)
    unanswered, parts = 0, list[pa.Array]()
    for batch in batches:
        for count, values in table.calls(batch):
            following = table.evaluate(values, parts)
            if unanswered:
                yield [table.answer(unanswered, parts)]
            unanswered, parts = count, following
    table.finish(parts)
    yield [table.answer(unanswered, parts)]


def run_table(function: Function, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    table, kind = TableFunction(function), T.ArrayType(function.kind)
    lenient = function.eval_type == ARROW_TABLE
    results: list[list[Any]] = []
    for batch in batches:
        for values in zip(*function.rows(batch), strict=True) if function.keywords else [()] * len(batch):
            results.append(table.evaluate(values, results[-1] if results else []))
        yield [from_python(results[:-1], kind, lenient)]
        del results[:-1]
    table.finish(results[-1])
    yield [from_python(results, kind, lenient)]


RUNNERS: dict[int, Callable[[Function, Iterator[pa.RecordBatch]], Iterator[Columns]]] = {
    **dict.fromkeys(STREAM, run_stream),
    **dict.fromkeys(AGGREGATE, run_aggregate),
    **dict.fromkeys(MAP, run_map),
    **dict.fromkeys(GROUP + GROUP_STREAM + COGROUP, run_groups),
    **dict.fromkeys((TABLE, ARROW_TABLE), run_table),
    BATCH_TABLE: run_batch_table,
}


def table_position(settings: dict[str, str]) -> int | None:
    return int(settings["table"]) if "table" in settings else None


def load_callable(command: bytearray, eval_type: int) -> Any:
    loaded = pickle.loads(command)
    if not isinstance(loaded, tuple):
        return loaded
    if eval_type < TABLE:
        return loaded[0]
    handler, analysis = map(pickle.loads, loaded)  # as firesteel.analysis left them
    takes_analysis = len(inspect.getfullargspec(handler).args) > 1
    return (lambda: handler(replace(analysis))) if takes_analysis else handler


def load_functions(job: Job) -> Iterator[Function]:
    description, first = job.description, 0
    settings, inputs = description["settings"], T.StructType.fromJson(description["input"])
    binary = bytes if settings.get("spark.sql.execution.pyspark.binaryAsBytes", "true").lower() == "true" else bytearray
    for declared, command in zip(description["functions"], job.attachments, strict=True):
        eval_type = declared["eval_type"]
        objects = (Arrow if eval_type in TAKES_ARROW else Pandas)(description["zone"], settings)
        call, kind = load_callable(command, eval_type), T._parse_datatype_json_value(declared["type"])
        yield Function(
            call, eval_type, kind, declared["keywords"], inputs, first, objects, binary, table_position(settings)
        )
        first += len(declared["keywords"])


def enter_task(partition: int) -> None:
    TaskContext._setTaskContext(None)
    task = TaskContext._getOrCreate()
    task._partitionId = task._taskAttemptId = partition
    task._stageId = task._attemptNumber = 0
    task._cpus, task._resources, task._localProperties = 1, {}, {}


def run(job: Job) -> Iterator[pa.Buffer]:
    enter_task(job.description["partition"])
    functions = list(load_functions(job))
    batches = (pa.ipc.open_stream(stream).read_next_batch() for stream in job.streams)
    runner = RUNNERS.get(functions[0].eval_type)
    for columns in runner(functions[0], batches) if runner else run_scalars(functions, batches):
        batch = pa.RecordBatch.from_arrays(columns, [str(position) for position in range(len(columns))])
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        yield sink.getvalue()
