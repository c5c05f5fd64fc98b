"""Everyday work outside the TPC suites, over TPC-H's tables, beside DuckDB.

Each file here is a pack of scripts on one topic. A script is one line, under a line `-- name`. A line `-- duckdb`
starts DuckDB's spelling, where it differs.
"""

import re
from pathlib import Path

from bench import inputs
from bench.job import Job, Settings, on_duckdb, on_firesteel


def read_pack(path: Path) -> dict[str, list[str]]:
    """Our script, and then DuckDB's if it has its own, by name."""
    pack: dict[str, list[str]] = {}
    scripts: list[str] = []
    for line in path.read_text("utf-8").splitlines():
        if re.fullmatch(r"-- (?!duckdb$)\w+", line):
            scripts = pack.setdefault(f"{path.stem}.{line[3:]}", [])
        elif line and not line.startswith("--"):
            scripts.append(line)
    return pack


def wide(settings: Settings) -> list[Job]:
    available = inputs.tables(settings, "tpch")
    jobs = []
    for path in sorted(Path(__file__).parent.glob("*.sql")):
        for name, scripts in read_pack(path).items():
            tables = inputs.tables_in(scripts[0], available)
            jobs.append(Job(name, on_firesteel(scripts[0], tables), on_duckdb(scripts[-1], tables)))
    return jobs
