"""Queries over cached tables, beside DuckDB on tables in its own memory. Both stay up, and only the query is timed."""

from collections.abc import Iterator
from pathlib import Path

import duckdb

from bench import inputs
from bench.job import Job, Outcome, Runner, Settings, connect_duckdb, duckdb_literal, run_in_duckdb, views_of
from bench.peers import statements_of
from bench.scripts import LiveProcess, sql_command

EVERYDAY = {
    "count_by_mode": "SELECT l_shipmode, count(*), avg(l_quantity) FROM lineitem GROUP BY 1 ORDER BY 1",
    "one_order": "SELECT l_linenumber, l_comment FROM lineitem WHERE l_orderkey = 3000001 ORDER BY 1",
    "one_part": "SELECT count(*), max(l_comment) FROM lineitem WHERE l_partkey = 77777",
    "by_month": "SELECT year(o_orderdate), month(o_orderdate), sum(o_totalprice) FROM orders GROUP BY ALL ORDER BY ALL",
    "dearest": "SELECT * FROM orders ORDER BY o_totalprice DESC, o_orderkey LIMIT 10",
    "distinct_buyers": "SELECT o_orderpriority, count(DISTINCT o_custkey) FROM orders GROUP BY 1 ORDER BY 1",
    "search": "SELECT count(*) FROM lineitem WHERE l_comment LIKE '%final%deposits%'",
    "by_supplier": "SELECT max(s) FROM (SELECT sum(l_extendedprice) s FROM lineitem GROUP BY l_suppkey)",
    "totals": "SELECT sum(l_quantity), sum(l_extendedprice), max(l_shipdate) FROM lineitem WHERE l_tax > 0.02",
}


def in_process(process: LiveProcess, script: str) -> Runner:
    def run(_settings: Settings, _folder: Path) -> Outcome:
        outcomes = [process.run(statement) for statement in statements_of(script)]
        return Outcome(sum(one.seconds for one in outcomes), [row for one in outcomes for row in one.rows])

    return run


def cached(settings: Settings) -> Iterator[Job]:
    scripts = {name: script for name, script in (inputs.queries("tpch") | EVERYDAY).items() if settings.wants(name)}
    tables = inputs.tables_in(" ".join(scripts.values()), inputs.tables(settings, "tpch"))
    with LiveProcess(sql_command(settings), settings.data) as process, connect_duckdb(settings) as connection:
        for name, path in tables.items():
            process.run(views_of({name: path}).rstrip(";\n"))
            process.run(f"CACHE TABLE {name}")
            connection.execute(f"CREATE TABLE {name} AS FROM read_parquet({duckdb_literal(path)})")
        for name, script in scripts.items():
            yield Job(name, in_process(process, script), on_connection(connection, script))


def on_connection(connection: duckdb.DuckDBPyConnection, script: str) -> Runner:
    return lambda _settings, _folder: run_in_duckdb(connection, script)
