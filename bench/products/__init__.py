"""Joins without a plain equality: beside DuckDB, beside themselves on a tenth of the rows, and beside NumPy."""

import sys
from pathlib import Path

from bench import inputs
from bench.job import Job, Outcome, Runner, Settings, on_duckdb, on_firesteel
from bench.products import data, queries
from bench.pyspark_jobs import run_python, submitted
from bench.scaling import unchecked

SCRIPTS = Path(__file__).parent.with_name("jobs")
FEWER_ROWS = 200_000


def on_numpy(vectors: Path, precision: str) -> Runner:
    def run(settings: Settings, folder: Path) -> Outcome:
        script = SCRIPTS / "top_ten_numpy.py"
        outcome = run_python([sys.executable, str(script), str(vectors), precision, str(settings.threads)], folder)
        return Outcome(outcome.seconds, [[float(str(line))] for (line,) in outcome.rows])

    return run


def beside_duckdb(available: dict[str, Path]) -> list[Job]:
    jobs = []
    for name, query in queries.BESIDE_DUCKDB.items():
        tables = inputs.tables_in(query, available)
        theirs = on_duckdb(queries.IN_DUCKDB.get(name, query), tables)
        jobs.append(Job(name, on_firesteel(query, tables), theirs))
        if name in queries.AS_DATAFRAMES:
            ours = submitted(SCRIPTS / "product_frames.py", name, *map(str, tables.values()), on_spark=False)
            jobs.append(Job(f"{name}_df", in_columns(ours), theirs))
    return jobs


def in_columns(runner: Runner) -> Runner:
    """For a script that prints tabs between its values."""

    def run(settings: Settings, folder: Path) -> Outcome:
        outcome = runner(settings, folder)
        return Outcome(outcome.seconds, [str(line).split("\t") for (line,) in outcome.rows])

    return run


def growth(settings: Settings) -> list[Job]:
    more, fewer = data.growing_tables(settings, 10 * FEWER_ROWS), data.growing_tables(settings, FEWER_ROWS)
    return [
        Job(f"{name}_x10", unchecked(on_firesteel(query, more)), unchecked(on_firesteel(query, fewer)), "x1")
        for name, query in queries.GROWING.items()
    ]


def beside_numpy(vectors: Path) -> list[Job]:
    return [
        Job(f"top_ten_{precision}", on_firesteel(query, {"vectors": vectors}), on_numpy(vectors, precision), "NumPy")
        for precision, query in queries.TOP_TEN.items()
    ]


def products(settings: Settings) -> list[Job]:
    available = data.tables(settings)
    return [*beside_duckdb(available), *growth(settings), *beside_numpy(available["vectors"])]
