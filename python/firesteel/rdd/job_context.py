"""The part of SparkContext that an RDD needs to run a job: the link to the engine, settings, and each thread's tags."""

from __future__ import annotations

import functools
import os
import re
import threading
import uuid
import weakref
from pathlib import Path
from typing import Any

from firesteel.engine import is_ray
from firesteel.rdd import files
from firesteel.rdd.jobs import StatusTracker
from firesteel.rdd.link import Link

UNITS = {"k": 10, "m": 20, "g": 30, "t": 40}


def as_tag(kind: str, name: str) -> str:
    return f"{kind}-{name.encode().hex()}"


class ThreadState(threading.local):
    def __init__(self) -> None:
        self.properties: dict[str, str] = {}
        self.tags: set[str] = set()


class JobContext:
    sessions: list[Any]
    _settings: dict[str, str]

    def _start_jobs(self, folder: Path, settings: dict[str, str]) -> None:
        """`folder` is for the files that tasks read: broadcasts and parallelized lists."""
        self._folder, self._settings, self.sessions = folder, settings, []
        self._link = Link(self.sessions)
        self._tracker = StatusTracker()
        self._thread = ThreadState()
        self._to_checkpoint: weakref.WeakSet[Any] = weakref.WeakSet()  # RDDs that are marked, and not yet saved
        self._checkpoint_folder: str | None = None
        attempts = re.search(r",\s*(\d+)", self._settings.get("spark.master", ""))
        self._task_attempts = int(attempts[1]) if attempts else 1
        if is_ray(self._settings.get("spark.master", "")):
            self._task_attempts = int(self._settings.get("spark.task.maxFailures", 1))
        memory = re.fullmatch(r"(\d+)([kmgt])?b?", self._settings.get("spark.python.worker.memory", "512m").lower())
        if not memory:
            raise ValueError("spark.python.worker.memory must be a size, such as 512m")
        self._worker_memory = int(memory[1]) << UNITS[memory[2] or "m"]
        if "spark.checkpoint.dir" in self._settings:
            self.setCheckpointDir(self._settings["spark.checkpoint.dir"])

    def _new_path(self) -> str:
        return str(self._folder / uuid.uuid4().hex)

    @property
    def defaultParallelism(self) -> int:
        master = self._settings.get("spark.master", "local[*]")
        threads = "1" if master == "local" else master.removeprefix("local[").rstrip("]").partition(",")[0]
        if is_ray(master):
            threads = self.sessions[0].conf.get("spark.firesteel.ray.cores")
        count = self._settings.get("spark.default.parallelism", threads)
        return int(count) if count.isdigit() else len(os.sched_getaffinity(0))

    @property
    def defaultMinPartitions(self) -> int:
        return min(self.defaultParallelism, 2)

    @functools.cached_property
    def _file_settings(self) -> files.FileSettings:
        """As the engine found them when it started, in its settings or the site's files."""
        conf = self.sessions[0].conf
        return files.FileSettings.read(lambda key: conf.get(f"spark.hadoop.{key}", "") or conf.get(key, ""))

    def setCheckpointDir(self, dirName: str) -> None:
        folder = os.path.join(files.local(dirName), str(uuid.uuid4()))
        os.makedirs(folder, mode=0o700)  # its parent is often /tmp
        self._checkpoint_folder = f"file:{folder}"

    def getCheckpointDir(self) -> str | None:
        return self._checkpoint_folder

    # ---- Jobs. ----

    def statusTracker(self) -> StatusTracker:
        return self._tracker

    def _local_properties(self) -> dict[str, str]:
        return self._thread.properties

    def setLocalProperty(self, key: str, value: str | None) -> None:
        if value is None:
            self._thread.properties.pop(key, None)
        else:
            self._thread.properties[key] = value
        if key == "spark.jobGroup.id":
            self._tag_sessions()

    def getLocalProperty(self, key: str) -> str | None:
        return self._thread.properties.get(key)

    def setJobDescription(self, value: str | None) -> None:
        self.setLocalProperty("spark.job.description", value)

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        self.setJobDescription(description)
        self.setLocalProperty("spark.jobGroup.id", groupId)

    def setInterruptOnCancel(self, interruptOnCancel: bool) -> None:
        """A cancelled task's worker is always ended."""

    def _tag_sessions(self) -> None:
        """A thread's group and tags are tags of the sessions, which their calls carry."""
        group = self.getLocalProperty("spark.jobGroup.id")
        wanted = {as_tag("jobtag", tag) for tag in self._thread.tags} | (
            {as_tag("jobgroup", group)} if group is not None else set()
        )
        for session in self.sessions:
            for tag in {tag for tag in session.getTags() if tag.startswith(("jobtag-", "jobgroup-"))} - wanted:
                session.removeTag(tag)
            for tag in wanted:
                session.addTag(tag)

    def addJobTag(self, tag: str) -> None:
        if not tag or "," in tag:
            raise ValueError("A job tag cannot be empty or contain a comma.")
        self._thread.tags.add(tag)
        self._tag_sessions()

    def removeJobTag(self, tag: str) -> None:
        self._thread.tags.discard(tag)
        self._tag_sessions()

    def clearJobTags(self) -> None:
        self._thread.tags.clear()
        self._tag_sessions()

    def getJobTags(self) -> set[str]:
        return set(self._thread.tags)

    def cancelJobGroup(self, groupId: str) -> None:
        for session in self.sessions:
            session.interruptTag(as_tag("jobgroup", groupId))

    def cancelJobsWithTag(self, tag: str) -> None:
        for session in self.sessions:
            session.interruptTag(as_tag("jobtag", tag))

    def cancelAllJobs(self) -> None:
        for session in self.sessions:
            session.interruptAll()
