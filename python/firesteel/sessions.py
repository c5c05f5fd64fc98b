"""SparkSession and SparkContext, each of which gives the other, and starting the engine behind them.

A session is Spark Connect's underneath, and classic PySpark's to the code that uses it.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import re
import sys
import threading
import time
from collections.abc import Mapping
from typing import Any

import grpc
from pyspark.sql.connect.client import ChannelBuilder
from pyspark.sql.connect.session import SparkSession as ConnectSession
from pyspark.sql.session import SparkSession as ClassicSession

from firesteel import atomic, binding, reuse
from firesteel.context import EngineContext
from firesteel.engine import Engine, is_ray
from firesteel.rdd import frames
from firesteel.rdd.api import RDD

# Those of `firesteel submit`, which has read the defaults that it wants. The job's own override them.
was_submitted = "FIRESTEEL_SUBMIT_SETTINGS" in os.environ
launch_settings: dict[str, str] = json.loads(os.environ.pop("FIRESTEEL_SUBMIT_SETTINGS", "{}"))
lock = threading.RLock()


class SocketChannel(ChannelBuilder):  # type: ignore[misc]
    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.add_interceptor(reuse.Interceptor())
        self.address = f"unix:{engine.socket}"

    @property
    def host(self) -> str:
        return "localhost"

    def toChannel(self) -> grpc.Channel:
        return self._insecure_channel(self.address)


class SparkContext(EngineContext):
    """There is at most one at a time."""

    _active_spark_context: SparkContext | None = None
    sessions: list[Session]

    def __new__(
        cls, master: str | None = None, appName: str | None = None, *_: Any, conf: Any = None, **options: Any
    ) -> SparkContext:
        settings = dict(conf.getAll()) if conf else {}
        settings.update((key, value) for key, value in (("spark.master", master), ("spark.app.name", appName)) if value)
        context = get_or_create(settings).sparkContext
        for path in options.get("pyFiles") or []:
            context.addPyFile(path)
        return context

    @classmethod
    def getOrCreate(cls, conf: Any = None) -> SparkContext:
        return cls(conf=conf)

    @classmethod
    def of_engine(cls, engine: Engine, settings: dict[str, str]) -> SparkContext:
        context = cls._active_spark_context = object.__new__(cls)
        context._start(engine, settings)
        return context

    def stop(self) -> None:
        """A forked copy of the driver leaves its parent's engine running."""
        if SparkContext._active_spark_context is not self or self.engine.owner != os.getpid():
            return
        SparkContext._active_spark_context = None
        self._link.is_closed = True
        for session in self.sessions:
            session.close()
        self.engine.stop()

    def __enter__(self) -> SparkContext:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Session(ConnectSession, ClassicSession):  # type: ignore[misc]
    """All sessions of one SparkContext share its engine, and stop with it."""

    def __init__(self, context: SparkContext, *_: Any, **__: Any) -> None:
        if "_context" in vars(self):  # SparkSession(sc) gave the session that there is
            return
        self._context = context
        ConnectSession.__init__(self, SocketChannel(context.engine))
        # Nothing comes between this client and its engine, so a call that has failed would fail again.
        self.client.disable_reattachable_execute()
        self.client.set_retry_policies([])
        binding.bind_early(self.client)
        atomic.start_afresh(self, context._settings, is_first=not context.sessions)
        context.add_session(self)

    @property
    def sparkContext(self) -> SparkContext:
        return self._context

    def createDataFrame(
        self, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool | None = None
    ) -> Any:
        if isinstance(data, RDD):
            return frames.frame_of(self, data, schema, samplingRatio, verifySchema is not False)
        return super().createDataFrame(data, schema, samplingRatio, verifySchema)

    def newSession(self) -> Session:
        return Session(self._context)

    def stop(self) -> None:
        self._context.stop()

    def close(self) -> None:
        with contextlib.suppress(Exception):  # the engine may be gone
            ConnectSession.stop(self)


def as_setting(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def over_launch_settings(own: Mapping[str, str]) -> dict[str, str]:
    """A job's own settings win, except that none keeps it off the cluster that it was sent to."""
    if was_submitted:  # Spark's JVM has started by now, so it never sees these
        own = {key: value for key, value in own.items() if not re.fullmatch(r"spark\.driver\.\w+JavaOptions", key)}
    settings = {**launch_settings, **own}
    launched, chosen = launch_settings.get("spark.master", ""), settings.get("spark.master", "")
    if is_ray(launched) and not is_ray(chosen):
        print(f"Warning: The job's own master, {chosen}, is not used: it runs on {launched}.", file=sys.stderr)
        settings["spark.master"] = launched
        if attempts := re.search(r",\s*(\d+)", chosen):
            settings.setdefault("spark.task.maxFailures", attempts[1])
    return settings


def get_or_create(options: Mapping[str, object]) -> Session:
    settings = {key: as_setting(value) for key, value in options.items() if value is not None and key != "spark.remote"}
    with lock:
        context = SparkContext._active_spark_context
        if context:
            session = context.sessions[0]
            session.conf._set_all(settings, silent=True)
            return session
        defaults = {"spark.app.id": f"local-{int(time.time() * 1000)}", "spark.app.name": "pyspark-shell"}
        settings = {**defaults, **over_launch_settings(settings)}
        engine = atomic.job_engine(settings) if atomic.is_atomic else Engine(settings, reads_defaults=not was_submitted)
        context = SparkContext.of_engine(engine, settings)
        atexit.register(context.stop)
        if level := settings.get("spark.log.level"):
            reuse.set_log_level(level.upper())
        session = Session(context)
        ConnectSession._set_default_and_active_session(session)
        return session
