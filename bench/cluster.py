"""Ray beside as many threads: TPC-H, and what a task, a shuffle object and a shuffled byte cost."""

import os
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import inputs
from bench.job import Job, Outcome, Rows, Runner, Settings, environment, views_of
from bench.ray_nodes import ray_environment

SHUFFLED_ROWS = 40_000_000


@dataclass(frozen=True)
class Times:
    statements: float  # as the command reports them, so with no time for connecting
    process: float
    driver_cpu: float  # of the command and Ray's driver
    rows: Rows


def run_script(settings: Settings, folder: Path, on_ray: bool, script: str, cores: int) -> Times:
    (folder / "job.sql").write_text(script, encoding="utf-8")
    command = [str(settings.firesteel), "sql", "--master", "ray" if on_ray else f"local[{settings.threads}]"]
    command += ["--conf", f"spark.firesteel.ray.cores={cores or settings.threads}", "-f", "job.sql"]
    variables = environment() | (ray_environment(settings.threads) if on_ray else {})
    before, start = os.times(), time.perf_counter()
    result = subprocess.run(command, cwd=folder, env=variables, capture_output=True, encoding="utf-8", check=False)
    seconds, after = time.perf_counter() - start, os.times()
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip())
    return Times(
        sum(map(float, re.findall(r"^Time taken: ([\d.]+) seconds", result.stderr, re.MULTILINE))),
        seconds,
        after.children_user + after.children_system - before.children_user - before.children_system,
        [line.split("\t") for line in result.stdout.splitlines()],
    )


def runner(on_ray: bool, script: str, figure: Callable[[Times, Times], float], cores: int, needs_idle: bool) -> Runner:
    """`figure` also gets the times of a script that runs no task."""

    def run(settings: Settings, folder: Path) -> Outcome:
        times = run_script(settings, folder, on_ray, script, cores)
        idle = run_script(settings, folder, on_ray, "", cores) if needs_idle else times
        return Outcome(max(figure(times, idle), 1e-6), times.rows)

    return run


def timed(name: str, script: str, peer: str, figure: Callable[[Times, Times], float]) -> Job:
    return Job(name, runner(True, script, figure, 0, False), runner(False, script, figure, 0, False), peer)


def costs(name: str, script: str, count: float, cores: int = 0) -> list[Job]:
    """The script's time and the driver's share of its work, in microseconds for each of `count` things."""

    def job(label: str, figure: Callable[[Times, Times], float], needs_idle: bool) -> Job:
        ours, theirs = (runner(on_ray, script, figure, cores, needs_idle) for on_ray in (True, False))
        return Job(label, ours, theirs, "threads", unit="us")

    return [
        job(name, lambda times, _: times.statements * 1000 / count, False),
        job(f"{name}_driver_cpu", lambda times, idle: (times.driver_cpu - idle.driver_cpu) * 1000 / count, True),
    ]


def cluster(settings: Settings) -> list[Job]:
    available = inputs.tables(settings, "tpch")
    queries = {
        name: query.replace("create view", "create temporary view").strip().removesuffix(";") + ";\n"
        for name, query in inputs.queries("tpch").items()
    }
    local = f"local[{settings.threads}]"
    jobs = [
        timed(name, views_of(inputs.tables_in(query, available)) + query, local, lambda times, _: times.statements)
        for name, query in queries.items()
    ]
    whole = views_of(available) + "".join(queries.values())
    few = "SELECT * FROM range(0, 2, 1, 2) WHERE id < 0;\n"
    many = "SELECT * FROM range(0, 200, 1, 200) WHERE id < 0;\n"
    exchanged = "SELECT sum(id) FROM (SELECT /*+ REPARTITION(60, id) */ id FROM range(0, 60000, 1, 60));\n"
    shuffled = (
        f"SELECT sum(a), sum(b) FROM (SELECT /*+ REPARTITION(8, a) */ id a, -id b FROM range({SHUFFLED_ROWS}));\n"
    )
    return [
        *jobs,
        timed("all_with_connecting", whole, "one script", lambda times, _: times.process),
        *costs("stage", few * 200, 200),
        *costs("task", many * 5, 5 * 200, cores=200),
        *costs("shuffle_object", exchanged * 3, 3 * 60 * 60, cores=60),
        *costs("shuffled_mb", shuffled * 3, 3 * SHUFFLED_ROWS * 16 / 1e6),
    ]
