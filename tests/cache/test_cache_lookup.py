"""A cache is found by whatever is built on its DataFrame or view, and by an equal plan only while its files last."""

import random
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from connect_client import server_process
from pyspark.sql import Observation, Window
from pyspark.sql import functions as F
from pyspark.sql.connect.session import SparkSession


def put(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def rows_of(frame):
    return sorted(map(tuple, frame.collect()), key=repr)


def as_view(frame):
    frame.createOrReplaceTempView("shaped")
    return frame.sparkSession.sql("SELECT * FROM shaped")


def keys(frame):
    return frame.sparkSession.range(3).toDF("k")


# Each takes and gives a DataFrame of the BIGINT columns k and v.
SHAPES = {
    "join on a name": lambda f: f.join(keys(f), "k"),
    "full join on a name": lambda f: f.join(keys(f), "k", "full"),
    "right join on a name": lambda f: f.select("v", "k").join(keys(f), ["k"], "right"),
    "self-join": lambda f: f.join(f.select("k").distinct(), "k"),
    "semi join": lambda f: f.join(keys(f), "k", "semi"),
    "sample": lambda f: f.sample(0.9),
    "sample with replacement": lambda f: f.sample(True, 1.5, seed=1),
    "sampleBy": lambda f: f.sampleBy("k", {0: 1.0, 1: 0.9, 2: 0.9}),
    "split": lambda f: f.randomSplit([0.9, 0.1])[0],
    "sort by a dropped column": lambda f: f.withColumn("w", -f.v).select("k", "v").orderBy("w"),
    "filter by a dropped column": lambda f: f.withColumn("w", f.v + 1).drop("w").where("w > 0"),
    "window": lambda f: f.withColumn("v", F.sum("v").over(Window.partitionBy("k").orderBy("v"))),
    "pivot": lambda f: f.groupBy("k").pivot("k", [0, 1]).sum("v").selectExpr("k", "coalesce(`0`, `1`) AS v"),
    "unpivot": lambda f: f.unpivot("k", "v", "name", "value").select("k", F.col("value").alias("v")),
    "aggregate": lambda f: f.groupBy("k").agg(F.max("v").alias("v")),
    "rollup": lambda f: f.rollup("k").agg(F.sum("v").alias("v")),
    "deduplicate": lambda f: f.dropDuplicates(["k"]),
    "union": lambda f: f.unionByName(f.select("v", "k")),
    "except": lambda f: f.exceptAll(f.where("v = 3")),
    "subquery": lambda f: f.where(F.col("v") >= f.select(F.min("v")).scalar()),
    "explode": lambda f: f.select("k", F.explode(F.array("v", "k")).alias("v")),
    "random": lambda f: f.withColumn("v", (F.rand() * 1000).cast("long") + F.length(F.uuid())),
    "clock": lambda f: f.withColumn("v", f.v + F.unix_micros(F.current_timestamp()) % 1000),
    "array of doubles": lambda f: f.where(F.size(F.lit([0.5, -0.0])) > 0),
    "ranges": lambda f: f.repartitionByRange(2, "v"),
    "limit": lambda f: f.limit(9),
    "observe": lambda f: f.limit(9).observe(Observation(), F.count("v")),
    "rename": lambda f: f.toDF("k", "v").alias("x"),
    "SQL over a view": as_view,
    "SQL over a DataFrame": lambda f: f.sparkSession.sql("SELECT * FROM {f} JOIN range(3) r(k) USING (k)", f=f),
}


@pytest.fixture(autouse=True)
def no_caches(spark):
    yield
    spark.catalog.clearCache()


@pytest.fixture
def counted(spark, tmp_path):
    """A DataFrame over files, and a function that says how many of its rows have been computed."""
    put(tmp_path / "in/a.parquet", k=[v % 3 for v in range(12)], v=list(range(12)))
    log = tmp_path / "calls"
    log.touch()

    def count(value):
        with open(log, "a") as file:
            file.write(".")
        return value

    frame = spark.read.parquet(str(tmp_path / "in")).where(F.udf(count, "long")("v") >= 0)
    return frame, lambda: log.stat().st_size


@pytest.mark.parametrize("shape", SHAPES)
def test_whatever_is_built_on_a_cache_computes_nothing_again(spark, counted, tmp_path, shape):
    choices = random.Random(shape)
    source, computed = counted
    cached = SHAPES[shape](SHAPES[choices.choice(list(SHAPES)[:-2])](source))
    built_before = cached.agg(F.sum("v"))
    rows = rows_of(cached.cache().select("k", "v"))
    calls = computed()
    shutil.rmtree(tmp_path / "in")
    assert built_before.first()[0] == sum(v for _, v in rows if v is not None)
    for reader in choices.sample(list(SHAPES)[:-2], 3):
        SHAPES[reader](cached).collect()
    assert rows_of(cached.select("k", "v")) == rows
    assert calls > 0 and computed() == calls


def test_both_sides_of_a_join_on_a_name_are_in_its_cache(spark, counted):
    left, computed = counted
    right = spark.range(2).toDF("k")
    joined = left.join(right, "k", "left").cache()
    assert joined.count() == 12
    assert joined.where(right.k.isNull()).count() == 4
    assert computed() == 12


def test_the_view_of_a_dataframe_shares_its_cache(spark, counted):
    frame, computed = counted
    frame = frame.join(keys(frame), "k")
    frame.createOrReplaceTempView("joined")
    spark.sql("CACHE TABLE joined")
    assert frame.storageLevel.useMemory and frame.agg(F.sum("v")).first()[0] == 66 and computed() == 12
    frame.unpersist()
    assert not spark.catalog.isCached("joined")


def test_a_cache_outlives_the_folder_above_its_files(spark, tmp_path):
    spark.range(3).write.parquet(str(tmp_path / "landing/in"))
    frame = spark.read.parquet(str(tmp_path / "landing/in")).cache()
    frame.count()
    shutil.rmtree(tmp_path / "landing")
    frame.selectExpr("sum(id)").cache().write.mode("overwrite").parquet(str(tmp_path / "out"))
    assert rows_of(spark.read.parquet(str(tmp_path / "out"))) == [(3,)]


def test_cached_rows_can_take_the_place_of_their_deleted_files(spark, tmp_path):
    put(tmp_path / "in/a.parquet", v=[1, 2])
    total = spark.read.parquet(str(tmp_path / "in")).agg(F.sum("v").alias("v")).cache()
    total.count()
    shutil.rmtree(tmp_path / "in")
    total.write.mode("overwrite").parquet(str(tmp_path / "in"))
    assert rows_of(spark.read.parquet(str(tmp_path / "in"))) == [(3,)]


def test_a_cached_view_of_a_path_outlives_the_files(spark, tmp_path):
    put(tmp_path / "in/a.parquet", v=[1, 2])
    spark.sql(f"CACHE TABLE of_path AS SELECT sum(v) FROM parquet.`{tmp_path}/in`")
    shutil.rmtree(tmp_path / "in")
    assert rows_of(spark.table("of_path")) == [(3,)]


@pytest.mark.parametrize("name", ["t", "v"])
@pytest.mark.not_under("spill", reason="a spill is an event too")
def test_a_cache_is_found_under_other_settings(firesteel, name):
    events = firesteel.sql(f"""
        CREATE TABLE t (c CHAR(3)) USING parquet; INSERT INTO t VALUES ('a');
        CREATE TEMPORARY VIEW v AS SELECT c, uuid(), shuffle(array(1.5D)), uniform(0, 9), randstr(3), n
            FROM t, range(2), VALUES (now()) clock(n);
        CACHE TABLE {name};
        SET spark.sql.session.timeZone=Asia/Tokyo; SET spark.sql.ansi.enabled=false;
        SET spark.sql.files.ignoreCorruptFiles=true;
        SELECT count(*) FROM {name}; SHOW CACHE EVENTS""")
    assert [line.split("\t")[2] for line in events[-2:]] == ["fill", "hit"]


def test_a_cached_view_follows_its_variable(firesteel):
    lines = firesteel.sql("""
        DECLARE most = 2; CACHE TABLE v AS SELECT count(*) FROM range(9) WHERE id < most;
        SET VAR most = 5; SELECT * FROM v""")
    assert lines == ["5"]


def test_a_recursive_query_is_cached(firesteel):
    first, second = firesteel.sql("""
        CACHE TABLE r AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4)
            SELECT sum(i), uuid() FROM n;
        SELECT * FROM r; SELECT * FROM r""")
    assert first == second and first.startswith("10\t")


def test_an_equal_plan_finds_a_cache_only_while_its_files_are_the_same(spark, counted, tmp_path):
    def read():
        return spark.read.parquet(str(tmp_path / "in")).agg(F.count("*"))

    def hits():
        return sum(row.hits for row in spark.sql("SHOW CACHES").collect())

    cached = read().cache()
    assert cached.first()[0] == read().first()[0] == 12 and hits() == 1
    put(tmp_path / "in/b.parquet", k=[0], v=[0])
    assert (read().first()[0], read().cache().first()[0], cached.first()[0]) == (13, 13, 12)


def test_a_new_query_sees_files_that_a_cached_view_does_not(spark, tmp_path):
    put(tmp_path / "t/a.parquet", v=[1])
    spark.sql(f"CREATE TABLE outside USING parquet LOCATION '{tmp_path}/t'")
    spark.sql("CACHE TABLE total AS SELECT sum(v) FROM outside")
    put(tmp_path / "t/b.parquet", v=[2])
    assert rows_of(spark.sql("SELECT sum(v) FROM outside")) == [(3,)]
    assert rows_of(spark.sql("SELECT * FROM total")) == [(1,)]


def test_a_cached_dataframe_of_a_plain_client_is_not_forgotten(tmp_path):
    """The server forgets the DataFrames that were used longest ago, and would list their files again."""
    put(tmp_path / "in/a.parquet", v=[1, 2])
    with server_process(tmp_path, "--driver-memory", "64m") as (_, port):
        client = SparkSession.builder.remote(f"sc://127.0.0.1:{port}").create()
        frames = [client.read.parquet("in").cache(), client.sql("SELECT v + 1 FROM parquet.`in`").cache()]
        assert [frame.count() for frame in frames] == [2, 2]
        shutil.rmtree(tmp_path / "in")
        for number in range(8):
            assert client.range(1).select(F.lit(str(number) * (1 << 20))).columns
        assert [rows_of(frame.distinct()) for frame in frames] == [[(1,), (2,)], [(2,), (3,)]]
        client.stop()
