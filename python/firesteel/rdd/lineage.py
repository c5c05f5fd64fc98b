"""The first layer of RDD: its place in the graph, what is kept of it, and running a job on it.

The engine is told of an RDD only when a job needs it, as a node that runs the RDD's own step fused with those of the
parents behind it. No walk here recurses, so a lineage may be of any depth.
"""

from __future__ import annotations

import contextlib
import enum
import os
import pickle
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from pyspark import StorageLevel, cloudpickle
from pyspark.errors import PySparkRuntimeError, PythonException, UnsupportedOperationException

from firesteel.rdd import files
from firesteel.rdd.combining import IDLE_WHEN_EMPTY
from firesteel.rdd.job_context import JobContext
from firesteel.rdd.jobs import Stage
from firesteel.rdd.pickling import pickled_batches
from firesteel.rdd.tasks import Chain, Head, Output, Step
from firesteel.values.rows import without_collections

if TYPE_CHECKING:
    from typing import Self

# Each fused step is a level of recursion in the worker.
MOST_FUSED = 200


class Rule(enum.Enum):
    """Which partitions of its parent child i reads. The names are those of RddRule in rdd.proto, and the values are
    for people. What a rule selects, and which parents it makes worth materializing, only the engine works out."""

    SHIFT = "i - {}"
    QUOTIENT = "i / {}"
    REMAINDER = "i % {}"
    SHARE = "run i of {}"
    SHUFFLE = "all"


@dataclass(frozen=True, repr=False)
class Dependency:
    """How an RDD reads its parent `rdd`."""

    rdd: Lineage
    rule: Rule = Rule.SHIFT
    operand: int = 0

    @property
    def kind(self) -> str:
        return "wide" if self.rule is Rule.SHUFFLE else "narrow"

    def parents(self, partition: int) -> list[int]:
        """The parent's partitions that the child's `partition` reads."""
        count = self.rdd.getNumPartitions()
        if self.rule is Rule.SHUFFLE:
            return list(range(count))
        question = {"rule": self.rule.name, "operand": self.operand, "parent_partitions": count, "child": partition}
        reads = self.rdd.ctx._link.call(reads=question).reads
        return list(range(reads.first, reads.first + reads.count))

    def __repr__(self) -> str:
        is_one_to_one = self.rule is Rule.SHIFT and not self.operand
        return f"{self.kind} ({'i' if is_one_to_one else self.rule.value.format(self.operand)}) on {self.rdd!r}"


class Partitioner(NamedTuple):
    numPartitions: int
    partitionFunc: Callable[[Any], int]

    def __call__(self, key: Any) -> int:
        return self.partitionFunc(key) % self.numPartitions


@dataclass
class Computation:
    """With neither a head nor a step, the engine alone makes the partitions, from those that the dependencies name."""

    dependencies: Sequence[Dependency] = ()
    head: Head | Callable[[], Head] | None = None
    step: Step | None = None
    output: Output = Output.ELEMENTS
    schema: str | None = None  # of Arrow output, as JSON
    keeps: object = None  # what must live as long as it can be computed
    head_is_lazy: bool = False  # then it is a function that makes the head


def narrow_on(parent: Lineage, partitions: int) -> Dependency:
    """One to one, or as a coalesce."""
    if parent.getNumPartitions() == partitions:
        return Dependency(parent)
    return Dependency(parent, Rule.SHARE, partitions)


def parents_first(root: Lineage, parents_of: Callable[[Lineage], Iterable[Lineage]]) -> list[Lineage]:
    order, seen, path = [], {root}, [(root, iter(parents_of(root)))]
    while path:
        parent = next((parent for parent in path[-1][1] if parent not in seen), None)
        if parent is None:
            order.append(path.pop()[0])
        else:
            seen.add(parent)
            path.append((parent, iter(parents_of(parent))))
    return order


def read_split(read: Callable[[Any], Iterable[Any]], splits: Sequence[Any], index: int, _: object) -> Iterable[Any]:
    return read(splits[index])


def persistence(level: StorageLevel) -> str:
    """As RddPersistence in rdd.proto."""
    if level.useMemory:
        return "IN_MEMORY"
    return "ON_DISK" if level.useDisk else "NOT_PERSISTED"


