"""Combining, grouping and joining one partition in a worker, on disk where it outgrows the worker's memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from pyspark.resultiterable import ResultIterable

from firesteel.rdd.spilling import Gauge, Segments, SpilledValues, SpillFile, runs

Table = dict[Any, Any]
Pairs = Iterable[Any]
Absorb = Callable[[Table, Pairs], None]
Sides = Iterable[tuple[int, Pairs]]

SHARES, MOST_SPLITS, VALUES_IN_PIECE = 64, 3, 128


AnyStep = TypeVar("AnyStep", bound=Callable[..., Any])
IDLE_WHEN_EMPTY: set[object] = set()


def idle_when_empty(step: AnyStep) -> AnyStep:
    """Marks a step that does and gives nothing for an empty partition, for which it then needs no worker."""
    IDLE_WHEN_EMPTY.add(step)
    return step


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


def pieces_of(table: Table) -> Pairs:
    """A long list of values comes in pieces, so that no element is large."""
    for pair in table.items():
        key, values = pair
        if type(values) is list and len(values) <= VALUES_IN_PIECE:
            yield pair
        else:
            yield from ((key, list(piece)) for piece in runs(values, VALUES_IN_PIECE))


def pairs_of(table: Table, has_lists: bool) -> Pairs:
    return pieces_of(table) if has_lists else table.items()


def spill_heavy_keys(tables: list[Table], file: SpillFile) -> bool:
    """Moves the longest lists to the file, if they hold most of the values. No split would divide them."""

    def length(values: Any) -> int:
        return len(values.unspilled if type(values) is SpilledValues else values)

    total = sum(length(values) for table in tables for values in table.values())
    heavy = [(table, key) for table in tables for key, values in table.items() if length(values) * SHARES >= total]
    if 2 * sum(length(table[key]) for table, key in heavy) < total:
        return False
    for table, key in heavy:
        if type(table[key]) is list:
            table[key] = SpilledValues(file, table[key])
        table[key].spill()
    return True


class Shares:
    """The pairs of the tables that did not fit, divided by a hash of their keys."""

    def __init__(self, count: int, has_lists: bool, splits: int) -> None:
        self.file, self.has_lists, self.splits = SpillFile(), has_lists, splits
        self.segments = [[Segments() for _ in range(count)] for _ in range(SHARES)]  # of each share and side

    def take(self, tables: list[Table]) -> None:
        for side, table in enumerate(tables):
            parts: list[Table] = [{} for _ in range(SHARES)]
            for key, value in table.items():
                # Bits that did not choose this partition, nor an earlier share.
                parts[(hash((key, self.splits)) >> 8 * (self.splits + 1)) % SHARES][key] = value
            table.clear()
            for share in self.segments:
                share[side] += self.file.write(pairs_of(parts.pop(0), self.has_lists))

    def __iter__(self) -> Iterator[Sides]:
        """Each pickle stands alone, so that the memory is checked after it."""
        for share in self.segments:
            yield ((side, self.file.read([segment])) for side, segments in enumerate(share) for segment in segments)


def gathered(
    sides: Sides, count: int, absorb: Absorb, merge: Absorb, gauge: Gauge | None = None, splits: int = 0
) -> Iterator[list[Table]]:
    """A table for each side: of all keys, or else of one share after another. `merge` adds a table's own pairs."""
    tables: list[Table] = [{} for _ in range(count)]
    gauge, has_lists = gauge or Gauge(), merge is extend_into
    shares, heavy_values = None, None
    for side, pairs in sides:
        for run in gauge.runs(pairs):
            absorb(tables[side], run)
            if not gauge.is_full():
                continue
            if has_lists and not shares and spill_heavy_keys(tables, heavy_values := heavy_values or SpillFile()):
                continue
            if splits < MOST_SPLITS:
                shares = shares or Shares(count, has_lists, splits)
                shares.take(tables)
    if shares:
        shares.take(tables)
        for share in shares:
            yield from gathered(share, count, merge, merge, gauge, splits + 1)
    else:
        yield tables
        for table in tables:  # whoever still holds one must not keep it beside the next share's
            table.clear()


@idle_when_empty
def combined(absorb: Absorb, merge: Absorb, _: int, pairs: Pairs) -> Iterator[Any]:
    return chain.from_iterable(tables[0].items() for tables in gathered([(0, pairs)], 1, absorb, merge))


@idle_when_empty
def merged(merge: Absorb, _: int, sides: Sides) -> Iterator[Any]:
    """After a shuffle."""
    return chain.from_iterable(tables[0].items() for tables in gathered(sides, 1, merge, merge))


@idle_when_empty
def partly_combined(absorb: Absorb, _: int, pairs: Pairs) -> Iterator[Any]:
    """Before a shuffle, where a key may come out more than once."""

    def tables() -> Iterator[Pairs]:
        table: Table = {}
        gauge = Gauge()
        for run in gauge.runs(pairs):
            absorb(table, run)
            if gauge.is_full():
                yield pairs_of(table, absorb is group_into)
                table.clear()
        yield pairs_of(table, absorb is group_into)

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
