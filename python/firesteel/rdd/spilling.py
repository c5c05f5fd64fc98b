"""Watching a worker's memory, and keeping elements in a file when it is spent."""

from __future__ import annotations

import mmap
import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from firesteel.rdd.pickling import pickled_batches

FIRST_RUN, LONGEST_RUN = 16, 1024
RUNS_IN_ALLOWANCE = 128

Segments = list[tuple[int, int]]  # the offset and size of each pickle


def runs(elements: Iterable[Any], length: int) -> Iterator[Iterator[Any]]:
    """Each must be read to its end before the next is taken."""
    rest = iter(elements)
    return (chain((first,), islice(rest, length - 1)) for first in rest)


class Gauge:
    """Says when the process has grown by its allowance. Python reuses what it frees, and seldom gives it back, so from
    then on it says so whenever the process passes its peak."""

    allowance = 512 << 20

    def __init__(self) -> None:
        self.sizes = os.open("/proc/self/statm", os.O_RDONLY)
        weakref.finalize(self, os.close, self.sizes)
        self.start = self.resident()
        self.limit = self.start + self.allowance
        self.run_length, self.count, self.has_filled = FIRST_RUN, 0, False

    def resident(self) -> int:
        return int(os.pread(self.sizes, 200, 0).split()[1]) * mmap.PAGESIZE

    def runs(self, elements: Iterable[Any]) -> Iterator[Iterator[Any]]:
        """As `runs`, for a caller that asks `is_full` after each. They are short if the elements are large."""
        rest = iter(elements)
        return (chain((first,), islice(rest, self.run_length - 1)) for first in rest)

    def batches(self, elements: Iterable[Any]) -> Iterator[list[Any]]:
        """The same as lists, for a caller that does not ask."""
        for run in self.runs(elements):
            yield list(run)
            self.is_full()

    def is_full(self) -> bool:
        now = self.resident()
        if not self.has_filled:
            self.count += self.run_length
            fitting = self.count * self.allowance // RUNS_IN_ALLOWANCE // max(1, now - self.start)
            self.run_length = max(FIRST_RUN, min(fitting, 4 * self.count, LONGEST_RUN))
        if now < self.limit:
            return False
        self.limit, self.has_filled = now + self.allowance // 64, True
        return True


class SpillFile:
    """It has no name, and is gone once nothing refers to it."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def write(self, elements: Iterable[Any]) -> Segments:
        segments = [(self.file.tell(), self.file.write(data)) for data in pickled_batches(elements)]
        self.file.flush()
        return segments

    def read(self, segments: Segments) -> Iterator[Any]:
        return chain.from_iterable(pickle.loads(os.pread(self.file.fileno(), size, at)) for at, size in segments)


class SpilledValues:
    """The values of a key that has too many for a list. The latest are in `unspilled`."""

    def __init__(self, file: SpillFile, values: list[Any]) -> None:
        self.file, self.segments, self.spilled_count = file, Segments(), 0
        self.unspilled = values
        self.append = values.append

    def spill(self) -> None:
        self.segments += self.file.write(self.unspilled)
        self.spilled_count += len(self.unspilled)
        self.unspilled.clear()

    def __iadd__(self, values: list[Any]) -> SpilledValues:
        self.unspilled += values
        return self

    def __len__(self) -> int:
        return self.spilled_count + len(self.unspilled)

    def __iter__(self) -> Iterator[Any]:
        return chain(self.file.read(self.segments), self.unspilled)

    def __reduce__(self) -> Any:
        return list, (), None, iter(self)
