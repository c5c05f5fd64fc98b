"""Readers and writers of one table in several processes, some of which are killed."""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

# Each write leaves four rows with one number, and moves them among the partitions.
WRITES = [
    "INSERT OVERWRITE t SELECT n + 1, (day + 1) % 6 FROM t",
    "UPDATE t SET n = n + 1, day = (day + 2) % 6",
    "MERGE INTO t USING (SELECT max(n) AS top FROM t) s ON true WHEN MATCHED THEN UPDATE SET n = top + 1",
]
SETUP = "CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT 0 AS n, int(id) AS day FROM range(4)"
WHOLE = "SELECT count(*), count(DISTINCT n), count(DISTINCT day), max(n) = (SELECT min(n) FROM t) FROM {};"


def start(firesteel, *arguments, **options):
    command = [firesteel.program, "sql", "-S", "--master", "local[2]", *arguments]
    return subprocess.Popen(command, cwd=firesteel.folder, text=True, **options)


@contextmanager
def reader_beside(firesteel):
    """Reads the table again and again, with and without a cache, and checks that it is always whole."""
    done = Event()

    def read():
        script = "CACHE LAZY TABLE c AS SELECT n + 0 AS n, day FROM t;" + (WHOLE.format("t") + WHOLE.format("c")) * 5
        while not done.is_set():
            assert set(firesteel.sql(script)) == {"4\t1\t4\ttrue"}

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        try:
            yield
        finally:
            done.set()
        reader.result()


def test_killed_writers_leave_the_table_whole(firesteel):
    firesteel.sql(SETUP)
    choices = random.Random(5)
    began = time.monotonic()
    firesteel.sql(WRITES[0])
    one_write = time.monotonic() - began
    with reader_beside(firesteel):
        for _ in range(200):
            writer = start(firesteel, "-e", ";".join(choices.choices(WRITES, k=50)))
            time.sleep(choices.uniform(0, 2 * one_write))
            writer.kill()
            assert writer.wait() in (-9, 0)
    assert firesteel.sql(WRITES[0] + ";" + WHOLE.format("t")) == ["4\t1\t4\ttrue"]
    firesteel.sql("VACUUM t")
    generation, log, lock = sorted((firesteel.warehouse / ".t.firesteel").iterdir())
    assert log.name.startswith("history-") and lock.name == "lock" and not list(generation.iterdir())


def test_conflicting_updates_lose_nothing(firesteel):
    firesteel.sql(SETUP)

    with reader_beside(firesteel), ThreadPoolExecutor(4) as pool:
        list(pool.map(firesteel.sql, ["UPDATE t SET n = n + 1;" * 6] * 4))
    assert firesteel.sql("SELECT DISTINCT n FROM t") == ["24"]


def test_appends_from_many_processes_all_arrive(firesteel):
    script = "CREATE TABLE IF NOT EXISTS t (n INT, day INT) USING parquet PARTITIONED BY (day);"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: firesteel.sql(f"{script} INSERT INTO t VALUES ({n}, 0), ({n}, {n})"), range(12)))
    assert firesteel.sql("SELECT count(*), sum(n), count(DISTINCT day) FROM t") == ["24\t132\t12"]


def test_a_cache_follows_another_process_by_file(firesteel):
    firesteel.sql(SETUP)
    with start(firesteel, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as session:
        session.stdin.write("CACHE TABLE c AS SELECT n + 1 AS n FROM t;\nSELECT sum(n) FROM c;\n")
        session.stdin.flush()
        assert session.stdout.readline() == "4\n"
        firesteel.sql("INSERT OVERWRITE DIRECTORY 'spark-warehouse/t/day=2' USING parquet SELECT 10 AS n")
        total, *events = session.communicate("SELECT sum(n) FROM c;\nSHOW CACHE EVENTS;\n")[0].splitlines()
    assert total == "14"
    assert events[-1].split("\t")[2:4] == ["refill", "computed the rows of 1 of 4 files, dropped those of 1"]


def test_an_old_version_is_whole_beside_writes_and_restores(firesteel):
    firesteel.sql(f"{SETUP}; {WRITES[0]}")
    script = ";".join(f"{write}; RESTORE t VERSION AS OF {number}" for write in WRITES * 3 for number in (0, 1))
    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(firesteel.sql, script, "--conf", "spark.firesteel.history.versions=100")
        while not writer.done():
            assert set(firesteel.sql("SELECT sum(n), sum(day) FROM t VERSION AS OF 1;" * 10)) == {"4\t10"}
        writer.result()
