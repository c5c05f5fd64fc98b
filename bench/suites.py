"""The suites. A new one is a function and a row in SUITES."""

import dataclasses
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from bench import inputs
from bench.cached import cached
from bench.cluster import cluster
from bench.functions import functions
from bench.job import Job, Settings, on_duckdb, on_firesteel
from bench.memory import memory, tpch_in_1g
from bench.orc_scan import orc_scan_job
from bench.partitions import partitions
from bench.peers import PEERS, on_peer
from bench.products import products
from bench.pyspark_jobs import pyspark_jobs
from bench.rdd_jobs import rdd_jobs
from bench.scaling import scaling, serial, serial_x10
from bench.text_loads import text_loads
from bench.wide import wide

SCRIPTS = Path(__file__).with_name("jobs")


def sql_job(name: str, ours: str, theirs: str, available: dict[str, Path], ordered: bool = True) -> Job:
    tables = inputs.tables_in(ours, available)
    others = {peer: on_peer(peer, ours, tables) for peer in PEERS}
    return Job(name, on_firesteel(ours, tables), on_duckdb(theirs, tables), ordered=ordered, others=others)


def script_job(name: str, available: dict[str, Path]) -> Job:
    """Runs jobs/NAME.sql, beside jobs/NAME.duckdb.sql where DuckDB needs other words."""
    ours = SCRIPTS / f"{name}.sql"
    theirs = SCRIPTS / f"{name}.duckdb.sql"
    return sql_job(name, ours.read_text(), (theirs if theirs.exists() else ours).read_text(), available)


def tpch(settings: Settings) -> list[Job]:
    available = inputs.tables(settings, "tpch")
    return [sql_job(name, query, query, available) for name, query in inputs.queries("tpch").items()]


def tpch_x10(settings: Settings) -> list[Job]:
    return tpch(dataclasses.replace(settings, scale=10 * settings.scale))


def in_duckdb_dialect(query: str) -> str:
    """DuckDB quotes names differently, and reserves AT."""
    return re.sub(r"\bat\b", '"at"', query.replace("`", '"'))


def tpcds(settings: Settings) -> list[Job]:
    available = inputs.tables(settings, "tpcds")
    return [
        sql_job(name, query, in_duckdb_dialect(query), available, ordered=False)
        for name, query in inputs.queries("tpcds").items()
    ]


def nightly(settings: Settings) -> list[Job]:
    return [script_job("nightly", inputs.tables(settings, "tpch"))]


def warehouse(settings: Settings) -> list[Job]:
    available = inputs.tables(settings, "tpch")
    scripts = ["windows", "cube", "top_per_group", "running_totals"]
    return [*(script_job(name, available) for name in scripts), orc_scan_job(available["lineitem"])]


def operators(settings: Settings) -> list[Job]:
    available = inputs.tables(settings, "tpch")
    scripts = ["group_integers", "group_strings", "count_distincts", "join_strings", "regular_expressions", "full_sort"]
    return [script_job(name, available) for name in scripts]


def pairs(_settings: Settings) -> list[Job]:
    return [script_job("pairs", {})]


SUITES: dict[str, Callable[[Settings], Iterable[Job]]] = {
    "functions": functions,
    "wide": wide,
    "cached": cached,
    "operators": operators,
    "pairs": pairs,
    "products": products,
    "memory": memory,
    "tpch_in_1g": tpch_in_1g,
    "warehouse": warehouse,
    "text": text_loads,
    "partitions": partitions,
    "pyspark": pyspark_jobs,
    "rdds": rdd_jobs,
    "tpch": tpch,
    "tpch_x10": tpch_x10,
    "scaling": scaling,
    "serial": serial,
    "serial_x10": serial_x10,
    "nightly": nightly,
    "tpcds": tpcds,
    "cluster": cluster,
}
# It has no peer to take turns with, and prints a table of its own.
INCREMENTAL = "incremental"
DEFAULT_SUITES = [
    "partitions",
    INCREMENTAL,
    "tpch",
    "tpch_x10",
    "scaling",
    "serial_x10",
    "nightly",
    "tpcds",
    "functions",
    "wide",
    "cached",
    "operators",
    "pairs",
    "products",
    "warehouse",
    "text",
    "pyspark",
    "rdds",
]
