"""Each front end, and EXPLAIN, says what a statement reused."""

import logging
import os
import re
import subprocess
import sys

import pytest
from connect_client import server_process
from pyspark.sql import functions as F
from pyspark.sql.connect.session import SparkSession
from sql_script import FIRESTEEL, HARSH_SETTINGS

TABLES = [
    "CREATE TABLE sales USING parquet PARTITIONED BY (day) AS SELECT id AS n, id % 4 AS day FROM range(100)",
    "CREATE TABLE daily (n BIGINT, day BIGINT) USING parquet PARTITIONED BY (day)",
]
DAILY = "INSERT OVERWRITE daily PARTITION (day) SELECT sum(n), day FROM sales GROUP BY day"
CHANGE = "INSERT INTO sales PARTITION (day = 1) VALUES (5)"
RERUN = "Write to default.daily: reused 3 of 4 partitions, computed 1"


def script(*statements):
    return ";\n".join(statements)


def reuse_in(text):
    return [line for line in text.splitlines() if line.startswith(("Write to ", "Cache "))]


def logged(caplog):
    return [record.getMessage() for record in caplog.records if record.name == "firesteel.reuse"]


@pytest.fixture
def changed(firesteel):
    """One of the four days has changed since DAILY ran."""
    firesteel.sql(script(*TABLES, DAILY, CHANGE))
    return firesteel


def loudly(firesteel, *statements):
    """As the fixture runs them, but without -S."""
    settings = [word for setting in ["spark.sql.session.timeZone=UTC", *HARSH_SETTINGS] for word in ("--conf", setting)]
    return firesteel.run("sql", *settings, "-e", script(*statements))


def test_the_line_comes_before_the_time_of_its_own_statement(firesteel):
    result = loudly(firesteel, *TABLES, DAILY, CHANGE, DAILY, "SELECT 1")
    lines = [re.sub("Time taken.*", "time", line) for line in result.stderr.splitlines()]
    assert lines[-5:] == ["time", "time", RERUN, "time", "time"]
    assert result.stdout == "1\n"


def test_silent_leaves_it_out(changed):
    result = changed.attempt(DAILY)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_statement_that_fails_claims_nothing(changed):
    result = loudly(changed, DAILY.replace("sum(n)", "sum(n DIV (n - 5))"))
    assert "DIVIDE_BY_ZERO" in result.stderr and reuse_in(result.stderr) == []


def test_a_path_is_one_line_with_no_secret(firesteel):
    write = "INSERT OVERWRITE DIRECTORY 'hunter2hunter2/a\\nb\x1b[2J' USING parquet SELECT 1"
    result = loudly(firesteel, "SET my.password=hunter2hunter2", write, f"EXPLAIN {write}")
    (line,) = reuse_in(result.stderr)
    assert "/a b [2J: computed all rows" in line
    assert "hunter2" not in result.stderr + result.stdout


def test_explain_says_what_a_run_then_does(changed):
    result = loudly(changed, f"EXPLAIN {DAILY}")
    assert "\n== Reuse ==\nWrite to default.daily: would reuse 3 of 4 partitions, and compute 1\n" in result.stdout
    assert reuse_in(result.stderr) == []
    assert reuse_in(loudly(changed, f"EXPLAIN ANALYZE {DAILY}").stdout) == [RERUN]


def test_explain_names_what_forces_a_full_run(changed):
    (line,) = reuse_in("\n".join(changed.sql(f"EXPLAIN {DAILY.replace('sum(n)', 'sum(n) * rand()')}")))
    assert line.startswith("Write to default.daily: would compute all rows: ") and "rand" in line


def test_explain_has_no_section_where_nothing_could_be_reused(changed):
    assert "== Reuse ==" not in changed.sql(f"EXPLAIN {CHANGE}; EXPLAIN SELECT * FROM sales")


def test_explain_of_a_query_has_its_stale_cache(firesteel):
    cache = "CACHE TABLE kept AS SELECT n + 1 FROM sales"
    result = loudly(firesteel, *TABLES, cache, CHANGE, "EXPLAIN TABLE kept", "SELECT count(*) FROM kept")
    (planned,) = reuse_in(result.stdout)
    counts = re.fullmatch(r"Cache kept: would reuse ([1-9]\d* of \d+ \w+), and compute 1", planned)
    assert counts and reuse_in(result.stderr)[-1] == f"Cache kept: reused {counts[1]}, computed 1"


