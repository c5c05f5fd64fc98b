"""The worker node is killed, with SIGKILL, while a job needs it."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import firesteel as package
import pyarrow.parquet
import pytest
from pyspark.sql import functions
from s3_fixtures import client, s3  # noqa: F401

ROWS = 2_000_000


@pytest.fixture
def spark(ray, tmp_path):
    settings = {"spark.master": "ray", "spark.sql.warehouse.dir": tmp_path / "warehouse"}
    session = package.session(settings | {"spark.sql.execution.arrow.maxRecordsPerBatch": 50_000})
    yield session
    session.stop()


@pytest.fixture
def store(seaweed):
    return seaweed


def noting(folder, stalls_after=None):
    """A function that gives its argument, and notes each batch in a file named for its node. On the worker it stops for
    good once it has passed that many batches."""
    folder.mkdir()

    def note(batches):
        node = os.environ["NODE"]
        for count, batch in enumerate(batches):
            with open(folder / node, "a") as log:
                print(len(batch), file=log)
            if node == "worker" and count == stalls_after:
                (folder / "stalled").touch()
                time.sleep(600)
            yield batch

    return functions.pandas_udf(note, "long", functions.PandasUDFType.SCALAR_ITER)


def rows_noted(folder, node):
    return sum(map(int, (folder / node).read_text().split()))


def killing_once_stalled(ray, folder, action):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(action)
        while not (folder / "stalled").exists():
            assert not running.done(), running.result()
            time.sleep(0.1)
        ray.kill_worker()
        return running.result()


def test_in_a_shuffle_only_the_lost_maps_run_again(ray, spark, tmp_path):
    maps, reduces = tmp_path / "maps", tmp_path / "reduces"
    shuffled = spark.range(0, ROWS, 1, 2).select(noting(maps)("id").alias("id")).repartition(4, "id")
    rows = shuffled.select(noting(reduces, stalls_after=1)("id").alias("id"))
    totals = rows.groupBy((rows.id % 10).alias("k")).agg(
        functions.count("*").alias("n"), functions.sum("id").alias("s")
    )
    killing_once_stalled(ray, reduces, lambda: totals.write.saveAsTable("totals"))
    expected = [(k, ROWS // 10, sum(range(k, ROWS, 10))) for k in range(10)]
    assert sorted(map(tuple, spark.table("totals").collect())) == expected
    assert (rows_noted(maps, "worker"), rows_noted(maps, "head")) == (ROWS // 2, ROWS)


def test_in_a_write_no_row_is_written_twice(ray, spark, tmp_path):
    notes, table = tmp_path / "notes", tmp_path / "warehouse" / "t"
    spark.sql("CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT -1L id, 0L p")
    ids = spark.range(0, ROWS, 1, 2).select(noting(notes, stalls_after=10)("id").alias("id"))

    def write():
        ids.withColumn("p", ids.id % 3).write.insertInto("t")

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        while not (notes / "stalled").exists():
            assert not writing.done(), writing.result()
            time.sleep(0.1)
        assert len(list(tmp_path.glob("warehouse/**/.attempts/*/p=*/part-*"))) >= 3
        ray.kill_worker()
        writing.result()
    assert sorted(pyarrow.parquet.read_table(table)["id"].to_pylist()) == list(range(-1, ROWS))
    assert not list(tmp_path.rglob(".attempts"))


def test_in_an_overwrite_of_a_bucket_no_row_is_written_twice(ray, spark, client, tmp_path):  # noqa: F811
    for key, value in client.s3.settings.items():
        spark.conf.set(key, value)
    spark.sql(f"CREATE TABLE t USING parquet PARTITIONED BY (p) LOCATION '{client.s3.url}/t' AS SELECT -1L id, 0L p")
    ids = spark.range(0, ROWS, 1, 2).select(noting(tmp_path / "notes", stalls_after=10)("id").alias("id"))
    writer = ids.withColumn("p", ids.id % 3).write.option("maxRecordsPerFile", 50_000)
    killing_once_stalled(ray, tmp_path / "notes", lambda: writer.insertInto("t", overwrite=True))
    assert client.plain_rows("t") == list(range(ROWS))
    assert spark.table("t").count() == ROWS
    assert not client.leftovers()


def test_caches_and_snapshots_after_the_loss(ray, spark, tmp_path):
    def cache(name, query, snapshot):
        spark.sql(f"CACHE TABLE {name} OPTIONS ('snapshot' = '{snapshot}') AS {query}")

    def total(name):
        return spark.sql(f"SELECT sum(id), count(*) FROM {name}").first()[:]

    for name in "steady", "changing":
        spark.range(0, ROWS, 1, 2).selectExpr("id", "id % 4 p").write.partitionBy("p").saveAsTable(name)
    spark.udf.register("node", functions.pandas_udf(lambda ids: ids * 0 + len(os.environ["NODE"]), "long"))
    cache("kept", "SELECT id FROM steady", True)
    cache("outdated", "SELECT id FROM changing", True)
    cache("moody", "SELECT id + node(id) id FROM steady", True)
    cache("plain", "SELECT id FROM changing", False)
    rdd = spark.sparkContext.range(0, ROWS, 1, 2).map(lambda x: -x).cache()
    assert rdd.sum() == -sum(range(ROWS))
    spark.sql("INSERT OVERWRITE changing PARTITION (p = 0) SELECT 0")
    spark.sql("INSERT OVERWRITE changing PARTITION (p = 3) SELECT 0")
    changed = total("plain")
    ray.kill_worker()
    ray.wait_until_worker_is_missed()

    assert total("kept") == (sum(range(ROWS)), ROWS) and rdd.sum() == -sum(range(ROWS))
    assert total("plain") == changed == (sum(x for x in range(ROWS) if x % 4 in (1, 2)), ROWS // 2 + 2)
    for name, reason in ("outdated", "FILE_NOT_EXIST"), ("moody", "came out differently"):
        for action in total, lambda name: spark.table(name).toArrow():
            with pytest.raises(Exception, match=f"LOST_ROWS_NOT_REBUILT.*{reason}"):
                action(name)