class Lineage:
    def __init__(
        self,
        ctx: JobContext,
        operation: str,
        partitions: int | Callable[[], int],
        computation: Computation,
        partitioner: Partitioner | None = None,
    ) -> None:
        self.ctx = ctx
        self.partitioner = partitioner
        self.is_checkpointed = False
        self._id = next(ctx._link.ids)
        self._operation = operation
        self._name: str | None = None
        self._partitions = partitions  # a function where files are yet to be listed
        self._computation = computation
        self._shown = computation.dependencies  # to the user, who does not see the steps inside one operation
        self._level = StorageLevel.NONE
        self._checkpoint_file: str | None = None
        self._is_local_checkpoint = self._is_cut = self._is_defined = False
        self._fused: Computation | None = None  # what the engine's node was made from
        self._stages = self._stages_before()

    def _stages_before(self) -> tuple[Stage, ...]:
        stages: list[Stage] = []
        for dependency in self._computation.dependencies:
            parent = dependency.rdd
            if dependency.rule is Rule.SHUFFLE:
                stages.append(self.ctx._tracker._new_stage(self._operation, parent.getNumPartitions(), parent._stages))
            else:
                stages += parent._stages
        return tuple(dict.fromkeys(stages))

    def _then(
        self, operation: str, step: Step, keeps_partitioner: bool = False, output: Output = Output.ELEMENTS
    ) -> Self:
        computation = Computation([Dependency(self)], step=step, output=output)
        return type(self)(
            self.ctx, operation, self._partitions, computation, self.partitioner if keeps_partitioner else None
        )

    def _shown_as(self, operation: str, *origins: Lineage) -> Self:
        """Makes the steps from `origins` to this RDD one operation."""
        inside = parents_first(self, lambda rdd: () if rdd in origins else rdd._parents())
        is_wide = any(
            rdd not in origins and edge.kind == "wide" for rdd in inside for edge in rdd._computation.dependencies
        )
        count = self.getNumPartitions()
        self._operation = operation
        self._shown = [Dependency(origin, Rule.SHUFFLE) if is_wide else narrow_on(origin, count) for origin in origins]
        return self

    def _parents(self) -> list[Lineage]:
        return [dependency.rdd for dependency in self._computation.dependencies]

    # ---- What it is. ----

    def __class_getitem__(cls, _: object) -> type:
        return cls

    def __reduce__(self) -> str:
        raise PySparkRuntimeError(errorClass="RDD_TRANSFORM_ONLY_VALID_ON_DRIVER", messageParameters={})

    def __repr__(self) -> str:
        return f"{self._name + ' ' if self._name else ''}RDD[{self._id}] at {self._operation}"

    @property
    def context(self) -> Any:
        """The SparkContext."""
        return self.ctx

    def id(self) -> int:
        return self._id

    def name(self) -> str | None:
        return self._name

    def setName(self, name: str) -> Self:
        self._name = name
        return self

    def getNumPartitions(self) -> int:
        return self._partitions if isinstance(self._partitions, int) else self._partitions()

    def dependencies(self) -> list[Dependency]:
        """One for each parent. Each has a `kind`, "narrow" or "wide", an `rdd`, and `parents(partition)`."""
        return list(self._shown)

    def _storage_note(self) -> str:
        if self.is_cached:
            return f" [{self._level}]"
        return " [checkpoint]" if self._is_cut else ""

    def toDebugString(self) -> bytes:
        lines, seen, waiting = [], set(), [(0, "", self)]
        while waiting:
            depth, edge, rdd = waiting.pop()
            repeated = " ..." if rdd in seen and rdd._shown else ""
            lines.append(f"{'  ' * depth}{edge}({rdd.getNumPartitions()}) {rdd!r}{rdd._storage_note()}{repeated}")
            for dependency in () if rdd in seen else reversed(rdd._shown):
                branches = len(rdd._shown) > 1 or dependency.kind == "wide"
                waiting.append((depth + branches, "+-" if dependency.kind == "wide" else "| ", dependency.rdd))
            seen.add(rdd)
        return "\n".join(lines).encode()

    # ---- Keeping it. ----

    @property
    def is_cached(self) -> bool:
        return bool(self._level.useMemory or self._level.useDisk)

    def getStorageLevel(self) -> StorageLevel:
        return self._level

    def _set_level(self, level: StorageLevel) -> Self:
        with self.ctx._link.lock:
            self._level = level
            if self._is_defined:
                self.ctx._link.call(persist={"id": self._id, "persistence": persistence(level)})
        return self

    def persist(self, storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY) -> Self:
        if self.is_cached and storageLevel != self._level and not self._is_local_checkpoint:
            raise UnsupportedOperationException(
                "Cannot change storage level of an RDD that has one. Unpersist it first."
            )
        return self._set_level(storageLevel)

    def cache(self) -> Self:
        return self.persist()

    def unpersist(self, blocking: bool = False) -> Self:
        return self._set_level(StorageLevel.NONE)

    def checkpoint(self) -> None:
        if not self.ctx.getCheckpointDir():
            raise PySparkRuntimeError(
                "Checkpoint directory has not been set. Call SparkContext.setCheckpointDir first."
            )
        if not self.is_checkpointed:
            self.is_checkpointed = True
            self.ctx._to_checkpoint.add(self)

    def localCheckpoint(self) -> None:
        if not self._is_cut:
            self.is_checkpointed = self._is_local_checkpoint = True
            self.ctx._to_checkpoint.add(self)
            self._set_level(self._level if self.is_cached else StorageLevel.MEMORY_AND_DISK)

    def isCheckpointed(self) -> bool:
        return self._is_cut

    def isLocallyCheckpointed(self) -> bool:
        return self._is_local_checkpoint

    def getCheckpointFile(self) -> str | None:
        return self._checkpoint_file

    def cleanShuffleDependencies(self, blocking: bool = False) -> None:
        """Drops the output of the shuffles behind it, as far back as any cached RDD. They run again if needed."""
        behind = parents_first(self, lambda rdd: [parent for parent in rdd._parents() if not parent.is_cached])
        self.ctx._link.call(forget_shuffles=[rdd._id for rdd in behind if rdd._is_defined])

    def _write_checkpoint(self) -> Computation:
        folder = os.path.join(files.local(self.ctx.getCheckpointDir() or ""), f"rdd-{self._id}")
        self._save("checkpoint", folder, pickled_batches)
        # Part numbers have five digits or more.
        parts = files.list_files(self.ctx._link, folder, is_recursive=False)
        splits = sorted(parts, key=lambda part: (len(part.path), part.path))
        computation = Computation(head=partial(read_split, files.read_pickles, splits))
        source = Lineage(self.ctx, "checkpoint", len(splits), computation)
        source._define()
        self._define()
        self.ctx._link.call(replace={"id": self._id, "source": source._id})
        self._checkpoint_file = f"file:{folder}"
        return computation

    def _take_checkpoint(self) -> None:
        self.ctx._to_checkpoint.discard(self)
        if self._is_local_checkpoint:
            self._define()
            self.ctx._link.call(checkpoint=self._id)
        self._computation = Computation() if self._is_local_checkpoint else self._write_checkpoint()
        self._partitions = self.getNumPartitions()
        self._shown, self._stages, self._fused, self._is_cut = (), (), None, True

    def _take_checkpoints(self) -> None:
        """As in Spark, only of the nearest marked RDD on each path."""
        marked = self.ctx._to_checkpoint
        if not marked:
            return
        for rdd in parents_first(self, lambda rdd: () if rdd in marked else rdd._parents()):
            if rdd in marked:
                rdd._take_checkpoint()

    # ---- Telling the engine. ----

    def _can_be_fused(self) -> bool:
        return (
            bool(self._computation.head or self._computation.step) and not self.is_cached and not self.is_checkpointed
        )

    def _fuse(self) -> tuple[Computation, list[Step]]:
        """The computation at which its chain starts, and the steps of the chain."""
        computation, steps = self._computation, []
        while computation.step:
            steps.append(computation.step)
            if len(steps) == MOST_FUSED or not computation.dependencies[0].rdd._can_be_fused():
                break
            computation = computation.dependencies[0].rdd._computation
        return computation, steps[::-1]

    def _chain(self, start: Computation, steps: list[Step]) -> dict[str, Any]:
        """The fields of an RddChain."""
        head: Any = start.head() if start.head_is_lazy else start.head  # type: ignore[misc, call-arg]
        output = self._computation.output
        work = Chain(head, steps, output, self._id, self.ctx._local_properties(), self.ctx._worker_memory)
        return {
            "pickle": cloudpickle.dumps(work),
            "python_version": f"{sys.version_info.major}.{sys.version_info.minor}",
            "output": output.name,
            "schema": self._computation.schema,
            "idle_when_empty": not head and all(getattr(step, "func", step) in IDLE_WHEN_EMPTY for step in steps),
        }

    def _node(self) -> dict[str, Any]:
        """The fields of an RddNode."""
        start, steps = self._fuse()
        self._fused = start
        return {
            "id": self._id,
            "partitions": self.getNumPartitions(),
            "edges": [
                {"parent": edge.rdd._id, "rule": edge.rule.name, "operand": edge.operand} for edge in start.dependencies
            ],
            "chain": self._chain(start, steps) if start.head or steps else None,
            "persistence": persistence(self._level),
        }

    def _mark_defined(self) -> None:
        self._is_defined = True
        weakref.finalize(self, self.ctx._link.released.append, self._id).atexit = False

    def _define(self) -> None:
        def unknown_parents(rdd: Lineage) -> list[Lineage]:
            return [edge.rdd for edge in rdd._fuse()[0].dependencies if not edge.rdd._is_defined]

        with self.ctx._link.lock:
            if not self._is_defined:
                unknown = parents_first(self, unknown_parents)
                self.ctx._link.call(nodes=[rdd._node() for rdd in unknown])
                for rdd in unknown:
                    rdd._mark_defined()

    # ---- Jobs. ----

    @contextlib.contextmanager
    def _job(self, tasks: int) -> Iterator[None]:
        """Around the request that runs one: records it for the status tracker, and takes the checkpoints it reaches."""
        ctx = self.ctx
        stage = ctx._tracker._new_stage(self._operation, tasks, self._stages)
        try:
            with ctx._tracker._running(ctx.getLocalProperty("spark.jobGroup.id"), stage):
                yield
        except PythonException as error:
            raise PythonException(f"Job aborted: a task failed {ctx._task_attempts} times. {error}") from None
        self._take_checkpoints()

    def _pickles(self, partitions: Sequence[int] | None) -> Iterator[bytes]:
        pieces = []
        for reply in self.ctx._link.replies(collect={"id": self._id, "partitions": list(partitions or ())}):
            for piece in reply.pickles:
                if piece:
                    pieces.append(piece)
                else:
                    yield b"".join(pieces)
                    pieces.clear()

    def _run(self, partitions: Sequence[int] | None = None) -> list[Any]:
        """The elements of these partitions, or of all."""
        count = self.getNumPartitions()
        for partition in partitions or ():
            if not 0 <= partition < count:
                raise ValueError(f"Partition {partition} does not exist: the RDD has {count} partitions")
        tasks = count if partitions is None else len(partitions)
        elements: list[Any] = []
        with self._job(tasks):
            if tasks:
                self._define()
                for data in self._pickles(partitions):
                    with without_collections():
                        elements += pickle.loads(data)
        return elements

    def _save(
        self, operation: str, folder: str, encode: files.Encoder, compression: str = "none", overwrites: bool = False
    ) -> None:
        """Workers encode the partitions. The engine compresses and writes them, and commits them to a local folder."""
        encoded = self._then(operation, partial(files.encoded, encode), output=Output.BYTES)
        request = {
            "id": encoded._id,
            "folder": os.fsencode(folder),
            "compression": compression,
            "overwrites": overwrites,
            "marks_success": self.ctx._file_settings.marks_success,
        }
        with encoded._job(self.getNumPartitions()), files.as_os_errors(f"file:{folder}"):
            encoded._define()
            self.ctx._link.call(save=request)
