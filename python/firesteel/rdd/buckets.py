"""The last step before a shuffle, which puts each element in a bucket.

Pairs that one of our own steps will read cross as chunks, with no tuple for each: a side, keys and values.
"""

from __future__ import annotations

import bisect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from pyspark.sql.types import Row

from firesteel.rdd.combining import idle_when_empty
from firesteel.rdd.pickling import bounded_pickles, pickles_of
from firesteel.rdd.spilling import Gauge, runs

Function = Callable[..., Any]
Elements = Iterator[Any]
Buckets = Iterator[tuple[int, bytes]]
Chunk = tuple[int, list[Any], list[Any]]
Filling = dict[int, list[Any]]  # for each bucket, keys and values in turn

FEWEST_RUNS_AT_ONCE, MOST_RUNS_AT_ONCE = 16, 128
MOVED_TOGETHER, DEALT_AT_ONCE = 10, 8192


def itself(value: Any) -> Any:
    return value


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


def portable_hashes(keys: Sequence[Any]) -> Any:
    """As a NumPy array. Tuples of one length are mixed a column at a time."""
    kinds = set(map(type, keys))
    if kinds <= {tuple, Row} and len(set(map(len, keys))) == 1:
        mixed: Any = np.full(len(keys), 0x345678, np.int64)
        for column in zip(*keys, strict=True):
            mixed = (mixed ^ portable_hashes(column)) * 1000003 & sys.maxsize
        return mixed ^ len(keys[0])
    are_plain = not any(issubclass(kind, tuple | type(None)) for kind in kinds)
    return np.fromiter(map(hash if are_plain else portable_hash, keys), np.int64, len(keys))


class Ranges:
    """A partition function. `last` is the number of the last partition, where the order descends."""

    def __init__(self, bounds: list[Any], keyfunc: Function, last: int | None) -> None:
        self.bounds, self.keyfunc, self.last = bounds, keyfunc, last

    def __call__(self, key: Any) -> int:
        position = bisect.bisect_left(self.bounds, self.keyfunc(key))
        return position if self.last is None else self.last - position


def fill_by_range(ranges: Ranges, pairs: Elements, filling: Filling) -> None:
    """The keys are compared as they are."""
    bounds, find, last = ranges.bounds, bisect.bisect_left, ranges.last
    for key, value in pairs:
        bucket = filling[find(bounds, key) if last is None else last - find(bounds, key)]
        bucket.append(key)
        bucket.append(value)


def fill_by_hash(count: int, pairs: Elements, filling: Filling) -> None:
    for key, value in pairs:
        kind = type(key)
        if kind is not str and kind is not int:
            break
        bucket = filling[hash(key) % count]
        bucket.append(key)
        bucket.append(value)
    else:
        return
    rest = [(key, value), *[(key, value) for key, value in pairs]]
    places = portable_hashes([key for key, _ in rest]) % count
    for place, pair in zip(places.tolist(), rest, strict=True):
        filling[place] += pair


def fill(count: int, place: Function, pairs: Elements, filling: Filling) -> None:
    if place is portable_hash:
        fill_by_hash(count, pairs, filling)
    elif type(place) is Ranges and place.keyfunc is itself and len(place.bounds) + 1 == count:
        fill_by_range(place, pairs, filling)
    else:
        for key, value in pairs:
            filling[int(place(key)) % count] += key, value


def pickles_of_pairs(pack: Function, mixed: list[Any]) -> Iterator[bytes]:
    def between(start: int, end: int) -> Any:
        return pack(mixed[2 * start : 2 * end : 2], mixed[2 * start + 1 : 2 * end : 2])

    return bounded_pickles(between, 0, len(mixed) // 2)


def placed(count: int, place: Function, pairs: Elements, pack: Function) -> Buckets:
    """`pack` makes the elements that cross, of a list of keys and one of values."""
    gauge, runs_at_once = Gauge(), max(FEWEST_RUNS_AT_ONCE, min(count, MOST_RUNS_AT_ONCE))
    filling = defaultdict[int, list[Any]](list)  # there may be far more buckets than pairs

    def emptied() -> Buckets:
        while filling:
            bucket, mixed = filling.popitem()
            yield from zip(repeat(bucket), pickles_of_pairs(pack, mixed))

    for number, run in enumerate(gauge.runs(pairs), 1):
        fill(count, place, run, filling)
        if gauge.is_full() or number % runs_at_once == 0:
            gauge.keep_run_length()
            yield from emptied()
    yield from emptied()


@idle_when_empty
def of_pairs(count: int, place: Function, _: int, pairs: Elements) -> Buckets:
    return placed(count, place, pairs, lambda *chunk: list(zip(*chunk, strict=True)))


@idle_when_empty
def of_chunks(count: int, place: Function, _: int, pairs: Elements, side: int = 0) -> Buckets:
    """Each chunk comes with the number of its side, since a cogroup has one shuffle for all."""
    return placed(count, place, pairs, lambda *chunk: [(side, *chunk)])


@idle_when_empty
def round_robin(buckets: int, index: int, elements: Elements) -> Buckets:
    """Each partition starts at another bucket, so that small ones do not all fill the first."""
    turn = index
    for run in runs(elements, DEALT_AT_ONCE):
        batch, lists = list(run), dict[int, list[Any]]()
        for start in range(0, len(batch), MOVED_TOGETHER):
            lists.setdefault(turn % buckets, []).extend(batch[start : start + MOVED_TOGETHER])
            turn += 1
        yield from ((bucket, data) for bucket, part in lists.items() for data in pickles_of(part))


# ---- After the shuffle. ----


@idle_when_empty
def sides_in(_: int, received: Iterable[Chunk]) -> Elements:
    return ((side, zip(keys, values, strict=True)) for side, keys, values in received)
