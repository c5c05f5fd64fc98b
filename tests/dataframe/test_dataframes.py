"""The DataFrame API, through firesteel.session()."""

import datetime
import gc
import random
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from pyspark import StorageLevel
from pyspark.errors import (
    AnalysisException,
    ArithmeticException,
    NumberFormatException,
    ParseException,
)
from pyspark.sql import Observation, Row, SparkSession, Window
from pyspark.sql import functions as F


def rows(frame):
    return sorted((tuple(row) for row in frame.collect()), key=repr)


@pytest.fixture
def staff(spark):
    people = [(1, None, "ann", 30.0), (2, 1, "bob", None), (3, 1, "cy", 10.0), (4, 3, None, float("nan"))]
    return spark.createDataFrame(people, "id int, boss int, name string, pay double")


def test_every_type_comes_back_as_it_was_sent(spark):
    schema = (
        "a boolean, b tinyint, c smallint, d int, e bigint, f float, g double, h decimal(9,2), i decimal(38,10), "
        "j string, k binary, l date, m timestamp_ntz, n interval day to second, o array<array<string>>, "
        "p map<string,int>, q struct<x:int,y:array<struct<z:date>>>"
    )
    day = datetime.date(1500, 1, 1)
    full = (True, -1, 2, 3, 2**62, 0.5, -1e300, Decimal("-1.25"), Decimal("1e27"), "é" * 20, b"\0\xff", day)
    full += (datetime.datetime(2026, 1, 2, 3, 4, 5, 6), datetime.timedelta(-1, 2, 3), [["a", None], None, []])
    full += ({"k": None}, Row(x=None, y=[Row(z=day), None]))
    sent = [full, (None,) * len(full)] * 1500
    assert [tuple(row) for row in spark.createDataFrame(sent, schema).collect()] == sent


def test_a_large_local_table_is_uploaded_in_pieces(spark):
    table = pa.table({"n": range(300_000), "text": [f"value number {n}" for n in range(300_000)]})
    assert spark.createDataFrame(table).toArrow().to_pydict() == table.to_pydict()


def test_pandas_timestamps_are_in_the_sessions_zone(spark):
    other = spark.newSession()
    other.conf.set("spark.sql.session.timeZone", "Asia/Shanghai")
    frame = other.createDataFrame(pd.DataFrame({"at": [pd.Timestamp("1970-01-01 08:00:01")]}))
    assert rows(frame.select(F.col("at").cast("long"))) == [(1,)]
    assert frame.toPandas()["at"][0] == pd.Timestamp("1970-01-01 08:00:01")
    assert spark.conf.get("spark.sql.session.timeZone") == "UTC"


def test_columns_are_traced_through_a_self_join(staff):
    bosses = staff.where("pay > 0").select("id", "name")
    joined = staff.join(bosses, staff.boss == bosses.id).select(staff.id, bosses.name)
    assert rows(joined) == [(2, "ann"), (3, "ann"), (4, "cy")]
    assert staff.join(staff, staff.id == staff.id).count() == 4
    with pytest.raises(AnalysisException, match="AMBIGUOUS_COLUMN_REFERENCE"):
        staff.crossJoin(staff).select(staff.id)
    with pytest.raises(AnalysisException, match="CANNOT_RESOLVE_DATAFRAME_COLUMN"):
        staff.select("id").select(staff.name)


def test_a_column_of_a_later_dataframe_is_the_same_column(staff):
    assert rows(staff.select(staff.where("id > 3").id)) == [(1,), (2,), (3,), (4,)]


def test_a_decimal_literal_has_its_own_digits(spark):
    assert spark.range(1).select(F.lit(Decimal("1.50"))).dtypes == [("1.50", "decimal(3,2)")]


def test_filters_and_sorts_reach_dropped_columns(staff):
    assert rows(staff.select("id").where("name = 'cy'")) == [(3,)]
    assert [row.id for row in staff.select("id").orderBy(staff.name.desc()).collect()] == [3, 2, 1, 4]
    assert rows(staff.groupBy("boss").agg(F.max("id")).where(F.count("*") > 1)) == [(1, 3)]


