"""The part of SparkContext that makes RDDs and shared variables."""

from __future__ import annotations

import builtins
import functools
import os
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar, cast

from pyspark import cloudpickle
from pyspark.accumulators import AddingAccumulatorParam

from firesteel.rdd import files, object_files, sequence_files
from firesteel.rdd.api import RDD, needs_jvm
from firesteel.rdd.job_context import JobContext
from firesteel.rdd.lineage import Computation, read_split
from firesteel.rdd.shared import Accumulator, Broadcast

T = TypeVar("T")
MOST_IN_BATCH = 1024


class TemporaryFile:
    """Removed with the last RDD that can read it."""

    def __init__(self, path: str) -> None:
        self.path = path
        weakref.finalize(self, Path(path).unlink, missing_ok=True).atexit = False


def slice_of_range(numbers: range, slices: int, index: int, _: object) -> range:
    return numbers[index * len(numbers) // slices : (index + 1) * len(numbers) // slices]


def write_slices(elements: list[Any], slices: int, path: str) -> list[files.Split]:
    """As in Spark, the elements are cut into batches, and those are divided into equal runs."""
    size = max(1, min(len(elements) // slices, MOST_IN_BATCH))
    batches = -(-len(elements) // size)
    ends = [0]
    with open(path, "xb") as file:
        for index in range(slices):
            for batch in range(index * batches // slices, (index + 1) * batches // slices):
                cloudpickle.dump(elements[batch * size : (batch + 1) * size], file)
            ends.append(file.tell())
    return [files.Split(path, start, end, ends[-1]) for start, end in pairwise(ends)]


class NoJVM:
    """PySpark's own code asks the class whether there is a JVM. A job that asks its context is told why not."""

    def __get__(self, context: object, _: type) -> None:
        if context is not None:
            raise AttributeError("Firesteel has no JVM, so it does not support SparkContext._jvm")


class RDDContext(JobContext):
    _jvm = NoJVM()

    # ---- Sources. ----

    def _source(self, operation: str, partitions: int | Callable[[], int], computation: Computation) -> RDD:
        return RDD(self, operation, partitions, computation)

    def emptyRDD(self) -> RDD:
        return self._source("emptyRDD", 0, Computation())

    def parallelize(self, c: Iterable[Any], numSlices: int | None = None) -> RDD:
        slices = self.defaultParallelism if numSlices is None else int(numSlices)
        if slices < 0 or (slices == 0 and isinstance(c, builtins.range)):
            raise ValueError("Number of partitions must be positive.")
        if isinstance(c, builtins.range):
            return self._source("parallelize", slices, Computation(head=partial(slice_of_range, c, slices)))
        file = TemporaryFile(self._new_path())
        head = partial(read_split, files.read_pickles, write_slices(list(c), slices, file.path))
        return self._source("parallelize", slices, Computation(head=head, keeps=file))

    def range(self, start: int, end: int | None = None, step: int = 1, numSlices: int | None = None) -> RDD:
        return self.parallelize(
            builtins.range(0, start, step) if end is None else builtins.range(start, end, step), numSlices
        )

    def union(self, rdds: Iterable[RDD]) -> RDD:
        rdds = list(rdds)
        return rdds[0]._union(rdds, False) if rdds else self.emptyRDD()

    def _files(
        self,
        operation: str,
        path: str,
        wanted: int | None,
        split: Callable[..., Sequence[Any]],
        read: Callable[..., Any],
    ) -> RDD:
        """The files are listed when first needed."""
        self._file_settings.check_scheme(path)
        wanted = wanted or self.defaultMinPartitions
        is_recursive = self._file_settings.is_recursive
        splits = functools.cache(lambda: split(files.list_inputs(self._link, path, is_recursive), wanted))
        computation = Computation(head=lambda: partial(read_split, read, splits()), head_is_lazy=True)
        return self._source(operation, lambda: len(splits()), computation).setName(os.fspath(path))

    def textFile(self, name: str, minPartitions: int | None = None, use_unicode: bool = True) -> RDD:
        if self._file_settings.record_delimiter:
            raise NotImplementedError(
                "textFile does not support textinputformat.record.delimiter. Use spark.read.text(path, lineSep=...).rdd"
            )
        if object_files.is_object(name):
            return cast(RDD, object_files.read_lines(self, name, use_unicode))
        return self._files(
            "textFile", name, minPartitions, files.split_files, partial(files.read_lines, as_text=use_unicode)
        )

    def wholeTextFiles(self, path: str, minPartitions: int | None = None, use_unicode: bool = True) -> RDD:
        if object_files.is_object(path):
            return cast(RDD, object_files.read_whole_text(self, path, use_unicode))
        return self._files(
            "wholeTextFiles",
            path,
            minPartitions,
            files.group_files,
            partial(files.read_whole_text, as_text=use_unicode),
        )

    def binaryFiles(self, path: str, minPartitions: int | None = None) -> RDD:
        return self._files("binaryFiles", path, minPartitions, files.group_files, files.read_whole_bytes)

    def binaryRecords(self, path: str, recordLength: int) -> RDD:
        if recordLength < 1:
            raise ValueError("The length of a record must be positive.")
        return self._files(
            "binaryRecords", path, 1, files.split_files, partial(files.read_records, length=recordLength)
        )

    def pickleFile(self, name: str, minPartitions: int | None = None) -> RDD:
        return self._files("pickleFile", name, minPartitions, files.split_files, sequence_files.read)

    hadoopFile = needs_jvm("SparkContext.hadoopFile")
    hadoopRDD = needs_jvm("SparkContext.hadoopRDD")
    newAPIHadoopFile = needs_jvm("SparkContext.newAPIHadoopFile")
    newAPIHadoopRDD = needs_jvm("SparkContext.newAPIHadoopRDD")
    sequenceFile = needs_jvm("SparkContext.sequenceFile")

    # ---- Shared variables. ----

    def broadcast(self, value: T) -> Broadcast[T]:
        return Broadcast.of(value, self._new_path())

    def _fetch_updates(self) -> None:
        """Those of a DataFrame's tasks come with no reply of their own."""
        if not self._link.is_closed:
            self._link.call()

    def accumulator(self, value: Any, accum_param: Any = None) -> Accumulator:
        if accum_param is None:
            kinds = [kind for kind in (int, float, complex) if isinstance(value, kind)]
            if not kinds:
                raise TypeError(f"No default accumulator param for type {type(value)}")
            accum_param = AddingAccumulatorParam(kinds[0]())
        accumulator = Accumulator(next(self._link.ids), value, accum_param, self._fetch_updates)
        self._link.accumulators[accumulator.aid] = accumulator
        return accumulator

    # ---- Jobs. ----

    def runJob(
        self,
        rdd: RDD,
        partitionFunc: Callable[..., Any],
        partitions: Sequence[int] | None = None,
        allowLocal: bool = False,
    ) -> list[Any]:
        return rdd.mapPartitions(partitionFunc)._run(partitions)
