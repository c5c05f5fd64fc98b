"""The variables that the driver shares with tasks."""

from __future__ import annotations

import contextlib
import functools
import io
import os
import pickle
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import pyspark.accumulators
from pyspark import cloudpickle
from pyspark.errors import PySparkRuntimeError

T = TypeVar("T")
BROADCASTS_KEPT = 16


@functools.lru_cache(BROADCASTS_KEPT)
def load(path: str) -> Any:
    with open(path, "rb") as file:
        return pickle.load(file)


class Broadcast(Generic[T]):
    """The value is pickled to a file once. A worker reads it when first asked, and keeps it for later tasks."""

    def __init__(self, path: str) -> None:
        self._path = path

    @classmethod
    def of(cls, value: T, path: str) -> Broadcast[T]:
        with open(path, "xb") as file:
            cloudpickle.dump(value, file)
        return cls(path)

    def _check(self) -> None:
        if not os.path.exists(self._path):
            raise PySparkRuntimeError("The broadcast was used after it was destroyed.")

    @functools.cached_property
    def value(self) -> T:
        self._check()
        value: T = load(self._path)
        return value

    def unpersist(self, blocking: bool = False) -> None:
        """Workers keep only their latest broadcasts, so there is nothing to do."""

    def destroy(self, blocking: bool = False) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.remove(self._path)

    def __reduce__(self) -> tuple[Any, ...]:
        self._check()
        return Broadcast, (self._path,)


class Accumulator(pyspark.accumulators.Accumulator):  # type: ignore[misc]
    """In a task it starts from zero, and what it has at the end goes back with the task's success."""

    def __init__(self, aid: int, value: Any, accum_param: Any, refresh: Callable[[], object] | None = None) -> None:
        self.aid, self.accum_param, self._value = aid, accum_param, value
        self._refresh = refresh
        self._deserialized = refresh is None

    @property
    def value(self) -> Any:
        if self._refresh:
            self._refresh()
        return super().value

    @value.setter
    def value(self, value: Any) -> None:
        if self._refresh:
            self._refresh()
        pyspark.accumulators.Accumulator.value.fset(self, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return accumulator_of_task, (self.aid, self.accum_param.zero(self._value), self.accum_param)


of_task: dict[int, Accumulator] = {}


def accumulator_of_task(aid: int, zero: Any, accum_param: Any) -> Accumulator:
    return of_task.setdefault(aid, Accumulator(aid, zero, accum_param))


def take_updates() -> bytes:
    updates = [(aid, accumulator._value) for aid, accumulator in of_task.items()]
    of_task.clear()
    return cloudpickle.dumps(updates) if updates else b""


def apply_updates(accumulators: Mapping[int, Accumulator], pickles: bytes) -> None:
    stream = io.BytesIO(pickles)
    while stream.tell() < len(pickles):
        for aid, term in pickle.load(stream):
            accumulators[aid].add(term)
