"""Combining, grouping, joining and sorting one partition in a worker, on disk where it outgrows the worker's memory."""

from __future__ import annotations

import contextlib
import heapq
import mmap
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO, Any, TypeVar

from pyspark import cloudpickle
from pyspark.resultiterable import ResultIterable

Table = dict[Any, Any]
Pairs = Iterable[Any]
Absorb = Callable[[Table, Pairs], None]
Sides = Iterable[tuple[int, Pairs]]

RUN_LENGTH, SPILL_PARTITIONS, SPILLED_TOGETHER = 8192, 64, 1024


AnyStep = TypeVar("AnyStep", bound=Callable[..., Any])
IDLE_WHEN_EMPTY: set[object] = set()


def idle_when_empty(step: AnyStep) -> AnyStep:
    """Marks a step that does and gives nothing for an empty partition, for which it then needs no worker."""
    IDLE_WHEN_EMPTY.add(step)
    return step


class Gauge:
    """Says when the process has grown by its allowance. Python reuses what it frees, and seldom gives it back, so from
    then on it says so whenever the process passes its peak."""

    allowance = 512 << 20

    def __init__(self) -> None:
        self.limit = self.resident() + self.allowance

    @staticmethod
    def resident() -> int:
        with open("/proc/self/statm", "rb", buffering=0) as sizes:
            return int(sizes.read(200).split()[1]) * mmap.PAGESIZE

    def is_full(self) -> bool:
        now = self.resident()
        if now < self.limit:
            return False
        self.limit = now + self.allowance // 32
        return True


def runs(elements: Iterable[Any], length: int = RUN_LENGTH) -> Iterator[Iterator[Any]]:
    """Each must be read to its end before the next is taken."""
    rest = iter(elements)
    return (chain((first,), islice(rest, length - 1)) for first in rest)


def read_back(file: IO[bytes]) -> Iterator[Any]:
    end = file.tell()
    file.seek(0)
    while file.tell() < end:
        yield pickle.load(file)


# ---- Ways to add pairs to a table. ----


def reduce_into(f: Callable[[Any, Any], Any], table: Table, pairs: Pairs) -> None:
    for key, value in pairs:
        table[key] = f(table[key], value) if key in table else value


def combine_into(create: Callable[[Any], Any], add: Callable[[Any, Any], Any], table: Table, pairs: Pairs) -> None:
    for key, value in pairs:
        table[key] = add(table[key], value) if key in table else create(value)


def group_into(table: Table, pairs: Pairs) -> None:
    for key, value in pairs:
        if key in table:
            table[key].append(value)
        else:
            table[key] = [value]


def extend_into(table: Table, pairs: Pairs) -> None:
    for key, values in pairs:
        if key in table:
            table[key] += values
        else:
            table[key] = values


def replace_into(table: Table, pairs: Pairs) -> None:
    table.update(pairs)


# ---- Tables. ----


def spill(tables: list[Table], spill_files: list[IO[bytes]]) -> None:
    for side, table in enumerate(tables):
        lists: list[list[Any]] = [[] for _ in spill_files]
        for pair in table.items():
            lists[hash((pair[0], SPILL_PARTITIONS)) % SPILL_PARTITIONS].append(
                pair
            )  # not the hash that chose this partition
        table.clear()
        for file, pairs in zip(spill_files, lists, strict=True):
            cloudpickle.dump((side, pairs), file)


def gathered(sides: Sides, count: int, absorb: Absorb, merge: Absorb) -> Iterator[list[Table]]:
    """A table for each side: of all keys, or else of one share after another. `merge` adds a table's own pairs."""
    tables: list[Table] = [{} for _ in range(count)]
    gauge, spill_files = Gauge(), list[IO[bytes]]()
    with contextlib.ExitStack() as open_files:
        for side, pairs in sides:
            for run in runs(pairs):
                absorb(tables[side], run)
                if gauge.is_full():
                    spill_files = spill_files or [
                        open_files.enter_context(tempfile.TemporaryFile()) for _ in range(SPILL_PARTITIONS)
                    ]
                    spill(tables, spill_files)
        if not spill_files:
            yield tables
            return
        spill(tables, spill_files)
        for file in spill_files:
            tables = [{} for _ in range(count)]
            for side, pairs in read_back(file):
                merge(tables[side], pairs)
            yield tables


@idle_when_empty
def combined(absorb: Absorb, merge: Absorb, _: int, pairs: Pairs) -> Iterator[Any]:
    return chain.from_iterable(tables[0].items() for tables in gathered([(0, pairs)], 1, absorb, merge))


@idle_when_empty
def partly_combined(absorb: Absorb, _: int, pairs: Pairs) -> Iterator[Any]:
    """Before a shuffle, where a key may come out more than once."""

    def tables() -> Iterator[Pairs]:
        table: Table = {}
        gauge = Gauge()
        for run in runs(pairs):
            absorb(table, run)
            if gauge.is_full():
                yield table.items()
                table = {}
        yield table.items()

    return chain.from_iterable(tables())


@idle_when_empty
def cogrouped(finish: Callable[[list[Table]], Pairs], count: int, _: int, sides: Sides) -> Iterator[Any]:
    return chain.from_iterable(finish(tables) for tables in gathered(sides, count, group_into, extend_into))


def numbered_inputs(_: int, inputs: list[Any]) -> Sides:
    return enumerate(inputs)


# ---- Ways to finish a cogroup. ----


def groups(tables: list[Table]) -> Pairs:
    return (
        (key, tuple(ResultIterable(table.get(key, [])) for table in tables))
        for key in dict.fromkeys(chain.from_iterable(tables))
    )


def joined(keeps_left: bool, keeps_right: bool, tables: list[Table]) -> Pairs:
    left, right = tables
    padding, find = [None] if keeps_left else [], right.get
    for key, values in left.items():
        others = find(key, padding)
        for value in values:
            for other in others:
                yield key, (value, other)
    if keeps_right:
        yield from ((key, (None, other)) for key, others in right.items() if key not in left for other in others)


def only_left(tables: list[Table]) -> Pairs:
    left, right = tables
    return ((key, value) for key, values in left.items() if key not in right for value in values)


def common_keys(tables: list[Table]) -> Pairs:
    left, right = tables
    return (key for key in left if key in right)


# ---- Sorting. ----


def key_of_pair(keyfunc: Callable[[Any], Any], pair: Any) -> Any:
    return keyfunc(pair[0])


@idle_when_empty
def sorted_pairs(keyfunc: Callable[[Any], Any], ascending: bool, _: int, pairs: Pairs) -> Iterator[Any]:
    key = partial(key_of_pair, keyfunc)
    gauge, in_memory, on_disk = Gauge(), list[Any](), list[Iterator[Any]]()
    with contextlib.ExitStack() as open_files:
        for run in runs(pairs):
            in_memory += run
            if gauge.is_full():
                file = open_files.enter_context(tempfile.TemporaryFile())
                in_memory.sort(key=key, reverse=not ascending)
                for batch in runs(in_memory, SPILLED_TOGETHER):
                    cloudpickle.dump(list(batch), file)
                on_disk.append(chain.from_iterable(read_back(file)))
                in_memory = []
        in_memory.sort(key=key, reverse=not ascending)
        yield from heapq.merge(*on_disk, in_memory, key=key, reverse=not ascending) if on_disk else in_memory
