"""What a job finds at spark.sparkContext, and the small classes that come with it."""

from __future__ import annotations

import getpass
import os
import shutil
import sys
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pyspark import SparkConf
from pyspark.errors import PySparkRuntimeError

from firesteel.rdd.context import RDDContext

if TYPE_CHECKING:
    from firesteel.engine import Engine
    from firesteel.sessions import Session


class SparkFiles:
    """The files of --files and addFile, in the job and in its functions."""

    _root_directory = ""

    @classmethod
    def get(cls, filename: str) -> str:
        return os.path.join(cls._root_directory, filename)

    @classmethod
    def getRootDirectory(cls) -> str:
        return cls._root_directory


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


class SparkContext(RDDContext):
    """One engine and its sessions. There is at most one at a time."""

    _active_spark_context: SparkContext | None = None
    engine: Engine
    sessions: list[Session]
    startTime: int
    _settings: dict[str, str]
    _uploads: list[tuple[str, bool]]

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
        context._settings, context._uploads = settings, []
        context._start_rdds(engine.shared)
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
        raise PySparkRuntimeError(errorClass="CONTEXT_ONLY_VALID_ON_DRIVER", messageParameters={})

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
