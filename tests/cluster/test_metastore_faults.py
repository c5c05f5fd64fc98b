"""A metastore that fails at each call of a statement in turn leaves the table with its old rows or its new ones."""

import itertools
import os
import signal
import socket
import subprocess
import threading
from dataclasses import dataclass

import pytest
from metastore_proxy import CUT_ANSWER, HOLD_CALL, LOSE_ANSWER, LOSE_CALL, PASS, Proxy
from service import Service

OLD = ["1\t1", "2\t2"]
PARTITIONED = "CREATE TABLE t PARTITIONED BY (p) AS SELECT id a, id p FROM range(1, 3)"
ONE_AT_A_TIME = ("--conf", "hive.metastore.batch.retrieve.max=1")
IMPATIENT = ("--conf", "hive.metastore.client.socket.timeout=2s")


@dataclass
class Case:
    statement: str
    new: list | None  # None is no table
    old: list | None
    # A write that fails has changed no row. What else fails may have been done.
    fails_cleanly: bool = False


CASES = {
    "append": Case("INSERT INTO t VALUES (3, 2), (4, 3), (5, 4)", [*OLD, "3\t2", "4\t3", "5\t4"], OLD, True),
    "overwrite": Case("INSERT OVERWRITE t VALUES (3, 2), (4, 3)", ["3\t2", "4\t3"], OLD, True),
    "create": Case(PARTITIONED, OLD, None),
    "drop": Case("DROP TABLE t", None, OLD),
    "drop partitions": Case("ALTER TABLE t DROP PARTITION (p = 1), PARTITION (p = 2)", [], OLD),
    "rename": Case("ALTER TABLE t RENAME TO u", None, OLD),
    "rename partition": Case("ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 9)", ["1\t9", "2\t2"], OLD),
}


def rows_of(ours, table):
    result = ours.attempt(f"SELECT * FROM {table}")
    assert result.returncode == 0 or "TABLE_OR_VIEW_NOT_FOUND" in result.stderr, result.stderr
    return None if result.returncode else sorted(result.stdout.splitlines())


def start_over(ours, case):
    """Only a folder that a drop has left may need removing by hand."""
    ours.sql("DROP TABLE IF EXISTS t; DROP TABLE IF EXISTS u")
    if case.statement.startswith("DROP"):
        subprocess.run(["rm", "-rf", ours.folder / "t"], check=True)
    ours.sql(PARTITIONED if case.old else f"{PARTITIONED}; DROP TABLE t")


def changing_calls(ours, case):
    """The numbers of the calls that change something, and of those that follow them."""
    start_over(ours, case)
    with Proxy(ours.metastore) as proxy:
        ours.sql(case.statement, *proxy.arguments, *ONE_AT_A_TIME)
    numbers = [number for number, method in enumerate(proxy.methods(), 1) if not method.startswith(("get_", "set_"))]
    assert numbers and rows_of(ours, "t") == case.new
    return sorted({*numbers, *(number + 1 for number in numbers if number < len(proxy.calls))})


def check_whole(ours, case, result, proxy):
    rows = rows_of(ours, "t")
    if result.returncode == 0:
        assert rows == case.new
    else:
        assert result.returncode == 1 and f"Hive Metastore at {proxy.uri}" in result.stderr, result.stderr
        assert rows == case.old or (rows == case.new and not case.fails_cleanly)
    if "RENAME TO u" in case.statement and rows is None:
        assert rows_of(ours, "u") == OLD


@pytest.mark.parametrize("fate", [LOSE_CALL, LOSE_ANSWER])
@pytest.mark.parametrize("name", CASES)
def test_a_table_stays_whole_if_the_metastore_goes_down_at_any_call(ours, name, fate):
    case = CASES[name]
    for failing in changing_calls(ours, case):
        start_over(ours, case)
        with Proxy(ours.metastore) as proxy:
            proxy.decide = lambda number, _, at=failing: PASS if number < at else fate if number == at else LOSE_CALL
            result = ours.attempt(case.statement, *proxy.arguments, *ONE_AT_A_TIME)
            proxy.decide = lambda *_: PASS
            check_whole(ours, case, result, proxy)
            start_over(ours, case)


@pytest.mark.parametrize("name", CASES)
def test_it_drops_one_connection(ours, name):
    case = CASES[name]
    for failing in changing_calls(ours, case):
        start_over(ours, case)
        with Proxy(ours.metastore, lambda number, _, at=failing: CUT_ANSWER if number == at else PASS) as proxy:
            result = ours.attempt(case.statement, *proxy.arguments, *ONE_AT_A_TIME)
        assert result.returncode == 0 or "rename" in name, result.stderr
        check_whole(ours, case, result, proxy)
        assert not [table for table in ours.sql("SHOW TABLES") if table not in ("t", "u")]


