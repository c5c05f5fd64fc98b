"""A cache, view or DataFrame that is written to its own input."""

import itertools
import time

import pytest
from pyspark.sql import functions as F

SETUP = """
    CREATE TABLE t USING parquet AS SELECT 1 AS v;
    CREATE TABLE report (v INT) USING parquet;
    CREATE TEMPORARY VIEW b AS SELECT v + 10 AS v FROM t;
    CREATE TEMPORARY VIEW c AS SELECT v * 2 AS v FROM b;
"""
OVERWRITE = "INSERT OVERWRITE t SELECT * FROM b"
WRITES = [
    OVERWRITE,
    "INSERT INTO t SELECT * FROM b",
    "INSERT OVERWRITE DIRECTORY 'spark-warehouse/t' USING parquet SELECT * FROM b",
    "UPDATE t SET v = (SELECT max(v) FROM b)",
    "DELETE FROM t WHERE v + 10 IN (SELECT v FROM b)",
    "MERGE INTO t USING b ON t.v + 10 = b.v WHEN MATCHED THEN UPDATE SET v = b.v",
]
GO_ON = ("--hiveconf", "hive.cli.errors.ignore=true")
numbers = itertools.count()


def values(frame):
    return sorted(row[0] for row in frame.collect())


@pytest.fixture
def stock(spark):
    """The name of a new table, whose one row is 1."""
    name = f"stock{next(numbers)}"
    spark.sql(f"CREATE TABLE {name} USING parquet AS SELECT 1 AS v")
    yield name
    spark.catalog.clearCache()


@pytest.mark.parametrize("write", WRITES)
def test_a_cache_keeps_its_rows(firesteel, write):
    assert firesteel.sql(f"{SETUP} CACHE LAZY TABLE b; {write}; FROM b; FROM c") == ["11", "22"]


def test_caches_built_on_it_keep_theirs_though_not_filled_yet(firesteel):
    lines = firesteel.sql(f"""{SETUP} CACHE TABLE b; CACHE LAZY TABLE c;
        CACHE LAZY TABLE both AS SELECT b.v, t.v AS old FROM b, t;
        {OVERWRITE}; UNCACHE TABLE b; FROM c; FROM both; FROM b""")
    assert lines == ["22", "11\t1", "21"]


def test_a_cache_under_the_one_that_is_written_keeps_its_rows_too(firesteel):
    write = "INSERT OVERWRITE t SELECT * FROM c"
    assert firesteel.sql(f"{SETUP} CACHE TABLE b; CACHE TABLE c; {write}; FROM b; REFRESH TABLE c; FROM c") == [
        "11",
        "64",
    ]


def test_a_cache_that_cannot_be_filled_does_not_stop_the_write(firesteel):
    bad = "CACHE LAZY TABLE bad AS SELECT 1 / (v - 11) FROM b"
    assert firesteel.sql(f"{SETUP} CACHE TABLE b; {bad}; {OVERWRITE}; FROM t") == ["11"]


def test_other_caches_and_the_table_follow_the_write(firesteel):
    lines = firesteel.sql(f"""{SETUP} CACHE TABLE t; CACHE TABLE b; CACHE TABLE other AS SELECT v + 100 FROM t;
        {OVERWRITE}; FROM t; FROM other; SELECT v + 10 FROM t; FROM b""")
    assert lines == ["11", "111", "21", "11"]


def test_a_cached_copy_of_a_table_is_not_the_table(firesteel):
    lines = firesteel.sql(f"""{SETUP} CACHE TABLE t; CACHE TABLE copy AS SELECT * FROM t;
        INSERT OVERWRITE t SELECT v + 1 FROM t; FROM copy;
        INSERT OVERWRITE t SELECT v + 1 FROM copy; FROM copy; FROM t""")
    assert lines == ["2", "2", "3"]


