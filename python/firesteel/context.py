"""The part of SparkContext that describes the application and carries its files, and SQLContext."""

from __future__ import annotations

import getpass
import os
import shutil
import time
from typing import Any

from pyspark import SparkConf
from pyspark.errors import PySparkRuntimeError

from firesteel import reuse
from firesteel.engine import Engine
from firesteel.rdd.context import RDDContext
from firesteel.spark_files import SparkFiles, listed, local_path, make_importable


class EngineContext(RDDContext):
    """One engine and its sessions. sessions.SparkContext adds the calls that find or start one."""

    engine: Engine
    startTime: int
    _uploads: list[tuple[str, bool]]

    def _start(self, engine: Engine, settings: dict[str, str]) -> None:
        """In place of __init__, which Python would call again for each SparkContext(...) that gives this one."""
        self.engine, self.startTime, self._uploads = engine, int(time.time() * 1000), []
        self._start_jobs(engine.shared, settings)
        SparkFiles._root_directory = str(engine.folder / "files")
        os.mkdir(SparkFiles._root_directory)
        for path in listed(settings, "spark.submit.pyFiles"):
            self.addPyFile(path)
        for path in listed(settings, "spark.files"):
            self.addFile(path)

    def add_session(self, session: Any) -> None:
        self.sessions.append(session)
        for path, is_code in self._uploads:
            session.addArtifacts(path, pyfile=is_code, file=not is_code)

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
        """The engine keeps no log, and always prints its few warnings. This decides only whether reuse is printed."""
        levels = "ALL", "DEBUG", "ERROR", "FATAL", "INFO", "OFF", "TRACE", "WARN"
        if logLevel.upper() not in levels:
            raise ValueError(f"Log level {logLevel} is not valid. Use one of {', '.join(levels)}")
        reuse.set_log_level(logLevel.upper())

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

    def __init__(self, sparkContext: EngineContext, sparkSession: Any = None) -> None:
        self.sparkSession = sparkSession or sparkContext.sessions[0]

    @classmethod
    def getOrCreate(cls, sc: EngineContext) -> SQLContext:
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