def test_the_sides_of_a_using_join_keep_their_keys(spark):
    left, right = spark.range(2).alias("l"), spark.range(1, 3).alias("r")
    joined = left.join(right, "id", "outer").withColumn("one", F.lit(1))
    assert rows(joined.select("id", "l.id", "r.id")) == [(0, 0, None), (1, 1, 1), (2, None, 2)]


def test_subqueries_and_lateral_joins(spark, staff):
    reports = staff.alias("r").where(F.col("r.boss") == F.col("s.id").outer())
    assert rows(staff.alias("s").where(reports.exists()).select("id")) == [(1,), (3,)]
    counted = staff.alias("s").select("id", reports.select(F.count("*")).scalar())
    assert rows(counted) == [(1, 2), (2, 0), (3, 1), (4, 0)]
    numbers = spark.tvf.explode(F.sequence(F.lit(3), F.col("id").outer()))
    assert rows(staff.where("id > 2").lateralJoin(numbers).select("id", "col")) == [(3, 3), (4, 3), (4, 4)]


def test_windows_pivots_and_grouping_sets(staff):
    before = Window.orderBy("id").rowsBetween(Window.unboundedPreceding, -1)
    assert rows(staff.select("id", F.sum("id").over(before))) == [(1, None), (2, 1), (3, 3), (4, 6)]
    pivoted = staff.groupBy().pivot("boss").count()
    assert (pivoted.columns, rows(pivoted)) == (["null", "1", "3"], [(1, 2, 1)])
    assert rows(staff.rollup("boss").agg(F.sum("id"))) == [(1, 5), (3, 4), (None, 1), (None, 10)]
    assert rows(staff.groupBy(F.lit(7)).count()) == [(7, 4)]


def test_union_by_name_fills_nested_fields(spark):
    left, right = spark.sql("select 1 a, named_struct('x', 1) s"), spark.sql("select named_struct('y', 2) s, 3 b")
    both = left.unionByName(right, allowMissingColumns=True)
    assert rows(both) == [(1, Row(x=1, y=None), None), (None, Row(x=None, y=2), 3)]
    with pytest.raises(AnalysisException):
        left.unionByName(right)


def test_nulls_and_nans_are_dropped_filled_and_replaced(staff):
    assert rows(staff.na.drop().select("id")) == [(3,)]
    assert rows(staff.na.fill(0).select("boss", "pay")) == [(0, 30.0), (1, 0.0), (1, 10.0), (3, 0.0)]
    assert rows(staff.replace("cy", None).where("name is null").select("id")) == [(3,), (4,)]


def test_summaries_quantiles_and_random_splits_describe_the_rows(spark):
    numbers = spark.range(1, 5).withColumn("twice", F.col("id") * 2)
    assert rows(numbers.summary("count", "50%", "max")) == [("50%", "2", "4"), ("count", "4", "4"), ("max", "4", "8")]
    assert numbers.corr("id", "twice") == pytest.approx(1)
    assert numbers.approxQuantile("id", [0.0, 1.0], 0) == [1, 4]
    parts = spark.range(1000).randomSplit([1.0, 3.0], seed=1)
    assert rows(parts[0].union(parts[1])) == rows(spark.range(1000))


def test_no_rows_and_no_columns(spark):
    assert (spark.range(0).collect(), spark.range(0).isEmpty(), spark.range(2).select().count()) == ([], True, 2)


def test_rows_are_placed_by_range_and_by_number(spark):
    numbers = spark.createDataFrame([(n,) for n in (5, 1, 3, 3, 9, 7)], "n int")
    placed = numbers.repartitionByRange(3, "n").select("n", F.spark_partition_id())
    assert rows(placed) == [(1, 0), (3, 0), (3, 0), (5, 1), (7, 2), (9, 2)]
    assert numbers.repartitionById(4, "n").where(F.spark_partition_id() == F.col("n") % 4).count() == 6


def test_show_aligns_wide_characters_and_truncates(spark, capsys):
    spark.sql("select '杨浦' a, array(1, null) b, 'abcdefghijklmno' c, x'0a' d from range(2)").show(1, 10)
    assert capsys.readouterr().out == (
        "+----+---------+----------+----+\n"
        "|   a|        b|         c|   d|\n"
        "+----+---------+----------+----+\n"
        "|杨浦|[1, NULL]|abcdefg...|[0A]|\n"
        "+----+---------+----------+----+\n"
        "only showing top 1 row\n"
    )


