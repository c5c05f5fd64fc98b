"""Times Firesteel beside a peer, and checks that the two give the same answers."""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import duckdb

from bench.answers import difference
from bench.incremental import run_incremental
from bench.job import Job, Outcome, Runner, Settings
from bench.peers import PEERS
from bench.scripts import rows_of, run_script, sql_command
from bench.suites import DEFAULT_SUITES, INCREMENTAL, SUITES

BUILD = Path(__file__).parent.parent / "build"


def run_once(runner: Runner, settings: Settings) -> Outcome:
    # Beside the data, because the system's temporary folder may be in memory, where a write costs less.
    with tempfile.TemporaryDirectory(dir=settings.data) as folder:
        return runner(settings, Path(folder))


def checked(job: Job, ours: Outcome, theirs: Outcome) -> float:
    if wrong := difference(ours.rows, theirs.rows, job.ordered):
        raise RuntimeError(f"the answers differ: {wrong}")
    return theirs.seconds


def measure(job: Job, settings: Settings, runs: int, others: list[str]) -> tuple[float, dict[str, float], int]:
    """Our median seconds, each peer's, and our peak memory. They take turns, so that a noisy moment hits all."""
    ours: list[Outcome] = []
    peers = {job.peer_name: job.peer} if job.peer else {}
    peers |= {name: job.others[name] for name in others if name in job.others}
    theirs: dict[str, list[float]] = {name: [] for name in peers}
    for _ in range(runs):
        ours.append(run_once(job.ours, settings))
        for name in list(theirs):
            try:
                theirs[name].append(checked(job, ours[-1], run_once(peers[name], settings)))
            except RuntimeError as error:
                if name == job.peer_name:
                    raise
                print(f"{job.name} is left out for {name}: {str(error)[:100]}", file=sys.stderr)
                del theirs[name]
    medians = {name: statistics.median(times) for name, times in theirs.items()}
    return statistics.median(one.seconds for one in ours), medians, max(one.peak_bytes for one in ours)


def beside(peer: str, ours: float, theirs: float, unit: str = "ms") -> str:
    return f"{peer:>12}{theirs * 1000:>8.0f} {unit}{ours / theirs:>7.3f}"


def print_totals(peer: str, pairs: list[tuple[float, float]]) -> None:
    ours, theirs = map(sum, zip(*pairs, strict=True))
    ratios = [our_time / their_time for our_time, their_time in pairs]
    spread = f"geometric mean {statistics.geometric_mean(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}"
    above = f"{sum(ratio > 1 for ratio in ratios)} above 1"
    print(f"{f'total of {len(pairs)}':<36}{ours * 1000:>8.0f} ms{beside(peer, ours, theirs)}   {spread}, {above}")


def run_suite(name: str, jobs: Iterable[Job], settings: Settings, runs: int, others: list[str]) -> int:
    """Prints a table, and returns how many jobs failed."""
    print(f"\n{name:<36}{'Firesteel':>11}   then each peer, with the ratio")
    times: dict[str, list[tuple[float, float]]] = {}
    failed = 0
    for job in jobs:
        try:
            ours, theirs, peak_bytes = measure(job, settings, runs, others)
        except (RuntimeError, duckdb.Error) as error:
            print(f"{job.name:<36}FAILED: {job.note} {str(error).splitlines()[0][:300]}", flush=True)
            failed += 1
            continue
        peers = "".join(beside(peer, ours, seconds, job.unit) for peer, seconds in theirs.items())
        peak = f"{peak_bytes / 1e6:>8.0f} MB at peak" if peak_bytes else ""
        print(f"{job.name:<36}{ours * 1000:>8.0f} {job.unit}{peers}{peak}   {job.note}".rstrip(), flush=True)
        for peer, seconds in theirs.items() if job.unit != "us" else ():
            times.setdefault(peer, []).append((ours, seconds))
    for peer, pairs in times.items():
        if len(pairs) > 1:
            print_totals(peer, pairs)
    return failed


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("suites", nargs="*", default=DEFAULT_SUITES, help=f"any of {INCREMENTAL}, {', '.join(SUITES)}")
    parser.add_argument("--only", nargs="+", metavar="JOB", help="run only these jobs, such as q1 or 'array_*'")
    parser.add_argument("--peers", nargs="*", default=["Sail", "Polars"], choices=PEERS, help="beside DuckDB")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--firesteel", type=Path, default=BUILD / "firesteel")
    parser.add_argument("--data", type=Path, default=BUILD / "data", help="where generated data is kept")
    arguments = parser.parse_args()
    for unknown in set(arguments.suites) - {INCREMENTAL, *SUITES}:
        parser.error(f"there is no suite {unknown}")
    return arguments


def turn_off_reuse(settings: Settings) -> None:
    """For every process that is started from here, whether by `sql`, `submit`, `connect` or the C library."""
    os.environ["SPARK_CONF_DIR"] = str(Path(__file__).resolve().with_name("conf"))
    result = run_script(sql_command(settings), settings.data, ["SET spark.firesteel.incremental"])
    if rows_of(result.stdout) != [["spark.firesteel.incremental", "false"]]:
        sys.exit(f"bench/conf was not read: {result.stdout.strip()}")


def main() -> int:
    arguments = parse_arguments()
    settings = Settings(
        arguments.firesteel.resolve(),
        arguments.data.resolve(),
        arguments.scale,
        arguments.threads,
        arguments.only or (),
    )
    settings.data.mkdir(parents=True, exist_ok=True)
    turn_off_reuse(settings)
    print(
        f"Scale {settings.scale:g}, {settings.threads} threads, median of {arguments.runs}, DuckDB {duckdb.__version__}"
    )
    failed = 0
    for name in arguments.suites:
        if name == INCREMENTAL:
            failed += run_incremental(settings, arguments.runs, arguments.only)
            continue
        jobs = (job for job in SUITES[name](settings) if settings.wants(job.name))
        failed += run_suite(name, jobs, settings, arguments.runs, arguments.peers)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
