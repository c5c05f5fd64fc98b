"""The record of the jobs that actions have run, as `sc.statusTracker()` shows it."""

from __future__ import annotations

import collections
import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

JOBS_KEPT = 1000


@dataclass(eq=False)
class Stage:
    """What runs before a shuffle or for a result. It holds no RDD, so the record keeps none alive."""

    number: int
    name: str
    tasks: int
    inputs: tuple[Stage, ...]

    def with_ancestors(self) -> list[Stage]:
        found, waiting = {self}, [self]
        while waiting:
            new = set(waiting.pop().inputs) - found
            found |= new
            waiting += new
        return sorted(found, key=lambda stage: stage.number)


@dataclass
class Job:
    number: int
    group: str | None
    stage: Stage
    status: str = "RUNNING"


class SparkJobInfo(NamedTuple):
    jobId: int
    stageIds: list[int]
    status: str


class SparkStageInfo(NamedTuple):
    stageId: int
    currentAttemptId: int
    name: str
    numTasks: int
    numActiveTasks: int
    numCompletedTasks: int
    numFailedTasks: int


class StatusTracker:
    """It learns of a job's tasks only when the job ends."""

    def __init__(self) -> None:
        self._jobs: collections.deque[Job] = collections.deque(maxlen=JOBS_KEPT)
        self._job_numbers, self._stage_numbers = itertools.count(), itertools.count()

    def _new_stage(self, name: str, tasks: int, inputs: tuple[Stage, ...]) -> Stage:
        return Stage(next(self._stage_numbers), name, tasks, inputs)

    @contextlib.contextmanager
    def _running(self, group: str | None, stage: Stage) -> Iterator[None]:
        job = Job(next(self._job_numbers), group, stage)
        self._jobs.append(job)
        try:
            yield
            job.status = "SUCCEEDED"
        except BaseException:
            job.status = "FAILED"
            raise

    def getJobIdsForGroup(self, jobGroup: str | None = None) -> list[int]:
        return [job.number for job in reversed(self._jobs.copy()) if job.group == jobGroup]

    def getActiveJobsIds(self) -> list[int]:
        return [job.number for job in self._jobs.copy() if job.status == "RUNNING"]

    def getActiveStageIds(self) -> list[int]:
        return [job.stage.number for job in self._jobs.copy() if job.status == "RUNNING"]

    def getJobInfo(self, jobId: int) -> SparkJobInfo | None:
        for job in self._jobs.copy():
            if job.number == jobId:
                return SparkJobInfo(jobId, [stage.number for stage in job.stage.with_ancestors()], job.status)
        return None

    def getStageInfo(self, stageId: int) -> SparkStageInfo | None:
        for job in reversed(self._jobs.copy()):
            for stage in job.stage.with_ancestors():
                if stage.number == stageId:
                    completed = stage.tasks if job.status == "SUCCEEDED" else 0
                    return SparkStageInfo(stageId, 0, stage.name, stage.tasks, 0, completed, 0)
        return None
