"""The engine's calls, as Ray's. src/cluster/cluster.h says what they mean."""

from __future__ import annotations

import collections
import contextlib
import logging
import math
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from firesteel.cluster import copies, task
from firesteel.cluster.refusal import Refusal, Status

INLINE_SIZE = 64 << 10  # Ray puts a larger argument in its store, and does not keep it for a second attempt
CLIENT_ATTEMPTS = 4
SURVEY_SECONDS = 1
CANCEL_CHECK_SECONDS = 0.1
STOP_SECONDS = 10  # that cancelled tasks get
INHERITED = "FIRESTEEL_WORKER_ENVIRONMENT", "FIRESTEEL_WORKER_PATH", "PYTHONHASHSEED", "TZ"


class Use(NamedTuple):
    object_id: int
    size: int
    node: int
    is_broadcast: bool


class Made(NamedTuple):
    reference: Any
    lineage: tuple[Any, ...]  # the arguments that computing it again would need, other than shuffle objects


def entry(package_folders: list[str]) -> Callable[..., Any]:
    """Ray sends a nested function whole, so a worker needs nothing on its own path."""

    def firesteel(name: str, *arguments: Any) -> Any:
        import importlib

        if "firesteel.cluster.task" not in sys.modules:
            sys.path[:0] = package_folders
        return getattr(importlib.import_module("firesteel.cluster.task"), name)(*arguments)

    return firesteel


def connect_client(master: str, options: dict[str, Any]) -> None:
    """The head forks a server for each client, and a race in gRPC kills some as they start (Ray's issue 63202)."""
    for _ in range(CLIENT_ATTEMPTS - 1):
        with contextlib.suppress(ConnectionAbortedError):
            ray.init(master, **options)
            return
    ray.init(master, **options)


def connect(master: str) -> bool:
    """Whether it had to start Ray."""
    options: dict[str, Any] = {"logging_level": logging.ERROR}
    if master != "ray":
        connect_client(master, options)
        return False
    try:
        ray.init("auto", **options)
        return False
    except ConnectionError:
        if os.environ.get("RAY_ADDRESS"):
            raise
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray.init("local", include_dashboard=False, **options)
    return True


@contextlib.contextmanager
def mark_in(folder: str) -> Iterator[str]:
    """A path that only those who share the folder find. If nothing can be written, it is the folder itself."""
    existing = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
    if not os.access(existing, os.W_OK):
        yield str(existing)
        return
    with tempfile.NamedTemporaryFile(dir=existing, prefix=".firesteel-reach-") as mark:
        yield mark.name


def explain(error: Exception) -> str:
    cause = getattr(error, "cause", error)
    return f"{type(cause).__name__}: {' '.join(str(cause).split())}".rstrip(".")


def refusal_of(error: Exception) -> Refusal:
    is_lost = isinstance(getattr(error, "cause", error), ray.exceptions.ObjectLostError)
    return Refusal(Status.ROWS_LOST if is_lost else Status.TASK_LOST, explain(error))


