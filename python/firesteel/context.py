"""What a job finds at spark.sparkContext, and the small classes that come with it."""

from __future__ import annotations

import getpass
import os
import shutil
import sys
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pyspark import SparkConf

if TYPE_CHECKING:
    from firesteel.engine import Engine
    from firesteel.sessions import Session

T = TypeVar("T")


class SparkFiles:
    """The files of --files and addFile, in the job and in its functions."""

    _root_directory = ""

    @classmethod
    def get(cls, filename: str) -> str:
        return os.path.join(cls._root_directory, filename)

    @classmethod
    def getRootDirectory(cls) -> str:
        return cls._root_directory


class Broadcast(Generic[T]):
    """The value travels with each function that uses it."""

    def __init__(self, value: T) -> None:
        self.value = value

    def unpersist(self, blocking: bool = False) -> None:
        """No copy outlives a task."""

    destroy = unpersist


def local_path(path: str) -> str:
    path = os.path.abspath(path.removeprefix("file://").removeprefix("file:"))
    if not os.path.exists(path):
        raise FileNotFoundError(f"There is no file {path}")
    return path


def listed(settings: Mapping[str, str], key: str) -> list[str]:
    return [path for path in settings.get(key, "").split(",") if path]


def make_importable(path: str) -> None:
    entry = os.path.dirname(path) if path.endswith(".py") else path
    if entry not in sys.path:
        sys.path.insert(1, entry)


class SparkContext:
    """One engine and its sessions. There is at most one at a time."""

    _active_spark_context: SparkContext | None = None
    engine: Engine
    sessions: list[Session]
    startTime: int
    _settings: dict[str, str]
    _uploads: list[tuple[str, bool]]
    _properties: dict[str, str | None]

    def __new__(
        cls, master: str | None = None, appName: str | None = None, *_: Any, conf: Any = None, **options: Any
    ) -> SparkContext:
        from firesteel.sessions import get_or_create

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
        context.engine, context.sessions, context.startTime = engine, [], int(time.time() * 1000)
        context._settings, context._uploads, context._properties = settings, [], {}
        SparkFiles._root_directory = str(engine.folder / "files")
        os.mkdir(SparkFiles._root_directory)
        for path in listed(settings, "spark.submit.pyFiles"):
            context.addPyFile(path)
        for path in listed(settings, "spark.files"):
            context.addFile(path)
        return context

    def add_session(self, session: Session) -> None:
        self.sessions.append(session)
        for path, is_code in self._uploads:
            session.addArtifacts(path, pyfile=is_code, file=not is_code)

    def stop(self) -> None:
        if SparkContext._active_spark_context is not self or self.engine.owner != os.getpid():
            return
        SparkContext._active_spark_context = None
        for session in self.sessions:
            session.close()
        self.engine.stop()

    def __enter__(self) -> SparkContext:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<SparkContext master={self.master} appName={self.appName}>"

    def __reduce__(self) -> str:
        raise TypeError("A SparkContext cannot be used inside a function that runs on a worker.")

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"Firesteel does not support SparkContext.{name}")

    @property
    def applicationId(self) -> str:
        return self._settings["spark.app.id"]

    @property
    def appName(self) -> str:
        return self._settings["spark.app.name"]

    @property
    def master(self) -> str:
        return self._settings.get("spark.master", "local[*]")

    @property
    def version(self) -> str:
        return str(self.sessions[0].version)

    @property
    def defaultParallelism(self) -> int:
        threads = "1" if self.master == "local" else self.master.removeprefix("local[").rstrip("]").partition(",")[0]
        count = self._settings.get("spark.default.parallelism", threads)
        return int(count) if count.isdigit() else len(os.sched_getaffinity(0))

    uiWebUrl = None

    def sparkUser(self) -> str:
        return getpass.getuser()

    def getConf(self) -> SparkConf:
        return SparkConf(loadDefaults=False).setAll([("spark.master", self.master), *self._settings.items()])

    _conf = property(getConf)

    def setLogLevel(self, logLevel: str) -> None:
        """The engine keeps no log. It prints only its few warnings."""
        levels = "ALL", "DEBUG", "ERROR", "FATAL", "INFO", "OFF", "TRACE", "WARN"
        if logLevel.upper() not in levels:
            raise ValueError(f"The log level {logLevel} is none of {', '.join(levels)}")

    def setCheckpointDir(self, dirName: str) -> None:
        """The engine keeps a checkpoint as it keeps a cache."""
        self._properties["spark.checkpoint.dir"] = dirName

    def getCheckpointDir(self) -> str | None:
        return self._properties.get("spark.checkpoint.dir")

    def setLocalProperty(self, key: str, value: str | None) -> None:
        self._properties[key] = value

    def getLocalProperty(self, key: str) -> str | None:
        return self._properties.get(key)

    def setJobDescription(self, value: str | None) -> None:
        self.setLocalProperty("spark.job.description", value)

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        self.setJobDescription(description)
        for session in self.sessions:
            session.clearTags()
            session.addTag(groupId.encode().hex())

    def cancelJobGroup(self, groupId: str) -> None:
        for session in self.sessions:
            session.interruptTag(groupId.encode().hex())

    def cancelAllJobs(self) -> None:
        for session in self.sessions:
            session.interruptAll()

    def broadcast(self, value: T) -> Broadcast[T]:
        return Broadcast(value)

    def addPyFile(self, path: str) -> None:
        make_importable(self._upload(path, is_code=True))

    def addFile(self, path: str, recursive: bool = False) -> None:
        self._upload(path, is_code=False)

    def _upload(self, path: str, is_code: bool) -> str:
        """`path#name` gives the file another name."""
        path, _, name = path.partition("#")
        copy: str = shutil.copyfile(local_path(path), SparkFiles.get(name or os.path.basename(path)))
        self._uploads.append((copy, is_code))
        for session in self.sessions:
            session.addArtifacts(copy, pyfile=is_code, file=not is_code)
        return copy


class SQLContext:
    """The entry point of Spark 1, which is its session under older names."""

    def __init__(self, sparkContext: SparkContext, sparkSession: Session | None = None) -> None:
        self.sparkSession = sparkSession or sparkContext.sessions[0]

    @classmethod
    def getOrCreate(cls, sc: SparkContext) -> SQLContext:
        return cls(sc)

    def __getattr__(self, name: str) -> Any:
        session = self.sparkSession
        renamed = {
            "setConf": session.conf.set,
            "getConf": session.conf.get,
            "registerFunction": session.udf.register,
            "dropTempTable": session.catalog.dropTempView,
        }
        return renamed.get(name) or getattr(session.catalog if "cache" in name.lower() else session, name)

    def registerDataFrameAsTable(self, df: Any, tableName: str) -> None:
        df.createOrReplaceTempView(tableName)

    def tableNames(self, dbName: str | None = None) -> list[str]:
        return [table.name for table in self.sparkSession.catalog.listTables(dbName)]
