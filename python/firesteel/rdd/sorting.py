"""Sorting pairs by their keys: sampling for the ranges, and sorting one partition, on disk where it is too large."""

from __future__ import annotations

import contextlib
import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.rddsampler import RDDSampler

from firesteel.rdd.buckets import Chunk, itself
from firesteel.rdd.combining import idle_when_empty
from firesteel.rdd.spilling import Gauge, SpillFile
from firesteel.values.exact import Inexact, require

Function = Callable[[Any], Any]

SAMPLES_PER_PARTITION, SAMPLING_SEED = 20, 1
FEW_KEYS, TAKEN_AT_ONCE = 256, 1024
PLAIN_KEYS = {int: pa.int64(), float: pa.float64(), str: pa.large_string(), bytes: pa.large_binary()}


def draws_of(partition: int) -> Any:
    """The numbers that PySpark's sampler draws. NumPy has Python's generator, and gives many at once."""
    sampler = RDDSampler(False, 1.0, SAMPLING_SEED)
    sampler.initRandomGenerator(partition)
    *words, position = sampler._random.getstate()[1]
    draws = np.random.RandomState(0)
    draws.set_state(("MT19937", words, position, 0, 0.0))
    return draws


@idle_when_empty
def sampled_keys(fraction: float, keyfunc: Function, partition: int, pairs: Iterator[Any]) -> Iterator[Any]:
    """The keys that Spark's sample has."""
    draws = draws_of(partition)
    for batch in Gauge().batches(pairs):
        yield from (keyfunc(batch[at][0]) for at in np.flatnonzero(draws.random_sample(len(batch)) < fraction))


def choose_bounds(partitions: int, keys: list[Any]) -> list[Any]:
    sample = sorted(keys)
    return [sample[len(sample) * part // partitions] for part in range(1, partitions)] if sample else []


def plain_columns(keys: Sequence[Any], levels: int = 2) -> list[pa.Array]:
    """Columns whose rows have the order of the keys. Those must be numbers, text, or tuples of them."""
    kinds = set(map(type, keys))
    if kinds == {tuple} and levels and set(map(len, keys)) == {len(keys[0])}:
        parts = (list(map(itemgetter(at), keys)) for at in range(len(keys[0])))
        return [column for part in parts for column in plain_columns(part, levels - 1)]
    require(len(kinds) == 1 and kinds <= PLAIN_KEYS.keys())
    try:
        column = pa.array(keys, PLAIN_KEYS[type(keys[0])])
    except (OverflowError, ValueError):
        raise Inexact from None
    require(kinds != {float} or not np.isnan(column.to_numpy()).any())
    return [column]


def order_of(keys: list[Any], ascending: bool) -> Any:
    """The positions of the keys in a stable order, as a NumPy array."""
    with contextlib.suppress(Inexact):
        require(len(keys) > FEW_KEYS)
        columns = {str(number): column for number, column in enumerate(plain_columns(keys))}
        require(len(columns) > 0)
        directions = [(name, "ascending" if ascending else "descending") for name in columns]
        return pc.sort_indices(pa.table(columns), directions).to_numpy()
    return np.array(sorted(range(len(keys)), key=keys.__getitem__, reverse=not ascending))


def taken(items: list[Any], order: Any) -> Iterator[Any]:
    parts = (order[first : first + TAKEN_AT_ONCE].tolist() for first in range(0, len(order), TAKEN_AT_ONCE))
    return chain.from_iterable(list(map(items.__getitem__, part)) for part in parts)


def in_order(keyfunc: Function, ascending: bool, gives_keys: bool, chunks: Iterable[Chunk]) -> Iterator[Iterable[Any]]:
    """It yields once. Being a generator, it makes an error of a StopIteration from `keyfunc`."""
    gauge, file, on_disk = Gauge(), None, list[Iterator[Any]]()
    keys, values = list[Any](), list[Any]()

    def in_memory(with_keys: bool) -> Iterator[Any]:
        order = order_of(keys if keyfunc is itself else [keyfunc(key) for key in keys], ascending)
        return zip(taken(keys, order), taken(values, order), strict=True) if with_keys else taken(values, order)

    for _, more_keys, more_values in chunks:
        keys += more_keys
        values += more_values
        if gauge.is_full():
            file = file or SpillFile()
            on_disk.append(file.read(file.write(in_memory(True))))
            keys, values = [], []
    if not on_disk:
        yield in_memory(gives_keys)
        return
    key = itemgetter(0) if keyfunc is itself else lambda pair: keyfunc(pair[0])
    merged = heapq.merge(*on_disk, in_memory(True), key=key, reverse=not ascending)
    yield merged if gives_keys else map(itemgetter(1), merged)


@idle_when_empty
def sorted_chunks(keyfunc: Function, ascending: bool, gives_keys: bool, _: int, chunks: Iterable[Chunk]) -> Any:
    return chain.from_iterable(in_order(keyfunc, ascending, gives_keys, chunks))


@idle_when_empty
def sorted_pairs(keyfunc: Function, ascending: bool, index: int, pairs: Iterator[Any]) -> Any:
    """They stay the objects that they are."""
    chunks = ((0, [pair[0] for pair in batch], batch) for batch in Gauge().batches(pairs))
    return sorted_chunks(keyfunc, ascending, False, index, chunks)
