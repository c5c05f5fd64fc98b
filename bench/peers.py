"""The peers beside DuckDB. Each lives in a process of its own, which times only the statements and can be ended."""

import atexit
import functools
import multiprocessing
import multiprocessing.pool
import os
import re
import resource
import shutil
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import duckdb

from bench.job import Outcome, Rows, Runner, Settings

COMMAND = re.compile(r"\s*(create|drop|insert|cache)\b", re.IGNORECASE)
MOST_SECONDS = 120
MOST_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 2 // 3

# Makes a view of each table, and gives what runs a statement.
Connect = Callable[[Mapping[str, Path], int, Path], Callable[[str], Rows]]


def in_session(spark: Any, tables: Mapping[str, Path]) -> Callable[[str], Rows]:
    for name, path in tables.items():
        spark.read.parquet(str(path)).createOrReplaceTempView(name)
    return lambda statement: [tuple(row) for row in spark.sql(statement).collect()]


@functools.cache
def sail_server(threads: int) -> Any:
    os.environ.update(SAIL_EXECUTION__DEFAULT_PARALLELISM=str(threads), RUST_LOG="error")
    from pysail.spark import SparkConnectServer

    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    return server


def connect_sail(tables: Mapping[str, Path], threads: int, _folder: Path) -> Callable[[str], Rows]:
    from pyspark.sql import SparkSession

    address = f"sc://127.0.0.1:{sail_server(threads).listening_address[1]}"
    return in_session(SparkSession.builder.remote(address).create(), tables)


def connect_spark(tables: Mapping[str, Path], threads: int, folder: Path) -> Callable[[str], Rows]:
    """The JVM stays warm from one job to the next, but keeps no cache and no database."""
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    os.environ["PYSPARK_SUBMIT_ARGS"] = "--conf spark.ui.showConsoleProgress=false pyspark-shell"
    settings = {"spark.ui.enabled": "false", "spark.driver.memory": "8g", "spark.sql.shuffle.partitions": 2 * threads}
    settings["spark.sql.warehouse.dir"] = str(folder.with_name("spark-warehouse"))
    spark = SparkSession.builder.master(f"local[{threads}]").config(map=settings).getOrCreate().newSession()
    spark.catalog.clearCache()
    for database in {database.name for database in spark.catalog.listDatabases()} - {"default"}:
        spark.sql(f"DROP DATABASE {database} CASCADE")
    shutil.rmtree(str(settings["spark.sql.warehouse.dir"]), ignore_errors=True)
    return in_session(spark, tables)


def connect_polars(tables: Mapping[str, Path], threads: int, _folder: Path) -> Callable[[str], Rows]:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars

    context = polars.SQLContext({name: polars.scan_parquet(path) for name, path in tables.items()})
    return lambda statement: context.execute(statement).collect(engine="streaming").rows()


PEERS: dict[str, Connect] = {"Sail": connect_sail, "Polars": connect_polars, "Spark": connect_spark}
PROCESSES: dict[str, multiprocessing.pool.Pool] = {}


def run_here(peer: str, statements: list[str], tables: Mapping[str, Path], threads: int, folder: Path) -> Outcome:
    if peer != "Spark":
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    os.chdir(folder)
    try:
        run = PEERS[peer](tables, threads, folder)
        start = time.perf_counter()
        results = [run(statement) for statement in statements]
        seconds = time.perf_counter() - start
    except Exception as error:  # each peer has its own kinds, and some cannot be pickled
        raise RuntimeError(str(error).strip().partition("\n")[0]) from None
    queries = (rows for text, rows in zip(statements, results, strict=True) if not COMMAND.match(text))
    return Outcome(seconds, [row for rows in queries for row in rows])


def statements_of(script: str) -> list[str]:
    """Without comments, in which alone these scripts have semicolons that end nothing."""
    code = "\n".join(line for line in script.splitlines() if not line.lstrip().startswith("--"))
    return [statement for statement in code.split(";") if duckdb.tokenize(statement)]


def on_peer(peer: str, script: str, tables: Mapping[str, Path]) -> Runner:
    def run(settings: Settings, folder: Path) -> Outcome:
        if peer not in PROCESSES:
            PROCESSES[peer] = multiprocessing.get_context("spawn").Pool(1)
            atexit.register(PROCESSES[peer].terminate)
        arguments = (peer, statements_of(script.replace("${out}", str(folder))), tables, settings.threads, folder)
        try:
            return PROCESSES[peer].apply_async(run_here, arguments).get(MOST_SECONDS)
        except multiprocessing.TimeoutError:
            PROCESSES.pop(peer).terminate()
            raise RuntimeError(f"no answer in {MOST_SECONDS} s") from None

    return run
