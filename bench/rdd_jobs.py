"""Python RDD jobs beside warm Spark, and the C API's beside a plain loop or the same work in SQL."""

import subprocess
from pathlib import Path

from bench.job import Job, Outcome, Runner, Settings
from bench.pyspark_jobs import SCRIPTS, beside_spark, python_work

# Of library.c.
C_WORK = "collect", "stream", "map", "reduce_few", "reduce_many", "group", "join", "sort"

# Of jobs/python_work.py.
RDD_WORK = """
    rows_plain rows_typed rows_nested rows_collected rows_sorted to_frame collect_numbers sort_numbers sort_text
    join_numbers join_tuples cogroup group reduce distinct
"""


def in_c(program: str, *arguments: str) -> Runner:
    """The program times itself, from before it opens a session."""

    def run(settings: Settings, folder: Path) -> Outcome:
        command = [str(settings.firesteel.with_name(f"bench_{program}")), *arguments, str(settings.threads)]
        answer, seconds = subprocess.check_output(command, cwd=folder, text=True).splitlines()
        return Outcome(float(seconds), [[answer]])

    return run


def rdd_jobs(_settings: Settings) -> list[Job]:
    return [
        Job("pairs_in_c", in_c("pairs", "api"), in_c("pairs", "loop"), "C loop"),
        *(Job(f"{name}_in_c", in_c("library", name, "rdd"), in_c("library", name, "sql"), "SQL") for name in C_WORK),
        *(beside_spark(name, SCRIPTS / "rdds.py", name) for name in ("word_count", "pagerank", "similarity")),
        *python_work(RDD_WORK),
    ]
