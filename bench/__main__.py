"""Times Firesteel beside a peer, and checks that the two give the same answers."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import duckdb

from bench.answers import difference
from bench.job import Job, Outcome, Runner, Settings
from bench.suites import DEFAULT_SUITES, SUITES

BUILD = Path(__file__).parent.parent / "build"


def run_once(runner: Runner, settings: Settings) -> Outcome:
    # Beside the data, because the system's temporary folder may be in memory, where a write costs less.
    with tempfile.TemporaryDirectory(dir=settings.data) as folder:
        return runner(settings, Path(folder))


def measure(job: Job, settings: Settings, runs: int) -> tuple[float, float, int]:
    """The median seconds of each engine, and our peak memory. They take turns, so that a noisy moment hits both."""
    pairs = []
    for _ in range(runs):
        ours, theirs = run_once(job.ours, settings), run_once(job.peer, settings)
        wrong = difference(ours.rows, theirs.rows, job.ordered)
        if wrong:
            raise RuntimeError(f"wrong answer: {wrong}")
        pairs.append((ours, theirs))
    return (
        statistics.median(ours.seconds for ours, _ in pairs),
        statistics.median(theirs.seconds for _, theirs in pairs),
        max(ours.peak_bytes for ours, _ in pairs),
    )


def print_row(name: str, ours: float, theirs: float, peer: str, peak_bytes: int = 0) -> None:
    peak = f"{peak_bytes / 1e6:>8.0f} MB at peak" if peak_bytes else ""
    print(
        f"{name:<24}{ours * 1000:>10.0f} ms{theirs * 1000:>10.0f} ms  {peer:<10}{ours / theirs:>6.2f}{peak}", flush=True
    )


def run_suite(name: str, jobs: list[Job], settings: Settings, runs: int) -> int:
    """Prints a table, and returns how many jobs failed."""
    print(f"\n{name:<24}{'Firesteel':>13}{'peer':>13}{'ratio':>16}")
    times = []
    for job in jobs:
        try:
            ours, theirs, peak_bytes = measure(job, settings, runs)
            times.append((ours, theirs))
            print_row(job.name, ours, theirs, job.peer_name, peak_bytes)
        except (RuntimeError, duckdb.Error) as error:
            print(f"{job.name:<24}FAILED: {error}", flush=True)
    if len(times) == len(jobs) > 1:
        print_row("total", sum(ours for ours, _ in times), sum(theirs for _, theirs in times), "")
    return len(jobs) - len(times)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("suites", nargs="*", default=DEFAULT_SUITES, help=f"any of {', '.join(SUITES)}")
    parser.add_argument("--only", nargs="+", metavar="JOB", help="run only these jobs, such as q1")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--firesteel", type=Path, default=BUILD / "firesteel")
    parser.add_argument("--data", type=Path, default=BUILD / "data", help="where generated data is kept")
    arguments = parser.parse_args()
    for unknown in set(arguments.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    settings = Settings(arguments.firesteel.resolve(), arguments.data.resolve(), arguments.scale, arguments.threads)
    settings.data.mkdir(parents=True, exist_ok=True)
    print(
        f"Scale {settings.scale:g}, {settings.threads} threads, median of {arguments.runs}, DuckDB {duckdb.__version__}"
    )
    failed = 0
    for name in arguments.suites:
        jobs = [job for job in SUITES[name](settings) if not arguments.only or job.name in arguments.only]
        failed += run_suite(name, jobs, settings, arguments.runs)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
