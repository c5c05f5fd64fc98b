"""Watching a worker's memory, and keeping elements in a file when it is spent."""

from __future__ import annotations

import ctypes
import mmap
import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from firesteel.rdd.pickling import pickled_batches

FIRST_RUN, LONGEST_RUN = 4, 1024
RUNS_IN_ALLOWANCE = 128

Segments = list[tuple[int, int]]  # the offset and size of each pickle


def runs(elements: Iterable[Any], length: int) -> Iterator[Iterator[Any]]:
    """Each must be read to its end before the next is taken."""
    rest = iter(elements)
    return (chain((first,), islice(rest, length - 1)) for first in rest)


class Gauge:
    """Says when the process has grown by its allowance since its first element. The caller then spills."""

    allowance = 512 << 20
    least_resident = 0  # since freed memory was last given back

    def __init__(self) -> None:
        self.sizes = os.open("/proc/self/statm", os.O_RDONLY)
        weakref.finalize(self, os.close, self.sizes)
        self.start = self.limit = self.count = 0
        self.run_length, self.fits_runs, self.was_full = FIRST_RUN, True, False

    def resident(self) -> int:
        return int(os.pread(self.sizes, 200, 0).split()[1]) * mmap.PAGESIZE

    def in_use(self) -> int:
        """Freed memory stays resident, and to fill it again would not show as growth. So it is given back first."""
        if self.resident() > Gauge.least_resident + self.allowance // 8:
            ctypes.CDLL(None).malloc_trim(0)
            pa.default_memory_pool().release_unused()
            Gauge.least_resident = self.resident()
        now = self.resident()
        Gauge.least_resident = min(Gauge.least_resident, now)
        return now

    def begin(self) -> None:
        if not self.start:
            self.start = self.in_use()
            self.limit = self.start + self.allowance

    def runs(self, elements: Iterable[Any]) -> Iterator[Iterator[Any]]:
        """As `runs`, for a caller that asks `is_full` after each. They are short if the elements are large."""
        rest = iter(elements)
        for first in rest:
            self.begin()
            yield chain((first,), islice(rest, self.run_length - 1))

    def batches(self, elements: Iterable[Any]) -> Iterator[list[Any]]:
        """The same as lists, for a caller that does not ask."""
        for run in self.runs(elements):
            batch = list(run)
            self.is_full()
            yield batch

    def keep_run_length(self) -> None:
        """For a caller that starts to free elements, after which growth no longer shows their size."""
        self.fits_runs = False

    def is_full(self) -> bool:
        self.begin()
        if self.was_full:  # what a spill has not freed is not this caller's
            self.limit = max(self.start + self.allowance, self.in_use() + self.allowance // 4)
        now = self.resident()
        if self.fits_runs:
            self.count += self.run_length
            fitting = self.count * self.allowance // RUNS_IN_ALLOWANCE // max(1, now - self.start)
            self.run_length = max(1, min(fitting, 4 * self.count, LONGEST_RUN))
        self.was_full = now >= self.limit
        self.fits_runs &= not self.was_full
        return self.was_full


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
