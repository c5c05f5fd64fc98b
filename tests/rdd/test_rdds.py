"""Python RDDs: their answers beside plain Python's, and how often each partition is computed."""

import os
import re
import sys
import threading
import time
from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal
from itertools import product
from operator import add

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

quick = settings(max_examples=12, deadline=None, derandomize=True)
pairs = st.lists(st.tuples(st.sampled_from([None, 0, 1, 2, "a", "b", (1, None)]), st.integers(0, 9)), max_size=12)
slices = st.integers(1, 3)


@pytest.fixture(scope="module")
def sc(spark):
    return spark.sparkContext


@pytest.fixture
def traced(sc):
    """Makes RDDs that note each partition that is computed. `traced.seen()` gives those since it was last called."""
    log = sc.accumulator(Counter(), type(sc.accumulator(0).accum_param)(Counter()))

    def make(name, values, partitions):
        def note(index, elements):
            log.add(Counter([f"{name}{index}"]))
            return elements

        return sc.parallelize(values, partitions).mapPartitionsWithIndex(note)

    def seen():
        counts, log.value = log.value, Counter()
        return " ".join(sorted(counts.elements()))

    make.seen = seen
    return make


@quick
@given(pairs, pairs, slices, slices, st.booleans())
def test_keyed_steps_agree_with_python(sc, left, right, n, m, aligned):
    a, b = sc.parallelize(left, n), sc.parallelize(right, m)
    if aligned:
        a, b = a.partitionBy(n), b.partitionBy(n)
    sums, left_keys, right_keys = defaultdict(int), dict(left), dict(right)
    for key, value in left:
        sums[key] += value
    inner = [(key, (v, w)) for (key, v), (other, w) in product(left, right) if key == other]
    outer = [(k, (v, None)) for k, v in left if k not in right_keys] + [
        (k, (None, w)) for k, w in right if k not in left_keys
    ]
    assert a.reduceByKey(add).collectAsMap() == a.groupByKey(2).mapValues(sum).collectAsMap() == sums
    assert Counter(a.join(b).collect()) == Counter(inner)
    assert Counter(a.fullOuterJoin(b).collect()) == Counter(inner + outer)
    assert Counter(a.subtract(b).collect()) == Counter(pair for pair in left if pair not in right)
    assert Counter(a.intersection(b).collect()) == Counter(set(left) & set(right))
    assert Counter(a.cartesian(b).collect()) == Counter(product(left, right))
    assert a.values().sortBy(lambda value: value, False, m).collect() == sorted((v for _, v in left), reverse=True)


def test_a_product_is_narrow_and_computes_each_parent_once(traced):
    left, right = traced("l", [1, 2, 3, 4], 2), traced("r", "abcdef", 3)
    both = left.cartesian(right)
    assert [(edge.kind, edge.rdd, edge.parents(5)) for edge in both.dependencies()] == [
        ("narrow", left, [1]),
        ("narrow", right, [2]),
    ]
    assert (both.count(), traced.seen()) == (24, "l0 l1 r0 r1 r2")
    assert (both.first(), traced.seen()) == ((1, "a"), "l0 r0")
    assert (right.cartesian(right).count(), traced.seen()) == (36, "r0 r1 r2")


def test_a_product_whose_right_side_does_not_stay_in_the_worker(sc):
    right = sc.range(5, numSlices=1).map(lambda n: bytes([n]) * (5 << 20))
    assert sorted(sc.range(3, numSlices=1).cartesian(right).map(lambda p: (p[0], p[1][0])).collect()) == list(
        product(range(3), range(5))
    )


