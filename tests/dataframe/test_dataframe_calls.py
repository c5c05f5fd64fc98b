"""DataFrame calls whose answers must be those of classic PySpark. The values were recorded from Spark 4.1.2."""

import datetime
import math

import pandas as pd
import pytest
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import Window
from pyspark.sql import functions as F


def rows(frame):
    return [tuple(row) for row in frame.collect()]


@pytest.fixture
def gaps(spark):
    return spark.createDataFrame([(1, None, None), (None, None, "a")], "n int, day date, text string")


@pytest.fixture
def numbers(spark):
    return spark.range(5).withColumn("down", 10 - F.col("id"))


def test_fillna_casts_the_value_of_a_dict_with_one_entry(gaps):
    assert rows(gaps.fillna({"day": "1900-01-01"}).select("day")) == [(datetime.date(1900, 1, 1),)] * 2
    assert rows(gaps.fillna({"text": 0}).select("text")) == [("0",), ("a",)]


def test_fillna_of_a_bare_value_leaves_columns_of_other_kinds(gaps):
    assert rows(gaps.fillna(0, ["text"])) == rows(gaps)


def test_fillna_refuses_the_field_of_a_struct(gaps):
    with pytest.raises(PySparkException, match="REPLACE_NESTED_COLUMN"):
        gaps.select(F.struct("n").alias("s")).fillna({"s.n": 0})


def test_an_empty_subset_means_no_column(gaps):
    assert rows(gaps.dropna(subset=[]).fillna(0, []).replace(1, 2, [])) == rows(gaps)
    assert gaps.dropDuplicates([]).count() == 1


def test_agg_of_a_dict_has_the_order_of_sparks_maps(spark):
    cars = spark.sql("SELECT 1 k, 2 n, 3 x, 4 m, 5 s, 6 t, 7 b, 8 day, 9 xs")
    assert cars.agg({"m": "sum", "day": "MAX", "*": "size"}).columns == ["count(1)", "sum(m)", "max(day)"]
    found = cars.agg(dict.fromkeys(cars.columns, "mean")).columns
    assert found == [f"avg({name})" for name in ("n", "xs", "t", "m", "b", "s", "x", "k", "day")]


def test_a_missing_column_raises_where_it_is_named(gaps):
    with pytest.raises(AnalysisException):
        gaps["absent"]
    assert gaps.select(gaps["TEXT"]).columns == ["TEXT"]


def test_shorthand_aggregates_ignore_case(numbers):
    assert rows(numbers.groupBy().sum("DOWN")) == [(40,)]


def test_a_sort_repeats_the_grouping_expression(numbers):
    assert rows(numbers.groupBy(numbers.id % 2).count().orderBy((numbers.id % 2).desc())) == [(1, 2), (0, 3)]


def test_a_sort_reads_both_a_result_and_a_new_aggregate(numbers):
    groups = numbers.groupBy((numbers.id % 3).alias("k")).count()
    assert rows(groups.orderBy(groups["count"], F.min(numbers.down))) == [(2, 1), (1, 2), (0, 2)]


def test_a_column_that_was_grouped_away_is_refused(numbers):
    with pytest.raises(AnalysisException):
        numbers.groupBy("id").count().repartitionByRange(2, numbers.down)


def test_a_range_partitioning_reads_a_dropped_column(numbers):
    assert sorted(rows(numbers.select("id").repartitionByRange(2, numbers.down))) == [(n,) for n in range(5)]


def test_grouping_columns_can_be_left_out(spark, numbers):
    spark.conf.set("spark.sql.retainGroupColumns", "false")
    try:
        assert numbers.groupBy("id").count().columns == ["count"]
    finally:
        spark.conf.unset("spark.sql.retainGroupColumns")


def test_a_key_that_was_selected_twice_shows_once_in_a_join(spark, numbers):
    assert numbers.select("id", "down", "id").join(spark.range(2), "id", "right").columns == ["id", "down"]


def test_a_column_that_was_selected_twice_is_not_ambiguous_after_distinct(numbers):
    assert rows(numbers.select("id", "id").distinct().agg(F.max("id"))) == [(4,)]