def test_names_bind_at_the_call(spark):
    spark.range(2).createOrReplaceTempView("v")
    by_sql, by_table = spark.sql("select id + :step from v", {"step": 10}), spark.table("v")
    spark.catalog.dropTempView("v")
    assert (rows(by_sql), rows(by_table)) == ([(10,), (11,)], [(0,), (1,)])
    with pytest.raises(AnalysisException, match="UNRESOLVED_COLUMN"):
        by_table.select("missing")


def test_a_chain_of_over_a_thousand_steps_runs(spark):
    frame = spark.range(1)
    for _ in range(1200):
        frame = frame.withColumn("id", F.col("id") + 1)
    assert rows(frame) == [(1200,)]


@pytest.mark.parametrize(
    ("query", "exception", "condition"),
    [
        ("select from from", ParseException, "PARSE_SYNTAX_ERROR"),
        ("select * from missing", AnalysisException, "TABLE_OR_VIEW_NOT_FOUND"),
        ("select 1 / id from range(1)", ArithmeticException, "DIVIDE_BY_ZERO"),
        (f"select int('{'杨' * 500}')", NumberFormatException, "CAST_INVALID_INPUT"),
    ],
    ids=["syntax", "name", "arithmetic", "long"],
)
def test_errors_are_sparks_exceptions(spark, query, exception, condition):
    with pytest.raises(exception) as raised:
        spark.sql(query).collect()
    assert raised.value.getCondition() == condition


def test_writers_and_the_catalog(spark, staff, tmp_path):
    staff.select("id", "boss").write.partitionBy("boss").saveAsTable("staff")
    staff.where("id = 2").select("boss", "id").write.mode("append").partitionBy("boss").saveAsTable("staff")
    spark.sql("select 9, 3").write.insertInto("staff")
    assert rows(spark.table("staff").where("boss > 0")) == [(2, 1), (2, 1), (3, 1), (4, 3), (9, 3)]
    assert [(c.name, c.isPartition) for c in spark.catalog.listColumns("staff")] == [("id", False), ("boss", True)]
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_ALREADY_EXISTS"):
        staff.write.saveAsTable("staff")
    paths = [str(tmp_path / name) for name in ("a,b", "c")]
    for path in paths:
        staff.select("id").write.json(path)
    assert spark.read.json(paths).count() == 8


def test_a_cache_follows_its_table_and_a_checkpoint_does_not(spark):
    spark.range(2).write.saveAsTable("numbers")
    cached = spark.table("numbers").persist(StorageLevel.DISK_ONLY)
    spark.table("numbers").localCheckpoint().createOrReplaceTempView("frozen")
    gc.collect()
    spark.range(5).write.insertInto("numbers", overwrite=True)
    assert (cached.count(), spark.table("frozen").count()) == (5, 2)
    assert cached.storageLevel == StorageLevel.DISK_ONLY
    assert cached.unpersist().storageLevel == StorageLevel.NONE


def test_a_record_cut_off_in_a_nested_object_keeps_its_earlier_fields(spark, tmp_path):
    (tmp_path / "cut.json").write_text('{"id": 1, "a": {"b": 2}}\n{"id": 2, "a": {"b": \n{"id": 3, "a": \n')
    frame = spark.read.schema("id int, a struct<b:int>").json(str(tmp_path / "cut.json"))
    assert rows(frame) == [(1, Row(b=2)), (2, None), (None, None)]


def test_an_observation_gets_the_metrics_of_the_action(staff):
    observation = Observation("seen")
    staff.observe(observation, F.count("name").alias("names")).collect()
    assert observation.get == {"names": 3}


def test_observed_rows_are_the_rows_of_the_action(spark, capsys):
    drawn = F.udf(lambda _: random.randrange(10**9), "long").asNondeterministic()
    frame = spark.range(5).select(drawn("id").alias("n"))
    collected, shown = Observation(), Observation()
    assert sum(row.n for row in frame.observe(collected, F.sum("n").alias("n")).collect()) == collected.get["n"]
    frame.observe(shown, F.max("n").alias("n")).show()
    assert f"{shown.get['n']}|" in capsys.readouterr().out


