"""Every function of the registry, beside DuckDB wherever it has the function.

A job computes one call for each row of a table, and reduces the results to a few values that the engines must share.
"""

import dataclasses
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb

from bench.functions import data, registry
from bench.functions.calls import SPECIAL_CALLS
from bench.functions.calls.call import Call
from bench.job import Job, Outcome, Runner, Settings, on_duckdb, on_firesteel, views_of
from bench.scaling import unchecked
from bench.scripts import LiveProcess, sql_command

MANY_ROWS = 2_000_000
FEW_ROWS = 250_000

# DuckDB computes with time zones in ICU, which is much slower than its own timestamps.
DUCKDB_TABLE = "(SELECT * REPLACE (ntz AS ts, ntz2 AS ts2) FROM t)"

SCALAR = "SELECT {call} FROM {table}"
# The shape of the query that a call needs, by the error that it raises beside a column.
SHAPES = {
    "MISSING_GROUP_BY": "SELECT {call} FROM {table} GROUP BY team",
    "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE": "SELECT {call} OVER (PARTITION BY team ORDER BY id) FROM {table}",
}
# What is kept of the results, by a pattern of their type: in our words, and in DuckDB's. Numbers are summed, since the
# largest could be derived from the file's statistics.
REDUCTIONS = {
    "array.*": ("sum(size(x))", "sum(len(x))"),
    "map.*": ("sum(size(x))", "sum(cardinality(x))"),
    "void|interval": ("count(x)", "count(x)"),
    "struct.*|interval .*": ("max(x) IS NULL", "max(x) IS NULL"),
    "string": ("max(x)", "max(x)"),
    "binary": ("hex(max(x))", "hex(max(x))"),
    "timestamp.*": ("sum(double(unix_micros(timestamp(x))))", "sum(epoch_us(x)::DOUBLE)"),
    "date": ("sum(unix_date(x))", "sum(x::DATE - DATE '1970-01-01')"),
    "boolean": ("count_if(x)", "count_if(x)"),
    ".*": ("sum(double(x))", "sum(x::DOUBLE)"),
}


def run_alone(script: str, table: Path, settings: Settings) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        return on_firesteel(script, {"t": table})(settings, Path(folder))


def shape_of(call: Call, table: Path, settings: Settings) -> str:
    try:
        run_alone(f"DESCRIBE QUERY SELECT id, {call.ours} FROM t", table, settings)
    except RuntimeError as error:
        return next((shape for condition, shape in SHAPES.items() if condition in str(error)), SCALAR)
    return SCALAR


def queries_of(call: Call, table: Path, settings: Settings) -> tuple[str, str]:
    """Ours and DuckDB's. Of a generator's columns, the last is kept."""
    shape = shape_of(call, table, settings)
    ours = shape.format(call=call.ours, table="t")
    theirs = shape.format(call=call.duckdb or call.ours, table=DUCKDB_TABLE)
    columns = run_alone(f"DESCRIBE QUERY {ours}", table, settings).rows
    names = ", ".join([*(f"c{at}" for at in range(len(columns) - 1)), "x"])
    our_reduction, their_reduction = next(
        pair for pattern, pair in REDUCTIONS.items() if re.fullmatch(pattern, str(columns[-1][1]).strip())
    )
    return f"SELECT {our_reduction} FROM ({ours}) q({names})", f"SELECT {their_reduction} FROM ({theirs}) q({names})"


def is_known_to_duckdb(name: str) -> bool:
    return not name[0].isalpha() or bool(
        duckdb.execute("FROM duckdb_functions() WHERE function_name = ?", [name]).fetchall()
    )


def on_started_firesteel(query: str, table: Path) -> Runner:
    """Times the query alone, as DuckDB's is timed: starting a process would take as long as the quicker functions."""

    def run(settings: Settings, folder: Path) -> Outcome:
        with LiveProcess(sql_command(settings), folder) as process:
            process.run(views_of({"t": table}).rstrip(";\n"))
            return process.run(query)

    return run


def failing(error: RuntimeError) -> Runner:
    def run(_settings: Settings, _folder: Path) -> Outcome:
        raise error

    return run


def job_of(name: str, call: Call, has_peer: bool, settings: Settings) -> Job:
    few = data.table(settings, FEW_ROWS)
    try:
        our_query, their_query = queries_of(call, few, settings)
    except RuntimeError as error:
        return Job(name, failing(RuntimeError(f"{call.ours}: {error}".partition("\n")[0])), None)
    tables = {"t": few if call.is_slow else data.table(settings, int(MANY_ROWS * settings.scale))}
    job = Job(name, on_started_firesteel(our_query, tables["t"]), on_duckdb(their_query, tables) if has_peer else None)
    if job.peer and not call.is_compared:
        job = dataclasses.replace(job, ours=unchecked(job.ours), peer=unchecked(job.peer))
    return dataclasses.replace(job, note=f"{call.ours}{', few rows' if call.is_slow else ''}")


def functions(settings: Settings) -> Iterator[Job]:
    for name, parameter_lists in registry.signatures(settings).items():
        if not settings.wants(name):
            continue
        for call in registry.calls_of(name, parameter_lists):
            is_special = name in SPECIAL_CALLS
            has_peer = call.has_peer and (is_special or is_known_to_duckdb(name))
            yield job_of(name, call, has_peer, settings)