class Driver:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.started_ray = connect(settings["master"])
        self.lock = threading.Lock()  # over the nodes
        self.numbers: dict[str, int] = {}  # of every node that has been seen, by its id
        self.alive: list[dict[str, Any]] = []
        self.surveyed = -math.inf
        self.objects: dict[int, Made] = {}
        self.originals = copies.Originals()
        if job_folder := os.environ.get("FIRESTEEL_JOB_FOLDER"):
            self.originals.add(job_folder)
        resources = [node["Resources"] for node in self.nodes()]
        self.cores = sum(int(own["CPU"]) for own in resources)
        if not self.cores:
            raise Refusal(Status.UNAVAILABLE, "none of its nodes has a CPU")
        # One budget for all, so that a task cuts its blocks alike wherever it runs.
        self.memory = settings["memory"] or int(min(own["memory"] / own["CPU"] for own in resources))
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.setup = tuple(
            task.Setup(
                version=settings["version"],
                program=settings["program"],
                spill_folder=settings["spill_folder"],
                memory=self.memory,
                always_spills=settings["always_spills"],
                highest_simd=settings["highest_simd"],
                working_folder=os.getcwd(),
                environment=(*environment.items(), ("PYSPARK_PYTHON", sys.executable)),
            )
        )
        folder = Path(settings["program"]).parent
        packages = [str(folder / "share" / "firesteel"), str(folder.parent / "share" / "firesteel")]
        self.function = ray.remote(max_retries=settings["attempts"] - 1)(entry(packages))
        self.name = settings["name"]

    def nodes(self) -> list[dict[str, Any]]:
        """Those that can run a task."""
        with self.lock:
            if time.monotonic() > self.surveyed + SURVEY_SECONDS:
                self.alive = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU", 0) >= 1]
                self.surveyed = time.monotonic()
                for node in self.alive:
                    node["number"] = self.numbers.setdefault(node["NodeID"], len(self.numbers))
            return self.alive

    def number_of(self, node: str) -> int:
        with self.lock:
            return self.numbers.setdefault(node, len(self.numbers))

    def lost_nodes(self) -> bytes:
        alive = {node["number"] for node in self.nodes()}
        return bytes(number not in alive for number in range(len(self.numbers)))

    def on_every_node(self, *arguments: Any) -> list[tuple[dict[str, Any], Any]]:
        def start(node: dict[str, Any]) -> Any:
            place = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
            return self.function.options(num_cpus=0, scheduling_strategy=place).remote(*arguments)

        return [(node, start(node)) for node in self.nodes()]

    def check_nodes(self, warehouse: str, access: bytes | None) -> None:
        in_store = contextlib.nullcontext(warehouse if access else None)
        with mark_in(warehouse) if os.path.isabs(warehouse) else in_store as path:
            for node, reference in self.on_every_node("check", self.setup, path, access):
                try:
                    fault = ray.get(reference)
                except ray.exceptions.RayTaskError as error:
                    reason = f"the node {node['NodeManagerAddress']} cannot load {self.setup[1]} ({explain(error)})"
                    raise Refusal(Status.UNAVAILABLE, reason) from None
                except ray.exceptions.RayError:
                    continue  # a node that has died gets no tasks
                if fault:
                    raise Refusal(Status.NOT_SHARED, f"{fault[0]} ({node['NodeManagerAddress']})", warehouse, fault[1])

    def place(self, inputs: list[list[Use]]) -> list[Any]:
        """Each task asks for the node that made most of its input, among those that lack their share of the stage."""
        nodes = self.nodes()
        if not nodes:
            return ["DEFAULT"] * len(inputs)
        cores = sum(node["Resources"]["CPU"] for node in nodes)
        local_sizes = [collections.Counter[tuple[int, bool]]() for _ in inputs]
        for sizes, uses in zip(local_sizes, inputs, strict=True):
            for use in uses:
                sizes[use.node, use.is_broadcast] += use.size
        load = [0] * len(nodes)
        places = [None] * len(inputs)
        for at in sorted(range(len(inputs)), key=lambda at: -max(local_sizes[at].values(), default=0)):
            choices = (
                (
                    local_sizes[at][node["number"], False],
                    local_sizes[at][node["number"], True],
                    -load[index] / own,
                    -index,
                )
                for index, node in enumerate(nodes)
                if load[index] < len(inputs) * (own := node["Resources"]["CPU"]) / cores
            )
            index = -max(choices)[-1]
            load[index] += 1
            places[at] = NodeAffinitySchedulingStrategy(nodes[index]["NodeID"], soft=True, _spill_on_unavailable=True)
        return places

    def submit(self, stage_and_orders: Sequence[bytes], listed: list[list[Any]], first: int, count: int) -> list[Any]:
        """Gives a reference to each task's report."""
        inputs = [[Use(*use) for use in uses] for uses in listed]
        stage_argument, *order_arguments = (
            ray.put(data) if len(data) > INLINE_SIZE else data for data in stage_and_orders
        )
        manifest = self.originals.manifest()
        read = {id(made.lineage): made.lineage for uses in inputs for use in uses if (made := self.made(use.object_id))}
        stored = [argument for argument in (stage_argument, *order_arguments) if not isinstance(argument, bytes)]
        lineage = (manifest, *stored, *filter(any, read.values()))
        reports = []
        for at, (order, uses, place) in enumerate(zip(order_arguments, inputs, self.place(inputs), strict=True)):
            broadcasts = {position: use.object_id for position, use in enumerate(uses) if use.is_broadcast}
            objects = [self.made(use.object_id).reference for use in uses]
            function = self.function.options(num_returns=1 + count, scheduling_strategy=place, name=self.name)
            report, *made = function.remote(
                "run", self.setup, [manifest], broadcasts, count, stage_argument, order, *objects
            )
            self.objects.update((first + at * count + own, Made(made[own], lineage)) for own in range(count))
            reports.append(report)
        return reports

    def made(self, object_id: int) -> Made:
        return self.objects[object_id]

    def reports(self, references: list[Any], is_cancelled: Callable[[], bool]) -> Iterator[tuple[int, int, bytes]]:
        """Each task's number, node and report. After a failure only earlier tasks go on, as they may fail too."""
        waiting = {reference: at for at, reference in enumerate(references)}
        stopping: list[Any] = []
        refusal = None
        try:
            while waiting and not is_cancelled():
                for reference in ray.wait(list(waiting), timeout=CANCEL_CHECK_SECONDS)[0]:
                    at = waiting.pop(reference)
                    try:
                        failed, node, report = ray.get(reference)
                        yield at, self.number_of(node), report
                    except ray.exceptions.RayError as error:
                        failed, refusal = True, refusal_of(error)
                    for later in [other for other, position in waiting.items() if position > at] if failed else []:
                        del waiting[later]
                        ray.cancel(later)
                        stopping.append(later)
        finally:
            for reference in waiting:
                ray.cancel(reference)
            if stopping := [*stopping, *waiting]:
                ray.wait(stopping, num_returns=len(stopping), timeout=STOP_SECONDS)
        if refusal:
            raise refusal

    def fetch(self, object_id: int) -> memoryview:
        try:
            found = ray.get(self.made(object_id).reference)
        except ray.exceptions.RayError as error:
            raise refusal_of(error) from None
        return memoryview(b"" if found is None else found)

    def stop(self) -> None:
        with contextlib.suppress(Exception):  # the cluster may be gone
            if self.originals.has_sent:
                removals = [reference for _, reference in self.on_every_node("remove_copies", self.originals.folders)]
                ray.wait(removals, num_returns=len(removals), timeout=STOP_SECONDS)
        ray.shutdown()
