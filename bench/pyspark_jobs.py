"""PySpark jobs beside Apache Spark, which needs Java, and a query's round trip beside Sail."""

import atexit
import functools
import json
import subprocess
import sys
import time
from pathlib import Path

from bench.job import Job, Outcome, Runner, Settings, environment

SCRIPTS = Path(__file__).with_name("jobs")
EXAMPLE = Path(__file__).parent.parent / "examples/pyspark/rides.py"
LARGE_ROWS, SMALL_ROWS = 500_000, 2_000

# Of jobs/python_work.py.
FRAME_WORK = """
    collect_plain collect_typed collect_nested local_iterator to_pandas from_rows from_rows_inferred row_udf_typed
    row_udf_nested arrow_udf pandas_text apply_in_pandas map_in_pandas table_function
"""


def run_python(command: list[str], folder: Path) -> Outcome:
    """A script that times itself says so in its last line. Otherwise the whole process is timed."""
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, env=environment(), capture_output=True, encoding="utf-8", check=False)
    seconds = time.perf_counter() - start
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip()[-500:])
    lines = result.stdout.splitlines()
    if lines[-1].startswith("seconds "):
        seconds = float(lines.pop().split()[1])
    return Outcome(seconds, [[line] for line in lines])


def submitted(script: Path, *arguments: str, on_spark: bool) -> Runner:
    def run(settings: Settings, folder: Path) -> Outcome:
        spark = [str(Path(sys.executable).with_name("spark-submit")), "--conf", "spark.ui.enabled=false"]
        launcher = spark if on_spark else [str(settings.firesteel), "submit"]
        options = [
            "--master",
            f"local[{settings.threads}]",
            "--conf",
            f"spark.sql.shuffle.partitions={settings.threads}",
        ]
        return run_python([*launcher, *options, str(script), *arguments], folder)

    return run


def beside_spark(name: str, script: Path, *arguments: str) -> Job:
    return Job(
        name, submitted(script, *arguments, on_spark=False), submitted(script, *arguments, on_spark=True), "Spark"
    )


@functools.cache
def warm_session(launcher: tuple[str, ...], threads: int, folder: Path) -> "subprocess.Popen[str]":
    session = subprocess.Popen(
        [*launcher, str(SCRIPTS / "python_work.py"), str(threads)],
        cwd=folder,
        env=environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    atexit.register(session.communicate)
    return session


def in_warm_session(name: str, rows: int, on_spark: bool) -> Runner:
    """A job's first run in its session only warms it."""

    def time_job(settings: Settings) -> Outcome:
        launcher = (sys.executable,) if on_spark else (str(settings.firesteel), "submit")
        session = warm_session(launcher, settings.threads, settings.data)
        assert session.stdin and session.stdout
        print(name, rows, file=session.stdin, flush=True)
        if not (reply := session.stdout.readline()):
            warm_session.cache_clear()
            raise RuntimeError("the session ended: see standard error")
        answer, seconds = json.loads(reply)
        return Outcome(seconds, [[answer]])

    is_warm = False

    def run(settings: Settings, _folder: Path) -> Outcome:
        nonlocal is_warm
        if not is_warm:
            time_job(settings)
            is_warm = True
        return time_job(settings)

    return run


def python_work(names: str) -> list[Job]:
    """Each on a large input, and on a small one."""
    return [
        Job(name + suffix, in_warm_session(name, rows, False), in_warm_session(name, rows, True), "Spark")
        for suffix, rows in (("", LARGE_ROWS), ("_small", SMALL_ROWS))
        for name in names.split()
    ]


def round_trips(on_sail: bool) -> Runner:
    def run(settings: Settings, folder: Path) -> Outcome:
        server = "sail" if on_sail else str(settings.firesteel)
        return run_python([sys.executable, str(SCRIPTS / "round_trips.py"), server], folder)

    return run


def pyspark_jobs(_settings: Settings) -> list[Job]:
    return [
        beside_spark("small_job", EXAMPLE),
        beside_spark("row_udf", SCRIPTS / "udf.py", "row"),
        beside_spark("pandas_udf", SCRIPTS / "udf.py", "pandas"),
        Job("200_round_trips", round_trips(on_sail=False), round_trips(on_sail=True), "Sail"),
        *python_work(FRAME_WORK),
    ]
