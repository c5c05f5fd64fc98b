"""A DataFrame's cache is named by its variable, or else by its place in the job."""

import pytest
from connect_client import server_process
from pyspark import StorageLevel
from pyspark.sql.connect.session import SparkSession

# Each runs as job.py, in which `df` is a DataFrame.
JOBS = {
    "assigned": ("kept = df.cache()", "kept"),
    "on a variable": ("df.cache()", "df"),
    "then counted": ("rows = df.cache().count()", "df"),
    "with a level": ("df.persist(StorageLevel.DISK_ONLY if df else None)", "df"),
    "with a named level": ("kept = df.limit(3).persist(storageLevel=StorageLevel.DISK_ONLY)", "kept"),
    "annotated": ("kept: object = df.cache()", "kept"),
    "assigned twice": ("first = second = df.cache()", "first"),
    "in an expression": ("if (kept := df.limit(3).cache()).count(): pass", "kept"),
    "thrown away": ("_ = df.cache()", "df"),
    "over several lines": ("kept = (\n df\n .where('id > 1')\n .cache()\n)", "kept"),
    "to an attribute": ("job.inner.kept = df.limit(3).cache()", "job.inner.kept"),
    "on an attribute": ("job.sales = df\njob.sales.cache()", "job.sales"),
    "in a function": ("def f():\n kept = df.cache()\n return kept\nf()", "kept"),
    "on a parameter": ("def f(sales):\n sales.cache()\nf(df)", "sales"),
    "in a closure": ("def f():\n kept = df.cache()\n return lambda: kept\nf()", "kept"),
    "in a method": ("class A:\n def __init__(self):\n  self.kept = df.cache()\nA()", "self.kept"),
    "returned": ("def load():\n return df.limit(3).cache()\nsales = load()", "sales"),
    "returned to PySpark": ("df.transform(lambda rows: rows.cache())", "rows"),
    "in a comprehension": ("[frame.cache() for frame in [df]]", "frame"),
    "among many names": ("".join(f"v{at} = 0;" for at in range(300)) + "late = df; late.cache()", "late"),
    "beyond ASCII": ("größe = df.cache()", "größe"),
    "with no variable": ("\n\ndf.limit(3).cache().count()", "job.py:3"),
    "at the line of the call": ("(df\n .limit(3)\n .cache()\n .count())", "job.py:3"),
    "to an item": ("frames = {}\nframes['a'] = df.limit(3).cache()", "job.py:2"),
    "on one of two": ("other = df.limit(3)\n(df if df else other).cache().count()", "job.py:2"),
    "through another name": ("other = df.limit(3)\nother.cache\nkeep = df.cache\nkeep()", "job.py:4"),
}


class Holder:
    pass


def run_job(spark, text):
    job = Holder()
    job.inner = Holder()
    variables = {"df": spark.range(10), "job": job, "StorageLevel": StorageLevel}
    exec(compile(text, "/jobs/job.py", "exec"), variables)
    return variables


def names(spark):
    return sorted(row[0] for row in spark.sql("SHOW CACHES").collect())


@pytest.fixture
def clean(spark):
    yield spark
    spark.catalog.clearCache()


@pytest.mark.parametrize("case", JOBS)
def test_the_name(clean, case):
    text, name = JOBS[case]
    run_job(clean, text)
    assert names(clean) == [name]


def test_a_variable_that_is_in_use_gets_its_line(clean):
    run_job(clean, "df = df.cache()\ndf = df.limit(3).cache()")
    assert names(clean) == ["df", "df (job.py:2)"]
    clean.catalog.clearCache()
    run_job(clean, "df.cache().unpersist()\ndf = df.limit(3).cache()")
    assert names(clean) == ["df"]


def test_a_snapshot_has_its_name(clean):
    clean.conf.set("spark.firesteel.cache.snapshot", "true")
    try:
        run_job(clean, "kept = df.cache()")
    finally:
        clean.conf.unset("spark.firesteel.cache.snapshot")
    assert names(clean) == ["kept"]


def test_events_and_explain_use_it(clean, capsys):
    clean.sql("CREATE TABLE stock USING parquet AS SELECT 1 AS n")
    doubled = clean.sql("SELECT n * 2 AS n FROM stock").cache()
    doubled.count()
    assert "doubled (default.stock -> doubled)" in clean.sql("EXPLAIN INSERT INTO stock VALUES (2)").first()[0]
    doubled.explain()
    assert "doubled" in capsys.readouterr().out
    assert ("doubled", "fill") in [row[1:3] for row in clean.sql("SHOW CACHE EVENTS").collect()]


def test_a_secret_in_the_name_of_the_file_is_hidden(clean):
    clean.conf.set("my.password", "hunter2hunter2")
    exec(compile("spark.range(3).cache()", "/jobs/hunter2hunter2\n.py", "exec"), {"spark": clean})
    (name,) = names(clean)
    assert "hunter2" not in name and name.endswith(" .py:1")


def test_a_checkpoint_is_named_by_its_result_alone(spark):
    before = set(names(spark))
    held = run_job(spark, "fixed = df.localCheckpoint()\nall = [df.localCheckpoint()]")
    assert set(names(spark)) - before == {"fixed", "job.py:2"} and held["fixed"].count() == 10


def test_a_stock_client_is_named_by_its_last_operation_on_a_column(firesteel, monkeypatch):
    # As in a process that has had no Firesteel session, which turns call sites off.
    monkeypatch.setattr("pyspark.errors.utils._enable_debugging_cache", True)
    with server_process(firesteel.folder) as (_, port):
        remote = SparkSession(f"sc://127.0.0.1:{port}")
        run_job(remote, "df.cache()\ndf = df.where(df.id > 1)\ndf = df.select(df.id + 1)\ndf.limit(3).cache()")
        found = names(remote)
        remote.stop()
    assert found == ["DataFrame", "DataFrame near job.py:3"]
