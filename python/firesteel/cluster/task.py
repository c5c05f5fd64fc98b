"""What Ray's workers run: the calls of src/cluster/ray_worker.h. Shuffle objects go in and out as pointers."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import pickle
import queue
import socket
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from concurrent.futures import Future, wait
from ctypes import POINTER, c_bool, c_char, c_char_p, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import ray

from firesteel.cluster import copies

STACK_SIZE = 128 << 20  # THREAD_STACK_SIZE
MESSAGE_SIZE = 4096  # ERROR_MESSAGE_SIZE
IDLE_SECONDS = 2  # after which a worker lets go of its broadcasts
CANCEL_CHECK_SECONDS = 0.1


class Setup(NamedTuple):
    """The same for all of a job's tasks."""

    version: str
    program: str
    spill_folder: str
    memory: int
    always_spills: bool
    highest_simd: int
    working_folder: str
    environment: tuple[tuple[str, str], ...]


class Str(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class Answer(ctypes.Structure):
    _fields_ = [("arena", c_void_p), ("failed", c_bool), ("report", Str), ("objects", POINTER(Str))]


class PythonBuffer(ctypes.Structure):
    """Py_buffer, of which only the first fields matter."""

    _fields_ = [("data", c_void_p), ("owner", c_void_p), ("size", c_size_t), ("rest", c_char * 128)]


def address_of(view: memoryview) -> Str:
    """Valid as long as the view. ctypes itself refuses memory that is read-only."""
    buffer = PythonBuffer()
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(view), ctypes.byref(buffer), 0)
    found = Str(buffer.data, buffer.size)
    ctypes.pythonapi.PyBuffer_Release(ctypes.byref(buffer))
    return found


class ShuffleObject:
    """Ray copies its bytes to the store, and gives readers a PickleBuffer over them there. That takes nothing of this
    package, which a worker has not found before its first task, and Ray Client's server never does."""

    def __init__(self, data: Any) -> None:
        self.view = memoryview(data).cast("B")

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.PickleBuffer, (pickle.PickleBuffer(self.view),)


def load_library(setup: Setup) -> ctypes.CDLL:
    """It lies beside the command in a build, and in ../lib/firesteel once installed."""
    folder = Path(setup.program).parent
    built = folder / "libfiresteel-ray.so"
    library = ctypes.CDLL(str(built if built.exists() else folder.parent / "lib" / "firesteel" / built.name))
    for name, result, parameters in [
        ("version", c_char_p, []),
        ("start", c_void_p, [c_char_p, c_char_p, c_size_t, c_bool, c_uint32]),
        ("run", POINTER(Answer), [c_void_p, POINTER(Str), c_size_t, c_uint32]),
        ("reaches", c_bool, [c_void_p, POINTER(Str), c_char_p, c_char_p]),
        ("free_answer", None, [c_void_p]),
        ("set_cancelled", None, [c_void_p, c_bool]),
        ("forget", None, [c_void_p]),
    ]:
        function = getattr(library, f"ray_worker_{name}")
        function.restype, function.argtypes = result, parameters
    if (version := library.ray_worker_version().decode()) != setup.version:
        raise RuntimeError(f"it has Firesteel {version}, and the driver has {setup.version}")
    return library


class Work(NamedTuple):
    stage: bytes
    order: bytes
    objects: Sequence[memoryview]
    broadcasts: dict[int, int]  # the id of each that is one, by its position
    object_count: int


