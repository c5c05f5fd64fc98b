"""Firesteel beside itself, with more threads, more rows, a skewed key or many files; and its files beside Spark's."""

import dataclasses
from pathlib import Path

from bench import inputs
from bench.job import Job, Outcome, Runner, Settings, on_firesteel, spark_literal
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
