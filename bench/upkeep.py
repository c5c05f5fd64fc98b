"""Work that must stay small as a table grows: touching one of its partitions, and refilling its cache after that.

Each job stands beside a larger or a smaller run of the same engine. The times are those that the engine prints for its
statements, so its start is left out.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from bench.job import Job, Outcome, Runner, Settings, environment

SPARK = Path(sys.executable).with_name("spark-sql")
DAYS = 365
ROWS_A_DAY = 100_000
COLUMNS = "id, id % 1000 AS store, CAST(id % 9973 / 100 AS DECIMAL(9, 2)) AS price, concat('sku-', id % 5003) AS sku"
TRANSFORMATION = "SELECT day, store, price * 1.2 AS gross, upper(sku) AS sku FROM t WHERE store > 0"


def firesteel(settings: Settings) -> list[str]:
    return [str(settings.firesteel), "sql", "--master", f"local[{settings.threads}]"]


def spark(settings: Settings) -> list[str]:
    return [str(SPARK), "--master", f"local[{settings.threads}]", "--driver-memory", "4g"]


def run_timed(command: list[str], folder: Path, statements: Sequence[str]) -> tuple[list[float], list[list[str]]]:
    """The seconds of each statement, and all of their rows."""
    script = ";\n".join(statements)
    result = subprocess.run(
        [*command, "-e", script], cwd=folder, env=environment(), capture_output=True, encoding="utf-8", check=False
    )
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip())
    times = [float(seconds) for seconds in re.findall(r"^Time taken: ([0-9.]+)", result.stderr, re.MULTILINE)]
    return times, [line.split("\t") for line in result.stdout.splitlines()]


def table_folder(settings: Settings, name: str, query: str) -> Path:
    """A folder whose warehouse holds the table t, made when first needed."""
    folder = settings.data / name
    if not (folder / "done").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        run_timed(firesteel(settings), folder, [f"CREATE TABLE t USING parquet PARTITIONED BY (day) AS {query}"])
        (folder / "done").touch()
    return folder


def one_day_among(count: int) -> Runner:
    rounds = 20
    statements = [
        "SHOW PARTITIONS t PARTITION (day = 7)",
        "INSERT OVERWRITE t PARTITION (day = 7) SELECT sum(v) FROM t WHERE day BETWEEN 8 AND 9",
        "SELECT v FROM t WHERE day = 7",
    ]

    def run(settings: Settings, _: Path) -> Outcome:
        folder = table_folder(settings, f"partitions{count}", f"SELECT id AS v, int(id) AS day FROM range({count})")
        times, rows = run_timed(firesteel(settings), folder, statements * rounds)
        return Outcome(sum(times) / rounds, rows)

    return run


def partitions(_: Settings) -> list[Job]:
    return [Job("20,000 partitions", one_day_among(20_000), one_day_among(2_000), peer_name="2,000")]


def cached_year(name: str, on_spark: bool) -> Job:
    """Caches a year, overwrites one day with the rows that it had, and fills the cache again. One run times both."""
    first_fills: list[Outcome] = []

    def run(settings: Settings, folder: Path) -> Outcome:
        rows_a_day = int(ROWS_A_DAY * settings.scale)
        year = f"SELECT {COLUMNS}, int(id DIV {rows_a_day}) AS day FROM range(0, {DAYS * rows_a_day}, 1, {DAYS})"
        location = table_folder(settings, f"year{settings.scale:g}", year) / "spark-warehouse" / "t"
        shutil.copytree(location, folder / "t")
        statements = {
            "create": f"CREATE TABLE t USING parquet LOCATION '{folder / 't'}'",
            "repair": "MSCK REPAIR TABLE t",
            "fill": f"CACHE TABLE b AS {TRANSFORMATION}",
            "write": f"INSERT OVERWRITE t PARTITION (day = 0) SELECT {COLUMNS} FROM range(0, {rows_a_day}, 1, 1)",
            "refill": "CACHE TABLE b",
            "check": "SELECT count(*), sum(gross), max(sku) FROM b",
        }
        times, rows = run_timed((spark if on_spark else firesteel)(settings), folder, list(statements.values()))
        seconds = dict(zip(statements, times, strict=True))
        first_fills.append(Outcome(seconds["fill"], rows))
        return Outcome(seconds["refill"], rows)

    return Job(name, run, lambda _settings, _folder: first_fills.pop(), peer_name="1st fill")


def refill(_: Settings) -> list[Job]:
    return [cached_year("refill", on_spark=False), cached_year("refill_on_spark", on_spark=True)]
