"""The cluster's executor on a cluster of threads. tests/cluster has it on Ray."""

import os
import re
import sys
import textwrap

import pytest

BYTES = ("--conf", "spark.firesteel.executor=bytes")


def megabytes_read(lines):
    return [float(found) for found in re.findall(r"read ([\d.]+) MB of blocks", "\n".join(lines))]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        # A million BIGINTs are 8 MB. A shuffle reads them once, and so does a sort, which also sends round a sample.
        ("SELECT /*+ REPARTITION(6, id) */ id FROM range(0, 1000000, 1, 4)", [0, 8]),
        ("SELECT id FROM range(0, 1000000, 1, 4) ORDER BY -id % 7, id", [0, 16.1, 16]),
        # Both tasks read all of a broadcast.
        ("SELECT count(*) FROM range(0, 2000000, 1, 4) JOIN range(0, 1000000, 1, 4) USING (id)", [0, 16, 0]),
    ],
)
@pytest.mark.not_under("spill", reason="a spilled join does not broadcast")
def test_a_task_is_given_only_what_it_reads(firesteel, query, expected):
    assert megabytes_read(firesteel.sql(f"EXPLAIN ANALYZE {query}", *BYTES)) == pytest.approx(expected, abs=0.2)


def test_a_cache_is_read_where_it_was_made(firesteel):
    script = "CACHE TABLE c AS SELECT * FROM range(0, 1000000, 1, 7); EXPLAIN ANALYZE SELECT max(id) FROM c"
    assert "2 tasks on 2 nodes read 3.9 MB of blocks, 0.0 MB from other nodes" in firesteel.sql(script, *BYTES)[0]


def test_python_rdds_give_what_they_give_on_threads(firesteel):
    job = """
        from pyspark.sql import SparkSession
        spark = SparkSession.builder.getOrCreate()
        sc = spark.sparkContext
        seen = sc.accumulator(0)
        pairs = sc.parallelize(range(200), 11).map(lambda x: seen.add(1) or (x % 5, x)).cache()
        sums = pairs.reduceByKey(int.__add__, 3)
        print(pairs.take(2), sums.collect(), seen.value, sums.join(pairs.keyBy(len)).count())
        print(sums.union(pairs).coalesce(4).glom().map(len).collect(), sums.zip(sums.keys()).collect())
        print(sums.cartesian(pairs).glom().map(len).collect(), pairs.union(sums).first())
        frame = pairs.toDF(["k", "v"]).groupBy("k").count().join(spark.range(3).toDF("k"), "k")
        print(sorted(frame.rdd.map(tuple).collect()), spark.sql("SELECT x'01' pickle").rdd.collect())
        try:
            pairs.map(lambda pair: 1 // pair[0]).count()
        except Exception as error:
            print("ZeroDivisionError" in str(error), "job.py" in str(error))
    """
    (firesteel.folder / "job.py").write_text(textwrap.dedent(job))
    python = os.environ | {"PYSPARK_PYTHON": sys.executable}
    on_threads, on_bytes = (
        firesteel.run("submit", "--master", "local[2]", *arguments, "job.py", env=python) for arguments in ((), BYTES)
    )
    assert on_bytes.returncode == 0 and on_bytes.stdout.endswith("True True\n"), on_bytes.stderr
    assert on_bytes.stdout == on_threads.stdout


def test_without_ray_the_error_says_what_to_install(firesteel):
    (firesteel.folder / "ray.py").write_text("raise ModuleNotFoundError(\"No module named 'ray'\")")
    python = os.environ | {"PYSPARK_PYTHON": sys.executable, "PYTHONPATH": str(firesteel.folder)}
    error = firesteel.error("SELECT 1", "--master", "ray", env=python)
    assert "RAY_NOT_INSTALLED" in error and "pip install 'firesteel[ray]'" in error and sys.executable in error
