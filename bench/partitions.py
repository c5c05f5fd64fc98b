"""Work that must stay small as a table grows: touching one of its partitions.

The times are those that the engine prints for its statements, so its start is left out.
"""

import re
from pathlib import Path

from bench.job import Job, Outcome, Runner, Settings
from bench.scripts import rows_of, run_script, sql_command, warehouse_folder


def one_day_among(count: int) -> Runner:
    rounds = 20
    create = f"CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT id AS v, int(id) AS day FROM range({count})"
    statements = [
        "SHOW PARTITIONS t PARTITION (day = 7)",
        "INSERT OVERWRITE t PARTITION (day = 7) SELECT sum(v) FROM t WHERE day BETWEEN 8 AND 9",
        "SELECT v FROM t WHERE day = 7",
    ]

    def run(settings: Settings, _: Path) -> Outcome:
        folder = warehouse_folder(settings, f"partitions{count}", create)
        result = run_script(sql_command(settings), folder, statements * rounds)
        times = re.findall(r"^Time taken: ([0-9.]+)", result.stderr, re.MULTILINE)
        return Outcome(sum(map(float, times)) / rounds, rows_of(result.stdout))

    return run


def partitions(_: Settings) -> list[Job]:
    return [Job("20,000 partitions", one_day_among(20_000), one_day_among(2_000), peer_name="2,000")]
