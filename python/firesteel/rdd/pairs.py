"""The fourth layer of RDD: steps over pairs of a key and a value, and those that rest on them."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, Any

from pyspark.rddsampler import RDDStratifiedSampler
from pyspark.resultiterable import ResultIterable

from firesteel.rdd import buckets, combining, sorting, steps
from firesteel.rdd.actions import Actions
from firesteel.rdd.buckets import itself, portable_hash
from firesteel.rdd.combining import Absorb
from firesteel.rdd.lineage import Computation, Dependency, Partitioner
from firesteel.rdd.steps import Function
from firesteel.rdd.transformations import check_positive

if TYPE_CHECKING:
    from typing import Self


@combining.idle_when_empty
def as_keys(_: int, elements: Any) -> Any:
    return zip(elements, repeat(None))


def from_zero(zero: Any, add: Function, value: Any) -> Any:
    return add(copy.deepcopy(zero), value)


def table_of(absorb: Absorb, pairs: Any) -> dict[Any, Any]:
    table: dict[Any, Any] = {}
    absorb(table, pairs)
    return table


def values_at(key: Any, pairs: Any) -> Any:
    return (pair[1] for pair in pairs if pair[0] == key)


class Pairs(Actions):
    def keys(self) -> Self:
        return self._then("keys", partial(steps.picked, 0))

    def values(self) -> Self:
        return self._then("values", partial(steps.picked, 1))

    def mapValues(self, f: Function) -> Self:
        return self._then("mapValues", partial(steps.values_mapped, f), True)

    def flatMapValues(self, f: Function) -> Self:
        return self._then("flatMapValues", partial(steps.values_flat_mapped, f), True)

    def sampleByKey(self, withReplacement: bool, fractions: Mapping[Any, float], seed: int | None = None) -> Self:
        if not all(fraction >= 0 for fraction in fractions.values()):
            raise ValueError("Fraction must be nonnegative.")
        return self._then("sampleByKey", RDDStratifiedSampler(withReplacement, fractions, seed).func, True)

    # ---- One shuffle. ----

    def _partitions_after(self, wanted: int | None, inherited: int | None = None) -> int:
        if wanted is not None:
            return wanted
        if "spark.default.parallelism" in self.ctx._settings:
            return self.ctx.defaultParallelism
        return max(1, self.getNumPartitions() if inherited is None else inherited)

    def partitionBy(self, numPartitions: int | None, partitionFunc: Function = portable_hash) -> Self:
        wanted = Partitioner(self._partitions_after(numPartitions), partitionFunc)
        if self.partitioner == wanted:
            return self
        return self._placed("partitionBy", buckets.of_pairs, wanted)._shown_as("partitionBy", self)

    def _placed(self, operation: str, step: Function, wanted: Partitioner) -> Self:
        return self._bucketed(partial(step, *wanted))._shuffled(operation, wanted.numPartitions, wanted)

    def _combined(self, operation: str, absorb: Absorb, merge: Absorb, partitions: int | None, place: Function) -> Self:
        """`absorb` adds values to a table, and `merge` the pairs of another table."""
        wanted = Partitioner(self._partitions_after(partitions), place)
        if self.partitioner == wanted:
            return self._then(operation, partial(combining.combined, absorb, merge), True)._shown_as(operation, self)
        partials = self._then(operation, partial(combining.partly_combined, absorb))
        sides = partials._placed("partitionBy", buckets.of_chunks, wanted)._then(operation, buckets.sides_in, True)
        return sides._then(operation, partial(combining.merged, merge), True)._shown_as(operation, self)

    def combineByKey(
        self,
        createCombiner: Function,
        mergeValue: Function,
        mergeCombiners: Function,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
    ) -> Self:
        absorb, merge = (
            partial(combining.combine_into, createCombiner, mergeValue),
            partial(combining.reduce_into, mergeCombiners),
        )
        return self._combined("combineByKey", absorb, merge, numPartitions, partitionFunc)

    def reduceByKey(
        self, func: Function, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> Self:
        absorb = partial(combining.reduce_into, func)
        return self._combined("reduceByKey", absorb, absorb, numPartitions, partitionFunc)

    def aggregateByKey(
        self,
        zeroValue: Any,
        seqFunc: Function,
        combFunc: Function,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
    ) -> Self:
        return self.combineByKey(
            partial(from_zero, zeroValue, seqFunc), seqFunc, combFunc, numPartitions, partitionFunc
        )

    def foldByKey(
        self, zeroValue: Any, func: Function, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> Self:
        return self.aggregateByKey(zeroValue, func, func, numPartitions, partitionFunc)

    def groupByKey(self, numPartitions: int | None = None, partitionFunc: Function = portable_hash) -> Self:
        lists = self._combined("groupByKey", combining.group_into, combining.extend_into, numPartitions, partitionFunc)
        return lists.mapValues(ResultIterable)._shown_as("groupByKey", self)

    def groupBy(self, f: Function, numPartitions: int | None = None, partitionFunc: Function = portable_hash) -> Self:
        return self.keyBy(f).groupByKey(numPartitions, partitionFunc)._shown_as("groupBy", self)

    def distinct(self, numPartitions: int | None = None) -> Self:
        unique = self._then("distinct", as_keys)._combined(
            "distinct", combining.replace_into, combining.replace_into, numPartitions, portable_hash
        )
        return unique.keys()._shown_as("distinct", self)

    # ---- Sorting. ----

    def _sorted_within(self, keyfunc: Function, ascending: bool) -> Self:
        return self._then("sort", partial(sorting.sorted_pairs, keyfunc, ascending), True)

    def repartitionAndSortWithinPartitions(
        self,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
        ascending: bool = True,
        keyfunc: Function = itself,
    ) -> Self:
        ordered = self.partitionBy(numPartitions, partitionFunc)._sorted_within(keyfunc, ascending)
        return ordered._shown_as("repartitionAndSortWithinPartitions", self)

    def _sorted(self, ascending: bool, partitions: int | None, keyfunc: Function, gives_keys: bool) -> Self:
        count = self._partitions_after(partitions)
        if count == 1:
            gathered = self.coalesce(1) if self.getNumPartitions() > 1 else self
            ordered = gathered._sorted_within(keyfunc, ascending)
            return ordered if gives_keys else ordered.values()
        wanted = check_positive(count) * sorting.SAMPLES_PER_PARTITION
        size = self.count()
        if not size:
            return self if gives_keys else self.values()
        sampled = self._then("sample", partial(sorting.sampled_keys, wanted / size, keyfunc))._run()
        ranges = buckets.Ranges(sorting.choose_bounds(count, sampled), keyfunc, None if ascending else count - 1)
        placed = self._placed("partitionBy", buckets.of_chunks, Partitioner(count, ranges))
        return placed._then("sort", partial(sorting.sorted_chunks, keyfunc, ascending, gives_keys), gives_keys)

    def sortByKey(self, ascending: bool = True, numPartitions: int | None = None, keyfunc: Function = itself) -> Self:
        ordered = self._sorted(ascending, numPartitions, keyfunc, gives_keys=True)
        return self if ordered is self else ordered._shown_as("sortByKey", self)

    def sortBy(self, keyfunc: Function, ascending: bool = True, numPartitions: int | None = None) -> Self:
        return self.keyBy(keyfunc)._sorted(ascending, numPartitions, itself, gives_keys=False)._shown_as("sortBy", self)

    # ---- Several RDDs. ----

    def _cogrouped(self, operation: str, others: Sequence[Pairs], partitions: int | None, finish: Function) -> Self:
        rdds: list[Any] = [self, *others]
        aligned = self.partitioner is not None and all(rdd.partitioner == self.partitioner for rdd in others)
        count = self._partitions_after(partitions, None if aligned else sum(rdd.getNumPartitions() for rdd in rdds))
        wanted = Partitioner(count, portable_hash)
        if aligned and self.partitioner == wanted:
            sides = self._combining(
                operation, count, Computation([Dependency(rdd) for rdd in rdds], combining.numbered_inputs), wanted
            )
        else:
            placed = [rdd._bucketed(partial(buckets.of_chunks, *wanted, side=side)) for side, rdd in enumerate(rdds)]
            received = placed[0]._union(placed, False)._shuffled(operation, count, wanted)
            sides = received._then(operation, buckets.sides_in, True)
        return sides._then(operation, partial(combining.cogrouped, finish, len(rdds)), True)._shown_as(operation, *rdds)

    def cogroup(self, other: Pairs, numPartitions: int | None = None) -> Self:
        return self._cogrouped("cogroup", [other], numPartitions, combining.groups)

    def groupWith(self, other: Pairs, *others: Pairs) -> Self:
        return self._cogrouped("groupWith", [other, *others], None, combining.groups)

    def join(self, other: Pairs, numPartitions: int | None = None) -> Self:
        return self._cogrouped("join", [other], numPartitions, partial(combining.joined, False, False))

    def leftOuterJoin(self, other: Pairs, numPartitions: int | None = None) -> Self:
        return self._cogrouped("leftOuterJoin", [other], numPartitions, partial(combining.joined, True, False))

    def rightOuterJoin(self, other: Pairs, numPartitions: int | None = None) -> Self:
        return self._cogrouped("rightOuterJoin", [other], numPartitions, partial(combining.joined, False, True))

    def fullOuterJoin(self, other: Pairs, numPartitions: int | None = None) -> Self:
        return self._cogrouped("fullOuterJoin", [other], numPartitions, partial(combining.joined, True, True))

    def subtractByKey(self, other: Pairs, numPartitions: int | None = None) -> Self:
        return self._cogrouped("subtractByKey", [other], numPartitions, combining.only_left)

    def subtract(self, other: Pairs, numPartitions: int | None = None) -> Self:
        left = self._then("subtract", as_keys).subtractByKey(other._then("subtract", as_keys), numPartitions)
        return left.keys()._shown_as("subtract", self, other)

    def intersection(self, other: Pairs) -> Self:
        sides = [rdd._then("intersection", as_keys) for rdd in (self, other)]
        common: Any = sides[0]._cogrouped("intersection", sides[1:], None, combining.common_keys)
        common.partitioner = None
        return common._shown_as("intersection", self, other)  # type: ignore[no-any-return]

    # ---- Actions. ----

    def collectAsMap(self) -> dict[Any, Any]:
        return dict(self._run())

    def countByKey(self) -> dict[Any, int]:
        return self.keys().countByValue()

    def reduceByKeyLocally(self, func: Function) -> dict[Any, Any]:
        absorb, total = partial(combining.reduce_into, func), dict[Any, Any]()
        for table in self._summarized("reduceByKeyLocally", partial(table_of, absorb))._run():
            absorb(total, table.items())
        return total

    def lookup(self, key: Any) -> list[Any]:
        found = self.mapPartitions(partial(values_at, key))
        if not self.partitioner:
            return found._run()
        # A worker places the key, because this process may hash strings with another seed.
        return found._run(self.context.parallelize([key], 1).map(self.partitioner.__call__)._run())

    def countApproxDistinct(self, relativeSD: float = 0.05) -> int:
        if relativeSD < 0.000017:
            raise ValueError("relativeSD should be greater than 0.000017")
        return self.distinct().count()
