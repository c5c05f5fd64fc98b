"""Lists of elements as pickles. Rows, times and decimals, which are slow to pickle one by one, go by the column."""

from __future__ import annotations

import datetime
import decimal
import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise, repeat
from operator import countOf
from typing import Any

from pyspark import cloudpickle
from pyspark.sql.types import Row

from firesteel.values.rows import rows_of

BATCH_BYTES, BATCH_GROWTH, MOST_IN_BATCH = 1 << 18, 16, 1 << 14
MOST_BYTES, PARTS_OF_LARGE = 1 << 21, 8
MOST_LEVELS, MOST_COLUMNS_PROBED = 6, 16

# Cloudpickle calls a Python function for each of these, only to leave it to pickle.
STANDARD_CLASSES = {datetime.date, datetime.datetime, datetime.timedelta, decimal.Decimal}


class Call:
    """Unpickles as the result of a call."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.reduced = function, arguments

    def __reduce__(self) -> Any:
        return self.reduced


def tuples_from(*columns: Sequence[Any]) -> list[Any]:
    return list(zip(*columns, strict=True))


def rows_from(names: Any, *columns: Sequence[Any]) -> list[Any]:
    return rows_of(names, zip(*columns, strict=True))


def lists_from(lengths: list[int], elements: list[Any]) -> list[Any]:
    return [elements[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


def is_slow(value: Any, levels: int) -> bool:
    kind = type(value)
    if kind in (tuple, list) and levels:
        return any(is_slow(part, levels - 1) for part in value[: MOST_COLUMNS_PROBED if kind is tuple else 1])
    return kind is Row or kind in STANDARD_CLASSES


def by_column(values: Sequence[Any], levels: int) -> Any:
    """What unpickles as a list of the values. The first of them decides whether the rest are looked at."""
    if not values or not levels or not is_slow(values[0], levels):
        return list(values)
    kinds = set(map(type, values))
    if kinds - {type(None)} <= STANDARD_CLASSES and not any(map(getattr, values, repeat("tzinfo"), repeat(None))):
        return Call(pickle.loads, pickle.dumps(list(values), pickle.HIGHEST_PROTOCOL))
    if kinds == {list} and len(set(map(id, values))) == len(values):
        return Call(lists_from, list(map(len, values)), by_column(list(chain.from_iterable(values)), levels - 1))
    if kinds not in ({tuple}, {Row}) or set(map(len, values)) != {len(values[0])} or not values[0]:
        return list(values)
    columns = (by_column(column, levels - 1) for column in zip(*values, strict=True))
    if kinds == {tuple}:
        return Call(tuples_from, *columns)
    attributes = vars(values[0])
    if attributes and countOf(map(vars, values), attributes) == len(values):
        return Call(rows_from, attributes["__fields__"], *columns)
    return list(values)


class TooLarge(Exception):
    pass


class BoundedFile:
    def __init__(self, room: float) -> None:
        self.room, self.parts = room, list[Any]()

    def write(self, data: Any) -> None:
        self.room -= memoryview(data).nbytes
        if self.room < 0:
            raise TooLarge
        self.parts.append(data.raw() if isinstance(data, pickle.PickleBuffer) else data)


def pickled(elements: list[Any], room: float = math.inf) -> bytes:
    file = BoundedFile(room)
    cloudpickle.dump(by_column(elements, MOST_LEVELS), file)
    return b"".join(file.parts)


def bounded_pickles(elements_between: Callable[[int, int], list[Any]], start: int, end: int) -> Iterator[bytes]:
    """One pickle for the positions from `start` to `end`, or several if it would be large."""
    try:
        data = pickled(elements_between(start, end), MOST_BYTES if end - start > 1 else math.inf)
    except TooLarge:
        data = b""
    if data:
        yield data
        return
    step = -((start - end) // PARTS_OF_LARGE)
    for first in range(start, end, step):
        yield from bounded_pickles(elements_between, first, min(first + step, end))


def pickles_of(elements: list[Any]) -> Iterator[bytes]:
    return bounded_pickles(lambda start, end: elements[start:end], 0, len(elements))


def pickled_batches(elements: Iterable[Any]) -> Iterator[bytes]:
    """The first is of one element, since that may be huge."""
    count, rest = 1, iter(elements)
    while batch := list(islice(rest, count)):
        size = 0
        for data in pickles_of(batch):
            size += len(data)
            yield data
        count = max(1, min(count * BATCH_GROWTH, count * BATCH_BYTES // size, MOST_IN_BATCH))