@pytest.mark.parametrize("cache", ["", "CACHE TABLE files;"])
def test_a_view_of_files_that_is_inserted_into_counts_as_a_table(firesteel, cache):
    lines = firesteel.sql(f"""{SETUP} CREATE TEMP VIEW files USING parquet OPTIONS (path 'spark-warehouse/t'); {cache}
        INSERT OVERWRITE files SELECT v + 1 FROM files; INSERT INTO report SELECT * FROM files; FROM report""")
    assert lines == ["2"]


@pytest.mark.not_under("optimizer", reason="without partition pruning a cache depends on every partition")
def test_a_write_to_a_partition_that_it_does_not_read_makes_no_snapshot(firesteel):
    lines = firesteel.sql("""
        SET spark.sql.sources.partitionOverwriteMode=dynamic;
        CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT 1 AS v, 1 AS day;
        CACHE TABLE b AS SELECT v FROM t WHERE day = 1;
        INSERT OVERWRITE t PARTITION (day = 2) SELECT * FROM b; INSERT OVERWRITE t SELECT v, 3 FROM b;
        INSERT INTO t VALUES (5, 1); SELECT sum(v) FROM b""")
    assert lines[-1] == "6"


def test_a_failed_write_makes_no_snapshot(firesteel):
    failure = "INSERT OVERWRITE t SELECT 1 / (v - 11) FROM b"
    result = firesteel.attempt(f"{SETUP} CACHE TABLE b; {failure}; INSERT OVERWRITE t VALUES (2); FROM b", *GO_ON)
    assert result.stdout == "12\n" and "DIVIDE_BY_ZERO" in result.stderr


@pytest.mark.parametrize("again", [OVERWRITE, "INSERT INTO t SELECT * FROM c", WRITES[-1]])
def test_writing_it_there_again_is_refused(firesteel, again):
    error = firesteel.error(f"{SETUP} CACHE TABLE b; {OVERWRITE}; REFRESH TABLE t; {again}")
    assert "SNAPSHOT_WRITTEN_AGAIN" in error and OVERWRITE in error
    assert firesteel.sql("FROM t") == ["11"]


def test_its_rows_can_be_deleted_and_then_inserted(firesteel):
    assert firesteel.sql(f"{SETUP} CACHE TABLE b; {WRITES[4]}; INSERT INTO t SELECT * FROM b; FROM t") == ["11"]


def test_a_refresh_of_its_view_ends_the_snapshot(firesteel):
    lines = firesteel.sql(f"""{SETUP} CACHE TABLE b; CACHE TABLE c;
        {OVERWRITE}; REFRESH TABLE b; FROM c; {OVERWRITE}; FROM t; FROM c""")
    assert lines == ["42", "21", "42"]


def test_a_snapshot_does_not_replace_rows_that_it_never_read(firesteel):
    error = firesteel.error(f"""{SETUP} CACHE TABLE both AS SELECT * FROM t UNION ALL SELECT * FROM report;
        INSERT OVERWRITE t SELECT * FROM both; INSERT INTO report VALUES (7);
        INSERT OVERWRITE report SELECT * FROM both""")
    assert "SNAPSHOT_LACKS_ROWS" in error and firesteel.sql("FROM report") == ["7"]


@pytest.mark.parametrize(
    "cache", ["SET spark.firesteel.cache.snapshot=false; CACHE TABLE b", "CACHE TABLE b OPTIONS ('snapshot' 'false')"]
)
def test_sparks_rule_can_be_asked_for(firesteel, cache):
    lines = firesteel.sql(f"{SETUP} {cache}; {OVERWRITE}; INSERT INTO report FROM c SELECT *; FROM report")
    assert lines[-1] == "42"


def test_explain_and_the_log_name_the_snapshots(firesteel):
    text = "\n".join(firesteel.sql(f"{SETUP} CACHE TABLE b; EXPLAIN {OVERWRITE}; {OVERWRITE}; SHOW CACHE EVENTS"))
    assert "== Caches That Can Become Snapshots ==\nb (default.t -> b)" in text
    assert f"b\tsnapshot\tit fed a write to its own input\t{OVERWRITE}" in text


