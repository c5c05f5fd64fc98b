"""What a rerun, a refill and a refresh cost after one day of 365 has changed, and what a first run pays for that.

A round runs a shape for a first time, overwrites one day, and runs it again. Then it computes the shape afresh with
spark.firesteel.incremental=false, which gives both the time without bookkeeping and the rows to expect.
"""

import itertools
import time

import duckdb

from bench.answers import difference
from bench.incremental import data
from bench.incremental.runs import Times, command_with, on_duckdb, on_firesteel
from bench.incremental.shapes import SHAPES, Shape
from bench.job import Settings
from bench.scripts import run_script

HEADINGS = "First run", "Again", "Share", "Turned off", "Bookkeeping", "DuckDB"
# A short shape gets more rounds than were asked for, since a difference of a few percent is less than their spread.
LEAST_SECONDS_A_ROUND = 2
revisions = itertools.count(1)


def measure(shape: Shape, settings: Settings, runs: int) -> list[str]:
    """A figure for each of HEADINGS."""
    folder = data.year_of_sales(settings)

    def change() -> None:
        run_script(command_with(settings, is_incremental=False), folder, data.correction(settings, next(revisions)))

    on: list[Times] = []
    off: list[Times] = []
    end = time.monotonic() + runs * LEAST_SECONDS_A_ROUND
    while len(on) < runs or time.monotonic() < end:
        on.append(on_firesteel(settings, folder, shape, change))
        off.append(on_firesteel(settings, folder, shape, None))
        if on[-1].rows != off[-1].rows:
            raise RuntimeError("its rows differ from those of a full run")
        # A virtual machine can be slow to give memory to every other large process. This puts each kind in both places.
        if len(on) % 2:
            on_firesteel(settings, folder, shape, None)
    peer = on_duckdb(settings, folder, shape)
    if wrong := difference(on[-1].rows, peer.rows, ordered=True):
        raise RuntimeError(f"the answers differ: {wrong}")

    first = min(times.first for times in on)
    again = min(times.again for times in on)
    plain = min(times.first for times in off)
    return [
        f"{first * 1000:,.0f} ms",
        f"{again * 1000:,.1f} ms",
        f"{again / first:.1%}",
        f"{plain * 1000:,.0f} ms",
        f"{first / plain - 1:+.1%}",
        f"{peer.seconds * 1000:,.0f} ms",
    ]


def run_incremental(settings: Settings, runs: int, only: list[str] | None) -> int:
    """Prints a table, and returns how many shapes failed."""
    print(f"\n{'incremental':<20}" + "".join(f"{heading:>13}" for heading in HEADINGS))
    failed = 0
    for shape in SHAPES:
        if only and shape.name not in only:
            continue
        try:
            figures = "".join(f"{figure:>13}" for figure in measure(shape, settings, runs))
        except (RuntimeError, duckdb.Error) as error:
            figures = f"FAILED: {error}"
            failed += 1
        print(f"{shape.name:<20}{figures}", flush=True)
    return failed
