"""Chains of projections over many columns, as withColumn makes in a loop."""

import pytest
from pyspark.sql import functions as F

WIDTH = 120


@pytest.fixture
def wide(spark):
    return spark.range(3).select(*[(F.col("id") + n).alias(f"c{n}") for n in range(WIDTH)])


@pytest.mark.not_under("optimizer", reason="it reads the optimized plan")
def test_steps_that_change_different_columns_become_one(wide, capsys):
    for name in wide.columns:
        wide = wide.withColumn(name, -F.col(name))
    assert [tuple(row) for row in wide.collect()] == [tuple(-row - n for n in range(WIDTH)) for row in range(3)]
    wide.explain()
    assert capsys.readouterr().out.split("== Stages")[0].count("Project") <= 2


def test_a_step_sees_the_column_that_the_last_one_made(wide):
    df = wide.withColumn("c0", F.col("c0") + 10).withColumn("c1", F.col("c0") * 2).withColumn("c0", F.lit(7))
    assert [tuple(row)[:3] for row in df.collect()] == [(7, 20, 2), (7, 22, 3), (7, 24, 4)]


def test_a_subquery_sees_the_column_that_the_last_step_made(spark, wide):
    wide.createOrReplaceTempView("wide")
    inner = "SELECT *, c1 * 2 AS doubled FROM wide"
    rows = spark.sql(f"SELECT *, (SELECT count(*) FROM range(9) WHERE id < doubled) AS n FROM ({inner})").collect()
    assert sorted(row.n for row in rows) == [2, 4, 6]


def test_a_random_column_that_is_passed_on_twice_has_one_value(wide):
    df = wide.withColumn("a", F.rand()).withColumn("b", F.col("a")).withColumn("c", F.lit(0))
    assert all(row.a == row.b for row in df.collect())
