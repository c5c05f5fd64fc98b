"""saveAsTable in the mode overwrite, where the table is already defined as it would be and so is only overwritten."""

from pathlib import Path
from urllib.parse import urlparse

import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F


@pytest.fixture(autouse=True)
def no_tables(spark):
    yield
    for name in "saved", "source":
        spark.sql(f"DROP TABLE IF EXISTS {name}")


def days(spark, count):
    return spark.range(count).withColumn("day", F.col("id"))


def save(frame, *partition_columns):
    frame.write.mode("overwrite").partitionBy(*partition_columns).saveAsTable("saved")


def details(spark):
    return {row.col_name: row.data_type for row in spark.sql("DESCRIBE EXTENDED saved").collect()}


def partitions(spark):
    return [row.partition for row in spark.sql("SHOW PARTITIONS saved").collect()]


@pytest.mark.parametrize("key", ["spark.sql.sources.partitionOverwriteMode", "spark.sql.partitionOverwriteMode"])
def test_all_partitions_are_replaced_whatever_the_settings(spark, key):
    save(days(spark, 3), "day")
    spark.conf.set(key, "dynamic")
    try:
        save(days(spark, 1), "day")
    finally:
        spark.conf.unset(key)
    assert partitions(spark) == ["day=0"]


def test_no_rows_leave_a_file_with_the_columns(spark):
    save(days(spark, 3))
    save(days(spark, 0))
    table = pq.read_table(Path(urlparse(details(spark)["Location"]).path))
    assert (table.column_names, table.num_rows) == (["id", "day"], 0)


@pytest.mark.parametrize(
    "statement",
    [
        "ANALYZE TABLE saved COMPUTE STATISTICS",
        "ALTER TABLE saved SET TBLPROPERTIES (a = 'b')",
        "COMMENT ON TABLE saved IS 'old'",
        "ALTER TABLE saved ADD COLUMNS (c INT)",
        "ALTER TABLE saved ADD PARTITION (day = 7)",
        "INSERT INTO saved VALUES (5, 0), (6, 6)",
    ],
)
def test_nothing_that_was_done_to_the_old_table_is_left(spark, statement):
    def state():
        return details(spark) | {"Created Time": ""}, partitions(spark), sorted(spark.table("saved").collect())

    save(days(spark, 2), "day")
    fresh = state()
    spark.sql(statement)
    save(days(spark, 2), "day")
    assert state() == fresh


def test_the_files_of_a_partition_that_is_elsewhere_stay(spark, tmp_path):
    save(days(spark, 2), "day")
    spark.range(1).write.parquet(str(tmp_path / "outside"))
    spark.sql(f"ALTER TABLE saved ADD PARTITION (day = 7) LOCATION '{tmp_path}/outside'")
    save(days(spark, 2), "day")
    assert partitions(spark) == ["day=0", "day=1"]
    assert pq.read_table(tmp_path / "outside").num_rows == 1


def test_a_cached_table_stays_cached_and_has_the_new_rows(spark):
    save(days(spark, 3))
    spark.sql("CACHE TABLE saved")
    save(days(spark, 2))
    assert spark.catalog.isCached("saved") and spark.table("saved").count() == 2


@pytest.mark.not_under("incremental", reason="it counts what is computed again")
def test_the_second_run_writes_only_the_partition_that_changed(spark):
    def run():
        save(spark.table("source").groupBy("day").agg(F.sum("id").alias("total")), "day")
        return set(spark.table("saved").inputFiles())

    days(spark, 3).write.partitionBy("day").saveAsTable("source")
    first = run()
    spark.sql("INSERT OVERWRITE source PARTITION (day = 1) VALUES (100)")
    assert [Path(path).parent.name for path in run() - first] == ["day=1"]
    assert sorted(spark.table("saved").collect()) == [(0, 0), (2, 2), (100, 1)]
