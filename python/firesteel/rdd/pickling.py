"""Lists of elements as pickles. Rows, times and decimals, which are slow to pickle one by one, go by the column."""

from __future__ import annotations

import datetime
import decimal
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise, repeat
from operator import countOf
from typing import Any

from pyspark import cloudpickle
from pyspark.sql.types import Row

from firesteel.values.rows import rows_of

BATCH_BYTES, BATCH_GROWTH, MOST_IN_BATCH = 1 << 18, 16, 1 << 14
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


def pickled(elements: list[Any]) -> bytes:
    data: bytes = cloudpickle.dumps(by_column(elements, MOST_LEVELS))
    return data


def pickled_batches(elements: Iterable[Any]) -> Iterator[bytes]:
    """The first is of one element, since that may be huge."""
    count, rest = 1, iter(elements)
    while batch := list(islice(rest, count)):
        data = pickled(batch)
        yield data
        count = max(1, min(count * BATCH_GROWTH, count * BATCH_BYTES // len(data), MOST_IN_BATCH))