@pytest.mark.parametrize("name", CASES)
def test_a_call_arrives_after_its_time(ours, name):
    case = CASES[name]
    for late in changing_calls(ours, case):
        start_over(ours, case)
        with Proxy(ours.metastore, lambda number, _, at=late: HOLD_CALL if number == at else PASS) as proxy:
            result = ours.attempt(case.statement, *proxy.arguments, *ONE_AT_A_TIME, *IMPATIENT)
        check_whole(ours, case, result, proxy)
        assert "no answer in 2 s" in result.stderr or result.returncode == 0


@pytest.mark.parametrize("name", CASES)
def test_the_writer_is_killed(ours, firesteel, name):
    case = CASES[name]
    for last in changing_calls(ours, case):
        start_over(ours, case)
        reached = threading.Event()

        def decide(number, _, at=last, reached=reached):
            return PASS if number != at else reached.set() or HOLD_CALL

        with Proxy(ours.metastore, decide) as proxy:
            command = [firesteel.program, "sql", "-e", case.statement, *ours.arguments, *proxy.arguments]
            with subprocess.Popen([*command, *ONE_AT_A_TIME], stderr=subprocess.DEVNULL) as writer:
                assert reached.wait(600)
                os.kill(writer.pid, signal.SIGKILL)
            proxy.release()
            assert rows_of(ours, "t") in (case.old, case.new)
            start_over(ours, case)


def test_an_interrupted_replacement_leaves_the_old_table_or_the_new(ours, firesteel):
    """The drop of the old table is the commit point, and the next write finishes what follows it."""
    (firesteel.folder / "job.py").write_text(f"""
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
spark.sql("SELECT 'x' b").write.mode("overwrite").saveAsTable("{ours.database}.t")
""")
    failures = itertools.product(["create_table", "drop_table", "alter_table_with"], [LOSE_CALL, LOSE_ANSWER])
    for (failing, fate), stands in zip(failures, [False, False, False, True, True, True], strict=True):
        ours.sql(f"DROP TABLE IF EXISTS t; {PARTITIONED}")
        with Proxy(ours.metastore) as proxy:

            def decide(number, method, failing=failing, fate=fate, proxy=proxy):
                is_down = any(earlier.startswith(failing) for earlier in proxy.methods()[: number - 1])
                return LOSE_CALL if is_down else fate if method.startswith(failing) else PASS

            proxy.decide = decide
            result = firesteel.run("submit", *ours.metastore.arguments, *proxy.arguments, "job.py")
            assert result.returncode == 1 and proxy.uri in result.stderr
            proxy.decide = lambda *_: PASS
            ours.attempt("CREATE TABLE IF NOT EXISTS t (c INT)")
            assert rows_of(ours, "t") == (["x"] if stands else OLD)


def test_a_half_built_table_is_never_shown(ours, firesteel, tmp_path):
    (firesteel.folder / "job.py").write_text(f"""
from pyspark.sql import SparkSession
rows = SparkSession.builder.getOrCreate().sql("SELECT id a, id p FROM range(1, 3)")
rows.write.mode("overwrite").partitionBy("p").saveAsTable("{ours.database}.t", path="{tmp_path}/t")
""")
    reached = threading.Event()
    with Proxy(ours.metastore) as proxy:

        def decide(_, method):
            is_second = method == "add_partitions_req" and proxy.methods().count(method) == 2
            return (reached.set() or HOLD_CALL) if is_second else PASS

        proxy.decide = decide
        command = [firesteel.program, "submit", *proxy.arguments, *ONE_AT_A_TIME, "job.py"]
        with Service("job", command, firesteel.folder) as job:
            job.wait_until(reached.is_set)
        ours.attempt(f"SELECT * FROM parquet.`{tmp_path}/t`")
        assert ours.sql("SHOW TABLES") == []


def test_the_next_address_is_tried(ours):
    ours.sql(PARTITIONED)
    with socket.create_server(("127.0.0.1", 0)) as silent, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with Proxy(ours.metastore, lambda _, method: LOSE_ANSWER if method.startswith("add_") else PASS) as failing:
            dead = [f"thrift://127.0.0.1:{server.getsockname()[1]}" for server in (closed, silent)]
            uris = ", ".join([*dead, failing.uri, ours.metastore.uri])
            ours.sql("INSERT INTO t VALUES (3, 3)", "--hiveconf", f"hive.metastore.uris={uris}", *IMPATIENT)
    assert "add_partitions_req" in failing.methods()
    assert rows_of(ours, "t") == [*OLD, "3\t3"]


def test_concurrent_writers_lose_no_rows_and_create_one_table(ours, firesteel):
    ours.sql(PARTITIONED)
    scripts = [f"INSERT INTO t VALUES ({at}, 7); CREATE TABLE IF NOT EXISTS once (a INT)" for at in range(4)]
    writers = [subprocess.Popen([firesteel.program, "sql", "-S", "-e", script, *ours.arguments]) for script in scripts]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert ours.sql("SELECT count(*) FROM t WHERE p = 7; SHOW TABLES") == ["4", "once", "t"]