def test_explain_of_a_refresh_has_each_view_and_changes_none(firesteel):
    firesteel.sql(
        script(
            TABLES[0],
            "CREATE MATERIALIZED VIEW days PARTITIONED BY (day) AS SELECT sum(n) AS n, day FROM sales GROUP BY day",
            "CREATE MATERIALIZED VIEW total AS SELECT sum(n) AS n FROM days",
        )
    )
    note = "It also computes what the refresh of default.days changes."
    assert note not in firesteel.sql("EXPLAIN REFRESH MATERIALIZED VIEW total")
    lines = firesteel.sql(script(CHANGE, "EXPLAIN REFRESH MATERIALIZED VIEW total", "TABLE total"))
    first, second = reuse_in("\n".join(lines))
    assert first == "Write to default.days: would reuse 3 of 4 partitions, and compute 1"
    assert second.startswith("Write to default.total: would") and note in lines and lines[-1] == "4950"
    (full,) = reuse_in("\n".join(firesteel.sql("EXPLAIN REFRESH MATERIALIZED VIEW days FULL")))
    assert "would compute all rows" in full


def test_a_submitted_job_prints_its_first_lines_and_only_to_standard_error(firesteel):
    (firesteel.folder / "job.py").write_text(
        "import logging, sys\n"
        "from pyspark.sql import SparkSession\n"
        "logging.basicConfig(stream=sys.stdout, level=logging.INFO)\n"
        "spark = SparkSession.builder.getOrCreate()\n"
        "for size in range(45):\n"
        "    spark.sql(f'CACHE TABLE many{size} AS SELECT {size}')\n"
        "spark.sparkContext.setLogLevel('WARN')\n"
        "hidden = spark.range(50).cache()\n"
        "hidden.count()\n"
        "spark.sparkContext.setLogLevel('info')\n"
        "shown = spark.range(51).cache()\n"
        "print(shown.toPandas().attrs)\n"
        "spark.sparkContext.setLogLevel('ERROR')\n"
        "spark.sql('CREATE TABLE stock USING parquet AS SELECT 1 AS n')\n"
        "stale = spark.sql('SELECT n + 1 FROM stock').cache()\n"
        "stale.count(), spark.sql('INSERT INTO stock VALUES (2)'), stale.count()\n"
    )
    result = firesteel.run("submit", "job.py", env={**os.environ, "PYSPARK_PYTHON": sys.executable})
    assert result.stdout == "{}\n", result.stderr
    subjects = [line.partition(":")[0] for line in reuse_in(result.stderr)]
    assert subjects == [*(f"Cache many{size}" for size in range(40)), "Cache shown"]
    assert result.stderr.count("Further reuse is not shown") == 1
    assert "Warning: The cache of stale was computed again" in result.stderr


def test_the_log_level_of_a_submitted_job_can_be_a_setting(firesteel):
    (firesteel.folder / "job.py").write_text(
        "from pyspark.sql import SparkSession\nprint(SparkSession.builder.getOrCreate().range(3).cache().count())\n"
    )
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable}
    result = firesteel.run("submit", "--conf", "spark.log.level=warn", "job.py", env=environment)
    assert (result.stdout, reuse_in(result.stderr)) == ("3\n", [])


def test_a_write_that_is_retried_has_one_line(spark, tmp_path, caplog):
    spark.sql("CREATE TABLE counts USING parquet AS SELECT 1 AS n")
    warehouse = spark.conf.get("spark.sql.warehouse.dir")
    rival = [str(FIRESTEEL), "sql", "--conf", f"spark.sql.warehouse.dir={warehouse}", "-S"]
    mark = tmp_path / "written"

    def after_a_rival(value):
        if not mark.exists():
            mark.touch()
            subprocess.run([*rival, "-e", "INSERT INTO counts VALUES (10)"], check=True)
        return value

    spark.udf.register("after_a_rival", F.udf(after_a_rival, "int"))
    with caplog.at_level(logging.INFO, "firesteel.reuse"):
        spark.sql("INSERT OVERWRITE counts SELECT after_a_rival(n) + 1 FROM counts")
    assert sorted(row.n for row in spark.table("counts").collect()) == [2, 11]
    (line,) = logged(caplog)
    assert line.startswith("Write to default.counts: computed all rows")


def test_a_stock_client_gets_the_lines_of_its_commands(firesteel, caplog):
    with server_process(firesteel.folder) as (_, port), caplog.at_level(logging.INFO, "firesteel.reuse"):
        remote = SparkSession(f"sc://127.0.0.1:{port}")
        for statement in *TABLES, DAILY, CHANGE:
            remote.sql(statement)
        caplog.clear()
        observations = remote.sql(DAILY).executionInfo._observations
        assert remote.range(3).cache().toPandas().attrs == {}
        remote.stop()
    assert logged(caplog) == [RERUN]
    assert [list(found.pairs.values()) for found in observations if found.name == "firesteel.reuse"] == [[RERUN]]
