"""The third layer of RDD: actions."""

from __future__ import annotations

import bisect
import builtins
import collections
import functools
import heapq
import math
import random
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

from pyspark.statcounter import StatCounter

from firesteel.rdd import files, object_files, sequence_files, steps
from firesteel.rdd.steps import Function
from firesteel.rdd.transformations import Transformations

T = TypeVar("T")
TAKE_GROWTH = 4


class BoundedFloat(float):
    """The answer of an approximate action. Ours are exact."""

    confidence: float
    low: float
    high: float

    def __new__(
        cls, mean: float, confidence: float = 1.0, low: float | None = None, high: float | None = None
    ) -> BoundedFloat:
        number = super().__new__(cls, mean)
        number.confidence, number.low, number.high = (
            confidence,
            mean if low is None else low,
            mean if high is None else high,
        )
        return number


def reduced(f: Function, elements: Iterator[Any]) -> list[Any]:
    return [functools.reduce(f, elements, first) for first in steps.first_few(1, elements)]


def folded(f: Function, zero: Any, elements: Iterator[Any]) -> Any:
    return functools.reduce(f, elements, zero)


def visit_each(f: Function, elements: Iterator[Any]) -> Iterator[Any]:
    for element in elements:
        f(element)
    yield from ()


def visit_whole(f: Function, elements: Iterator[Any]) -> Iterator[Any]:
    """If `f` is a generator, it is run to its end."""
    result = f(elements)
    if isinstance(result, Iterator):
        collections.deque(result, maxlen=0)
    yield from ()


def is_measurable(value: Any) -> bool:
    return value is not None and not (isinstance(value, float) and math.isnan(value))


def count_in_buckets(bounds: Sequence[Any], elements: Iterator[Any]) -> list[int]:
    counts = [0] * (len(bounds) - 1)
    for value in elements:
        if is_measurable(value) and bounds[0] <= value <= bounds[-1]:
            counts[min(bisect.bisect_right(bounds, value), len(counts)) - 1] += 1
    return counts


def extremes(elements: Iterator[Any]) -> list[Any]:
    values = filter(is_measurable, elements)
    for low in values:
        high = low
        for value in values:
            low, high = min(low, value), max(high, value)
        return [low, high]
    return []


def oversampling_fraction(wanted: int, total: int, with_replacement: bool) -> float:
    """A share that all but surely draws `wanted` elements. These are Spark's bounds, so a seed gives Spark's sample."""
    share = wanted / total
    if with_replacement:
        deviations = 9 if wanted < 12 else 5
        return share + deviations * math.sqrt(share / total)
    margin = -math.log(0.00005) / total
    return min(1, share + margin + math.sqrt(margin * margin + 2 * margin * share))


def check_depth(depth: int) -> None:
    if depth < 1:
        raise ValueError(f"Depth cannot be smaller than 1 but got {depth}.")