def test_each_action_reads_the_clock(spark):
    frame = spark.range(2).select(F.current_timestamp().alias("a")).withColumn("b", F.now())
    frame.createOrReplaceTempView("stamped")
    (first,), (second,) = set(rows(frame)), set(rows(spark.table("stamped")))
    assert first[0] == first[1] < second[0] == second[1]
    assert rows(frame.cache()) == rows(frame)
    frame.unpersist()


def test_a_lazy_checkpoint_waits_for_its_first_use(spark):
    failing = spark.range(1).select(1 / F.col("id")).localCheckpoint(eager=False)
    with pytest.raises(ArithmeticException):
        failing.collect()
    frame = spark.range(3).select(F.udf(lambda _: random.randrange(10**9), "long")("id").alias("n"))
    for _ in range(12):
        frame = frame.withColumn("n", F.col("n") + 1).localCheckpoint(eager=False)
        gc.collect()
    assert rows(frame) == rows(frame)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"direction": "forward", "allowExactMatches": False},
        {"direction": "nearest", "tolerance": 2},
        {"direction": "nearest", "allowExactMatches": False},
        {"direction": "nearest"},
        {"direction": "forward", "tolerance": 1},
        {"tolerance": 1},
    ],
)
def test_as_of_joins_agree_with_pandas(spark, options):
    left = pd.DataFrame({"at": [1, 5, 6, 8, 10, 11, 20, 30], "key": list("aaabbabc")})
    right = pd.DataFrame({"seen": [0, 5, 7, 9, 21], "key": list("aaabb")})
    ours = spark.createDataFrame(left)._joinAsOf(
        spark.createDataFrame(right),
        "at",
        "seen",
        on="key",
        how="left",
        **{name: F.lit(value) if name == "tolerance" else value for name, value in options.items()},
    )
    named = {name.replace("ExactMatches", "_exact_matches"): value for name, value in options.items()}
    theirs = pd.merge_asof(left, right, left_on="at", right_on="seen", by="key", **named)
    assert [row.seen for row in ours.orderBy("at").collect()] == [None if pd.isna(at) else at for at in theirs.seen]


def test_merges_and_conditional_overwrites(spark):
    spark.createDataFrame([(1, "a"), (2, "b"), (3, "c")], "id int, name string").write.saveAsTable("merged")
    news = spark.createDataFrame([(2, "B"), (4, "D")], "id int, name string").alias("news")
    merge = news.mergeInto("merged", F.col("merged.id") == news.id)
    merge = merge.whenMatched().update({"name": F.expr("concat(merged.name, news.name)")})
    merge.whenNotMatched().insertAll().whenNotMatchedBySource(F.col("id") == 1).delete().merge()
    assert rows(spark.table("merged")) == [(2, "bB"), (3, "c"), (4, "D")]
    spark.sql("select 'z' name, 9 id").writeTo("merged").overwrite(F.col("id") > 2)
    assert rows(spark.table("merged")) == [(2, "bB"), (9, "z")]
    with pytest.raises(AnalysisException, match="EXTRA_COLUMNS"):
        news.withColumn("more", F.lit(1)).writeTo("merged").overwrite(F.lit(True))


def test_clustering_is_noted(spark, staff):
    staff.write.clusterBy("id", "boss").saveAsTable("clustered")
    assert rows(spark.sql("show tblproperties clustered")) == [("clusteringColumns", '[["id"],["boss"]]')]
    with pytest.raises(AnalysisException, match="CLUSTER_BY_WITH_PARTITIONED_BY"):
        staff.writeTo("both").clusterBy("id").partitionedBy("boss").create()


def test_classic_entry_points_give_the_same_session(spark):
    assert isinstance(spark, SparkSession)
    assert SparkSession.builder.master("local").enableHiveSupport().getOrCreate() is spark
    assert SparkSession.getActiveSession() is spark


def test_a_frame_that_keeps_doubling_is_resolved_without_growing(spark):
    frame = spark.range(1)
    for _ in range(40):
        frame = frame.union(frame)
    assert frame.schema.names == ["id"]
