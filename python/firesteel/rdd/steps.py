"""Steps that run in workers. Each is bound to its leading arguments, and then takes a partition's number and elements.

A user's function is always called from a generator, so that a StopIteration from it is an error and not an early end.
"""

from __future__ import annotations

import contextlib
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, product
from typing import Any

from pyspark.errors import PySparkRuntimeError

from firesteel.rdd.combining import Gauge, idle_when_empty, runs
from firesteel.rdd.tasks import Input, elements_of

Function = Callable[..., Any]
Elements = Iterator[Any]
Buckets = Iterator[tuple[int, list[Any]]]

RIGHT_SIDE_BYTES = 16 << 20
BUCKETED_AT_ONCE = 1 << 17
MOVED_TOGETHER = 10


def portable_hash(key: Any) -> int:
    """PySpark's placement of keys: as `hash`, but the same for None, and for tuples that hold it, in every process."""
    if key is None:
        return 0
    if not isinstance(key, tuple):
        return hash(key)
    mixed = 0x345678
    for part in key:
        mixed = (mixed ^ portable_hash(part)) * 1000003 & sys.maxsize
    return mixed ^ len(key)


@idle_when_empty
def mapped(f: Function, _: int, elements: Elements) -> Elements:
    return (f(element) for element in elements)


@idle_when_empty
def flat_mapped(f: Function, _: int, elements: Elements) -> Elements:
    return chain.from_iterable(f(element) for element in elements)


@idle_when_empty
def filtered(f: Function, _: int, elements: Elements) -> Elements:
    return (element for element in elements if f(element))


@idle_when_empty
def keyed(f: Function, _: int, elements: Elements) -> Elements:
    return ((f(element), element) for element in elements)


@idle_when_empty
def values_mapped(f: Function, _: int, pairs: Elements) -> Elements:
    return ((pair[0], f(pair[1])) for pair in pairs)


@idle_when_empty
def values_flat_mapped(f: Function, _: int, pairs: Elements) -> Elements:
    return ((pair[0], value) for pair in pairs for value in f(pair[1]))


@idle_when_empty
def picked(position: int, _: int, elements: Elements) -> Elements:
    return (element[position] for element in elements)


def whole(f: Function, _: int, elements: Elements) -> Any:
    return f(elements)


def summarized(f: Function, _: int, elements: Elements) -> Elements:
    yield f(elements)


def count(elements: Elements) -> int:
    total = 0
    for total, _ in enumerate(elements, 1):  # noqa: B007
        pass
    return total


@idle_when_empty
def counted(_: int, elements: Elements) -> list[int]:
    return [total] if (total := count(elements)) else []


def first_few(wanted: int, elements: Elements) -> Elements:
    return islice(elements, wanted)


# ---- Before a shuffle. ----


@idle_when_empty
def bucketed(buckets: int, place: Function, _: int, pairs: Elements) -> Buckets:
    gauge = Gauge()
    lists = defaultdict[int, list[Any]](list)  # there may be far more buckets than pairs
    for run in runs(pairs):
        if place is portable_hash:
            for key, value in run:
                kind = type(key)
                lists[(hash(key) if kind is str or kind is int else place(key)) % buckets].append((key, value))
        else:
            for key, value in run:
                lists[int(place(key)) % buckets].append((key, value))
        if sum(map(len, lists.values())) >= BUCKETED_AT_ONCE or gauge.is_full():
            yield from lists.items()
            lists.clear()
    yield from lists.items()


@idle_when_empty
def bucketed_side(side: int, buckets: int, index: int, pairs: Elements) -> Buckets:
    """For the one shuffle of a cogroup, in which an element is a side's number and a list of its pairs."""
    return ((bucket, [(side, batch)]) for bucket, batch in bucketed(buckets, portable_hash, index, pairs))


@idle_when_empty
def round_robin(buckets: int, index: int, elements: Elements) -> Buckets:
    """Each partition starts at another bucket, so that small ones do not all fill the first."""
    turn = index
    for run in runs(elements):
        batch, lists = list(run), dict[int, list[Any]]()
        for start in range(0, len(batch), MOVED_TOGETHER):
            lists.setdefault(turn % buckets, []).extend(batch[start : start + MOVED_TOGETHER])
            turn += 1
        yield from lists.items()


# ---- Heads, which start a chain from several inputs. ----


def zipped(_: int, inputs: list[Input]) -> Elements:
    left, right, absent = iter(inputs[0]), iter(inputs[1]), object()
    for first in chain(left, [absent]):
        second = next(right, absent)
        if (first is absent) != (second is absent):
            raise ValueError("Can only zip RDDs with the same number of elements in each partition")
        if first is not absent:
            yield first, second


def tiles(left: Input, right: Input) -> Iterator[Iterable[Any]]:
    """A small right side is unpickled once. A large one is read from the engine again for each left batch."""
    kept: list[Any] | None = []
    size = 0
    for data in right.messages():
        size += len(data)
        if kept is not None and size <= RIGHT_SIDE_BYTES:
            kept += elements_of(data)
        else:
            kept = None
    for batch in map(elements_of, left.messages()):
        for others in map(elements_of, right.messages()) if kept is None else [kept]:
            yield product(batch, others)


def paired(_: int, inputs: list[Input]) -> Elements:
    return chain.from_iterable(tiles(*inputs))


# ---- pipe ----


def piped(command: str, environment: dict[str, str], checks_code: bool, _: int, elements: Elements) -> Iterator[str]:
    """The output waits in a file, so that the command never blocks while it is being fed."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            shlex.split(command), env={**os.environ, **environment}, stdin=subprocess.PIPE, stdout=output
        )
        assert process.stdin
        try:
            with contextlib.suppress(BrokenPipeError), process.stdin as lines:
                for element in elements:
                    lines.write(str(element).rstrip("\n").encode() + b"\n")
        finally:
            code = process.wait()
        if checks_code and code:
            raise PySparkRuntimeError(
                errorClass="PIPE_FUNCTION_EXITED", messageParameters={"func_name": command, "error_code": str(code)}
            )
        output.seek(0)
        yield from (line.rstrip(b"\n").decode() for line in output)
