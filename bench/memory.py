"""Operators on ten times more data than the memory budget, each beside itself with all the memory that it wants.

Each runs on 2 threads and on 64, and fails if the process grows to more than 1.25 times the budget.
"""

import dataclasses
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql.connect.session import SparkSession

from bench import inputs
from bench.job import Job, Outcome, Runner, Settings, spark_literal, views_of

ROWS_AT_SCALE_1 = 20_000_000
BUDGET = 256 << 20
MOST_RESIDENT = BUDGET * 5 // 4
THREADS = (2, 64)

# About 130 bytes a row. `k` has four rows for each value.
MAKE_ROWS = """INSERT OVERWRITE DIRECTORY {path} USING parquet
SELECT id, pmod(xxhash64(id), {rows} DIV 4) AS k, rpad(hex(xxhash64(id, 1)), 100, ' and so on') AS s
FROM range(0, {rows}, 1, 16)"""

# Half of the rows have the key 0.
SKEWED = "(SELECT id, IF(id % 2 = 0, 0, k) AS k, s FROM t)"
# The same bytes as `t`, in values of 100 KB; and in values of 10 MB.
WIDE = "(SELECT id, k, repeat(s, 1000) AS w FROM t WHERE id % 1000 = 0)"
HUGE = "(SELECT id, k, repeat(s, 100000) AS w FROM t WHERE id % 100000 = 0)"

SCRIPTS = {
    "join": "SELECT count(*), sum(hash(a.s, b.s)) FROM t a JOIN t b ON a.k = b.id",
    "aggregate": "SELECT count(*), sum(hash(s, n)) FROM (SELECT s, sum(k) n FROM t GROUP BY s)",
    "count_distinct": "SELECT count(DISTINCT s) FROM t",
    "collect_list": "SELECT sum(hash(k, l)) FROM (SELECT k, sort_array(collect_list(s)) l FROM t GROUP BY k)",
    "sort": "SELECT * FROM t ORDER BY s, id OFFSET {rows} - 3",
    "window": "SELECT sum(hash(s, n)) FROM (SELECT s, sum(id) OVER (PARTITION BY k ORDER BY id) n FROM t)",
    "one_window": "SELECT sum(hash(s, n)) FROM (SELECT s, sum(k) OVER (ORDER BY s, id) n FROM t)",
    "shuffle": "SELECT sum(hash(id, s)) FROM (SELECT /*+ REPARTITION(200, k) */ * FROM t)",
    "cache": "CACHE TABLE t; SELECT sum(hash(id, k, s)) FROM t",
    "partitioned_write": """CREATE TABLE w USING parquet PARTITIONED BY (p) AS SELECT *, k % 2000 AS p FROM t;
                            SELECT count(*), sum(id) FROM w""",
    "shuffle_2000": "SELECT sum(hash(id, s)) FROM (SELECT /*+ REPARTITION(2000, k) */ * FROM t)",
    "skewed_join": f"SELECT count(*), sum(hash(a.s, b.s)) FROM t a JOIN {SKEWED} b ON a.id = b.k",
    "skewed_full_join": f"SELECT count(*), sum(hash(a.s, b.s)) FROM {SKEWED} a FULL JOIN t b ON nullif(a.k, 0) = b.id",
    "skewed_exists": f"SELECT count(*) FROM t a WHERE EXISTS (SELECT 1 FROM {SKEWED} b WHERE b.k = a.id AND b.s > a.s)",
    "skewed_window": f"""SELECT sum(hash(s, n))
                         FROM (SELECT s, rank() OVER (PARTITION BY k ORDER BY s) n FROM {SKEWED})""",
    "union": "SELECT count(*) FROM (SELECT s FROM t UNION SELECT reverse(s) FROM t WHERE id % 2 = 0)",
    "intersect": "SELECT count(*) FROM (SELECT s FROM t INTERSECT SELECT s FROM t WHERE id % 3 > 0)",
    "except_all": "SELECT count(*) FROM (SELECT k, s FROM t EXCEPT ALL SELECT k, s FROM t WHERE id % 3 = 0)",
    "skewed_except_all": "SELECT count(*) FROM (SELECT id % 3 FROM t EXCEPT ALL SELECT k FROM t)",
    "median": "SELECT median(id), percentile(k, 0.9) FROM t",
    "grouped_median": "SELECT sum(m) FROM (SELECT median(id) m FROM t GROUP BY k)",
    "mode": "SELECT mode(s, true), mode(k, true) FROM t",
    "sketches": "SELECT sum(n) FROM (SELECT approx_count_distinct(s) n FROM t GROUP BY k)",
    "wide_sort": f"SELECT sum(hash(w, n)) FROM (SELECT w, row_number() OVER (ORDER BY k, id) n FROM {WIDE})",
    "wide_join": f"SELECT count(*), sum(hash(a.w, b.w)) FROM {WIDE} a JOIN {WIDE} b ON a.w = b.w",
    "wide_aggregate": f"SELECT sum(hash(w, m)) FROM (SELECT w, max(reverse(w)) m FROM {WIDE} GROUP BY w)",
    "wide_write": f"CREATE TABLE w USING parquet AS SELECT * FROM {WIDE}; SELECT sum(hash(id, w)) FROM w",
    "huge_shuffle": f"SELECT sum(hash(id, w)) FROM (SELECT /*+ REPARTITION(50, w) */ * FROM {HUGE})",
    "huge_distinct": f"SELECT count(DISTINCT w) FROM {HUGE}",
}

