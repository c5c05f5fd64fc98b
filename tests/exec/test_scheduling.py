"""The scheduler from outside: overlapping stages, errors that do not depend on timing, and RDD jobs in the report."""

import json
import os
import re
import sys
import time

import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

overlaps = pytest.mark.not_under("executor", reason="on a cluster stages run one at a time")


def branch(spark, function):
    """One row from a stage of one task, which calls `function`."""
    return spark.range(0, 1, 1, 1).select(F.udf(lambda _: function(), "int")("id").alias("n")).agg(F.sum("n"))


def latch(folder):
    """A function that returns once both names have called it. The limit only turns a deadlock into an error."""

    def meet(own, other):
        (folder / own).touch()
        for _ in range(6000):
            if (folder / other).exists():
                return 1
            time.sleep(0.01)
        raise TimeoutError(other)

    return meet


@overlaps
def test_the_branches_of_a_union_run_at_once(spark, tmp_path):
    meet = latch(tmp_path)
    both = branch(spark, lambda: meet("a", "b")).union(branch(spark, lambda: meet("b", "a")))
    assert [row[0] for row in both.collect()] == [1, 1]


@overlaps
def test_the_shuffles_of_two_rdds_run_at_once(spark, tmp_path):
    meet = latch(tmp_path)
    one = spark.sparkContext.parallelize([0], 1)
    left = one.map(lambda key: (key, meet("a", "b"))).partitionBy(1)
    right = one.map(lambda key: (key, meet("b", "a"))).partitionBy(2)
    assert left.cartesian(right).collect() == [((0, 1), (0, 1))]


@overlaps
def test_the_first_branch_gives_the_error_though_the_second_fails_sooner(spark, tmp_path):
    meet = latch(tmp_path)

    def first():
        meet("a", "b")
        time.sleep(0.1)
        raise ValueError("from the first")

    def second():
        (tmp_path / "b").touch()
        raise ValueError("from the second")

    with pytest.raises(PythonException, match="from the first"):
        branch(spark, first).union(branch(spark, second)).collect()


@overlaps
def test_an_error_does_not_wait_for_a_later_stage(firesteel):
    query = """SELECT sum(IF(id < 300000, id, raise_error('too large'))) FROM range(0, 400000, 1, 1)
               UNION ALL SELECT sum(id % 7) FROM range(0, 1000000000000000, 1, 1)"""
    assert "USER_RAISED_EXCEPTION" in firesteel.error(query)


def test_stages_are_numbered_in_the_order_of_the_query_whichever_ends_first(firesteel):
    query = "SELECT sum(id % 7) FROM range(0, 300000, 1, 1) UNION ALL SELECT sum(id % 5) FROM range(0, 2, 1, 1)"
    text = "\n".join(firesteel.sql(f"EXPLAIN ANALYZE {query}"))
    assert re.findall(r"Stage (\d)|Range start=0 end=(\d+)", text) == [
        ("1", ""),
        ("", "300000"),
        ("2", ""),
        ("", "2"),
        ("3", ""),
    ]


def test_a_python_rdd_job_is_in_the_report_with_its_stages(firesteel):
    (firesteel.folder / "job.py").write_text(
        "from pyspark import SparkContext\n"
        "sums = SparkContext().parallelize(range(9), 3).map(lambda n: (n % 2, n)).reduceByKey(int.__add__, 2)\n"
        "assert sorted(sums.collect()) == sorted(sums.collect()) == [(0, 20), (1, 16)]\n"
    )
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable}
    done = firesteel.run("submit", "--master", "local[2]", "--report", "run.html", "job.py", env=environment)
    assert done.returncode == 0, done.stderr
    page = (firesteel.folder / "run.html").read_text()
    log = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])
    jobs = [
        [(stage["operators"][0]["label"], len(stage["tasks"])) for stage in statement["stages"]]
        for statement in log["statements"]
        if statement["stages"]
    ]
    # The second job finds the shuffle's output kept.
    assert jobs == [[("shuffle", 3), ("hold", 2)], [("hold", 2)]]
