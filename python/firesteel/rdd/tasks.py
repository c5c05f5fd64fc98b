"""A worker's side of src/exec/python/rdd.h: one partition through a fused chain of steps."""

from __future__ import annotations

import enum
import io
import pickle
import struct
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from pyspark import TaskContext

from firesteel.channel import Channel, Job
from firesteel.rdd.pickling import pickled_batches
from firesteel.rdd.spilling import Gauge

NUMBER = struct.Struct("=I")


class Output(enum.Enum):
    """What a chain's last step yields. The names are those of RddOutput in rdd.proto."""

    ELEMENTS = enum.auto()
    BUCKETS = enum.auto()  # a bucket's number, and a pickled list of its elements
    ARROW = enum.auto()  # streams
    BYTES = enum.auto()  # pieces of a file


def elements_of(message: bytes | bytearray) -> list[Any]:
    """Of one or more pickled lists."""
    file, elements = io.BytesIO(message), []
    while file.tell() < len(message):
        elements += pickle.load(file)
    return elements


class Input:
    """The partition that a task reads through one dependency. Any but the first can be read again."""

    def __init__(self, channel: Channel, position: int) -> None:
        self.channel, self.position = channel, position

    def messages(self) -> Iterator[bytearray]:
        return self.channel.streams(NUMBER.pack(self.position))

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(map(elements_of, self.messages()))


Head = Callable[[int, list[Input]], Iterable[Any]]
Step = Callable[[int, Iterator[Any]], Iterable[Any]]


class Chain(NamedTuple):
    head: Head | None  # None reads the one input
    steps: list[Step]
    output: Output
    stage: int
    properties: dict[str, str]
    memory: int


def enter_task(work: Chain, partition: int, attempt: int) -> None:
    context = TaskContext._getOrCreate()
    context._stageId, context._partitionId, context._attemptNumber = work.stage, partition, attempt
    context._taskAttemptId = (work.stage << 32 | partition) << 8 | attempt
    context._localProperties, context._cpus, context._resources = work.properties, 1, {}
    Gauge.allowance = work.memory


def run(job: Job) -> Iterator[Any]:
    work: Chain = pickle.loads(job.attachments[0])
    partition = job.description["partition"]
    enter_task(work, partition, job.description["attempt"])
    inputs = [Input(job.channel, position) for position in range(job.description["inputs"])]
    elements = iter(work.head(partition, inputs) if work.head else inputs[0])
    for step in work.steps:
        elements = iter(step(partition, elements))
    if work.output is Output.BUCKETS:
        return (NUMBER.pack(bucket) + data for bucket, data in elements)
    return pickled_batches(elements) if work.output is Output.ELEMENTS else elements