def test_shuffles_and_caches_are_kept(traced):
    source = traced("s", [(1, 1), (2, 2), (1, 3)], 3)
    sums = source.reduceByKey(add, 2)
    assert [(edge.kind, edge.rdd, edge.parents(0)) for edge in sums.dependencies()] == [("wide", source, [0, 1, 2])]
    assert re.fullmatch(
        rb"\(2\) RDD\[\d+] at reduceByKey\n  \+-\(3\) .*\n  \| \(3\) .* at parallelize", sums.toDebugString()
    )
    assert (sums.count(), sums.lookup(1), traced.seen()) == (2, [4], "s0 s1 s2")
    sums.cleanShuffleDependencies()
    assert (sums.count(), traced.seen()) == (2, "s0 s1 s2")
    source.cache()
    assert (source.first(), traced.seen(), source.count(), traced.seen()) == ((1, 1), "s0", 3, "s1 s2")
    assert (source.unpersist().count(), traced.seen()) == (3, "s0 s1 s2")


@pytest.mark.parametrize("kind", ["checkpoint", "localCheckpoint"])
def test_a_checkpoint_cuts_the_lineage(sc, traced, tmp_path, kind):
    sc.setCheckpointDir(str(tmp_path))
    rdd = traced("c", [1, 2, 3], 2).cache()
    getattr(rdd, kind)()
    child = rdd.map(str)
    assert (child.first(), traced.seen(), rdd.isCheckpointed(), rdd.dependencies()) == ("1", "c0 c1", True, [])
    rdd.unpersist()
    assert (child.collect(), traced.seen()) == (["1", "2", "3"], "")


def test_a_lineage_of_ten_thousand_steps(sc):
    rdd = sc.parallelize([0, 1], 1)
    for step in range(10_000):
        rdd = rdd.coalesce(1) if 3000 < step < 8000 or step % 250 == 1 else rdd.map(lambda n: n + 1)
    added = sum(not (3000 < step < 8000 or step % 250 == 1) for step in range(10_000))
    assert rdd.collect() == [added, added + 1]


def test_a_task_reads_no_more_than_it_needs_and_results_may_be_huge(sc):
    assert sc.range(10**15, numSlices=1).coalesce(1).map(str).take(2) == ["0", "1"]
    assert sc.parallelize([130 << 20], 1).map(bytes).collect() == [bytes(130 << 20)]


def test_faults_in_functions_are_reported(sc):
    numbers = sc.range(3)
    with pytest.raises(Exception, match="StopIteration"):
        numbers.map(lambda _: next(iter([]))).collect()
    with pytest.raises(Exception, match="RDD_TRANSFORM_ONLY_VALID_ON_DRIVER"):
        numbers.map(lambda _: numbers.count()).collect()
    with pytest.raises(Exception, match="PYTHON_WORKER|exited"):
        numbers.foreach(lambda _: os._exit(1))
    with pytest.raises(NotImplementedError, match="sequenceFile"):
        sc.sequenceFile("anything")
    assert numbers.sum() == 3


def test_a_group_of_jobs_can_be_cancelled(sc, tmp_path):
    started, errors = tmp_path / "started", []

    def job():
        sc.setJobGroup("slow", "sleeps")
        try:
            sc.range(1, numSlices=1).foreach(lambda _: (started.touch(), time.sleep(600)))
        except Exception as error:
            errors.append(str(error))

    thread = threading.Thread(target=job)
    thread.start()
    while not started.exists() and thread.is_alive():
        time.sleep(0.01)
    assert sc.range(4).count() == 4
    sc.cancelJobGroup("slow")
    thread.join()
    assert "CANCEL" in errors[0].upper()
    (number,) = sc.statusTracker().getJobIdsForGroup("slow")
    assert sc.statusTracker().getJobInfo(number).status == "FAILED"


def test_to_a_dataframe_and_back(spark, sc):
    rows = [(1, Decimal("1.50"), date(2026, 1, 2), ["a", None], {"k": 1.5}), (2, None, None, None, None)]
    frame = sc.parallelize(rows, 2).toDF(
        "n int, price decimal(4,2), day date, tags array<string>, sizes map<string,double>"
    )
    assert frame.rdd.map(tuple).collect() == rows
    assert frame.where("n > 1").join(frame.select("n"), "n").rdd.first().n == 2
    assert sc.parallelize([(1, None), (2, "x")]).toDF(["a"]).schema.simpleString() == "struct<a:bigint,_2:string>"
    assert spark.range(100).selectExpr("id % 7").distinct().rdd.getNumPartitions() == 1
    assert spark.range(100).selectExpr("id % 7").distinct().repartition(5).rdd.getNumPartitions() == 5
    assert spark.read.json(frame.select("n").toJSON()).count() == 2
    with pytest.raises(Exception, match="can not accept"):
        sc.parallelize([("x",)]).toDF("n int").collect()


