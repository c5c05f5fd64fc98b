"""Running a shape: on Firesteel, for a first time and again, and on DuckDB."""

import os
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from bench.incremental.shapes import Output, Shape
from bench.job import Outcome, Rows, Settings, duckdb_literal
from bench.scripts import LiveProcess, rows_of, run_script, sql_command


@dataclass(frozen=True)
class Times:
    first: float
    again: float  # 0 if it ran only once
    rows: Rows  # at the end


# Overwrites a day, in a process of its own.
Change = Callable[[], None]


def command_with(settings: Settings, is_incremental: bool) -> list[str]:
    return [*sql_command(settings), "--conf", f"spark.firesteel.incremental={str(is_incremental).lower()}"]


def comparison(output: Output) -> str:
    return f"SELECT {output.compared} FROM {output.name} ORDER BY ALL"


def check_first(messages: str) -> None:
    if found := re.search(r".*: reused [1-9].*", messages):
        raise RuntimeError(f"a first run was not one: {found[0]}")


def statements_of(kind: str, output: Output) -> tuple[list[str], str, str]:
    """What prepares for the first run, that run, and a later one."""
    name, query = output.name, output.query
    if kind == "view":
        return (
            [f"DROP MATERIALIZED VIEW IF EXISTS {name}"],
            f"CREATE MATERIALIZED VIEW {name} USING parquet AS {query}",
            f"REFRESH MATERIALIZED VIEW {name}",
        )
    layout, partition = ("PARTITIONED BY (day)", "PARTITION (day)") if output.is_daily else ("", "")
    overwrite = f"INSERT OVERWRITE {name} {partition} {query}"
    create = f"CREATE TABLE {name} USING parquet {layout} AS SELECT * FROM ({query}) LIMIT 0"
    return [f"DROP TABLE IF EXISTS {name} PURGE", create], overwrite, overwrite


def in_new_processes(command: list[str], folder: Path, shape: Shape, change: Change | None) -> Times:
    """Each time is that of a whole process."""

    def timed(statements: Sequence[str]) -> tuple[float, str]:
        os.sync()  # else its commit would also wait for what was written and deleted before it
        start = time.perf_counter()
        result = run_script(command, folder, statements)
        return time.perf_counter() - start, result.stderr

    preparations, firsts, laters = zip(*(statements_of(shape.kind, output) for output in shape.outputs), strict=True)
    run_script(command, folder, [statement for statements in preparations for statement in statements])
    first, messages = timed(firsts)
    check_first(messages)
    again = 0.0
    if change:
        change()
        again, _ = timed(laters)
    return Times(first, again, rows_of(run_script(command, folder, list(map(comparison, shape.outputs))).stdout))


def in_one_process(command: list[str], folder: Path, output: Output, change: Change | None) -> Times:
    """Each time is that of a statement."""
    with LiveProcess(command, folder) as process:
        first = process.run(f"CACHE TABLE {output.name} AS {output.query}").seconds
        again = 0.0
        if change:
            change()
            again = process.run(f"CACHE TABLE {output.name}").seconds
        return Times(first, again, process.run(comparison(output)).rows)


def on_firesteel(settings: Settings, folder: Path, shape: Shape, change: Change | None) -> Times:
    """With a `change`, it runs before and after that. With none it runs once, and keeps nothing for a later run."""
    command = command_with(settings, is_incremental=change is not None)
    if shape.kind == "cache":
        return in_one_process(command, folder, shape.outputs[0], change)
    return in_new_processes(command, folder, shape, change)


def on_duckdb(settings: Settings, folder: Path, shape: Shape) -> Outcome:
    """It computes everything, and writes Parquet files, or for a cache a table in memory."""
    with duckdb.connect(config={"threads": settings.threads}) as connection:

        def make_view(name: str, files: Path) -> None:
            connection.execute(f"CREATE VIEW {name} AS FROM read_parquet({duckdb_literal(files)})")

        for name, files in {"sales": "day=*/*.parquet", "stores": "*.parquet", "products": "*.parquet"}.items():
            make_view(name, folder / "spark-warehouse" / name / files)
        seconds = 0.0
        with tempfile.TemporaryDirectory(dir=settings.data) as written:
            for output in shape.outputs:
                path = Path(written, output.name)
                layout = ", PARTITION_BY (day)" if output.is_daily else ""
                if shape.kind == "cache":
                    statement = f"CREATE TABLE {output.name} AS {output.query}"
                else:
                    statement = f"COPY ({output.query}) TO {duckdb_literal(path)} (FORMAT parquet{layout})"
                start = time.perf_counter()
                connection.execute(statement)
                seconds += time.perf_counter() - start
                if shape.kind != "cache":
                    make_view(output.name, path / "*/*.parquet" if output.is_daily else path)
            rows = [row for output in shape.outputs for row in connection.execute(comparison(output)).fetchall()]
    return Outcome(seconds, rows)
