"""A worker's side of the protocol in src/worker/worker.h: it runs one job after another."""

import gc
import importlib
import json
import os
import shutil
import socket
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from firesteel.channel import END, FAILURE, Channel, Job
from firesteel.spark_files import SparkFiles

# By a job's kind, the module whose `run(job)` yields its results as Arrow streams.
RUNNERS = {"functions": "firesteel.functions", "analysis": "firesteel.analysis", "rdd": "firesteel.rdd.tasks"}

# Jobs make millions of tuples that form no cycles, and at Python's own threshold, looking for cycles dominates. So the
# collector waits for few new objects only as long as it finds garbage among them.
FEW_YOUNG_OBJECTS, MANY_YOUNG_OBJECTS, LITTLE_GARBAGE = 20_000, 1_500_000, 200


class Artifacts:
    """The uploads of the session whose job is running. A worker serves many sessions, whose modules may share names."""

    def __init__(self) -> None:
        self.folder = ""

    def leave(self) -> None:
        sys.path[:] = [entry for entry in sys.path if not entry.startswith(self.folder)]
        for name, module in list(sys.modules.items()):
            if str(vars(module).get("__file__") if module else "").startswith(self.folder):
                del sys.modules[name]

    def enter(self, folder: str) -> None:
        if self.folder and folder != self.folder:
            self.leave()
        self.folder = folder
        SparkFiles._root_directory = os.path.join(folder, "files")
        if classic := sys.modules.get("pyspark.core.files"):  # a function from a plain Connect client uses PySpark's
            classic.SparkFiles._root_directory = SparkFiles._root_directory
            classic.SparkFiles._is_running_on_worker = True
        if not os.path.exists(folder):
            return
        code, files = Path(folder, "pyfiles"), Path(folder, "files")
        if code.is_dir():
            entries = [str(code), *(str(path) for path in sorted(code.iterdir()) if path.suffix != ".py")]
            sys.path[:0] = [entry for entry in entries if entry not in sys.path]
            importlib.invalidate_caches()
        for archive in Path(folder, "archives").glob("*"):
            unpack(archive, files)


def unpack(archive: Path, files: Path) -> None:
    """`data.zip#name` goes to files/name. Another worker may be doing the same."""
    original, _, name = archive.name.partition("#")
    target = files / (name or original)
    if not target.exists():
        files.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=archive.parent.parent) as staging:
            Path(staging, original).symlink_to(archive)
            shutil.unpack_archive(Path(staging, original), Path(staging, "unpacked"))
            try:
                Path(staging, "unpacked").rename(target)
            except OSError:
                if not target.exists():
                    raise


def pace_collections(phase: str, figures: dict[str, int]) -> None:
    if phase == "stop":
        gc.set_threshold(MANY_YOUNG_OBJECTS if figures["collected"] < LITTLE_GARBAGE else FEW_YOUNG_OBJECTS)


def run(job: Job, artifacts: Artifacts) -> Iterator[Any]:
    settings = job.description["settings"]
    own_version = f"{sys.version_info.major}.{sys.version_info.minor}"
    if settings["python"] != own_version:
        raise RuntimeError(
            f"[PYTHON_VERSION_MISMATCH] The function comes from Python {settings['python']}, and the server's workers "
            f"run Python {own_version}. PYSPARK_PYTHON names their Python."
        )
    runner = importlib.import_module(RUNNERS[job.description["kind"]])
    artifacts.enter(settings["artifacts"])
    gc.set_threshold(FEW_YOUNG_OBJECTS)
    yield from runner.run(job)


def users_traceback(error: BaseException) -> str:
    summary = traceback.TracebackException.from_exception(error)
    own_folder = os.path.dirname(__file__) + os.sep
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(own_folder)]
    return "".join(summary.format())


def accumulator_updates() -> bytes:
    shared = sys.modules.get("firesteel.rdd.shared")
    return shared.take_updates() if shared else b""


def serve(connection: socket.socket) -> None:
    channel, artifacts = Channel(connection), Artifacts()
    if "numpy.random" in sys.modules:  # or every fork would draw the same numbers
        sys.modules["numpy.random"].seed()
    gc.callbacks.append(pace_collections)
    while True:
        description = json.loads(channel.receive()[1])
        job = Job(description, [channel.receive()[1] for _ in range(description["attachments"])], channel)
        try:
            for stream in run(job, artifacts):
                channel.send_soon(stream)
            outcome = END, accumulator_updates()
        except BaseException as error:
            accumulator_updates()
            outcome = FAILURE, users_traceback(error).encode(errors="backslashreplace")
        sys.stdout.flush()
        sys.stderr.flush()
        channel.send(*outcome)