def test_a_registered_function_names_its_column(spark):
    spark.udf.register("tidyUp", lambda text: text.strip())
    assert spark.sql("SELECT TIDYUP('a')").columns == ["tidyUp(a)"]


def test_a_table_function_may_yield_none_for_a_row_of_nulls(spark):
    @F.udtf(returnType="a: int, b: string")
    class Nothing:
        def eval(self):
            yield

    assert rows(Nothing()) == [(None, None)]


def test_nullability_follows_spark(spark, gaps):
    def nullable(frame):
        return [field.nullable for field in frame.schema]

    assert nullable(gaps.describe("n")) == [True, True]
    assert nullable(gaps.select("n").intersect(spark.range(2))) == [False]
    assert nullable(spark.createDataFrame([], spark.range(1).schema)) == [False]
    assert nullable(spark.range(1).to(spark.createDataFrame([], "id long").schema)) == [False]


def test_a_self_join_on_several_keys(numbers):
    assert numbers.join(numbers, (numbers.id == numbers.id) & (numbers.down == numbers.down)).count() == 5


def test_a_pivot_takes_null_for_a_value(gaps):
    assert rows(gaps.groupBy().pivot("n", [None, 1]).count()) == [(1, 1)]


def test_local_rows_are_not_cut_to_fit(spark):
    with pytest.raises(PySparkException, match="FIELD_DATA_TYPE_UNACCEPTABLE"):
        spark.createDataFrame([(1.5,)], "n int")


def test_pandas_without_arrow_keeps_nan_and_has_pythons_types(spark):
    frame = spark.createDataFrame(pd.DataFrame({"n": pd.Series([1], dtype="int32"), "x": [math.nan]}))
    assert frame.dtypes == [("n", "bigint"), ("x", "double")]
    assert math.isnan(frame.first().x)
    assert spark.createDataFrame(pd.DataFrame({"m": [{"a": 1}]})).dtypes == [("m", "map<string,bigint>")]


def test_to_pandas_without_arrow_keeps_lists_of_integers(spark):
    assert spark.sql("SELECT array(1, NULL) xs").toPandas()["xs"][0] == [1, None]


def test_summary_prints_the_percentiles_of_decimals_as_doubles(spark):
    assert rows(spark.sql("SELECT 2.50 m").summary("50%", "max")) == [("50%", "2.5"), ("max", "2.50")]


def test_a_filter_that_repeats_an_aggregate_reads_the_cache(spark):
    calls = spark.sparkContext.accumulator(0)
    counted = F.udf(lambda number: (calls.add(1), number)[1], "long")
    groups = spark.range(4).select(counted("id").alias("n")).groupBy(F.col("n") % 2).agg(F.sum("n")).cache()
    groups.count()
    before = calls.value
    assert rows(groups.where(F.sum("n") > 2)) == [(1, 4)]
    assert rows(groups.orderBy((F.col("n") % 2).desc())) == [(1, 4), (0, 2)]
    assert calls.value == before


def test_product_and_lag_over_windows(numbers):
    window = Window.orderBy("id")
    frame = numbers.select(F.product("down").over(window), F.lag("id").over(window.rowsBetween(-1, -1)))
    assert rows(frame.limit(3)) == [(10.0, None), (90.0, 0), (720.0, 1)]


def test_a_cast_of_a_dataframes_column_is_named_after_its_sql_as_a_grouping_key(spark):
    frame = spark.sql("SELECT 1 k, TIMESTAMP'2020-01-01 00:00:00' t")
    keys = [
        frame.k.cast("long").cast("string"),
        frame.t.try_cast("long"),
        frame.t.cast("date"),
        F.col("k").cast("long"),
    ]
    names = ["CAST(CAST(k AS BIGINT) AS STRING)", "TRY_CAST(t AS BIGINT)", "t", "k", "count"]
    assert frame.groupBy(keys).count().columns == frame.rollup(*keys).count().columns == names


