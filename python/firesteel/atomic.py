"""The end of a submitted job: committing it under `--atomic`, and failing one that left a transaction open.

An atomic job's changes wait in its engine. So there is only ever one, which `spark.stop()` leaves running for the job's
next session. It commits when it is told to, after all else that Python does at exit, and otherwise rolls back.
"""

import atexit
import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

from firesteel.engine import Engine

# With another of these, a session would need an engine of its own.
WAREHOUSE_SETTINGS = (
    "spark.sql.warehouse.dir",
    "spark.sql.catalogImplementation",
    "hive.metastore.uris",
    "spark.hadoop.hive.metastore.uris",
)
END_PROCESS = os._exit

is_atomic = bool(os.environ.pop("FIRESTEEL_SUBMIT_ATOMIC", ""))


class JobEngine(Engine):
    flag = "--attached-atomic"

    def __init__(self, settings: Mapping[str, str]) -> None:
        super().__init__(settings, reads_defaults=False)
        self.settings = dict(settings)
        self.has_been_stopped = False

    def stop(self) -> None:
        self.has_been_stopped = True
        shutil.rmtree(self.folder / "files", ignore_errors=True)

    def end(self, commits: bool) -> bool:
        """Whether it has committed."""
        self.process.communicate(b"commit\n" if commits else b"rollback\n")
        self.remove_folders()
        return self.process.returncode == 0


engine: JobEngine | None = None


def job_engine(settings: Mapping[str, str]) -> Engine:
    global engine
    engine = engine or JobEngine(settings)
    for key in WAREHOUSE_SETTINGS:
        if settings.get(key) != engine.settings.get(key):
            raise RuntimeError(f"Under --atomic, all sessions of a job must have the same {key}.")
    return engine


def start_afresh(session: Any, settings: Mapping[str, str], is_first: bool) -> None:
    """Makes a session that follows `spark.stop()` like one of a new engine that started with `settings`."""
    from pyspark.sql.connect import proto

    if not engine or not engine.has_been_stopped:
        return
    keys = [key for key in {**engine.settings, **settings} if settings.get(key) != engine.settings.get(key)]
    # A key with no value is removed. Unsetting it would bring back the engine's value.
    pairs = [proto.KeyValue(key=key, value=settings.get(key)) for key in keys if not key.startswith("spark.app.")]
    request = proto.ConfigRequest.Operation(set=proto.ConfigRequest.Set(pairs=pairs, silent=True))
    session.client.config(request)
    if is_first:
        session.catalog.clearCache()
        database = session.conf.get("spark.sql.globalTempDatabase")
        for view in session.sql(f"SHOW VIEWS IN `{database}`").collect():
            session.catalog.dropGlobalTempView(view.viewName)


def end_job(succeeded: bool) -> bool:
    """Whether a job that has succeeded so far must fail after all. The engine has then said why."""
    global engine
    ending, engine = engine, None
    has_lost_changes = not ending.end(succeeded) if ending else Engine.has_abandoned_transaction
    return succeeded and has_lost_changes


@contextlib.contextmanager
def watching_job() -> Iterator[None]:
    """Around the job's code. Its threads and exit handlers may still write afterwards."""
    owner, succeeded = os.getpid(), False

    def end_normally() -> None:
        if os.getpid() == owner and end_job(succeeded):
            sys.stdout.flush()
            END_PROCESS(1)

    def end_at_once(status: int) -> NoReturn:
        END_PROCESS(1 if os.getpid() == owner and end_job(status == 0) else status)

    atexit.register(end_normally)  # the first to be registered runs last
    if is_atomic:
        os._exit = end_at_once
    try:
        yield
        succeeded = True
    except SystemExit as stop:
        succeeded = stop.code in (None, 0)
        raise
