"""Points the entry points of classic PySpark at Firesteel, whether pyspark or pyspark-client is installed."""

import functools
import importlib.util
import os
import sys
import types
from typing import Any

REQUIRED = "pyspark", "grpc", "grpc_status", "pandas", "pyarrow"


class MissingClient(ImportError):
    pass


def check_client() -> None:
    missing = [name for name in REQUIRED if not importlib.util.find_spec(name)]
    if missing:
        package = "firesteel[client]" if "pyspark" in missing else "pyspark[connect]"
        raise MissingClient(
            f"PySpark jobs need PySpark's client, and {sys.executable} lacks {', '.join(missing)}. "
            f"Install it with: {sys.executable} -m pip install '{package}'"
        )


def publish(module: str, **names: object) -> None:
    """Under `module`, which pyspark-client may lack, and under the package that holds that."""
    parent, _, own_name = module.rpartition(".")
    vars(sys.modules.setdefault(module, types.ModuleType(module))).update(names)
    vars(sys.modules[parent]).update(names, **{own_name: sys.modules[module]})


@functools.cache
def install() -> None:
    check_client()
    for name in "SPARK_REMOTE", "MASTER":
        os.environ.pop(name, None)
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    # With this on, gRPC writes to standard error whenever the job starts a process.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    # The client walks a DataFrame's chain of steps by recursion.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 20000))

    # Where the main module has no file, newer clients take it for one of Spark's doctests and look for Spark's home.
    main = vars(sys.modules["__main__"])
    had_file = "__file__" in main
    main.setdefault("__file__", __file__)
    importlib.import_module("pyspark.sql.connect.session")
    if not had_file:
        del main["__file__"]

    import pyspark
    from pyspark.sql.session import SparkSession

    from firesteel import classic_calls, context, large_plans, sessions, spark_files
    from firesteel.rdd import actions, api, buckets, frames, jobs, lineage, shared

    def new_session(cls: type, *_: Any, **__: Any) -> Any:
        return sessions.get_or_create({}) if cls is SparkSession else object.__new__(cls)

    SparkSession.Builder.getOrCreate = lambda builder: sessions.get_or_create(builder._options)
    SparkSession.__new__ = new_session
    publish("pyspark.context", SparkContext=sessions.SparkContext)
    publish("pyspark.files", SparkFiles=spark_files.SparkFiles)
    publish("pyspark.broadcast", Broadcast=shared.Broadcast)
    publish(
        "pyspark.rdd",
        RDD=api.RDD,
        PipelinedRDD=api.RDD,
        portable_hash=buckets.portable_hash,
        Partitioner=lineage.Partitioner,
        BoundedFloat=actions.BoundedFloat,
    )
    publish(
        "pyspark.status",
        StatusTracker=jobs.StatusTracker,
        SparkJobInfo=jobs.SparkJobInfo,
        SparkStageInfo=jobs.SparkStageInfo,
    )
    frames.install()
    classic_calls.install()
    large_plans.install()
    publish("pyspark.sql.context", SQLContext=context.SQLContext, HiveContext=context.SQLContext)
    pyspark.SQLContext = pyspark.HiveContext = context.SQLContext
    pyspark.__all__ = [name for name in pyspark.__all__ if hasattr(pyspark, name)]
