"""What a benchmark consists of, and how each engine runs it."""

import contextlib
import fnmatch
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

Rows = Sequence[Sequence[object]]


@dataclass(frozen=True)
class Settings:
    firesteel: Path
    data: Path
    scale: float
    threads: int
    only: Sequence[str] = ()  # names of jobs, or patterns of them

    def wants(self, job: str) -> bool:
        return not self.only or any(job == pattern or fnmatch.fnmatch(job, pattern) for pattern in self.only)


@dataclass(frozen=True)
class Outcome:
    seconds: float
    rows: Rows
    peak_bytes: int = 0  # of resident memory, where it is measured


# Runs the work once, in an empty folder.
Runner = Callable[[Settings, Path], Outcome]


@dataclass(frozen=True)
class Job:
    name: str
    ours: Runner
    peer: Runner | None
    peer_name: str = "DuckDB"
    # False where the query leaves the order of some rows open.
    ordered: bool = True
    # Further peers, by name. One that cannot run the job is left out of it.
    others: Mapping[str, Runner] = field(default_factory=dict)
    # Of a thousandth of an outcome's figure.
    unit: str = "ms"
    # Printed after the figures.
    note: str = ""


def environment() -> dict[str, str]:
    """In which Spark's scripts find this Python, and Spark listens on loopback."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}


def spark_literal(path: Path) -> str:
    return "'" + str(path).replace("\\", "\\\\").replace("'", "\\'") + "'"


def duckdb_literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def views_of(tables: Mapping[str, Path]) -> str:
    return "".join(
        f"CREATE TEMPORARY VIEW {name} USING parquet OPTIONS (path {spark_literal(path)});\n"
        for name, path in tables.items()
    )


def on_firesteel(script: str, tables: Mapping[str, Path]) -> Runner:
    """Times the whole process, from its start to its last line of output."""

    def run(settings: Settings, folder: Path) -> Outcome:
        (folder / "job.sql").write_text(views_of(tables) + script, encoding="utf-8")
        command = [str(settings.firesteel), "sql", "-S", "--master", f"local[{settings.threads}]", "-f", "job.sql"]
        start = time.perf_counter()
        result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise RuntimeError(result.stderr.strip() or f"exit status {result.returncode}")
        return Outcome(seconds, [line.split("\t") for line in result.stdout.splitlines()])

    return run


def connect_duckdb(settings: Settings) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": settings.threads, "default_null_order": "nulls_first_on_asc_last_on_desc"})


def run_in_duckdb(connection: duckdb.DuckDBPyConnection, script: str) -> Outcome:
    statements = connection.extract_statements(script)
    rows: list[Sequence[object]] = []
    start = time.perf_counter()
    for statement in statements:
        result = connection.execute(statement).fetchall()
        rows += result if statement.type == duckdb.StatementType.SELECT else []
    return Outcome(time.perf_counter() - start, rows)


def on_duckdb(script: str, tables: Mapping[str, Path]) -> Runner:
    """Times only the script's statements, in this process, on a connection that has run nothing but the views."""

    def run(settings: Settings, folder: Path) -> Outcome:
        with contextlib.chdir(folder), connect_duckdb(settings) as connection:
            for name, path in tables.items():
                connection.execute(f"CREATE VIEW {name} AS FROM read_parquet({duckdb_literal(path)})")
            return run_in_duckdb(connection, script.replace("${out}", duckdb_literal(folder)[1:-1]))

    return run