def test_evicted_rows_are_computed_before_the_write(firesteel):
    lines = firesteel.sql(
        f"""{SETUP} CACHE TABLE b;
        CACHE TABLE wide OPTIONS ('storageLevel' 'MEMORY_ONLY') AS
            SELECT v, id * 7919 * 7919 * 7919 AS a, xxhash64(id) AS h FROM b, range(5000000);
        {OVERWRITE}; SELECT min(v), max(v), count(*) FROM wide; SHOW CACHE EVENTS""",
        *("--driver-memory", "64m"),
    )
    assert lines[0] == "11\t11\t5000000" and any("\teviction\t" in line for line in lines)


# ---- Not cached. ----


@pytest.mark.parametrize("write", [WRITES[0], *WRITES[2:]])
def test_an_uncached_view_is_not_written_elsewhere_afterwards(firesteel, write):
    error = firesteel.error(f"{SETUP} {write}; INSERT INTO report SELECT * FROM c")
    assert "INPUT_WAS_OVERWRITTEN" in error and "The view b" in error and write in error


@pytest.mark.parametrize(
    "between", ["REFRESH TABLE b", "CREATE OR REPLACE TEMP VIEW b AS SELECT 21", "SET spark.firesteel.strict=false"]
)
def test_it_is_written_once_the_new_rows_are_asked_for(firesteel, between):
    assert firesteel.sql(f"{SETUP} {OVERWRITE}; {between}; INSERT INTO report SELECT * FROM b; FROM report")[-1] == "21"


def test_it_can_overwrite_its_input_again(firesteel):
    assert firesteel.sql(f"{SETUP} {OVERWRITE}; {OVERWRITE}; FROM t; FROM b") == ["21", "31"]


def test_it_is_computed_again_where_spark_allows_the_first_write(firesteel):
    setup = SETUP.replace("t USING parquet", "t STORED AS TEXTFILE")
    assert firesteel.sql(f"{setup} {OVERWRITE}; INSERT INTO report SELECT * FROM b; FROM report") == ["21"]


@pytest.mark.not_under("optimizer", reason="without partition pruning a cache depends on every partition")
def test_it_is_written_elsewhere_after_overwriting_another_partition(firesteel):
    lines = firesteel.sql("""
        CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT 1 AS v, 1 AS day;
        CREATE TEMPORARY VIEW b AS SELECT v FROM t WHERE day = 1;
        INSERT OVERWRITE t PARTITION (day = 2) SELECT * FROM b; CREATE TABLE report AS SELECT * FROM b; FROM report""")
    assert lines == ["1"]


# ---- DataFrames. ----

