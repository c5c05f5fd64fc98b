"""The calls that print, summarize, compare and reshape a DataFrame, and the literals that a client sends."""

import datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import Observation
from pyspark.sql import functions as F


def rows(frame):
    return sorted((tuple(row) for row in frame.collect()), key=repr)


@pytest.fixture
def sales(spark):
    sold = [("north", "tea", 1), ("north", "tea", 2), ("north", None, 3), ("south", "<jam>", 4)]
    return spark.createDataFrame(sold, "region string, item string, n int")


def test_show_prints_records_vertically(sales, capsys):
    sales.orderBy("n").show(2, vertical=True)
    assert capsys.readouterr().out.splitlines()[:9] == [
        "-RECORD 0-------",
        " region | north ",
        " item   | tea   ",
        " n      | 1     ",
        "-RECORD 1-------",
        " region | north ",
        " item   | tea   ",
        " n      | 2     ",
        "only showing top 2 rows",
    ]


def test_a_notebook_gets_a_table_whose_values_are_escaped(spark, sales):
    spark.conf.set("spark.sql.repl.eagerEval.enabled", "true")
    try:
        page = sales.where("n = 4").select("item", "n")._repr_html_()
    finally:
        spark.conf.unset("spark.sql.repl.eagerEval.enabled")
    assert page.splitlines() == [
        "<table border='1'>",
        "<tr><th>item</th><th>n</th></tr>",
        "<tr><td>&lt;jam&gt;</td><td>4</td></tr>",
        "</table>",
    ]


def test_print_schema_stops_at_the_given_level(spark, capsys):
    nested = spark.sql("SELECT named_struct('a', array(1)) AS s")
    nested.printSchema(1)
    assert capsys.readouterr().out.split("\n")[:3] == ["root", " |-- s: struct (nullable = false)", ""]


def test_tail_gives_the_last_rows_across_partitions(spark):
    assert [row.id for row in spark.range(0, 10, 1, 5).tail(3)] == [7, 8, 9]
    assert len(spark.range(2).tail(5)) == 2


def test_crosstab_counts_each_pair_and_names_null(sales):
    table = sales.crosstab("region", "item")
    assert table.columns == ["region_item", "<jam>", "null", "tea"]
    assert rows(table) == [("north", 0, 1, 2), ("south", 1, 0, 0)]


def test_frequent_items_include_every_value_above_the_support(sales):
    found = sales.freqItems(["region", "item"], 0.4)
    assert found.columns == ["region_freqItems", "item_freqItems"]
    regions, items = found.first()
    assert "north" in regions and "tea" in items


def test_transpose_makes_a_column_of_each_index_value_and_widens_the_rest(spark):
    turned = spark.createDataFrame([("b", 1, 0.5), ("a", 2, 1.5)], "k string, n int, x double").transpose()
    assert turned.dtypes == [("key", "string"), ("a", "double"), ("b", "double")]
    assert [tuple(row) for row in turned.collect()] == [("n", 2.0, 1.0), ("x", 1.5, 0.5)]


def test_transpose_refuses_columns_without_a_common_type(spark):
    with pytest.raises(AnalysisException, match="TRANSPOSE_NO_LEAST_COMMON_TYPE"):
        spark.sql("SELECT 'a' AS k, 1 AS n, array(1) AS list").transpose().collect()


def test_columns_are_renamed_in_order_and_unknown_names_are_ignored(sales):
    assert sales.withColumnsRenamed({"REGION": "area", "area": "zone", "nothing": "x"}).columns == ["zone", "item", "n"]


def test_col_regex_selects_the_matching_columns(sales):
    assert sales.select(sales.colRegex("`(region|n)`")).columns == ["region", "n"]


def test_a_repartition_hint_sets_the_partitions(spark):
    hinted = spark.range(0, 100, 1, 1).hint("repartition", 4)
    assert hinted.select(F.spark_partition_id()).distinct().count() == 4


def test_nested_lambdas_keep_their_own_variables(spark):
    lists = spark.sql("SELECT array(1, 2) AS a")
    products = F.transform("a", lambda x: F.transform("a", lambda y, at: x * 10 + y + at))
    assert lists.select(products).first()[0] == [[11, 13], [21, 23]]


def test_equal_plans_have_the_same_semantics_whatever_their_aliases(spark):
    doubled, renamed, tripled = (spark.range(5).selectExpr(text) for text in ["id * 2 a", "id * 2 b", "id * 3 a"])
    assert doubled.sameSemantics(renamed) and doubled.semanticHash() == renamed.semanticHash()
    assert not doubled.sameSemantics(tripled)


def test_input_files_lists_the_files_of_both_sides_of_a_union(spark, tmp_path):
    for name in "left", "right":
        spark.range(0, 1, 1, 1).write.parquet(str(tmp_path / name))
    both = spark.read.parquet(str(tmp_path / "left")).union(spark.read.parquet(str(tmp_path / "right")))
    assert sorted(both.inputFiles()) == sorted(path.as_uri() for path in tmp_path.glob("*/*.parquet"))


def test_a_write_to_noop_computes_every_row(spark):
    seen = Observation()
    spark.range(10).observe(seen, F.sum("id").alias("total")).write.format("noop").mode("overwrite").save()
    assert seen.get == {"total": 45}


def test_an_observed_decimal_keeps_its_scale(spark):
    seen = Observation()
    spark.range(4).observe(seen, F.max(F.expr("CAST(-id / 4 - 1 AS DECIMAL(5, 2))")).alias("top")).collect()
    assert str(seen.get["top"]) == "-1.00"


@pytest.mark.parametrize(
    ("value", "type_name", "text"),
    [
        (np.array([1, 2], dtype="int16"), "array<smallint>", "[1, 2]"),
        (datetime.timedelta(days=-1, seconds=1), "interval day to second", "INTERVAL '-0 23:59:59' DAY TO SECOND"),
        (datetime.date(1500, 2, 28), "date", "1500-02-28"),
        (Decimal("-0.050"), "decimal(3,3)", "-0.050"),
        (bytearray(b"ab"), "binary", "ab"),
    ],
    ids=["array", "interval", "date", "decimal", "binary"],
)
def test_a_literal_keeps_its_type_and_value(spark, value, type_name, text):
    assert spark.range(1).select(F.typeof(F.lit(value)), F.lit(value).cast("string")).first() == (type_name, text)


def test_a_dictionary_encoded_arrow_column_is_read_as_its_values(spark):
    table = pa.table({"item": pa.array(["tea", None, "jam", "tea"]).dictionary_encode()})
    assert [row.item for row in spark.createDataFrame(table).collect()] == ["tea", None, "jam", "tea"]


def test_offset_skips_rows_in_sort_order(sales):
    assert [row.n for row in sales.orderBy(F.desc("n")).offset(3).collect()] == [1]


def test_cov_is_the_sample_covariance(sales):
    assert sales.withColumn("doubled", F.col("n") * 2).cov("n", "doubled") == pytest.approx(10 / 3)
