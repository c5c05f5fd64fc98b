"""`--atomic` on `sql` and `submit`."""

import os
import sys
import textwrap

import pytest

SETUP = "CREATE TABLE a USING parquet AS SELECT 1L AS id; CREATE TABLE b USING parquet AS SELECT 1L AS id"
LOOK = "SELECT sum(id) FROM a; SELECT sum(id) FROM b"
BOTH = "INSERT INTO a VALUES (2); INSERT OVERWRITE b SELECT sum(id) FROM a"
START = """
import atexit, os, sys, threading
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.master("local[2]").config("first.only", "1").getOrCreate()
spark.range(2, 3).write.insertInto("a")
"""


def submit(firesteel, code, *flags):
    firesteel.sql(SETUP)
    (firesteel.folder / "job.py").write_text(START + textwrap.dedent(code))
    return firesteel.run("submit", *flags, "job.py", env={**os.environ, "PYSPARK_PYTHON": sys.executable})


def test_a_script_commits_at_its_end(firesteel):
    firesteel.sql(SETUP)
    assert firesteel.sql(f"{BOTH}; BEGIN; INSERT INTO b VALUES (10); COMMIT; {LOOK}", "--atomic") == ["3", "13"]
    assert firesteel.sql(LOOK) == ["3", "13"]


@pytest.mark.parametrize(
    "rest, flags, message",
    [
        ("SELECT raise_error('no')", [], "left every table as it was"),
        ("SELECT raise_error('no'); SELECT 1", ["--conf", "hive.cli.errors.ignore=true"], "STATE.FAILED"),
        ("DROP DATABASE IF EXISTS x", [], "IN_TRANSACTION"),
        ("BEGIN; COMMIT; BEGIN", [], "NOT_ENDED"),
        ("BEGIN; ROLLBACK", [], "ran ROLLBACK"),
    ],
)
def test_a_script_that_fails_changes_nothing(firesteel, rest, flags, message):
    firesteel.sql(SETUP)
    assert message in firesteel.error(f"{BOTH}; {rest}", "--atomic", *flags)
    assert firesteel.sql(LOOK) == ["1", "1"]


def test_a_dry_run_finds_the_statements_that_cannot_take_part(firesteel):
    firesteel.sql(SETUP)
    assert "Statements that would fail: 0" in firesteel.sql(f"BEGIN; {BOTH}; COMMIT", "--dry-run")
    assert "IN_TRANSACTION" in firesteel.error(f"{BOTH}; DROP DATABASE IF EXISTS x", "--dry-run", "--atomic")
    assert firesteel.sql(LOOK) == ["1", "1"]


def test_a_nightly_job_commits_once_with_all_of_its_sessions(firesteel):
    job = """
        import subprocess
        rows = spark.table("a").withColumn("d", F.col("id") % 2).cache()
        for mode in "error", "ignore", "append", "overwrite", "append":
            rows.write.mode(mode).partitionBy("d").saveAsTable("c")
            rows.write.mode(mode).partitionBy("d").parquet("out")
        spark.range(1).createGlobalTempView("g")
        try:
            spark.sql("CREATE TABLE c (id INT) USING parquet")
        except Exception as error:
            print(error.getCondition())
        try:
            spark.range(1).select(F.raise_error("no").cast("long")).write.insertInto("b")
        except Exception:
            spark.newSession().sql("INSERT INTO b SELECT sum(id) FROM c")
        spark.sparkContext.parallelize(["x"], 1).saveAsTextFile("text")
        print(spark.sparkContext.textFile("text").collect())
        spark.stop()

        spark = SparkSession.builder.config("second.only", "2").getOrCreate()
        print(spark.conf.get("first.only", None), spark.conf.get("second.only"), end=" ")
        print(spark.catalog.tableExists("global_temp.g"))
        print(spark.read.parquet("out").count(), spark.table("c").count(), os.path.exists("out"), flush=True)
        subprocess.run([os.environ["FIRESTEEL"], "sql", "-S", "-e", "SELECT sum(id) FROM a; SHOW TABLES"])
        threading.Timer(0.1, lambda: spark.sql("INSERT INTO b VALUES (100)")).start()
        sys.exit(0)
    """
    result = submit(firesteel, job, "--atomic")
    assert result.returncode == 0, result.stderr
    assert result.stdout == "TABLE_OR_VIEW_ALREADY_EXISTS\n['x']\nNone 2 False\n4 4 False\n1\na\nb\n"
    look = f"{LOOK}; SELECT count(*) FROM c; SELECT count(*) FROM parquet.`out`; SELECT * FROM text.`text`"
    assert firesteel.sql(look) == ["3", "107", "4", "4", "x"]


FAILED_WRITE = """
try:
    spark.range(1).select(F.raise_error("no").cast("long")).write.insertInto("b")
except Exception:
    pass
"""


@pytest.mark.parametrize(
    "rest, status, message",
    [
        ("spark.stop(); raise ValueError('late')", 1, "left every table as it was"),
        (FAILED_WRITE, 1, "/b failed, and the job went on"),
        ("os.kill(os.getpid(), 9)", -9, "left every table as it was"),
    ],
    ids=["an exception", "a write that fails unheeded", "a kill"],
)
def test_a_job_that_fails_changes_nothing(firesteel, rest, status, message):
    result = submit(firesteel, rest, "--atomic")
    assert result.returncode == status and message in result.stderr, result.stderr
    assert firesteel.sql(LOOK) == ["1", "1"]


def test_any_job_fails_if_it_ends_inside_a_transaction(firesteel):
    job = """
        for session in spark.newSession(), spark:
            session.sql("BEGIN")
            session.sql("INSERT INTO b VALUES (2)")
            print(session.table("b").count())
            if session is not spark:
                session.close()
    """
    result = submit(firesteel, job)
    assert result.stdout == "2\n2\n"
    assert result.returncode == 1 and result.stderr.count("closed inside a transaction") == 2
    assert firesteel.sql(LOOK) == ["3", "1"]