class Worker:
    """Tasks run on a thread of its own, which has a deep stack and leaves the main one free to be interrupted."""

    def __init__(self, setup: Setup) -> None:
        os.environ.update(setup.environment)
        if not os.path.exists(os.environ["PYSPARK_PYTHON"]):
            os.environ["PYSPARK_PYTHON"] = sys.executable
        with contextlib.suppress(OSError):
            os.chdir(setup.working_folder)
        self.library = load_library(setup)
        paths = os.fsencode(setup.program), os.fsencode(setup.spill_folder)
        self.handle = self.library.ray_worker_start(*paths, setup.memory, setup.always_spills, setup.highest_simd)
        if not self.handle:
            raise MemoryError("out of memory while starting the engine")
        self.node = ray.get_runtime_context().get_node_id()
        self.manifest = ""
        self.broadcasts: dict[int, memoryview] = {}  # that the engine still reads
        self.waiting: queue.SimpleQueue[tuple[Work, Future[list[Any]]]] = queue.SimpleQueue()
        usual_size = threading.stack_size(STACK_SIZE)
        threading.Thread(target=self.serve, daemon=True).start()
        threading.stack_size(usual_size)

    def serve(self) -> None:
        while True:
            try:
                self.answer(*self.waiting.get(timeout=IDLE_SECONDS if self.broadcasts else None))
            except queue.Empty:
                self.library.ray_worker_forget(self.handle)
                self.broadcasts = {}

    def answer(self, work: Work, future: Future[list[Any]]) -> None:
        try:
            future.set_result(self.compute(work))
        except Exception as error:
            future.set_exception(error)

    def compute(self, work: Work) -> list[Any]:
        broadcasts = {id: self.broadcasts.get(id, work.objects[at]) for at, id in work.broadcasts.items()}
        views = [memoryview(work.stage), memoryview(work.order)]
        views += [broadcasts.get(work.broadcasts.get(at, 0), data) for at, data in enumerate(work.objects)]
        arguments = (Str * len(views))(*map(address_of, views))
        answer = self.library.ray_worker_run(self.handle, arguments, len(views), work.object_count)
        self.broadcasts = broadcasts
        if not answer:
            raise MemoryError("out of memory while starting a task")
        weakref.finalize(answer, self.library.ray_worker_free_answer, ctypes.addressof(answer[0]))

        def lend(part: Str) -> ShuffleObject | None:
            if not part.size:
                return None
            memory: Any = (c_char * part.size).from_address(part.data)
            memory.owner = answer
            return ShuffleObject(memory)

        report = ctypes.string_at(answer[0].report.data, answer[0].report.size)
        return [(answer[0].failed, self.node, report), *map(lend, answer[0].objects[: work.object_count])]

    def run(self, work: Work) -> list[Any]:
        """Ray cancels a task by raising KeyboardInterrupt here."""
        future: Future[list[Any]] = Future()
        self.library.ray_worker_set_cancelled(self.handle, False)
        self.waiting.put((work, future))
        try:
            while not wait([future], CANCEL_CHECK_SECONDS).done:
                pass
        finally:
            self.library.ray_worker_set_cancelled(self.handle, True)
            wait([future])
        return future.result()


worker_for = functools.cache(Worker)


def run(
    setup: Sequence[Any],
    manifest: list[Any],
    broadcasts: dict[int, int],
    object_count: int,
    stage: bytes,
    order: bytes,
    *objects: Any,
) -> list[Any]:
    """The report, then each shuffle object. A reference in a list, like `manifest`, is fetched only when asked for."""
    worker = worker_for(Setup(*setup))
    if manifest[0] and manifest[0].hex() != worker.manifest:
        copies.update(ray.get(manifest[0]))
        worker.manifest = manifest[0].hex()
    views = [memoryview(b"" if data is None else data) for data in objects]
    return worker.run(Work(stage, order, views, broadcasts, object_count))


def check(setup: Sequence[Any], path: str | None, access: bytes | None) -> tuple[str, str] | None:
    """Starts the engine. If it cannot reach the file or the object store, this gives the machine's name and why."""
    worker = worker_for(Setup(*setup))
    if path and access:
        message = ctypes.create_string_buffer(MESSAGE_SIZE)
        reaches = worker.library.ray_worker_reaches(
            worker.handle, address_of(memoryview(access)), path.encode(), message
        )
        return None if reaches else (socket.gethostname(), message.value.decode(errors="replace"))
    for delay in 0, 0.5, 2:  # a network file system may be behind
        time.sleep(delay)
        if not path or os.path.exists(path):
            return None
    return socket.gethostname(), "it does not see what the driver sees there"


remove_copies = copies.remove
