"""Operators on ten times more data than the memory budget, each beside itself with all the memory that it wants."""

import dataclasses
import subprocess
import sys
from pathlib import Path

from bench import inputs
from bench.job import Job, Outcome, Runner, Settings, spark_literal, views_of

ROWS_AT_SCALE_1 = 20_000_000
BUDGET = "256m"

# About 130 bytes a row. `k` has four rows for each value.
MAKE_ROWS = """INSERT OVERWRITE DIRECTORY {path} USING parquet
SELECT id, pmod(xxhash64(id), {rows} DIV 4) AS k, rpad(hex(xxhash64(id, 1)), 100, ' and so on') AS s
FROM range(0, {rows}, 1, 16)"""

SCRIPTS = {
    "join": "SELECT count(*), sum(hash(a.s, b.s)) FROM t a JOIN t b ON a.k = b.id",
    "aggregate": "SELECT count(*), sum(hash(s, n)) FROM (SELECT s, sum(k) n FROM t GROUP BY s)",
    "count_distinct": "SELECT count(DISTINCT s) FROM t",
    "collect_list": "SELECT sum(hash(k, l)) FROM (SELECT k, collect_list(s) l FROM t GROUP BY k)",
    "sort": "SELECT * FROM t ORDER BY s, id OFFSET {rows} - 3",
    "window": "SELECT sum(hash(s, n)) FROM (SELECT s, sum(id) OVER (PARTITION BY k ORDER BY id) n FROM t)",
    "one_window": "SELECT sum(hash(s, n)) FROM (SELECT s, sum(k) OVER (ORDER BY s, id) n FROM t)",
    "shuffle": "SELECT sum(hash(id, s)) FROM (SELECT /*+ REPARTITION(200, k) */ * FROM t)",
    "cache": "CACHE TABLE t; SELECT sum(hash(id, k, s)) FROM t",
    "partitioned_write": """CREATE TABLE w USING parquet PARTITIONED BY (p) AS SELECT *, k % 2000 AS p FROM t;
                            SELECT count(*), sum(id) FROM w""",
}

# A child inherits its parent's peak, so a small process stands between this one and the engine.
MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024)
sys.exit(status != 0)
"""


def measured(script: str, *flags: str) -> Runner:
    def run(settings: Settings, folder: Path) -> Outcome:
        command = [str(settings.firesteel), "sql", "-S", "--master", f"local[{settings.threads}]", *flags]
        command += ["--conf", "spark.local.dir=.", "-e", script]
        result = subprocess.run(
            [sys.executable, "-S", "-c", MEASURE, *command], cwd=folder, capture_output=True, text=True, check=False
        )
        if result.returncode != 0:
            raise RuntimeError(result.stderr.strip())
        *lines, usage = result.stdout.splitlines()
        seconds, peak = usage.split()
        return Outcome(float(seconds), [line.split("\t") for line in lines], int(peak))

    return run


def memory(settings: Settings) -> list[Job]:
    rows = int(ROWS_AT_SCALE_1 * settings.scale)
    folder = settings.data / f"wide{settings.scale:g}"
    if not folder.exists():
        measured(MAKE_ROWS.format(path=spark_literal(folder), rows=rows))(settings, settings.data)
    view = views_of({"t": folder})
    scripts = {name: view + script.format(rows=rows) for name, script in SCRIPTS.items()}
    return [
        Job(name, measured(script, "--driver-memory", BUDGET), measured(script), "in memory")
        for name, script in scripts.items()
    ]


def tpch_in_1g(settings: Settings) -> list[Job]:
    """TPC-H at ten times the scale. The budget leaves room for the rest of the process."""
    available = inputs.tables(dataclasses.replace(settings, scale=10 * settings.scale), "tpch")
    scripts = {name: views_of(inputs.tables_in(sql, available)) + sql for name, sql in inputs.queries("tpch").items()}
    return [
        Job(name, measured(script, "--driver-memory", "900m"), measured(script), "in memory")
        for name, script in scripts.items()
    ]