# These also run all at once, each in a session of one server.
TOGETHER = ["join", "aggregate", "count_distinct", "collect_list", "window", "shuffle", "union", "wide_sort"]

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


def in_sessions(view: str, queries: list[str], *flags: str) -> Runner:
    def answer(port: int, query: str) -> list[str]:
        session = SparkSession(f"sc://127.0.0.1:{port}")
        try:
            session.sql(view)
            return [str(value) for value in session.sql(query).collect()[0]]
        finally:
            session.client.close()

    def run(settings: Settings, folder: Path) -> Outcome:
        command = [str(settings.firesteel), "connect", "--port", "0", "--attached", *flags]
        command += ["--master", f"local[{settings.threads}]", "--conf", "spark.local.dir=."]
        with (
            subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server,
            ThreadPoolExecutor(len(queries)) as clients,
        ):
            assert server.stdout
            port = int(server.stdout.readline().rsplit(":", 1)[1])
            start = time.perf_counter()
            try:
                rows = list(clients.map(answer, [port] * len(queries), queries))
            except PySparkException as error:
                raise RuntimeError(str(error)) from error
            seconds = time.perf_counter() - start
            (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            return Outcome(seconds, rows, int(peak) * 1024)

    return run


def within_budget(runner: Runner, threads: int) -> Runner:
    def run(settings: Settings, folder: Path) -> Outcome:
        outcome = runner(dataclasses.replace(settings, threads=threads), folder)
        if outcome.peak_bytes > MOST_RESIDENT:
            raise RuntimeError(f"{outcome.peak_bytes >> 20} MiB were resident, of at most {MOST_RESIDENT >> 20}")
        return outcome

    return run


def remembered(runner: Runner) -> Runner:
    """Later runs give the first one's outcome."""
    outcomes: list[Outcome] = []

    def run(settings: Settings, folder: Path) -> Outcome:
        if not outcomes:
            outcomes.append(runner(settings, folder))
        return outcomes[0]

    return run


def memory(settings: Settings) -> list[Job]:
    rows = int(ROWS_AT_SCALE_1 * settings.scale)
    folder = settings.data / f"wide{settings.scale:g}"
    if not folder.exists():
        measured(MAKE_ROWS.format(path=spark_literal(folder), rows=rows))(settings, settings.data)
    view = views_of({"t": folder})
    runners = {name: partial(measured, view + script.format(rows=rows)) for name, script in SCRIPTS.items()}
    runners["sessions"] = partial(in_sessions, view, [SCRIPTS[name] for name in TOGETHER])
    limit = ("--driver-memory", f"{BUDGET >> 20}m")
    unlimited = {name: remembered(runner()) for name, runner in runners.items()}
    return [
        Job(f"{name}@{threads}", within_budget(runner(*limit), threads), unlimited[name], "in memory")
        for name, runner in runners.items()
        for threads in THREADS
    ]


def tpch_in_1g(settings: Settings) -> list[Job]:
    """TPC-H at ten times the scale. The budget leaves room for the rest of the process."""
    available = inputs.tables(dataclasses.replace(settings, scale=10 * settings.scale), "tpch")
    scripts = {name: views_of(inputs.tables_in(sql, available)) + sql for name, sql in inputs.queries("tpch").items()}
    return [
        Job(name, measured(script, "--driver-memory", "900m"), measured(script), "in memory")
        for name, script in scripts.items()
    ]