class Actions(Transformations):
    def collect(self) -> list[Any]:
        return self._run()

    def collectWithJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> list[Any]:
        self.ctx.setJobGroup(groupId, description, interruptOnCancel)
        return self._run()

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[Any]:
        for partition in range(self.getNumPartitions()):
            yield from self._run([partition])

    def take(self, num: int) -> list[Any]:
        taken: list[Any] = []
        tried, count = 0, self.getNumPartitions()
        while len(taken) < num and tried < count:
            end = builtins.min(count, tried * TAKE_GROWTH or 1)
            taken += self.mapPartitions(partial(steps.first_few, num - len(taken)))._run(range(tried, end))
            tried = end
        return taken[:num]

    def first(self) -> Any:
        for element in self.take(1):
            return element
        raise ValueError("RDD is empty")

    def isEmpty(self) -> bool:
        return not self.take(1)

    def top(self, num: int, key: Function | None = None) -> list[Any]:
        return heapq.nlargest(num, self.mapPartitions(partial(heapq.nlargest, num, key=key))._run(), key=key)

    def takeOrdered(self, num: int, key: Function | None = None) -> list[Any]:
        if num < 0:
            raise ValueError("top N cannot be negative.")
        return heapq.nsmallest(num, self.mapPartitions(partial(heapq.nsmallest, num, key=key))._run(), key=key)

    def takeSample(self, withReplacement: bool, num: int, seed: int | None = None) -> list[Any]:
        if num < 0:
            raise ValueError("Sample size cannot be negative.")
        if num >= 2**63 - 2**35:
            raise ValueError("Sample size cannot be greater than a list can hold.")
        total = self.count() if num else 0
        if not total:
            return []
        draws = random.Random(seed)
        fraction = oversampling_fraction(num, total, withReplacement)
        takes_all = not withReplacement and num >= total
        drawn: list[Any] = (self if takes_all else self.sample(withReplacement, fraction, seed)).collect()
        while len(drawn) < num and not takes_all:
            drawn = self.sample(withReplacement, fraction, draws.randint(0, sys.maxsize)).collect()
        draws.shuffle(drawn)
        return drawn[:num]

    def foreach(self, f: Function) -> None:
        self.mapPartitions(partial(visit_each, f))._run()

    def foreachPartition(self, f: Function) -> None:
        self.mapPartitions(partial(visit_whole, f))._run()

    # ---- Folding. ----

    def count(self) -> int:
        return builtins.sum(self._then("count", steps.counted)._run())

    def sum(self) -> Any:
        return builtins.sum(self._summarized("sum", builtins.sum)._run())

    def reduce(self, f: Function) -> Any:
        for result in reduced(f, iter(self.mapPartitions(partial(reduced, f))._run())):
            return result
        raise ValueError("Can not reduce() empty RDD")

    def aggregate(self, zeroValue: T, seqOp: Function, combOp: Function) -> T:
        partials = self._summarized("aggregate", partial(folded, seqOp, zeroValue))._run()
        return functools.reduce(combOp, partials, zeroValue)

    def fold(self, zeroValue: T, op: Function) -> T:
        return self.aggregate(zeroValue, op, op)

    def _reduced_in_levels(self, f: Function, depth: int) -> list[Any]:
        """Of an RDD with at most an element in each partition. It gives at most one."""
        level, count = self, self.getNumPartitions()
        fan = builtins.max(2, math.ceil(count ** (1 / depth)))
        while count > fan + count / fan:
            count //= fan
            level = level.repartition(count).mapPartitions(partial(reduced, f))
        return reduced(f, iter(level._run()))

    def treeAggregate(self, zeroValue: T, seqOp: Function, combOp: Function, depth: int = 2) -> T:
        check_depth(depth)
        partials = self._summarized("treeAggregate", partial(folded, seqOp, zeroValue))
        return next(iter(partials._reduced_in_levels(combOp, depth)), zeroValue)

    def treeReduce(self, f: Function, depth: int = 2) -> Any:
        check_depth(depth)
        for result in self.mapPartitions(partial(reduced, f))._reduced_in_levels(f, depth):
            return result
        raise ValueError("Cannot reduce empty RDD.")

    def max(self, key: Function | None = None) -> Any:
        return self.reduce(partial(builtins.max, key=key))

    def min(self, key: Function | None = None) -> Any:
        return self.reduce(partial(builtins.min, key=key))

    def countByValue(self) -> dict[Any, int]:
        total = collections.defaultdict[Any, int](int)
        for counts in self._summarized("countByValue", collections.Counter)._run():
            for value, count in counts.items():
                total[value] += count
        return total

    # ---- Numbers. ----

    def stats(self) -> StatCounter:
        return functools.reduce(StatCounter.mergeStats, self._summarized("stats", StatCounter)._run(), StatCounter())

    def mean(self) -> Any:
        return self.stats().mean()

    def variance(self) -> Any:
        return self.stats().variance()

    def stdev(self) -> Any:
        return self.stats().stdev()

    def sampleVariance(self) -> Any:
        return self.stats().sampleVariance()

    def sampleStdev(self) -> Any:
        return self.stats().sampleStdev()

    def countApprox(self, timeout: int, confidence: float = 0.95) -> int:
        return self.count()

    def sumApprox(self, timeout: int, confidence: float = 0.95) -> BoundedFloat:
        return BoundedFloat(self.sum())

    def meanApprox(self, timeout: int, confidence: float = 0.95) -> BoundedFloat:
        return BoundedFloat(self.mean())

    def _even_bounds(self, buckets: int) -> list[Any]:
        if buckets < 1:
            raise ValueError("number of buckets must be >= 1")
        ends = self.mapPartitions(extremes)._run()
        if not ends:
            raise ValueError("can not generate buckets from empty RDD")
        low, high = builtins.min(ends), builtins.max(ends)
        if low == high or buckets == 1:
            return [low, high]
        try:
            width = (high - low) / buckets
        except TypeError:
            raise TypeError("Can not generate buckets with non-number in RDD") from None
        if math.isinf(width):
            raise ValueError("Can not generate buckets with infinite value")
        width = int(width) if int(width) * buckets == high - low else width
        return [*(low + width * bucket for bucket in range(buckets)), high]

    def histogram(self, buckets: int | Sequence[Any]) -> tuple[Sequence[Any], list[int]]:
        if isinstance(buckets, int):
            buckets = self._even_bounds(buckets)
        elif not isinstance(buckets, list | tuple):
            raise TypeError("buckets should be a list or tuple or number(int or long)")
        elif len(buckets) < 2 or not all(map(is_measurable, buckets)) or any(a >= b for a, b in pairwise(buckets)):
            raise ValueError("buckets should be two or more rising values, with no None or NaN")
        counts = self._summarized("histogram", partial(count_in_buckets, buckets))._run()
        return buckets, [builtins.sum(part[bucket] for part in counts) for bucket in range(len(buckets) - 1)]

    # ---- Files. ----

    def _overwrites(self) -> bool:
        return self.ctx._settings.get("spark.hadoop.validateOutputSpecs", "true").lower() == "false"

    def _save_locally(self, path: str, encode: files.Encoder, compression: str = "none") -> None:
        self.ctx._file_settings.check_scheme(path)
        self._save("save", files.local(path), encode, compression, self._overwrites())

    def saveAsTextFile(self, path: str, compressionCodecClass: str | None = None) -> None:
        codec = compressionCodecClass or self.ctx._file_settings.output_codec
        if codec and codec not in files.COMPRESSIONS:
            raise NotImplementedError(f"Firesteel does not support the codec {codec} for an RDD")
        compression = files.COMPRESSIONS.get(codec, "none")
        if object_files.is_object(path):
            object_files.save_text(self, path, compression, self._overwrites())
        else:
            self._save_locally(path, files.text_pieces, compression)

    def saveAsPickleFile(self, path: str, batchSize: int = 10) -> None:
        self._save_locally(path, partial(sequence_files.encode, batchSize if batchSize > 0 else 1024))