def test_replace_heeds_the_case_of_a_name(spark):
    frame = spark.sql("SELECT 2 amount")
    assert rows(frame.replace(2, 5, ["AMOUNT"])) == [(2,)]
    assert rows(frame.replace(2, 5, ["`amount`"])) == [(5,)]
    assert rows(frame.replace(2, 5, ["AMOUNT", "amount"])) == [(5,)]


def test_a_sort_can_update_a_struct_that_was_grouped_or_dropped(spark):
    frame = spark.sql("SELECT id, named_struct('u', -id, 'v', id) r FROM range(2)")
    key = F.col("r").dropFields("v")
    assert rows(frame.groupBy(key).count().orderBy(key)) == [((-1,), 1), ((0,), 1)]
    assert rows(frame.select("id").orderBy(key)) == [(1,), (0,)]


def test_a_file_whose_struct_repeats_a_name_is_refused(spark, tmp_path):
    spark.sql("SELECT named_struct('a', 1, 'A', 2) r").write.orc(str(tmp_path / "twice"))
    with pytest.raises(AnalysisException, match="COLUMN_ALREADY_EXISTS"):
        rows(spark.read.orc(str(tmp_path / "twice")))


def test_fillna_and_replace_change_every_copy_of_a_column(spark):
    frame = spark.sql("SELECT * FROM VALUES (NULL), ('a') t(s)").select("s", "s")
    assert rows(frame.fillna({"s": "B"})) == [("B", "B"), ("a", "a")]
    assert rows(frame.replace("a", "b", ["s"])) == [(None, None), ("b", "b")]


def test_to_refuses_what_an_insert_would(spark):
    with pytest.raises(AnalysisException, match="INVALID_COLUMN_OR_FIELD_DATA_TYPE"):
        rows(spark.sql("SELECT array(1) s").to(spark.sql("SELECT 'a' s").schema))


def test_with_field_keeps_a_struct_from_being_nullable(spark):
    frame = spark.sql("SELECT named_struct('u', 1) r").select(F.col("r").withField("v", F.lit(2)))
    assert not frame.schema[0].nullable


def test_a_name_that_two_columns_have_is_ambiguous_at_once(spark):
    with pytest.raises(AnalysisException, match="AMBIGUOUS_REFERENCE"):
        spark.sql("SELECT 1 n, 2 n")["n"]


def test_a_subquery_cannot_choose_between_two_outer_columns(spark):
    inner = spark.range(3).where(F.col("id") > F.col("n").outer())
    with pytest.raises(AnalysisException):
        spark.sql("SELECT 1 n, 2 n").where(inner.exists())


def test_drop_takes_every_copy_of_a_column_but_only_one_side_of_a_join(spark):
    frame = spark.sql("SELECT 1 k, 2 s")
    twice = frame.select("k", "s", "s")
    assert twice.drop(twice["s"]).columns == ["k"]
    joined = frame.alias("l").join(frame.alias("r"), F.col("l.k") == F.col("r.k"))
    assert joined.drop(F.col("r.k")).columns == ["k", "s", "s"]


@pytest.mark.parametrize("name", ["time", "variant", "array<time>"])
def test_a_cast_to_a_type_that_is_not_supported_says_so(numbers, name):
    with pytest.raises(PySparkException, match="NOT_IMPLEMENTED"):
        numbers.select(F.col("id").cast(name))


def test_a_column_may_be_named_after_a_type_that_is_not_supported(spark):
    assert spark.createDataFrame([(1,)], "time int").columns == ["time"]


def test_backquotes_hide_dots_and_double_themselves(spark):
    frame = spark.createDataFrame([((1,), 2)], "`a.b` struct<`c``d`: int>, `` int")
    assert rows(frame.select("`a.b`.`c``d`", "``")) == [(1, 2)]


@pytest.mark.parametrize("name", ["id.", ".id", "a..b", "`id", "i`d", "`id`x"])
def test_a_misplaced_dot_or_backquote_is_refused(numbers, name):
    with pytest.raises(AnalysisException, match="INVALID_ATTRIBUTE_NAME_SYNTAX"):
        numbers.select(name)
