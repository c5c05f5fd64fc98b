"""Steps that run in workers. Each is bound to its leading arguments, and then takes a partition's number and elements.

A user's function is always called from a generator, so that a StopIteration from it is an error and not an early end.
"""

from __future__ import annotations

import contextlib
import os
import shlex
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, product
from operator import itemgetter
from typing import Any

from pyspark.errors import PySparkRuntimeError

from firesteel.rdd.combining import idle_when_empty
from firesteel.rdd.tasks import Input, elements_of

Function = Callable[..., Any]
Elements = Iterator[Any]

RIGHT_SIDE_BYTES = 16 << 20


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
    return map(itemgetter(position), elements)


def whole(f: Function, _: int, elements: Elements) -> Any:
    return f(elements)


def summarized(f: Function, _: int, elements: Elements) -> Elements:
    yield f(elements)


def count(elements: Elements) -> int:
    last = deque(enumerate(elements, 1), maxlen=1)
    return last[0][0] if last else 0


@idle_when_empty
def counted(_: int, elements: Elements) -> list[int]:
    return [total] if (total := count(elements)) else []


def first_few(wanted: int, elements: Elements) -> Elements:
    return islice(elements, wanted)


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
