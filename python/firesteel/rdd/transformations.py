"""The second layer of RDD: steps over elements of any kind."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from pyspark.rddsampler import RDDRangeSampler, RDDSampler

from firesteel.rdd import buckets, steps
from firesteel.rdd.lineage import Computation, Dependency, Lineage, Partitioner, Rule
from firesteel.rdd.steps import Function
from firesteel.rdd.tasks import Output, Step

if TYPE_CHECKING:
    from typing import Self

MOST_PARTITIONS = 2**31 - 1


def numbered(starts: Sequence[int], stride: int, index: int, elements: Iterator[Any]) -> Iterable[tuple[Any, int]]:
    start = starts[index]
    return ((element, start + position * stride) for position, element in enumerate(elements))


def check_positive(partitions: int) -> int:
    if partitions <= 0:
        raise ValueError("Number of partitions must be positive.")
    return int(partitions)


class Transformations(Lineage):
    def map(self, f: Function, preservesPartitioning: bool = False) -> Self:
        return self._then("map", partial(steps.mapped, f), preservesPartitioning)

    def flatMap(self, f: Function, preservesPartitioning: bool = False) -> Self:
        return self._then("flatMap", partial(steps.flat_mapped, f), preservesPartitioning)

    def filter(self, f: Function) -> Self:
        return self._then("filter", partial(steps.filtered, f), True)

    def mapPartitions(self, f: Function, preservesPartitioning: bool = False) -> Self:
        return self._then("mapPartitions", partial(steps.whole, f), preservesPartitioning)

    def mapPartitionsWithIndex(self, f: Function, preservesPartitioning: bool = False) -> Self:
        return self._then("mapPartitionsWithIndex", f, preservesPartitioning)

    mapPartitionsWithSplit = mapPartitionsWithIndex

    def _summarized(self, operation: str, f: Function) -> Self:
        """An element for each partition."""
        return self._then(operation, partial(steps.summarized, f))

    def glom(self) -> Self:
        return self._summarized("glom", list)

    def keyBy(self, f: Function) -> Self:
        return self._then("keyBy", partial(steps.keyed, f))

    def pipe(self, command: str, env: dict[str, str] | None = None, checkCode: bool = False) -> Self:
        return self._then("pipe", partial(steps.piped, command, env or {}, checkCode))

    def sample(self, withReplacement: bool, fraction: float, seed: int | None = None) -> Self:
        if not fraction >= 0:
            raise ValueError("Fraction must be nonnegative.")
        return self._then("sample", RDDSampler(withReplacement, fraction, seed).func, True)

    def randomSplit(self, weights: Sequence[float], seed: int | None = None) -> list[Self]:
        if any(weight < 0 for weight in weights):
            raise ValueError("Weights must be nonnegative")
        if not sum(weights) > 0:
            raise ValueError("Sum of weights must be positive")
        seed = random.getrandbits(32) if seed is None else seed
        bounds = accumulate((weight / sum(weights) for weight in weights), initial=0.0)
        return [
            self._then("randomSplit", RDDRangeSampler(low, high, seed).func, True) for low, high in pairwise(bounds)
        ]

    def zipWithIndex(self) -> Self:
        sizes = self._summarized("zipWithIndex", steps.count)._run() if self.getNumPartitions() > 1 else []
        return self._then("zipWithIndex", partial(numbered, list(accumulate(sizes, initial=0)), 1))

    def zipWithUniqueId(self) -> Self:
        count = self.getNumPartitions()
        return self._then("zipWithUniqueId", partial(numbered, range(count), count))

    # ---- Steps that bring partitions together. ----

    def _combining(
        self, operation: str, partitions: int, computation: Computation, partitioner: Partitioner | None = None
    ) -> Self:
        if any(dependency.rdd.ctx is not self.ctx for dependency in computation.dependencies):
            raise ValueError("The RDDs belong to different SparkContexts.")
        if partitions > MOST_PARTITIONS:
            raise ValueError(
                f"[COLLECTION_SIZE_LIMIT_EXCEEDED] An RDD cannot have more than {MOST_PARTITIONS} partitions."
            )
        return type(self)(self.ctx, operation, partitions, computation, partitioner)

    def _union(self, rdds: Sequence[Lineage], keeps_partitioner: bool) -> Self:
        if self.partitioner and all(rdd.partitioner == self.partitioner for rdd in rdds):
            computation = Computation([Dependency(rdd) for rdd in rdds])
            return self._combining(
                "union", self.getNumPartitions(), computation, self.partitioner if keeps_partitioner else None
            )
        *offsets, count = accumulate((rdd.getNumPartitions() for rdd in rdds), initial=0)
        return self._combining(
            "union",
            count,
            Computation([Dependency(rdd, Rule.SHIFT, offset) for rdd, offset in zip(rdds, offsets, strict=True)]),
        )

    def union(self, other: Lineage) -> Self:
        return self._union([self, other], True)

    def __add__(self, other: object) -> Self:
        return self.union(other) if isinstance(other, Lineage) else NotImplemented

    def zip(self, other: Lineage) -> Self:
        if self.getNumPartitions() != other.getNumPartitions():
            raise ValueError("Can only zip with RDD which has the same number of partitions")
        return self._combining(
            "zip", self.getNumPartitions(), Computation([Dependency(self), Dependency(other)], steps.zipped)
        )

    def cartesian(self, other: Lineage) -> Self:
        across = other.getNumPartitions()
        sides = [Dependency(self, Rule.QUOTIENT, across), Dependency(other, Rule.REMAINDER, across)]
        return self._combining("cartesian", self.getNumPartitions() * across, Computation(sides, steps.paired))

    def _bucketed(self, step: Step) -> Self:
        return self._then("bucket", step, output=Output.BUCKETS)

    def _shuffled(self, operation: str, partitions: int, partitioner: Partitioner | None = None) -> Self:
        """Of an RDD whose output is buckets."""
        return self._combining(
            operation, check_positive(partitions), Computation([Dependency(self, Rule.SHUFFLE)]), partitioner
        )

    def coalesce(self, numPartitions: int, shuffle: bool = False) -> Self:
        if shuffle:
            return self.repartition(numPartitions)
        count = min(check_positive(numPartitions), self.getNumPartitions())
        return self._combining("coalesce", count, Computation([Dependency(self, Rule.SHARE, count)]))

    def repartition(self, numPartitions: int) -> Self:
        return (
            self._bucketed(partial(buckets.round_robin, numPartitions))
            ._shuffled("repartition", numPartitions)
            ._shown_as("repartition", self)
        )