def test_a_cached_rdd_keeps_its_rows_when_its_table_goes(spark):
    spark.sql("CREATE TABLE kept USING parquet AS SELECT id FROM range(3)")
    frame = spark.createDataFrame(spark.table("kept").rdd.cache(), "id long")
    frame.selectExpr("id + 10").write.insertInto("kept", overwrite=True)
    assert sorted(spark.table("kept").rdd.keys().collect()) == [10, 11, 12]
    spark.sql("DROP TABLE kept")
    assert sorted(row.id for row in frame.collect()) == [0, 1, 2]


def test_shared_variables_work_in_udfs(spark, sc):
    from pyspark.sql.functions import udf

    calls, names = sc.accumulator(0), sc.broadcast(["zero", "one"])
    named = udf(lambda n: calls.add(1) or names.value[n])
    assert [row[0] for row in spark.range(2).select(named("id")).collect()] == ["zero", "one"]
    assert calls.value == 2


RETRIES = """
import os
from operator import add
from pyspark import TaskContext
from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[2,2]").config("spark.python.worker.memory", "1m").getOrCreate()
sc = spark.sparkContext
seen = sc.accumulator(0)

def flaky(n):
    seen.add(1)
    if n == 9000 and TaskContext.get().attemptNumber() == 0:
        os._exit(1)
    return n,

sc.range(10000, numSlices=2).map(flaky).toDF("n int").write.parquet("numbers")
print(*spark.read.parquet("numbers").selectExpr("count(*)", "sum(n)").first(), seen.value)

large = sc.range(120000, numSlices=1).map(lambda n: (n * 7919 % 60000, str(n) * 9))
print(large.groupByKey().mapValues(len).values().distinct().collect(), large.join(large).count())
print(large.sortByKey(False).keys().collect() == sorted([*range(60000)] * 2, reverse=True))
"""


def test_retried_tasks_count_once_and_workers_spill(firesteel):
    (firesteel.folder / "job.py").write_text(RETRIES)
    result = firesteel.run("submit", "job.py", env={**os.environ, "PYSPARK_PYTHON": sys.executable})
    assert result.stdout.splitlines() == ["10000 49995000 10000", "[2] 240000", "True"], result.stderr


def test_most_partitions_may_be_empty(sc):
    sparse = sc.parallelize(range(40), 20).map(lambda n: (n % 7, n)).reduceByKey(max, 20000)
    assert sparse.join(sparse.mapValues(str)).values().distinct().count() == 7
    assert sparse.coalesce(50).mapPartitions(lambda part: [len(list(part))]).collect() == [7] + [0] * 49


def test_take_sample_draws_what_spark_draws_from_a_seed(sc):
    assert sc.parallelize(range(100), 2).takeSample(False, 5, 0) == [56, 41, 1, 91, 14]


def test_csv_lines_in_several_partitions_have_one_header(spark, sc):
    lines = sc.parallelize(["# note", "a,b", "1,2", "a,b", "3,4"], 5)
    frame = spark.read.option("comment", "#").csv(lines, header=True, inferSchema=True)
    assert (frame.columns, sorted(map(tuple, frame.collect()))) == (["a", "b"], [(1, 2), (3, 4)])


def test_a_sort_computes_its_parent_as_often_as_spark_does(sc):
    seen = sc.accumulator(0)
    ordered = sc.parallelize(range(6), 2).map(lambda number: seen.add(1) or number).sortBy(lambda number: -number)
    assert seen.value == 12
    assert ordered.collect() == [5, 4, 3, 2, 1, 0]
    assert seen.value == 18