WRITERS = {
    "insertInto": lambda frame, table: frame.write.insertInto(table, overwrite=True),
    "saveAsTable": lambda frame, table: frame.write.saveAsTable(table, mode="overwrite"),
    "saveAsTable with other columns": lambda frame, table: frame.toDF("w").write.saveAsTable(table, mode="overwrite"),
    "observed": lambda frame, table: frame.limit(5).observe("rows", F.count("v")).write.insertInto(table, True),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_cached_dataframe_keeps_its_rows(spark, stock, writer):
    b = spark.table(stock).selectExpr("v + 10 AS v").join(spark.range(20).toDF("v"), "v").selectExpr("int(v) AS v")
    c = b.selectExpr("v * 2")
    WRITERS[writer](b.cache(), stock)
    assert (values(spark.table(stock)), values(b), values(c), b.storageLevel.useMemory) == ([11], [11], [22], True)


@pytest.mark.parametrize("writer", WRITERS)
def test_an_uncached_dataframe_is_not_written_elsewhere_afterwards(spark, stock, tmp_path, writer):
    table = spark.table(stock)
    b = table.selectExpr("v + 10 AS v")
    WRITERS[writer](b, stock)
    with pytest.raises(Exception, match=f"INPUT_WAS_OVERWRITTEN.*{stock}"):
        b.selectExpr("v * 2").write.parquet(str(tmp_path / "report"))
    spark.table(stock).write.parquet(str(tmp_path / "report"))


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_a_cached_path_keeps_its_rows(spark, stock, tmp_path, mode):
    path = str(tmp_path / "in")
    spark.range(1).write.parquet(path)
    old = spark.read.parquet(path).cache()
    old.selectExpr("id + 1 AS id").write.parquet(path, mode)
    assert values(old) == [0] and values(spark.read.parquet(path))[-1] == 1


def test_each_round_of_a_loop_reads_the_new_rows(spark, stock):
    for _ in range(3):
        spark.table(stock).selectExpr("v + 1 AS v").cache().createOrReplaceTempView("next")
        spark.sql(f"INSERT OVERWRITE {stock} SELECT * FROM next")
    assert values(spark.table(stock)) == [4]


def test_a_snapshot_outlives_the_view_that_was_replaced(spark, stock):
    b = spark.table(stock).selectExpr("v + 10 AS v").cache()
    b.createOrReplaceTempView("staged")
    spark.sql(f"INSERT OVERWRITE {stock} SELECT * FROM staged")
    b.selectExpr("v * 2").createOrReplaceTempView("staged")
    assert values(spark.table("staged")) == [22]


def test_a_refresh_of_a_dataframes_view_ends_its_snapshot(spark, stock):
    b = spark.table(stock).join(spark.range(20).selectExpr("int(id) v"), "v").selectExpr("v + 10 AS v").cache()
    b.createOrReplaceTempView("refreshed")
    b.write.insertInto(stock, overwrite=True)
    spark.catalog.refreshTable("refreshed")
    assert values(b) == [21] and b.storageLevel.useMemory


def test_a_dataframe_built_before_a_requested_snapshot_finds_it(spark, stock):
    b = spark.table(stock).join(spark.range(20).toDF("v"), "v")
    c = b.selectExpr("v * 2")
    spark.conf.set("spark.firesteel.cache.snapshot", "true")
    b.cache()
    spark.conf.unset("spark.firesteel.cache.snapshot")
    spark.sql(f"INSERT OVERWRITE {stock} VALUES (5)")
    assert (values(b), values(c)) == ([1], [2])


def test_a_column_that_a_snapshot_lacks_is_not_read_from_the_new_rows(spark, stock):
    b = spark.table(stock).selectExpr("v + 10 AS w").cache()
    b.write.insertInto(stock, overwrite=True)
    with pytest.raises(Exception, match="NOT_IN_SNAPSHOT.*`v`"):
        b.where("v > 0").collect()


def test_a_merge_does_not_delete_rows_that_its_cache_never_read(spark, tmp_path):
    (tmp_path / "a.csv").write_text("1\n")
    spark.sql(f"CREATE TABLE merged (v INT) USING csv LOCATION '{tmp_path}'")
    spark.sql("CACHE TABLE wanted AS SELECT v FROM merged WHERE v < 9")
    (tmp_path / "b.csv").write_text("2\n9\n")
    spark.sql("MERGE INTO merged t USING wanted s ON t.v = s.v WHEN NOT MATCHED BY SOURCE THEN DELETE")
    assert values(spark.table("merged")) == [1, 2]


def test_a_snapshot_ends_with_its_session(spark, stock):
    other = spark.newSession()
    other.table(stock).selectExpr("v + 10").cache().write.insertInto(stock)
    assert [row.kind for row in spark.sql("SHOW CACHES").where(f"inputs LIKE '%{stock}'").collect()] == ["snapshot"]
    other.client.release_session()
    deadline = time.monotonic() + 10
    while spark.sql("SHOW CACHES").where(f"inputs LIKE '%{stock}'").count():
        assert time.monotonic() < deadline
