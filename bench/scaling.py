"""Firesteel beside itself, with more threads, more rows, a skewed key or many files; and its files beside Spark's.

The suites `serial` and `serial_x10` tell, on any machine, what would hold back many threads.
"""

import dataclasses
import os
import resource
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench import inputs
from bench.job import Job, Outcome, Runner, Settings, on_firesteel, spark_literal, views_of
from bench.peers import on_peer

KEYED = "WITH keyed AS (SELECT IF(l_orderkey % 2 = 0, {}, l_orderkey) AS k, * FROM lineitem) "
ON_A_KEY = {
    "join": "SELECT count(*), sum(o_totalprice) FROM keyed LEFT JOIN orders ON k = o_orderkey",
    "aggregate": "SELECT sum(n) FROM (SELECT count(DISTINCT l_partkey) AS n FROM keyed GROUP BY k)",
    "window": "SELECT sum(n) FROM (SELECT sum(l_quantity) OVER (PARTITION BY k ORDER BY l_extendedprice) n FROM keyed)",
    "sort": "SELECT k, l_extendedprice FROM keyed ORDER BY 1, 2 OFFSET 6001200",
}
OVER_FILES = """SELECT l_shipmode, count(*), sum(l_extendedprice * (1 - l_discount)), count(DISTINCT l_partkey)
                FROM lineitem JOIN orders ON l_orderkey = o_orderkey
                WHERE l_comment LIKE '%the%' GROUP BY 1 ORDER BY 1"""
COPY = "INSERT OVERWRITE DIRECTORY 'copy/{0}' USING parquet SELECT * FROM {0};"


def unchecked(runner: Runner) -> Runner:
    """For runs on different data."""
    return lambda settings, folder: Outcome(runner(settings, folder).seconds, [])


def all_of_tpch(threads: int, scale: float) -> Runner:
    def run(settings: Settings, folder: Path) -> Outcome:
        settings = dataclasses.replace(settings, threads=threads, scale=scale)
        available = inputs.tables(settings, "tpch")
        queries = inputs.queries("tpch").values()
        outcomes = [on_firesteel(query, inputs.tables_in(query, available))(settings, folder) for query in queries]
        return Outcome(sum(one.seconds for one in outcomes), [row for one in outcomes for row in one.rows])

    return run


def in_files(settings: Settings, available: dict[str, Path], count: int) -> dict[str, Path]:
    """The tables, with `lineitem` cut into `count` files when that is first needed."""
    folder = settings.data / f"lineitem{settings.scale:g}-in-{count}"
    if not (folder / "_SUCCESS").exists():
        select = f"SELECT /*+ REPARTITION_BY_RANGE({count}, l_orderkey) */ * FROM lineitem"
        script = f"INSERT OVERWRITE DIRECTORY {spark_literal(folder)} USING parquet {select}"
        on_firesteel(script, available)(settings, settings.data)
    return {"orders": available["orders"], "lineitem": folder}


def size_written(write: Runner) -> Runner:
    def run(settings: Settings, folder: Path) -> Outcome:
        write(settings, folder)
        return Outcome(sum(path.stat().st_size for path in folder.glob("copy/*/*.parquet")) / 1e9, [])

    return run


def scaling(settings: Settings) -> list[Job]:
    available = inputs.tables(settings, "tpch")
    threads, scale = settings.threads, settings.scale
    copies = "".join(COPY.format(name) for name in available)

    def keyed(query: str, key: str) -> Runner:
        return unchecked(on_firesteel(KEYED.format(key) + query, inputs.tables_in(KEYED + query, available)))

    def over_files(count: int) -> Runner:
        return lambda _, folder: on_firesteel(OVER_FILES, in_files(settings, available, count))(settings, folder)

    return [
        Job("threads", all_of_tpch(threads, scale), all_of_tpch(1, scale), "1 thread"),
        Job("rows_x10", unchecked(all_of_tpch(threads, 10 * scale)), unchecked(all_of_tpch(threads, scale)), "x1"),
        *(Job(f"skewed_{name}", keyed(sql, "1"), keyed(sql, "l_orderkey"), "even") for name, sql in ON_A_KEY.items()),
        Job("10000_files", over_files(10_000), over_files(8), "8 files"),
        Job(
            "parquet_size",
            size_written(on_firesteel(copies, available)),
            size_written(on_peer("Spark", copies.replace("'copy/", "'${out}/copy/"), available)),
            "Spark",
            unit="MB",
        ),
    ]


def processor_seconds(script: str, settings: Settings, folder: Path, **variables: str) -> float:
    command = [str(settings.firesteel), "sql", "-S", "--master", f"local[{settings.threads}]", "-e", script]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip())
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def serial_parts(script: str, settings: Settings, folder: Path, **variables: str) -> tuple[float, Counter[str]]:
    """All the processor time of a process, and by name the microseconds in which only one thread could have worked."""
    log = folder / "work.log"
    log.touch()
    seconds = processor_seconds(script, settings, folder, FIRESTEEL_WORK_LOG=str(log), **variables)
    parts = Counter({"the driver": round(seconds * 1e6)})
    for line in log.read_text().splitlines():
        nanoseconds, width, name = line.split("\t")
        parts["the driver"] -= int(nanoseconds) // 1000
        parts[name] += int(nanoseconds) // 1000 if width == "1" else 0
        seconds -= int(nanoseconds) / 1e9 if name == "idle" else 0
    return seconds, parts


def locks_and_largest_parts(script: str, settings: Settings) -> str:
    """From a run of its own, since counting locks takes time."""
    counter = settings.firesteel.with_name("libbench_lock_counter.so")
    with tempfile.TemporaryDirectory(dir=settings.data) as folder:
        counts = Path(folder, "locks")
        _, parts = serial_parts(script, settings, Path(folder), LD_PRELOAD=str(counter), LOCK_COUNTS=str(counts))
        locks, busiest = counts.read_text().split()
    largest = ", ".join(f"{name} {microseconds / 1000:.0f}" for name, microseconds in parts.most_common(3))
    return f"{locks} locks, {busiest} of one mutex; {largest}"


def serial_job(name: str, script: str, settings: Settings) -> Job:
    """Our figure is the serial processor time, and the peer's is all of it, in the same run."""
    totals = []

    def serial_time(settings: Settings, folder: Path) -> Outcome:
        seconds, parts = serial_parts(script, settings, folder)
        totals.append(seconds)
        return Outcome(parts.total() / 1e6, [])

    note = locks_and_largest_parts(script, settings)
    return Job(name, serial_time, lambda *_: Outcome(totals[-1], []), "all of it", note=note)


def serial(settings: Settings) -> Iterator[Job]:
    available = inputs.tables(settings, "tpch")
    for name, query in inputs.queries("tpch").items():
        if settings.wants(name):
            yield serial_job(name, views_of(inputs.tables_in(query, available)) + query, settings)


def serial_x10(settings: Settings) -> Iterator[Job]:
    return serial(dataclasses.replace(settings, scale=10 * settings.scale))
